//! Files and directories, as the host shows them.

use std::io;
use std::path::Path;

use super::file_names::split;
use super::{FileName, choice, strict_text, system_error};
use crate::builtins::Argument;
use crate::error::{Error, Result};
use crate::host::{Access, Metadata, path_name};
use crate::machine::Machine;
use crate::term::Term;

#[derive(Clone, Copy)]
enum Wanted {
    Nothing,
    Existence,
    Search,
    Permission(Access),
}

const ACCESS_MODES: &[(&str, Wanted)] = &[
    ("none", Wanted::Nothing),
    ("exist", Wanted::Existence),
    ("search", Wanted::Search),
    ("read", Wanted::Permission(Access::Read)),
    ("write", Wanted::Permission(Access::Write)),
    ("append", Wanted::Permission(Access::Write)),
    ("update", Wanted::Permission(Access::Write)),
    ("execute", Wanted::Permission(Access::Execute)),
];

fn metadata(m: &Machine, file: &FileName) -> Result<Metadata> {
    m.env.host.metadata(file.path()).map_err(|error| file.error("access", "file", &error))
}

builtins! {
    /// exists_file(+File) is semidet.
    /// File exists and is a regular file.
    fn exists_file(m: &mut Machine, file: FileName) -> Result<bool> {
        Ok(m.env.host.metadata(file.path()).is_ok_and(|found| found.is_file))
    }

    /// exists_directory(+Directory) is semidet.
    /// Directory exists and is a directory.
    fn exists_directory(m: &mut Machine, directory: FileName) -> Result<bool> {
        Ok(m.env.host.metadata(directory.path()).is_ok_and(|found| found.is_dir))
    }

    /// access_file(+File, +Mode) is semidet.
    /// File allows read, write, append, execute or search; or it exists (exist); or always (none).
    /// A missing file can be written if its directory can.
    fn access_file(m: &mut Machine, file: FileName, mode: Term) -> Result<bool> {
        let found = m.env.host.metadata(file.path());
        Ok(match choice(m, mode, "io_mode", ACCESS_MODES)? {
            Wanted::Nothing => true,
            Wanted::Existence => found.is_ok(),
            Wanted::Search => {
                found.is_ok_and(|it| it.is_dir) && m.env.host.may_access(file.path(), Access::Execute)
            }
            Wanted::Permission(Access::Write) if found.is_err() => {
                m.env.host.may_access(Path::new(split(&file.text).0), Access::Write)
            }
            Wanted::Permission(access) => m.env.host.may_access(file.path(), access),
        })
    }

    /// size_file(+File, -Bytes) is det.
    /// File has this size.
    fn size_file(m: &mut Machine, file: FileName, bytes: Term) -> Result<bool> {
        let size = m.exec.heap.integer(metadata(m, &file)?.size as i64);
        m.unify(bytes, size)
    }

    /// time_file(+File, -Stamp) is det.
    /// File was last changed at Stamp, in seconds since 1970.
    fn time_file(m: &mut Machine, file: FileName, stamp: Term) -> Result<bool> {
        let modified = m.exec.heap.float(metadata(m, &file)?.modified);
        m.unify(stamp, modified)
    }

    /// same_file(+File1, +File2) is semidet.
    /// The two names are equal, or lead to the same place.
    fn same_file(m: &mut Machine, one: FileName, other: FileName) -> Result<bool> {
        let places = (m.env.host.canonical(one.path()), m.env.host.canonical(other.path()));
        Ok(one.text == other.text || matches!(places, (Ok(here), Ok(there)) if here == there))
    }

    /// read_link(+File, -Link, -Target) is semidet.
    /// File is a symbolic link that holds Link and leads, in the end, to Target.
    fn read_link(m: &mut Machine, file: FileName, link: Term, target: Term) -> Result<bool> {
        let Ok(held) = m.env.host.read_link(file.path()) else { return Ok(false) };
        let dangling = |_| file.path().with_file_name(&held);
        let end = m.env.host.canonical(file.path()).unwrap_or_else(dangling);
        Ok(m.unify_new_atom(link, &path_name(&held))?
            && m.unify_new_atom(target, &path_name(end))?)
    }

    /// delete_file(+File) is det.
    /// Removes File.
    fn delete_file(m: &mut Machine, file: FileName) -> Result<bool> {
        m.env.host.remove_file(file.path()).map_err(|error| file.error("delete", "file", &error))?;
        Ok(true)
    }

    /// rename_file(+Old, +New) is det.
    /// Gives a file or directory a new name, replacing any file of that name.
    fn rename_file(m: &mut Machine, old: FileName, new: FileName) -> Result<bool> {
        m.env.host.rename(old.path(), new.path()).map_err(|error| old.error("rename", "file", &error))?;
        Ok(true)
    }

    /// '$link_file'(+Target, +Link, +IsSymbolic) is det.
    /// Makes Link another name for Target.
    fn link_file(m: &mut Machine, target: FileName, link: FileName, is_symbolic: bool) -> Result<bool> {
        let made = m.env.host.link(target.path(), link.path(), is_symbolic);
        made.map(|()| true).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Error::permission("create", "file", link.term),
            _ => if is_symbolic { &link } else { &target }.error("link", "file", &error),
        })
    }

    /// '$change_permissions'(+File, +Cleared, +Set) is det.
    /// Clears and then sets permission bits of File.
    fn change_permissions(m: &mut Machine, file: FileName, cleared: i64, set: i64) -> Result<bool> {
        let [cleared, set] = [cleared, set].map(|bits| (bits & 0o7777) as u32);
        let changed = m.env.host.change_permissions(file.path(), cleared, set);
        changed.map(|()| true).map_err(|error| file.error("chmod", "file", &error))
    }

    /// '$swap_file_times'(+File, -Old, ?Accessed, ?Modified) is det.
    /// Old is [Accessed, Modified] as they were. Those of the two that are floats are set.
    fn swap_file_times(m: &mut Machine, file: FileName, old: Term, accessed: Term, modified: Term)
        -> Result<bool>
    {
        let times = m.env.host.swap_file_times(file.path(), [accessed, modified].map(|it| m.heap.as_float(it)));
        let times = times.map_err(|error| file.error("set_time", "file", &error))?.map(|it| m.heap.float(it));
        let times = m.heap.list(&times);
        m.unify(old, times)
    }

    /// make_directory(+Directory) is det.
    /// Creates Directory, whose parent must exist.
    fn make_directory(m: &mut Machine, directory: FileName) -> Result<bool> {
        let made = m.env.host.make_directory(directory.path());
        made.map(|()| true).map_err(|error| directory.error("create", "directory", &error))
    }

    /// delete_directory(+Directory) is det.
    /// Removes Directory, which must be empty.
    fn delete_directory(m: &mut Machine, directory: FileName) -> Result<bool> {
        let removed = m.env.host.remove_directory(directory.path());
        removed.map(|()| true).map_err(|error| directory.error("delete", "directory", &error))
    }

    /// directory_files(+Directory, -Names) is det.
    /// Names are the entries of Directory, `.` and `..` among them.
    fn directory_files(m: &mut Machine, directory: FileName, names: Term) -> Result<bool> {
        let entries = m.env.host.list_directory(directory.path()).map_err(|error| {
            let kind = if error.kind() == io::ErrorKind::NotFound { "file" } else { "directory" };
            directory.error("read", kind, &error)
        })?;
        let all = [".", ".."].into_iter().chain(entries.iter().map(String::as_str));
        let atoms: Vec<Term> = all.map(|name| m.heap.atom(name)).collect();
        let list = m.heap.list(&atoms);
        m.unify(names, list)
    }

    /// working_directory(-Old, +New) is det.
    /// Old is the working directory, with a final slash. Then changes to New.
    fn working_directory(m: &mut Machine, old: Term, new: Term) -> Result<bool> {
        let current = path_name(m.env.host.current_directory().join(""));
        if !m.unify_new_atom(old, &current)? {
            return Ok(false);
        }
        let new = FileName::take(m, m.heap.deref(new))?;
        Ok(new.text == current || new.text.is_empty() || chdir(m, new)?)
    }

    /// chdir(+Directory) is det.
    /// Changes the working directory.
    fn chdir(m: &mut Machine, directory: FileName) -> Result<bool> {
        let changed = m.env.host.change_directory(directory.path());
        changed.map(|()| true).map_err(|error| directory.error("chdir", "directory", &error))
    }

    /// tmp_file(+Base, -File) is det.
    /// File is an unused name for a scratch file, which is removed when Prolog ends.
    fn tmp_file(m: &mut Machine, base: Term, file: Term) -> Result<bool> {
        let stem = strict_text(m, base)?.replace(['/', '\\'], "_");
        let path = m.env.host.temporary_path(&stem, "");
        let path = path.map_err(|error| system_error("create", "file", base, &error))?;
        m.unify_new_atom(file, &path_name(path))
    }
}
