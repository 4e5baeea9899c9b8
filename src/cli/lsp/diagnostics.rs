//! Sends diagnostics, and offers their fixes.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use hornbill::tooling::analysis::{Analysis, Diagnostic, Location, Position, Severity, View};
use lsp_server::Notification;
use serde_json::{Value, json};

use super::{Refusal, Server};

/// The main place of a diagnostic. One that has none in the program's own files, such as that for a
/// hook which loops, goes to the top of `file`.
fn place_of(diagnostic: &Diagnostic, program: &Analysis, file: &Arc<str>) -> Location {
    let top = Position { line: 1, column: 1 };
    let main = diagnostic.labels.first().filter(|(it, _)| program.file(&it.file).is_some());
    main.map_or(Location { file: file.clone(), start: top, end: top }, |(it, _)| it.clone())
}

/// Stands for a list that has been sent, so that no copy of a long one need be kept.
fn hash_of(diagnostics: &[Value]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(diagnostics)
}

impl Server {
    fn diagnostic(&self, diagnostic: &Diagnostic, place: &Location) -> Value {
        let notes = diagnostic.notes.iter().map(|it| format!("\nnote: {it}"));
        let helps = diagnostic.helps.iter().map(|it| format!("\nhelp: {it}"));
        let others = diagnostic.labels.iter().filter(|it| it.0 != *place).map(|(at, label)| {
            let message = if label.is_empty() { "and here" } else { label };
            json!({ "location": self.location(at), "message": message })
        });
        let mut shown = json!({
            "severity": if diagnostic.severity == Severity::Error { 1 } else { 2 },
            "code": diagnostic.code,
            "source": "hornbill",
            "message": diagnostic.message.clone() + &notes.chain(helps).collect::<String>(),
        });
        shown["range"] = self.range(place);
        shown["relatedInformation"] = others.collect();
        shown
    }

    /// Brings the editor up to date, for the open files and the closed ones that they load. An
    /// edited file comes first, and is always answered.
    pub(super) fn publish(&mut self) -> Result<()> {
        let Some(edited) = self.edited.take() else { return Ok(()) };
        let mut open: Vec<Arc<str>> = self.documents.keys().cloned().collect();
        open.sort_by_key(|file| !edited.contains(file));
        let mut stale = std::mem::take(&mut self.published);
        let mut closed = BTreeMap::<Arc<str>, Rc<Analysis>>::new();
        for file in open {
            let program = self.workspace.program(&file);
            let others = program.files.iter().filter(|it| !self.documents.contains_key(&it.name));
            closed.extend(others.map(|it| (it.name.clone(), program.clone())));
            let shown = stale.remove(&self.uri(&file)).filter(|_| !edited.contains(&file));
            let found = self.diagnostics_in(&file, &program, &file);
            self.show(self.uri(&file), found, shown, self.documents[&file].version.clone())?;
        }
        for (file, program) in closed {
            let shown = stale.remove(&self.uri(&file)).unwrap_or(hash_of(&[]));
            let found = self.diagnostics_in(&file, &program, &"".into());
            self.show(self.uri(&file), found, Some(shown), Value::Null)?;
        }
        stale
            .into_iter()
            .try_for_each(|(uri, shown)| self.show(uri, Vec::new(), Some(shown), Value::Null))
    }

    /// Those that have no place go to `default`.
    fn diagnostics_in(&self, file: &str, program: &Analysis, default: &Arc<str>) -> Vec<Value> {
        let placed = program.diagnostics.iter().map(|it| (it, place_of(it, program, default)));
        placed.filter(|it| *it.1.file == *file).map(|(it, at)| self.diagnostic(it, &at)).collect()
    }

    fn show(
        &mut self,
        uri: String,
        found: Vec<Value>,
        shown: Option<u64>,
        version: Value,
    ) -> Result<()> {
        let hash = hash_of(&found);
        if shown != Some(hash) {
            let mut params = json!({ "uri": uri });
            // `json!` would copy the list.
            params["diagnostics"] = found.into();
            if !version.is_null() {
                params["version"] = version;
            }
            self.send(Notification { method: "textDocument/publishDiagnostics".into(), params })?;
        }
        self.published.insert(uri, hash);
        Ok(())
    }

    /// The fixes of the diagnostics that are on the lines of a range.
    pub(super) fn code_actions(&self, view: &View, params: &Value) -> Result<Value, Refusal> {
        let start = self.position(view, &params["range"]["start"])?;
        let end = self.position(view, &params["range"]["end"])?;
        let kinds = params["context"]["only"].as_array();
        if kinds.is_some_and(|kinds| !kinds.contains(&json!("quickfix"))) {
            return Ok(json!([]));
        }
        let (file, mut actions) = (&view.file().name, Vec::new());
        let is_near = |(at, _): &(Location, String)| {
            at.file == *file && at.start.line <= end.line && start.line <= at.end.line
        };
        for diagnostic in
            view.analysis.diagnostics.iter().filter(|it| it.labels.iter().any(is_near))
        {
            let shown = self.diagnostic(diagnostic, &place_of(diagnostic, &view.analysis, file));
            actions.extend(diagnostic.fixes.iter().enumerate().map(|(rank, fix)| {
                json!({
                    "title": fix.title,
                    "kind": "quickfix",
                    "diagnostics": [shown],
                    "isPreferred": rank == 0,
                    "edit": self.workspace_edit(&fix.edits),
                })
            }));
        }
        Ok(actions.into())
    }
}
