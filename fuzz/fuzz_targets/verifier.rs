//! irvet's verifier and LLVM's agree.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irvet::FuzzTarget::Verifier.run(bytes));
