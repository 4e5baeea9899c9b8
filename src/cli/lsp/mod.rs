//! `hornbill lsp`: the Language Server Protocol, on standard input and output.
//!
//! The features are in `analysis`; here they only become JSON. Messages are taken one at a time.
//! Diagnostics are sent when none is waiting, so a burst of keys costs one analysis.

mod diagnostics;
mod places;
mod requests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use hornbill::tooling::analysis::Workspace;
use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use serde_json::{Value, json};

/// A file that the editor has open.
struct Document {
    /// As the editor spells it.
    uri: String,
    version: Value,
}

struct Server {
    connection: Connection,
    workspace: Workspace,
    documents: BTreeMap<Arc<str>, Document>,
    /// A hash of the diagnostics that the editor shows, by URI.
    published: BTreeMap<String, u64>,
    /// The files edited since diagnostics were sent; `None` if nothing has happened since.
    edited: Option<BTreeSet<Arc<str>>>,
    /// What the editor can do.
    capabilities: Value,
}

/// Why a request has no result.
struct Refusal(ErrorCode, String);

fn text<'a>(params: &'a Value, pointer: &str) -> Result<&'a str, Refusal> {
    params.pointer(pointer).and_then(Value::as_str).ok_or_else(|| missing(pointer))
}

fn missing(what: &str) -> Refusal {
    Refusal(ErrorCode::InvalidParams, format!("the parameter {what} is missing or wrong"))
}

/// Serves one editor. The status is 1 if it leaves without asking for a shutdown.
pub fn serve() -> Result<i32> {
    let (connection, threads) = Connection::stdio();
    let status = converse(connection);
    if status.is_ok() {
        threads.join().context("cannot talk to the editor")?;
    }
    status
}

fn converse(connection: Connection) -> Result<i32> {
    let (id, mut params) = (connection.initialize_start())
        .context("expected an editor that speaks the Language Server Protocol")?;
    let about = json!({ "name": "hornbill", "version": env!("CARGO_PKG_VERSION") });
    let reply = json!({ "capabilities": requests::capabilities(), "serverInfo": about });
    connection.initialize_finish(id, reply)?;
    let mut folders = places::folders(&params["workspaceFolders"]);
    if folders.is_empty() {
        folders.extend(params["rootUri"].as_str().and_then(places::path_of));
    }
    let mut server = Server {
        connection,
        workspace: Workspace::new(folders),
        documents: BTreeMap::new(),
        published: BTreeMap::new(),
        edited: None,
        capabilities: params.get_mut("capabilities").map(Value::take).unwrap_or_default(),
    };
    server.run()
}

impl Server {
    fn run(&mut self) -> Result<i32> {
        let mut is_shut_down = false;
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) => {
                    let result = if is_shut_down {
                        Err(Refusal(ErrorCode::InvalidRequest, "the server has shut down".into()))
                    } else if request.method == "shutdown" {
                        self.publish()?;
                        is_shut_down = true;
                        Ok(Value::Null)
                    } else {
                        self.answer(&request.method, &request.params)
                    };
                    self.send(match result {
                        Ok(result) => Response::new_ok(request.id, result),
                        Err(Refusal(code, why)) => Response::new_err(request.id, code as i32, why),
                    })?;
                }
                Message::Notification(it) if it.method == "exit" => break,
                Message::Notification(Notification { method, params }) if !is_shut_down => {
                    if let Err(Refusal(_, why)) = self.take_note(&method, &params) {
                        let entry = json!({ "type": 1, "message": format!("{method}: {why}") });
                        self.send(Notification::new("window/logMessage".into(), entry))?;
                    }
                }
                _ => {}
            }
            if self.connection.receiver.is_empty() {
                self.publish()?;
            }
        }
        Ok(i32::from(!is_shut_down))
    }

    fn send(&self, message: impl Into<Message>) -> Result<()> {
        self.connection.sender.send(message.into()).context("the editor has stopped listening")
    }

    fn take_note(&mut self, method: &str, params: &Value) -> Result<(), Refusal> {
        let mut edited = None;
        match method {
            "textDocument/didOpen" | "textDocument/didChange" => {
                let (uri, file) = (text(params, "/textDocument/uri")?, self.file_in(params)?);
                // The server has asked for whole texts, so only the last change counts.
                let holder = match params["contentChanges"].as_array() {
                    Some(changes) => changes.last().filter(|it| it["range"].is_null()),
                    None => params.get("textDocument"),
                };
                let whole = text(holder.ok_or_else(|| missing("with the whole text"))?, "/text")?;
                self.workspace.set_text(&file, whole.to_owned());
                let version = params["textDocument"]["version"].clone();
                self.documents.insert(file.clone(), Document { uri: uri.to_owned(), version });
                edited = Some(file);
            }
            "textDocument/didClose" => {
                let file = self.file_in(params)?;
                self.documents.remove(&file);
                self.workspace.close(&file);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.workspace.forget_saved_files();
            }
            "workspace/didChangeWorkspaceFolders" => {
                let removed = places::folders(&params["event"]["removed"]);
                self.workspace.folders.retain(|it| !removed.contains(it));
                self.workspace.folders.extend(places::folders(&params["event"]["added"]));
                self.workspace.forget_saved_files();
            }
            // The protocol has a server pass over the notifications that it does not know.
            _ => return Ok(()),
        }
        self.edited.get_or_insert_default().extend(edited);
        Ok(())
    }
}
