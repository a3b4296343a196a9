//! `nosync` and non-convergence, each a [`Property`].

use irvet_analysis::explorer::may_synchronize;
use irvet_analysis::pointer::BlockAccess;
use irvet_ir::{AttrKind, AttrPosition, AttrSet, CallSite, Inst};

use super::calls::Callee;
use super::memory::{declared_memory, may_write};
use super::property::{Property, deduce_property, has_unknown_bundle};
use crate::program::Site;
use crate::solver::Solver;

pub(crate) struct NoSync;
deduce_property!(NoSync);

impl Property for NoSync {
    const ATTRIBUTE: Option<AttrKind> = Some(AttrKind::NoSync);

    fn follows_from(attrs: &AttrSet) -> bool {
        !may_write(attrs.memory()) && !attrs.has(AttrKind::Convergent)
    }

    fn is_broken_by(inst: &Inst) -> bool {
        inst.is_volatile() || may_synchronize(inst)
    }

    /// Every way to synchronize through memory counts as a write.
    fn is_implied(solver: &mut Solver, _: Site, call: CallSite, callee: Callee) -> bool {
        !may_write(declared_memory(solver.program, call, callee))
            && !is_convergent(solver, call, callee)
            && !call.is_inline_asm()
    }

    fn decided_by_call(solver: &mut Solver, _: Site, call: CallSite) -> Option<bool> {
        match BlockAccess::of(solver.program.module, call.inst) {
            Some(block) => Some(!block.is_volatile),
            None => has_unknown_bundle(call).then_some(false),
        }
    }
}

fn is_convergent(solver: &Solver, call: CallSite, callee: Callee) -> bool {
    call.has_attr(AttrPosition::Function, AttrKind::Convergent)
        || callee.has(solver.program, AttrKind::Convergent)
}

/// The function runs no convergent operation.
pub(crate) struct NonConvergent;
deduce_property!(NonConvergent);

impl Property for NonConvergent {
    const ATTRIBUTE: Option<AttrKind> = None;

    fn is_broken_by(_: &Inst) -> bool {
        false
    }

    fn is_implied(solver: &mut Solver, _: Site, call: CallSite, callee: Callee) -> bool {
        !is_convergent(solver, call, callee)
    }

    fn decided_by_call(_: &mut Solver, _: Site, call: CallSite) -> Option<bool> {
        (call.target.is_some() && !call.has_attr(AttrPosition::Function, AttrKind::Convergent))
            .then_some(true)
    }
}
