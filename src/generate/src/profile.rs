//! How often each feature appears, by the kind of pass under test.

use std::fmt;
use std::str::FromStr;

use arbitrary::Unstructured;

use crate::dice::Dice;
use crate::feature::Feature::{self, *};
use crate::feature::{Features, UnknownName, find_by_name};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    #[default]
    Interprocedural,
    Signatures,
    Globals,
    Merging,
    Inlining,
    Scalar,
    Arc,
}

struct Row {
    name: &'static str,
    description: &'static str,
    /// The passes that this profile is chosen for.
    passes: &'static [&'static str],
    /// The features whose share of cases, in percent, is not the usual one.
    percents: &'static [(Feature, u8)],
}

impl Profile {
    pub const ALL: &[Self] = &[
        Self::Interprocedural,
        Self::Signatures,
        Self::Globals,
        Self::Merging,
        Self::Inlining,
        Self::Scalar,
        Self::Arc,
    ];

    #[rustfmt::skip]
    fn row(self) -> &'static Row {
        match self {
            Self::Interprocedural => &Row {
                name: "ipo",
                description: "Everything that interprocedural passes reason about",
                passes: &[
                    "attributor", "attributor-cgscc", "attributor-light", "attributor-light-cgscc",
                    "function-attrs", "rpo-function-attrs", "default", "lto", "thinlto",
                    "lto-pre-link", "thinlto-pre-link",
                ],
                percents: &[],
            },
            Self::Signatures => &Row {
                name: "signatures",
                description: "Arguments and results that are constant, unused or passed in memory",
                passes: &["ipsccp", "deadargelim", "argpromotion", "called-value-propagation"],
                percents: &[
                    (Calls, 100), (Aggregates, 35), (ByVal, 40), (OutParameters, 35), (NoAlias, 35),
                    (Varargs, 15), (TailCalls, 30), (PointerComparisons, 45), (Metadata, 40),
                    (FunctionAttributes, 60), (ValueAttributes, 65), (UseAttributes, 50),
                    (CallSiteAttributes, 60),
                ],
            },
            Self::Globals => &Row {
                name: "globals",
                description: "Internal globals, constructors and what is stored in them",
                passes: &["globalopt", "globaldce", "constmerge", "globalsplit"],
                percents: &[
                    (Globals, 100), (Stack, 35), (Constructors, 45), (Heap, 45), (Alignments, 50),
                    (StoredPointers, 55), (Copies, 55), (GlobalQualifiers, 35), (Aliases, 20), (Null, 50),
                    (FunctionAttributes, 60), (Declarations, 30), (MemoryIntrinsics, 30),
                ],
            },
            Self::Merging => &Row {
                name: "merging",
                description: "Functions that are equal or nearly so",
                passes: &["mergefunc", "iroutliner"],
                percents: &[
                    (Twins, 100), (Alignments, 60), (Atomics, 35), (ByVal, 40), (Varargs, 15), (OutOfBounds, 35), (Metadata, 60), (PoisonAttributes, 50), (PoisonFlags, 50), (Linkages, 35),
                    (IndirectCalls, 35), (GlobalQualifiers, 50), (Assumes, 25), (TailCalls, 35),
                ],
            },
            Self::Inlining => &Row {
                name: "inlining",
                description: "Calls whose attributes must survive the loss of the call",
                passes: &["inline", "always-inline", "module-inline", "partial-inliner"],
                percents: &[
                    (Calls, 100), (CallSiteAttributes, 85), (ValueAttributes, 70), (NoAlias, 45),
                    (UseAttributes, 60), (FunctionAttributes, 55), (PoisonAttributes, 40),
                    (ByVal, 40), (Exceptions, 35), (TailCalls, 35), (Declarations, 75),
                    (EarlyReturns, 70), (InliningHints, 20),
                ],
            },
            Self::Arc => &Row {
                name: "arc",
                description: "Objective-C reference counting that keeps to the rules of ownership",
                passes: &["objc-arc", "objc-arc-contract", "objc-arc-expand", "objc-arc-apelim"],
                percents: &[
                    (Arc, 100), (ArcPrecise, 60), (ArcAutoreleases, 50), (ArcFields, 40),
                    (ArcWeak, 35), (ArcPools, 25), (ArcBundles, 35), (ArcBlocks, 15), (ArcPhis, 55),
                    (ArcCasts, 35), (ArcInlined, 35), (ArcConstants, 20), (ArcContracted, 20),
                    (ArcTargets, 10), (Branches, 65), (EarlyReturns, 40), (Loops, 40), (Selects, 35),
                    (Exceptions, 25), (Globals, 50), (Calls, 30), (OutParameters, 25),
                    (UndefinedPaths, 5),
                ],
            },
            Self::Scalar => &Row {
                name: "scalar",
                description: "Arithmetic, memory and control flow within a function",
                passes: &[],
                percents: &[
                    (Arithmetic, 95), (Division, 35), (Intrinsics, 40), (Floats, 30), (Vectors, 25),
                    (PoisonFlags, 60), (Loops, 50), (Switches, 30), (Punning, 40), (Calls, 30),
                    (Recursion, 8), (Constructors, 0), (Linkages, 5), (Aliases, 3),
                ],
            },
        }
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn description(self) -> &'static str {
        self.row().description
    }

    /// The profile for a pipeline in LLVM's `-passes` syntax: the one that lists its passes, the
    /// default if several do, and [`Profile::Scalar`] if none does.
    pub fn for_pipeline(pipeline: &str) -> Self {
        let words = || pipeline.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let mut listing =
            Self::ALL.iter().filter(|profile| words().any(|w| profile.row().passes.contains(&w)));
        match (listing.next(), listing.next()) {
            (None, _) => Self::Scalar,
            (Some(&only), None) => only,
            // No other profile gives an ARC pass anything to do.
            (_, Some(Self::Arc)) => Self::Arc,
            _ if listing.any(|&profile| profile == Self::Arc) => Self::Arc,
            _ => Self::default(),
        }
    }

    fn percent(self, feature: Feature) -> u8 {
        let listed = self.row().percents.iter().find(|&&(listed, _)| listed == feature);
        let usual = if self == Self::Arc { 0 } else { feature.usual_percent() };
        listed.map_or(usual, |&(_, percent)| percent)
    }

    /// The chance that a case has `feature`.
    pub fn odds(self, feature: Feature) -> f64 {
        f64::from(self.percent(feature)) / 100.0
    }

    /// Every feature that a case may have.
    pub fn features(self) -> Features {
        Features::all().iter().filter(|&feature| self.percent(feature) > 0).collect()
    }

    /// The features of one case, each drawn by its odds.
    pub fn draw(self, bytes: &mut Unstructured<'_>) -> Features {
        let mut dice = Dice::new(bytes, Feature::ALL.len());
        Feature::ALL.iter().copied().filter(|&feature| dice.chance(self.percent(feature))).collect()
    }
}

impl FromStr for Profile {
    type Err = UnknownName;
    fn from_str(name: &str) -> Result<Self, UnknownName> {
        find_by_name("profile", Self::ALL, Self::name, name)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
