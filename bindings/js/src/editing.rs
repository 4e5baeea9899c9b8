//! The language server's answers, for an editor in the page. A place is a line, from 0, and a
//! column in UTF-16 units.

use hornbill::tooling::analysis::{
    Colour, CompletionKind, Diagnostic, Documentation, Location, Severity, View, Workspace,
};
use serde_json::{Value as Json, json};

use crate::host::WebHost;
use crate::{Refusal, Response, count, files, text, unknown};

pub struct Editor(Workspace);

impl Editor {
    pub fn new() -> Editor {
        Editor(Workspace::on(WebHost::boxed, vec![files::HOME.into()]))
    }

    pub fn serve(&mut self, request: &Json) -> Response {
        let (task, file) = (text(request, "do"), text(request, "file"));
        match task {
            "set text" => self.0.set_text(file, text(request, "text").to_owned()),
            "remove" => self.0.close(file),
            _ => {
                let view = self.0.view(file);
                let view = view.ok_or_else(|| Refusal::Other(format!("{file} cannot be read")))?;
                return self.answer(task, &view, request);
            }
        }
        Ok(Json::Null)
    }

    fn answer(&self, task: &str, view: &View, request: &Json) -> Response {
        let cursor =
            || view.file().position_at_utf16(count(request, "line") + 1, count(request, "column"));
        Ok(match task {
            "diagnostics" => view
                .analysis
                .diagnostics
                .iter()
                .filter_map(|it| self.diagnostic(view, it))
                .collect(),
            "colours" => {
                let shown =
                    |(at, colour)| json!({ "place": self.place(&at), "colour": name_of(colour) });
                view.colours().into_iter().map(shown).collect()
            }
            "hover" => {
                let shown =
                    |(at, it)| json!({ "place": self.place(&at), "documentation": page(&it) });
                self.0.hover(view, cursor()).map(shown).into()
            }
            "definition" => {
                let shown = |at: &Location| json!({ "place": self.place(at), "file": *at.file });
                view.definition(cursor()).first().map(shown).into()
            }
            "complete" => {
                let (word, found) = self.0.complete(view, cursor());
                let options = found.iter().map(|it| {
                    let kind = match it.kind {
                        CompletionKind::Variable => "variable",
                        CompletionKind::Predicate => "predicate",
                        CompletionKind::Library => "library",
                    };
                    let documentation = it.documentation.as_ref().map(page);
                    json!({ "label": it.label, "text": it.text, "kind": kind, "documentation": documentation })
                });
                json!({ "place": self.place(&word), "options": options.collect::<Json>() })
            }
            _ => return Err(unknown(request)),
        })
    }

    fn place(&self, Location { file, start, end }: &Location) -> [[usize; 2]; 2] {
        let file = self.0.file(file);
        [*start, *end].map(|at| [at.line - 1, file.map_or(at.column - 1, |it| it.utf16_column(at))])
    }

    /// `None` if it is about another of the program's files. One that has no place in the program,
    /// such as that for a hook which loops, goes to the top.
    fn diagnostic(&self, view: &View, it: &Diagnostic) -> Option<Json> {
        let is_here = |at: &Location| at.file == view.file().name;
        let main = it.labels.first().map(|(at, _)| at);
        let place = match main.filter(|at| view.analysis.file(&at.file).is_some()) {
            Some(at) => is_here(at).then(|| self.place(at))?,
            None => [[0; 2]; 2],
        };
        let fixes = it.fixes.iter().filter(|fix| fix.edits.iter().all(|(at, _)| is_here(at)));
        let fixes = fixes.map(|fix| {
            let edits =
                fix.edits.iter().map(|(at, new)| json!({ "place": self.place(at), "insert": new }));
            json!({ "title": fix.title, "edits": edits.collect::<Json>() })
        });
        Some(json!({
            "place": place,
            "severity": if it.severity == Severity::Error { "error" } else { "warning" },
            "message": it.message,
            "notes": it.notes,
            "helps": it.helps,
            "fixes": fixes.collect::<Json>(),
        }))
    }
}

fn page(Documentation { synopsis, text, home }: &Documentation) -> Json {
    json!({ "synopsis": synopsis, "text": text, "home": home })
}

fn name_of(colour: Colour) -> &'static str {
    match colour {
        Colour::Head => "head",
        Colour::Call => "call",
        Colour::BundledCall => "bundledCall",
        Colour::Operator => "operator",
        Colour::Atom => "atom",
        Colour::Variable => "variable",
        Colour::Number => "number",
        Colour::Text => "text",
        Colour::Comment => "comment",
    }
}
