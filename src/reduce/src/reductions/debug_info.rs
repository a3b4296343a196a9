//! Strips debug info, or cuts it down where the test needs some.

use irvet_ir::{Global, MdField, MdId, MdKind, MdNode, MdShape, MdValue, Module};
use rustc_hash::FxHashSet;

use crate::edit::defined_functions;
use crate::nodes::{attached_nodes, closure, reachable_nodes};
use crate::sites::Sites;

pub(super) const UNITS: &str = "llvm.dbg.cu";

pub(super) fn strip_module(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    if module.metadata().named(&cx, UNITS).is_empty() || !sites.take(()) {
        return;
    }
    for id in module.global_ids() {
        if has_debug_info(&module[id]) {
            strip(&mut module[id]);
        }
    }
    let in_use = nodes_in_use(module);
    module.metadata_mut().named.retain_mut(|(name, nodes)| {
        nodes.retain(|node| cx[*name] != UNITS || in_use.contains(node));
        cx[*name] != UNITS || !nodes.is_empty()
    });
}

/// The nodes that are reached other than through the list of compile units. A unit among them must
/// stay in that list.
pub(super) fn nodes_in_use(module: &Module) -> FxHashSet<MdId> {
    let lists = module.metadata().named.iter().filter(|(name, _)| module.cx[*name] != UNITS);
    let named = lists.flat_map(|(_, nodes)| nodes.iter().copied());
    closure(module, attached_nodes(module).chain(named)).into_iter().collect()
}

pub(super) fn strip_functions(module: &mut Module, sites: &mut Sites) {
    for id in module.global_ids() {
        if has_debug_info(&module[id]) && sites.take(id) {
            strip(&mut module[id]);
        }
    }
}

fn has_debug_info(global: &Global) -> bool {
    global.metadata.get(MdKind::Dbg).is_some()
        || global.body().is_some_and(|body| {
            !body.debug_records.is_empty()
                || body.insts().any(|(_, inst)| inst.metadata.get(MdKind::Dbg).is_some())
        })
}

fn strip(global: &mut Global) {
    global.metadata.remove(MdKind::Dbg);
    if let Some(body) = global.as_function_mut().and_then(|function| function.body.as_mut()) {
        body.debug_records.clear();
        body.insts_mut().for_each(|(_, inst)| inst.metadata.retain(|kind, _| !is_debug_kind(kind)));
    }
}

/// Whether attachments of `kind` belong to one function's debug info. A loop's lists locations.
pub(super) fn is_debug_kind(kind: MdKind) -> bool {
    matches!(kind, MdKind::Dbg | MdKind::AssignId | MdKind::Loop)
}

pub(super) fn records(module: &mut Module, sites: &mut Sites) {
    for function in defined_functions(module) {
        let body = module.body(function);
        let mut changes = Vec::new();
        for id in body.inst_ids() {
            let Some(old) = body.debug_records.get(&id) else { continue };
            let kept =
                old.iter().enumerate().filter(|&(index, _)| !sites.take((function, id, index)));
            let kept: Vec<_> = kept.map(|(_, record)| record.clone()).collect();
            if kept.len() < old.len() {
                changes.push((id, kept));
            }
        }
        for (id, kept) in changes {
            let records = &mut module.body_mut(function).debug_records;
            if kept.is_empty() {
                records.remove(&id)
            } else {
                records.insert(id, kept)
            };
        }
    }
}

/// The fields that hold a list, any entry of which may be left out.
const LISTS: [&str; 10] = [
    "enums",
    "retainedTypes",
    "globals",
    "imports",
    "macros",
    "retainedNodes",
    "elements",
    "templateParams",
    "thrownTypes",
    "annotations",
];

/// Drops the lists of debug-info nodes, and the entries of those that must stay.
pub(super) fn fields(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    let mut changes: Vec<(MdId, MdShape)> = Vec::new();
    let mut lists = Vec::new();
    for id in reachable_nodes(module) {
        let node = &module[id];
        let MdShape::Specialized { name, fields } = &node.shape else { continue };
        // The elements of a vector or an array are its bounds.
        let is_sequence = matches!(node.field(&cx, "tag"), Some(MdValue::Word(tag)) if cx[tag] == "DW_TAG_array_type");
        let is_list = |field: &MdField| {
            !is_sequence && field.name.is_some_and(|own| LISTS.iter().any(|&list| cx[own] == list))
        };
        let kept: Box<[MdField]> = fields
            .iter()
            .filter(|field| !is_list(field) || !sites.take((id, field.name)))
            .copied()
            .collect();
        lists.extend(
            kept.iter().filter(|field| is_list(field)).filter_map(|field| field.value.as_node()),
        );
        // A subroutine type must have its list, but it may be empty.
        lists.extend(node.field(&cx, "types").and_then(MdValue::as_node));
        if kept.len() < fields.len() {
            changes.push((id, MdShape::Specialized { name: *name, fields: kept }));
        }
    }
    for list in lists {
        let old = module[list].elements();
        let kept = MdNode::tuple(old.iter().copied().filter(|&entry| !sites.take((list, entry))));
        if kept.elements().len() < old.len() {
            changes.push((list, kept.shape));
        }
    }
    for (id, shape) in changes {
        module.metadata_mut().nodes[id].shape = shape;
    }
}
