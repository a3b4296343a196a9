//! Turns a function into register code.
//!
//! Lowering never fails: what the interpreter does not support stops a run only if it is reached.

mod code;
mod contract;
mod select;

pub(crate) use code::{
    CallTarget, Code, Edge, EdgeIndex, Operands, Reg, Site, Step, SwitchTable, Transfer, WordFlags,
};
pub(crate) use contract::{Contract, Duties, Slot};
use cranelift_entity::EntityRef;
use irvet_ir::{
    AttrKind, AttrPosition, BlockId, Body, Call, Flags, GlobalId, Inst, InstId, Intrinsic, MdKind,
    Module, Op, TailKind, TypeId, Value,
};
use smallvec::SmallVec;

use crate::checks::alias::AliasLists;
use crate::{Program, Stop, region};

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
        steps: Vec::with_capacity(inst_count),
        insts: Vec::with_capacity(inst_count),
        window: 0,
        param_registers: SmallVec::new(),
        inst_registers: vec![0; body.inst_id_bound()],
        constants: Default::default(),
        edges: Vec::with_capacity(2 * body.blocks().len() - 2),
        first_edges: vec![0; body.block_id_bound()],
        moves: Vec::new(),
        switches: Vec::new(),
        sites: Vec::new(),
        scoped_allocas: Vec::new(),
        entry_cost: body[body.entry()].insts().len() as u32,
        is_null_valid: attrs.has(AttrKind::NullPointerIsValid),
        flushes_subnormals: attrs.has(AttrKind::String)
            && (flushes("denormal-fp-math") || flushes("denormal-fp-math-f32")),
    };
    Lowering { program, module, body, code }.run()
}

/// The address that `blockaddress` gives. It is unique within its function.
pub(crate) fn label_address(block: BlockId) -> u64 {
    region::LABELS + block.index() as u64
}

struct Lowering<'a> {
    program: &'a Program<'a>,
    module: &'a Module,
    body: &'a Body,
    code: Code,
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
                let step = self.step(id, first_edge);
                self.code.steps.push(step);
                self.code.insts.push(id);
            }
        }
        for edge in &mut self.code.edges {
            edge.pc = starts[edge.block.index()];
        }
        self.code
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
        let (body, start) = (self.body, self.code.moves.len());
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
            self.code.moves.extend(cells.map(|cell| (dst + cell, src + cell)));
        }
        // Phis take their values all at once, so one that reads another goes through a spare cell.
        if reads_a_phi {
            for index in start..self.code.moves.len() {
                let spare = self.reserve(TypeId::I64);
                let dst = std::mem::replace(&mut self.code.moves[index].0, spare);
                self.code.moves.push((dst, spare));
            }
        }
        self.code.edges.push(Edge {
            pc: 0,
            cost: body[to].insts().len() as u32,
            moves: start as u32..self.code.moves.len() as u32,
            block: to,
            is_backward,
            taken: false.into(),
        });
    }

    fn step(&mut self, id: InstId, first_edge: EdgeIndex) -> Step {
        let inst = &self.body[id];
        if let Op::Call(call) | Op::Invoke(call) = &inst.op {
            let site = self.site(id, inst, call, first_edge);
            self.code.sites.push(site);
            return Step::Call(self.code.sites.len() as u32 - 1);
        }
        let registers: SmallVec<[Reg; 4]> =
            inst.operands.iter().map(|&v| self.register(v)).collect();
        match (&inst.op, &registers[..]) {
            _ if inst.unknown_flags.is_some() => Step::General,
            (Op::Ret, []) => Step::Return { value: 0, cells: 0 },
            (Op::Ret, &[value]) => {
                Step::Return { value, cells: self.cells(self.type_of(inst.operands[0])) }
            }
            (Op::Br, [_]) => Step::Jump(first_edge),
            (Op::Br, &[condition, ..]) => Step::Branch { condition, first: first_edge },
            (Op::Switch | Op::IndirectBr, &[value, ..]) => self.switch(inst, value, first_edge),
            _ => self.select_step(id, inst, &registers).unwrap_or(Step::General),
        }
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
            None => inst.successors().map(label_address).zip(first_edge..).collect(),
        };
        cases.sort_unstable();
        self.code.switches.push(SwitchTable { cases, default });
        Step::Switch { value, table: self.code.switches.len() as u32 - 1 }
    }

    fn site(
        &mut self,
        id: InstId,
        inst: &Inst,
        call: &Call,
        first_edge: EdgeIndex,
    ) -> Result<Site, Stop> {
        let module = self.module;
        let site = module.call_site(inst).expect("the instruction is a call");
        if site.is_inline_asm() {
            return Err(Stop::unsupported("inline assembly"));
        }
        if let (Some(flags), true) = (inst.unknown_flags, self.program.role.is_source()) {
            return Err(Stop::unsupported(format!("flag {}", &module.cx[flags])));
        }
        let intrinsic = site.intrinsic();
        if intrinsic == Some(Intrinsic::LifetimeStart) {
            self.code.scoped_allocas.extend(inst.args().last().and_then(|slot| slot.as_inst()));
        }
        let target = match site.target {
            Some((callee, _)) => CallTarget::Direct(callee),
            None => CallTarget::Indirect(self.register(inst.operands[0])),
        };
        let mut args = SmallVec::new();
        let mut types: SmallVec<[TypeId; 8]> = SmallVec::new();
        for &arg in inst.args() {
            let (ty, first) = (self.type_of(arg), self.register(arg));
            args.extend(first..first + self.program.cell_count(ty)? as Reg);
            types.push(ty);
        }
        for &operand in inst.bundles().flat_map(|(_, operands)| operands) {
            self.register(operand);
        }
        let is_annotated = inst.flags.intersects(Flags::FAST)
            || crate::attached_call(module, inst).is_some()
            || inst.metadata.iter().any(|(kind, _)| kind == MdKind::Range);
        let has = |kind| site.has_attr(AttrPosition::Function, kind);
        Ok(Site {
            target,
            args,
            result: self.code.register(id.into()),
            contract: Contract::of_site(self.program, self.code.function, id, &site, &types)?,
            edges: matches!(inst.op, Op::Invoke(_)).then_some(first_edge),
            is_tail: matches!(call.tail, Some(TailKind::Tail | TailKind::MustTail)),
            is_nobuiltin: has(AttrKind::NoBuiltin) && !has(AttrKind::Builtin),
            is_annotated,
            alias_lists: AliasLists::of(self.code.function, id, inst),
        })
    }
}
