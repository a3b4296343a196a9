//! Pointer arithmetic: what a `getelementptr` adds, and what a constant pointer points to.

use irvet_ir::{
    Align, BinOp, Body, CastOp, ConstId, ConstKind, Flags, GlobalId, Inst, Module, Op, Type,
    TypeId, Use, Value,
};
use smallvec::SmallVec;

use crate::Flow;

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

fn constant_index(module: &Module, index: Value) -> Option<i64> {
    module.cx[index.as_const()?].as_int()?.to_i64()
}

/// Whether the data layout gives the very size of `ty`: it is not scalable, opaque or a target's.
pub fn has_fixed_size(module: &Module, ty: TypeId) -> bool {
    match &module.cx[ty] {
        Type::Int(_) | Type::Float(_) | Type::Ptr(_) => true,
        Type::Vector { scalable, .. } => !scalable,
        Type::Array { element, .. } => has_fixed_size(module, *element),
        // A struct holds scalable vectors in every field or in none.
        Type::Struct(record) => {
            !record.is_opaque()
                && record.fields().first().is_none_or(|&first| has_fixed_size(module, first))
        }
        _ => false,
    }
}

/// A constant pointer: a global and an offset from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GlobalAddress {
    pub global: GlobalId,
    pub offset: i32,
    /// Whether every step from the global [is forward](Step::is_forward).
    pub is_forward: bool,
}

impl GlobalAddress {
    pub fn of(module: &Module, constant: ConstId) -> Option<Self> {
        let constant = &module.cx[constant];
        match &constant.kind {
            &ConstKind::Global(global) => Some(Self { global, offset: 0, is_forward: true }),
            ConstKind::Expr(expr) => {
                let Op::Gep(source) = expr.op else { return None };
                let indices = expr.operands[1..].iter();
                let indices = indices.map(|&index| constant_index(module, index.into()));
                let step = Step::new(module, source, constant.ty, expr.flags, indices)?;
                let base = Self::of(module, expr.operands[0])?;
                Some(Self {
                    offset: base.offset.checked_add(step.offset?)?,
                    is_forward: base.is_forward && step.is_forward,
                    ..base
                })
            }
            _ => None,
        }
    }

    /// The bytes of the variable that lie at and after this address, if it is surely in bounds.
    pub fn bytes_left(self, module: &Module) -> Option<u64> {
        let ty = module[self.global].as_variable().map(|variable| variable.ty);
        let size =
            ty.filter(|&ty| has_fixed_size(module, ty)).map(|ty| module.layout.store_size(ty));
        size.unwrap_or(0).checked_sub(self.offset as u64).filter(|_| self.is_forward)
    }
}

/// The address of a constant that is made by `inttoptr`, if it fits every width of pointer.
pub fn numeric_address(module: &Module, constant: ConstId) -> Option<u64> {
    let ConstKind::Expr(expr) = &module.cx[constant].kind else { return None };
    let number = (expr.op == Op::Cast(CastOp::IntToPtr)).then(|| expr.operands[0])?;
    constant_word(module, number.into()).filter(|&address| address <= u16::MAX.into())
}

/// The bytes that an `alloca` reserves, if they are a constant.
pub fn alloca_size(module: &Module, inst: &Inst) -> Option<u64> {
    let Op::Alloca { ty, .. } = inst.op else { return None };
    let count = match inst.operands.first() {
        Some(&count) => constant_word(module, count)?,
        None => 1,
    };
    module.layout.alloc_size(ty).checked_mul(count).filter(|_| has_fixed_size(module, ty))
}

/// The reachable uses of a pointer and of those that `getelementptr` computes from it, each with
/// its offset from the pointer if that is a constant. The steps themselves are left out.
pub struct PointerUses<'a> {
    flow: &'a Flow<'a>,
    pending: SmallVec<[(&'a [Use], Option<i64>); 4]>,
}

impl<'a> PointerUses<'a> {
    pub fn of(flow: &'a Flow<'a>, pointer: Value) -> Self {
        Self::starting_with(flow, flow.uses.of(pointer), Some(0))
    }

    /// `uses` are those of a pointer that has `offset` already.
    pub fn starting_with(flow: &'a Flow<'a>, uses: &'a [Use], offset: Option<i64>) -> Self {
        Self { flow, pending: smallvec::smallvec![(uses, offset)] }
    }
}

impl Iterator for PointerUses<'_> {
    type Item = (Use, Option<i64>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (uses, offset) = self.pending.last_mut()?;
            let (offset, Some(&at)) = (*offset, uses.split_off_first()) else {
                self.pending.pop();
                continue;
            };
            if !self.flow.is_reachable(at.user) {
                continue;
            }
            let Some((_, step)) = self.flow.step(at.user.into()) else { return Some((at, offset)) };
            let offset = offset.zip(step.offset).and_then(|(a, b)| (a as i32).checked_add(b));
            self.pending.push((self.flow.uses.of(at.user), offset.map(i64::from)));
        }
    }
}

/// A `memset`, `memcpy` or `memmove`. Its destination is argument 0, and any source argument 1.
#[derive(Clone, Copy, Debug)]
pub struct BlockAccess {
    pub copies: bool,
    /// `None` unless the length is a constant.
    pub bytes: Option<u64>,
    pub is_volatile: bool,
}

impl BlockAccess {
    pub fn of(module: &Module, inst: &Inst) -> Option<Self> {
        use irvet_ir::Intrinsic::{MemCpy, MemCpyInline, MemMove, MemSet, MemSetInline};
        let copies = match module.call_site(inst)?.intrinsic()? {
            MemCpy | MemCpyInline | MemMove => true,
            MemSet | MemSetInline => false,
            _ => return None,
        };
        let number = |index: usize| constant_word(module, *inst.args().get(index)?);
        Some(Self { copies, bytes: number(2), is_volatile: number(3) != Some(0) })
    }
}

/// `value` read as unsigned, if it is an integer constant that fits.
pub fn constant_word(module: &Module, value: Value) -> Option<u64> {
    module.cx[value.as_const()?].as_int()?.to_u64()
}
