//! Deleting the internal functions that nothing names any more.

use irvet_ir::{Global, GlobalId, Module};
use rustc_hash::FxHashMap;

fn is_optional(global: &Global) -> bool {
    global.linkage.is_local() && global.comdat.is_none() && global.body().is_some()
}

/// Returns how many went.
pub(super) fn remove(module: &mut Module) -> usize {
    if !module.globals().any(|(_, global)| is_optional(global)) {
        return 0;
    }
    let names = module.survey(|global| global.mentions(&module.cx));
    let (mut unnamed, mut pending) = (FxHashMap::default(), Vec::<GlobalId>::new());
    for (id, named) in names {
        match is_optional(&module[id]) {
            true => drop(unnamed.insert(id, named)),
            false => pending.extend(named),
        }
    }
    while let Some(id) = pending.pop() {
        pending.extend(unnamed.remove(&id).into_iter().flatten());
    }
    unnamed.into_keys().map(|id| module.remove(id)).count()
}
