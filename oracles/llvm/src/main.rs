//! The process in which irvet runs LLVM. `irvet_protocol` describes what it is asked.
//!
//! Its arguments are LLVM's own command-line options.

mod jit;
mod jobs;
mod like_opt;
mod stack;
mod supervisor;

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;

use irvet_protocol::{Hello, VERSION, send};

fn main() -> ExitCode {
    match work() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("irvet-llvm: {error}");
            ExitCode::from(2)
        }
    }
}

fn work() -> io::Result<()> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    if socket.local_addr().is_err() {
        return Err(io::Error::other("this is irvet's worker; use it through `irvet fuzz --llvm`"));
    }
    like_opt::apply_options()?;
    stack::print_on_crash();
    jobs::prepare();
    send(&mut socket, &Hello { protocol: VERSION, llvm: inkwell::support::get_llvm_version() })?;
    supervisor::serve(&mut socket, jobs::answer)
}
