//! Finds the other files of a project, and the program that a file is a part of.
//!
//! There is no project file. A file may rely on operators and predicates of whatever loads it, so
//! the files whose directives name it are tried as its main file, and then those that load them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Workspace, without_mark};
use crate::analysis::Analysis;
use crate::analysis::files::stem;
use crate::host::OpenMode;
use crate::syntax::{self, TokenClass};

const EXTENSIONS: &[&str] = &["pl", "plt", "prolog", "pro"];

/// What build tools fill. Hidden folders are passed over too.
const SKIPPED_FOLDERS: &[&str] = &["node_modules", "target"];

/// An editor may be opened on a home folder. The search goes outwards, and stops after so many names.
const MAX_ENTRIES: usize = 20_000;

/// How many files are tried as the main file of one.
const MAX_MAINS: usize = 16;

fn has_directive_about(text: &str, file_stem: &str) -> bool {
    let (mut is_first, mut in_directive) = (true, false);
    let mut tokens = syntax::tokens(text).filter(|(class, _)| *class != TokenClass::Comment);
    text.contains(file_stem)
        && tokens.any(|(class, span)| {
            let token = &text[span];
            if std::mem::replace(&mut is_first, class == TokenClass::FullStop) {
                in_directive = matches!(token, ":-" | "?-");
            }
            in_directive && stem(token.trim_matches(['\'', '"'])) == file_stem
        })
}

fn diagnostics_in(analysis: &Analysis, file: &str) -> usize {
    let places = analysis.diagnostics.iter().filter_map(|it| it.labels.first());
    places.filter(|(place, _)| *place.file == *file).count()
}

impl Workspace {
    fn read_project(&self) -> BTreeMap<Arc<str>, String> {
        // Each folder comes with whether to go down into those inside it.
        let beside = self.buffers.keys().filter_map(|it| Some(self.path(it).parent()?.to_owned()));
        let roots = self.folders.iter().map(|folder| (folder.clone(), true));
        let mut pending: VecDeque<(PathBuf, bool)> =
            beside.map(|folder| (folder, false)).chain(roots).collect();
        let (mut texts, mut seen, mut entries) = (BTreeMap::new(), BTreeSet::new(), 0);
        while let Some((folder, descends)) = pending.pop_front().filter(|_| entries < MAX_ENTRIES) {
            if !seen.insert((folder.clone(), descends)) {
                continue;
            }
            for name in self.host.list_directory(&folder).unwrap_or_default() {
                entries += 1;
                let path = folder.join(&name);
                let Ok(found) = self.host.metadata(&path) else { continue };
                let is_skipped = name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name);
                let is_prolog = |own: &std::ffi::OsStr| {
                    EXTENSIONS.iter().any(|it| own.eq_ignore_ascii_case(it))
                };
                // Through a link, a file would be found, and renamed in, twice.
                if is_skipped || self.host.read_link(&path).is_ok() {
                    continue;
                } else if found.is_dir && descends {
                    pending.push_back((path, true));
                } else if found.is_file && path.extension().is_some_and(is_prolog) {
                    texts.entry(self.name(&path)).or_insert_with(|| self.read(&path));
                }
            }
        }
        texts
    }

    /// The text is only searched, so a file that cannot be read just holds nothing.
    fn read(&self, path: &Path) -> String {
        let mut bytes = Vec::new();
        let file = self.host.open(path, OpenMode::Read);
        let done = file.and_then(|mut file| file.read_to_end(&mut bytes));
        done.map(|_| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
    }

    /// The files of the project whose text passes a test.
    pub(super) fn files_where(&self, test: impl Fn(&str) -> bool) -> Vec<Arc<str>> {
        let saved = self.saved.get_or_init(|| self.read_project());
        let closed = saved.iter().filter(|(name, _)| !self.buffers.contains_key(*name));
        let found = self.buffers.iter().chain(closed).filter(|(_, text)| test(without_mark(text)));
        found.map(|(name, _)| name.clone()).collect()
    }

    /// The program in which the file has the fewest diagnostics. Among those, a module takes the
    /// smallest, which is the quickest to load, and a plain file the largest, as it shares all names.
    pub(super) fn choose_main(&mut self, file: &str) -> Arc<str> {
        let alone = self.analysis(file);
        let is_module = alone.file(file).is_some_and(|it| it.declares_module);
        if is_module && diagnostics_in(&alone, file) == 0 {
            return file.into();
        }
        let mut mains: Vec<Arc<str>> = vec![file.into()];
        let mut ranked = Vec::new();
        for next in 0..MAX_MAINS {
            let Some(main) = mains.get(next).cloned() else { break };
            let analysis = self.analysis(&main);
            if analysis.file(file).is_some() {
                let size = analysis.files.len() as isize;
                ranked.push((
                    diagnostics_in(&analysis, file),
                    if is_module { size } else { -size },
                    next,
                ));
                let mut loaders = self.files_where(|text| has_directive_about(text, stem(&main)));
                loaders.retain(|it| !mains.contains(it));
                mains.extend(loaders);
            }
        }
        mains.swap_remove(ranked.into_iter().min().map_or(0, |(.., index)| index))
    }
}
