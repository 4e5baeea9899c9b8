//! Where Windows and POSIX have different words for the same thing, the words that Prolog uses.

use std::io;
use std::path::{Path, PathBuf};

use super::Host;

/// A path as Prolog programs see it. On Windows that is as in SWI-Prolog: with forward slashes, a
/// drive's letter in lower case, and no `\\?\` in front.
pub fn path_name(path: impl AsRef<Path>) -> String {
    let text = path.as_ref().to_string_lossy();
    if cfg!(windows) { from_windows(&text) } else { text.into_owned() }
}

fn from_windows(path: &str) -> String {
    let has_drive = |name: &str| matches!(name.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..]);
    let name = path.replace('\\', "/");
    if let Some(share) = name.strip_prefix("//?/UNC/") {
        return format!("//{share}");
    }
    let mut name = name.strip_prefix("//?/").filter(|it| has_drive(it)).unwrap_or(&name).to_owned();
    if has_drive(&name) {
        name[..1].make_ascii_lowercase();
    }
    name
}

/// Windows finds a file by its name in any case. It must still count as one source.
pub fn as_spelled_on_disk(host: &dyn Host, path: PathBuf) -> PathBuf {
    let folded = |path: &Path| path_name(path).to_lowercase();
    let real = cfg!(windows).then(|| host.canonical(&path).ok()).flatten();
    real.filter(|real| folded(real) == folded(&path)).unwrap_or(path)
}

/// The folder that `~` stands for.
pub fn home_folder(host: &dyn Host) -> Option<String> {
    host.env("HOME").or_else(|| host.env("USERPROFILE").filter(|_| cfg!(windows)))
}

/// The words of POSIX for the common errors of Windows. Programs find them in error terms, as they
/// do under SWI-Prolog, whatever language Windows speaks.
pub fn posix_wording(error: &io::Error) -> Option<&'static str> {
    error.raw_os_error().filter(|_| cfg!(windows))?;
    Some(match error.kind() {
        io::ErrorKind::NotFound => "No such file or directory",
        io::ErrorKind::PermissionDenied => "Permission denied",
        io::ErrorKind::AlreadyExists => "File exists",
        io::ErrorKind::NotADirectory => "Not a directory",
        io::ErrorKind::DirectoryNotEmpty => "Directory not empty",
        io::ErrorKind::BrokenPipe => "Broken pipe",
        io::ErrorKind::StorageFull => "No space left on device",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_are_named_as_in_swi_prolog() {
        for (path, name) in [
            (r"C:\Users\Zoë\a.pl", "c:/Users/Zoë/a.pl"),
            (r"\\?\D:\", "d:/"),
            (r"\\?\UNC\server\share\a", "//server/share/a"),
            (r"\\server\share", "//server/share"),
            (r"\\?\Volume{1}\a", "//?/Volume{1}/a"),
            (r"É:\..\b/c", "É:/../b/c"),
            ("", ""),
        ] {
            assert_eq!(from_windows(path), name);
        }
    }
}
