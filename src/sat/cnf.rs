//! A list of clauses, stored flat.
//!
//! A variable is either numbered by the user, from 1 to [`MAX_VARIABLE`], or auxiliary. Auxiliary
//! variables lie above that range, belong to one `Cnf`, and never show in a model.

/// A variable, or its negative. Never 0.
pub type Literal = i32;

/// The highest number of a variable. A result file lists every variable below the highest in use.
pub const MAX_VARIABLE: Literal = 50_000_000;

#[derive(Debug, Default, PartialEq)]
pub struct Cnf {
    /// Each clause is followed by 0.
    literals: Vec<Literal>,
    clause_count: usize,
    highest: Literal,
    auxiliaries: Literal,
}

impl Cnf {
    pub fn add_clause(&mut self, clause: &[Literal]) {
        let numbered = clause.iter().map(|literal| literal.abs()).filter(|&v| v <= MAX_VARIABLE);
        self.highest = numbered.fold(self.highest, Literal::max);
        self.literals.extend_from_slice(clause);
        self.literals.push(0);
        self.clause_count += 1;
    }

    /// A new auxiliary variable, unless there are as many as there can be numbered ones.
    pub fn auxiliary(&mut self) -> Option<Literal> {
        (self.auxiliaries < MAX_VARIABLE).then(|| {
            self.auxiliaries += 1;
            MAX_VARIABLE + self.auxiliaries
        })
    }

    pub fn clauses(&self) -> impl Iterator<Item = &[Literal]> {
        self.literals.split(|&literal| literal == 0).take(self.clause_count)
    }

    pub fn clause_count(&self) -> usize {
        self.clause_count
    }

    /// How many literals there are in all, counting one more for each clause.
    pub fn size(&self) -> usize {
        self.literals.len()
    }

    /// The highest numbered variable in a clause, or 0.
    pub fn highest(&self) -> Literal {
        self.highest
    }

    pub fn auxiliaries(&self) -> Literal {
        self.auxiliaries
    }
}
