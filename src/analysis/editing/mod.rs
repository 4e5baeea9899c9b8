//! What an editor offers, as plain data: diagnostics, navigation, renaming, completion and colours.
//!
//! A [`Workspace`] holds the editor's buffers. It answers from the [`Analysis`] of the program that
//! a file belongs to, which is made when first needed and kept until one of its files is edited.

mod colours;
mod completion;
mod hover;
mod navigation;
mod outline;
mod project;
mod rename;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::{Analysis, File, Predicate, Request, Scope, analyse_on};
use crate::host::{Host, SystemHost, as_spelled_on_disk, path_name};
pub use colours::Colour;
pub use completion::{Completion, CompletionKind};
pub use hover::Documentation;
pub use outline::Heading;

/// A hook that is being typed may loop, and the editor must not wait for it.
const TIME_LIMIT: Duration = Duration::from_secs(3);

/// The files that an editor has open, and the folders around them. A file is named as in a
/// [`Location`](super::Location).
pub struct Workspace {
    host: Box<dyn Host>,
    /// Each analysis has an engine of its own, and so a host.
    new_host: fn() -> Box<dyn Host>,
    directory: PathBuf,
    /// Where the other files of the project are looked for.
    pub folders: Vec<PathBuf>,
    buffers: BTreeMap<Arc<str>, String>,
    /// By main file.
    analyses: BTreeMap<Arc<str>, Rc<Analysis>>,
    /// The main file of each file's program.
    mains: BTreeMap<Arc<str>, Arc<str>>,
    /// The texts of the project's files, as they were on disk.
    saved: OnceCell<BTreeMap<Arc<str>, String>>,
    manual: OnceCell<hover::Manual>,
}

/// A file, with the analysis of its program.
pub struct View {
    /// Of the whole program.
    pub analysis: Rc<Analysis>,
    index: usize,
}

impl View {
    fn of(analysis: Rc<Analysis>, file: &str) -> Option<View> {
        let index = analysis.files.iter().position(|it| *it.name == *file)?;
        Some(View { analysis, index })
    }

    /// The file itself.
    pub fn file(&self) -> &File {
        &self.analysis.files[self.index]
    }

    fn scope(&self) -> &Scope {
        &self.analysis.scopes[&self.file().module]
    }
}

impl Analysis {
    /// Whether the predicate is the program's, and not the system's or a library's.
    fn owns(&self, predicate: &Predicate) -> bool {
        self.scopes.contains_key(&predicate.module)
    }

    /// The scopes in which a module looks for a name, in order.
    fn scopes_of(&self, module: &str) -> impl Iterator<Item = &Scope> {
        [self.scopes.get(module), self.scopes.get("user")].into_iter().flatten()
    }
}

impl Workspace {
    /// A workspace with no file open.
    pub fn new(folders: Vec<PathBuf>) -> Workspace {
        Workspace::on(|| Box::new(SystemHost::new()), folders)
    }

    /// As [`new`](Self::new), with the files of another kind of host.
    pub fn on(new_host: fn() -> Box<dyn Host>, folders: Vec<PathBuf>) -> Workspace {
        let host = new_host();
        Workspace {
            directory: host.current_directory(),
            host,
            new_host,
            folders,
            buffers: BTreeMap::new(),
            analyses: BTreeMap::new(),
            mains: BTreeMap::new(),
            saved: OnceCell::new(),
            manual: OnceCell::new(),
        }
    }

    /// The name of the file at a path.
    pub fn name(&self, path: &Path) -> Arc<str> {
        let path = as_spelled_on_disk(&*self.host, path.to_owned());
        path_name(path.strip_prefix(&self.directory).unwrap_or(&path)).into()
    }

    /// The absolute path of a file.
    pub fn path(&self, file: &str) -> PathBuf {
        self.directory.join(file)
    }

    /// The text of an open file.
    pub fn buffer(&self, file: &str) -> Option<&str> {
        self.buffers.get(file).map(String::as_str)
    }

    /// Opens a file, or replaces its text.
    pub fn set_text(&mut self, file: &str, text: String) {
        if self.buffers.insert(file.into(), text).is_none() {
            self.forget_saved_files();
        }
        self.analyses.retain(|main, it| **main != *file && it.file(file).is_none());
    }

    /// From now on, the file is read from disk.
    pub fn close(&mut self, file: &str) {
        self.buffers.remove(file);
        self.forget_saved_files();
    }

    /// To be called when files may have changed on disk.
    pub fn forget_saved_files(&mut self) {
        self.analyses.clear();
        self.mains.clear();
        self.saved.take();
    }

    /// The analysis of the program that a file belongs to.
    pub fn program(&mut self, file: &str) -> Rc<Analysis> {
        if let Some(main) = self.mains.get(file).cloned() {
            let analysis = self.analysis(&main);
            if *main == *file || analysis.file(file).is_some() {
                return analysis;
            }
        }
        let main = self.choose_main(file);
        self.mains.insert(file.into(), main.clone());
        self.analysis(&main)
    }

    /// A file within its program, unless it cannot be read.
    pub fn view(&mut self, file: &str) -> Option<View> {
        View::of(self.program(file), file)
    }

    /// A file that an earlier answer has named, as it was read for that answer.
    pub fn file(&self, name: &str) -> Option<&File> {
        self.analyses.values().find_map(|analysis| analysis.file(name))
    }

    fn analysis(&mut self, main: &str) -> Rc<Analysis> {
        if let Some(analysis) = self.analyses.get(main) {
            return analysis.clone();
        }
        // The editor has decoded its buffers already. A byte-order mark overrules `:- encoding`.
        let marked = |text: &str| format!("\u{feff}{}", without_mark(text));
        let unsaved = self.buffers.iter().map(|(name, text)| (self.path(name), marked(text)));
        let analysis = Rc::new(analyse_on(
            (self.new_host)(),
            Request {
                file: path_name(self.path(main)),
                unsaved: unsaved.collect(),
                time_limit: Some(TIME_LIMIT),
            },
        ));
        self.analyses.insert(main.into(), analysis.clone());
        analysis
    }
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// A name as it is written, in quotes if it needs them.
fn spelling(name: &str) -> String {
    let mut written = String::new();
    crate::syntax::quote_atom(name, &mut written);
    written
}

fn indicator(name: &str, arity: usize) -> String {
    format!("{}/{arity}", spelling(name))
}
