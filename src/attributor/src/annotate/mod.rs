//! Where attributes go. `claims` says which can be proved there.
//!
//! A function comes before its calls, which get only what its callee does not say already.

mod claims;
mod deductions;

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use irvet_ir::{
    Attr, AttrArg, AttrKind, AttrList, AttrPosition, AttrSet, AttrSetId, Context, GlobalId, InstId,
    Module, ParamId, Type,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::claims::{Subject, claim, is_non_convergent};
use self::deductions::{Deductions, ON_CALLS, ON_FUNCTIONS, ON_USES, ON_VALUES};
use crate::program::{Call, Function, Place, Position, Program, is_copied};
use crate::solver::Solver;
use crate::{Feature, Options, Statistics, implies};

/// New lists of attributes, for functions and for calls.
#[derive(Default)]
pub(crate) struct Annotations {
    functions: FxHashMap<GlobalId, AttrList>,
    calls: Vec<(GlobalId, InstId, AttrList)>,
}

impl Annotations {
    pub(crate) fn apply(self, module: &mut Module) {
        for (function, attrs) in self.functions {
            module.function_mut(function).attrs = attrs;
        }
        for (function, inst, attrs) in self.calls {
            module.body_mut(function)[inst].op.call_mut().expect("a call was annotated").attrs =
                attrs;
        }
    }
}

/// A place for attributes, with those that it is to get.
struct Target<'p> {
    subject: Subject,
    call: Option<InstId>,
    position: AttrPosition,
    features: Deductions,
    /// What stands there already, and on the callee.
    stated: [&'p AttrSet; 2],
    added: SmallVec<[Attr; 4]>,
}

struct Annotator<'a, 'p> {
    solver: &'a mut Solver<'p>,
    options: &'a Options,
    statistics: &'a mut Statistics,
    annotations: Annotations,
    targets: Vec<Target<'p>>,
    /// Interning a set is slow, and most edits repeat.
    merged: FxHashMap<(AttrSetId, SmallVec<[Attr; 4]>), AttrSetId>,
}

pub(crate) fn plan(
    solver: &mut Solver,
    options: &Options,
    statistics: &mut Statistics,
) -> Annotations {
    let program = solver.program;
    let functions = program.bottom_up.iter().map(|&id| &program[id]);
    let keeps_all = !options.allows(Feature::DeadFunctions);
    let functions: Vec<_> =
        functions.filter(|f| f.is_annotatable && (keeps_all || solver.is_called(f.id))).collect();
    let (annotations, targets, merged) = Default::default();
    let mut annotator = Annotator { solver, options, statistics, annotations, targets, merged };
    let mut is_due = FixedBitSet::with_capacity(program.functions.len());
    is_due.extend(functions.iter().filter(|function| function.is_exact).map(|f| f.id.index()));
    for function in functions {
        // Only a callee that closes a cycle is still due.
        let callees = function.calls.iter().filter_map(|call| call.body);
        for id in [function.id].into_iter().chain(callees) {
            if is_due.contains(id.index()) {
                is_due.remove(id.index());
                annotator.interface(&program[id]);
            }
        }
        annotator.calls(function);
    }
    annotator.annotations
}

impl<'p> Annotator<'_, 'p> {
    fn cx(&self) -> &'p Context {
        &self.solver.program.module.cx
    }

    fn add_target(
        &mut self,
        subject: Subject,
        call: Option<InstId>,
        position: AttrPosition,
        lists: [Option<&AttrList>; 2],
        mut features: Deductions,
    ) {
        let (program, cx) = (self.solver.program, self.cx());
        let stated = lists.map(|list| &cx[list.map(|list| list.get(position)).unwrap_or_default()]);
        if let Subject::Value(value) = subject {
            let ty = program.type_of(value);
            features = match &cx[ty] {
                Type::Ptr(_)
                    if stated.iter().any(|set| is_copied(set) || set.has(AttrKind::ByRef)) =>
                {
                    // Here `align` is part of the ABI, and at a call it is not clear which pointer is meant.
                    if call.is_some() {
                        Deductions::NONE
                    } else {
                        features.without(&[Feature::Align, Feature::Range, Feature::NoFpClass])
                    }
                }
                Type::Ptr(_) => features.without(&[Feature::Range, Feature::NoFpClass]),
                Type::Int(_) => {
                    features.among(&[Feature::NoUndef, Feature::Returned, Feature::Range])
                }
                Type::Void | Type::Token | Type::Metadata | Type::Label => Deductions::NONE,
                _ if cx[cx.scalar_type(ty)].is_float() => {
                    features.among(&[Feature::NoUndef, Feature::Returned, Feature::NoFpClass])
                }
                _ => features.among(&[Feature::NoUndef, Feature::Returned]),
            };
            // LLVM reads a callee's `nonnull` as true of the argument too, which for a copy it need not be.
            if program.has_valid_null && stated.iter().any(|set| is_copied(set)) {
                features = features.without(&[Feature::NonNull, Feature::Dereferenceable]);
            }
            // `writable` writes as many bytes as are dereferenceable.
            if is_writable(program, value) {
                features =
                    features.without(&[Feature::Dereferenceable, Feature::DereferenceableOrNull]);
            }
            if stated.iter().any(|set| set.has(AttrKind::NoUndef)) {
                features = features.without(&[Feature::NoUndef]);
            }
        }
        if features != Deductions::NONE {
            self.targets.push(Target {
                subject,
                call,
                position,
                features,
                stated,
                added: SmallVec::new(),
            });
        }
    }

    /// The features for any value in `function`. To the memory sanitizer, `noundef` is ABI.
    fn value_features(function: &Function) -> Deductions {
        if function.attrs.has(AttrKind::SanitizeMemory) {
            ON_VALUES.without(&[Feature::NoUndef])
        } else {
            ON_VALUES
        }
    }

    fn interface(&mut self, function: &'p Function<'p>) {
        let lists = [Some(&function.definition.attrs), None];
        // A function that only dead code calls has no values to speak of.
        let on_values = if self.solver.is_called(function.id) {
            Self::value_features(function)
        } else {
            Deductions::NONE
        };
        self.add_target(
            Subject::Function(function.id),
            None,
            AttrPosition::Function,
            lists,
            ON_FUNCTIONS,
        );
        self.add_target(
            Subject::Value(function.returned()),
            None,
            AttrPosition::Return,
            lists,
            on_values,
        );
        for (param, position) in function.params() {
            let features =
                on_values.union(ON_USES).with(&[Feature::Returned, Feature::Initializes]);
            self.add_target(Subject::Value(position), None, param.into(), lists, features);
        }
        self.find_claims();
        let mut attrs = function.definition.attrs.clone();
        for target in std::mem::take(&mut self.targets) {
            self.merge(&mut attrs, target);
        }
        let feature = Feature::NonConvergent;
        if function.attrs.has(AttrKind::Convergent)
            && self.options.allows(feature)
            && self.statistics.time_feature(feature, || is_non_convergent(self.solver, function))
        {
            attrs.remove(self.cx(), AttrPosition::Function, AttrKind::Convergent);
            self.statistics.add(feature, 1);
        }
        if attrs != function.definition.attrs {
            self.annotations.functions.insert(function.flow.function, attrs);
        }
    }

    fn calls(&mut self, function: &'p Function<'p>) {
        let (program, on_values) = (self.solver.program, Self::value_features(function));
        let interfaces = std::mem::take(&mut self.annotations.functions);
        for &Call { site, described: call, intrinsic, .. } in &function.calls {
            if intrinsic.is_some()
                || call.target.is_none() && call.is_inline_asm()
                || !self.solver.may_run(site)
            {
                continue;
            }
            let of_callee = call
                .target
                .map(|(global, callee)| interfaces.get(&global).unwrap_or(&callee.attrs));
            let (lists, at) = ([Some(&call.call.attrs), of_callee], Some(site.inst));
            let is_resolved = call.target.is_none()
                && self.solver.callees(site, call).iter().all(|to| to.global.is_some());
            if is_resolved {
                self.add_target(Subject::Call(site), at, AttrPosition::Function, lists, ON_CALLS);
            }
            self.add_target(
                Subject::Value(program.result(site)),
                at,
                AttrPosition::Return,
                lists,
                on_values,
            );
            for (index, _) in
                (0..).zip(call.inst.args()).filter(|(_, argument)| argument.as_const().is_none())
            {
                let mut features = if is_resolved { on_values.union(ON_USES) } else { on_values };
                // The attributes of a callee that is not named may turn the argument into poison.
                if call.target.is_none() {
                    features = features.without(&[
                        Feature::NoUndef,
                        Feature::Dereferenceable,
                        Feature::DereferenceableOrNull,
                    ]);
                }
                self.add_target(
                    Subject::Value(program.argument(site, index)),
                    at,
                    AttrPosition::Param(index),
                    lists,
                    features,
                );
            }
        }
        self.annotations.functions = interfaces;
        self.find_claims();
        let mut targets = std::mem::take(&mut self.targets);
        let mut changed = targets.drain(..).filter(|target| !target.added.is_empty()).peekable();
        while let Some(inst) = changed.peek().and_then(|target| target.call) {
            let mut attrs = program.call(function.site(inst)).call.attrs.clone();
            while let Some(target) = changed.next_if(|target| target.call == Some(inst)) {
                self.merge(&mut attrs, target);
            }
            self.annotations.calls.push((function.flow.function, inst, attrs));
        }
        drop(changed);
        self.targets = targets;
    }

    fn find_claims(&mut self) {
        let wanted =
            self.targets.iter().fold(Deductions::NONE, |all, target| all.union(target.features));
        let deductions = Feature::ALL.iter().copied().take_while(|feature| !feature.is_rewrite());
        for feature in
            deductions.filter(|&feature| wanted.contains(feature) && self.options.allows(feature))
        {
            let count = self.statistics.time_feature(feature, || {
                let mut count = 0;
                for target in
                    self.targets.iter_mut().filter(|target| target.features.contains(feature))
                {
                    if let Some(attr) = claim(self.solver, feature, target.subject)
                        && !target.stated.iter().any(|stated| implies(stated, &attr, true))
                    {
                        target.added.push(attr);
                        count += 1;
                    }
                }
                count
            });
            self.statistics.add(feature, count);
        }
    }

    fn merge(&mut self, attrs: &mut AttrList, target: Target) {
        if target.added.is_empty() {
            return;
        }
        let cx = self.cx();
        let set = self.merged.entry((attrs.get(target.position), target.added)).or_insert_with_key(|(old, added)| {
            let is_replaced = |old: &Attr| {
                added.iter().any(|new| match (new.kind, old.kind) {
                    (AttrKind::ReadNone, AttrKind::ReadOnly | AttrKind::WriteOnly) => true,
                    (AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull) => {
                        matches!((&new.arg, &old.arg), (AttrArg::Int(new), AttrArg::Int(old)) if new >= old)
                    }
                    _ => false,
                })
            };
            cx.attr_set(cx[*old].iter().filter(|old| !is_replaced(old)).chain(added).cloned())
        });
        attrs.set(target.position, *set);
    }
}

/// Whether `writable` stands on the position, or on an argument for it.
fn is_writable(program: &Program, position: Position) -> bool {
    let is_stated = |position| {
        program.has_promises(position)
            && program.attr_sets(position).any(|set| set.has(AttrKind::Writable))
    };
    let is_passed = |function: &Function, param: ParamId| {
        function.is_open && program.has_indirect_writable
            || function
                .callers
                .iter()
                .any(|&call| is_stated(program.argument(call, param.as_u32())))
    };
    is_stated(position)
        || matches!(program.place(position), Place::Param(function, param)
            if program.is_pointer(position) && is_passed(&program[function], param))
}
