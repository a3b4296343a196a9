//! What refers to what, directly or through others.

use std::hash::Hash;

use irvet_ir::{GlobalId, Module};
use rustc_hash::{FxHashMap, FxHashSet};

/// How often each global is named; those that never are have no entry.
pub(crate) fn use_counts(module: &Module) -> FxHashMap<GlobalId, usize> {
    let mut counts = FxHashMap::default();
    for named in module.globals().flat_map(|(_, global)| global.mentions(&module.cx)) {
        *counts.entry(named).or_default() += 1;
    }
    counts
}

/// `roots`, and the globals that they name directly or through others.
pub(crate) fn reachable_globals(
    module: &Module,
    roots: impl IntoIterator<Item = GlobalId>,
) -> FxHashSet<GlobalId> {
    closure(roots, |id| {
        module.get(id).map(|global| global.mentions(&module.cx)).unwrap_or_default()
    })
}

/// `roots`, and all that `next` leads to from them.
pub(crate) fn closure<T: Copy + Eq + Hash, N: IntoIterator<Item = T>>(
    roots: impl IntoIterator<Item = T>,
    next: impl Fn(T) -> N,
) -> FxHashSet<T> {
    let (mut open, mut found) = (Vec::from_iter(roots), FxHashSet::default());
    while let Some(item) = open.pop() {
        if found.insert(item) {
            open.extend(next(item));
        }
    }
    found
}
