//! Turns a function into register code.
//!
//! Lowering never fails: what the interpreter does not support stops a run only if it is reached.

mod calls;
mod code;
mod contract;
mod glance;
mod select;
mod slots;

pub(crate) use code::{
    Barrier, CallTarget, Code, Comparison, Edge, EdgeIndex, Fork, Operands, Reg, Site, Step,
    SwitchTable, Transfer, WordFlags,
};
pub(crate) use contract::{Contract, Duties, Slot, Usage};
use cranelift_entity::EntityRef;
pub(crate) use glance::Glance;
use irvet_ir::{
    AttrKind, AttrPosition, BlockId, Body, GlobalId, Inst, InstId, Module, Op, TypeId, Value,
};
use select::Steps;
use smallvec::{SmallVec, smallvec};

use crate::{Program, region};

pub(crate) fn function(program: &Program, function: GlobalId) -> Code {
    let module = program.module;
    let body = module.body(function);
    let attrs = &module.cx[module.function(function).attrs.get(AttrPosition::Function)];
    let flushes = |key| {
        let mode = attrs.string(&module.cx, key);
        mode.is_some_and(|mode| module.cx[mode].split(|&c| c == b',').any(|part| part != b"ieee"))
    };
    let inst_count = body.inst_count();
    let code = Code {
        function,
        steps: Vec::with_capacity(inst_count + 1),
        insts: Vec::with_capacity(inst_count),
        window: 0,
        param_registers: SmallVec::new(),
        inst_registers: vec![0; body.inst_id_bound()],
        constants: Default::default(),
        edges: Vec::with_capacity(2 * body.blocks().len() - 2),
        first_edges: vec![0; body.block_id_bound()],
        glances: Vec::new(),
        alias_lists: Vec::new(),
        frameless: Default::default(),
        switches: Vec::new(),
        sites: Vec::new(),
        scoped_allocas: Vec::new(),
        entry_cost: body[body.entry()].insts().len() as u32,
        is_null_valid: attrs.has(AttrKind::NullPointerIsValid),
        flushes_subnormals: attrs.has(AttrKind::String)
            && (flushes("denormal-fp-math") || flushes("denormal-fp-math-f32")),
    };
    Lowering { program, module, body, code, private_slots: Vec::new() }.run()
}

/// The address that `blockaddress` gives. It is unique within its function, and all but always
/// within the module.
pub(crate) fn label_address(function: GlobalId, block: BlockId) -> u64 {
    region::LABELS + ((function.index() % 2039) << 16) as u64 + block.index() as u64
}

struct Lowering<'a> {
    program: &'a Program<'a>,
    module: &'a Module,
    body: &'a Body,
    code: Code,
    /// For each instruction, whether it is an `alloca` that lives in its register. May be empty.
    private_slots: Vec<bool>,
}

impl Lowering<'_> {
    fn run(mut self) -> Code {
        let (module, body) = (self.module, self.body);
        for param in body.params() {
            let register = self.reserve(body[param].ty);
            self.code.param_registers.push(register);
        }
        for (id, inst) in body.insts() {
            self.code.inst_registers[id.index()] = self.reserve(inst.ty);
        }
        if self.is_standalone() {
            self.find_private_slots();
        }
        let mut starts = vec![u32::MAX; body.block_id_bound()];
        for &block in body.blocks() {
            starts[block.index()] = self.code.steps.len() as u32;
            // Edges set the phis. Only fast-math flags leave anything to do in the block.
            let has_step = |id: &&InstId| match body[**id].op {
                Op::Phi => !body[**id].flags.is_empty(),
                Op::Call(_) => !crate::objc::is_marker(module, &body[**id]),
                _ => true,
            };
            for &id in body[block].insts().iter().filter(has_step) {
                let first_edge = self.code.edges.len() as EdgeIndex;
                self.code.first_edges[block.index()] = first_edge;
                for to in body[id].successors() {
                    self.add_edge(block, to, starts[to.index()] != u32::MAX);
                }
                if !self.lower_slot_use(id) {
                    self.steps(id, first_edge).into_iter().for_each(|step| self.emit(id, step));
                }
            }
        }
        self.code.steps.push(Step::General);
        self.code.link(&starts);
        self.code.scoped_allocas.sort_unstable();
        for (step, id) in self.code.steps.iter_mut().zip(&self.code.insts) {
            if let Step::Alloca { is_scoped, .. } = step {
                *is_scoped = self.code.scoped_allocas.binary_search(id).is_ok();
            }
        }
        assert!(self.code.is_self_contained());
        self.code
    }

    fn emit(&mut self, id: InstId, step: Step) {
        // A comparison takes the branch on it itself.
        if let Step::Branch { condition, fork } = step
            && let Some(Step::Equal(test) | Step::Below(test) | Step::Less(test)) =
                self.code.steps.last_mut()
            && test.dst == condition
        {
            test.fork = fork;
        }
        self.code.steps.push(step);
        self.code.insts.push(id);
    }

    /// Zero for an unsupported type, whose values no run can make.
    fn cells(&self, ty: TypeId) -> u32 {
        self.program.cell_count(ty).unwrap_or(0) as u32
    }

    fn type_of(&self, value: Value) -> TypeId {
        self.body.type_of(&self.module.cx, value)
    }

    fn reserve(&mut self, ty: TypeId) -> Reg {
        let first = self.code.window as Reg;
        self.code.window += self.cells(ty) as usize;
        first
    }

    fn register(&mut self, value: Value) -> Reg {
        let Value::Const(constant) = value else { return self.code.register(value) };
        if let Some(&register) = self.code.constants.get(&constant) {
            return register;
        }
        let register = self.reserve(self.module.cx[constant].ty);
        self.code.constants.insert(constant, register);
        register
    }

    fn add_edge(&mut self, from: BlockId, to: BlockId, is_backward: bool) {
        let (body, mut moves) = (self.body, Vec::new());
        let phis = body.phis(to);
        let mut reads_a_phi = false;
        for &phi in phis {
            let Some((value, _)) = body[phi].incoming().find(|&(_, block)| block == from) else {
                continue;
            };
            let is_sibling = |inst| body.block_of(inst) == Some(to) && body[inst].op == Op::Phi;
            reads_a_phi |= value.as_inst().is_some_and(|inst| inst != phi && is_sibling(inst));
            let (dst, src) = (self.code.register(phi.into()), self.register(value));
            let cells = 0..self.cells(body[phi].ty);
            moves.extend(cells.map(|cell| (dst + cell, src + cell)));
        }
        // Phis take their values all at once, so one that reads another goes through a spare cell.
        if reads_a_phi {
            for index in 0..moves.len() {
                let spare = self.reserve(TypeId::I64);
                let dst = std::mem::replace(&mut moves[index].0, spare);
                moves.push((dst, spare));
            }
        }
        self.code.edges.push(Edge {
            pc: 0,
            cost: body[to].insts().len() as u32,
            moves: moves.into(),
            block: to,
            is_backward,
            taken: false.into(),
        });
    }

    fn steps(&mut self, id: InstId, first_edge: EdgeIndex) -> Steps {
        let inst = &self.body[id];
        if let Op::Call(call) | Op::Invoke(call) = &inst.op {
            return self.call_steps(id, call, first_edge);
        }
        let registers: SmallVec<[Reg; 4]> =
            inst.operands.iter().map(|&v| self.register(v)).collect();
        let step = match (&inst.op, &registers[..]) {
            _ if inst.unknown_flags.is_some() => Step::General,
            (Op::Ret, []) => Step::Return { value: 0, cells: 0 },
            (Op::Ret, &[value]) => {
                Step::Return { value, cells: self.cells(self.type_of(inst.operands[0])) }
            }
            (Op::Br, [_]) => Step::Jump { edge: first_edge, pc: 0 },
            (Op::Br, &[condition, ..]) => {
                Step::Branch { condition, fork: Fork { first: first_edge, ..Fork::NONE } }
            }
            (Op::Switch | Op::IndirectBr, &[value, ..]) => self.switch(inst, value, first_edge),
            _ => {
                return self.select_steps(id, inst, &registers).unwrap_or(smallvec![Step::General]);
            }
        };
        smallvec![step]
    }

    fn switch(&mut self, inst: &Inst, value: Reg, first_edge: EdgeIndex) -> Step {
        if self.cells(self.type_of(inst.operands[0])) != 1 {
            return Step::General;
        }
        let number = |value: Value| self.module.cx[value.as_const()?].as_int()?.to_u64();
        let default = (inst.op == Op::Switch).then_some(first_edge);
        let mut cases: Vec<(u64, EdgeIndex)> = match default {
            Some(_) => {
                inst.cases().filter_map(|(case, _)| number(case)).zip(first_edge + 1..).collect()
            }
            None => inst
                .successors()
                .map(|block| label_address(self.code.function, block))
                .zip(first_edge..)
                .collect(),
        };
        cases.sort_unstable();
        self.code.switches.push(SwitchTable { cases, default });
        Step::Switch { value, table: self.code.switches.len() as u32 - 1 }
    }
}
