//! Seeded runs of the generator and the mutators.

mod meaning;
mod mutation;
mod validity;

use arbitrary::Unstructured;
use irvet_generate::{BYTES_PER_CASE, Config, Profile, generate};
use irvet_ir::{Dialect, Module};

fn random_bytes(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; BYTES_PER_CASE];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// One case of a swarm, which takes the profiles in turn.
fn case(seed: u64, dialect: Dialect) -> Module {
    let bytes = random_bytes(seed);
    let mut bytes = Unstructured::new(&bytes);
    let features = Profile::ALL[seed as usize % Profile::ALL.len()].draw(&mut bytes);
    generate(&mut bytes, &Config { features, dialect, ..Config::default() })
}

#[track_caller]
fn assert_valid(module: &Module, what: impl std::fmt::Display) {
    if let Err(error) = irvet_ir::verify(module) {
        panic!("{what}: {error}\n{module}");
    }
}
