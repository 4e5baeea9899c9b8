//! The serializer, whose output is a value.

use serde::ser::{self, Serialize};

use super::snake_case;
use crate::api::{Error, Result, Value};

pub struct Writer;

/// The parts of a compound, or of a list if there is no name.
pub struct Parts {
    name: Option<String>,
    parts: Vec<Value>,
}

impl Parts {
    fn of(name: Option<&str>) -> Result<Parts> {
        Ok(Parts { name: name.map(snake_case), parts: Vec::new() })
    }

    fn add<T: Serialize + ?Sized>(&mut self, part: &T) -> Result<()> {
        part.serialize(Writer).map(|value| self.parts.push(value))
    }

    fn finish(self) -> Result<Value> {
        Ok(match self.name {
            Some(name) => Value::compound(name, self.parts),
            None => Value::list(self.parts),
        })
    }
}

macro_rules! leaves {
    ($($method:ident($($argument:tt: $kind:ty),*) => $value:expr;)*) => {$(
        fn $method(self $(, $argument: $kind)*) -> Result<Value> {
            Ok($value.into())
        }
    )*};
}

macro_rules! branches {
    ($($method:ident($($argument:tt: $kind:ty),*) => $name:expr;)*) => {$(
        fn $method(self $(, $argument: $kind)*) -> Result<Parts> {
            Parts::of($name)
        }
    )*};
}

type Name = &'static str;

impl ser::Serializer for Writer {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleStruct = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    leaves! {
        serialize_bool(it: bool) => it;
        serialize_i8(it: i8) => it;
        serialize_i16(it: i16) => it;
        serialize_i32(it: i32) => it;
        serialize_i64(it: i64) => it;
        serialize_i128(it: i128) => it;
        serialize_u8(it: u8) => it;
        serialize_u16(it: u16) => it;
        serialize_u32(it: u32) => it;
        serialize_u64(it: u64) => it;
        serialize_u128(it: u128) => it;
        serialize_f32(it: f32) => f64::from(it);
        serialize_f64(it: f64) => it;
        serialize_char(it: char) => Value::atom(it);
        serialize_str(it: &str) => it;
        serialize_bytes(it: &[u8]) => it.to_vec();
        serialize_none() => Value::var("_");
        serialize_unit() => Vec::<Value>::new();
        serialize_unit_struct(name: Name) => Value::Atom(snake_case(name));
        serialize_unit_variant(_: Name, _: u32, name: Name) => Value::Atom(snake_case(name));
    }

    branches! {
        serialize_seq(_: Option<usize>) => None;
        serialize_map(_: Option<usize>) => None;
        serialize_tuple(length: usize) => (length == 2).then_some("-");
        serialize_tuple_struct(name: Name, _: usize) => Some(name);
        serialize_struct(name: Name, _: usize) => Some(name);
        serialize_tuple_variant(_: Name, _: u32, name: Name, _: usize) => Some(name);
        serialize_struct_variant(_: Name, _: u32, name: Name, _: usize) => Some(name);
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<Value> {
        inner.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, inner: &T) -> Result<Value> {
        inner.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        name: Name,
        inner: &T,
    ) -> Result<Value> {
        Ok(Value::compound(snake_case(name), [inner.serialize(self)?]))
    }
}

macro_rules! collects {
    ($($collection:ident::$method:ident($($key:ty)?) $({ $more:item })?;)*) => {$(
        impl ser::$collection for Parts {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? part: &T) -> Result<()> {
                self.add(part)
            }

            $($more)?

            fn end(self) -> Result<Value> {
                self.finish()
            }
        }
    )*};
}

collects! {
    SerializeSeq::serialize_element();
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(Name) {
        // A field that is left out still takes its place.
        fn skip_field(&mut self, _: Name) -> Result<()> {
            self.add(&None::<()>)
        }
    };
    SerializeStructVariant::serialize_field(Name) {
        fn skip_field(&mut self, _: Name) -> Result<()> {
            self.add(&None::<()>)
        }
    };
    SerializeMap::serialize_key() {
        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
            let value = value.serialize(Writer)?;
            let pair = self.parts.pop().map(|key| Value::from((key, value)));
            self.parts.extend(pair);
            Ok(())
        }
    };
}
