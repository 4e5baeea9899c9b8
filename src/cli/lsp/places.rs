//! Files as URIs, and positions as the protocol has them: from 0, and in units of UTF-16.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hornbill::tooling::analysis::{Location, Position, View};
use hornbill::tooling::path_name;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Refusal, Server, missing, text};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn path_of(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file:")?;
    let path = path.strip_prefix("//localhost").or(path.strip_prefix("//")).unwrap_or(path);
    let path = percent_decode_str(path).decode_utf8().ok()?;
    // On Windows, a drive's letter follows the slash. With no slash, a server's name comes first.
    let path = match path.strip_prefix('/') {
        _ if !cfg!(windows) => path.into_owned(),
        Some(local) => local.to_owned(),
        None => format!("//{path}"),
    };
    Some(Path::new(&path).components().collect())
}

pub fn folders(list: &Value) -> Vec<PathBuf> {
    let folders = list.as_array().into_iter().flatten();
    folders.filter_map(|folder| path_of(folder["uri"].as_str()?)).collect()
}

impl Server {
    /// The file that a message is about. A buffer that has never been saved counts as a file in
    /// the working folder.
    pub(super) fn file_in(&self, params: &Value) -> Result<Arc<str>, Refusal> {
        let uri = text(params, "/textDocument/uri")?;
        let unsaved = || format!("{}.pl", utf8_percent_encode(uri, NON_ALPHANUMERIC)).into();
        Ok(path_of(uri).map_or_else(unsaved, |path| self.workspace.name(&path)))
    }

    pub(super) fn uri(&self, file: &str) -> String {
        self.documents.get(file).map(|it| it.uri.clone()).unwrap_or_else(|| {
            let path = path_name(self.workspace.path(file));
            let no_server = if cfg!(windows) && path.starts_with("//") { "" } else { "/" };
            format!(
                "file://{no_server}{}",
                utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
            )
        })
    }

    /// Some editors leave the byte-order mark in the text, where it takes a column.
    fn mark_width(&self, file: &str, line: usize) -> usize {
        usize::from(
            line == 1 && self.workspace.buffer(file).is_some_and(|it| it.starts_with('\u{feff}')),
        )
    }

    pub(super) fn position(&self, view: &View, position: &Value) -> Result<Position, Refusal> {
        let number = |name| {
            let number = position[name].as_u64().and_then(|it| u32::try_from(it).ok());
            number.map(|it| it as usize).ok_or_else(|| missing(name))
        };
        let (file, line) = (view.file(), number("line")? + 1);
        let units = number("character")?.saturating_sub(self.mark_width(&file.name, line));
        Ok(file.position_at_utf16(line, units))
    }

    /// The line and the column of each end.
    pub(super) fn ends(&self, Location { file, start, end }: &Location) -> [(usize, usize); 2] {
        let text = self.workspace.file(file);
        [start, end].map(|&at| {
            let column = text.map_or(at.column - 1, |it| it.utf16_column(at));
            (at.line - 1, column + self.mark_width(file, at.line))
        })
    }

    pub(super) fn range(&self, location: &Location) -> Value {
        let [start, end] = self.ends(location).map(|it| json!({ "line": it.0, "character": it.1 }));
        Value::from_iter([("start", start), ("end", end)])
    }

    pub(super) fn location(&self, location: &Location) -> Value {
        json!({ "uri": self.uri(&location.file), "range": self.range(location) })
    }

    /// New lines end as those of the buffer do.
    pub(super) fn workspace_edit(&self, edits: &[(Location, String)]) -> Value {
        let mut changes = BTreeMap::<String, Vec<Value>>::new();
        for (place, new) in edits {
            let first = self.workspace.buffer(&place.file).and_then(|it| it.split_once('\n'));
            let ending = if first.is_some_and(|it| it.0.ends_with('\r')) { "\r\n" } else { "\n" };
            let edit = json!({ "range": self.range(place), "newText": new.replace('\n', ending) });
            changes.entry(self.uri(&place.file)).or_default().push(edit);
        }
        json!({ "changes": changes })
    }
}
