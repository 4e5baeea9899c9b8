//! The native tier: translates hot instructions to machine code.
//!
//! The instructions stay. Continuations and alternatives remain their addresses, so the collector,
//! errors and `shift/1` know nothing of native code. An instruction at which native code starts has
//! a *gate* in place of its handler, and whatever native code cannot do, it has the interpreter do.
//!
//! An [`Image`] is all of an engine's native code. It grows by batches, each of which joins the exits
//! of earlier ones to itself. When something that it relies on changes, the whole image is dropped.
//! Now and then it is made anew from the [`Profile`], which has learnt more in the meantime.
//!
//! `translate` follows the instructions, with a template for each (`templates`), and makes `ops`.
//! Only `x86_64` knows a processor.

mod arithmetic;
mod calls;
mod choices;
mod exits;
mod facts;
mod floats;
mod flow;
mod layout;
mod ops;
mod profile;
mod registers;
mod routines;
mod switches;
mod templates;
mod terms;
mod translate;
mod unify;
mod x86_64;

pub use layout::{ChoiceLayout, FrameLayout, Layout, Program};
pub use profile::Profile;
pub use x86_64::behind_gate;

use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::code::{Block, Code, Tripwire};
use crate::host::ExecutableMemory;
use translate::{Translated, Translator};

/// An image that is full is dropped, and only what is still hot is translated again.
const MAX_BYTES: usize = 64 << 20;

/// An instruction whose handler has been replaced.
struct Gate {
    block: Rc<Block>,
    word: usize,
    gate: u64,
    handler: u64,
}

pub struct Image {
    memory: ExecutableMemory,
    /// Each mark's offset in the memory.
    places: Vec<u32>,
    translated: Translated,
    gates: Vec<Gate>,
    /// Kept, so that no other code gets an address that `translated` knows.
    blocks: FxHashMap<Code, Rc<Block>>,
    /// How many blocks there were when it was last asked which are still in use.
    reviewed: usize,
    /// How many instructions have been translated.
    size: usize,
    tripwire: Tripwire,
}

impl Image {
    /// None if the system refuses executable memory, or if there is no back end for its processor.
    pub fn new() -> Option<Image> {
        let memory = ExecutableMemory::reserve(MAX_BYTES)?;
        let (places, translated, gates, blocks, reviewed, size, tripwire) = Default::default();
        Some(Image { memory, places, translated, gates, blocks, reviewed, size, tripwire })
    }

    /// It is tripped once the code must no longer be run.
    pub fn tripwire(&self) -> &Tripwire {
        &self.tripwire
    }

    pub fn has_gate(&self, code: Code) -> bool {
        self.translated.gated.contains(&code)
    }

    /// What a stub stood for has been compiled.
    pub fn note_expanded(&mut self, stub: Code, code: Code) {
        self.translated.exits.redirect(stub, code);
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The memory that it takes, with its tables.
    pub fn bytes(&self) -> usize {
        let Translated { versions, exits, .. } = &self.translated;
        self.memory.length() + self.places.len() * 4 + versions.len() * 96 + exits.bytes()
    }

    /// Whether the program has freed most of the blocks that this keeps, as it does with rules that
    /// are asserted and retracted. To take little time, it looks only when their number has doubled.
    pub fn is_mostly_dead(&mut self, program: &dyn Program) -> bool {
        if self.blocks.len() <= 2 * self.reviewed {
            return false;
        }
        self.reviewed = self.blocks.len();
        let dead = self.blocks.keys().filter(|&&start| program.block_at(start).is_none());
        2 * dead.count() > self.reviewed
    }

    /// The function that runs native code, given the machine and an address behind a gate.
    pub fn entrance(&self) -> u64 {
        self.address(routines::Routines::new().enter)
    }

    fn address(&self, mark: ops::Mark) -> u64 {
        self.memory.address() + u64::from(self.places[mark.0 as usize])
    }

    /// Translates the seeds and what they lead to. False if that leaves the image unusable.
    pub fn extend(
        &mut self,
        seeds: impl Iterator<Item = Code>,
        program: &dyn Program,
        layout: &Layout,
        profile: &Profile,
    ) -> bool {
        let mut translator = Translator::new(program, layout, profile, &mut self.translated);
        seeds.for_each(|seed| translator.translate_from(seed));
        let Translator { ops, asides, gates, patches, flows, linked, size, .. } = translator;
        self.places.resize(self.translated.marks as usize, 0);
        let code =
            x86_64::encode(ops.iter().chain(&asides), self.memory.length(), &mut self.places);
        let place = |mark: ops::Mark| self.places[mark.0 as usize] as usize;
        let jumps = patches.iter().map(|&(at, to)| (place(at), x86_64::jump(place(at), place(to))));
        let jumps: Vec<_> = jumps.collect();
        let patches = jumps.iter().map(|(at, jump)| (*at, &jump[..]));
        let writes: Vec<_> = patches.chain([(self.memory.length(), &code[..])]).collect();
        if !self.memory.write(&writes) {
            return false;
        }
        self.size += size;
        for (code, mark) in gates {
            let Some((_, flow)) = flows.range(..=code).next_back() else { continue };
            let (block, gate) = (flow.block.clone(), self.address(mark));
            let word = block.word_of(code).expect("a gate is of an instruction that was read");
            let handler = block.words[word].replace(gate);
            self.gates.push(Gate { block, word, gate, handler });
        }
        for (start, flow) in flows {
            flow.block.watch(&self.tripwire);
            self.blocks.insert(start, flow.block.clone());
        }
        linked
            .into_iter()
            .filter_map(|it| program.entry(it))
            .for_each(|it| it.watch(&self.tripwire));
        true
    }

    /// Gives every instruction its handler back. Code that is running may still return here.
    pub fn close_gates(&mut self) {
        self.tripwire.trip();
        for Gate { block, word, gate, handler } in self.gates.drain(..) {
            // An instruction that was rewritten has a new handler already.
            if block.words[word].get() == gate {
                block.words[word].set(handler);
            }
        }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        self.close_gates();
    }
}

/// The operations that these instructions are translated to, each with its machine code.
pub fn listing(
    seeds: &[Code],
    program: &dyn Program,
    layout: &Layout,
    profile: &Profile,
) -> String {
    let mut translated = Translated { marks: routines::Routines::MARKS, ..Translated::default() };
    let mut translator = Translator::new(program, layout, profile, &mut translated);
    seeds.iter().for_each(|&seed| translator.translate_from(seed));
    let Translator { ops, asides, .. } = translator;
    // A mark after each operation tells where its bytes end.
    let ends = (translated.marks..).map(|n| ops::Op::Mark(ops::Mark(n)));
    let marked: Vec<_> =
        ops.iter().chain(&asides).zip(ends).flat_map(|(&op, end)| [op, end]).collect();
    let mut places = vec![0; translated.marks as usize + marked.len() / 2];
    let code = x86_64::encode(marked.iter(), 0, &mut places);
    let (mut text, mut start) = (String::new(), 0);
    for (op, &end) in marked.iter().step_by(2).zip(&places[translated.marks as usize..]) {
        let bytes: String =
            code[start..end as usize].iter().map(|it| format!("{it:02x}")).collect();
        _ = match op {
            ops::Op::Mark(_) => writeln!(text, "{op}"),
            _ => writeln!(text, "{start:7x}  {:44} {bytes}", op.to_string()),
        };
        start = end as usize;
    }
    text
}
