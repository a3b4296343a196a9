//! `INSTA_UPDATE=always cargo test -p irvet-reduce` refreshes the expected results.

mod cases;
mod search;
mod validity;

use std::path::PathBuf;

use irvet_ir::Module;
use irvet_testing::{in_workspace, ir_files};

fn case_files() -> Vec<PathBuf> {
    ir_files(in_workspace("src/reduce/tests/reduce/cases"))
}

fn read(text: &str) -> Module {
    irvet_ir::read(text)
        .unwrap_or_else(|error| panic!("{}", error.render("input.ll", text.as_bytes())))
}
