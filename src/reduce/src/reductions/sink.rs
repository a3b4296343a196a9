//! Moves an instruction down into the block of its only use, which may leave its own block empty.

use irvet_ir::{BlockId, Module, Op, Use, Uses};
use rustc_hash::FxHashMap;

use super::instructions::is_anchor;
use crate::edit::{At, defined_functions};
use crate::rules::is_fixed_operand;
use crate::sites::Sites;

pub(super) fn to_use(module: &mut Module, sites: &mut Sites) {
    for function in defined_functions(module) {
        let body = module.body(function);
        let uses = Uses::new(body);
        let positions: FxHashMap<BlockId, usize> = body.blocks().iter().copied().zip(0..).collect();
        let moves: Vec<_> = (At::each_in(module, function).rev())
            .filter_map(|at| {
                let &[Use { user, operand }] = uses.of(at.id) else { return None };
                let user = At::new(module, function, user);
                let applies = positions[&user.block()] > positions[&at.block()]
                    && !matches!(at.inst.op, Op::Phi | Op::Alloca { .. })
                    && !is_anchor(at)
                    && at.inst.bundles().next().is_none()
                    && user.inst.op != Op::Phi
                    && !user.inst.op.is_eh_pad()
                    && !is_fixed_operand(user, operand as usize);
                (applies && sites.take(at.place())).then_some((at.id, user.id))
            })
            .collect();
        for (def, user) in moves {
            let body = module.body_mut(function);
            body.remove_inst(def);
            let (block, index) = body.locate(user);
            body.place_inst(block, index, def);
        }
    }
}
