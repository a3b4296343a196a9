//! Turns definitions into declarations.

use std::cmp::Reverse;

use irvet_ir::{GlobalId, Linkage, Module};
use rustc_hash::FxHashSet;

use crate::edit::{At, defined_functions};
use crate::mend::make_declaration;
use crate::references::{reachable_globals, use_counts};
use crate::rules::calls_named;
use crate::sites::Sites;

/// Large bodies go first, so of the functions that would each do, a small one is left.
///
/// A function's chance of being the needed one grows with its size, and so does the time that a
/// test spends on it. Weighing it by the root of its size serves both: the first candidate keeps
/// about a quarter of the instructions.
pub(super) fn remove(module: &mut Module, sites: &mut Sites) {
    let recovered = recovered_frames(module);
    let mut bodies: Vec<_> = module.bodies().map(|(id, body)| (id, body.inst_count())).collect();
    bodies.sort_by_key(|&(_, size)| Reverse(size));
    bodies.retain(|&(id, size)| !recovered.contains(&id) && sites.take_weighted(id, size.isqrt()));
    let removed: Vec<GlobalId> = bodies.into_iter().map(|(id, _)| id).collect();
    exposing_orphans(module, &removed, make_declaration);
}

/// Applies `remove` to each of `functions`. A used definition that no visible function still leads
/// to becomes external, as a pass would otherwise delete it without a look.
pub(super) fn exposing_orphans(
    module: &mut Module,
    functions: &[GlobalId],
    remove: impl Fn(&mut Module, GlobalId),
) {
    if functions.is_empty() {
        return;
    }
    let named = use_counts(module);
    functions.iter().for_each(|&id| remove(module, id));
    let is_root = |module: &Module, id: GlobalId| !module[id].linkage.is_discardable();
    let defined = defined_functions(module);
    let alive =
        reachable_globals(module, defined.iter().copied().filter(|&id| is_root(module, id)));
    for id in defined.into_iter().filter(|id| named.contains_key(id) && !alive.contains(id)) {
        module[id].linkage = Linkage::External;
    }
}

/// `llvm.localrecover` must name a definition.
pub(super) fn recovered_frames(module: &Module) -> FxHashSet<GlobalId> {
    let recoveries =
        At::each(module).filter(|at| calls_named(module, at.inst, "llvm.localrecover"));
    recoveries.filter_map(|at| module.as_global(*at.inst.args().first()?)).collect()
}
