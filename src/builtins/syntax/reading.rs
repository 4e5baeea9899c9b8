//! Reading terms from streams and from text.
//!
//! A clause's text is taken off its stream before it is parsed, so that reading goes on after a
//! syntax error with the next clause.

use super::char_conversion;
use super::writing::{quoted_text, term_text};
use crate::builtins::Argument;
use crate::builtins::options::{options, unknown_option};
use crate::error::{Error, Part, Result};
use crate::load;
use crate::machine::{Control, Machine, Text};
use crate::stream::{Position, Role, StreamId};
use crate::syntax::{self, Clause, Quotes, ReadOptions, SyntaxError, WriteOptions};
use crate::term::{Atom, Heap, Term, atoms};

#[derive(Clone, Copy, PartialEq)]
enum OnError {
    Throw,
    Fail,
    FailQuietly,
    /// Report it, and read the next clause.
    Skip,
}

/// What an option of `read_term/2` gives back.
#[derive(Clone, Copy, PartialEq)]
enum Report {
    VariableNames,
    Variables,
    Singletons,
    TermPosition,
    SubtermPositions,
    Comments,
    Quotations,
}

struct Request {
    options: ReadOptions,
    on_error: OnError,
    reports: Vec<(Report, Term)>,
    warn_singletons: bool,
    /// Whether `@(Term, Substitutions)` is read as the cyclic term that it stands for.
    cycles: bool,
}

/// A text to read, and where it came from.
struct Source {
    text: String,
    stream: Option<StreamId>,
    start: Position,
}

impl Source {
    fn of_text(m: &Machine, term: Term) -> Result<Source> {
        let text = match m.heap.is_number(term) {
            true => term_text(m, term, &WriteOptions::write())?,
            false => m.text(&Text::take(m, term)?).to_owned(),
        };
        Ok(Source { text, stream: None, start: Position::START })
    }

    /// Takes the text of the next clause off a stream, or all that is left.
    fn of_stream(m: &mut Machine, stream: StreamId, options: &ReadOptions) -> Result<Source> {
        let length = load::next_clause_length(m, stream, options)?;
        let start = m.env.streams.position(stream);
        let text = m.env.streams.take(stream, length);
        if syntax::skip_layout(&text, 0) == length {
            m.env.streams.pass_end(stream)?;
        }
        Ok(Source { text: char_conversion::convert(m, text), stream: Some(stream), start })
    }

    fn position(&self, offset: usize) -> Position {
        let mut position = self.start;
        position.advance(&self.text[..offset]);
        position.bytes += offset as u64;
        position
    }

    fn exception(&self, m: &Machine, error: &SyntaxError) -> Part {
        let Position { chars, line, column, .. } = self.position(error.span.start);
        let [chars, line, column] = [chars, line, column].map(|count| Part::from(count as i64));
        let place = match self.stream {
            None => Part::Compound("string", vec![Part::String(self.text.clone() + " . "), chars]),
            Some(stream) => Part::Compound(
                "stream",
                vec![m.env.streams.term(stream).into(), line, column, chars],
            ),
        };
        Part::Compound("error", vec![error.formal_part(), place])
    }
}

impl Request {
    fn parse(m: &Machine, list: Term, on_error: OnError) -> Result<Request> {
        let given = options(m, list)?;
        let module = match given.iter().rfind(|&&(name, _)| m.heap.text(name) == "module") {
            Some(&(_, module)) => Atom::take(m, module)?,
            None => load::source_module(m),
        };
        let mut request = Request {
            options: ReadOptions { dots_need_dicts: false, ..load::read_options(m, module) },
            on_error,
            reports: Vec::new(),
            warn_singletons: false,
            cycles: false,
        };
        for (name, value) in given {
            let word = || Atom::take(m, value).map(|atom| m.heap.text(atom));
            let quotes = |domain| Quotes::from_name(word()?).ok_or(Error::domain(domain, value));
            match m.heap.text(name) {
                "module" => {}
                "character_escapes" => request.options.character_escapes = bool::take(m, value)?,
                "var_prefix" => request.options.var_prefix = bool::take(m, value)?,
                "dotlists" => request.options.dotlists = bool::take(m, value)?,
                "cycles" => request.cycles = bool::take(m, value)?,
                "double_quotes" => request.options.double_quotes = quotes("double_quotes")?,
                "back_quotes" => request.options.back_quotes = quotes("back_quotes")?,
                "syntax_errors" => match word()? {
                    "error" => request.on_error = OnError::Throw,
                    "fail" => request.on_error = OnError::Fail,
                    "quiet" => request.on_error = OnError::FailQuietly,
                    "dec10" => request.on_error = OnError::Skip,
                    _ => return Err(Error::domain("syntax_errors", value)),
                },
                "variable_names" => request.reports.push((Report::VariableNames, value)),
                "variables" => request.reports.push((Report::Variables, value)),
                "singletons" if m.heap.as_name(value) == Some("warning") => {
                    request.warn_singletons = true;
                }
                "singletons" => request.reports.push((Report::Singletons, value)),
                "term_position" => request.reports.push((Report::TermPosition, value)),
                "subterm_positions" => {
                    request.options.spans = true;
                    request.reports.push((Report::SubtermPositions, value));
                }
                "quasi_quotations" => request.reports.push((Report::Quotations, value)),
                "comments" => request.reports.push((Report::Comments, value)),
                _ => unknown_option(m, "read_option", list, name)?,
            }
        }
        Ok(request)
    }

    /// Reads the source, and unifies `term` and the reports. `again` is the goal that reads on.
    fn read(&self, m: &mut Machine, source: &Source, term: Term, again: Term) -> Result<Control> {
        let options = ReadOptions { end_optional: source.stream.is_none(), ..self.options };
        m.heap.afford(source.text.len())?;
        let clause = match syntax::read(&mut m.exec.heap, &m.program.ops, &source.text, 0, &options)
        {
            Ok(clause) => clause.unwrap_or_else(|| end_of_file(source.text.len())),
            Err(error) if error.is_too_large => return Err(Error::out_of_memory()),
            Err(error) => return self.refuse(m, source.exception(m, &error), again),
        };
        for &(report, wanted) in &self.reports {
            let found = report.build(m, source, &clause);
            if !m.unify(wanted, found)? {
                return Ok(Control::Fail);
            }
        }
        let read = if self.cycles { with_cycles(m, clause.term)? } else { clause.term };
        let is_left_to_caller = || self.reports.iter().any(|it| it.0 == Report::Quotations);
        if !clause.quotations.is_empty() && !is_left_to_caller() {
            // The parsers run first, so that they do not see what the caller expects.
            let quotations = clause.quotation_list(&mut m.heap);
            let unify = m.heap.structure(atoms::EQUALS, &[term, read]);
            let parse = m.heap.make("$parse_quotations", &[quotations, options.module.into()]);
            m.then_call(unify);
            return Ok(m.call_in(atoms::SYSTEM, parse));
        }
        let unified = m.unify(term, read)?;
        if !(unified && self.warn_singletons && clause.singletons().next().is_some()) {
            return Ok(unified.into());
        }
        let names: Vec<Term> = clause.singletons().map(|var| m.heap.atom(var.name)).collect();
        let parts = vec![clause.term.into(), m.heap.list(&names).into()];
        Ok(print_message(m, "warning", Part::Compound("singletons", parts)))
    }

    fn refuse(&self, m: &mut Machine, exception: Part, again: Term) -> Result<Control> {
        match self.on_error {
            OnError::Throw => return Err(Error::ball(exception)),
            OnError::FailQuietly => return Ok(Control::Fail),
            OnError::Fail => m.then_call(atoms::FAIL.into()),
            OnError::Skip => m.then_call(again),
        }
        Ok(print_message(m, "error", exception))
    }
}

/// The term that `@(Skeleton, [Variable = Value, ...])` stands for. Any other stands for itself.
fn with_cycles(m: &mut Machine, term: Term) -> Result<Term> {
    let Some([skeleton, substitutions]) = m.heap.named(term, "@") else { return Ok(term) };
    for substitution in m.heap.elements(substitutions)? {
        match m.heap.named(substitution, "=") {
            Some([var, value]) if var.is_var() && var != value => m.bind(var, value),
            _ => return Err(Error::type_error("substitution", substitution)),
        }
    }
    Ok(skeleton)
}

fn print_message(m: &mut Machine, kind: &'static str, message: Part) -> Control {
    let goal = Part::Compound("print_message", vec![kind.into(), message]).build(&mut m.heap);
    m.call_in(atoms::SYSTEM, goal)
}

fn end_of_file<'t>(end: usize) -> Clause<'t> {
    let term = atoms::END_OF_FILE.into();
    let (variables, quotations) = Default::default();
    Clause { term, span: end..end, next: end, variables, spans: None, has_dots: false, quotations }
}

fn position_term(heap: &mut Heap, Position { chars, line, column, bytes }: Position) -> Term {
    let counts = [chars, line, column, bytes].map(|count| Term::count(count as usize));
    heap.make("$stream_position", &counts)
}

impl Report {
    fn build(self, m: &mut Machine, source: &Source, clause: &Clause) -> Term {
        let heap = &mut m.heap;
        let start = || source.position(clause.span.start);
        match (self, &clause.spans) {
            (Report::VariableNames, _) => clause.bindings(heap),
            (Report::Quotations, _) => clause.quotation_list(heap),
            (Report::Variables, _) => heap.list(&heap.variables(clause.term)),
            (Report::Singletons, _) => {
                syntax::binding_list(heap, clause.variables.iter().filter(|var| var.count == 1))
            }
            (Report::TermPosition, _) => position_term(heap, start()),
            (Report::Comments, _) => {
                let (mut found, mut position, mut at) = (Vec::new(), source.start, 0);
                for span in syntax::comments(&source.text) {
                    position.advance(&source.text[at..span.start]);
                    position.bytes += (span.start - at) as u64;
                    at = span.start;
                    let parts = [position_term(heap, position), heap.string(&source.text[span])];
                    found.push(heap.structure(atoms::MINUS, &parts));
                }
                heap.list(&found)
            }
            (Report::SubtermPositions, Some(spans)) => {
                let first = source.start.chars as usize;
                syntax::position_term(heap, &source.text, first, clause.term, spans.root())
            }
            (Report::SubtermPositions, None) => {
                heap.structure(atoms::MINUS, &[Term::count(start().chars as usize); 2])
            }
        }
    }
}

fn from_stream(
    m: &mut Machine,
    stream: StreamId,
    [term, list]: [Term; 2],
    on_error: OnError,
) -> Result<Control> {
    let request = Request::parse(m, list, on_error)?;
    let source = Source::of_stream(m, stream, &request.options)?;
    let again = match request.on_error {
        OnError::Skip => m.exec.heap.make("read_clause", &[m.env.streams.term(stream), term, list]),
        _ => atoms::FAIL.into(),
    };
    request.read(m, &source, term, again)
}

fn from_text(m: &mut Machine, text: Term, term: Term, list: Term) -> Result<Control> {
    let source = Source::of_text(m, text)?;
    Request::parse(m, list, OnError::Throw)?.read(m, &source, term, atoms::FAIL.into())
}

builtins! {
    /// read(-Term) is det.
    /// Reads a term that ends in a full stop from the current input; end_of_file at its end.
    fn read(m: &mut Machine, term: Term) -> Result<Control> {
        from_stream(m, m.env.streams.role(Role::Input), [term, Term::NIL], OnError::Throw)
    }

    /// read(+Stream, -Term) is det.
    /// As read/1, from Stream.
    fn read_from(m: &mut Machine, stream: Term, term: Term) -> Result<Control> {
        from_stream(m, m.text_input(stream)?, [term, Term::NIL], OnError::Throw)
    }

    /// read_term(-Term, +Options) is det.
    /// As read/1. The options variable_names(Bindings), variables(Vars), singletons(Bindings),
    /// term_position(Position), subterm_positions(Layout) and comments(Pairs) describe what was read;
    /// module(Module), double_quotes(Type), back_quotes(Type), var_prefix(Bool), dotlists(Bool),
    /// character_escapes(Bool), cycles(Bool) and syntax_errors(error|fail|quiet|dec10) say how.
    fn read_term(m: &mut Machine, term: Term, options: Term) -> Result<Control> {
        from_stream(m, m.env.streams.role(Role::Input), [term, options], OnError::Throw)
    }

    /// read_term(+Stream, -Term, +Options) is det.
    /// As read_term/2, from Stream.
    fn read_term_from(m: &mut Machine, stream: Term, term: Term, options: Term) -> Result<Control> {
        from_stream(m, m.text_input(stream)?, [term, options], OnError::Throw)
    }

    /// read_clause(+Stream, -Term, +Options) is det.
    /// As read_term/3, but a clause with a syntax error is reported and skipped.
    fn read_clause(m: &mut Machine, stream: Term, term: Term, options: Term) -> Result<Control> {
        from_stream(m, m.text_input(stream)?, [term, options], OnError::Skip)
    }

    /// read_term_from_atom(+Text, -Term, +Options) is det.
    /// As read_term/2, from Text, which needs no full stop.
    fn read_term_from_atom(m: &mut Machine, text: Term, term: Term, options: Term) -> Result<Control> {
        from_text(m, text, term, options)
    }

    /// atom_to_term(+Text, -Term, -Bindings) is det.
    /// Text reads as Term, and Bindings holds Name = Variable for each of its named variables.
    fn atom_to_term(m: &mut Machine, text: Term, term: Term, bindings: Term) -> Result<Control> {
        let option = m.heap.make("variable_names", &[bindings]);
        let list = m.heap.list(&[option]);
        from_text(m, text, term, list)
    }

    /// term_to_atom(?Term, ?Atom) is det.
    /// Atom reads as Term. If Atom is unbound, it becomes Term written with quotes.
    fn term_to_atom(m: &mut Machine, term: Term, atom: Term) -> Result<Control> {
        if !atom.is_var() {
            return from_text(m, atom, term, Term::NIL);
        }
        let options = WriteOptions { quoted: true, ..WriteOptions::default() };
        let text = term_text(m, term, &load::with_write_flags(m, options))?;
        let written = m.heap.atom(&text);
        m.unify(atom, written).map(Control::from)
    }

    /// term_string(?Term, ?String) is det.
    /// As term_to_atom/2, with a string.
    fn term_string(m: &mut Machine, term: Term, string: Term) -> Result<Control> {
        term_string_with(m, term, string, Term::NIL)
    }

    /// term_string(?Term, ?String, +Options) is det.
    /// As term_string/2, with the options of read_term/2 or write_term/2.
    fn term_string_with(m: &mut Machine, term: Term, string: Term, options: Term) -> Result<Control> {
        if !string.is_var() {
            return from_text(m, string, term, options);
        }
        let text = quoted_text(m, term, options)?;
        let written = m.heap.string(&text);
        m.unify(string, written).map(Control::from)
    }
}
