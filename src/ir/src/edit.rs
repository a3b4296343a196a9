//! Changing a [`Body`].
//!
//! An edit of one instruction costs the length of its block, and one that takes a closure costs
//! the body. A pass that makes many changes collects them and applies them in one call.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Block, BlockId, Body, Cfg, Context, Inst, InstId, MdKind, Op, Value};

impl Body {
    /// Appends an empty block to the layout.
    pub fn add_block(&mut self) -> BlockId {
        let block = self.create_block();
        self.place_block(block);
        block
    }

    /// Makes a block that can be branched to now and placed later.
    pub fn create_block(&mut self) -> BlockId {
        self.blocks.push(Block::default())
    }

    pub fn place_block(&mut self, block: BlockId) {
        debug_assert!(!self[block].placed);
        self[block].placed = true;
        self.order.push(block);
    }

    /// Reorders the blocks, keeping equal keys in order. The first becomes the entry.
    pub fn sort_blocks_by_key<K: Ord>(&mut self, mut key: impl FnMut(BlockId) -> K) {
        self.order.sort_by_key(|&block| key(block));
    }

    /// Makes an instruction that can be used as an operand now and placed later.
    pub fn create_inst(&mut self, inst: Inst) -> InstId {
        self.insts.push(inst)
    }

    /// Puts an instruction that is in no block at `index` of `block`.
    pub fn place_inst(&mut self, block: BlockId, index: usize, inst: InstId) {
        debug_assert!(self.block_of(inst).is_none());
        self[block].insts.insert(index, inst);
        self.parents[inst] = block.into();
    }

    pub fn append(&mut self, block: BlockId, inst: Inst) -> InstId {
        let id = self.create_inst(inst);
        self.place_inst(block, self[block].insts.len(), id);
        id
    }

    pub fn insert_before(&mut self, anchor: InstId, inst: Inst) -> InstId {
        let (block, index) = self.locate(anchor);
        let id = self.create_inst(inst);
        self.place_inst(block, index, id);
        id
    }

    /// Puts the instructions that `before` gives for each placed one, and that are in no block,
    /// in front of it.
    pub fn place_before_each<I: IntoIterator<Item = InstId>>(
        &mut self,
        mut before: impl FnMut(InstId) -> I,
    ) {
        for &block in &self.order {
            for anchor in std::mem::take(&mut self.blocks[block].insts) {
                for inst in before(anchor).into_iter().chain([anchor]) {
                    self.blocks[block].insts.push(inst);
                    self.parents[inst] = block.into();
                }
            }
        }
    }

    /// The block of `inst` and its index there.
    ///
    /// # Panics
    /// If `inst` is not placed.
    pub fn locate(&self, inst: InstId) -> (BlockId, usize) {
        let block = self.block_of(inst).expect("the instruction is placed");
        let index = self[block].insts.iter().position(|&other| other == inst);
        (block, index.expect("a block lists its instructions"))
    }

    /// Takes `inst` out of its block. Its uses, and a terminator's edges, are the caller's to mend.
    pub fn remove_inst(&mut self, inst: InstId) {
        let (block, _) = self.locate(inst);
        self.retain_in_block(block, &mut |id, _| id != inst);
    }

    /// Removes, as [`Body::remove_inst`] does, each instruction that `keep` rejects.
    pub fn retain_insts(&mut self, mut keep: impl FnMut(InstId, &Inst) -> bool) {
        for index in 0..self.order.len() {
            self.retain_in_block(self.order[index], &mut keep);
        }
    }

    fn retain_in_block(&mut self, block: BlockId, keep: &mut impl FnMut(InstId, &Inst) -> bool) {
        // The debug records before a removed instruction move on to the next one that stays.
        let mut orphans = Vec::new();
        self.blocks[block].insts.retain(|&id| {
            let kept = keep(id, &self.insts[id]);
            if !kept {
                self.parents[id] = None.into();
                orphans.extend(self.debug_records.remove(&id).into_iter().flatten());
            } else if !orphans.is_empty() {
                self.debug_records.entry(id).or_default().splice(..0, orphans.drain(..));
            }
            kept
        });
    }

    /// Maps every operand, and every value that a debug record names.
    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        for (_, inst) in self.insts_mut() {
            inst.operands.iter_mut().for_each(|operand| *operand = map(*operand));
        }
        for record in self.debug_records.values_mut().flatten() {
            record.values_mut().for_each(|value| *value = map(*value));
        }
    }

    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        self.map_values(|value| if value == old { new } else { value });
    }

    /// Gives the uses of each key its value. A value that is a key itself is not looked up again.
    pub fn replace_values(&mut self, replacements: &FxHashMap<Value, Value>) {
        self.map_values(|value| replacements.get(&value).copied().unwrap_or(value));
    }

    /// Gives each use of an instruction that is no longer placed a stand-in: `poison`, or `none`
    /// for a token.
    pub fn poison_dangling_uses(&mut self, cx: &Context) {
        let mut stand_ins = vec![None; self.insts.len()];
        for (id, inst) in self.insts.iter().filter(|(id, _)| self.block_of(*id).is_none()) {
            stand_ins[id.as_u32() as usize] = Some(inst.ty);
        }
        self.map_values(|value| {
            match value.as_inst().and_then(|id| stand_ins[id.as_u32() as usize]) {
                Some(crate::TypeId::TOKEN) => cx.zero(crate::TypeId::TOKEN).into(),
                Some(ty) => cx.poison(ty).into(),
                None => value,
            }
        });
    }

    /// Keeps, in each phi of `block`, the entries whose predecessor `keep` accepts. `keep` is made
    /// afresh for each phi.
    fn retain_incoming<K: FnMut(BlockId) -> bool>(&mut self, block: BlockId, keep: impl Fn() -> K) {
        for index in 0..self.phis(block).len() {
            let phi = &mut self.insts[self.blocks[block].insts[index]];
            let mut keep = keep();
            let entries = phi.incoming().filter(|&(_, from)| keep(from));
            phi.operands = entries.flat_map(|(value, from)| [value, from.into()]).collect();
        }
    }

    /// Tells the phis of `to` that one edge from `from` is gone.
    pub fn remove_phi_edge(&mut self, from: BlockId, to: BlockId) {
        self.retain_incoming(to, || {
            let mut removed = false;
            move |other| other != from || std::mem::replace(&mut removed, true)
        });
    }

    /// Tells the phis of `block` that the edges from `old` now come from `new`.
    pub fn redirect_phi_edges(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for index in 0..self.phis(block).len() {
            let phi = &mut self.insts[self.blocks[block].insts[index]];
            for from in phi.operands.iter_mut().filter(|operand| **operand == old.into()) {
                *from = new.into();
            }
        }
    }

    /// Ends the block of `first` with `terminator`, in place of `first` and all that follows.
    ///
    /// Phis lose the edges that are gone. Entries for new edges, and the uses of the removed
    /// instructions, are the caller's to mend.
    pub fn truncate_at(&mut self, first: InstId, mut terminator: Inst) -> InstId {
        let (block, index) = self.locate(first);
        let mut kept: SmallVec<[BlockId; 4]> = terminator.successors().collect();
        for old in self.successors(block).collect::<SmallVec<[BlockId; 4]>>() {
            match kept.iter().position(|&new| new == old) {
                Some(position) => drop(kept.swap_remove(position)),
                None => self.remove_phi_edge(block, old),
            }
        }
        if let Some(location) = self[first].metadata.get(MdKind::Dbg) {
            terminator.metadata.set(MdKind::Dbg, location);
        }
        for removed in self[block].insts.split_off(index) {
            self.parents[removed] = None.into();
            self.debug_records.remove(&removed);
        }
        self.append(block, terminator)
    }

    /// Moves `first` and all that follows into a new block, which the old one branches to.
    pub fn split_block(&mut self, first: InstId) -> BlockId {
        let (head, index) = self.locate(first);
        let tail = self.add_block();
        self.move_tail(head, index, tail);
        self.append(head, Inst::branch(tail));
        tail
    }

    /// Moves the instructions of `from`, starting at `index`, to the end of `to`. The phis of its
    /// successors follow.
    pub fn move_tail(&mut self, from: BlockId, index: usize, to: BlockId) {
        let moved = self[from].insts.split_off(index);
        moved.iter().for_each(|&inst| self.parents[inst] = to.into());
        self[to].insts.extend(moved);
        for successor in self.successors(to).collect::<SmallVec<[BlockId; 4]>>() {
            self.redirect_phi_edges(successor, from, to);
        }
    }

    /// Turns an `invoke` into a `call` and a branch to its normal destination.
    pub fn invoke_to_call(&mut self, invoke: InstId) {
        let (block, _) = self.locate(invoke);
        let inst = &mut self[invoke];
        let Op::Invoke(call) = &inst.op else { panic!("{invoke} is not an invoke") };
        inst.op = Op::Call(call.clone());
        // An invoke's branch weights are not valid on a call.
        inst.metadata.remove(MdKind::Prof);
        let mut pop_block = || inst.operands.pop().and_then(Value::as_block).expect("a successor");
        let (unwind, normal) = (pop_block(), pop_block());
        self.remove_phi_edge(block, unwind);
        self.append(block, Inst::branch(normal));
    }

    /// Removes the blocks that `keep` rejects, and their entries in phis. Branches to them, and
    /// uses of their instructions, are the caller's to mend.
    pub fn retain_blocks(&mut self, mut keep: impl FnMut(BlockId) -> bool) {
        let mut gone = vec![false; self.blocks.len()];
        for block in std::mem::take(&mut self.order) {
            if keep(block) {
                self.order.push(block);
                continue;
            }
            gone[block.as_u32() as usize] = true;
            self[block].placed = false;
            for inst in std::mem::take(&mut self[block].insts) {
                self.parents[inst] = None.into();
                self.debug_records.remove(&inst);
            }
        }
        for index in 0..self.order.len() {
            self.retain_incoming(self.order[index], || |from| !gone[from.as_u32() as usize]);
        }
    }

    /// Removes the blocks that the entry cannot reach, and says whether there were any.
    pub fn remove_unreachable_blocks(&mut self, cx: &Context) -> bool {
        let cfg = Cfg::new(self);
        if cfg.reverse_postorder().len() == self.order.len() {
            return false;
        }
        self.retain_blocks(|block| cfg.is_reachable(block));
        self.poison_dangling_uses(cx);
        true
    }
}
