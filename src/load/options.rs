//! The options of `load_files/2`, which every other way of loading is a case of.

use super::modules::Imports;
use crate::error::{Error, Result};
use crate::stream::Encoding;
use crate::term::{Atom, Functor, Heap, Term};

/// When a file that has been loaded before is read again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reload {
    Always,
    IfChanged,
    Never,
}

/// What a syntax error in the file does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SyntaxErrors {
    Report,
    Ignore,
    /// It ends the load, and the caller gets it as an exception.
    Raise,
}

/// The options as a caller gives them. They hold heap terms, so they do not outlive a built-in.
#[derive(Clone, Copy)]
pub struct LoadOptions {
    pub reload: Reload,
    /// As in `use_module/2`; none means all.
    pub imports: Option<Term>,
    pub reexport: bool,
    /// Whether a name may hold wildcards and `$VARIABLE`.
    pub expand: bool,
    /// The list that holds the rarer options.
    pub others: Term,
}

/// Who asks for a file, and with which options. It is kept for as long as the file is open.
pub(super) struct Request {
    /// The module that imports from the file, and that gets its clauses if it declares none.
    pub into: Atom,
    pub imports: Imports,
    pub reexport: bool,
    pub encoding: Option<Encoding>,
    /// Replaces the name in the file's module declaration.
    pub module: Option<Atom>,
    pub redefine_module: bool,
    pub silent: Option<bool>,
    pub optimise: Option<bool>,
    pub modified: Option<f64>,
    /// Whether a first line that starts with `#!` is skipped.
    pub check_script: bool,
    /// Whether `style_check/1` in the file ends with the file.
    pub scope_settings: bool,
    pub syntax_errors: SyntaxErrors,
}

impl Request {
    pub fn new(into: Atom, imports: Imports) -> Request {
        Request {
            into,
            imports,
            reexport: false,
            encoding: None,
            module: None,
            redefine_module: false,
            silent: None,
            optimise: None,
            modified: None,
            check_script: true,
            scope_settings: true,
            syntax_errors: SyntaxErrors::Report,
        }
    }
}

/// The value of the first option of this name, written `name(Value)` or `name = Value`.
fn value(heap: &Heap, list: Term, name: &str) -> Result<Option<Term>> {
    let value_of = |option| match heap.matches(option, Functor::EQUALS) {
        Some([key, value]) => (heap.as_name(key) == Some(name)).then_some(value),
        None => heap.named(option, name).map(|[value]| value),
    };
    Ok(heap.elements(list)?.into_iter().find_map(value_of))
}

fn boolean(heap: &Heap, list: Term, name: &str) -> Result<Option<bool>> {
    let parse = |value| match heap.as_name(value) {
        Some("true") => Ok(true),
        Some("false") => Ok(false),
        _ => Err(Error::expected("bool", value)),
    };
    value(heap, list, name)?.map(parse).transpose()
}

pub fn encoding_named(heap: &Heap, name: Term) -> Result<Encoding> {
    let text = heap.as_name(name).ok_or_else(|| Error::expected("atom", name))?;
    Encoding::named(text).ok_or_else(|| Error::domain("encoding", name))
}

impl LoadOptions {
    pub const ONCE: LoadOptions = LoadOptions {
        reload: Reload::Never,
        imports: None,
        reexport: false,
        expand: false,
        others: Term::NIL,
    };
    pub const CONSULT: LoadOptions =
        LoadOptions { reload: Reload::Always, expand: true, ..LoadOptions::ONCE };

    pub fn from_list(heap: &Heap, list: Term) -> Result<LoadOptions> {
        let condition = value(heap, list, "if")?.unwrap_or(Term::TRUE);
        let reload = match heap.as_name(condition) {
            Some("true") => Reload::Always,
            Some("changed" | "exists") => Reload::IfChanged,
            Some("not_loaded") => Reload::Never,
            _ => return Err(Error::domain("if", condition)),
        };
        Ok(LoadOptions {
            reload,
            imports: value(heap, list, "imports")?,
            reexport: boolean(heap, list, "reexport")?.unwrap_or(false),
            expand: boolean(heap, list, "expand")?.unwrap_or(false),
            others: list,
        })
    }

    /// Whether `prolog_load_file/2` has been asked about this request already.
    pub(super) fn is_past_hook(self, heap: &Heap) -> bool {
        matches!(boolean(heap, self.others, "$past_hook"), Ok(Some(true)))
    }

    pub(super) fn to_list(self, heap: &mut Heap) -> Term {
        let options = [
            ("if", heap.atom(["true", "changed", "not_loaded"][self.reload as usize])),
            ("imports", self.imports.unwrap_or_else(|| heap.atom("all"))),
            ("reexport", Term::boolean(self.reexport)),
            ("expand", Term::boolean(self.expand)),
        ];
        let options = options.map(|(name, value)| heap.make(name, &[value]));
        heap.list_onto(options, self.others)
    }

    pub(super) fn request(self, heap: &mut Heap, into: Atom) -> Result<Request> {
        let imports = Imports::from_term(heap, self.imports)?;
        let mut request = Request { reexport: self.reexport, ..Request::new(into, imports) };
        let list = self.others;
        if list == Term::NIL {
            return Ok(request);
        }
        if let Some(name) = value(heap, list, "module")? {
            let name = name.as_atom().ok_or_else(|| Error::expected("atom", name))?;
            request.module = Some(heap.atoms.pin(name));
        }
        if let Some(time) = value(heap, list, "modified")? {
            let seconds = heap.as_float(time).or_else(|| Some(heap.as_i64(time)? as f64));
            request.modified = Some(seconds.ok_or_else(|| Error::expected("float", time))?);
        }
        if let Some(action) = value(heap, list, "syntax_errors")? {
            request.syntax_errors = match heap.as_name(action) {
                Some("dec10" | "fail") => SyntaxErrors::Report,
                Some("quiet") => SyntaxErrors::Ignore,
                Some("error") => SyntaxErrors::Raise,
                Some(_) => return Err(Error::domain("syntax_errors", action)),
                None => return Err(Error::expected("atom", action)),
            };
        }
        let encoding = value(heap, list, "encoding")?;
        request.encoding = encoding.map(|name| encoding_named(heap, name)).transpose()?;
        request.redefine_module = value(heap, list, "redefine_module")? == Some(Term::TRUE);
        request.silent = boolean(heap, list, "silent")?;
        request.optimise = boolean(heap, list, "optimise")?;
        request.check_script = boolean(heap, list, "check_script")?.unwrap_or(true);
        request.scope_settings = boolean(heap, list, "scope_settings")?.unwrap_or(true);
        Ok(request)
    }
}
