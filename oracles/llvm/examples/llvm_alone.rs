//! `llvm_alone PIPELINE FILE...` prints how many of the files LLVM parses, optimizes and prints in
//! a second, in one process. No campaign against LLVM can be faster.

use std::error::Error;
use std::time::Instant;

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{InitializationConfig, Target, TargetMachine, TargetMachineOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let pipeline = args.next().ok_or("usage: llvm_alone PIPELINE FILE...")?;
    let texts = args.map(std::fs::read).collect::<Result<Vec<_>, _>>()?;

    Target::initialize_native(&InitializationConfig::default())?;
    let triple = TargetMachine::get_default_triple();
    let machine = Target::from_triple(&triple)?
        .create_target_machine_from_options(&triple, TargetMachineOptions::default());
    let machine = machine.ok_or("this LLVM cannot compile for its host")?;

    let start = Instant::now();
    for text in &texts {
        let context = Context::create();
        let module = context
            .create_module_from_ir(MemoryBuffer::create_from_memory_range_copy(text, "case"))?;
        module.run_passes(&pipeline, &machine, PassBuilderOptions::create())?;
        std::hint::black_box(module.print_to_string());
    }
    println!("{:.0}", texts.len() as f64 / start.elapsed().as_secs_f64());
    Ok(())
}
