//! What an instruction means for reference counts.

use irvet_ir::attr::{MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{Inst, Intrinsic, Module, Op};
use strum::VariantArray;

pub(crate) const ATTACHED_CALL: &str = "clang.arc.attachedcall";

/// `Rv` marks the calls that take part in the hand-over of a return value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, VariantArray)]
pub(crate) enum Kind {
    Retain,
    RetainRv,
    UnsafeClaimRv,
    RetainBlock,
    Release,
    Autorelease,
    AutoreleaseRv,
    RetainAutorelease,
    RetainAutoreleaseRv,
    NoopCast,
    PoolPush,
    PoolPop,
    StoreStrong,
    LoadWeak,
    LoadWeakRetained,
    InitWeak,
    StoreWeak,
    CopyWeak,
    MoveWeak,
    DestroyWeak,
    /// `clang.arc.use`: its operands are alive here.
    Use,
    /// `clang.arc.noop.use`, which does not even say that.
    NoopUse,
    /// A call that may release anything.
    Call,
    /// A call that neither releases nor autoreleases.
    QuietCall,
    #[default]
    NoCall,
}

impl Kind {
    pub(crate) fn of(module: &Module, inst: &Inst) -> Self {
        let Some(site) = module.call_site(inst) else { return Self::NoCall };
        match site.intrinsic() {
            None | Some(Intrinsic::Other) => {}
            Some(known) if matches!(inst.op, Op::Call(_)) => return Self::of_intrinsic(known),
            Some(_) => return Self::Call,
        }
        // Without a pointer to write through, an effect on argument memory is none.
        let has_pointer = inst.args().iter().any(|arg| arg.as_const().is_none());
        let mut memory = site.memory();
        if !has_pointer {
            memory = memory.with(MemoryLocation::Argument, ModRef::empty());
        }
        let only_reads = MemoryEffects::everywhere(ModRef::READ).contains(memory);
        let claims = Self::attached_to(module, inst).is_some();
        if only_reads && !claims { Self::QuietCall } else { Self::Call }
    }

    pub(crate) fn of_intrinsic(intrinsic: Intrinsic) -> Self {
        use Intrinsic::*;
        match intrinsic {
            ObjcRetain => Self::Retain,
            ObjcRetainAutoreleasedReturnValue | ObjcClaimAutoreleasedReturnValue => Self::RetainRv,
            ObjcUnsafeClaimAutoreleasedReturnValue => Self::UnsafeClaimRv,
            ObjcRetainBlock => Self::RetainBlock,
            ObjcRelease => Self::Release,
            ObjcAutorelease => Self::Autorelease,
            ObjcAutoreleaseReturnValue => Self::AutoreleaseRv,
            ObjcRetainAutorelease | ObjcRetainDotAutorelease => Self::RetainAutorelease,
            ObjcRetainAutoreleaseReturnValue => Self::RetainAutoreleaseRv,
            ObjcRetainedObject | ObjcUnretainedObject | ObjcUnretainedPointer => Self::NoopCast,
            ObjcAutoreleasePoolPush => Self::PoolPush,
            ObjcAutoreleasePoolPop => Self::PoolPop,
            ObjcStoreStrong => Self::StoreStrong,
            ObjcLoadWeak => Self::LoadWeak,
            ObjcLoadWeakRetained => Self::LoadWeakRetained,
            ObjcInitWeak => Self::InitWeak,
            ObjcStoreWeak => Self::StoreWeak,
            ObjcCopyWeak => Self::CopyWeak,
            ObjcMoveWeak => Self::MoveWeak,
            ObjcDestroyWeak => Self::DestroyWeak,
            ObjcClangArcUse => Self::Use,
            ObjcClangArcNoopUse => Self::NoopUse,
            _ => Self::QuietCall,
        }
    }

    /// The call that a `clang.arc.attachedcall` bundle makes on the result of `inst`.
    pub(crate) fn attached_to(module: &Module, inst: &Inst) -> Option<Self> {
        let (_, operands) = inst.bundles().find(|&(tag, _)| module.cx[tag] == ATTACHED_CALL)?;
        let name = module.name(module.as_global(*operands.first()?)?);
        let is_unsafe = name.ends_with(b"unsafeClaimAutoreleasedReturnValue");
        Some(if is_unsafe { Self::UnsafeClaimRv } else { Self::RetainRv })
    }

    /// Whether the program pays for a call of the runtime here.
    pub(crate) fn is_runtime_call(self) -> bool {
        !matches!(self, Self::Use | Self::NoopUse | Self::Call | Self::QuietCall | Self::NoCall)
    }

    /// Whether this only changes the count of its operand, and so does nothing to null.
    pub(crate) fn counts(self) -> bool {
        self.hands_back_operand() || matches!(self, Self::Release | Self::RetainBlock)
    }

    /// Whether this is a counting call whose result is its operand.
    pub(crate) fn hands_back_operand(self) -> bool {
        self.retains()
            || matches!(self, Self::UnsafeClaimRv | Self::Autorelease | Self::AutoreleaseRv)
    }

    /// Which argument the result is a copy of.
    pub(crate) fn copied_argument(self) -> Option<usize> {
        match self {
            Self::InitWeak | Self::StoreWeak => Some(1),
            _ => (self.hands_back_operand() || self == Self::NoopCast).then_some(0),
        }
    }

    pub(crate) fn retains(self) -> bool {
        use Kind::*;
        matches!(self, Retain | RetainRv | RetainAutorelease | RetainAutoreleaseRv)
    }

    pub(crate) fn autoreleases(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Autorelease | AutoreleaseRv | RetainAutorelease | RetainAutoreleaseRv | LoadWeak
        )
    }

    /// Whether this is a release point. Releasing one object may free any other through its fields.
    pub(crate) fn may_release(self) -> bool {
        use Kind::*;
        matches!(self, Release | UnsafeClaimRv | PoolPop | StoreStrong | Call)
    }

    /// How many of the first arguments are addresses of weak slots.
    pub(crate) fn weak_slots(self) -> usize {
        use Kind::*;
        match self {
            LoadWeak | LoadWeakRetained | InitWeak | StoreWeak | DestroyWeak => 1,
            CopyWeak | MoveWeak => 2,
            _ => 0,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct KindSet(u32);

impl KindSet {
    pub(crate) fn of(kinds: impl IntoIterator<Item = Kind>) -> Self {
        Self(kinds.into_iter().fold(0, |set, kind| set | 1 << kind as u32))
    }

    #[inline]
    pub(crate) fn any(self, wanted: impl Fn(Kind) -> bool) -> bool {
        self.0 & Self::of(Kind::VARIANTS.iter().copied().filter(|&kind| wanted(kind))).0 != 0
    }
}
