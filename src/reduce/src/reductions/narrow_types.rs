//! Makes types smaller.

use irvet_ir::{ConstKind, Context, GlobalId, Module, Op, Type, TypeId, Value};

use rustc_hash::FxHashMap;

use super::variables::is_special;
use crate::edit::{At, rewrite_insts};
use crate::rules::{fixed_globals, fixed_values};
use crate::sites::Sites;
use crate::stand_ins::stand_in;

/// A `getelementptr` through an aggregate with constant indices counts bytes instead, which often
/// takes the last use of a named struct away.
pub(super) fn byte_offsets(module: &mut Module, sites: &mut Sites) {
    rewrite_insts(module, |at| {
        let offset = constant_offset(at).filter(|_| sites.take(at.place()))?;
        let mut inst = at.inst.clone();
        inst.op = Op::Gep(TypeId::I8);
        inst.operands.truncate(1);
        inst.operands.push(at.cx().int(TypeId::I64, offset).into());
        Some(inst)
    });
}

fn constant_offset(at: At) -> Option<i64> {
    let (cx, layout) = (at.cx(), &at.module.layout);
    let Op::Gep(mut ty) = at.inst.op else { return None };
    let mut indices =
        at.inst.operands[1..].iter().map(|index| cx[index.as_const()?].as_int()?.to_i64());
    if !cx[ty].is_aggregate() || !cx[at.inst.ty].is_ptr() {
        return None;
    }
    let mut offset = indices.next()??.wrapping_mul(layout.alloc_size(ty) as i64);
    for index in indices {
        let (outer, index) = (ty, index?);
        ty = cx[outer].element(index as u64)?;
        offset = offset.wrapping_add(match cx[outer] {
            Type::Struct(_) => layout.struct_layout(outer).offsets[index as usize] as i64,
            _ => index.wrapping_mul(layout.alloc_size(ty) as i64),
        });
    }
    Some(offset)
}

/// An `alloca` or a variable keeps only its first member, or the first half of its elements.
pub(super) fn objects(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    let mut fixed_in = FxHashMap::default();
    rewrite_insts(module, |at| {
        let Op::Alloca { ty, align } = at.inst.op else { return None };
        let ty = leading_parts(&cx, ty).find(|&part| {
            let fixed =
                fixed_in.entry(at.function).or_insert_with(|| fixed_values(at.module, at.function));
            !fixed.contains(&at.id.into()) && sites.take((at.place(), part))
        })?;
        Some(irvet_ir::Inst { op: Op::Alloca { ty, align }, ..at.inst.clone() })
    });
    let fixed = fixed_globals(module);
    for id in module.global_ids() {
        if !is_special(module, id) && !fixed.contains(&id) {
            narrow_variable(module, id, sites);
        }
    }
}

fn narrow_variable(module: &mut Module, id: GlobalId, sites: &mut Sites) -> Option<()> {
    let cx = module.cx.clone();
    let old = module[id].as_variable()?;
    let ty = leading_parts(&cx, old.ty).find(|&part| sites.take((id, part)))?;
    let init = old.init.and_then(|init| match (&cx[init].kind, cx[ty].element_count()) {
        _ if cx[old.ty].element(0) == Some(ty) => cx.const_element(init, 0),
        (ConstKind::Aggregate(parts), Some(len)) => {
            Some(cx.constant(ty, ConstKind::Aggregate(parts[..len as usize].into())))
        }
        (ConstKind::Bytes(bytes), Some(len)) => {
            Some(cx.constant(ty, ConstKind::Bytes(bytes[..len as usize].into())))
        }
        _ => None,
    });
    let init = old.init.and(init.or_else(|| stand_in(&cx, ty).and_then(Value::as_const)));
    let variable = module[id].as_variable_mut()?;
    (variable.ty, variable.init) = (ty, init);
    Some(())
}

fn leading_parts(cx: &Context, ty: TypeId) -> impl Iterator<Item = TypeId> + use<> {
    let first = cx[ty]
        .members()
        .first()
        .copied()
        .filter(|_| cx[ty].is_aggregate() && cx[ty].element_count() > Some(0));
    let half = match cx[ty] {
        Type::Array { element, len } if len >= 4 => Some(cx.array_type(element, len / 2)),
        _ => None,
    };
    first.into_iter().chain(half)
}
