//! The output folder.
//!
//! Invariant: it holds the results of one run, whole. They are written beside it, and then the two
//! folders change places. Files that no run has written are carried over, and never replaced.

use hornbill::tooling::path_name;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::class::feedback_name;
use super::results::BYTE_ORDER_MARK;

pub const TABLE: &str = "marks.csv";
pub const REPORT: &str = "report.html";
pub const GRADESCOPE: &str = "results.json";

pub struct Output {
    /// Without links.
    folder: PathBuf,
}

impl Output {
    /// Checks, before any work is done, that files of these names can be put into `folder`.
    pub fn prepare(folder: &Path, inputs: [&Path; 2], names: &[String]) -> Result<Output> {
        let folder =
            if folder.exists() { fs::canonicalize(folder)? } else { std::path::absolute(folder)? };
        for input in inputs.into_iter().chain([Path::new(".")]) {
            let is_inside = fs::canonicalize(input)?.starts_with(&folder);
            ensure!(
                !is_inside,
                "the results need a folder of their own, and `{}` is in this one",
                input.display()
            );
        }
        let output = Output { folder };
        let foreign = output.foreign_entries()?;
        if let Some(name) = names.iter().find(|name| foreign.contains(&OsString::from(name))) {
            bail!("its file {name} is not from an earlier run, and would be replaced");
        }
        output.workshop()?;
        Ok(output)
    }

    /// A scratch folder on the same file system, so that renaming works.
    fn workshop(&self) -> Result<TempDir> {
        let parent = self.folder.parent().context("it has no parent")?;
        fs::create_dir_all(parent)?;
        Ok(tempfile::Builder::new().prefix(".hornbill-grade").tempdir_in(parent)?)
    }

    /// What the folder holds besides the results of an earlier run, which its table lists.
    fn foreign_entries(&self) -> Result<BTreeSet<OsString>> {
        if !self.folder.exists() {
            return Ok(BTreeSet::new());
        }
        let entries = fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.file_name()));
        let mut names = entries.collect::<Result<BTreeSet<_>>>()?;
        if names.contains(&OsString::from(TABLE)) {
            let table = fs::read(self.folder.join(TABLE))?;
            let table = table.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(&table);
            let mut own = [TABLE, REPORT, GRADESCOPE].map(str::to_owned).to_vec();
            for row in csv::Reader::from_reader(table).records().flatten() {
                let student = row.get(0).unwrap_or_default();
                own.extend([student, student.trim_start_matches('\'')].map(feedback_name));
            }
            for name in own.iter().filter(|name| self.folder.join(name).is_file()) {
                names.remove(&OsString::from(name));
            }
        }
        Ok(names)
    }

    pub fn replace(&self, files: &[(String, Vec<u8>)]) -> Result<()> {
        let workshop = self.workshop()?;
        let [new, old] = ["new", "old"].map(|name| workshop.path().join(name));
        fs::create_dir(&new)?;
        for (name, content) in files {
            let written =
                fs::File::create_new(new.join(name)).and_then(|mut it| it.write_all(content));
            written.with_context(|| format!("cannot write {name}"))?;
        }
        if !self.folder.exists() {
            return Ok(fs::rename(&new, &self.folder)?);
        }
        let foreign = self.foreign_entries()?;
        fs::set_permissions(&new, fs::metadata(&self.folder)?.permissions())?;
        fs::rename(&self.folder, &old)?;
        // From here on the workshop holds the teacher's files, so a failure must leave it in place.
        let workshop = workshop.keep();
        let carry_over = |name| fs::rename(old.join(name), self.folder.join(name));
        let moved =
            fs::rename(&new, &self.folder).and_then(|()| foreign.iter().try_for_each(carry_over));
        moved.with_context(|| format!("what it held before is in {}", path_name(&old)))?;
        Ok(fs::remove_dir_all(workshop)?)
    }
}
