//! Sharing out work among threads, where that pays. No result depends on how many there are.

use irvet_ir::Module;
use rayon::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Threads {
    are_worthwhile: bool,
}

impl Threads {
    pub(crate) fn for_module(module: &Module) -> Self {
        Self { are_worthwhile: module.is_large() }
    }

    pub(crate) fn are_worthwhile(self) -> bool {
        self.are_worthwhile
    }

    pub(crate) fn join<A: Send, B: Send>(
        self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.are_worthwhile { rayon::join(first, second) } else { (first(), second()) }
    }

    /// `work` for each of `items`.
    pub(crate) fn map<T: Sync, R: Send>(
        self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync + Send,
    ) -> Vec<R> {
        match self.are_worthwhile && items.len() > 1 {
            true => items.par_iter().map(work).collect(),
            false => items.iter().map(work).collect(),
        }
    }
}
