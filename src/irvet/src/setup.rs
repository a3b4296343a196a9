//! A subject, with all that must agree with it.

use std::path::Path;

use irvet_ir::{Dialect, Module, Reader};

use crate::Tester;
use crate::files::{self, FileError};
use crate::subject::{SubjectConfig, SubjectError, SubjectKind, Target};

/// A subject that has been found and asked for its version.
#[derive(Clone, Debug)]
pub struct Setup {
    pub subject: SubjectConfig,
    pub baseline: Option<SubjectConfig>,
    /// `LLVM 22.1.8`
    pub version: String,
    /// Of the modules that the subject is given. `None` leaves it to each input.
    pub dialect: Option<Dialect>,
    /// For the modules that name none.
    pub target: Option<Target>,
}

impl Setup {
    pub fn new(
        mut subject: SubjectConfig,
        mut baseline: Option<SubjectConfig>,
    ) -> Result<Self, SubjectError> {
        let version = subject.version()?;
        subject.dialect = subject.dialect.or(version.dialect);
        if let Some(baseline) = &mut baseline {
            baseline.dialect = baseline.dialect.or(baseline.version()?.dialect);
        }
        // Both builds must read each case, and LLVM reads what its predecessors wrote.
        let dialect = baseline.iter().chain([&subject]).filter_map(|config| config.dialect).min();
        Ok(Self { subject, baseline, version: version.name, dialect, target: None })
    }

    pub fn is_llvm(&self) -> bool {
        self.subject.kind != SubjectKind::Own
    }

    /// Starts the subject and the baseline for one thread.
    pub fn tester(&self) -> Result<Tester, SubjectError> {
        let baseline = self.baseline.as_ref().map(SubjectConfig::start).transpose()?;
        Ok(Tester { baseline, ..Tester::new(self.subject.start()?) })
    }

    pub fn reader(&self) -> Reader {
        Reader { dialect: self.dialect, ..Reader::default() }
    }

    /// Reads a module as the subject will understand it.
    pub fn read(&self, path: &Path) -> Result<Module, FileError> {
        Ok(self.with_target(files::read_module(path, &self.reader())?))
    }

    /// Fills in the triple and the data layout that the subject will use for `module`.
    pub fn with_target(&self, mut module: Module) -> Module {
        if let Some(target) = &self.target {
            target.apply(&mut module);
        }
        // LLVM derives a missing data layout from the triple, and the oracle must use the same.
        if let Some(triple) = module.triple
            && module.leaves_layout_to_target()
            && self.is_llvm()
            && let Ok(target) = self.subject.target(&module.cx[triple].to_string())
        {
            target.apply(&mut module);
        }
        module
    }

    /// The options that name the subject on irvet's command line.
    pub fn options(&self) -> Vec<String> {
        let path = |config: &SubjectConfig| config.kind.program().map(from_anywhere);
        let mut options = match self.subject.kind {
            SubjectKind::Own => Vec::new(),
            SubjectKind::Worker(_) => vec!["--llvm".into()],
            SubjectKind::Opt(_) => {
                ["--opt".into()].into_iter().chain(path(&self.subject)).collect()
            }
        };
        options.extend(self.subject.args.iter().map(|arg| format!("--opt-arg={arg}")));
        options.extend(
            self.baseline.iter().filter_map(path).flat_map(|path| ["--baseline".into(), path]),
        );
        options
    }

    /// The command that runs the subject's passes by itself, before its `-passes`.
    pub fn opt_command(&self) -> Vec<String> {
        let program = match &self.subject.kind {
            SubjectKind::Own => vec!["irvet".into(), "opt".into()],
            SubjectKind::Worker(_) => {
                vec![format!("opt-{}", self.subject.dialect.unwrap_or_default())]
            }
            SubjectKind::Opt(path) => vec![from_anywhere(path)],
        };
        [program, self.subject.args.clone()].concat()
    }
}

/// A finding's commands are run in its folder. A bare name is looked up on `PATH`, and stays.
fn from_anywhere(program: &Path) -> String {
    let is_bare = program.parent() == Some(Path::new(""));
    let absolute = std::path::absolute(program).ok().filter(|_| !is_bare);
    absolute.as_deref().unwrap_or(program).display().to_string()
}
