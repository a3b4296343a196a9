//! Making, casting and destroying C++ objects.

use crate::builtins::Builtin;
use crate::builtins::table::{Ignored, Pointer};

pub(in crate::builtins) const FUNCTIONS: &[Builtin] = functions! { machine;
    "_Znwm _Znam _Znwj _Znaj _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t" (size: u64, _tag: Ignored) -> Pointer =>
        machine.allocate(size, None, false)?;
    "_ZnwmSt11align_val_t _ZnamSt11align_val_t" (size: u64, align: u64) -> Pointer =>
        machine.allocate(size, Some(align), false)?;
    "_ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj _ZdlPvRKSt9nothrow_t _ZdaPvRKSt9nothrow_t
     _ZdlPvSt11align_val_t _ZdaPvSt11align_val_t _ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t"
        (block: Pointer, _size: Ignored) -> () => machine.deallocate(block)?;

    "__cxa_guard_acquire" (guard: Pointer) -> bool => machine.load_integer(guard, 1)? == 0;
    "__cxa_guard_release" (guard: Pointer) -> () => machine.store_integer(guard, 1, 1)?;
    "__cxa_guard_abort" (_guard: Pointer) -> () => ();
    "__cxa_pure_virtual __cxa_deleted_virtual" (_rest: Ignored) -> () =>
        Err(machine.abort_with(b"pure virtual method called\n"))?;
    "__dynamic_cast" (object: Pointer, from: Pointer, to: Pointer, _hint: Ignored) -> Pointer =>
        machine.dynamic_cast(object, from, to)?;
};
