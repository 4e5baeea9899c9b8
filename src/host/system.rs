//! The host that grants everything the process itself may do.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use super::pipes::Unsignalled;
use super::process::SystemProcess;
use super::terminal::{Keyboard, StandardInput, StandardOutput};
use super::{
    Access, File, Host, Launch, Launched, Metadata, OpenMode, Process, Standard, Terminal, Zone,
    path_name, platform, programs, zones,
};

pub struct SystemHost {
    started: Instant,
    /// `None` until the engine moves away from the process's directory.
    directory: Option<PathBuf>,
    /// Variables set or removed, over those of the process.
    environment: BTreeMap<String, Option<String>>,
    time_zone: OnceCell<Option<jiff::tz::TimeZone>>,
    temporaries: Vec<PathBuf>,
    /// A scratch folder, and the root that it stands for: what it lacks is read from the real place.
    overlay: Option<(PathBuf, PathBuf)>,
    terminal: Option<Terminal>,
}

impl Default for SystemHost {
    fn default() -> SystemHost {
        SystemHost::new()
    }
}

impl SystemHost {
    pub fn new() -> SystemHost {
        SystemHost {
            started: Instant::now(),
            directory: None,
            environment: BTreeMap::new(),
            time_zone: OnceCell::new(),
            temporaries: Vec::new(),
            overlay: None,
            terminal: None,
        }
    }

    /// A host that sees the files around `folder` by relative paths, but writes under `scratch`.
    pub fn over(folder: &Path, scratch: &Path) -> io::Result<SystemHost> {
        let (folder, scratch) = (canonical(folder)?, canonical(scratch)?);
        let root = folder.ancestors().last().unwrap_or(&folder).to_owned();
        let below_root = folder.components().filter(|part| matches!(part, Component::Normal(_)));
        let directory = scratch.join(below_root.collect::<PathBuf>());
        fs::create_dir_all(&directory)?;
        let mut host = SystemHost::new();
        (host.directory, host.overlay) = (Some(directory), Some((scratch, root)));
        Ok(host)
    }

    /// The terminal, if all three standard streams are one. Ask before the standard streams are taken.
    pub fn terminal(&mut self) -> Option<Terminal> {
        let streams = [Standard::Input, Standard::Output, Standard::Error];
        self.terminal = streams.into_iter().all(|it| self.is_terminal(it)).then(Terminal::default);
        self.terminal.clone()
    }

    fn resolve_to_read(&self, path: &Path) -> PathBuf {
        let path = self.resolve(path);
        let Some((scratch, root)) = &self.overlay else { return path };
        match path.strip_prefix(scratch) {
            Ok(real) if !path.exists() => root.join(real),
            _ => path,
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        match &self.directory {
            Some(directory) if !path.as_os_str().is_empty() => directory.join(path),
            _ => path.to_owned(),
        }
    }

    /// Gives a command this host's directory and environment.
    fn prepared(&self, mut command: Command) -> Command {
        self.terminal.iter().for_each(Terminal::clear_status);
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

impl Drop for SystemHost {
    fn drop(&mut self) {
        for path in &self.temporaries {
            // The program may never have made the file, or may have removed it.
            let _ = fs::remove_file(path);
        }
    }
}

fn canonical(path: &Path) -> io::Result<PathBuf> {
    let found = fs::canonicalize(path)?;
    // Windows gives a form in which `/` and `..` mean nothing.
    Ok(if cfg!(windows) { path_name(found).into() } else { found })
}

/// Windows does not tell upper case from lower in the name of a variable.
fn variable_key(name: &str) -> String {
    if cfg!(windows) { name.to_uppercase() } else { name.to_owned() }
}

fn seconds_since_1970(time: SystemTime) -> f64 {
    match time.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(after) => after.as_secs_f64(),
        Err(before) => -before.duration().as_secs_f64(),
    }
}

impl File for fs::File {
    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.set_len(length)
    }

    fn try_lock(&mut self, is_exclusive: bool) -> io::Result<bool> {
        platform::try_lock(self, is_exclusive)
    }
}

impl Host for SystemHost {
    fn monotonic(&self) -> Duration {
        self.started.elapsed()
    }

    fn clock(&self) -> Box<dyn Fn() -> Duration + Send> {
        let started = self.started;
        Box::new(move || started.elapsed())
    }

    fn wall_time(&self) -> f64 {
        seconds_since_1970(SystemTime::now())
    }

    fn cpu_time(&self) -> Duration {
        platform::thread_time().unwrap_or_else(|| self.monotonic())
    }

    fn process_cpu_time(&self) -> Duration {
        platform::process_time().unwrap_or_else(|| self.monotonic())
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }

    fn entropy(&self) -> u64 {
        RandomState::new().hash_one(SystemTime::now())
    }

    fn standard_input(&self) -> Box<dyn Read + Send> {
        Box::new(StandardInput::new(self.terminal.clone()))
    }

    fn standard_output(&self) -> Box<dyn Write + Send> {
        Box::new(StandardOutput(Unsignalled(io::stdout()), self.terminal.clone()))
    }

    fn standard_error(&self) -> Box<dyn Write + Send> {
        Box::new(StandardOutput(Unsignalled(io::stderr()), self.terminal.clone()))
    }

    fn is_terminal(&self, stream: Standard) -> bool {
        match stream {
            Standard::Input => platform::input_is_terminal(),
            Standard::Output => io::stdout().is_terminal(),
            Standard::Error => io::stderr().is_terminal(),
        }
    }

    fn terminal_size(&self) -> Option<(u16, u16)> {
        platform::terminal_size()
    }

    fn keyboard(&self) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(Keyboard::new(self.terminal.clone())?))
    }

    fn zone_at(&self, seconds_since_1970: i64) -> Option<Zone> {
        let rules = self.time_zone.get_or_init(|| zones::rules(self.env("TZ").as_deref()));
        Some(zones::zone_at(rules.as_ref()?, seconds_since_1970))
    }

    fn writes_crlf(&self) -> bool {
        cfg!(windows)
    }

    fn may_halt(&self) -> bool {
        true
    }

    fn process_id(&self) -> u32 {
        std::process::id()
    }

    fn open(&self, path: &Path, mode: OpenMode) -> io::Result<Box<dyn File>> {
        self.open_with_permissions(
            path,
            mode,
            if mode == OpenMode::CreateNew { 0o600 } else { 0o666 },
        )
    }

    fn open_with_permissions(
        &self,
        path: &Path,
        mode: OpenMode,
        permissions: u32,
    ) -> io::Result<Box<dyn File>> {
        let mut options = fs::OpenOptions::new();
        // SWI-Prolog for Windows knows both names. The device cannot be created or truncated.
        if cfg!(windows)
            && ["nul", "/dev/null"].iter().any(|it| path.as_os_str().eq_ignore_ascii_case(it))
        {
            return Ok(Box::new(options.read(true).write(true).open("NUL")?));
        }
        platform::set_permissions(&mut options, permissions);
        match mode {
            OpenMode::Read => options.read(true),
            OpenMode::Write => options.write(true).create(true).truncate(true),
            // Windows locks only a file that can be read or overwritten.
            OpenMode::Append => options.append(true).read(cfg!(windows)).create(true),
            OpenMode::Update => options.write(true).create(true),
            OpenMode::CreateNew => options.write(true).create_new(true),
        };
        let path =
            if mode == OpenMode::Read { self.resolve_to_read(path) } else { self.resolve(path) };
        let file = options.open(path)?;
        let may_be_pipe = !file.metadata().is_ok_and(|found| found.is_file());
        Ok(if may_be_pipe { Box::new(Unsignalled(file)) } else { Box::new(file) })
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let found = fs::metadata(self.resolve_to_read(path))?;
        Ok(Metadata {
            is_dir: found.is_dir(),
            is_file: found.is_file(),
            size: found.len(),
            modified: seconds_since_1970(found.modified()?),
        })
    }

    fn may_access(&self, path: &Path, access: Access) -> bool {
        platform::may_access(&self.resolve_to_read(path), access)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        canonical(&self.resolve_to_read(path))
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(self.resolve(path))
    }

    fn list_directory(&self, path: &Path) -> io::Result<Vec<String>> {
        let mut names = fs::read_dir(self.resolve_to_read(path))?
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect::<io::Result<Vec<_>>>()?;
        names.sort();
        Ok(names)
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(self.resolve(path))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(self.resolve(from), self.resolve(to))
    }

    fn link(&self, target: &Path, link: &Path, is_symbolic: bool) -> io::Result<()> {
        match is_symbolic {
            true => platform::symlink(target, &self.resolve(link)),
            false => fs::hard_link(self.resolve(target), self.resolve(link)),
        }
    }

    fn change_permissions(&self, path: &Path, cleared: u32, set: u32) -> io::Result<()> {
        platform::change_permissions(&self.resolve(path), cleared, set)
    }

    fn swap_file_times(&self, path: &Path, new: [Option<f64>; 2]) -> io::Result<[f64; 2]> {
        let moment = |seconds: f64| {
            let since = Duration::try_from_secs_f64(seconds).ok();
            let moment = since.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since));
            moment.ok_or(io::ErrorKind::InvalidInput)
        };
        let (path, mut times) = (self.resolve(path), fs::FileTimes::new());
        let old = fs::metadata(&path)?;
        if let Some(seconds) = new[0] {
            times = times.set_accessed(moment(seconds)?);
        }
        if let Some(seconds) = new[1] {
            times = times.set_modified(moment(seconds)?);
        }
        if new != [None; 2] {
            platform::open_for_times(&path)?.set_times(times)?;
        }
        let since_1970 = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH);
        Ok([old.accessed()?, old.modified()?]
            .map(|it| since_1970(it).unwrap_or_default().as_secs_f64()))
    }

    fn make_directory(&self, path: &Path) -> io::Result<()> {
        fs::create_dir(self.resolve(path))
    }

    fn remove_directory(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir(self.resolve(path))
    }

    fn current_directory(&self) -> PathBuf {
        self.directory.clone().or_else(|| std::env::current_dir().ok()).unwrap_or(".".into())
    }

    fn change_directory(&mut self, path: &Path) -> io::Result<()> {
        let directory = self.canonical(path)?;
        if !directory.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        // A network drive keeps its letter, without which `cmd` refuses to work there.
        let keeps_drive =
            cfg!(windows) && directory.as_os_str().as_encoded_bytes().starts_with(b"//");
        self.directory = Some(if keeps_drive {
            std::path::absolute(self.resolve_to_read(path))?
        } else {
            directory
        });
        Ok(())
    }

    fn temporary_path(&mut self, stem: &str, extension: &str) -> io::Result<PathBuf> {
        let dot = if extension.is_empty() { "" } else { "." };
        let name = format!("hornbill_{stem}_{:016x}{dot}{extension}", self.entropy());
        let path = std::env::temp_dir().join(name);
        self.temporaries.push(path.clone());
        Ok(path)
    }

    fn env(&self, name: &str) -> Option<String> {
        match self.environment.get(&variable_key(name)) {
            Some(value) => value.clone(),
            None => Some(std::env::var_os(name)?.to_string_lossy().into_owned()),
        }
    }

    fn set_env(&mut self, name: &str, value: Option<&str>) -> io::Result<()> {
        if name.is_empty() || name.contains(['=', '\0']) || value.is_some_and(|v| v.contains('\0'))
        {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let name = variable_key(name);
        if name == "TZ" {
            self.time_zone.take();
        }
        self.environment.insert(name, value.map(str::to_owned));
        Ok(())
    }

    fn launch(&self, launch: &Launch) -> io::Result<Launched> {
        let program = self.resolve_to_read(&launch.program);
        // This gives backslashes. `cmd` would take a slash in its own name for an option.
        let program = if cfg!(windows) { std::path::absolute(program)? } else { program };
        let mut command = self.prepared(Command::new(program));
        if let Some(directory) = &launch.directory {
            command.current_dir(self.resolve_to_read(directory));
        }
        programs::launch(command, launch, self.terminal.clone())
    }

    fn signal(&self, process: i32, signal: &str, whole_group: bool) -> io::Result<()> {
        platform::send_signal(process, signal, whole_group)
    }

    fn start(&self, line: &str, piped: Option<Standard>) -> io::Result<Box<dyn Process>> {
        let mut command = self.prepared(platform::shell(line));
        match piped {
            Some(Standard::Input) => command.stdin(Stdio::piped()),
            Some(_) => command.stdout(Stdio::piped()),
            None => &mut command,
        };
        Ok(Box::new(SystemProcess::new(command.spawn()?, self.terminal.clone())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directory_and_environment_belong_to_one_host() {
        let (mut moved, other) = (SystemHost::new(), SystemHost::new());
        moved.change_directory(Path::new("src")).unwrap();
        moved.set_env("HORNBILL_HOST_TEST", Some("set")).unwrap();
        assert!(moved.metadata(Path::new("lib.rs")).is_ok());
        assert!(other.metadata(Path::new("lib.rs")).is_err());
        assert_eq!(moved.env("HORNBILL_HOST_TEST").as_deref(), Some("set"));
        assert_eq!(other.env("HORNBILL_HOST_TEST"), None);
    }

    #[test]
    fn scratch_files_go_with_the_host() {
        let mut host = SystemHost::new();
        let path = host.temporary_path("test", "txt").unwrap();
        host.open(&path, OpenMode::CreateNew).unwrap();
        assert!(path.exists());
        drop(host);
        assert!(!path.exists());
    }
}
