//! Running and translating grammar rules.

use crate::error::{Error, Result};
use crate::load::grammar::{self, Opening};
use crate::machine::{Control, Machine};
use crate::term::{Functor, Tag, Term};

/// Only the first cell is looked at, so that a call takes constant time.
fn check_list(list: Term) -> Result<()> {
    let fits = list.is_var() || list.is(Tag::Pair) || list == Term::NIL;
    if fits { Ok(()) } else { Err(Error::type_error("list", list)) }
}

fn translate(m: &mut Machine, rule: Term, clause: Term, opening: Opening) -> Result<bool> {
    let Some([head, body]) = m.heap.matches(rule, grammar::RULE) else { return Ok(false) };
    let translated = grammar::translate_rule(&mut m.heap, head, body, opening)?;
    m.unify(clause, translated)
}

builtins! {
    /// phrase(:Body, ?List) is nondet.
    /// The grammar body describes the whole of List.
    #[meta = "// ?"]
    fn phrase(m: &mut Machine, body: Term, list: Term) -> Result<Control> {
        phrase_with_rest(m, body, list, Term::NIL)
    }

    /// phrase(:Body, ?List, ?Rest) is nondet.
    /// The grammar body describes the front of List, and Rest is what follows.
    #[meta = "// ? ?"]
    fn phrase_with_rest(m: &mut Machine, body: Term, list: Term, rest: Term) -> Result<Control> {
        check_list(list)?;
        check_list(rest)?;
        call_dcg(m, body, list, rest)
    }

    /// call_dcg(:Body, ?State0, ?State) is nondet.
    /// As phrase/3, for states that need not be lists.
    #[meta = "// ? ?"]
    fn call_dcg(m: &mut Machine, body: Term, start: Term, end: Term) -> Result<Control> {
        let (module, body) = m.heap.strip_module(m.context, body);
        let goal = if grammar::is_nonterminal(&m.heap, body) {
            grammar::extend(&mut m.heap, body, start, end)
        } else if body.is_var() {
            return Err(Error::instantiation());
        } else if let Some([module, _]) = m.heap.matches(body, Functor::COLON) {
            return Err(Error::expected("module", module));
        } else {
            grammar::translate_body(&mut m.heap, body, start, end)?
        };
        Ok(m.call_in(module, goal))
    }

    /// dcg_translate_rule(+Rule, -Clause) is semidet.
    /// Clause is the translation of the grammar rule Head --> Body.
    fn dcg_translate_rule(m: &mut Machine, rule: Term, clause: Term) -> Result<bool> {
        translate(m, rule, clause, Opening::InBody)
    }

    /// '$dcg_clause'(+Rule, -Clause) is semidet.
    /// Clause is what loading the grammar rule gives: its first terminals are in the head.
    fn dcg_clause(m: &mut Machine, rule: Term, clause: Term) -> Result<bool> {
        translate(m, rule, clause, Opening::InHead)
    }
}
