//! The control-flow graph of a body, as it was when the graph was made.

use cranelift_entity::EntityRef;

use crate::uses::Buckets;
use crate::{BlockId, Body};

const UNREACHABLE: u32 = u32::MAX;

pub struct Cfg {
    predecessors: Buckets<BlockId>,
    reverse_postorder: Vec<BlockId>,
    /// Each block's index in `reverse_postorder`.
    ranks: Vec<u32>,
    /// The reachable blocks in the order of the search, each with the block it was reached from.
    pub(crate) spanning_tree: Vec<(BlockId, BlockId)>,
}

impl Cfg {
    pub fn new(body: &Body) -> Self {
        let edges = body
            .blocks()
            .iter()
            .flat_map(|&from| body.successors(from).map(move |to| (to.index(), from)));
        let predecessors = Buckets::new(body.block_id_bound(), &edges.collect::<Vec<_>>());

        let mut ranks = vec![UNREACHABLE; body.block_id_bound()];
        let mut reverse_postorder = Vec::with_capacity(body.blocks().len());
        let mut spanning_tree = Vec::with_capacity(body.blocks().len());
        let entry = body.entry();
        ranks[entry.index()] = 0;
        spanning_tree.push((entry, entry));
        let mut path = vec![(entry, body.successors(entry))];
        while let Some((block, successors)) = path.last_mut() {
            match successors.rfind(|next| ranks[next.index()] == UNREACHABLE) {
                Some(next) => {
                    ranks[next.index()] = 0;
                    spanning_tree.push((next, *block));
                    path.push((next, body.successors(next)));
                }
                None => reverse_postorder.extend(path.pop().map(|(block, _)| block)),
            }
        }
        reverse_postorder.reverse();
        for (rank, block) in (0..).zip(&reverse_postorder) {
            ranks[block.index()] = rank;
        }
        Self { predecessors, reverse_postorder, ranks, spanning_tree }
    }

    /// The source of each edge into `block`, unreachable ones included, in layout order.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.get(block.index())
    }

    /// The reachable blocks. Only an edge that closes a cycle does not lead to a later one.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    /// The index of `block` in [`Cfg::reverse_postorder`].
    #[inline]
    pub fn rank(&self, block: BlockId) -> Option<u32> {
        Some(self.ranks[block.index()]).filter(|&rank| rank != UNREACHABLE)
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank(block).is_some()
    }
}
