//! The reducer's property, with LLVM's verifier to judge each candidate.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irvet::FuzzTarget::LlvmReducer.run(bytes));
