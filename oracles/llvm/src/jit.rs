//! Executes a module as machine code, for comparison with irvet's interpreter.

use std::cell::RefCell;

use inkwell::OptimizationLevel;
use inkwell::module::Module;
use irvet_protocol::{EXECUTION_BEGINS, SHOW};

thread_local! {
    static SHOWN: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// # Safety
/// `size` bytes at `start` must be readable.
unsafe extern "C" fn show(start: *const u8, size: u64) {
    let mut bytes = vec![0; size as usize];
    // SAFETY: the caller vouches for the source, and the destination is new and as long.
    unsafe { start.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
    SHOWN.with_borrow_mut(|shown| shown.push(bytes));
}

pub(crate) fn execute(module: &Module, function: &str) -> Result<Vec<Vec<u8>>, String> {
    let engine = module.create_jit_execution_engine(OptimizationLevel::None);
    let engine = engine.map_err(|why| why.to_string_lossy().into_owned())?;
    if let Some(declaration) = module.get_function(SHOW) {
        engine.add_global_mapping(&declaration, show as *const () as usize);
    }
    // SAFETY: the protocol demands this type of the function, and that it is harmless. If irvet is
    // wrong about that, this process dies, which is what the supervisor is for.
    unsafe {
        let compiled = engine.get_function::<unsafe extern "C" fn()>(function);
        let compiled = compiled.map_err(|why| format!("@{function}: {why}"))?;
        eprintln!("{EXECUTION_BEGINS}");
        compiled.call();
    }
    Ok(SHOWN.take())
}
