//! Removes flags such as `nsw`, `inbounds`, `nnan` and `tail`.

use irvet_ir::{Flags, Module, Op};

use crate::edit::rewrite_insts;
use crate::sites::Sites;

/// The flags that are another reduction's, or that the verifier demands where they stand.
const KEPT: Flags =
    Flags::VOLATILE.union(Flags::INALLOCA).union(Flags::SWIFTERROR).union(Flags::TARGET_ALIGN);

pub(super) fn remove(module: &mut Module, sites: &mut Sites) {
    rewrite_insts(module, |at| {
        let inst = at.inst;
        let mut optional = inst.flags - KEPT;
        // A landing pad needs `cleanup` or a clause.
        if inst.op == Op::LandingPad && inst.operands.is_empty() {
            optional -= Flags::CLEANUP;
        }
        let flags: Flags = optional.iter().filter(|&flag| sites.take((at.place(), flag))).collect();
        let unknown = inst.unknown_flags.is_some() && sites.take((at.place(), "unknown"));
        let tail = inst.op.call().is_some_and(|call| call.tail.is_some())
            && sites.take((at.place(), "tail"));
        let mut inst = (!flags.is_empty() || unknown || tail).then(|| inst.clone())?;
        inst.flags -= flags;
        inst.unknown_flags.take_if(|_| unknown);
        if let Some(call) = inst.op.call_mut() {
            call.tail.take_if(|_| tail);
        }
        Some(inst)
    });
}
