//! What a constant pointer points to.

use irvet_ir::{CastOp, ConstId, ConstKind, GlobalId, Module, Op};

use super::{Step, constant_index, constant_word, has_fixed_size};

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
