//! Pointer arithmetic, and the sizes of objects and accesses.

mod address;
mod step;
mod uses;

use irvet_ir::{Inst, Module, Op, Type, TypeId, Value};

pub use self::address::{GlobalAddress, numeric_address};
pub use self::step::Step;
pub use self::uses::PointerUses;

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

/// The bytes that an `alloca` reserves, if they are a constant.
pub fn alloca_size(module: &Module, inst: &Inst) -> Option<u64> {
    let Op::Alloca { ty, .. } = inst.op else { return None };
    let count = match inst.operands.first() {
        Some(&count) => constant_word(module, count)?,
        None => 1,
    };
    module.layout.alloc_size(ty).checked_mul(count).filter(|_| has_fixed_size(module, ty))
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
