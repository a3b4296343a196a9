//! Replaces an instruction by one of its own operands, which shortens a chain of values.

use irvet_ir::{Cfg, Dominators, InstId, Module, Op, Value};
use rustc_hash::FxHashSet;

use super::instructions::is_anchor;
use crate::edit::{At, defined_functions, substitute};
use crate::rules::{fixed_values, is_free_to_use};
use crate::sites::Sites;

pub(super) fn to_operand(module: &mut Module, sites: &mut Sites) {
    for function in defined_functions(module) {
        let body = module.body(function);
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(body, &cfg);
        let fixed = fixed_values(module, function);
        let used: FxHashSet<Value> =
            body.insts().flat_map(|(_, inst)| inst.operands.iter().copied()).collect();
        let mut replaced: Vec<(InstId, Value)> = Vec::new();
        for at in At::each_in(module, function).rev() {
            let result = Value::from(at.id);
            if !used.contains(&result)
                || fixed.contains(&result)
                || is_anchor(at)
                || !cfg.is_reachable(at.block())
            {
                continue;
            }
            // A phi's operand is known only at the end of a predecessor, an invoke's on one edge.
            let is_available =
                |value: Value| match value.as_inst().map(|def| At::new(module, function, def)) {
                    Some(def) if at.inst.op == Op::Phi => {
                        def.block() != at.block()
                            && !def.inst.op.is_terminator()
                            && dominators.dominates(def.block(), at.block())
                    }
                    _ => true,
                };
            let inputs = &at.inst.operands[at.inst.op.call().is_some().into()..];
            let mut fitting = inputs.iter().copied().filter(|&input| {
                at.type_of(input) == at.inst.ty && is_free_to_use(at, input) && is_available(input)
            });
            replaced.extend(
                fitting.find(|&input| sites.take((at.place(), input))).map(|input| (at.id, input)),
            );
        }
        if !replaced.is_empty() {
            substitute(module.body_mut(function), replaced);
        }
    }
}
