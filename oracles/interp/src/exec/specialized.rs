//! The hot loop: steps on known values and on accesses that are already cleared.

use std::hint::cold_path;

use irvet_ir::BinOp;

use crate::checks::route::Routes;
use crate::checks::scope::Tag;
use crate::lower::{Code, EdgeIndex, Operands, Reg, Step, Transfer, WordFlags};
use crate::memory::{Memory, Shadow};
use crate::semantics::word;
use crate::value::sign_extend;
use crate::{Cell, Machine, ObjectId};

const READ: usize = 0;
const WRITE: usize = 1;

/// What the hot loop touches. A step that gives `None` has changed nothing that its instruction
/// will not set again.
struct Core<'a, 'p> {
    code: &'a Code,
    /// The whole window of `code`.
    registers: &'a mut [Cell],
    memory: &'a mut Memory,
    /// For reads and for writes: the clearance that an origin needs.
    bars: [u64; 2],
    routes: &'a Routes,
    tags: &'a mut Vec<Tag<'p>>,
    steps: u64,
    checkpoint: u64,
}

enum Next {
    Step,
    /// The index of its first step.
    Block(u32),
}

impl<'p> Machine<'p> {
    /// Runs the top frame up to a step that needs more than the hot loop, and gives its index.
    #[inline(always)]
    pub(crate) fn run_specialized(&mut self, code: &'p Code, base: usize) -> usize {
        let frame = self.frames.last_mut().expect("a call is in progress");
        let mut core = Core {
            code,
            registers: &mut self.registers[base..][..code.window],
            memory: &mut self.memory,
            bars: self.bars,
            routes: &self.routes,
            tags: &mut self.tags,
            steps: self.steps,
            checkpoint: self.progress.checkpoint,
        };
        let mut rest = code.steps[frame.pc as usize..].iter();
        loop {
            let step = rest.next().expect("a block ends in a terminator");
            match core.step(step) {
                Some(Next::Step) => {}
                Some(Next::Block(pc)) => rest = code.steps[pc as usize..].iter(),
                None => break,
            }
        }
        let pc = code.steps.len() - rest.len() - 1;
        (self.steps, frame.pc) = (core.steps, pc as u32);
        pc
    }
}

impl Core<'_, '_> {
    #[inline(always)]
    fn step(&mut self, step: &Step) -> Option<Next> {
        match *step {
            Step::General | Step::Call(_) | Step::Return { .. } => return None,
            Step::Alloca { .. } | Step::Scoped { .. } | Step::MemoryCall(..) => return None,
            Step::Add32(ref of) => self.sized(BinOp::Add, of, 32),
            Step::Add64(ref of) => self.sized(BinOp::Add, of, 64),
            Step::Add(ref of) => self.binary(BinOp::Add, of),
            Step::Sub(ref of) => self.binary(BinOp::Sub, of),
            Step::Mul(ref of) => self.binary(BinOp::Mul, of),
            Step::And(ref of) => self.binary(BinOp::And, of),
            Step::Or(ref of) => self.binary(BinOp::Or, of),
            Step::Xor(ref of) => self.binary(BinOp::Xor, of),
            Step::Shl(ref of) => self.binary(BinOp::Shl, of),
            Step::LShr(ref of) => self.binary(BinOp::LShr, of),
            Step::AShr(ref of) => self.binary(BinOp::AShr, of),
            Step::Divide(op, ref of) => self.binary(op, of),
            Step::Compare(test, ref of) => {
                let (a, b) = self.plain_pair(of)?;
                return self.conclude(
                    of.dst,
                    word::compare(test, of.flags, of.width.into(), a, b)?,
                    test.branch,
                );
            }
            Step::CompareAddresses(test, ref of) => {
                let (a, b) = (self.known(of.a)?.bits, self.known(of.b)?.bits);
                return self.conclude(
                    of.dst,
                    word::compare(test, of.flags, of.width.into(), a, b)?,
                    test.branch,
                );
            }
            Step::Trunc { from, ref of } => {
                self.apply(of, |to, a| word::trunc(of.flags, from.into(), to, a))
            }
            Step::ZExt(ref of) => self.apply(of, |from, a| word::zext(of.flags, from, a)),
            Step::SExt { from, ref of } => {
                self.apply(of, |to, a| Some(word::sext(from.into(), to, a)))
            }
            Step::Move { dst, src } => self.set(dst, self.get(src).reread()),
            Step::Copy { dst, src } => self.set(dst, self.known(src)?),
            Step::AddressOf { dst, src } => self.set(dst, Cell::int(self.known(src)?.bits)),
            Step::Select { dst, condition, arms } => {
                let arm =
                    std::hint::select_unpredictable(self.plain(condition)? != 0, arms[1], arms[0]);
                self.set(dst, self.get(arm).reread())
            }
            Step::Float(op, ref of) => {
                self.combine(of, |width, a, b| word::float_binary(op, width, a, b))
            }
            Step::Negate(ref of) => self.apply(of, word::negate),
            Step::CompareFloats(pred, ref of) => {
                self.combine(of, |width, a, b| word::compare_floats(pred, width, a, b))
            }
            Step::Convert { op, from, ref of } => {
                self.apply(of, |to, a| word::convert(op, of.flags, from.into(), to, a))
            }
            Step::Intrinsic { intrinsic, width, dst, args } => {
                cold_path();
                let args = [self.plain(args[0])?, self.plain(args[1])?, self.plain(args[2])?];
                self.set(dst, Cell::int(word::intrinsic(intrinsic, width.into(), args)?))
            }
            Step::Assume(condition) => (self.plain(condition)? != 0).then_some(()),
            Step::Test { value, glance } => self.code.glances[glance as usize]
                .passes(self.get(value), self.memory)
                .then_some(()),
            Step::Offset { dst, base, offset, flags } => {
                self.offset(dst, base, offset.into(), flags)
            }
            Step::Index { scale, offset, ref of } => {
                let index = sign_extend(self.plain(of.b)?, of.width.into());
                if index < 0 && (offset != 0 || of.flags.contains(WordFlags::NUW)) {
                    return None;
                }
                let bytes = index.checked_mul(scale.into())?.checked_add(offset.into())?;
                self.offset(of.dst, of.a, bytes, of.flags)
            }
            Step::Load1(ref transfer) => self.load::<1>(transfer),
            Step::Load2(ref transfer) => self.load::<2>(transfer),
            Step::Load4(ref transfer) => self.load::<4>(transfer),
            Step::Load8(ref transfer) => self.load::<8>(transfer),
            Step::Store1(ref transfer) => self.store::<1>(transfer),
            Step::Store2(ref transfer) => self.store::<2>(transfer),
            Step::Store4(ref transfer) => self.store::<4>(transfer),
            Step::Store8(ref transfer) => self.store::<8>(transfer),
            Step::Jump(edge) => return self.follow(edge),
            Step::Branch { condition, first } => return self.branch(self.plain(condition)?, first),
            Step::Switch { value, table } => {
                return self.follow(self.code.switches[table as usize].edge(self.plain(value)?)?);
            }
        }?;
        Some(Next::Step)
    }

    /// Checking each index would take a fifth of the time.
    #[inline(always)]
    fn get(&self, register: Reg) -> &Cell {
        debug_assert!((register as usize) < self.registers.len());
        // SAFETY: lowering asserts that every register of a step or an edge lies in the window.
        unsafe { self.registers.get_unchecked(register as usize) }
    }

    #[inline(always)]
    fn set(&mut self, register: Reg, cell: Cell) -> Option<()> {
        debug_assert!((register as usize) < self.registers.len());
        // SAFETY: as in `get`.
        *unsafe { self.registers.get_unchecked_mut(register as usize) } = cell;
        Some(())
    }

    #[inline(always)]
    fn known(&self, register: Reg) -> Option<Cell> {
        let cell = self.get(register);
        cell.is_known().then_some(Cell::pointer(cell.bits, cell.origin))
    }

    #[inline(always)]
    fn plain(&self, register: Reg) -> Option<u64> {
        let cell = self.get(register);
        cell.is_plain().then_some(cell.bits)
    }

    #[inline(always)]
    fn plain_pair(&self, of: &Operands) -> Option<(u64, u64)> {
        let (a, b) = (self.get(of.a), self.get(of.b));
        (a.marks() | b.marks() == 0).then_some((a.bits, b.bits))
    }

    #[inline(always)]
    fn apply(
        &mut self,
        of: &Operands,
        operation: impl FnOnce(u32, u64) -> Option<u64>,
    ) -> Option<()> {
        let result = operation(of.width.into(), self.plain(of.a)?)?;
        self.set(of.dst, Cell::int(result))
    }

    #[inline(always)]
    fn combine(
        &mut self,
        of: &Operands,
        operation: impl FnOnce(u32, u64, u64) -> Option<u64>,
    ) -> Option<()> {
        let (a, b) = self.plain_pair(of)?;
        self.set(of.dst, Cell::int(operation(of.width.into(), a, b)?))
    }

    #[inline(always)]
    fn binary(&mut self, op: BinOp, of: &Operands) -> Option<()> {
        self.sized(op, of, of.width.into())
    }

    /// Faster if the compiler knows the width.
    #[inline(always)]
    fn sized(&mut self, op: BinOp, of: &Operands, width: u32) -> Option<()> {
        let (a, b) = self.plain_pair(of)?;
        self.set(of.dst, Cell::int(word::binary(op, of.flags, width, a, b)?))
    }

    #[inline(always)]
    fn offset(&mut self, dst: Reg, base: Reg, bytes: i64, flags: WordFlags) -> Option<()> {
        let base = self.known(base)?;
        let address = base.bits.checked_add_signed(bytes)?;
        if flags.contains(WordFlags::INBOUNDS) {
            let origin = self.memory.origins.get(base.origin)?;
            if !(origin.reaches(base.bits) && origin.reaches(address)) {
                return None;
            }
        }
        self.set(dst, Cell::pointer(address, base.origin))
    }

    /// The object and offset of an aligned access of `len` bytes that needs no other check than of
    /// its bounds.
    #[inline(always)]
    fn cleared(
        &mut self,
        transfer: &Transfer,
        kind: usize,
        len: usize,
    ) -> Option<(ObjectId, usize)> {
        let pointer = self.known(transfer.pointer)?;
        let origin = self.memory.origins.get(pointer.origin)?;
        let object = self.memory.objects.get(origin.object)?;
        let is_aligned = (pointer.bits | object.align_bound) & u64::from(transfer.align_mask) == 0;
        let offset = pointer.bits.wrapping_sub(origin.base).wrapping_add(transfer.offset.into());
        let is_cleared = is_aligned
            && (origin.cleared[kind] >= self.bars[kind]
                || self.routes.follow(self.tags, pointer.origin, kind, object, offset, len as u64));
        is_cleared.then_some((origin.object, offset as usize))
    }

    #[inline(always)]
    fn load<const N: usize>(&mut self, transfer: &Transfer) -> Option<()> {
        let (object, offset) = self.cleared(transfer, READ, N)?;
        let bytes = &self.memory.objects[object].bytes;
        let range = offset..offset.checked_add(N)?;
        let data: &[u8; N] = bytes.data.get(range.clone())?.first_chunk()?;
        let shadow: &[Shadow; N] = bytes.shadow.get(range)?.first_chunk()?;
        let mut word = [0; 8];
        word[..N].copy_from_slice(data);
        let origin = if N == 8 { shadow[0].origin() } else { Default::default() };
        let expected: [Shadow; N] = Shadow::of_whole(origin);
        if shadow.iter().zip(expected).fold(0, |any, (found, wanted)| any | found.0 ^ wanted.0) != 0
        {
            return None;
        }
        self.set(transfer.value, Cell::pointer(u64::from_le_bytes(word), origin))
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, transfer: &Transfer) -> Option<()> {
        let value = if N == 8 {
            self.known(transfer.value)?
        } else {
            Cell::int(self.plain(transfer.value)?)
        };
        let (object, offset) = self.cleared(transfer, WRITE, N)?;
        let bytes = &mut self.memory.objects[object].bytes;
        let range = offset..offset.checked_add(N)?;
        let data: &mut [u8; N] = bytes.data.get_mut(range.clone())?.first_chunk_mut()?;
        *bytes.shadow.get_mut(range)?.first_chunk_mut()? = Shadow::of_whole::<N>(value.origin);
        data.copy_from_slice(&value.bits.to_le_bytes()[..N]);
        Some(())
    }

    /// Ends a comparison, and also takes the branch on it that may follow.
    #[inline(always)]
    fn conclude(&mut self, dst: Reg, result: u64, branch: EdgeIndex) -> Option<Next> {
        self.set(dst, Cell::int(result))?;
        if branch == word::Comparison::NO_BRANCH {
            Some(Next::Step)
        } else {
            self.branch(result, branch).or(Some(Next::Step))
        }
    }

    #[inline(always)]
    fn branch(&mut self, condition: u64, first: EdgeIndex) -> Option<Next> {
        // Two calls, so that the host can predict the guest's branch.
        if condition != 0 {
            return self.follow(first);
        }
        std::hint::black_box(());
        self.follow(first + 1)
    }

    #[inline(always)]
    fn follow(&mut self, edge: EdgeIndex) -> Option<Next> {
        let edge = self.code.edges.get(edge as usize)?;
        if !edge.taken.get() || self.steps >= self.checkpoint && edge.is_backward {
            return None;
        }
        self.steps += u64::from(edge.cost);
        for &(dst, src) in &edge.moves {
            self.set(dst, self.get(src).reread());
        }
        Some(Next::Block(edge.pc))
    }
}
