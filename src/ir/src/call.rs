//! What `call`, `invoke` and `callbr` have in common, and what holds of their operands.

use bstr::ByteSlice;

use crate::attr::{Captures, MemoryEffects, MemoryLocation, ModRef};
use crate::{
    AttrKind, AttrList, AttrPosition, AttrSet, ConstKind, Function, GlobalId, Inst, Intrinsic,
    Module, Op, Symbol, TypeId, Value,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function type that the call is made with, which need not be the callee's own.
    pub fn_ty: TypeId,
    pub conv: CallingConv,
    pub tail: Option<TailKind>,
    pub attrs: AttrList,
    /// With the bundles' lengths, this divides up the instruction's operands.
    pub arg_count: u32,
    pub bundles: Vec<Bundle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Symbol,
    pub len: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum TailKind {
    Tail,
    MustTail,
    NoTail,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CallingConv {
    #[default]
    C,
    Fast,
    Cold,
    /// Any other convention, as it is spelled: `swiftcc`, `cc 11`.
    Other(Symbol),
}

impl Call {
    /// A C call without attributes or bundles.
    pub fn new(fn_ty: TypeId, arg_count: usize) -> Self {
        Self {
            fn_ty,
            conv: CallingConv::C,
            tail: None,
            attrs: AttrList::default(),
            arg_count: arg_count as u32,
            bundles: Vec::new(),
        }
    }

    #[inline]
    pub fn is_must_tail(&self) -> bool {
        self.tail == Some(TailKind::MustTail)
    }

    /// How many operands come before the successors: callee, arguments and bundle operands.
    pub fn data_operand_count(&self) -> usize {
        1 + (self.arg_count + self.bundles.iter().map(|bundle| bundle.len).sum::<u32>()) as usize
    }

    /// The part that the instruction's operand number `index` plays.
    pub fn operand_role(&self, index: usize) -> Option<CallOperand> {
        let Some(mut rest) = (index as u32).checked_sub(1) else {
            return Some(CallOperand::Callee);
        };
        if rest < self.arg_count {
            return Some(CallOperand::Arg(rest));
        }
        rest -= self.arg_count;
        for (bundle, &Bundle { len, .. }) in (0..).zip(&self.bundles) {
            if rest < len {
                return Some(CallOperand::Bundle { bundle, index: rest });
            }
            rest -= len;
        }
        None
    }
}

/// A value that goes into or comes out of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallOperand {
    Return,
    Callee,
    Arg(u32),
    Bundle { bundle: u32, index: u32 },
}

impl Inst {
    pub fn call(call: Call, ret: TypeId, callee: Value, args: &[Value]) -> Self {
        Self::new(Op::Call(Box::new(call)), ret, [callee].into_iter().chain(args.iter().copied()))
    }

    /// The called value, if this is a call of any kind.
    #[inline]
    pub fn callee(&self) -> Option<Value> {
        self.op.call().map(|_| self.operands[0])
    }

    #[inline]
    pub fn is_must_tail(&self) -> bool {
        self.op.call().is_some_and(Call::is_must_tail)
    }

    /// The arguments; none unless this is a call.
    #[inline]
    pub fn args(&self) -> &[Value] {
        self.op.call().map_or(&[], |call| &self.operands[1..=call.arg_count as usize])
    }

    pub fn args_mut(&mut self) -> &mut [Value] {
        match self.op.call() {
            Some(call) => &mut self.operands[1..=call.arg_count as usize],
            None => &mut [],
        }
    }

    /// Each operand bundle's tag and operands.
    pub fn bundles(&self) -> impl Iterator<Item = (Symbol, &[Value])> {
        let mut start = 1 + self.args().len();
        self.op.call().into_iter().flat_map(|call| &call.bundles).map(move |bundle| {
            let operands = &self.operands[start..][..bundle.len as usize];
            start += operands.len();
            (bundle.tag, operands)
        })
    }

    /// Removes the bundles whose tag `keep` rejects, with their operands.
    pub fn retain_bundles(&mut self, mut keep: impl FnMut(Symbol) -> bool) {
        let Some(call) = self.op.call_mut() else { return };
        let mut start = 1 + call.arg_count as usize;
        call.bundles.retain(|bundle| {
            let (kept, end) = (keep(bundle.tag), start + bundle.len as usize);
            if kept {
                start = end;
            } else {
                self.operands.drain(start..end);
            }
            kept
        });
    }
}

/// A call together with its module, which answers for the site and the callee at once.
#[derive(Clone, Copy)]
pub struct CallSite<'m> {
    module: &'m Module,
    pub inst: &'m Inst,
    pub call: &'m Call,
    /// The function that is called by name and with its own type. Only then do its attributes
    /// describe this call's operands.
    pub target: Option<(GlobalId, &'m Function)>,
}

impl Module {
    /// `None` unless `inst` is a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn call_site<'m>(&'m self, inst: &'m Inst) -> Option<CallSite<'m>> {
        let call = inst.op.call()?;
        let target = self.as_global(inst.operands[0]).and_then(|id| {
            let function = self.get(id)?.as_function()?;
            (function.ty == call.fn_ty).then_some((id, function))
        });
        Some(CallSite { module: self, inst, call, target })
    }
}

impl<'m> CallSite<'m> {
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.module[self.target?.0].intrinsic()
    }

    pub fn is_inline_asm(&self) -> bool {
        let callee = self.inst.operands[0].as_const();
        callee.is_some_and(|id| matches!(self.module.cx[id].kind, ConstKind::InlineAsm(_)))
    }

    /// The attributes at `position` of the site, and then those of its target.
    #[inline]
    pub fn attr_sets(&self, position: AttrPosition) -> impl Iterator<Item = &'m AttrSet> + use<'m> {
        let cx = &self.module.cx;
        let of_target = self.target.map(|(_, function)| function.attrs.get(position));
        [self.call.attrs.get(position)].into_iter().chain(of_target).map(|set| &cx[set])
    }

    /// Whether the site or its target spells out `kind` at `position`.
    #[inline]
    pub fn has_attr(&self, position: AttrPosition, kind: AttrKind) -> bool {
        self.attr_sets(position).any(|set| set.has(kind))
    }

    /// What the call may do to memory, by its own and its target's attributes and its bundles.
    pub fn memory(&self) -> MemoryEffects {
        let mut sets = self.attr_sets(AttrPosition::Function).map(AttrSet::memory);
        let of_site = sets.next().unwrap_or(MemoryEffects::ANY);
        // Bundles widen what the callee declares, but the site's own claim covers them.
        of_site & sets.next().map_or(MemoryEffects::ANY, |declared| declared | self.bundle_memory())
    }

    /// What the operand bundles let the call do, whatever its callee is.
    pub fn bundle_memory(&self) -> MemoryEffects {
        if self.intrinsic() == Some(Intrinsic::Assume) {
            return MemoryEffects::NONE;
        }
        let effect = |bundle: &Bundle| match self.module.cx[bundle.tag].as_bytes() {
            b"ptrauth" | b"kcfi" | b"convergencectrl" | b"deactivation-symbol" => ModRef::empty(),
            b"deopt" | b"funclet" => ModRef::READ,
            _ => ModRef::all(),
        };
        MemoryEffects::everywhere(self.call.bundles.iter().map(effect).collect())
    }

    /// Whether `operand` has the attribute `kind`, directly or by implication.
    ///
    /// [`AttrKind::Captures`] asks for `captures(none)`. `null_is_valid` says whether the pointer
    /// may be null and dereferenceable: outside address space 0, or under `null_pointer_is_valid`.
    pub fn operand_has(&self, operand: CallOperand, kind: AttrKind, null_is_valid: bool) -> bool {
        let position = match operand {
            CallOperand::Return => AttrPosition::Return,
            CallOperand::Arg(index) => AttrPosition::Param(index),
            CallOperand::Callee => return false,
            // LangRef, "Deoptimization Operand Bundles": operands are read, not captured.
            CallOperand::Bundle { bundle, .. } => {
                return self.module.cx[self.call.bundles[bundle as usize].tag] == "deopt"
                    && matches!(kind, AttrKind::ReadOnly | AttrKind::Captures);
            }
        };
        // The callee of a `byval` argument sees a copy: its attributes say nothing of the
        // caller's pointer, which the call reads and does not keep.
        let is_access =
            matches!(kind, AttrKind::ReadNone | AttrKind::ReadOnly | AttrKind::WriteOnly);
        if self.has_attr(position, AttrKind::ByVal) && (is_access || kind == AttrKind::Captures) {
            return matches!(kind, AttrKind::ReadOnly | AttrKind::Captures);
        }
        let sets = || self.attr_sets(position);
        match kind {
            _ if is_access && operand != CallOperand::Return => {
                let on_arguments = self.memory().get(MemoryLocation::Argument);
                let access = sets().fold(on_arguments, |access, set| access & set.pointer_access());
                ModRef::allowed_by(kind).contains(access)
            }
            AttrKind::Captures => {
                sets().fold(Captures::ALL, |all, set| all & set.captures()) == Captures::NONE
            }
            _ => sets().any(|set| set.implies(kind, null_is_valid)),
        }
    }
}
