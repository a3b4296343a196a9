//! Properties of the optimizer on generated programs.

use arbitrary::Unstructured;
use irvet_arc::Rewrite;
use irvet_generate::{BYTES_PER_CASE, Config, Profile, generate};
use irvet_ir::{Module, Op, TypeId};
use irvet_refine::Options;

use crate::{PIPELINES, run_checked, runtime_calls};

fn case(seed: u64) -> Module {
    let mut bytes = vec![0; BYTES_PER_CASE];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    let mut bytes = Unstructured::new(&bytes);
    let features = Profile::Arc.draw(&mut bytes);
    generate(&mut bytes, &Config { features, ..Config::default() })
}

#[test]
fn no_pass_miscompiles_and_every_transformation_fires() {
    const CASES: usize = 12_000;
    let (mut idle, mut checked) = (Rewrite::ALL.to_vec(), 0);
    for seed in 0..CASES {
        let passes = PIPELINES[seed % PIPELINES.len()];
        let (_, statistics, is_checked) =
            run_checked(&case(seed as u64), passes, &Options::quick());
        idle.retain(|&rewrite| statistics.iter().all(|pass| pass.count(rewrite) == 0));
        checked += usize::from(is_checked);
    }
    assert_eq!(idle, []);
    assert!(checked * 100 >= CASES * 95, "only {checked} cases were checked");
}

/// Gives each phi of pointers a twin with its edges in the opposite order, and each use either.
fn duplicate_phis(module: &mut Module, rng: &mut fastrand::Rng) -> usize {
    let mut count = 0;
    for function in module.bodies().map(|(id, _)| id).collect::<Vec<_>>() {
        let body = module.body_mut(function);
        let phis = body.insts().filter(|(_, inst)| inst.op == Op::Phi && inst.ty == TypeId::PTR);
        for phi in phis.map(|(id, _)| id).collect::<Vec<_>>() {
            let mut twin = body[phi].clone();
            twin.operands = twin.operands.chunks(2).rev().flatten().copied().collect();
            let twin = body.insert_before(phi, twin);
            body.map_values(
                |value| if value == phi.into() && rng.bool() { twin.into() } else { value },
            );
            count += 1;
        }
    }
    count
}

#[test]
fn duplicating_a_phi_never_changes_how_many_calls_remain() {
    let mut duplicated = 0;
    for seed in 0..6000 {
        let mut plain = case(seed);
        let mut doubled = plain.clone();
        duplicated += duplicate_phis(&mut doubled, &mut fastrand::Rng::with_seed(seed));
        let before = doubled.clone();
        for pass in [irvet_arc::optimize, irvet_arc::contract] {
            pass(&mut plain);
            pass(&mut doubled);
            assert_eq!(
                runtime_calls(&plain),
                runtime_calls(&doubled),
                "{before}\n{plain}\n{doubled}"
            );
        }
    }
    assert!(duplicated > 2000, "only {duplicated} phis");
}

#[test]
fn a_function_of_a_large_module_comes_out_as_it_does_alone() {
    for seed in 0..20 {
        let mut alone = case(seed);
        let (id, _) = alone.bodies().next_back().unwrap();
        let mut crowded = alone.clone();
        while crowded.inst_count() < 10_000 {
            crowded.add("copy", alone[id].clone());
        }
        for pass in [irvet_arc::optimize, irvet_arc::contract] {
            pass(&mut alone);
            pass(&mut crowded);
            assert_eq!(crowded.show_definition(id), alone.show_definition(id));
        }
    }
}
