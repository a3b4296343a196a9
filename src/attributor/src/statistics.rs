//! What a run did, and how long each part of it took.

use std::fmt;
use std::ops::AddAssign;
use std::time::{Duration, Instant};

use crate::Feature;

/// The parts of a run that no one feature owns.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Positions,
    Context,
    Liveness,
    Edits,
}

const STEP_NAMES: [&str; 4] =
    ["positions and pointer info", "must-be-executed context", "liveness and values", "edits"];

/// The solver's effort.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// The abstract attributes that were asked for.
    pub states: u64,
    pub updates: u64,
    /// How often a call was resolved through the set of values that its callee returns.
    pub calls_visited: u64,
    /// How often a call's values were needed again, and neither its callee's set nor its operands
    /// had changed since that call site last looked.
    pub visits_skipped: u64,
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.states += other.states;
        self.updates += other.updates;
        self.calls_visited += other.calls_visited;
        self.visits_skipped += other.visits_skipped;
    }
}

/// Prints as the table of `--stats`.
#[derive(Clone, Debug)]
pub struct Statistics {
    timed: bool,
    counts: [u64; Feature::ALL.len()],
    times: [Duration; Feature::ALL.len()],
    step_times: [Duration; STEP_NAMES.len()],
    pub work: Work,
}

impl Default for Statistics {
    fn default() -> Self {
        Self::new(false)
    }
}

impl Statistics {
    pub(crate) fn new(timed: bool) -> Self {
        Self {
            timed,
            counts: [0; _],
            times: [Duration::ZERO; _],
            step_times: [Duration::ZERO; _],
            work: Work::default(),
        }
    }

    /// The attributes that the deduction added, or the places that the rewrite changed.
    pub fn count(&self, feature: Feature) -> u64 {
        self.counts[feature as usize]
    }

    /// Includes whatever the feature was the first to ask for. Zero unless the run was timed.
    pub fn time(&self, feature: Feature) -> Duration {
        self.times[feature as usize]
    }

    /// The name and count of every feature.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> + '_ {
        Feature::ALL.iter().map(|&feature| (feature.name(), self.count(feature)))
    }

    pub(crate) fn add(&mut self, feature: Feature, count: usize) {
        self.counts[feature as usize] += count as u64;
    }

    pub(crate) fn time_feature<T>(&mut self, feature: Feature, work: impl FnOnce() -> T) -> T {
        timed(self.timed, &mut self.times[feature as usize], work)
    }

    pub(crate) fn time_step<T>(&mut self, step: Step, work: impl FnOnce() -> T) -> T {
        timed(self.timed, &mut self.step_times[step as usize], work)
    }
}

#[inline]
fn timed<T>(is_on: bool, total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = is_on.then(Instant::now);
    let result = work();
    if let Some(start) = start {
        *total += start.elapsed();
    }
    result
}

impl AddAssign<&Self> for Statistics {
    fn add_assign(&mut self, other: &Self) {
        self.timed |= other.timed;
        self.counts.iter_mut().zip(other.counts).for_each(|(own, other)| *own += other);
        let times = self.times.iter_mut().chain(&mut self.step_times);
        times
            .zip(other.times.iter().chain(&other.step_times))
            .for_each(|(own, other)| *own += *other);
        self.work += other.work;
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |name: &str, count: &dyn fmt::Display, time: Option<Duration>| {
            write!(f, "{name:<36}{count:>10}")?;
            match time.filter(|_| self.timed) {
                Some(time) => writeln!(f, "{:>10.2} ms", time.as_secs_f64() * 1e3),
                None => writeln!(f),
            }
        };
        for &feature in Feature::ALL {
            row(feature.name(), &self.count(feature), Some(self.time(feature)))?;
        }
        for (name, time) in STEP_NAMES.into_iter().zip(self.step_times).filter(|_| self.timed) {
            row(name, &"", Some(time))?;
        }
        row("states created", &self.work.states, None)?;
        row("updates", &self.work.updates, None)?;
        row("returned values: calls visited", &self.work.calls_visited, None)?;
        row("returned values: visits skipped", &self.work.visits_skipped, None)
    }
}
