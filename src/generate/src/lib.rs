//! Random LLVM IR, valid by construction, made from the bytes of an [`Unstructured`].
//!
//! ```
//! use arbitrary::Unstructured;
//! use irvet_generate::{Config, Profile, generate};
//!
//! let mut bytes = Unstructured::new(b"any bytes at all, from a fuzzer or a seeded generator");
//! let features = Profile::for_pipeline("ipsccp").draw(&mut bytes);
//! let module = generate(&mut bytes, &Config { features, ..Config::default() });
//! assert!(irvet_ir::verify(&module).is_ok());
//! ```
//!
//! `model` says what is known of values, objects and functions. `build` keeps that knowledge
//! while it writes a module, and `statement` has the things that a function can do. `mutate`
//! changes a module that someone else wrote.

mod arc;
mod build;
mod dice;
mod feature;
mod model;
mod mutate;
mod profile;
mod statement;

use arbitrary::Unstructured;
use irvet_ir::{Context, Dialect, Module};

pub use feature::{Feature, Features, UnknownName};
pub use profile::Profile;

/// Enough random bytes for a swarm draw and a module of the default size.
pub const BYTES_PER_CASE: usize = 4096;

#[derive(Clone, Debug)]
pub struct Config {
    /// What the module may contain. Any subset works.
    pub features: Features,
    /// Nothing is generated that this version of LLVM lacks.
    pub dialect: Dialect,
    /// About how many instructions a module has on average.
    pub size: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self { features: Profile::default().features(), dialect: Dialect::default(), size: 50 }
    }
}

impl Config {
    /// The most bytes that one module takes. With fewer, its end may be plain.
    pub fn bytes_wanted(&self) -> usize {
        768 + 64 * self.size as usize
    }
}

/// A module in a context of its own. Equal bytes give equal modules, and any bytes give one.
pub fn generate(bytes: &mut Unstructured<'_>, config: &Config) -> Module {
    let module = Module::new(Context::new(), config.dialect);
    if config.features.contains(Feature::Arc) {
        return arc::write(module, dice::Dice::new(bytes, config.bytes_wanted()), config);
    }
    build::Generator::new(module, bytes, config).finish()
}

/// A valid `module` with a few changes, in the same context and dialect. It stays as it is if it
/// defines no function, or if the bytes lead to no change that applies.
///
/// Unlike those of [`generate`], the result's attributes may be false.
pub fn mutate(module: &Module, bytes: &mut Unstructured<'_>, config: &Config) -> Module {
    build::Generator::new(module.clone(), bytes, config).mutate()
}
