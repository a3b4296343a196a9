//! The dominator tree against the definition of dominance.

use irvet_ir::{BlockId, Body, Cfg, Dominators, Inst, Op, TypeId};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

fn reaches_without(body: &Body, avoided: BlockId, goal: BlockId) -> bool {
    let (mut seen, mut pending) = (vec![avoided], vec![body.entry()]);
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            pending.extend(body.successors(block));
        }
    }
    seen[1..].contains(&goal)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_dominator_is_on_every_path(graph in vec(vec(any::<Index>(), 0..4), 1..14)) {
        let mut body = Body::new(&[]);
        let blocks: Vec<_> = graph.iter().map(|_| body.add_block()).collect();
        for (&block, targets) in blocks.iter().zip(&graph) {
            let targets = targets.iter().map(|target| (*target.get(&blocks)).into());
            body.append(block, Inst::new(Op::IndirectBr, TypeId::VOID, targets));
        }
        let dominators = Dominators::new(&body, &Cfg::new(&body));
        for &dominator in &blocks {
            for &block in &blocks {
                prop_assert_eq!(dominators.dominates(dominator, block), !reaches_without(&body, dominator, block));
            }
        }
    }
}
