//! The table of attributes: spelling, argument, and where each may stand.

use crate::{Context, Type, TypeId};

/// What follows an attribute's keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgSyntax {
    None,
    Int,
    OptionalInt,
    Align,
    /// `(a)` or `(a, b)`
    IntPair,
    /// Nothing, or a word in parentheses.
    Word,
    Type,
    AllocKind,
    Captures,
    Memory,
    FpClasses,
    Range,
    ByteRanges,
}

bitflags::bitflags! {
    /// Where an attribute may stand.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Places: u8 {
        const FUNCTION = 1;
        const PARAM = 2;
        const RETURN = 4;
    }
}

const F: Places = Places::FUNCTION;
const P: Places = Places::PARAM;
const FP: Places = F.union(P);
const PR: Places = P.union(Places::RETURN);
const FPR: Places = Places::all();

/// The types of value that an attribute may describe. A plural admits vectors too.
enum Subject {
    Any,
    Value,
    Int,
    Ints,
    Ptr,
    Ptrs,
    Floats,
}

macro_rules! attribute_kinds {
    ($($name:ident $keyword:literal $syntax:ident $places:ident $subject:ident,)*) => {
        /// Ordered as LLVM prints them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum AttrKind {
            $($name,)*
            /// A keyword of a later LLVM. It is kept, but nothing checks it.
            Unknown,
            /// `"key"="value"`
            String,
        }

        impl AttrKind {
            /// Every kind that has a keyword.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$name),)*
                    _ => None,
                }
            }

            fn row(self) -> (&'static str, ArgSyntax, Places, Subject) {
                match self {
                    $(Self::$name => ($keyword, ArgSyntax::$syntax, $places, Subject::$subject),)*
                    Self::Unknown => ("unknown attribute", ArgSyntax::None, FPR, Subject::Any),
                    Self::String => ("string attribute", ArgSyntax::None, FPR, Subject::Any),
                }
            }
        }
    };
}

attribute_kinds! {
    AllocAlign "allocalign" None P Int,
    AllocPtr "allocptr" None P Ptr,
    AlwaysInline "alwaysinline" None F Any,
    Builtin "builtin" None F Any,
    Cold "cold" None F Any,
    Convergent "convergent" None F Any,
    CoroOnlyDestroyWhenComplete "coro_only_destroy_when_complete" None F Any,
    CoroElideSafe "coro_elide_safe" None F Any,
    DeadOnReturn "dead_on_return" OptionalInt P Ptr,
    DeadOnUnwind "dead_on_unwind" None P Ptr,
    DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" None F Any,
    FnRetThunkExtern "fn_ret_thunk_extern" None F Any,
    Hot "hot" None F Any,
    HybridPatchable "hybrid_patchable" None F Any,
    ImmArg "immarg" None P Any,
    InReg "inreg" None PR Any,
    InlineHint "inlinehint" None F Any,
    JumpTable "jumptable" None F Any,
    MinSize "minsize" None F Any,
    MustProgress "mustprogress" None F Any,
    Naked "naked" None F Any,
    Nest "nest" None P Ptr,
    NoAlias "noalias" None PR Ptr,
    NoBuiltin "nobuiltin" None F Any,
    NoCallback "nocallback" None F Any,
    NoCfCheck "nocf_check" None F Any,
    NoCreateUndefOrPoison "nocreateundeforpoison" None F Any,
    NoDivergenceSource "nodivergencesource" None F Any,
    NoDuplicate "noduplicate" None F Any,
    NoExt "noext" None PR Int,
    NoFree "nofree" None FP Any,
    NoImplicitFloat "noimplicitfloat" None F Any,
    NoInline "noinline" None F Any,
    NoMerge "nomerge" None F Any,
    NoProfile "noprofile" None F Any,
    NoRecurse "norecurse" None F Any,
    NoRedZone "noredzone" None F Any,
    NoReturn "noreturn" None F Any,
    NoSanitizeBounds "nosanitize_bounds" None F Any,
    NoSanitizeCoverage "nosanitize_coverage" None F Any,
    NoSync "nosync" None F Any,
    NoUndef "noundef" None PR Value,
    NoUnwind "nounwind" None F Any,
    NonLazyBind "nonlazybind" None F Any,
    NonNull "nonnull" None PR Ptr,
    NullPointerIsValid "null_pointer_is_valid" None F Any,
    OptForFuzzing "optforfuzzing" None F Any,
    OptDebug "optdebug" None F Any,
    OptSize "optsize" None F Any,
    OptNone "optnone" None F Any,
    PresplitCoroutine "presplitcoroutine" None F Any,
    ReadNone "readnone" None P Ptr,
    ReadOnly "readonly" None P Ptr,
    Returned "returned" None P Any,
    ReturnsTwice "returns_twice" None F Any,
    SignExt "signext" None PR Int,
    SafeStack "safestack" None F Any,
    SanitizeAddress "sanitize_address" None F Any,
    SanitizeAllocToken "sanitize_alloc_token" None F Any,
    SanitizeHwAddress "sanitize_hwaddress" None F Any,
    SanitizeMemTag "sanitize_memtag" None F Any,
    SanitizeMemory "sanitize_memory" None F Any,
    SanitizeNumericalStability "sanitize_numerical_stability" None F Any,
    SanitizeRealtime "sanitize_realtime" None F Any,
    SanitizeRealtimeBlocking "sanitize_realtime_blocking" None F Any,
    SanitizeThread "sanitize_thread" None F Any,
    SanitizeType "sanitize_type" None F Any,
    ShadowCallStack "shadowcallstack" None F Any,
    SkipProfile "skipprofile" None F Any,
    Speculatable "speculatable" None F Any,
    SpeculativeLoadHardening "speculative_load_hardening" None F Any,
    Ssp "ssp" None F Any,
    SspReq "sspreq" None F Any,
    SspStrong "sspstrong" None F Any,
    StrictFp "strictfp" None F Any,
    SwiftAsync "swiftasync" None P Any,
    SwiftError "swifterror" None P Ptr,
    SwiftSelf "swiftself" None P Any,
    WillReturn "willreturn" None F Any,
    Writable "writable" None P Ptr,
    WriteOnly "writeonly" None P Ptr,
    ZeroExt "zeroext" None PR Int,
    ByRef "byref" Type P Ptr,
    ByVal "byval" Type P Ptr,
    ElementType "elementtype" Type P Ptr,
    InAlloca "inalloca" Type P Ptr,
    Preallocated "preallocated" Type FP Ptr,
    SRet "sret" Type P Ptr,
    Align "align" Align PR Ptrs,
    AllocKind "allockind" AllocKind F Any,
    AllocSize "allocsize" IntPair F Any,
    Captures "captures" Captures P Ptr,
    Dereferenceable "dereferenceable" Int PR Ptr,
    DereferenceableOrNull "dereferenceable_or_null" Int PR Ptr,
    Memory "memory" Memory F Any,
    NoFpClass "nofpclass" FpClasses PR Floats,
    AlignStack "alignstack" Align FPR Any,
    UwTable "uwtable" Word F Any,
    VScaleRange "vscale_range" IntPair F Any,
    Range "range" Range PR Ints,
    Initializes "initializes" ByteRanges P Ptr,
}

impl AttrKind {
    pub fn keyword(self) -> &'static str {
        self.row().0
    }

    pub fn syntax(self) -> ArgSyntax {
        self.row().1
    }

    pub fn places(self) -> Places {
        self.row().2
    }

    /// Whether this may describe a parameter or result of type `ty`.
    pub fn fits_type(self, cx: &Context, ty: TypeId) -> bool {
        let scalar = &cx[cx.scalar_type(ty)];
        match self.row().3 {
            Subject::Any => true,
            Subject::Value => ty != TypeId::VOID,
            Subject::Int => cx[ty].is_int(),
            Subject::Ints => scalar.is_int(),
            Subject::Ptr => cx[ty].is_ptr(),
            Subject::Ptrs => scalar.is_ptr(),
            Subject::Floats => cx.holds_only_floats(ty),
        }
    }

    /// Whether caller and callee must agree on this, because it decides how a value is passed.
    pub fn is_abi(self) -> bool {
        use AttrKind::*;
        matches!(
            self,
            ZeroExt
                | SignExt
                | NoExt
                | InReg
                | ByVal
                | ByRef
                | InAlloca
                | Preallocated
                | SRet
                | Nest
                | SwiftSelf
                | SwiftAsync
                | SwiftError
                | AlignStack
        )
    }
}

impl Context {
    /// Whether fast-math flags and `nofpclass` apply to `ty`: a floating-point scalar or vector,
    /// an array of those, or a literal struct that repeats one of them.
    pub fn holds_only_floats(&self, ty: TypeId) -> bool {
        let is_float = |ty| self[self.scalar_type(ty)].is_float();
        match &self[ty] {
            Type::Array { element, .. } => {
                self[*element].as_struct().is_none() && self.holds_only_floats(*element)
            }
            Type::Struct(record) => {
                let fields = record.fields();
                record.name == crate::StructName::Literal
                    && fields.first().is_some_and(|&first| {
                        is_float(first) && fields.iter().all(|&field| field == first)
                    })
            }
            _ => is_float(ty),
        }
    }
}
