//! Translates one clause or goal, and warns of the predicates in it that are not declared.
//!
//! A name means the program's own predicate if there is one, else a standard predicate, else
//! whatever Prolog has by that name.

use indexmap::IndexMap;

use super::declarations::{Declarations, Predicate, key, spelling};
use super::output::Output;
use super::parser::{Form, Node, Rule};
use super::standard::{self, Standard};
use super::values::Values;
use super::{DEFAULT_DATABASE, Dialect, Fault};
use crate::syntax::Span;

pub struct Translator<'d> {
    declarations: &'d Declarations,
    module: &'d str,
    values: Values<'d>,
    pub warnings: Vec<Fault>,
}

impl<'d> Translator<'d> {
    pub fn new(dialect: &'d Dialect) -> Translator<'d> {
        let Dialect { declarations, module, .. } = dialect;
        Translator { declarations, module, values: Values::new(declarations), warnings: Vec::new() }
    }

    pub fn rule(&mut self, rule: &Rule) -> Result<Output, Fault> {
        [&rule.head].into_iter().chain(&rule.body).for_each(|goal| self.infer(goal));
        let head = self.fact(&rule.head)?;
        let Some(body) = &rule.body else { return Ok(head) };
        Ok(Output::compound(":-", [head, self.body(body)?], &rule.span))
    }

    /// A call of `runner` in `library(turbo)` with the goal, and `Name = Variable` for each of
    /// its named variables.
    pub fn query(&mut self, runner: &str, goal: &Node) -> Result<Output, Fault> {
        self.infer(goal);
        let mut bindings = IndexMap::new();
        collect_bindings(goal, true, &mut bindings);
        let bindings = Output::list(bindings.into_values().collect(), &goal.span);
        Ok(Output::runtime(runner, [self.body(goal)?.in_module(self.module), bindings], &goal.span))
    }

    fn own(&self, name: &str, arity: usize) -> Option<&'d Predicate> {
        self.declarations.predicates.get(&key(name, arity))
    }

    fn standard(&self, name: &str, arity: usize) -> Option<Standard> {
        standard::predicate(&name.to_lowercase(), arity).filter(|_| self.own(name, arity).is_none())
    }

    /// The domains of a predicate's arguments, and then unknown ones for ever.
    fn domains(&self, name: &str, arity: usize) -> impl Iterator<Item = &'d str> + use<'d> {
        let declared = self.own(name, arity).and_then(|own| own.domains.as_ref());
        let standard = match self.standard(name, arity) {
            Some(Standard::Runtime(_, domains)) => domains,
            _ => &[],
        };
        let declared = declared.into_iter().flatten().map(String::as_str);
        declared.chain(standard.iter().copied()).chain(std::iter::repeat(""))
    }

    fn infer(&mut self, goal: &Node) {
        let name = match &goal.form {
            Form::Named(name) => name,
            _ => "",
        };
        let holds_goals = matches!(goal.form, Form::And | Form::Or)
            || matches!(
                self.standard(name, goal.parts.len()),
                Some(Standard::Not | Standard::Findall | Standard::Trap | Standard::OnFact(_))
            );
        for (part, domain) in goal.parts.iter().zip(self.domains(name, goal.parts.len())) {
            if holds_goals { self.infer(part) } else { self.values.infer(part, domain) }
        }
    }

    fn body(&mut self, goal: &Node) -> Result<Output, Fault> {
        self.conjunction(std::slice::from_ref(goal), &goal.span)
    }

    fn conjunction(&mut self, nodes: &[Node], span: &Span) -> Result<Output, Fault> {
        let mut goals = Vec::new();
        nodes.iter().try_for_each(|node| self.goal(node, &mut goals))?;
        Ok(Output::chain(",", goals, span))
    }

    fn goal(&mut self, node: &Node, goals: &mut Vec<Output>) -> Result<(), Fault> {
        let goal = match &node.form {
            Form::And => return node.parts.iter().try_for_each(|part| self.goal(part, goals)),
            Form::Comparison(operator) => return self.values.comparison(operator, node, goals),
            Form::Or => {
                let branches = node.parts.iter().map(|part| self.body(part));
                Output::chain(";", branches.collect::<Result<_, _>>()?, &node.span)
            }
            // No variable can be called, so `NL` and `Fail` are names.
            Form::Named(name) | Form::Variable(name) => self.call(name, node, goals)?,
            _ => return Err(Fault { span: node.span.clone(), cause: "expected a goal".into() }),
        };
        goals.push(goal);
        Ok(())
    }

    /// Adds to `goals` what must run before the call.
    fn call(&mut self, name: &str, node: &Node, goals: &mut Vec<Output>) -> Result<Output, Fault> {
        let (parts, span) = (&node.parts[..], &node.span);
        let mut arguments = |this: &mut Self| -> Result<Vec<Output>, Fault> {
            let typed = parts.iter().zip(this.domains(name, parts.len()));
            typed.map(|(part, domain)| this.values.argument(part, domain, goals)).collect()
        };
        Ok(match self.standard(name, parts.len()) {
            None => Output::compound(&self.checked_name(name, node), arguments(self)?, span),
            Some(Standard::Prolog(name)) => Output::compound(name, arguments(self)?, span),
            Some(Standard::Runtime(name, _)) => Output::runtime(name, arguments(self)?, span),
            Some(Standard::Variadic(name, fixed)) => {
                let mut arguments = arguments(self)?;
                let rest = arguments.split_off(fixed);
                arguments.push(Output::list(rest, span));
                Output::runtime(name, arguments, span)
            }
            Some(Standard::Not) => Output::compound("\\+", [self.conjunction(parts, span)?], span),
            Some(Standard::Findall) => {
                let template = self.values.data(&parts[0], "")?;
                let results = self.values.data(&parts[2], "")?;
                Output::compound("findall", [template, self.body(&parts[1])?, results], span)
            }
            Some(Standard::Trap) => {
                let goal = self.body(&parts[0])?.in_module(self.module);
                let handler = self.body(&parts[2])?.in_module(self.module);
                Output::runtime("trap", [goal, self.values.data(&parts[1], "")?, handler], span)
            }
            Some(Standard::OnFact(name)) => match &parts[0].form {
                Form::Variable(any) if any == "_" && name.starts_with("retract") => {
                    let action = Output::atom(name, span);
                    Output::runtime("on_any_fact", [action, self.database(node)], span)
                }
                _ => Output::compound(name, [self.fact(&parts[0])?], span),
            },
            Some(Standard::OnDatabase(name)) => {
                let file = self.values.data(&parts[0], "")?;
                Output::runtime(name, [file, self.database(node)], span)
            }
        })
    }

    /// A head, or what is asserted or retracted.
    fn fact(&mut self, node: &Node) -> Result<Output, Fault> {
        let Form::Named(name) = &node.form else { return self.values.data(node, "") };
        let typed = node.parts.iter().zip(self.domains(name, node.parts.len()));
        let arguments: Result<Vec<_>, _> =
            typed.map(|(part, domain)| self.values.data(part, domain)).collect();
        Ok(Output::compound(&self.checked_name(name, node), arguments?, &node.span))
    }

    /// `Module:Indicators` for the database that is the second argument of `call`, if it has one.
    fn database(&self, call: &Node) -> Output {
        let name = match call.parts.get(1).map(|part| &part.form) {
            Some(Form::Named(name)) => name.to_lowercase(),
            _ => DEFAULT_DATABASE.into(),
        };
        let predicates = self.declarations.predicates.iter();
        let indicators = predicates
            .filter(|(_, predicate)| predicate.database.as_ref() == Some(&name))
            .map(|((_, arity), predicate)| indicator(&predicate.spelling, *arity, &call.span));
        Output::list(indicators.collect(), &call.span).in_module(self.module)
    }

    /// The Prolog name of a predicate that is not standard.
    fn checked_name(&mut self, name: &str, node: &Node) -> String {
        let arity = node.parts.len();
        let own = self.own(name, arity);
        if own.is_none_or(|own| own.domains.is_none()) {
            let cause = match self.declarations.declared_arity(name) {
                Some(declared) => format!("{name}/{arity} is declared as {name}/{declared}"),
                None => format!("{name}/{arity} is not declared under PREDICATES or DATABASE"),
            };
            self.warnings.push(Fault { span: node.span.clone(), cause });
        }
        own.map_or_else(|| spelling(name), |own| own.spelling.clone())
    }
}

pub fn indicator(name: &str, arity: usize, span: &Span) -> Output {
    let arity = Output::number((arity as i64).into(), span);
    Output::compound("/", [Output::atom(name, span), arity], span)
}

fn collect_bindings(node: &Node, is_goal: bool, bindings: &mut IndexMap<String, Output>) {
    let span = &node.span;
    match &node.form {
        Form::Variable(name) if !is_goal && !name.starts_with('_') => {
            let binding = [Output::atom(name, span), Output::variable(name, span)];
            bindings.entry(name.to_lowercase()).or_insert(Output::compound("=", binding, span));
        }
        form => {
            let are_goals = is_goal && matches!(form, Form::And | Form::Or);
            node.parts.iter().for_each(|part| collect_bindings(part, are_goals, bindings));
        }
    }
}
