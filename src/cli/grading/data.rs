//! Which of the teacher's files a submission can read.
//!
//! The spec's folder also holds what students must not see: specs, the model solution, submissions
//! and marks. So only plain data is taken unasked, and a program only where the spec names it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hornbill::tooling::analysis::{TokenClass, tokens};
use hornbill::tooling::path_name;
use hornbill::tooling::toplevel::Content;

use super::files::{MAX_FILE_BYTES, is_clutter, is_program};
use crate::cli::arguments::has_extension;

const PLAIN_DATA: &[&str] =
    &["txt", "csv", "tsv", "json", "yaml", "yml", "xml", "dat", "data", "in", "cnf"];
/// The folder beside the spec that is data, whatever it holds.
const DATA_FOLDER: &str = "data";

type Files = BTreeMap<PathBuf, Content>;

pub struct Data {
    folder: PathBuf,
    /// Paths without links, under which nothing is data.
    private: Vec<PathBuf>,
    /// What every query gets.
    common: Files,
    /// What has been read, so that all queries share it.
    contents: Files,
}

impl Data {
    pub fn beside(spec: &Path, private: &[&Path]) -> Result<Data> {
        let folder = spec.parent().filter(|it| !it.as_os_str().is_empty());
        let folder = fs::canonicalize(folder.unwrap_or(Path::new(".")))?;
        // A folder that does not exist yet has nothing to hide.
        let private = private.iter().chain([&spec]).flat_map(fs::canonicalize).collect();
        let mut data = Data { folder, private, common: Files::new(), contents: Files::new() };
        let mut common = Files::new();
        for entry in fs::read_dir(&data.folder)? {
            let path = entry?.path();
            let name = PathBuf::from(path.file_name().unwrap_or_default());
            let is_small = fs::metadata(&path).is_ok_and(|it| it.len() <= MAX_FILE_BYTES);
            let is_plain = has_extension(&name, PLAIN_DATA) && path.is_file() && is_small;
            if is_plain || name == Path::new(DATA_FOLDER) {
                data.add(&name, &mut common)?;
            }
        }
        Ok(Data { common, ..data })
    }

    /// The files that a `data` comment names.
    pub fn named(&mut self, names: &[String]) -> Result<Files> {
        let mut files = Files::new();
        for name in names {
            let mut found = Files::new();
            self.add(Path::new(name), &mut found)?;
            ensure!(!found.is_empty(), "`data {name}`: the spec's folder has no such data");
            files.extend(found);
        }
        Ok(files)
    }

    /// All that a query gets: the common files, those in `names`, and those that it names itself.
    pub fn for_query(&mut self, query: &str, names: &[String]) -> Result<Vec<(PathBuf, Content)>> {
        let mut files = self.named(names)?;
        files.extend(self.common.clone());
        let tokens: Vec<_> = tokens(query).map(|(class, span)| (class, &query[span])).collect();
        for (at, &(class, text)) in tokens.iter().enumerate() {
            let is_loaded = matches!(
                tokens[..at],
                [.., (_, "consult" | "ensure_loaded" | "use_module"), (TokenClass::Open, _)]
            );
            let name = text.trim_matches(['"', '\'']);
            let plain = (is_loaded || class == TokenClass::Quoted).then(|| name.to_owned());
            for name in plain.into_iter().chain(is_loaded.then(|| format!("{name}.pl"))) {
                if self.folder.join(&name).is_file() && (is_loaded || !is_program(Path::new(&name)))
                {
                    self.add(Path::new(&name), &mut files)?;
                }
            }
        }
        Ok(files.into_iter().collect())
    }

    /// Adds a file, or the files under a folder, but for those that are private.
    fn add(&mut self, name: &Path, files: &mut Files) -> Result<()> {
        let is_below =
            name.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        let own_name = name.file_name().unwrap_or_default().to_string_lossy();
        let path = self.folder.join(name);
        let Ok(real) = fs::canonicalize(&path) else { return Ok(()) };
        let is_private = self.private.iter().any(|it| real.starts_with(it));
        let is_spec = own_name.to_lowercase().split('.').skip(1).any(|it| it.starts_with("qa"));
        if !is_below || is_private || is_spec || is_clutter(&own_name) {
            return Ok(());
        }
        let unreadable = || format!("cannot read {}", path_name(&path));
        if real.is_file() {
            if !self.contents.contains_key(name) {
                let content = fs::read(&real).with_context(unreadable)?;
                self.contents.insert(name.to_owned(), content.into());
            }
            files.insert(name.to_owned(), self.contents[name].clone());
        } else if real.is_dir() && !path.is_symlink() {
            for entry in fs::read_dir(&real).with_context(unreadable)? {
                self.add(&name.join(entry?.file_name()), files)?;
            }
        }
        Ok(())
    }
}
