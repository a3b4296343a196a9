//! The pattern of the facts about values: potential values, `nonnull`, `align`, `dereferenceable`,
//! `noundef` and `nofpclass`.
//!
//! A position's fact is the meet of three things: what its attributes and metadata promise, what
//! its context proves, and what can be derived. Most positions just yield one of several inputs,
//! and derive the join over those that are live:
//!
//! | Position | Inputs |
//! |---|---|
//! | parameter | its argument at every call site and `!callback`, if all are known |
//! | return value | the operand of every `ret` |
//! | call | the return value of every callee, and the argument that the callee always returns |
//! | `phi`, `select` | the operands that may be chosen |
//! | load | the stores that reach it, or what variables that never change hold at its address |
//!
//! Only for the other instructions does each fact have its own rule. Except for `noundef`, a fact
//! says nothing of a value that is poison, just as the attribute for it leaves poison as it is.

use std::ops::ControlFlow;

use irvet_analysis::Demand;
use irvet_ir::{
    AttrKind, AttrPosition, AttrSet, ConstId, Flags, Inst, IntPred, Intrinsic, Op, ParamId,
};

use super::inputs::join_inputs;
use super::{Origins, tables};
use crate::program::{FuncId, Function, Place, Position, Program, Reaching, Site, is_copied};
use crate::solver::{Deduction, Lattice, Solver, Tabled};

/// How a value gets from an input to a position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passage {
    /// Within a function, past something that may free objects.
    PastFree,
    ThroughMemory,
    /// To a callback, which may run at any later time.
    ThroughBroker,
    OutOf(FuncId),
}

/// The state of a [`ValueFact`], in which what several sources say adds up.
pub(crate) trait Meet: Lattice {
    /// What holds of every value.
    const UNKNOWN: Self;

    /// What holds if both do.
    #[must_use]
    fn meet(self, other: Self) -> Self;
}

impl Meet for bool {
    const UNKNOWN: Self = false;

    fn meet(self, other: Self) -> Self {
        self || other
    }
}

pub(crate) trait ValueFact: Deduction<Key = Position, State: Meet> + Tabled {
    /// Whether the fact about an argument holds of the result of a call that returns it.
    const SURVIVES_CALLS: bool = true;

    const USES_CONTEXT: bool = true;

    fn of_constant(program: &Program, constant: ConstId) -> Self::State;

    fn of_attrs(program: &Program, position: Position, attrs: &AttrSet) -> Self::State;

    fn of_metadata(_: &Program, _: Site, _: &Inst) -> Self::State {
        Self::State::UNKNOWN
    }

    /// For any bytes of `numbers`, an array of integers.
    fn of_any_part(_: &Program, _numbers: ConstId) -> Self::State {
        Self::State::UNKNOWN
    }

    fn of_demand(_: Demand) -> Self::State {
        Self::State::UNKNOWN
    }

    /// For an instruction that does not yield one of its inputs.
    fn of_inst(solver: &mut Solver, site: Site, inst: &Inst) -> Self::State;

    /// For a value of which `state` holds, where it stands in the relation `pred` to `other`.
    fn of_guard(_: &mut Solver, state: Self::State, _: IntPred, _: Position) -> Self::State {
        state
    }

    fn carried(_: &mut Solver, state: Self::State, _: Passage) -> Self::State {
        state
    }
}

/// Makes a [`ValueFact`] that adds nothing to [`shortcut`] and [`update`] a deduction.
macro_rules! deduce_value_fact {
    ($name:ident: $state:ty) => {
        impl $crate::solver::Deduction for $name {
            type Key = $crate::program::Position;
            type State = $state;

            #[inline]
            fn shortcut(solver: &mut $crate::solver::Solver, key: Self::Key) -> Option<$state> {
                $crate::deduce::value_fact::shortcut::<Self>(solver, key)
            }

            fn update(solver: &mut $crate::solver::Solver, key: Self::Key, _: $state) -> $state {
                $crate::deduce::value_fact::update::<Self>(solver, key)
            }
        }
    };
}
pub(super) use deduce_value_fact;

pub(super) fn update<F: ValueFact>(solver: &mut Solver, position: Position) -> F::State {
    let promised = promised::<F>(solver, position);
    if promised.is_worst() && !F::USES_CONTEXT {
        derived::<F>(solver, position)
    } else if promised == F::State::best() {
        promised
    } else {
        derived::<F>(solver, position).meet(promised)
    }
}

/// A constant needs no state, nor does an operand that only hands on the fact of its value.
#[inline]
pub(super) fn shortcut<F: ValueFact>(solver: &mut Solver, position: Position) -> Option<F::State> {
    match solver.program.place(position) {
        Place::Const(constant) => Some(F::of_constant(solver.program, constant)),
        Place::Operand { .. } if !solver.program.has_promises(position) => {
            Some(derived::<F>(solver, position))
        }
        _ => None,
    }
}

/// What the attributes, the metadata and the context of `position` say.
pub(super) fn promised<F: ValueFact>(solver: &Solver, position: Position) -> F::State {
    let (program, place) = (solver.program, solver.program.place(position));
    let mut all = match place {
        Place::Param(..) | Place::Inst(_) => of_context::<F>(solver, position),
        _ => F::State::UNKNOWN,
    };
    if !program.has_promises(position) {
        return all;
    }
    if let Place::Inst(site) = place {
        all = all.meet(F::of_metadata(program, site, program.inst(site)));
    }
    program
        .attr_sets(position)
        .fold(all, |all, attrs| all.meet(F::of_attrs(program, position, attrs)))
}

fn of_context<F: ValueFact>(solver: &Solver, position: Position) -> F::State {
    let context = solver.context.as_ref().filter(|_| F::USES_CONTEXT);
    context.map_or(F::State::UNKNOWN, |context| F::of_demand(context.demand(position)))
}

/// What holds of the value before the attributes and metadata of `position` are applied to it.
pub(super) fn derived<F: ValueFact>(solver: &mut Solver, position: Position) -> F::State {
    let program = solver.program;
    let past_free = |solver: &mut Solver, state| {
        let may_be_freed = || solver.context.is_none_or(|context| context.may_be_freed(position));
        match F::USES_CONTEXT && may_be_freed() {
            true => F::carried(solver, state, Passage::PastFree),
            false => state,
        }
    };
    match program.place(position) {
        Place::Const(constant) => F::of_constant(program, constant),
        Place::Guarded { value, pred, other } => {
            let state = solver.get::<F>(value);
            F::of_guard(solver, state, pred, other)
        }
        Place::Operand { value, .. } => match of_context::<F>(solver, position) {
            proven if proven == F::State::best() => proven,
            proven => {
                let state = solver.get::<F>(value);
                past_free(solver, state).meet(proven)
            }
        },
        Place::Param(function, param) => of_param::<F>(solver, &program[function], param),
        Place::Return(function) => {
            let state = join_inputs(solver, Solver::get::<F>, |solver, input| {
                solver.returned_values(function, input)
            });
            F::carried(solver, state, Passage::OutOf(function))
        }
        Place::Slot(slot) => match &program.objects.slots[slot].contents {
            Some(contents) => of_memory::<F>(solver, contents),
            None => F::State::UNKNOWN,
        },
        Place::Inst(site) => {
            let inst = program.inst(site);
            let state = match inst.op {
                // The sign of a zero is not kept.
                Op::Phi | Op::Select | Op::Call(_) | Op::Invoke(_)
                    if inst.flags.contains(Flags::NSZ) =>
                {
                    F::State::UNKNOWN
                }
                Op::Phi | Op::Select => join_inputs(solver, Solver::get::<F>, |solver, input| {
                    solver.choices(site, input)
                }),
                Op::Call(_) | Op::Invoke(_) => of_call::<F>(solver, site),
                Op::Load(_) => {
                    match (program.objects.reaching(site), program.objects.slot_of(site)) {
                        (Some(reaching), _) => of_memory::<F>(solver, reaching),
                        (None, Some(slot)) => solver.get::<F>(slot.position),
                        (None, None) => tables::of_load::<F>(solver, site, inst),
                    }
                }
                _ => F::of_inst(solver, site, inst),
            };
            past_free(solver, state)
        }
    }
}

fn of_param<F: ValueFact>(solver: &mut Solver, function: &Function, param: ParamId) -> F::State {
    let program = solver.program;
    if function.is_open && function.callbacks.is_empty() || is_copied(function.param_attrs(param)) {
        return F::State::UNKNOWN;
    }
    let mut all = join_inputs(solver, Solver::get::<F>, |solver, input| {
        for &call in &function.callers {
            if solver.may_run(call) {
                input(solver, program.argument(call, param.as_u32()))?;
            }
        }
        ControlFlow::Continue(())
    });
    for callback in &function.callbacks {
        if solver.may_run(callback.site) {
            let index = callback.arguments.get(param.as_u32() as usize).copied().flatten();
            let argument = index.map(|index| program.argument(callback.site, index));
            let argument = argument.filter(|&argument| {
                program.type_of(argument) == program.type_of(function.param(param))
                    && !program.attr_sets(argument).any(is_copied)
            });
            all =
                argument.map_or(F::State::UNKNOWN, |argument| solver.get::<F>(argument)).join(all);
        }
    }
    if function.is_open { F::carried(solver, all, Passage::ThroughBroker) } else { all }
}

fn of_memory<F: ValueFact>(solver: &mut Solver, reaching: &Reaching) -> F::State {
    let state = join_inputs(solver, Solver::get::<F>, |solver, input| {
        solver.stored_values(reaching, input)
    });
    F::carried(solver, state, Passage::ThroughMemory)
}

fn of_call<F: ValueFact>(solver: &mut Solver, site: Site) -> F::State {
    let (program, call) = (solver.program, solver.program.call(site));
    match program.call_info(site).intrinsic {
        Some(Intrinsic::Expect | Intrinsic::ExpectWithProbability | Intrinsic::SsaCopy) => {
            return solver.get::<F>(program.argument(site, 0));
        }
        Some(_) => return F::of_inst(solver, site, call.inst),
        None => {}
    }
    let mut all = F::State::best();
    for callee in solver.callees(site, call) {
        all = all.join(match callee.body {
            Some(body) => solver.get::<F>(program[body].returned()),
            None => F::of_attrs(
                program,
                program.result(site),
                callee.attrs(program, AttrPosition::Return),
            ),
        });
    }
    if all == F::State::best() || !F::SURVIVES_CALLS {
        return all;
    }
    match solver.returned_argument(site) {
        Some(argument) => all.meet(solver.get::<F>(argument)),
        None => all,
    }
}

impl Solver<'_> {
    /// The argument that is the call's result, if an attribute says so.
    pub(super) fn declared_returned_argument(&self, site: Site) -> Option<Position> {
        let (program, call) = (self.program, self.program.call(site));
        let is_intrinsic = program.call_info(site).intrinsic.is_some();
        let index = (0..call.call.arg_count).find(|&index| {
            (is_intrinsic || program.has_promises(program.argument(site, index)))
                && call.has_attr(AttrPosition::Param(index), AttrKind::Returned)
        })?;
        let is_copy = call.attr_sets(AttrPosition::Param(index)).any(is_copied);
        Some(program.argument(site, index))
            .filter(|&argument| !is_copy && program.type_of(argument) == call.inst.ty)
    }

    /// The argument that is the call's result, unless that is poison.
    fn returned_argument(&mut self, site: Site) -> Option<Position> {
        self.declared_returned_argument(site).or_else(|| {
            let callee = self.program.call_info(site).body?;
            let origins = self.get::<Origins>(self.program[callee].returned());
            Some(self.program.argument(site, origins.same_param(self.program)?.as_u32()))
        })
    }
}
