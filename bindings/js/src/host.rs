//! The host of an engine in JavaScript: files in memory, and JavaScript's clock and streams.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hornbill::tooling::host::{Access, CpuClock, File, Host, MemoryHost, Metadata, OpenMode, Zone};
use serde_json::json;

use crate::{files, imports};

pub struct WebHost {
    files: MemoryHost,
    /// Empty at first.
    environment: BTreeMap<String, String>,
}

impl WebHost {
    pub fn boxed() -> Box<dyn Host> {
        Box::new(WebHost { files: files::store(), environment: BTreeMap::new() })
    }
}

pub fn wall_time() -> f64 {
    imports::ask(&json!({ "wallTime": true })).as_f64().unwrap_or_default()
}

struct Input;

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let why = "Input cannot be waited for here, as the query cannot pause";
        let bytes = imports::read(buffer.len());
        bytes.ok_or_else(|| io::Error::new(ErrorKind::WouldBlock, why))?.as_slice().read(buffer)
    }
}

struct Output {
    is_error: bool,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        imports::write(self.is_error, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Methods that the files in memory answer.
macro_rules! of_the_files {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $result:ty;)*) => {$(
        fn $name(&self, $($argument: $kind),*) -> $result {
            self.files.$name($($argument),*)
        }
    )*};
}

impl Host for WebHost {
    fn monotonic(&self) -> Duration {
        imports::monotonic()
    }

    fn clock(&self) -> Box<dyn Fn() -> Duration + Send> {
        Box::new(imports::monotonic)
    }

    fn wall_time(&self) -> f64 {
        wall_time()
    }

    fn cpu_time(&self) -> Duration {
        crate::queries::busy_time()
    }

    fn cpu_clock(&self) -> CpuClock {
        || Some(crate::queries::busy_time())
    }

    fn process_cpu_time(&self) -> Duration {
        self.cpu_time()
    }

    /// Only where a query cannot pause. JavaScript has no way to sleep but to spin.
    fn sleep(&self, duration: Duration) {
        let end = self.monotonic().saturating_add(duration);
        while self.monotonic() < end {}
    }

    fn may_block(&self) -> bool {
        false
    }

    fn entropy(&self) -> u64 {
        imports::ask(&json!({ "entropy": true }))
            .as_str()
            .and_then(|it| it.parse().ok())
            .unwrap_or(0)
    }

    fn zone_at(&self, seconds_since_1970: i64) -> Option<Zone> {
        let zone = imports::ask(&json!({ "zoneAt": seconds_since_1970, "name": self.env("TZ") }));
        Some(Zone {
            seconds_east: i32::try_from(zone["secondsEast"].as_i64()?).ok()?,
            name: zone["name"].as_str()?.to_owned(),
            is_summer_time: zone["isSummerTime"] == true,
        })
    }

    fn standard_input(&self) -> Box<dyn Read + Send> {
        Box::new(Input)
    }

    fn standard_output(&self) -> Box<dyn Write + Send> {
        Box::new(Output { is_error: false })
    }

    fn standard_error(&self) -> Box<dyn Write + Send> {
        Box::new(Output { is_error: true })
    }

    fn may_halt(&self) -> bool {
        true
    }

    fn env(&self, name: &str) -> Option<String> {
        self.environment.get(name).cloned()
    }

    fn set_env(&mut self, name: &str, value: Option<&str>) -> io::Result<()> {
        self.environment.remove(name);
        self.environment.extend(value.map(|value| (name.to_owned(), value.to_owned())));
        Ok(())
    }

    fn open(&self, path: &Path, mode: OpenMode) -> io::Result<Box<dyn File>> {
        let file = self.files.open(path, mode)?;
        if mode != OpenMode::Read {
            files::note_change(path);
        }
        Ok(file)
    }

    fn open_with_permissions(
        &self,
        path: &Path,
        mode: OpenMode,
        _permissions: u32,
    ) -> io::Result<Box<dyn File>> {
        self.open(path, mode)
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.files
            .metadata(path)
            .map(|found| Metadata { modified: files::changed_at(path), ..found })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.files.rename(from, to).inspect(|()| files::note_change(to))
    }

    fn change_directory(&mut self, path: &Path) -> io::Result<()> {
        self.files.change_directory(path)
    }

    fn temporary_path(&mut self, stem: &str, extension: &str) -> io::Result<PathBuf> {
        self.files.temporary_path(stem, extension)
    }

    of_the_files! {
        may_access(path: &Path, access: Access) -> bool;
        canonical(path: &Path) -> io::Result<PathBuf>;
        read_link(path: &Path) -> io::Result<PathBuf>;
        list_directory(path: &Path) -> io::Result<Vec<String>>;
        remove_file(path: &Path) -> io::Result<()>;
        make_directory(path: &Path) -> io::Result<()>;
        remove_directory(path: &Path) -> io::Result<()>;
        current_directory() -> PathBuf;
    }
}
