//! Translates the values of one clause: data, arithmetic and comparisons.
//!
//! At run time symbols, strings and characters are all atoms, and a whole number is always an
//! integer, so that unification is equality. Where the declarations show that operands are
//! numbers, the result is plain Prolog arithmetic. Otherwise `library(turbo)` decides.

use rustc_hash::FxHashMap;

use super::declarations::{Declarations, Type, key, spelling};
use super::output::Output;
use super::parser::{Form, Node};
use super::{Fault, standard};
use crate::syntax::Span;
use crate::term::Number;

pub struct Values<'d> {
    declarations: &'d Declarations,
    /// By name in lower case.
    types: FxHashMap<String, Type<'d>>,
    temporaries: usize,
}

impl<'d> Values<'d> {
    pub fn new(declarations: &'d Declarations) -> Values<'d> {
        Values { declarations, types: FxHashMap::default(), temporaries: 0 }
    }

    /// Notes the types of the variables in a value of `domain`. The first found counts.
    pub fn infer(&mut self, node: &Node, domain: &'d str) {
        let kind = self.declarations.resolve(domain);
        match &node.form {
            Form::Variable(name) if name != "_" && kind != Type::Other => {
                self.types.entry(name.to_lowercase()).or_insert(kind);
            }
            _ => {
                for (place, part) in node.parts.iter().enumerate() {
                    self.infer(part, self.domain_of_part(node, domain, place));
                }
            }
        }
    }

    fn domain_of_part(&self, node: &Node, domain: &'d str, place: usize) -> &'d str {
        match (&node.form, self.declarations.resolve(domain)) {
            (Form::List { has_tail: true }, _) if place + 1 == node.parts.len() => domain,
            (Form::List { .. }, Type::List(element)) => element,
            (Form::Named(name), _) => {
                let domains = self.declarations.functors.get(&key(name, node.parts.len()));
                domains.map_or("", |domains| &domains[place])
            }
            _ => "",
        }
    }

    fn type_of(&self, node: &Node) -> Type<'d> {
        match &node.form {
            Form::Variable(name) => *self.types.get(&name.to_lowercase()).unwrap_or(&Type::Other),
            Form::Number(Number::Float(_)) => Type::Real,
            Form::Number(_) => Type::Integer,
            Form::Char(_) => Type::Char,
            _ => Type::Other,
        }
    }

    /// A value that is not evaluated, with its literals converted to `domain`.
    pub fn data(&self, node: &Node, domain: &'d str) -> Result<Output, Fault> {
        let span = &node.span;
        let kind = self.declarations.resolve(domain);
        let parts = || -> Result<Vec<Output>, Fault> {
            let parts = node.parts.iter().enumerate();
            parts.map(|(at, part)| self.data(part, self.domain_of_part(node, domain, at))).collect()
        };
        Ok(match &node.form {
            Form::Variable(name) => Output::variable(name, span),
            Form::Number(number) => number_as(number, kind, span),
            Form::Char(c) if is_numeric(kind) => Output::number((*c as i64).into(), span),
            Form::Char(c) => Output::atom(&c.to_string(), span),
            Form::Text(text) => Output::atom(text, span),
            Form::Named(name) => Output::compound(&spelling(name), parts()?, span),
            Form::Arithmetic(operator) => Output::compound(operator, parts()?, span),
            Form::List { has_tail: true } => Output::chain("[|]", parts()?, span),
            Form::List { has_tail: false } => Output::list(parts()?, span),
            Form::Comparison(_) | Form::And | Form::Or => {
                return Err(Fault { span: span.clone(), cause: "expected a value".into() });
            }
        })
    }

    /// An argument of a call. If it is arithmetic, the goals that compute it are added to `goals`.
    pub fn argument(
        &mut self,
        node: &Node,
        domain: &'d str,
        goals: &mut Vec<Output>,
    ) -> Result<Output, Fault> {
        if self.operation(node).is_none() {
            return self.data(node, domain);
        }
        let result = self.temporary(&node.span);
        self.assign(result.clone(), self.declarations.resolve(domain), node, &node.span, goals)?;
        Ok(result)
    }

    /// Adds the goals for `left operator right`.
    pub fn comparison(
        &mut self,
        operator: &str,
        node: &Node,
        goals: &mut Vec<Output>,
    ) -> Result<(), Fault> {
        let (left, right, span) = (&node.parts[0], &node.parts[1], &node.span);
        let (on_numbers, on_anything, swapped) = match operator {
            "=" | "is" => return self.equation(left, right, span, goals),
            "<" => ("<", "less", false),
            ">" => (">", "less", true),
            "<=" | "=<" => ("=<", "at_most", false),
            ">=" => (">=", "at_most", true),
            _ => ("=\\=", "unequal", false),
        };
        let sides = [left, right];
        let goal = if sides.iter().any(|side| self.operation(side).is_some())
            || sides.iter().all(|side| is_numeric(self.type_of(side)))
        {
            let operands = [self.expression(left, goals)?, self.expression(right, goals)?];
            Output::compound(on_numbers, operands, span)
        } else {
            let [first, second] = if swapped { [right, left] } else { sides };
            Output::runtime(on_anything, [self.data(first, "")?, self.data(second, "")?], span)
        };
        goals.push(goal);
        Ok(())
    }

    fn equation(
        &mut self,
        left: &Node,
        right: &Node,
        span: &Span,
        goals: &mut Vec<Output>,
    ) -> Result<(), Fault> {
        for (target, value) in [(left, right), (right, left)] {
            if let (Form::Variable(name), Some(_)) = (&target.form, self.operation(value)) {
                let variable = Output::variable(name, &target.span);
                return self.assign(variable, self.type_of(target), value, span, goals);
            }
        }
        let is_structure = |node: &Node| matches!(node.form, Form::Named(_) | Form::List { .. });
        let types = [self.type_of(left), self.type_of(right)];
        let goal = if self.operation(left).or(self.operation(right)).is_some() {
            let operands = [self.expression(left, goals)?, self.expression(right, goals)?];
            Output::compound("=:=", operands, span)
        } else {
            let [a, b] = [self.data(left, "")?, self.data(right, "")?];
            let same_type = types[0] == types[1] && types[0] != Type::Other;
            if same_type || is_structure(left) || is_structure(right) {
                Output::compound("=", [a, b], span)
            } else {
                let [a_type, b_type] = types.map(|kind| type_name(kind, span));
                Output::runtime("equate", [a_type, a, b_type, b], span)
            }
        };
        goals.push(goal);
        Ok(())
    }

    /// Adds the goals that bind `target` to the value of an expression, or compare the two.
    fn assign(
        &mut self,
        target: Output,
        kind: Type,
        value: &Node,
        span: &Span,
        goals: &mut Vec<Output>,
    ) -> Result<(), Fault> {
        let expression = self.expression(value, goals)?;
        if is_numeric(kind) && self.is_whole(value) {
            goals.push(Output::compound("is", [target, expression], span));
        } else {
            let result = self.temporary(span);
            goals.push(Output::compound("is", [result.clone(), expression], span));
            goals.push(Output::runtime("assign", [type_name(kind, span), target, result], span));
        }
        Ok(())
    }

    /// The Prolog name of the operator or function at the top of `node`.
    fn operation(&self, node: &Node) -> Option<&'static str> {
        match &node.form {
            // Turbo Prolog rounds towards zero.
            Form::Arithmetic("div") => Some("//"),
            Form::Arithmetic("mod") => Some("rem"),
            Form::Arithmetic(operator) => Some(operator),
            Form::Named(name) if node.parts.len() == 1 => {
                let key = key(name, 1);
                standard::function(&key.0)
                    .filter(|_| !self.declarations.functors.contains_key(&key))
            }
            _ => None,
        }
    }

    fn is_whole(&self, node: &Node) -> bool {
        match self.operation(node) {
            Some("round" | "truncate" | "//" | "rem") => true,
            Some("+" | "-" | "*" | "abs") => node.parts.iter().all(|part| self.is_whole(part)),
            Some(_) => false,
            None => matches!(self.type_of(node), Type::Integer | Type::Char),
        }
    }

    /// A variable that may hold a character is first given to a goal that takes its code.
    fn expression(&mut self, node: &Node, goals: &mut Vec<Output>) -> Result<Output, Fault> {
        if let Some(name) = self.operation(node) {
            let operands = node.parts.iter().map(|part| self.expression(part, goals));
            return Ok(Output::compound(
                name,
                operands.collect::<Result<Vec<_>, _>>()?,
                &node.span,
            ));
        }
        let value = self.data(node, "real")?;
        if !matches!(node.form, Form::Variable(_)) || is_numeric(self.type_of(node)) {
            return Ok(value);
        }
        let number = self.temporary(&node.span);
        goals.push(Output::runtime("as_number", [value, number.clone()], &node.span));
        Ok(number)
    }

    fn temporary(&mut self, span: &Span) -> Output {
        self.temporaries += 1;
        Output::variable(&self.temporaries.to_string(), span)
    }
}

fn is_numeric(kind: Type) -> bool {
    matches!(kind, Type::Integer | Type::Real)
}

fn type_name(kind: Type, span: &Span) -> Output {
    let name = match kind {
        Type::Integer => "integer",
        Type::Char => "char",
        _ => "any",
    };
    Output::atom(name, span)
}

fn number_as(number: &Number, kind: Type, span: &Span) -> Output {
    /// Above this a real is written with an exponent, so it stays a float.
    const LARGEST_WHOLE_REAL: f64 = 1e15;
    let character = |code: i64| char::from_u32(code.try_into().ok()?);
    match *number {
        Number::Int(code) if kind == Type::Char => match character(code) {
            Some(character) => Output::atom(&character.to_string(), span),
            None => Output::number(code.into(), span),
        },
        Number::Float(real)
            if real.abs() < LARGEST_WHOLE_REAL
                && (kind == Type::Integer || real.fract() == 0.0) =>
        {
            Output::number((libm::round(real) as i64).into(), span)
        }
        _ => Output::number(number.clone(), span),
    }
}
