//! Makes memory accesses plainer: not volatile, not atomic, weaker, or of the default scope.

use irvet_ir::{Atomicity, Flags, Inst, Module, Op, Ordering};

use crate::edit::edit_insts;
use crate::sites::Sites;

pub(super) fn volatile(module: &mut Module, sites: &mut Sites) {
    edit_insts(
        module,
        |at| at.inst.is_volatile() && sites.take(at.place()),
        |inst| inst.flags -= Flags::VOLATILE,
    );
}

pub(super) fn non_atomic(module: &mut Module, sites: &mut Sites) {
    let applies = |inst: &Inst| {
        matches!(inst.op, Op::Load(_) | Op::Store(_)) && atomicity(&inst.op).is_some()
    };
    edit_insts(
        module,
        |at| applies(at.inst) && sites.take(at.place()),
        |inst| inst.op.access_mut().into_iter().for_each(|access| access.atomic = None),
    );
}

/// `monotonic` is the weakest ordering that every atomic access may have, and `acquire` a fence's.
pub(super) fn weaken(module: &mut Module, sites: &mut Sites) {
    let weakest =
        |op: &Op| if matches!(op, Op::Fence(_)) { Ordering::Acquire } else { Ordering::Monotonic };
    let applies = |op: &Op| atomicity(op).is_some_and(|it| it.ordering as u8 > weakest(op) as u8);
    edit_insts(
        module,
        |at| applies(&at.inst.op) && sites.take(at.place()),
        |inst| {
            let ordering = weakest(&inst.op);
            atomicity_mut(&mut inst.op).into_iter().for_each(|it| it.ordering = ordering);
            if let Op::CmpXchg { failure, .. } = &mut inst.op {
                *failure = ordering;
            }
        },
    );
}

pub(super) fn scopes(module: &mut Module, sites: &mut Sites) {
    edit_insts(
        module,
        |at| atomicity(&at.inst.op).is_some_and(|it| it.scope.is_some()) && sites.take(at.place()),
        |inst| atomicity_mut(&mut inst.op).into_iter().for_each(|it| it.scope = None),
    );
}

pub(crate) fn atomicity(op: &Op) -> Option<Atomicity> {
    if let Op::Fence(atomicity) = *op { Some(atomicity) } else { op.access()?.atomic }
}

fn atomicity_mut(op: &mut Op) -> Option<&mut Atomicity> {
    if let Op::Fence(atomicity) = op { Some(atomicity) } else { op.access_mut()?.atomic.as_mut() }
}
