//! The host of an engine that analyses a program: it reads files, and changes and prints nothing.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::host::{Access, File, Host, Metadata, OpenMode};

/// Passes on to another host only what has no effect. `Host` refuses the rest by default.
pub struct ReadOnlyHost {
    inner: Box<dyn Host>,
    /// Texts that stand in for files, by absolute path.
    unsaved: BTreeMap<PathBuf, String>,
}

impl ReadOnlyHost {
    pub fn new(inner: Box<dyn Host>, unsaved: BTreeMap<PathBuf, String>) -> ReadOnlyHost {
        let directory = inner.current_directory();
        let unsaved = unsaved.into_iter().map(|(path, text)| (directory.join(path), text));
        ReadOnlyHost { inner, unsaved: unsaved.collect() }
    }

    fn unsaved_text(&self, path: &Path) -> Option<&String> {
        self.unsaved.get(&self.current_directory().join(path))
    }
}

impl Host for ReadOnlyHost {
    fn monotonic(&self) -> Duration {
        self.inner.monotonic()
    }

    fn clock(&self) -> Box<dyn Fn() -> Duration + Send> {
        self.inner.clock()
    }

    fn wall_time(&self) -> f64 {
        self.inner.wall_time()
    }

    fn cpu_time(&self) -> Duration {
        self.inner.cpu_time()
    }

    fn process_cpu_time(&self) -> Duration {
        self.inner.process_cpu_time()
    }

    fn sleep(&self, duration: Duration) {
        self.inner.sleep(duration);
    }

    fn entropy(&self) -> u64 {
        self.inner.entropy()
    }

    fn standard_input(&self) -> Box<dyn Read + Send> {
        Box::new(io::empty())
    }

    fn standard_output(&self) -> Box<dyn Write + Send> {
        Box::new(io::sink())
    }

    fn standard_error(&self) -> Box<dyn Write + Send> {
        Box::new(io::sink())
    }

    fn open(&self, path: &Path, mode: OpenMode) -> io::Result<Box<dyn File>> {
        match (mode, self.unsaved_text(path)) {
            (OpenMode::Read, Some(text)) => {
                Ok(Box::new(io::Cursor::new(text.clone().into_bytes())))
            }
            (OpenMode::Read, None) => self.inner.open(path, mode),
            _ => Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "Not allowed while a program is checked",
            )),
        }
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let Some(text) = self.unsaved_text(path) else { return self.inner.metadata(path) };
        Ok(Metadata { is_dir: false, is_file: true, size: text.len() as u64, modified: 0.0 })
    }

    fn may_access(&self, path: &Path, access: Access) -> bool {
        access == Access::Read && self.unsaved_text(path).is_some()
            || self.inner.may_access(path, access)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        self.inner.canonical(path)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.inner.read_link(path)
    }

    fn list_directory(&self, path: &Path) -> io::Result<Vec<String>> {
        self.inner.list_directory(path)
    }

    fn current_directory(&self) -> PathBuf {
        self.inner.current_directory()
    }

    fn env(&self, name: &str) -> Option<String> {
        self.inner.env(name)
    }
}
