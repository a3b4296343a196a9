//! Making a [`Program`]: its functions, their positions, and who calls them.

use cranelift_entity::{EntityRef, PrimaryMap};
use irvet_analysis::Components;
use irvet_ir::{AttrKind, AttrPosition, Buckets, ConstKind, GlobalId, Module, Threads};

use super::operands::{self, Numbering};
use super::{FuncId, Function, FunctionIds, Objects, Program};
use crate::{Feature, Options};

/// How many functions are prepared at a time, which bounds the memory that their parts take.
const BATCH: usize = 128;

impl<'m> Program<'m> {
    pub(crate) fn new(module: &'m Module, options: &Options) -> Self {
        let globals: Vec<GlobalId> = module.bodies().map(|(global, _)| global).collect();
        let size: usize = module.bodies().map(|(_, body)| body.inst_id_bound()).sum();
        let mut by_global = FunctionIds::with_capacity(module.global_id_bound());
        for (index, &global) in globals.iter().enumerate() {
            by_global[global] = FuncId::new(index).into();
        }
        let mut program = Self {
            module,
            functions: PrimaryMap::with_capacity(globals.len()),
            bottom_up: Vec::new(),
            objects: Objects::default(),
            threads: Threads::for_module(module),
            has_valid_null: module.functions().any(|(_, function)| {
                function.attrs.has(&module.cx, AttrPosition::Function, AttrKind::NullPointerIsValid)
            }),
            has_indirect_writable: false,
            by_global,
            positions: PrimaryMap::with_capacity(2 * size + 16),
            blocks: PrimaryMap::new(),
        };
        let mut uses = operands::GlobalUses::of_headers(module);
        // Each batch is added while the next is prepared.
        let (threads, ids) = (program.threads, program.by_global.clone());
        let prepare = |&global: &GlobalId| {
            let mut function = Function::new(module, global, &ids);
            let numbering = operands::number(&mut function);
            (function, numbering)
        };
        let mut prepared = Vec::new();
        for batch in globals.chunks(BATCH).chain([&[][..]]) {
            let add = || {
                for (function, numbering) in prepared {
                    uses.append(program.add_function(function, numbering));
                }
            };
            ((), prepared) = threads.join(add, || threads.map(batch, prepare));
        }
        program.link_calls(&uses);
        program.has_indirect_writable = program.functions.values().any(|function| {
            let calls = function.indirect_calls.iter().map(|&it| program.call(function.site(it)));
            let mut sets = calls.flat_map(|site| site.call.attrs.iter());
            sets.any(|(_, set)| module.cx[set].has(AttrKind::Writable))
        });
        let calls = program.functions.values().flat_map(|function| &function.calls);
        let edges: Vec<_> = calls
            .filter_map(|call| Some((call.site.function.index(), call.named?.index())))
            .collect();
        let callees = Buckets::new(globals.len(), &edges);
        let order = Components::new(globals.len(), |caller| callees.get(caller).iter().copied());
        program.bottom_up = order.postorder().map(FuncId::new).collect();
        if !options.allows(Feature::DeadFunctions) {
            program.open_unused_functions(&callees);
        }
        program.objects = Objects::find(&mut program, uses);
        program
    }

    fn add_function(
        &mut self,
        mut function: Function<'m>,
        numbering: Numbering,
    ) -> operands::GlobalUses {
        function.base = self.positions.next_key();
        function.first_block = self.blocks.next_key();
        self.positions
            .extend(numbering.positions.values().map(|entry| entry.moved_to(function.base)));
        self.blocks.extend(std::iter::repeat_n(function.id, function.flow.body.block_id_bound()));
        self.functions.push(function);
        numbering.uses
    }

    fn link_calls(&mut self, uses: &operands::GlobalUses) {
        for caller in self.functions.keys() {
            for index in 0..self[caller].calls.len() {
                let call = &self[caller].calls[index];
                let (site, Some(callee)) = (call.site, call.named) else { continue };
                if call.described.target.is_some() && self[caller].is_editable {
                    let is_rigid = call.has_bundles
                        || self[caller].traits.makes_must_tail_call
                            && call.described.call.is_must_tail();
                    self.functions[callee].traits.is_called_rigidly |= is_rigid;
                    self.functions[callee].callers.push(site);
                } else {
                    self.functions[callee].is_open = true;
                }
            }
        }
        for &constant in &uses.mentions {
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
        for callback in &uses.callbacks {
            let id = callback.function(self).expect("only a body is called back");
            let function = &mut self.functions[id];
            if !std::mem::replace(&mut function.is_open, true) || !function.callbacks.is_empty() {
                function.callbacks.push(callback.clone());
            }
        }
    }

    /// Anything is true of a function that is never called. If such a function is to stay, it is
    /// more useful to say what holds for any caller.
    fn open_unused_functions(&mut self, callees: &Buckets<usize>) {
        let mut is_used = vec![false; self.functions.len()];
        let open = self.functions.values().filter(|function| function.is_open);
        let roots: Vec<FuncId> =
            open.map(|function| function.id).chain(self.bottom_up.iter().rev().copied()).collect();
        let mut pending = Vec::new();
        for root in roots {
            self.functions[root].is_open |= !is_used[root.index()];
            pending.push(root.index());
            while let Some(function) = pending.pop() {
                if !std::mem::replace(&mut is_used[function], true) {
                    pending.extend(callees.get(function));
                }
            }
        }
    }
}
