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
    pub fn map<T: Sync, R: Send>(
        self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync + Send,
    ) -> Vec<R> {
        match self.are_worthwhile && items.len() > 1 {
            true => items.par_iter().map(work).collect(),
            false => items.iter().map(work).collect(),
        }
    }

    pub(crate) fn for_each<T: Send>(
        self,
        items: impl Iterator<Item = T>,
        work: impl Fn(T) + Sync + Send,
    ) {
        match self.are_worthwhile {
            true => items.collect::<Vec<_>>().into_par_iter().for_each(work),
            false => items.for_each(work),
        }
    }
}
