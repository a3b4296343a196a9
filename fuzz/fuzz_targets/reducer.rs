//! The reducer's candidates are valid and smaller, and its result is an interesting fixed point.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irvet::FuzzTarget::Reducer.run(bytes));
