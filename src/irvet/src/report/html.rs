//! A campaign as one page, with no script and nothing to fetch.

use std::collections::BTreeMap;
use std::fmt::Write;

use askama::Template;

use super::markdown::caveat;
use super::{check_command, counted, diff, grouped, opt_command, percent};
use crate::campaign::{Listing, Summary};

#[derive(Template)]
#[template(path = "campaign.html")]
struct Page<'s> {
    summary: &'s Summary,
    /// Each heading with its findings.
    groups: Vec<(String, Vec<&'s Listing>)>,
    plot: Plot<'s>,
}

pub fn html(summary: &Summary) -> String {
    let mut groups: BTreeMap<_, Vec<&Listing>> = BTreeMap::new();
    for listing in &summary.findings {
        let pass = listing.finding.signature.split(": ").next().unwrap_or_default();
        groups.entry((listing.is_known, listing.finding.class, pass)).or_default().push(listing);
    }
    let name = |((is_known, class, pass), listings)| {
        (format!("{}{class} · {pass}", if is_known { "known · " } else { "" }), listings)
    };
    Page { summary, groups: groups.into_iter().map(name).collect(), plot: Plot::new(summary) }
        .to_string()
}

/// The parts of `text`, each with whether it stood in backticks.
fn code_spans(text: &str) -> Vec<(bool, &str)> {
    [false, true].into_iter().cycle().zip(text.split('`')).collect()
}

/// The number of causes found against time, in the coordinates of the page's SVG.
struct Plot<'s> {
    path: String,
    points: Vec<(f64, f64, &'s Listing)>,
}

impl<'s> Plot<'s> {
    const WIDTH: f64 = 600.0;
    const HEIGHT: f64 = 150.0;

    fn new(summary: &'s Summary) -> Self {
        let mut listings: Vec<&Listing> = summary.findings.iter().collect();
        listings.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let mut plot = Self { path: format!("M0 {}", Self::HEIGHT), points: Vec::new() };
        for (found, listing) in (1..).zip(&listings) {
            let x = (Self::WIDTH * listing.seconds / summary.seconds.max(0.001)).round();
            let y = (Self::HEIGHT * (1.0 - f64::from(found) / listings.len() as f64)).round();
            _ = write!(plot.path, "H{x}V{y}");
            plot.points.push((x, y, listing));
        }
        _ = write!(plot.path, "H{}", Self::WIDTH);
        plot
    }
}
