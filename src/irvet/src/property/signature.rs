//! The signature utility keeps a module valid and its behaviour the same.
//!
//! Each internal function that is only ever called has its parameters rotated, one added, and an
//! unused result invented: changes that no caller can observe.

use irvet_ir::signature::{NewParam, SignatureChange, Zeros, change_signatures};
use irvet_ir::{AttrKind, GlobalId, Module, TypeId};

use super::refinement::judge;
use crate::subject::{Closure, SubjectError};
use crate::{Examination, Pipeline, Tester};

pub(super) fn examine(
    tester: &mut Tester,
    _: &Pipeline,
    module: &Module,
) -> Result<Examination, SubjectError> {
    let functions: Vec<GlobalId> =
        module.bodies().map(|(id, _)| id).filter(|&id| is_ours_to_change(module, id)).collect();
    if functions.is_empty() {
        return Ok(Examination::undecided("no signature may be changed"));
    }
    let seed = tester.oracle.seed as usize;
    let change = |function| {
        let mut change = SignatureChange::identity(module, function);
        change.params.push(NewParam::Added(module.cx.int_type(16)));
        let count = change.params.len();
        change.params.rotate_left(seed % count);
        if change.ret == TypeId::VOID && seed & 16 == 0 {
            change.ret = module.cx.int_type(8);
        }
        change
    };
    let changes: Vec<SignatureChange> = functions.into_iter().map(change).collect();
    let mut pass = Closure(|module: &mut Module| change_signatures(module, &changes, &mut Zeros));
    Ok(judge(tester, module, pass.run(module)))
}

fn is_ours_to_change(module: &Module, function: GlobalId) -> bool {
    let insts =
        || module.bodies().flat_map(|(id, body)| body.insts().map(move |(_, inst)| (id, inst)));
    let target = |inst| Some(module.call_site(inst)?.target?.0);
    let mut uses = 0;
    for constant in module.globals().flat_map(|(_, global)| global.constants()) {
        module.cx.walk_constant(constant, &mut |_, part| {
            uses += usize::from(part.named_global() == Some(function))
        });
    }
    let is_only_called = uses == insts().filter(|(_, inst)| target(inst) == Some(function)).count();
    let has_musttail = insts().any(|(caller, inst)| {
        inst.is_must_tail() && (caller == function || target(inst) == Some(function))
    });
    // LangRef ties `sret` to the first two places and to a void result.
    let has_sret =
        module.function(function).attrs.iter().any(|(_, set)| module.cx[set].has(AttrKind::SRet));
    module[function].linkage.is_local() && is_only_called && !has_musttail && !has_sret
}
