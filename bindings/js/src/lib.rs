//! The engine as a WebAssembly module. `../lib/instance.ts` is the other side.
//!
//! The module has one entry, [`serve`], which takes a request in JSON and responds in JSON. Each
//! engine has an instance of the module to itself. So nothing needs a handle or freeing, and a trap
//! in one engine leaves the others alone.

mod editing;
mod files;
mod fixture;
mod host;
mod imports;
mod predicates;
mod queries;
mod terms;

use std::cell::RefCell;
use std::time::Duration;

use hornbill::tooling::sliced::Limits;
use serde_json::{Value as Json, json};

/// Why a request was not carried out.
pub enum Refusal {
    Prolog(hornbill::Error),
    Other(String),
}

impl From<hornbill::Error> for Refusal {
    fn from(error: hornbill::Error) -> Refusal {
        Refusal::Prolog(error)
    }
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Refusal {
        Refusal::Other(error.to_string())
    }
}

type Response = Result<Json, Refusal>;

thread_local! {
    static QUERIES: RefCell<Option<queries::Queries>> = const { RefCell::new(None) };
    static FIXTURE: RefCell<Option<fixture::Fixture>> = const { RefCell::new(None) };
    static EDITOR: RefCell<editing::Editor> = RefCell::new(editing::Editor::new());
}

/// Carries out the request that JavaScript has on offer: JSON of this length, and then a file's
/// content of that length.
#[unsafe(no_mangle)]
pub extern "C" fn serve(json_length: usize, content_length: usize) {
    std::panic::set_hook(Box::new(|panic| {
        drop(imports::ask(&json!({ "panic": panic.to_string() })))
    }));
    let mut bytes = imports::offered(json_length + content_length);
    let mut content = bytes.split_off(json_length);
    let response = match serde_json::from_slice(&bytes) {
        Ok(request) => carry_out(&request, &mut content),
        // JavaScript writes valid JSON, but its strings may hold half a character.
        Err(_) => Err(Refusal::Other("the text is not valid Unicode".into())),
    };
    let response = match response {
        // `json!` would copy the value, which may be large.
        Ok(value) => Json::from_iter([("value", value)]),
        Err(Refusal::Prolog(error)) => json!({ "error": terms::error_to_json(&error) }),
        Err(Refusal::Other(why)) => json!({ "refusal": why }),
    };
    imports::respond(&response, &content);
}

/// `content` comes with the request, and what is left in it goes back with the response.
fn carry_out(request: &Json, content: &mut Vec<u8>) -> Response {
    let not_started = || Refusal::Other("nothing has been started".into());
    match text(request, "to") {
        "files" => files::serve(request, content),
        "editor" => EDITOR.with_borrow_mut(|editor| editor.serve(request)),
        "new engine" => {
            QUERIES.set(Some(queries::Queries::new(request)));
            Ok(Json::Null)
        }
        "engine" => {
            QUERIES.with_borrow_mut(|it| it.as_mut().ok_or_else(not_started)?.serve(request))
        }
        "new fixture" => {
            FIXTURE.set(Some(fixture::Fixture::new(request)?));
            Ok(Json::Null)
        }
        "fixture" => FIXTURE.with_borrow_mut(|it| Ok(it.as_mut().ok_or_else(not_started)?.next())),
        _ => Err(unknown(request)),
    }
}

fn unknown(request: &Json) -> Refusal {
    Refusal::Other(format!("unknown request {request}"))
}

fn text<'a>(request: &'a Json, name: &str) -> &'a str {
    request[name].as_str().unwrap_or_default()
}

fn count(request: &Json, name: &str) -> usize {
    request[name].as_u64().and_then(|it| usize::try_from(it).ok()).unwrap_or(usize::MAX)
}

fn limits(request: &Json) -> Limits {
    let seconds = |it| Duration::try_from_secs_f64(it).unwrap_or(Duration::MAX);
    Limits {
        memory: Some(count(request, "memoryLimit")),
        inferences: request["inferenceLimit"].as_u64(),
        time: request["timeLimit"].as_f64().map(seconds),
    }
}
