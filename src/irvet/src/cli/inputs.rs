//! Going through the modules that a command is given, past those that cannot be read.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use irvet::files;
use irvet::ir::Module;

use super::complain;
use super::progress::Progress;

/// Hands each module at or below `inputs` to `handle`, and says whether all could be read.
pub(super) fn each_module(
    inputs: &[PathBuf],
    progress: &Progress,
    read: impl Fn(&Path) -> Result<Module>,
    mut handle: impl FnMut(&Path, Module) -> Result<()>,
) -> Result<bool> {
    let paths = files::find_modules(inputs)?;
    ensure!(!paths.is_empty(), "there is no `.ll` file in {}", inputs[0].display());
    let mut are_all_read = true;
    for (done, path) in paths.iter().enumerate() {
        progress.update(|| (done as f64 / paths.len() as f64, path.display().to_string()));
        match read(path) {
            Ok(module) => handle(path, module)?,
            Err(error) => {
                progress.suspend(|| complain(&error));
                are_all_read = false;
            }
        }
    }
    Ok(are_all_read)
}
