//! `nounwind`, a [`Property`].
//!
//! An `invoke` stops an exception only if its landing pad catches everything. Otherwise the
//! unwinder passes the frame by, or searches past it before it runs a cleanup.

use irvet_ir::{AttrKind, CallSite, ConstKind, Inst, Op, Type};

use super::calls::Callee;
use super::property::{Property, deduce_property};
use crate::program::Site;
use crate::solver::Solver;

pub(crate) struct NoUnwind;
deduce_property!(NoUnwind);

impl Property for NoUnwind {
    const ATTRIBUTE: Option<AttrKind> = Some(AttrKind::NoUnwind);

    fn is_broken_by(inst: &Inst) -> bool {
        match inst.op {
            Op::Resume | Op::CleanupPad => true,
            Op::CatchSwitch { unwinds_to_caller } => unwinds_to_caller,
            _ => false,
        }
    }

    fn is_implied(solver: &mut Solver, _: Site, call: CallSite, _: Callee) -> bool {
        let callee = call.inst.operands[0].as_const().map(|id| &solver.program.module.cx[id].kind);
        matches!(callee, Some(ConstKind::InlineAsm(assembly)) if !assembly.unwind)
    }

    fn is_kept_by_call(solver: &mut Solver, site: Site) -> bool {
        let (body, cx) = (solver.program[site.function].flow.body, &solver.program.module.cx);
        let handler = body[site.inst]
            .successors()
            .nth(1)
            .filter(|_| matches!(body[site.inst].op, Op::Invoke(_)));
        let is_caught = handler.and_then(|block| body.first_non_phi(block)).is_some_and(|pad| {
            body[pad].op != Op::LandingPad
                || body[pad].operands.iter().filter_map(|clause| clause.as_const()).any(|clause| {
                    match cx[cx[clause].ty] {
                        Type::Array { len, .. } => len == 0,
                        _ => cx[clause].is_zero(),
                    }
                })
        });
        is_caught || solver.call_has::<Self>(site)
    }
}
