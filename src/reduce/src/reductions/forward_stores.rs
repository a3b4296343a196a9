//! Replaces a load by the value that was last stored to its address, or that a variable starts with.
//!
//! Nothing here asks what else may have written there: the test decides.

use irvet_ir::{Cfg, Dominators, InstId, Module, Op, TypeId, Value};
use rustc_hash::FxHashMap;

use crate::edit::{At, defined_functions, substitute};
use crate::rules::{fixed_values, is_free_to_use};
use crate::sites::Sites;

pub(super) fn loads(module: &mut Module, sites: &mut Sites) {
    for function in defined_functions(module) {
        let body = module.body(function);
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(body, &cfg);
        let fixed = fixed_values(module, function);
        let mut stores: FxHashMap<(Value, TypeId), Vec<At>> = FxHashMap::default();
        let mut replaced: Vec<(InstId, Value)> = Vec::new();
        for &id in cfg.reverse_postorder().iter().flat_map(|&block| body[block].insts()) {
            let at = At::new(module, function, id);
            match (&at.inst.op, &at.inst.operands[..]) {
                (Op::Store(_), &[value, address]) if is_free_to_use(at, value) => {
                    stores.entry((address, at.type_of(value))).or_default().push(at);
                }
                (Op::Load(_), &[address]) if !fixed.contains(&id.into()) => {
                    let earlier = stores.get(&(address, at.inst.ty)).into_iter().flatten();
                    let store =
                        earlier.rev().find(|store| dominators.dominates(store.block(), at.block()));
                    let value = store
                        .map(|store| store.inst.operands[0])
                        .or_else(|| initial_value(at, address));
                    replaced.extend(
                        value
                            .filter(|&value| sites.take((at.place(), value)))
                            .map(|value| (id, value)),
                    );
                }
                _ => {}
            }
        }
        if !replaced.is_empty() {
            substitute(module.body_mut(function), replaced);
        }
    }
}

/// The part of a variable's initializer that a load from its start reads.
fn initial_value(load: At, address: Value) -> Option<Value> {
    let cx = load.cx();
    let init = load.module[load.module.as_global(address)?].as_variable()?.init;
    let mut leading = std::iter::successors(init, |&outer| cx.const_element(outer, 0));
    leading.find(|&part| cx[part].ty == load.inst.ty).map(Value::from)
}
