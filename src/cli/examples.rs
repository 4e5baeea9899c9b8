//! `hornbill examples`: the programs that the binary carries.

use hornbill::tooling::path_name;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// Each file under `programs/`, by its path from there.
const PROGRAMS: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// The first sentence of a program's first block comment.
fn summary(program: &[u8]) -> String {
    let text = String::from_utf8_lossy(program);
    let comment = text.split_once("/*").map_or("", |(_, comment)| comment);
    let title = comment.trim_start_matches("* <module>").split(['.', '\n']).next();
    title.unwrap_or_default().trim().to_owned()
}

pub fn examples(folder: Option<&Path>) -> Result<i32> {
    let mut out = io::stdout().lock();
    let Some(folder) = folder else {
        for (name, program) in PROGRAMS.iter().filter(|(name, _)| !name.contains('/')) {
            writeln!(out, "{name:18} {}", summary(program))?;
        }
        writeln!(out, "{:18} A spec and a small class, for `hornbill grade`", "grading/")?;
        writeln!(out, "\n`hornbill examples DIR` writes them into DIR.")?;
        return Ok(0);
    };
    let mut written = 0;
    for (name, program) in PROGRAMS {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).with_context(|| format!("cannot make {}", path_name(parent)))?;
        match File::create_new(&path).and_then(|mut file| file.write_all(program)) {
            Ok(()) => written += 1,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                writeln!(out, "kept {}, which exists already", path_name(&path))?;
            }
            Err(error) => return Err(error).context(format!("cannot write {}", path_name(&path))),
        }
    }
    writeln!(out, "wrote {written} files into {}", folder.display())?;
    Ok(0)
}
