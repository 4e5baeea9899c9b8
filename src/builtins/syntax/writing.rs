//! Writing terms to streams and to text.

use crate::builtins::Argument;
use crate::builtins::options::{options, unknown_option};
use crate::error::{Error, Result};
use crate::load::with_write_flags;
use crate::machine::{Control, Machine};
use crate::stream::{Role, StreamId};
use crate::syntax::{self, ARGUMENT_PRIORITY, Escapes, MAX_PRIORITY, ShowAttributes, WriteOptions};
use crate::term::{Atom, Functor, Term, atoms};

/// A term as text.
pub fn term_text(m: &Machine, term: Term, options: &WriteOptions) -> Result<String> {
    let mut text = String::with_capacity(64);
    syntax::write(&m.heap, &m.program.ops, term, options, &mut text)?;
    Ok(text)
}

/// Everything that the options of `write_term/2` ask for.
struct Request {
    options: WriteOptions,
    full_stop: bool,
    newline: bool,
    portray: bool,
    portray_goal: Option<Term>,
    portray_blobs: bool,
    refuse_cycles: bool,
    /// The text continues what the stream holds.
    partial: bool,
}

impl Request {
    fn parse(m: &Machine, list: Term) -> Result<Request> {
        let given = options(m, list)?;
        let mut defaults = WriteOptions { escapes: Escapes::Unicode, ..WriteOptions::default() };
        if let Some(&(_, module)) = given.iter().rfind(|&&(name, _)| m.heap.text(name) == "module")
        {
            defaults.module = Atom::take(m, module)?;
        }
        let mut request = Request {
            options: with_write_flags(m, defaults),
            full_stop: false,
            newline: false,
            portray: false,
            portray_goal: None,
            portray_blobs: false,
            refuse_cycles: false,
            partial: false,
        };
        let mut numbervars = None;
        for (name, value) in given {
            let (options, flag) = (&mut request.options, || bool::take(m, value));
            let word = || Atom::take(m, value).map(|atom| m.heap.text(atom));
            match m.heap.text(name) {
                "quoted" => options.quoted = flag()?,
                "ignore_ops" => options.ignore_ops = flag()?,
                "numbervars" => numbervars = Some(flag()?),
                "max_depth" => options.max_depth = i64::take(m, value)?.try_into().unwrap_or(0),
                "priority" => match u16::try_from(i64::take(m, value)?) {
                    Ok(priority @ ..=MAX_PRIORITY) => options.priority = priority,
                    _ => return Err(Error::domain("operator_priority", value)),
                },
                "spacing" => match word()? {
                    "standard" => options.spacing = false,
                    "next_argument" => options.spacing = true,
                    _ => return Err(Error::domain("spacing", value)),
                },
                "attributes" => {
                    let word = word()?;
                    let known = ShowAttributes::NAMES.into_iter().find(|&(name, _)| name == word);
                    (_, options.attributes) = known.ok_or(Error::domain("write_option", list))?;
                }
                "variable_names" => name_variables(m, value, options)?,
                "dotlists" if flag()? => options.list_functor = Some("."),
                "no_lists" if flag()? => options.list_functor = Some("'[|]'"),
                "back_quotes" if word()? == "string" => options.string_quote = '`',
                "character_escapes" if !flag()? => options.escapes = Escapes::None,
                "character_escapes" if options.escapes == Escapes::None => {
                    options.escapes = Escapes::Unicode
                }
                "character_escapes_unicode" if options.escapes != Escapes::None => {
                    options.escapes = if flag()? { Escapes::Unicode } else { Escapes::Hexadecimal };
                }
                "brace_terms" => options.braces = flag()?,
                "quote_non_ascii" if flag()? => options.highest_unquoted = '\u{ff}',
                "partial" => request.partial = flag()?,
                "blobs" => request.portray_blobs = word()? == "portray",
                "fullstop" => request.full_stop = flag()?,
                "nl" => request.newline = flag()?,
                "cycles" => request.refuse_cycles = !flag()?,
                "portray" | "portrayed" => request.portray = flag()?,
                "portray_goal" => request.portray_goal = Some(value),
                // Read above or by write_length/3, or given a value that is the default.
                "module"
                | "max_length"
                | "dotlists"
                | "no_lists"
                | "back_quotes"
                | "quote_non_ascii"
                | "character_escapes"
                | "character_escapes_unicode" => {}
                _ => unknown_option(m, "write_option", list, name)?,
            }
        }
        request.options.operand = request.partial && request.options.priority < ARGUMENT_PRIORITY;
        request.options.numbervars = numbervars.unwrap_or(request.portray);
        Ok(request)
    }

    fn hook(&self, m: &mut Machine, module: Atom) -> Option<Term> {
        match self.portray_goal {
            Some(goal) => Some(m.heap.structure(atoms::COLON, &[module.into(), goal])),
            None if self.portray => has_portray_hook(m).then(|| m.heap.atom("portray")),
            None => (self.portray_blobs && has_portray_hook(m)).then(|| m.heap.atom("blobs")),
        }
    }

    fn put(mut self, m: &mut Machine, stream: StreamId, term: Term) -> Result<()> {
        self.options.keep_to(m.env.streams.get(stream)?.encoding().highest());
        if self.partial {
            self.options.follows = m.env.streams.get(stream)?.last_written();
        }
        let text = self.text(m, term)?;
        m.env.streams.write(stream, &text)
    }

    fn text(&self, m: &Machine, term: Term) -> Result<String> {
        if self.refuse_cycles && self.options.max_depth == 0 && !m.heap.is_acyclic(term) {
            return Err(Error::domain("cyclic_term", term));
        }
        let mut text = term_text(m, term, &self.options)?;
        if self.full_stop {
            text.push_str(if text.ends_with(syntax::is_symbol_char) { " ." } else { "." });
        }
        if self.newline || self.full_stop {
            text.push(if self.newline { '\n' } else { ' ' });
        }
        Ok(text)
    }
}

/// Takes the names in a list of `Name = Variable`. The first for a variable counts.
fn name_variables(m: &Machine, bindings: Term, options: &mut WriteOptions) -> Result<()> {
    for binding in m.heap.elements(bindings)? {
        let Some([name, var]) = m.heap.matches(binding, Functor::EQUALS) else {
            return Err(Error::expected("variable_assignment", binding));
        };
        let spelling = m.heap.text(Atom::take(m, name)?);
        if !syntax::is_variable_name(spelling) {
            return Err(Error::domain("variable_name", name));
        }
        if var.is_var() {
            options.names.entry(var).or_insert_with(|| spelling.to_owned());
        }
    }
    Ok(())
}

/// A term as text, by a list of `write_term/2`'s options. It is quoted unless they say otherwise.
pub fn quoted_text(m: &mut Machine, term: Term, list: Term) -> Result<String> {
    let quoted = m.heap.make("quoted", &[Term::TRUE]);
    let list = m.heap.pair(quoted, list);
    Request::parse(m, list)?.text(m, term)
}

fn current(m: &Machine) -> StreamId {
    m.env.streams.role(Role::Output)
}

fn put(m: &mut Machine, stream: StreamId, term: Term, options: WriteOptions) -> Result<bool> {
    let mut options =
        if term.as_small().is_some() { options } else { with_write_flags(m, options) };
    options.keep_to(m.env.streams.get(stream)?.encoding().highest());
    let text = term_text(m, term, &options)?;
    m.env.streams.write(stream, &text).map(|()| true)
}

fn put_plain(m: &mut Machine, stream: StreamId, term: Term) -> Result<bool> {
    match m.exec.heap.as_name(term).or_else(|| m.exec.heap.as_string(term)) {
        Some(text) => m.env.streams.write(stream, text).map(|()| true),
        None => put(m, stream, term, WriteOptions::write()),
    }
}

fn put_line(m: &mut Machine, stream: StreamId, term: Term) -> Result<bool> {
    put_plain(m, stream, term)?;
    m.env.streams.write(stream, "\n").map(|()| true)
}

fn put_canonical(m: &mut Machine, stream: StreamId, term: Term) -> Result<bool> {
    let mut options = WriteOptions::canonical();
    options.name_variables(&m.heap, term)?;
    options.keep_to(m.env.streams.get(stream)?.encoding().highest());
    let text = term_text(m, term, &options)?;
    m.env.streams.write(stream, &text).map(|()| true)
}

fn has_portray_hook(m: &Machine) -> bool {
    let name = m.heap.atoms.find("portray");
    let hook = name.and_then(|name| m.program.db.resolve(atoms::USER, Functor::new(name, 1)));
    hook.is_some_and(|hook| m.program.db[hook].clause_count() > 0)
}

/// What a list of `write_term/2`'s options asks of the writer.
pub fn write_options(m: &Machine, list: Term) -> Result<WriteOptions> {
    Request::parse(m, list).map(|request| request.options)
}

/// The hook that such a list asks for, as `library/system/portray.pl` takes it.
pub fn portray_hook(m: &mut Machine, module: Atom, list: Term) -> Option<Term> {
    Request::parse(m, list).ok()?.hook(m, module)
}

fn put_term(m: &mut Machine, stream: StreamId, term: Term, list: Term) -> Result<Control> {
    let (module, list) = m.heap.strip_module(m.context, list);
    let request = Request::parse(m, list)?;
    let has_attributes = |&var: &Term| m.heap.attributes(var).is_some();
    let portrays_attributes = request.options.attributes == ShowAttributes::Names
        && m.heap.variables(term).iter().any(has_attributes);
    let hook =
        request.hook(m, module).or_else(|| portrays_attributes.then(|| m.heap.atom("attributes")));
    let Some(hook) = hook.filter(|_| m.heap.is_acyclic(term)) else {
        return request.put(m, stream, term).map(|()| Control::Succeed);
    };
    let goal = m.exec.heap.make("$portray", &[m.env.streams.term(stream), term, hook, list]);
    Ok(m.call_in(atoms::SYSTEM, goal))
}

fn put_printed(m: &mut Machine, stream: StreamId, term: Term) -> Result<Control> {
    let list = crate::builtins::flags::value(m, "print_write_options").unwrap_or(Term::NIL);
    put_term(m, stream, term, list)
}

builtins! {
    /// write(@Term) is det.
    /// Writes Term to the current output, with operators and without quotes.
    fn write(m: &mut Machine, term: Term) -> Result<bool> {
        put_plain(m, current(m), term)
    }

    /// write(+Stream, @Term) is det.
    /// As write/1, to Stream.
    fn write_to(m: &mut Machine, stream: Term, term: Term) -> Result<bool> {
        put_plain(m, m.text_output(stream)?, term)
    }

    /// writeln(@Term) is det.
    /// As write/1, and ends the line.
    fn writeln(m: &mut Machine, term: Term) -> Result<bool> {
        put_line(m, current(m), term)
    }

    /// writeln(+Stream, @Term) is det.
    /// As writeln/1, to Stream.
    fn writeln_to(m: &mut Machine, stream: Term, term: Term) -> Result<bool> {
        put_line(m, m.text_output(stream)?, term)
    }

    /// writeq(@Term) is det.
    /// Writes Term with the quotes that read/1 needs to read it back.
    fn writeq(m: &mut Machine, term: Term) -> Result<bool> {
        put(m, current(m), term, WriteOptions::writeq())
    }

    /// writeq(+Stream, @Term) is det.
    /// As writeq/1, to Stream.
    fn writeq_to(m: &mut Machine, stream: Term, term: Term) -> Result<bool> {
        put(m, m.text_output(stream)?, term, WriteOptions::writeq())
    }

    /// write_canonical(@Term) is det.
    /// Writes Term quoted and without operators, so that it reads back whichever are declared.
    fn write_canonical(m: &mut Machine, term: Term) -> Result<bool> {
        put_canonical(m, current(m), term)
    }

    /// write_canonical(+Stream, @Term) is det.
    /// As write_canonical/1, to Stream.
    fn write_canonical_to(m: &mut Machine, stream: Term, term: Term) -> Result<bool> {
        put_canonical(m, m.text_output(stream)?, term)
    }

    /// print(@Term) is det.
    /// As writeq/1, but portray/1, if you define it, may write any subterm its own way.
    fn print(m: &mut Machine, term: Term) -> Result<Control> {
        put_printed(m, current(m), term)
    }

    /// print(+Stream, @Term) is det.
    /// As print/1, to Stream.
    fn print_to(m: &mut Machine, stream: Term, term: Term) -> Result<Control> {
        put_printed(m, m.text_output(stream)?, term)
    }

    /// write_term(@Term, +Options) is det.
    /// Writes Term as Options say. These take a Boolean: quoted, ignore_ops, numbervars, portray,
    /// fullstop, nl, cycles, partial, dotlists, no_lists, brace_terms, character_escapes,
    /// quote_non_ascii. The others are
    /// max_depth(N), priority(N), spacing(next_argument), variable_names(Bindings), module(Module),
    /// attributes(ignore|dots|write|portray), blobs(portray) and portray_goal(Goal).
    fn write_term(m: &mut Machine, term: Term, options: Term) -> Result<Control> {
        put_term(m, current(m), term, options)
    }

    /// write_term(+Stream, @Term, +Options) is det.
    /// As write_term/2, to Stream.
    fn write_term_to(m: &mut Machine, stream: Term, term: Term, options: Term) -> Result<Control> {
        put_term(m, m.text_output(stream)?, term, options)
    }

    /// write_length(@Term, -Length, +Options) is semidet.
    /// write_term/2 would write Length characters. Fails if that passes the option max_length(N).
    fn write_length(m: &mut Machine, term: Term, length: Term, list: Term) -> Result<bool> {
        let written = Request::parse(m, list)?.text(m, term)?.chars().count();
        for (name, value) in options(m, list)? {
            if m.heap.text(name) == "max_length" && written as i64 > i64::take(m, value)? {
                return Ok(false);
            }
        }
        m.unify(length, Term::count(written))
    }

    /// '$write_with_texts'(+Stream, @Term, +Texts, +Options) is det.
    /// As write_term/3. Each Variable-String of Texts is text that stands in for a subterm.
    fn write_with_texts(m: &mut Machine, stream: Term, term: Term, texts: Vec<Term>, list: Term)
        -> Result<bool>
    {
        let mut request = Request::parse(m, list)?;
        for [var, text] in texts.into_iter().filter_map(|pair| m.heap.matches(pair, Functor::MINUS)) {
            request.options.names.insert(var, m.heap.as_string(text).unwrap_or_default().to_owned());
        }
        request.put(m, m.text_output(stream)?, term).map(|()| true)
    }
}
