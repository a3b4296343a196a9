//! The ways in which a run can stop early, and the LangRef rule behind each fault.

use std::borrow::Cow;

use irvet_ir::{AttrKind, MdKind};

use crate::{ClaimSite, Claimed, Cycle, ObjectId, Taint};

/// Why a machine cannot go on. It keeps its state, for [`Machine::report`](crate::Machine::report).
#[derive(Clone, Debug)]
pub enum Stop {
    /// The program has undefined behaviour.
    Undefined(Box<Fault>),
    /// The program ended itself with this status.
    Exit(i32),
    /// The program called `abort` or a trap intrinsic.
    Abort,
    /// The program is proved never to end.
    Hang(Cycle),
    /// What happens next depends on a choice that the implementation is free to make.
    Undecided,
    Unsupported(Box<Cow<'static, str>>),
    Limit(Limit),
}

impl Stop {
    pub fn unsupported(what: impl Into<Cow<'static, str>>) -> Self {
        Self::Unsupported(Box::new(what.into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
pub enum Limit {
    #[error("step limit")]
    Steps,
    #[error("call depth limit")]
    Depth,
    #[error("memory limit")]
    Memory,
}

/// An instance of undefined behaviour.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// The promise that was broken, if the kind is [`FaultKind::BrokenClaim`].
    pub claim: Option<ClaimSite>,
    /// The taint of the value that was not well defined, if that is what went wrong.
    pub culprit: Taint,
    pub object: Option<ObjectId>,
    /// The bytes that were accessed.
    pub span: Option<Span>,
}

/// So many bytes from an address on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub address: u64,
    pub size: u64,
}

impl Fault {
    pub fn new(kind: FaultKind) -> Self {
        Self { kind, claim: None, culprit: Taint::NONE, object: None, span: None }
    }

    pub fn broken(claim: ClaimSite) -> Self {
        Self { claim: Some(claim), ..Self::new(FaultKind::BrokenClaim) }
    }

    #[must_use]
    pub fn because(self, culprit: Taint) -> Self {
        Self { culprit, ..self }
    }

    #[must_use]
    pub fn on(self, object: ObjectId) -> Self {
        Self { object: Some(object).filter(|&object| object != ObjectId::NONE), ..self }
    }

    #[must_use]
    pub fn at(self, address: u64, size: u64) -> Self {
        Self { span: Some(Span { address, size }), ..self }
    }

    pub fn rule(&self) -> Rule {
        self.claim.map_or(self.kind.rule(), |claim| claim.rule())
    }
}

impl From<Fault> for Stop {
    #[cold]
    fn from(fault: Fault) -> Self {
        Self::Undefined(Box::new(fault))
    }
}

impl From<FaultKind> for Stop {
    #[cold]
    fn from(kind: FaultKind) -> Self {
        Fault::new(kind).into()
    }
}

/// A section of LangRef, and what it demands, in our words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub section: &'static str,
    pub text: &'static str,
}

impl Rule {
    /// The sections of Clang's "Objective-C Automatic Reference Counting" that rules cite.
    const ARC_SECTIONS: [&str; 4] = [
        "Retain count semantics",
        "Object liveness",
        "Precise lifetime semantics",
        "Runtime support",
    ];

    /// The document that the section belongs to.
    pub fn document(&self) -> &'static str {
        if Self::ARC_SECTIONS.contains(&self.section) { "The ARC specification" } else { "LangRef" }
    }
}

macro_rules! fault_kinds {
    ($($name:ident $title:literal $section:literal $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum FaultKind {
            $($name,)*
        }

        impl FaultKind {
            /// A few words, free of names and numbers.
            pub fn title(self) -> &'static str {
                match self {
                    $(Self::$name => $title,)*
                }
            }

            pub fn rule(self) -> Rule {
                match self {
                    $(Self::$name => Rule { section: $section, text: $text },)*
                }
            }
        }
    };
}

fault_kinds! {
    BrokenClaim "broken promise" "Parameter Attributes"
        "An attribute must hold in every execution.",
    Unreachable "unreachable reached" "'unreachable' Instruction"
        "Control must never get here.",
    BranchOnIllDefined "branch on poison or undef" "'br' Instruction"
        "The condition of a branch or switch must be well defined.",
    BadIndirectBranch "branch to an unlisted block" "'indirectbr' Instruction"
        "The address must be that of a block in the list.",
    DivisionByZero "division by zero" "'udiv' Instruction"
        "A divisor must not be zero, poison, or an undef value that could be zero.",
    DivisionOverflow "division overflow" "'sdiv' Instruction"
        "The least signed value must not be divided by -1.",
    IllDefinedPointer "access through poison or undef" "Poison Values"
        "The pointer operand of an access must be well defined.",
    IllDefinedOperand "poison or undef operand" "Poison Values"
        "A size, or an argument that a library function inspects, must be well defined.",
    NoObject "access outside any object" "Pointer Aliasing Rules"
        "Memory may be accessed only through a pointer that is based on its object.",
    OutOfBounds "out-of-bounds access" "Allocated Objects"
        "An access must lie within the object that its pointer is based on.",
    DeadObject "access to a dead object" "Object Lifetime"
        "An object may be accessed only while it is alive.",
    Misaligned "misaligned access" "'load' Instruction"
        "The address must have the alignment that the access states.",
    WriteToConstant "write to a constant" "Global Variables"
        "A constant is never modified.",
    OverlappingCopy "overlapping memcpy" "'llvm.memcpy' Intrinsic"
        "Source and destination must be equal or disjoint.",
    BadFree "invalid free" "Object Lifetime"
        "Only the start of a live heap block may be freed.",
    BadCallee "call of a non-function" "'call' Instruction"
        "The callee must be a well-defined pointer to a function.",
    CallMismatch "call does not match its callee" "Calling Conventions"
        "A call and its callee must agree on type, convention and ABI attributes.",
    CallRetypes "call passes other types than its callee takes" "'call' Instruction"
        "What a call with another type than its callee does is up to the target, and may be undefined.",
    TailCallUsesStack "tail callee uses its caller's stack" "'call' Instruction"
        "A callee marked `tail` does not access the caller's allocas, varargs or byval arguments.",
    FalseAssumption "false assumption" "'llvm.assume' Intrinsic"
        "The condition and each operand bundle of an assumption must hold.",
    UseAfterFree "use of a deallocated object" "Object liveness"
        "An object must be alive where a computation depends on it.",
    RetainAfterFree "retain of a deallocated object" "Retain count semantics"
        "An object may not be retained once its count has reached zero.",
    OverRelease "over-release" "Retain count semantics"
        "Each release or autorelease gives up a reference that was taken.",
    StaleWeakSlot "weak slot outlives its frame" "Runtime support"
        "A weak slot is destroyed before its storage ends.",
    BadPoolToken "pop of a pool that is not open" "Runtime support"
        "A pool is popped once, and not after a pool that encloses it.",
    BadVarArg "read past the variable arguments" "'va_arg' Instruction"
        "Only as many arguments may be read as were passed, each with its own type.",
    BadJump "longjmp to a call that has ended" "Function Attributes"
        "A `returns_twice` call can return again only while its caller is running.",
}

impl ClaimSite {
    /// What the attribute or attachment promises.
    pub fn rule(&self) -> Rule {
        match self.what {
            Claimed::Attr(irvet_ir::AttrPosition::Function, kind) => {
                Rule { section: "Function Attributes", text: function_promise(kind) }
            }
            Claimed::Attr(_, kind) => {
                Rule { section: "Parameter Attributes", text: value_promise(kind) }
            }
            Claimed::Metadata(kind) => Rule { section: "Metadata", text: metadata_promise(kind) },
            Claimed::Body => Rule {
                section: "Undefined Behavior",
                text: "A transformation may only remove behaviours of a defined program.",
            },
        }
    }
}

fn function_promise(kind: AttrKind) -> &'static str {
    use AttrKind::*;
    match kind {
        Memory => "A write that `memory` leaves out is undefined, and such a read is unobservable.",
        NoUnwind => "A `nounwind` function never unwinds.",
        NoReturn => "A `noreturn` function never returns normally.",
        WillReturn => "A `willreturn` call comes back to its caller, by returning or unwinding.",
        MustProgress => "A `mustprogress` function returns, unwinds or has an observable effect.",
        NoRecurse => "A `norecurse` function is on no cycle of the dynamic call graph.",
        NoSync => "A `nosync` function makes no volatile access and no ordered atomic one.",
        NoFree => "A `nofree` function frees nothing that existed before the call.",
        NoCallback => "A `nocallback` function enters the module only by returning or unwinding.",
        Speculatable => "A `speculatable` function has no effect and no undefined behaviour.",
        NoCreateUndefOrPoison => "Well-defined arguments must give a well-defined result.",
        _ => FaultKind::BrokenClaim.rule().text,
    }
}

fn value_promise(kind: AttrKind) -> &'static str {
    use AttrKind::*;
    match kind {
        NonNull => "A null pointer marked `nonnull` becomes poison.",
        Align => "A pointer that lacks the stated alignment becomes poison.",
        Range => "A value outside the stated range becomes poison.",
        NoFpClass => "A value of an excluded floating-point class becomes poison.",
        NoUndef => "A `noundef` value has no undef or poison bit.",
        Dereferenceable | SRet | ByRef | ByVal => {
            "The pointer is well defined, and the stated bytes lie in a live object."
        }
        DereferenceableOrNull => "The pointer is null, or the stated bytes lie in a live object.",
        Returned => "The function always returns this argument.",
        Captures => "The call keeps or reveals no more of the pointer than `captures` lists.",
        NoAlias => "Memory that is modified is not reached both through this pointer and another.",
        ReadNone => "The function does not access memory through this pointer.",
        ReadOnly => "The function does not write through this pointer.",
        WriteOnly => "Reading through this pointer what the call has not written gives poison.",
        Writable => "The dereferenceable bytes are loaded and stored back on entry.",
        Initializes => "The bytes are poison until they are written, and undef if they never are.",
        DeadOnUnwind => "What was written through this pointer becomes poison on unwinding.",
        DeadOnReturn => "What was written through this pointer becomes poison when the call ends.",
        NoFree => "The function does not free this pointer.",
        _ => FaultKind::BrokenClaim.rule().text,
    }
}

fn metadata_promise(kind: MdKind) -> &'static str {
    match kind {
        MdKind::Range => value_promise(AttrKind::Range),
        MdKind::NonNull => value_promise(AttrKind::NonNull),
        MdKind::Align => value_promise(AttrKind::Align),
        MdKind::NoFpClass => value_promise(AttrKind::NoFpClass),
        MdKind::NoUndef => value_promise(AttrKind::NoUndef),
        MdKind::Dereferenceable => value_promise(AttrKind::Dereferenceable),
        MdKind::DereferenceableOrNull => value_promise(AttrKind::DereferenceableOrNull),
        MdKind::Captures => "The stored copy is used in no other way than `!captures` lists.",
        MdKind::InvariantLoad => "The location holds the same value for as long as it exists.",
        MdKind::AliasScope | MdKind::NoAlias => {
            "An access does not alias those in the scopes of its `!noalias` list."
        }
        MdKind::Callees => "The callee is one of those listed.",
        MdKind::NoFree => "The object is not freed after this instruction.",
        MdKind::Loop => "A loop marked `llvm.loop.mustprogress` ends or has an observable effect.",
        MdKind::Tbaa => "Accesses whose type tags do not alias never touch the same memory.",
        _ => FaultKind::BrokenClaim.rule().text,
    }
}
