//! Monitors a query that runs at a terminal: the status line, and the menu that Ctrl-C opens.

use std::time::Duration;

use super::Session;
use crate::error::{Error, Result};
use crate::host::Terminal;
use crate::machine::{Machine, State};
use crate::message::{describe_frame, describe_predicate};
use crate::stream::StreamId;
use crate::term::atoms;

const STATUS_DELAY: Duration = Duration::from_secs(2);
const REDRAW: Duration = Duration::from_millis(200);
const MAX_FRAMES: usize = 3;

/// The clock and the counters when the search for the present answer began.
#[derive(Clone, Copy, Default)]
struct Baseline {
    started: Duration,
    next_draw: Duration,
    inferences: u64,
    nodes: u64,
}

impl State for Baseline {}

impl Session {
    /// Turns on the status line and the menu. The handler of Ctrl-C is to call the result.
    pub fn start_monitor(&mut self) -> impl Fn() + Send + use<> {
        if let Some(terminal) = self.terminal.clone() {
            self.engine.machine.env.interrupt = terminal.interrupt();
            self.engine.machine.connect_meter();
            self.engine.machine.env.poll_hook = Some(Box::new(move |m| poll(m, &terminal)));
        }
        let handle = self.engine.interrupt_handle();
        let terminal = self.terminal.clone();
        move || {
            terminal.iter().for_each(Terminal::discard_type_ahead);
            handle.interrupt();
        }
    }

    /// Leaves the cursor at the start of an empty line, for the line editor.
    pub fn yield_terminal(&mut self) {
        let streams = &mut self.engine.machine.env.streams;
        let mid_line = streams.position(StreamId::STANDARD_OUTPUT).column > 0;
        // The editor will find out if the terminal has gone.
        let _ = streams.write(StreamId::STANDARD_OUTPUT, if mid_line { "\n" } else { "" });
        let _ = streams.flush_all();
    }

    /// Takes the terminal back from the line editor, which has left the cursor at the start of a line.
    /// A Ctrl-C that came before now is dropped: it was not meant for the coming query.
    pub(super) fn reclaim_terminal(&mut self) {
        if let Some(terminal) = &self.terminal {
            terminal.at_line_start();
            self.engine.machine.env.streams.set_column(StreamId::STANDARD_OUTPUT, 0);
            self.engine.machine.env.interrupt.take();
        }
    }

    pub(super) fn restart_status(&mut self) {
        let m = &mut *self.engine.machine;
        let (started, inferences, nodes) =
            (m.env.host.monotonic(), m.inferences(), m.fd.statistics.nodes);
        *m.state() = Baseline { started, next_draw: started + STATUS_DELAY, inferences, nodes };
    }

    pub(super) fn clear_status(&self) {
        self.terminal.iter().for_each(Terminal::clear_status);
    }
}

/// Runs now and then during a query.
fn poll(m: &mut Machine, terminal: &Terminal) -> Result<()> {
    if m.env.interrupt.take() {
        return interrupt_menu(m);
    }
    m.env.streams.flush(StreamId::STANDARD_OUTPUT)?;
    let (now, baseline) = (m.env.host.monotonic(), *m.state::<Baseline>());
    if now >= baseline.next_draw {
        m.state::<Baseline>().next_draw = now + REDRAW;
        let columns = m.env.host.terminal_size().map_or(0, |(_, columns)| usize::from(columns));
        let mut text = progress(m, baseline, now);
        text.truncate(if columns == 0 { 79 } else { columns - 1 });
        terminal.show_status(&text);
    }
    Ok(())
}

fn progress(m: &Machine, since: Baseline, now: Duration) -> String {
    let usage = m.usage();
    let megabytes = (usage.heap_bytes + usage.stack_bytes + usage.trail_bytes + m.fd.bytes()) >> 20;
    let (seconds, inferences) =
        ((now - since.started).as_secs(), m.inferences() - since.inferences);
    let mut text = format!("% {seconds} s, {} inferences, {megabytes} MB", rounded(inferences));
    if m.fd.statistics.nodes > since.nodes {
        text += &format!(", {} search nodes", rounded(m.fd.statistics.nodes - since.nodes));
    }
    if let Some([best, bound]) = m.fd.statistics.standing {
        text = format!("% {seconds} s, best {best}, bound {bound}, {megabytes} MB");
    }
    text + " (Ctrl-C interrupts)"
}

fn rounded(count: u64) -> String {
    match count {
        0..10_000 => count.to_string(),
        10_000..1_000_000 => format!("{}k", count / 1000),
        1_000_000..1_000_000_000 => format!("{:.1}M", count as f64 / 1e6),
        _ => format!("{:.2}G", count as f64 / 1e9),
    }
}

fn write_error(m: &mut Machine, text: &str) -> Result<()> {
    m.env.streams.write(StreamId::STANDARD_ERROR, text)?;
    m.env.streams.flush(StreamId::STANDARD_ERROR)
}

fn interrupt_menu(m: &mut Machine) -> Result<()> {
    let mut text = String::from("\nInterrupted");
    let entering = m.entering().filter(|&id| !m.program.db.is_library(m.program.db[id].module));
    let entering = entering.map(|id| describe_predicate(m, id));
    let top = m.heap.top();
    let callers: Vec<String> = m.frames().iter().map(|frame| describe_frame(m, frame)).collect();
    m.heap.truncate(top);
    let places = entering.into_iter().chain(callers);
    for (depth, place) in places.take(MAX_FRAMES).enumerate() {
        text += if depth == 0 { " in " } else { "\n  called from " };
        text += &place;
    }
    write_error(m, &(text + "\n(a)bort, (c)ontinue, (t)race or (e)xit? "))?;
    loop {
        let (word, outcome) = match m.env.host.read_key().ok().flatten() {
            Some('a' | '\x03') | None => ("abort\n", Err(Error::abort("$aborted"))),
            Some('c' | ' ' | '\r' | '\n') => ("continue\n", Ok(())),
            Some('t') => {
                let trace = m.heap.atom("trace");
                m.call_soon(atoms::SYSTEM, trace);
                ("trace\n", Ok(()))
            }
            Some('e' | '\x04') => ("exit\n", Err(Error::halt(1))),
            Some(_) => continue,
        };
        return write_error(m, word).and(outcome);
    }
}
