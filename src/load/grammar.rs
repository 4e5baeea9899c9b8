//! Translates grammar rules into clauses.
//!
//! A body is translated from the outside in: each control construct is built with empty cells, and
//! its parts wait on a stack with the cell that each must fill. Nothing is bound, so nothing is
//! trailed.

use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::term::{Atom, Functor, Heap, ListEnd, Term, atoms};

pub const RULE: Functor = Functor::new(atoms::GRAMMAR_NECK, 2);

/// Where the terminals that open a rule are matched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    InBody,
    /// In the head, where they select the clause by indexing.
    InHead,
}

/// The clause for `head --> body`.
pub fn translate_rule(heap: &mut Heap, head: Term, body: Term, opening: Opening) -> Result<Term> {
    let (start, end) = (heap.var(), heap.var());
    if let Some([head, pushback]) = heap.matches(head, Functor::COMMA) {
        let head = translate_head(heap, head, start, end)?;
        let middle = heap.var();
        let parse = translate_body(heap, body, start, middle)?;
        let restore = translate_body(heap, pushback, end, middle)?;
        let body = heap.structure(atoms::COMMA, &[parse, restore]);
        return Ok(heap.structure(atoms::NECK, &[head, body]));
    }
    let (mut whole, mut start, mut body) = (start, start, body);
    if opening == Opening::InHead {
        if let Some(list) = terminals(heap, body, end)? {
            return translate_head(heap, head, list, end);
        }
        if let Some([first, rest]) = heap.matches(body, Functor::COMMA) {
            let after = heap.var();
            if let Some(list) = terminals(heap, first, after)? {
                (whole, start, body) = (list, after, rest);
            }
        }
    }
    let head = translate_head(heap, head, whole, end)?;
    let body = translate_body(heap, body, start, end)?;
    Ok(heap.structure(atoms::NECK, &[head, body]))
}

fn translate_head(heap: &mut Heap, head: Term, start: Term, end: Term) -> Result<Term> {
    let (module, head) = heap.strip_module(atoms::NIL, head);
    if head != Term::NIL && !head.is_callable() {
        return Err(Error::expected("callable", head));
    }
    if !is_nonterminal(heap, head) {
        return Err(Error::permission("define", "dcg_nonterminal", head));
    }
    let head = extend(heap, head, start, end);
    Ok(qualify(heap, module, head))
}

/// Whether a dereferenced body is a plain call, which needs only two more arguments.
pub fn is_nonterminal(heap: &Heap, body: Term) -> bool {
    use Functor as F;
    body.is_callable()
        && body != Term::atom(atoms::CUT)
        && body != Term::atom(atoms::CURLY)
        && !matches!(
            heap.functor(body),
            Some(
                F::COMMA
                    | F::OR
                    | F::BAR
                    | F::IF
                    | F::SOFT_IF
                    | F::NOT
                    | F::CURLY
                    | F::PAIR
                    | F::COLON
            )
        )
}

/// A callable term with two more arguments.
pub fn extend(heap: &mut Heap, callable: Term, start: Term, end: Term) -> Term {
    let name = heap.functor(callable).map_or(atoms::CALL, Functor::name);
    let mut args = SmallVec::<[Term; 8]>::from_slice(heap.args(callable));
    heap.meter.charge(args.len());
    args.extend([start, end]);
    heap.structure(name, &args)
}

/// `module:goal`, or the goal itself when the module is `[]`.
fn qualify(heap: &mut Heap, module: Atom, goal: Term) -> Term {
    if module == atoms::NIL { goal } else { heap.structure(atoms::COLON, &[module.into(), goal]) }
}

/// The terminals of a proper list or a string, followed by `rest`.
fn terminals(heap: &mut Heap, literal: Term, rest: Term) -> Result<Option<Term>> {
    if let Some(text) = heap.as_string(literal).map(str::to_owned) {
        heap.afford(text.len() * 2 * size_of::<Term>())?;
        return Ok(Some(heap.codes(&text, rest)));
    }
    let mut items = SmallVec::<[Term; 8]>::new();
    if heap.scan_list(literal, |item| items.push(item)) != ListEnd::Nil {
        return Ok(None);
    }
    heap.afford(2 * size_of_val(&items[..]))?;
    Ok(Some(heap.list_onto(items, rest)))
}

/// A part of a body that waits to be translated into the heap cell `cell`.
#[derive(Clone, Copy)]
struct Piece {
    body: Term,
    module: Atom,
    start: Term,
    end: Term,
    cell: usize,
}

type Pieces = SmallVec<[Piece; 8]>;

/// The goal that parses `body` from the list `start`, leaving `end`.
pub fn translate_body(heap: &mut Heap, body: Term, start: Term, end: Term) -> Result<Term> {
    let root = heap.var().index();
    let mut pieces = Pieces::new();
    pieces.push(Piece { body, module: atoms::NIL, start, end, cell: root });
    while let Some(piece) = pieces.pop() {
        // A cyclic body ends here, as the memory runs out.
        heap.afford(size_of::<Piece>() * (pieces.len() + 1))?;
        let (cell, goal) = (piece.cell, translate_piece(heap, piece, &mut pieces)?);
        heap.set_cell(cell, goal);
    }
    Ok(heap[root])
}

fn translate_piece(heap: &mut Heap, piece: Piece, pieces: &mut Pieces) -> Result<Term> {
    let Piece { start, end, .. } = piece;
    let (module, body) = heap.strip_module(piece.module, piece.body);
    let mut defer = |body, start, end, parent: Term, position: usize| {
        pieces.push(Piece { body, module, start, end, cell: parent.index() + 1 + position });
    };
    let consuming_nothing = |heap: &mut Heap, goal| {
        let same = heap.structure(atoms::EQUALS, &[end, start]);
        heap.structure(atoms::COMMA, &[goal, same])
    };
    if let Some(list) = terminals(heap, body, end)? {
        return Ok(heap.structure(atoms::EQUALS, &[start, list]));
    }
    Ok(match heap.functor(body) {
        Some(functor @ (Functor::COMMA | Functor::IF | Functor::SOFT_IF)) => {
            let (middle, goal) = (heap.var(), heap.skeleton(functor));
            defer(heap.arg(body, 1), middle, end, goal, 1);
            defer(heap.arg(body, 0), start, middle, goal, 0);
            goal
        }
        Some(Functor::OR | Functor::BAR) => {
            let goal = heap.skeleton(Functor::OR);
            defer(heap.arg(body, 1), start, end, goal, 1);
            defer(heap.arg(body, 0), start, end, goal, 0);
            goal
        }
        Some(Functor::NOT) => {
            let (ignored, goal) = (heap.var(), heap.skeleton(Functor::NOT));
            defer(heap.arg(body, 0), start, ignored, goal, 0);
            consuming_nothing(heap, goal)
        }
        Some(Functor::CURLY) => {
            let goal = qualify(heap, module, heap.arg(body, 0));
            consuming_nothing(heap, goal)
        }
        Some(Functor::PAIR) => match heap.skip_list(body).1 {
            ListEnd::Partial(_) => {
                let (lists, append) =
                    (heap.atoms.intern("lists"), heap.make("append", &[body, end, start]));
                qualify(heap, lists, append)
            }
            _ => return Err(Error::type_error("list_or_partial_list", body)),
        },
        _ if body == Term::atom(atoms::CUT) => consuming_nothing(heap, body),
        _ if body == Term::atom(atoms::CURLY) => heap.structure(atoms::EQUALS, &[start, end]),
        _ if is_nonterminal(heap, body) => {
            let goal = extend(heap, body, start, end);
            qualify(heap, module, goal)
        }
        // A variable, or a body whose module is one, is translated when it runs.
        functor if body.is_var() || functor == Some(Functor::COLON) => {
            let body = qualify(heap, module, body);
            heap.make("phrase", &[body, start, end])
        }
        _ => return Err(Error::type_error("callable", body)),
    })
}
