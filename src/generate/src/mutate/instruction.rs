//! Changes one instruction, or its place.

use irvet_ir::{
    Atomicity, BinOp, Body, Cfg, Dominators, Flags, FloatPred, GlobalId, Inst, InstId, IntPred, Op,
    Ordering, TypeId, Value,
};

use crate::Feature;
use crate::build::Generator;
use crate::model::Facts;

/// The parameters and instructions that `inst` may use.
pub(super) fn values_before(body: &Body, inst: InstId) -> Vec<Value> {
    let dominators = Dominators::new(body, &Cfg::new(body));
    let (block, index) = body.locate(inst);
    let above =
        std::iter::successors(dominators.immediate(block), |&block| dominators.immediate(block));
    let earlier = above.flat_map(|block| body[block].insts()).chain(&body[block].insts()[..index]);
    // The result of an `invoke` exists on only one of its edges.
    let results =
        earlier.filter(|&&inst| body[inst].ty != TypeId::VOID && !body[inst].op.is_terminator());
    body.params().map(Value::from).chain(results.map(|&inst| inst.into())).collect()
}

/// Whether the instruction can be moved or copied within its block.
pub(super) fn is_ordinary(inst: &Inst) -> bool {
    !inst.op.is_terminator()
        && !inst.op.is_eh_pad()
        && inst.op != Op::Phi
        && inst.ty != TypeId::TOKEN
}

/// The operands that may be any value of their type.
fn free_operands(inst: &Inst) -> std::ops::Range<usize> {
    match &inst.op {
        Op::Call(call) | Op::Invoke(call) => 1..1 + call.arg_count as usize,
        Op::Br if inst.operands.len() == 1 => 0..0,
        Op::Br | Op::Switch => 0..1,
        Op::Gep(_) | Op::ShuffleVector => 0..inst.operands.len().min(2),
        _ if inst.op == Op::Ret || is_ordinary(inst) => 0..inst.operands.len(),
        _ => 0..0,
    }
}

impl Generator {
    pub(super) fn replace_operand(&mut self, function: GlobalId) -> Option<()> {
        let inst = self.some_inst(function, |inst| !free_operands(inst).is_empty())?;
        let (body, cx) = (self.module.body(function), &self.cx);
        let free = free_operands(&body[inst]);
        let index = free.start + self.dice.below(free.len());
        let old = body[inst].operands[index];
        let ty = body.type_of(cx, old);
        let variables = self.module.globals().filter(|(id, global)| {
            global.as_variable().is_some() && !self.module.name(*id).starts_with(b"llvm.")
        });
        let mut others = values_before(body, inst);
        others.extend(variables.map(|(id, _)| Value::from(self.module.address_of(id))));
        others.retain(|&other| other != old && body.type_of(cx, other) == ty);
        let new = match self.dice.try_pick(&others) {
            Some(other) if !self.dice.chance(if ty == TypeId::PTR { 8 } else { 35 }) => other,
            _ if ty == TypeId::PTR && self.has(Feature::Null) => self.cx.zero(ty).into(),
            _ if self.can_generate(ty) => {
                self.constant(Facts::any(&self.cx, ty).suspect_if(true)).value
            }
            _ => return None,
        };
        (new != old).then(|| self.module.body_mut(function)[inst].operands[index] = new)
    }

    pub(super) fn swap_operands(&mut self, function: GlobalId) -> Option<()> {
        let inst = self.some_inst(function, |inst| free_operands(inst).len() > 1)?;
        let body = self.module.body_mut(function);
        let free = free_operands(&body[inst]);
        let first = free.start + self.dice.below(free.len() - 1);
        let second = self.dice.between(first + 1, free.end - 1);
        let [a, b] = [first, second].map(|index| body[inst].operands[index]);
        (a != b && body.type_of(&self.cx, a) == body.type_of(&self.cx, b))
            .then(|| body[inst].operands.swap(first, second))
    }

    pub(super) fn change_operation(&mut self, function: GlobalId) -> Option<()> {
        let (may_be_volatile, may_be_atomic) =
            (self.has(Feature::Volatile), self.has(Feature::Atomics));
        let inst = self.some_inst(function, |inst| match inst.op {
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => true,
            Op::Load(_) | Op::Store(_) => may_be_volatile || may_be_atomic,
            _ => false,
        })?;
        let body = self.module.body(function);
        let accessed = body.accessed_type(&self.cx, &body[inst]).zip(body[inst].op.access());
        let suits_atomics = accessed.is_some_and(|(ty, access)| {
            matches!(ty, TypeId::I8 | TypeId::I16 | TypeId::I32 | TypeId::I64 | TypeId::PTR)
                && access.align.bytes() >= self.module.layout.store_size(ty)
        });
        let (inst, dice) = (&mut self.module.body_mut(function)[inst], &mut self.dice);
        let before = (inst.op.clone(), inst.flags);
        match &mut inst.op {
            Op::Binary(op) => {
                let is_alike = |other: &BinOp| other.is_float() == op.is_float();
                *op = dice.pick(&BinOp::ALL.iter().copied().filter(is_alike).collect::<Vec<_>>());
                inst.flags &= Flags::FAST;
            }
            Op::ICmp(predicate) => *predicate = dice.pick(IntPred::ALL),
            Op::FCmp(predicate) => *predicate = dice.pick(FloatPred::ALL),
            _ if may_be_volatile && (!may_be_atomic || dice.chance(50)) => {
                inst.flags ^= Flags::VOLATILE
            }
            _ if !suits_atomics => return None,
            op => {
                let ordering =
                    dice.pick(&[Ordering::Unordered, Ordering::Monotonic, Ordering::SeqCst]);
                let atomic = &mut op.access_mut()?.atomic;
                *atomic = atomic.is_none().then_some(Atomicity { ordering, scope: None });
            }
        }
        (before != (inst.op.clone(), inst.flags)).then_some(())
    }

    pub(super) fn remove_instruction(&mut self, function: GlobalId) -> Option<()> {
        let inst = self.some_inst(function, |inst| is_ordinary(inst) && inst.ty == TypeId::VOID)?;
        self.module.body_mut(function).remove_inst(inst);
        Some(())
    }

    /// Repeats an access or call later in its block.
    pub(super) fn repeat_instruction(&mut self, function: GlobalId) -> Option<()> {
        let has_effect = |inst: &Inst| inst.op.access().is_some() || inst.op.call().is_some();
        let inst = self.some_inst(function, |inst| is_ordinary(inst) && has_effect(inst))?;
        let body = self.module.body_mut(function);
        let (block, index) = body.locate(inst);
        let anchor = self.dice.pick(&body[block].insts()[index + 1..]);
        body.insert_before(anchor, body[inst].clone());
        Some(())
    }

    /// Moves an instruction down its block, as far as its first use at most.
    pub(super) fn sink_instruction(&mut self, function: GlobalId) -> Option<()> {
        let inst = self.some_inst(function, is_ordinary)?;
        let body = self.module.body_mut(function);
        let (block, index) = body.locate(inst);
        let passable = |&&later: &&InstId| {
            is_ordinary(&body[later]) && !body[later].operands.contains(&inst.into())
        };
        let room = body[block].insts()[index + 1..].iter().take_while(passable).count();
        let distance = (room > 0).then(|| self.dice.between(1, room))?;
        body.remove_inst(inst);
        body.place_inst(block, index + distance, inst);
        Some(())
    }
}
