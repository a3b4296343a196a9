//! Sharing out work on a module among threads, where that pays. No result depends on how many
//! there are.

use rayon::prelude::*;

use crate::Module;

/// From this many instructions on, a walk takes much longer than it does to start threads.
const LARGE_MODULE: usize = 5000;

/// Runs work side by side if its module is large, and otherwise on the calling thread.
#[derive(Clone, Copy, Debug)]
pub struct Threads {
    are_worthwhile: bool,
}

impl Threads {
    pub fn for_module(module: &Module) -> Self {
        let size: usize = module.bodies().map(|(_, body)| body.inst_id_bound()).sum();
        Self { are_worthwhile: size >= LARGE_MODULE }
    }

    #[inline]
    pub fn are_worthwhile(self) -> bool {
        self.are_worthwhile
    }

    pub fn join<A: Send, B: Send>(
        self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.are_worthwhile { rayon::join(first, second) } else { (first(), second()) }
    }

    /// `work` for each of `items`, in their order.
    pub fn map<T: Send, R: Send>(
        self,
        items: impl IntoIterator<Item = T> + IntoParallelIterator<Item = T>,
        work: impl Fn(T) -> R + Sync + Send,
    ) -> Vec<R> {
        match self.are_worthwhile {
            true => items.into_par_iter().map(work).collect(),
            false => items.into_iter().map(work).collect(),
        }
    }
}
