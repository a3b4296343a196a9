//! The live inputs of the positions that only yield one of several values.

use std::ops::ControlFlow;

use irvet_ir::Op;

use super::{Potential, Values};
use crate::program::{FuncId, Position, Reaching, Site, Source};
use crate::solver::{Lattice, Solver};

/// Takes one input, and breaks if no more are needed.
pub(super) type Input<'a, 'p> = &'a mut dyn FnMut(&mut Solver<'p>, Position) -> ControlFlow<()>;

/// The join of the state of each input that `inputs` gives.
pub(super) fn join_inputs<'p, State: Lattice>(
    solver: &mut Solver<'p>,
    state_of: impl Fn(&mut Solver<'p>, Position) -> State,
    inputs: impl FnOnce(&mut Solver<'p>, Input<'_, 'p>) -> ControlFlow<()>,
) -> State {
    let mut all = State::best();
    let _ = inputs(solver, &mut |solver, input| {
        all = state_of(solver, input).join(all);
        if all.is_worst() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    all
}

impl<'p> Solver<'p> {
    pub(super) fn returned_values(
        &mut self,
        function: FuncId,
        input: Input<'_, 'p>,
    ) -> ControlFlow<()> {
        let function = &self.program[function];
        for &ret in &function.rets {
            if self.is_live(function.site(ret)) {
                input(self, function.operand(ret, 0))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// The operands that a `phi` or `select` may yield.
    pub(super) fn choices(&mut self, site: Site, input: Input<'_, 'p>) -> ControlFlow<()> {
        let (function, inst) = (&self.program[site.function], self.program.inst(site));
        if inst.op == Op::Select {
            let arms = match self.get::<Values>(function.operand(site.inst, 0)).each_use() {
                Potential::Nothing => 0..0,
                Potential::Ints(set) if set.contains(1) => 1..2,
                Potential::Ints(_) => 2..3,
                _ => 1..3,
            };
            return arms
                .into_iter()
                .try_for_each(|arm| input(self, function.operand(site.inst, arm)));
        }
        let block = function.flow.block(site.inst);
        for (index, (_, from)) in inst.incoming().enumerate() {
            if self.is_edge_live(function, from, block) {
                input(self, function.operand(site.inst, 2 * index))?;
            }
        }
        ControlFlow::Continue(())
    }

    pub(super) fn stored_values(
        &mut self,
        reaching: &Reaching,
        input: Input<'_, 'p>,
    ) -> ControlFlow<()> {
        for &source in &reaching.sources {
            match source {
                Source::Constant(constant) => input(self, constant)?,
                Source::Store(store) if self.may_run(store) => {
                    input(self, self.program.operand(store, 0))?
                }
                Source::Store(_) => {}
            }
        }
        ControlFlow::Continue(())
    }
}
