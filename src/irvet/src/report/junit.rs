//! JUnit XML: a failed test for each new finding, a skipped one for each known, and one for the
//! campaign itself.

use askama::Template;

use super::{markdown, text};
use crate::campaign::Summary;

#[derive(Template)]
#[template(path = "junit.xml")]
struct Suite<'s> {
    summary: &'s Summary,
    failures: usize,
    checked_nothing: bool,
}

pub fn junit(summary: &Summary) -> String {
    let suite = Suite {
        summary,
        failures: summary.new_findings().count(),
        checked_nothing: summary.tally.checked == 0,
    };
    text::printable(&suite.to_string())
}
