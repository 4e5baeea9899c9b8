//! Conversions between values and any type that serde knows.

mod reading;
mod writing;

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, Result, Value};

impl Value {
    /// The value of any serializable data. Needs the feature `serde`.
    ///
    /// | Rust | Prolog |
    /// |---|---|
    /// | struct, or enum variant with fields | compound, named in snake case, with the fields in order |
    /// | unit struct or variant, `bool`, `char` | atom |
    /// | `String` | string |
    /// | sequence, array, tuple | list, but a tuple of two is a pair `A-B` |
    /// | map | list of pairs |
    /// | `None` | unbound variable |
    /// | `Some`, newtype struct | the value inside |
    ///
    /// ```
    /// use hornbill::{Engine, Value};
    ///
    /// #[derive(serde::Serialize, serde::Deserialize, PartialEq, Debug)]
    /// enum Shape {
    ///     Point,
    ///     RightTriangle { base: u32, height: u32 },
    /// }
    ///
    /// let shape = Value::from_serde(&Shape::RightTriangle { base: 3, height: 4 })?;
    /// let mut engine = Engine::new()?;
    /// let query = engine.query("In = right_triangle(B, H), Out = [point, right_triangle(H, B)]")?;
    /// let out: Value = query.bind("In", shape)?.first()?.unwrap().get("Out")?;
    /// let turned = Shape::RightTriangle { base: 4, height: 3 };
    /// assert_eq!(out.to_serde::<Vec<Shape>>()?, [Shape::Point, turned]);
    /// # Ok::<(), hornbill::Error>(())
    /// ```
    pub fn from_serde(data: &(impl Serialize + ?Sized)) -> Result<Value> {
        data.serialize(writing::Writer)
    }

    /// The reverse of [`from_serde`](Value::from_serde). Atoms are accepted as strings. A value
    /// nested more than 128 deep is an error. Needs the feature `serde`.
    pub fn to_serde<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(reading::Reader::new(self))
    }
}

fn conversion_error(message: impl Display) -> Error {
    let message = message.to_string();
    Error::iso(Value::compound("conversion_error", [message.as_str()]), message)
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        conversion_error(message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        conversion_error(message)
    }
}

/// `RightTriangle` as `right_triangle`, which needs no quotes.
fn snake_case(name: &str) -> String {
    let (mut snake, mut follows_lower) = (String::new(), false);
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lower {
            snake.push('_');
        }
        follows_lower = letter.is_lowercase() || letter.is_numeric();
        snake.extend(letter.to_lowercase());
    }
    snake
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Serialize};

    use super::*;

    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    enum Move {
        Pass,
        Bid(u8),
        Swap(char, char),
    }

    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Points(i128);

    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct GameState {
        moves: Vec<Move>,
        scores: BTreeMap<String, Points>,
        winner: Option<String>,
        odds: (bool, f64),
        corner: [u8; 2],
    }

    #[derive(Deserialize, Debug)]
    enum Peano {
        Zero,
        Next(Box<Peano>),
    }

    #[test]
    fn data_goes_there_and_back() {
        let state = GameState {
            moves: vec![Move::Pass, Move::Bid(2), Move::Swap('a', 'B')],
            scores: [("ann".into(), Points(i128::MIN))].into(),
            winner: None,
            odds: (true, 0.5),
            corner: [1, 2],
        };
        let value = Value::from_serde(&state).unwrap();
        let moves = "game_state([pass,bid(2),swap(a,'B')],[\"ann\"- -17014118346046923173168730";
        assert!(value.to_string().starts_with(moves), "{value}");
        assert_eq!(value.to_serde::<GameState>().unwrap(), state);
    }

    #[test]
    fn a_value_of_another_shape_is_an_error() {
        let bids = [vec![300], vec![1, 2], vec![]].map(|args| Value::compound("bid", args));
        for wrong in bids.into_iter().chain([Value::atom("fold"), Value::Int(1)]) {
            assert!(wrong.to_serde::<Move>().is_err(), "{wrong}");
        }
        assert!(Value::list([1, 2, 3, 4]).to_serde::<[u8; 3]>().is_err());
    }

    #[test]
    fn depth_is_limited() {
        let peano = |n| (0..n).fold(Value::atom("zero"), |it, _| Value::compound("next", [it]));
        assert!(matches!(peano(1).to_serde(), Ok(Peano::Next(it)) if matches!(*it, Peano::Zero)));
        assert!(peano(100_000).to_serde::<Peano>().is_err());
    }
}
