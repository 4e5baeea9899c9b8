//! Regular expressions, hashes, encodings, XML and YAML: the parts of those libraries that crates do.
//!
//! Every name here is private, so that a program may bring its own library in place of ours.

mod bytes;
mod encodings;
#[cfg(feature = "hashes")]
mod hashes;
#[cfg(feature = "pcre")]
mod pcre;
#[cfg(feature = "hashes")]
mod uuids;
#[cfg(feature = "xml")]
mod xml;
#[cfg(feature = "yaml")]
mod yaml;

use crate::machine::Builtin;

pub const TOPICS: &[&[Builtin]] = &[
    encodings::BUILTINS,
    #[cfg(feature = "hashes")]
    hashes::BUILTINS,
    #[cfg(feature = "pcre")]
    pcre::BUILTINS,
    #[cfg(feature = "hashes")]
    uuids::BUILTINS,
    #[cfg(feature = "xml")]
    xml::BUILTINS,
    #[cfg(feature = "yaml")]
    yaml::BUILTINS,
];
