//! Every built-in, called in a loop on large and on shared arguments, can be stopped and stays
//! within the memory limit.
//!
//! `LIMITS_ALL=1` tries more kinds of argument, which takes minutes in a debug build.
//! `LIMITS_ONLY=name` tests one built-in, and `LIMITS_AFTER=name` those after it. With
//! `-- --nocapture`, each one's worst delay in stopping is printed, in processor time.

use std::env;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use hornbill::ErrorKind::{Interrupted, MemoryLimit};
use hornbill::{Engine, FromValue, Value};

use crate::allocator::{held, take_peak};
use crate::{allowance, load_arguments, memory_limit, sandbox};

/// A call is cheap if this many take less than `CHEAP_MILLISECONDS`. The engine looks at its limits
/// after some thousands of calls in any case, so a cheap one is not worth looping for that long.
const TRIAL_ROUNDS: i64 = 8;
const CHEAP_MILLISECONDS: f64 = if cfg!(debug_assertions) { 2.0 } else { 0.03 };

/// Calls change flags, operators and streams, so an engine serves only this many built-ins.
const BATCH: usize = 16;

/// Each loop interrupts itself as it starts. The engine notices that where it would notice a time
/// limit, and no timer can go off while the arguments are still being made.
struct Subject {
    engine: Engine,
    /// The processor time at the start of each loop, in seconds.
    starts: Receiver<f64>,
    /// Keeps the interrupt coming, as a time limit does, for the cleanups that the first one starts.
    is_over: Arc<AtomicBool>,
}

impl Subject {
    fn new() -> Subject {
        let is_over = Arc::new(AtomicBool::new(false));
        let (read, set) = (is_over.clone(), is_over.clone());
        let poll = move || if read.load(Relaxed) { Break(()) } else { Continue(()) };
        let mut engine = sandbox().on_poll(poll).build().unwrap();
        let (handle, (sender, starts)) = (engine.interrupt_handle(), mpsc::channel());
        let interrupt = move |args: &[Value]| {
            sender.send(args[0].to()?).unwrap();
            set.store(true, Relaxed);
            handle.interrupt();
            Ok(Some(args.to_vec()))
        };
        engine.register("interrupt", 1, interrupt).unwrap();
        load_arguments(&mut engine);
        Subject { engine, starts, is_over }
    }

    /// Calls a predicate of `arguments.pl`, and gives the value of its variable `Result`.
    fn ask<T: FromValue>(&mut self, name: &str, args: &[Value]) -> hornbill::Result<Option<T>> {
        let goal = Value::compound(name, args.iter().cloned());
        let goal = Value::compound(":", [Value::atom("arguments"), goal]);
        let outcome = self.engine.call(&goal)?.first();
        self.is_over.store(false, Relaxed);
        outcome?.map(|answer| answer.get("Result")).transpose()
    }

    /// The processor time. None if the engine's memory is so full that it cannot even say that.
    fn time(&mut self) -> hornbill::Result<Option<f64>> {
        match self.ask("statistics", &[Value::atom("cputime"), Value::var("Result")]) {
            Err(error) if error.kind() == MemoryLimit => Ok(None),
            outcome => outcome,
        }
    }

    fn plan(&mut self, name: &Value, arity: i64) -> Vec<Value> {
        let query = self.engine.query("arguments:planned(Name, Arity, Kinds, Call)").unwrap();
        let kinds = if env::var_os("LIMITS_ALL").is_some() { "all" } else { "few" };
        let query = query.bind("Kinds", Value::atom(kinds)).unwrap();
        let query = query.bind("Name", name.clone()).unwrap().bind("Arity", arity).unwrap();
        let calls = query.map(|answer| answer?.get("Call")).collect::<hornbill::Result<Vec<_>>>();
        let mut calls = calls.unwrap_or_else(|error| panic!("no plan for {name}: {error}"));
        calls.dedup();
        calls
    }

    /// Loops until it is stopped, unless the call is cheap. Gives the milliseconds that this took.
    fn run(&mut self, name: &Value, call: &Value, lingers: bool) -> hornbill::Result<f64> {
        let mut taken = 0.0;
        for rounds in [TRIAL_ROUNDS.into(), Value::atom("inf")] {
            let is_stopped = match self.ask::<Value>("loop", &[name.clone(), call.clone(), rounds])
            {
                Ok(_) => false,
                Err(it) if matches!(it.kind(), Interrupted | MemoryLimit) => true,
                // What the call has set up for later has ended the loop.
                Err(_) if lingers => return Ok(0.0),
                Err(error) => return Err(error),
            };
            let Some(now) = self.time()? else { return Ok(0.0) };
            taken = self.starts.try_recv().map_or(0.0, |start| (now - start) * 1000.0);
            if is_stopped || taken < CHEAP_MILLISECONDS {
                break;
            }
        }
        Ok(taken)
    }
}

/// Ends the process, naming the latest call that it was sent, if no other follows for very long.
fn watchdog() -> Sender<String> {
    let patience = env::var("LIMITS_PATIENCE").map_or(120, |seconds| seconds.parse().unwrap());
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut latest = String::new();
        loop {
            match receiver.recv_timeout(Duration::from_secs(patience)) {
                Ok(call) => latest = call,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        // `eprintln!` would be captured, and lost with the process.
        let message = format!("cannot be stopped: {latest}\n");
        std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes()).unwrap();
        std::process::exit(1);
    });
    sender
}

fn subjects() -> Vec<(String, i64)> {
    let mut engine = Subject::new().engine;
    let answers = engine.query("arguments:subject(Name, Arity)").unwrap().map(Result::unwrap);
    let mut all: Vec<(String, i64)> =
        answers.map(|it| (it.get("Name").unwrap(), it.get("Arity").unwrap())).collect();
    assert!(all.len() > 300, "only {} were found", all.len());
    let (only, after) = (env::var("LIMITS_ONLY").ok(), env::var("LIMITS_AFTER").ok());
    all.retain(|(name, _)| {
        only.as_ref().is_none_or(|only| name == only)
            && after.as_ref().is_none_or(|after| name > after)
    });
    all
}

fn check(half: usize) {
    let (subjects, watchdog, mut faults) = (subjects(), watchdog(), Vec::new());
    for batch in subjects.chunks(BATCH).skip(half).step_by(2) {
        let mut subject = Subject::new();
        let fresh = held();
        for (name, arity) in batch {
            watchdog.send(format!("{name}/{arity} on small arguments")).unwrap();
            let atom = Value::atom(name);
            let plan = subject.plan(&atom, *arity);
            let lingers = subject.ask::<Value>("lingers", &[atom.clone(), Value::var("Result")]);
            let lingers = lingers.unwrap().is_some();
            let mut worst = (0.0, String::new());
            for call in &plan {
                let label = format!("{name}/{arity} {call}");
                take_peak();
                // A loop that keeps what it allocates is run again, until the limit stops that.
                let outcome = loop {
                    watchdog.send(label.clone()).unwrap();
                    let before = held();
                    let outcome =
                        subject.run(&atom, call, lingers).map_err(|error| error.to_string());
                    let peak = take_peak() - fresh;
                    if peak > allowance() {
                        break Err(format!("took {} MiB", peak >> 20));
                    }
                    if outcome.is_err() || held() - before < memory_limit() as isize / 128 {
                        break outcome;
                    }
                };
                let is_spent = outcome.is_err() || held() - fresh > memory_limit() as isize * 3 / 4;
                match outcome {
                    Ok(late) if late > worst.0 => worst = (late, call.to_string()),
                    Ok(_) => {}
                    Err(fault) => {
                        println!("{label} {fault}");
                        faults.push(label);
                    }
                }
                if is_spent || lingers || !matches!(subject.time(), Ok(Some(_))) {
                    drop(subject);
                    subject = Subject::new();
                }
            }
            println!("{:8.1} ms {name}/{arity} {}", worst.0, worst.1);
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn half_of_the_built_ins_stop_and_stay_within_the_memory_limit() {
    check(0);
}

#[test]
fn the_other_half_does_too() {
    check(1);
}
