//! Instructions, and the symbols that they name.

use irvet_ir::attr::{MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{
    Access, Align, Attr, AttrKind, AttrPosition, BlockId, Bundle, Call, Flags, Function, Global,
    GlobalId, GlobalKind, Inst, InstId, Intrinsic, Linkage, MdKind, Op, TailKind, TypeId, Value,
    Variable,
};

use super::{Loan, Writer};
use crate::Feature;

/// The functions that a module only declares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outside {
    /// Returns +1, and never null.
    Make,
    /// Returns +0.
    Get,
    /// Returns +0, perhaps a field of its argument.
    GetFrom,
    Work,
    Use,
    UseTwo,
    /// Takes +1.
    Consume,
    /// Only reads.
    Peek,
    /// Writes only through its argument.
    Fill,
    Condition,
    /// Gives a small number, and touches no memory.
    Choice,
}

impl Outside {
    fn row(self) -> (&'static str, TypeId, usize) {
        match self {
            Self::Make => ("make", TypeId::PTR, 0),
            Self::Get => ("get", TypeId::PTR, 0),
            Self::GetFrom => ("get_from", TypeId::PTR, 1),
            Self::Work => ("work", TypeId::VOID, 0),
            Self::Use => ("use", TypeId::VOID, 1),
            Self::UseTwo => ("use_two", TypeId::VOID, 2),
            Self::Consume => ("consume", TypeId::VOID, 1),
            Self::Peek => ("peek", TypeId::I1, 1),
            Self::Fill => ("fill", TypeId::VOID, 1),
            Self::Condition => ("condition", TypeId::I1, 0),
            Self::Choice => ("choice", TypeId::I32, 0),
        }
    }

    /// `None` for a function that may release anything.
    fn memory(self) -> Option<MemoryEffects> {
        match self {
            Self::Peek => Some(MemoryEffects::everywhere(ModRef::READ)),
            Self::Fill => Some(MemoryEffects::only(MemoryLocation::Argument, ModRef::all())),
            Self::Choice => Some(MemoryEffects::NONE),
            _ => None,
        }
    }
}

impl Writer {
    pub(super) fn emit(&mut self, inst: Inst) -> InstId {
        self.body.append(self.block, inst)
    }

    pub(super) fn compute(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        self.emit(Inst::new(op, ty, operands.iter().copied())).into()
    }

    pub(super) fn null(&self) -> Value {
        self.module.cx.zero(TypeId::PTR).into()
    }

    fn word_align(&self) -> Align {
        self.module.layout.abi_align(TypeId::PTR)
    }

    pub(super) fn load(&mut self, address: Value) -> Value {
        self.compute(Op::Load(Access::plain(self.word_align())), TypeId::PTR, &[address])
    }

    pub(super) fn store(&mut self, value: Value, address: Value) {
        self.compute(Op::Store(Access::plain(self.word_align())), TypeId::VOID, &[value, address]);
    }

    pub(super) fn offset(&mut self, base: Value, bytes: i64) -> Value {
        let bytes = self.module.cx.int(TypeId::I64, bytes).into();
        self.compute(Op::Gep(TypeId::I8), TypeId::PTR, &[base, bytes])
    }

    pub(super) fn stack_slot(&mut self, ty: TypeId) -> Value {
        let slot = Inst::new(Op::Alloca { ty, align: self.word_align() }, TypeId::PTR, []);
        let slot = self.body.create_inst(slot);
        self.body.place_inst(self.body.entry(), 0, slot);
        slot.into()
    }

    pub(super) fn branch(&mut self, condition: Value, then: BlockId, otherwise: BlockId) {
        self.compute(Op::Br, TypeId::VOID, &[condition, then.into(), otherwise.into()]);
    }

    pub(super) fn phi(&mut self, arms: &[(Value, BlockId)]) -> Value {
        let operands = arms.iter().flat_map(|&(value, from)| [value, from.into()]);
        self.emit(Inst::new(Op::Phi, TypeId::PTR, operands)).into()
    }

    fn symbol(
        &mut self,
        name: &'static str,
        make: impl FnOnce(&Self) -> (&str, GlobalKind),
    ) -> GlobalId {
        if let Some(&(_, id)) = self.symbols.iter().find(|(own, _)| *own == name) {
            return id;
        }
        let (prefix, kind) = make(self);
        let full_name = [prefix, name].concat();
        let id = self.module.add(&full_name, Global::new(Linkage::External, kind));
        self.symbols.push((name, id));
        id
    }

    /// A global that holds one pointer.
    pub(super) fn variable(
        &mut self,
        name: &'static str,
        adjust: impl FnOnce(&Self, &mut Variable),
    ) -> Value {
        let id = self.symbol(name, |writer| {
            let mut variable = Variable::new(TypeId::PTR, writer.null().as_const());
            adjust(writer, &mut variable);
            ("", GlobalKind::Variable(variable))
        });
        self.module.address_of(id).into()
    }

    pub(super) fn personality(&mut self) -> GlobalId {
        self.symbol("__objc_personality_v0", |writer| {
            let ty = writer.module.cx.fn_type(TypeId::I32, &[], true);
            ("", GlobalKind::Function(Function::declaration(ty)))
        })
    }

    fn declare_runtime(&mut self, function: Intrinsic, arity: usize) -> GlobalId {
        use Intrinsic::*;
        self.symbol(function.base_name().expect("a known intrinsic"), |writer| {
            let cx = &writer.module.cx;
            let params = &[TypeId::PTR; 2][..arity];
            let ty = match function {
                ObjcClangArcUse | ObjcClangArcNoopUse => cx.fn_type(TypeId::VOID, &[], true),
                ObjcRelease
                | ObjcStoreStrong
                | ObjcAutoreleasePoolPop
                | ObjcCopyWeak
                | ObjcMoveWeak
                | ObjcDestroyWeak => cx.fn_type(TypeId::VOID, params, false),
                _ => cx.fn_type(TypeId::PTR, params, false),
            };
            let attrs = function.attrs(cx, cx.signature(ty));
            ("llvm.", GlobalKind::Function(Function { attrs, ..Function::declaration(ty) }))
        })
    }

    pub(super) fn call_of(&self, callee: GlobalId, fn_ty: TypeId, args: &[Value]) -> Inst {
        let (ret, address) = (self.module.cx.signature(fn_ty).ret, self.module.address_of(callee));
        Inst::call(Call::new(fn_ty, args.len()), ret, address.into(), args)
    }

    pub(super) fn runtime(&mut self, function: Intrinsic, args: &[Value]) -> Value {
        let callee = self.declare_runtime(function, args.len());
        self.emit(self.call_of(callee, self.module.function(callee).ty, args)).into()
    }

    /// A call that has not been placed.
    pub(super) fn outside_call(&mut self, function: Outside, args: &[Value]) -> Inst {
        let (name, ret, arity) = function.row();
        let callee = self.symbol(name, |writer| {
            let cx = &writer.module.cx;
            let mut declaration =
                Function::declaration(cx.fn_type(ret, &[TypeId::PTR; 2][..arity], false));
            if let Some(memory) = function.memory() {
                declaration.attrs.add(cx, AttrPosition::Function, Attr::memory(memory));
                declaration.attrs.add(cx, AttrPosition::Function, AttrKind::NoUnwind);
            }
            if function == Outside::Make && writer.has(Feature::ArcFields) {
                declaration.attrs.add(cx, AttrPosition::Return, AttrKind::NonNull);
            }
            ("", GlobalKind::Function(declaration))
        });
        let mut call = self.call_of(callee, self.module.function(callee).ty, args);
        if let Some(call) =
            call.op.call_mut().filter(|_| ret == TypeId::PTR && self.dice.chance(50))
        {
            call.tail = Some(TailKind::Tail);
        }
        call
    }

    pub(super) fn outside(&mut self, function: Outside, args: &[Value]) -> Value {
        let call = self.outside_call(function, args);
        if function.memory().is_some() {
            return self.emit(call).into();
        }
        let may_unwind = self.sometimes(Feature::Exceptions, 25);
        self.place_call(call, may_unwind)
    }

    /// Places a call that may release anything. If it may unwind, it gets a cleanup.
    pub(super) fn place_call(&mut self, call: Inst, may_unwind: bool) -> Value {
        self.pass_release_point();
        if !may_unwind {
            return self.emit(call).into();
        }
        let normal = self.body.add_block();
        let result = self.invoke_with_cleanup(call, normal);
        self.block = normal;
        result
    }

    pub(super) fn invoke_with_cleanup(&mut self, call: Inst, normal: BlockId) -> Value {
        let (result, exception) = self.invoke(call, normal);
        let scope = self.scope.clone();
        // As in Objective-C, the pools stay open for an outer one to pop.
        self.close_scope(&super::Scope { pools: scope.pools.clone(), ..Default::default() });
        self.compute(Op::Resume, TypeId::VOID, &[exception]);
        (self.scope, self.interface.may_unwind) = (scope, true);
        result
    }

    /// Gives the result and the exception, and goes on in the landing pad.
    pub(super) fn invoke(&mut self, mut call: Inst, normal: BlockId) -> (Value, Value) {
        let pad = self.body.add_block();
        if let Op::Call(mut details) = call.op {
            details.tail = None;
            call.op = Op::Invoke(details);
        }
        call.operands.extend([normal.into(), pad.into()]);
        let result = self.emit(call).into();
        self.block = pad;
        let ty = self.module.cx.struct_type(&[TypeId::PTR, TypeId::I32], false);
        (result, self.emit(Inst::new(Op::LandingPad, ty, []).with_flags(Flags::CLEANUP)).into())
    }

    pub(super) fn attach(&mut self, call: &mut Inst, function: Intrinsic) {
        let callee = self.declare_runtime(function, 1);
        call.operands.push(self.module.address_of(callee).into());
        let tag = self.module.cx.symbol("clang.arc.attachedcall");
        call.op.call_mut().expect("a call").bundles.push(Bundle { tag, len: 1 });
    }

    /// Calls a function that returns its operand, and sometimes goes on with the result.
    pub(super) fn count(&mut self, function: Intrinsic, index: usize) {
        let operand = self.operand(index);
        let result = self.runtime(function, &[operand]);
        if self.sometimes(Feature::ArcCasts, 50) {
            self.scope.pointers[index].twin = Some(result);
        }
    }

    pub(super) fn retain(&mut self, index: usize) {
        self.count(Intrinsic::ObjcRetain, index);
        self.scope.pointers[index].owned += 1;
    }

    pub(super) fn release(&mut self, index: usize) {
        let operand = self.operand(index);
        let call = self.runtime(Intrinsic::ObjcRelease, &[operand]).as_inst().expect("a call");
        if !self.dice.chance(self.precise_percent) {
            let kind = MdKind::new(&self.module.cx, b"clang.imprecise_release");
            self.body[call].metadata.set(kind, self.empty_node);
        }
        self.scope.pointers[index].owned -= 1;
        self.pass_release_point();
    }

    pub(super) fn autorelease(&mut self, index: usize) {
        let is_hand_over = self.sometimes(Feature::ArcInlined, 15);
        let function = if is_hand_over {
            Intrinsic::ObjcAutoreleaseReturnValue
        } else {
            Intrinsic::ObjcAutorelease
        };
        self.count(function, index);
        let is_brief = is_hand_over || !self.scope.pointers[index].has_escaped;
        let loan = if is_brief { Loan::None } else { self.pool_loan() };
        let pointer = &mut self.scope.pointers[index];
        (pointer.owned, pointer.loan) = (pointer.owned - 1, pointer.loan.max(loan));
    }
}
