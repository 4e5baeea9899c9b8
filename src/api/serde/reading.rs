//! The deserializer, whose input is a value. Serde recurses natively, so the depth is limited.

use serde::de::value::{MapDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::{conversion_error, snake_case};
use crate::api::{Error, Result, Value};

const MAX_DEPTH: usize = 128;

type Name = &'static str;

#[derive(Clone, Copy)]
pub struct Reader<'v> {
    value: &'v Value,
    depth: usize,
}

impl<'v> Reader<'v> {
    pub fn new(value: &'v Value) -> Reader<'v> {
        Reader { value, depth: 0 }
    }

    fn mismatch(self, expected: &str) -> Error {
        Error::type_error(expected, self.value.clone())
    }

    fn parts(self) -> Result<impl ExactSizeIterator<Item = Reader<'v>>> {
        if self.depth == MAX_DEPTH {
            return Err(conversion_error(format!("the value is more than {MAX_DEPTH} deep")));
        }
        let parts: &[Value] = self.value.parts().map_or(&[], |parts| parts);
        Ok(parts.iter().map(move |value| Reader { value, depth: self.depth + 1 }))
    }

    fn is_named(self, rust_name: &str) -> bool {
        matches!(self.value, Value::Atom(name) | Value::Compound(name, _) if *name == snake_case(rust_name))
    }

    fn visit_parts<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        SeqDeserializer::new(self.parts()?).deserialize_any(visitor)
    }

    /// Visits a dict, whose parts are its tag, and then each value before its key.
    fn visit_entries<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        let parts: Vec<_> = self.parts()?.skip(1).collect();
        let entries = parts.as_chunks().0.iter().map(|&[value, key]| (key, value));
        MapDeserializer::new(entries).deserialize_any(visitor)
    }

    fn visit_named<V: Visitor<'v>>(self, name: Name, visitor: V) -> Result<V::Value> {
        match self.is_named(name) {
            true => self.visit_parts(visitor),
            false => Err(self.mismatch(&snake_case(name))),
        }
    }

    fn pair(self) -> Result<(Reader<'v>, Reader<'v>)> {
        let mut parts = self.parts()?;
        let is_pair = self.is_named("-") && parts.len() == 2;
        parts.next().zip(parts.next()).filter(|_| is_pair).ok_or_else(|| self.mismatch("pair"))
    }
}

impl<'v> IntoDeserializer<'v, Error> for Reader<'v> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'v> Deserializer<'v> for Reader<'v> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            Value::Var(_) => visitor.visit_none(),
            Value::Atom(text) | Value::String(text) => visitor.visit_str(text),
            Value::Int(int) => visitor.visit_i64(*int),
            Value::BigInt(_) => match (self.value.to(), self.value.to()) {
                (Ok(small), _) => visitor.visit_u64(small),
                (_, Ok(large)) => visitor.visit_u128(large),
                _ => visitor.visit_i128(self.value.to()?),
            },
            Value::Float(_) | Value::Rational(_) => visitor.visit_f64(self.value.to()?),
            Value::List(_) | Value::Compound(..) => self.visit_parts(visitor),
            Value::Dict(_) => self.visit_entries(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'v>>
        i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf identifier
    }

    fn deserialize_bool<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.value.to()?)
    }

    fn deserialize_option<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            Value::Var(_) => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_unit<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            Value::List(items) if items.is_empty() => visitor.visit_unit(),
            _ => Err(self.mismatch("empty_list")),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'v>>(self, name: Name, visitor: V) -> Result<V::Value> {
        match self.is_named(name) && self.value.parts().is_none() {
            true => visitor.visit_unit(),
            false => Err(self.mismatch(&snake_case(name))),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'v>>(self, _: Name, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            Value::List(_) => self.visit_parts(visitor),
            _ => Err(self.mismatch("list")),
        }
    }

    fn deserialize_tuple<V: Visitor<'v>>(self, _: usize, visitor: V) -> Result<V::Value> {
        if self.is_named("-") { self.visit_parts(visitor) } else { self.deserialize_seq(visitor) }
    }

    fn deserialize_map<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        if let Value::Dict(_) = self.value {
            return self.visit_entries(visitor);
        }
        let Value::List(_) = self.value else { return Err(self.mismatch("list")) };
        let pairs = self.parts()?.map(Reader::pair).collect::<Result<Vec<_>>>()?;
        MapDeserializer::new(pairs.into_iter()).deserialize_any(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'v>>(
        self,
        name: Name,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.visit_named(name, visitor)
    }

    fn deserialize_struct<V: Visitor<'v>>(
        self,
        name: Name,
        _: &'static [Name],
        visitor: V,
    ) -> Result<V::Value> {
        match self.value {
            Value::Dict(_) => self.visit_entries(visitor),
            _ => self.visit_named(name, visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'v>>(
        self,
        name: Name,
        variants: &'static [Name],
        visitor: V,
    ) -> Result<V::Value> {
        let variant = variants.iter().find(|variant| self.is_named(variant));
        visitor.visit_enum(Variant(variant.ok_or_else(|| self.mismatch(&snake_case(name)))?, self))
    }
}

struct Variant<'v>(Name, Reader<'v>);

impl<'v> de::EnumAccess<'v> for Variant<'v> {
    type Error = Error;
    type Variant = Reader<'v>;

    fn variant_seed<S: DeserializeSeed<'v>>(self, seed: S) -> Result<(S::Value, Reader<'v>)> {
        Ok((seed.deserialize(StrDeserializer::<Error>::new(self.0))?, self.1))
    }
}

impl<'v> de::VariantAccess<'v> for Reader<'v> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        if self.value.parts().is_none() { Ok(()) } else { Err(self.mismatch("atom")) }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'v>>(self, seed: S) -> Result<S::Value> {
        let mut parts = self.parts()?;
        match (parts.next(), parts.next()) {
            (Some(only), None) => seed.deserialize(only),
            _ => Err(self.mismatch("compound_with_one_argument")),
        }
    }

    fn tuple_variant<V: Visitor<'v>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.visit_parts(visitor)
    }

    fn struct_variant<V: Visitor<'v>>(self, _: &'static [Name], visitor: V) -> Result<V::Value> {
        self.visit_parts(visitor)
    }
}
