//! Runs the `hornbill` binary.

use std::path::Path;
use std::process::Command;

/// The binary, to run in `folder` with no history and no colour.
pub fn hornbill(folder: impl AsRef<Path>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hornbill"));
    command.current_dir(folder).env("HORNBILL_HISTORY", "").env("NO_COLOR", "1");
    command
}
