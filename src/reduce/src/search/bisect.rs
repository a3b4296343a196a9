//! Finds, with few tests, the sites of one stage that the test needs left alone.
//!
//! This is group testing. A group whose edits are rejected holds a needed site, and halving finds
//! it. The next group is as large as the recent gaps between needed sites, and grows while groups
//! are accepted. So one needed site among `n` costs about `log n` tests, and `n` cost about `n`.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::reductions::Opening;
use crate::sites::{Site, SiteKey};

/// From this weight on, the other half of a rejected group is tried before the search goes deeper.
/// That costs a test more than setting it aside, but halves the module for all later ones.
const LARGE_HALF: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Bisection {
    /// Sites that were rejected on their own, each with its context at the time.
    needed: FxHashMap<SiteKey, u64>,
    /// The other sites of the best module.
    pending: Vec<Site>,
    /// Pending sites of which at least one is needed.
    suspects: Vec<Site>,
    other_half: Vec<Site>,
    /// The weight of the next group, when there are no suspects.
    stride: usize,
    /// The weight accepted since the last needed site was found.
    gap: usize,
}

impl Bisection {
    /// Takes up `sites`, after other stages have had their turn.
    pub(super) fn resume(&mut self, sites: Vec<Site>, opening: Opening) {
        let (was_idle, is_first) = (self.pending.is_empty(), self.needed.is_empty());
        for site in &sites {
            if self.needed.get(&site.key).is_some_and(|&context| context != site.context) {
                self.needed.remove(&site.key);
            }
        }
        self.update(sites);
        if was_idle {
            let is_cautious = matches!(opening, Opening::One | Opening::Any);
            (self.stride, self.gap) = (if is_cautious { 1 } else { usize::MAX }, 0);
            if opening == Opening::Half && is_first {
                self.suspects.clone_from(&self.pending);
            }
        }
    }

    /// The sites to try together next; none when all that are left are needed.
    pub(super) fn group(&self) -> &[Site] {
        if !self.other_half.is_empty() {
            &self.other_half
        } else if self.suspects.is_empty() {
            prefix(&self.pending, self.stride)
        } else {
            prefix(&self.suspects, weight(&self.suspects) / 2)
        }
    }

    pub(super) fn rejected(&mut self) {
        let group = self.group().to_vec();
        if !std::mem::take(&mut self.other_half).is_empty() {
            return;
        }
        if let [site] = group[..] {
            self.needed.insert(site.key, site.context);
            self.pending.retain(|other| other.key != site.key);
            self.suspects.clear();
            let gap = std::mem::take(&mut self.gap);
            self.stride = if self.stride == usize::MAX { gap * 4 } else { gap / 2 };
            return;
        }
        let rest = self.suspects.get(group.len()..).unwrap_or_default();
        if weight(rest) >= LARGE_HALF {
            self.other_half = rest.to_vec();
        }
        self.suspects = group;
    }

    /// The group's edits gave the new best module, which has `sites`.
    pub(super) fn accepted(&mut self, sites: Vec<Site>) {
        self.gap += weight(self.group());
        if self.suspects.is_empty() {
            self.stride = self.stride.max(self.gap * 2);
        }
        let done: FxHashSet<SiteKey> = self.group().iter().map(|site| site.key).collect();
        self.suspects.retain(|site| !done.contains(&site.key));
        self.update(sites);
    }

    fn update(&mut self, mut sites: Vec<Site>) {
        sites.retain(|site| !self.needed.contains_key(&site.key));
        let suspects: FxHashSet<SiteKey> = self.suspects.iter().map(|site| site.key).collect();
        self.suspects = sites.iter().filter(|site| suspects.contains(&site.key)).copied().collect();
        self.other_half.clear();
        self.pending = sites;
    }
}

fn weight(sites: &[Site]) -> usize {
    sites.iter().map(|site| site.weight).sum()
}

/// The longest prefix that weighs at most `limit`, but at least one site.
fn prefix(sites: &[Site], limit: usize) -> &[Site] {
    let mut total = 0;
    let fitting = sites.iter().take_while(|site| {
        total += site.weight;
        total <= limit
    });
    &sites[..fitting.count().max(1).min(sites.len())]
}
