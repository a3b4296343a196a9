//! A table for a walk down the dominator tree.

use cranelift_entity::EntityRef;

use crate::Local;

/// Something for each local value. What a block sets is seen by the blocks that it dominates, and
/// is undone when the walk leaves them.
pub struct ScopedTable<T> {
    entries: Vec<T>,
    undo: Vec<(Local, T)>,
    /// For each block on the path from the entry, the length of `undo` before it.
    marks: Vec<usize>,
}

impl<T: Copy> ScopedTable<T> {
    pub fn new(entries: Vec<T>) -> Self {
        Self { entries, undo: Vec::new(), marks: Vec::new() }
    }

    /// Moves to the next block of [`Flow::tree_order`](crate::Flow::tree_order).
    pub fn enter(&mut self, depth: u32) {
        if let Some(&mark) = self.marks.get(depth as usize) {
            for (local, old) in self.undo.drain(mark..).rev() {
                self.entries[local.index()] = old;
            }
            self.marks.truncate(depth as usize);
        }
        self.marks.push(self.undo.len());
    }

    #[inline]
    pub fn get(&self, local: Local) -> T {
        self.entries[local.index()]
    }

    #[inline]
    pub fn set(&mut self, local: Local, entry: T) {
        self.undo.push((local, std::mem::replace(&mut self.entries[local.index()], entry)));
    }
}
