//! Attributes of functions and calls.

use super::{Check, Verifier};
use crate::AttrKind::*;
use crate::attr::{AllocKind, MemoryLocation, ModRef, Places};
use crate::{
    Attr, AttrArg, AttrKind, AttrList, AttrPosition, AttrSet, FnType, Function, Global, Symbol,
    TypeId,
};

/// No position has two of one row.
const EXCLUSIVE: &[&[AttrKind]] = &[
    &[ByVal, InAlloca, Preallocated, Nest, ByRef, SRet],
    &[ByVal, InAlloca, Preallocated, Nest, ByRef, InReg],
    &[ReadNone, ReadOnly, WriteOnly],
    &[ReadNone, ReadOnly, Writable],
    &[InAlloca, ReadOnly],
    &[SRet, Returned],
    &[ZeroExt, SignExt],
    &[NoInline, AlwaysInline],
    &[OptNone, OptSize, OptDebug],
    &[OptNone, MinSize, OptDebug],
    &[SanitizeRealtime, SanitizeRealtimeBlocking],
];

/// No two parameters have one of these.
const UNIQUE: [AttrKind; 6] = [Nest, Returned, SRet, SwiftSelf, SwiftAsync, SwiftError];

impl Verifier<'_> {
    /// `args` are the parameters' types, followed by those of a call's variable arguments.
    pub(super) fn attr_list(
        &mut self,
        list: &AttrList,
        signature: &FnType,
        args: &[TypeId],
    ) -> Check {
        let mut seen = [false; UNIQUE.len()];
        for (position, id) in list.iter() {
            let set = &self.cx[id];
            let ty = match position {
                AttrPosition::Function => TypeId::VOID,
                AttrPosition::Return => signature.ret,
                AttrPosition::Param(index) => *args
                    .get(index as usize)
                    .ok_or("there are attributes past the last parameter")?,
            };
            self.attr_set(set, position, ty)?;
            match position {
                AttrPosition::Function => self.parameter_references(set, signature)?,
                AttrPosition::Return => {}
                AttrPosition::Param(index) => {
                    for (kind, seen) in
                        UNIQUE.into_iter().zip(&mut seen).filter(|(kind, _)| set.has(*kind))
                    {
                        require!(
                            !std::mem::replace(seen, true),
                            "only one parameter can be `{}`",
                            kind.keyword()
                        );
                    }
                    self.parameter_in_list(list, signature, args, index as usize, set)?;
                }
            }
        }
        Ok(())
    }

    /// What LLVM's parser asks of attributes, whether or not its verifier looks at them.
    pub(super) fn parsable_attrs(&mut self, list: &AttrList) -> Check {
        let cx = self.cx;
        for (position, set) in list.iter() {
            for attr in cx[set].iter() {
                // The parser takes `align` anywhere, since a function's own is written as one.
                if attr.kind != Align {
                    self.attr_place(attr, position)?;
                }
                literal_arg(attr)?;
                if let AttrArg::Type(ty) = attr.arg {
                    self.facts(ty)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn attr_place(&self, attr: &Attr, position: AttrPosition) -> Check {
        let (place, noun) = match position {
            AttrPosition::Function => (Places::FUNCTION, "function"),
            AttrPosition::Return => (Places::RETURN, "result"),
            AttrPosition::Param(_) => (Places::PARAM, "parameter"),
        };
        require!(
            attr.kind.places().contains(place),
            "`{}` is no attribute of a {noun}",
            self.module.show_attr(attr)
        );
        Ok(())
    }

    fn attr_set(&mut self, set: &AttrSet, position: AttrPosition, ty: TypeId) -> Check {
        for attr in set.iter() {
            self.attr_place(attr, position)?;
            // LangRef gives these two a type, but LLVM's verifier lets them stand on any.
            let is_unchecked = matches!(attr.kind, WriteOnly | NoExt);
            require!(
                position == AttrPosition::Function || is_unchecked || attr.fits_type(self.cx, ty),
                "`{}` does not apply to `{}`",
                self.module.show_attr(attr),
                self.cx.show_type(ty)
            );
            literal_arg(attr)?;
            self.attr_arg(attr)?;
        }
        if set.iter().len() > 1 {
            for row in EXCLUSIVE {
                let mut present = row.iter().filter(|&&kind| set.has(kind));
                if let (Some(first), Some(second)) = (present.next(), present.next()) {
                    return Err(format!(
                        "`{}` and `{}` exclude each other",
                        first.keyword(),
                        second.keyword()
                    )
                    .into());
                }
            }
            require!(
                !set.has(ImmArg) || set.iter().all(|attr| matches!(attr.kind, ImmArg | Range)),
                "`immarg` stands alone"
            );
        }
        require!(!set.has(OptNone) || set.has(NoInline), "`optnone` needs `noinline`");
        Ok(())
    }

    fn attr_arg(&mut self, attr: &Attr) -> Check {
        let keyword = || attr.kind.keyword();
        match attr.arg {
            AttrArg::Type(ty)
                if matches!(attr.kind, ByVal | ByRef | InAlloca | Preallocated | SRet) =>
            {
                self.require_sized(ty)?;
                require!(
                    attr.kind == SRet || self.module.layout.alloc_size(ty) < 1 << 32,
                    "the type of `{}` is too large",
                    keyword()
                );
            }
            AttrArg::AllocKind(kinds) => {
                let action = kinds & (AllocKind::ALLOC | AllocKind::REALLOC | AllocKind::FREE);
                require!(
                    action.bits().is_power_of_two(),
                    "`allockind` needs one of alloc, realloc and free"
                );
                require!(
                    action != AllocKind::FREE || kinds == action,
                    "`allockind(\"free\")` stands alone"
                );
                require!(
                    !kinds.contains(AllocKind::ZEROED | AllocKind::UNINITIALIZED),
                    "memory is either zeroed or uninitialized"
                );
            }
            AttrArg::IntPair(least, most) if attr.kind == VScaleRange => require!(
                least.is_power_of_two()
                    && most.is_none_or(|most| most == 0 || most.is_power_of_two() && least <= most),
                "`vscale_range` needs powers of two, in order"
            ),
            AttrArg::Keyed(key, value) if attr.kind == AttrKind::String => {
                self.string_attr(key, value)?
            }
            _ => {}
        }
        Ok(())
    }

    fn string_attr(&self, key: Symbol, value: Symbol) -> Check {
        let (key, value) = (&self.cx[key], &self.cx[value]);
        let is_one_of = |values: &[&str]| values.iter().any(|other| value == other);
        let is_valid = match &**key {
            b"frame-pointer" => {
                is_one_of(&["all", "non-leaf", "none", "reserved", "non-leaf-no-reserve"])
            }
            b"sign-return-address" => is_one_of(&["none", "all", "non-leaf"]),
            b"sign-return-address-key" => is_one_of(&["a_key", "b_key"]),
            b"patchable-function-prefix" | b"patchable-function-entry" | b"warn-stack-size" => {
                value.iter().all(u8::is_ascii_digit) && value.to_string().parse::<u32>().is_ok()
            }
            b"less-precise-fpmad"
            | b"no-infs-fp-math"
            | b"no-nans-fp-math"
            | b"no-signed-zeros-fp-math"
            | b"no-jump-tables"
            | b"no-inline-line-tables"
            | b"profile-sample-accurate"
            | b"use-sample-profile"
            | b"branch-target-enforcement" => is_one_of(&["", "true", "false"]),
            _ => true,
        };
        require!(is_valid, "\"{key}\" cannot have the value \"{value}\"");
        Ok(())
    }

    fn parameter_references(&self, set: &AttrSet, signature: &FnType) -> Check {
        if let Some(&AttrArg::IntPair(size, count)) = set.arg(AllocSize) {
            let is_int = |index: u32| {
                signature.params.get(index as usize).is_some_and(|&ty| self.cx[ty].is_int())
            };
            require!(
                is_int(size) && count.is_none_or(|count| count != size && is_int(count)),
                "`allocsize` must name different integer parameters"
            );
        }
        Ok(())
    }

    /// The rules that relate one parameter to the rest of the signature.
    fn parameter_in_list(
        &self,
        list: &AttrList,
        signature: &FnType,
        args: &[TypeId],
        index: usize,
        set: &AttrSet,
    ) -> Check {
        let (cx, ty) = (self.cx, args[index]);
        if set.has(Returned) && ty != signature.ret {
            let bits = |ty| self.module.layout.size_in_bits(ty);
            require!(
                cx[ty].is_vector()
                    && cx[signature.ret].is_vector()
                    && bits(ty) == bits(signature.ret),
                "a `returned` parameter must have the type of the result"
            );
        }
        require!(
            !set.has(SRet) || index < 2 && index < signature.params.len(),
            "`sret` is the first or second parameter"
        );
        require!(!set.has(InAlloca) || index + 1 == args.len(), "`inalloca` is the last parameter");
        if set.has(Writable) {
            let memory = cx[list.get(AttrPosition::Function)].memory();
            require!(
                memory.get(MemoryLocation::Argument).contains(ModRef::WRITE),
                "`writable` needs `memory` to allow writing arguments"
            );
        }
        Ok(())
    }

    /// The rules that hold for a function, and not for a call.
    pub(super) fn declared_attrs(&self, global: &Global, function: &Function) -> Check {
        for (_, set) in function.attrs.iter() {
            let set = &self.cx[set];
            require!(!set.has(Builtin), "only a call can be `builtin`");
            require!(!set.has(ElementType), "only a call can have `elementtype`");
            require!(
                !set.has(ImmArg) || global.intrinsic().is_some(),
                "only an intrinsic can have `immarg`"
            );
            require!(
                !set.has(SRet) || self.cx.signature(function.ty).ret == TypeId::VOID,
                "a function with `sret` returns `void`"
            );
            require!(
                !set.has(JumpTable) || global.unnamed_addr == Some(crate::UnnamedAddr::Global),
                "`jumptable` needs `unnamed_addr`"
            );
        }
        Ok(())
    }
}

/// The rules for an attribute's argument that LLVM applies as it parses.
#[inline]
fn literal_arg(attr: &Attr) -> Check {
    match attr.arg {
        AttrArg::Int(bytes) => {
            require!(bytes > 0, "`{}` needs more than 0 bytes", attr.kind.keyword())
        }
        AttrArg::FpClasses(classes) => {
            require!(!classes.is_empty(), "`nofpclass` needs a class")
        }
        AttrArg::Range(ref range) => require!(
            range.start != range.end || range.start.is_zero(),
            "an empty `range` is written as 0, 0"
        ),
        AttrArg::ByteRanges(ref ranges) => require!(
            !ranges.is_empty()
                && ranges
                    .iter()
                    .flat_map(|range| [range.start, range.end])
                    .is_sorted_by(|a, b| a < b),
            "`initializes` needs ranges that ascend and do not touch"
        ),
        _ => {}
    }
    Ok(())
}
