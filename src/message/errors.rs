//! Words exception terms. A title depends on the term alone; the place is `backtrace`'s to add.

use super::terms::{indicated, indicator, plain, predicate, shown, sort_of, words};
use super::{Report, backtrace, loading, misuse, short_path, suggest, unknown};
use crate::host::path_name;
use crate::load;
use crate::machine::{Machine, MemoryCeiling};
use crate::term::{Functor, Term, atoms};

/// The parts of `error(Formal, context(Culprit, Detail))` that are bound.
pub struct Raised {
    pub formal: Term,
    pub culprit: Option<Term>,
    pub detail: Option<Term>,
}

impl Raised {
    /// Whether the culprit is one of the ways to load a file.
    pub fn is_by_loader(&self, m: &Machine) -> bool {
        matches!(self.culprit_name(m), Some("[|]" | "consult" | "ensure_loaded" | "use_module"))
    }

    fn culprit_name<'m>(&self, m: &'m Machine) -> Option<&'m str> {
        Some(m.heap.text(indicated(&m.heap, self.culprit?)?.name()))
    }
}

/// Words an exception. `otherwise` introduces a term that is no known kind of error.
pub fn word(m: &mut Machine, ball: Term, otherwise: &str) -> Report {
    let Some([formal, context]) = m.heap.matches(ball, Functor::ERROR) else {
        let mut report = match m.heap.functor(ball).map(|f| m.heap.text(f.name())) {
            Some("time_limit_exceeded") => Report::error("the time limit was exceeded"),
            Some("inference_limit_exceeded") => Report::error("the inference limit was exceeded"),
            Some("$aborted") => return Report::error("execution aborted"),
            _ => Report::error(format!("{otherwise}: {}", shown(m, ball))),
        };
        backtrace::add(m, &mut report, ball, None);
        return report;
    };
    if let Some(report) = loading::syntax_error(m, formal, context) {
        return report;
    }
    let bound = |term: Term| Some(term).filter(|term| !term.is_var());
    let [culprit, detail] = m.heap.named(context, "context").map_or([None; 2], |it| it.map(bound));
    let raised = Raised { formal, culprit, detail };
    let mut report = match m.heap.named(formal, "existence_error") {
        Some([kind, missing]) => existence(m, ball, kind, missing),
        None => formal_report(m, &raised),
    };
    let reason = detail.filter(|detail| !detail.is_compound()).map(|detail| plain(m, detail));
    let is_news = |reason: &String| !report.title.contains(reason) && !is_long_text(m, &raised);
    report.notes.extend(reason.filter(is_news));
    if !context.is_var() && m.heap.named::<2>(context, "context").is_none() {
        report.notes.push(format!("its context is {}", plain(m, context)));
    }
    backtrace::add(m, &mut report, ball, Some(&raised));
    let culprit = culprit.and_then(|culprit| indicated(&m.heap, culprit));
    let goal = backtrace::failed_goal(m, ball);
    misuse::advise(m, &mut report, &raised, goal, culprit);
    report
}

fn formal_report(m: &Machine, raised: &Raised) -> Report {
    let name = m.heap.functor(raised.formal).map_or("", |f| m.heap.text(f.name()));
    let args: Vec<Term> = m.heap.args(raised.formal).iter().map(|&a| m.heap.deref(a)).collect();
    let title = match (name, &args[..]) {
        ("instantiation_error", _) => return instantiation(m, raised),
        ("type_error", &[expected, found]) => return type_error(m, raised, expected, found),
        ("permission_error", &[action, kind, what]) => return permission(m, action, kind, what),
        ("resource_error", &[what]) => return resource(m, what),
        ("domain_error", &[domain, found])
            if let Some([fields]) = m.heap.named(domain, "row_arity") =>
        {
            format!("expected a row of {} fields, found {}", shown(m, fields), shown(m, found))
        }
        ("domain_error", &[domain, found]) => {
            format!("expected {}, found `{}`", expectation(m, domain), shown(m, found))
        }
        ("uninstantiation_error", &[found]) => {
            format!("expected an unbound variable, found `{}`", shown(m, found))
        }
        ("existence_error", &[kind, missing, whole]) => {
            let (kind, missing) = (words(m, kind), shown(m, missing));
            format!("there is no {kind} `{missing}` in `{}`", shown(m, whole))
        }
        ("evaluation_error", &[what]) => match m.heap.as_name(what) {
            Some("zero_divisor") => "division by zero".into(),
            Some("undefined") => "the result of this arithmetic is undefined".into(),
            Some("float_overflow") => "the result is too large for a float".into(),
            Some("float_underflow") => "the result is too small for a float".into(),
            _ => format!("arithmetic failed: {}", words(m, what)),
        },
        ("representation_error", &[limit]) => match m.heap.as_name(limit) {
            Some("acyclic_term" | "cyclic_term") => {
                "expected a finite term, found a cyclic one".into()
            }
            _ => format!("a value cannot be represented: {}", words(m, limit)),
        },
        ("syntax_error", &[what]) => match raised.detail {
            Some(cause) => format!("syntax error: {}", plain(m, cause)),
            None => format!("syntax error: {}", words(m, what)),
        },
        ("io_error", &[action, stream]) => {
            let reason = raised.detail.map(|reason| format!(": {}", plain(m, reason)));
            format!(
                "cannot {} {}{}",
                words(m, action),
                stream_name(m, stream),
                reason.unwrap_or_default()
            )
        }
        ("shared_object", &[_, reason]) => plain(m, reason),
        ("deadlock", &[waits]) => return deadlock(m, waits),
        ("thread_error", &[thread, status]) => {
            format!("the thread {} ended with {}", shown(m, thread), shown(m, status))
        }
        ("system_error", []) => "the operating system reported an error".into(),
        ("host_panic", &[text]) => format!("a predicate of the host panicked: {}", plain(m, text)),
        ("format", &[problem]) => format!("bad format: {}", plain(m, problem)),
        ("format_argument_type", &[directive, found]) => {
            format!(
                "the format directive ~{} cannot take `{}`",
                plain(m, directive),
                shown(m, found)
            )
        }
        ("duplicate_key", &[key]) => format!("the key `{}` is given twice", shown(m, key)),
        ("occurs_check", &[_, term]) => {
            format!("a variable cannot be bound to `{}`, which contains it", shown(m, term))
        }
        ("assertion_failed", &[goal]) => format!("assertion failed: {}", shown(m, goal)),
        ("determinism_error", &[what, expected, found, _]) => {
            let (expected, found) = (words(m, expected), words(m, found));
            format!("{} should be {expected}, but was {found}", predicate(m, what))
        }
        _ => shown(m, raised.formal),
    };
    Report::error(title)
}

fn deadlock(m: &Machine, waits: Term) -> Report {
    const MAX_NOTES: usize = 12;
    let note = |wait: Term| {
        let [who, what] = m.heap.named(wait, "-")?;
        let (kind, &[object]) = m.heap.compound(what)? else { return None };
        let object = shown(m, object);
        let what = match m.heap.text(kind.name()) {
            "message" => format!("a message in the queue {object}"),
            "room" => format!("room in the queue {object}"),
            "mutex" => format!("the mutex {object}"),
            "answer" => format!("an answer of {object}"),
            "change" => "a change to the database".into(),
            _ => object,
        };
        Some(format!("{} waits for {what}", shown(m, who)))
    };
    let mut report = Report::error("deadlock: every thread is waiting, and nothing can wake one");
    let waits = m.heap.elements(waits).unwrap_or_default();
    report.notes.extend(waits.into_iter().filter_map(note).take(MAX_NOTES));
    report
}

fn stream_name(m: &Machine, stream: Term) -> String {
    let id = stream.as_atom().and_then(|atom| m.env.streams.lookup(&m.heap.atoms, atom));
    match id.map(|id| (id.descriptor(), m.env.streams.file_name(id))) {
        Some((Some(number), _)) => format!("standard {}", ["input", "output", "error"][number]),
        Some((_, Some(file))) => format!("`{}`", short_path(m, file)),
        _ => "a stream".into(),
    }
}

fn instantiation(m: &Machine, raised: &Raised) -> Report {
    if raised.detail.is_some_and(|it| m.heap.named::<2>(it, "no_finite_domain").is_some()) {
        return Report::error("a variable to be labeled has no finite domain")
            .help("give it both bounds first, as in `X in 1..9` or `Xs ins 1..9`");
    }
    let mut report = Report::error("a value is needed, but a variable is still unbound");
    let constraint = match raised.culprit_name(m) {
        _ if raised.is_by_loader(m) => {
            return report.help("a file name that starts with a capital letter needs 'Quotes'");
        }
        Some("is" | "=:=") => "#=",
        Some("=\\=") => "#\\=",
        Some("<") => "#<",
        Some(">") => "#>",
        Some("=<") => "#=<",
        Some(">=") => "#>=",
        _ => return report,
    };
    report.helps.push(format!(
        "bind it earlier, or use `{constraint}` of library(clpfd), which allows unknowns"
    ));
    report
}

/// A type or a domain, as it follows "expected".
fn expectation(m: &Machine, kind: Term) -> String {
    if let Some([low, high]) = m.heap.named(kind, "between") {
        return format!("a number from {} to {}", shown(m, low), shown(m, high));
    }
    if let Some([choices]) = m.heap.named(kind, "oneof") {
        return format!("one of {}", shown(m, choices));
    }
    let noun = match m.heap.as_name(kind) {
        None => return format!("`{}`", shown(m, kind)),
        Some("text") => return "text".into(),
        Some("bool" | "boolean") => return "`true` or `false`".into(),
        Some("not_less_than_zero" | "nonneg") => "integer that is not negative".into(),
        Some("not_less_than_one") => "positive integer".into(),
        Some("callable") => "goal".into(),
        Some("pair") => "pair Key-Value".into(),
        Some("clpfd_expression") => "integer expression".into(),
        Some("clpfd_domain") => "domain such as 1..9".into(),
        Some("clpb_expr") => "Boolean expression".into(),
        Some("clpb_variable") => "variable, 0 or 1".into(),
        Some("lambda_parameters") => "lambda with no more parameters than arguments".into(),
        Some("lambda_free") => "set of free variables such as {X, Y}".into(),
        Some("unique_key_pairs") => "list of pairs with different keys".into(),
        Some("key_ordered_pairs") => "list of pairs with ascending keys".into(),
        Some("dict-key") => "key (an atom or a small integer)".into(),
        Some("dict-data") => "dict or a list of pairs".into(),
        Some("dict_function_definition") => "definition such as `Dict.name() := Value`".into(),
        Some("free_of_attvar") => "term without constraints".into(),
        Some("btree") => "assoc".into(),
        Some("stream_or_alias") => "stream".into(),
        Some("source_sink") => "file name".into(),
        Some(name @ ("atomic" | "compound" | "ground" | "acyclic")) => format!("{name} term"),
        Some(name) => name.replace('_', " "),
    };
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

/// Arithmetic takes a list or a string as one character, and its error term says only that.
fn is_long_text(m: &Machine, raised: &Raised) -> bool {
    m.heap.named(raised.formal, "type_error").is_some_and(|[expected, _]| expected == Term::NIL)
        && raised.detail.is_some_and(|detail| plain(m, detail).ends_with("one character"))
}

fn type_error(m: &Machine, raised: &Raised, expected: Term, found: Term) -> Report {
    if is_long_text(m, raised) {
        let (text, sort) = (shown(m, found), sort_of(&m.heap, found));
        let report = Report::error(format!("expected a number, found `{text}` ({sort})"));
        let is_string = m.heap.is_string(found);
        return if is_string {
            report.help("number_string/2 reads a number from it")
        } else {
            report
        };
    }
    if m.heap.as_name(expected) == Some("callable")
        && let Some(report) = misuse::not_a_goal(m, found)
    {
        return report;
    }
    let functor =
        indicated(&m.heap, found).filter(|_| m.heap.as_name(expected) == Some("evaluable"));
    let Some(functor) = functor else {
        let (wanted, text, sort) =
            (expectation(m, expected), shown(m, found), sort_of(&m.heap, found));
        let report = Report::error(format!("expected {wanted}, found `{text}` ({sort})"));
        return match m.heap.as_name(expected) {
            Some("predicate_indicator") if found.as_atom().is_some() => {
                report.help(format!("add the number of its arguments, as in `{text}/2`"))
            }
            Some("dict") if found.is_text_atom() => report
                .help("a dot calls a function on a dict; put quotes around a name like 'a.pl'"),
            Some("module") if found.is_compound() => {
                report.help("if this is a rule, write `:-`, with no space inside")
            }
            _ => report,
        };
    };
    let no_function = format!("{} is not an arithmetic function", indicator(&m.heap, functor));
    let report = if functor.arity() == 0 {
        let atom = shown(m, functor.name().into());
        Report::error(format!("expected a number, found `{atom}` (an atom)")).note(no_function)
    } else {
        Report::error(no_function)
    };
    let culprit = raised.culprit_name(m);
    let is_predicate =
        |arity| m.program.db.resolve(atoms::USER, Functor::new(functor.name(), arity)).is_some();
    match (m.heap.text(functor.name()), functor.arity()) {
        ("x" | "y" | "z" | "n", 0) => {
            report.help("if it is meant as a variable, start it with a capital letter")
        }
        (_, arity) if is_predicate(arity) || arity > 0 && is_predicate(arity + 1) => {
            report.help("call the predicate in a goal of its own, with an argument for the result")
        }
        (_, 0) if matches!(culprit, Some("=:=" | "=\\=")) => {
            report.help("to compare terms that are not numbers, use `==` or `\\==`")
        }
        _ => report,
    }
}

fn with_guess(m: &mut Machine, mut report: Report, typed: &str, guess: suggest::Guess) -> Report {
    guess.meant.inspect(|meant| loading::offer_file_name(m, &mut report, typed, meant));
    report.help(guess.help)
}

fn existence(m: &mut Machine, ball: Term, kind: Term, missing: Term) -> Report {
    if let Some(functor) =
        indicated(&m.heap, missing).filter(|_| m.heap.as_name(kind) == Some("procedure"))
    {
        let call = backtrace::call_of(m, ball, functor);
        if let Some(report) = unknown::word(m, missing, call.as_ref()) {
            return report;
        }
    }
    let (module, name) = m.heap.strip_module(atoms::USER, missing);
    match (m.heap.as_name(kind), indicated(&m.heap, missing)) {
        (Some("procedure"), None) if let Some(name) = name.as_atom() => {
            let mut report = Report::error(format!("unknown procedure {}", shown(m, missing)));
            let similar = suggest::similar(m, module, Functor::new(name, 0));
            report.helps.extend(similar.map(|it| it.question));
            report
        }
        (Some("source_sink" | "file"), _) if m.heap.named::<1>(missing, "library").is_some() => {
            let name = load::library_name(&m.heap, missing);
            if name.is_some_and(|name| load::library::is_not_provided(&name)) {
                return Report::error(format!("hornbill has no {}", shown(m, missing)))
                    .note("it is one of the libraries of SWI-Prolog that are left out");
            }
            let report = Report::error(format!("there is no {}", shown(m, missing)));
            let typed = plain(m, m.heap.arg(missing, 0));
            match suggest::for_library(&typed) {
                Some(guess) => with_guess(m, report, &typed, guess),
                None => report,
            }
        }
        (Some("source_sink" | "file"), _) => {
            let typed = load::path_text(&m.heap, missing).unwrap_or_else(|_| plain(m, missing));
            if typed.contains(|c: char| c.is_ascii_control()) {
                let mut written = String::new();
                crate::syntax::quote_atom(&typed, &mut written);
                return Report::error(format!("cannot find the file {written}"))
                    .note("in quotes, a backslash starts an escape: `\\n` is a new line, and `\\t` a tab")
                    .help("write `/` between folders, or double each backslash");
            }
            let report = Report::error(format!("cannot find the file `{typed}`"));
            let here = m.env.host.current_directory();
            match suggest::for_missing_file(m, &typed) {
                Some(guess) => with_guess(m, report, &typed, guess),
                None => report.note(format!("the working directory is {}", path_name(here))),
            }
        }
        (Some("matching_rule"), _) => {
            Report::error(format!("no rule matches `{}`", shown(m, missing)))
                .help("an argument is unbound, or is not of the form that the predicate takes")
        }
        (Some("editable_definition"), _) => Report::error(format!(
            "the program has no predicate, module or file `{}`",
            shown(m, missing)
        )),
        (Some("variable"), _) => {
            Report::error(format!("the global variable `{}` has no value", shown(m, missing)))
                .help("set it first, with nb_setval/2 or b_setval/2")
        }
        _ => {
            Report::error(format!("the {} `{}` does not exist", words(m, kind), shown(m, missing)))
        }
    }
}

fn permission(m: &Machine, action: Term, kind: Term, what: Term) -> Report {
    match (m.heap.as_name(action), m.heap.as_name(kind), indicated(&m.heap, what)) {
        (_, Some("static_procedure" | "private_procedure"), Some(Functor::COMMA)) => {
            Report::error("a clause cannot be a conjunction")
                .help("a full stop may stand where a comma belongs, or a comma where `:-` does")
        }
        (Some("modify"), Some("static_procedure"), Some(functor)) => {
            let name = predicate(m, what);
            let own = m.program.db.resolve(m.heap.strip_module(atoms::USER, what).0, functor);
            if own.is_none_or(|id| m.program.db[id].module == atoms::SYSTEM) {
                Report::error(format!("{name} is built in, and cannot be changed"))
                    .help("give your predicate another name")
            } else {
                Report::error(format!("{name} is static, and cannot be changed"))
                    .help(format!("put `:- dynamic {name}.` before its clauses"))
            }
        }
        (Some("include"), Some("source_sink"), _) => {
            Report::error(format!("cannot include `{}`", plain(m, what)))
        }
        (None, Some("procedure"), Some(_))
            if m.heap.named::<1>(action, "import_into").is_some() =>
        {
            Report::error(format!("cannot import {}: the name is taken", shown(m, what)))
                .help("give use_module/2 a list that leaves it out, or renames it with `as`")
        }
        (Some("open"), Some("source_sink"), _) => {
            Report::error(format!("cannot open `{}`", plain(m, what)))
        }
        (Some("input"), Some("past_end_of_stream"), _) => {
            Report::error("cannot read past the end of a stream")
        }
        _ => {
            let (action, kind) = (words(m, action), words(m, kind));
            Report::error(format!("no permission to {action} the {kind} `{}`", predicate(m, what)))
        }
    }
}

/// Says how to raise a limit, unless an embedding program has fixed it.
fn limit_note(m: &Machine, bytes: usize, setting: &str) -> String {
    let limit = format!("the limit is {:.0} MB", bytes as f64 / f64::from(1 << 20));
    let is_fixed = m.program.states.peek::<MemoryCeiling>().is_some_and(|it| it.0.is_some());
    if is_fixed { limit } else { format!("{limit}; {setting} raises it") }
}

fn resource(m: &Machine, what: Term) -> Report {
    if m.heap.as_name(what) == Some("program_space") {
        return Report::error("out of memory: there are too many clauses or atoms")
            .note(limit_note(m, m.program_limit(), "the flag program_space"));
    }
    if m.heap.as_name(what) == Some("private_table_space") {
        return Report::error("out of memory: the tables are too large").note(limit_note(
            m,
            crate::tabling::table_space(m),
            "the flag table_space",
        ));
    }
    if m.heap.as_name(what) != Some("stack") {
        return Report::error(format!("not enough resources: {}", words(m, what)));
    }
    Report::error("out of memory: the stack limit was exceeded").note(limit_note(
        m,
        m.stack_limit(),
        "the option --stack-limit",
    ))
}
