//! The engine and its open queries, each of which JavaScript moves on a slice at a time.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::task::Poll;
use std::time::Duration;

use hornbill::tooling::sliced;
use hornbill::tooling::toplevel::{Asked, Outcome, Session, Step};
use hornbill::{Engine, Error, Parked, Value};
use serde_json::{Value as Json, json};

use crate::host::WebHost;
use crate::{Refusal, Response, count, files, imports, limits, predicates, terms, text, unknown};

/// Short enough that a page stays lively, and long enough that yielding costs little.
const SLICE: Duration = Duration::from_millis(10);
/// Inferences between two looks at the clock.
const WORK: u64 = 50_000;
/// Between two calls of `shouldStop`, which may have to ask another thread or process.
const STOP_PERIOD: Duration = Duration::from_millis(100);

thread_local! {
    /// When the engine was last set going, and how long it had been idle until then.
    static IDLE: Cell<(Duration, Duration)> = Cell::default();
}

/// JavaScript cannot tell processor time. The time spent in slices stands in for it.
pub fn busy_time() -> Duration {
    imports::monotonic().saturating_sub(IDLE.get().1)
}

/// Lets JavaScript stop a query that does not return to it, such as one in the SAT solver.
fn ask_whether_to_stop() -> impl FnMut() -> ControlFlow<()> {
    let mut due = Duration::ZERO;
    move || {
        if imports::monotonic() < due {
            return ControlFlow::Continue(());
        }
        let stops = imports::ask(&json!({ "shouldStop": true })) == true;
        due = imports::monotonic() + STOP_PERIOD;
        if stops { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

enum Owner {
    Program(Engine),
    Prompt(Session),
}

enum Open {
    Query(Parked),
    /// A `consult` of the public interface, which gives its messages as errors and warnings.
    Load(Parked),
    Asked(Asked),
}

pub struct Queries {
    owner: Owner,
    open: BTreeMap<usize, Open>,
    /// When the latest slice asked to rest.
    resting_since: Option<Duration>,
}

impl Queries {
    pub fn new(request: &Json) -> Queries {
        let on_poll = (request["asksToStop"] == true).then(|| Box::new(ask_whether_to_stop()) as _);
        let mut engine = sliced::engine_on(WebHost::boxed(), limits(request), on_poll);
        if request["waitsForInput"] == true {
            sliced::expect_waits_for_input(&mut engine);
        }
        let owner = match request["isPrompt"] == true {
            true => Owner::Prompt(Session::sliced(engine)),
            false => Owner::Program(engine),
        };
        Queries { owner, open: BTreeMap::new(), resting_since: None }
    }

    fn engine(&mut self) -> &mut Engine {
        match &mut self.owner {
            Owner::Program(engine) => engine,
            Owner::Prompt(session) => session.engine(),
        }
    }

    fn session(&mut self) -> Result<&mut Session, Refusal> {
        match &mut self.owner {
            Owner::Program(_) => Err(Refusal::Other("this engine has no prompt".into())),
            Owner::Prompt(session) => Ok(session),
        }
    }

    pub fn serve(&mut self, request: &Json) -> Response {
        let (left_at, idle) = IDLE.get();
        IDLE.set((left_at, idle + imports::monotonic().saturating_sub(left_at)));
        let response = self.carry_out(request);
        IDLE.set((imports::monotonic(), IDLE.get().1));
        response
    }

    fn carry_out(&mut self, request: &Json) -> Response {
        let (number, name) = (count(request, "query"), text(request, "name"));
        let opened = match text(request, "do") {
            "query" => self.open_query(request)?.map(Open::Query),
            "consult" => self.open_load(Value::compound("consult", [Value::atom(name)]))?,
            "consult text" => {
                let args = [Value::atom(name), text(request, "text").into()];
                self.open_load(Value::compound("$load_text", args))?
            }
            "ask" => match self.session()?.open(text(request, "text")) {
                Ok(asked) => Some(Open::Asked(asked)),
                Err(outcome) => return Ok(ended(outcome)),
            },
            "load" => Some(Open::Asked(self.session()?.open_load(name))),
            "advance" => return self.advance(number, request["abort"] == true),
            "close" => {
                self.close(number);
                None
            }
            "register" => {
                let (arity, predicate) = (count(request, "arity"), count(request, "predicate"));
                predicates::register(self.engine(), name, arity, predicate)?;
                None
            }
            _ => return Err(unknown(request)),
        };
        self.open.extend(opened.map(|it| (number, it)));
        Ok(Json::Null)
    }

    fn open_query(&mut self, request: &Json) -> hornbill::Result<Option<Parked>> {
        let mut query = self.engine().query(text(request, "text"))?;
        for (name, value) in request["bindings"].as_object().into_iter().flatten() {
            query = query.bind(name, terms::from_json(value)?)?;
        }
        Ok(query.park())
    }

    fn open_load(&mut self, goal: Value) -> hornbill::Result<Option<Open>> {
        let parked = self.engine().call(&goal)?.park();
        sliced::begin_load(self.engine());
        Ok(parked.map(Open::Load))
    }

    fn close(&mut self, number: usize) {
        match self.open.remove(&number) {
            Some(Open::Query(parked) | Open::Asked(Asked { parked, .. })) => {
                self.engine().release(parked);
            }
            Some(Open::Load(parked)) => {
                self.engine().release(parked);
                // The caller has given the load up, and so wants none of its errors.
                let _ = sliced::end_load(self.engine(), None);
            }
            None => {}
        }
    }

    /// Runs a query for one slice, or until it has an answer or must wait.
    fn advance(&mut self, number: usize, aborts: bool) -> Response {
        let started = imports::monotonic();
        if let (Some(since), Some(open)) = (self.resting_since.take(), self.open.get_mut(&number)) {
            let (Open::Query(parked) | Open::Load(parked) | Open::Asked(Asked { parked, .. })) =
                open;
            sliced::charge_rest(parked, started.saturating_sub(since));
        }
        if aborts {
            self.engine().interrupt_handle().interrupt();
        }
        files::recount_room();
        let mut response = loop {
            if let Some(response) = self.work_on(number)? {
                break response;
            }
            let (rest, now) = (sliced::take_rest(self.engine()), imports::monotonic());
            self.resting_since = (!rest.is_zero()).then_some(now);
            if !rest.is_zero() || now >= started + SLICE {
                break json!({ "kind": "paused", "rest": rest.as_secs_f64() * 1000.0 });
            }
        };
        if let Owner::Prompt(session) = &mut self.owner {
            let it = session.take_progress();
            let texts = |values: &[i64]| values.iter().map(i64::to_string).collect::<Vec<_>>();
            response["progress"] = json!({
                "inferences": it.inferences,
                "nodes": it.nodes,
                "bytes": it.bytes,
                "improvements": texts(&it.improvements),
                "standing": it.standing.map(|both| texts(&both)),
            });
        }
        Ok(response)
    }

    /// `None` if the query has only paused.
    fn work_on(&mut self, number: usize) -> Result<Option<Json>, Refusal> {
        let (still_open, response) = match self.open.remove(&number) {
            None => (None, Some(ended(Outcome::Failed))),
            Some(Open::Query(parked)) => {
                let mut query = self.engine().resume(parked)?;
                let response = match query.next_within(WORK)? {
                    Poll::Pending => None,
                    Poll::Ready(None) => Some(ended(Outcome::Failed)),
                    Poll::Ready(Some(answer)) => Some(answered(terms::answer_to_json(&answer))),
                };
                (query.park().map(Open::Query), response)
            }
            Some(Open::Load(parked)) => {
                let mut query = self.engine().resume(parked)?;
                match query.next_within(WORK) {
                    Poll::Pending => (query.park().map(Open::Load), None),
                    Poll::Ready(outcome) => {
                        drop(query);
                        (None, Some(self.end_load(outcome.and_then(Result::err))))
                    }
                }
            }
            Some(Open::Asked(asked)) => match self.session()?.advance(asked, WORK) {
                Step::Paused(asked) => (Some(Open::Asked(asked)), None),
                Step::Ended(outcome) => (None, Some(ended(outcome))),
                Step::Answer { text, values, rest } => {
                    let mut response = answered(values.as_ref().map(terms::answer_to_json).into());
                    response["text"] = text.into();
                    (rest.map(Open::Asked), Some(response))
                }
            },
        };
        let more = still_open.is_some();
        self.open.extend(still_open.map(|it| (number, it)));
        Ok(response.map(|mut response| {
            response["more"] = more.into();
            response
        }))
    }

    fn end_load(&mut self, error: Option<Error>) -> Json {
        let error = sliced::end_load(self.engine(), error).err();
        let warnings: Json =
            self.engine().take_warnings().iter().map(terms::error_to_json).collect();
        json!({ "kind": "loaded", "error": error.as_ref().map(terms::error_to_json), "warnings": warnings })
    }
}

fn answered(answer: Json) -> Json {
    Json::from_iter([("kind", "answer".into()), ("answer", answer)])
}

fn ended(outcome: Outcome) -> Json {
    let word = match outcome {
        Outcome::Succeeded => "succeeded",
        Outcome::Failed => "failed",
        Outcome::Raised => "raised",
        Outcome::Aborted => "aborted",
        Outcome::TimedOut => "timed out",
        Outcome::Halted(status) => {
            return json!({ "kind": "end", "outcome": "halted", "status": status });
        }
    };
    json!({ "kind": "end", "outcome": word })
}
