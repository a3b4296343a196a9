//! Gives all values of one type a plainer type: a narrower integer, an integer for a float, or the
//! element for a vector.
//!
//! The whole module changes at once, so operands go on agreeing. A type qualifies only if each
//! instruction that touches it has a counterpart for the new one.

use irvet_ir::signature::{NewParam, Repair, SignatureChange, change_signatures};
use irvet_ir::{
    BinOp, Builder, CastOp, ConstId, ConstKind, Context, Flags, GlobalId, Inst, InstId, IntPred,
    MdKind, Module, Op, ParamId, Type, TypeId, Value,
};

use super::names;
use crate::edit::{At, defined_functions, rewrite_insts, substitute};
use crate::rules::is_fixed_operand;
use crate::signatures::Signatures;
use crate::sites::Sites;
use crate::stand_ins::one;

#[derive(Clone, Copy, Hash)]
struct Retyping {
    from: TypeId,
    to: TypeId,
}

pub(super) fn retype(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    for from in value_types(module) {
        let Some(to) = plainer(&cx, from) else { continue };
        let retyping = Retyping { from, to };
        if retyping.applies(module) && sites.take(retyping) {
            retyping.apply(module);
        }
    }
}

/// `i32` is where readers feel at home, so wider integers stop there, and `i8` takes the odd ones.
fn plainer(cx: &Context, ty: TypeId) -> Option<TypeId> {
    match cx[ty] {
        Type::Vector { element, .. } => Some(element),
        Type::Float(_) | Type::Int(33..) => Some(TypeId::I32),
        Type::Int(9..=31) => Some(TypeId::I8),
        _ => None,
    }
}

/// The types of results, parameters and stored values, in the order of their first use.
fn value_types(module: &Module) -> Vec<TypeId> {
    let signatures = module.functions().map(|(_, function)| module.cx.signature(function.ty));
    let passed =
        signatures.flat_map(|signature| signature.params.iter().copied().chain([signature.ret]));
    let computed =
        At::each(module).map(|at| at.body.accessed_type(at.cx(), at.inst).unwrap_or(at.inst.ty));
    let mut seen = rustc_hash::FxHashSet::default();
    passed.chain(computed).filter(|&ty| seen.insert(ty)).collect()
}

impl Retyping {
    fn ty(self, ty: TypeId) -> TypeId {
        if ty == self.from { self.to } else { ty }
    }

    fn touches(self, at: At) -> bool {
        at.inst.ty == self.from
            || at.inst.operands.iter().any(|&operand| at.type_of(operand) == self.from)
    }

    fn changes(self, module: &Module) -> Vec<SignatureChange> {
        let changes = module.functions().filter_map(|(function, old)| {
            let old = module.cx.signature(old.ty);
            let mut change = SignatureChange::identity(module, function);
            change.ret = self.ty(old.ret);
            for (param, _) in
                change.params.iter_mut().zip(&old.params).filter(|&(_, &ty)| ty == self.from)
            {
                *param = NewParam::Added(self.to);
            }
            (old.ret == self.from || old.params.contains(&self.from)).then_some(change)
        });
        changes.collect()
    }

    fn applies(self, module: &Module) -> bool {
        At::each(module).all(|at| !self.touches(at) || self.has_counterpart(at)) && {
            let signatures = Signatures::new(module);
            self.changes(module).iter().all(|change| signatures.may_change(change.function))
        }
    }

    fn has_counterpart(self, at: At) -> bool {
        let cx = at.cx();
        let (is_int, is_vector) = (cx[self.from].is_int(), cx[self.from].is_vector());
        let is_fixed =
            |index| at.type_of(at.inst.operands[index]) == self.from && is_fixed_operand(at, index);
        let fits = match at.inst.op {
            Op::Ret | Op::Phi | Op::Freeze | Op::Load(_) | Op::Store(_) | Op::Binary(_) => true,
            Op::Select => !cx[at.type_of(at.inst.operands[0])].is_vector(),
            Op::ICmp(_) | Op::FCmp(_) => !is_vector,
            Op::Cast(
                CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr,
            ) => is_int,
            Op::Gep(_) | Op::Alloca { .. } | Op::AtomicRmw(..) => is_int,
            Op::Call(_) | Op::Invoke(_) => at.module.call_site(at.inst).is_some_and(|site| {
                site.target.is_some() && !cx.signature(site.call.fn_ty).variadic
            }),
            _ => false,
        };
        fits && !(0..at.inst.operands.len()).any(is_fixed)
    }

    fn apply(self, module: &mut Module) {
        let cx = module.cx.clone();
        let changes = self.changes(module);
        rewrite_insts(module, |at| self.touches(at).then(|| self.counterpart(at)));
        change_signatures(module, &changes, &mut SameValues);
        for change in changes
            .iter()
            .filter(|change| module[change.function].body().is_some())
            .collect::<Vec<_>>()
        {
            let body = module.body_mut(change.function);
            for param in body.params() {
                let name = cx.symbol(names::of_param(&cx, body[param].ty));
                body[param].name.get_or_insert(name);
            }
        }
        for function in defined_functions(module) {
            let is_idle = |at: &At| {
                matches!(at.inst.op, Op::Cast(CastOp::ZExt))
                    && at.type_of(at.inst.operands[0]) == at.inst.ty
            };
            let idle: Vec<_> = At::each_in(module, function)
                .filter(is_idle)
                .map(|at| (at.id, at.inst.operands[0]))
                .collect();
            if !idle.is_empty() {
                substitute(module.body_mut(function), idle);
            }
        }
    }

    fn counterpart(self, at: At) -> Inst {
        let cx = at.cx();
        let mut inst = Inst {
            ty: self.ty(at.inst.ty),
            flags: at.inst.flags & Flags::VOLATILE,
            ..at.inst.clone()
        };
        inst.metadata.retain(|kind, _| kind == MdKind::Dbg);
        for operand in inst.operands.iter_mut().filter(|operand| at.type_of(**operand) == self.from)
        {
            *operand =
                operand.as_const().map_or(*operand, |constant| self.constant(cx, constant).into());
        }
        let loses_floats = cx[self.from].is_float();
        match &mut inst.op {
            Op::Binary(op) if loses_floats => *op = BinOp::Add,
            Op::FCmp(_) => inst.op = Op::ICmp(IntPred::Eq),
            Op::Cast(cast @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                let bits = |ty: TypeId| cx[ty].int_bits();
                *cast = match bits(self.ty(at.type_of(at.inst.operands[0]))).cmp(&bits(inst.ty)) {
                    std::cmp::Ordering::Greater => CastOp::Trunc,
                    std::cmp::Ordering::Less if *cast == CastOp::SExt => CastOp::SExt,
                    _ => CastOp::ZExt,
                };
            }
            Op::Call(call) | Op::Invoke(call) if at.inst.ty == self.from => {
                call.attrs.set(irvet_ir::AttrPosition::Return, irvet_ir::AttrSetId::EMPTY);
            }
            _ => {}
        }
        if inst.op != at.inst.op {
            names::name_inst(cx, &mut inst);
        }
        inst
    }

    fn constant(self, cx: &Context, old: ConstId) -> ConstId {
        let bits = cx[self.to].int_bits();
        match (&cx[old].kind, bits) {
            (kind @ (ConstKind::Undef | ConstKind::Poison), _) => {
                cx.constant(self.to, kind.clone())
            }
            (ConstKind::Int(number), Some(bits)) => cx.const_int(number.zext(bits)),
            (ConstKind::Float(number), _) if !number.is_zero() => {
                one(cx, self.to).unwrap_or(cx.zero(self.to))
            }
            _ => cx.const_element(old, 0).unwrap_or(cx.zero(self.to)),
        }
    }
}

/// Each parameter, argument and result is the one that stood in its place, retyped already.
struct SameValues;

impl Repair for SameValues {
    fn argument(
        &mut self,
        at: &mut Builder,
        _: GlobalId,
        param: ParamId,
        ty: TypeId,
        old: &[Value],
    ) -> Value {
        let passed =
            old.get(param.as_u32() as usize).filter(|&&arg| at.body.type_of(at.cx, arg) == ty);
        passed.copied().unwrap_or(at.cx.zero(ty).into())
    }

    fn dropped_param(&mut self, _: &mut Builder, _: GlobalId, old: ParamId, _: TypeId) -> Value {
        old.into()
    }

    fn returned(&mut self, at: &mut Builder, _: GlobalId, ret: InstId, _: TypeId) -> Value {
        at.body[ret].operands[0]
    }
}
