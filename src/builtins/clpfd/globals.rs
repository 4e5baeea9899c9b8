//! The global constraints: checks their arguments and lays their variables out for the solver.

use std::sync::Arc;

use super::{Posted, Stop, integer, integers, solve, unify, variable, variables};
use crate::error::{Error, Result};
use crate::fd::propagators::{
    cardinality, circuit, cumulative, different, distinct, element, lex, overlap, table,
};
use crate::fd::{Constraint, Global, Int, Kind};
use crate::machine::Machine;
use crate::term::{Functor, Heap, ListEnd, Term};

fn post(m: &mut Machine, global: impl Global + 'static, terms: &[Term]) -> Posted {
    let constraint = Constraint::global(global, &variables(m, terms)?);
    Ok(m.solver().post(constraint)?)
}

fn post_and_solve(m: &mut Machine, global: impl Global + 'static, terms: &[Term]) -> Result<bool> {
    solve(m, |m| post(m, global, terms))
}

/// Rows may share one long list, so their elements can take far more than their term.
fn afford_rows(heap: &Heap, rows: &[Term], bytes_each: usize) -> Result<()> {
    let mut elements = 0;
    for &row in rows {
        elements += heap.skip_list(row).0;
        if elements * bytes_each / size_of::<Term>() > heap.max_cells {
            break;
        }
    }
    heap.afford(elements * bytes_each)
}

/// The elements of each list in a list.
fn matrix(heap: &Heap, rows: Term) -> Result<Vec<Vec<Term>>> {
    if let (_, ListEnd::Partial(_)) = heap.skip_list(rows) {
        return Err(Error::instantiation());
    }
    let rows = heap.elements(rows).map_err(|_| {
        let kind = crate::error::Part::Compound("list", vec!["list".into()]);
        Error::formal("type_error", vec![kind, rows.into()])
    })?;
    afford_rows(heap, &rows, size_of::<Term>())?;
    rows.into_iter().map(|row| heap.elements(row)).collect()
}

/// The first four arguments of each term, if all have that many.
fn quadruples(heap: &Heap, terms: &[Term]) -> Result<Option<Vec<Term>>> {
    let mut all = Vec::new();
    for &term in terms {
        match heap.compound(term) {
            _ if term.is_var() => return Err(Error::instantiation()),
            Some((_, args)) if args.len() >= 4 => all.extend_from_slice(&args[..4]),
            _ => return Ok(None),
        }
    }
    Ok(Some(all))
}

builtins! {
    /// '$fd_all_different'(+Vars) is semidet.
    fn all_different(m: &mut Machine, vars: Vec<Term>) -> Result<bool> {
        post_and_solve(m, different::AllDifferent, &vars)
    }

    /// '$fd_all_distinct'(+Vars) is semidet.
    fn all_distinct(m: &mut Machine, vars: Vec<Term>) -> Result<bool> {
        post_and_solve(m, distinct::AllDistinct, &vars)
    }

    /// '$fd_circuit'(+Vars) is semidet.
    fn circuit(m: &mut Machine, vars: Vec<Term>) -> Result<bool> {
        post_and_solve(m, circuit::Circuit { visits_all: true }, &vars)
    }

    /// '$fd_subcircuit'(+Vars) is semidet.
    fn subcircuit(m: &mut Machine, vars: Vec<Term>) -> Result<bool> {
        post_and_solve(m, circuit::Circuit { visits_all: false }, &vars)
    }

    /// '$fd_element'(?Index, +Items, ?Value) is semidet.
    fn element(m: &mut Machine, index: Term, items: Vec<Term>, value: Term) -> Result<bool> {
        // Models use a known index as others use nth1/3, in loops over whole arrays.
        let place = index.as_small().and_then(|index| usize::try_from(index - 1).ok());
        let Some(&item) = place.and_then(|at| items.get(at)) else {
            return post_and_solve(m, element::Element, &[&[index, value], &items[..]].concat());
        };
        solve(m, |m| {
            for &term in items.iter().chain((!value.is_var()).then_some(&value)) {
                if term.is_var() { variable(m, term).map(drop)? } else { integer(&m.heap, term).map(drop)? }
            }
            unify(m, item, value)
        })
    }

    /// '$fd_tuples_in'(+Tuples, +Rows) is semidet.
    fn tuples_in(m: &mut Machine, tuples: Term, rows: Vec<Term>) -> Result<bool> {
        let tuples = matrix(&m.heap, tuples)?;
        afford_rows(&m.heap, &rows, size_of::<Int>())?;
        let rows = rows.iter().map(|&row| integers(&m.heap, row)).collect::<Result<Vec<_>>>()?;
        solve(m, |m| {
            for alike in tuples.chunk_by(|a, b| a.len() == b.len()) {
                let fitting = || rows.iter().filter(|row| row.len() == alike[0].len());
                let cells: Arc<[Int]> = fitting().flatten().cloned().collect();
                fitting().next().ok_or(Stop::Fail)?;
                for tuple in alike.iter().filter(|tuple| !tuple.is_empty()) {
                    post(m, table::Table(cells.clone()), tuple)?;
                    super::afford(m, 0)?;
                }
            }
            Ok(())
        })
    }

    /// '$fd_cardinality'(+Vars, +Pairs) is semidet.
    fn cardinality(m: &mut Machine, vars: Vec<Term>, pairs: Term) -> Result<bool> {
        let (mut keys, mut terms) = (Vec::new(), Vec::new());
        for pair in m.heap.elements(pairs)? {
            let [key, count] = m.heap.matches(pair, Functor::MINUS).ok_or_else(|| {
                if pair.is_var() { Error::instantiation() } else { Error::domain("gcc_pair", pair) }
            })?;
            keys.push(integer(&m.heap, key)?);
            terms.push(count);
        }
        let mut sorted = keys.clone();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Error::domain("gcc_unique_key_pairs", pairs));
        }
        terms.extend(vars);
        post_and_solve(m, cardinality::Cardinality(keys.into()), &terms)
    }

    /// '$fd_cumulative'(+Tasks, +Limit) is semidet.
    fn cumulative(m: &mut Machine, tasks: Vec<Term>, limit: Term) -> Result<bool> {
        let limit = integer(&m.heap, limit)?;
        let Some(terms) = quadruples(&m.heap, &tasks)? else { return Ok(false) };
        post_and_solve(m, cumulative::Cumulative { limit, linked: false }, &terms)
    }

    /// '$fd_serialized'(+Starts, +Durations) is semidet.
    fn serialized(m: &mut Machine, starts: Vec<Term>, durations: Vec<Term>) -> Result<bool> {
        durations.iter().try_for_each(|&duration| integer(&m.heap, duration).map(drop))?;
        let terms: Vec<Term> = starts.iter().zip(&durations).flat_map(|(&s, &d)| [s, d]).collect();
        Ok(starts.len() == durations.len() && post_and_solve(m, overlap::Serialized, &terms)?)
    }

    /// '$fd_disjoint'(+Rectangles) is semidet.
    fn disjoint(m: &mut Machine, rectangles: Vec<Term>) -> Result<bool> {
        let Some(terms) = quadruples(&m.heap, &rectangles)? else { return Ok(false) };
        post_and_solve(m, overlap::Disjoint, &terms)
    }

    /// '$fd_lex_chain'(+Lists) is semidet.
    fn lex_chain(m: &mut Machine, lists: Term) -> Result<bool> {
        let lists = matrix(&m.heap, lists)?;
        let alike = lists.windows(2).all(|pair| pair[0].len() == pair[1].len());
        let post_all = |m: &mut Machine| {
            lists.windows(2).try_for_each(|pair| post(m, lex::Lex, &pair.concat()))
        };
        Ok(alike && solve(m, post_all)?)
    }

    /// '$fd_tripwire'(+Var, -Flag) is det.
    /// Flag is a constrained variable that becomes 1 when the domain of Var next changes.
    fn tripwire(m: &mut Machine, var: Term, flag: Term) -> Result<bool> {
        solve(m, |m| {
            let domain = super::domains::domain_of(m, var)?;
            let vars = variables(m, &[var, flag])?;
            Ok(m.solver().post(Constraint::new(Kind::Tripwire(domain), &vars))?)
        })
    }

    /// '$transpose'(+Rows, ?Columns) is semidet.
    fn transpose(m: &mut Machine, rows: Term, columns: Term) -> Result<bool> {
        let rows = matrix(&m.heap, rows)?;
        let width = rows.first().map_or(0, Vec::len);
        if rows.iter().any(|row| row.len() != width) {
            return Ok(false);
        }
        m.heap.reserve(2 * width * (rows.len() + 1))?;
        let column = |at| m.heap.list_onto(rows.iter().map(|row| row[at]), Term::NIL);
        let lists: Vec<Term> = (0..width).map(column).collect();
        let lists = m.heap.list(&lists);
        m.unify(columns, lists)
    }
}
