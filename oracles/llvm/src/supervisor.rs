//! Keeps answering when LLVM crashes.
//!
//! A forked child serves requests until one kills it. The parent then answers that request and
//! forks again, which takes a fraction of the time that loading libLLVM does.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use irvet_protocol::{Request, Response, receive, send};

use crate::stack::FrameNames;

/// Enough for a stack trace of LLVM's full depth.
const LOG_TAIL: u64 = 256 << 10;

/// The child's exit status when irvet has closed the socket. LLVM never exits with it.
const DISMISSED: i32 = 77;

/// Answers requests until the socket closes. The process must have one thread.
pub(crate) fn serve(socket: &mut UnixStream, answer: fn(&Request) -> Response) -> io::Result<()> {
    let (mut log, mut names) = (tempfile::tempfile()?, FrameNames::default());
    loop {
        // SAFETY: with one thread, the child inherits no lock that another holds.
        let child = checked(unsafe { libc::fork() })?;
        if child == 0 {
            let Err(_) = serve_until_error(socket, &mut log, answer);
            // SAFETY: skipping LLVM's destructors loses nothing.
            unsafe { libc::_exit(DISMISSED) };
        }
        let mut status = 0;
        // SAFETY: `status` is a valid place to write.
        checked(unsafe { libc::waitpid(child, &mut status, 0) })?;
        if libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == DISMISSED {
            return Ok(());
        }
        let response = if libc::WIFSIGNALED(status) && libc::WTERMSIG(status) == libc::SIGPROF {
            Response::TimedOut
        } else {
            Response::Died { status, log: names.fill_in(&tail(&mut log)?) }
        };
        send(socket, &response)?;
    }
}

fn serve_until_error(
    socket: &mut UnixStream,
    log: &mut File,
    answer: fn(&Request) -> Response,
) -> io::Result<std::convert::Infallible> {
    for stream in [libc::STDOUT_FILENO, libc::STDERR_FILENO] {
        // SAFETY: both descriptors are open, and the standard streams may be redirected.
        checked(unsafe { libc::dup2(log.as_raw_fd(), stream) })?;
    }
    loop {
        let request: Request = receive(socket)?;
        if log.stream_position()? > 0 {
            log.set_len(0)?;
            log.rewind()?;
        }
        die_after(request.time_limit)?;
        let response = answer(&request);
        die_after(Duration::ZERO)?;
        send(socket, &response)?;
    }
}

/// Has `SIGPROF` end the process after this much processor time. Zero calls that off.
fn die_after(limit: Duration) -> io::Result<()> {
    let timeval = |time: Duration| libc::timeval {
        tv_sec: time.as_secs().min(i32::MAX as u64) as _,
        tv_usec: time.subsec_micros() as _,
    };
    let timer = libc::itimerval { it_interval: timeval(Duration::ZERO), it_value: timeval(limit) };
    // SAFETY: `timer` is initialized, and a null pointer declines the old value.
    checked(unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) }).map(drop)
}

fn tail(log: &mut File) -> io::Result<String> {
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(LOG_TAIL)))?;
    let mut bytes = Vec::new();
    log.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
