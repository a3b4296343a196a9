//! Runs a pass on each function that counts references, on all cores if there is enough to do.

use std::mem::take;

use cranelift_entity::SecondaryMap;
use irvet_ir::{AttrKind, AttrPosition, Body, GlobalId, InstId, Intrinsic, Module};
use rayon::prelude::*;

use crate::runtime::Runtime;
use crate::{Editor, Kind, Pass, Statistics};

/// From this many instructions on, the work outweighs the start of threads.
const PARALLEL_INSTS: usize = 4000;

pub(crate) type Kinds = SecondaryMap<InstId, Kind>;

/// The defined functions of a module, with the kind of each instruction.
pub(crate) struct Functions {
    pub(crate) all: Vec<Classified>,
    is_large: bool,
}

pub(crate) struct Classified {
    pub(crate) id: GlobalId,
    pub(crate) kinds: Kinds,
    counts_references: bool,
}

impl Functions {
    pub(crate) fn classify(module: &Module) -> Self {
        let is_large = module.inst_count() >= PARALLEL_INSTS;
        let all = map(is_large, module.bodies().collect(), |(id, body)| classify(module, id, body));
        Self { all, is_large }
    }

    /// `callees` are the functions of the runtime that `pass` may add calls of.
    pub(crate) fn run(
        mut self,
        module: &mut Module,
        pass: Pass,
        callees: &[Intrinsic],
        run: impl Fn(&mut Editor) + Sync,
    ) -> Statistics {
        let is_exempt = |id| {
            let attrs = &module.function(id).attrs;
            // Code generation needs contraction.
            pass != Pass::Contract
                && attrs.has(&module.cx, AttrPosition::Function, AttrKind::OptNone)
        };
        self.all.retain(|function| function.counts_references && !is_exempt(function.id));
        let mut total = Statistics::new(pass);
        if self.all.is_empty() {
            return total;
        }
        let runtime = Runtime::declare(module, callees);
        let taken = self.all.into_iter().map(|it| (it.id, take(module.body_mut(it.id)), it.kinds));
        let (taken, shared) = (taken.collect(), &*module);
        let finished = map(self.is_large, taken, |(id, body, kinds)| {
            let mut statistics = Statistics::new(pass);
            let mut editor = Editor::open(shared, &runtime, body, kinds, &mut statistics);
            run(&mut editor);
            (id, editor.close(), statistics)
        });
        for (id, body, statistics) in finished {
            *module.body_mut(id) = body;
            total.add(&statistics);
        }
        runtime.remove_unused(module);
        total
    }
}

fn classify(module: &Module, id: GlobalId, body: &Body) -> Classified {
    let mut kinds = Kinds::new();
    kinds.resize(body.inst_id_bound());
    let mut counts_references = false;
    for (id, inst) in body.insts().filter(|(_, inst)| inst.callee().is_some()) {
        kinds[id] = Kind::of(module, inst);
        counts_references = counts_references
            || !matches!(kinds[id], Kind::Call | Kind::QuietCall)
            || Kind::attached_to(module, inst).is_some();
    }
    Classified { id, kinds, counts_references }
}

fn map<T: Send, R: Send>(is_large: bool, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    match is_large {
        true => items.into_par_iter().map(&work).collect(),
        false => items.into_iter().map(work).collect(),
    }
}
