//! Decisions, one byte each.
//!
//! When the bytes run out, every decision is the first alternative and every chance is missed.
//! So the plainest alternative stands first, and zeros always lead to an end.

use arbitrary::Unstructured;

pub(crate) struct Dice(std::vec::IntoIter<u8>);

impl Dice {
    /// Takes up to `wanted` bytes.
    pub(crate) fn new(bytes: &mut Unstructured<'_>, wanted: usize) -> Self {
        Self(Vec::from(bytes.bytes(wanted.min(bytes.len())).unwrap_or_default()).into_iter())
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.0.len() == 0
    }

    fn byte(&mut self) -> usize {
        self.0.next().unwrap_or(0).into()
    }

    pub(crate) fn word(&mut self) -> u64 {
        (0..8).fold(0, |word, _| word << 8 | self.byte() as u64)
    }

    /// A number in `0..bound`; zero if that is empty.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        match bound {
            0 | 1 => 0,
            2..=64 => (self.byte() * bound) >> 8,
            65..=0x4000 => ((self.byte() << 8 | self.byte()) * bound) >> 16,
            _ => self.word() as usize % bound,
        }
    }

    pub(crate) fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    pub(crate) fn chance(&mut self, percent: u8) -> bool {
        (255 - self.byte()) * 100 < usize::from(percent) * 256
    }

    /// # Panics
    /// If there is nothing to pick.
    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub(crate) fn try_pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).copied()
    }

    /// # Panics
    /// If every weight is zero.
    pub(crate) fn weighted<T: Copy>(&mut self, items: &[(u8, T)]) -> T {
        let mut rest = self.below(items.iter().map(|&(weight, _)| usize::from(weight)).sum());
        for &(weight, item) in items {
            match rest.checked_sub(weight.into()) {
                Some(left) => rest = left,
                None => return item,
            }
        }
        panic!("no alternative has a weight")
    }

    /// Each of the flags in `all`, with the given chance.
    pub(crate) fn subset<F: bitflags::Flags + Copy>(&mut self, all: F, percent: u8) -> F {
        all.iter().filter(|_| self.chance(percent)).fold(F::empty(), F::union)
    }
}
