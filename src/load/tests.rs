//! The bundled libraries must load without running Prolog, and define what they export.

use super::library::{EXPORTS, LIBRARIES};
use super::modules::Imports;
use super::options::Request;
use super::{Pass, Sources, install};
use crate::host::SandboxHost;
use crate::machine::Machine;
use crate::syntax::{self, WriteOptions};
use crate::term::{Functor, atoms};

#[test]
fn every_library_loads_natively_and_defines_its_exports() {
    let mut m = Machine::new(Box::new(SandboxHost::default()));
    crate::builtins::define_all(&mut m);
    install(&mut m);
    let mut problems = Vec::new();
    for library in LIBRARIES {
        let left = Pass::run(&mut m, |pass| {
            pass.open_library(library, Request::new(atoms::SYSTEM, Imports::NONE));
            Ok(None)
        });
        if let Some(goal) = left.unwrap() {
            let mut text = format!("{}: ", library.name);
            syntax::write(&m.heap, &m.program.ops, goal, &WriteOptions::writeq(), &mut text)
                .unwrap();
            problems.push(text);
            super::abandon(&mut m, 0);
        }
    }
    assert_eq!(problems, [""; 0]);
    for export in EXPORTS {
        let name = m.heap.atoms.intern(&export.library().source_name());
        let functor = Functor::new(m.heap.atoms.intern(export.name()), export.arity.into());
        let sources = m.state::<Sources>();
        let module = sources.get(sources.find(name).unwrap()).module.unwrap();
        assert!(
            m.program.db.module(module).unwrap().exports.contains(&functor),
            "{}",
            export.name()
        );
        if super::autoload::definition(&m, module, functor).is_none() {
            problems.push(format!("{}: {}/{}", export.library().name, export.name(), export.arity));
        }
    }
    assert_eq!(problems, [""; 0]);
}
