//! Shows how a query's lines differ from those that its fixture expects.

use hornbill::tooling::toplevel::compare::Lines;
use similar::{ChangeTag, TextDiff};

const MAX_DIFF_LINES: usize = 60;

/// Expected lines that are missing get a `-`, and unexpected ones a `+`.
pub fn diff(expected: &Lines, actual: &Lines) -> String {
    let [old, new] =
        [expected, actual].map(|lines| lines.0.iter().map(String::as_str).collect::<Vec<_>>());
    let diff =
        TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_slices(&old, &new);
    let mut shown = Vec::new();
    for (n, group) in diff.grouped_ops(3).iter().enumerate() {
        shown.extend((n > 0).then(|| "  [...]".to_owned()));
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            shown.push(format!("{sign} {}", change.value()));
        }
    }
    if shown.len() > MAX_DIFF_LINES {
        let more = shown.drain(MAX_DIFF_LINES..).count();
        shown.push(format!("  [{more} more lines]"));
    }
    shown.join("\n")
}
