//! Choosing reductions by name. The names are llvm-reduce's wherever it has the reduction.

use crate::reductions::stages;

/// In no stage, because the test supplies its candidate.
pub(crate) const IR_PASSES: &str = "ir-passes";

/// A set of reductions. The default holds all.
#[derive(Clone, Debug, Default)]
pub struct Passes {
    skipped: Vec<&'static str>,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no reduction named `{0}`")]
pub struct UnknownPass(pub String);

impl Passes {
    /// Every name, in the order in which the search first tries them.
    pub fn names() -> Vec<&'static str> {
        let mut names = Vec::new();
        let listed = stages().flat_map(|stage| stage.reductions).map(|each| each.name);
        for name in listed.chain([IR_PASSES]) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    pub fn only(names: &[impl AsRef<str>]) -> Result<Self, UnknownPass> {
        let wanted = Self::default().without(names)?.skipped;
        Ok(Self {
            skipped: Self::names().into_iter().filter(|name| !wanted.contains(name)).collect(),
        })
    }

    pub fn without(mut self, names: &[impl AsRef<str>]) -> Result<Self, UnknownPass> {
        let known = Self::names();
        for name in names.iter().map(AsRef::as_ref) {
            let found = known.iter().find(|&&known| known == name);
            self.skipped.push(found.ok_or_else(|| UnknownPass(name.to_owned()))?);
        }
        Ok(self)
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        !self.skipped.contains(&name)
    }
}
