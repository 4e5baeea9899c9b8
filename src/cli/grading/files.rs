//! Reads one submission into memory, from a file, a folder or a zip archive.
//!
//! Invariant: nothing is unpacked onto the disk, no link is followed, and no more than
//! `MAX_TOTAL_BYTES` are read, whatever sizes an archive claims.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hornbill::tooling::path_name;
use hornbill::tooling::toplevel::Content;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;

use crate::cli::arguments::has_extension;

pub const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_TOTAL_BYTES: u64 = 64 << 20;
const MAX_ENTRIES: usize = 2000;
/// How many archives may lie inside each other.
const MAX_NESTING: usize = 3;
const MAX_PATH_BYTES: usize = 1000;

/// A submission's files, by their paths from its top.
#[derive(Default)]
pub struct Files {
    pub contents: BTreeMap<PathBuf, Content>,
    /// What was left out, and why.
    pub notes: Vec<String>,
    bytes: u64,
    entries: usize,
    nesting: usize,
}

/// Text as an editor saved it: with a byte-order mark, as UTF-8, or else as Windows-1252.
pub fn decode(bytes: &[u8]) -> String {
    let is_utf8 = str::from_utf8(bytes).is_ok();
    let encoding = if is_utf8 { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    encoding.decode(bytes).0.into_owned()
}

/// A file's name as text, with accents composed, as macOS stores them apart.
pub fn name_text(name: &OsStr) -> String {
    decode(name.as_encoded_bytes()).nfc().collect()
}

/// Whether a file or folder is one that systems and editors leave behind.
pub fn is_clutter(name: &str) -> bool {
    const NAMES: [&str; 3] = ["__MACOSX", "Thumbs.db", "desktop.ini"];
    name.starts_with('.')
        || name.ends_with('~')
        || NAMES.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// Notepad adds `.txt` to the name that it is given.
pub fn is_program(path: &Path) -> bool {
    let bare =
        if has_extension(path, &["txt"]) { path.with_extension("") } else { path.to_owned() };
    has_extension(&bare, &["pl", "pro", "prolog"])
}

pub fn open_archive(path: &Path) -> Result<ZipArchive<BufReader<fs::File>>> {
    Ok(ZipArchive::new(BufReader::new(fs::File::open(path)?))?)
}

/// A file in an archive.
#[derive(Clone)]
pub struct Member {
    pub index: usize,
    /// The folders above it, and its own name.
    pub parts: Vec<String>,
}

/// The files of an archive, but for clutter.
pub fn members(archive: &mut ZipArchive<impl Read + Seek>) -> Result<Vec<Member>> {
    let mut found = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        // Many programs write names in UTF-8 without saying so.
        let name = str::from_utf8(entry.name_raw()).unwrap_or(entry.name());
        let parts = name.split(['/', '\\']).filter(|it| !matches!(*it, "" | "."));
        let parts: Vec<String> = parts.map(|it| it.nfc().collect()).collect();
        let is_wanted = parts.iter().all(|it| it == ".." || !is_clutter(it));
        if is_wanted && !parts.is_empty() && !name.ends_with(['/', '\\']) {
            found.push(Member { index, parts });
        }
    }
    Ok(found)
}

impl Files {
    /// Adds what is at `path` on the disk, as `name`.
    pub fn add_path(&mut self, path: &Path, name: &Path) -> Result<()> {
        self.count_entry(name)?;
        let kind = fs::symlink_metadata(path)?;
        if kind.is_dir() {
            let mut entries = fs::read_dir(path)?.collect::<Result<Vec<_>, _>>()?;
            entries.sort_by_key(fs::DirEntry::file_name);
            for entry in entries {
                let own = name_text(&entry.file_name());
                if !is_clutter(&own) {
                    self.add_path(&entry.path(), &name.join(own))?;
                }
            }
        } else if !kind.is_file() {
            self.leave_out(name, "it is a link, or not a plain file");
        } else if has_extension(name, &["zip"]) {
            self.add_archive(open_archive(path), name)?;
        } else {
            self.add_file(fs::File::open(path)?, kind.len(), name)?;
        }
        Ok(())
    }

    /// Adds some files of an archive, under `folder`.
    pub fn add_members(
        &mut self,
        archive: &mut ZipArchive<impl Read + Seek>,
        members: &[Member],
        folder: &Path,
    ) -> Result<()> {
        for Member { index, parts } in members {
            let name = folder.join(parts.join("/"));
            self.count_entry(&name)?;
            if parts.iter().any(|it| it == "..") || name.has_root() {
                self.leave_out(&name, "its path leaves the archive");
                continue;
            }
            match archive.by_index(*index) {
                Err(error) => self.leave_out(&name, &format!("it cannot be unpacked ({error})")),
                Ok(file) if file.is_symlink() => self.leave_out(&name, "it is a link"),
                Ok(file) => {
                    let size = file.size();
                    self.add_file(file, size, &name)?;
                }
            }
        }
        Ok(())
    }

    /// An archive stands for a folder of its name.
    fn add_archive(
        &mut self,
        archive: Result<ZipArchive<impl Read + Seek>>,
        name: &Path,
    ) -> Result<()> {
        match archive {
            _ if self.nesting == MAX_NESTING => {
                self.leave_out(name, "it is inside too many archives")
            }
            Err(error) => self.leave_out(name, &format!("it cannot be unpacked ({error})")),
            Ok(mut archive) => {
                let members = members(&mut archive)?;
                self.nesting += 1;
                self.add_members(&mut archive, &members, &name.with_extension(""))?;
                self.nesting -= 1;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, file: impl Read, claimed_size: u64, name: &Path) -> Result<()> {
        let mut bytes = Vec::new();
        if claimed_size <= MAX_FILE_BYTES {
            let read = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
            self.bytes += read.with_context(|| format!("cannot read {}", path_name(name)))? as u64;
            ensure!(
                self.bytes <= MAX_TOTAL_BYTES,
                "it holds more than {} MB",
                MAX_TOTAL_BYTES >> 20
            );
        }
        if claimed_size.max(bytes.len() as u64) > MAX_FILE_BYTES {
            self.leave_out(name, &format!("it is larger than {} MB", MAX_FILE_BYTES >> 20));
        } else if has_extension(name, &["zip"]) {
            self.add_archive(ZipArchive::new(Cursor::new(bytes)).map_err(Into::into), name)?;
        } else if self.contents.contains_key(name) {
            self.leave_out(name, "an earlier file has the same name");
        } else {
            let is_text = is_program(name) || has_extension(name, &["txt"]);
            let bytes = if is_text { decode(&bytes).into_bytes() } else { bytes };
            self.contents.insert(name.to_owned(), bytes.into());
        }
        Ok(())
    }

    fn count_entry(&mut self, name: &Path) -> Result<()> {
        self.entries += 1;
        ensure!(self.entries <= MAX_ENTRIES, "it holds more than {MAX_ENTRIES} files");
        ensure!(name.as_os_str().len() <= MAX_PATH_BYTES, "a path in it is too long");
        Ok(())
    }

    fn leave_out(&mut self, name: &Path, why: &str) {
        self.notes.push(format!("{} was left out: {why}", path_name(name)));
    }

    /// The files to load: those that are `wanted`, or all the programs.
    pub fn programs(&self, wanted: &[String]) -> Result<Vec<PathBuf>> {
        let mut all: Vec<&PathBuf> = self.contents.keys().filter(|it| is_program(it)).collect();
        if let (true, [only]) = (all.is_empty(), &Vec::from_iter(self.contents.keys())[..]) {
            all.extend(
                (only.extension().is_none() || has_extension(only, &["txt"])).then_some(*only),
            );
        }
        ensure!(!all.is_empty(), "there is no Prolog file in the submission: no name ends in .pl");
        all.sort_by_key(|path| path.components().count());
        let find = |name: &String| {
            let names =
                ["", ".pl", ".txt"].map(|extension| (name.clone() + extension).to_lowercase());
            let is_it = |path: &&&PathBuf| {
                let path = path.to_string_lossy().to_lowercase();
                names.iter().any(|name| Path::new(&path).ends_with(name))
            };
            // Course systems rename a file that is handed in by itself.
            let found = all.iter().find(is_it).or(all.first().filter(|_| all.len() == 1));
            found
                .map(|&it| it.clone())
                .with_context(|| format!("the submission has no file {name}"))
        };
        if wanted.is_empty() {
            return Ok(all.into_iter().cloned().collect());
        }
        wanted.iter().map(find).collect()
    }
}
