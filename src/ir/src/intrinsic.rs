//! The target-independent intrinsics that passes and oracles tell apart.

use crate::attr::{Captures, MemoryEffects, MemoryLocation, ModRef};
use crate::{Attr, AttrKind, AttrList, AttrPosition, Context, FnType, TypeId};

/// What LLVM assumes of an intrinsic, whatever its declaration says.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Behaviour {
    /// Touches no memory and may be speculated.
    Pure,
    /// Touches no memory.
    Inert,
    /// Pinned in place by a pretended effect on inaccessible memory.
    Marker,
    OnArguments,
    Copies,
    Fills,
    /// Returns, and may touch memory.
    Returns,
    Traps,
    /// Does not unwind.
    Opaque,
}

macro_rules! intrinsics {
    ($($name:ident $base:literal $behaviour:ident $shape:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($name,)*
            /// Any other function whose name starts with `llvm.`.
            Other,
        }

        impl Intrinsic {
            fn from_base_name(name: &str) -> Option<Self> {
                match name {
                    $($base => Some(Self::$name),)*
                    _ => None,
                }
            }

            fn row(self) -> Option<(&'static str, Behaviour, &'static str)> {
                match self {
                    $(Self::$name => Some(($base, Behaviour::$behaviour, $shape)),)*
                    Self::Other => None,
                }
            }
        }
    };
}

// The last column is the signature, as `result:parameters`. `i` and `f` are an integer and a
// floating-point type or vector, the same wherever the letter stands; `o` is `{ i, i1 }`; `p` is a
// pointer, `m` metadata and `v` void; `b` is an immediate `i1` and `n` any other immediate; `?` is
// any one type and `*` any number of them.
intrinsics! {
    Abs "abs" Pure "i:ib",
    SMax "smax" Pure "i:ii",
    SMin "smin" Pure "i:ii",
    UMax "umax" Pure "i:ii",
    UMin "umin" Pure "i:ii",
    SCmp "scmp" Pure "?:ii",
    UCmp "ucmp" Pure "?:ii",
    BitReverse "bitreverse" Pure "i:i",
    BSwap "bswap" Pure "i:i",
    CtPop "ctpop" Pure "i:i",
    Ctlz "ctlz" Pure "i:ib",
    Cttz "cttz" Pure "i:ib",
    FShl "fshl" Pure "i:iii",
    FShr "fshr" Pure "i:iii",
    SAddWithOverflow "sadd.with.overflow" Pure "o:ii",
    UAddWithOverflow "uadd.with.overflow" Pure "o:ii",
    SSubWithOverflow "ssub.with.overflow" Pure "o:ii",
    USubWithOverflow "usub.with.overflow" Pure "o:ii",
    SMulWithOverflow "smul.with.overflow" Pure "o:ii",
    UMulWithOverflow "umul.with.overflow" Pure "o:ii",
    SAddSat "sadd.sat" Pure "i:ii",
    UAddSat "uadd.sat" Pure "i:ii",
    SSubSat "ssub.sat" Pure "i:ii",
    USubSat "usub.sat" Pure "i:ii",
    SShlSat "sshl.sat" Pure "i:ii",
    UShlSat "ushl.sat" Pure "i:ii",
    Sqrt "sqrt" Pure "f:f",
    Sin "sin" Pure "f:f",
    Cos "cos" Pure "f:f",
    Tan "tan" Pure "f:f",
    Asin "asin" Pure "f:f",
    Acos "acos" Pure "f:f",
    Atan "atan" Pure "f:f",
    Atan2 "atan2" Pure "f:ff",
    Sinh "sinh" Pure "f:f",
    Cosh "cosh" Pure "f:f",
    Tanh "tanh" Pure "f:f",
    Pow "pow" Pure "f:ff",
    PowI "powi" Pure "f:f?",
    Exp "exp" Pure "f:f",
    Exp2 "exp2" Pure "f:f",
    Exp10 "exp10" Pure "f:f",
    Ldexp "ldexp" Pure "f:f?",
    Frexp "frexp" Pure "?:f",
    Modf "modf" Pure "?:f",
    SinCos "sincos" Pure "?:f",
    ArithmeticFence "arithmetic.fence" Pure "f:f",
    Log "log" Pure "f:f",
    Log2 "log2" Pure "f:f",
    Log10 "log10" Pure "f:f",
    Fma "fma" Pure "f:fff",
    FMulAdd "fmuladd" Pure "f:fff",
    FAbs "fabs" Pure "f:f",
    CopySign "copysign" Pure "f:ff",
    MinNum "minnum" Pure "f:ff",
    MaxNum "maxnum" Pure "f:ff",
    Minimum "minimum" Pure "f:ff",
    Maximum "maximum" Pure "f:ff",
    MinimumNum "minimumnum" Pure "f:ff",
    MaximumNum "maximumnum" Pure "f:ff",
    Floor "floor" Pure "f:f",
    Ceil "ceil" Pure "f:f",
    Trunc "trunc" Pure "f:f",
    Rint "rint" Pure "f:f",
    NearbyInt "nearbyint" Pure "f:f",
    Round "round" Pure "f:f",
    RoundEven "roundeven" Pure "f:f",
    LRound "lround" Pure "i:f",
    LlRound "llround" Pure "i:f",
    LRint "lrint" Pure "i:f",
    LlRint "llrint" Pure "i:f",
    Canonicalize "canonicalize" Pure "f:f",
    IsFpClass "is.fpclass" Pure "?:fn",
    FpToSiSat "fptosi.sat" Pure "i:f",
    FpToUiSat "fptoui.sat" Pure "i:f",
    ReduceAdd "vector.reduce.add" Pure "?:i",
    ReduceMul "vector.reduce.mul" Pure "?:i",
    ReduceAnd "vector.reduce.and" Pure "?:i",
    ReduceOr "vector.reduce.or" Pure "?:i",
    ReduceXor "vector.reduce.xor" Pure "?:i",
    ReduceSMax "vector.reduce.smax" Pure "?:i",
    ReduceSMin "vector.reduce.smin" Pure "?:i",
    ReduceUMax "vector.reduce.umax" Pure "?:i",
    ReduceUMin "vector.reduce.umin" Pure "?:i",
    ReduceFAdd "vector.reduce.fadd" Pure "?:?f",
    ReduceFMul "vector.reduce.fmul" Pure "?:?f",
    ReduceFMax "vector.reduce.fmax" Pure "?:f",
    ReduceFMin "vector.reduce.fmin" Pure "?:f",
    ReduceFMaximum "vector.reduce.fmaximum" Pure "?:f",
    ReduceFMinimum "vector.reduce.fminimum" Pure "?:f",
    VectorReverse "vector.reverse" Inert "?:?",
    PtrMask "ptrmask" Pure "?:??",
    ThreadLocalAddress "threadlocal.address" Pure "p:p",
    ObjectSize "objectsize" Pure "i:pbbb",
    StripInvariantGroup "strip.invariant.group" Pure "p:p",
    Expect "expect" Inert "i:ii",
    ExpectWithProbability "expect.with.probability" Inert "i:iin",
    IsConstant "is.constant" Inert "?:?",
    SsaCopy "ssa.copy" Inert "?:?",
    DoNothing "donothing" Inert "v:",
    EhTypeIdFor "eh.typeid.for" Inert "i:p",
    FrameAddress "frameaddress" Inert "p:n",
    ReturnAddress "returnaddress" Inert "p:n",
    Assume "assume" Marker "v:?",
    SideEffect "sideeffect" Marker "v:",
    Annotation "annotation" Marker "i:i*",
    PtrAnnotation "ptr.annotation" Marker "p:p*",
    VarAnnotation "var.annotation" Marker "v:p*",
    AllowRuntimeCheck "allow.runtime.check" Marker "?:m",
    AllowUbsanCheck "allow.ubsan.check" Marker "?:n",
    NoAliasScopeDecl "experimental.noalias.scope.decl" Marker "v:m",
    LaunderInvariantGroup "launder.invariant.group" Marker "p:p",
    LifetimeStart "lifetime.start" OnArguments "v:*",
    LifetimeEnd "lifetime.end" OnArguments "v:*",
    InvariantStart "invariant.start" OnArguments "p:np",
    InvariantEnd "invariant.end" OnArguments "v:pnp",
    MemCpy "memcpy" Copies "v:ppib",
    MemCpyInline "memcpy.inline" Copies "v:ppib",
    MemMove "memmove" Copies "v:ppib",
    MemSet "memset" Fills "v:p?ib",
    MemSetInline "memset.inline" Fills "v:p?ib",
    MaskedLoad "masked.load" Returns "?:*",
    MaskedStore "masked.store" Returns "v:*",
    MaskedGather "masked.gather" Returns "?:*",
    MaskedScatter "masked.scatter" Returns "v:*",
    LoadRelative "load.relative" Returns "p:pi",
    FakeUse "fake.use" Returns "v:*",
    GetRounding "get.rounding" Returns "i:",
    Prefetch "prefetch" Returns "v:pnn*",
    StackSave "stacksave" Returns "p:",
    StackRestore "stackrestore" Returns "v:p",
    VaStart "va_start" Returns "v:p",
    VaEnd "va_end" Returns "v:p",
    VaCopy "va_copy" Returns "v:pp",
    Trap "trap" Traps "v:",
    UbsanTrap "ubsantrap" Traps "v:n",
    DebugTrap "debugtrap" Opaque "v:",
    ObjcAnnotationBottomUpEnd "objc.arc.annotation.bottomup.bbend" Opaque "v:pp",
    ObjcAnnotationBottomUpStart "objc.arc.annotation.bottomup.bbstart" Opaque "v:pp",
    ObjcAnnotationTopDownEnd "objc.arc.annotation.topdown.bbend" Opaque "v:pp",
    ObjcAnnotationTopDownStart "objc.arc.annotation.topdown.bbstart" Opaque "v:pp",
    ObjcAutorelease "objc.autorelease" Opaque "p:p",
    ObjcAutoreleasePoolPop "objc.autoreleasePoolPop" Opaque "v:p",
    ObjcAutoreleasePoolPush "objc.autoreleasePoolPush" Opaque "p:",
    ObjcAutoreleaseReturnValue "objc.autoreleaseReturnValue" Opaque "p:p",
    ObjcClaimAutoreleasedReturnValue "objc.claimAutoreleasedReturnValue" Opaque "p:p",
    ObjcClangArcUse "objc.clang.arc.use" Opaque "v:*",
    ObjcClangArcNoopUse "objc.clang.arc.noop.use" Opaque "v:*",
    ObjcCopyWeak "objc.copyWeak" Opaque "v:pp",
    ObjcDestroyWeak "objc.destroyWeak" Opaque "v:p",
    ObjcInitWeak "objc.initWeak" Opaque "p:pp",
    ObjcLoadWeak "objc.loadWeak" Opaque "p:p",
    ObjcLoadWeakRetained "objc.loadWeakRetained" Opaque "p:p",
    ObjcMoveWeak "objc.moveWeak" Opaque "v:pp",
    ObjcRelease "objc.release" Opaque "v:p",
    ObjcRetain "objc.retain" Opaque "p:p",
    ObjcRetainAutorelease "objc.retainAutorelease" Opaque "p:p",
    ObjcRetainAutoreleaseReturnValue "objc.retainAutoreleaseReturnValue" Opaque "p:p",
    ObjcRetainAutoreleasedReturnValue "objc.retainAutoreleasedReturnValue" Opaque "p:p",
    ObjcRetainBlock "objc.retainBlock" Opaque "p:p",
    ObjcRetainDotAutorelease "objc.retain.autorelease" Opaque "p:p",
    ObjcRetainedObject "objc.retainedObject" Opaque "p:p",
    ObjcStoreStrong "objc.storeStrong" Opaque "v:pp",
    ObjcStoreWeak "objc.storeWeak" Opaque "p:pp",
    ObjcSyncEnter "objc.sync.enter" Opaque "i:p",
    ObjcSyncExit "objc.sync.exit" Opaque "i:p",
    ObjcUnretainedObject "objc.unretainedObject" Opaque "p:p",
    ObjcUnretainedPointer "objc.unretainedPointer" Opaque "p:p",
    ObjcUnsafeClaimAutoreleasedReturnValue "objc.unsafeClaimAutoreleasedReturnValue" Opaque "p:p",
}

impl Intrinsic {
    /// `None` unless `name` starts with `llvm.`.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let mut name = str::from_utf8(name.strip_prefix(b"llvm.")?).unwrap_or_default();
        // LLVM still reads the reductions' old names.
        if let Some(reduction) =
            name.strip_prefix("experimental.").filter(|rest| rest.starts_with("vector.reduce."))
        {
            name = reduction;
        }
        loop {
            if let Some(known) = Self::from_base_name(name) {
                return Some(known);
            }
            match name.rsplit_once('.') {
                Some((base, suffix)) if is_mangled_type(suffix) => name = base,
                _ => return Some(Self::Other),
            }
        }
    }

    /// The name between `llvm.` and the type suffixes.
    pub fn base_name(self) -> Option<&'static str> {
        self.row().map(|(name, ..)| name)
    }

    #[inline]
    pub fn is_lifetime_marker(self) -> bool {
        matches!(self, Self::LifetimeStart | Self::LifetimeEnd)
    }

    /// Whether this is a function of the Objective-C runtime.
    pub fn is_objc(self) -> bool {
        self.base_name().is_some_and(|name| name.starts_with("objc."))
    }

    /// Whether argument `index` must be a literal number.
    pub fn takes_immediate(self, index: usize) -> bool {
        let params = self.row().map_or("", |(.., shape)| &shape[2..]);
        matches!(params.as_bytes().get(index), Some(b'b' | b'n'))
    }

    /// Whether `signature` has the shape that LangRef gives this intrinsic.
    pub fn admits(self, cx: &Context, signature: &FnType) -> bool {
        let Some((.., shape)) = self.row() else { return true };
        let (fixed, open) = shape.strip_suffix('*').map_or((shape, false), |fixed| (fixed, true));
        let count = fixed.len() - 2;
        if signature.params.len() < count
            || !open && (signature.params.len() > count || signature.variadic)
        {
            return false;
        }
        let (mut int, mut float) = (None, None);
        let letters = fixed.bytes().filter(|&letter| letter != b':');
        letters.zip([&signature.ret].into_iter().chain(&signature.params)).all(|(letter, &ty)| {
            let scalar = &cx[cx.scalar_type(ty)];
            match letter {
                b'i' => scalar.is_int() && *int.get_or_insert(ty) == ty,
                b'f' => scalar.is_float() && *float.get_or_insert(ty) == ty,
                b'o' => matches!(*cx[ty].members(), [value, overflow]
                    if *int.insert(value) == value && overflow == cx.with_scalar_type(value, TypeId::I1)),
                b'p' => cx[ty].is_ptr(),
                b'm' => ty == TypeId::METADATA,
                b'v' => ty == TypeId::VOID,
                b'b' => ty == TypeId::I1,
                _ => ty != TypeId::VOID,
            }
        })
    }

    /// The attributes that LLVM gives a declaration of this intrinsic.
    pub fn attrs(self, cx: &Context, signature: &FnType) -> AttrList {
        use AttrKind::*;
        use Behaviour::*;
        let mut attrs = AttrList::default();
        let Some((_, behaviour, _)) = self.row() else { return attrs };
        let kinds: &[AttrKind] = match behaviour {
            Pure => &[NoCallback, NoFree, NoSync, NoUnwind, WillReturn, Speculatable],
            Inert | Marker | OnArguments | Returns => {
                &[NoCallback, NoFree, NoSync, NoUnwind, WillReturn]
            }
            // These may be volatile, which synchronizes.
            Copies | Fills => &[NoCallback, NoFree, NoUnwind, WillReturn],
            Traps => &[Cold, NoReturn, NoUnwind],
            Opaque => &[NoUnwind],
        };
        let memory = match behaviour {
            Pure | Inert => Some(MemoryEffects::NONE),
            Marker => Some(MemoryEffects::only(MemoryLocation::Inaccessible, ModRef::all())),
            Traps => Some(MemoryEffects::only(MemoryLocation::Inaccessible, ModRef::WRITE)),
            OnArguments | Copies => {
                Some(MemoryEffects::only(MemoryLocation::Argument, ModRef::all()))
            }
            Fills => Some(MemoryEffects::only(MemoryLocation::Argument, ModRef::WRITE)),
            Returns | Opaque => None,
        };
        let function = kinds.iter().map(|&kind| kind.into()).chain(memory.map(Attr::memory));
        attrs.set(AttrPosition::Function, cx.attr_set(function));
        for (index, &ty) in signature.params.iter().enumerate() {
            let position = AttrPosition::Param(index as u32);
            if self.takes_immediate(index) {
                attrs.add(cx, position, ImmArg);
            }
            if cx[ty].is_ptr() && matches!(behaviour, OnArguments | Copies | Fills) {
                attrs.add(cx, position, Attr::captures(self::Captures::NONE));
                if behaviour != OnArguments {
                    attrs.add(cx, position, if index == 0 { WriteOnly } else { ReadOnly });
                }
            }
        }
        attrs
    }
}

/// Whether `part` is a type suffix such as `i32`, `p0`, `v4f32` or `sl_i32i1s`.
fn is_mangled_type(part: &str) -> bool {
    let letters = part.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let prefix = &part[..part.len() - letters.len()];
    match letters.bytes().next() {
        Some(b'0'..=b'9') => matches!(prefix, "i" | "f" | "bf" | "ppcf" | "p" | "v" | "nxv" | "a"),
        Some(b'_') => matches!(prefix, "s" | "sl"),
        _ => false,
    }
}
