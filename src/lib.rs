//! An embeddable Prolog with a native CLP(FD) solver.
//!
//! An [`Engine`] loads programs and makes a [`Query`], which is an iterator over [`Answer`]s. Data
//! goes in and out as [`Value`]s. [`EngineBuilder`] sets limits, a sandbox and streams.
//!
//! ```
//! let mut engine = hornbill::Engine::new()?;
//! engine.consult_str("setup", ":- use_module(library(clpfd)).")?;
//! let query = engine.query("Side * Side #= Area, Side #> 0")?.bind("Area", 144)?;
//! assert_eq!(query.first()?.unwrap().get::<u32>("Side")?, 12);
//! # Ok::<(), hornbill::Error>(())
//! ```
//!
//! The default feature `cli` builds the `hornbill` command, and a library needs none of it. The
//! feature `serde` converts between values and any type that serde knows.
//!
//! What these pages show follows semantic versioning. The wording of messages, `Debug` output and
//! the hidden module `tooling`, which serves the `hornbill` command, may change in any release.

#![warn(missing_docs)]

mod analysis;
mod api;
mod arith;
mod builtins;
mod code;
mod compile;
mod db;
mod dict;
mod fd;
#[allow(missing_docs)]
mod host;
mod jit;
mod learn;
mod load;
mod machine;
mod message;
mod sat;
mod stream;
mod syntax;
mod tabling;
mod term;
#[allow(missing_docs)]
mod toplevel;

use term::error;

/// What the `hornbill` command and the JavaScript package need beyond the public interface. Nothing here is stable.
#[doc(hidden)]
pub mod tooling {
    pub use crate::host::path_name;

    pub mod analysis {
        pub use crate::analysis::*;
        pub use crate::syntax::{TokenClass, is_name_char, tokens};
    }

    pub mod host {
        pub use crate::host::{
            Access, CpuClock, File, Host, MemoryHost, Metadata, OpenMode, Standard, Zone,
        };
    }

    pub mod sliced {
        pub use crate::api::limits::Limits;
        pub use crate::api::predicate::Solutions;
        pub use crate::api::sliced::*;
    }

    pub mod sat {
        pub use crate::sat::dimacs::Fault;
        pub use crate::sat::formula::Formula;
        pub use crate::sat::{Verdict, default_tuning};
        pub use batsat::SolverOpts as Tuning;
    }

    pub mod toplevel {
        pub use crate::toplevel::*;
    }
}

pub use api::{
    Answer, BigInt, Dict, Engine, EngineBuilder, Error, ErrorKind, FromValue, InterruptHandle,
    Parked, Position, Query, Rational, Result, Value, Values,
};
