//! Calls of target-independent intrinsics.

use bstr::ByteSlice;

use super::{Check, Verifier};
use crate::attr::{ArgSyntax, Places};
use crate::{
    AttrKind, AttrPosition, Body, CallSite, ConstKind, Dialect, Intrinsic, MdValue, Op, Type,
    TypeId, Value,
};

impl Verifier<'_> {
    pub(super) fn intrinsic_call(
        &mut self,
        body: &Body,
        site: &CallSite,
        intrinsic: Intrinsic,
    ) -> Check {
        let (cx, args) = (self.cx, site.inst.args());
        let signature = cx.signature(site.call.fn_ty);
        let name = site.target.map_or(&[][..], |(id, _)| &self.module.name(id)[b"llvm.".len()..]);
        let fits = intrinsic.admits(cx, signature) && self.operands_fit(name, signature, args);
        require!(
            fits,
            "this is not the signature of `llvm.{}`, or an immediate is out of range",
            name.as_bstr()
        );
        require!(
            !matches!(site.inst.op, Op::Invoke(_))
                || matches!(intrinsic, Intrinsic::DoNothing | Intrinsic::Other),
            "this intrinsic cannot be invoked"
        );
        match (intrinsic, args) {
            (Intrinsic::Assume, _) => {
                self.require_type("the condition", signature.params[0], TypeId::I1)?;
                require!(
                    site.call.bundles.is_empty()
                        || self.module.dialect < Dialect::LLVM_22
                        || args[0] == cx.bool(true).into(),
                    "an assumption with bundles has the condition `true`"
                );
                site.inst
                    .bundles()
                    .try_for_each(|(tag, operands)| self.assumption(body, &cx[tag], operands))?;
            }
            // LLVM drops a marker of the older form, which has a size, if it names no slot.
            (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, &[object]) => require!(
                match object {
                    Value::Inst(inst) => matches!(body[inst].op, Op::Alloca { .. }),
                    _ => object.as_const().is_some_and(|id| cx[id].kind == ConstKind::Poison),
                },
                "a lifetime marker takes an `alloca` or `poison`"
            ),
            (Intrinsic::NoAliasScopeDecl, &[scopes]) => {
                match scopes.as_const().map(|id| &cx[id].kind) {
                    Some(&ConstKind::Metadata(MdValue::Node(list)))
                        if self.module[list].elements().len() == 1 =>
                    {
                        self.scope_list(list)?
                    }
                    _ => return Err("this declares a list of exactly one scope".into()),
                }
            }
            (Intrinsic::ThreadLocalAddress, &[variable]) => require!(
                self.module
                    .as_global(variable)
                    .is_some_and(|id| self.module[id].thread_local.is_some()),
                "this takes a thread-local global"
            ),
            (Intrinsic::Other, _)
                if name.starts_with(b"preserve.array.access.index")
                    || name.starts_with(b"preserve.struct.access.index") =>
            {
                require!(
                    site.call.attrs.has(cx, AttrPosition::Param(0), AttrKind::ElementType),
                    "the first argument needs `elementtype`"
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// The relations between types and immediates that [`Intrinsic::admits`] cannot state.
    fn operands_fit(&self, name: &[u8], signature: &crate::FnType, args: &[Value]) -> bool {
        let (cx, ret) = (self.cx, signature.ret);
        let name = name.strip_prefix(b"experimental.").unwrap_or(name);
        let is = |base: &str| {
            name.strip_prefix(base.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
        };
        let number = |index: usize| cx[args.get(index)?.as_const()?].as_int()?.to_i64();
        let lanes = |ty: TypeId| {
            cx[ty].element_count().filter(|_| cx[ty].is_vector()).map(|count| count as i64)
        };
        let same_lanes = |a: TypeId, b: TypeId| {
            cx[a].is_vector() && cx[b].is_vector() && cx.scalar_type(a) == cx.scalar_type(b)
        };
        let is_mask_of = |mask, vector: TypeId| {
            cx[vector].is_vector() && mask == cx.with_scalar_type(vector, TypeId::I1)
        };
        let is_aligned_part = |part, index| {
            Option::zip(lanes(part), number(index)).is_some_and(|(len, at)| at % len == 0)
        };
        let has_area = |matrix, rows, columns| {
            lanes(matrix).is_some()
                && lanes(matrix)
                    == number(rows).zip(number(columns)).and_then(|(a, b)| a.checked_mul(b))
        };
        match signature.params[..] {
            [value] if is("bswap") => {
                cx[cx.scalar_type(value)].int_bits().is_some_and(|bits| bits % 16 == 0)
            }
            [.., vector] if name.starts_with(b"vector.reduce.") => {
                cx[vector].is_vector() && cx.scalar_type(vector) == ret
            }
            [value, _] if is("scmp") || is("ucmp") => {
                let scalar = cx.scalar_type(ret);
                cx[scalar].int_bits() > Some(1) && ret == cx.with_scalar_type(value, scalar)
            }
            [pointer, mask] if is("ptrmask") => {
                let bits = cx[cx.scalar_type(pointer)]
                    .addr_space()
                    .map(|space| self.module.layout.index_bits(space));
                ret == pointer
                    && bits
                        .is_some_and(|bits| mask == cx.with_scalar_type(pointer, cx.int_type(bits)))
            }
            [value, _] if is("is.fpclass") => {
                ret == cx.with_scalar_type(value, TypeId::I1)
                    && number(1).is_some_and(|mask| mask >> 10 == 0)
            }
            [_, .., mask, fallback] if is("masked.load") || is("masked.gather") => {
                ret == fallback && is_mask_of(mask, ret)
            }
            [value, _, .., mask] if is("masked.store") || is("masked.scatter") => {
                is_mask_of(mask, value)
            }
            [whole, _] if is("vector.extract") => same_lanes(whole, ret) && is_aligned_part(ret, 1),
            [whole, part, _] if is("vector.insert") => {
                whole == ret && same_lanes(whole, part) && is_aligned_part(part, 2)
            }
            [left, right, _]
                if is("vector.splice")
                    && !is("vector.splice.left")
                    && !is("vector.splice.right") =>
            {
                let is_scalable = matches!(cx[ret], Type::Vector { scalable: true, .. });
                left == ret
                    && right == ret
                    && lanes(ret)
                        .zip(number(2))
                        .is_some_and(|(len, at)| is_scalable || (-len..=len).contains(&at))
            }
            [] if is("stepvector") => {
                cx[ret].is_vector() && cx[cx.scalar_type(ret)].int_bits() >= Some(8)
            }
            [_, _] if is("get.active.lane.mask") => is_mask_of(ret, ret),
            [matrix, _, _] if is("matrix.transpose") => {
                same_lanes(matrix, ret) && has_area(ret, 1, 2)
            }
            [left, right, _, _, _] if is("matrix.multiply") => {
                has_area(left, 2, 3) && has_area(right, 3, 4) && has_area(ret, 2, 4)
            }
            [_, _, _, _, _] if is("matrix.column.major.load") => has_area(ret, 3, 4),
            [matrix, _, _, _, _, _] if is("matrix.column.major.store") => has_area(matrix, 4, 5),
            _ => true,
        }
    }

    /// LangRef, "Assume Operand Bundles": the tag is an attribute, on the first operand.
    fn assumption(&self, body: &Body, tag: &[u8], operands: &[Value]) -> Check {
        let ty = |&value: &Value| &self.cx[body.type_of(self.cx, value)];
        let fits =
            match (tag, operands) {
                (b"ignore", _) => true,
                (b"separate_storage", [first, second]) => ty(first).is_ptr() && ty(second).is_ptr(),
                (b"align", [pointer, numbers @ ..]) => {
                    ty(pointer).is_ptr()
                        && matches!(numbers.len(), 1 | 2)
                        && numbers.iter().all(|number| ty(number).is_int())
                }
                (b"dereferenceable", [pointer, size]) => ty(pointer).is_ptr() && ty(size).is_int(),
                _ => tag.to_str().ok().and_then(AttrKind::from_keyword).is_some_and(|kind| {
                    match operands {
                        [_, number] if kind.syntax() != ArgSyntax::None => {
                            number.as_const().is_some_and(|id| self.cx[id].as_int().is_some())
                        }
                        _ if kind.syntax() != ArgSyntax::None => false,
                        [_] => kind.places().contains(Places::PARAM),
                        [] => !kind.places().contains(Places::PARAM),
                        _ => false,
                    }
                }),
            };
        require!(
            fits,
            "the assumption \"{}\" is unknown, or has the wrong operands",
            tag.as_bstr()
        );
        Ok(())
    }
}
