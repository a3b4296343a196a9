//! Opcodes, with the immediates that are not values.

use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::{Align, Call, Symbol, TypeId};

/// What an instruction does. Each variant lists the operands that go with it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[block]` or `[condition, then, else]`
    Br,
    /// `[value, default, (case, block)*]`
    Switch,
    /// `[address, block*]`
    IndirectBr,
    /// `[callee, argument*, bundle operand*, normal, unwind]`
    Invoke(Box<Call>),
    /// `[callee, argument*, bundle operand*, fallthrough, indirect*]`
    CallBr(Box<Call>),
    /// `[exception]`
    Resume,
    /// `[]`
    Unreachable,
    /// `[pad]` to unwind to the caller, or `[pad, block]`
    CleanupRet,
    /// `[pad, block]`
    CatchRet,
    /// `[parent, handler+]`, and then the unwind block unless it unwinds to the caller
    CatchSwitch { unwinds_to_caller: bool },

    /// `[value]`
    FNeg,
    /// `[left, right]`
    Binary(BinOp),
    /// `[value]`
    Cast(CastOp),
    /// `[left, right]`
    ICmp(IntPred),
    /// `[left, right]`
    FCmp(FloatPred),
    /// `[condition, then, else]`
    Select,
    /// `[(value, block)*]`
    Phi,
    /// `[value]`
    Freeze,

    /// `[]` for one element, or `[count]`
    Alloca { ty: TypeId, align: Align },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `[]`
    Fence(Atomicity),
    /// `[pointer, expected, new]`
    CmpXchg { access: Access, failure: Ordering },
    /// `[pointer, value]`
    AtomicRmw(RmwOp, Access),
    /// `[base, index*]`, stepping through the given source type
    #[strum(serialize = "getelementptr")]
    Gep(TypeId),

    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right, constant mask]`
    ShuffleVector,
    /// `[aggregate]`
    ExtractValue(Box<[u32]>),
    /// `[aggregate, value]`
    InsertValue(Box<[u32]>),

    /// `[callee, argument*, bundle operand*]`
    Call(Box<Call>),
    /// `[list]`
    #[strum(serialize = "va_arg")]
    VaArg,
    /// `[clause*]`; a clause of array type is a `filter`, any other a `catch`
    LandingPad,
    /// `[catchswitch, argument*]`
    CatchPad,
    /// `[parent, argument*]`
    CleanupPad,
}

impl Op {
    /// The keyword that starts the instruction.
    pub fn mnemonic(&self) -> &'static str {
        match self {
            Self::Binary(op) => op.into(),
            Self::Cast(op) => op.into(),
            other => other.into(),
        }
    }

    #[inline]
    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Self::Ret
                | Self::Br
                | Self::Switch
                | Self::IndirectBr
                | Self::Invoke(_)
                | Self::CallBr(_)
                | Self::Resume
                | Self::Unreachable
                | Self::CleanupRet
                | Self::CatchRet
                | Self::CatchSwitch { .. }
        )
    }

    /// Whether a block that starts with this is entered only by unwinding.
    pub fn is_eh_pad(&self) -> bool {
        matches!(
            self,
            Self::LandingPad | Self::CatchPad | Self::CleanupPad | Self::CatchSwitch { .. }
        )
    }

    #[inline]
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) => Some(call),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) => Some(call),
            _ => None,
        }
    }

    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Load(access)
            | Self::Store(access)
            | Self::CmpXchg { access, .. }
            | Self::AtomicRmw(_, access) => Some(access),
            _ => None,
        }
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Self::Load(access)
            | Self::Store(access)
            | Self::CmpXchg { access, .. }
            | Self::AtomicRmw(_, access) => Some(access),
            _ => None,
        }
    }
}

/// How a load, store or atomic update reaches memory. `volatile` is one of the [`Flags`](crate::Flags).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub atomic: Option<Atomicity>,
}

impl Access {
    pub fn plain(align: Align) -> Self {
        Self { align, atomic: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomicity {
    pub ordering: Ordering,
    /// The `syncscope`; `None` is the whole system.
    pub scope: Option<Symbol>,
}

macro_rules! keywords {
    ($case:literal $name:ident: $($variant:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantArray)]
        #[strum(serialize_all = $case)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = Self::VARIANTS;
        }
    };
}

keywords!("snake_case" Ordering: Unordered Monotonic Acquire Release AcqRel SeqCst);
keywords!("lowercase" BinOp:
    Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor FAdd FSub FMul FDiv FRem);
keywords!("lowercase" CastOp:
    Trunc ZExt SExt FpTrunc FpExt FpToUi FpToSi UiToFp SiToFp PtrToInt PtrToAddr IntToPtr BitCast
    AddrSpaceCast);
keywords!("lowercase" IntPred: Eq Ne Ugt Uge Ult Ule Sgt Sge Slt Sle);
keywords!("lowercase" FloatPred: False Oeq Ogt Oge Olt Ole One Ord Uno Ueq Ugt Uge Ult Ule Une True);
keywords!("snake_case" RmwOp:
    Xchg Add Sub And Nand Or Xor Max Min Umax Umin Fadd Fsub Fmax Fmin Fmaximum Fminimum
    UincWrap UdecWrap UsubCond UsubSat);

impl BinOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

impl RmwOp {
    pub fn is_float(self) -> bool {
        matches!(
            self,
            Self::Fadd | Self::Fsub | Self::Fmax | Self::Fmin | Self::Fmaximum | Self::Fminimum
        )
    }
}
