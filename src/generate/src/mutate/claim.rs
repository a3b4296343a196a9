//! Adds and removes attributes, flags and metadata.

use irvet_ir::attr::{Captures, MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{
    Align, Attr, AttrKind, AttrList, AttrPosition, BinOp, CastOp, ConstKind, Dialect, Flags,
    GlobalId, InstId, MdKind, Op, TailKind, TypeId, Value,
};

use crate::Feature;
use crate::build::Generator;

/// A promise that a function makes, and would be no less defined without.
#[derive(Clone, Copy)]
enum Claim {
    /// On a call, or else on the function itself.
    Attr(Option<InstId>, AttrPosition, AttrKind),
    Flag(InstId, Flags),
    /// The flags of the constant expression that is the given operand.
    OperandFlags(InstId, usize),
    Metadata(InstId, MdKind),
    /// More than the given one, which is the least that the access may have.
    Alignment(InstId, Align),
    Tail(InstId),
}

/// The flags that `op` can take, each of which may make poison.
fn poison_flags(op: &Op, dialect: Dialect) -> Flags {
    use BinOp::*;
    match op {
        Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NSW | Flags::NUW,
        Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Op::Binary(Or) => Flags::DISJOINT,
        Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::FNeg | Op::FCmp(_) => {
            Flags::NNAN | Flags::NINF
        }
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
        Op::ICmp(_) if dialect >= Dialect::LLVM_20 => Flags::SAMESIGN,
        Op::Gep(_) => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        _ => Flags::empty(),
    }
}

impl Generator {
    fn claims(&self, function: GlobalId) -> Vec<Claim> {
        let mut claims = Vec::new();
        let of_list = |claims: &mut Vec<Claim>, call, list: &AttrList| {
            for (position, set) in list.iter() {
                let set = &self.cx[set];
                // With a type attribute, `align` is part of how the value is passed.
                let is_typed = set.has(AttrKind::ByVal) || set.has(AttrKind::ByRef);
                let is_needed = |kind: AttrKind| {
                    kind.is_abi()
                        || matches!(kind, AttrKind::NoInline | AttrKind::String | AttrKind::Unknown)
                        || kind == AttrKind::Align && is_typed
                };
                let optional = set.iter().filter(|attr| !is_needed(attr.kind));
                claims.extend(optional.map(|attr| Claim::Attr(call, position, attr.kind)));
            }
        };
        of_list(&mut claims, None, &self.module.function(function).attrs);
        let body = self.module.body(function);
        for (id, inst) in body.insts() {
            let flags = inst.flags & (poison_flags(&inst.op, self.module.dialect) | Flags::FAST);
            claims.extend(flags.iter().map(|flag| Claim::Flag(id, flag)));
            let has_flags = |operand: &Value| {
                operand.as_const().is_some_and(|id| matches!(&self.cx[id].kind, ConstKind::Expr(expr) if !expr.flags.is_empty()))
            };
            claims.extend(
                inst.operands
                    .iter()
                    .position(has_flags)
                    .map(|index| Claim::OperandFlags(id, index)),
            );
            let attached = inst.metadata.iter().filter(|&(kind, _)| kind != MdKind::Dbg);
            claims.extend(attached.map(|(kind, _)| Claim::Metadata(id, kind)));
            if let Some((access, ty)) = inst.op.access().zip(body.accessed_type(&self.cx, inst)) {
                let size = access.atomic.map_or(1, |_| self.module.layout.store_size(ty));
                let least = Align::of_offset(size);
                claims.extend((access.align > least).then_some(Claim::Alignment(id, least)));
            }
            if let Some(call) = inst.op.call() {
                of_list(&mut claims, Some(id), &call.attrs);
                claims.extend((call.tail == Some(TailKind::Tail)).then_some(Claim::Tail(id)));
            }
        }
        claims
    }

    fn attrs_mut(&mut self, function: GlobalId, call: Option<InstId>) -> Option<&mut AttrList> {
        match call {
            Some(call) => Some(&mut self.module.body_mut(function)[call].op.call_mut()?.attrs),
            None => Some(&mut self.module.function_mut(function).attrs),
        }
    }

    /// Whatever run was defined before stays so, with the same outcome.
    pub(super) fn drop_claim(&mut self, function: GlobalId) -> Option<()> {
        let (mut claims, cx) = (self.claims(function), self.cx.clone());
        // Each kind of claim has the same chance, however few of it there are.
        let mut kinds: Vec<_> = Vec::new();
        for kind in claims.iter().map(std::mem::discriminant) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        let kind = self.dice.try_pick(&kinds)?;
        claims.retain(|claim| std::mem::discriminant(claim) == kind);
        match self.dice.pick(&claims) {
            Claim::Attr(call, position, kind) => {
                self.attrs_mut(function, call)?.remove(&cx, position, kind)
            }
            Claim::Flag(inst, flag) => self.module.body_mut(function)[inst].flags -= flag,
            Claim::OperandFlags(inst, index) => {
                let operand = &mut self.module.body_mut(function)[inst].operands[index];
                let mut constant = cx[operand.as_const()?].clone();
                if let ConstKind::Expr(expr) = &mut constant.kind {
                    expr.flags = Flags::empty();
                }
                *operand = cx.constant(constant.ty, constant.kind).into();
            }
            Claim::Metadata(inst, kind) => {
                self.module.body_mut(function)[inst].metadata.remove(kind)
            }
            Claim::Alignment(inst, least) => {
                self.module.body_mut(function)[inst].op.access_mut()?.align = least
            }
            Claim::Tail(inst) => self.module.body_mut(function)[inst].op.call_mut()?.tail = None,
        }
        Some(())
    }

    pub(super) fn add_flag(&mut self, function: GlobalId) -> Option<()> {
        let dialect = self.module.dialect;
        let missing = |inst: &irvet_ir::Inst| poison_flags(&inst.op, dialect) - inst.flags;
        let inst = self.some_inst(function, |inst| !missing(inst).is_empty())?;
        let inst = &mut self.module.body_mut(function)[inst];
        inst.flags |= self.dice.pick(&missing(inst).iter().collect::<Vec<_>>());
        Some(())
    }

    /// Adds what `choose` gives for a position and its type, to `function` or one of its calls.
    fn add_attribute(
        &mut self,
        function: GlobalId,
        choose: impl FnOnce(&mut Self, &[(AttrPosition, TypeId)]) -> Option<(AttrPosition, Attr)>,
    ) -> Option<()> {
        let on_call = self.sometimes(Feature::CallSiteAttributes, 50);
        let call =
            on_call.then(|| self.some_inst(function, |inst| inst.op.call().is_some())).flatten();
        let ty = match call {
            Some(call) => self.module.body(function)[call].op.call()?.fn_ty,
            None => self.module.function(function).ty,
        };
        let cx = self.cx.clone();
        let signature = cx.signature(ty);
        let params = (0..).map(AttrPosition::Param).zip(signature.params.iter().copied());
        let result =
            (signature.ret != TypeId::VOID).then_some((AttrPosition::Return, signature.ret));
        let (position, attr) = choose(self, &params.chain(result).collect::<Vec<_>>())?;
        let attrs = self.attrs_mut(function, call)?;
        let set = &cx[attrs.get(position)];
        (!set.has(attr.kind) && !set.iter().any(|attr| attr.kind.is_abi()))
            .then(|| attrs.add(&cx, position, attr))
    }

    pub(super) fn add_value_attribute(&mut self, function: GlobalId) -> Option<()> {
        self.add_attribute(function, |g, positions| {
            let (position, ty) = g.dice.try_pick(positions)?;
            let attr = match g.dice.below(6) {
                0 => AttrKind::NoUndef.into(),
                1 if ty == TypeId::PTR => Attr::dereferenceable(g.dice.pick(&[4, 1, 8, 16])),
                2 if ty == TypeId::PTR => AttrKind::NoAlias.into(),
                _ if ty == TypeId::PTR || g.can_generate(ty) => g.gamble(ty)?,
                _ => return None,
            };
            Some((position, attr))
        })
    }

    pub(super) fn add_use_attribute(&mut self, function: GlobalId) -> Option<()> {
        use AttrKind::{NoFree, ReadNone, ReadOnly, WriteOnly};
        self.add_attribute(function, |g, positions| {
            let is_pointer_param =
                |&(position, ty): &_| position != AttrPosition::Return && ty == TypeId::PTR;
            let (position, _) = g.dice.try_pick(positions).filter(is_pointer_param)?;
            Some(match g.dice.chance(35) {
                true => (position, Attr::captures(Captures::NONE)),
                false => (position, g.dice.pick(&[NoFree, ReadOnly, WriteOnly, ReadNone]).into()),
            })
        })
    }

    pub(super) fn add_function_attribute(&mut self, function: GlobalId) -> Option<()> {
        use AttrKind::{MustProgress, NoFree, NoRecurse, NoSync, NoUnwind, WillReturn};
        self.add_attribute(function, |g, _| {
            let attr = match g.dice.below(8) {
                0 => Attr::memory(MemoryEffects::only(MemoryLocation::Argument, ModRef::all())),
                1 => Attr::memory(MemoryEffects::everywhere(ModRef::READ)),
                _ => g
                    .dice
                    .pick(&[NoUnwind, WillReturn, NoFree, NoSync, NoRecurse, MustProgress])
                    .into(),
            };
            Some((AttrPosition::Function, attr))
        })
    }
}
