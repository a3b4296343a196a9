//! Deleting the internal functions that nothing names any more.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use irvet_ir::{Global, Module};

use crate::threads::Threads;

fn is_optional(global: &Global) -> bool {
    global.linkage.is_local() && global.comdat.is_none() && global.body().is_some()
}

/// Returns how many went.
pub(super) fn remove(module: &mut Module, threads: Threads) -> usize {
    let (optional, mut pending): (Vec<_>, Vec<_>) =
        module.global_ids().into_iter().partition(|&id| is_optional(&module[id]));
    if optional.is_empty() {
        return 0;
    }
    let mut kept = FixedBitSet::with_capacity(module.global_id_bound());
    kept.extend(pending.iter().map(|id| id.index()));
    while !pending.is_empty() {
        let named = threads.map(&pending, |&id| {
            let mut named = Vec::new();
            for constant in module[id].constants() {
                module.cx.walk_constant(constant, &mut |_, part| {
                    named.extend(part.named_global().filter(|to| !kept.contains(to.index())));
                });
            }
            named
        });
        pending = named.into_iter().flatten().filter(|id| !kept.put(id.index())).collect();
    }
    optional.into_iter().filter(|id| !kept.contains(id.index())).map(|id| module.remove(id)).count()
}
