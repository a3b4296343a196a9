//! The folder that findings and campaigns are written to.
//!
//! Whatever is written is first built under a hidden name and then renamed, so no kill and no full
//! disk leaves a part of it in view. Writers take turns through a lock on the folder, so several
//! processes may share one.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};

use crate::Finding;
use crate::files::FileError;

/// What a killed writer leaves here, the next one removes.
const DRAFT: &str = ".draft";

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// Opens `folder`, which is made if it is missing.
    pub fn open(folder: &Path) -> Result<Self, FileError> {
        fs::create_dir_all(folder).map_err(FileError::writing(folder))?;
        Ok(Self { folder: folder.to_owned() })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Writes the finding's folder, and gives its path. Where an earlier finding has the same
    /// signature, irvet's files in its folder are replaced and any others kept.
    pub fn write_finding(&self, finding: &Finding) -> Result<PathBuf, FileError> {
        let folder = self.folder.join(finding.folder_name());
        self.with_draft(&folder, |draft| {
            fs::create_dir(draft)?;
            let files = finding.files();
            files.iter().try_for_each(|(name, contents)| fs::write(draft.join(name), contents))?;
            if !folder.exists() {
                return fs::rename(draft, &folder);
            }
            for entry in walkdir::WalkDir::new(&folder).min_depth(1) {
                let entry = entry?;
                let relative = entry.path().strip_prefix(&folder).map_err(io::Error::other)?;
                if entry.file_type().is_dir() {
                    fs::create_dir(draft.join(relative))?;
                } else if !Finding::FILES.iter().any(|own| relative == Path::new(own)) {
                    fs::hard_link(entry.path(), draft.join(relative))?;
                }
            }
            // Network file systems cannot exchange two folders. There, each file is replaced whole.
            renameat_with(CWD, draft, CWD, &folder, RenameFlags::EXCHANGE).or_else(|_| {
                files
                    .iter()
                    .try_for_each(|(name, _)| fs::rename(draft.join(name), folder.join(name)))
            })
        })?;
        Ok(folder)
    }

    pub fn write_file(&self, name: &str, contents: &str) -> Result<PathBuf, FileError> {
        let file = self.folder.join(name);
        self.with_draft(&file, |draft| {
            fs::write(draft, contents).and_then(|()| fs::rename(draft, &file))
        })?;
        Ok(file)
    }

    fn with_draft(
        &self,
        goal: &Path,
        write: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let draft = self.folder.join(DRAFT);
        let discard = || drop(fs::remove_file(&draft).or_else(|_| fs::remove_dir_all(&draft)));
        let locked = || {
            let lock = self.lock_file(".lock")?;
            lock.lock()?;
            discard();
            let written = write(&draft);
            discard();
            written
        };
        locked().map_err(FileError::writing(goal))
    }

    /// A file to lock. The system releases a lock when its process ends, however it ends.
    pub(crate) fn lock_file(&self, name: &str) -> io::Result<File> {
        File::options().create(true).append(true).open(self.folder.join(name))
    }
}
