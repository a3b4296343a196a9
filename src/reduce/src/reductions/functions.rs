//! Removes functions.

use irvet_ir::{GlobalId, Linkage, Module, Op};
use rustc_hash::FxHashSet;

use super::function_bodies::{exposing_orphans, recovered_frames};
use super::instructions::remove_where;
use super::variables::unused_globals;
use crate::mend::{make_declaration, mend};
use crate::references::reachable_globals;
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

/// The instructions in the first of [`beyond_slice`]'s slices. A test of so few costs no more than
/// the start of a process.
const FIRST_SLICE: usize = 250;

/// Everything but one slice of the bodies and what they name. The slices go from the smallest
/// bodies to the largest, and each is twice the last.
///
/// Most faults lie in one function, and many in any of several. All slices together cost one test
/// of the whole module, where halving pays for half of it at the first step.
pub(super) fn beyond_slice(module: &mut Module, sites: &mut Sites) {
    let (mut left, mut limit) = (module.inst_count(), FIRST_SLICE);
    if left < 16 * FIRST_SLICE {
        return;
    }
    let recovered = recovered_frames(module);
    let mut bodies: Vec<_> = module.bodies().map(|(id, body)| (id, body.inst_count())).collect();
    bodies.retain(|(id, _)| !recovered.contains(id));
    bodies.sort_by_key(|&(_, size)| size);
    let (mut start, mut size) = (0, 0);
    for end in 0..bodies.len() {
        size += bodies[end].1;
        if size < limit {
            continue;
        }
        // A larger slice is no better than halving.
        if 2 * size > left {
            return;
        }
        if sites.take(limit) {
            bodies.drain(start..=end);
            let removed: Vec<GlobalId> = bodies.into_iter().map(|(id, _)| id).collect();
            exposing_orphans(module, &removed, make_declaration);
            mend(module);
            return unused_globals(module).into_iter().for_each(|id| module.remove(id));
        }
        left -= size;
        (start, size, limit) = (end + 1, 0, 2 * limit.max(size));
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
    exposing_orphans(module, &removed, make_declaration);
    let gone: FxHashSet<GlobalId> = removed.iter().copied().collect();
    remove_where(module, |at| {
        matches!(at.inst.op, Op::Call(_))
            && at.module.as_global(at.inst.operands[0]).is_some_and(|id| gone.contains(&id))
    });
    removed.into_iter().for_each(|id| module.remove(id));
}
