//! The modules of `src/` keep to the table of layers in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// What the table's last column forbids beyond the order of the layers.
const UNKNOWN_TO: [(&str, &[&str]); 6] = [
    ("fd", &["term"]),
    ("learn", &["term", "fd"]),
    ("sat", &["term"]),
    ("code", &["compile"]),
    ("db", &["compile"]),
    ("jit", &["compile", "db"]),
];

const OPERATING_SYSTEM: [&str; 8] = [
    "std::fs",
    "std::env",
    "std::process",
    "std::net",
    "Instant::",
    "SystemTime",
    "print!",
    "println!",
];

/// Each module's layer, from rows such as "| 2 | `syntax`, `arith` | … |".
fn layers() -> BTreeMap<String, u8> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let mut layers = BTreeMap::new();
    for row in page.lines().map(|line| line.split('|').collect::<Vec<_>>()) {
        if let ["", number, modules, ..] = row[..]
            && let Ok(layer) = number.trim().parse()
        {
            layers.extend(modules.split('`').skip(1).step_by(2).map(|it| (it.to_owned(), layer)));
        }
    }
    layers
}

/// Each file's module, its path, and its code without comments or unit tests.
fn sources() -> Vec<(String, PathBuf, String)> {
    let root = Path::new(ROOT).join("src");
    let (mut pending, mut found) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if ["tests", "tests.rs", "src/lib.rs", "src/main.rs"].iter().any(|it| path.ends_with(it)) {
            continue;
        } else if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let top = path.strip_prefix(&root).unwrap().iter().next().unwrap();
            let module = top.to_str().unwrap().trim_end_matches(".rs").to_owned();
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code: String = lines.filter(|it| !it.trim().starts_with("//")).collect();
            // `lib.rs` gives that part of `term` a short name.
            found.push((module, path, code.replace("crate::error", "crate::term::error")));
        }
    }
    found
}

/// The word after each occurrence of a prefix.
fn named_after<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    let word =
        |rest: &'a str| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    code.split(prefix).skip(1).map(word)
}

#[test]
fn a_module_uses_only_its_own_layer_and_those_above_it() {
    let layers = layers();
    for (module, path, code) in sources() {
        let own = layers.get(&module).unwrap_or_else(|| panic!("{module} is in no layer"));
        for used in named_after(&code, "crate::") {
            assert!(!used.is_empty(), "{path:?}: give each module a `use` of its own");
            let is_barred = UNKNOWN_TO.iter().any(|it| it.0 == module && it.1.contains(&used));
            let is_below = layers.get(used).is_some_and(|layer| layer > own);
            assert!(!is_barred && !is_below, "{path:?} must not use `{used}`");
        }
    }
}

type Uses = BTreeMap<String, BTreeSet<String>>;

/// What is left when the modules that lead to no cycle have been taken away.
fn cyclic(mut uses: Uses) -> Uses {
    loop {
        let left: BTreeSet<String> = uses.keys().cloned().collect();
        uses.retain(|module, used| {
            used.iter().any(|other| other != module && left.contains(other))
        });
        if uses.len() == left.len() {
            return uses;
        }
    }
}

#[test]
fn no_modules_use_each_other_in_a_cycle() {
    let (mut modules, mut families) = (Uses::new(), Uses::new());
    for (module, path, code) in sources() {
        let inside = path.strip_prefix(Path::new(ROOT).join("src")).unwrap();
        // `super` can reach the crate's root too, and would hide a use from this test.
        let depth = inside.iter().count() - usize::from(inside.ends_with("mod.rs"));
        assert!(
            !code.contains(&"super::".repeat(depth)),
            "{path:?}: write `crate::` to leave a module"
        );
        if let Some(family) = inside.iter().nth(1).filter(|_| module == "builtins" && depth > 1) {
            let mut used: Vec<&str> = named_after(&code, "crate::builtins::").collect();
            let upwards = "super::".repeat(depth - 1);
            used.extend(named_after(&code, &upwards));
            let family = family.to_str().unwrap().trim_end_matches(".rs");
            families
                .entry(family.to_owned())
                .or_default()
                .extend(used.into_iter().map(str::to_owned));
        }
        modules.entry(module).or_default().extend(named_after(&code, "crate::").map(str::to_owned));
    }
    assert_eq!(cyclic(modules), Uses::new());
    assert_eq!(cyclic(families), Uses::new(), "among the families of built-ins");
}

#[test]
fn the_search_for_cycles_finds_one() {
    let uses = [("a", "b"), ("b", "c"), ("c", "a"), ("d", "d")];
    let uses = uses.map(|(module, used)| (module.to_owned(), BTreeSet::from([used.to_owned()])));
    assert_eq!(cyclic(uses.into()).into_keys().collect::<String>(), "abc");
}

#[test]
fn only_the_layers_that_make_and_run_code_can_forge_a_cell() {
    for (module, path, code) in sources() {
        let raw = ["Term::from_bits", "Atom::from_bits", "Term::pointer", "heap.raw_cells"];
        let used = raw.iter().find(|name| code.contains(**name));
        let may = ["term", "code", "compile", "machine"].contains(&module.as_str());
        assert!(used.is_none() || may, "{path:?} uses {used:?}");
    }
}

#[test]
fn the_library_reaches_the_operating_system_only_through_the_host() {
    for (module, path, code) in sources() {
        let used = OPERATING_SYSTEM.iter().find(|name| code.contains(**name));
        assert!(used.is_none() || module == "host" || module == "cli", "{path:?} uses {used:?}");
    }
}
