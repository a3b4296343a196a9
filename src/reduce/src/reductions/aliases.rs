//! Removes aliases and ifuncs.

use irvet_ir::{GlobalKind, Module};

use rustc_hash::FxHashMap;

use crate::mend::make_declaration;
use crate::sites::Sites;

/// The uses of an alias name its target instead. An alias of a part of a global, or of another
/// alias, becomes a declaration: `dso_local_equivalent` and `llvm.used` take only a plain name.
pub(super) fn aliases(module: &mut Module, sites: &mut Sites) {
    let before = module.clone();
    let mut targets = FxHashMap::default();
    for (id, global) in before.globals() {
        if let GlobalKind::Alias(alias) = &global.kind
            && sites.take(id)
        {
            match before.cx[alias.target].as_global().map(|target| &before[target].kind) {
                None | Some(GlobalKind::Alias(_)) => make_declaration(module, id),
                Some(_) => {
                    targets.insert(before.address_of(id), alias.target);
                    module.remove(id);
                }
            }
        }
    }
    if !targets.is_empty() {
        module.replace_constants(|constant| targets.get(&constant).copied());
    }
}

/// An ifunc becomes the declaration of a function.
pub(super) fn ifuncs(module: &mut Module, sites: &mut Sites) {
    for id in module.global_ids() {
        if matches!(module[id].kind, GlobalKind::IFunc(_)) && sites.take(id) {
            make_declaration(module, id);
        }
    }
}
