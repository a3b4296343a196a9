//! Raw text into the parser and the verifier. What they accept must survive printing.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irvet::FuzzTarget::Parser.run(bytes));
