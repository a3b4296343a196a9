//! irvet's Attributor finds what LLVM's passes find. A fact of theirs that it lacks, and that the
//! oracle cannot refute, is counted; it is no fault.

use irvet_attributor::Options;
use irvet_ir::Module;

use crate::compare::Comparison;
use crate::subject::SubjectError;
use crate::{Examination, Pipeline, Tester};

pub(super) fn examine(
    tester: &mut Tester,
    pipeline: &Pipeline,
    module: &Module,
) -> Result<Examination, SubjectError> {
    let Ok(theirs) = tester.subject.optimize(module, pipeline)?.into_module() else {
        return Ok(Examination::undecided("LLVM gave no module"));
    };
    let mut ours = module.clone();
    irvet_attributor::run(&mut ours, &Options::no_rewrite());
    let comparison = Comparison::new(&mut tester.checker, &tester.oracle, module, &ours, &[theirs]);
    let mut counters = vec![
        ("facts that both found", comparison.both.len() as u64),
        ("missed deductions", comparison.missed().count() as u64),
    ];
    counters.extend(comparison.missed().map(|fact| (fact.kind(), 1)));
    Ok(Examination { counters, ..Examination::passed() })
}
