//! What a `getelementptr` adds to a pointer.

use irvet_ir::{Align, BinOp, Body, CastOp, Flags, Inst, Module, Op, Type, TypeId, Value};

use super::{constant_index, has_fixed_size};

/// What a `getelementptr` adds to its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// In bytes. `None` if an index varies, or if the sum might not fit the index type.
    pub offset: Option<i32>,
    /// If an index varies, but none is ever negative: the offset where those that vary are zero.
    pub least: Option<u16>,
    /// Divides the offset, whatever the indices are.
    pub align: Align,
    pub in_bounds: bool,
    /// Whether every index is a constant that is not negative. The step then stays in bounds, and
    /// wraps nowhere, if its result does.
    pub is_forward: bool,
}

impl Step {
    const NONE: Self = Self {
        offset: Some(0),
        least: None,
        align: Align::MAX,
        in_bounds: false,
        is_forward: true,
    };

    /// `None` unless `inst` takes one pointer to another, by `getelementptr` or by `bitcast`.
    /// Modules that were written with typed pointers are full of the latter.
    #[inline]
    pub fn of_inst(module: &Module, body: &Body, inst: &Inst) -> Option<Self> {
        match inst.op {
            Op::Gep(source) => {
                let indices = inst.operands[1..].iter().map(|&index| constant_index(module, index));
                let step = Self::new(module, source, inst.ty, inst.flags, indices.clone())?;
                let mut varying =
                    inst.operands[1..].iter().filter(|index| index.as_const().is_none());
                if step.offset.is_some()
                    || !varying.all(|&index| is_natural(module, body, index, 3))
                {
                    return Some(step);
                }
                let zeroed = inst.operands[1..].iter().zip(indices);
                let zeroed =
                    zeroed.map(|(index, known)| index.as_const().map_or(Some(0), |_| known));
                let least = Self::new(module, source, inst.ty, inst.flags, zeroed)?;
                let least = least.offset.filter(|_| least.is_forward);
                Some(Self { least: least.and_then(|least| least.try_into().ok()), ..step })
            }
            Op::Cast(CastOp::BitCast) => (module.cx[inst.ty].is_ptr()
                && body.type_of(&module.cx, inst.operands[0]) == inst.ty)
                .then_some(Self::NONE),
            _ => None,
        }
    }

    /// The step through `source` by `indices`, of which those that are `None` vary.
    pub fn new(
        module: &Module,
        source: TypeId,
        result: TypeId,
        flags: Flags,
        indices: impl Iterator<Item = Option<i64>>,
    ) -> Option<Self> {
        let (cx, layout) = (&module.cx, &module.layout);
        let limit = 1u64 << (layout.index_bits(cx[result].addr_space()?).min(32) - 1);
        let (mut offset, mut align, mut is_forward) = (Some(0i64), Align::MAX, true);
        let mut outer: Option<TypeId> = None;
        for index in indices {
            let (ty, count, stride) = match outer.map(|outer| (outer, &cx[outer])) {
                Some((outer, record @ Type::Struct(_))) => {
                    let field = index? as u64;
                    let ty = record.element(field)?;
                    (ty, Some(1), layout.struct_layout(outer).offsets[field as usize])
                }
                Some((_, sequence)) => {
                    let element = sequence.element(0)?;
                    (element, index, layout.alloc_size(element))
                }
                None => (source, index, layout.alloc_size(source)),
            };
            let is_plain = has_fixed_size(module, ty)
                && outer.is_none_or(|outer| !cx[outer].is_vector() || ty == TypeId::I8);
            let bytes = count
                .filter(|&count| count == 0 || is_plain && count.unsigned_abs() < limit)
                .and_then(|count| count.checked_mul(i64::try_from(stride).ok()?));
            let multiple = bytes.map_or(if is_plain { stride } else { 1 }, |bytes| bytes as u64);
            align = align.min(Align::of_offset(multiple));
            is_forward &= bytes >= Some(0);
            offset = offset.zip(bytes).and_then(|(offset, bytes)| offset.checked_add(bytes));
            outer = Some(ty);
        }
        let offset = offset.filter(|offset| offset.unsigned_abs() < limit);
        Some(Self {
            offset: offset.map(|offset| offset as i32),
            least: None,
            align: offset.map_or(align, |offset| Align::of_offset(offset as u64)),
            in_bounds: flags.contains(Flags::INBOUNDS),
            is_forward: is_forward && offset.is_some(),
        })
    }
}

/// Whether `value` is an integer that is never negative, by a look at `depth` definitions.
fn is_natural(module: &Module, body: &Body, value: Value, depth: u32) -> bool {
    let Some(inst) = value.as_inst().filter(|_| depth > 0).map(|inst| &body[inst]) else {
        return constant_index(module, value) >= Some(0);
    };
    let holds = |&operand: &Value| is_natural(module, body, operand, depth - 1);
    let counts_up = |next: Value| {
        next.as_inst().map(|next| &body[next]).is_some_and(|next| {
            next.op == Op::Binary(BinOp::Add)
                && next.flags.contains(Flags::NSW)
                && next.operands[0] == value
                && constant_index(module, next.operands[1]) >= Some(0)
        })
    };
    match inst.op {
        Op::Cast(CastOp::ZExt) => true,
        Op::Cast(CastOp::SExt) => inst.operands.iter().all(holds),
        Op::Binary(BinOp::And) => inst.operands.iter().any(holds),
        Op::Binary(BinOp::Add | BinOp::Mul) => {
            inst.flags.contains(Flags::NSW) && inst.operands.iter().all(holds)
        }
        Op::Phi if inst.operands.len() == 4 => {
            inst.incoming().all(|(input, _)| counts_up(input) || holds(&input))
        }
        _ => false,
    }
}
