//! What is known at a point of native code. The same instruction is translated anew, as another
//! *version*, for other facts, and each version leaves out the tests that its facts decide.

use crate::code::Code;
use crate::term::Tag;

/// A set of tags, with a bit for each.
pub type Tags = u8;

pub const fn only(tag: Tag) -> Tags {
    1 << tag as u8
}

pub const PLAIN_VARIABLE: Tags = only(Tag::Ref);
pub const VARIABLE: Tags = PLAIN_VARIABLE | only(Tag::Attributed);
pub const NONVARIABLE: Tags = !VARIABLE;
pub const INTEGER: Tags = only(Tag::Int);
/// Terms that are equal only if their cells are.
pub const IMMEDIATE: Tags = INTEGER | only(Tag::Atom);

/// Facts are kept of this many registers.
pub const TRACKED: usize = 12;

/// Each but the last says all that those before it say.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum State {
    /// It may be a variable that has been bound.
    Loose,
    Dereferenced,
    /// An unbound variable that is younger than every choice point, so binding it needs no trail
    /// entry. No two fresh registers hold the same variable.
    Fresh,
    /// A float that is in a floating-point register, and not yet on the heap.
    Unboxed,
}

/// What is known of the cell in a register.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Fact {
    pub tags: Tags,
    pub state: State,
}

impl Fact {
    pub const NOTHING: Fact = Fact { tags: !0, state: State::Loose };
    pub const FRESH: Fact = Fact { tags: PLAIN_VARIABLE, state: State::Fresh };
    pub const UNBOXED: Fact = Fact { tags: only(Tag::Boxed), state: State::Unboxed };

    /// A dereferenced term with one of these tags.
    pub fn among(tags: Tags) -> Fact {
        Fact { tags, state: State::Dereferenced }
    }

    /// What is known once the term has been dereferenced and found to have one of these tags.
    pub fn narrowed(self, tags: Tags) -> Fact {
        Fact { tags: self.tags & tags, state: self.state.max(State::Dereferenced) }
    }

    pub fn is_within(self, tags: Tags) -> bool {
        self.state != State::Loose && self.tags & !tags == 0
    }

    /// Drops what is seldom of use, so that there are fewer versions.
    fn coarsened(self) -> Fact {
        match self.tags {
            tags if tags.is_power_of_two() => self,
            _ if self.is_within(NONVARIABLE) => Fact::among(NONVARIABLE),
            _ if self.is_within(VARIABLE) => self,
            _ => Fact::NOTHING,
        }
    }

    fn implies(self, other: Fact) -> bool {
        let is_alike = (self.state == State::Unboxed) == (other.state == State::Unboxed);
        is_alike && self.tags & !other.tags == 0 && self.state >= other.state
    }
}

/// What has happened since the heap's limit was last tested.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Since {
    Nothing,
    /// Cells were pushed, but no goal can have been woken.
    Pushes,
    Anything,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Facts {
    registers: [Fact; TRACKED],
    pub since_test: Since,
    /// Where the clause returns to, if it is inlined in its caller.
    pub continuation: Option<Code>,
    /// Where failure goes, if this block has pushed the latest choice point.
    pub alternative: Option<Code>,
}

impl Facts {
    pub const NONE: Facts = Facts {
        registers: [Fact::NOTHING; TRACKED],
        since_test: Since::Anything,
        continuation: None,
        alternative: None,
    };

    /// Whatever returns to a call has just tested the heap's limit.
    pub const RETURNED: Facts = Facts { since_test: Since::Nothing, ..Facts::NONE };

    pub fn of(&self, register: u16) -> Fact {
        self.registers.get(usize::from(register)).copied().unwrap_or(Fact::NOTHING)
    }

    pub fn set(&mut self, register: u16, fact: Fact) {
        if let Some(place) = self.registers.get_mut(usize::from(register)) {
            *place = fact;
        }
    }

    /// The variable in a register has been bound, and other registers may hold the same one.
    pub fn after_binding(&mut self, register: u16) {
        let was_fresh = self.of(register).state == State::Fresh;
        self.set(register, Fact::NOTHING);
        self.forget_variables(|fact| was_fresh && fact.state == State::Fresh);
    }

    /// Any variable may have been bound.
    pub fn after_unifying(&mut self) {
        self.forget_variables(|_| false);
    }

    fn forget_variables(&mut self, is_spared: impl Fn(Fact) -> bool) {
        for fact in &mut self.registers {
            if fact.tags & VARIABLE != 0 && !is_spared(*fact) {
                *fact = Fact::NOTHING;
            }
        }
    }

    pub fn after_choice_point(&mut self, alternative: Option<Code>) {
        self.alternative = alternative;
        for fact in self.registers.iter_mut().filter(|fact| fact.state == State::Fresh) {
            fact.state = State::Dereferenced;
        }
    }

    /// The interpreter has run an instruction, and has not left the clause.
    pub fn after_step(&mut self) {
        self.after_unifying();
        *self = Facts { registers: self.registers, ..Facts::NONE };
    }

    /// The facts that are worth a version, where these registers are live.
    pub fn for_version(mut self, live: u32) -> Facts {
        for (n, fact) in self.registers.iter_mut().enumerate() {
            *fact = if live >> n & 1 == 1 { fact.coarsened() } else { Fact::NOTHING };
        }
        self
    }

    /// What still holds in code of another block or batch.
    pub fn for_elsewhere(self) -> Facts {
        let registers =
            self.registers.map(|it| if it.state == State::Unboxed { Fact::NOTHING } else { it });
        Facts { registers, since_test: self.since_test, ..Facts::NONE }
    }

    pub fn has_unboxed(&self) -> bool {
        self.registers.iter().any(|fact| fact.state == State::Unboxed)
    }

    /// Whether a version for the other facts is right for these too.
    pub fn implies(&self, other: &Facts) -> bool {
        let agrees = |own: Option<Code>, wanted: Option<Code>| wanted.is_none() || own == wanted;
        self.registers.iter().zip(other.registers).all(|(own, wanted)| own.implies(wanted))
            && self.since_test <= other.since_test
            && agrees(self.continuation, other.continuation)
            && agrees(self.alternative, other.alternative)
    }

    /// Greater for facts that say more.
    pub fn weight(&self) -> u32 {
        let weight = |fact: &Fact| fact.tags.count_zeros() + 2 * fact.state as u32;
        self.registers.iter().map(weight).sum::<u32>() + 2 - self.since_test as u32
    }
}
