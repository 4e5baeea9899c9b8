//! Values: terms that belong to no engine, and never change.

use std::ffi::c_char;
use std::sync::OnceLock;

use crate::{free, give, guard, required, text, Outcome, Status};

/// A Prolog term.
pub struct Value {
    pub(crate) inner: prolog::Value,
    /// Each is made when first asked for, with a final NUL.
    name: OnceLock<String>,
    written: OnceLock<String>,
}

/// What a value is. Later releases may add kinds at the end.
#[repr(C)]
// C has no namespaces, so the header needs the prefix.
#[allow(clippy::enum_variant_names)]
pub enum Kind {
    HbVariable,
    HbAtom,
    HbString,
    /// An integer that fits 64 bits.
    HbInteger,
    /// A larger integer or a fraction: read it with `hb_value_write` or `hb_value_float`.
    HbBigNumber,
    HbFloat,
    HbList,
    HbCompound,
    /// Read it with `hb_value_write`, or have `dict_pairs/3` make a list of it.
    HbDict,
}

impl From<prolog::Value> for Value {
    fn from(inner: prolog::Value) -> Value {
        Value { inner, name: OnceLock::new(), written: OnceLock::new() }
    }
}

impl Value {
    fn parts(&self) -> Outcome<&[prolog::Value]> {
        match &self.inner {
            prolog::Value::List(parts) | prolog::Value::Compound(_, parts) => Ok(parts),
            _ => Err(Status::HbWrongKind),
        }
    }
}

/// `items` must lead to `count` handles.
unsafe fn collect(items: *const *const Value, count: usize) -> Outcome<Vec<prolog::Value>> {
    if items.is_null() && count > 0 {
        return Err(Status::HbNullArgument);
    }
    (0..count).map(|n| Ok(required((*items.add(n)).as_ref())?.inner.clone())).collect()
}

fn answer<'a, T>(
    value: Option<&'a Value>,
    place: Option<&mut T>,
    read: impl FnOnce(&'a Value) -> Outcome<T>,
) -> Status {
    guard(|| {
        *required(place)? = read(required(value)?)?;
        Ok(())
    })
}

/// Makes an integer.
#[no_mangle]
pub extern "C" fn hb_integer(integer: i64, value: Option<&mut *mut Value>) -> Status {
    give(value, || Ok(prolog::Value::Int(integer).into()))
}

/// Makes a float.
#[no_mangle]
pub extern "C" fn hb_float(number: f64, value: Option<&mut *mut Value>) -> Status {
    give(value, || Ok(prolog::Value::Float(number).into()))
}

/// Makes an atom.
#[no_mangle]
pub unsafe extern "C" fn hb_atom(name: *const c_char, value: Option<&mut *mut Value>) -> Status {
    give(value, || Ok(prolog::Value::atom(text(name)?).into()))
}

/// Makes a string.
#[no_mangle]
pub unsafe extern "C" fn hb_string(
    string: *const c_char,
    value: Option<&mut *mut Value>,
) -> Status {
    give(value, || Ok(prolog::Value::from(text(string)?).into()))
}

/// Makes a variable. In a query, those of one name are the same; each `_` is a new one.
#[no_mangle]
pub unsafe extern "C" fn hb_variable(
    name: *const c_char,
    value: Option<&mut *mut Value>,
) -> Status {
    give(value, || Ok(prolog::Value::var(text(name)?).into()))
}

/// Makes a list of `count` items.
#[no_mangle]
pub unsafe extern "C" fn hb_list(
    items: *const *mut Value,
    count: usize,
    value: Option<&mut *mut Value>,
) -> Status {
    give(value, || Ok(prolog::Value::list(collect(items.cast(), count)?).into()))
}

/// Makes a compound with `count` arguments.
#[no_mangle]
pub unsafe extern "C" fn hb_compound(
    name: *const c_char,
    arguments: *const *mut Value,
    count: usize,
    value: Option<&mut *mut Value>,
) -> Status {
    give(value, || {
        Ok(prolog::Value::compound(text(name)?, collect(arguments.cast(), count)?).into())
    })
}

/// Frees a value. Those made from it or taken out of it stay valid.
#[no_mangle]
pub extern "C" fn hb_value_free(value: Option<Box<Value>>) {
    free(value);
}

/// What the value is.
#[no_mangle]
pub extern "C" fn hb_value_kind(value: Option<&Value>, kind: Option<&mut Kind>) -> Status {
    answer(value, kind, |value| {
        Ok(match value.inner {
            prolog::Value::Var(_) => Kind::HbVariable,
            prolog::Value::Atom(_) => Kind::HbAtom,
            prolog::Value::String(_) => Kind::HbString,
            prolog::Value::Int(_) => Kind::HbInteger,
            prolog::Value::Float(_) => Kind::HbFloat,
            prolog::Value::List(_) => Kind::HbList,
            prolog::Value::Compound(..) => Kind::HbCompound,
            prolog::Value::Dict(_) => Kind::HbDict,
            _ => Kind::HbBigNumber,
        })
    })
}

/// The value of an integer that fits 64 bits.
#[no_mangle]
pub extern "C" fn hb_value_integer(value: Option<&Value>, integer: Option<&mut i64>) -> Status {
    answer(value, integer, |value| match value.inner {
        prolog::Value::Int(integer) => Ok(integer),
        _ => Err(Status::HbWrongKind),
    })
}

/// The float nearest to any number.
#[no_mangle]
pub extern "C" fn hb_value_float(value: Option<&Value>, number: Option<&mut f64>) -> Status {
    answer(value, number, |value| value.inner.to().map_err(|_| Status::HbWrongKind))
}

/// The text of an atom or a string, or the name of a compound or a variable. It lasts as long as
/// the value. `length`, which may be NULL, gets its bytes: Prolog's text can hold a NUL.
#[no_mangle]
pub extern "C" fn hb_value_text(
    value: Option<&Value>,
    text: Option<&mut *const c_char>,
    length: Option<&mut usize>,
) -> Status {
    use prolog::Value::{Atom, Compound, String, Var};
    answer(value, text, |value| match &value.inner {
        Atom(name) | String(name) | Var(name) | Compound(name, _) => {
            if let Some(length) = length {
                *length = name.len();
            }
            Ok(value.name.get_or_init(|| format!("{name}\0")).as_ptr().cast())
        }
        _ => Err(Status::HbWrongKind),
    })
}

/// Any value as `writeq/1` writes it. The text lasts as long as the value.
#[no_mangle]
pub extern "C" fn hb_value_write(
    value: Option<&Value>,
    text: Option<&mut *const c_char>,
) -> Status {
    answer(value, text, |value| {
        Ok(value.written.get_or_init(|| format!("{}\0", value.inner)).as_ptr().cast())
    })
}

/// How many items a list has, or arguments a compound.
#[no_mangle]
pub extern "C" fn hb_value_length(value: Option<&Value>, length: Option<&mut usize>) -> Status {
    answer(value, length, |value| Ok(value.parts()?.len()))
}

/// A list's item or a compound's argument, counted from 0.
#[no_mangle]
pub extern "C" fn hb_value_item(
    value: Option<&Value>,
    index: usize,
    item: Option<&mut *mut Value>,
) -> Status {
    give(item, || {
        Ok(required(value)?.parts()?.get(index).ok_or(Status::HbWrongKind)?.clone().into())
    })
}
