//! The hot loop: steps on known values and on accesses that are already cleared.

use std::hint::cold_path;

use irvet_ir::attr::ModRef;
use irvet_ir::{BinOp, IntPred};

use crate::lower::{Code, Comparison, EdgeIndex, Fork, Operands, Reg, Step, Transfer, WordFlags};
use crate::memory::Shadow;
use crate::semantics::word;
use crate::value::sign_extend;
use crate::{Cell, Machine, ObjectId, Role};

const READ: usize = 0;
const WRITE: usize = 1;

/// The top frame, as the hot loop sees it. A step that gives `None` has changed nothing that its
/// instruction will not set again.
///
/// Checking the index of each step and register would take a third of the time. Lowering asserts
/// [`Code::is_self_contained`] instead.
struct Core<'a, 'p> {
    machine: &'a mut Machine<'p>,
    code: &'p Code,
    /// The start of the frame's registers. It is taken anew whenever the machine has used them.
    window: *mut Cell,
}

enum Next {
    Step,
    /// The index of a step, in the code that is now running.
    Go(u32),
}

impl Machine<'_> {
    /// Runs up to a step that needs more than the hot loop, and gives its index.
    #[inline(never)]
    pub(crate) fn run_specialized(&mut self) -> usize {
        let (code, base) = self.running();
        let mut core = Core { machine: self, code, window: std::ptr::null_mut() };
        core.enter(code, base);
        let mut step = core.code.steps[core.machine.frame().pc as usize..].as_ptr();
        loop {
            // SAFETY: each edge leads to a step, each call is followed by one, and the last step
            // ends the loop.
            step = unsafe {
                match core.step(&*step) {
                    Some(Next::Step) => step.add(1),
                    Some(Next::Go(pc)) => core.code.steps.as_ptr().add(pc as usize),
                    None => return core.rest_at(step),
                }
            };
        }
    }
}

impl<'p> Core<'_, 'p> {
    #[inline(always)]
    fn enter(&mut self, code: &'p Code, base: usize) {
        self.code = code;
        self.window = self.machine.registers[base..][..code.window].as_mut_ptr();
    }

    /// Goes on where the top frame stands.
    #[inline(always)]
    fn resume(&mut self) -> Next {
        let (code, base) = self.machine.running();
        self.enter(code, base);
        Next::Go(self.machine.frame().pc)
    }

    /// Makes `step` the frame's step in progress, and gives its index.
    #[inline(always)]
    fn rest_at(&mut self, step: *const Step) -> usize {
        let pc = (step.addr() - self.code.steps.as_ptr().addr()) / size_of::<Step>();
        self.machine.frame_mut().pc = pc as u32;
        pc
    }

    #[inline(always)]
    fn step(&mut self, step: &Step) -> Option<Next> {
        match *step {
            Step::General | Step::Alloca { .. } | Step::MemoryCall(..) => return None,
            Step::Call(_) | Step::Return { .. } if self.machine.role != Role::Standalone => {
                return None;
            }
            Step::Call(site) => {
                self.rest_at(step);
                let site = self.code.sites[site as usize].as_ref().ok()?;
                let (code, base) = self.machine.call_plainly(site)?;
                self.enter(code, base);
                return Some(Next::Go(0));
            }
            Step::Return { value, cells } => {
                self.machine.return_plainly(value, cells)?;
                return Some(self.resume());
            }
            Step::Scoped { pointer, len, is_store, lists } => {
                let kind = if is_store { ModRef::WRITE } else { ModRef::READ };
                self.machine.record_scoped(self.code, self.known(pointer)?, len, kind, lists)
            }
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
            Step::Equal(ref test) => return self.compare(IntPred::Eq, test),
            Step::Below(ref test) => return self.compare(IntPred::Ult, test),
            Step::Less(ref test) => return self.compare(IntPred::Slt, test),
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
                .passes(self.get(value), &self.machine.memory)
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
            Step::Jump { edge, pc } => return self.follow(edge, pc),
            Step::Branch { condition, ref fork } => {
                return self.branch(self.plain(condition)? != 0, fork);
            }
            Step::Switch { value, table } => {
                let edge = self.code.switches[table as usize].edge(self.plain(value)?)?;
                return self.follow(edge, self.code.edges[edge as usize].pc);
            }
        }?;
        Some(Next::Step)
    }

    #[inline(always)]
    fn get(&self, register: Reg) -> &Cell {
        debug_assert!((register as usize) < self.code.window);
        // SAFETY: every register of a step or an edge lies in the window.
        unsafe { &*self.window.add(register as usize) }
    }

    #[inline(always)]
    fn set(&mut self, register: Reg, cell: Cell) -> Option<()> {
        debug_assert!((register as usize) < self.code.window);
        // SAFETY: as in `get`.
        let slot = unsafe { &mut *self.window.add(register as usize) };
        // A whole cell would take a detour through the stack.
        (slot.bits, slot.unknown, slot.origin, slot.taint) =
            (cell.bits, cell.unknown, cell.origin, cell.taint);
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
            let origin = self.machine.memory.origins.get(base.origin)?;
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
        let Machine { memory, bars, routes, tags, .. } = self.machine;
        let origin = memory.origins.get(pointer.origin)?;
        let object = memory.objects.get(origin.object)?;
        let is_aligned = (pointer.bits | object.align_bound) & u64::from(transfer.align_mask) == 0;
        let offset = pointer.bits.wrapping_sub(origin.base).wrapping_add(transfer.offset.into());
        let is_cleared = is_aligned
            && (origin.cleared[kind] >= bars[kind]
                || routes.follow(tags, pointer.origin, kind, object, offset, len as u64));
        is_cleared.then_some((origin.object, offset as usize))
    }

    #[inline(always)]
    fn load<const N: usize>(&mut self, transfer: &Transfer) -> Option<()> {
        let (object, offset) = self.cleared(transfer, READ, N)?;
        let bytes = &self.machine.memory.objects[object].bytes;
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
        let bytes = &mut self.machine.memory.objects[object].bytes;
        let range = offset..offset.checked_add(N)?;
        let data: &mut [u8; N] = bytes.data.get_mut(range.clone())?.first_chunk_mut()?;
        *bytes.shadow.get_mut(range)?.first_chunk_mut()? = Shadow::of_whole::<N>(value.origin);
        data.copy_from_slice(&value.bits.to_le_bytes()[..N]);
        Some(())
    }

    /// Also takes the branch on the result that may follow.
    #[inline(always)]
    fn compare(&mut self, pred: IntPred, test: &Comparison) -> Option<Next> {
        let (a, b) = (self.get(test.a), self.get(test.b));
        if a.marks() | b.marks() != 0 && !(test.takes_addresses && a.is_known() && b.is_known()) {
            return None;
        }
        let result =
            word::compare(pred, test.flags, test.width.into(), a.bits, b.bits)? != test.is_negated;
        self.set(test.dst, Cell::int(result.into()))?;
        if test.fork.is_none() {
            Some(Next::Step)
        } else {
            self.branch(result, &test.fork).or(Some(Next::Step))
        }
    }

    #[inline(always)]
    fn branch(&mut self, condition: bool, fork: &Fork) -> Option<Next> {
        // Two calls, so that the host can predict the guest's branch.
        if condition {
            return self.follow(fork.first, fork.pcs[0]);
        }
        std::hint::black_box(());
        self.follow(fork.first + 1, fork.pcs[1])
    }

    #[inline(always)]
    fn follow(&mut self, edge: EdgeIndex, pc: u32) -> Option<Next> {
        let (edge, machine) = (self.code.edges.get(edge as usize)?, &mut *self.machine);
        if !edge.taken.get() || machine.steps >= machine.progress.checkpoint && edge.is_backward {
            cold_path();
            return None;
        }
        machine.steps += u64::from(edge.cost);
        let mut moves = &edge.moves[..];
        // A `for` would be unrolled, which costs more than the one or two moves that are usual.
        while let [(dst, src), rest @ ..] = moves {
            self.set(*dst, self.get(*src).reread());
            moves = rest;
            std::hint::black_box(());
        }
        Some(Next::Go(pc))
    }
}
