//! The libraries embedded in the binary, and the index of their exports that `build.rs` makes.
//!
//! Invariant: `LIBRARIES` is sorted by name, and `EXPORTS` by name and arity.

pub struct Library {
    /// What goes inside `library(...)`, such as `dcg/basics`.
    pub name: &'static str,
    /// The module that it declares.
    pub module: &'static str,
    pub text: &'static str,
    pub autoloaded: bool,
}

pub struct Export {
    /// Where its name lies in `NAMES`. Thousands of pointers would have to be relocated at each start.
    range: [u32; 2],
    pub arity: u16,
    library: u16,
}

include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// Other names that programs use for a library.
const ALIASES: &[(&str, &str)] = &[
    ("bounds", "clp/bounds"),
    ("chr/chr_runtime", "chr_runtime"),
    ("clp/clpb", "clpb"),
    ("clp/clpfd", "clpfd"),
    ("clp/clpq", "clpq"),
    ("clp/clpr", "clpr"),
    ("http/json", "json"),
];

/// Libraries of SWI-Prolog whose predicates are built in here, or that only tune its compiler.
const BUILT_IN: &[&str] =
    &["dialect", "files", "listing", "make", "predicate_options", "system", "tabling", "wfs"];

/// Libraries of SWI-Prolog, and folders of them, that are left out on purpose, or may be left out
/// by a Cargo feature.
const NOT_PROVIDED: &[&str] = &[
    "archive",
    "cgi",
    "crypt",
    "crypto",
    "doc_http",
    "editline",
    "git",
    "hash_stream",
    "http",
    "isub",
    "janus",
    "jpl",
    "md5",
    "mqi",
    "odbc",
    "paxos",
    "pce",
    "pcre",
    "pengines",
    "pldoc",
    "prolog_codewalk",
    "prolog_colour",
    "prolog_jiti",
    "prolog_pack",
    "prolog_xref",
    "protobufs",
    "qsave",
    "rdf",
    "readline",
    "redis",
    "sandbox",
    "semweb",
    "sgml",
    "sha",
    "snowball",
    "socket",
    "ssl",
    "streampool",
    "syslog",
    "unicode",
    "unix",
    "uuid",
    "www_browser",
    "xpath",
    "yaml",
    "zip",
    "zlib",
];

/// The libraries that SWI-Prolog lacks. A program's own library of such a name always wins.
const HORNBILL_ONLY: &[&str] = &["execution", "sat", "turbo"];

impl Library {
    pub fn is_hornbill_only(&self) -> bool {
        HORNBILL_ONLY.contains(&self.name) || self.is_part() || self.is_system()
    }

    /// Whether it is an inner part of another library, as `clpb/bdd` is, and so not for programs.
    pub fn is_part(&self) -> bool {
        self.name.split_once('/').is_some_and(|(whole, _)| find(whole).is_some())
    }

    pub fn source_name(&self) -> String {
        format!("library({})", self.name)
    }

    /// Whether its exports count as built-in predicates.
    pub fn is_system(&self) -> bool {
        self.name.starts_with("system/")
    }
}

impl Export {
    pub fn name(&self) -> &'static str {
        &NAMES[self.range[0] as usize..self.range[1] as usize]
    }

    pub fn library(&self) -> &'static Library {
        &LIBRARIES[usize::from(self.library)]
    }
}

pub fn find(name: &str) -> Option<&'static Library> {
    let name = name.strip_suffix(".pl").unwrap_or(name);
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, real)| real);
    LIBRARIES.binary_search_by_key(&name, |library| library.name).ok().map(|at| &LIBRARIES[at])
}

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.contains(&name)
}

pub fn is_not_provided(name: &str) -> bool {
    NOT_PROVIDED.contains(&name)
        || name.split('/').next().is_some_and(|top| NOT_PROVIDED.contains(&top))
}

/// The libraries that export a predicate.
pub fn exporters(name: &str, arity: usize) -> impl Iterator<Item = &'static Library> {
    let key = |export: &Export| (export.name(), usize::from(export.arity));
    let first = EXPORTS.partition_point(|export| key(export) < (name, arity));
    EXPORTS[first..]
        .iter()
        .take_while(move |export| key(export) == (name, arity))
        .map(Export::library)
}

/// The library to load when a predicate is called without being defined.
pub fn autoloader(name: &str, arity: usize) -> Option<&'static Library> {
    exporters(name, arity)
        .filter(|library| library.autoloaded)
        .min_by_key(|library| !library.is_system())
}
