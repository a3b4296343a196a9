//! Running another program so that it cannot hang, flood or outlive irvet.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process_group, setrlimit};

/// How soon a waiting thread notices that it is to stop.
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// The most bytes that each of standard output and standard error may carry.
    pub output: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exited(ExitStatus),
    TimedOut,
    Flooded,
    /// The caller no longer wanted the result.
    Stopped,
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub end: End,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        matches!(self.end, End::Exited(status) if status.success())
    }
}

/// Runs `command` on `input`, unless `stop` is set. When this returns, its children are gone too.
pub fn run(
    command: &mut Command,
    input: &[u8],
    limits: Limits,
    stop: &AtomicBool,
) -> io::Result<Finished> {
    if stop.load(Relaxed) {
        return Ok(Finished { end: End::Stopped, stdout: Vec::new(), stderr: Vec::new() });
    }
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (program, (Some(mut stdin), Some(mut stdout), Some(mut stderr))) =
        Background::spawn(piped)?
    else {
        unreachable!("all three streams are piped");
    };
    let is_flooded = AtomicBool::new(false);
    let drain = |stream: &mut dyn Read| {
        let mut bytes = Vec::new();
        let length = stream.take(limits.output).read_to_end(&mut bytes)?;
        is_flooded.fetch_or(length as u64 == limits.output, Relaxed);
        io::Result::Ok(bytes)
    };
    thread::scope(|scope| {
        // The program is free to exit without reading its input.
        scope.spawn(move || drop(stdin.write_all(input)));
        let streams = [scope.spawn(|| drain(&mut stdout)), scope.spawn(|| drain(&mut stderr))];
        let status =
            program.wait(Some(limits.time), || stop.load(Relaxed) || is_flooded.load(Relaxed));
        // The streams end only when every process that holds them has.
        drop(program);
        let [stdout, stderr] = streams.map(|reader| reader.join().expect("reading does not panic"));
        let end = match status? {
            _ if is_flooded.load(Relaxed) => End::Flooded,
            Some(status) => End::Exited(status),
            None if stop.load(Relaxed) => End::Stopped,
            None => End::TimedOut,
        };
        Ok(Finished { end, stdout: stdout?, stderr: stderr? })
    })
}

/// Makes allocation fail in `command` beyond `bytes`, and keeps its crashes from dumping core.
pub fn limit_memory(command: &mut Command, bytes: Option<u64>) {
    let soft_limit = |resource, value| {
        let maximum = rustix::process::getrlimit(resource).maximum;
        let current = Some(maximum.map_or(value, |maximum: u64| maximum.min(value)));
        setrlimit(resource, Rlimit { current, maximum })
    };
    let apply = move || {
        soft_limit(Resource::Core, 0)?;
        Ok(bytes.map_or(Ok(()), |bytes| soft_limit(Resource::Data, bytes))?)
    };
    // SAFETY: between fork and exec, `apply` makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(apply) };
}

/// A process group that is killed when it is dropped, and also when irvet itself is killed.
///
/// Its leader waits for the end of a pipe that only irvet holds. Being a group of its own also
/// keeps the terminal's Ctrl-C from reaching a subject, where it would look like a crash.
pub(crate) struct Group {
    leader: Child,
}

/// Each line on the pipe is `end`, the id of a [`Background`] process, or empty once that has exited.
const LEADER: &str = r#"
end() {
  for child in $(cat /proc/"$1"/task/*/children; kill -s KILL "$1"); do end "$child"; done
}
watched=
while read line && [ "$line" != end ]; do watched=$line; done
[ -z "$watched" ] || end "$watched"
kill -s KILL 0"#;

impl Group {
    pub(crate) fn new() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", LEADER]).process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { leader: leader.spawn()? })
    }

    pub(crate) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.leader.id() as i32).spawn()
    }

    pub(crate) fn kill(&self) {
        // This fails only if nobody is left to kill.
        let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        let _ = self.leader.wait();
    }
}

/// A running program. It is killed when this is dropped or irvet is killed, together with its
/// descendants, even those in a group of their own, as `timeout` makes one.
pub(crate) struct Background {
    group: Group,
    to_leader: Arc<ChildStdin>,
    exit: Receiver<io::Result<ExitStatus>>,
    started: Instant,
}

/// Those of a program's standard streams that are piped.
type Pipes = (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>);

impl Background {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<(Self, Pipes)> {
        let mut group = Group::new()?;
        let mut child = group.spawn(command)?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let to_leader = Arc::new(group.leader.stdin.take().expect("the leader reads a pipe"));
        (&*to_leader).write_all(format!("{}\n", child.id()).as_bytes())?;
        let ((exited, exit), pipe) = (mpsc::channel(), to_leader.clone());
        thread::Builder::new().spawn(move || {
            let status = child.wait();
            // The id may now go to another process. This fails only if the leader is gone.
            let _ = (&*pipe).write_all(b"\n");
            exited.send(status)
        })?;
        Ok((Self { group, to_leader, exit, started: Instant::now() }, pipes))
    }

    /// The program's status, if it exits within `limit` of its start and before `should_stop`.
    pub(crate) fn wait(
        &self,
        limit: Option<Duration>,
        should_stop: impl Fn() -> bool,
    ) -> io::Result<Option<ExitStatus>> {
        while !should_stop() {
            if let Ok(status) = self.exit.recv_timeout(POLL) {
                return status.map(Some);
            }
            if limit.is_some_and(|limit| self.started.elapsed() > limit) {
                break;
            }
        }
        Ok(None)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if (&*self.to_leader).write_all(b"end\n").is_ok() {
            let _ = self.group.leader.wait();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, milliseconds: u64) -> Finished {
        let limits = Limits { time: Duration::from_millis(milliseconds), output: 1 << 20 };
        let never = AtomicBool::new(false);
        run(Command::new("sh").args(["-c", script]), &[b'x'; 300_000], limits, &never).unwrap()
    }

    #[test]
    fn passes_more_than_a_pipe_holds_in_both_directions() {
        let finished = shell("cat; echo done >&2", 60_000);
        assert!(finished.succeeded());
        assert_eq!((finished.stdout.len(), &finished.stderr[..]), (300_000, &b"done\n"[..]));
    }

    #[test]
    fn contains_hangs_floods_and_leftover_children() {
        assert_eq!(shell("sleep 600", 50).end, End::TimedOut);
        assert_eq!(shell("yes >&2", 60_000).end, End::Flooded);
        // The child holds standard output open, so this returns only if it is killed.
        assert!(shell("sleep 600 &", 60_000).succeeded());
    }

    #[test]
    fn ends_a_child_that_has_a_group_of_its_own() {
        let started = Instant::now();
        assert_eq!(shell("timeout 120 sleep 120; true", 1000).end, End::TimedOut);
        assert!(started.elapsed() < Duration::from_secs(100));
    }
}
