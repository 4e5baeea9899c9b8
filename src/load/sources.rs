//! The texts that have been loaded, kept so that messages and the debugger can read them again.
//!
//! Invariant: a name keeps its number for good. Loading it again replaces the text, after the
//! clauses that point into the old one have been erased.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::db::PredId;
use crate::machine::State;
use crate::syntax::turbo::Item;
use crate::term::{Atom, atoms};

/// What a clause's `Origin::source` holds.
pub type SourceId = u32;

pub type SourceText = Rc<Lines>;

/// A text, and where its lines start. That is worked out when a message first needs it.
#[derive(Clone, Default)]
pub struct Lines {
    text: Cow<'static, str>,
    starts: OnceCell<Vec<usize>>,
}

impl Lines {
    pub fn new(text: impl Into<Cow<'static, str>>) -> SourceText {
        Rc::new(Lines { text: text.into(), starts: OnceCell::new() })
    }

    pub(super) fn append(&mut self, more: &str) {
        self.text.to_mut().push_str(more);
        self.starts.take();
    }

    /// A bundled text takes no memory of its own.
    fn bytes(&self) -> usize {
        if let Cow::Owned(text) = &self.text { text.len() } else { 0 }
    }

    pub fn starts(&self) -> &[usize] {
        let after_breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
        self.starts.get_or_init(|| [0].into_iter().chain(after_breaks).collect())
    }
}

impl Deref for Lines {
    type Target = Cow<'static, str>;

    fn deref(&self) -> &Self::Target {
        &self.text
    }
}

pub struct Source {
    /// An absolute path, `library(Name)`, or the name given to a text. It is pinned.
    pub name: Atom,
    /// Only `Sources::set_text` may change it.
    pub text: SourceText,
    /// What the text was translated to, if it is Turbo Prolog.
    pub turbo: Option<Rc<[Item]>>,
    pub is_library: bool,
    /// Its exports count as built-in predicates.
    pub is_system: bool,
    /// False if it was only included, or if its load was abandoned.
    pub is_loaded: bool,
    /// The module it declares.
    pub module: Option<Atom>,
    /// The module it was loaded from.
    pub context: Atom,
    /// The source and line of the directive that last loaded or included it.
    pub loaded_from: Option<(SourceId, u32)>,
    pub load_count: usize,
    /// When the file had last changed, as it was read.
    pub modified: Option<f64>,
    pub includes: Vec<SourceId>,
    /// The predicates it has given clauses to, with its includes.
    pub predicates: IndexSet<PredId, FxBuildHasher>,
}

#[derive(Default)]
pub struct Sources {
    all: IndexMap<Atom, Source, FxBuildHasher>,
    text_bytes: usize,
}

impl State for Sources {
    fn program_bytes(&self) -> usize {
        self.text_bytes + self.all.capacity() * size_of::<Source>()
    }
}

impl Sources {
    pub fn get(&self, id: SourceId) -> &Source {
        &self.all[id as usize]
    }

    pub(super) fn get_mut(&mut self, id: SourceId) -> &mut Source {
        &mut self.all[id as usize]
    }

    pub(super) fn set_text(&mut self, id: SourceId, text: SourceText) {
        self.text_bytes += text.bytes();
        self.text_bytes -= std::mem::replace(&mut self.get_mut(id).text, text).bytes();
    }

    pub fn find(&self, name: Atom) -> Option<SourceId> {
        self.all.get_index_of(&name).map(|index| index as SourceId)
    }

    pub fn iter(&self) -> impl Iterator<Item = (SourceId, &Source)> {
        (0..).zip(self.all.values())
    }

    /// The source with this pinned name, made empty if there is none.
    pub(super) fn declare(&mut self, name: Atom) -> SourceId {
        let entry = self.all.entry(name);
        let id = entry.index() as SourceId;
        entry.or_insert_with(|| Source {
            name,
            text: SourceText::default(),
            turbo: None,
            is_library: false,
            is_system: false,
            is_loaded: false,
            module: None,
            context: atoms::USER,
            loaded_from: None,
            load_count: 0,
            modified: None,
            includes: Vec::new(),
            predicates: IndexSet::default(),
        });
        id
    }

    /// Whether `source` is `file` or one that it includes.
    pub fn is_part_of(&self, source: SourceId, file: SourceId) -> bool {
        source == file || self.get(file).includes.contains(&source)
    }
}
