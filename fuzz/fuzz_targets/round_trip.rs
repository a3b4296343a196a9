//! A generated module prints and reads back the same.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irvet::FuzzTarget::RoundTrip.run(bytes));
