//! Exchanges an operation for a plainer one, so that findings with one cause look alike.

use irvet_ir::{
    Access, Align, BinOp, CastOp, FloatPred, Inst, IntPred, Intrinsic, Module, Op, RmwOp, TypeId,
    Value,
};

use super::names::name_inst;
use crate::edit::{At, rewrite_insts};
use crate::rules::{is_fixed_operand, is_tail_bound};
use crate::sites::Sites;

/// The plainest operation that takes the same operands as `op`, unless that is `op`.
pub(crate) fn plainer(op: &Op) -> Option<Op> {
    let plainest = match *op {
        Op::Binary(op) => Op::Binary(if op.is_float() { BinOp::FAdd } else { BinOp::Add }),
        Op::ICmp(_) => Op::ICmp(IntPred::Eq),
        Op::FCmp(_) => Op::FCmp(FloatPred::Oeq),
        Op::Cast(CastOp::SExt) => Op::Cast(CastOp::ZExt),
        Op::AtomicRmw(op, access) => {
            Op::AtomicRmw(if op.is_float() { RmwOp::Fadd } else { RmwOp::Xchg }, access)
        }
        _ => return None,
    };
    (plainest != *op).then_some(plainest)
}

pub(super) fn simplify(module: &mut Module, sites: &mut Sites) {
    rewrite_insts(module, |at| {
        let inst = match plainer(&at.inst.op) {
            Some(op) => Inst::new(op, at.inst.ty, at.inst.operands.clone()),
            None => arithmetic_for_intrinsic(at)?,
        };
        sites.take(at.place()).then(|| in_place_of(at, inst))
    });
}

/// An intrinsic whose first two arguments have the type of its result becomes their sum.
fn arithmetic_for_intrinsic(at: At) -> Option<Inst> {
    let (cx, ty) = (at.cx(), at.inst.ty);
    at.module.call_site(at.inst).filter(|_| is_replaceable_call(at))?.intrinsic()?;
    let scalar = &cx[cx.scalar_type(ty)];
    let op = scalar.is_int().then_some(BinOp::Add).or(scalar.is_float().then_some(BinOp::FAdd))?;
    let operands =
        at.inst.args().get(..2).filter(|args| args.iter().all(|&arg| at.type_of(arg) == ty))?;
    Some(Inst::new(Op::Binary(op), ty, operands.iter().copied()))
}

/// An atomic update or a memory intrinsic becomes a plain load or store.
pub(super) fn to_plain_access(module: &mut Module, sites: &mut Sites) {
    let used: rustc_hash::FxHashSet<_> = At::each(module)
        .flat_map(|at| at.inst.operands.iter().map(move |&operand| (at.function, operand)))
        .collect();
    rewrite_insts(module, |at| {
        let is_used = used.contains(&(at.function, at.id.into()));
        let mut fitting =
            plain_accesses(at).into_iter().filter(|inst| !is_used || inst.ty == at.inst.ty);
        let inst =
            fitting.find(|inst| sites.take((at.place(), inst.op.mnemonic(), inst.address())))?;
        Some(in_place_of(at, inst))
    });
}

fn plain_accesses(at: At) -> Vec<Inst> {
    let access = Access::plain(at.inst.op.access().map_or(Align::ONE, |access| access.align));
    let load = |ty, address| Inst::new(Op::Load(access), ty, [address]);
    let store = |value, address| Inst::new(Op::Store(access), TypeId::VOID, [value, address]);
    let intrinsic = at
        .module
        .call_site(at.inst)
        .filter(|_| is_replaceable_call(at))
        .and_then(|site| site.intrinsic());
    let zero = Value::from(at.cx().zero(TypeId::I8));
    match (&at.inst.op, intrinsic, &at.inst.operands[..]) {
        (Op::AtomicRmw(..) | Op::CmpXchg { .. }, _, &[address, .., value]) => {
            vec![store(value, address), load(at.type_of(value), address)]
        }
        (_, Some(Intrinsic::MemSet | Intrinsic::MemSetInline), &[_, to, byte, ..]) => {
            vec![store(byte, to)]
        }
        (
            _,
            Some(Intrinsic::MemCpy | Intrinsic::MemCpyInline | Intrinsic::MemMove),
            &[_, to, from, ..],
        ) => {
            vec![store(zero, to), load(TypeId::I8, from)]
        }
        _ => Vec::new(),
    }
}

fn is_replaceable_call(at: At) -> bool {
    matches!(at.inst.op, Op::Call(_))
        && !is_tail_bound(at.module, at.inst)
        && at.inst.args().len() > 1
        && !is_fixed_operand(at, 1)
}

fn in_place_of(at: At, mut inst: Inst) -> Inst {
    inst.metadata = at.inst.metadata.clone();
    inst.metadata.retain(|kind, _| kind == irvet_ir::MdKind::Dbg);
    name_inst(at.cx(), &mut inst);
    inst
}
