//! Walks and edits that several reductions share.
//!
//! Each walk first reads and then writes, so that a function with no chosen site stays shared with
//! the best module.

use irvet_ir::{BlockId, Body, Context, Global, GlobalId, Inst, InstId, Module, TypeId, Value};
use rustc_hash::FxHashMap;

use crate::rules::is_fixed_operand;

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
