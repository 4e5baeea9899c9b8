//! Values, answers and errors between Prolog and Python.
//!
//! Both directions use an explicit stack and convert a shared part once, so neither depth nor
//! sharing is a danger.

use std::collections::HashMap;

use hornbill::{Answer, BigInt, Dict, ErrorKind, Rational, Value};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

type Object<'py> = Bound<'py, PyAny>;

/// A class of the package's Python half.
pub fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
    static TYPES: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module = TYPES.get_or_try_init(py, || py.import("hornbill._types").map(Bound::unbind))?;
    module.bind(py).getattr(name)
}

fn fraction(py: Python<'_>) -> PyResult<Object<'_>> {
    py.import("fractions")?.getattr("Fraction")
}

// Big integers travel as bytes, because Python refuses to convert more than 4,300 digits.
fn big_to_python<'py>(py: Python<'py>, big: &BigInt) -> PyResult<Object<'py>> {
    let (bytes, signed) =
        (PyBytes::new(py, &big.to_le_bytes()), [("signed", true)].into_py_dict(py)?);
    py.get_type::<PyInt>().call_method("from_bytes", (bytes, "little"), Some(&signed))
}

fn big_from_python(int: &Object<'_>) -> PyResult<BigInt> {
    let length = int.call_method0("bit_length")?.extract::<usize>()? / 8 + 1;
    let signed = [("signed", true)].into_py_dict(int.py())?;
    let bytes = int.call_method("to_bytes", (length, "little"), Some(&signed))?;
    Ok(BigInt::from_le_bytes(bytes.cast::<PyBytes>()?.as_bytes()))
}

fn leaf_to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Object<'py>> {
    match value {
        Value::Atom(text) => Ok(PyString::new(py, text).into_any()),
        Value::String(text) => class(py, "String")?.call1((text,)),
        Value::Var(name) => class(py, "Var")?.call1((name,)),
        Value::Int(int) => Ok(PyInt::new(py, *int).into_any()),
        Value::Float(float) => Ok(PyFloat::new(py, *float).into_any()),
        Value::BigInt(big) => big_to_python(py, big),
        Value::Rational(it) => fraction(py)?
            .call1((big_to_python(py, &it.numerator())?, big_to_python(py, &it.denominator())?)),
        _ => Err(PyTypeError::new_err(format!("{value} has no Python form"))),
    }
}

pub fn to_python<'py>(py: Python<'py>, root: &Value) -> PyResult<Object<'py>> {
    let (mut pending, mut made) = (vec![(root, false)], Vec::new());
    let mut known = HashMap::<_, Object<'py>>::new();
    while let Some((value, has_parts_made)) = pending.pop() {
        let (name, parts) = match value {
            Value::List(items) => (None, items),
            Value::Compound(name, args) => (Some(name.as_str()), args),
            Value::Dict(dict) => {
                // A clone of a dict shares its parts, so the tag's address stands for all of them.
                let key = (None, std::ptr::from_ref(dict.tag()));
                if has_parts_made {
                    let parts: Vec<Object> =
                        made.split_off(made.len() - 2 * dict.entries().len() - 1);
                    let entries = PyDict::new(py);
                    for [key, value] in parts[1..].as_chunks::<2>().0 {
                        entries.set_item(key.clone(), value.clone())?;
                    }
                    known.insert(key, class(py, "Dict")?.call1((entries, parts[0].clone()))?);
                } else if !known.contains_key(&key) {
                    pending.push((value, true));
                    let entries = dict.entries().flat_map(<[_; 2]>::from);
                    let parts: Vec<_> = std::iter::once(dict.tag()).chain(entries).collect();
                    pending.extend(parts.into_iter().rev().map(|part| (part, false)));
                    continue;
                }
                made.push(known[&key].clone());
                continue;
            }
            _ => {
                made.push(leaf_to_python(py, value)?);
                continue;
            }
        };
        let key = (name, parts.as_ptr());
        if has_parts_made {
            let items = made.split_off(made.len() - parts.len());
            let whole = match name {
                None => PyList::new(py, items)?.into_any(),
                Some("-") if items.len() == 2 => PyTuple::new(py, items)?.into_any(),
                Some(name) => class(py, "Compound")?.call1((name, PyTuple::new(py, items)?))?,
            };
            known.insert(key, whole.clone());
            made.push(whole);
        } else if let Some(whole) = known.get(&key).filter(|_| !parts.is_empty()) {
            made.push(whole.clone());
        } else {
            pending.push((value, true));
            pending.extend(parts.iter().rev().map(|part| (part, false)));
        }
    }
    Ok(made.swap_remove(0))
}

/// What the parts of a branch make.
enum Whole {
    List,
    Compound(String),
    /// The parts are the tag, and then each key before its value.
    Dict,
}

impl Whole {
    fn of(self, parts: Vec<Value>) -> PyResult<Value> {
        match self {
            Whole::List => Ok(Value::list(parts)),
            Whole::Compound(name) => Ok(Value::compound(name, parts)),
            Whole::Dict => {
                let entries = parts[1..].chunks(2).map(|it| (it[0].clone(), it[1].clone()));
                let dict = Dict::new(parts[0].clone(), entries);
                dict.map(Value::Dict).map_err(|error| PyTypeError::new_err(error.to_string()))
            }
        }
    }
}

enum Shape<'py> {
    Leaf(Value),
    Branch(Whole, Vec<Object<'py>>),
}

fn shape<'py>(object: &Object<'py>) -> PyResult<Shape<'py>> {
    let py = object.py();
    let items = |sequence: &Object<'py>| sequence.try_iter()?.collect::<PyResult<Vec<_>>>();
    Ok(Shape::Leaf(if object.is_instance_of::<PyBool>() {
        object.is_truthy()?.into()
    } else if object.is_instance_of::<PyInt>() {
        object.extract().map(Value::Int).or_else(|_| big_from_python(object).map(Value::from))?
    } else if object.is_instance_of::<PyFloat>() {
        Value::Float(object.extract()?)
    } else if object.is_instance_of::<PyString>() {
        let is_string = object.is_instance(&class(py, "String")?)?;
        if is_string { Value::String(object.extract()?) } else { Value::Atom(object.extract()?) }
    } else if object.is_instance_of::<PyList>() {
        return Ok(Shape::Branch(Whole::List, items(object)?));
    } else if object.is_instance_of::<PyTuple>() && object.len()? == 2 {
        return Ok(Shape::Branch(Whole::Compound("-".into()), items(object)?));
    } else if let Ok(dict) = object.cast::<PyDict>() {
        if !object.is_instance(&class(py, "Dict")?)? {
            return Ok(Shape::Branch(Whole::List, dict.items().iter().collect()));
        }
        let entries = dict.iter().flat_map(<[_; 2]>::from);
        let parts = std::iter::once(object.getattr("tag")?).chain(entries);
        return Ok(Shape::Branch(Whole::Dict, parts.collect()));
    } else if object.is_none() {
        Value::var("_")
    } else if object.is_instance(&class(py, "Compound")?)? {
        let name = object.getattr("name")?.extract()?;
        return Ok(Shape::Branch(Whole::Compound(name), items(&object.getattr("args")?)?));
    } else if object.is_instance(&class(py, "Var")?)? {
        Value::Var(object.getattr("name")?.extract()?)
    } else if object.is_instance(&fraction(py)?)? {
        let part = |name| big_from_python(&object.getattr(name)?);
        let exact = Rational::new(part("numerator")?, part("denominator")?);
        exact.ok_or_else(|| PyValueError::new_err("the denominator is zero"))?.into()
    } else {
        let kind = object.get_type().name()?;
        let advice = "use a number, str, list, dict, pair, Compound or Var";
        return Err(PyTypeError::new_err(format!("this {kind} has no Prolog form: {advice}")));
    }))
}

enum Step<'py> {
    Visit(Object<'py>),
    Close(Object<'py>, Whole, usize),
}

pub fn from_python(root: &Object<'_>) -> PyResult<Value> {
    let (mut pending, mut made) = (vec![Step::Visit(root.clone())], Vec::new());
    // By address; `None` while the parts are made. Holding the object keeps its address unique.
    let mut known = HashMap::<_, Option<(Value, Object<'_>)>>::new();
    // A part that holds anonymous variables is not shared, or they would become the same.
    let mut last_anonymous = None;
    while let Some(step) = pending.pop() {
        match step {
            Step::Visit(object) => match known.get(&object.as_ptr()) {
                Some(None) => return Err(PyValueError::new_err("the value contains itself")),
                Some(Some((value, _))) => made.push(value.clone()),
                None => match shape(&object)? {
                    Shape::Leaf(value) => {
                        if matches!(&value, Value::Var(name) if name == "_") {
                            last_anonymous = Some(made.len());
                        }
                        made.push(value);
                    }
                    Shape::Branch(whole, parts) => {
                        known.insert(object.as_ptr(), None);
                        pending.push(Step::Close(object, whole, made.len()));
                        pending.extend(parts.into_iter().rev().map(Step::Visit));
                    }
                },
            },
            Step::Close(object, whole, start) => {
                let value = whole.of(made.split_off(start))?;
                if last_anonymous.is_some_and(|at| at >= start) {
                    last_anonymous = Some(start);
                    known.remove(&object.as_ptr());
                } else {
                    known.insert(object.as_ptr(), Some((value.clone(), object)));
                }
                made.push(value);
            }
        }
    }
    Ok(made.swap_remove(0))
}

pub fn tuple_of<'py>(py: Python<'py>, values: &[Value]) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, values.iter().map(|it| to_python(py, it)).collect::<PyResult<Vec<_>>>()?)
}

pub fn answer<'py>(py: Python<'py>, found: &Answer) -> PyResult<Object<'py>> {
    let answer = class(py, "Answer")?.call0()?;
    for (name, value) in found.bindings().filter(|(name, _)| !name.starts_with('_')) {
        answer.set_item(name, to_python(py, value)?)?;
    }
    if !found.constraints().is_empty() {
        answer.setattr("constraints", tuple_of(py, found.constraints())?)?;
    }
    Ok(answer)
}

pub fn exception<'py>(py: Python<'py>, error: &hornbill::Error) -> PyResult<Object<'py>> {
    let name = match error.kind() {
        ErrorKind::Syntax => "PrologSyntaxError",
        ErrorKind::MemoryLimit | ErrorKind::InferenceLimit | ErrorKind::TimeLimit => {
            "LimitExceeded"
        }
        ErrorKind::Interrupted => "Interrupted",
        ErrorKind::Halt(_) => "Halt",
        _ => "PrologError",
    };
    let at = error.position();
    let (line, column) = at.as_ref().map(|at| (at.line, at.column)).unzip();
    let term = to_python(py, error.term())?;
    class(py, name)?.call1((term, error.to_string(), at.and_then(|at| at.file), line, column))
}
