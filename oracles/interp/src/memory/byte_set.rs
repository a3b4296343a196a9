//! Sparse sets of offsets into one object.

use std::ops::Range;

use irvet_ir::attr::ModRef;

use crate::value::low_bits;

const WORDS_PER_PAGE: usize = 16;

/// A `T` for each word of 64 bytes. Most calls touch one word of an object, which needs no
/// allocation. The others lie in pages, by their distance from that one.
#[derive(Clone, Debug, Default)]
struct Words<T> {
    /// With its index.
    first: Option<(u64, T)>,
    /// Those above the first and those below it take turns.
    pages: Box<[Option<Box<[T; WORDS_PER_PAGE]>>]>,
}

/// The page of the word `index`, and its place there.
#[inline(always)]
fn locate(first: u64, index: u64) -> (usize, usize) {
    let distance = index.abs_diff(first) as usize;
    (2 * (distance / WORDS_PER_PAGE) + usize::from(index < first), distance % WORDS_PER_PAGE)
}

impl<T: Copy + Default> Words<T> {
    fn get(&self, index: u64) -> T {
        match self.first {
            None => T::default(),
            Some((first, word)) if first == index => word,
            Some((first, _)) => {
                let (page, place) = locate(first, index);
                self.pages
                    .get(page)
                    .and_then(Option::as_ref)
                    .map_or_else(T::default, |it| it[place])
            }
        }
    }

    #[inline(always)]
    fn get_mut(&mut self, index: u64) -> &mut T {
        let (first, word) = self.first.get_or_insert((index, T::default()));
        if *first == index {
            return word;
        }
        let (page, place) = locate(*first, index);
        if page >= self.pages.len() {
            std::hint::cold_path();
            let mut pages = Vec::from(std::mem::take(&mut self.pages));
            pages.resize((page + 1).next_power_of_two(), None);
            self.pages = pages.into();
        }
        &mut self.pages[page].get_or_insert_with(|| Box::new([T::default(); _]))[place]
    }

    /// The indices of all words that may have been changed.
    fn indices(&self) -> impl Iterator<Item = u64> + '_ {
        let first = self.first.map(|(first, _)| first);
        let pages = self.pages.iter().enumerate().filter(|(_, page)| page.is_some());
        let others = pages.flat_map(move |(page, _)| {
            let distances = (page / 2 * WORDS_PER_PAGE..).take(WORDS_PER_PAGE).filter(|&it| it > 0);
            let direction = if page % 2 == 0 { 1 } else { -1 };
            distances.filter_map(move |it| first?.checked_add_signed(direction * it as i64))
        });
        first.into_iter().chain(others)
    }
}

/// The index of each word that `range` touches, with the bits that it covers there.
fn words(range: &Range<u64>) -> impl Iterator<Item = (u64, u64)> + use<> {
    let Range { start, end } = *range;
    (start / 64..end.div_ceil(64)).map(move |index| {
        let below = |bound: u64| low_bits(bound.saturating_sub(index * 64).min(64) as u32);
        (index, below(end) & !below(start))
    })
}

/// A bit for each byte.
#[derive(Clone, Debug, Default)]
pub(crate) struct ByteSet(Words<u64>);

impl ByteSet {
    pub(crate) fn insert(&mut self, range: &Range<u64>) {
        words(range).for_each(|(index, bits)| *self.0.get_mut(index) |= bits);
    }

    pub(crate) fn contains(&self, offset: u64) -> bool {
        self.0.get(offset / 64) >> (offset % 64) & 1 == 1
    }

    pub(crate) fn intersects(&self, range: &Range<u64>) -> bool {
        words(range).any(|(index, bits)| self.0.get(index) & bits != 0)
    }

    /// The offsets in `range` that are not in the set.
    pub(crate) fn missing(&self, range: &Range<u64>) -> impl Iterator<Item = u64> + use<'_> {
        words(range).flat_map(|(index, bits)| offsets(index, bits & !self.0.get(index)))
    }

    /// All offsets, in no particular order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = u64> + '_ {
        self.0.indices().flat_map(|index| offsets(index, self.0.get(index)))
    }
}

fn offsets(index: u64, bits: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)))
        .take_while(|&bits| bits != 0)
        .map(move |bits| index * 64 + u64::from(bits.trailing_zeros()))
}

/// The promise of `noalias`: no byte that is written is accessed from both of two sides.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclusion(Words<Traces>);

/// A bit for each of 64 bytes.
#[derive(Clone, Copy, Debug, Default)]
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
        let traces = self.0.get_mut(index);
        traces.accessed[usize::from(is_inside)] |= bits;
        traces.written |= if kind.contains(ModRef::WRITE) { bits } else { 0 };
        bits & traces.accessed[usize::from(!is_inside)] & traces.written == 0
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_set_holds_what_lies_far_above_and_below_its_first_word() {
        let ranges = [5_000..5_003, 0..1, 4_990..5_200, 1_000_000..1_000_130, 3_071..3_073];
        let mut set = ByteSet::default();
        ranges.iter().for_each(|range| set.insert(range));
        let expected: BTreeSet<u64> = ranges.into_iter().flatten().collect();
        assert_eq!(set.iter().count(), expected.len());
        assert_eq!(set.iter().collect::<BTreeSet<_>>(), expected);
        assert!(set.missing(&(0..6_000)).eq((0..6_000).filter(|it| !expected.contains(it))));
    }
}
