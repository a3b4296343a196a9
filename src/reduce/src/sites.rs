//! How a reduction and the search talk about sites.
//!
//! A reduction is one function. It walks the module, asks [`Sites::take`] at each place where it
//! could make its edit, and makes it where the answer is yes. To list the sites, the search runs
//! it and always answers no.

use std::hash::{BuildHasher, Hash};

use irvet_ir::Module;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::mend::mend;
use crate::reductions::Reduction;

/// Names a site, and goes on naming it while other parts of the module change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SiteKey(u64);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub(crate) key: SiteKey,
    /// A hash of the surroundings that the site's verdict is likely to depend on.
    pub(crate) context: u64,
    /// The site's share when a group is cut in half.
    pub(crate) weight: usize,
    /// The index of its reduction among those that were listed together.
    pub(crate) reduction: usize,
}

pub(crate) struct Sites<'a> {
    reduction: usize,
    mode: Mode<'a>,
}

enum Mode<'a> {
    List(&'a mut Vec<Site>),
    Apply(&'a FxHashSet<SiteKey>),
}

impl Sites<'_> {
    /// Whether to make the edit at `place`. Equal places are one site. Those that are offered
    /// first are tried first.
    pub(crate) fn take(&mut self, place: impl Hash) -> bool {
        self.offer(place, (), 1)
    }

    pub(crate) fn take_weighted(&mut self, place: impl Hash, weight: usize) -> bool {
        self.offer(place, (), weight)
    }

    /// A site that was needed gets another try in the same round once its `context` has changed.
    pub(crate) fn take_given(&mut self, place: impl Hash, context: impl Hash) -> bool {
        self.offer(place, context, 1)
    }

    fn offer(&mut self, place: impl Hash, context: impl Hash, weight: usize) -> bool {
        let key = SiteKey(FxBuildHasher.hash_one((self.reduction + 1, place)));
        match &mut self.mode {
            Mode::Apply(chosen) => chosen.contains(&key),
            Mode::List(sites) => {
                let context = FxBuildHasher.hash_one(context);
                sites.push(Site { key, context, weight, reduction: self.reduction });
                false
            }
        }
    }
}

pub(crate) fn list(reductions: &[Reduction], module: &Module) -> Vec<Site> {
    let (mut module, mut sites) = (module.clone(), Vec::new());
    for (index, reduction) in reductions.iter().enumerate() {
        (reduction.run)(&mut module, &mut Sites { reduction: index, mode: Mode::List(&mut sites) });
    }
    let mut seen = FxHashSet::default();
    sites.retain(|site| seen.insert(site.key));
    sites
}

/// A copy of `module` with the edits made at `group`, which [`list`] gave for `reductions`.
pub(crate) fn apply(reductions: &[Reduction], module: &Module, group: &[Site]) -> Module {
    let chosen = group.iter().map(|site| site.key).collect();
    let mut module = module.clone();
    for (index, reduction) in reductions.iter().enumerate() {
        if group.iter().any(|site| site.reduction == index) {
            (reduction.run)(
                &mut module,
                &mut Sites { reduction: index, mode: Mode::Apply(&chosen) },
            );
            mend(&mut module);
        }
    }
    module
}
