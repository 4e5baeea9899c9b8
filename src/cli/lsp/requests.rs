//! What the server offers, and its answer to each request.

use hornbill::tooling::analysis::{
    Colour, CompletionKind, Documentation, Location, Position, View,
};
use lsp_server::ErrorCode;
use serde_json::{Value, json};

use super::{Refusal, Server, text};

const TOKEN_TYPES: [&str; 7] =
    ["function", "operator", "enumMember", "variable", "number", "string", "comment"];
const TOKEN_MODIFIERS: [&str; 2] = ["definition", "defaultLibrary"];

/// An index into the types, and a bit for each modifier.
fn token_type(colour: Colour) -> [usize; 2] {
    match colour {
        Colour::Call => [0, 0],
        Colour::Head => [0, 1],
        Colour::BundledCall => [0, 2],
        Colour::Operator => [1, 0],
        Colour::Atom => [2, 0],
        Colour::Variable => [3, 0],
        Colour::Number => [4, 0],
        Colour::Text => [5, 0],
        Colour::Comment => [6, 0],
    }
}

// The protocol's numbers.
const SYNC_WHOLE_TEXT: u8 = 1;
const FUNCTION_SYMBOL: u8 = 12;
const FUNCTION_ITEM: u8 = 3;
const VARIABLE_ITEM: u8 = 6;
const MODULE_ITEM: u8 = 9;

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": SYNC_WHOLE_TEXT, "save": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "completionProvider": {},
        "definitionProvider": true,
        "documentSymbolProvider": true,
        "hoverProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "semanticTokensProvider": {
            "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
            "full": true,
        },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

/// A comment may hold anything, so all of it goes into code blocks, where it stays text.
fn markdown(Documentation { synopsis, text, home }: &Documentation) -> Value {
    let block = |language, body: &str| {
        let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(longest.max(2) + 1);
        format!("{fence}{language}\n{body}\n{fence}\n")
    };
    let prose = format!("{text}\n\n{home}");
    let value = block("prolog", synopsis) + &block("text", prose.trim_start());
    json!({ "kind": "markdown", "value": value })
}

type Answer = Result<Value, Refusal>;

impl Server {
    pub(super) fn answer(&mut self, method: &str, params: &Value) -> Answer {
        let answer: fn(&mut Server, &View, &Value) -> Answer = match method {
            "textDocument/codeAction" => |server, view, params| server.code_actions(view, params),
            "textDocument/completion" => Server::completion,
            "textDocument/definition" => Server::definition,
            "textDocument/documentSymbol" => |server, view, _| Ok(server.outline(view)),
            "textDocument/hover" => Server::hover,
            "textDocument/prepareRename" => Server::prepare_rename,
            "textDocument/references" => Server::references,
            "textDocument/rename" => Server::rename,
            "textDocument/semanticTokens/full" => |server, view, _| Ok(server.colours(view)),
            _ => {
                return Err(Refusal(
                    ErrorCode::MethodNotFound,
                    format!("hornbill has no {method}"),
                ));
            }
        };
        let file = self.file_in(params)?;
        let view = self.workspace.view(&file);
        answer(self, &view.ok_or_else(|| refused(format!("{file} cannot be read")))?, params)
    }

    fn cursor(&self, view: &View, params: &Value) -> Result<Position, Refusal> {
        self.position(view, &params["position"])
    }

    fn locations(&self, places: &[Location]) -> Value {
        places.iter().map(|it| self.location(it)).collect()
    }

    fn definition(&mut self, view: &View, params: &Value) -> Answer {
        let mut places = view.definition(self.cursor(view, params)?);
        // With one place for each file, the editor jumps at once and does not list every clause.
        places.dedup_by(|later, first| later.file == first.file);
        Ok(self.locations(&places))
    }

    fn references(&mut self, view: &View, params: &Value) -> Answer {
        let (cursor, with_heads) =
            (self.cursor(view, params)?, params["context"]["includeDeclaration"] != false);
        let places = self.workspace.references(&view.file().name, cursor, with_heads);
        Ok(self.locations(&places))
    }

    fn prepare_rename(&mut self, view: &View, params: &Value) -> Answer {
        Ok(self.range(&view.name_to_rename(self.cursor(view, params)?).map_err(refused)?))
    }

    fn rename(&mut self, view: &View, params: &Value) -> Answer {
        let (cursor, new) = (self.cursor(view, params)?, text(params, "/newName")?);
        let edits = self.workspace.rename(&view.file().name, cursor, new).map_err(refused)?;
        Ok(self.workspace_edit(&edits))
    }

    fn hover(&mut self, view: &View, params: &Value) -> Answer {
        let found = self.workspace.hover(view, self.cursor(view, params)?);
        Ok(found
            .map(|(at, it)| json!({ "range": self.range(&at), "contents": markdown(&it) }))
            .into())
    }

    fn completion(&mut self, view: &View, params: &Value) -> Answer {
        let (word, found) = self.workspace.complete(view, self.cursor(view, params)?);
        let range = self.range(&word);
        let items = found.iter().enumerate().map(|(rank, it)| {
            let mut item = json!({
                "label": it.label,
                "kind": match it.kind {
                    CompletionKind::Predicate => FUNCTION_ITEM,
                    CompletionKind::Variable => VARIABLE_ITEM,
                    CompletionKind::Library => MODULE_ITEM,
                },
                "filterText": it.text.trim_matches('\''),
                "sortText": format!("{rank:06}"),
                "textEdit": { "range": range, "newText": it.text },
            });
            if let Some(documentation) = &it.documentation {
                item["detail"] = documentation.synopsis.lines().next().into();
                item["documentation"] = markdown(documentation);
            }
            item
        });
        Ok(items.collect())
    }

    fn outline(&self, view: &View) -> Value {
        let wish = &self.capabilities["textDocument"]["documentSymbol"];
        let symbols = view.outline().into_iter().map(|it| {
            let mut symbol = json!({ "name": it.title, "kind": FUNCTION_SYMBOL });
            if wish["hierarchicalDocumentSymbolSupport"] == true {
                symbol["range"] = self.range(&it.extent);
                symbol["selectionRange"] = self.range(&it.name);
            } else {
                symbol["location"] = self.location(&it.extent);
            }
            symbol
        });
        symbols.collect()
    }

    /// Each token is five numbers, of which the first two count from the token before.
    fn colours(&self, view: &View) -> Value {
        let (mut data, mut last) = (Vec::new(), (0, 0));
        for (place, colour) in view.colours() {
            let [(line, start), (_, end)] = self.ends(&place);
            data.extend([
                line - last.0,
                if line == last.0 { start - last.1 } else { start },
                end - start,
            ]);
            data.extend(token_type(colour));
            last = (line, start);
        }
        json!({ "data": data })
    }
}

fn refused(why: String) -> Refusal {
    Refusal(ErrorCode::RequestFailed, why)
}
