//! irvet's interpreter and LLVM's JIT compute the same.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irvet::FuzzTarget::Jit.run(bytes));
