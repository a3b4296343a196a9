//! A host with one thread, no files, no environment and only the C locale.

use std::collections::VecDeque;

use irvet_ir::attr::{MemoryLocation, ModRef};

use super::Builtin;
use super::statics::Errno;
use super::table::{Ignored, NULL, Pointer};
use crate::{Cell, Machine, Stop};

const PROCESS_ID: i64 = 1000;
const PAGE_SIZE: i64 = 4096;

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "__errno_location __error" () -> Pointer => machine.errno()?;
    "getenv secure_getenv" (name: Pointer) -> Pointer => machine.read_string(name).map(|_| NULL)?;
    "getpid getuid geteuid getgid getegid pthread_self" () -> i64 => PROCESS_ID;
    "getpagesize" () -> i64 => PAGE_SIZE;
    "isatty" (_descriptor: i64) -> bool => false;
    "signal" (_number: i64, _handler: Pointer) -> Pointer => NULL;
    "fopen fopen64 freopen freopen64 opendir" (path: Pointer, _mode: Ignored) -> Pointer => machine.miss(path, NULL)?;
    "open open64 access stat stat64 lstat lstat64 readlink remove rename unlink mkdir rmdir"
        (path: Pointer, _rest: Ignored) -> i64 => machine.miss(path, -1)?;
    "tmpfile tmpfile64 getcwd" (_rest: Ignored) -> Pointer => machine.fail(Errno::NoSuchFile, NULL)?;
    "close" (descriptor: u64) -> i64 => if descriptor <= 2 { 0 } else { machine.fail(Errno::BadDescriptor, -1)? };

    "setlocale" (_category: i64, name: Pointer) -> Pointer => {
        let is_c = machine.is_null(name)? || matches!(&machine.read_string(name)?[..], b"" | b"C" | b"POSIX");
        if is_c { machine.static_string(b"C")? } else { NULL }
    };
    "localeconv" () -> Pointer => machine.static_object(b"lconv", 96, |machine, object| {
        // Ten strings, of which the first is the decimal point, and then `char`s that say "none".
        let mut strings = [machine.static_string(b"")?; 10];
        strings[0] = machine.static_string(b".")?;
        machine.initialize_words(object, &strings);
        (0..14).for_each(|index| machine.initialize(object.offset(10 * machine.word() + index), 1, Cell::int(127)));
        Ok(())
    })?;

    "pthread_mutex_init pthread_mutex_destroy pthread_mutexattr_init pthread_mutexattr_settype
     pthread_mutexattr_destroy pthread_cond_init pthread_cond_destroy pthread_cond_signal
     pthread_cond_broadcast pthread_rwlock_init pthread_rwlock_destroy" (_object: Pointer, _rest: Ignored) -> i64 => 0;
    "pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock pthread_rwlock_rdlock
     pthread_rwlock_wrlock pthread_rwlock_unlock" (lock: Pointer) -> i64 =>
        machine.synchronize(Some(machine.object_of(lock))).map(|()| 0)?;
    "pthread_once" (flag: Pointer, function: Pointer) -> i64 => {
        if machine.load_integer(flag, 4)? == 0 {
            machine.call_back(function, &[])?;
            machine.store_integer(flag, 4, 1)?;
        }
        0
    };

    "srand srandom" (seed: u64) -> () => machine.random()?.seed(seed as u32);
    "rand random" () -> u64 => (machine.random()?.next() >> 1).into();
};

/// The additive generator behind glibc's `rand`, so that a program draws what it draws natively.
/// It holds the last 31 terms, or none before its first use.
#[derive(Default)]
pub(super) struct Random(VecDeque<u32>);

impl Random {
    const TERMS: usize = 31;
    const SHORT_LAG: usize = 3;

    fn seed(&mut self, seed: u32) {
        let step =
            |&term: &u32| Some((i64::from(term as i32) * 16807).rem_euclid(i32::MAX.into()) as u32);
        self.0 = std::iter::successors(Some(seed.max(1)), step).take(Self::TERMS).collect();
        self.0.rotate_left(Self::SHORT_LAG);
        for _ in 0..10 * Self::TERMS {
            self.next();
        }
    }

    fn next(&mut self) -> u32 {
        if self.0.is_empty() {
            self.seed(1);
        }
        let term = self.0[0].wrapping_add(self.0[Self::TERMS - Self::SHORT_LAG]);
        self.0.pop_front();
        self.0.push_back(term);
        term
    }
}

impl Machine<'_> {
    fn random(&mut self) -> Result<&mut Random, Stop> {
        self.touch(MemoryLocation::Inaccessible, ModRef::WRITE)?;
        Ok(&mut self.system.random)
    }

    /// Fails to find the file `path`.
    fn miss<T>(&mut self, path: Pointer, result: T) -> Result<T, Stop> {
        self.read_string(path)?;
        self.fail(Errno::NoSuchFile, result)
    }
}
