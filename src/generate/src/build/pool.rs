//! The values that dominate the next instruction, and the choice among them.

use smallvec::SmallVec;

use super::Generator;
use crate::Feature;
use crate::model::{Facts, Known, Pointer, Shapes};

#[derive(Default)]
pub(crate) struct Pool(Vec<Entry>);

struct Entry {
    known: Known,
    is_used: bool,
}

/// The state of a pool at some point, to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

impl Pool {
    pub(crate) fn offer(&mut self, known: Known) {
        self.0.push(Entry { known, is_used: false });
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.0.len())
    }

    pub(crate) fn forget_since(&mut self, mark: Mark, forget: impl Fn(&Facts) -> bool) {
        self.0.extract_if(mark.0.., |entry| forget(&entry.known.facts)).for_each(drop);
    }

    /// The newest value that nothing uses yet, among those that `accept` accepts.
    pub(crate) fn take_unused(&mut self, accept: impl Fn(&Known) -> bool) -> Option<Known> {
        let entry = self.0.iter_mut().rfind(|entry| !entry.is_used && accept(&entry.known))?;
        entry.is_used = true;
        Some(entry.known)
    }
}

impl Generator {
    /// A local value or a global's address that `accept` accepts. The newest unused one is
    /// favoured: a wrong value shows only at the end of a chain of uses.
    pub(crate) fn find(&mut self, accept: impl Fn(&Facts, &Shapes) -> bool) -> Option<Known> {
        self.find_dyn(&accept)
    }

    fn find_dyn(&mut self, accept: &dyn Fn(&Facts, &Shapes) -> bool) -> Option<Known> {
        /// In a large module, a function keeps to the globals made near it.
        const NEAR: usize = 8;
        let near = if self.has(Feature::Globals) { NEAR } else { 0 };
        let globals = &self.globals[self.globals.len().saturating_sub(near)..];
        let locals = &mut self.frame.pool.0;
        let all = locals.iter().map(|entry| &entry.known).chain(globals).enumerate();
        let fitting: SmallVec<[usize; 32]> =
            all.filter(|(_, known)| accept(&known.facts, &self.shapes)).map(|(i, _)| i).collect();
        let unused = fitting.iter().rfind(|&&i| locals.get(i).is_some_and(|entry| !entry.is_used));
        let index = match unused {
            Some(&index) if !self.dice.chance(45) => index,
            _ => self.dice.try_pick(&fitting)?,
        };
        let local_count = locals.len();
        let Some(entry) = locals.get_mut(index) else { return Some(globals[index - local_count]) };
        entry.is_used = true;
        Some(entry.known)
    }

    /// A pointer that may be used without a test, with what is known of it.
    pub(crate) fn find_pointer(
        &mut self,
        accept: impl Fn(&Pointer, &Shapes) -> bool,
    ) -> Option<(Known, Pointer)> {
        let known =
            self.find(|facts, shapes| facts.usable_pointer().is_some_and(|p| accept(&p, shapes)))?;
        Some((known, known.facts.pointer()?))
    }
}
