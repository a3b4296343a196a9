//! `willreturn`: a [`Property`] with two more conditions, since running for ever is the one way to
//! break it that has no first instruction. Every loop must end, and no call may close a cycle.
//!
//! Under `mustprogress`, a loop or a recursion that is [`Silent`] ends. That does not reach into a
//! callee without the attribute, which LangRef allows to spin.

use irvet_analysis::loops;
use irvet_analysis::pointer::BlockAccess;
use irvet_ir::{AttrKind, AttrPosition, BlockId, CallSite, Inst, Intrinsic, Op};

use super::NoSync;
use super::calls::Callee;
use super::memory::{declared_memory, may_write};
use super::property::{self, Property, deduce_property, has_unknown_bundle};
use crate::program::{FuncId, Function, Site};
use crate::solver::{Deduction, Solver};

pub(crate) struct WillReturn;

impl Deduction for WillReturn {
    type Key = FuncId;
    type State = bool;

    fn update(solver: &mut Solver, id: FuncId, _: bool) -> bool {
        let function = &solver.program[id];
        function.attrs.has(AttrKind::WillReturn)
            || property::update::<Self>(solver, id) && all_loops_end(solver, function)
    }
}

impl Property for WillReturn {
    const ATTRIBUTE: Option<AttrKind> = Some(AttrKind::WillReturn);

    /// LangRef, "Volatile Memory Accesses": execution need not go on after a volatile store.
    fn is_broken_by(inst: &Inst) -> bool {
        inst.is_volatile() && !matches!(inst.op, Op::Load(_))
    }

    fn is_implied(solver: &mut Solver, site: Site, call: CallSite, callee: Callee) -> bool {
        let must_progress = call.has_attr(AttrPosition::Function, AttrKind::MustProgress)
            || callee.has(solver.program, AttrKind::MustProgress);
        // A body of this module may spin in a callee of its own, whatever its linkage.
        let module = solver.program.module;
        let is_outside = callee.global.is_some_and(|(id, _)| module[id].is_declaration());
        must_progress && is_outside && Silent::is_implied(solver, site, call, callee)
    }

    fn decided_by_call(solver: &mut Solver, _: Site, call: CallSite) -> Option<bool> {
        BlockAccess::of(solver.program.module, call.inst).map(|block| !block.is_volatile)
    }

    fn is_kept_by_call(solver: &mut Solver, site: Site) -> bool {
        let (program, call) = (solver.program, solver.program.call(site));
        if !solver.call_has::<Self>(site) {
            return false;
        }
        let must_progress = |function: FuncId| program[function].attrs.has(AttrKind::MustProgress);
        call.has_attr(AttrPosition::Function, AttrKind::WillReturn)
            || solver.callees(site, call).into_iter().filter_map(|callee| callee.code).all(
                |callee| {
                    !solver.recursion.closes_cycle(site.function, callee)
                        || must_progress(site.function)
                            && must_progress(callee)
                            && solver.get::<Silent>(site.function)
                },
            )
    }
}

fn all_loops_end(solver: &mut Solver, function: &Function) -> bool {
    if !function.flow.has_cycle()
        || function.attrs.has(AttrKind::MustProgress) && solver.get::<Silent>(function.id)
    {
        return true;
    }
    let finite = finite_loops(solver, function);
    loops::retreating_edges(&function.flow).all(|(from, to)| {
        finite.binary_search(&to).is_ok() || !solver.is_edge_live(function, from, to)
    })
}

/// The headers of the loops that end if the calls in them return, in the order of their ids.
pub(crate) fn finite_loops(solver: &mut Solver, function: &Function) -> Vec<BlockId> {
    let must_progress = function.attrs.has(AttrKind::MustProgress);
    loops::finite_loops(&function.flow, must_progress, |id| {
        let inst = &function.flow.body[id];
        match inst.op.call() {
            Some(_) => !solver.call_has::<Silent>(function.site(id)),
            None => Silent::is_broken_by(inst),
        }
    })
}

/// The function makes no progress in LangRef's sense: it has no volatile or atomic access, and
/// does no input or output. A plain store is no progress.
pub(crate) struct Silent;
deduce_property!(Silent);

impl Property for Silent {
    const ATTRIBUTE: Option<AttrKind> = None;

    fn is_broken_by(inst: &Inst) -> bool {
        inst.is_volatile()
            || matches!(inst.op, Op::Fence(_))
            || inst.op.access().is_some_and(|access| access.atomic.is_some())
    }

    fn is_implied(solver: &mut Solver, site: Site, call: CallSite, callee: Callee) -> bool {
        !may_write(declared_memory(solver.program, call, callee))
            && NoSync::is_implied(solver, site, call, callee)
    }

    fn decided_by_call(solver: &mut Solver, _: Site, call: CallSite) -> Option<bool> {
        match (BlockAccess::of(solver.program.module, call.inst), call.intrinsic()) {
            (Some(block), _) => Some(!block.is_volatile),
            (_, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) => Some(true),
            _ => has_unknown_bundle(call).then_some(false),
        }
    }
}
