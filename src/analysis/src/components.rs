//! Strongly connected components, by Tarjan's algorithm with an explicit stack.

/// The components of a graph whose nodes are `0..count`.
#[derive(Debug, PartialEq, Eq)]
pub struct Components {
    /// Each node's component. An edge never leads to a component with a higher number.
    numbers: Vec<u32>,
    /// By component: whether a path of at least one edge leads from it to itself.
    cyclic: Vec<bool>,
    postorder: Vec<u32>,
}

const OPEN: u32 = u32::MAX;

struct Frame<Edges> {
    node: usize,
    edges: Edges,
    /// The least discovery number on the stack that the node is known to reach.
    reach: u32,
    closes_cycle: bool,
}

impl Components {
    pub fn new<Edges: Iterator<Item = usize>>(
        count: usize,
        mut edges: impl FnMut(usize) -> Edges,
    ) -> Self {
        let mut found = Self {
            numbers: vec![OPEN; count],
            cyclic: Vec::with_capacity(count),
            postorder: Vec::with_capacity(count),
        };
        // Zero marks a node that the search has not met.
        let mut discovery = vec![0; count];
        let mut discovered = 0;
        let (mut path, mut open) = (Vec::<Frame<Edges>>::new(), Vec::new());
        for root in 0..count {
            let mut next = (discovery[root] == 0).then_some(root);
            loop {
                if let Some(node) = next.take() {
                    discovered += 1;
                    discovery[node] = discovered;
                    open.push(node);
                    let edges = edges(node);
                    path.push(Frame { node, edges, reach: discovered, closes_cycle: false });
                }
                let Some(frame) = path.last_mut() else { break };
                match frame.edges.next() {
                    Some(to) if discovery[to] == 0 => next = Some(to),
                    Some(to) if found.numbers[to] == OPEN => {
                        frame.reach = frame.reach.min(discovery[to]);
                        frame.closes_cycle = true;
                    }
                    Some(_) => {}
                    None => {
                        let Frame { node, reach, closes_cycle, .. } = *frame;
                        path.pop();
                        found.postorder.push(node as u32);
                        if reach == discovery[node] {
                            found.close(&mut open, node, closes_cycle);
                        } else if let Some(parent) = path.last_mut() {
                            parent.reach = parent.reach.min(reach);
                            parent.closes_cycle = true;
                        }
                    }
                }
            }
        }
        found
    }

    fn close(&mut self, open: &mut Vec<usize>, root: usize, cyclic: bool) {
        while let Some(member) = open.pop() {
            self.numbers[member] = self.cyclic.len() as u32;
            if member == root {
                break;
            }
        }
        self.cyclic.push(cyclic);
    }

    pub fn count(&self) -> usize {
        self.cyclic.len()
    }

    /// The number of the component of `node`. No edge leads to a higher number.
    pub fn of(&self, node: usize) -> usize {
        self.numbers[node] as usize
    }

    pub fn is_on_cycle(&self, node: usize) -> bool {
        self.cyclic[self.of(node)]
    }

    /// All nodes. Only an edge that closes a cycle does not lead to an earlier one.
    pub fn postorder(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        self.postorder.iter().map(|&node| node as usize)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Components;

    proptest! {
        #[test]
        fn components_agree_with_the_transitive_closure(
            edges in prop::collection::vec((0..7usize, 0..7usize), 0..14),
        ) {
            let mut reaches = [[false; 7]; 7];
            edges.iter().for_each(|&(from, to)| reaches[from][to] = true);
            for via in 0..7 {
                for (from, to) in (0..49).map(|pair| (pair / 7, pair % 7)) {
                    reaches[from][to] |= reaches[from][via] && reaches[via][to];
                }
            }
            let found = Components::new(7, |node| {
                edges.iter().filter(move |edge| edge.0 == node).map(|edge| edge.1)
            });
            for (a, b) in (0..49).map(|pair| (pair / 7, pair % 7)) {
                prop_assert_eq!(found.is_on_cycle(a), reaches[a][a]);
                prop_assert_eq!(found.of(a) == found.of(b), a == b || reaches[a][b] && reaches[b][a]);
                prop_assert!(!reaches[a][b] || found.of(a) >= found.of(b));
            }
        }
    }
}
