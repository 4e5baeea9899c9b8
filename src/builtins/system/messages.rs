//! `print_message/2`. It words the message at once, while the backtrace is still that of its error,
//! and goes through `library/system/messages.pl` only if the program has a say in the outcome.

use std::rc::Rc;

use crate::builtins::flags;
use crate::error::{Error, Result};
use crate::load;
use crate::machine::{Control, Machine, Text};
use crate::message::{self, Level, Messages, Policy, Report};
use crate::term::{Functor, Term};

const HOOKS: [(&str, &str, usize); 4] = [
    ("user", "message_hook", 3),
    ("user", "message_property", 2),
    ("prolog", "message", 3),
    ("prolog", "error_message", 3),
];

/// Declares the hooks, so that any file can add clauses to them.
pub fn declare_hooks(m: &mut Machine) {
    for (module, name, arity) in HOOKS {
        let [module, name] = [module, name].map(|text| m.heap.atoms.intern_static(text));
        let id = m.program.db.declare(module, Functor::new(name, arity));
        m.program.db.update(id, |hook| (hook.flags.dynamic, hook.flags.multifile) = (true, true));
    }
}

fn has_hooks(m: &mut Machine) -> bool {
    HOOKS.iter().any(|&(module, name, arity)| {
        let [module, name] = [module, name].map(|text| m.heap.atoms.intern_static(text));
        m.program
            .db
            .local(module, Functor::new(name, arity))
            .is_some_and(|id| m.program.db[id].clause_count() > 0)
    })
}

/// How a kind of message is shown, if at all.
fn level_of(m: &mut Machine, kind: Term) -> Option<Level> {
    let quiet = flags::value(m, "verbose").and_then(|it| m.heap.as_name(it)) == Some("silent");
    match m.heap.as_name(kind) {
        Some("error") => Some(Level::Error),
        Some("warning") => Some(Level::Warning),
        Some("silent") => None,
        Some("informational" | "banner") if quiet => None,
        Some("help" | "banner" | "query") => Some(Level::Text),
        _ => Some(Level::Information),
    }
}

/// The goal that halts, if the flag `on_error` or `on_warning` asks for that after such a message.
/// A host that collects the messages, or forbids halting, is left in charge.
pub fn halting_goal(m: &mut Machine, level: Level) -> Option<Term> {
    let messages = m.state::<Messages>();
    let policy = match level {
        Level::Error => messages.on_error,
        Level::Warning => messages.on_warning,
        Level::Information | Level::Text => Policy::Print,
    };
    let halts = policy == Policy::Halt && messages.held.is_none() && m.env.host.may_halt();
    halts.then(|| m.heap.make("halt", &[Term::small(1)]))
}

fn show(m: &mut Machine, report: &Report, message: Term) -> Result<Control> {
    message::show(m, report, message)?;
    Ok(halting_goal(m, report.level).map_or(Control::Succeed, |halt| m.call(halt)))
}

fn worded(m: &mut Machine, level: Level, message: Term) -> Term {
    let report = Rc::new(message::word(m, level, message));
    m.heap.atoms.new_blob("report", report).into()
}

fn report_in(m: &Machine, term: Term) -> Result<Rc<Report>> {
    let report = term.as_atom().and_then(|atom| m.heap.atoms.blob(atom));
    report.ok_or_else(|| Error::expected("report", term))
}

builtins! {
    /// print_message(+Kind, +Message) is det.
    /// Words Message and shows it on user_error. Kind is error, warning, informational, help or
    /// silent. prolog:message//1 words a program's own messages, and message_hook/3 intercepts any.
    fn print_message(m: &mut Machine, kind: Term, message: Term) -> Result<Control> {
        if kind.is_var() {
            return Err(Error::instantiation());
        }
        let level = level_of(m, kind);
        let is_format = m.heap.named::<2>(message, "format").is_some();
        if has_hooks(m) || is_format && level.is_some() {
            let report = worded(m, level.unwrap_or(Level::Text), message);
            let goal = m.heap.make("$print_message", &[kind, message, report]);
            return Ok(m.call(goal));
        }
        if let Some(level) = level {
            let report = message::word(m, level, message);
            return show(m, &report, message);
        }
        Ok(Control::Succeed)
    }

    /// '$exit_status'(-Status) is det.
    /// Status is for halt/0: 0, or 1 with a warning if on_error or on_warning asks for that.
    fn exit_status(m: &mut Machine, status: Term) -> Result<bool> {
        let &mut Messages { errors, warnings, on_error, on_warning, .. } = m.state();
        let fails = on_error == Policy::Status && errors > 0
            || on_warning == Policy::Status && warnings > 0;
        if fails {
            let title = format!("halting with status 1 (errors: {errors}, warnings: {warnings})");
            message::show(m, &Report { level: Level::Warning, ..Report::error(title) }, Term::NIL)?;
        }
        m.unify(status, Term::small(fails.into()))
    }

    /// '$word_message'(+Message, -Report) is det.
    fn word_message(m: &mut Machine, message: Term, report: Term) -> Result<bool> {
        let worded = worded(m, Level::Text, message);
        m.unify(report, worded)
    }

    /// '$report_title'(+Report, -Title) is det.
    fn report_title(m: &mut Machine, report: Term, title: Term) -> Result<bool> {
        let report = report_in(m, report)?;
        let text = m.heap.string(&report.title);
        m.unify(title, text)
    }

    /// '$show_report'(+Kind, +Message, +Report, +Title) is det.
    fn show_report(m: &mut Machine, kind: Term, message: Term, report: Term, title: Text) -> Result<Control> {
        if let Some(level) = level_of(m, kind) {
            let title = m.text(&title).trim_end().to_owned();
            let report = Report { level, title, ..Report::clone(&*report_in(m, report)?) };
            return show(m, &report, message);
        }
        Ok(Control::Succeed)
    }

    /// '$is_shown'(+Kind) is semidet.
    /// Messages of Kind are not silenced.
    fn is_shown(m: &mut Machine, kind: Term) -> Result<bool> {
        Ok(level_of(m, kind).is_some())
    }

    /// '$thrown_from'(-Frames) is det.
    /// Frames holds Indicator-Description for the program's clauses that the latest exception left.
    fn thrown_from(m: &mut Machine, frames: Term) -> Result<bool> {
        let mut found = Vec::new();
        for frame in m.backtrace.clone() {
            let indicator = load::procedures::indicator(m, frame.clause.predicate).build(&mut m.heap);
            let text = message::describe_frame(m, &frame);
            let parts = [indicator, m.heap.string(&text)];
            found.push(m.heap.make("-", &parts));
        }
        let found = m.heap.list(&found);
        m.unify(frames, found)
    }

    /// '$call_keeping'(:Goal, ?Variables) is nondet.
    /// Calls Goal. The host reads the answer from Variables.
    fn call_keeping(m: &mut Machine, goal: Term, _variables: Term) -> Result<Control> {
        Ok(m.call(goal))
    }
}
