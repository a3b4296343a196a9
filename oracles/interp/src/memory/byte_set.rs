//! Sparse sets of offsets into one object.

use std::ops::Range;

use irvet_ir::attr::ModRef;
use rustc_hash::FxHashMap;

use crate::value::low_bits;

/// A bit for each byte, in words. Most objects are small, so the first word needs no allocation.
#[derive(Clone, Debug, Default)]
pub(crate) struct ByteSet {
    first: u64,
    rest: Option<Box<FxHashMap<u64, u64>>>,
}

/// The index of each word that `range` touches, with the bits that it covers there.
fn words(range: &Range<u64>) -> impl Iterator<Item = (u64, u64)> + use<> {
    let Range { start, end } = *range;
    (start / 64..end.div_ceil(64)).map(move |index| {
        let below = |bound: u64| low_bits(bound.saturating_sub(index * 64).min(64) as u32);
        (index, below(end) & !below(start))
    })
}

impl ByteSet {
    fn word(&self, index: u64) -> u64 {
        match index {
            0 => self.first,
            _ => self.rest.as_ref().and_then(|rest| rest.get(&index)).copied().unwrap_or(0),
        }
    }

    pub(crate) fn insert(&mut self, range: &Range<u64>) {
        for (index, bits) in words(range) {
            match index {
                0 => self.first |= bits,
                _ => *self.rest.get_or_insert_default().entry(index).or_default() |= bits,
            }
        }
    }

    pub(crate) fn contains(&self, offset: u64) -> bool {
        self.word(offset / 64) >> (offset % 64) & 1 == 1
    }

    pub(crate) fn intersects(&self, range: &Range<u64>) -> bool {
        words(range).any(|(index, bits)| self.word(index) & bits != 0)
    }

    /// The offsets in `range` that are not in the set.
    pub(crate) fn missing(&self, range: &Range<u64>) -> impl Iterator<Item = u64> + use<'_> {
        words(range).flat_map(|(index, bits)| offsets(index, bits & !self.word(index)))
    }

    /// All offsets, in no particular order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = u64> + '_ {
        let rest =
            self.rest.iter().flat_map(|rest| rest.iter().map(|(&index, &bits)| (index, bits)));
        [(0, self.first)].into_iter().chain(rest).flat_map(|(index, bits)| offsets(index, bits))
    }
}

fn offsets(index: u64, bits: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)))
        .take_while(|&bits| bits != 0)
        .map(move |bits| index * 64 + u64::from(bits.trailing_zeros()))
}

/// The promise of `noalias`: no byte that is written is accessed from both of two sides.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclusion {
    /// The word that was touched first, with its index. Most calls touch no other.
    first: Option<(u64, Traces)>,
    rest: Option<Box<FxHashMap<u64, Traces>>>,
}

/// A bit for each of 64 bytes.
#[derive(Clone, Debug, Default)]
struct Traces {
    /// From outside, and from inside.
    accessed: [u64; 2],
    written: u64,
}

impl Exclusion {
    /// Records an access, and tells whether the promise still holds.
    #[must_use]
    #[inline(always)]
    pub(crate) fn admit(&mut self, is_inside: bool, range: &Range<u64>, kind: ModRef) -> bool {
        let (len, shift) = (range.end - range.start, range.start % 64);
        if (1..=64 - shift).contains(&len) {
            return self.admit_word(
                is_inside,
                range.start / 64,
                u64::MAX >> (64 - len) << shift,
                kind,
            );
        }
        self.admit_words(is_inside, range, kind)
    }

    #[inline(never)]
    fn admit_words(&mut self, is_inside: bool, range: &Range<u64>, kind: ModRef) -> bool {
        words(range).all(|(index, bits)| self.admit_word(is_inside, index, bits, kind))
    }

    #[inline(always)]
    fn admit_word(&mut self, is_inside: bool, index: u64, bits: u64, kind: ModRef) -> bool {
        let traces = match self.first.get_or_insert((index, Traces::default())) {
            (first, traces) if *first == index => traces,
            _ => self.rest.get_or_insert_default().entry(index).or_default(),
        };
        traces.accessed[usize::from(is_inside)] |= bits;
        traces.written |= if kind.contains(ModRef::WRITE) { bits } else { 0 };
        bits & traces.accessed[usize::from(!is_inside)] & traces.written == 0
    }
}
