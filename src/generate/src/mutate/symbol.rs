//! Changes which functions there are, and who may see them.

use irvet_ir::{
    Body, Call, Function, Global, GlobalId, GlobalKind, Inst, Linkage, MdKind, Op, TailKind,
    TypeId, Value,
};

use super::instruction::is_ordinary;
use crate::Feature;
use crate::build::Generator;

impl Generator {
    /// Of `function`, or of a global that it names.
    pub(super) fn change_linkage(&mut self, function: GlobalId) -> Option<()> {
        let named = self.module[function].constants().filter_map(|id| self.cx[id].as_global());
        let defined: Vec<GlobalId> =
            named.chain([function]).filter(|&id| !self.module[id].is_declaration()).collect();
        let (id, linkage) = (self.dice.pick(&defined), self.linkage(65));
        let global = &mut self.module[id];
        // An alias has rules for its target, which a check of the target alone would not see.
        if global.linkage == linkage
            || linkage == Linkage::AvailableExternally
            || global.comdat.is_some()
        {
            return None;
        }
        (global.linkage, global.visibility, global.dll_storage) = (linkage, None, None);
        // No run would reach a local function that nothing calls.
        if id == function && linkage.is_local() { self.add_caller(function) } else { Some(()) }
    }

    /// A copy of `function` that differs in one claim or not at all, and behaves like it. With
    /// `may_differ` it may instead differ in any one place.
    pub(crate) fn twin(&mut self, function: GlobalId, may_differ: bool) -> Option<GlobalId> {
        let original = &self.module[function];
        // A subprogram and a `blockaddress` each belong to one function.
        let has_own_blocks = original
            .body()?
            .insts()
            .any(|(_, inst)| matches!(inst.op, Op::IndirectBr | Op::CallBr(_)));
        if has_own_blocks || original.metadata.get(MdKind::Dbg).is_some() {
            return None;
        }
        // What follows a `musttail` call is fixed.
        let is_must_tail =
            |inst: &Inst| inst.op.call().is_some_and(|call| call.tail == Some(TailKind::MustTail));
        let may_differ =
            may_differ && !original.body()?.insts().any(|(_, inst)| is_must_tail(inst));
        let mut twin = original.clone();
        twin.comdat = None;
        if !twin.linkage.is_local() && self.dice.chance(40) {
            (twin.linkage, twin.visibility, twin.dll_storage) = (self.linkage(50), None, None);
        }
        // Of two equal functions, LLVM keeps the one whose name sorts first.
        let prefix = self.dice.pick(&["h", "e"]);
        let twin = self.module.add(&self.fresh_name(prefix), twin);
        match self.dice.below(if may_differ { 8 } else { 4 }) {
            0 => None,
            1..=3 => self.drop_claim(twin),
            4 => self.change_operation(twin),
            5 => self.swap_operands(twin),
            _ => self.replace_operand(twin),
        };
        Some(twin)
    }

    pub(super) fn duplicate(&mut self, function: GlobalId) -> Option<()> {
        let twin = self.twin(function, true)?;
        if self.module[twin].linkage.is_local() || self.sometimes(Feature::Calls, 30) {
            self.add_caller(twin)?;
        }
        Some(())
    }

    /// Moves one instruction into a new function, so that its operands cross a call.
    pub(super) fn outline(&mut self, function: GlobalId) -> Option<()> {
        let can_move = |inst: &Inst| {
            is_ordinary(inst)
                && !matches!(inst.op, Op::Alloca { .. } | Op::VaArg)
                && inst.op.call().is_none_or(|call| call.tail.is_none() && call.bundles.is_empty())
                && inst.metadata.is_empty()
        };
        let inst = self.some_inst(function, can_move)?;
        let body = self.module.body(function);
        let mut moved = body[inst].clone();
        let is_passed = |index: usize, value: Value| {
            value.as_const().is_none() || index == 0 && moved.op.access().is_some()
        };
        let passed: Vec<usize> =
            (0..moved.operands.len()).filter(|&i| is_passed(i, moved.operands[i])).collect();
        let args: Vec<Value> = passed.iter().map(|&index| moved.operands[index]).collect();
        let types: Vec<TypeId> = args.iter().map(|&arg| body.type_of(&self.cx, arg)).collect();

        let (result, mut outlined) = (moved.ty, Body::new(&types));
        passed
            .iter()
            .zip(outlined.params())
            .for_each(|(&index, param)| moved.operands[index] = param.into());
        let block = outlined.add_block();
        let value = outlined.append(block, moved);
        outlined.append(block, Inst::ret((result != TypeId::VOID).then_some(value.into())));
        let ty = self.cx.fn_type(result, &types, false);
        let kind =
            GlobalKind::Function(Function { body: Some(outlined), ..Function::declaration(ty) });
        let global = Global::new(self.linkage(70), kind);
        let callee = self.module.add(&self.fresh_name("f"), global);
        let call = Inst::call(
            Call::new(ty, args.len()),
            result,
            self.module.address_of(callee).into(),
            &args,
        );
        self.module.body_mut(function)[inst] = call;
        Some(())
    }
}
