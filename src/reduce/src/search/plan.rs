//! Decides which candidate comes next.
//!
//! The plan is a value. A copy that is told of one rejection after another gives the candidates
//! that can be tested ahead, which is why the number of jobs cannot change the result.
//!
//! The earliest stage that has untried sites runs until it has none, or has yielded nothing for a
//! while. A *round* ends when no stage has any. The next round forgets which sites were needed,
//! so a round that accepts nothing is exactly what a new search would do.

use std::rc::Rc;

use irvet_ir::Module;

use super::bisect::Bisection;
use crate::reductions::{EARLY, Opening, Reduction, SWEEP, stages};
use crate::sites;
use crate::{Attempt, Passes};

/// The rejections in a row after which a stage lets the others go first.
const PATIENCE: u32 = 12;

/// So many globals without a body cost about as much time as a test of their removal.
const CLUTTER: usize = 400;

#[derive(Clone)]
pub(super) struct Plan {
    stages: Vec<StageState>,
    current: Option<usize>,
    /// Whether the current stage has cut in, for one test.
    is_out_of_turn: bool,
    /// How many of the stages take part so far.
    reach: usize,
}

#[derive(Clone)]
struct StageState {
    reductions: Rc<[Reduction]>,
    opening: Opening,
    bisection: Rc<Bisection>,
    /// Rejections since the stage last yielded something.
    misses: u32,
    /// Whether the best module is known to have no untried site.
    is_done: bool,
}

impl Plan {
    pub(super) fn new(passes: &Passes) -> Self {
        let stages = stages().map(|stage| StageState {
            reductions: stage
                .reductions
                .iter()
                .filter(|r| passes.contains(r.name))
                .copied()
                .collect(),
            opening: stage.opening,
            bisection: Rc::default(),
            misses: 0,
            is_done: false,
        });
        Self { stages: stages.collect(), current: None, is_out_of_turn: false, reach: EARLY.len() }
    }

    /// Lets the late stages take part too.
    pub(super) fn extend(&mut self) {
        self.reach = self.stages.len();
    }

    /// The next candidate of this round. Its verdict must follow before another is asked for.
    pub(super) fn propose(&mut self, best: &Module) -> Option<(Module, Attempt)> {
        loop {
            let index = match self.current {
                Some(index) => index,
                None => self.start_stage(best)?,
            };
            let stage = &mut self.stages[index];
            match stage.bisection.group() {
                [] => (stage.is_done, stage.misses, self.current) = (true, 0, None),
                group => {
                    let reduction = stage.reductions[group[0].reduction].name;
                    let attempt = Attempt { reduction, sites: group.len() };
                    return Some((sites::apply(&stage.reductions, best, group), attempt));
                }
            }
        }
    }

    fn start_stage(&mut self, best: &Module) -> Option<usize> {
        let open = self.stages[..self.reach].iter().enumerate().filter(|(_, stage)| !stage.is_done);
        let (index, _) = open.min_by_key(|(_, stage)| stage.misses / PATIENCE)?;
        self.resume(index, best);
        self.current
    }

    fn resume(&mut self, index: usize, best: &Module) {
        let stage = &mut self.stages[index];
        let sites = sites::list(&stage.reductions, best);
        Rc::make_mut(&mut stage.bisection).resume(sites, stage.opening);
        (self.current, self.is_out_of_turn) = (Some(index), false);
    }

    pub(super) fn rejected(&mut self) {
        let stage = self.current_stage();
        Rc::make_mut(&mut stage.bisection).rejected();
        stage.misses += 1;
        let is_tired = stage.misses.is_multiple_of(PATIENCE);
        // A sweep out of turn is not worth a search while the module is still large.
        if is_tired || self.is_out_of_turn {
            self.current = None;
        }
    }

    pub(super) fn accepted(&mut self, best: &Module) {
        self.is_out_of_turn = false;
        // Alternatives are offered once in a round.
        self.stages.iter_mut().for_each(|stage| stage.is_done &= stage.opening == Opening::Any);
        let stage = self.current_stage();
        stage.misses = 0;
        if stage.opening == Opening::Any {
            (stage.is_done, self.current) = (true, None);
            return;
        }
        Rc::make_mut(&mut stage.bisection).accepted(sites::list(&stage.reductions, best));
        // Once most bodies are gone, reading what they leave behind is most of a test's time.
        if self.current < Some(SWEEP)
            && best.globals().count() > 4 * best.bodies().count() + best.inst_count() / 16 + CLUTTER
        {
            self.resume(SWEEP, best);
            self.is_out_of_turn = true;
        }
    }

    fn current_stage(&mut self) -> &mut StageState {
        &mut self.stages[self.current.expect("a verdict follows a proposal")]
    }
}
