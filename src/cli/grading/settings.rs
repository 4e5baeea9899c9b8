//! The `% grade:` comments of a spec, which say how a query is marked.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use hornbill::tooling::toplevel::{Allowance, Forbidden, Trial};

use crate::cli::arguments::{seconds, size, stack_size};

/// Thousandths of a point, so that sums are exact.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Points(u64);

#[derive(Clone)]
pub struct Settings {
    pub name: Option<String>,
    pub points: Points,
    pub any_order: bool,
    pub first_answer: bool,
    pub checks_output: bool,
    pub is_hidden: bool,
    pub forbidden: Vec<Forbidden>,
    /// The submission's files to load. With none, all its programs are.
    pub load: Vec<String>,
    /// Files and folders beside the spec that the submission may read.
    pub data: Vec<String>,
    pub allowance: Allowance,
}

const KEYWORDS: [&str; 13] = [
    "points",
    "name",
    "any order",
    "first answer",
    "check output",
    "hidden",
    "forbid",
    "load",
    "data",
    "time",
    "inferences",
    "memory",
    "output",
];

impl Points {
    const PARTS: f64 = 1000.0;

    fn parse(text: &str) -> Option<Points> {
        let points = text.parse::<f64>().ok().filter(|it| (0.0..=1e6).contains(it))?;
        Some(Points((points * Points::PARTS).round() as u64))
    }

    pub fn value(self) -> f64 {
        self.0 as f64 / Points::PARTS
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.value().fmt(f)
    }
}

impl std::iter::Sum for Points {
    fn sum<I: Iterator<Item = Points>>(all: I) -> Points {
        Points(all.map(|it| it.0).sum())
    }
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            name: None,
            points: Points(Points::PARTS as u64),
            any_order: false,
            first_answer: false,
            checks_output: false,
            is_hidden: false,
            forbidden: Vec::new(),
            load: Vec::new(),
            data: Vec::new(),
            allowance: Allowance {
                time: Duration::from_secs(10),
                inferences: 50_000_000,
                memory: 256 << 20,
                output: 8 << 20,
            },
        }
    }
}

/// What follows `% grade:` in a line that is such a comment.
pub fn directive(line: &str) -> Option<&str> {
    let (word, rest) = line.strip_prefix('%')?.trim_start_matches('%').split_once(':')?;
    word.trim().eq_ignore_ascii_case("grade").then(|| rest.trim())
}

/// The keyword that a text starts with, and the rest.
fn keyword(text: &str) -> Option<(&'static str, &str)> {
    KEYWORDS.into_iter().find_map(|word| {
        let rest = text.strip_prefix(word)?;
        (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| (word, rest.trim()))
    })
}

impl Settings {
    /// Follows one comment. Commas part its settings, and also the items of a list.
    pub fn apply(&mut self, comment: &str, empty: &mut Trial) -> Result<()> {
        let mut found: Vec<(&str, Vec<&str>)> = Vec::new();
        for piece in comment.split(',').map(str::trim) {
            match (keyword(piece), found.last_mut()) {
                (Some((word, "")), _) => found.push((word, Vec::new())),
                (Some((word, first)), _) => found.push((word, vec![first])),
                (None, Some(("name" | "forbid" | "load" | "data", items))) => items.push(piece),
                (None, _) => bail!("unknown setting `{piece}`; there are {}", KEYWORDS.join(", ")),
            }
        }
        found.into_iter().try_for_each(|(word, items)| self.set(word, &items, empty))
    }

    fn set(&mut self, word: &str, items: &[&str], empty: &mut Trial) -> Result<()> {
        let switch = match word {
            "any order" => Some(&mut self.any_order),
            "first answer" => Some(&mut self.first_answer),
            "check output" => Some(&mut self.checks_output),
            "hidden" => Some(&mut self.is_hidden),
            _ => None,
        };
        if let Some(switch) = switch {
            ensure!(items.is_empty(), "`{word}` takes no value");
            *switch = true;
            return Ok(());
        }
        ensure!(!items.is_empty() && !items.contains(&""), "`{word}` lacks a value");
        let (text, allowance) = (items.join(", "), &mut self.allowance);
        let wrong = |why: &str| anyhow!("`{word} {text}`: {why}");
        let bytes = |size: i64| usize::try_from(size).unwrap_or(usize::MAX);
        let files = items.iter().map(|item| item.trim_matches(['"', '\'']).to_owned());
        match word {
            "name" => self.name = Some(text.clone()),
            "points" => {
                let points = Points::parse(&text);
                self.points = points.ok_or_else(|| wrong("expected a number, such as 2 or 0.5"))?;
            }
            "forbid" => {
                for item in items {
                    self.forbidden.extend(empty.forbidden(item).map_err(|why| anyhow!(why))?);
                }
            }
            "load" => self.load.extend(files),
            "data" => self.data.extend(files),
            "time" => allowance.time = seconds(&text).map_err(wrong)?,
            "inferences" => {
                let count = text.replace('_', "").parse().ok().filter(|&count| count > 0);
                allowance.inferences = count.ok_or_else(|| wrong("expected a positive integer"))?;
            }
            "memory" => allowance.memory = bytes(stack_size(&text).map_err(wrong)?),
            _ => allowance.output = bytes(size(&text).map_err(wrong)?),
        }
        Ok(())
    }
}
