//! irvet's ARC optimizer refines its input.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irvet::FuzzTarget::Arc.run(bytes));
