//! Runs a pass on each function that counts references, on all cores if there is enough to do.

use std::mem::take;

use cranelift_entity::SecondaryMap;
use irvet_ir::{AttrKind, AttrPosition, Body, GlobalId, InstId, Intrinsic, Module, Threads};

use crate::runtime::Runtime;
use crate::{Editor, Kind, Pass, Statistics};

pub(crate) type Kinds = SecondaryMap<InstId, Kind>;

/// The defined functions of a module, with the kind of each instruction.
pub(crate) struct Functions {
    pub(crate) all: Vec<Classified>,
    threads: Threads,
}

pub(crate) struct Classified {
    pub(crate) id: GlobalId,
    pub(crate) kinds: Kinds,
    counts_references: bool,
}

impl Functions {
    pub(crate) fn classify(module: &Module) -> Self {
        let threads = Threads::for_module(module);
        let all =
            threads.map(Vec::from_iter(module.bodies()), |(id, body)| classify(module, id, body));
        Self { all, threads }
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
        let (taken, shared) = (Vec::from_iter(taken), &*module);
        let finished = self.threads.map(taken, |(id, body, kinds)| {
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
