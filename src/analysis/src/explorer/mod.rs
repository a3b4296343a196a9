//! The must-be-executed context: what the instructions that are sure to run, before or after a
//! point, prove about the values there.
//!
//! If a use that is sure to run would be undefined for a null pointer, then the pointer is not
//! null in any run that matters. The explorer answers for all points of a body at once:
//!
//! - `needs` lists what each instruction needs of its operands.
//! - `future` carries those needs backward, over instructions that surely hand control on, across
//!   a branch when all its arms agree, and around a loop that surely ends.
//! - `past` carries them down the dominator tree. That an object is live is known only until
//!   an instruction that may free it.
//! - `survivors` finds the objects that are live even so, because every path has accessed them
//!   since, be it in a callee.

mod future;
mod needs;
mod past;
mod survivors;

use irvet_ir::{Align, BlockId, InstId, ParamId, Use, Value};

pub use self::needs::may_synchronize;
use crate::flow::MAX_STEPS;
use crate::{Demand, Flow, Local};

/// What the explorer cannot see in a body.
pub trait Surroundings {
    /// Whether the call surely comes back, and not by unwinding.
    fn returns(&mut self, call: InstId) -> bool;

    /// Whether the call may free an object that was there before it, or let another thread do so.
    fn may_free(&mut self, call: InstId) -> bool;

    /// Whether the object of argument `index` is live when the call returns, if it was before.
    fn spares(&mut self, call: InstId, index: u32) -> bool;

    /// What the callee's body needs of argument `index`.
    fn demand(&mut self, call: InstId, index: u32) -> Demand;

    /// Whether `block` heads a loop that surely ends.
    fn ends(&mut self, header: BlockId) -> bool;
}

/// A value at a place in a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// A parameter at the entry, or a result just after its instruction.
    Definition(Local),
    /// An argument of a call, the operand of a `ret`, or a pointer that enters a phi.
    Operand(Use),
}

/// Receives what the explorer finds.
pub trait Findings {
    /// May be called twice for a point: both demands hold.
    fn holds(&mut self, point: Point, demand: Demand);

    /// An object may have been freed between the definition of a pointer and this point, which
    /// is its use as an operand or the definition of a pointer that is computed from it.
    fn may_be_freed(&mut self, point: Point);

    /// The parameter's object is live when the function returns, if it was on entry.
    fn is_spared(&mut self, param: ParamId);
}

pub fn explore(flow: &Flow, surroundings: &mut impl Surroundings, findings: &mut impl Findings) {
    let needs = needs::Needs::new(flow, surroundings);
    let future = future::Future::new(flow, &needs, surroundings);
    future.found.iter().for_each(|&(point, demand)| findings.holds(point, demand));
    let survivors = needs.may_free.then(|| survivors::Survivors::new(flow, &needs, surroundings));
    past::walk(flow, &needs, &future, survivors.as_ref(), findings);
    let at_returns = survivors.as_ref().map(|survivors| (survivors, survivors.at_returns(flow)));
    for param in flow.body.params() {
        if at_returns.is_none_or(|(survivors, alive)| survivors.contains(flow, alive, param.into()))
        {
            findings.is_spared(param);
        }
    }
}

/// Calls `add` for `value`, and for each pointer that it is computed from.
fn spread(flow: &Flow, mut value: Value, mut demand: Demand, mut add: impl FnMut(Local, Demand)) {
    // Steps that are each misaligned may add up to one that is not.
    let (align, mut distance) = (demand.align, Some(0i32));
    for _ in 0..MAX_STEPS {
        let Some(local) = flow.local(value).filter(|_| !demand.is_none()) else { return };
        add(local, demand);
        let Some((base, step)) = flow.step(value) else { return };
        demand = demand.on_base(step, flow.null_is_valid(flow.type_of(value)));
        distance = distance.zip(step.offset).map(|(a, b)| a.wrapping_add(b));
        if let Some(distance) = distance {
            demand.align = align.min(Align::of_offset(u64::from(distance as u32) | 1 << 31));
        }
        value = base;
    }
}

/// What `known` says of `value`, and of the pointers that it is computed from.
fn gather(flow: &Flow, value: Value, steps: usize, known: &impl Fn(Local) -> Demand) -> Demand {
    let own = flow.local(value).map_or(Demand::NONE, known);
    match flow.step(value).filter(|(_, step)| steps > 0 && step.is_forward) {
        Some((base, step)) => {
            let null_is_valid = flow.null_is_valid(flow.type_of(value));
            own.and(gather(flow, base, steps - 1, known).on_result(step, null_is_valid))
        }
        None => own,
    }
}

/// The operands of `inst` that are [`Point::Operand`]s, unless it is a phi.
fn passed_operands(flow: &Flow, user: InstId) -> impl Iterator<Item = (Use, Value)> {
    let inst = &flow.body[user];
    let (first, values) = match inst.op {
        irvet_ir::Op::Ret => (0, &inst.operands[..]),
        _ => (1, inst.args()),
    };
    let operands = (first..).zip(values).filter(|(_, value)| value.as_const().is_none());
    operands.map(move |(operand, &value)| (Use { user, operand }, value))
}
