//! Bitcode, which irvet leaves to an `opt` binary to read and write.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use irvet_ir::Dialect;

use crate::process::{self, Limits};
use crate::subject::{SubjectConfig, SubjectKind};

const LIMITS: Limits = Limits { time: Duration::from_secs(600), output: 4 << 30 };

/// The releases whose `opt-N` is looked for on `PATH`.
const RELEASES: std::ops::RangeInclusive<u32> = 19..=30;

#[derive(Debug, thiserror::Error)]
pub enum BitcodeError {
    #[error(
        "bitcode needs LLVM 19 or later, and no `opt` on PATH will do; name one with --opt PATH"
    )]
    NoLlvm,
    #[error("{} cannot convert the module: {why}", program.display())]
    Refused { program: PathBuf, why: String },
}

/// Whether `bytes` start as bitcode does, bare or in Darwin's wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
}

/// The `opt` of LLVM `dialect`, if `PATH` has it.
pub fn installed_opt(dialect: Dialect) -> Option<PathBuf> {
    let names = [format!("opt-{dialect}"), "opt".to_owned()].map(PathBuf::from);
    names.into_iter().find(|program| dialect_of(program) == Some(dialect))
}

/// Each usable `opt` on `PATH`, oldest first.
fn installed_opts() -> impl Iterator<Item = (PathBuf, Option<Dialect>)> {
    let names = RELEASES.map(|release| format!("opt-{release}")).chain(["opt".to_owned()]);
    names
        .map(PathBuf::from)
        .filter_map(|program| Some((program.clone(), Some(dialect_of(&program)?))))
}

fn dialect_of(program: &Path) -> Option<Dialect> {
    SubjectConfig::from(SubjectKind::Opt(program.to_owned())).version().ok()?.dialect
}

/// An `opt` binary that turns text into bitcode and back.
#[derive(Clone, Debug)]
pub struct Converter {
    program: PathBuf,
    pub dialect: Option<Dialect>,
}

impl Converter {
    /// `named`, or else the oldest `opt` on `PATH` that is no older than `least` and reads `module`.
    /// What the oldest writes, every later LLVM can read.
    pub fn find(
        named: Option<&Path>,
        least: Option<Dialect>,
        module: &[u8],
    ) -> Result<Self, BitcodeError> {
        let mut refusal = BitcodeError::NoLlvm;
        let named = named.map(|program| (program.to_owned(), dialect_of(program)));
        let on_path = named.is_none().then(installed_opts).into_iter().flatten();
        for (program, dialect) in
            named.clone().into_iter().chain(on_path.filter(|(_, own)| *own >= least))
        {
            let converter = Self { program, dialect };
            match converter.run("-disable-output", module) {
                Ok(_) => return Ok(converter),
                Err(error) => refusal = error,
            }
        }
        Err(refusal)
    }

    pub fn to_text(&self, bitcode: &[u8]) -> Result<Vec<u8>, BitcodeError> {
        self.run("-S", bitcode)
    }

    pub fn to_bitcode(&self, text: &[u8]) -> Result<Vec<u8>, BitcodeError> {
        self.run("-f", text)
    }

    fn run(&self, flag: &str, input: &[u8]) -> Result<Vec<u8>, BitcodeError> {
        let never = AtomicBool::new(false);
        let why = match process::run(Command::new(&self.program).arg(flag), input, LIMITS, &never) {
            Ok(finished) if finished.succeeded() => return Ok(finished.stdout),
            Ok(finished) => String::from_utf8_lossy(&finished.stderr).trim().to_owned(),
            Err(error) => error.to_string(),
        };
        Err(BitcodeError::Refused { program: self.program.clone(), why })
    }
}
