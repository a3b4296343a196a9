//! The parts of the language that a module may use, each of which can be switched off.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};
use std::str::FromStr;

macro_rules! features {
    ($($variant:ident $name:literal $percent:literal $description:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Feature {
            $(#[doc = $description] $variant,)*
        }

        impl Feature {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            pub fn description(self) -> &'static str {
                [$($description,)*][self as usize]
            }

            /// How many cases in a hundred have this, unless their profile says otherwise.
            pub(crate) fn usual_percent(self) -> u8 {
                [$($percent,)*][self as usize]
            }
        }
    };
}

features! {
    Arithmetic "arithmetic" 70 "Integer operations, comparisons and casts",
    Division "division" 15 "Division and remainder",
    Intrinsics "intrinsics" 15 "Integer and floating-point intrinsics",
    Selects "selects" 55 "`select` on values of any type",
    OddIntegers "odd-integers" 15 "Integers of 3, 24, 33 and 128 bits",
    Floats "floats" 20 "Floating-point values and operations",
    FastMath "fast-math" 25 "Fast-math flags",
    Vectors "vectors" 12 "Fixed vectors, their lane operations and masked accesses",
    Aggregates "aggregates" 22 "Structs and arrays as values, arguments and results",
    PoisonFlags "poison-flags" 35 "`nsw`, `exact`, `inbounds` and their like where they may make poison",
    Poison "poison" 20 "`poison` operands and `freeze`",
    Undef "undef" 15 "`undef` operands and uninitialized memory",
    Copies "copies" 35 "Values that travel through memory, calls, aggregates or casts and come back",

    Pointers "pointers" 85 "Pointer parameters and results",
    Stack "stack" 70 "`alloca`",
    DynamicAllocas "dynamic-allocas" 25 "`alloca` outside the entry block, or with a count",
    Lifetimes "lifetimes" 15 "Lifetime markers and `llvm.stackrestore`",
    Heap "heap" 30 "`malloc`, `calloc`, `aligned_alloc`, `realloc` and `free`",
    Allocators "allocators" 20 "Allocation functions known only by their attributes",
    Globals "globals" 65 "Global variables and constants",
    GlobalQualifiers "global-qualifiers" 25 "`unnamed_addr`, `externally_initialized` and `thread_local`",
    Records "records" 55 "Objects that are structs or arrays",
    Offsets "offsets" 50 "Pointers into the middle or to the end of an object, and variable indices",
    OutOfBounds "out-of-bounds" 20 "Pointers that leave their object and return",
    ConstantExpressions "constant-expressions" 30 "Constant offsets from globals",
    Null "null" 35 "Pointers that may be null, and tests for it",
    NullIsValid "null-is-valid" 6 "`null_pointer_is_valid`",
    PointerComparisons "pointer-comparisons" 30 "`icmp` on pointers",
    PointerCasts "pointer-casts" 12 "`ptrtoint`, `ptrtoaddr`, `inttoptr`, `addrspacecast` and `llvm.ptrmask`",
    StoredPointers "stored-pointers" 40 "Pointers kept in memory",
    Dangling "dangling" 20 "Stack addresses kept in memory that outlives them",
    Punning "punning" 25 "Accesses of another type or size than the object has",
    Alignments "alignments" 35 "Alignments above and below the natural one",
    MemoryIntrinsics "memory-intrinsics" 22 "`llvm.memcpy`, `llvm.memmove` and `llvm.memset`",
    Atomics "atomics" 15 "Atomic loads, stores and updates, and fences",
    Volatile "volatile" 10 "Volatile accesses",

    Branches "branches" 70 "Conditional branches and phis",
    Switches "switches" 18 "`switch`",
    IndirectBranches "indirect-branches" 4 "`indirectbr` and `blockaddress`",
    EarlyReturns "early-returns" 50 "Several returns in a function",
    Loops "loops" 35 "Loops that end",
    IrreducibleLoops "irreducible-loops" 8 "Cycles with two entries",
    EndlessLoops "endless-loops" 10 "Loops that may not end",
    Unreachable "unreachable" 15 "`unreachable`, traps and calls that do not return",
    UndefinedPaths "undefined-paths" 8 "Undefined behaviour on paths that few runs take",
    Assembly "assembly" 2 "Inline assembly and `callbr`",
    Exceptions "exceptions" 22 "`invoke`, `landingpad` and `resume`",
    Assumes "assumes" 15 "`llvm.assume`, with conditions and bundles",

    Calls "calls" 92 "Calls of defined functions",
    Declarations "declarations" 55 "Calls of functions outside the module",
    Recursion "recursion" 30 "Direct and mutual recursion that ends",
    IndirectCalls "indirect-calls" 22 "Function pointers as values, arguments and contents of memory",
    Brokers "brokers" 4 "Functions that pass their arguments on to a callback, with `!callback`",
    TailCalls "tail-calls" 22 "`tail`, `notail` and `musttail`",
    Varargs "varargs" 8 "Variadic functions and `va_arg`",
    Bundles "bundles" 8 "`deopt` and unknown operand bundles",
    Conventions "conventions" 12 "Calling conventions, `zeroext`, `signext` and `inreg`",
    ByVal "byval" 28 "`byval` and `byref` parameters",
    OutParameters "out-parameters" 25 "`sret`, `initializes`, `writable`, `dead_on_unwind` and `dead_on_return`",
    NoAlias "noalias" 25 "`noalias` parameters and results",
    Linkages "linkages" 20 "Linkages other than external and internal, and comdats",
    Twins "twins" 6 "Functions that equal another, or differ from it in one place",
    Aliases "aliases" 8 "Aliases of functions and variables",
    Constructors "constructors" 10 "`llvm.global_ctors`",

    FunctionAttributes "function-attributes" 40 "`memory`, `nounwind`, `willreturn` and their like on definitions",
    ValueAttributes "value-attributes" 45 "`noundef`, `nonnull`, `align`, `dereferenceable`, `range`, `nofpclass` and `returned`",
    UseAttributes "use-attributes" 35 "`captures`, `readonly`, `writeonly`, `readnone` and `nofree` on the parameters of definitions",
    CallSiteAttributes "call-site-attributes" 45 "The enabled kinds of attribute on calls too",
    PoisonAttributes "poison-attributes" 22 "`nonnull`, `align`, `range` and `nofpclass` where they may make poison",
    Metadata "metadata" 25 "`!range`, `!nonnull`, `!noundef`, `!callees` and other claims in metadata",
    Convergent "convergent" 2 "`convergent` on functions",
    InliningHints "inlining-hints" 12 "`noinline`, `alwaysinline`, `optnone`, `cold` and their like",

    Arc "arc" 0 "Objective-C reference counting, in place of all that has no part in it",
    ArcPrecise "arc-precise" 0 "Releases without `!clang.imprecise_release`",
    ArcAutoreleases "arc-autoreleases" 0 "Autoreleases other than of a result",
    ArcFields "arc-fields" 0 "Strong fields of objects",
    ArcWeak "arc-weak" 0 "Weak globals and locals",
    ArcPools "arc-pools" 0 "Autorelease pools",
    ArcBundles "arc-bundles" 0 "`clang.arc.attachedcall` bundles",
    ArcBlocks "arc-blocks" 0 "Blocks on the stack, and their copies",
    ArcPhis "arc-phis" 0 "Phis of objects: equivalent, nearly equivalent, with null arms",
    ArcCasts "arc-casts" 0 "Casts, and calls whose result stands for their operand",
    ArcInlined "arc-inlined" 0 "The hand-overs that inlining leaves inside a function",
    ArcConstants "arc-constants" 0 "Null, inert globals and constant references as objects",
    ArcContracted "arc-contracted" 0 "The fused calls that contraction makes",
    ArcTargets "arc-targets" 0 "The marker flag, and a triple whose runtime has the claim",
}

/// A name that is no feature or profile.
#[derive(Debug, thiserror::Error)]
#[error("unknown {kind} `{name}`; expected one of {}", .known.join(", "))]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    known: Vec<&'static str>,
}

/// The one of `all` that is called `name`.
pub(crate) fn find_by_name<T: Copy>(
    kind: &'static str,
    all: &[T],
    name_of: fn(T) -> &'static str,
    name: &str,
) -> Result<T, UnknownName> {
    all.iter().copied().find(|&item| name_of(item) == name).ok_or_else(|| UnknownName {
        kind,
        name: name.to_owned(),
        known: all.iter().copied().map(name_of).collect(),
    })
}

impl FromStr for Feature {
    type Err = UnknownName;
    fn from_str(name: &str) -> Result<Self, UnknownName> {
        find_by_name("feature", Self::ALL, Self::name, name)
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A set of features; empty by default.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Features(u128);

const _: () = assert!(Feature::ALL.len() <= u128::BITS as usize);

impl Features {
    pub fn all() -> Self {
        Feature::ALL.iter().copied().collect()
    }

    #[inline]
    pub fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    pub fn insert(&mut self, feature: Feature) {
        self.0 |= 1 << feature as u32;
    }

    pub fn remove(&mut self, feature: Feature) {
        self.0 &= !(1 << feature as u32);
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.contains(feature))
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        Self(features.into_iter().fold(0, |bits, feature| bits | 1 << feature as u32))
    }
}

impl BitOr for Features {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Features {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Features {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(Feature::name).collect::<Vec<_>>().join(","))
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
