//! Loads a Turbo Prolog program: its reader hands out translated items in place of reading terms.

use std::rc::Rc;

use super::procedures::is_core;
use super::{Pass, Role, read_options};
use crate::error::Result;
use crate::machine::{Machine, State};
use crate::syntax::turbo::{self, Dialect, Fault, Item};
use crate::syntax::{self, Span};
use crate::term::{Atom, Functor, Term};

/// The latest program that was loaded directly, and not by another file.
#[derive(Default)]
struct Latest(Option<Rc<Dialect>>);

impl State for Latest {}

pub fn latest_program(m: &Machine) -> Option<Rc<Dialect>> {
    m.program.states.peek::<Latest>()?.0.clone()
}

impl Pass<'_> {
    /// The items of `text`, if it is Turbo Prolog.
    pub(super) fn translate_turbo(&mut self, text: &str, module: Atom) -> Option<Rc<[Item]>> {
        if !turbo::starts_with_section(text) {
            return None;
        }
        let options = read_options(self.m, module);
        if syntax::read(&mut self.m.exec.heap, &self.m.program.ops, text, 0, &options).is_ok() {
            return None;
        }
        let heap = &mut self.m.heap;
        let module = heap.text(module).to_owned();
        let (dialect, items) = turbo::translate(text, &module, |name, arity| {
            let functor = Functor::new(heap.atoms.intern(name), arity);
            is_core(heap, functor)
        });
        if self.loader().loads.is_empty() {
            self.m.state::<Latest>().0 = Some(Rc::new(dialect));
        }
        Some(items.into())
    }

    pub(super) fn load_turbo_item(&mut self, item: Option<&Item>, text: &str) -> Result<()> {
        match item {
            None => {
                self.advance(text.len()..text.len(), text.len());
                return self.end_of_text();
            }
            Some(Item::Error(Fault { span, cause })) => {
                self.report_at("error", span, &format!("syntax error: {cause}"));
            }
            Some(Item::Warning(Fault { span, cause })) => self.report_at("warning", span, cause),
            Some(Item::Term(output)) => {
                let clause = output.build(&mut self.m.heap, text);
                self.advance(clause.span.clone(), clause.next);
                self.check_singletons(&clause);
                self.load_term(clause.term, Role::Ordinary)?;
            }
        }
        Ok(())
    }

    fn report_at(&mut self, kind: &str, span: &Span, title: &str) {
        self.advance(span.clone(), span.end);
        let heap = &mut self.m.heap;
        let (format, title) = (heap.string("~w"), heap.string(title));
        let arguments = heap.pair(title, Term::NIL);
        self.report(kind, "format", &[format, arguments]);
    }
}
