//! The messages between irvet and `irvet-llvm`, the process in which LLVM runs.
//!
//! The worker's standard input is a socket. The worker writes a [`Hello`] to it, then one
//! [`Response`] for each [`Request`], and exits when the socket closes. A message is its length in
//! four little-endian bytes, followed by its postcard encoding.

use std::io::{self, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Raised with every change to [`Request`] or [`Response`].
pub const VERSION: u32 = 2;

/// The function `void (ptr, i64)` through which an executed module reports that many bytes.
pub const SHOW: &str = "irvet.show";

/// In the log of a process that died in a module's own code, rather than while compiling it.
pub const EXECUTION_BEGINS: &str = "irvet-llvm: calling the compiled module";

/// The worker's first message. Its layout never changes, so any two releases can compare versions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    /// LLVM's major, minor and patch number.
    pub llvm: (u32, u32, u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// Text or bitcode. It is parsed and verified in a context of its own before the job starts.
    #[serde(with = "serde_bytes")]
    pub module: Vec<u8>,
    pub job: Job,
    /// Counts processor time, so that a busy machine cannot make a pass look endless.
    pub time_limit: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Job {
    /// Runs a pipeline in the syntax of `opt -passes`, then verifies and prints the module.
    Optimize { pipeline: String },
    /// Compiles the module for this machine, without optimization, and calls a `void ()` function.
    /// Nothing confines that code, so send only what is known to be harmless.
    Execute { function: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Response {
    /// The text of the optimized module.
    Module(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The bytes of each call of [`SHOW`].
    Shown(Vec<Vec<u8>>),
    /// What LLVM's parser or verifier said of the request's module.
    InvalidInput(String),
    /// What LLVM's verifier said of the optimized module.
    InvalidOutput(String),
    /// Why LLVM cannot do the job on any module: an unknown pass, say.
    Refused(String),
    /// LLVM ended its process. The worker has put a fresh one in its place.
    Died {
        /// The status as `wait` reports it.
        status: i32,
        /// The end of what LLVM printed during this request.
        log: String,
    },
    TimedOut,
}

/// Writes one message, in one call.
pub fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = u32::try_from(frame.len() - 4).map_err(io::Error::other)?;
    frame[..4].copy_from_slice(&length.to_le_bytes());
    to.write_all(&frame)
}

/// Reads one message, and no byte beyond it: the process that reads the next may be another.
pub fn receive<T: DeserializeOwned>(from: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let mut frame = vec![0; u32::from_le_bytes(length) as usize];
    from.read_exact(&mut frame)?;
    postcard::from_bytes(&frame).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hello_keeps_its_layout() {
        let mut bytes = Vec::new();
        send(&mut bytes, &Hello { protocol: 7, llvm: (22, 1, 8) }).unwrap();
        assert_eq!(bytes, [4, 0, 0, 0, 7, 22, 1, 8]);
    }

    #[test]
    fn messages_arrive_in_order_and_a_cut_one_is_an_error() {
        let first = Response::Module(b"\xff not text".to_vec());
        let mut bytes = Vec::new();
        for message in [&first, &Response::TimedOut, &first] {
            send(&mut bytes, message).unwrap();
        }
        let mut stream = &bytes[..bytes.len() - 1];
        assert_eq!(receive::<Response>(&mut stream).unwrap(), first);
        assert_eq!(receive::<Response>(&mut stream).unwrap(), Response::TimedOut);
        let error = receive::<Response>(&mut stream).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::UnexpectedEof);
    }
}
