//! `qsort` and `bsearch`.

use irvet_ir::attr::ModRef;

use super::table::{NULL, Pointer};
use super::{Abrupt, Builtin};
use crate::checks::access::Request;
use crate::{Bytes, Machine};

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "qsort" (base: Pointer, count: u64, size: u64, compare: Pointer) -> () =>
        machine.sort(base, count, size, |machine, a, b| machine.order_by(compare, &[a, b]))?;
    "qsort_r" (base: Pointer, count: u64, size: u64, compare: Pointer, context: Pointer) -> () =>
        machine.sort(base, count, size, |machine, a, b| machine.order_by(compare, &[a, b, context]))?;
    "bsearch" (key: Pointer, base: Pointer, count: u64, size: u64, compare: Pointer) -> Pointer => {
        let (mut range, mut found) = (0..count, NULL);
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            let element = base.offset(middle.wrapping_mul(size) as i64);
            match machine.order_by(compare, &[key, element])? {
                ..0 => range.end = middle,
                0 => (range, found) = (0..0, element),
                _ => range.start = middle + 1,
            }
        }
        found
    };
};

/// A stable merge sort, like glibc's, so that ties and inconsistent orders come out as they do
/// natively. The standard library's sorts would panic on the latter.
fn merge_sort(
    items: &mut [usize],
    is_ordered: &mut impl FnMut(usize, usize) -> Result<bool, Abrupt>,
) -> Result<(), Abrupt> {
    if items.len() < 2 {
        return Ok(());
    }
    let mut right = items.len() / 2;
    merge_sort(&mut items[..right], is_ordered)?;
    merge_sort(&mut items[right..], is_ordered)?;
    let (left, mut next) = (items[..right].to_vec(), 0);
    for item in left {
        while right < items.len() && !is_ordered(item, items[right])? {
            items[next] = items[right];
            (next, right) = (next + 1, right + 1);
        }
        items[next] = item;
        next += 1;
    }
    Ok(())
}

impl Machine<'_> {
    fn order_by(&mut self, compare: Pointer, args: &[Pointer]) -> Result<i32, Abrupt> {
        let order = self.call_back(compare, args)?;
        Ok(self.require_number(order)? as i32)
    }

    fn sort(
        &mut self,
        base: Pointer,
        count: u64,
        size: u64,
        order: impl Fn(&mut Self, Pointer, Pointer) -> Result<i32, Abrupt>,
    ) -> Result<(), Abrupt> {
        let len = count.saturating_mul(size);
        if len <= size {
            return Ok(());
        }
        let mut unsorted = Bytes::default();
        self.read(base, len, &mut unsorted)?;
        let mut offsets: Vec<usize> = (0..len as usize).step_by(size as usize).collect();
        merge_sort(&mut offsets, &mut |a, b| {
            Ok(order(self, base.offset(a as i64), base.offset(b as i64))? <= 0)
        })?;
        // Read again, since the pointers in a copy are not safe from collection.
        self.read(base, len, &mut unsorted)?;
        let mut sorted = unsorted.clone();
        for (index, offset) in offsets.into_iter().enumerate() {
            sorted.copy_from(index * size as usize, &unsorted, offset..offset + size as usize);
        }
        let place = self.authorize(base, Request::new(ModRef::WRITE, len))?;
        Ok(self.overwrite(&place, &sorted)?)
    }
}
