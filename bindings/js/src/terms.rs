//! Terms in JSON, as `../lib/wire.ts` reads and writes them.
//!
//! A term is a flat array in which the parts come before what holds them. So neither side recurses,
//! however deep it is.

use std::collections::HashMap;

use hornbill::{Answer, Dict, Error, ErrorKind, Rational, Value};
use serde_json::{Value as Json, json};

/// JavaScript's numbers are exact up to here.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// The array as text, in a string. As a tree of `Json` it would take ten times the memory.
///
/// A part that the term shares is written once, and is then `["same", N]` for the Nth token. Written
/// out, a term of a hundred cells could fill all memory.
pub fn to_json(term: &Value) -> Json {
    let (mut text, mut count) = (String::from("["), 0_usize);
    let mut written = HashMap::new();
    let mut pending = vec![(term, false)];
    while let Some((term, has_parts_written)) = pending.pop() {
        let token = match identity(term) {
            None => token_of(term),
            Some(identity) if has_parts_written => {
                written.insert(identity, count);
                token_of(term)
            }
            Some(identity) => match written.get(&identity) {
                Some(earlier) => json!(["same", earlier]),
                None => {
                    pending.push((term, true));
                    pending.extend(parts_of(term).into_iter().rev().map(|part| (part, false)));
                    continue;
                }
            },
        };
        text.push_str(&token.to_string());
        text.push(if pending.is_empty() { ']' } else { ',' });
        count += 1;
    }
    Json::String(text)
}

/// The address of the first part, which is the same in all the copies that share their parts.
fn identity(term: &Value) -> Option<(*const Value, Option<&str>)> {
    let (first, name) = match term {
        Value::List(items) => (items.first()?, None),
        Value::Compound(name, args) => (args.first()?, Some(name.as_str())),
        Value::Dict(dict) => (dict.tag(), None),
        _ => return None,
    };
    Some((std::ptr::from_ref(first), name))
}

fn parts_of(term: &Value) -> Vec<&Value> {
    match term {
        Value::List(parts) | Value::Compound(_, parts) => parts.iter().collect(),
        Value::Dict(dict) => {
            let entries = dict.entries().flat_map(|(key, value)| [key, value]);
            std::iter::once(dict.tag()).chain(entries).collect()
        }
        _ => Vec::new(),
    }
}

fn token_of(term: &Value) -> Json {
    match term {
        Value::Atom(name) => json!(name),
        Value::Int(value) if value.unsigned_abs() <= MAX_SAFE_INTEGER => json!(value),
        Value::Var(name) => json!(["var", name]),
        Value::String(text) => json!(["string", text]),
        Value::Float(value) => json!(["float", format!("{value:e}").replace("inf", "Infinity")]),
        Value::Rational(it) => {
            json!(["rational", it.numerator().to_string(), it.denominator().to_string()])
        }
        Value::List(items) => json!(["list", items.len()]),
        Value::Compound(name, args) => json!(["compound", args.len(), name]),
        Value::Dict(dict) => json!(["dict", 1 + 2 * dict.entries().len()]),
        integer => json!(["integer", integer.to_string()]),
    }
}

pub fn from_json(tokens: &Json) -> hornbill::Result<Value> {
    let mut made = Vec::new();
    for token in tokens.as_array().into_iter().flatten() {
        let text = |at: usize| token[at].as_str().unwrap_or_default();
        let malformed = || Error::type_error("term", token.to_string().into());
        let count = token[1].as_u64().unwrap_or_default() as usize;
        let mut parts = made.split_off(made.len().saturating_sub(count)).into_iter();
        let term = match (token, text(0)) {
            (Json::String(name), _) => Value::atom(name),
            (Json::Number(number), _) => number.as_i64().ok_or_else(malformed)?.into(),
            (_, "var") => Value::var(text(1)),
            (_, "string") => text(1).into(),
            (_, "float") => Value::Float(text(1).parse().map_err(|_| malformed())?),
            (_, "integer") => text(1).parse::<hornbill::BigInt>()?.into(),
            (_, "rational") => {
                Rational::new(text(1).parse()?, text(2).parse()?).ok_or_else(malformed)?.into()
            }
            (_, "list") => Value::list(parts),
            (_, "compound") => Value::compound(text(2), parts),
            (_, "dict") => {
                let tag = parts.next().ok_or_else(malformed)?;
                Value::Dict(Dict::new(tag, std::iter::from_fn(|| parts.next().zip(parts.next())))?)
            }
            _ => return Err(malformed()),
        };
        made.push(term);
    }
    made.pop()
        .ok_or_else(|| Error::type_error("text", Value::atom("text that is not valid Unicode")))
}

/// The variables that start with `_` are left out.
pub fn answer_to_json(answer: &Answer) -> Json {
    let shown = answer.bindings().filter(|(name, _)| !name.starts_with('_'));
    let bindings = shown.map(|(name, value)| Json::Array(vec![name.into(), to_json(value)]));
    let constraints = answer.constraints().iter().map(to_json);
    Json::from_iter([
        ("bindings", bindings.collect::<Json>()),
        ("constraints", constraints.collect()),
    ])
}

pub fn error_to_json(error: &Error) -> Json {
    let (kind, status) = match error.kind() {
        ErrorKind::Syntax => ("syntax", None),
        ErrorKind::MemoryLimit | ErrorKind::InferenceLimit | ErrorKind::TimeLimit => {
            ("limit", None)
        }
        ErrorKind::Interrupted => ("interrupted", None),
        ErrorKind::Halt(status) => ("halt", Some(status)),
        _ => ("exception", None),
    };
    let place =
        error.position().map(|it| json!({ "file": it.file, "line": it.line, "column": it.column }));
    json!({
        "kind": kind,
        "status": status,
        "term": to_json(error.term()),
        "message": error.to_string(),
        "report": format!("{error:#}"),
        "place": place,
    })
}
