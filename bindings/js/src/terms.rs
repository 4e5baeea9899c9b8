//! Terms in JSON, as `../lib/wire.ts` reads and writes them.
//!
//! A term is a flat array in which the parts come before what holds them. So neither side recurses,
//! however deep it is.

use hornbill::{Answer, Dict, Error, ErrorKind, Rational, Value};
use serde_json::{Value as Json, json};

/// JavaScript's numbers are exact up to here.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

pub fn to_json(term: &Value) -> Json {
    // Each term is taken before its parts, and those from the right, so the reverse is wanted.
    let (mut tokens, mut pending) = (Vec::new(), vec![term]);
    while let Some(term) = pending.pop() {
        tokens.push(match term {
            Value::Atom(name) => json!(name),
            Value::Int(value) if value.unsigned_abs() <= MAX_SAFE_INTEGER => json!(value),
            Value::Var(name) => json!(["var", name]),
            Value::String(text) => json!(["string", text]),
            Value::Float(value) => {
                json!(["float", format!("{value:e}").replace("inf", "Infinity")])
            }
            Value::Rational(it) => {
                json!(["rational", it.numerator().to_string(), it.denominator().to_string()])
            }
            Value::List(items) => {
                pending.extend(items);
                json!(["list", items.len()])
            }
            Value::Compound(name, args) => {
                pending.extend(args);
                json!(["compound", args.len(), name])
            }
            Value::Dict(dict) => {
                pending.push(dict.tag());
                pending.extend(dict.entries().flat_map(|(key, value)| [key, value]));
                json!(["dict", 1 + 2 * dict.entries().len()])
            }
            integer => json!(["integer", integer.to_string()]),
        });
    }
    tokens.reverse();
    Json::Array(tokens)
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
