//! Feedback without instrumenting the subject: features become likelier when the cases that have
//! them draw rare claims or faults from it, and less likely when those cases crash it.

use irvet_generate::{Feature, Features};
use rustc_hash::FxHashMap;

use crate::case::Odds;
use crate::{Examination, Fault};

/// How far one case of unit advantage moves the odds.
const STEP: f64 = 0.02;
/// How much of the running mean each reward replaces.
const FORGETTING: f64 = 1.0 / 32.0;
/// Feedback leaves each feature at least this share of its first chance to be on, and to be off.
const FLOOR: f64 = 0.25;
/// A fault's worth beside that of an equally rare claim.
const FAULT_WEIGHT: f64 = 3.0;

/// In instructions.
const USUAL_SIZE: f64 = 50.0;

/// Uses only arithmetic that IEEE 754 defines exactly, so every machine draws the same cases.
pub(super) struct Swarm {
    first: Odds,
    odds: Odds,
    claims_seen: FxHashMap<(&'static str, &'static str), u32>,
    symptoms_seen: FxHashMap<String, u32>,
    mean_reward: Option<f64>,
}

impl Swarm {
    pub(super) fn new(odds: Odds) -> Self {
        let (claims_seen, symptoms_seen) = Default::default();
        Self { first: odds.clone(), odds, claims_seen, symptoms_seen, mean_reward: None }
    }

    pub(super) fn odds(&self) -> &[f64] {
        &self.odds
    }

    /// A case's reward is set against its `size`, or the features that make modules large would win.
    pub(super) fn learn(&mut self, features: Features, size: usize, examination: &Examination) {
        let reward = self.reward(examination) * USUAL_SIZE / size.max(1) as f64;
        let mean = self.mean_reward.get_or_insert(reward);
        let advantage = ((reward - *mean) / (*mean + 0.01)).clamp(-1.0, 3.0);
        *mean += (reward - *mean) * FORGETTING;
        for &feature in Feature::ALL {
            let (first, odds) = (self.first[feature as usize], &mut self.odds[feature as usize]);
            let towards = f64::from(u8::from(features.contains(feature))) - *odds;
            *odds = (*odds + STEP * advantage * towards)
                .clamp(first * FLOOR, 1.0 - (1.0 - first) * FLOOR);
        }
    }

    /// What has been seen `n` times is worth `1/n`.
    fn reward(&mut self, examination: &Examination) -> f64 {
        let rarity = |seen: &mut u32| {
            *seen += 1;
            1.0 / f64::from(*seen)
        };
        let mut reward = 0.0;
        for claim in &examination.claims {
            reward += rarity(
                self.claims_seen.entry((claim.site.kind(), claim.site.place())).or_default(),
            );
        }
        for fault in examination.faults.iter().filter(|fault| !matches!(fault, Fault::Hang)) {
            reward += FAULT_WEIGHT * rarity(self.symptoms_seen.entry(fault.symptom()).or_default());
        }
        reward
    }
}
