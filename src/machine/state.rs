//! State that built-ins keep in the machine, which the machine knows only by this trait.
//!
//! A state holds no heap term, as the collector does not look there. It may hold stored ones.

use std::any::{Any, TypeId};

use super::CoroutineId;
use crate::term::AtomMarks;

pub trait State: Any {
    /// Marks the atoms it holds that are not pinned, such as those of stored terms.
    fn mark_atoms(&self, _marks: &mut AtomMarks) {}

    /// The memory that counts against `stack_limit`.
    fn bytes(&self) -> usize {
        0
    }

    /// The memory that counts against `program_space`.
    fn program_bytes(&self) -> usize {
        0
    }

    /// An exception, or the end of a query, has removed the choice points above this one.
    fn unwound_to(&mut self, _choice: usize) {}

    /// Another coroutine runs from now on. A state that differs between them changes over here.
    fn switched(&mut self, _from: CoroutineId, _to: CoroutineId) {}

    fn coroutine_ended(&mut self, _id: CoroutineId) {}
}

#[derive(Default)]
pub struct States(Vec<(TypeId, Box<dyn State>)>);

impl States {
    /// The state of type `T`, made on first use.
    #[inline(always)]
    pub fn get<T: State + Default>(&mut self) -> &mut T {
        let at = match &self.0[..] {
            [(first, _), ..] if *first == TypeId::of::<T>() => 0,
            [_, (second, _), ..] if *second == TypeId::of::<T>() => 1,
            _ => self.promote(TypeId::of::<T>(), || Box::<T>::default()),
        };
        let state: &mut dyn Any = &mut *self.0[at].1;
        state.downcast_mut().expect("a state is filed under its own type")
    }

    /// Moves a state one place forward, so that those most asked for drift to the front.
    #[inline(never)]
    fn promote(&mut self, wanted: TypeId, make: fn() -> Box<dyn State>) -> usize {
        let at = self.0.iter().position(|(id, _)| *id == wanted).unwrap_or_else(|| {
            self.0.push((wanted, make()));
            self.0.len() - 1
        });
        self.0.swap(at, at.saturating_sub(1));
        at.saturating_sub(1)
    }

    /// The state of type `T`, if anything has used it.
    pub fn peek<T: State>(&self) -> Option<&T> {
        let (_, state) = self.0.iter().find(|(id, _)| *id == TypeId::of::<T>())?;
        (&**state as &dyn Any).downcast_ref()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &dyn State> {
        self.0.iter().map(|(_, state)| &**state)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut dyn State> {
        self.0.iter_mut().map(|(_, state)| &mut **state)
    }
}
