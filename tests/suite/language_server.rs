//! `hornbill lsp` on the wire, and `hornbill check --format json`. The features have unit tests, and
//! `editors/neovim` has a test with a real editor.

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{folder_with, name_of, run};

fn uri(folder: &TempDir, name: &str) -> String {
    format!("file:///{}/{name}", name_of(folder).trim_start_matches('/').replace(':', "%3A"))
}

/// The result or error of each request, and the notifications, of a session with one open file.
fn session(folder: &TempDir, text: &str, requests: &[(&str, Value)]) -> (Vec<Value>, Vec<Value>) {
    let note = |method: &str, params| Message::from(Notification::new(method.into(), params));
    let ask = |method: &str, params| Message::from(Request::new(0.into(), method.into(), params));
    let document = json!({ "uri": uri(folder, "main.pl"), "version": 7, "text": text });
    let mut messages = vec![
        ask("initialize", json!({ "rootUri": uri(folder, ""), "capabilities": {} })),
        note("initialized", json!({})),
        note("textDocument/didOpen", json!({ "textDocument": document })),
    ];
    for (method, mut params) in requests.iter().cloned() {
        params["textDocument"] = json!({ "uri": document["uri"] });
        messages.push(ask(&format!("textDocument/{method}"), params));
    }
    messages.extend([ask("shutdown", Value::Null), note("exit", Value::Null)]);
    let mut input = Vec::new();
    messages.iter().for_each(|message| message.write(&mut input).unwrap());
    let done = run(folder, &["lsp"], str::from_utf8(&input).unwrap());
    assert_eq!((done.status, &*done.err), (0, ""));
    let (mut output, mut replies, mut notes) = (done.out.as_bytes(), Vec::new(), Vec::new());
    while let Some(message) = Message::read(&mut output).unwrap() {
        match message {
            Message::Response(it) => {
                replies.push(it.response_result.unwrap_or_else(|it| it.code.into()))
            }
            Message::Notification(it) => notes.push(it.params),
            Message::Request(it) => panic!("{it:?} was not expected"),
        }
    }
    (replies[1..].to_vec(), notes)
}

fn range(line: usize, start: usize, end: usize) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn positions_count_utf16_whatever_the_line_ends_and_the_encoding() {
    let folder =
        folder_with(&[("é b.pl", "\u{feff}:- module(b, [pair/2]).\r\n/*😀*/ pair(X, _).")]);
    let text = "\u{feff}a('😀', Y).\r\n:- use_module('é b').\r\n:- encoding(iso_latin_1).\r\n\
                b :- write('😀é'), pair(1, 2), pari(1, 2).\r\na(1, 2).";
    let position = json!({ "line": 3, "character": 19 });
    let (replies, notes) = session(
        &folder,
        text,
        &[
            ("definition", json!({ "position": position })),
            ("prepareRename", json!({ "position": position })),
            ("codeAction", json!({ "range": range(3, 0, 0) })),
            ("codeAction", json!({ "range": range(4, 0, 0) })),
            ("semanticTokens/full", json!({})),
        ],
    );
    let (main, other) = (uri(&folder, "main.pl"), uri(&folder, "%C3%A9%20b.pl"));
    assert_eq!(replies[0], json!([{ "uri": other, "range": range(1, 7, 11) }]));
    assert_eq!(replies[1], range(3, 19, 23));
    let edit = |reply: usize| &replies[reply][0]["edit"]["changes"][&main][0];
    assert_eq!(
        (&edit(2)["range"], edit(3)["newText"].as_str()),
        (&range(3, 31, 35), Some(":- discontiguous a/2.\r\n"))
    );
    assert_eq!(
        json!(replies[4]["data"].as_array().unwrap()[..10]),
        json!([0, 1, 1, 0, 1, 0, 2, 4, 2, 0])
    );
    assert_eq!(
        (&notes[0]["version"], &notes[0]["diagnostics"][0]["range"]),
        (&json!(7), &range(0, 9, 10))
    );
    assert_eq!(
        (&notes[1]["uri"], &notes[1]["diagnostics"][0]["range"]),
        (&json!(other), &range(1, 12, 13))
    );
}

#[test]
fn no_goal_runs_and_a_bad_request_gets_an_error() {
    let folder = folder_with(&[]);
    let text = ":- open(made, write, _).\n:- initialization(halt(3)).\n:- write(noise).\n";
    let far = json!({ "position": { "line": 99, "character": 99 } });
    let requests = [("hover", json!({})), ("moniker", json!({})), ("hover", far)];
    let (replies, notes) = session(&folder, text, &requests);
    assert_eq!(replies[..3], [json!(-32602), json!(-32601), Value::Null]);
    assert_eq!(notes[0]["diagnostics"], json!([]));
    assert!(!folder.path().join("made").exists());
    assert_eq!(run(&folder, &["lsp"], "not the protocol\n").status, 1);
}

#[test]
fn check_gives_its_diagnostics_as_json() {
    let folder = folder_with(&[("a.pl", "b.\r\na(é, X)."), ("right.pl", "a.")]);
    let check = |file| {
        let done = run(&folder, &["check", "--format", "json", file], "");
        (done.status, serde_json::from_str::<Value>(&done.out).unwrap())
    };
    assert_eq!(check("right.pl"), (0, json!([])));
    let (status, list) = check("a.pl");
    let fields =
        ["file", "line", "column", "end_column", "severity", "code"].map(|it| &list[0][it]);
    assert_eq!((status, json!(fields)), (0, json!(["a.pl", 2, 6, 7, "warning", "singletons"])));
    assert_eq!(list[0]["fixes"][0]["edits"][0]["text"], "_X");
    let (status, list) = check("absent.pl");
    assert_eq!(
        (status, &list[0]["file"], &list[0]["line"]),
        (1, &json!("absent.pl"), &Value::Null)
    );
}

#[test]
#[cfg(windows)]
fn an_editor_may_spell_a_path_in_another_case() {
    let folder = folder_with(&[("MAIN.PL", "old.\n")]);
    let request = ("definition", json!({ "position": { "line": 0, "character": 5 } }));
    let (replies, _) = session(&folder, "a :- b.\nb.\n", &[request]);
    assert_eq!(replies[0], json!([{ "uri": uri(&folder, "main.pl"), "range": range(1, 0, 1) }]));
}
