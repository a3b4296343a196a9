//! Removes aliases and ifuncs.

use irvet_ir::{GlobalKind, Module};

use crate::mend::make_declaration;
use crate::sites::Sites;

/// The uses of an alias name its target instead.
pub(super) fn aliases(module: &mut Module, sites: &mut Sites) {
    for id in module.global_ids() {
        if let GlobalKind::Alias(alias) = &module[id].kind
            && sites.take(id)
        {
            let (address, target) = (module.address_of(id), alias.target);
            // `dso_local_equivalent`, `llvm.used` and their like take only a plain name.
            if module.cx[target].as_global().is_some() {
                module.replace_constants(|constant| (constant == address).then_some(target));
                module.remove(id);
            } else {
                make_declaration(module, id);
            }
        }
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
