//! Walks and edits that several reductions share.
//!
//! Each walk first reads and then writes, so that a function with no chosen site stays shared with
//! the best module.

use irvet_ir::signature::{NewParam, Repair, SignatureChange, change_signatures};
use irvet_ir::{
    BlockId, Body, Builder, Context, Global, GlobalId, Inst, InstId, Module, ParamId, TypeId, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::reductions::names;
use crate::rules::{is_fixed_operand, stand_in};

/// An instruction in its surroundings.
#[derive(Clone, Copy)]
pub(crate) struct At<'m> {
    pub(crate) module: &'m Module,
    pub(crate) function: GlobalId,
    pub(crate) body: &'m Body,
    pub(crate) id: InstId,
    pub(crate) inst: &'m Inst,
}

impl<'m> At<'m> {
    pub(crate) fn new(module: &'m Module, function: GlobalId, id: InstId) -> Self {
        let body = module.body(function);
        Self { module, function, body, id, inst: &body[id] }
    }

    pub(crate) fn each(module: &'m Module) -> impl Iterator<Item = Self> {
        module.bodies().flat_map(|(function, _)| Self::each_in(module, function))
    }

    pub(crate) fn each_in(
        module: &'m Module,
        function: GlobalId,
    ) -> impl DoubleEndedIterator<Item = Self> {
        let body = module.body(function);
        body.insts().map(move |(id, inst)| Self { module, function, body, id, inst })
    }

    pub(crate) fn cx(self) -> &'m Context {
        &self.module.cx
    }

    /// Names the instruction as a site.
    pub(crate) fn place(self) -> (GlobalId, InstId) {
        (self.function, self.id)
    }

    pub(crate) fn block(self) -> BlockId {
        self.body.block_of(self.id).expect("the instruction is placed")
    }

    pub(crate) fn type_of(self, value: Value) -> TypeId {
        self.body.type_of(self.cx(), value)
    }

    pub(crate) fn fixed_operands(self) -> impl Iterator<Item = Value> {
        let operands = self.inst.operands.iter().enumerate();
        operands.filter(move |&(index, _)| is_fixed_operand(self, index)).map(|(_, &value)| value)
    }
}

pub(crate) fn defined_functions(module: &Module) -> Vec<GlobalId> {
    module.bodies().map(|(id, _)| id).collect()
}

/// How often each global is named; those that never are have no entry.
pub(crate) fn use_counts(module: &Module) -> FxHashMap<GlobalId, usize> {
    let mut counts = FxHashMap::default();
    for named in module.globals().flat_map(|(_, global)| global.mentions(&module.cx)) {
        *counts.entry(named).or_default() += 1;
    }
    counts
}

/// `roots`, and the globals that they name directly or through others.
pub(crate) fn reachable_globals(
    module: &Module,
    roots: impl IntoIterator<Item = GlobalId>,
) -> FxHashSet<GlobalId> {
    let (mut open, mut reached) = (Vec::from_iter(roots), FxHashSet::default());
    while let Some(id) = open.pop() {
        if reached.insert(id)
            && let Some(global) = module.get(id)
        {
            open.extend(global.mentions(&module.cx));
        }
    }
    reached
}

/// Puts, in the place of each instruction, what `rewrite` answers for it.
pub(crate) fn rewrite_insts(module: &mut Module, mut rewrite: impl FnMut(At) -> Option<Inst>) {
    let changes: Vec<_> =
        At::each(module).filter_map(|at| Some((at.place(), rewrite(at)?))).collect();
    for ((function, id), inst) in changes {
        module.body_mut(function)[id] = inst;
    }
}

/// Makes `edit` on each instruction that `choose` accepts.
pub(crate) fn edit_insts(
    module: &mut Module,
    mut choose: impl FnMut(At) -> bool,
    edit: impl Fn(&mut Inst),
) {
    rewrite_insts(module, |at| {
        let mut inst = choose(at).then(|| at.inst.clone())?;
        edit(&mut inst);
        Some(inst)
    });
}

/// Makes `edit` on each global that `choose` accepts.
pub(crate) fn edit_globals(
    module: &mut Module,
    mut choose: impl FnMut(GlobalId, &Global) -> bool,
    edit: impl Fn(&mut Global),
) {
    for id in module.global_ids() {
        if choose(id, &module[id]) {
            edit(&mut module[id]);
        }
    }
}

/// Removes each instruction for which `replacement` answers, and gives its uses that value.
/// Later instructions are asked first.
pub(crate) fn replace_insts(module: &mut Module, mut replacement: impl FnMut(At) -> Option<Value>) {
    for function in defined_functions(module) {
        let replaced: Vec<_> = At::each_in(module, function)
            .rev()
            .filter_map(|at| Some((at.id, replacement(at)?)))
            .collect();
        if !replaced.is_empty() {
            substitute(module.body_mut(function), replaced);
        }
    }
}

/// Removes instructions in favour of values, which may be on their way out themselves. Of those
/// that would replace each other in a circle, one stays.
pub(crate) fn substitute(body: &mut Body, replaced: impl IntoIterator<Item = (InstId, Value)>) {
    fn resolve(map: &mut FxHashMap<Value, Value>, start: Value) -> Value {
        let end = std::iter::successors(Some(start), |value| map.get(value).copied()).last();
        let (mut value, end) = (start, end.unwrap_or(start));
        while let Some(next) = map.get_mut(&value) {
            value = std::mem::replace(next, end);
        }
        end
    }
    let mut map = FxHashMap::default();
    for (inst, value) in replaced {
        let value = resolve(&mut map, value);
        if value != inst.into() {
            map.insert(inst.into(), value);
        }
    }
    body.retain_insts(|id, _| !map.contains_key(&id.into()));
    body.map_values(|value| resolve(&mut map, value));
}

/// A return of the stand-in for the result of `function`.
pub(crate) fn early_return(module: &Module, function: GlobalId) -> Inst {
    Inst::ret(stand_in(&module.cx, module.cx.signature(module.function(function).ty).ret))
}

/// Appends parameters to functions, and returns them in the same order.
pub(crate) fn add_params(module: &mut Module, added: &[(GlobalId, TypeId)]) -> Vec<Value> {
    let (mut changes, mut params) = (Vec::new(), Vec::new());
    for run in added.chunk_by(|a, b| a.0 == b.0) {
        let mut change = SignatureChange::identity(module, run[0].0);
        for &(_, ty) in run {
            params.push(ParamId::from_u32(change.params.len() as u32));
            change.params.push(NewParam::Added(ty));
        }
        changes.push(change);
    }
    change_with_stand_ins(module, &changes);
    for (&(function, ty), &param) in added.iter().zip(&params) {
        module.body_mut(function)[param].name =
            Some(module.cx.symbol(names::of_param(&module.cx, ty)));
    }
    params.into_iter().map(Value::from).collect()
}

pub(crate) fn change_with_stand_ins(module: &mut Module, changes: &[SignatureChange]) {
    if !changes.is_empty() {
        change_signatures(module, changes, &mut StandIns::default());
    }
}

/// Fills the gaps of a signature change with stand-ins.
#[derive(Default)]
pub(crate) struct StandIns {
    /// Better values for some of the dropped parameters.
    pub(crate) params: FxHashMap<(GlobalId, ParamId), Value>,
}

fn passable_stand_in(cx: &Context, ty: TypeId) -> Value {
    stand_in(cx, ty).unwrap_or_else(|| cx.poison(ty).into())
}

impl Repair for StandIns {
    fn argument(
        &mut self,
        at: &mut Builder,
        _: GlobalId,
        _: ParamId,
        ty: TypeId,
        _: &[Value],
    ) -> Value {
        passable_stand_in(at.cx, ty)
    }

    fn dropped_param(
        &mut self,
        at: &mut Builder,
        function: GlobalId,
        old: ParamId,
        ty: TypeId,
    ) -> Value {
        self.params.get(&(function, old)).copied().unwrap_or_else(|| passable_stand_in(at.cx, ty))
    }

    fn returned(&mut self, at: &mut Builder, _: GlobalId, _: InstId, ty: TypeId) -> Value {
        passable_stand_in(at.cx, ty)
    }

    fn lost_result(&mut self, cx: &Context, _: GlobalId, ty: TypeId) -> Value {
        passable_stand_in(cx, ty)
    }
}
