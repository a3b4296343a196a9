//! A campaign's counts.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use irvet_ir::Module;
use irvet_refine::ClaimStatus;
use serde::{Deserialize, Serialize};

use crate::Examination;

/// Every field is a sum, so tallies merge in any order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub cases: u64,
    /// The cases on which something was decided.
    pub checked: u64,
    /// Of those, the ones on which the baseline gave the same module.
    pub same_as_baseline: u64,
    pub instructions: u64,
    pub runs: u64,
    pub defined_runs: u64,
    /// Cases, by what they were tested for.
    pub trials: Counts<u64>,
    /// What the passes added, by kind.
    pub claim_kinds: Counts<ClaimCounts>,
    /// The runs that decided nothing, by reason.
    pub inconclusive: Counts<u64>,
    /// How often each transformation of irvet's own passes fired.
    pub fired: Counts<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClaimCounts {
    pub made: u64,
    /// Those that a defined run reached.
    pub exercised: u64,
    /// Those that the oracle cannot judge.
    pub unchecked: u64,
}

impl AddAssign for ClaimCounts {
    fn add_assign(&mut self, other: Self) {
        self.made += other.made;
        self.exercised += other.exercised;
        self.unchecked += other.unchecked;
    }
}

/// Sums by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts<T>(pub BTreeMap<String, T>);

impl<T: AddAssign + Copy> Counts<T> {
    pub fn add(&mut self, name: &str, amount: T) {
        match self.0.get_mut(name) {
            Some(sum) => *sum += amount,
            None => drop(self.0.insert(name.to_owned(), amount)),
        }
    }

    fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, &amount)| self.add(name, amount));
    }
}

impl Counts<u64> {
    pub fn largest_first(&self) -> Vec<(&str, u64)> {
        let mut rows: Vec<_> = self.0.iter().map(|(name, &count)| (name.as_str(), count)).collect();
        rows.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        rows
    }
}

impl Tally {
    pub fn record(&mut self, source: &Module, examination: &Examination) {
        self.cases += 1;
        self.checked += u64::from(examination.is_conclusive);
        self.same_as_baseline += u64::from(examination.is_same_as_baseline);
        self.instructions += source.inst_count() as u64;
        self.runs += examination.runs;
        self.defined_runs += examination.defined_runs;
        for claim in &examination.claims {
            let is = |status| u64::from(claim.status == status);
            let (exercised, unchecked) = (is(ClaimStatus::Exercised), is(ClaimStatus::Unchecked));
            self.claim_kinds.add(claim.site.kind(), ClaimCounts { made: 1, exercised, unchecked });
        }
        examination.inconclusive.iter().for_each(|(why, runs)| self.inconclusive.add(why, *runs));
        examination.counters.iter().for_each(|&(name, times)| self.fired.add(name, times));
    }

    pub fn claims(&self) -> ClaimCounts {
        let mut total = ClaimCounts::default();
        self.claim_kinds.0.values().for_each(|&counts| total += counts);
        total
    }

    pub fn merge(&mut self, other: &Self) {
        self.cases += other.cases;
        self.checked += other.checked;
        self.same_as_baseline += other.same_as_baseline;
        self.instructions += other.instructions;
        self.runs += other.runs;
        self.defined_runs += other.defined_runs;
        self.trials.merge(&other.trials);
        self.claim_kinds.merge(&other.claim_kinds);
        self.inconclusive.merge(&other.inconclusive);
        self.fired.merge(&other.fired);
    }
}
