//! The hot loop: steps on known values and on accesses that are already cleared.

use irvet_ir::BinOp;

use crate::lower::{Code, EdgeIndex, Operands, Reg, Step, Transfer, WordFlags};
use crate::memory::{Memory, Shadow};
use crate::semantics::word;
use crate::value::sign_extend;
use crate::{Cell, Machine, ObjectId};

const READ: usize = 0;
const WRITE: usize = 1;

/// What the hot loop touches. A step that gives `None` has changed nothing.
struct Core<'a> {
    code: &'a Code,
    registers: &'a mut [Cell],
    memory: &'a mut Memory,
    context: u64,
    steps: u64,
    checkpoint: u64,
}

impl<'p> Machine<'p> {
    /// Runs the top frame up to a step that needs more than the hot loop, and gives its index.
    #[inline]
    pub(crate) fn run_specialized(&mut self, code: &'p Code, base: usize) -> usize {
        let mut pc = self.frame().pc as usize;
        let mut core = Core {
            code,
            registers: &mut self.registers[base..][..code.window],
            memory: &mut self.memory,
            context: self.context,
            steps: self.steps,
            checkpoint: self.progress.checkpoint,
        };
        while let Some(next) = core.step(pc) {
            pc = next;
        }
        self.steps = core.steps;
        self.frame_mut().pc = pc as u32;
        pc
    }
}

impl Core<'_> {
    /// Gives the index of the next step.
    #[inline(always)]
    fn step(&mut self, pc: usize) -> Option<usize> {
        match self.code.steps[pc] {
            Step::General | Step::Call(_) | Step::Return { .. } => return None,
            Step::Add(of) => self.binary(BinOp::Add, of),
            Step::Sub(of) => self.binary(BinOp::Sub, of),
            Step::Mul(of) => self.binary(BinOp::Mul, of),
            Step::And(of) => self.binary(BinOp::And, of),
            Step::Or(of) => self.binary(BinOp::Or, of),
            Step::Xor(of) => self.binary(BinOp::Xor, of),
            Step::Shl(of) => self.binary(BinOp::Shl, of),
            Step::LShr(of) => self.binary(BinOp::LShr, of),
            Step::AShr(of) => self.binary(BinOp::AShr, of),
            Step::Divide(op, of) => self.binary(op, of),
            Step::Compare(pred, of) => {
                self.apply(of, |width, a, b| word::compare(pred, of.flags, width, a, b))
            }
            Step::CompareAddresses(pred, of) => {
                let (a, b) = (self.known(of.a)?.bits, self.known(of.b)?.bits);
                self.set(of.dst, Cell::int(word::compare(pred, of.flags, of.width.into(), a, b)?))
            }
            Step::Trunc { from, of } => {
                self.apply(of, |to, a, _| word::trunc(of.flags, from.into(), to, a))
            }
            Step::ZExt(of) => self.apply(of, |from, a, _| word::zext(of.flags, from, a)),
            Step::SExt { from, of } => {
                self.apply(of, |to, a, _| Some(word::sext(from.into(), to, a)))
            }
            Step::Copy { dst, src } => self.set(dst, self.known(src)?),
            Step::AddressOf { dst, src } => self.set(dst, Cell::int(self.known(src)?.bits)),
            Step::Select { dst, condition, arms } => {
                let arm = arms[self.plain(condition)? as usize & 1];
                self.set(dst, self.registers[arm as usize])
            }
            Step::Float(op, of) => {
                self.apply(of, |width, a, b| word::float_binary(op, width, a, b))
            }
            Step::CompareFloats(pred, of) => {
                self.apply(of, |width, a, b| word::compare_floats(pred, width, a, b))
            }
            Step::IntToFloat { from, of } => {
                self.apply(of, |to, a, _| Some(word::int_to_float(from.into(), to, a)))
            }
            Step::Offset { dst, base, offset, flags } => {
                self.offset(dst, base, offset.into(), flags)
            }
            Step::Index { scale, offset, of } => {
                let index = sign_extend(self.plain(of.b)?, of.width.into());
                if index < 0 && (offset != 0 || of.flags.contains(WordFlags::NUW)) {
                    return None;
                }
                let bytes = index.checked_mul(scale.into())?.checked_add(offset.into())?;
                self.offset(of.dst, of.a, bytes, of.flags)
            }
            Step::Load1(transfer) => self.load::<1>(transfer),
            Step::Load2(transfer) => self.load::<2>(transfer),
            Step::Load4(transfer) => self.load::<4>(transfer),
            Step::Load8(transfer) => self.load::<8>(transfer),
            Step::Store1(transfer) => self.store::<1>(transfer),
            Step::Store2(transfer) => self.store::<2>(transfer),
            Step::Store4(transfer) => self.store::<4>(transfer),
            Step::Store8(transfer) => self.store::<8>(transfer),
            Step::Jump(edge) => return self.follow(edge),
            // Two calls, so that the host can predict the guest's branch.
            Step::Branch { condition, first } if self.plain(condition)? != 0 => {
                return self.follow(first);
            }
            Step::Branch { first, .. } => return self.follow(first + 1),
            Step::Switch { value, table } => {
                return self.follow(self.code.switches[table as usize].edge(self.plain(value)?)?);
            }
        }?;
        Some(pc + 1)
    }

    #[inline(always)]
    fn known(&self, register: Reg) -> Option<Cell> {
        let cell = &self.registers[register as usize];
        cell.is_known().then_some(Cell::pointer(cell.bits, cell.origin))
    }

    #[inline(always)]
    fn plain(&self, register: Reg) -> Option<u64> {
        let cell = &self.registers[register as usize];
        cell.is_plain().then_some(cell.bits)
    }

    #[inline(always)]
    fn set(&mut self, register: Reg, cell: Cell) -> Option<()> {
        *self.registers.get_mut(register as usize)? = cell;
        Some(())
    }

    #[inline(always)]
    fn apply(
        &mut self,
        of: Operands,
        operation: impl FnOnce(u32, u64, u64) -> Option<u64>,
    ) -> Option<()> {
        let result = operation(of.width.into(), self.plain(of.a)?, self.plain(of.b)?)?;
        self.set(of.dst, Cell::int(result))
    }

    #[inline(always)]
    fn binary(&mut self, op: BinOp, of: Operands) -> Option<()> {
        self.apply(of, |width, a, b| word::binary(op, of.flags, width, a, b))
    }

    #[inline(always)]
    fn offset(&mut self, dst: Reg, base: Reg, bytes: i64, flags: WordFlags) -> Option<()> {
        let base = self.known(base)?;
        let address = base.bits.checked_add_signed(bytes)?;
        if flags.contains(WordFlags::INBOUNDS) {
            let object = &self.memory.objects[self.memory.object_of(base.origin)];
            if !(object.reaches(base.bits) && object.reaches(address)) {
                return None;
            }
        }
        self.set(dst, Cell::pointer(address, base.origin))
    }

    /// The object and offset of an aligned access that needs no other check than of its bounds.
    #[inline(always)]
    fn cleared(&self, transfer: Transfer, kind: usize) -> Option<(ObjectId, usize)> {
        let pointer = self.known(transfer.pointer)?;
        let origin = &self.memory.origins[pointer.origin];
        let object = &self.memory.objects[origin.object];
        let is_aligned = (pointer.bits | object.align_bound) & u64::from(transfer.align_mask) == 0;
        let offset = pointer.bits.wrapping_sub(object.base) as usize;
        (origin.cleared[kind] >= self.context && is_aligned).then_some((origin.object, offset))
    }

    #[inline(always)]
    fn load<const N: usize>(&mut self, transfer: Transfer) -> Option<()> {
        let (object, offset) = self.cleared(transfer, READ)?;
        let bytes = &self.memory.objects[object].bytes;
        let data: &[u8; N] = bytes.data.get(offset..)?.first_chunk()?;
        let shadow: &[Shadow; N] = bytes.shadow.get(offset..)?.first_chunk()?;
        let mut word = [0; 8];
        word[..N].copy_from_slice(data);
        let origin = if N == 8 { shadow[0].origin() } else { Default::default() };
        let expected: [Shadow; N] = Shadow::of_whole(origin);
        if shadow.iter().zip(expected).fold(0, |any, (found, expected)| any | found.0 ^ expected.0)
            != 0
        {
            return None;
        }
        self.set(transfer.value, Cell::pointer(u64::from_le_bytes(word), origin))
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, transfer: Transfer) -> Option<()> {
        let value = if N == 8 {
            self.known(transfer.value)?
        } else {
            Cell::int(self.plain(transfer.value)?)
        };
        let (object, offset) = self.cleared(transfer, WRITE)?;
        let bytes = &mut self.memory.objects[object].bytes;
        let data: &mut [u8; N] = bytes.data.get_mut(offset..)?.first_chunk_mut()?;
        *bytes.shadow.get_mut(offset..)?.first_chunk_mut()? = Shadow::of_whole::<N>(value.origin);
        data.copy_from_slice(&value.bits.to_le_bytes()[..N]);
        Some(())
    }

    #[inline(always)]
    fn follow(&mut self, edge: EdgeIndex) -> Option<usize> {
        let edge = &self.code.edges[edge as usize];
        if !edge.taken.get() || edge.is_backward && self.steps >= self.checkpoint {
            return None;
        }
        self.steps += u64::from(edge.cost);
        self.code.set_phis(edge, self.registers);
        Some(edge.pc as usize)
    }
}
