//! The pattern of `nounwind`, `nosync`, `nofree`, `willreturn` and their like.
//!
//! A function has such a property if none of its live instructions breaks it. A call has it if it
//! says so, or if every function that it may reach has it. The lattice is "holds" above "may not".
//! Assuming it around a cycle of calls is sound, because a run that breaks it has a first
//! instruction that does.

use irvet_ir::{AttrKind, AttrSet, CallSite, Inst};

use super::calls::Callee;
use crate::program::{FuncId, Site};
use crate::solver::{Deduction, Solver, Tabled};

pub(crate) trait Property: Deduction<Key = FuncId, State = bool> + Tabled {
    /// The attribute that states the property.
    const ATTRIBUTE: Option<AttrKind>;

    /// Whether these attributes of a function, none of which states the property, bind its calls
    /// to it.
    fn follows_from(_: &AttrSet) -> bool {
        false
    }

    /// Whether one of a function's special instructions may break it.
    fn is_broken_by(inst: &Inst) -> bool;

    /// Whether it holds of a call whose callee has no body to look at, and no such attribute.
    fn is_implied(solver: &mut Solver, site: Site, call: CallSite, callee: Callee) -> bool;

    /// Whether a call that is not a plain one of a known body settles the matter by itself.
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
        || function.special.iter().all(|&id| {
            !P::is_broken_by(&function.flow.body[id]) || !solver.is_live(function.site(id))
        }) && (P::follows_from(function.attrs)
            || function
                .calls
                .iter()
                .all(|call| !solver.is_live(call.site) || P::is_kept_by_call(solver, call.site)))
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
        let (program, info) = (self.program, self.program.call_info(site));
        if P::ATTRIBUTE.is_some_and(|kind| info.has(kind)) {
            return true;
        }
        if let (Some(body), false) = (info.body, info.has_bundles) {
            return self.get::<P>(body);
        }
        let call = info.described;
        P::decided_by_call(self, site, call).unwrap_or_else(|| {
            self.callees(site, call).into_iter().all(|callee| {
                P::ATTRIBUTE.is_some_and(|kind| callee.has(program, kind))
                    || match callee.code {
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
