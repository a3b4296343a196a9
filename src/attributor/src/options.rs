//! What a run may do, as written in a pipeline: `attributor<no-rewrite;only=nonnull;align>`.

use std::fmt;
use std::str::FromStr;

use irvet_ir::AttrKind;
use strum::{EnumString, IntoStaticStr, VariantArray};

/// One deduction or rewrite.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Feature {
    NoUnwind,
    NoSync,
    NoFree,
    NoRecurse,
    WillReturn,
    NoReturn,
    MustProgress,
    /// Removes `convergent`.
    NonConvergent,
    Memory,
    NonNull,
    NoUndef,
    NoAlias,
    Align,
    Dereferenceable,
    #[strum(serialize = "dereferenceable_or_null")]
    DereferenceableOrNull,
    Captures,
    ReadNone,
    ReadOnly,
    WriteOnly,
    Returned,
    Initializes,
    Range,
    NoFpClass,
    #[strum(serialize = "simplify-values")]
    SimplifyValues,
    /// Folds branches, and deletes the blocks that are never entered.
    #[strum(serialize = "dead-blocks")]
    DeadBlocks,
    /// Ends a block at undefined behaviour, or after a call that never returns.
    Unreachable,
    #[strum(serialize = "dead-instructions")]
    DeadInstructions,
    #[strum(serialize = "dead-stores")]
    DeadStores,
    #[strum(serialize = "dead-arguments")]
    DeadArguments,
    #[strum(serialize = "dead-results")]
    DeadResults,
    #[strum(serialize = "dead-functions")]
    DeadFunctions,
    #[strum(serialize = "heap-to-stack")]
    HeapToStack,
    Privatize,
    #[strum(serialize = "specialize-calls")]
    SpecializeCalls,
}

impl Feature {
    /// The deductions, and then the rewrites.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// For a deduction that adds an attribute, its keyword.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_rewrite(self) -> bool {
        self >= Self::SimplifyValues
    }

    /// The attribute that this deduction adds.
    pub fn attribute(self) -> Option<AttrKind> {
        AttrKind::from_keyword(self.name())
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// By default every feature is on. One that is off changes nothing in the module, but the others
/// still build on what it finds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// One bit for each [`Feature`] that is off.
    disabled: u64,
    /// Whether to measure the time of each feature.
    pub timed: bool,
}

impl Options {
    pub fn only(feature: Feature) -> Self {
        Self::default().retaining(|other| other == feature)
    }

    /// Only adds attributes.
    pub fn no_rewrite() -> Self {
        Self::default().retaining(|feature| !feature.is_rewrite())
    }

    #[must_use]
    pub fn retaining(mut self, mut keep: impl FnMut(Feature) -> bool) -> Self {
        for &feature in Feature::ALL.iter().filter(|&&feature| !keep(feature)) {
            self.disabled |= 1 << feature as u32;
        }
        self
    }

    /// Whether any rewrite is on.
    pub fn rewrites(&self) -> bool {
        Feature::ALL.iter().any(|&feature| feature.is_rewrite() && self.allows(feature))
    }

    #[inline]
    pub fn allows(&self, feature: Feature) -> bool {
        self.disabled >> feature as u32 & 1 == 0
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionsError {
    #[error("`{0}` is no option of the attributor; it takes `no-rewrite` and `only=NAME;NAME...`")]
    UnknownOption(String),
    #[error("`{0}` is no deduction or rewrite of the attributor; it has {names}", names = all_names())]
    UnknownFeature(String),
}

fn all_names() -> String {
    Feature::ALL.iter().map(|feature| feature.name()).collect::<Vec<_>>().join(", ")
}

/// Parses the text between the angle brackets.
impl FromStr for Options {
    type Err = OptionsError;

    fn from_str(text: &str) -> Result<Self, OptionsError> {
        let (mut rewrites, mut picked) = (true, None::<Vec<Feature>>);
        for item in text.split(';').map(str::trim).filter(|item| !item.is_empty()) {
            let name = match item.strip_prefix("only=") {
                Some(name) => name,
                None if item == "no-rewrite" => {
                    rewrites = false;
                    continue;
                }
                None if picked.is_some() => item,
                None => return Err(OptionsError::UnknownOption(item.to_owned())),
            };
            let feature =
                name.parse().map_err(|_| OptionsError::UnknownFeature(name.to_owned()))?;
            picked.get_or_insert_default().push(feature);
        }
        Ok(Self::default().retaining(|feature| {
            (rewrites || !feature.is_rewrite())
                && picked.as_ref().is_none_or(|picked| picked.contains(&feature))
        }))
    }
}
