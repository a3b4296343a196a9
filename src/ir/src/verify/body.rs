//! Blocks, phis, and the dominance of definitions over their uses.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::{Check, Fault, Verifier};
use crate::{
    AttrKind, AttrPosition, BlockId, Body, Cfg, ConstKind, Dominators, Flags, Function, Inst,
    InstId, Op, TypeId, Value,
};

/// A body with what is known of its shape.
pub(super) struct Flow<'m> {
    pub(super) function: &'m Function,
    pub(super) body: &'m Body,
    pub(super) cfg: Cfg,
    dominators: Dominators,
    /// Each instruction's index in its block.
    indices: Vec<u32>,
}

impl Flow<'_> {
    pub(super) fn next(&self, inst: InstId) -> Option<InstId> {
        let block = self.body.block_of(inst)?;
        self.body[block].insts().get(self.indices[inst.index()] as usize + 1).copied()
    }

    /// Whether `definition` has run whenever operand number `operand` of `user` is read.
    #[inline]
    fn dominates(
        &self,
        definition: InstId,
        user: InstId,
        user_block: BlockId,
        operand: usize,
    ) -> bool {
        let body = self.body;
        let Some(home) = body.block_of(definition) else { return false };
        // A phi reads its operand at the end of the predecessor.
        let edge_start = if matches!(body[user].op, Op::Phi) {
            body[user].operands[operand + 1].as_block()
        } else {
            None
        };
        let block = edge_start.unwrap_or(user_block);
        if let Op::Invoke(_) = body[definition].op {
            // The result exists only on the normal edge.
            let normal = body[definition].successors().next().unwrap_or(home);
            return (edge_start, user_block) == (Some(home), normal)
                || self.dominators.edge_dominates(&self.cfg, (home, normal), block);
        }
        if home != block {
            return self.dominators.dominates(home, block);
        }
        edge_start.is_some()
            || self.indices[definition.index()] < self.indices[user.index()]
            || !self.cfg.is_reachable(block)
    }
}

impl<'m> Verifier<'m> {
    pub(super) fn body(&mut self, function: &'m Function, body: &'m Body) -> Check {
        let signature = self.cx.signature(function.ty);
        require!(
            body.params().map(|param| body[param].ty).eq(signature.params.iter().copied()),
            "the body's parameters differ from the function's type"
        );
        require!(!body.blocks().is_empty(), "a definition needs a block");
        let mut indices = vec![0; body.inst_id_bound()];
        let mut flags = Flags::empty();
        for &block in body.blocks() {
            let insts = body[block].insts();
            require!(!insts.is_empty(), "a block is empty");
            for (index, &inst) in insts.iter().enumerate() {
                indices[inst.index()] = index as u32;
                flags |= body[inst].flags;
                self.in_isolation(function, body, insts, index).map_err(|fault| fault.at(inst))?;
            }
        }
        let cfg = Cfg::new(body);
        let flow = Flow { function, body, dominators: Dominators::new(body, &cfg), cfg, indices };
        for &block in body.blocks() {
            for &inst in body[block].insts() {
                self.in_context(&flow, block, inst).map_err(|fault| fault.at(inst))?;
            }
        }
        if flags.contains(Flags::SWIFTERROR) || self.cx.has_seen(AttrKind::SwiftError) {
            self.swift_errors(&flow)?;
        }
        self.exceptions(&flow)
    }

    /// The rules that must hold before the control-flow graph means anything.
    #[inline]
    fn in_isolation(
        &mut self,
        function: &Function,
        body: &Body,
        block: &[InstId],
        index: usize,
    ) -> Check {
        let inst = &body[block[index]];
        require!(
            inst.op.is_terminator() == (index + 1 == block.len()),
            "a block must end with its only terminator"
        );
        require!(
            !matches!(inst.op, Op::Phi)
                || index == 0
                || matches!(body[block[index - 1]].op, Op::Phi),
            "phis must come first in their block"
        );
        for (operand, &value) in inst.operands.iter().enumerate() {
            require!(body.contains(value), "operand {operand} is not in this function");
            match value {
                Value::Const(constant) => {
                    let is_checked_as_call =
                        inst.op.call().is_some() && self.is_call_only(inst, operand, constant);
                    if !is_checked_as_call && self.cx[constant].ty != TypeId::METADATA {
                        self.constant(constant)?;
                    }
                }
                Value::Block(target) if !matches!(inst.op, Op::Phi) => {
                    require!(target != body.entry(), "nothing can branch to the entry block");
                }
                Value::Param(_) => require!(
                    !function.attrs.has(self.cx, AttrPosition::Function, AttrKind::Naked),
                    "a naked function cannot use its parameters"
                ),
                Value::Inst(other) => {
                    require!(body[other].ty != TypeId::VOID, "operand {operand} has no value");
                }
                Value::Block(_) => {}
            }
        }
        self.typing(body, inst)
    }

    /// Whether a call's operand is one where an intrinsic or inline assembly may stand.
    fn is_call_only(&self, call: &Inst, operand: usize, constant: crate::ConstId) -> bool {
        match self.cx[constant].kind {
            ConstKind::InlineAsm(_) => operand == 0,
            ConstKind::Global(global) if self.address(global, self.cx[constant].ty).is_ok() => {
                operand == 0
                    || operand > call.args().len()
                        && call.bundles().any(|(tag, _)| self.cx[tag] == "clang.arc.attachedcall")
            }
            _ => false,
        }
    }

    #[inline]
    fn in_context(&mut self, flow: &Flow<'m>, block: BlockId, id: InstId) -> Check {
        let (body, inst) = (flow.body, &flow.body[id]);
        for (operand, &value) in inst.operands.iter().enumerate() {
            if let Value::Inst(definition) = value
                && !flow.dominates(definition, id, block, operand)
                && !self.is_wrapped_as_metadata(inst, operand)
            {
                return Err(format!(
                    "operand {operand} is used where its definition may not have run"
                )
                .into());
            }
        }
        match &inst.op {
            Op::Phi => phi(flow, block, inst)?,
            Op::Ret => {
                let returned = inst
                    .operands
                    .first()
                    .map_or(TypeId::VOID, |&value| body.type_of(self.cx, value));
                self.require_type(
                    "what is returned",
                    returned,
                    self.cx.signature(flow.function.ty).ret,
                )?;
            }
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => self.call(flow, id, call)?,
            &Op::Alloca { ty, .. } => {
                require!(
                    !inst.flags.contains(Flags::SWIFTERROR)
                        || self.cx[ty].is_ptr() && inst.operands.is_empty(),
                    "a `swifterror` slot holds one pointer"
                );
                let is_amd_gpu =
                    self.module.triple.is_some_and(|triple| self.cx[triple].starts_with(b"amdgcn"));
                require!(
                    !is_amd_gpu || self.cx[inst.ty].addr_space() == Some(crate::AddrSpace(5)),
                    "this target's stack is in address space 5"
                );
            }
            _ => {}
        }
        inst.metadata.iter().try_for_each(|(kind, node)| self.attachment(body, inst, kind, node))
    }

    fn is_wrapped_as_metadata(&self, inst: &Inst, operand: usize) -> bool {
        let param = |call: &crate::Call| {
            self.cx.signature(call.fn_ty).params.get(operand.checked_sub(1)?).copied()
        };
        inst.op.call().and_then(param) == Some(TypeId::METADATA)
    }
}

fn phi(flow: &Flow, block: BlockId, phi: &Inst) -> Result<(), Fault> {
    let mut entries: SmallVec<[(Value, BlockId); 4]> = phi.incoming().collect();
    let mut predecessors = SmallVec::<[BlockId; 4]>::from_slice(flow.cfg.predecessors(block));
    entries.sort_unstable_by_key(|&(_, from)| from);
    predecessors.sort_unstable();
    require!(
        entries.iter().map(|&(_, from)| from).eq(predecessors),
        "a phi needs one entry for each edge into its block"
    );
    require!(
        entries.windows(2).all(|pair| pair[0].1 != pair[1].1 || pair[0].0 == pair[1].0),
        "a phi has different values for one predecessor"
    );
    Ok(())
}
