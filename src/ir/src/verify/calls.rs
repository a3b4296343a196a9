//! Calls: arguments, operand bundles, `musttail` and `swifterror`.

use smallvec::SmallVec;

use super::body::Flow;
use super::{Check, Verifier};
use crate::AttrKind::*;
use crate::{
    Attr, AttrList, AttrPosition, Body, Call, CallSite, CallingConv, CastOp, ConstKind, Flags,
    Inst, InstId, Op, TypeId, Value,
};

impl<'m> Verifier<'m> {
    pub(super) fn call(&mut self, flow: &Flow<'m>, id: InstId, call: &Call) -> Check {
        let (cx, body, inst) = (self.cx, flow.body, &flow.body[id]);
        let signature = cx.signature(call.fn_ty);
        let mut types: SmallVec<[TypeId; 8]> =
            inst.args().iter().map(|&arg| body.type_of(cx, arg)).collect();
        let (passed, taken) = (types.len(), signature.params.len());
        require!(
            passed == taken || passed > taken && signature.variadic,
            "the call passes {passed} arguments, but its type takes {taken}"
        );
        for (ty, &param) in types.iter_mut().zip(&signature.params) {
            if param == TypeId::METADATA {
                *ty = param;
            }
            self.require_type("an argument", *ty, param)?;
        }
        let site = self.module.call_site(inst).expect("the instruction is a call");
        // LLVM's verifier looks at no attribute of an `asm goto`, but for its constraints.
        let is_asm_goto = matches!(inst.op, Op::CallBr(_)) && site.is_inline_asm();
        if is_asm_goto {
            self.parsable_attrs(&call.attrs)?;
        } else {
            self.attr_list(&call.attrs, signature, &types)?;
        }

        let callee = self.module.as_global(inst.operands[0]).map(|id| &self.module[id]);
        if let Some(intrinsic) = callee.and_then(|callee| callee.intrinsic()) {
            require!(site.target.is_some(), "an intrinsic must be called with its own type");
            self.intrinsic_call(body, &site, intrinsic)?;
        } else if let Some(ConstKind::InlineAsm(asm)) =
            inst.operands[0].as_const().map(|id| &cx[id].kind)
        {
            self.asm_call(&site, asm)?;
        } else {
            self.require_ordinary_signature(signature)?;
            require!(!matches!(inst.op, Op::CallBr(_)), "`callbr` needs inline assembly");
            require!(
                !call.attrs.iter().any(|(_, set)| cx[set].has(ElementType)),
                "`elementtype` needs an intrinsic or inline assembly"
            );
        }
        if !is_asm_goto {
            self.call_attrs(body, &site)?;
        }
        self.bundles(body, &site)?;
        if call.is_must_tail() {
            self.must_tail(flow, id, &site)?;
        }
        Ok(())
    }

    /// On such an argument, LLVM checks neither `immarg` nor that `swifterror` has its slot.
    fn is_variadic(&self, site: &CallSite, position: AttrPosition) -> bool {
        let fixed = self.cx.signature(site.call.fn_ty).params.len();
        matches!(position, AttrPosition::Param(index) if index as usize >= fixed)
    }

    /// The attributes that must agree with the callee or with the argument.
    fn call_attrs(&self, body: &Body, site: &CallSite) -> Check {
        let cx = self.cx;
        let callee = self.module.as_global(site.inst.operands[0]);
        let callee = callee.and_then(|id| self.module[id].as_function());
        let declared =
            |position, kind| callee.is_some_and(|callee| callee.attrs.has(cx, position, kind));
        for (position, set) in site.call.attrs.iter() {
            for kind in [Speculatable, ImmArg] {
                require!(
                    !cx[set].has(kind)
                        || declared(position, kind)
                        || self.is_variadic(site, position),
                    "a call has `{}` only if its callee does",
                    kind.keyword()
                );
            }
            require!(
                position != AttrPosition::Function
                    || !cx[set].has(Preallocated)
                    || site.intrinsic().is_some(),
                "only `llvm.call.preallocated.arg` is `preallocated` as a whole"
            );
        }
        for (index, &arg) in (0..).zip(site.inst.args()) {
            let position = AttrPosition::Param(index);
            let has = |kind| site.has_attr(position, kind);
            let is_immediate = || has(ImmArg) && !self.is_variadic(site, position);
            if site.intrinsic().is_some_and(|intrinsic| {
                is_immediate() || intrinsic.takes_immediate(index as usize)
            }) {
                require!(
                    arg.as_const().is_some_and(|id| self.is_number(id)),
                    "argument {index} must be a literal number"
                );
            }
            require!(
                arg.as_const().is_none_or(|id| cx[cx[id].ty] != crate::Type::X86Amx),
                "an `x86_amx` argument cannot be constant"
            );
            let slot = arg
                .as_inst()
                .map(|inst| &body[inst])
                .filter(|inst| matches!(inst.op, Op::Alloca { .. }));
            if let Some(slot) = slot {
                require!(
                    !has(InAlloca) || slot.flags.contains(Flags::INALLOCA),
                    "an `inalloca` argument needs an `inalloca` slot"
                );
            }
        }
        Ok(())
    }

    /// Whether LLVM reads `id` as a literal number: it folds expressions of those while parsing.
    fn is_number(&self, id: crate::ConstId) -> bool {
        match &self.cx[id].kind {
            ConstKind::Expr(expr) => {
                expr.operands.iter().all(|&part| self.cx[part].is_zero() || self.is_number(part))
            }
            kind => matches!(kind, ConstKind::Int(_) | ConstKind::Float(_)),
        }
    }

    fn bundles(&self, body: &Body, site: &CallSite) -> Check {
        let cx = self.cx;
        let mut seen = SmallVec::<[_; 4]>::new();
        for (tag, operands) in site.inst.bundles() {
            let type_of = |value| body.type_of(cx, value);
            let is_literal = |value: Value, ty| {
                value.as_const().is_some_and(|id| cx[id].ty == ty && cx[id].as_int().is_some())
            };
            let is_inst = |value: Value, accepts: fn(&Op) -> bool| {
                value.as_inst().is_some_and(|id| accepts(&body[id].op))
            };
            let fits = match (&*cx[tag], operands) {
                (b"deopt" | b"gc-transition" | b"gc-live", _) | (b"cfguardtarget", [_]) => true,
                (b"funclet", &[pad]) => {
                    is_inst(pad, |op| matches!(op, Op::CatchPad | Op::CleanupPad))
                }
                (b"preallocated" | b"convergencectrl", &[token]) => {
                    type_of(token) == TypeId::TOKEN && is_inst(token, |op| op.call().is_some())
                }
                (b"kcfi", &[hash]) => is_literal(hash, TypeId::I32),
                (b"ptrauth", &[key, discriminator]) => {
                    is_literal(key, TypeId::I32)
                        && type_of(discriminator) == TypeId::I64
                        && site.target.is_none()
                }
                (b"clang.arc.attachedcall", &[handler]) => self.is_attached_call(site, handler),
                (
                    b"cfguardtarget"
                    | b"funclet"
                    | b"preallocated"
                    | b"convergencectrl"
                    | b"kcfi"
                    | b"ptrauth"
                    | b"clang.arc.attachedcall",
                    _,
                ) => false,
                _ => continue,
            };
            require!(
                fits,
                "the \"{}\" bundle does not fit this call, or has the wrong operands",
                &cx[tag]
            );
            require!(!seen.contains(&tag), "a call has at most one \"{}\" bundle", &cx[tag]);
            seen.push(tag);
        }
        Ok(())
    }

    fn is_attached_call(&self, site: &CallSite, handler: Value) -> bool {
        let never_returns =
            site.inst.ty == TypeId::VOID && site.has_attr(AttrPosition::Function, NoReturn);
        let takes_result = |id| {
            let name = self.module.name(id);
            let name = name.strip_prefix(b"llvm.objc.").or(name.strip_prefix(b"objc_"));
            matches!(
                name,
                Some(
                    b"retainAutoreleasedReturnValue"
                        | b"claimAutoreleasedReturnValue"
                        | b"unsafeClaimAutoreleasedReturnValue"
                )
            )
        };
        (self.cx[site.inst.ty].is_ptr() || never_returns)
            && self.module.as_global(handler).is_some_and(takes_result)
    }

    fn must_tail(&self, flow: &Flow, id: InstId, site: &CallSite) -> Check {
        let (cx, body, caller, call) = (self.cx, flow.body, flow.function, site.call);
        let (ours, theirs) = (cx.signature(caller.ty), cx.signature(call.fn_ty));
        require!(!site.is_inline_asm(), "inline assembly cannot be `musttail`");
        require!(
            (ours.variadic, ours.ret, caller.conv) == (theirs.variadic, theirs.ret, call.conv),
            "`musttail` needs the caller's convention, result type and variable arguments"
        );
        let after = |inst| flow.next(inst).map(|next| (next, &body[next]));
        let result = match after(id) {
            Some((cast, Inst { op: Op::Cast(CastOp::BitCast), operands, .. }))
                if operands[0] == id.into() =>
            {
                cast
            }
            _ => id,
        };
        let is_result = |&value: &Value| {
            value == result.into()
                || value
                    .as_const()
                    .is_some_and(|id| matches!(cx[id].kind, ConstKind::Undef | ConstKind::Poison))
        };
        require!(
            after(result)
                .is_some_and(|(_, ret)| ret.op == Op::Ret && ret.operands.iter().all(is_result)),
            "a `musttail` call must be followed by the `ret` of its result"
        );

        if matches!(call.conv, CallingConv::Other(name) if cx[name] == "tailcc" || cx[name] == "swifttailcc")
        {
            let is_forbidden = |(position, set): (AttrPosition, crate::AttrSetId)| {
                matches!(position, AttrPosition::Param(_))
                    && [InAlloca, InReg, SwiftError, Preallocated, ByRef]
                        .into_iter()
                        .any(|kind| cx[set].has(kind))
            };
            require!(
                !ours.variadic && !caller.attrs.iter().chain(call.attrs.iter()).any(is_forbidden),
                "with this convention, `musttail` allows no variable arguments, `inalloca`, `inreg`, `swifterror`, `preallocated` or `byref`"
            );
            return Ok(());
        }
        require!(
            site.intrinsic().is_some() || ours.params == theirs.params,
            "`musttail` needs the caller's parameter types"
        );
        let passing = |list: &AttrList, index| -> Vec<&Attr> {
            let set = &cx[list.get(AttrPosition::Param(index))];
            let matters = |attr: &&Attr| match attr.kind {
                Align => set.has(ByVal) || set.has(ByRef),
                kind => kind.is_abi() && !matches!(kind, ZeroExt | SignExt | NoExt | Nest),
            };
            set.iter().filter(matters).collect()
        };
        require!(
            (0..ours.params.len() as u32)
                .all(|index| passing(&caller.attrs, index) == passing(&call.attrs, index)),
            "`musttail` needs each argument passed as the caller's parameter is"
        );
        Ok(())
    }

    /// A `swifterror` slot is only loaded, stored to, called, and passed as `swifterror`.
    pub(super) fn swift_errors(&self, flow: &Flow) -> Check {
        let body = flow.body;
        let is_slot = |value| match value {
            Value::Inst(inst) => body[inst].flags.contains(Flags::SWIFTERROR),
            Value::Param(param) => flow.function.attrs.has(self.cx, param.into(), SwiftError),
            _ => false,
        };
        let has_slots =
            body.params().map(Value::from).chain(body.inst_ids().map(Value::from)).any(is_slot);
        for (id, inst) in body.insts().filter(|(_, inst)| has_slots || inst.op.call().is_some()) {
            // No `callbr` takes a slot, whatever its attributes say.
            let site = self.module.call_site(inst).filter(|_| !matches!(inst.op, Op::CallBr(_)));
            for (operand, &value) in inst.operands.iter().enumerate() {
                let site = site.filter(|_| (1..=inst.args().len()).contains(&operand));
                let position = AttrPosition::Param(operand.saturating_sub(1) as u32);
                let is_passed = site.is_some_and(|site| site.has_attr(position, SwiftError));
                if is_passed && site.is_some_and(|site| self.is_variadic(&site, position)) {
                    continue;
                }
                let is_accessed = matches!(
                    (&inst.op, operand),
                    (Op::Load(_) | Op::Call(_) | Op::Invoke(_), 0) | (Op::Store(_), 1)
                );
                if is_passed != is_slot(value) && !is_accessed {
                    return Err(super::Fault::from("a `swifterror` slot, and only that, is passed as `swifterror`; it has no other use but loads and stores").at(id));
                }
            }
        }
        Ok(())
    }
}
