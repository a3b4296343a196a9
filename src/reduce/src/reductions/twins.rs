//! Removes an instruction from all functions of one shape at once. A pass that merges functions or
//! outlines what they share has nothing to do once they differ.

use std::mem::discriminant;

use indexmap::IndexMap;
use irvet_ir::{GlobalId, Module};
use rustc_hash::FxHashSet;

use super::instructions::{is_anchor, remove_where};
use crate::edit::At;
use crate::sites::Sites;

pub(super) fn instructions(module: &mut Module, sites: &mut Sites) {
    let mut by_shape: IndexMap<Vec<_>, Vec<GlobalId>> = IndexMap::new();
    for (function, body) in module.bodies() {
        let shape = body.insts().map(|(_, inst)| (discriminant(&inst.op), inst.ty));
        by_shape.entry(shape.collect()).or_default().push(function);
    }
    let mut chosen = FxHashSet::default();
    for twins in by_shape.values().filter(|functions| functions.len() > 1) {
        let last_first = |function| At::each_in(module, function).rev();
        let is_taken: Vec<bool> =
            last_first(twins[0]).map(|at| !is_anchor(at) && sites.take(at.place())).collect();
        for &twin in twins {
            let taken = last_first(twin).zip(&is_taken).filter(|(_, is_taken)| **is_taken);
            chosen.extend(taken.map(|(at, _)| at.place()));
        }
    }
    if !chosen.is_empty() {
        remove_where(module, |at| chosen.contains(&at.place()));
    }
}
