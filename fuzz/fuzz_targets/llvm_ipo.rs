//! LLVM's other interprocedural passes refine their input.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irvet::FuzzTarget::LlvmIpo.run(bytes));
