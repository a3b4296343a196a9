//! `nofree` on functions, a [`Property`].
//!
//! Freeing counts as a write, so a call that cannot write frees nothing. LangRef lets a `nofree`
//! function free what it has allocated itself.

use irvet_analysis::allocation::AllocatorCall;
use irvet_ir::{AttrKind, AttrSet, CallSite, Inst, Op};

use super::Origins;
use super::calls::Callee;
use super::memory::{declared_memory, may_write};
use super::property::{Property, deduce_property, has_unknown_bundle};
use crate::program::{Place, Site};
use crate::solver::Solver;

pub(crate) struct NoFree;
deduce_property!(NoFree);

impl Property for NoFree {
    const ATTRIBUTE: Option<AttrKind> = Some(AttrKind::NoFree);

    fn follows_from(attrs: &AttrSet) -> bool {
        !may_write(attrs.memory())
    }

    /// The personality frees the exception at the end of a handler.
    fn is_broken_by(inst: &Inst) -> bool {
        inst.op == Op::CatchRet
    }

    fn is_implied(solver: &mut Solver, _: Site, call: CallSite, callee: Callee) -> bool {
        !may_write(declared_memory(solver.program, call, callee))
    }

    fn decided_by_call(_: &mut Solver, _: Site, call: CallSite) -> Option<bool> {
        has_unknown_bundle(call).then_some(false)
    }

    fn is_kept_by_call(solver: &mut Solver, site: Site) -> bool {
        let (program, function) = (solver.program, &solver.program[site.function]);
        solver.call_has::<Self>(site)
            || function.allocator_call(site.inst) == Some(AllocatorCall::Free)
                && solver.get::<Origins>(program.argument(site, 0)).all(|origin| {
                    match program.place(origin.position) {
                        Place::Inst(birth) => function.allocator_call(birth.inst).is_some(),
                        Place::Const(id) => origin.is_same && program.module.cx[id].is_zero(),
                        _ => false,
                    }
                })
    }
}
