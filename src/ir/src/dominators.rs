//! The dominator tree, by the Semi-NCA algorithm (Georgiadis, Tarjan and Werneck).
//!
//! Inside, a block is its index in the depth-first search of the [`Cfg`].

use std::ops::Range;

use cranelift_entity::EntityRef;

use crate::{BlockId, Body, Cfg};

pub struct Dominators {
    /// By block id; `None` for an unreachable block.
    nodes: Vec<Option<Node>>,
}

#[derive(Clone)]
struct Node {
    parent: BlockId,
    /// The numbers of the node and its descendants in a preorder walk of the tree.
    subtree: Range<u32>,
}

impl Dominators {
    pub fn new(body: &Body, cfg: &Cfg) -> Self {
        let search = &cfg.spanning_tree;
        let idoms = immediate_dominators(body, cfg);
        let mut sizes = vec![1; search.len()];
        for node in (1..search.len()).rev() {
            sizes[idoms[node]] += sizes[node];
        }
        // A dominator precedes its children in the search, so it has its range before they do.
        let mut next_free = vec![0; search.len()];
        let mut nodes = vec![None; body.block_id_bound()];
        for (node, &(block, _)) in search.iter().enumerate() {
            let start = next_free[idoms[node]];
            next_free[idoms[node]] += sizes[node];
            next_free[node] = start + 1;
            nodes[block.index()] =
                Some(Node { parent: search[idoms[node]].0, subtree: start..start + sizes[node] });
        }
        Self { nodes }
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block.index()].as_ref().map(|node| node.parent).filter(|&parent| parent != block)
    }

    /// Whether every path from the entry to `block` passes `dominator`. A block dominates itself,
    /// and every block dominates an unreachable one.
    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        match (&self.nodes[dominator.index()], &self.nodes[block.index()]) {
            (_, None) => true,
            (None, _) => false,
            (Some(outer), Some(inner)) => outer.subtree.contains(&inner.subtree.start),
        }
    }

    /// Whether every path from the entry to `block` takes the only edge from `from` to `to`.
    pub fn edge_dominates(
        &self,
        cfg: &Cfg,
        (from, to): (BlockId, BlockId),
        block: BlockId,
    ) -> bool {
        let mut ways_in = cfg
            .predecessors(to)
            .iter()
            .filter(|&&other| other == from || !self.dominates(to, other));
        !cfg.is_reachable(block)
            || self.dominates(to, block)
                && ways_in.next() == Some(&from)
                && ways_in.next().is_none()
    }
}

fn immediate_dominators(body: &Body, cfg: &Cfg) -> Vec<usize> {
    let search = &cfg.spanning_tree;
    let mut numbers = vec![None; body.block_id_bound()];
    for (number, (block, _)) in search.iter().enumerate() {
        numbers[block.index()] = Some(number);
    }
    let mut idoms: Vec<usize> =
        search.iter().filter_map(|(_, parent)| numbers[parent.index()]).collect();
    let mut ancestors = idoms.clone();
    let mut semis: Vec<usize> = (0..search.len()).collect();
    // The least semidominator between a finished node and its entry in `ancestors`.
    let mut least = semis.clone();
    let mut path = Vec::new();
    for node in (1..search.len()).rev() {
        for from in cfg.predecessors(search[node].0).iter().filter_map(|from| numbers[from.index()])
        {
            let mut top = from;
            while top > node && ancestors[top] > node {
                path.push(top);
                top = ancestors[top];
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestors[below] = ancestors[top];
                top = below;
            }
            semis[node] = semis[node].min(least[from]);
        }
        least[node] = semis[node];
    }
    for node in 1..search.len() {
        while idoms[node] > semis[node] {
            idoms[node] = idoms[idoms[node]];
        }
    }
    idoms
}
