//! Removes functions.

use irvet_ir::{GlobalId, Linkage, Module, Op};
use rustc_hash::FxHashSet;

use super::function_bodies::exposing_orphans;
use super::instructions::remove_where;
use super::variables::unused_globals;
use crate::edit::reachable_globals;
use crate::rules::fixed_globals;
use crate::sites::Sites;

/// Everything that a run of `main` cannot reach, at once. A test that runs the program needs each
/// other body, so halving would take long to find these.
pub(super) fn beyond_main(module: &mut Module, sites: &mut Sites) {
    let Some(main) = module.find("main").filter(|&id| module[id].body().is_some()) else { return };
    let special = module.globals().filter(|(_, global)| global.linkage == Linkage::Appending);
    let reached = reachable_globals(module, special.map(|(id, _)| id).chain([main]));
    if module.bodies().any(|(id, _)| !reached.contains(&id)) && sites.take(()) {
        module
            .global_ids()
            .into_iter()
            .filter(|id| !reached.contains(id))
            .for_each(|id| module.remove(id));
    }
}

pub(super) fn unused_declarations(module: &mut Module, sites: &mut Sites) {
    for id in unused_globals(module) {
        if module[id].as_function().is_some() && sites.take(id) {
            module.remove(id);
        }
    }
}

/// A definition goes together with its calls. Other uses of its address become `null`.
pub(super) fn definitions(module: &mut Module, sites: &mut Sites) {
    let fixed = fixed_globals(module);
    let defined = module.bodies().rev().map(|(id, _)| id);
    let removed: Vec<GlobalId> =
        defined.filter(|id| !fixed.contains(id) && sites.take(id)).collect();
    if removed.is_empty() {
        return;
    }
    exposing_orphans(module, &removed, crate::mend::make_declaration);
    let gone: FxHashSet<GlobalId> = removed.iter().copied().collect();
    remove_where(module, |at| {
        matches!(at.inst.op, Op::Call(_))
            && at.module.as_global(at.inst.operands[0]).is_some_and(|id| gone.contains(&id))
    });
    removed.into_iter().for_each(|id| module.remove(id));
}
