//! LLVM's passes, run by the `irvet-llvm` process.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, thread};

use irvet_ir::{Dialect, GlobalId, Module};
use irvet_protocol::{EXECUTION_BEGINS, Hello, Job, Request, Response, VERSION, receive, send};

use super::opt::Opt;
use super::{Crash, Execution, Outcome, Subject, SubjectConfig, SubjectError, Version};
use crate::Pipeline;
use crate::process::{Group, limit_memory};

const NAME: &str = "irvet-llvm";

/// Of processor time, and some five hundred times what a generated module takes.
const BASE_TIME: Duration = Duration::from_secs(1);

pub(super) fn find() -> Option<PathBuf> {
    let beside = env::current_exe().ok().and_then(|exe| Some(exe.parent()?.to_owned()));
    let path = env::var_os("PATH").unwrap_or_default();
    let mut candidates =
        beside.into_iter().chain(env::split_paths(&path)).map(|dir| dir.join(NAME));
    env::var_os("IRVET_LLVM").map(PathBuf::from).or_else(|| candidates.find(|file| file.is_file()))
}

pub(crate) struct Worker {
    program: PathBuf,
    config: SubjectConfig,
    llvm: (u32, u32, u32),
    is_hurried: bool,
    socket: UnixStream,
    child: Child,
    group: Group,
}

impl Worker {
    pub(crate) fn start(program: &Path, config: &SubjectConfig) -> Result<Self, SubjectError> {
        let mut worker = Self::spawn(program, config)
            .map_err(|cause| SubjectError::Process { program: program.to_owned(), cause })?;
        let program = program.display();
        match receive(&mut worker.socket) {
            Ok(Hello { protocol: VERSION, llvm }) => worker.llvm = llvm,
            Ok(_) => {
                let why = format!("{program} is from another release of irvet; install both again");
                return Err(SubjectError::Refused(why));
            }
            Err(_) => {
                let why = format!("{program} did not start: {}", worker.last_words().trim());
                return Err(SubjectError::Refused(why));
            }
        }
        worker.socket.set_read_timeout(None).map_err(|cause| worker.lost(cause))?;
        Ok(worker)
    }

    fn spawn(program: &Path, config: &SubjectConfig) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(Duration::from_secs(30)))?;
        let mut command = Command::new(program);
        command.args(&config.args).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::piped());
        limit_memory(&mut command, config.memory_limit);
        let group = Group::new()?;
        let child = group.spawn(&mut command)?;
        let (program, config) = (program.to_owned(), config.clone());
        Ok(Self { program, config, llvm: (0, 0, 0), is_hurried: false, socket, child, group })
    }

    pub(super) fn version(&self) -> Version {
        let (major, minor, patch) = self.llvm;
        Version { name: format!("LLVM {major}.{minor}.{patch}"), dialect: Dialect::new(major) }
    }

    /// The worker answers for LLVM's crashes and hangs, so silence means that it is itself broken.
    pub(crate) fn ask(&mut self, module: &Module, job: Job) -> Result<Response, SubjectError> {
        let request = self.request(module, job);
        let answer = send(&mut self.socket, &request).and_then(|()| receive(&mut self.socket));
        answer.map_err(|cause| self.lost(cause))
    }

    /// Sends each request without waiting for the last answer, so that LLVM runs without a break.
    fn ask_all(&mut self, requests: &[Request]) -> Result<Vec<Response>, SubjectError> {
        let mut socket = &self.socket;
        let answers = thread::scope(|scope| {
            // If this fails, so does the reading.
            scope.spawn(move || requests.iter().try_for_each(|request| send(&mut socket, request)));
            let answers: io::Result<_> = requests.iter().map(|_| receive(&mut socket)).collect();
            answers.inspect_err(|_| self.group.kill())
        });
        answers.map_err(|cause| self.lost(cause))
    }

    fn request(&self, module: &Module, job: Job) -> Request {
        let time_limit = self.config.time_limit(BASE_TIME, module, self.is_hurried);
        Request { module: module.to_text().into_bytes(), job, time_limit }
    }

    fn outcome(&self, module: &Module, response: Response) -> Result<Outcome, SubjectError> {
        Ok(match response {
            Response::Module(text) => match self.config.reader_for(module).parse(&text) {
                Ok(output) => Outcome::printed_by_llvm(module, output),
                Err(error) => Outcome::Unreadable(error.to_string()),
            },
            Response::InvalidInput(why) => Outcome::InvalidInput(why),
            Response::InvalidOutput(why) => Outcome::InvalidOutput(why),
            Response::Refused(why) => return Err(SubjectError::Refused(why)),
            Response::Died { status, log } => {
                Outcome::Crashed(Crash::from_log(ExitStatus::from_raw(status), &log))
            }
            Response::TimedOut => Outcome::TimedOut,
            Response::Shown(_) => unreachable!("only an execution shows anything"),
        })
    }

    fn lost(&mut self, cause: io::Error) -> SubjectError {
        let cause = io::Error::other(format!("the worker stopped: {cause} {}", self.last_words()));
        SubjectError::Process { program: self.program.clone(), cause }
    }

    fn last_words(&mut self) -> String {
        self.group.kill();
        let mut words = String::new();
        if let Some(stderr) = self.child.stderr.take() {
            // They only add detail to an error that is already on its way.
            let _ = stderr.take(4096).read_to_string(&mut words);
        }
        words
    }
}

impl Subject for Worker {
    fn optimize(&mut self, module: &Module, pipeline: &Pipeline) -> Result<Outcome, SubjectError> {
        let response = self.ask(module, Job::Optimize { pipeline: pipeline.to_string() })?;
        self.outcome(module, response)
    }

    fn optimize_all(
        &mut self,
        modules: &[Module],
        pipeline: &Pipeline,
    ) -> Result<Vec<Outcome>, SubjectError> {
        let job = Job::Optimize { pipeline: pipeline.to_string() };
        let requests: Vec<_> =
            modules.iter().map(|module| self.request(module, job.clone())).collect();
        let answered = modules.iter().zip(self.ask_all(&requests)?);
        answered.map(|(module, response)| self.outcome(module, response)).collect()
    }

    fn execute(&mut self, module: &Module, function: GlobalId) -> Result<Execution, SubjectError> {
        let job = Job::Execute { function: module.name(function).to_string() };
        Ok(match self.ask(module, job)? {
            Response::Shown(shown) => Execution::Shown(shown),
            Response::TimedOut => Execution::Failed("it does not finish in time".into()),
            Response::Died { status, log } => {
                let cause = Crash::from_log(ExitStatus::from_raw(status), &log).cause;
                if log.contains(EXECUTION_BEGINS) {
                    Execution::Failed(cause)
                } else {
                    Execution::NotCompiled(cause)
                }
            }
            Response::InvalidInput(why) => Execution::NotCompiled(super::without_names(&why)),
            Response::Refused(why) => return Err(SubjectError::Refused(why)),
            Response::Module(_) | Response::InvalidOutput(_) => unreachable!("no pass has run"),
        })
    }

    fn hurry(&mut self, on: bool) {
        self.is_hurried = on;
    }

    /// LLVM's C API cannot print a pipeline, so this asks the `opt` of the same release.
    fn expand(&mut self, pipeline: &Pipeline) -> Option<Pipeline> {
        let names = [format!("opt-{}", self.llvm.0), "opt".to_owned()];
        let opts = names.iter().map(|name| Opt::new(Path::new(name), &self.config));
        let mut same = opts.filter(|opt| opt.version().is_ok_and(|own| own == self.version()));
        same.next()?.expand(pipeline)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Dismissed, the worker collects its own child, and no zombie is left behind.
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        if self.llvm == (0, 0, 0) {
            self.group.kill();
        }
        let _ = self.child.wait();
    }
}
