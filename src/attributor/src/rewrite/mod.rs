//! The rewrites, one in each file.
//!
//! All are planned while the module is as the solver saw it, and then applied together: first
//! within bodies, then to signatures, and last to the list of functions. The body of a function
//! that is never called is left as it is.

mod control;
mod dead_code;
mod dead_functions;
mod heap_to_stack;
mod privatize;
mod signatures;
mod simplify;
mod specialize;

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use irvet_ir::{Body, Context, GlobalId, InstId, Module, Value};
use rustc_hash::FxHashMap;

pub(crate) use self::simplify::can_return_param;
use crate::program::{FuncId, Function};
use crate::solver::Solver;
use crate::statistics::Step;

use crate::{Feature, Options, Statistics};

/// What is to change in one body.
struct BodyEdits {
    id: FuncId,
    function: GlobalId,
    replacements: FxHashMap<Value, Value>,
    control: control::ControlEdits,
    stack_blocks: Vec<heap_to_stack::StackBlock>,
    removed: Vec<InstId>,
    dispatches: Vec<specialize::Dispatch>,
}

#[derive(Default)]
pub(crate) struct Rewrites {
    bodies: Vec<BodyEdits>,
    interfaces: Vec<signatures::Interface>,
    removes_functions: bool,
}

pub(crate) fn plan(
    solver: &mut Solver,
    options: &Options,
    statistics: &mut Statistics,
) -> Rewrites {
    if !options.rewrites() {
        return Rewrites::default();
    }
    let program = solver.program;
    let mut marking = dead_code::Marking::new(program, options);
    for function in program.functions.values() {
        let edits = (function.is_editable && solver.is_called(function.id))
            .then(|| BodyEdits::plan(solver, function, options, statistics));
        statistics.time_feature(Feature::DeadInstructions, || marking.add(solver, options, edits));
    }
    let (needed, mut bodies) = marking.finish(solver);
    bodies.iter_mut().for_each(|edits| needed.remove_the_rest(solver, edits, statistics));
    if options.allows(Feature::SpecializeCalls) {
        let count = statistics
            .time_feature(Feature::SpecializeCalls, || specialize::plan(solver, &mut bodies));
        statistics.add(Feature::SpecializeCalls, count);
    }
    let interfaces = bodies
        .iter()
        .filter_map(|edits| signatures::plan(solver, edits, &needed, options, statistics));
    Rewrites {
        interfaces: interfaces.collect(),
        bodies,
        removes_functions: options.allows(Feature::DeadFunctions),
    }
}

impl Rewrites {
    pub(crate) fn apply(self, module: &mut Module, statistics: &mut Statistics) {
        statistics.time_step(Step::Edits, || {
            let cx = module.cx.clone();
            self.interfaces.iter().for_each(|interface| interface.loosen_attrs(module));
            let changed = self.bodies.into_iter().filter(BodyEdits::changes_something);
            let edits = changed.map(|edits| (edits.function, edits)).collect();
            module.edit_bodies(edits, |body, edits| edits.apply(&cx, body));
            signatures::apply(module, &self.interfaces);
        });
        if self.removes_functions {
            let count =
                statistics.time_feature(Feature::DeadFunctions, || dead_functions::remove(module));
            statistics.add(Feature::DeadFunctions, count);
        }
    }
}

/// What `plan` finds, if `feature` is on. `count` says how many changes that is.
fn planned<T: Default>(
    feature: Feature,
    options: &Options,
    statistics: &mut Statistics,
    plan: impl FnOnce() -> T,
    count: impl FnOnce(&T) -> usize,
) -> T {
    let found =
        if options.allows(feature) { statistics.time_feature(feature, plan) } else { T::default() };
    statistics.add(feature, count(&found));
    found
}

impl BodyEdits {
    fn plan(
        solver: &mut Solver,
        function: &Function,
        options: &Options,
        statistics: &mut Statistics,
    ) -> Self {
        use Feature::{HeapToStack, SimplifyValues};
        Self {
            id: function.id,
            function: function.flow.function,
            replacements: planned(
                SimplifyValues,
                options,
                statistics,
                || simplify::plan(solver, function),
                FxHashMap::len,
            ),
            control: control::ControlEdits::plan(solver, function, options, statistics),
            stack_blocks: planned(
                HeapToStack,
                options,
                statistics,
                || heap_to_stack::plan(solver, function),
                Vec::len,
            ),
            removed: Vec::new(),
            dispatches: Vec::new(),
        }
    }

    /// What stands for `value` once the body is simplified.
    fn resolve(&self, mut value: Value) -> Value {
        // An origin is never replaced by another, but it may be by a constant.
        for _ in 0..if self.replacements.is_empty() { 0 } else { 2 } {
            value = self.replacements.get(&value).copied().unwrap_or(value);
        }
        value
    }

    fn changes_something(&self) -> bool {
        !(self.replacements.is_empty()
            && self.control.is_empty()
            && self.stack_blocks.is_empty()
            && self.removed.is_empty()
            && self.dispatches.is_empty())
    }

    fn apply(self, cx: &Context, body: &mut Body) {
        if !self.replacements.is_empty() {
            body.map_values(|value| self.resolve(value));
        }
        let mut removed = FixedBitSet::with_capacity(body.inst_id_bound());
        removed.extend(self.removed.iter().map(|inst| inst.index()));
        heap_to_stack::apply(cx, body, &self.stack_blocks, &mut removed);
        self.control.apply(body, removed);
        body.poison_dangling_uses(cx);
        self.dispatches.iter().for_each(|dispatch| dispatch.apply(cx, body));
    }
}
