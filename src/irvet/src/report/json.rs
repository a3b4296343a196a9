//! What `--json` prints.

use std::path::Path;

use serde_json::{Value, json};

use crate::Finding;
use crate::campaign::{Summary, Tally};

pub fn json(summary: &Summary) -> Value {
    let findings = summary.findings.iter().map(|listing| {
        let mut finding = finding_json(&listing.finding, Some(&listing.folder));
        finding["count"] = listing.count.into();
        finding["known"] = listing.is_known.into();
        finding["seconds"] = listing.seconds.into();
        finding
    });
    let mut json = tally_json(&summary.tally);
    json["campaigns"] = json!(summary.campaigns);
    json["finished"] = summary.is_finished.into();
    json["seconds"] = summary.seconds.into();
    json["findings"] = findings.collect();
    json
}

pub fn tally_json(tally: &Tally) -> Value {
    let mut json = json!(tally);
    json["claims"] = tally.claims().made.into();
    json["claims_exercised"] = tally.claims().exercised.into();
    json
}

pub fn finding_json(finding: &Finding, folder: Option<&Path>) -> Value {
    json!({
        "signature": finding.signature,
        "class": finding.class.to_string(),
        "kind": finding.kind,
        "summary": finding.summary,
        "instructions": finding.instructions,
        "count": 1,
        "dir": folder.map(Path::to_string_lossy),
    })
}
