//! Attribute lists behave as a plain map does.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irvet::FuzzTarget::AttributeLists.run(bytes));
