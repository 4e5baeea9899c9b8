//! Words the warnings of `load::lints`, each with the change that would mend it.

use super::terms::indicator;
use super::{Report, SourceText, loading};
use crate::load::goals::Subterm;
use crate::load::lints::Lint;
use crate::load::{self, autoload};
use crate::machine::Machine;
use crate::syntax::{Clause, Span};
use crate::term::{Functor, Heap, Term, atoms};

pub fn word(m: &mut Machine, message: Term) -> Option<Report> {
    if let Some([fact, end]) = m.heap.named(message, "stray_full_stop") {
        return stray_full_stop(m, fact, usize::try_from(end.as_small()?).ok()?);
    }
    let functor = m.heap.functor(message)?;
    let lint = Lint::named(m.heap.text(functor.name()))?;
    let [module, file, offset] = m.heap.matches(message, Functor::new(functor.name(), 3))?;
    let (module, source) = (module.as_atom()?, SourceText::named(m, file)?);
    let clause = source.read(m, module, usize::try_from(offset.as_small()?).ok()?).ok()??;
    let place = clause.spans.as_ref().map(|spans| spans.root());
    let [first, second] = lint.find(m, Subterm { module, term: clause.term, place })?;
    let scene = Scene { heap: &m.heap, source: &source, clause: &clause };
    Some(match lint {
        Lint::UnbracketedList => scene.unbracketed_list(first),
        Lint::LostVariable => scene.lost_variable(first, second),
        Lint::CommaForBar => scene.comma_for_bar(first, second),
        Lint::Reassignment => scene.reassignment(first, second),
        Lint::Uncalculated => scene.uncalculated(first, second),
        Lint::LateCalculation => scene.late_calculation(first, second),
        Lint::UnbracketedGoals => scene.unbracketed_goals(first, second),
        Lint::OutputBeforeCut => scene.output_before_cut(first, second),
    })
}

/// `end` is the offset after the full stop.
fn stray_full_stop(m: &mut Machine, fact: Term, end: usize) -> Option<Report> {
    let ((source, span), functor) = (loading::being_loaded(m)?, m.heap.functor(fact)?);
    let (name, stop) = (indicator(&m.heap, functor), end.checked_sub(1)?..end);
    let mut report = Report::error(
        "this line looks like a goal, but a full stop has ended the rule",
    )
    .help("write a comma for that full stop; if this is meant as a clause, do not indent it");
    let own = m.program.db.local(load::source_module(m), functor);
    let is_new = own.is_none_or(|id| m.program.db[id].clause_count() <= 1);
    if is_new && autoload::is_known(m, atoms::SYSTEM, functor) {
        report.notes.push(format!("this clause now hides the system's own {name}"));
    }
    let label = format!("this is read as a clause of {name}");
    report.mark(&source, vec![(span, label), (stop.clone(), "the rule ends here".into())]);
    report.offer(&source, "Write a comma", vec![(stop, ",".into())]);
    Some(report)
}

struct Scene<'a, 't> {
    heap: &'a Heap,
    source: &'a SourceText,
    clause: &'a Clause<'t>,
}

fn span(part: Subterm) -> Span {
    part.place.map_or(0..0, |place| place.span())
}

impl Scene<'_, '_> {
    fn text(&self, part: Subterm) -> &str {
        &self.source.text[span(part)]
    }

    /// A name that starts like this, and that no variable of the clause has.
    fn new_name(&self, stem: &str) -> String {
        let numbered = (1..).map(|number| format!("{stem}{number}"));
        let mut names = std::iter::once(stem.to_owned()).chain(numbered);
        names
            .find(|name| self.clause.variables.iter().all(|var| var.name != name))
            .unwrap_or_default()
    }

    fn marked(&self, title: impl Into<String>, marks: &[(Subterm, &str)]) -> Report {
        let mut report = Report::error(title);
        let marks = marks.iter().map(|&(part, label)| (span(part), label.to_owned()));
        report.mark(self.source, marks.collect());
        report
    }

    /// Advises one spelling in place of another.
    fn respelled(&self, mut report: Report, old: Span, new: String) -> Report {
        report.helps.push(format!("write `{new}`"));
        report.offer(self.source, format!("Write `{new}`"), vec![(old, new)]);
        report
    }

    fn unbracketed_list(&self, split: Subterm) -> Report {
        let title = "a head and a tail without square brackets are not a list";
        let report = self.marked(title, &[(split, "no list matches this")]);
        let whole = split.place.map_or(0..0, |place| place.enclosed());
        self.respelled(report, whole, format!("[{}]", self.text(split)))
    }

    fn lost_variable(&self, lambda: Subterm, need: Subterm) -> Report {
        let (name, head) = (self.text(need), lambda.arg(self.heap, 0));
        let marks =
            [(lambda, &*format!("each call has a new {name}")), (need, "this is not affected")];
        let report = self.marked(format!("this lambda works on a copy of {name}"), &marks);
        let mut shared = name.to_owned();
        let mut parameters = head;
        if self.heap.matches::<2>(head.term, Functor::SLASH).is_some() {
            let free = self.text(head.arg(self.heap, 0)).trim_matches(['{', '}', '[', ']']);
            shared = if free.is_empty() { shared } else { format!("{free}, {name}") };
            parameters = head.arg(self.heap, 1);
        }
        let new = format!("{{{shared}}}/{}", self.text(parameters));
        let mut report = report.help(format!("to share it with the clause, write `{new}>>...`"));
        report.offer(self.source, format!("Share {name}"), vec![(span(head), new)]);
        report
    }

    fn comma_for_bar(&self, list: Subterm, tail: Subterm) -> Report {
        let marks = [(list, ""), (tail, "the second is passed on as if it were the rest")];
        let report = self.marked("this matches only a list of exactly two elements", &marks);
        let new = format!("[{}|{}]", self.text(list.arg(self.heap, 0)), self.text(tail));
        self.respelled(report, span(list), new)
    }

    fn reassignment(&self, goal: Subterm, var: Subterm) -> Report {
        let (name, value) = (self.text(var), self.text(goal.arg(self.heap, 1)));
        let new = self.new_name(name);
        let operator = if self.heap.named::<2>(goal.term, "#=").is_some() { "#=" } else { "is" };
        self.marked(
            format!("{name} cannot be given a new value"),
            &[(goal, "no number satisfies this")],
        )
        .help(format!("write `{new} {operator} {value}`, and use {new} from here on"))
    }

    fn uncalculated(&self, argument: Subterm, call: Subterm) -> Report {
        let written = self.text(argument);
        let new = self.new_name(self.text(argument.arg(self.heap, 0)));
        let marks = [(argument, "this is passed as a term, which matches no number")];
        let mut report = self.marked(format!("`{written}` is not calculated"), &marks);
        if self.heap.named::<2>(call.term, "=").is_some() {
            let new = format!("{} is {written}", self.text(call.arg(self.heap, 0)));
            return self.respelled(report, span(call), new);
        }
        report.helps.push(format!("write `{new} is {written}` before the call, and pass {new}"));
        if self.heap.matches::<2>(self.clause.term, Functor::RULE).is_some() {
            let (start, goal) = (span(call).start, format!("{new} is {written}, "));
            report.offer(
                self.source,
                "Calculate it first",
                vec![(start..start, goal), (span(argument), new)],
            );
        }
        report
    }

    fn late_calculation(&self, goal: Subterm, passed: Subterm) -> Report {
        let name = self.text(passed);
        let marks =
            [(goal, "this comes too late"), (passed, &*format!("{name} has no value here"))];
        self.marked(format!("{name} is calculated after the call that needs it"), &marks).help(
            format!("goals run from left to right: put `{}` before the call", self.text(goal)),
        )
    }

    fn unbracketed_goals(&self, first: Subterm, second: Subterm) -> Report {
        let marks = [(second, "this is not called: findall/4 takes it for the list")];
        let report = self.marked("two goals in findall need brackets around them", &marks);
        let both = span(first).start..span(second).end;
        self.respelled(report, both, format!("({}, {})", self.text(first), self.text(second)))
    }

    fn output_before_cut(&self, output: Subterm, cut: Subterm) -> Report {
        let (value, new) = (self.text(output), self.new_name("Result"));
        let marks =
            [(output, "a call with another result skips this clause"), (cut, "and so this cut")];
        let mut report = self
            .marked("the result is matched in the head, before the cut", &marks)
            .note("a later clause can then accept a wrong result")
            .help(format!("write {new} in the head, and `{new} = {value}` after the cut"));
        let edits = vec![(span(output), new.clone()), (span(cut), format!("!, {new} = {value}"))];
        report.offer(self.source, "Give the result after the cut", edits);
        report
    }
}
