//! Runs the `hornbill` binary, in a folder of its own.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{env, fs};

use hornbill::Engine;
use tempfile::TempDir;

/// The binary under test. `HORNBILL_BINARY` can name an optimised one, to save an emulator's time.
pub fn binary() -> PathBuf {
    let given = env::var_os("HORNBILL_BINARY").unwrap_or(env!("CARGO_BIN_EXE_hornbill").into());
    std::path::absolute(given).unwrap()
}

/// The emulator that runs these tests, if it does not also run the programs that they start.
pub fn emulator() -> Option<String> {
    let runner = env::var("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER");
    runner.ok().filter(|_| cfg!(target_arch = "aarch64"))
}

/// The binary, to run in `folder` with no history and no colour.
pub fn hornbill(folder: impl AsRef<Path>) -> Command {
    let mut command = Command::new(emulator().map_or_else(binary, PathBuf::from));
    command.args(emulator().map(|_| binary()));
    command.current_dir(folder).env("HORNBILL_HISTORY", "").env("NO_COLOR", "1");
    command
}

/// A scratch folder that holds these files.
pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The absolute name of a folder, as Prolog gives it.
pub fn name_of(folder: &TempDir) -> String {
    hornbill::tooling::path_name(folder.path().canonicalize().unwrap())
}

pub struct Finished {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// Runs the binary to its end, with `input` as its standard input.
pub fn run(folder: &TempDir, arguments: &[&str], input: &str) -> Finished {
    let typed = tempfile::NamedTempFile::new().unwrap();
    fs::write(&typed, input).unwrap();
    let output = hornbill(folder).args(arguments).stdin(typed.reopen().unwrap()).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Finished { status: output.status.code().expect("no signal ends it"), out, err }
}

/// Output that a test can read back.
#[derive(Clone, Default)]
pub struct Captured(Arc<Mutex<Vec<u8>>>);

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Captured {
    pub fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

pub fn holds(engine: &mut Engine, goal: &str) -> bool {
    engine.query(goal).unwrap().first().unwrap().is_some()
}
