//! `INSTA_UPDATE=always cargo test -p irvet-ir` refreshes the expected text.

mod attributes;
mod dominators;
mod hostile;
mod reading;
mod round_trip;
mod signatures;

/// The modules of a file under `tests/data`, which blank lines separate.
fn paragraphs(file: &str) -> Vec<String> {
    let path = irvet_testing::in_workspace("src/ir/tests/data").join(file);
    let text = std::fs::read_to_string(path).expect("the data file");
    let has_code = |paragraph: &&str| paragraph.lines().any(|line| !line.starts_with(';'));
    text.trim_end().split("\n\n").filter(has_code).map(str::to_owned).collect()
}

fn module(text: &str) -> irvet_ir::Module {
    irvet_ir::read(text).unwrap_or_else(|error| panic!("{}", error.render("the test", text)))
}
