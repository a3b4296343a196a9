//! The result of one campaign, or of several together.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Identity, Shard, Tally};
use crate::Finding;

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub campaigns: Vec<Identity>,
    /// False if a campaign was interrupted.
    pub is_finished: bool,
    /// Of the longest campaign: shards run side by side.
    pub seconds: f64,
    pub tally: Tally,
    /// New findings before known ones, and definite ones first.
    pub findings: Vec<Listing>,
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub finding: Finding,
    pub folder: PathBuf,
    /// The cases that showed it.
    pub count: u64,
    /// When it was first seen.
    pub seconds: f64,
    pub is_known: bool,
}

impl Summary {
    pub fn new_findings(&self) -> impl Iterator<Item = &Listing> {
        self.findings.iter().filter(|listing| !listing.is_known)
    }

    /// Keeps the smallest finding of each signature. A campaign that is given twice counts once.
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self { is_finished: true, ..Self::default() };
        for part in parts {
            if part.campaigns.iter().any(|identity| whole.campaigns.contains(identity)) {
                continue;
            }
            whole.campaigns.extend(part.campaigns);
            whole.is_finished &= part.is_finished;
            whole.seconds = whole.seconds.max(part.seconds);
            whole.tally.merge(&part.tally);
            whole.findings.extend(part.findings);
        }
        whole.findings.sort_by_cached_key(|Listing { finding, .. }| {
            (finding.signature.clone(), finding.rank())
        });
        whole.findings.dedup_by(|other, kept| {
            let is_same = other.finding.signature == kept.finding.signature;
            if is_same {
                kept.count += other.count;
                kept.seconds = kept.seconds.min(other.seconds);
                kept.is_known |= other.is_known;
            }
            is_same
        });
        whole.sort();
        whole
    }

    /// The shards that belong with those given, and are not among them.
    pub fn missing_shards(&self) -> BTreeSet<Shard> {
        let given: BTreeSet<_> =
            self.campaigns.iter().map(|one| (one.seed, &one.trials, one.shard)).collect();
        let wanted = given.iter().flat_map(|&(seed, trials, shard)| {
            shard.siblings().map(move |shard| (seed, trials, shard))
        });
        wanted.filter(|one| !given.contains(one)).map(|(.., shard)| shard).collect()
    }

    pub(super) fn sort(&mut self) {
        self.findings.sort_by_cached_key(|Listing { finding, is_known, .. }| {
            (*is_known, finding.class, finding.kind, finding.signature.clone())
        });
    }
}
