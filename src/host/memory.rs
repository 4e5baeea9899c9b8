//! A host that keeps its files in memory and reaches nothing outside: no disk, shell or environment.
//!
//! It is also repeatable. Its seeds are a fixed series, and its clock is simulated: that moves on by
//! one [`TICK`] whenever the engine looks at it. The engine does so after each fixed amount of work,
//! so a time limit falls at the same point of a program, however fast or busy the machine is.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Access, CpuClock, File, Host, Metadata, OpenMode};

/// About how long the work between two looks at the clock takes.
const TICK: Duration = Duration::from_micros(250);
/// The simulated clock starts at the first second of 2025, UTC.
const EPOCH: f64 = 1_735_689_600.0;
/// What a file or a folder counts for, besides its name and its content.
const ENTRY_BYTES: u64 = 256;
const TEMPORARY: &str = "/tmp";

/// A file's bytes. Many hosts can start from the same ones: a write makes a copy.
pub type Content = Arc<Vec<u8>>;

#[derive(Clone)]
enum Entry {
    Folder,
    File(Arc<Mutex<Content>>),
}

#[derive(Default)]
struct Shared {
    /// By absolute path, without `.` and `..`.
    entries: Mutex<BTreeMap<PathBuf, Entry>>,
    directory: Mutex<PathBuf>,
    /// The bytes that may still be written. Removing a file gives none back.
    room: AtomicU64,
    has_overflowed: AtomicBool,
    may_halt: AtomicBool,
    nanoseconds: AtomicU64,
    seeds: AtomicU64,
}

/// A clone is another handle on the same files and clock.
#[derive(Clone)]
pub struct MemoryHost(Arc<Shared>);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn not_found() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "No such file or directory")
}

impl MemoryHost {
    /// A host that stands in the absolute folder `directory`, and lets programs write `room` bytes.
    pub fn new(directory: &Path, room: u64) -> MemoryHost {
        let directory = Mutex::new(directory.to_owned());
        let host =
            MemoryHost(Arc::new(Shared { directory, room: room.into(), ..Shared::default() }));
        host.add_folders(&host.current_directory());
        host.add_folders(Path::new(TEMPORARY));
        host
    }

    /// Adds or replaces a file, with the folders above it. This takes none of the room.
    pub fn add_file(&self, path: &Path, content: Content) {
        let path = self.resolve(path);
        path.parent().inspect(|folder| self.add_folders(folder));
        locked(&self.0.entries).insert(path, Entry::File(Arc::new(content.into())));
    }

    fn add_folders(&self, path: &Path) {
        locked(&self.0.entries).extend(path.ancestors().map(|it| (it.to_owned(), Entry::Folder)));
    }

    /// Lets programs write until all files together take this many bytes.
    pub fn allow_up_to(&self, bytes: u64) {
        let size = |(path, entry): (&PathBuf, &Entry)| {
            let content = if let Entry::File(it) = entry { locked(it).len() } else { 0 };
            ENTRY_BYTES + (path.as_os_str().len() + content) as u64
        };
        let taken = locked(&self.0.entries).iter().map(size).sum();
        self.0.room.store(bytes.saturating_sub(taken), Relaxed);
    }

    /// Lets `halt/1` end a query. Until then it raises an error.
    pub fn allow_halt(&self) {
        self.0.may_halt.store(true, Relaxed);
    }

    /// Whether a write has been refused for lack of room.
    pub fn has_overflowed(&self) -> bool {
        self.0.has_overflowed.load(Relaxed)
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.0.nanoseconds.load(Relaxed))
    }

    fn take_room(&self, bytes: u64) -> io::Result<()> {
        let left = self.0.room.load(Relaxed).checked_sub(bytes).ok_or_else(|| {
            self.0.has_overflowed.store(true, Relaxed);
            io::Error::new(ErrorKind::StorageFull, "No space left on device")
        })?;
        self.0.room.store(left, Relaxed);
        Ok(())
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        let mut whole = self.current_directory();
        for component in path.components() {
            match component {
                Component::ParentDir => _ = whole.pop(),
                Component::CurDir => {}
                component => whole.push(component),
            }
        }
        whole
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let path = Some(path).filter(|it| !it.as_os_str().is_empty()).map(|it| self.resolve(it));
        path.and_then(|path| locked(&self.0.entries).get(&path).cloned()).ok_or_else(not_found)
    }

    fn file(&self, path: &Path) -> io::Result<Arc<Mutex<Content>>> {
        match self.entry(path)? {
            Entry::File(content) => Ok(content),
            Entry::Folder => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn folder(&self, path: &Path) -> io::Result<PathBuf> {
        match self.entry(path)? {
            Entry::Folder => Ok(self.resolve(path)),
            Entry::File(_) => Err(ErrorKind::NotADirectory.into()),
        }
    }

    /// Puts an entry into a folder that exists.
    fn insert(&self, path: &Path, entry: Entry) -> io::Result<()> {
        let path = self.resolve(path);
        self.folder(path.parent().ok_or_else(not_found)?)?;
        self.take_room(ENTRY_BYTES + path.as_os_str().len() as u64)?;
        locked(&self.0.entries).insert(path, entry);
        Ok(())
    }
}

impl Host for MemoryHost {
    fn monotonic(&self) -> Duration {
        self.sleep(TICK);
        self.now()
    }

    fn clock(&self) -> Box<dyn Fn() -> Duration + Send> {
        let host = self.clone();
        Box::new(move || host.monotonic())
    }

    fn wall_time(&self) -> f64 {
        EPOCH + self.now().as_secs_f64()
    }

    fn cpu_time(&self) -> Duration {
        self.now()
    }

    /// A plain function cannot reach this host's clock, so for arithmetic time stands still.
    fn cpu_clock(&self) -> CpuClock {
        || Some(Duration::ZERO)
    }

    fn process_cpu_time(&self) -> Duration {
        self.now()
    }

    /// Moves the clock on, without waiting.
    fn sleep(&self, duration: Duration) {
        let then = self.now().saturating_add(duration).as_nanos();
        self.0.nanoseconds.store(then.try_into().unwrap_or(u64::MAX), Relaxed);
    }

    fn entropy(&self) -> u64 {
        /// Odd, so that its multiples all differ.
        const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
        self.0.seeds.fetch_add(STEP, Relaxed).wrapping_add(STEP)
    }

    fn standard_input(&self) -> Box<dyn Read + Send> {
        Box::new(NoInput(self.clone()))
    }

    fn standard_output(&self) -> Box<dyn Write + Send> {
        Box::new(io::sink())
    }

    fn standard_error(&self) -> Box<dyn Write + Send> {
        Box::new(io::sink())
    }

    fn may_halt(&self) -> bool {
        self.0.may_halt.load(Relaxed)
    }

    fn open(&self, path: &Path, mode: OpenMode) -> io::Result<Box<dyn File>> {
        match (self.entry(path), mode) {
            (Ok(_), OpenMode::CreateNew) => return Err(ErrorKind::AlreadyExists.into()),
            (Err(error), _) if mode == OpenMode::Read || path.as_os_str().is_empty() => {
                return Err(error);
            }
            (Err(_), _) => self.insert(path, Entry::File(Arc::default()))?,
            (Ok(_), _) => {}
        }
        let content = self.file(path)?;
        if mode == OpenMode::Write {
            *locked(&content) = Content::default();
        }
        Ok(Box::new(OpenFile { host: self.clone(), content, mode, position: 0 }))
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
        let (is_file, size) = match self.entry(path)? {
            Entry::File(content) => (true, locked(&content).len() as u64),
            Entry::Folder => (false, 0),
        };
        Ok(Metadata { is_dir: !is_file, is_file, size, modified: EPOCH })
    }

    fn may_access(&self, path: &Path, access: Access) -> bool {
        self.metadata(path).is_ok_and(|found| found.is_dir || access != Access::Execute)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        self.entry(path).map(|_| self.resolve(path))
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.entry(path).and(Err(ErrorKind::InvalidInput.into()))
    }

    fn list_directory(&self, path: &Path) -> io::Result<Vec<String>> {
        let (folder, entries) = (self.folder(path)?, locked(&self.0.entries));
        let paths = entries.range(folder.clone()..).map(|(path, _)| path);
        let below = paths.take_while(|path| path.starts_with(&folder));
        let names =
            below.filter(|path| path.parent() == Some(&folder)).flat_map(|it| it.file_name());
        Ok(names.map(|name| name.to_string_lossy().into_owned()).collect())
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        self.file(path)?;
        let path = self.resolve(path);
        locked(&self.0.entries).remove(&path);
        Ok(())
    }

    /// Only a file can be renamed.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let content = self.file(from)?;
        if self.folder(to).is_ok() {
            return Err(ErrorKind::IsADirectory.into());
        }
        if self.resolve(from) == self.resolve(to) {
            return Ok(());
        }
        self.insert(to, Entry::File(content))?;
        self.remove_file(from)
    }

    fn make_directory(&self, path: &Path) -> io::Result<()> {
        match self.entry(path) {
            Ok(_) => Err(ErrorKind::AlreadyExists.into()),
            Err(_) => self.insert(path, Entry::Folder),
        }
    }

    fn remove_directory(&self, path: &Path) -> io::Result<()> {
        if !self.list_directory(path)?.is_empty() {
            return Err(ErrorKind::DirectoryNotEmpty.into());
        }
        let path = self.resolve(path);
        locked(&self.0.entries).remove(&path);
        Ok(())
    }

    fn current_directory(&self) -> PathBuf {
        locked(&self.0.directory).clone()
    }

    fn change_directory(&mut self, path: &Path) -> io::Result<()> {
        let folder = self.folder(path)?;
        *locked(&self.0.directory) = folder;
        Ok(())
    }

    fn temporary_path(&mut self, stem: &str, extension: &str) -> io::Result<PathBuf> {
        let dot = if extension.is_empty() { "" } else { "." };
        let name = format!("hornbill_{stem}_{:016x}{dot}{extension}", self.entropy());
        Ok(Path::new(TEMPORARY).join(name))
    }
}

/// Standard input, which is empty. Reading it takes time, so that a menu that asks for ever soon
/// meets the time limit.
struct NoInput(MemoryHost);

impl Read for NoInput {
    fn read(&mut self, _buffer: &mut [u8]) -> io::Result<usize> {
        self.0.sleep(TICK);
        Ok(0)
    }
}

struct OpenFile {
    host: MemoryHost,
    content: Arc<Mutex<Content>>,
    mode: OpenMode,
    position: u64,
}

impl OpenFile {
    /// Runs `operation` on the bytes as they are now, from this file's position.
    fn with_cursor<T>(&mut self, operation: impl FnOnce(&mut io::Cursor<&[u8]>) -> T) -> T {
        let content = locked(&self.content);
        let mut cursor = io::Cursor::new(&content[..]);
        cursor.set_position(self.position);
        let result = operation(&mut cursor);
        self.position = cursor.position();
        result
    }
}

impl Read for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.with_cursor(|cursor| cursor.read(buffer))
    }
}

impl Seek for OpenFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.with_cursor(|cursor| cursor.seek(to))
    }
}

impl Write for OpenFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut content = locked(&self.content);
        let length = content.len() as u64;
        let start = if self.mode == OpenMode::Append { length } else { self.position };
        let end = start.saturating_add(bytes.len() as u64);
        self.host.take_room(end.saturating_sub(length))?;
        let mut cursor = io::Cursor::new(Arc::make_mut(&mut content));
        cursor.set_position(start);
        self.position = end;
        cursor.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl File for OpenFile {
    fn truncate(&mut self, length: u64) -> io::Result<()> {
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        Arc::make_mut(&mut locked(&self.content)).truncate(length);
        Ok(())
    }

    fn try_lock(&mut self, _is_exclusive: bool) -> io::Result<bool> {
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(host: &MemoryHost, path: &str) -> io::Result<String> {
        io::read_to_string(host.open(Path::new(path), OpenMode::Read)?)
    }

    #[test]
    fn a_write_reaches_neither_the_disk_nor_another_host() {
        let given = Content::new(b"one".to_vec());
        let hosts = [0, 1].map(|_| MemoryHost::new(Path::new("/work"), 1000));
        hosts.iter().for_each(|host| host.add_file(Path::new("a/b.txt"), given.clone()));
        hosts[0].open(Path::new("a/b.txt"), OpenMode::Append).unwrap().write_all(b"!").unwrap();
        assert_eq!(read(&hosts[0], "../../work/a/./b.txt").unwrap(), "one!");
        assert_eq!(read(&hosts[1], "a/b.txt").unwrap(), "one");
        assert_eq!(hosts[0].list_directory(Path::new("/")).unwrap(), ["tmp", "work"]);
        assert!(read(&hosts[0], concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).is_err());
        assert!(hosts[0].open(Path::new("no/folder.txt"), OpenMode::Write).is_err());
    }

    #[test]
    fn a_gap_in_a_file_takes_room_too() {
        let host = MemoryHost::new(Path::new("/"), 1000);
        let mut file = host.open(Path::new("a"), OpenMode::Write).unwrap();
        file.seek(SeekFrom::Start(1 << 40)).unwrap();
        assert!(file.write_all(b"x").is_err() && host.has_overflowed());
    }
}
