//! Embeds the Prolog libraries in the binary, with an index of what each one exports.
//!
//! The index is made here so that start-up reads nothing: an unknown predicate is looked up in a
//! sorted table, and only the library that has it is parsed.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Libraries that must be imported by name, as in SWI-Prolog. So must those in a subfolder other
/// than `system`.
const IMPORT_ONLY: &[&str] =
    &["chr", "clpb", "clpfd", "clpq", "clpr", "pio", "sat", "simplex", "turbo"];

/// Libraries that are left out unless a Cargo feature is on.
const OPTIONAL: &[(&str, &str)] = &[
    ("md5", "HASHES"),
    ("pcre", "PCRE"),
    ("sgml", "XML"),
    ("sha", "HASHES"),
    ("uuid", "HASHES"),
    ("xpath", "XML"),
    ("yaml", "YAML"),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=library");
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("library");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("library.rs"), library_tables(&root)?)?;
    println!("cargo::rerun-if-changed=programs");
    println!("cargo::rustc-env=HORNBILL_ARCH={}-{}", target("ARCH"), target("OS"));
    let programs = program_rows(&root.with_file_name("programs"), "")?;
    fs::write(out.join("programs.rs"), format!("[{programs}]"))?;
    choose_native_tier();
    choose_dispatcher()
}

/// Handlers call each other only where `tools/check_jumps.sh` has shown that the optimiser turns
/// those calls into jumps. `HORNBILL_DISPATCH=loop` chooses the portable loop anyway.
fn choose_dispatcher() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-check-cfg=cfg(sibling_calls)");
    println!("cargo::rerun-if-env-changed=HORNBILL_DISPATCH");
    let optimised = matches!(env::var("OPT_LEVEL")?.as_str(), "2" | "3");
    let is_checked = matches!(
        (&*target("ARCH"), &*target("OS")),
        ("x86_64", "linux" | "windows") | ("aarch64", "linux" | "macos")
    );
    if optimised && is_checked && env::var("HORNBILL_DISPATCH").as_deref() != Ok("loop") {
        println!("cargo::rustc-cfg=sibling_calls");
    }
    Ok(())
}

/// The native tier is on only where its tests have been run.
fn choose_native_tier() {
    println!("cargo::rustc-check-cfg=cfg(native_tier)");
    let is_tested = matches!(
        (&*target("ARCH"), &*target("OS"), &*target("ENV")),
        ("x86_64", "linux", _) | ("x86_64", "windows", "gnu")
    );
    if is_tested && env::var_os("CARGO_FEATURE_JIT").is_some() {
        println!("cargo::rustc-cfg=native_tier");
    }
}

/// A property of the target, such as its `OS`.
fn target(key: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default()
}

/// The Rust source of a name and its bytes for each file under `folder`, for `hornbill examples`.
fn program_rows(folder: &Path, prefix: &str) -> std::io::Result<String> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let row = |path: &PathBuf| {
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        if path.is_dir() {
            return program_rows(path, &format!("{name}/"));
        }
        Ok(format!("({name:?}, include_bytes!({path:?})),\n"))
    };
    paths.iter().map(row).collect()
}

/// The Rust source of the tables that `src/load/library.rs` includes.
fn library_tables(root: &Path) -> Result<String, Box<dyn Error>> {
    let mut files = Vec::new();
    collect_files(root, "", &mut files)?;
    let is_off = |feature| env::var_os(format!("CARGO_FEATURE_{feature}")).is_none();
    files.retain(|(name, _)| !OPTIONAL.iter().any(|it| it.0 == name && is_off(it.1)));
    files.sort();
    let mut exports = Vec::new();
    let mut code = String::from("pub static LIBRARIES: &[Library] = &[\n");
    for (index, (name, path)) in files.iter().enumerate() {
        let autoloaded = name.starts_with("system/")
            || !(name.contains('/') || IMPORT_ONLY.contains(&name.as_str()));
        let text = fs::read_to_string(path)?;
        let module = module_name(&text);
        writeln!(
            code,
            "Library {{ name: {name:?}, module: {module:?}, text: include_str!({path:?}), autoloaded: {autoloaded} }},"
        )?;
        for item in export_list(&text) {
            if !item.starts_with("op(") {
                let (name, arity) = indicator(&item)
                    .ok_or_else(|| format!("{}: cannot export {item}", path.display()))?;
                exports.push((name, arity, index));
            }
        }
    }
    exports.sort();
    code.push_str("];\npub static EXPORTS: &[Export] = &[\n");
    let mut names = String::new();
    for (name, arity, library) in exports {
        let range = [names.len(), names.len() + name.len()];
        names += &name;
        writeln!(code, "Export {{ range: {range:?}, arity: {arity}, library: {library} }},")?;
    }
    Ok(code + &format!("];\nstatic NAMES: &str = {names:?};\n"))
}

/// Adds the Prolog files under `folder`, each with the name that `library(Name)` gives it.
fn collect_files(
    folder: &Path,
    prefix: &str,
    files: &mut Vec<(String, PathBuf)>,
) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = format!("{prefix}{}", path.file_stem().unwrap_or_default().display());
        if path.is_dir() {
            collect_files(&path, &format!("{name}/"), files)?;
        } else if path.extension().is_some_and(|extension| extension == "pl") {
            files.push((name, path));
        }
    }
    Ok(())
}

/// The name in a file's `:- module` directive.
fn module_name(text: &str) -> &str {
    let rest = text.lines().find_map(|line| line.strip_prefix(":- module(")).unwrap_or_default();
    rest.split(',').next().unwrap_or_default().trim_matches('\'')
}

/// The items of the export list in a file's `:- module` directive, without layout or comments.
fn export_list(text: &str) -> Vec<String> {
    let Some((start, _)) =
        text.match_indices(":- module(").find(|&(at, _)| at == 0 || text[..at].ends_with('\n'))
    else {
        return Vec::new();
    };
    let mut chars = text[start..].chars().skip_while(|&c| c != '[').skip(1);
    let (mut items, mut item) = (Vec::new(), String::new());
    let (mut depth, mut quoted) = (0, false);
    while let Some(c) = chars.next() {
        match c {
            '\'' => quoted = !quoted,
            _ if quoted => {}
            '%' => {
                chars.find(|&c| c == '\n');
                continue;
            }
            '(' | '[' => depth += 1,
            ']' if depth == 0 => break,
            ')' | ']' => depth -= 1,
            ',' if depth == 0 => {
                items.push(std::mem::take(&mut item));
                continue;
            }
            _ if c.is_whitespace() => continue,
            _ => {}
        }
        item.push(c);
    }
    items.extend((!item.is_empty()).then_some(item));
    items
}

/// The name and arity of `Name/Arity` or `Name//Arity`.
fn indicator(item: &str) -> Option<(String, usize)> {
    let (name, arity) = item.rsplit_once('/')?;
    let arity: usize = arity.parse().ok()?;
    let (name, arity) = name.strip_suffix('/').map_or((name, arity), |name| (name, arity + 2));
    let name = name.strip_prefix('(').and_then(|name| name.strip_suffix(')')).unwrap_or(name);
    Some(match name.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')) {
        Some(quoted) => (quoted.replace("\\\\", "\\"), arity),
        None => (name.to_owned(), arity),
    })
}
