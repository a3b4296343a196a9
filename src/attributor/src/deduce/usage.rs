//! What is done with a pointer and with those that are based on it: `captures`, `readnone`,
//! `readonly`, `writeonly`, and `nofree` on a parameter.
//!
//! The state is a set of permissions that only grows, and is the union over the live uses. A copy
//! is followed where that is possible: through steps and merges, local memory, and the result of
//! a call that may return it. A copy that is lost sight of captures the provenance. For a
//! parameter, all that its function may do to argument memory may then be done through it,
//! unless nothing that lies ahead could pick the copy up again.

use irvet_analysis::Time;
use irvet_analysis::pointer::BlockAccess;
use irvet_ir::attr::{CaptureParts, Captures, MemoryLocation, ModRef};
use irvet_ir::{
    AttrKind, AttrPosition, AttrSet, CallOperand, CallSite, CastOp, IntPred, Op, ParamId, TypeId,
    Use, Value,
};

use super::ahead::Hazard;
use super::calls::Callee;
use super::memory::{implicit_access, may_write};
use super::{Memory, NoFree, NoSync, NoUnwind, WillReturn};
use crate::program::{Function, Place, Position, Site};
use crate::solver::{Deduction, Lattice, Solver};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Usage {
    pub(crate) captures: Captures,
    pub(crate) access: ModRef,
    /// There may also be a load whose result is ignored, which `writeonly` allows.
    pub(crate) reads_idly: bool,
    pub(crate) may_free: bool,
    /// A copy that is lost sight of may be used before the function returns.
    comes_back: bool,
    /// The earliest that a copy is made whose [`Origins`](super::Origins) may not name the pointer.
    pub(crate) first_copy: Time,
}

impl Lattice for Usage {
    fn best() -> Self {
        Self {
            captures: Captures::NONE,
            access: ModRef::empty(),
            reads_idly: false,
            may_free: false,
            comes_back: false,
            first_copy: Time::NEVER,
        }
    }

    fn join(self, other: Self) -> Self {
        Self {
            captures: self.captures | other.captures,
            access: self.access | other.access,
            reads_idly: self.reads_idly | other.reads_idly,
            may_free: self.may_free | other.may_free,
            comes_back: self.comes_back | other.comes_back,
            first_copy: self.first_copy.min(other.first_copy),
        }
    }

    fn is_worst(&self) -> bool {
        false
    }
}

impl Usage {
    fn accessing(access: ModRef) -> Self {
        Self { access, ..Self::best() }
    }

    fn capturing(parts: CaptureParts) -> Self {
        Self { captures: Captures::anyhow(parts), ..Self::best() }
    }

    fn copied_at(self, time: Time) -> Self {
        Self { first_copy: self.first_copy.min(time), ..self }
    }

    /// Every access, observed or not.
    pub(crate) fn touches(&self) -> ModRef {
        if self.reads_idly { self.access | ModRef::READ } else { self.access }
    }

    /// Whether a copy that can access memory may be kept, other than as the result.
    pub(crate) fn escapes(&self) -> bool {
        self.captures.other.intersects(CaptureParts::PROVENANCE)
    }

    /// This usage, of a pointer that may lie at any offset from the one in question. A test of the
    /// one for null then tells the address of the other.
    fn moved(mut self) -> Self {
        for parts in [&mut self.captures.other, &mut self.captures.ret] {
            if parts.intersects(CaptureParts::ADDRESS) {
                *parts |= CaptureParts::ADDRESS;
            }
        }
        self
    }

    /// This usage, with what the attributes of a parameter add to it and take from it.
    fn under(self, attrs: &AttrSet) -> Self {
        let access = (self.access | implicit_access(attrs)) & attrs.pointer_access();
        let may_free =
            self.may_free && access.contains(ModRef::WRITE) && !attrs.has(AttrKind::NoFree);
        // `readonly` cannot stand beside `writeonly`.
        let reads_idly = self.reads_idly && attrs.pointer_access().contains(ModRef::READ);
        Self { captures: self.captures & attrs.captures(), access, reads_idly, may_free, ..self }
    }
}

pub(crate) struct PointerUsage;

impl Deduction for PointerUsage {
    type Key = Position;
    type State = Usage;

    fn update(solver: &mut Solver, position: Position, _: Usage) -> Usage {
        let program = solver.program;
        match program.place(position) {
            Place::Inst(site) => solver.usage_of(&program[site.function], site.inst.into()),
            Place::Param(function, param) => of_param(solver, &program[function], param),
            Place::Slot(slot) => {
                let loads = program.objects.slots[slot].readers.iter().flatten();
                loads.fold(Usage::best(), |all, &load| {
                    all.join(solver.get::<Self>(program.result(load)))
                })
            }
            place => unreachable!("{place:?} has no uses"),
        }
    }
}

/// LangRef, `memory`: a constant may be read whatever the attribute says, also through a parameter.
fn allowed_on_arguments(attrs: &AttrSet) -> ModRef {
    attrs.memory().get(MemoryLocation::Argument) | ModRef::READ
}

fn of_param(solver: &mut Solver, function: &Function, param: ParamId) -> Usage {
    let mut usage = solver.usage_of(function, param.into());
    // Another thread may use the copy before the function returns.
    if usage.escapes()
        && !solver.get::<NoSync>(function.id)
        && may_write(solver.get::<Memory>(function.id))
    {
        usage.access = ModRef::all();
    } else if usage.comes_back {
        // `memory` says nothing of a load whose result is ignored.
        usage.reads_idly = true;
        usage.access |= solver.get::<Memory>(function.id).get(MemoryLocation::Argument)
            | (ModRef::READ - function.attrs.memory().get(MemoryLocation::Argument));
    }
    usage.access &= allowed_on_arguments(function.attrs);
    usage.may_free = usage.may_free && !solver.get::<NoFree>(function.id);
    let attrs = function.param_attrs(param);
    usage.under(attrs)
}

impl<'p> Solver<'p> {
    fn usage_of(&mut self, function: &Function, pointer: Value) -> Usage {
        let uses = function.flow.uses.of(pointer).iter();
        uses.fold(Usage::best(), |all, &at| all.join(self.usage_at(function, at)))
    }

    /// What one use does with a pointer.
    pub(crate) fn usage_at(&mut self, function: &Function, at: Use) -> Usage {
        let (program, flow) = (self.program, &function.flow);
        let (site, inst) = (function.site(at.user), &flow.body[at.user]);
        if !self.is_live(site) {
            return Usage::best();
        }
        let (now, result) = (flow.time(at.user), function.result(at.user));
        // The address of a volatile access can be seen from outside.
        let access = |access| {
            let seen =
                if inst.is_volatile() { CaptureParts::ADDRESS } else { CaptureParts::empty() };
            Usage { access, ..Usage::capturing(seen) }
        };
        match (&inst.op, at.operand as usize) {
            (Op::Load(_), _) if self.is_idle_load(function, at.user) => {
                Usage { reads_idly: true, ..Usage::best() }
            }
            (Op::Load(_), _) => access(ModRef::READ),
            (Op::Store(_), 1) => access(ModRef::WRITE),
            (Op::CmpXchg { .. } | Op::AtomicRmw(..), 0) => access(ModRef::all()),
            (Op::VaArg, _) => access(ModRef::all()),
            (Op::Store(_), _) => match program.objects.slot_of(site).filter(|slot| slot.is_private)
            {
                Some(slot) => self.get::<PointerUsage>(slot.position).copied_at(now),
                None => self.lost(site, CaptureParts::all()),
            },
            (Op::Phi, index) => {
                let from = inst.operands[index + 1].as_block().expect("a value and its block");
                let is_live = self.is_edge_live(function, from, flow.block(at.user));
                if is_live { self.get::<PointerUsage>(result) } else { Usage::best() }
            }
            (Op::Select, _) => self.get::<PointerUsage>(result),
            _ if let Some((_, step)) = flow.step(at.user.into()) => match step.offset {
                Some(0) => self.get::<PointerUsage>(result),
                _ => self.get::<PointerUsage>(result).moved(),
            },
            (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) | Op::Freeze, _)
                if program.is_pointer(result) =>
            {
                self.get::<PointerUsage>(result).moved().copied_at(now)
            }
            (Op::ICmp(_) | Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr), _)
                if flow.uses.of(at.user).is_empty() =>
            {
                Usage::best()
            }
            (Op::ICmp(IntPred::Eq | IntPred::Ne), index)
                if inst.operands[1 - index]
                    .as_const()
                    .is_some_and(|id| program.module.cx[id].is_zero()) =>
            {
                Usage::capturing(CaptureParts::ADDRESS_IS_NULL)
            }
            (Op::ICmp(_) | Op::Cast(CastOp::PtrToAddr) | Op::IndirectBr, _) => {
                Usage::capturing(CaptureParts::ADDRESS)
            }
            (Op::Ret, _) => Usage {
                captures: Captures { ret: CaptureParts::all(), ..Captures::NONE },
                ..Usage::best()
            },
            (Op::Call(call) | Op::Invoke(call) | Op::CallBr(call), index) => {
                match call.operand_role(index) {
                    Some(CallOperand::Arg(index)) => {
                        let passed = self.argument_usage(site, index);
                        self.with_returned_copy(site, passed, now)
                    }
                    // A call with several known callees may become a test of the address.
                    Some(CallOperand::Callee) => {
                        let is_tested = self.callees(site, program.call(site)).len() > 1;
                        let parts =
                            if is_tested { CaptureParts::ADDRESS } else { CaptureParts::empty() };
                        Usage { access: ModRef::READ, ..Usage::capturing(parts) }
                    }
                    Some(operand)
                        if program.call(site).operand_has(operand, AttrKind::Captures, true) =>
                    {
                        Usage::accessing(ModRef::READ)
                    }
                    _ if program.call(site).intrinsic() == Some(irvet_ir::Intrinsic::Assume) => {
                        Usage::best()
                    }
                    _ => Usage {
                        access: ModRef::all(),
                        may_free: true,
                        ..self.lost(site, CaptureParts::all())
                    },
                }
            }
            _ => self.lost(site, CaptureParts::all()),
        }
    }

    /// `site` leaves these parts of the pointer where they are not followed.
    fn lost(&mut self, site: Site, parts: CaptureParts) -> Usage {
        let usage = Usage::capturing(parts);
        if !usage.escapes() {
            return usage;
        }
        let result = &self.program.module.cx[self.program.inst(site).ty];
        let may_be_result = result.is_value() && !result.is_int();
        Usage {
            may_free: self.lies_ahead(Hazard::Free, site),
            comes_back: may_be_result || self.lies_ahead(Hazard::Pickup, site),
            first_copy: self.program[site.function].flow.time(site.inst),
            ..usage
        }
    }

    /// The caller's view of `passed`, which is what a call does with an argument.
    fn with_returned_copy(&mut self, site: Site, passed: Usage, now: Time) -> Usage {
        let Captures { other, ret } = passed.captures;
        let is_copied = passed.captures.has_provenance();
        let first_copy = if is_copied { now } else { Time::NEVER };
        let usage = Usage { captures: Captures::NONE, comes_back: false, first_copy, ..passed };
        let usage = usage.join(self.lost(site, other));
        let result = self.program.result(site);
        if ret.is_empty() || self.program.type_of(result) == TypeId::VOID {
            return usage;
        }
        if !self.program.is_pointer(result) {
            return usage.join(self.lost(site, ret));
        }
        let mut copy = self.get::<PointerUsage>(result).moved();
        copy.captures = copy.captures & Captures::anyhow(ret);
        usage.join(if is_copied {
            copy
        } else {
            Usage { captures: copy.captures, ..Usage::best() }
        })
    }

    /// What the call does with argument `index`, a pointer. `ret` stands for the call's result.
    pub(crate) fn argument_usage(&mut self, site: Site, index: u32) -> Usage {
        let (program, call) = (self.program, self.program.call(site));
        let (info, position) = (program.call_info(site), AttrPosition::Param(index));
        // The usual call has a known body, and no attributes that limit it.
        if let Some(body) = info.body.map(|body| &program[body])
            && (index as usize) < body.flow.body.params().len()
            && !program.has_promises(program.argument(site, index))
        {
            let usage = self.get::<PointerUsage>(body.param(ParamId::from_u32(index)));
            if usage.access.is_empty() || !info.has(AttrKind::Memory) && !info.has(AttrKind::NoFree)
            {
                return Usage { first_copy: Time::NEVER, ..usage };
            }
        }
        if call.has_attr(position, AttrKind::ByVal) {
            return Usage::accessing(ModRef::READ);
        }
        let mut usage = Usage::best();
        for callee in self.callees(site, call) {
            let param = ParamId::from_u32(index);
            let body = callee
                .body
                .map(|body| &program[body])
                .filter(|body| body.flow.body.contains(param.into()));
            let attrs = callee.attrs(program, position);
            usage = usage.join(match body {
                _ if attrs.has(AttrKind::ByVal) => Usage::accessing(ModRef::READ),
                Some(body) => self.get::<PointerUsage>(body.param(param)),
                None => self.opaque_usage(site, call, callee).under(attrs),
            });
        }
        let attrs = &program.module.cx[call.call.attrs.get(position)];
        let of_site = &program.module.cx[call.call.attrs.get(AttrPosition::Function)];
        usage.access &= allowed_on_arguments(of_site);
        usage.may_free &= !of_site.has(AttrKind::NoFree);
        usage = usage.under(attrs);
        if info.intrinsic.is_some()
            && BlockAccess::of(program.module, call.inst).is_some_and(|block| block.is_volatile)
        {
            usage = usage.join(Usage::capturing(CaptureParts::ADDRESS));
        }
        Usage { first_copy: Time::NEVER, ..usage }
    }

    /// What a callee may do with a pointer, by its function attributes alone. One that neither
    /// writes nor unwinds can pass the pointer on only in its result.
    fn opaque_usage(&mut self, site: Site, call: CallSite<'p>, callee: Callee<'p>) -> Usage {
        let memory = self.callee_memory(call, callee);
        let mut captures = Captures::ALL;
        if !may_write(memory) && self.call_has::<NoUnwind>(site) {
            if self.program.is_pointer(self.program.result(site)) {
                captures.other = CaptureParts::ADDRESS;
            } else if call.inst.ty == TypeId::VOID {
                let returns = self.call_has::<WillReturn>(site);
                captures = Captures::anyhow(if returns {
                    CaptureParts::empty()
                } else {
                    CaptureParts::ADDRESS
                });
            }
        }
        let may_free = !callee.has(self.program, AttrKind::NoFree);
        let (access, reads_idly) = (memory.get(MemoryLocation::Argument), callee.code.is_some());
        Usage { captures, access, reads_idly, may_free, ..Usage::best() }
    }
}
