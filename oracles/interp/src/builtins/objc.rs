//! How a whole program makes an Objective-C instance, besides `malloc`. No `init` method runs.

use super::Builtin;
use super::table::Pointer;

/// A class does not give the size of its instances in a way that holds for every runtime.
const INSTANCE_SIZE: u64 = 256;

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "objc_alloc objc_allocWithZone objc_alloc_init objc_opt_new" (class: Pointer) -> Pointer => {
        let instance = machine.allocate(INSTANCE_SIZE, None, true)?;
        machine.put_pointer(instance, class);
        instance
    };
};
