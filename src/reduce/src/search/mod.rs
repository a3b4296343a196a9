//! Runs the plan against the test, and keeps the best module.

mod bisect;
mod plan;

use std::hash::{DefaultHasher, Hasher};
use std::time::Instant;

use irvet_ir::Module;
use rustc_hash::FxHashSet;

use crate::passes::IR_PASSES;

use crate::{Attempt, Options, Reduced, Size, Test};
use plan::Plan;

/// Reduces `input`, which is taken to be valid and interesting.
pub fn reduce(input: Module, test: &mut impl Test, options: &Options) -> Reduced {
    let search = Search {
        size: Size::of(&input),
        result: Reduced { module: input, tests: 0, is_minimal: false, invalid: Vec::new() },
        rejected: FxHashSet::default(),
        started: Instant::now(),
        test,
        options,
    };
    search.run()
}

/// A hash of a module's text, which is all that a verdict may depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Fingerprint(u64);

impl Fingerprint {
    fn of(module: &Module) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(module.to_text().as_bytes());
        Self(hasher.finish())
    }
}

/// Candidates in the order in which they would come if each were rejected.
#[derive(Default)]
struct Batch {
    modules: Vec<Module>,
    fingerprints: Vec<Fingerprint>,
    attempts: Vec<Attempt>,
}

struct Search<'a> {
    result: Reduced,
    size: Size,
    /// An accepted module never comes again, so only rejections are worth keeping.
    rejected: FxHashSet<Fingerprint>,
    started: Instant,
    test: &'a mut dyn Test,
    options: &'a Options,
}

/// The budget ran out, or the test asked to stop.
struct Stopped;

impl Search<'_> {
    fn run(mut self) -> Reduced {
        for _ in 0..self.options.max_rounds.unwrap_or(u32::MAX) {
            let before = self.size;
            if self.round().is_err() {
                break;
            }
            if self.size == before {
                self.result.is_minimal = !self.test.should_stop();
                break;
            }
        }
        self.result
    }

    fn round(&mut self) -> Result<(), Stopped> {
        let mut plan = Plan::new(&self.options.passes);
        self.follow(&mut plan)?;
        // The optimizer's module has ids of its own, so nothing that the plan knows holds for it.
        if self.try_optimizer()? {
            return Ok(());
        }
        plan.extend();
        self.follow(&mut plan)
    }

    fn follow(&mut self, plan: &mut Plan) -> Result<(), Stopped> {
        loop {
            let (mut batch, mut plans) = (Batch::default(), Vec::new());
            while batch.modules.len() < self.affordable_jobs()?
                && let Some((candidate, attempt)) = plan.propose(&self.result.module)
            {
                if self.admit(&mut batch, candidate, attempt) {
                    plans.push(plan.clone());
                }
                plan.rejected();
            }
            if batch.modules.is_empty() {
                return Ok(());
            }
            if let Some(index) = self.judge(batch) {
                *plan = plans.swap_remove(index);
                plan.accepted(&self.result.module);
            }
        }
    }

    /// Whether what the optimizer makes of the best module is better still.
    fn try_optimizer(&mut self) -> Result<bool, Stopped> {
        let mut batch = Batch::default();
        if self.options.passes.contains(IR_PASSES)
            && let Some(candidate) = self.test.optimized(&self.result.module)
            && self.admit(&mut batch, candidate, Attempt { reduction: IR_PASSES, sites: 1 })
        {
            self.affordable_jobs()?;
            return Ok(self.judge(batch).is_some());
        }
        Ok(false)
    }

    fn affordable_jobs(&self) -> Result<usize, Stopped> {
        let budget = self.options.budget;
        let left = budget.tests.map_or(u64::MAX, |limit| limit - self.result.tests);
        let is_late = budget.time.is_some_and(|limit| self.started.elapsed() >= limit);
        if left == 0 || is_late || self.test.should_stop() {
            return Err(Stopped);
        }
        Ok(left.min(self.test.jobs().max(1) as u64) as usize)
    }

    /// Adds `candidate` to `batch` if it is worth a test.
    fn admit(&mut self, batch: &mut Batch, candidate: Module, attempt: Attempt) -> bool {
        if Size::of(&candidate) >= self.size {
            return false;
        }
        let fingerprint = Fingerprint::of(&candidate);
        if self.rejected.contains(&fingerprint) || batch.fingerprints.contains(&fingerprint) {
            return false;
        }
        if let Err(error) = irvet_ir::verify(&candidate) {
            self.result.invalid.push((attempt, error));
            return false;
        }
        batch.modules.push(candidate);
        batch.fingerprints.push(fingerprint);
        batch.attempts.push(attempt);
        true
    }

    /// Makes the first interesting module of `batch` the best, and returns its index.
    fn judge(&mut self, mut batch: Batch) -> Option<usize> {
        let found = self.test.first_interesting(&batch.modules);
        let used = found.map_or(batch.modules.len(), |index| index + 1);
        for (index, &attempt) in batch.attempts[..used].iter().enumerate() {
            self.test.judged(attempt, found == Some(index));
        }
        self.rejected.extend(&batch.fingerprints[..found.unwrap_or(used)]);
        self.result.tests += used as u64;
        self.result.module = batch.modules.swap_remove(found?);
        self.size = Size::of(&self.result.module);
        self.test.improved(&self.result.module);
        found
    }
}
