//! Changing a signature keeps a module's behaviour.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irvet::FuzzTarget::Signature.run(bytes));
