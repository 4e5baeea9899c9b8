//! The operator table.
//!
//! A module sees its own operators, then those of `user`, then those of `system`. A definition
//! with priority 0 hides an inherited one. The table is keyed by name, so that finding that an
//! atom is no operator takes one probe.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::term::{Atom, AtomTable, atoms};

/// The priority of a whole clause.
pub const MAX_PRIORITY: u16 = 1200;
/// The highest priority of an argument that is written without brackets.
pub const ARGUMENT_PRIORITY: u16 = 999;

/// Where an operator stands, and how it associates.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OpKind {
    Xfx,
    Xfy,
    Yfx,
    Fy,
    Fx,
    Xf,
    Yf,
}

impl OpKind {
    pub fn from_name(name: &str) -> Option<OpKind> {
        use OpKind::*;
        [Xfx, Xfy, Yfx, Fy, Fx, Xf, Yf].into_iter().find(|kind| kind.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["xfx", "xfy", "yfx", "fy", "fx", "xf", "yf"][self as usize]
    }

    pub fn is_prefix(self) -> bool {
        matches!(self, OpKind::Fy | OpKind::Fx)
    }

    pub fn is_infix(self) -> bool {
        matches!(self, OpKind::Xfx | OpKind::Xfy | OpKind::Yfx)
    }

    fn same_position(self, other: OpKind) -> bool {
        self.is_prefix() == other.is_prefix() && self.is_infix() == other.is_infix()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Op {
    pub name: Atom,
    pub kind: OpKind,
    pub priority: u16,
}

impl Op {
    pub(super) const COMMA: Op = Op { name: atoms::COMMA, kind: OpKind::Xfy, priority: 1000 };
    /// The dot of `Dict.key`, unless a program has made another operator of it.
    pub(super) const DOT: Op = Op { name: atoms::DOT, kind: OpKind::Yfx, priority: 100 };

    /// The highest priority of the operand on the left.
    pub fn left(self) -> u16 {
        self.priority - u16::from(!matches!(self.kind, OpKind::Yfx | OpKind::Yf))
    }

    /// The highest priority of the operand on the right.
    pub fn right(self) -> u16 {
        self.priority - u16::from(!matches!(self.kind, OpKind::Xfy | OpKind::Fy))
    }
}

/// What one atom is as an operator, in one module.
#[derive(Clone, Copy, Default)]
pub struct Roles {
    pub prefix: Option<Op>,
    pub infix: Option<Op>,
    pub postfix: Option<Op>,
}

impl Roles {
    pub fn iter(self) -> impl Iterator<Item = Op> {
        [self.prefix, self.infix, self.postfix].into_iter().flatten()
    }

    pub fn is_operator(self) -> bool {
        self.prefix.is_some() || self.infix.is_some() || self.postfix.is_some()
    }
}

const STANDARD: &[(u16, OpKind, &str)] = &[
    (1200, OpKind::Xfx, ":- --> =>"),
    (1200, OpKind::Fx, ":- ?-"),
    (1150, OpKind::Fx, "discontiguous dynamic initialization meta_predicate module_transparent"),
    (1150, OpKind::Fx, "multifile public table thread_initialization thread_local volatile"),
    (1105, OpKind::Xfy, "|"),
    (1100, OpKind::Xfy, ";"),
    (1050, OpKind::Xfy, "-> *->"),
    (1000, OpKind::Xfy, ","),
    (900, OpKind::Fy, "\\+"),
    (800, OpKind::Xfx, ":="),
    (700, OpKind::Xfx, "< = =.. =@= \\=@= =:= =< == =\\= > >= @< @=< @> @>="),
    (700, OpKind::Xfx, "\\= \\== as is >:< :<"),
    (600, OpKind::Xfy, ":"),
    (500, OpKind::Yfx, "+ - /\\ \\/"),
    (400, OpKind::Yfx, "* / // mod rdiv << >> rem div xor"),
    (200, OpKind::Xfx, "**"),
    (200, OpKind::Xfy, "^"),
    (200, OpKind::Fy, "- + \\"),
    (100, OpKind::Yfx, "."),
    (1, OpKind::Fx, "$"),
];

#[derive(Clone, Copy)]
struct Definition {
    module: Atom,
    kind: OpKind,
    priority: u16,
}

pub struct Operators {
    /// Each name's definitions: first those of `system`, then of `user`, then the others.
    by_name: FxHashMap<Atom, SmallVec<[Definition; 2]>>,
    isolated: FxHashSet<Atom>,
    /// For each module whose parents have been changed, all that it inherits from, nearest first.
    lineages: FxHashMap<Atom, Vec<Atom>>,
    edition: u64,
    /// How many definitions `define` has added.
    added: usize,
}

impl Operators {
    /// The standard operators, in module `system`.
    pub fn new(table: &mut AtomTable) -> Operators {
        let by_name = FxHashMap::with_capacity_and_hasher(100, Default::default());
        let (isolated, lineages) = Default::default();
        let mut ops = Operators { by_name, isolated, lineages, edition: 0, added: 0 };
        for &(priority, kind, names) in STANDARD {
            for name in names.split(' ') {
                let definition = Definition { module: atoms::SYSTEM, kind, priority };
                ops.by_name.entry(table.intern_static(name)).or_default().push(definition);
            }
        }
        ops
    }

    /// Adds or replaces an operator of a module; priority 0 removes it.
    pub fn define(&mut self, table: &mut AtomTable, module: Atom, op: Op) {
        self.edition += 1;
        let definitions = self.by_name.entry(table.pin(op.name)).or_default();
        let before = definitions.len();
        definitions.retain(|old| old.module != module || !old.kind.same_position(op.kind));
        let module = table.pin(module);
        definitions.push(Definition { module, kind: op.kind, priority: op.priority });
        self.added += definitions.len() - before;
        definitions.sort_by_key(|old| (old.module != atoms::SYSTEM, old.module != atoms::USER));
    }

    /// Keeps the operators of `user` out of a module, so that no program can break a library.
    pub fn isolate(&mut self, table: &mut AtomTable, module: Atom) {
        self.edition += 1;
        self.isolated.insert(table.pin(module));
    }

    /// Has a module see the operators of `ancestors`, the nearest first, and of no others.
    pub fn inherit(&mut self, module: Atom, ancestors: Vec<Atom>) {
        self.edition += 1;
        self.lineages.insert(module, ancestors);
    }

    /// The modules that `inherit` has been called for.
    pub fn heirs(&self) -> Vec<Atom> {
        self.lineages.keys().copied().collect()
    }

    /// Roughly the memory that the program's operators take.
    pub fn bytes(&self) -> usize {
        self.added * 64
    }

    /// A number that changes whenever the operators do.
    pub fn edition(&self) -> u64 {
        self.edition
    }

    #[inline]
    pub fn roles(&self, module: Atom, name: Atom) -> Roles {
        let mut roles = Roles::default();
        let Some(definitions) = self.by_name.get(&name) else { return roles };
        let mut apply = |&Definition { kind, priority, .. }: &Definition| {
            let role = match kind {
                OpKind::Fy | OpKind::Fx => &mut roles.prefix,
                OpKind::Xf | OpKind::Yf => &mut roles.postfix,
                _ => &mut roles.infix,
            };
            *role = (priority > 0).then_some(Op { name, kind, priority });
        };
        match self.lineage(module) {
            None => definitions.iter().filter(|it| self.sees(module, it.module)).for_each(apply),
            Some(ancestors) => {
                let inherited = ancestors.iter().rev().filter(|&&it| it != atoms::SYSTEM);
                for &owner in [atoms::SYSTEM].iter().chain(inherited).chain([&module]) {
                    definitions.iter().filter(|it| it.module == owner).for_each(&mut apply);
                }
            }
        }
        roles
    }

    /// What a module inherits from, unless that is as usual.
    #[inline]
    fn lineage(&self, module: Atom) -> Option<&[Atom]> {
        if self.lineages.is_empty() || module == atoms::SYSTEM || self.isolated.contains(&module) {
            return None;
        }
        self.lineages.get(&module).or_else(|| self.lineages.get(&atoms::USER)).map(Vec::as_slice)
    }

    #[inline]
    fn sees(&self, module: Atom, owner: Atom) -> bool {
        owner == atoms::SYSTEM
            || owner == module
            || owner == atoms::USER && module != atoms::SYSTEM && !self.isolated.contains(&module)
    }

    /// Every operator that a module sees, in a stable order.
    pub fn visible(&self, module: Atom) -> Vec<Op> {
        let mut names: Vec<Atom> = self.by_name.keys().copied().collect();
        names.sort_unstable();
        names.into_iter().flat_map(|name| self.roles(module, name).iter()).collect()
    }
}
