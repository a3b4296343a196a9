//! Who uses each instruction and parameter of a body, as it was when the table was made.

use cranelift_entity::EntityRef;

use crate::{Body, InstId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: InstId,
    /// The index into the user's operands.
    pub operand: u32,
}

pub struct Uses {
    /// Parameters come first, and then instructions.
    uses: Buckets<Use>,
    param_count: usize,
}

impl Uses {
    pub fn new(body: &Body) -> Self {
        let param_count = body.params().len();
        let mut entries = Vec::with_capacity(2 * body.inst_id_bound());
        for (user, inst) in body.insts() {
            for (operand, &value) in (0..).zip(&inst.operands) {
                entries.extend(
                    bucket(param_count, value).map(|bucket| (bucket, Use { user, operand })),
                );
            }
        }
        Self { uses: Buckets::new(param_count + body.inst_id_bound(), &entries), param_count }
    }

    /// The uses of `value` in layout order; none for a constant or a block.
    #[inline]
    pub fn of(&self, value: impl Into<Value>) -> &[Use] {
        bucket(self.param_count, value.into()).map_or(&[], |bucket| self.uses.get(bucket))
    }
}

fn bucket(param_count: usize, value: Value) -> Option<usize> {
    match value {
        Value::Param(param) => Some(param.index()),
        Value::Inst(inst) => Some(param_count + inst.index()),
        Value::Const(_) | Value::Block(_) => None,
    }
}

/// Many lists in one allocation.
pub struct Buckets<T> {
    /// List `n` is `items[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Buckets<T> {
    /// Sorts `entries` into `count` lists, keeping their order.
    pub fn new(count: usize, entries: &[(usize, T)]) -> Self {
        let mut starts = vec![0; count + 1];
        entries.iter().for_each(|&(bucket, _)| starts[bucket] += 1);
        for bucket in 0..count {
            starts[bucket + 1] += starts[bucket];
        }
        let mut items: Vec<T> = entries.iter().map(|&(_, item)| item).collect();
        for &(bucket, item) in entries.iter().rev() {
            starts[bucket] -= 1;
            items[starts[bucket] as usize] = item;
        }
        Self { starts, items }
    }

    #[inline]
    pub fn get(&self, bucket: usize) -> &[T] {
        &self.items[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}
