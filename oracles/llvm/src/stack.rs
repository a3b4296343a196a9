//! The stack trace of a crash, in the words that `opt` uses, so that irvet reads both alike.
//!
//! Naming a frame is a search through all of libLLVM's symbols, and took half the time of a crash.
//! So the dying child only writes addresses. The supervisor, which has the same libraries at the
//! same addresses, names each once.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::{Cursor, Write};
use std::mem::MaybeUninit;
use std::ptr;

/// As many as LLVM prints.
const MAX_FRAMES: usize = 256;
const FRAME: &str = "irvet-llvm frame ";

unsafe extern "C" {
    #[link_name = "_ZN4llvm3sys16AddSignalHandlerEPFvPvES1_"]
    fn add_signal_handler(handler: extern "C" fn(*mut c_void), cookie: *mut c_void);

    fn __cxa_demangle(
        name: *const c_char,
        buffer: *mut c_char,
        length: *mut usize,
        status: *mut c_int,
    ) -> *mut c_char;
}

/// Makes a crash print the pass that was running, and the address of each frame.
pub(crate) fn print_on_crash() {
    inkwell::support::enable_llvm_pretty_stack_trace();
    // SAFETY: the handler ignores its cookie.
    unsafe { add_signal_handler(print_addresses, ptr::null_mut()) };
}

/// It allocates nothing, as the crash may have come from the allocator.
extern "C" fn print_addresses(_: *mut c_void) {
    let mut frames = [ptr::null_mut(); MAX_FRAMES];
    // SAFETY: the buffer has the stated length.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), MAX_FRAMES as c_int) };
    for frame in &frames[..count as usize] {
        let mut line = Cursor::new([0; 64]);
        if writeln!(line, "{FRAME}{}", frame.addr()).is_ok() {
            let (bytes, length) = (line.get_ref().as_ptr(), line.position() as usize);
            // SAFETY: so many bytes have been written there.
            unsafe { libc::write(libc::STDERR_FILENO, bytes.cast(), length) };
        }
    }
}

#[derive(Default)]
pub(crate) struct FrameNames(HashMap<usize, String>);

impl FrameNames {
    /// `log`, with a description in the place of each frame's address.
    pub(crate) fn fill_in(&mut self, log: &str) -> String {
        let mut depths = 0..;
        let fill = |line: &str| match line.strip_prefix(FRAME).and_then(|it| it.parse().ok()) {
            Some(address) => {
                let name = self.0.entry(address).or_insert_with(|| describe(address));
                format!("{:<2} {name}\n", depths.next().unwrap_or_default())
            }
            None => format!("{line}\n"),
        };
        log.lines().map(fill).collect()
    }
}

/// `libLLVM.so 0x00007f74517e7660 llvm::GlobalValue::isDeclaration() const + 0`
fn describe(address: usize) -> String {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: any address may be asked about, and zeros are a valid `Dl_info` if none is found.
    let info = unsafe {
        libc::dladdr(ptr::without_provenance(address), info.as_mut_ptr());
        info.assume_init()
    };
    let path = text(info.dli_fname).unwrap_or_else(|| "(unknown)".into());
    let library = path.rsplit('/').next().unwrap_or_default();
    let function = demangled(info.dli_sname)
        .map(|name| format!(" {name} + {}", address - info.dli_saddr.addr()));
    format!("{library} {address:#018x}{}", function.unwrap_or_default())
}

fn demangled(symbol: *const c_char) -> Option<String> {
    let plain = text(symbol)?;
    // SAFETY: `symbol` is a C string. The result is null, or a new one from `malloc`.
    unsafe {
        let name = __cxa_demangle(symbol, ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
        let copy = text(name).filter(|_| plain.starts_with("_Z"));
        libc::free(name.cast());
        copy.or(Some(plain))
    }
}

fn text(string: *const c_char) -> Option<String> {
    // SAFETY: each caller passes null, or a C string that the C library has made.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned())
}
