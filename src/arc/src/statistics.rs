//! The list of transformations, and how often each fired.

use std::fmt;

use strum::{EnumCount, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Optimize,
    Contract,
    Expand,
}

macro_rules! rewrites {
    ($($pass:ident $variant:ident $name:literal $description:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, VariantArray)]
        pub enum Rewrite {
            $(#[doc = $description] $variant,)*
        }

        impl Rewrite {
            fn row(self) -> (Pass, &'static str, &'static str) {
                match self {
                    $(Self::$variant => (Pass::$pass, $name, $description),)*
                }
            }
        }
    };
}

rewrites! {
    Optimize InertCall "arc-inert-call" "Deleted a call on null or on an inert global",
    Optimize NoopCast "arc-noop-cast" "Replaced a cast intrinsic by its operand",
    Optimize NullWeakSlot "arc-null-weak-slot" "Marked a weak call on a null slot as undefined",
    Optimize HandOver "arc-hand-over" "Cancelled an inlined hand-over and its retain",
    Optimize HandOverToRelease "arc-hand-over-claim" "Made an inlined hand-over and claim a release",
    Optimize DemotedRetain "arc-demoted-retain" "Demoted a retainRV that follows no call",
    Optimize DemotedAutorelease "arc-demoted-autorelease" "Demoted an autoreleaseRV that is not returned",
    Optimize UnusedAutorelease "arc-unused-autorelease" "Released an unused value at once",
    Optimize CallMarkers "arc-call-markers" "Set `nounwind` or `tail` on a call",
    Optimize SplitEdge "arc-split-edge" "Split the critical edge after an attached call",
    Optimize DeadOperand "arc-dead-operand" "Erased an operand that nothing uses",
    Optimize NullArm "arc-null-arm" "Moved a call on a phi to its only arm that is not null",
    Optimize UnusedWeakLoad "arc-unused-weak-load" "Deleted an unused weak load",
    Optimize ForwardedWeakLoad "arc-forwarded-weak-load" "Forwarded a value to a weak load",
    Optimize UnreadWeakSlot "arc-unread-weak-slot" "Deleted a weak variable that is never read",
    Optimize UnneededPair "arc-unneeded-pair" "Deleted retains and releases that protect no use",
    Optimize NestedPair "arc-nested-pair" "Deleted retains and releases inside others",
    Optimize ImmortalPair "arc-immortal-pair" "Deleted retains and releases of what cannot die",
    Optimize MovedPair "arc-moved-pair" "Moved retains and releases to where they are needed",
    Optimize ReturnedPair "arc-returned-pair" "Deleted the retain and autorelease of a returned result",
    Optimize EmptyPool "arc-empty-pool" "Deleted a pool that receives nothing",
    Contract FusedAutorelease "arc-fused-autorelease" "Fused a retain and an autorelease",
    Contract FusedHandOver "arc-fused-hand-over" "Fused a retain and an autoreleaseRV",
    Contract StoreStrong "arc-store-strong" "Fused a load, retain, store and release",
    Contract PromotedRetain "arc-promoted-retain" "Made a retain that follows its call a retainRV",
    Contract Marker "arc-marker" "Inserted the target's marker before a retainRV",
    Contract NullWeakInit "arc-null-weak-init" "Made a weak initialization with null a store",
    Contract UseMarker "arc-use-marker" "Deleted a `clang.arc.use` or `clang.arc.noop.use`",
    Contract NoTail "arc-notail" "Marked a call with an attached call `notail`",
    Contract Claim "arc-claim" "Attached the claim that needs no marker",
    Contract ResultForOperand "arc-result-for-operand" "Used a call's result for its operand",
    Expand OperandForResult "arc-operand-for-result" "Used a call's operand for its result",
}

impl Rewrite {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn pass(self) -> Pass {
        self.row().0
    }

    pub fn name(self) -> &'static str {
        self.row().1
    }

    pub fn description(self) -> &'static str {
        self.row().2
    }
}

/// What one run of a pass did. It prints as a table.
#[derive(Clone, Debug)]
pub struct Statistics {
    pass: Pass,
    counts: [u64; Rewrite::COUNT],
}

impl Statistics {
    pub(crate) fn new(pass: Pass) -> Self {
        Self { pass, counts: [0; Rewrite::COUNT] }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
    }

    pub(crate) fn record(&mut self, rewrite: Rewrite) {
        self.counts[rewrite as usize] += 1;
    }

    pub fn count(&self, rewrite: Rewrite) -> u64 {
        self.counts[rewrite as usize]
    }

    /// Each of the pass's transformations, with its count.
    pub fn iter(&self) -> impl Iterator<Item = (Rewrite, u64)> {
        let own = Rewrite::ALL.iter().filter(|rewrite| rewrite.pass() == self.pass);
        own.map(|&rewrite| (rewrite, self.count(rewrite)))
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|(rewrite, count)| {
            writeln!(f, "{count:>8}  {:<24} {}", rewrite.name(), rewrite.description())
        })
    }
}
