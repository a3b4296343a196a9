//! Constants.

use super::{Check, Verifier};
use crate::{
    BlockId, Body, ConstId, ConstKind, Constant, GlobalId, GlobalKind, Inst, Type, TypeId, Value,
};

impl Verifier<'_> {
    /// A constant anywhere but in the place of a callee or of metadata.
    #[inline]
    pub(super) fn constant(&mut self, id: ConstId) -> Check {
        let Constant { ty, kind } = &self.cx[id];
        match kind {
            ConstKind::Int(value) => {
                require!(
                    self.cx[*ty] == Type::Int(value.bits()),
                    "an integer does not fit its type"
                );
                Ok(())
            }
            ConstKind::Global(global) => {
                self.address(*global, *ty)?;
                require!(
                    self.module[*global].intrinsic().is_none(),
                    "an intrinsic can only be called"
                );
                Ok(())
            }
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => {
                require!(
                    self.cx[*ty].is_value(),
                    "no constant has type `{}`",
                    self.cx.show_type(*ty)
                );
                Ok(())
            }
            _ if self.constants.insert(id) => self.compound_constant(&self.cx[id]),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(super) fn address(&self, id: GlobalId, ty: TypeId) -> Check {
        let global = self.module.get(id).ok_or("this uses a global that is not in the module")?;
        require!(
            self.cx[ty] == Type::Ptr(global.addr_space),
            "an address is in the wrong address space"
        );
        Ok(())
    }

    fn compound_constant(&mut self, constant: &Constant) -> Check {
        let (cx, ty) = (self.cx, constant.ty);
        constant.children().iter().try_for_each(|&part| self.constant(part))?;
        constant.named_global().map_or(Ok(()), |global| self.address(global, ty))?;
        match &constant.kind {
            ConstKind::Float(bits) => require!(
                matches!(cx[ty], Type::Float(format) if format.bits() == bits.bits()),
                "a floating-point number does not fit its type"
            ),
            ConstKind::Aggregate(parts) => self.aggregate(ty, parts)?,
            ConstKind::Bytes(bytes) => {
                self.require_type("a string", ty, cx.array_type(TypeId::I8, bytes.len() as u64))?;
            }
            ConstKind::Splat(lane) => {
                require!(cx[ty].is_vector(), "only a vector can be a `splat`");
                self.require_type("the value of a `splat`", cx[*lane].ty, cx.scalar_type(ty))?;
            }
            ConstKind::BlockAddress(function, block) => self.block_address(*function, *block)?,
            ConstKind::DsoLocalEquivalent(global) => require!(
                matches!(cx[self.module[*global].value_type()], Type::Function(_)),
                "`dso_local_equivalent` needs a function"
            ),
            ConstKind::PtrAuth(parts) => {
                let fits = |(index, &part): (usize, &ConstId)| match index {
                    0 => cx[part].ty == ty && cx[ty].is_ptr(),
                    1 => cx[part].ty == TypeId::I32 && cx[part].as_int().is_some(),
                    2 => cx[part].ty == TypeId::I64 && cx[part].as_int().is_some(),
                    _ => cx[cx[part].ty].is_ptr(),
                };
                require!(
                    (2..=5).contains(&parts.len()) && parts.iter().enumerate().all(fits),
                    "`ptrauth` takes a pointer, an `i32` key, and then an `i64` and pointers"
                );
            }
            ConstKind::Expr(expr) => {
                let operands = expr.operands.iter().copied().map(Value::from);
                let inst = Inst::new(expr.op.clone(), ty, operands).with_flags(expr.flags);
                self.typing(&Body::default(), &inst)?;
                require!(
                    expr.in_range.is_none_or(|(start, end)| start < end),
                    "`inrange` is empty"
                );
            }
            ConstKind::InlineAsm(_) => return Err("inline assembly can only be called".into()),
            ConstKind::Metadata(_) => return Err("metadata can only be an argument".into()),
            _ => {}
        }
        Ok(())
    }

    fn aggregate(&self, ty: TypeId, parts: &[ConstId]) -> Check {
        let whole = &self.cx[ty];
        let is_opaque = whole.as_struct().is_some_and(|record| record.is_opaque());
        require!(
            whole.element_count() == Some(parts.len() as u64)
                && !is_opaque
                && !matches!(whole, Type::Vector { scalable: true, .. }),
            "a constant of type `{}` cannot have {} members",
            self.cx.show_type(ty),
            parts.len()
        );
        (0..).zip(parts).try_for_each(|(index, &part)| {
            self.require_type("a member", self.cx[part].ty, whole.element(index).unwrap_or(ty))
        })
    }

    fn block_address(&self, function: GlobalId, block: BlockId) -> Check {
        let GlobalKind::Function(crate::Function { body: Some(body), .. }) =
            &self.module[function].kind
        else {
            return Err("`blockaddress` needs a defined function".into());
        };
        require!(body.contains(block.into()), "`blockaddress` names a block that is gone");
        require!(block != body.entry(), "the entry block has no address");
        Ok(())
    }
}
