//! Changing what a function takes and returns: dead arguments, dead results and privatized
//! pointers. The edit itself is the IR's one utility for signatures.

use irvet_ir::attr::{MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::signature::{NewParam, Repair, SignatureChange, change_signatures};
use irvet_ir::{
    Attr, AttrKind, AttrList, AttrPosition, Builder, CallingConv, Context, GlobalId, InstId,
    Module, ParamId, TypeId, Value,
};
use rustc_hash::FxHashMap;

use super::dead_code::Needed;
use super::privatize::{self, Field};
use super::{BodyEdits, planned};
use crate::deduce::{PointerUsage, holds_pointers};
use crate::program::{Function, Program};
use crate::solver::Solver;
use crate::{Feature, Options, Statistics};

pub(super) struct Interface {
    change: SignatureChange,
    is_changed: bool,
    calls: Vec<(GlobalId, InstId)>,
    /// For each added parameter, the old one that pointed to its field.
    fields: Vec<(ParamId, ParamId, Field)>,
    /// The pointer parameters that the body no longer uses, having a constant in their place.
    bypassed: Vec<ParamId>,
    /// What was done through them.
    bypassed_access: ModRef,
}

/// Whether the function and all its calls can be given another signature.
pub(super) fn can_change(program: &Program, function: &Function) -> bool {
    use AttrKind::{InAlloca, Preallocated, SwiftError};
    !function.is_open
        && !function.traits.makes_must_tail_call
        && !program.module.cx.signature(function.definition.ty).variadic
        && !matches!(function.definition.conv, CallingConv::Other(_))
        && function.params().all(|(param, _)| {
            [InAlloca, Preallocated, SwiftError]
                .iter()
                .all(|&kind| !function.param_attrs(param).has(kind))
        })
        && !function.traits.is_called_rigidly
}

pub(super) fn plan(
    solver: &mut Solver,
    edits: &BodyEdits,
    needed: &Needed,
    options: &Options,
    statistics: &mut Statistics,
) -> Option<Interface> {
    let (program, function) = (solver.program, &solver.program[edits.id]);
    if function.is_open {
        return None;
    }
    let mut interface = Interface {
        change: SignatureChange::identity(program.module, edits.function),
        is_changed: false,
        calls: Vec::new(),
        fields: Vec::new(),
        bypassed: Vec::new(),
        bypassed_access: ModRef::empty(),
    };
    let (old, can_change) =
        (std::mem::take(&mut interface.change.params), can_change(program, function));
    for (param, position) in function.params() {
        let is_pointer = program.is_pointer(position);
        let is_bypassed = edits.replacements.contains_key(&param.into())
            && (is_pointer || holds_pointers(program, position));
        if is_bypassed {
            interface.bypassed.push(param);
            interface.bypassed_access |= if is_pointer {
                solver.get::<PointerUsage>(position).access
            } else {
                ModRef::all()
            };
        }
        if !needed.contains(position) {
            statistics.add(Feature::DeadArguments, 1);
            continue;
        }
        let plan = || {
            (can_change && !is_bypassed)
                .then(|| privatize::plan(solver, function, param, needed))?
        };
        let params = &mut interface.change.params;
        match planned(Feature::Privatize, options, statistics, plan, |fields| fields.iter().len()) {
            Some(fields) => fields.into_iter().for_each(|field| {
                params.push(NewParam::Added(field.ty));
                interface.fields.push((ParamId::from_u32(params.len() as u32 - 1), param, field));
            }),
            None => params.push(NewParam::Kept(param)),
        }
    }
    interface.is_changed = interface.change.params != old;
    if interface.change.ret != TypeId::VOID && !needed.contains(function.returned()) {
        statistics.add(Feature::DeadResults, 1);
        (interface.change.ret, interface.is_changed) = (TypeId::VOID, true);
    }
    if interface.is_changed || !interface.bypassed.is_empty() {
        interface.calls = function
            .callers
            .iter()
            .map(|call| (program[call.function].flow.function, call.inst))
            .collect();
        return Some(interface);
    }
    None
}

impl Interface {
    /// Takes back, on the function and its calls, what the new way to reach memory makes false.
    pub(super) fn loosen_attrs(&self, module: &mut Module) {
        let cx = module.cx.clone();
        let passes_pointers = self.fields.iter().any(|(.., field)| cx[field.ty].is_ptr());
        if self.bypassed.is_empty() && !passes_pointers {
            return;
        }
        let loosen = |attrs: &mut AttrList| {
            self.bypassed
                .iter()
                .for_each(|&param| attrs.remove(&cx, param.into(), AttrKind::Initializes));
            let old = cx[attrs.get(AttrPosition::Function)].memory();
            let (on_arguments, other) =
                (old.get(MemoryLocation::Argument), old.get(MemoryLocation::Other));
            // A global is other memory, and so is each location that was not told apart from that.
            let unnamed = MemoryLocation::ALL.into_iter().filter(|&location| {
                location != MemoryLocation::Inaccessible && old.get(location) == other
                    || location == MemoryLocation::Errno
            });
            let mut new = unnamed.fold(old, |new, location| {
                new | MemoryEffects::only(location, on_arguments & self.bypassed_access)
            });
            // What was reached through a loaded pointer is now reached through an argument.
            if passes_pointers {
                new = new
                    | MemoryEffects::only(
                        MemoryLocation::Argument,
                        other | old.get(MemoryLocation::Errno),
                    );
            }
            set_memory(&cx, attrs, new);
        };
        loosen(&mut module.function_mut(self.change.function).attrs);
        for &(caller, call) in &self.calls {
            loosen(&mut module.body_mut(caller)[call].op.call_mut().expect("a caller calls").attrs);
        }
    }
}

fn set_memory(cx: &Context, attrs: &mut AttrList, effects: MemoryEffects) {
    if effects == MemoryEffects::ANY {
        attrs.remove(cx, AttrPosition::Function, AttrKind::Memory);
    } else if cx[attrs.get(AttrPosition::Function)].memory() != effects {
        attrs.add(cx, AttrPosition::Function, Attr::memory(effects));
    }
}

struct FieldLoads<'a>(FxHashMap<GlobalId, &'a Interface>);

impl Repair for FieldLoads<'_> {
    fn argument(
        &mut self,
        at: &mut Builder,
        callee: GlobalId,
        param: ParamId,
        _: TypeId,
        old: &[Value],
    ) -> Value {
        let fields = &self.0[&callee].fields;
        let (_, pointer, field) =
            fields.iter().find(|field| field.0 == param).expect("only fields are added");
        match old.get(pointer.as_u32() as usize) {
            Some(&pointer) if at.cx[at.body.type_of(at.cx, pointer)].is_ptr() => {
                field.load(at, pointer)
            }
            // A call of another type, in code that never runs.
            _ => at.cx.poison(field.ty).into(),
        }
    }
}

pub(super) fn apply(module: &mut Module, interfaces: &[Interface]) {
    let cx = module.cx.clone();
    let changed: Vec<_> = interfaces.iter().filter(|interface| interface.is_changed).collect();
    if changed.is_empty() {
        return;
    }
    let memory_of = |interface: &&Interface| {
        cx[module.function(interface.change.function).attrs.get(AttrPosition::Function)].memory()
    };
    let effects: Vec<_> = changed.iter().map(memory_of).collect();
    let changes: Vec<_> = changed.iter().map(|interface| interface.change.clone()).collect();
    let mut loads = FieldLoads(
        changed.iter().map(|&interface| (interface.change.function, interface)).collect(),
    );
    change_signatures(module, &changes, &mut loads);
    for (interface, effects) in changed.into_iter().zip(effects) {
        let function = module.function_mut(interface.change.function);
        // The utility cannot know that nothing takes the place of a dropped pointer.
        set_memory(&cx, &mut function.attrs, effects);
        if let Some(body) = function.body.as_mut().filter(|_| !interface.fields.is_empty()) {
            privatize::finish(
                &cx,
                body,
                interface.fields.iter().map(|(param, _, field)| (*param, field)),
            );
        }
    }
}
