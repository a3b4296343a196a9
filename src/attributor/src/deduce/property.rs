//! The pattern of `nounwind`, `nosync`, `nofree`, `willreturn` and their like.
//!
//! A function has such a property if none of its live instructions breaks it. A call has it if it
//! says so, or if every function that it may reach has it. The lattice is "holds" above "may not".
//! Assuming it around a cycle of calls is sound, because a run that breaks it has a first
//! instruction that does.

use irvet_ir::{AttrKind, AttrPosition, CallSite, Inst};

use super::calls::Callee;
use crate::program::{FuncId, Site};
use crate::solver::{Deduction, Solver, Tabled};

pub(crate) trait Property: Deduction<Key = FuncId, State = bool> + Tabled {
    /// The attribute that states the property.
    const ATTRIBUTE: Option<AttrKind>;

    /// Whether an instruction other than a call may break it.
    fn is_broken_by(inst: &Inst) -> bool;

    /// Whether it holds of a call whose callee has no body to look at, and no such attribute.
    fn is_implied(solver: &mut Solver, site: Site, call: CallSite, callee: Callee) -> bool;

    /// Whether the call, or its place in the caller, settles the matter whatever it reaches.
    fn decided_by_call(_: &mut Solver, _: Site, _: CallSite) -> Option<bool> {
        None
    }

    /// Whether a call keeps the property for its caller.
    fn is_kept_by_call(solver: &mut Solver, site: Site) -> bool {
        solver.call_has::<Self>(site)
    }
}

pub(super) fn update<P: Property>(solver: &mut Solver, function: FuncId) -> bool {
    let function = &solver.program[function];
    P::ATTRIBUTE.is_some_and(|kind| function.attrs.has(kind))
        || function.effects.iter().all(|&id| {
            let (site, inst) = (function.site(id), &function.flow.body[id]);
            match inst.op.call() {
                Some(_) => !solver.is_live(site) || P::is_kept_by_call(solver, site),
                None => !P::is_broken_by(inst) || !solver.is_live(site),
            }
        })
}

/// Makes a [`Property`] that has no other conditions a deduction.
macro_rules! deduce_property {
    ($name:ident) => {
        impl $crate::solver::Deduction for $name {
            type Key = $crate::program::FuncId;
            type State = bool;

            fn update(solver: &mut $crate::solver::Solver, function: Self::Key, _: bool) -> bool {
                $crate::deduce::property::update::<Self>(solver, function)
            }
        }
    };
}
pub(super) use deduce_property;

impl Solver<'_> {
    pub(crate) fn call_has<P: Property>(&mut self, site: Site) -> bool {
        let (program, call) = (self.program, self.program.call(site));
        let is_stated = |attrs: &irvet_ir::AttrList| {
            P::ATTRIBUTE
                .is_some_and(|kind| attrs.has(&program.module.cx, AttrPosition::Function, kind))
        };
        is_stated(&call.call.attrs)
            || P::decided_by_call(self, site, call).unwrap_or_else(|| {
                self.callees(site, call).into_iter().all(|callee| {
                    callee.global.is_some_and(|(_, attrs)| is_stated(attrs))
                        || match callee.body {
                            Some(body) => self.get::<P>(body),
                            None => P::is_implied(self, site, call, callee),
                        }
                })
            })
    }
}

/// LangRef, "Operand Bundles": an unknown bundle lets a call do anything to memory.
pub(super) fn has_unknown_bundle(call: CallSite) -> bool {
    !call.call.bundles.is_empty() && super::memory::may_write(call.bundle_memory())
}
