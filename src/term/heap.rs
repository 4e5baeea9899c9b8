//! The heap: a growing array of cells, with the atom table, and the ways to build and read terms.
//!
//! Building never fails and never collects. Before making something whose size the program
//! chooses, call [`Heap::reserve`], which checks the memory budget.

use super::{Atom, AtomTable, Cells, Functor, Meter, Number, Tag, Term};
use crate::term::error::{Error, Result};

/// A dereferenced term, taken apart for `match`.
#[derive(Debug)]
pub enum View<'a> {
    /// An unbound variable, plain or attributed.
    Var(Term),
    /// A text atom, `[]` or a blob.
    Atom(Atom),
    Number(Number),
    String(&'a str),
    /// Lists too, as [`Functor::PAIR`]. The arguments are not dereferenced.
    Compound(Functor, &'a [Term]),
}

pub struct Heap {
    pub(super) cells: Vec<Term>,
    pub atoms: AtomTable,
    pub meter: Meter,
    /// How many cells the memory budget leaves for the heap. The machine keeps it current.
    pub max_cells: usize,
    /// Cells that a copy in progress has overwritten, with their contents.
    pub(super) overwritten: Vec<(usize, Term)>,
    /// The same for unbound variables, which held their own places.
    pub(super) overwritten_variables: Vec<Term>,
    /// Where small terms are laid out before they are stored.
    pub(super) scratch: Vec<Term>,
}

impl Default for Heap {
    fn default() -> Heap {
        let mut heap = Heap::without_atoms();
        heap.atoms = AtomTable::default();
        heap
    }
}

/// The cell at an index, not dereferenced.
impl std::ops::Index<usize> for Heap {
    type Output = Term;

    #[inline(always)]
    fn index(&self, index: usize) -> &Term {
        &self.cells[index]
    }
}

impl Heap {
    /// A heap that is to be given another's atom table before it is read.
    pub fn without_atoms() -> Heap {
        Heap {
            cells: Vec::new(),
            atoms: AtomTable::empty(),
            meter: Meter::default(),
            max_cells: 1 << 27,
            overwritten: Vec::new(),
            overwritten_variables: Vec::new(),
            scratch: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn cells(&self) -> Cells<'_> {
        Cells(&self.cells)
    }

    /// Overwrites a variable or an argument without trailing it, as when a term is still being
    /// built. Gives what was there.
    #[inline(always)]
    pub fn set_cell(&mut self, index: usize, term: Term) -> Term {
        std::mem::replace(&mut self.cells[index], term)
    }

    /// Whether the cell is itself an unbound plain variable, and does not merely lead to one.
    #[inline]
    pub fn is_own_variable(&self, index: usize) -> bool {
        self.cells[index] == Term::pointer(Tag::Ref, index)
    }

    /// Makes a cell that holds `term`, and gives its index.
    #[inline]
    pub fn push_cell(&mut self, term: Term) -> usize {
        self.cells.push(term);
        self.top() - 1
    }

    /// Drops the cells from `top` up. Nothing may refer to them any more.
    #[inline(always)]
    pub fn truncate(&mut self, top: usize) {
        self.cells.truncate(top);
    }

    /// The index of the next cell to be made.
    #[inline(always)]
    pub fn top(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.cells.capacity()
    }

    /// Makes room for `cells` more, or refuses with a resource error.
    pub fn reserve(&mut self, cells: usize) -> Result<()> {
        self.afford(cells.saturating_mul(8))?;
        self.cells.reserve(cells);
        Ok(())
    }

    /// Refuses with a resource error if a result of this many bytes would pass the budget.
    #[inline]
    pub fn afford(&self, bytes: usize) -> Result<()> {
        if bytes / 8 > self.max_cells.saturating_sub(self.top()) {
            return Err(Error::out_of_memory());
        }
        self.meter.charge(bytes / 8);
        Ok(())
    }

    /// Refuses if a hash table that a walk fills with this many terms would pass the budget.
    #[inline]
    pub fn afford_table(&self, entries: usize) -> Result<()> {
        const CELLS_PER_ENTRY: usize = 4;
        let fits = entries < 1 << 16 || entries * CELLS_PER_ENTRY <= self.max_cells;
        if fits { Ok(()) } else { Err(Error::out_of_memory()) }
    }

    /// Follows references to a value or an unbound variable.
    #[inline(always)]
    pub fn deref(&self, mut term: Term) -> Term {
        while term.is_var() {
            let next = self.cells[term.index()];
            if next == term {
                break;
            }
            term = next;
        }
        term
    }

    #[inline]
    pub fn view(&self, term: Term) -> View<'_> {
        let term = self.deref(term);
        if let Some((functor, args)) = self.compound(term) {
            View::Compound(functor, args)
        } else if let Some(atom) = term.as_atom() {
            View::Atom(atom)
        } else if let Some(number) = self.as_number(term) {
            View::Number(number)
        } else {
            self.as_string(term).map_or(View::Var(term), View::String)
        }
    }

    /// The functor and arguments of a structure or list pair.
    #[inline(always)]
    pub fn compound(&self, term: Term) -> Option<(Functor, &[Term])> {
        let term = self.deref(term);
        let at = term.index();
        match term.tag() {
            Tag::Pair => Some((Functor::PAIR, &self.cells[at..at + 2])),
            Tag::Struct => {
                let functor = Functor::from_header(self.cells[at]);
                Some((functor, &self.cells[at + 1..at + 1 + functor.arity()]))
            }
            _ => None,
        }
    }

    /// The functor of a compound, or an atom's name with arity 0.
    #[inline(always)]
    pub fn functor(&self, term: Term) -> Option<Functor> {
        let term = self.deref(term);
        match term.tag() {
            Tag::Pair => Some(Functor::PAIR),
            Tag::Struct => Some(Functor::from_header(self.cells[term.index()])),
            _ => term.as_atom().map(|name| Functor::new(name, 0)),
        }
    }

    /// The arguments, not dereferenced; none unless the term is compound.
    #[inline(always)]
    pub fn args(&self, term: Term) -> &[Term] {
        self.compound(term).map_or(&[], |(_, args)| args)
    }

    /// The dereferenced argument at `position`, counted from 0, which must exist.
    #[inline(always)]
    pub fn arg(&self, term: Term, position: usize) -> Term {
        self.deref(self.args(term)[position])
    }

    /// The dereferenced arguments, if the term has this functor.
    #[inline(always)]
    pub fn matches<const N: usize>(&self, term: Term, functor: Functor) -> Option<[Term; N]> {
        let (found, args) = self.compound(term)?;
        if found != functor {
            return None;
        }
        let mut parts = *args.first_chunk::<N>()?;
        parts.iter_mut().for_each(|part| *part = self.deref(*part));
        Some(parts)
    }

    /// The dereferenced arguments, if the term is `name` with `N` of them.
    pub fn named<const N: usize>(&self, term: Term, name: &str) -> Option<[Term; N]> {
        let functor = self.functor(term)?;
        let fits = functor.arity() == N && self.text(functor.name()) == name;
        if fits { self.matches(term, functor) } else { None }
    }

    /// The spelling of an atom.
    #[inline]
    pub fn text(&self, atom: Atom) -> &str {
        let text = self.atoms.text(atom);
        self.meter.charge_text(text);
        text
    }

    /// The spelling of a term that is a text atom.
    pub fn as_name(&self, term: Term) -> Option<&str> {
        self.deref(term).as_atom().filter(|atom| atom.is_text()).map(|atom| self.text(atom))
    }

    /// The chain of `att(Module, Value, Rest)` of an attributed variable.
    #[inline]
    pub fn attributes(&self, term: Term) -> Option<Term> {
        let term = self.deref(term);
        term.is(Tag::Attributed).then(|| self.deref(self.cells[term.index() + 1]))
    }

    /// The value of one attribute of a variable.
    #[inline]
    pub fn attribute(&self, term: Term, module: Atom) -> Option<Term> {
        let mut chain = self.attributes(term)?;
        loop {
            let [name, value, rest] = self.matches(chain, Functor::ATT)?;
            if name == Term::atom(module) {
                return Some(value);
            }
            chain = rest;
        }
    }

    pub fn atom(&mut self, text: &str) -> Term {
        self.meter.charge(text.len() / 8);
        Term::atom(self.atoms.intern(text))
    }

    #[inline]
    pub fn character(&mut self, character: char) -> Term {
        Term::atom(self.atoms.character(character))
    }

    #[inline]
    pub fn var(&mut self) -> Term {
        let var = Term::pointer(Tag::Ref, self.top());
        self.cells.push(var);
        var
    }

    #[inline]
    pub fn pair(&mut self, head: Term, tail: Term) -> Term {
        let pair = Term::pointer(Tag::Pair, self.top());
        self.cells.extend_from_slice(&[head, tail]);
        pair
    }

    /// Opens a compound; the caller pushes its arguments onto `cells` next.
    #[inline]
    pub fn open(&mut self, functor: Functor) -> Term {
        let at = self.top();
        if functor == Functor::PAIR {
            return Term::pointer(Tag::Pair, at);
        }
        self.cells.push(functor.header());
        Term::pointer(Tag::Struct, at)
    }

    /// A compound, even without arguments, as in `f()`.
    #[inline]
    pub fn structure(&mut self, name: Atom, args: &[Term]) -> Term {
        let term = self.open(Functor::new(name, args.len()));
        self.cells.extend_from_slice(args);
        term
    }

    /// `name(args…)`, or the atom when there are no arguments.
    pub fn make(&mut self, name: &str, args: &[Term]) -> Term {
        let name = self.atoms.intern(name);
        if args.is_empty() { Term::atom(name) } else { self.structure(name, args) }
    }

    /// A compound whose arguments are fresh variables.
    #[inline]
    pub fn skeleton(&mut self, functor: Functor) -> Term {
        let term = self.open(functor);
        let first = self.top();
        self.meter.charge(functor.arity());
        self.cells.extend((first..first + functor.arity()).map(|at| Term::pointer(Tag::Ref, at)));
        term
    }

    /// `Name/Arity`.
    pub fn indicator(&mut self, functor: Functor) -> Term {
        let parts = [Term::atom(functor.name()), Term::count(functor.arity())];
        self.structure(super::atoms::SLASH, &parts)
    }

    /// How many outer modules a meta-argument loses at most. The bound ends `X = m:X`.
    pub const MAX_OUTER_MODULES: usize = 1000;

    /// Of `a:b:c`, the part `b:c`: only the innermost module counts.
    pub fn innermost_qualified(&self, mut term: Term) -> Term {
        for _ in 0..Self::MAX_OUTER_MODULES {
            let Some([name, inner]) = self.matches(term, Functor::COLON) else { break };
            let is_module = name.as_atom().is_some_and(|name| name.is_text());
            if !is_module || self.functor(inner) != Some(Functor::COLON) {
                break;
            }
            term = inner;
        }
        term
    }

    /// Peels `Module:` off a term, any number of times. Gives the innermost module, or `module`.
    #[inline(always)]
    pub fn strip_module(&self, mut module: Atom, term: Term) -> (Atom, Term) {
        let mut term = self.deref(term);
        // The bound ends `X = m:X`.
        for _ in 0..self.top() {
            let Some([name, inner]) = self.matches(term, Functor::COLON) else { break };
            let Some(name) = name.as_atom().filter(|name| name.is_text()) else { break };
            (module, term) = (name, inner);
        }
        (module, term)
    }
}
