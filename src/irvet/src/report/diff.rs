//! What changed between two modules' texts.

use std::time::Duration;

use similar::{ChangeTag, DiffOp, TextDiff};

use crate::finding::{SOURCE, TARGET};

/// Unchanged lines shown around each change. A minimized module is mostly shown whole.
const CONTEXT: usize = 6;

fn lines<'t>(before: &'t str, after: &'t str) -> TextDiff<'t, 't, 't, str> {
    // Past the deadline the diff is coarser, and still right.
    TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(before, after)
}

pub fn unified(before: &str, after: &str) -> String {
    lines(before, after).unified_diff().context_radius(CONTEXT).header(SOURCE, TARGET).to_string()
}

/// A line as runs of text, each with whether it differs from the line opposite.
pub(super) type Cell = Vec<(bool, String)>;

pub(super) struct Row {
    pub(super) is_changed: bool,
    pub(super) before: Cell,
    pub(super) after: Cell,
}

pub(super) fn side_by_side(before: &str, after: &str) -> Vec<Row> {
    let diff = lines(before, after);
    let mut rows = Vec::new();
    for op in diff.grouped_ops(CONTEXT).iter().flatten() {
        let (old, new) = (&diff.old_slices()[op.old_range()], &diff.new_slices()[op.new_range()]);
        for index in 0..old.len().max(new.len()) {
            let [old, new] =
                [old, new].map(|side| side.get(index).map_or("", |line| line.trim_end()));
            let mut row = Row {
                is_changed: !matches!(op, DiffOp::Equal { .. }),
                before: Vec::new(),
                after: Vec::new(),
            };
            for word in TextDiff::from_words(old, new).iter_all_changes() {
                let differs = word.tag() != ChangeTag::Equal;
                for (cell, lacks_it) in
                    [(&mut row.before, ChangeTag::Insert), (&mut row.after, ChangeTag::Delete)]
                {
                    match cell.last_mut() {
                        _ if word.tag() == lacks_it => {}
                        Some((same, text)) if *same == differs => text.push_str(word.value()),
                        _ => cell.push((differs, word.value().to_owned())),
                    }
                }
            }
            rows.push(row);
        }
    }
    rows
}
