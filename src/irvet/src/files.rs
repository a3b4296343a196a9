//! Reading users' modules, and writing files that are never seen half-written.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use irvet_ir::{Diagnostic, Module, Reader};

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    /// A rendered diagnostic, with file, line and column.
    #[error("{0}")]
    Module(String),
}

impl FileError {
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Read { path: path.to_owned(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Write { path: path.to_owned(), cause }
    }
}

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let read = if is_standard_stream(path) {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        fs::read(path)
    };
    read.map_err(FileError::reading(path))
}

/// Reads and verifies a module. Warnings go to standard error.
pub fn read_module(path: &Path, reader: &Reader) -> Result<Module, FileError> {
    module_from_bytes(path, &read_bytes(path)?, reader)
}

/// As [`read_module`], for the contents of `path` that are already at hand.
pub fn module_from_bytes(path: &Path, text: &[u8], reader: &Reader) -> Result<Module, FileError> {
    report_diagnostics(path, text, reader.read(text))
}

/// As [`read_module`], together with the module as irvet prints it.
pub fn reprint_module(path: &Path, reader: &Reader) -> Result<(Module, String), FileError> {
    let text = read_bytes(path)?;
    report_diagnostics(path, &text, reader.reprint(&text))
}

fn report_diagnostics<T>(
    path: &Path,
    text: &[u8],
    read: Result<(T, Vec<Diagnostic>), Diagnostic>,
) -> Result<T, FileError> {
    let name = if is_standard_stream(path) { "<stdin>".into() } else { path.to_string_lossy() };
    let (value, warnings) = read.map_err(|error| FileError::Module(error.render(&name, text)))?;
    for warning in warnings {
        eprintln!("{}", warning.render(&name, text));
    }
    Ok(value)
}

/// Each file of `paths`, and the `.ll` files below each folder in the order of their names.
pub fn find_modules(paths: &[PathBuf]) -> Result<Vec<PathBuf>, FileError> {
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(find_files(path, |file| file.extension().is_some_and(|end| end == "ll"))?);
        } else {
            found.push(path.clone());
        }
    }
    Ok(found)
}

/// The files below `folder` that `wanted` accepts, in the order of their names. Hidden files and
/// folders are passed over.
pub fn find_files(
    folder: &Path,
    wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>, FileError> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut found = Vec::new();
    for entry in
        walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown)
    {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(folder).to_owned();
            let cause = error.into_io_error().unwrap_or(io::ErrorKind::InvalidData.into());
            FileError::Read { path, cause }
        })?;
        if wanted(entry.path()) && entry.path().is_file() {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

/// Replaces the file at `path` in one step, or leaves it as it was. `-` is standard output.
///
/// A link is followed, the file's permissions are kept, and a device or pipe is written in place.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    let contents = contents.as_ref();
    let written = match fs::metadata(path) {
        _ if is_standard_stream(path) => io::stdout().write_all(contents),
        // `/dev/stdout` may lead to a plain file, which the shell has open and others write too.
        Ok(existing) if !existing.is_file() || (path.starts_with("/dev") && path.is_symlink()) => {
            fs::File::options().append(true).open(path).and_then(|mut to| to.write_all(contents))
        }
        Ok(existing) => fs::canonicalize(path)
            .and_then(|target| replace(&target, contents, existing.permissions())),
        Err(_) => replace(path, contents, Permissions::from_mode(0o666)),
    };
    written.map_err(FileError::writing(path))
}

fn replace(path: &Path, contents: &[u8], permissions: Permissions) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let mut draft = tempfile::Builder::new();
    let draft = draft.prefix(".irvet-").permissions(permissions);
    // tempfile's own message would name the draft, of which the user has never heard.
    let mut draft = draft.tempfile_in(folder.unwrap_or(Path::new("."))).map_err(|e| e.kind())?;
    draft.as_file_mut().write_all(contents)?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}
