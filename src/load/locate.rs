//! Finds the file that a program names, and turns its bytes into text.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::{Loader, Sources};
use crate::error::{Error, Part, Result};
use crate::host::{OpenMode, as_spelled_on_disk, home_folder, path_name};
use crate::machine::Machine;
use crate::stream::{Encoding, reason};
use crate::syntax::format_number;
use crate::term::{Functor, Heap, Term, View};

/// Tried in this order, before the name as it stands.
const EXTENSIONS: &[&str] = &[".pl", ".prolog", ".PL"];

/// The largest source file, which keeps an offset within 32 bits even after decoding.
const MAX_SOURCE_BYTES: u64 = 1 << 30;

/// The text of a name such as `'a/b'`, `"a/b"` or `a/b`.
pub fn path_text(heap: &Heap, spec: Term) -> Result<String> {
    if !heap.is_acyclic(spec) {
        return Err(Error::type_error("file_path", spec));
    }
    let (mut text, mut pending) = (String::new(), vec![spec]);
    while let Some(segment) = pending.pop() {
        match heap.view(segment) {
            View::Compound(Functor::SLASH, &[left, right]) => {
                pending.extend([right, left]);
                continue;
            }
            View::Atom(name) => text.push_str(heap.text(name)),
            View::String(name) => text.push_str(name),
            View::Number(number) => format_number(&number, &mut text),
            View::Var(_) => return Err(Error::instantiation()),
            View::Compound(..) => return Err(Error::type_error("file_path", spec)),
        }
        heap.afford(text.len())?;
        if !pending.is_empty() && !text.ends_with('/') {
            text.push('/');
        }
    }
    Ok(text)
}

/// `name`, taken from `folder`, with `~`, `.` and `..` worked out.
pub fn absolute_path(m: &Machine, folder: &Path, name: &str) -> PathBuf {
    let name = &path_name(name);
    let from_home = |rest| Some(Path::new(&home_folder(&*m.env.host)?).join(rest));
    let rest = if name == "~" { Some("") } else { name.strip_prefix("~/") };
    let path = rest.and_then(from_home).unwrap_or_else(|| folder.join(name));
    let mut clean = PathBuf::new();
    for component in m.env.host.current_directory().join(path).components() {
        match component {
            Component::ParentDir => _ = clean.pop(),
            component => clean.push(component),
        }
    }
    clean
}

/// What is inside `library(...)`, written as a term or as the name of its source.
pub fn library_name(heap: &Heap, spec: Term) -> Option<String> {
    if let Some(source) = heap.as_name(spec) {
        return Some(source.strip_prefix("library(")?.strip_suffix(')')?.to_owned());
    }
    let [name] = heap.named(spec, "library")?;
    path_text(heap, name).ok()
}

/// The source file for a name: beside the file being read, or else in the working folder.
pub(super) fn find_file(m: &mut Machine, spec: Term) -> Result<PathBuf> {
    let name = path_text(&m.heap, spec)?;
    let reading = m.state::<Loader>().files().map(|(_, read)| m.state::<Sources>().get(read).name);
    let beside = reading.and_then(|name| Path::new(m.heap.text(name)).parent());
    let extensions = if name.ends_with(".pl") { &[] } else { EXTENSIONS };
    for folder in beside.into_iter().chain([Path::new("")]) {
        for extension in extensions.iter().chain(&[""]) {
            let path = absolute_path(m, folder, &format!("{name}{extension}"));
            if m.env.host.metadata(&path).is_ok_and(|found| !found.is_dir) {
                return Ok(as_spelled_on_disk(&*m.env.host, path));
            }
        }
    }
    Err(Error::existence("source_sink", spec))
}

pub(super) fn modified(m: &Machine, path: &Path) -> Option<f64> {
    m.env.host.metadata(path).ok().map(|found| found.modified)
}

fn read_bytes(m: &Machine, path: &Path) -> Result<Vec<u8>> {
    let size = m.env.host.metadata(path).map_or(0, |found| found.size);
    // The text is kept, for messages, and so counts against the program's budget.
    let most = MAX_SOURCE_BYTES.min(m.program_limit() as u64);
    let resource = if most < MAX_SOURCE_BYTES { "program_space" } else { "source_file_size" };
    let too_large = || Error::resource(resource);
    if size > most {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    let file = m.env.host.open(path, OpenMode::Read);
    file.and_then(|file| file.take(most + 1).read_to_end(&mut bytes)).map_err(|error| {
        Error::permission("open", "source_sink", Part::from(path_name(path)))
            .with_message(reason(&error))
    })?;
    if bytes.len() as u64 > most { Err(too_large()) } else { Ok(bytes) }
}

/// The text with every kind of line end written as a line feed.
fn with_line_feeds(text: &str) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    }
}

/// The file's text, and where the first bytes were that could not be decoded. A byte-order mark
/// overrules `encoding`.
pub(super) fn read_text(
    m: &Machine,
    path: &Path,
    encoding: Encoding,
) -> Result<(String, Option<usize>)> {
    let bytes = read_bytes(m, path)?;
    let (encoding, mark) = Encoding::of_mark(&bytes).unwrap_or((encoding, 0));
    let (text, malformed) = encoding.decode_checked(&bytes[mark..]);
    let text = with_line_feeds(&text);
    let first_bad_byte = if malformed { text.find(char::REPLACEMENT_CHARACTER) } else { None };
    Ok((text, first_bad_byte))
}
