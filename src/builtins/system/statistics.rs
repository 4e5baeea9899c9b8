//! `statistics/2`: time, inferences and memory.

use crate::builtins::threads;
use crate::error::{Error, Part, Result};
use crate::machine::{Machine, State};
use crate::message::Messages;
use crate::term::{Atom, Term};

/// The last reading of each clock whose key also gives the time since then.
#[derive(Default)]
struct Readings {
    runtime: i64,
    walltime: i64,
    real_time: Option<i64>,
}

impl State for Readings {}

fn list(m: &mut Machine, values: &[i64]) -> Part {
    let items: Vec<Term> = values.iter().map(|&value| m.heap.integer(value)).collect();
    m.heap.list(&items).into()
}

fn value(m: &mut Machine, key: Atom) -> Result<Part> {
    let seconds = |time: std::time::Duration| Part::Number(time.as_secs_f64().into());
    let epoch = |m: &Machine| m.env.host.wall_time() - m.env.host.monotonic().as_secs_f64();
    let usage = m.usage();
    let [heap, stack, trail, program, limit] = [
        usage.heap_bytes,
        usage.stack_bytes,
        usage.trail_bytes,
        m.program.db.bytes() + m.heap.atoms.bytes(),
        m.stack_limit(),
    ]
    .map(|bytes| i64::try_from(bytes).unwrap_or(i64::MAX));
    let stacks = heap + stack + trail;
    let (collections, collected) = (usage.collections as i64, usage.collected_bytes as i64);
    Ok(match m.heap.text(key) {
        "cputime" | "thread_cputime" => seconds(m.env.host.cpu_time()),
        "process_cputime" => seconds(m.env.host.process_cpu_time()),
        "epoch" | "process_epoch" => Part::Number(epoch(m).into()),
        "inferences" => (m.inferences() as i64).into(),
        "runtime" => {
            let now = m.env.host.cpu_time().as_millis() as i64;
            let last = std::mem::replace(&mut m.state::<Readings>().runtime, now);
            list(m, &[now, now - last])
        }
        "walltime" => {
            let now = m.env.host.monotonic().as_millis() as i64;
            let last = std::mem::replace(&mut m.state::<Readings>().walltime, now);
            list(m, &[now, now - last])
        }
        "real_time" => {
            let now = m.env.host.wall_time() as i64;
            let last = m.state::<Readings>().real_time.replace(now).unwrap_or(epoch(m) as i64);
            list(m, &[now, now - last])
        }
        // The host counts the kernel's share within the processor time.
        "system_time" => list(m, &[0, 0]),
        "global" | "globalused" => heap.into(),
        "local" | "localused" => stack.into(),
        "trail" | "trailused" => trail.into(),
        "stack" => stacks.into(),
        "stack_limit" | "globallimit" | "locallimit" | "traillimit" => limit.into(),
        "heapused" | "program_space" => program.into(),
        "global_stack" => list(m, &[heap, limit - stacks]),
        "local_stack" => list(m, &[stack, limit - stacks]),
        "stacks" => list(m, &[heap, stack]),
        "memory" | "core" => list(m, &[stacks + program, 0]),
        "program" | "heap" => list(m, &[program, 0]),
        "collections" => collections.into(),
        "collected" => collected.into(),
        "garbage_collection" => {
            let milliseconds = usage.collection_time.as_millis() as i64;
            list(m, &[collections, collected, milliseconds, limit - stacks])
        }
        "atoms" => scanned(m, m.heap.atoms.iter().count()),
        "modules" => scanned(m, m.program.db.modules().count()),
        "predicates" | "clauses" => {
            let ids = m.program.db.modules().flat_map(|(_, module)| module.predicates());
            let predicates = ids.map(|id| &m.program.db[id]).inspect(|_| m.heap.meter.burn(1));
            let count = match m.heap.text(key) {
                "clauses" => predicates.map(|it| it.clause_count()).sum(),
                _ => predicates.filter(|it| it.is_defined()).count(),
            };
            Term::count(count).into()
        }
        "atom_space" => Term::count(m.heap.atoms.bytes()).into(),
        "table_space_used" => Term::count(crate::tabling::space_used(m)).into(),
        "errors" => Term::count(m.state::<Messages>().errors).into(),
        "warnings" => Term::count(m.state::<Messages>().warnings).into(),
        other => {
            threads::count(m, other).ok_or_else(|| Error::domain("statistics_key", key))?.into()
        }
    })
}

fn scanned(m: &Machine, count: usize) -> Part {
    m.heap.meter.charge_scan(count);
    Term::count(count).into()
}

builtins! {
    /// statistics(+Key, -Value) is det.
    /// Keys for time are cputime (seconds), inferences, and runtime and walltime, which give
    /// [Milliseconds, SinceLastAsked]. Keys for memory include stack, globalused and program.
    /// errors and warnings count the messages of those kinds that have been printed.
    fn statistics(m: &mut Machine, key: Atom, result: Term) -> Result<bool> {
        let found = value(m, key)?.build(&mut m.heap);
        m.unify(result, found)
    }
}
