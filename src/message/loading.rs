//! Words what loading a program reports: syntax errors, warnings, and directives that went wrong.

use super::source::Located;
use super::suggest::slip_distance;
use super::terms::{indicated, joined, plain, predicate, shown, words};
use super::unknown::{self, Call};
use super::{Report, SourceText, errors, short_path};
use crate::load::{self, Loader};
use crate::machine::Machine;
use crate::syntax::{self, Branches, Clause, Span, SyntaxError};
use crate::term::{Term, atoms};

const MAX_MARKS: usize = 8;

pub fn word(m: &mut Machine, message: Term) -> Option<Report> {
    let name = m.heap.text(m.heap.functor(message)?.name()).to_owned();
    let args: Vec<Term> = m.heap.args(message).iter().map(|&arg| m.heap.deref(arg)).collect();
    Some(match (name.as_str(), &args[..]) {
        ("singletons", &[_, names]) => singletons(m, names),
        ("multitons", &[_, names]) => multitons(m, names),
        ("branch_singletons", &[_, names]) => branch_singletons(m, names),
        ("discontiguous", &[split, between, earlier]) => {
            let (split, between) = (predicate(m, split), predicate(m, between));
            let directive = format!(":- discontiguous {split}.");
            let mut report = Report::error(format!("the clauses of {split} are not together"))
                .note(format!("the earlier ones start at {}", file_and_line(m, earlier)))
                .help(format!("move them together, or add `{directive}`"));
            being_loaded(m).inspect(|(source, _)| report.offer_directive(source, &directive));
            at_head(m, report, format!("this follows a clause of {between}"))
        }
        ("redefine_procedure", &[_, what, earlier]) if !earlier.is_compound() => {
            let what = predicate(m, what);
            let report =
                Report::error(format!("{what} is defined here, and loses what was asserted"))
                    .help("put its clauses before the goals that assert it");
            at_head(m, report, String::new())
        }
        ("redefine_procedure", &[_, what, earlier]) => {
            let what = predicate(m, what);
            let report = Report::error(format!("{what} is defined again, and loses its clauses"))
                .note(format!("it was defined at {}", file_and_line(m, earlier)))
                .help(format!("rename one of them, or add `:- multifile {what}.` to both files"));
            at_head(m, report, String::new())
        }
        ("ignored_weak_import", &[_, import]) => {
            let (from, name) = m.heap.strip_module(atoms::USER, import);
            let (from, name) = (m.heap.text(from), predicate(m, name));
            Report::error(format!("this program's {name} overrides the one from {from}"))
        }
        ("goal_failed", &[_, goal]) => Report::error(format!("goal failed: {}", shown(m, goal))),
        ("initialization_failure", &[goal, place]) => {
            at_place(m, Report::error(format!("goal failed: {}", shown(m, goal))), place)
        }
        ("initialization_error", &[_, ball, place]) => {
            let report = errors::word(m, ball, "uncaught exception");
            at_place(m, report, place)
        }
        ("unhandled_exception", &[ball]) => unhandled(m, ball),
        ("abnormal_thread_completion", &[goal, status]) => {
            match m.heap.named(status, "exception") {
                Some([ball]) => {
                    let note = format!("it ended the detached thread that ran {}", shown(m, goal));
                    errors::word(m, ball, "uncaught exception").note(note)
                }
                None => Report::error(format!(
                    "the goal of a detached thread failed: {}",
                    shown(m, goal)
                )),
            }
        }
        ("not_provided", &[what]) => Report::error(format!("hornbill has no {}", shown(m, what)))
            .note("it is one of the libraries of SWI-Prolog that are left out"),
        ("load_file", &[event]) => load_event(m, event)?,
        ("autoload", &[what, from]) => {
            Report::error(format!("autoloading {} from {}", predicate(m, what), shown(m, from)))
        }
        ("flag_has_no_effect", &[flag, value]) => {
            let (flag, value) = (shown(m, flag), shown(m, value));
            Report::error(format!("hornbill always behaves as if the flag {flag} were {value}"))
        }
        ("undefined_export", &[module, what]) => {
            let (module, what) = (shown(m, module), predicate(m, what));
            Report::error(format!("module {module} exports {what}, but does not define it"))
        }
        ("conditional_compilation_error", &[problem, what]) => match m.heap.as_name(problem) {
            Some("no_if") => Report::error(format!("`:- {}` has no `:- if`", shown(m, what))),
            _ => Report::error("`:- if` has no `:- endif`"),
        },
        ("bad_encoding", &[file, line]) => {
            let report = Report::error("the file is not valid UTF-8").help("save it as UTF-8");
            at_line(m, report, file, line)
        }
        ("undefined_call", &[missing, caller, file, line, offset]) => {
            undefined_call(m, missing, caller, [file, line, offset])?
        }
        // `print_message/2` replaces this title by the formatted text.
        ("format", &[text, _]) => Report::error(plain(m, text)),
        _ => return None,
    })
}

/// The start or the end of a load, as the flag `verbose_load` asks for them.
fn load_event(m: &Machine, event: Term) -> Option<Report> {
    let path = |file| Some(short_path(m, &plain(m, m.heap.named::<2>(file, "file")?[1])));
    if let Some([_, file]) = m.heap.named(event, "start") {
        return Some(Report::error(format!("loading {}", path(file)?)));
    }
    let [_, file, _, module, _, clauses] = m.heap.named(event, "done")?;
    let (module, clauses) = (shown(m, module), clauses.as_small()?);
    let plural = if clauses == 1 { "" } else { "s" };
    Some(Report::error(format!("{} loaded into {module}, {clauses} clause{plural}", path(file)?)))
}

/// Says which term of a file was being loaded, unless the report is about that already.
pub fn add_position(m: &mut Machine, report: &mut Report) {
    let Some((source, span)) = being_loaded(m) else { return };
    let line = source.line_at(span.start);
    match (&report.excerpt, &source.path) {
        (None, _) => report.mark(&source, vec![(span, String::new())]),
        (Some(excerpt), Some(path)) if source.text[span.clone()].starts_with(":-") => {
            let lines = line..=source.line_at(span.end);
            if excerpt.path != source.path || !lines.contains(&excerpt.position().0) {
                report.notes.push(format!("called from the directive at {path}:{line}"));
            }
        }
        _ => {}
    }
}

pub fn being_loaded(m: &mut Machine) -> Option<(SourceText, Span)> {
    let (number, span, _) = load::position(m)?;
    Some((SourceText::numbered(m, number)?, span))
}

/// Offers another name for a file or library that the directive being loaded asks for.
pub fn offer_file_name(m: &mut Machine, report: &mut Report, typed: &str, meant: &str) {
    let Some((source, directive)) = being_loaded(m) else { return };
    let text = source.text.get(directive.clone()).unwrap_or_default();
    let Some((at, _)) = text.match_indices(typed).find(|&(at, _)| {
        text[..at].trim_end().ends_with(['(', '[', ',', '\'', '"'])
            && !text[at + typed.len()..].starts_with(syntax::is_name_char)
    }) else {
        return;
    };
    let mut new = String::new();
    if text[..at].ends_with(['\'', '"']) {
        new = meant.replace('\\', "\\\\").replace('\'', "\\'").replace('"', "\\\"");
    } else {
        for part in meant.strip_suffix(".pl").unwrap_or(meant).split('/') {
            new.extend((!new.is_empty()).then_some('/'));
            syntax::quote_atom(part, &mut new);
        }
    }
    let start = directive.start + at;
    report.offer(&source, format!("Write `{new}`"), vec![(start..start + typed.len(), new)]);
}

/// Marks what `marks` finds in the clause that is being loaded.
fn in_clause(
    m: &mut Machine,
    report: &mut Report,
    marks: impl FnOnce(&Machine, &Clause, &mut Report) -> Option<Vec<(Span, String)>>,
) -> Option<()> {
    let (source, span) = being_loaded(m)?;
    let module = load::source_module(m);
    let clause = source.read(m, module, span.start).ok()??;
    let marks = marks(m, &clause, report)?;
    report.mark(&source, marks);
    Some(())
}

fn at_head(m: &mut Machine, mut report: Report, label: String) -> Report {
    in_clause(m, &mut report, |m, clause, _| {
        Some(vec![(Located::root(clause)?.head_and_body(&m.heap).0.span(), label)])
    });
    report
}

fn file_and_line(m: &Machine, place: Term) -> String {
    match m.heap.named(place, ":") {
        Some([file, line]) => format!("{}:{}", short_path(m, &plain(m, file)), shown(m, line)),
        None => shown(m, place),
    }
}

fn at_place(m: &Machine, report: Report, place: Term) -> Report {
    match m.heap.named(place, ":") {
        Some([file, line]) if report.excerpt.is_none() => at_line(m, report, file, line),
        Some(_) => report.note(format!("called from the directive at {}", file_and_line(m, place))),
        None => report,
    }
}

fn at_line(m: &Machine, mut report: Report, file: Term, line: Term) -> Report {
    let Some((source, number)) = SourceText::named(m, file).zip(line.as_small()) else {
        return report.note(format!("at {}:{}", short_path(m, &plain(m, file)), shown(m, line)));
    };
    report.mark(&source, vec![(source.line(number as usize), String::new())]);
    report
}

fn unhandled(m: &mut Machine, ball: Term) -> Report {
    let report = errors::word(m, ball, "uncaught exception");
    let ended_by = m.state::<Loader>().ended_by.take().map(|note| m.heap.load(&note));
    match ended_by.and_then(|note| m.heap.named(note, "-")) {
        Some([thrown, place]) if m.heap.variant(thrown, ball) => {
            at_place(m, report, place).note("the rest of the file was not loaded")
        }
        _ => report,
    }
}

fn variable_names(m: &Machine, names: Term) -> Vec<String> {
    m.heap.elements(names).unwrap_or_default().into_iter().map(|name| plain(m, name)).collect()
}

fn singletons(m: &mut Machine, names: Term) -> Report {
    let names = variable_names(m, names);
    let (plural, verb) = if names.len() == 1 { ("", "appears") } else { ("s", "appear") };
    let listed = joined(&names, "and");
    let mut report =
        Report::error(format!("singleton variable{plural}: {listed} {verb} only once"));
    let mut renamings = Vec::new();
    in_clause(m, &mut report, |m, clause, report| {
        let single = clause.variables.iter().filter(|var| names.iter().any(|n| n == var.name));
        let slip = single.clone().take(8).find_map(|var| {
            let others = clause.variables.iter().filter(|other| other.name != var.name);
            let unnumbered = |name: &str| name.trim_end_matches(char::is_numeric).to_owned();
            let others = others.filter(|other| unnumbered(other.name) != unnumbered(var.name));
            let close = others.filter_map(|it| Some((slip_distance(var.name, it.name)?, it.name)));
            Some((var, close.min()?.1))
        });
        if let Some((var, other)) = slip {
            report.helps.push(format!("are {} and {other} meant to be the same?", var.name));
            renamings.push((var.span.clone(), other.to_owned()));
        }
        let unmarked = single.clone().filter(|var| !var.name.starts_with('_')).take(MAX_MARKS);
        renamings.extend(unmarked.map(|var| (var.span.clone(), format!("_{}", var.name))));
        // In a fact that relates no variables, or in a list after a constant, a capitalised word was
        // probably meant as a name.
        let root = Located::root(clause)?;
        let is_fact = root.head_and_body(&m.heap).0.term == clause.term;
        let is_data = is_fact && clause.variables.len() == names.len();
        let follows_constant = |var: Term, list| {
            m.heap.as_pair(list).is_some_and(|(first, rest)| {
                let next = m.heap.as_pair(rest).map(|(next, _)| m.heap.deref(next));
                m.heap.deref(first).is_atomic() && next == Some(var)
            })
        };
        let mut words = single
            .clone()
            .filter(|var| var.name.starts_with(char::is_uppercase) && var.name.len() > 2);
        let is_name = |var: Term| {
            is_data
                || names.len() > 1
                    && root.find(&m.heap, |list| follows_constant(var, list)).is_some()
        };
        if let Some(var) = words.by_ref().take(MAX_MARKS).find(|var| is_name(var.term)) {
            let name = var.name;
            renamings.insert(0, (var.span.clone(), name.to_lowercase()));
            let lower = name.to_lowercase();
            report.helps.push(format!(
                "a name is written `{lower}` or `'{name}'`, and a value that does not matter `_`"
            ));
        }
        Some(single.map(|var| (var.span.clone(), String::new())).collect())
    });
    if let Some((source, _)) = being_loaded(m) {
        for (span, new) in renamings {
            report.offer(&source, format!("Write `{new}`"), vec![(span, new)]);
        }
    }
    let example = names.first().map_or("", |name| name.trim_start_matches('_'));
    if report.helps.is_empty() && example.starts_with(char::is_uppercase) {
        report.helps.push(format!("if the value does not matter, write `_{example}` or `_`"));
    }
    report
}

fn branch_singletons(m: &mut Machine, names: Term) -> Report {
    let listed = joined(&variable_names(m, names), "and");
    let mut report = Report::error(format!("singleton in a branch: {listed}"));
    in_clause(m, &mut report, |m, clause, report| {
        let (heap, root) = (&m.heap, Located::root(clause)?);
        let branches = Branches::of(heap, clause)?;
        let (mut marks, mut is_negated) = (Vec::new(), false);
        for var in &clause.variables {
            let Some(lonely) = branches.lonely(var) else { continue };
            let goal = root.find(heap, |term| term == lonely.goal)?;
            let label = format!("{} has no value here, and passes none on", var.name);
            marks.push((goal.find(heap, |term| term == var.term)?.span(), label));
            is_negated |= lonely.is_negated;
            if marks.len() == MAX_MARKS {
                break;
            }
        }
        report.helps.push(match is_negated {
            true => "`\\+` binds nothing: give the variable a value before it, or write `_`".into(),
            false => "branches do not share values; if the value does not matter, write `_`".into(),
        });
        Some(marks)
    });
    report
}

fn multitons(m: &mut Machine, names: Term) -> Report {
    let names = variable_names(m, names);
    let listed = joined(&names, "and");
    let mut report = Report::error(format!("marked as unused, but used more than once: {listed}"))
        .help("all its occurrences are one variable; only `_` alone is a new one each time");
    in_clause(m, &mut report, |_, clause, _| {
        let repeated = clause.variables.iter().filter(|var| names.iter().any(|n| n == var.name));
        Some(repeated.map(|var| (var.span.clone(), String::new())).collect())
    });
    report
}

fn undefined_call(
    m: &mut Machine,
    missing: Term,
    caller: Term,
    [file, line, offset]: [Term; 3],
) -> Option<Report> {
    let functor = indicated(&m.heap, missing)?;
    let (module, _) = m.heap.strip_module(atoms::USER, missing);
    let place = SourceText::named(m, file).zip(offset.as_small());
    let call =
        place.and_then(|(source, offset)| Call::find(m, source, module, offset as usize, functor));
    let mut report = unknown::word(m, missing, call.as_ref())?;
    let Some(call) = call else { return Some(at_line(m, report, file, line)) };
    report.mark(&call.source, vec![(call.goal, format!("called from {}", predicate(m, caller)))]);
    Some(report)
}

pub fn syntax_report(source: &SourceText, error: &SyntaxError) -> Report {
    let mut report = Report::error(format!("syntax error: {}", error.cause));
    let mut marks = vec![(error.span.clone(), String::new())];
    marks.extend(error.related.clone());
    report.mark(source, marks);
    report.helps.extend(error.hint.clone());
    for (span, new) in error.repairs.clone() {
        let title = match (&source.text[span.clone()], new.trim()) {
            (old, "") => format!("Remove `{old}`"),
            ("", new) => format!("Add `{new}`"),
            (_, new) => format!("Write `{new}`"),
        };
        report.offer(source, title, vec![(span, new)]);
    }
    if let Some(library) = error.library {
        report.offer_directive(source, &format!(":- use_module(library({library}))."));
    }
    report
}

/// Words a syntax error whose context gives a place in a file or a text.
pub fn syntax_error(m: &mut Machine, formal: Term, context: Term) -> Option<Report> {
    let [what] = m.heap.named(formal, "syntax_error")?;
    let brief = Report::error(format!("syntax error: {}", words(m, what)));
    let (source, start, module) = if let Some([file, line, _, _]) = m.heap.named(context, "file") {
        let loading = being_loaded(m)
            .filter(|(source, _)| source.path.as_deref() == Some(&short_path(m, &plain(m, file))));
        let Some((source, span)) = loading else { return Some(at_line(m, brief, file, line)) };
        (source, span.start, load::source_module(m))
    } else if let Some([text, _]) = m.heap.named(context, "string") {
        (SourceText::typed(&plain(m, text)), 0, atoms::USER)
    } else {
        let [_, line, _, _] = m.heap.named(context, "stream")?;
        let help = match m.heap.as_name(what) {
            Some("end_of_file") => "each term that is read must end with a full stop",
            _ => {
                "what is read must be a term, with a full stop at its end and quotes around any text"
            }
        };
        let report = brief.note(format!("at line {} of the input", shown(m, line))).help(help);
        return Some(report.help("read_line_to_string/2 takes a line just as it is"));
    };
    Some(source.read(m, module, start).err().map_or(brief, |error| syntax_report(&source, &error)))
}
