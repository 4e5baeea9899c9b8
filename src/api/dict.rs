//! Dicts as owned Rust values.

use std::cmp::Ordering;

use super::{Error, Result, Value, Values};
use crate::term::Term;

/// A Prolog dict, such as `point{x: 1, y: 2}`. Its keys are atoms and small integers.
///
/// ```
/// use hornbill::{Dict, Value};
///
/// let point = Dict::new(Value::atom("point"), [(Value::atom("y"), 2), (Value::atom("x"), 1)])?;
/// assert_eq!(point.get("y"), Some(&Value::Int(2)));
/// assert_eq!(Value::Dict(point).to_string(), "point{x:1,y:2}");
/// # Ok::<(), hornbill::Error>(())
/// ```
#[derive(Clone, PartialEq, Debug)]
pub struct Dict(
    /// The arguments that the dict has on the heap: the tag, and then each value before its key.
    pub(super) Values,
);

/// A key's place in the standard order of terms, if it can be a key.
fn rank(key: &Value) -> Option<(u8, i64, &str)> {
    match key {
        Value::Int(int) => Term::try_small(*int).map(|_| (0, *int, "")),
        Value::List(items) if items.is_empty() => Some((1, 0, "")),
        Value::Atom(name) => Some((2, 0, name)),
        _ => None,
    }
}

fn by_key(left: &(Value, Value), right: &(Value, Value)) -> Ordering {
    rank(&left.0).cmp(&rank(&right.0))
}

impl Dict {
    /// A dict with this tag, which is `Value::var("_")` for none. Of entries with the same key, the
    /// last counts. A key that is neither an atom nor a small integer gives a type error.
    pub fn new(
        tag: Value,
        entries: impl IntoIterator<Item = (Value, impl Into<Value>)>,
    ) -> Result<Dict> {
        let mut entries: Vec<(Value, Value)> =
            entries.into_iter().map(|(key, value)| (key, value.into())).collect();
        if let Some((key, _)) = entries.iter().find(|(key, _)| rank(key).is_none()) {
            return Err(Error::type_error("dict-key", key.clone()));
        }
        entries.reverse();
        entries.sort_by(by_key);
        entries.dedup_by(|left, right| by_key(left, right).is_eq());
        let rest = entries.into_iter().flat_map(|(key, value)| [value, key]);
        Ok(Dict(std::iter::once(tag).chain(rest).collect()))
    }

    /// The tag: usually an atom, or a variable if there is none.
    pub fn tag(&self) -> &Value {
        &self.0[0]
    }

    /// The value under the atom `key`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let rows = self.rows();
        let at = rows.binary_search_by_key(&Some((2, 0, key)), |[_, key]| rank(key)).ok()?;
        Some(&rows[at][0])
    }

    /// The keys and their values, in the standard order of the keys.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&Value, &Value)> {
        self.rows().iter().map(|[value, key]| (key, value))
    }

    fn rows(&self) -> &[[Value; 2]] {
        self.0[1..].as_chunks().0
    }
}

impl From<Dict> for Value {
    fn from(dict: Dict) -> Value {
        Value::Dict(dict)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Engine;

    #[test]
    fn a_dict_goes_in_and_comes_out() -> Result<()> {
        let entries = [(Value::atom("b"), 1), (Value::Int(7), 2), (Value::atom("b"), 3)];
        let given = Dict::new(Value::atom("t"), entries)?;
        let mut engine = Engine::new()?;
        let query = engine.query("In = t{7: 2, b: 3}, Out = In.put(a, In.b)")?;
        let answer = query.bind("In", given.clone())?.next().expect("an answer")?;
        assert_eq!(answer.get::<Value>("In")?, Value::Dict(given));
        let Value::Dict(out) = answer.get("Out")? else { panic!("not a dict") };
        let keys: Vec<String> = out.entries().map(|(key, _)| key.to_string()).collect();
        assert_eq!(keys, ["7", "a", "b"]);
        assert_eq!((out.get("a"), out.get("c")), (Some(&Value::Int(3)), None));
        assert!(Dict::new(Value::var("_"), [(Value::from("string"), 1)]).is_err());
        Ok(())
    }

    #[cfg(feature = "serde")]
    #[test]
    fn serde_reads_a_dict_as_a_struct_or_a_map() -> Result<()> {
        #[derive(serde::Deserialize, PartialEq, Debug)]
        struct Point {
            y: i64,
            x: i64,
        }
        let entries = [(Value::atom("x"), 1), (Value::atom("y"), 2)];
        let value = Value::Dict(Dict::new(Value::var("_"), entries)?);
        assert_eq!(value.to_serde::<Point>()?, Point { x: 1, y: 2 });
        assert_eq!(value.to_serde::<std::collections::BTreeMap<String, i64>>()?["y"], 2);
        Ok(())
    }
}
