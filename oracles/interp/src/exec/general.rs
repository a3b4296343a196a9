//! The general interpreter: takes any instruction on any values, straight from the IR.

use cranelift_entity::EntityRef;
use irvet_ir::{Inst, InstId, Op, TypeId, Value};
use smallvec::SmallVec;

use super::call::Exit;
use super::{Typed, is_scalable};
use crate::lower::{Code, EdgeIndex, label_address};
use crate::value::Lane;
use crate::{
    Cell, Cells, Fault, FaultKind, Limit, Liveness, Location, Machine, NewObject, ObjectId,
    ObjectKind, Role, Stop, Taint, region,
};

impl<'p> Machine<'p> {
    pub(crate) fn operand(&self, code: &Code, base: usize, value: Value) -> Result<Typed, Stop> {
        let ty = self.module.body(code.function).type_of(&self.module.cx, value);
        let count = if ty == TypeId::LABEL { 0 } else { self.program.cell_count(ty)? };
        let cells = &self.registers[base + code.register(value) as usize..][..count];
        Ok(Typed { ty, cells: Cells::from_slice(cells) })
    }

    #[inline(never)]
    pub(crate) fn run_general(
        &mut self,
        code: &'p Code,
        base: usize,
        id: InstId,
    ) -> Result<(), Stop> {
        let body = self.module.body(code.function);
        let (inst, at) = (&body[id], Location { function: code.function, inst: id });
        if let (Some(flags), true) = (inst.unknown_flags, self.role.is_source()) {
            return Err(Stop::unsupported(format!("flag {}", &self.module.cx[flags])));
        }
        if let Some(&site) = inst.op.call().and_then(|_| code.frameless.get(&id)) {
            return self.call_after_all(&code.sites[site as usize], base);
        } else if inst.op.is_terminator() {
            let block = body.block_of(id).expect("the instruction is placed");
            return self.terminate(inst, code.first_edges[block.index()]);
        }
        let own = [id.into()];
        let mut operands: SmallVec<[Typed; 3]> = SmallVec::new();
        for &value in if inst.op == Op::Phi { &own } else { &inst.operands[..] } {
            operands.push(self.operand(code, base, value)?);
        }
        let mut result = match (&inst.op, &operands[..]) {
            (&Op::Alloca { ty, align }, count) => {
                let object = self.alloca(ty, count.first(), align.bytes())?;
                if code.scoped_allocas.binary_search(&id).is_ok() {
                    self.set_liveness(object, Liveness::Dormant);
                }
                Cells::from_slice(&[self.memory.start_of(object)])
            }
            (&Op::Load(access), [pointer]) => self.load_inst(at, access, pointer)?,
            (&Op::Store(access), [value, pointer]) => {
                self.store_inst(at, access, value, pointer)?
            }
            (&Op::CmpXchg { access, failure }, [pointer, expected, new]) => {
                self.compare_exchange(at, access, failure, pointer, [expected, new])?
            }
            (&Op::AtomicRmw(op, access), [pointer, value]) => {
                self.modify(at, op, access, pointer, value)?
            }
            (&Op::Fence(atomicity), _) => self.order(atomicity, None).map(|()| Cells::new())?,
            (Op::VaArg, [list]) => self.va_arg(list.cells[0], inst.ty)?,
            (Op::LandingPad, _) if self.role == Role::Standalone => {
                let Some(value) = self.enter_landing_pad(inst)? else {
                    return self.leave(Exit::Unwind);
                };
                self.result = value;
                self.catch(inst.ty)?
            }
            (Op::LandingPad, _) => self.catch(inst.ty)?,
            (op, operands) => {
                let cells = self.compute(op, inst.flags, inst.ty, operands)?;
                if inst.metadata.is_empty() { cells } else { self.annotate(at, cells)? }
            }
        };
        self.blame_new_poison(&mut result);
        self.steps += result.len() as u64 / 4;
        self.registers[base + code.register(id.into()) as usize..][..result.len()]
            .copy_from_slice(&result);
        self.frame_mut().finish_instruction(code);
        Ok(())
    }

    pub(crate) fn blame_new_poison(&mut self, cells: &mut [Cell]) {
        for cell in cells.iter_mut().filter(|cell| cell.is_poison() && cell.taint.cause() == 0) {
            cell.taint = self.blame(cell.taint, None);
        }
    }

    fn terminate(&mut self, inst: &Inst, first_edge: EdgeIndex) -> Result<(), Stop> {
        let (code, base) = self.running();
        let first =
            inst.operands.first().map(|&value| self.operand(code, base, value)).transpose()?;
        let successor = match (&inst.op, first) {
            (Op::Unreachable, _) => return Err(FaultKind::Unreachable.into()),
            (Op::Ret | Op::Resume, value) => {
                self.result = value.map(|value| value.cells).unwrap_or_default();
                return self.leave(if inst.op == Op::Ret { Exit::Return } else { Exit::Unwind });
            }
            (Op::Br, _) if inst.operands.len() == 1 => 0,
            (Op::Br, Some(condition)) => {
                let condition = self.condition(&condition)?;
                usize::from(!self.settle(&condition, !condition.bits.is_zero()))
            }
            (Op::Switch, Some(value)) => {
                let (value, cx) = (self.condition(&value)?, &self.module.cx);
                let mut cases = inst.cases().filter_map(|(case, _)| cx[case.as_const()?].as_int());
                let taken = cases.position(|case| {
                    value.admits(case) && self.settle(&value, value.bits == *case)
                });
                taken.map_or(0, |index| index + 1)
            }
            (Op::IndirectBr, Some(address)) => {
                let address = self.condition(&address)?.bits.to_u64();
                let mut labels = inst.successors().map(|block| label_address(code.function, block));
                labels
                    .position(|label| Some(label) == address)
                    .ok_or(FaultKind::BadIndirectBranch)?
            }
            (op, _) => return Err(Stop::unsupported(format!("instruction {}", op.mnemonic()))),
        };
        self.take_edge(first_edge + successor as EdgeIndex)
    }

    /// Whether this role holds a value with `taint` to be poison or undef.
    #[inline]
    pub(crate) fn is_ill_defined(&self, taint: Taint) -> bool {
        if self.role.is_source() { taint.may_be_ill_defined() } else { taint.is_ill_defined() }
    }

    /// The cell of an address, size or the like, whose value the run cannot do without.
    #[inline]
    pub(crate) fn require_known(&self, cell: Cell, kind: FaultKind) -> Result<Cell, Stop> {
        if cell.is_known() {
            Ok(cell)
        } else if self.is_ill_defined(cell.taint) {
            Err(Fault::new(kind).because(cell.taint).into())
        } else if self.role.is_source() {
            Err(Stop::Undecided)
        } else {
            Ok(Cell::pointer(cell.bits, cell.origin))
        }
    }

    /// An integer operand of up to 64 bits that must be well defined.
    pub(crate) fn require_number(&mut self, cell: Cell) -> Result<u64, Stop> {
        let cell = self.reveal(cell, 64)?;
        Ok(self.require_known(cell, FaultKind::IllDefinedOperand)?.bits)
    }

    fn condition(&mut self, value: &Typed) -> Result<Lane, Stop> {
        let lane = self.lanes(value)?.swap_remove(0);
        if self.is_ill_defined(lane.taint) {
            return Err(Fault::new(FaultKind::BranchOnIllDefined).because(lane.taint).into());
        }
        Ok(lane)
    }

    /// Whether a test of `value` succeeds, given that it does for the bits at hand.
    pub(crate) fn settle(&mut self, value: &Lane, succeeds: bool) -> bool {
        if value.is_known() || !self.role.is_source() { succeeds } else { self.decide(succeeds) }
    }

    pub(crate) fn take_edge(&mut self, index: EdgeIndex) -> Result<(), Stop> {
        let (code, base) = self.running();
        let edge = &code.edges[index as usize];
        self.discover(&edge.taken);
        for &(dst, src) in &edge.moves {
            self.registers[base + dst as usize] = self.registers[base + src as usize];
        }
        self.steps += u64::from(edge.cost);
        if edge.is_backward && self.steps >= self.progress.checkpoint {
            self.checkpoint(Some(index))?;
        }
        self.frame_mut().pc = edge.pc;
        Ok(())
    }

    /// A source or target enters a landing pad whatever its clauses, as if one of them matched.
    fn catch(&mut self, ty: TypeId) -> Result<Cells, Stop> {
        let shape = self.program.shape(ty)?;
        let fits =
            |(cell, width): (&Cell, u32)| (cell.bits | cell.unknown).unbounded_shr(width) == 0;
        if shape.cells != self.result.len()
            || !self.result.iter().zip(shape.cell_widths()).all(fits)
        {
            return Err(Stop::unsupported("landing pad of another type than the exception"));
        }
        Ok(self.result.clone())
    }

    fn alloca(&mut self, ty: TypeId, count: Option<&Typed>, align: u64) -> Result<ObjectId, Stop> {
        if is_scalable(&self.module.cx, ty) {
            return Err(Stop::unsupported("scalable vectors"));
        }
        let count = count.map_or(Ok(1), |count| self.require_number(count.cells[0]))?;
        self.collect_if_due();
        self.push_stack_object(self.module.layout.alloc_size(ty).saturating_mul(count), align)
    }

    pub(crate) fn push_stack_object(&mut self, size: u64, align: u64) -> Result<ObjectId, Stop> {
        let top = self.memory.stack.last().map(|&top| &self.memory.objects[top]);
        let free = top.map_or(region::STACK, |top| top.base + top.size);
        let base = region::barely_aligned(free, align)
            + if self.choices.is_stack_shifted { align } else { 0 };
        if base.saturating_add(size) >= region::HEAP {
            return Err(Stop::Limit(Limit::Memory));
        }
        self.new_local(&NewObject::new(ObjectKind::Stack, size, align), base)
    }

    /// An object that the program itself allocates, now, and so at an address of its choice.
    pub(crate) fn new_local(&mut self, new: &NewObject, base: u64) -> Result<ObjectId, Stop> {
        self.charge(new.size)?;
        let (id, at) = (self.memory.allocate(new, base)?, self.location());
        let object = &mut self.memory.objects[id];
        (object.born, object.allocated_at) = (self.clock, at);
        object.choose_address(self.role, crate::Address::Chosen);
        // No promise of a call in progress concerns what that call allocates.
        if self.role == Role::Standalone {
            self.memory.origins[object.root].cleared = [self.context; 2];
        }
        Ok(id)
    }

    /// Ends the stack objects from the `first` on.
    #[inline]
    pub(crate) fn release_stack(&mut self, first: usize) {
        while self.memory.stack.len() > first {
            let id = self.memory.stack.pop().expect("the stack is not empty");
            self.memory.objects[id].freed_at = self.location();
            self.memory.kill(id);
        }
    }

    /// Starts or ends the lifetime of a stack object.
    pub(crate) fn set_liveness(&mut self, id: ObjectId, liveness: Liveness) {
        let at = self.location();
        let object = &mut self.memory.objects[id];
        let is_live = liveness == Liveness::Live;
        object
            .bytes
            .reset(if is_live { object.size as usize } else { 0 }, crate::memory::Shadow::UNDEF);
        (object.liveness, object.watch) = (liveness, None);
        object.freed_at = at.filter(|_| !is_live && at != object.allocated_at);
    }
}
