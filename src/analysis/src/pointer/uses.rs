//! Following a pointer through its steps to its other uses.

use irvet_ir::{Use, Value};
use smallvec::SmallVec;

use crate::Flow;

/// The reachable uses of a pointer and of those that `getelementptr` computes from it, each with
/// its offset from the pointer if that is a constant. The steps themselves are left out.
pub struct PointerUses<'a> {
    flow: &'a Flow<'a>,
    pending: SmallVec<[(&'a [Use], Option<i64>); 4]>,
}

impl<'a> PointerUses<'a> {
    pub fn of(flow: &'a Flow<'a>, pointer: Value) -> Self {
        Self::starting_with(flow, flow.uses.of(pointer), Some(0))
    }

    /// `uses` are those of a pointer that has `offset` already.
    pub fn starting_with(flow: &'a Flow<'a>, uses: &'a [Use], offset: Option<i64>) -> Self {
        Self { flow, pending: smallvec::smallvec![(uses, offset)] }
    }
}

impl Iterator for PointerUses<'_> {
    type Item = (Use, Option<i64>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (uses, offset) = self.pending.last_mut()?;
            let (offset, Some(&at)) = (*offset, uses.split_off_first()) else {
                self.pending.pop();
                continue;
            };
            if !self.flow.is_reachable(at.user) {
                continue;
            }
            let Some((_, step)) = self.flow.step(at.user.into()) else { return Some((at, offset)) };
            let offset = offset.zip(step.offset).and_then(|(a, b)| (a as i32).checked_add(b));
            self.pending.push((self.flow.uses.of(at.user), offset.map(i64::from)));
        }
    }
}
