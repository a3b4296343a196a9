//! `opt`'s reading of its command line, which only LLVM's C++ interface offers.

use std::ffi::{CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStringExt;
use std::{env, io, ptr};

#[repr(C)]
struct StringRef(*const c_char, usize);

const EMPTY: StringRef = StringRef(c"".as_ptr(), 0);

// A mangled name spells out the parameters, so a changed signature fails to link.
unsafe extern "C" {
    #[link_name = "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamEPNS_3vfs10FileSystemES2_b"]
    fn parse_command_line_options(
        count: c_int,
        args: *const *const c_char,
        overview: StringRef,
        errors: *mut c_void,
        file_system: *mut c_void,
        variable: *const c_char,
        needs_double_dash: bool,
    ) -> bool;
}

/// Hands the process's arguments to LLVM, which prints a message and exits if it does not know
/// one. The C interface would pass over it in silence.
pub(crate) fn apply_options() -> io::Result<()> {
    let args = env::args_os().map(|arg| CString::new(arg.into_vec()));
    // LLVM may keep pointers into its arguments.
    let args = args.collect::<Result<Vec<_>, _>>()?.leak();
    let args: Vec<*const c_char> = args.iter().map(|arg| arg.as_ptr()).collect();
    let (count, none) = (args.len() as c_int, ptr::null_mut());
    // SAFETY: the strings are never freed, and each null pointer is that parameter's default.
    unsafe {
        parse_command_line_options(count, args.as_ptr(), EMPTY, none, none, ptr::null(), false)
    };
    Ok(())
}
