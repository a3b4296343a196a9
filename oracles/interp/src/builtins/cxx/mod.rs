//! The C++ runtime of the Itanium ABI, and the parts of libstdc++ that its headers cannot do
//! without.

pub(super) mod containers;
pub(super) mod exceptions;
pub(super) mod objects;
pub(super) mod ostream;
pub(super) mod standard_errors;
mod types;

use super::Builtin;
use super::table::Pointer;
use crate::{Machine, Stop};

/// The functions whose names follow a pattern.
pub(super) fn find(name: &[u8]) -> Option<&'static Builtin> {
    standard_errors::find(str::from_utf8(name).ok()?)
}

impl Machine<'_> {
    /// Sets `variable` if the runtime has one called `name`, and tells whether it has.
    pub(super) fn provide_cxx_variable(
        &mut self,
        name: &[u8],
        variable: Pointer,
    ) -> Result<bool, Stop> {
        if let Some(ty) = name.strip_prefix(b"_ZTI") {
            return self.describe_library_type(variable, ty).map(|()| true);
        } else if ostream::stream_called(name).is_some() && self.word() == 8 {
            return self.set_up_ostream(variable).map(|()| true);
        }
        let class = name.strip_prefix(b"_ZTV").and_then(standard_errors::class_called);
        if let Some(class) = class {
            self.fill_error_vtable(variable, class)?;
        }
        // Only the addresses of the others are used.
        Ok(class.is_some() || name.starts_with(b"_ZTVN10__cxxabiv1") || name == b"_ZSt7nothrow")
    }
}
