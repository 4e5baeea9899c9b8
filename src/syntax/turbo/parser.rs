//! Parses clauses and goals into a tree.
//!
//! Goals and expressions share one grammar, since a bracket may open either. From loosest to
//! tightest: `or`, `and`, comparisons, `+ -`, `* / div mod`, a sign.
//!
//! Invariant: no tree is deeper than [`MAX_DEPTH`], so everything may recurse over one. Lists,
//! conjunctions and disjunctions are flat, and can have any length.

use rustc_hash::FxHashMap;

use super::Fault;
use super::cursor::Cursor;
use super::lexer::{Kind, Token};
use crate::syntax::Span;
use crate::term::Number;

const MAX_DEPTH: usize = 100;

/// Constants may be made of constants, and so double in size with every line.
const MAX_CONSTANT_SIZE: usize = 10_000;

const COMPARISONS: &[&str] = &["=", "is", "<>", "><", "\\=", "<", ">", "<=", "=<", ">="];

/// By name in lower case.
pub type Constants = FxHashMap<String, Node>;

#[derive(Clone, Debug)]
pub enum Form {
    Variable(String),
    Number(Number),
    Text(String),
    Char(char),
    /// A name, with the node's parts as its arguments.
    Named(String),
    /// The last part is the tail, if there is one.
    List {
        has_tail: bool,
    },
    Arithmetic(&'static str),
    Comparison(&'static str),
    And,
    Or,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub form: Form,
    pub parts: Vec<Node>,
    pub span: Span,
    depth: usize,
}

impl Node {
    fn new(form: Form, parts: Vec<Node>, span: Span) -> Result<Node, Fault> {
        let depth = 1 + parts.iter().map(|part| part.depth).max().unwrap_or(0);
        if depth > MAX_DEPTH { Err(too_deep(span)) } else { Ok(Node { form, parts, span, depth }) }
    }

    fn size(&self) -> usize {
        1 + self.parts.iter().map(Node::size).sum::<usize>()
    }

    /// A copy of a constant for the place where it is used.
    fn used_at(&self, span: &Span) -> Node {
        let parts = self.parts.iter().map(|part| part.used_at(span)).collect();
        Node { form: self.form.clone(), parts, span: span.clone(), depth: self.depth }
    }
}

fn too_deep(span: Span) -> Fault {
    Fault { span, cause: format!("this is nested more than {MAX_DEPTH} deep") }
}

pub struct Rule {
    pub head: Node,
    pub body: Option<Node>,
    pub span: Span,
}

pub struct Parser<'p, 'a, 't> {
    cursor: &'p mut Cursor<'a, 't>,
    constants: &'p Constants,
    nesting: usize,
}

impl<'p, 'a, 't> Parser<'p, 'a, 't> {
    pub fn new(cursor: &'p mut Cursor<'a, 't>, constants: &'p Constants) -> Self {
        Parser { cursor, constants, nesting: 0 }
    }

    pub fn rule(&mut self) -> Result<Rule, Fault> {
        let name = self.cursor.word("the name of a predicate")?;
        let head = self.named(name)?;
        let body = if self.cursor.eat(&[":-", "if"]) { Some(self.any(true)?) } else { None };
        let wanted = if body.is_some() { "`,` or a full stop" } else { "`:-` or a full stop" };
        self.cursor.expect(".", wanted)?;
        Ok(Rule { head, body, span: self.cursor.span_from(name.span.start) })
    }

    /// A goal needs no full stop if nothing follows it.
    pub fn goal(&mut self) -> Result<Node, Fault> {
        let goal = self.any(true)?;
        if self.cursor.peek().is_some() {
            self.cursor.expect(".", "`,` or a full stop")?;
        }
        Ok(goal)
    }

    pub fn constant(&mut self) -> Result<Node, Fault> {
        let value = self.sum()?;
        if value.size() > MAX_CONSTANT_SIZE {
            let cause = format!("a constant may have at most {MAX_CONSTANT_SIZE} parts");
            return Err(Fault { span: value.span, cause });
        }
        Ok(value)
    }

    /// Between arguments, a comma does not mean `and`.
    fn any(&mut self, commas: bool) -> Result<Node, Fault> {
        let and: &[&str] = if commas { &["and", ","] } else { &["and"] };
        self.series(Form::Or, &["or", ";"], |p| p.series(Form::And, and, Self::comparison))
    }

    fn series(
        &mut self,
        form: Form,
        separators: &[&str],
        item: impl Fn(&mut Self) -> Result<Node, Fault>,
    ) -> Result<Node, Fault> {
        let first = item(self)?;
        if !self.cursor.sees(separators) {
            return Ok(first);
        }
        let start = first.span.start;
        let mut parts = vec![first];
        while self.cursor.eat(separators) {
            parts.push(item(self)?);
        }
        Node::new(form, parts, self.cursor.span_from(start))
    }

    fn comparison(&mut self) -> Result<Node, Fault> {
        let left = self.sum()?;
        let Some(operator) = self.operator(COMPARISONS) else { return Ok(left) };
        let right = self.sum()?;
        let span = self.cursor.span_from(left.span.start);
        Node::new(Form::Comparison(operator), vec![left, right], span)
    }

    fn sum(&mut self) -> Result<Node, Fault> {
        self.chain(&["+", "-"], |p| p.chain(&["*", "/", "div", "mod"], Self::operand))
    }

    fn chain(
        &mut self,
        operators: &[&'static str],
        item: fn(&mut Self) -> Result<Node, Fault>,
    ) -> Result<Node, Fault> {
        let mut left = item(self)?;
        while let Some(operator) = self.operator(operators) {
            let right = item(self)?;
            let span = self.cursor.span_from(left.span.start);
            left = Node::new(Form::Arithmetic(operator), vec![left, right], span)?;
        }
        Ok(left)
    }

    fn operator(&mut self, operators: &[&'static str]) -> Option<&'static str> {
        operators.iter().copied().find(|operator| self.cursor.eat(&[operator]))
    }

    fn operand(&mut self) -> Result<Node, Fault> {
        let starts_term = |token: &Token| match token.kind {
            Kind::Symbol => token.is_any(&["(", "[", "!", "-", "+"]),
            Kind::Bad(_) | Kind::End => false,
            _ => true,
        };
        let token = self.cursor.take_if(starts_term);
        let token = token.ok_or_else(|| self.cursor.missing("a goal or a value"))?;
        if self.nesting == MAX_DEPTH {
            return Err(too_deep(token.span.clone()));
        }
        self.nesting += 1;
        let node = self.starting_with(token);
        self.nesting -= 1;
        node
    }

    fn starting_with(&mut self, token: &Token) -> Result<Node, Fault> {
        let leaf = |form| Node::new(form, Vec::new(), token.span.clone());
        let start = token.span.start;
        match (&token.kind, token.text) {
            (Kind::Number(number), _) => leaf(Form::Number(number.clone())),
            (Kind::Text(text), _) => leaf(Form::Text(text.clone())),
            (Kind::Char(character), _) => leaf(Form::Char(*character)),
            (Kind::Symbol, "!") => leaf(Form::Named("!".into())),
            (Kind::Symbol, "[") => self.list(start),
            (Kind::Symbol, "(") => {
                let inner = self.any(true)?;
                self.cursor.expect(")", "`)`")?;
                Ok(inner)
            }
            (Kind::Symbol, "+") => self.operand(),
            (Kind::Symbol, _) => {
                let operand = self.operand()?;
                let span = self.cursor.span_from(start);
                match &operand.form {
                    Form::Number(number) => Node::new(Form::Number(negative(number)), vec![], span),
                    _ => Node::new(Form::Arithmetic("-"), vec![operand], span),
                }
            }
            _ if self.cursor.sees(&["("]) => self.named(token),
            (Kind::Variable, name) => leaf(Form::Variable(name.into())),
            (_, "not") if self.cursor.peek().is_some_and(|next| next.kind == Kind::Name) => {
                let goal = self.operand()?;
                Node::new(Form::Named("not".into()), vec![goal], self.cursor.span_from(start))
            }
            (_, name) => match self.constants.get(&name.to_lowercase()) {
                Some(value) => Ok(value.used_at(&token.span)),
                None => leaf(Form::Named(name.into())),
            },
        }
    }

    fn named(&mut self, name: &Token) -> Result<Node, Fault> {
        let mut parts = Vec::new();
        if self.cursor.eat(&["("]) && !self.cursor.eat(&[")"]) {
            parts = self.arguments()?;
            self.cursor.expect(")", "`,` or `)`")?;
        }
        Node::new(Form::Named(name.text.into()), parts, self.cursor.span_from(name.span.start))
    }

    fn list(&mut self, start: usize) -> Result<Node, Fault> {
        let mut parts = if self.cursor.sees(&["]"]) { Vec::new() } else { self.arguments()? };
        let has_tail = self.cursor.eat(&["|"]);
        if has_tail {
            parts.push(self.sum()?);
        }
        self.cursor.expect("]", if has_tail { "`]`" } else { "`,`, `|` or `]`" })?;
        Node::new(Form::List { has_tail }, parts, self.cursor.span_from(start))
    }

    fn arguments(&mut self) -> Result<Vec<Node>, Fault> {
        let mut arguments = vec![self.any(false)?];
        while self.cursor.eat(&[","]) {
            arguments.push(self.any(false)?);
        }
        Ok(arguments)
    }
}

fn negative(number: &Number) -> Number {
    match number {
        Number::Int(value) => (-dashu_int::IBig::from(*value)).into(),
        Number::Big(value) => (-value).into(),
        Number::Rational(value) => (-(**value).clone()).into(),
        Number::Float(value) => Number::Float(-value),
    }
}
