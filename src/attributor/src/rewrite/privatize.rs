//! Pointer-argument privatization: the caller loads what the callee would, and passes the values.
//!
//! The callee must use the pointer only to access a few fields at constant offsets. Each field is
//! passed in the very type in which it is accessed, so no padding is read and no poison spreads to
//! other bytes. The memory must be the callee's own `byval` copy, or else a part of the caller's
//! stack that nothing changes during the call.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use irvet_analysis::pointer::PointerUses;
use irvet_ir::{
    Align, AttrKind, Body, Builder, Context, Flags, InstId, Op, ParamId, Type, TypeId, Value,
};
use rustc_hash::FxHashMap;

use super::dead_code::Needed;
use crate::deduce::{Alignment, Dereferenceable, Life, NoAlias, NoUndef, Origins};
use crate::program::{Function, Place};
use crate::solver::Solver;

const MAX_FIELDS: usize = 8;

pub(super) struct Field {
    offset: u32,
    pub(super) ty: TypeId,
    /// Of the field in the caller's memory.
    align: Align,
    accesses: Vec<InstId>,
    is_written: bool,
}

impl Field {
    /// Loads the field before a call that passed `pointer`.
    pub(super) fn load(&self, at: &mut Builder, pointer: Value) -> Value {
        let address = at.offset(pointer, self.offset.into(), Flags::empty());
        at.load(self.ty, address, self.align)
    }
}

/// The fields that stand for `param`, in the order of their offsets.
pub(super) fn plan(
    solver: &mut Solver,
    function: &Function,
    param: ParamId,
    needed: &Needed,
) -> Option<Vec<Field>> {
    let (program, module, flow) = (solver.program, solver.program.module, &function.flow);
    if !program.is_pointer(function.param(param))
        || module.layout.alloca_space() != Default::default()
    {
        return None;
    }
    let mut fields = Vec::<Field>::new();
    for (at, offset) in PointerUses::of(flow, param.into()) {
        let inst = &flow.body[at.user];
        if !solver.is_live(function.site(at.user)) {
            continue;
        }
        let is_written = match (&inst.op, at.operand) {
            (Op::Load(access), _) | (Op::Store(access), 1)
                if access.atomic.is_none() && !inst.is_volatile() =>
            {
                inst.ty == TypeId::VOID
            }
            _ => return None,
        };
        let ty = flow.body.accessed_type(&module.cx, inst)?;
        matches!(module.cx[ty], Type::Int(_) | Type::Float(_) | Type::Ptr(_)).then_some(())?;
        if !needed.contains(function.result(at.user)) {
            continue;
        }
        let offset = u32::try_from(offset?).ok()?;
        let index = fields.partition_point(|field| field.offset < offset);
        if fields.get(index).is_none_or(|field| (field.offset, field.ty) != (offset, ty)) {
            (fields.len() < MAX_FIELDS).then_some(())?;
            fields.insert(
                index,
                Field { offset, ty, align: Align::ONE, accesses: Vec::new(), is_written: false },
            );
        }
        fields[index].accesses.push(at.user);
        fields[index].is_written |= is_written;
    }
    let end = |field: &Field| u64::from(field.offset) + module.layout.store_size(field.ty);
    let extent = end(fields.last()?);
    fields.windows(2).all(|pair| end(&pair[0]) <= pair[1].offset.into()).then_some(())?;

    let copied = function.param_attrs(param).type_arg(AttrKind::ByVal);
    let is_private = match copied {
        Some(ty) => extent <= module.layout.store_size(ty),
        None => !fields.iter().any(|field| field.is_written),
    };
    is_private.then_some(())?;
    let mut align = Align::MAX;
    for &call in &function.callers {
        let argument = program.argument(call, param.as_u32());
        if !solver.may_run(call) {
            continue;
        }
        let Place::Operand { value, .. } = program.place(argument) else { return None };
        let is_on_stack = |place| matches!(place, Place::Inst(site) if matches!(program.inst(site).op, Op::Alloca { .. }));
        let can_load = copied.is_some()
            || solver
                .get::<Origins>(value)
                .all(|origin| is_on_stack(program.place(origin.position)))
                && matches!(solver.get::<Dereferenceable>(argument), known if known.life != Life::Unknown && u64::from(known.surely) >= extent)
                && solver.get::<NoUndef>(argument);
        can_load.then_some(())?;
        align = align.min(solver.get::<Alignment>(value));
    }
    solver.get::<NoAlias>(function.param(param)).then_some(())?;
    for field in &mut fields {
        field.align = align.min(Align::of_offset(field.offset.into()));
    }
    Some(fields)
}

/// Makes the accesses to each field use the new parameter that holds it.
pub(super) fn finish<'a>(
    cx: &Context,
    body: &mut Body,
    fields: impl Iterator<Item = (ParamId, &'a Field)>,
) {
    let mut loaded = FxHashMap::<Value, Value>::default();
    let mut removed = FixedBitSet::with_capacity(body.inst_id_bound());
    for (param, field) in fields {
        let aligns =
            field.accesses.iter().filter_map(|&access| Some(body[access].op.access()?.align));
        let align = aligns.max().unwrap_or(Align::ONE);
        let slot = field.is_written.then(|| {
            let mut entry = Builder::at_entry(cx, body);
            let slot = entry.alloca(field.ty, align);
            entry.store(param.into(), slot, align);
            slot
        });
        for &access in &field.accesses {
            let mut address = body[access].address();
            while let Some(step) =
                address.and_then(Value::as_inst).filter(|step| !removed.put(step.index()))
            {
                address = Some(body[step].operands[0]);
            }
            match slot {
                Some(slot) => {
                    *body[access].operands.last_mut().expect("the address comes last") = slot;
                    body[access].metadata.retain(|kind, _| kind == irvet_ir::MdKind::Dbg);
                }
                None => {
                    removed.insert(access.index());
                    loaded.insert(access.into(), param.into());
                }
            }
        }
    }
    body.replace_values(&loaded);
    body.retain_insts(|inst, _| !removed.contains(inst.index()));
    body.poison_dangling_uses(cx);
}
