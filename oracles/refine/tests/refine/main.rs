//! Tests of the oracle on pairs of modules.

mod alive2;
mod corpus;
mod generated;
mod planted;
mod rules;

use irvet_ir::{Module, Reader};

/// Reads a source and its target into one context.
fn read_pair(source: &str, target: &str) -> (Module, Module) {
    let reader = Reader::default();
    let read = |text: &str| {
        reader.read(text).unwrap_or_else(|error| panic!("{}", error.render("input", text))).0
    };
    (read(source), read(target))
}
