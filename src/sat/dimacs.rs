//! DIMACS CNF text, and MiniSat's result files.
//!
//! Reading is as forgiving as published files require: comments anywhere, clauses that share or
//! span lines, no header or a wrong one, and the `%` line that ends SATLIB's files. A last clause
//! without its 0 is refused, as it is what a truncated file looks like.

use std::fmt::Write as _;
use std::io;

use nom::bytes::complete::tag;
use nom::character::complete::{space1, u64 as count};
use nom::combinator::all_consuming;
use nom::{IResult, Parser};

use super::{Cnf, Literal, MAX_VARIABLE, Solver};

/// Something wrong at a line of the text, counted from 1.
#[derive(Debug, PartialEq)]
pub struct Fault {
    /// Where it is.
    pub line: usize,
    /// What is wrong, as a phrase.
    pub cause: String,
}

#[derive(Debug)]
pub struct Problem {
    pub cnf: Cnf,
    /// Where the header disagrees with the clauses. The clauses count.
    pub warnings: Vec<Fault>,
}

struct Header {
    line: usize,
    variables: u64,
    clauses: u64,
}

pub fn read(text: &str) -> Result<Problem, Fault> {
    let mut cnf = Cnf::default();
    let mut header = None;
    let (mut clause, mut clause_line) = (Vec::new(), 0);
    for (line, content) in (1..).zip(lines(text)) {
        let content = content.trim();
        if content.starts_with(['%', '\x1a']) {
            break;
        }
        if content.starts_with('p') {
            if header.is_some() || cnf.size() + clause.len() > 0 {
                return Err(Fault { line, cause: "the header must come once, first".into() });
            }
            header = Some(read_header(line, content)?);
            continue;
        }
        for word in content.split_whitespace().take_while(|word| !word.starts_with('c')) {
            match read_literal(word).map_err(|cause| Fault { line, cause })? {
                0 => {
                    cnf.add_clause(&clause);
                    clause.clear();
                }
                literal => {
                    clause.push(literal);
                    clause_line = line;
                }
            }
        }
    }
    if !clause.is_empty() {
        let cause = "the last clause does not end with 0".into();
        return Err(Fault { line: clause_line, cause });
    }
    let warnings = header.map_or_else(Vec::new, |header| header.disagreements(&cnf));
    Ok(Problem { cnf, warnings })
}

/// Lines end in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

fn read_header(line: usize, content: &str) -> Result<Header, Fault> {
    let words: Vec<&str> = content.split_whitespace().collect();
    let comment = words.iter().skip(2).position(|word| word.starts_with('c'));
    let spaced = words[..comment.map_or(words.len(), |at| at + 2)].join(" ");
    let parsed: IResult<&str, _> =
        all_consuming((tag("p cnf "), count, space1, count)).parse(spaced.as_str());
    match parsed {
        Ok((_, (_, variables, _, clauses))) => Ok(Header { line, variables, clauses }),
        Err(_) => Err(Fault { line, cause: "expected `p cnf VARIABLES CLAUSES`".into() }),
    }
}

fn read_literal(word: &str) -> Result<Literal, String> {
    if let Ok(literal) = word.parse::<Literal>()
        && (-MAX_VARIABLE..=MAX_VARIABLE).contains(&literal)
    {
        return Ok(literal);
    }
    let shown: String = word.chars().take(30).flat_map(char::escape_debug).collect();
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    Err(if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("variable {shown} is past the limit of {MAX_VARIABLE}")
    } else {
        format!("expected an integer, found `{shown}`")
    })
}

impl Header {
    fn disagreements(&self, cnf: &Cnf) -> Vec<Fault> {
        let (highest, found) = (cnf.highest() as u64, cnf.clause_count() as u64);
        let Header { line, variables, clauses } = *self;
        let mut causes = Vec::new();
        if highest > variables {
            causes.push(format!("the header gives {variables} variables, but {highest} is used"));
        }
        if found != clauses {
            causes.push(format!("the header gives {clauses} clauses, but the file has {found}"));
        }
        causes.into_iter().map(|cause| Fault { line, cause }).collect()
    }
}

/// The text of a file. Auxiliary variables take the numbers after the highest in use.
pub fn write(cnf: &Cnf) -> String {
    let variables = cnf.highest() + cnf.auxiliaries();
    let mut text = format!("p cnf {variables} {}\n", cnf.clause_count());
    for clause in cnf.clauses() {
        for &literal in clause {
            let number = match literal.abs() - MAX_VARIABLE {
                place @ 1.. => literal.signum() * (cnf.highest() + place),
                _ => literal,
            };
            let _ = write!(text, "{number} ");
        }
        text.push_str("0\n");
    }
    text
}

/// Writes the result file for the model that `solver` has just found, or for there being none.
pub fn write_result(model: Option<&Solver>, cnf: &Cnf, out: &mut dyn io::Write) -> io::Result<()> {
    let Some(solver) = model else { return out.write_all(b"UNSAT\n") };
    out.write_all(b"SAT\n")?;
    for variable in 1..=cnf.highest() {
        let space = if variable == 1 { "" } else { " " };
        write!(out, "{space}{}", solver.value(variable))?;
    }
    out.write_all(b" 0\n")
}
