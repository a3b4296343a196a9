//! The visible variables that a run is about.
//!
//! The world sets, keeps and compares them in every run. In a large module that would cost more than
//! the run does, so there it keeps to those that the function which it calls first may come to name.
//! Leaving a variable alone is always a legal thing for the world to do.

use std::cell::OnceCell;

use irvet_ir::{GlobalId, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pair::{Pair, Twin};

/// Up to this many variables, the world minds them all.
const FEW: usize = 32;

type Mentions = FxHashMap<GlobalId, Vec<GlobalId>>;

#[derive(Default)]
pub(crate) struct Vicinities {
    mentions: OnceCell<Twin<Mentions>>,
    by_entry: OnceCell<Vec<OnceCell<Vec<Twin<GlobalId>>>>>,
}

impl Pair<'_> {
    /// For the runs that start with a call of the `entry`th function.
    #[inline]
    pub(crate) fn variables_near(&self, entry: usize) -> &[Twin<GlobalId>] {
        if self.variables.len() <= FEW {
            return &self.variables;
        }
        let all =
            self.vicinities.by_entry.get_or_init(|| vec![OnceCell::new(); self.entries.len()]);
        all[entry].get_or_init(|| self.find_variables_near(entry))
    }

    fn find_variables_near(&self, entry: usize) -> Vec<Twin<GlobalId>> {
        let (source, target) = (self.source.module, self.target.module);
        let mentions = (self.vicinities.mentions)
            .get_or_init(|| Twin { source: mentions(source), target: mentions(target) });
        let near = |module: &Module, mentions, function: Option<GlobalId>| {
            let constructors = self.constructors.and_then(|list| module.find(list));
            closure(mentions, function.into_iter().chain(constructors).collect())
        };
        let old = near(source, &mentions.source, Some(self.entries[entry].source));
        let new = near(target, &mentions.target, self.entries[entry].target.ok());
        let is_near = |it: &Twin<GlobalId>| old.contains(&it.source) || new.contains(&it.target);
        self.variables.iter().copied().filter(is_near).collect()
    }
}

fn mentions(module: &Module) -> Mentions {
    module.globals().map(|(id, global)| (id, global.mentions(&module.cx))).collect()
}

fn closure(mentions: &Mentions, mut pending: Vec<GlobalId>) -> FxHashSet<GlobalId> {
    let mut reached = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if reached.insert(id) {
            pending.extend(mentions.get(&id).into_iter().flatten());
        }
    }
    reached
}
