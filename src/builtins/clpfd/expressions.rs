//! Reads arithmetic expressions and reified formulas, and posts the relations between them.
//!
//! A term is walked with a stack of tasks, and fed in postfix order to the solver's builder.

use smallvec::SmallVec;

use super::domains::read_domain;
use super::flags::flags;
use super::{
    Posted, Stop, afford, as_int, int_term, integers, owner, pause, solve, unify, variable,
};
use crate::error::{Error, Result};
use crate::fd::{Builder, Comparison, Connective, Int, IntSet, Operation};
use crate::machine::Machine;
use crate::term::{Atom, Heap, Tag, Term, atoms};

/// How many tasks are done between two looks at cycles, memory and interrupts.
const TASKS_PER_CHECK: usize = 1 << 16;

#[derive(Clone, Copy)]
enum Task {
    Expression(Term),
    Formula(Term),
    Add,
    Subtract,
    Negate,
    /// Bitwise.
    Complement,
    DivideExactly,
    Apply(Operation),
    Compare(Comparison),
    Connect(Connective),
    Not,
}

pub(super) const OPERATIONS: [(Atom, Operation); 17] = [
    (atoms::STAR, Operation::Multiply),
    (atoms::ABS, Operation::Abs),
    (atoms::DOUBLE_SLASH, Operation::Quotient),
    (atoms::DIV, Operation::Div),
    (atoms::MOD, Operation::Mod),
    (atoms::REM, Operation::Rem),
    (atoms::CARET, Operation::Power),
    (atoms::MIN, Operation::Min),
    (atoms::MAX, Operation::Max),
    (atoms::BIT_AND, Operation::And),
    (atoms::BIT_OR, Operation::Or),
    (atoms::XOR, Operation::Xor),
    (atoms::SHIFT_LEFT, Operation::ShiftLeft),
    (atoms::SHIFT_RIGHT, Operation::ShiftRight),
    (atoms::MSB, Operation::Msb),
    (atoms::LSB, Operation::Lsb),
    (atoms::POPCOUNT, Operation::Popcount),
];

pub(super) const CONNECTIVES: [(&str, Connective); 6] = [
    ("#<==>", Connective::Equivalent),
    ("#/\\", Connective::And),
    ("#\\/", Connective::Or),
    ("#\\", Connective::Xor),
    ("#==>", Connective::Implies),
    ("#<==", Connective::ImpliedBy),
];

fn comparison_named(name: &str) -> Option<Comparison> {
    Some(match name {
        "#=" => Comparison::Equal,
        "#\\=" => Comparison::Unequal,
        "#<" => Comparison::Less,
        "#=<" => Comparison::AtMost,
        "#>" => Comparison::Greater,
        "#>=" => Comparison::AtLeast,
        _ => return None,
    })
}

/// The variable in `#(Var)` or `?(Var)`.
fn unmarked(heap: &Heap, term: Term) -> Option<Term> {
    heap.named(term, "#").or_else(|| heap.named(term, "?")).map(|[inner]| inner)
}

/// Under the flag `clpfd_monotonic`, refuses a variable that could yet be bound to an expression.
#[inline]
fn check_bare(m: &mut Machine, term: Term) -> Posted {
    let is_free = term.is_var() && m.heap.attribute(term, atoms::CLPFD).is_none();
    if is_free && flags(m).is_monotonic { Err(Error::instantiation().into()) } else { Ok(()) }
}

struct Reader {
    builder: Builder,
    tasks: SmallVec<[Task; 16]>,
}

impl Reader {
    fn new(in_formula: bool) -> Reader {
        Reader { builder: Builder::new(in_formula), tasks: SmallVec::new() }
    }

    /// Pushes the value of an expression.
    #[inline]
    fn read(&mut self, m: &mut Machine, term: Term) -> Posted {
        self.expression(m, term)?;
        if self.tasks.is_empty() { Ok(()) } else { self.finish(m, term) }
    }

    /// Pushes the truth of a formula.
    fn read_formula(&mut self, m: &mut Machine, term: Term) -> Posted {
        self.tasks.push(Task::Formula(term));
        self.finish(m, term)
    }

    fn finish(&mut self, m: &mut Machine, whole: Term) -> Posted {
        let mut done = 0;
        while let Some(task) = self.tasks.pop() {
            done += 1;
            if done % TASKS_PER_CHECK == 0 {
                if done == TASKS_PER_CHECK && !m.heap.is_acyclic(whole) {
                    return Err(Error::domain("clpfd_expression", whole).into());
                }
                afford(m, self.builder.bytes())?;
                pause(m)?;
            }
            match task {
                Task::Expression(term) => self.expression(m, term)?,
                Task::Formula(term) => self.formula(m, m.heap.deref(term))?,
                Task::Add => self.builder.add(),
                Task::Subtract => self.builder.subtract(),
                Task::Negate => self.builder.scale(&Int::Small(-1)),
                Task::Complement => {
                    self.builder.push_int(Int::ONE);
                    self.builder.add();
                    self.builder.scale(&Int::Small(-1));
                }
                Task::DivideExactly => self.builder.divide_exactly(m.solver())?,
                Task::Apply(operation) => self.builder.apply(&mut m.fd, operation)?,
                Task::Compare(comparison) => self.builder.compare(&mut m.fd, comparison),
                Task::Connect(connective) => self.builder.connect(&mut m.fd, connective),
                Task::Not => self.builder.not(),
            }
        }
        Ok(())
    }

    /// Pushes a variable or an integer.
    #[inline]
    fn leaf(&mut self, m: &mut Machine, term: Term) -> Posted {
        match term.as_small() {
            Some(value) => self.builder.push_int(Int::Small(value)),
            None => self.builder.push_var(variable(m, term)?),
        }
        Ok(())
    }

    #[inline]
    fn expression(&mut self, m: &mut Machine, term: Term) -> Posted {
        let term = m.heap.deref(term);
        if term.is_var() || term.as_small().is_some() {
            check_bare(m, term)?;
            return self.leaf(m, term);
        }
        let invalid = || Error::domain("clpfd_expression", term);
        let Some((functor, args)) = m.heap.compound(term) else {
            self.builder.push_int(as_int(&m.heap, term).ok_or_else(invalid)?);
            return Ok(());
        };
        let task = match (functor.name(), args.len()) {
            (atoms::PLUS, 2) => Task::Add,
            (atoms::MINUS, 2) => Task::Subtract,
            (atoms::MINUS, 1) => Task::Negate,
            (atoms::BACKSLASH, 1) => Task::Complement,
            (atoms::RDIV, 2) => Task::DivideExactly,
            (name, arity) => {
                let fits = |operation: Operation| arity + usize::from(operation.is_unary()) == 2;
                match OPERATIONS
                    .iter()
                    .find(|&&(known, operation)| known == name && fits(operation))
                {
                    Some(&(_, operation)) => Task::Apply(operation),
                    None => return self.leaf(m, unmarked(&m.heap, term).ok_or_else(invalid)?),
                }
            }
        };
        self.tasks.push(task);
        args.iter().rev().for_each(|&arg| self.tasks.push(Task::Expression(arg)));
        Ok(())
    }

    fn formula(&mut self, m: &mut Machine, term: Term) -> Posted {
        let invalid = || Error::domain("clpfd_reifiable_expression", term);
        let truth = unmarked(&m.heap, term).unwrap_or(term);
        if truth.is_var() {
            check_bare(m, term)?;
            let x = variable(m, truth)?;
            self.builder.push_var(x);
            return Ok(m.fd.restrict(x, &IntSet::range(Int::ZERO, Int::ONE))?);
        }
        if let Some(0 | 1) = truth.as_small() {
            return self.leaf(m, truth);
        }
        let (functor, args) = m.heap.compound(term).ok_or_else(invalid)?;
        let name = m.heap.text(functor.name());
        let (left, right) = match *args {
            [inner] if name == "#\\" => {
                self.tasks.extend([Task::Not, Task::Formula(inner)]);
                return Ok(());
            }
            [left, right] => (m.heap.deref(left), m.heap.deref(right)),
            _ => return Err(invalid().into()),
        };
        if let Some(comparison) = comparison_named(name) {
            let sides = [right, left].map(Task::Expression);
            self.tasks.extend([Task::Compare(comparison), sides[0], sides[1]]);
        } else if let Some(&(_, connective)) = CONNECTIVES.iter().find(|(it, _)| *it == name) {
            self.tasks.extend([
                Task::Connect(connective),
                Task::Formula(right),
                Task::Formula(left),
            ]);
        } else if name == "in" {
            self.membership(m, left, right)?;
        } else if name == "in_set" {
            let [domain] = m.heap.named(right, "fdset").ok_or_else(invalid)?;
            self.membership(m, left, domain)?;
        } else if name == "tuples_in" {
            self.tuples(m, left, right)?;
        } else {
            return Err(invalid().into());
        }
        Ok(())
    }

    fn membership(&mut self, m: &mut Machine, var: Term, domain: Term) -> Posted {
        let values = read_domain(&m.heap, domain)?;
        let x = variable(m, var)?;
        self.builder.push_membership(&mut m.fd, x, values);
        Ok(())
    }

    /// Pushes whether each tuple equals one of the rows.
    fn tuples(&mut self, m: &mut Machine, tuples: Term, rows: Term) -> Posted {
        let rows = m.heap.elements(rows)?.into_iter().map(|row| integers(&m.heap, row));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        self.builder.push_int(Int::ONE);
        for tuple in m.heap.elements(tuples)? {
            let tuple = super::variables(m, &m.heap.elements(tuple)?)?;
            self.builder.push_int(Int::ZERO);
            for row in rows.iter().filter(|row| row.len() == tuple.len()) {
                self.builder.push_int(Int::ONE);
                for (&x, value) in tuple.iter().zip(row) {
                    self.builder.push_membership(&mut m.fd, x, IntSet::single(value.clone()));
                    self.builder.connect(&mut m.fd, Connective::And);
                }
                self.builder.connect(&mut m.fd, Connective::Or);
            }
            self.builder.connect(&mut m.fd, Connective::And);
            pause(m)?;
        }
        Ok(())
    }

    /// Posts a comparison of the two values that were pushed.
    fn enforce(&mut self, m: &mut Machine, comparison: Comparison) -> Posted {
        let Some((x, y)) = self.builder.enforce(&mut m.fd, comparison)? else { return Ok(()) };
        match owner(&m.heap, &m.fd, x).zip(owner(&m.heap, &m.fd, y)) {
            Some((x, y)) => unify(m, x, y),
            None => Ok(m.fd.equate(x, y)?),
        }
    }
}

fn post_comparison(m: &mut Machine, comparison: Comparison, left: Term, right: Term) -> Posted {
    let mut reader = Reader::new(false);
    let is_equal = comparison == Comparison::Equal;
    // A fresh variable that only receives a number never enters the solver.
    let (first, second) = if is_equal && left.is(Tag::Ref) { (right, left) } else { (left, right) };
    reader.read(m, first)?;
    if let Some(value) = reader.builder.constant()
        && is_equal
        && m.heap.deref(second).is(Tag::Ref)
    {
        check_bare(m, second)?;
        let value = int_term(&mut m.heap, value);
        return unify(m, second, value);
    }
    reader.read(m, second)?;
    reader.enforce(m, comparison)
}

/// The variable and the offset in `Var`, `Var + Offset` or `Var - Offset`.
#[inline]
fn shifted_variable(heap: &Heap, term: Term) -> Option<(Term, i64)> {
    let Some((functor, &[var, offset])) = heap.compound(term) else {
        return term.is_var().then_some((term, 0));
    };
    let (var, offset) = (heap.deref(var), heap.deref(offset).as_small()?);
    match functor.name() {
        atoms::PLUS if var.is_var() => Some((var, offset)),
        atoms::MINUS if var.is_var() => Some((var, -offset)),
        _ => None,
    }
}

/// Models post `X #\= Y + C` for every pair of variables, so it has a short cut.
fn post_unequal(m: &mut Machine, left: Term, right: Term) -> Posted {
    if let Some((x, x_offset)) = shifted_variable(&m.heap, left)
        && let Some((y, y_offset)) = shifted_variable(&m.heap, right)
    {
        check_bare(m, x).and_then(|()| check_bare(m, y))?;
        let (x, y) = (variable(m, x)?, variable(m, y)?);
        if m.fd.try_differ(x, y, y_offset - x_offset) {
            return Ok(());
        }
    }
    post_comparison(m, Comparison::Unequal, left, right)
}

fn relate(m: &mut Machine, comparison: Comparison, left: Term, right: Term) -> Result<bool> {
    solve(m, |m| post_comparison(m, comparison, left, right))
}

fn post_formula(m: &mut Machine, formula: Term) -> Posted {
    let mut reader = Reader::new(true);
    m.solver();
    if let Some([left, right]) = m.heap.named(formula, "#<==>") {
        reader.read_formula(m, left)?;
        reader.read_formula(m, right)?;
    } else {
        reader.read_formula(m, formula)?;
        reader.builder.push_int(Int::ONE);
    }
    reader.enforce(m, Comparison::Equal)
}

/// The comparison that an atom names, or an error of this domain.
fn comparison(heap: &Heap, name: Term, domain: &'static str) -> Result<Comparison> {
    if name.is_var() {
        return Err(Error::instantiation());
    }
    heap.as_name(name).and_then(comparison_named).ok_or_else(|| Error::domain(domain, name))
}

fn post_sum(m: &mut Machine, terms: &[(Int, Term)], name: Term, total: Term) -> Posted {
    let comparison = comparison(&m.heap, name, "scalar_product_relation")?;
    let mut reader = Reader::new(false);
    reader.builder.push_int(Int::ZERO);
    for (coefficient, term) in terms {
        reader.leaf(m, *term)?;
        reader.builder.scale(coefficient);
        reader.builder.add();
    }
    reader.read(m, total)?;
    reader.enforce(m, comparison)
}

builtins! {
    /// '$fd_equal'(?Left, ?Right) is semidet.
    fn equal(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        relate(m, Comparison::Equal, left, right)
    }

    /// '$fd_unequal'(?Left, ?Right) is semidet.
    fn unequal(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        solve(m, |m| post_unequal(m, left, right))
    }

    /// '$fd_less'(?Left, ?Right) is semidet.
    fn less(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        relate(m, Comparison::Less, left, right)
    }

    /// '$fd_at_most'(?Left, ?Right) is semidet.
    fn at_most(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        relate(m, Comparison::AtMost, left, right)
    }

    /// '$fd_formula'(+Formula) is semidet.
    fn formula(m: &mut Machine, formula: Term) -> Result<bool> {
        solve(m, |m| post_formula(m, formula))
    }

    /// '$fd_sum'(+Vars, +Relation, ?Total) is semidet.
    fn sum(m: &mut Machine, vars: Vec<Term>, relation: Term, total: Term) -> Result<bool> {
        let terms: Vec<_> = vars.into_iter().map(|var| (Int::ONE, var)).collect();
        solve(m, |m| post_sum(m, &terms, relation, total))
    }

    /// '$fd_scalar_product'(+Weights, +Vars, +Relation, ?Total) is semidet.
    fn scalar_product(m: &mut Machine, weights: Term, vars: Vec<Term>, relation: Term, total: Term)
        -> Result<bool>
    {
        let weights = integers(&m.heap, weights)?;
        let same_length = weights.len() == vars.len();
        let terms: Vec<_> = weights.into_iter().zip(vars).collect();
        solve(m, |m| if same_length { post_sum(m, &terms, relation, total) } else { Err(Stop::Fail) })
    }

    /// '$fd_chain'(+Vars, +Relation) is semidet.
    fn chain(m: &mut Machine, vars: Vec<Term>, relation: Term) -> Result<bool> {
        let comparison = comparison(&m.heap, relation, "chain_relation")?;
        if comparison == Comparison::Unequal {
            return Err(Error::domain("chain_relation", relation));
        }
        solve(m, |m| {
            super::variables(m, &vars)?;
            vars.windows(2).try_for_each(|pair| post_comparison(m, comparison, pair[0], pair[1]))
        })
    }
}
