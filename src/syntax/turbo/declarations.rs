//! What a program declares: constants, domains and predicates.
//!
//! Names are kept in lower case, as Turbo Prolog ignores theirs. Types are not checked. Domains
//! serve to convert between integers, reals and characters where Turbo Prolog would.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Fault;
use super::cursor::Cursor;
use super::parser::{Constants, Parser};
use crate::syntax::Span;

const MODES: &[&str] =
    &["determ", "nondeterm", "procedure", "multi", "failure", "erroneous", "single", "nocopy"];

const INTEGER_DOMAINS: &[&str] =
    &["integer", "byte", "sbyte", "short", "ushort", "word", "unsigned", "long", "ulong", "dword"];

/// What matters about a domain.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Type<'d> {
    Integer,
    Real,
    Char,
    /// With the name of its elements' domain.
    List(&'d str),
    Other,
}

/// A name and an arity.
pub type Key = (String, usize);

pub fn key(name: &str, arity: usize) -> Key {
    (name.to_lowercase(), arity)
}

pub struct Predicate {
    pub spelling: String,
    /// None if it has clauses and no declaration.
    pub domains: Option<Vec<String>>,
    /// The name of the database that holds its facts, if one does.
    pub database: Option<String>,
    pub span: Span,
}

#[derive(Default)]
pub struct Declarations {
    pub constants: Constants,
    /// What a domain is another name for. `name*` is a list.
    aliases: FxHashMap<String, String>,
    pub functors: FxHashMap<Key, Vec<String>>,
    pub predicates: IndexMap<Key, Predicate>,
    arities: FxHashMap<String, usize>,
}

impl Declarations {
    pub fn resolve<'d>(&'d self, mut domain: &'d str) -> Type<'d> {
        // The bound ends `a = b  b = a`.
        for _ in 0..=self.aliases.len() {
            match domain {
                "real" => return Type::Real,
                "char" => return Type::Char,
                _ if INTEGER_DOMAINS.contains(&domain) => return Type::Integer,
                _ => {}
            }
            if let Some(element) = domain.strip_suffix('*') {
                return Type::List(element);
            }
            let Some(alias) = self.aliases.get(domain) else { break };
            domain = alias;
        }
        Type::Other
    }

    /// An arity with which a predicate of this name is declared.
    pub fn declared_arity(&self, name: &str) -> Option<usize> {
        self.arities.get(&name.to_lowercase()).copied()
    }

    /// `limit = 4`
    pub fn read_constant(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let name = cursor.word("the name of a constant")?.text.to_lowercase();
        cursor.expect("=", "`=`")?;
        let value = Parser::new(cursor, &self.constants).constant()?;
        self.constants.insert(name, value);
        cursor.eat(&["."]);
        Ok(())
    }

    /// `a, b = integer`, `list = item*` or `shape = dot; circle(real)`
    pub fn read_domain(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let mut names = vec![cursor.word("the name of a domain")?];
        while cursor.eat(&[","]) {
            names.push(cursor.word("the name of a domain")?);
        }
        cursor.expect("=", "`=`")?;
        cursor.eat(&["reference"]);
        loop {
            let is_functor = cursor.ahead(1).is_some_and(|token| token.is("("));
            let name = read_domain_name(cursor)?;
            if is_functor {
                let domains = read_arguments(cursor)?;
                let known = self.functors.entry((name, domains.len())).or_insert(domains.clone());
                overload(known, &domains);
            } else {
                self.aliases.extend(names.iter().map(|n| (n.text.to_lowercase(), name.clone())));
            }
            if !cursor.eat(&[";", "or"]) {
                break;
            }
            names.clear();
        }
        cursor.eat(&["."]);
        Ok(())
    }

    /// `nondeterm likes(person Who, hobby) - (i,o), (o,i)`
    pub fn read_predicate(
        &mut self,
        cursor: &mut Cursor,
        database: Option<&str>,
    ) -> Result<(), Fault> {
        while cursor.ahead(1).is_some_and(|next| next.is_word() && !next.starts_line)
            && cursor.eat(MODES)
        {}
        let name = cursor.word("the name of a predicate")?;
        let domains = read_arguments(cursor)?;
        let span = cursor.span_from(name.span.start);
        self.arities.insert(name.text.to_lowercase(), domains.len());
        let predicate = self.define(name.text, domains.len(), span);
        overload(predicate.domains.get_or_insert(domains.clone()), &domains);
        if let Some(database) = database {
            predicate.database = Some(database.to_lowercase());
        }
        if cursor.eat(&["-"]) || cursor.sees(&["("]) {
            skip_flow_patterns(cursor)?;
        }
        cursor.eat(&[".", ","]);
        Ok(())
    }

    /// Notes a predicate of the program's own, which hides a standard one even if undeclared.
    pub fn define(&mut self, name: &str, arity: usize, span: Span) -> &mut Predicate {
        self.predicates.entry(key(name, arity)).or_insert_with(|| Predicate {
            spelling: spelling(name),
            domains: None,
            database: None,
            span,
        })
    }
}

/// A name may be declared again with other domains. Nothing is known where they differ.
fn overload(known: &mut [String], others: &[String]) {
    let differing = known.iter_mut().zip(others).filter(|(domain, other)| domain != other);
    differing.for_each(|(domain, _)| domain.clear());
}

/// A name that needs no quotes in Prolog.
pub fn spelling(name: &str) -> String {
    if name.starts_with(char::is_uppercase) { name.to_lowercase() } else { name.into() }
}

fn read_domain_name(cursor: &mut Cursor) -> Result<String, Fault> {
    let mut name = cursor.word("the name of a domain")?.text.to_lowercase();
    while cursor.eat(&["*"]) {
        name.push('*');
    }
    Ok(name)
}

fn read_arguments(cursor: &mut Cursor) -> Result<Vec<String>, Fault> {
    let mut domains = Vec::new();
    if !cursor.eat(&["("]) || cursor.eat(&[")"]) {
        return Ok(domains);
    }
    loop {
        domains.push(read_domain_name(cursor)?);
        // An argument may be given a name, for the reader only.
        cursor.take_if(|token| token.is_word() && !token.starts_line);
        if !cursor.eat(&[","]) {
            return cursor.expect(")", "`,` or `)`").map(|()| domains);
        }
    }
}

fn skip_flow_patterns(cursor: &mut Cursor) -> Result<(), Fault> {
    loop {
        if cursor.sees(&["("]) {
            read_arguments(cursor)?;
        } else if cursor.take_if(|token| !token.starts_line && token.is_any(MODES)).is_none()
            && !cursor.eat(&[","])
        {
            return Ok(());
        }
    }
}
