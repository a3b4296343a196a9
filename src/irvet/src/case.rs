//! Where the modules of a campaign come from.

use std::sync::Arc;

use arbitrary::Unstructured;
use irvet_generate::{Config, Feature, Features, Profile};
use irvet_ir::{Dialect, Module, Reader};

use crate::Trial;
use crate::property::bytes_from_seed;
use crate::subject::Target;

/// The chance of each feature, indexed by `Feature as usize`.
pub(crate) type Odds = Vec<f64>;

/// Turns bytes into modules.
#[derive(Clone, Debug, Default)]
pub struct Generator {
    pub profile: Profile,
    /// On in every case.
    pub enabled: Features,
    /// Off in every case.
    pub disabled: Features,
    pub dialect: Dialect,
    /// The average number of instructions; `None` leaves it to the generator.
    pub size: Option<u32>,
    pub target: Option<Target>,
    /// The texts of valid modules. If there are any, each case is a mutant of one. They are parsed
    /// afresh each time, as a context that all mutants shared would grow without end.
    pub originals: Arc<[String]>,
}

impl Generator {
    /// The modules that give the trial's passes most to do.
    pub fn for_trial(trial: &Trial) -> Self {
        let suited = trial
            .property
            .runs_passes()
            .then(|| Profile::for_pipeline(&trial.pipeline.to_string()));
        Self { profile: suited.unwrap_or_default(), ..Self::default() }
    }

    /// The odds before any feedback.
    pub(crate) fn odds(&self) -> Odds {
        let odds = |&feature: &Feature| match feature {
            _ if self.disabled.contains(feature) => 0.0,
            _ if self.enabled.contains(feature) => 1.0,
            _ => self.profile.odds(feature),
        };
        Feature::ALL.iter().map(odds).collect()
    }

    /// The bytes of case number `index` of a campaign.
    pub fn case_bytes(&self, seed: u64, index: u64) -> Vec<u8> {
        let count = Feature::ALL.len() + self.config(Features::default()).bytes_wanted();
        bytes_from_seed(case_seed(seed, index), count)
    }

    fn config(&self, features: Features) -> Config {
        Config {
            features,
            dialect: self.dialect,
            size: self.size.unwrap_or(Config::default().size),
        }
    }

    /// The module that `bytes` stand for. Any bytes will do, also none.
    pub fn module(&self, bytes: &[u8]) -> Module {
        self.module_with_odds(bytes, &self.odds()).0
    }

    /// Each module gets only some of the features, so that no common one crowds out the rest.
    pub(crate) fn module_with_odds(&self, bytes: &[u8], odds: &[f64]) -> (Module, Features) {
        let mut choices = Unstructured::new(bytes);
        // A zero, which is also what exhausted bytes give, leaves a feature off if it can be.
        let mut is_on = |odds: f64| f64::from(!choices.arbitrary().unwrap_or(0_u8)) < odds * 256.0;
        let features: Features =
            Feature::ALL.iter().copied().filter(|&feature| is_on(odds[feature as usize])).collect();
        let config = self.config(features);
        let mut module = match choices.choose(&self.originals) {
            Ok(text) => {
                let reader = Reader { dialect: Some(self.dialect), ..Reader::default() };
                let original = reader.parse(text).expect("the originals are valid");
                irvet_generate::mutate(&original, &mut choices, &config)
            }
            Err(_) => irvet_generate::generate(&mut choices, &config),
        };
        if let Some(target) = &self.target {
            target.apply(&mut module);
        }
        (module, features)
    }
}

/// The seed of case number `index` of a campaign.
pub(crate) fn case_seed(seed: u64, index: u64) -> u64 {
    let scramble = |value| fastrand::Rng::with_seed(value).u64(..);
    scramble(scramble(seed) ^ index)
}
