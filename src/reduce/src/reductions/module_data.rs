//! Removes the source file name, module-level assembly, the summary, the triple and the layout.

use irvet_ir::{DataLayout, Flags, Module};

use crate::edit::{At, edit_insts};
use crate::sites::Sites;

pub(super) fn remove(module: &mut Module, sites: &mut Sites) {
    module.source_filename.take_if(|_| sites.take("source_filename"));
    module.assembly.retain(|&line| !sites.take(line));
    if !module.summary.is_empty() && sites.take("summary") {
        module.summary.clear();
    }
    if module.triple.take_if(|_| sites.take("triple")).is_some() {
        let is_open = |at: At| at.inst.flags.contains(Flags::TARGET_ALIGN);
        edit_insts(module, is_open, |inst| inst.flags -= Flags::TARGET_ALIGN);
    }
    let (layout, default) = (&module.layout, DataLayout::new(&module.cx));
    // The text leaves an address space out where it is the layout's own.
    let spaces = |layout: &DataLayout| {
        (layout.alloca_space(), layout.program_space(), layout.global_space())
    };
    if !layout.as_str().is_empty() && spaces(layout) == spaces(&default) && sites.take("datalayout")
    {
        module.layout = default;
    }
}
