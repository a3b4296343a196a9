//! What LLVM does for one request. Each step is the one that `opt` takes, so that a finding
//! reproduces there.

use std::ffi::{CStr, CString};
use std::ptr;

use inkwell::context::Context;
use inkwell::llvm_sys::core::LLVMDisposeMessage;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::llvm_sys::transforms::pass_builder::LLVMRunPasses;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{InitializationConfig, Target, TargetMachine, TargetMachineOptions};
use irvet_protocol::{Job, Request, Response};

/// What every child of the supervisor would otherwise repeat after each crash.
pub(crate) fn prepare() {
    Target::initialize_all(&InitializationConfig::default());
}

pub(crate) fn answer(request: &Request) -> Response {
    let context = Context::create();
    let module = match read(&context, &request.module) {
        Ok(module) => module,
        Err(message) => return Response::InvalidInput(message),
    };
    match &request.job {
        Job::Optimize { pipeline } => optimize(&module, pipeline),
        Job::Execute { function } => match crate::jit::execute(&module, function) {
            Ok(shown) => Response::Shown(shown),
            Err(why) => Response::Refused(why),
        },
    }
}

/// inkwell's `create_module_from_ir` leaks the buffer, which LLVM 22's parser only borrows.
fn read<'cx>(context: &'cx Context, bytes: &[u8]) -> Result<Module<'cx>, String> {
    let buffer = MemoryBuffer::create_from_memory_range_copy(bytes, "<stdin>");
    let (mut module, mut message) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the context and buffer are live. LLVM sets either `module` or `message`, and hands
    // over its ownership.
    let module = unsafe {
        if LLVMParseIRInContext2(context.raw(), buffer.as_mut_ptr(), &mut module, &mut message) != 0
        {
            let copy = text(CStr::from_ptr(message));
            LLVMDisposeMessage(message);
            return Err(copy);
        }
        Module::new(module)
    };
    module.verify().map_err(|message| text(&message))?;
    Ok(module)
}

fn optimize(module: &Module, pipeline: &str) -> Response {
    let machine = target_machine(module);
    if let Some(machine) = &machine
        && module.get_data_layout().as_str().is_empty()
    {
        module.set_data_layout(&machine.get_target_data().get_data_layout());
    }
    if let Err(message) = run_passes(module, pipeline, machine.as_ref()) {
        return Response::Refused(message);
    }
    match module.verify() {
        Ok(()) => Response::Module(module.print_to_string().to_bytes().to_vec()),
        Err(message) => Response::InvalidOutput(text(&message)),
    }
}

/// `None` for a module that names no target, or one that this LLVM lacks.
fn target_machine(module: &Module) -> Option<TargetMachine> {
    let triple = module.get_triple();
    if triple.as_str().is_empty() {
        return None;
    }
    Target::from_triple(&triple)
        .ok()?
        .create_target_machine_from_options(&triple, TargetMachineOptions::default())
}

/// inkwell's `run_passes` demands a target machine, whose cost model would change what passes do
/// to a module without a target.
fn run_passes(
    module: &Module,
    pipeline: &str,
    machine: Option<&TargetMachine>,
) -> Result<(), String> {
    let pipeline = CString::new(pipeline).map_err(|error| error.to_string())?;
    let machine = machine.map_or(ptr::null_mut(), TargetMachine::as_mut_ptr);
    let options = PassBuilderOptions::create();
    // SAFETY: every pointer is live, and LLVM accepts a null target machine. The error is consumed
    // once, and its message is freed after it is copied.
    unsafe {
        let error =
            LLVMRunPasses(module.as_mut_ptr(), pipeline.as_ptr(), machine, options.as_mut_ptr());
        if error.is_null() {
            return Ok(());
        }
        let message = LLVMGetErrorMessage(error);
        let copy = text(CStr::from_ptr(message));
        LLVMDisposeErrorMessage(message);
        Err(copy)
    }
}

fn text(message: &CStr) -> String {
    message.to_string_lossy().into_owned()
}
