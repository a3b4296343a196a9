//! One block of cases. What happens in it depends on no other block.

use std::ops::Range;

use irvet_generate::Features;
use irvet_ir::Module;
use irvet_reduce::{Budget, Options};

use super::pace::Pace;
use super::schedule::turn_scale;
use super::swarm::Swarm;
use super::tally::{Counts, Tally};
use super::{CampaignError, Lane, Run};
use crate::case::case_seed;
use crate::finding::{Finding, Origin};
use crate::subject::Crash;
use crate::triage::{Effort, Failure, Groups, diagnose, minimize, narrow_pipeline};
use crate::{Fault, Generator, Tester};

/// Several times what a generated module needs. It counts tests, as time would make results vary.
const REDUCTION_TESTS: u64 = 4000;

/// In instructions. Modules of the second size, with all that is made of them, stay in the cache.
const LONGEST_BATCH: usize = 20_000;
const CACHED_BATCH: usize = 2_000;

/// What a block adds to its campaign.
#[derive(Default)]
pub(super) struct Yield {
    pub(super) tally: Tally,
    /// Faulty cases by signature. One that was not minimized counts for the signature that the
    /// last case like it came to.
    pub(super) counts: Counts<u64>,
    pub(super) is_complete: bool,
}

/// What a block has learnt of one lane.
struct Feedback {
    swarm: Swarm,
    pace: Pace,
    groups: Groups,
}

pub(super) struct Block<'r> {
    run: &'r Run<'r>,
    tester: &'r mut Tester,
    result: Yield,
}

impl<'r> Block<'r> {
    pub(super) fn new(run: &'r Run<'r>, tester: &'r mut Tester) -> Self {
        Self { run, tester, result: Yield::default() }
    }

    /// The lanes take turns, and feedback takes effect between turns.
    pub(super) fn test(mut self, mut cases: Range<u64>) -> Result<Yield, CampaignError> {
        let lanes = &self.run.campaign.lanes;
        let start = |lane: &Lane| Feedback {
            swarm: Swarm::new(lane.generator.odds()),
            pace: Pace::default(),
            groups: Groups::default(),
        };
        let mut feedback: Vec<_> = lanes.iter().map(start).collect();
        let scale = turn_scale(cases.start, lanes.len());
        for lane in (0..lanes.len()).cycle() {
            let length = scale * lanes[lane].trial.property.turn();
            let turn = cases.start..cases.end.min(cases.start + length);
            if turn.is_empty() || self.run.should_stop() {
                break;
            }
            cases.start = turn.end;
            self.take_turn(&lanes[lane], &mut feedback[lane], turn)?;
        }
        self.result.is_complete = cases.is_empty() && !self.run.should_stop();
        Ok(self.result)
    }

    fn take_turn(
        &mut self,
        Lane { trial, generator }: &Lane,
        Feedback { swarm, pace, groups }: &mut Feedback,
        mut cases: Range<u64>,
    ) -> Result<(), CampaignError> {
        let campaign = self.run.campaign;
        let odds = swarm.odds().to_vec();
        let label = trial.to_string();
        let seed = case_seed(campaign.seed, cases.start);
        while !cases.is_empty() && !self.run.should_stop() {
            let (modules, drawn) = self.draw_batch(generator, &odds, &mut cases, pace.batch_size());
            self.tester.oracle.seed = seed;
            let examinations = self.tester.examine_all(trial, &modules)?;

            for ((source, (index, features)), examination) in
                modules.into_iter().zip(drawn).zip(examinations)
            {
                self.result.tally.record(&source, &examination);
                self.result.tally.trials.add(&label, 1);
                self.run.watcher.advanced(1);
                swarm.learn(features, source.inst_count(), &examination);
                pace.learn(&examination);
                let is_faulty = !examination.faults.is_empty();
                for fault in examination.faults {
                    let failure = Failure { trial: trial.clone(), source: source.clone(), fault };
                    self.triage(groups, index, failure)?;
                }
                // The rest of the batch then counts as not tested.
                if is_faulty && self.run.should_stop() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Takes up to `most` of `cases`. Gives their modules, and the index and features of each.
    fn draw_batch(
        &mut self,
        generator: &Generator,
        odds: &[f64],
        cases: &mut Range<u64>,
        most: usize,
    ) -> (Vec<Module>, Vec<(u64, Features)>) {
        let (mut modules, mut drawn, mut instructions) = (Vec::new(), Vec::new(), 0);
        let limit =
            if self.tester.subject.is_slow_to_start() { LONGEST_BATCH } else { CACHED_BATCH };
        for index in cases.take(most) {
            let bytes = generator.case_bytes(self.run.campaign.seed, index);
            match Crash::catch(|| generator.module_with_odds(&bytes, odds)) {
                Ok((module, features)) => {
                    instructions += module.inst_count();
                    modules.push(module);
                    drawn.push((index, features));
                }
                Err(crash) => {
                    let tally = &mut self.result.tally;
                    tally.cases += 1;
                    self.run.watcher.advanced(1);
                    tally
                        .inconclusive
                        .add(&format!("irvet's generator failed: {}", crash.cause), 1);
                }
            }
            if instructions > limit {
                break;
            }
        }
        (modules, drawn)
    }

    fn triage(
        &mut self,
        groups: &mut Groups,
        case: u64,
        failure: Failure,
    ) -> Result<(), CampaignError> {
        let group = groups.meet(&failure.fault);
        if group.is_due() && self.run.may_minimize() {
            let signature = self.minimize(case, failure)?;
            group.is_exhausted =
                signature.as_ref().is_some_and(|own| self.result.counts.0.contains_key(own));
            group.last_signature = signature.or(group.last_signature.take());
        }
        if let Some(signature) = &group.last_signature {
            self.result.counts.add(signature, 1);
        }
        Ok(())
    }

    /// Minimizes and stores a failure, and gives its signature.
    fn minimize(&mut self, case: u64, failure: Failure) -> Result<Option<String>, CampaignError> {
        let run = self.run;
        let origin = Origin { seed: run.campaign.seed, case };
        let is_wanted = |signature: &str, failure: &Failure| {
            run.ledger().wants(signature, failure.rank(origin))
        };
        let Some(failure) = failure.confirm(self.tester)? else { return Ok(self.did_not_repeat()) };
        let failure = narrow_pipeline(self.tester, failure)?;
        // Only a miscompilation's signature depends on the minimized module.
        if !matches!(failure.fault, Fault::Miscompilation(_))
            && failure.trial.pipeline.passes().len() == 1
        {
            let signature = diagnose(&mut self.tester.checker, &failure).signature;
            if !is_wanted(&signature, &failure) {
                return Ok(Some(signature));
            }
        }
        let options = Options {
            budget: Budget { tests: Some(REDUCTION_TESTS), time: None },
            ..Options::default()
        };
        let effort = Effort { options, should_stop: &|| !run.may_minimize(), ..Effort::default() };
        let minimized = minimize(self.tester, failure, &effort)?;
        // A reduction that was cut short would give a signature that no whole one gives.
        if !run.may_minimize() {
            return Ok(None);
        }
        let Some(failure) = minimized else { return Ok(self.did_not_repeat()) };
        let signature = diagnose(&mut self.tester.checker, &failure).signature;
        if is_wanted(&signature, &failure) {
            run.store(&Finding {
                origin: Some(origin),
                ..Finding::new(self.tester, &failure, &run.campaign.setup)
            })?;
        }
        Ok(Some(signature))
    }

    fn did_not_repeat(&mut self) -> Option<String> {
        self.result.tally.inconclusive.add("a fault did not repeat", 1);
        None
    }
}
