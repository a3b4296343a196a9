//! The three standard streams. There are no others: no file exists, and none can be made.

use std::collections::VecDeque;
use std::io::{Read, Write};

use irvet_ir::attr::{MemoryLocation, ModRef};

use super::Builtin;
use super::format::{Rest, VaList};
use super::statics::{Errno, describe_error};
use super::table::{Args, Ignored, Kind, NULL, Parameter, Pointer};
use crate::{Bytes, Cell, Fault, FaultKind, Machine, Stop};

pub(super) const EOF: i64 = -1;

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "fputc putc fputc_unlocked putc_unlocked _IO_putc" (byte: u8, stream: Stream) -> i64 => machine.put_byte(stream, byte)?;
    "__overflow" (stream: Stream, byte: u8) -> i64 => machine.put_byte(stream, byte)?;
    "fputs fputs_unlocked" (text: Pointer, stream: Stream) -> i64 => {
        let text = machine.read_string(text)?;
        machine.write_to(stream, &text)?.min(1)
    };
    "fwrite fwrite_unlocked" (from: Pointer, size: u64, count: u64, stream: Stream) -> u64 =>
        if machine.write_memory(stream, from, size.saturating_mul(count))? > 0 { count } else { 0 };
    "fprintf" (stream: Stream, format: Pointer, rest: Rest) -> i64 => machine.format_to(stream, format, rest.0)?;
    "vfprintf" (stream: Stream, format: Pointer, list: VaList) -> i64 => machine.format_to(stream, format, list.0)?;
    "asprintf" (to: Pointer, format: Pointer, rest: Rest) -> u64 => {
        let text = machine.format(format, rest.0)?;
        let block = machine.new_string(&text)?;
        machine.store_pointer(to, block).map(|()| text.len() as u64)?
    };
    "perror" (label: Pointer) -> () => {
        let label = if machine.is_null(label)? { Vec::new() } else { machine.read_string(label)? };
        let errno = machine.errno()?;
        let cause = describe_error(machine.load_integer(errno, 4)?);
        let colon: &[u8] = if label.is_empty() { b"" } else { b": " };
        machine.write_to(Stream::Error, &[&label, colon, cause.as_bytes(), b"\n"].concat())?;
    };
    "fflush fflush_unlocked fclose" (_stream: Pointer) -> i64 => machine.flush();
    "write" (descriptor: i64, from: Pointer, len: u64) -> i64 => match descriptor {
        1 => machine.write_memory(Stream::Output, from, len)? + machine.flush(),
        2 => machine.write_memory(Stream::Error, from, len)?,
        _ => machine.fail(Errno::BadDescriptor, -1)?,
    };

    "getchar getchar_unlocked" () -> i64 => machine.get_byte(Stream::Input)?;
    "fgetc getc fgetc_unlocked getc_unlocked _IO_getc __uflow" (stream: Stream) -> i64 => machine.get_byte(stream)?;
    "ungetc" (c: i64, stream: Stream) -> i64 => match &mut machine.system.streams {
        Some(streams) if stream == Stream::Input && c != EOF => {
            streams.unread.push_front(c as u8);
            machine.change_flags(stream, |flags| flags & !AT_END).map(|_| c & 0xff)?
        }
        _ => EOF,
    };
    "fgets fgets_unlocked" (to: Pointer, size: i64, stream: Stream) -> Pointer => {
        let line = machine.read_from(stream, size.max(1) as u64 - 1, Some(b'\n'))?;
        if line.is_empty() && size != 1 { NULL } else { machine.write_string(to, &line).map(|()| to)? }
    };
    "fread fread_unlocked" (to: Pointer, size: u64, count: u64, stream: Stream) -> u64 => {
        let bytes = machine.read_from(stream, size.saturating_mul(count), None)?;
        machine.write_plain(to, &bytes).map(|()| bytes.len() as u64 / size.max(1))?
    };
    "getline" (line: Pointer, size: Pointer, stream: Stream) -> i64 => machine.read_line(line, size, b'\n', stream)?;
    "getdelim __getdelim" (line: Pointer, size: Pointer, end: u8, stream: Stream) -> i64 =>
        machine.read_line(line, size, end, stream)?;
    "read" (descriptor: i64, to: Pointer, len: u64) -> i64 => match descriptor {
        0 => {
            let bytes = machine.read_from(Stream::Input, len, None)?;
            machine.write_plain(to, &bytes).map(|()| bytes.len() as i64)?
        }
        _ => machine.fail(Errno::BadDescriptor, -1)?,
    };

    "feof feof_unlocked" (stream: Stream) -> bool => machine.change_flags(stream, |flags| flags)? & AT_END != 0;
    "ferror ferror_unlocked" (stream: Stream) -> bool => machine.change_flags(stream, |flags| flags)? & FAILED != 0;
    "clearerr" (stream: Stream) -> () => machine.change_flags(stream, |_| 0).map(drop)?;
    "fileno" (stream: Stream) -> u64 => stream as u64;
    "setvbuf" (_stream: Stream, _buffer: Ignored) -> i64 => 0;
    "setbuf flockfile funlockfile" (_stream: Stream, _buffer: Ignored) -> () => ();
    "fseek fseeko fseeko64 ftell ftello ftello64" (_stream: Stream, _place: Ignored) -> i64 =>
        machine.fail(Errno::IllegalSeek, -1)?;
};

/// A whole program's standard streams.
pub(crate) struct Streams<'p> {
    stdin: &'p mut dyn Read,
    stdout: &'p mut dyn Write,
    stderr: &'p mut dyn Write,
    /// Taken from `stdin`, but not yet by the program.
    unread: VecDeque<u8>,
}

impl<'p> Streams<'p> {
    pub(crate) fn new(
        stdin: &'p mut dyn Read,
        stdout: &'p mut dyn Write,
        stderr: &'p mut dyn Write,
    ) -> Self {
        Self { stdin, stdout, stderr, unread: VecDeque::new() }
    }

    /// The byte that lies `distance` ahead in the input. An error counts as its end.
    fn look_ahead(&mut self, distance: usize) -> Option<u8> {
        while self.unread.len() <= distance {
            // A prompt must show before the program waits for its answer.
            _ = self.stdout.flush();
            let mut buffer = [0; 8192];
            let len = self.stdin.read(&mut buffer).ok().filter(|&len| len > 0)?;
            self.unread.extend(&buffer[..len]);
        }
        Some(self.unread[distance])
    }
}

/// In the order of their descriptors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stream {
    Input,
    Output,
    Error,
}

/// The variables that point to each stream's `FILE`, on Linux and on macOS.
const VARIABLES: [(Stream, [&str; 2]); 3] = [
    (Stream::Input, ["stdin", "__stdinp"]),
    (Stream::Output, ["stdout", "__stdoutp"]),
    (Stream::Error, ["stderr", "__stderrp"]),
];

/// glibc's headers read a `FILE` directly. They find these flags in its first `int`, and an empty
/// buffer, which sends them to `__uflow` and `__overflow`.
const FILE_SIZE: u64 = 216;
const AT_END: u64 = 0x10;
const FAILED: u64 = 0x20;

impl Parameter for Stream {
    const KIND: Kind = Kind::Pointer;
    fn take(machine: &mut Machine, args: &mut Args) -> Result<Self, Stop> {
        let pointer = Pointer::take(machine, args)?;
        let address = machine.require_known(pointer, FaultKind::IllDefinedPointer)?.bits;
        for (stream, _) in VARIABLES {
            if machine.file(stream)?.bits == address {
                return Ok(stream);
            }
        }
        Err(Fault::new(FaultKind::NoObject).at(address, FILE_SIZE).into())
    }
}

impl Machine<'_> {
    fn file(&mut self, stream: Stream) -> Result<Pointer, Stop> {
        self.static_buffer(VARIABLES[stream as usize].1[0], FILE_SIZE)
    }

    /// Sets `variable` if `name` is that of a stream, and tells whether it is.
    pub(super) fn provide_stream(&mut self, name: &[u8], variable: Pointer) -> Result<bool, Stop> {
        let found =
            VARIABLES.iter().find(|(_, names)| names.iter().any(|own| own.as_bytes() == name));
        let Some(&(stream, _)) = found else { return Ok(false) };
        let file = self.file(stream)?;
        self.initialize_words(variable, &[file]);
        Ok(true)
    }

    /// Gives the flags as they were.
    fn change_flags(&mut self, stream: Stream, change: fn(u64) -> u64) -> Result<u64, Stop> {
        let file = self.file(stream)?;
        let bytes = &self.object(self.object_of(file)).bytes;
        let flags =
            bytes.whole(0..4, self.module.layout.is_big_endian()).map_or(0, |cell| cell.bits);
        self.initialize(file, 4, Cell::int(change(flags)));
        Ok(flags)
    }

    /// Gives the length of `text`, or `EOF`.
    pub(super) fn write_to(&mut self, stream: Stream, text: &[u8]) -> Result<i64, Stop> {
        // LLVM deletes a call that prints nothing.
        if !text.is_empty() || self.role.is_source() {
            self.touch(MemoryLocation::Inaccessible, ModRef::WRITE)?;
            self.note_progress();
        }
        let written = match (&mut self.system.streams, stream) {
            (_, Stream::Input) => return self.refuse(stream).map(|()| EOF),
            (None, _) => self.system.transcript.write_all(text),
            (Some(streams), Stream::Output) => streams.stdout.write_all(text),
            (Some(streams), Stream::Error) => streams.stderr.write_all(text),
        };
        // A native program would be killed by `SIGPIPE`.
        written.map(|()| text.len() as i64).map_err(|_| Stop::Abort)
    }

    fn refuse(&mut self, stream: Stream) -> Result<(), Stop> {
        self.change_flags(stream, |flags| flags | FAILED)?;
        self.fail(Errno::BadDescriptor, ())
    }

    fn put_byte(&mut self, stream: Stream, byte: u8) -> Result<i64, Stop> {
        Ok(if self.write_to(stream, &[byte])? == EOF { EOF } else { byte.into() })
    }

    /// The bytes need not be defined: a struct may be written with its padding.
    pub(super) fn write_memory(
        &mut self,
        stream: Stream,
        from: Pointer,
        len: u64,
    ) -> Result<i64, Stop> {
        let mut bytes = Bytes::default();
        if len > 0 {
            self.read(from, len, &mut bytes)?;
        }
        self.write_to(stream, &bytes.data)
    }

    pub(super) fn flush(&mut self) -> i64 {
        let flushed = self.system.streams.as_mut().map(|streams| streams.stdout.flush());
        if matches!(flushed, Some(Err(_))) { EOF } else { 0 }
    }

    /// The byte that lies `distance` ahead in `stream`, which stays unread.
    pub(super) fn look_ahead(
        &mut self,
        stream: Stream,
        distance: usize,
    ) -> Result<Option<u8>, Stop> {
        if stream != Stream::Input {
            return self.refuse(stream).map(|()| None);
        } else if distance as u64 > self.limits.memory {
            return Err(Stop::Limit(crate::Limit::Memory));
        }
        let byte = self.system.streams.as_mut().and_then(|streams| streams.look_ahead(distance));
        if byte.is_none() {
            self.change_flags(stream, |flags| flags | AT_END)?;
        }
        Ok(byte)
    }

    /// Takes `len` bytes of the input, all of which were looked at.
    pub(super) fn consume(&mut self, len: usize) -> Result<Vec<u8>, Stop> {
        self.touch(MemoryLocation::Inaccessible, ModRef::WRITE)?;
        self.charge(len as u64)?;
        Ok(self.system.streams.iter_mut().flat_map(|streams| streams.unread.drain(..len)).collect())
    }

    /// Reads `limit` bytes, or up to and including `last`.
    fn read_from(&mut self, stream: Stream, limit: u64, last: Option<u8>) -> Result<Vec<u8>, Stop> {
        let mut len = 0;
        while (len as u64) < limit
            && let Some(byte) = self.look_ahead(stream, len)?
        {
            len += 1;
            if Some(byte) == last {
                break;
            }
        }
        self.consume(len)
    }

    fn get_byte(&mut self, stream: Stream) -> Result<i64, Stop> {
        Ok(self.read_from(stream, 1, None)?.first().map_or(EOF, |&byte| byte.into()))
    }

    fn read_line(
        &mut self,
        line: Pointer,
        size: Pointer,
        last: u8,
        stream: Stream,
    ) -> Result<i64, Stop> {
        let (text, mut block) =
            (self.read_from(stream, u64::MAX, Some(last))?, self.load_pointer(line)?);
        if self.is_null(block)? || self.load_integer(size, self.word())? <= text.len() as i64 {
            let capacity = 2 * text.len() as u64 + 1;
            block = self.reallocate(block, capacity, None, false)?;
            self.store_pointer(line, block)?;
            self.store_integer(size, self.word(), capacity as i64)?;
        }
        if text.is_empty() {
            Ok(EOF)
        } else {
            self.write_string(block, &text).map(|()| text.len() as i64)
        }
    }
}
