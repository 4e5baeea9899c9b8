//! Finds the submissions of a class, and names their students.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Options;
use super::files::{self, Files, Member, is_clutter, is_program, name_text};
use crate::cli::arguments::has_extension;

/// Leaves room, within what file systems allow, for a number and an extension.
const MAX_NAME_BYTES: usize = 200;

pub struct Submission {
    /// No other student's feedback would go to the same file.
    pub student: String,
    /// The name of the file or folder that was handed in.
    pub handed_in: String,
    source: Source,
}

enum Source {
    Disk(PathBuf),
    /// A part of an archive of the whole class.
    Archive(PathBuf, Vec<Member>),
}

impl Submission {
    fn new(handed_in: String, is_folder: bool, source: Source) -> Submission {
        let mut name = PathBuf::from(&handed_in);
        if !is_folder {
            let has_two_extensions = has_extension(&name, &["txt"]) && is_program(&name);
            for _ in 0..=usize::from(has_two_extensions) {
                name.set_extension("");
            }
        }
        Submission { student: name.to_string_lossy().into_owned(), handed_in, source }
    }

    fn on_disk(path: PathBuf) -> Submission {
        let name = name_text(path.file_name().unwrap_or(path.as_os_str()));
        Submission::new(name, path.is_dir(), Source::Disk(path))
    }

    pub fn read(&self) -> Result<Files> {
        let mut files = Files::default();
        match &self.source {
            Source::Disk(path) => files.add_path(path, Path::new(&self.handed_in))?,
            Source::Archive(path, members) => {
                files.add_members(&mut files::open_archive(path)?, members, Path::new(""))?;
            }
        }
        Ok(files)
    }
}

/// The name of a student's feedback, which any file system accepts.
pub fn feedback_name(student: &str) -> String {
    let name = student.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
    let prefix = if cfg!(windows) && is_device(&name) { "_" } else { "" };
    format!("{prefix}{name}.txt")
}

/// Windows takes these names for devices, whatever extension follows.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port = stem.starts_with("com") || stem.starts_with("lpt");
    matches!(&*stem, "con" | "prn" | "aux" | "nul")
        || is_port && matches!(stem.as_bytes(), [_, _, _, b'0'..=b'9'])
}

/// The submissions, in the order of the students' names.
pub fn find(options: &Options) -> Result<Vec<Submission>> {
    let shown = options.submissions.display();
    let mut class = list(options).with_context(|| format!("cannot read {shown}"))?;
    ensure!(!class.is_empty(), "{shown} holds no submission");
    class.sort_by_cached_key(|it| (it.student.to_lowercase(), it.handed_in.clone()));
    // Some file systems do not tell upper case from lower.
    let key = |student: &str| feedback_name(student).to_lowercase();
    let given: BTreeSet<String> = class.iter().map(|it| key(&it.student)).collect();
    let mut taken = BTreeSet::new();
    for Submission { student, handed_in, .. } in &mut class {
        student.truncate(student.floor_char_boundary(MAX_NAME_BYTES));
        if !taken.insert(key(student)) {
            let mut others = (2..).map(|number| format!("{student} ({number})"));
            let is_free = |name: &String| !given.contains(&key(name)) && taken.insert(key(name));
            let other = others.find(is_free).unwrap_or_default();
            print_error!(
                "warning: two submissions are named {student:?}; {handed_in:?} is {other:?}"
            );
            *student = other;
        }
    }
    Ok(class)
}

fn list(options: &Options) -> Result<Vec<Submission>> {
    let path = fs::canonicalize(&options.submissions)?;
    if options.single || path.is_file() && !has_extension(&path, &["zip"]) {
        return Ok(vec![Submission::on_disk(path)]);
    } else if path.is_file() {
        return list_archive(&path);
    }
    let own: Vec<PathBuf> =
        [&options.spec, &options.out].into_iter().flat_map(fs::canonicalize).collect();
    let mut class = Vec::new();
    for entry in fs::read_dir(&path)? {
        let entry = entry?;
        let is_spec = has_extension(&entry.path(), &["qa"]);
        let is_teachers = is_spec || own.iter().any(|it| it.starts_with(entry.path()));
        if !is_teachers && !is_clutter(&name_text(&entry.file_name())) {
            class.push(Submission::on_disk(entry.path()));
        }
    }
    Ok(class)
}

fn list_archive(path: &Path) -> Result<Vec<Submission>> {
    let mut members = files::members(&mut files::open_archive(path)?)?;
    for stray in members.extract_if(.., |it| it.parts[0] == "..") {
        print_error!(
            "warning: {:?} was left out: its path leaves the archive",
            stray.parts.join("/")
        );
    }
    // An archive of the folder of submissions has that folder at its top.
    let top = members.first().map(|it| it.parts[0].clone());
    if members
        .iter()
        .all(|it| it.parts.len() > 1 && it.parts[1] != ".." && it.parts.first() == top.as_ref())
    {
        members.iter_mut().for_each(|it| _ = it.parts.remove(0));
    }
    let mut groups = BTreeMap::<(String, bool), Vec<Member>>::new();
    for member in members {
        groups.entry((member.parts[0].clone(), member.parts.len() > 1)).or_default().push(member);
    }
    let submission = |((name, is_folder), members)| {
        Submission::new(name, is_folder, Source::Archive(path.to_owned(), members))
    };
    Ok(groups.into_iter().map(submission).collect())
}
