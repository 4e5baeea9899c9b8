//! Finds the definitions and references in the sources that an engine has loaded.
//!
//! It reads the text and not the database, which lacks the directives, the branches of `:- if` that
//! were skipped and the clauses that had errors. The database says what each name stands for.

use super::files::stem;
use super::locations::LineIndex;
use super::{Analysis, Definition, File, Predicate, Reference, ReferenceKind, Scope, guesses};
use crate::load::goals::{CalledAs, Subterm, each_goal};
use crate::load::procedures::{is_built_in, parse_indicator};
use crate::load::{Sources, autoload, grammar, path_text};
use crate::machine::Machine;
use crate::message::SourceText;
use crate::syntax::{self, Span};
use crate::term::{Atom, Functor, Term, atoms};

/// The directives and goals that name predicates, each with the position of the argument that does.
const DECLARATIONS: &[(&str, usize)] = &[
    ("abolish", 0),
    ("autoload", 1),
    ("current_predicate", 0),
    ("det", 0),
    ("discontiguous", 0),
    ("dynamic", 0),
    ("export", 0),
    ("listing", 0),
    ("meta_predicate", 0),
    ("module", 1),
    ("module_transparent", 0),
    ("multifile", 0),
    ("public", 0),
    ("reexport", 1),
    ("table", 0),
    ("thread_local", 0),
    ("use_module", 1),
];

/// The built-ins whose first argument is a clause or a head.
const DATABASE: &[&str] = &["assert", "asserta", "assertz", "clause", "retract", "retractall"];

/// Collects what one source holds.
struct Indexer {
    lines: LineIndex,
    definitions: Vec<Definition>,
    references: Vec<Reference>,
    unread: Vec<Span>,
}

/// All of an analysis but its diagnostics.
pub fn build(m: &mut Machine) -> Analysis {
    let mut analysis = Analysis::default();
    let sources = m.state::<Sources>();
    let module_of = |id| {
        let includer = sources.iter().find(|(_, source)| source.includes.contains(&id));
        let file = includer.map_or(sources.get(id), |(_, source)| source);
        file.module.unwrap_or(file.context)
    };
    let own = sources.iter().filter(|(_, source)| !source.is_library);
    let own: Vec<_> = own.map(|(id, it)| (id, module_of(id), it.module.is_some())).collect();
    for &(id, module, declares_module) in &own {
        let Some(source) = SourceText::numbered(m, id) else { continue };
        let name = source.path.as_deref().unwrap_or_default();
        let file = File::new(name, &source.text, m.heap.text(module), declares_module);
        let (definitions, references, unread) = Default::default();
        let mut indexer = Indexer { lines: file.lines.clone(), definitions, references, unread };
        // The spans of translated Turbo Prolog do not follow its terms.
        if source.turbo.is_none() {
            indexer.source(m, &source, module);
        }
        indexer.references.sort_by_key(|reference| reference.name.start);
        analysis.definitions.extend(indexer.definitions);
        analysis.references.extend(indexer.references);
        analysis.files.push(file.with_unread(indexer.unread));
    }
    for module in own.into_iter().map(|(_, module, _)| module).chain([atoms::USER]) {
        let name = m.heap.text(module).to_owned();
        analysis.scopes.entry(name).or_insert_with(|| Scope::of(m, module));
    }
    analysis
}

/// What a name stands for in a module.
pub fn resolve(m: &mut Machine, module: Atom, functor: Functor) -> Predicate {
    if m.program.db.resolve(module, functor).is_none() {
        autoload::load_natively(m, functor);
    }
    let names = match autoload::definition(m, module, functor) {
        Some(id) if is_built_in(m, id) => [atoms::SYSTEM, functor.name()],
        // It may have been imported under another name.
        Some(id) => [m.program.db[id].module, m.program.db[id].functor.name()],
        None => [module, functor.name()],
    };
    let [module, name] = names.map(|atom| m.heap.text(atom).to_owned());
    Predicate { module, name, arity: functor.arity() }
}

/// The module of the program's file that `spec` names, unless two files may be meant.
fn module_in(m: &Machine, spec: Term) -> Option<Atom> {
    let written = path_text(&m.heap, spec).ok()?;
    let sources = m.program.states.peek::<Sources>()?.iter().map(|(_, source)| source);
    let named = sources.filter(|it| !it.is_library && stem(m.heap.text(it.name)) == stem(&written));
    let mut modules = named.filter_map(|it| it.module);
    let first = modules.next()?;
    modules.next().is_none().then_some(first)
}

/// The functor and the place of the name of a callable term that gets `extra` more arguments.
fn callable(m: &Machine, part: Subterm, extra: usize) -> Option<(Functor, Span)> {
    let written = m.heap.functor(part.term).filter(|_| part.term.is_callable())?;
    Some((Functor::new(written.name(), written.arity() + extra), part.place?.name()))
}

impl Indexer {
    fn source(&mut self, m: &mut Machine, source: &SourceText, module: Atom) {
        let text = &**source.text;
        let mut at = if text.starts_with("#!") { text.find('\n').unwrap_or(text.len()) } else { 0 };
        let top = m.heap.top();
        while at < text.len() {
            at = match source.read(m, module, at) {
                Ok(Some(clause)) if clause.term != Term::atom(atoms::END_OF_FILE) => {
                    let place = clause.spans.as_ref().map(|spans| spans.root());
                    self.clause(m, Subterm { module, term: clause.term, place }, clause.span);
                    clause.next
                }
                Ok(_) => break,
                Err(error) => {
                    self.unread(m, module, text, syntax::skip_layout(text, at)..error.next);
                    error.next
                }
            };
            m.heap.truncate(top);
        }
    }

    /// Makes what it can of a stretch with a syntax error. If a full stop is missing, that holds the
    /// next clause too, so each line that starts with a letter is taken to start one.
    fn unread(&mut self, m: &mut Machine, module: Atom, text: &str, span: Span) {
        let lines = text.get(span.clone()).unwrap_or_default().match_indices('\n');
        let starts = lines.map(|(at, _)| span.start + at + 1);
        let starts =
            starts.filter(|&at| at < span.end && text[at..].starts_with(char::is_lowercase));
        let mut start = span.start;
        for end in starts.chain([span.end]) {
            let clause = start..start + text.get(start..end).unwrap_or_default().trim_end().len();
            let known = self.definitions.len();
            self.broken_clause(m, module, text, clause.clone());
            let head = (self.definitions.len() > known).then_some(start);
            for name in guesses::calls(m, module, (text, clause), head) {
                self.refer(m, module, name, ReferenceKind::Call);
            }
            self.unread.push(start..end);
            start = end;
        }
    }

    fn clause(&mut self, m: &mut Machine, clause: Subterm, span: Span) {
        const QUERY: Functor = Functor::new(atoms::QUERY, 1);
        let clause = clause.unqualified(&m.heap);
        let functor = m.heap.functor(clause.term);
        let (mut head, called_as, extra) = match functor {
            Some(Functor::DIRECTIVE | QUERY) => {
                let goal = clause.arg(&m.heap, 0);
                let is_test = |name| m.heap.named::<1>(goal.term, name).is_some();
                let goal =
                    if is_test("if") || is_test("elif") { goal.arg(&m.heap, 0) } else { goal };
                return self.body(m, goal, CalledAs::Closure(0));
            }
            Some(Functor::RULE | Functor::MATCH_RULE) => {
                (clause.arg(&m.heap, 0), CalledAs::Closure(0), 0)
            }
            Some(grammar::RULE) => (clause.arg(&m.heap, 0), CalledAs::GrammarBody, 2),
            _ => return self.define(m, clause, 0, span),
        };
        // After a comma in the head comes the guard of a `=>` rule, or a grammar rule's pushback.
        if m.heap.functor(head.term) == Some(Functor::COMMA) {
            self.body(m, head.arg(&m.heap, 1), called_as);
            head = head.arg(&m.heap, 0);
        }
        self.define(m, head.unqualified(&m.heap), extra, span);
        self.body(m, clause.arg(&m.heap, 1), called_as);
    }

    fn define(&mut self, m: &mut Machine, head: Subterm, extra: usize, clause: Span) {
        if let Some((functor, name)) = callable(m, head, extra) {
            self.add_definition(m, head.module, functor, [name, clause]);
        }
    }

    fn add_definition(&mut self, m: &Machine, module: Atom, functor: Functor, spans: [Span; 2]) {
        let [module, name] = [module, functor.name()].map(|atom| m.heap.text(atom).to_owned());
        let predicate = Predicate { module, name, arity: functor.arity() };
        let [name, clause] = spans.map(|span| self.lines.locate(span));
        self.definitions.push(Definition { predicate, name, clause });
    }

    /// Takes the head of a clause that cannot be read from its tokens, so that a predicate does not
    /// vanish while its body is being typed.
    fn broken_clause(&mut self, m: &mut Machine, module: Atom, text: &str, span: Span) {
        if let Some((name, arity)) = syntax::rule_head(text.get(span.clone()).unwrap_or_default()) {
            let name = span.start + name.start..span.start + name.end;
            let functor = Functor::new(m.heap.atoms.intern(&text[name.clone()]), arity);
            self.add_definition(m, module, functor, [name, span]);
        }
    }

    fn body(&mut self, m: &mut Machine, body: Subterm, called_as: CalledAs) {
        each_goal(m, body, called_as, |m, functor, goal| {
            let Some(place) = goal.place.filter(|_| !functor.is_control()) else { return };
            let (name, written) = (m.heap.text(functor.name()), m.heap.args(goal.term).len());
            let declared = DECLARATIONS.iter().find(|it| it.0 == name && it.1 < written);
            if let Some(&(_, position)) = declared {
                let imports = position == 1 && name != "module";
                let items = goal.arg(&m.heap, position);
                // An import list may rename or leave out a name, so only its file's module has it.
                let home = if imports { module_in(m, m.heap.arg(goal.term, 0)) } else { None };
                self.declaration(m, Subterm { module: home.unwrap_or(items.module), ..items });
            } else if DATABASE.contains(&name) && written > 0 {
                self.database_clause(m, goal.arg(&m.heap, 0));
            }
            self.refer(m, goal.module, (functor, place.name()), ReferenceKind::Call);
        });
    }

    fn database_clause(&mut self, m: &mut Machine, clause: Subterm) {
        let mut head = clause.unqualified(&m.heap);
        if m.heap.functor(head.term) == Some(Functor::RULE) {
            self.body(m, head.arg(&m.heap, 1), CalledAs::Closure(0));
            head = head.arg(&m.heap, 0).unqualified(&m.heap);
        }
        if let Some(name) = callable(m, head, 0) {
            self.refer(m, head.module, name, ReferenceKind::Database);
        }
    }

    /// Takes a list or conjunction of indicators, or of heads with modes as in `table path(_, min)`.
    fn declaration(&mut self, m: &mut Machine, items: Subterm) {
        let mut pending = vec![items];
        while let Some(item) = pending.pop() {
            let item = item.unqualified(&m.heap);
            let Some(written) = m.heap.compound(item.term).map(|(it, _)| it) else { continue };
            let named = match (m.heap.text(written.name()), written.arity()) {
                _ if matches!(written, Functor::PAIR | Functor::COMMA) => {
                    pending.extend([0, 1].map(|position| item.arg(&m.heap, position)));
                    continue;
                }
                ("as", 2) | ("except", 1) => {
                    pending.push(item.arg(&m.heap, 0));
                    continue;
                }
                ("op", 3) => continue,
                ("/" | "//", 2) => {
                    let name = item.arg(&m.heap, 0).unqualified(&m.heap).place;
                    let parsed = parse_indicator(&m.heap, item.module, item.term).ok().zip(name);
                    parsed.map(|((module, functor), name)| (module, (functor, name.name())))
                }
                _ => callable(m, item, 0).map(|name| (item.module, name)),
            };
            if let Some((module, name)) = named {
                self.refer(m, module, name, ReferenceKind::Declaration);
            }
        }
    }

    fn refer(&mut self, m: &mut Machine, module: Atom, name: (Functor, Span), kind: ReferenceKind) {
        let predicate = resolve(m, module, name.0);
        self.references.push(Reference { predicate, name: self.lines.locate(name.1), kind });
    }
}
