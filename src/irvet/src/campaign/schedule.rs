//! How case indices fall into blocks, and blocks into shards.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The sizes of the first blocks. Each block reduces its faults afresh, which is time well spent
/// while most faults are new, and small blocks let a short campaign use several threads.
const OPENING: [u64; 6] = [512, 512, 1024, 1024, 2048, 2048];
const FULL_SIZE: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct BlockId(u64);

impl BlockId {
    /// The block's indices in a campaign of `total` cases.
    pub(super) fn cases(self, total: Option<u64>) -> Range<u64> {
        let start = |block: u64| {
            let opening = &OPENING[..OPENING.len().min(block as usize)];
            opening.iter().sum::<u64>() + (block - opening.len() as u64) * FULL_SIZE
        };
        start(self.0)..start(self.0 + 1).min(total.unwrap_or(u64::MAX))
    }
}

/// How many times the usual length the turns have in the block that starts at case `first`. Long
/// turns make long batches, while short ones give each of several lanes its share of few cases.
pub(super) fn turn_scale(first: u64, lanes: usize) -> u64 {
    const LONGEST: u64 = 8;
    (first / 128 / lanes as u64).clamp(1, LONGEST)
}

/// One of `count` equal shares of a campaign, numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// All the shards of this one's campaign.
    pub(super) fn siblings(self) -> impl Iterator<Item = Self> {
        (0..self.count).map(move |index| Self { index, ..self })
    }

    pub(super) fn blocks(self, total: Option<u64>) -> impl Iterator<Item = BlockId> {
        let blocks = (u64::from(self.index)..).step_by(self.count as usize).map(BlockId);
        blocks.take_while(move |block| !block.cases(total).is_empty())
    }

    /// How many of a campaign's `total` cases are this shard's.
    pub fn share(self, total: u64) -> u64 {
        let opening = OPENING.len() as u64;
        let period = FULL_SIZE * u64::from(self.count);
        // Past the opening, every `count` blocks hold one full block for each shard.
        let periods = total.saturating_sub(BlockId(opening).cases(None).start) / period;
        let rest = Some(total - periods * period);
        let sizes =
            self.blocks(rest).map(|block| block.cases(rest)).map(|cases| cases.end - cases.start);
        periods * FULL_SIZE + sizes.sum::<u64>()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        let (index, count) = numbers.ok_or("expected I/N, such as 0/4")?;
        if index < count {
            Ok(Self { index, count })
        } else {
            Err("shards are numbered from 0 to N-1")
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_cover_each_case_once() {
        for (total, count) in [(1, 1), (513, 3), (7168, 2), (100_001, 7)] {
            let mut cases = Vec::new();
            for shard in (0..count).map(|index| Shard { index, count }) {
                let before = cases.len();
                cases.extend(shard.blocks(Some(total)).flat_map(|block| block.cases(Some(total))));
                assert_eq!(shard.share(total), (cases.len() - before) as u64);
            }
            cases.sort_unstable();
            assert!(cases.into_iter().eq(0..total));
        }
    }
}
