//! Words a call of a predicate that does not exist. Of its many causes, the advice names the first
//! for which there is evidence.

use super::source::Located;
use super::suggest::{self, Similar, defined_at};
use super::terms::{indicated, indicator, joined, predicate, shown};
use super::{Report, SourceText, foreign};
use crate::db::Mark;
use crate::load::{self, Loader, SourceId, Sources, autoload, grammar, library};
use crate::machine::{Machine, State};
use crate::syntax::{self, Span};
use crate::term::{Atom, Functor, Term, atoms};

/// Where a source calls a predicate.
pub struct Call {
    pub source: SourceText,
    pub goal: Span,
    name: Span,
    /// It is a nonterminal of a grammar rule, so its last two arguments are not written.
    is_nonterminal: bool,
}

impl Call {
    /// The first call in the clause at an offset.
    pub fn find(
        m: &mut Machine,
        source: SourceText,
        module: Atom,
        offset: usize,
        callee: Functor,
    ) -> Option<Call> {
        let clause = source.read(m, module, offset).ok()??;
        let goal = Located::root(&clause)?.head_and_body(&m.heap).1.call_of(&m.heap, callee)?;
        let is_nonterminal = m.heap.functor(clause.term) == Some(grammar::RULE)
            && m.heap.args(goal.term).len() + 2 == callee.arity();
        let (goal, name) = (goal.span(), goal.name());
        drop(clause);
        Some(Call { source, goal, name, is_nonterminal })
    }
}

/// A term of a file that an error has kept from being loaded.
struct Loss {
    source: SourceId,
    /// The file's `load_count` then. Loading it again makes the loss a thing of the past.
    load: usize,
    span: Span,
    cause: Cause,
}

#[derive(PartialEq)]
enum Cause {
    Syntax,
    /// It asked for this file, which does not exist.
    MissingFile(String),
    Other,
}

#[derive(Default)]
struct Losses(Vec<Loss>);

impl State for Losses {}

const MAX_LOSSES: usize = 1000;

/// Remembers an error in the term that is being loaded, as it may explain an unknown procedure.
pub fn note_loss(m: &mut Machine, message: Term) {
    let Some(([formal, _], (source, span, _))) =
        m.heap.matches(message, Functor::ERROR).zip(load::position(m))
    else {
        return;
    };
    let cause = match m.heap.named(formal, "existence_error") {
        Some([kind, file]) if m.heap.as_name(kind) == Some("source_sink") => {
            Cause::MissingFile(shown(m, file))
        }
        _ if m.heap.named::<1>(formal, "syntax_error").is_some() => Cause::Syntax,
        _ => Cause::Other,
    };
    let load = m.state::<Sources>().get(source).load_count;
    let Losses(losses) = m.state();
    losses.retain(|loss| loss.source != source || loss.load == load);
    if losses.len() < MAX_LOSSES {
        losses.push(Loss { source, load, span, cause });
    }
}

fn losses(m: &Machine) -> impl Iterator<Item = &Loss> {
    let all = m.program.states.peek::<Losses>().into_iter().flat_map(|it| &it.0);
    all.filter(|loss| {
        m.program
            .states
            .peek::<Sources>()
            .is_some_and(|it| it.get(loss.source).load_count == loss.load)
    })
}

fn lost_clause(m: &Machine, missing: Functor) -> Option<String> {
    let (place, error) = lost_clause_place(m, missing)?;
    Some(format!("its clause at {place} had {error}, and was not loaded: mend that first"))
}

/// Where a clause of the predicate was lost, and to what kind of error. A missing full stop takes
/// the next clause along, so any line that is not indented may be one.
pub fn lost_clause_place(m: &Machine, missing: Functor) -> Option<(String, &'static str)> {
    let name = m.heap.text(missing.name());
    losses(m).find_map(|loss| {
        let source = SourceText::numbered(m, loss.source)?;
        let text = source.text.get(loss.span.clone())?;
        let start =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).find(|&at| {
                text[at..]
                    .strip_prefix(name)
                    .is_some_and(|rest| !rest.starts_with(syntax::is_name_char))
                    && syntax::rule_head(&text[at..])
                        .is_none_or(|(_, arity)| arity == missing.arity())
            })?;
        let place =
            format!("{}:{}", source.path.as_ref()?, source.line_at(loss.span.start + start));
        let error = if loss.cause == Cause::Syntax { "a syntax error" } else { "an error" };
        Some((place, error))
    })
}

/// Whether `library(main)` has called `main/1` only because the program has no `main/0`.
fn lacks_main(m: &Machine, missing: Functor) -> bool {
    let own = m.program.db.resolve(atoms::USER, Functor::new(missing.name(), 0));
    (m.heap.text(missing.name()), missing.arity()) == ("main", 1)
        && own.is_some_and(|id| m.program.db.is_library(m.program.db[id].module))
}

/// Words a call of `missing`, which is an indicator.
pub fn word(m: &mut Machine, missing: Term, call: Option<&Call>) -> Option<Report> {
    let (mut functor, (module, _)) =
        (indicated(&m.heap, missing)?, m.heap.strip_module(atoms::USER, missing));
    let mut report = Report::error(format!("unknown procedure {}", predicate(m, missing)));
    if call.is_none() && lacks_main(m, functor) {
        functor = Functor::new(functor.name(), 0);
        report = Report::error("unknown procedure main/0")
            .note("main/1 would do too, and is given the arguments");
    }
    Advice { module, missing: functor, call, report: &mut report }.give(m);
    Some(report)
}

struct Advice<'a> {
    module: Atom,
    missing: Functor,
    call: Option<&'a Call>,
    report: &'a mut Report,
}

impl Advice<'_> {
    fn give(&mut self, m: &mut Machine) {
        let (name, arity) = (m.heap.text(self.missing.name()).to_owned(), self.missing.arity());
        let similar = suggest::similar(m, self.module, self.missing);
        let help = lost_clause(m, self.missing)
            .or_else(|| self.goal_in_grammar_rule(m))
            .or_else(|| self.called_without_phrase(m))
            .or_else(|| self.asserted_grammar_rule(m))
            .or_else(|| self.in_library(m))
            .or_else(|| self.in_other_module(m))
            .or_else(|| misconception(&name, arity).map(str::to_owned))
            .or_else(|| self.not_yet_asserted(m))
            .or_else(|| similar.as_ref().filter(|it| it.is_own).map(|it| self.misspelt(it)))
            .or_else(|| foreign::constraint(&name, arity))
            .or_else(|| foreign::other(&name, arity))
            .or_else(|| similar.as_ref().map(|it| self.misspelt(it)))
            .or_else(|| self.in_missing_file(m))
            .unwrap_or_else(|| "define it, or load the file that does".into());
        self.report.helps.insert(0, help);
    }

    fn with_arity(&self, arity: usize) -> Functor {
        Functor::new(self.missing.name(), arity)
    }

    fn is_grammar_rule(&self, m: &Machine, functor: Functor) -> bool {
        let found = m.program.db.resolve(self.module, functor);
        found.is_some_and(|id| m.program.db[id].has_mark(Mark::NonTerminal))
    }

    fn goal_in_grammar_rule(&mut self, m: &Machine) -> Option<String> {
        let call = self.call.filter(|call| call.is_nonterminal)?;
        let written = self.with_arity(self.missing.arity() - 2);
        if !autoload::is_known(m, self.module, written) || self.is_grammar_rule(m, written) {
            return None;
        }
        let braced = format!("{{ {} }}", &call.source.text[call.goal.clone()]);
        self.report
            .notes
            .push("a grammar rule adds two arguments to each goal that is not in braces".into());
        self.report.offer(
            &call.source,
            "Put it in braces",
            vec![(call.goal.clone(), braced.clone())],
        );
        Some(if braced.contains('\n') {
            "put it in braces: `{ ... }`".into()
        } else {
            format!("write `{braced}`")
        })
    }

    /// A grammar rule is called with no list, or with one where it takes two.
    fn called_without_phrase(&self, m: &Machine) -> Option<String> {
        let arity = self.missing.arity();
        let mut written = [arity.checked_sub(1), Some(arity)].into_iter().flatten();
        let written =
            written.find(|&written| self.is_grammar_rule(m, self.with_arity(written + 2)))?;
        if self.call.is_some_and(|call| call.is_nonterminal) {
            return None;
        }
        let (name, arguments) =
            (shown(m, self.missing.name().into()), ["_"].repeat(written).join(", "));
        let rule = if written == 0 { name } else { format!("{name}({arguments})") };
        Some(format!("it is a grammar rule: call it as `phrase({rule}, List)`"))
    }

    fn asserted_grammar_rule(&self, m: &Machine) -> Option<String> {
        let rules = m.program.db[m.program.db.resolve(self.module, grammar::RULE)?].clauses();
        let written = self.with_arity(self.missing.arity().checked_sub(2)?);
        rules.iter().any(|rule| rule.cells().functor(rule.cells().at(0)) == Some(written)).then(
            || {
                "a rule with `-->` was asserted as it is: assert what expand_term/2 makes of it"
                    .into()
            },
        )
    }

    /// The predicates of that name that the program has defined or imported, with their places.
    fn other_arities(&self, m: &Machine) -> Vec<String> {
        let names = m.program.db.module(self.module).into_iter().flat_map(|it| it.predicates());
        let functors =
            names.map(|id| m.program.db[id].functor).filter(|it| it.name() == self.missing.name());
        let found = functors.filter_map(|functor| {
            let (id, name) =
                (m.program.db.resolve(self.module, functor)?, indicator(&m.heap, functor));
            let place =
                defined_at(m, &m.program.db[id]).filter(|_| m.program.is_users(&m.heap, id));
            Some(place.map_or(name.clone(), |place| format!("{name}, defined at {place}")))
        });
        let mut found: Vec<String> = found.collect();
        found.sort();
        found
    }

    fn in_library(&mut self, m: &Machine) -> Option<String> {
        let (name, wanted) = (m.heap.text(self.missing.name()), indicator(&m.heap, self.missing));
        let mut exporters =
            library::exporters(name, self.missing.arity()).filter(|it| !it.is_part());
        let library = exporters.find(|_| (name, self.missing.arity()) != ("main", 0))?.name;
        let directive = format!(":- use_module(library({library})).");
        let import = format!("{wanted} is in a library: add `{directive}`");
        let others = self.other_arities(m);
        if (name, self.missing.arity()) == ("labeling", 1) {
            if let Some(call) = self.call {
                self.report.offer(
                    &call.source,
                    "Write `label`",
                    vec![(call.name.clone(), "label".into())],
                );
            }
            let ours = "library(clpfd) has label/1, and labeling/2 with a list of options first";
            self.report.helps.extend(others.is_empty().then(|| format!("for Booleans, {import}")));
            return Some(ours.into());
        }
        self.call.inspect(|call| self.report.offer_directive(&call.source, &directive));
        if others.is_empty() {
            return Some(import);
        }
        self.report.helps.push(format!("if not, {import}"));
        Some(format!("did you mean {}?", joined(&others, "or")))
    }

    fn in_other_module(&mut self, m: &Machine) -> Option<String> {
        let db = &m.program.db;
        let found = (db.modules().filter(|(_, module)| !module.library))
            .filter_map(|(name, _)| Some(&db[db.local(name, self.missing)?]))
            .find(|it| it.is_defined() && it.module != self.module)?;
        let (home, name) = (shown(m, found.module.into()), shown(m, self.missing.name().into()));
        if let Some(call) = self.call.filter(|call| call.name.start == call.goal.start) {
            let edit = (call.name.start..call.name.start, format!("{home}:"));
            self.report.offer(&call.source, format!("Call it in module {home}"), vec![edit]);
        }
        let wanted = indicator(&m.heap, self.missing);
        Some(format!("module {home} defines {wanted}: export it, or call it as {home}:{name}"))
    }

    fn not_yet_asserted(&mut self, m: &mut Machine) -> Option<String> {
        if m.state::<Loader>().checking {
            // Nothing runs, and such a predicate is not reported.
            return None;
        }
        let changer = load::undefined::changer_of(m, self.missing)?;
        let [changer, wanted] =
            [m.program.db[changer].functor, self.missing].map(|it| indicator(&m.heap, it));
        Some(format!("{changer} changes it, but has not run yet: add `:- dynamic {wanted}.`"))
    }

    fn misspelt(&mut self, similar: &Similar) -> String {
        for name in &similar.names {
            let Some(call) = self.call else { break };
            self.report.offer(
                &call.source,
                format!("Write `{name}`"),
                vec![(call.name.clone(), name.clone())],
            );
        }
        similar.question.clone()
    }

    fn in_missing_file(&self, m: &Machine) -> Option<String> {
        let files = losses(m).filter_map(|loss| match &loss.cause {
            Cause::MissingFile(file) => Some(file.clone()),
            _ => None,
        });
        let files: Vec<String> = files.take(3).collect();
        (!files.is_empty()).then(|| {
            format!("it may be defined in {}, which could not be loaded", joined(&files, "or"))
        })
    }
}

/// What a beginner means by a goal that is none.
fn misconception(name: &str, arity: usize) -> Option<&'static str> {
    Some(match (name, arity) {
        (":-", 1) => "type the goal without the `:-` in front",
        (":-" | "-->", 2) => "clauses belong in a file; to type them here, enter `[user].` first",
        ("?-", 1) => "type the query without the `?-` in front",
        ("why", 0) => "give it the query to explain, as in `why parent(ann, bob).`",
        ("exit" | "quit", 0) => "`halt.` leaves Prolog",
        ("+" | "-" | "*" | "/" | "**" | "^", 2) => {
            "arithmetic is evaluated by is/2, as in `X is 1 + 2`"
        }
        ("findall", 5..) | ("bagof" | "setof", 4..) | ("forall", 3..) | ("not" | "\\+", 2..) => {
            "goals that belong together need brackets of their own, as in `(p(X), q(X))`"
        }
        ("format", 4..) => "the values go in one list, as in `format(\"~w and ~w~n\", [X, Y])`",
        ("write" | "writeln" | "print", 3..) => {
            "it writes one term; for several, use `format(\"~w ~w~n\", [X, Y])`"
        }
        _ => return None,
    })
}
