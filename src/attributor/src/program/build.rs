//! Making a [`Program`]: its functions, who calls them, and what may be learnt from each.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use irvet_analysis::allocation::allows_builtins;
use irvet_analysis::{Components, Flow, Local};
use irvet_ir::{
    AttrKind, AttrPosition, ConstKind, GlobalId, Intrinsic, Module, Op, TailKind, Value,
};

use super::operands::Operands;
use super::{FuncId, Function, Objects, Place, Program, Site, Traits};
use crate::{Feature, Options};

impl<'m> Program<'m> {
    pub(crate) fn new(module: &'m Module, options: &Options) -> Self {
        let mut program = Self {
            module,
            functions: PrimaryMap::new(),
            bottom_up: Vec::new(),
            objects: Objects::default(),
            by_global: SecondaryMap::with_capacity(module.global_id_bound()),
            positions: PrimaryMap::with_capacity(2 * module.inst_count() + 16),
            blocks: PrimaryMap::new(),
        };
        let mut operands = Operands::new(module);
        for (global, _) in module.bodies() {
            let mut function = program.start_function(global);
            operands.number(&mut function, &mut program.positions);
            program.by_global[global] = function.id.into();
            program.functions.push(function);
        }
        let callees = program.link_calls(&operands);
        let order =
            Components::new(callees.len(), |caller| callees[caller].iter().map(|to| to.index()));
        program.bottom_up = order.postorder().map(FuncId::new).collect();
        if !options.allows(Feature::DeadFunctions) {
            program.open_unused_functions(&callees);
        }
        program.objects = Objects::find(&mut program, operands);
        program
    }

    fn start_function(&mut self, global: GlobalId) -> Function<'m> {
        let (module, id) = (self.module, self.functions.next_key());
        let (flow, definition) = (Flow::new(module, global), module.function(global));
        let base = self.positions.push((Place::Return(id), module.cx.signature(definition.ty).ret));
        for value in (0..flow.local_count()).map(|local| flow.value(Local::new(local))) {
            let place = match value {
                Value::Param(param) => Place::Param(id, param),
                _ => Place::Inst(Site { function: id, inst: value.as_inst().expect("a local") }),
            };
            self.positions.push((place, flow.type_of(value)));
        }
        let first_block = self.blocks.next_key();
        for _ in 0..flow.body.block_id_bound() {
            self.blocks.push(id);
        }

        let attrs = &module.cx[definition.attrs.get(AttrPosition::Function)];
        // The code of a naked function is its assembly, and a coroutine is yet to be split.
        let is_opaque = [AttrKind::Naked, AttrKind::OptNone, AttrKind::PresplitCoroutine]
            .into_iter()
            .any(|kind| attrs.has(kind));
        let mut function = Function {
            id,
            flow,
            definition,
            attrs,
            base,
            first_block,
            operands: Vec::new(),
            operand_starts: Vec::new(),
            effects: Vec::new(),
            calls: Vec::new(),
            rets: Vec::new(),
            allocas: Vec::new(),
            callers: Vec::new(),
            is_exact: module[global].linkage.is_exact() && !is_opaque,
            is_open: !module[global].linkage.is_local() || module[global].comdat.is_some(),
            is_annotatable: !is_opaque,
            is_editable: false,
            traits: Traits::default(),
        };
        function.list_instructions();
        function.is_editable = !is_opaque && !function.traits.has_funclets;
        // Its parameters would stay, while the values that come from them became constants.
        function.is_open |= !function.is_editable;
        function
    }

    /// Fills in each function's callers, and returns each one's callees.
    fn link_calls(&mut self, operands: &Operands) -> Vec<Vec<FuncId>> {
        let mut callees = vec![Vec::new(); self.functions.len()];
        for caller in self.functions.keys() {
            for index in 0..self[caller].calls.len() {
                let site = self[caller].site(self[caller].calls[index]);
                let named = self.module.as_global(self.inst(site).operands[0]);
                let Some(callee) = named.and_then(|global| self.function_of(global)) else {
                    continue;
                };
                let is_plain = self.call(site).target.is_some() && self[caller].is_editable;
                let function = &mut self.functions[callee];
                if is_plain {
                    function.callers.push(site);
                } else {
                    function.is_open = true;
                }
                callees[caller.index()].push(callee);
            }
        }
        for &constant in operands.mentions() {
            let constant = &self.module.cx[constant];
            if let Some(id) = constant.named_global().and_then(|global| self.function_of(global)) {
                match constant.kind {
                    ConstKind::BlockAddress(..) => {
                        self.functions[id].traits.has_block_address = true
                    }
                    _ => self.functions[id].is_open = true,
                }
            }
        }
        callees
    }

    /// Anything is true of a function that is never called. If such a function is to stay, it is
    /// more useful to say what holds for any caller.
    fn open_unused_functions(&mut self, callees: &[Vec<FuncId>]) {
        let mut is_used = vec![false; callees.len()];
        let open = self.functions.values().filter(|function| function.is_open);
        let roots: Vec<FuncId> =
            open.map(|function| function.id).chain(self.bottom_up.iter().rev().copied()).collect();
        for root in roots {
            self.functions[root].is_open |= !is_used[root.index()];
            let mut pending = vec![root];
            while let Some(function) = pending.pop() {
                if !std::mem::replace(&mut is_used[function.index()], true) {
                    pending.extend(&callees[function.index()]);
                }
            }
        }
    }
}

impl Function<'_> {
    fn list_instructions(&mut self) {
        let (module, traits) = (self.flow.module, &mut self.traits);
        traits.allows_builtins = allows_builtins(module, self.definition);
        for id in self.flow.insts() {
            let inst = &self.flow.body[id];
            match inst.op {
                Op::Ret => self.rets.push(id),
                Op::Alloca { .. } => self.allocas.push(id),
                Op::Load(_) | Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => {
                    self.effects.push(id);
                }
                Op::Fence(_) | Op::VaArg | Op::Resume => self.effects.push(id),
                Op::CatchSwitch { .. }
                | Op::CatchPad
                | Op::CatchRet
                | Op::CleanupPad
                | Op::CleanupRet => {
                    traits.has_funclets = true;
                    self.effects.push(id);
                }
                _ => {
                    let Some(call) = module.call_site(inst) else { continue };
                    traits.makes_must_tail_call |= call.call.tail == Some(TailKind::MustTail);
                    traits.calls_returns_twice |=
                        call.has_attr(AttrPosition::Function, AttrKind::ReturnsTwice);
                    traits.restores_stack |= call.intrinsic() == Some(Intrinsic::StackRestore);
                    self.calls.push(id);
                    self.effects.push(id);
                }
            }
        }
    }
}
