//! How many cases to hand to the subject at once.
//!
//! A batch shares the start of a process, and keeps each step's code in the processor's caches. But
//! one crash spoils a whole batch of `opt`, and nothing can stop a campaign during a batch of hangs.

use crate::Examination;

#[derive(Default)]
pub(super) struct Pace {
    cases: usize,
    /// Those on which the subject gave no module.
    failures: usize,
}

impl Pace {
    /// Starts at one and grows quickly, up to where about every second batch holds a failure.
    pub(super) fn batch_size(&self) -> usize {
        (16 * self.cases / (1 + 32 * self.failures)).max(1)
    }

    pub(super) fn learn(&mut self, examination: &Examination) {
        self.cases += 1;
        self.failures += usize::from(examination.lacks_output);
    }
}
