//! What the terminal shows.

use std::fmt::Write;

use super::{counted, grouped, percent};
use crate::Finding;
use crate::campaign::{Summary, Tally};

/// More reasons than this are in the JSON and on the page.
const REASONS_SHOWN: usize = 5;

pub fn summary(summary: &Summary) -> String {
    let Summary { tally, seconds, .. } = summary;
    let mut subjects: Vec<&str> =
        summary.campaigns.iter().map(|one| one.subject.as_str()).collect();
    subjects.dedup();
    let mut text = format!(
        "Tested {} on {} in {seconds:.1} s:\n",
        subjects.join(", "),
        counted(tally.cases, "case")
    );
    for (trial, cases) in &tally.trials.0 {
        _ = writeln!(text, "  {trial}: {}", counted(*cases, "case"));
    }
    _ = writeln!(
        text,
        "{} of the cases were checked, by {}.",
        percent(tally.checked, tally.cases),
        counted(tally.defined_runs, "defined run")
    );
    if tally.same_as_baseline > 0 {
        let same = counted(tally.same_as_baseline, "case");
        _ = writeln!(text, "On {same} the baseline gave the same output, which takes no run.");
    }
    let claims = tally.claims();
    if claims.made > 0 {
        let reached = percent(claims.exercised, claims.made);
        _ = writeln!(
            text,
            "The passes made {}, of which a defined run reached {reached}.",
            counted(claims.made, "claim")
        );
    }
    text += &reasons(tally);
    if summary.findings.is_empty() {
        text += if tally.checked == 0 { "Nothing could be checked.\n" } else { "No finding.\n" };
        return text;
    }
    let (all, new) = (summary.findings.len() as u64, summary.new_findings().count());
    _ = writeln!(text, "\n{}, {new} of them new:", counted(all, "finding"));
    for listing in &summary.findings {
        let Finding { signature, class, instructions, .. } = &listing.finding;
        let standing = if listing.is_known { "known".into() } else { class.to_string() };
        let (size, count) =
            (counted(*instructions as u64, "instruction"), counted(listing.count, "case"));
        _ = writeln!(text, "  {standing:<11} {}", printable(signature));
        _ = writeln!(text, "  {:<11} {size}, {count}: {}", "", listing.folder.display());
    }
    text
}

/// Why runs decided nothing, the commonest reasons first.
pub fn reasons(tally: &Tally) -> String {
    let reasons = tally.inconclusive.largest_first();
    // A failure of irvet's own is never one of the reasons left out.
    let is_shown = |&(rank, &(why, _)): &(usize, &(&str, u64))| {
        rank < REASONS_SHOWN || why.starts_with("irvet")
    };
    let rows = reasons
        .iter()
        .enumerate()
        .filter(is_shown)
        .map(|(_, (why, runs))| format!("  {:>10}  {}\n", grouped(*runs), printable(why)));
    let rows: String = rows.collect();
    if rows.is_empty() { rows } else { format!("Runs that decided nothing:\n{rows}") }
}

/// How often each kind of claim was made and reached, and each transformation fired.
pub fn tables(tally: &Tally) -> String {
    let mut text = format!("{:<28}{:>14}{:>14}{:>14}\n", "claim", "made", "reached", "unchecked");
    for (kind, counts) in &tally.claim_kinds.0 {
        let [made, reached, unchecked] =
            [counts.made, counts.exercised, counts.unchecked].map(grouped);
        _ = writeln!(text, "{kind:<28}{made:>14}{reached:>14}{unchecked:>14}");
    }
    if !tally.fired.0.is_empty() {
        _ = writeln!(text, "\n{:<28}{:>14}", "transformation", "fired");
    }
    for (name, &times) in &tally.fired.0 {
        _ = writeln!(text, "{name:<28}{:>14}", grouped(times));
    }
    text
}

/// What is wrong, and the evidence.
pub fn finding(finding: &Finding) -> String {
    let mut text = format!("{} ({}): {}\n", finding.kind, finding.class, finding.summary);
    for evidence in &finding.evidence {
        _ = writeln!(text, "  {}:", evidence.heading);
        evidence.text.lines().for_each(|line| _ = writeln!(text, "    {line}"));
    }
    if let Some(rule) = &finding.rule {
        _ = writeln!(text, "  {rule}");
    }
    printable(&text)
}

/// `text` without the control characters that a terminal would obey, or XML refuse.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}
