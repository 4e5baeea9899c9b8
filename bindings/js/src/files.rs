//! The instance's files. They are apart from the engine, so a callback may use them while it runs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hornbill::tooling::host::{Host, MemoryHost, OpenMode};
use serde_json::{Value as Json, json};

use crate::{Refusal, Response, host, text, unknown};

pub const HOME: &str = "/home";
/// What a program's writing may bring all the files to.
const MOST_BYTES: u64 = 256 << 20;

thread_local! {
    static STORE: MemoryHost = MemoryHost::new(Path::new(HOME), MOST_BYTES);
    /// When each file was last opened for writing, in seconds since 1970.
    static CHANGES: RefCell<BTreeMap<PathBuf, f64>> = const { RefCell::new(BTreeMap::new()) };
}

pub fn store() -> MemoryHost {
    STORE.with(MemoryHost::clone)
}

/// Gives back the room of files that have been removed or overwritten.
pub fn recount_room() {
    store().allow_up_to(MOST_BYTES);
}

pub fn note_change(path: &Path) {
    /// `make/0` must see two changes within one tick of the clock as two.
    const STEP: f64 = 0.001;
    let time = host::wall_time().max(changed_at(path) + STEP);
    CHANGES.with_borrow_mut(|all| all.extend(store().canonical(path).map(|path| (path, time))));
}

pub fn changed_at(path: &Path) -> f64 {
    let path = store().canonical(path).unwrap_or_default();
    CHANGES.with_borrow(|all| all.get(&path).copied()).unwrap_or_default()
}

pub fn serve(request: &Json, content: &mut Vec<u8>) -> Response {
    let path = Path::new(text(request, "path"));
    let done = match text(request, "do") {
        "write" => write(path, std::mem::take(content)).map(|()| Json::Null),
        "read" => read(path).map(|bytes| *content = bytes).map(|()| Json::Null),
        "remove" => store().remove_file(path).map(|()| Json::Null),
        "list" => list(path),
        _ => return Err(unknown(request)),
    };
    done.map_err(|error| Refusal::Other(format!("{}: {error}", path.display())))
}

fn write(path: &Path, content: Vec<u8>) -> io::Result<()> {
    let store = store();
    let is_file = |path| store.metadata(path).map(|it| it.is_file).ok();
    if path.file_name().is_none() || is_file(path) == Some(false) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if path.ancestors().skip(1).any(|folder| is_file(folder) == Some(true)) {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    store.add_file(path, content.into());
    note_change(path);
    Ok(())
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    store().open(path, OpenMode::Read)?.read_to_end(&mut bytes).map(|_| bytes)
}

fn list(top: &Path) -> io::Result<Json> {
    let (store, mut found) = (store(), BTreeMap::new());
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        for path in store.list_directory(&top.join(&folder))?.iter().map(|it| folder.join(it)) {
            if store.metadata(&top.join(&path))?.is_dir {
                folders.push(path);
                continue;
            }
            let bytes = read(&top.join(&path))?;
            // JavaScript's numbers hold 53 bits.
            let version = BuildHasherDefault::<DefaultHasher>::default().hash_one(&bytes) >> 11;
            let entry = json!({ "path": path.to_str(), "size": bytes.len(), "version": version });
            found.insert(path, entry);
        }
    }
    Ok(found.into_values().collect())
}
