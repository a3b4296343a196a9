//! What the tests of several crates share. A missing tool or suite panics, so that it can never
//! pass for success.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

/// `path`, taken from the root of the workspace.
pub fn in_workspace(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// `path` inside the public test suites, which `IRVET_OUTSIDE` locates.
pub fn outside(path: &str) -> PathBuf {
    let root = std::env::var_os("IRVET_OUTSIDE").unwrap_or("../shared/outside".into());
    let path = in_workspace(root).join(path);
    assert!(path.exists(), "{} is missing: set IRVET_OUTSIDE to the suites", path.display());
    path
}

/// The `.ll` files under `folder`, sorted. There is at least one.
pub fn ir_files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.expect("the folder can be listed").into_path());
    let files: Vec<_> = paths.filter(|path| path.extension() == Some("ll".as_ref())).collect();
    assert!(!files.is_empty(), "{} holds no IR", folder.as_ref().display());
    files
}

/// Runs `program` on `input`, and gives its output if it succeeds, or else its errors.
pub fn run_tool(program: &str, args: &[&str], input: impl AsRef<[u8]>) -> Result<String, String> {
    let mut stdin = tempfile::tempfile().expect("a temporary file");
    stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).expect("room for the input");
    let mut command = Command::new(program);
    command.args(args).env("LLVM_DISABLE_SYMBOLIZATION", "1").stdin(stdin);
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {program}, which ci/test installs: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// What `opt-22` prints after reading and verifying `input`, or its errors.
pub fn llvm_reads(input: impl AsRef<[u8]>) -> Result<String, String> {
    run_tool("opt-22", &["-S"], input)
}
