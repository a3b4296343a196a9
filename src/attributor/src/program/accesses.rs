//! Every access to an object whose address does not escape.
//!
//! The walk follows the object's address through `getelementptr`, `phi`, `select` and into callees.
//! It gives up if the address is stored, returned, turned into a number or handed to code that may
//! keep it, or if an access is volatile or atomic.

use std::ops::Range;

use irvet_analysis::allocation::AllocatorCall;
use irvet_analysis::pointer::{BlockAccess, PointerUses, constant_word, has_fixed_size};
use irvet_ir::attr::Captures;
use irvet_ir::{AttrKind, AttrPosition, CallOperand, Intrinsic, Op, ParamId, TypeId, Use, Value};

use super::{FuncId, Program, Site, is_copied};

/// How many uses are followed beyond those of the address itself. Many objects may flow into one
/// callee, and each walks it anew.
const MAX_INDIRECT_USES: u32 = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Load(TypeId),
    Store(TypeId),
    Zero,
    /// A lifetime marker.
    Forget,
    Read,
    Write,
}

impl Action {
    pub(super) fn reads(self) -> bool {
        matches!(self, Self::Load(_) | Self::Read)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Access {
    pub(super) site: Site,
    /// The instruction that leads to the access from where the address is known: itself, or a call.
    pub(super) via: Site,
    pub(super) action: Action,
    /// `None` if they are not known.
    pub(super) bytes: Option<Range<i64>>,
    /// Whether the access can reach no other object.
    pub(super) is_direct: bool,
}

/// Where the walk is.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Route {
    function: FuncId,
    /// The call through which the address has left its function.
    via: Option<Site>,
    is_direct: bool,
}

/// A value that may point into the object, and at which offset.
type Pointer = (Route, Value, Option<i64>);

pub(super) struct AccessWalk<'a> {
    program: &'a Program<'a>,
    pub(super) accesses: Vec<Access>,
    pending: Vec<Pointer>,
    seen: Vec<Pointer>,
    budget: u32,
}

impl<'a> AccessWalk<'a> {
    pub(super) fn new(program: &'a Program<'a>) -> Self {
        let (accesses, pending) = (Vec::new(), Vec::new());
        Self { program, accesses, pending, seen: Vec::new(), budget: 0 }
    }

    /// Begins with another object.
    pub(super) fn restart(&mut self) {
        self.accesses.clear();
        self.pending.clear();
        self.seen.clear();
        self.budget = MAX_INDIRECT_USES;
    }

    /// Follows `uses` of the object's address plus `offset`. `None` if the address escapes.
    pub(super) fn follow(&mut self, function: FuncId, uses: &[Use], offset: i64) -> Option<()> {
        let program = self.program;
        let route = Route { function, via: None, is_direct: true };
        for (at, offset) in PointerUses::starting_with(&program[function].flow, uses, Some(offset))
        {
            self.visit(route, at, offset)?;
        }
        while let Some((route, pointer, offset)) = self.pending.pop() {
            let flow = &program[route.function].flow;
            for (at, offset) in PointerUses::starting_with(flow, flow.uses.of(pointer), offset) {
                self.budget = self.budget.checked_sub(1)?;
                self.visit(route, at, offset)?;
            }
        }
        Some(())
    }

    fn queue(&mut self, route: Route, pointer: Value, mut offset: Option<i64>) -> Option<()> {
        let route = Route { is_direct: false, ..route };
        match self.seen.iter_mut().find(|seen| (seen.0, seen.1) == (route, pointer)) {
            Some((.., known)) if known.is_none() || *known == offset => return Some(()),
            Some((.., known)) => (*known, offset) = (None, None),
            None => self.seen.push((route, pointer, offset)),
        }
        self.budget = self.budget.checked_sub(1)?;
        self.pending.push((route, pointer, offset));
        Some(())
    }

    fn record(
        &mut self,
        route: Route,
        at: Use,
        action: Action,
        start: Option<i64>,
        len: Option<u64>,
    ) {
        let site = Site { function: route.function, inst: at.user };
        let bytes = start.zip(len).and_then(|(at, len)| Some(at..at.checked_add_unsigned(len)?));
        let via = route.via.unwrap_or(site);
        self.accesses.push(Access { site, via, action, bytes, is_direct: route.is_direct });
    }

    fn visit(&mut self, route: Route, at: Use, offset: Option<i64>) -> Option<()> {
        let (module, flow) = (self.program.module, &self.program[route.function].flow);
        let inst = &flow.body[at.user];
        let action = match (&inst.op, at.operand) {
            (Op::Load(access), _) if access.atomic.is_none() => Action::Load(inst.ty),
            (Op::Store(access), 1) if access.atomic.is_none() => {
                Action::Store(flow.type_of(inst.operands[0]))
            }
            (Op::Phi | Op::Select, _) => return self.queue(route, at.user.into(), offset),
            (Op::ICmp(_), _) => return Some(()),
            (Op::Call(_) | Op::Invoke(_), _) => return self.visit_call(route, at, offset),
            _ => return None,
        };
        let ty = flow.body.accessed_type(&module.cx, inst)?;
        (!inst.is_volatile() && has_fixed_size(module, ty))
            .then(|| self.record(route, at, action, offset, Some(module.layout.store_size(ty))))
    }

    fn visit_call(&mut self, route: Route, at: Use, offset: Option<i64>) -> Option<()> {
        let (program, function) = (self.program, &self.program[route.function]);
        let site = function.site(at.user);
        let call = program.call(site);
        let Some(operand @ CallOperand::Arg(index)) = call.call.operand_role(at.operand as usize)
        else {
            return None;
        };
        if let Some(block) = BlockAccess::of(program.module, call.inst) {
            let action = match index {
                _ if block.is_volatile => return None,
                0 if !block.copies
                    && constant_word(program.module, call.inst.args()[1]) == Some(0) =>
                {
                    Action::Zero
                }
                0 => Action::Write,
                _ => Action::Read,
            };
            self.record(route, at, action, offset, block.bytes);
            return Some(());
        }
        if call.intrinsic().is_some_and(Intrinsic::is_lifetime_marker) {
            self.record(route, at, Action::Forget, None, None);
            return Some(());
        }
        if function.allocator_call(at.user) == Some(AllocatorCall::Free) {
            return Some(());
        }
        let sets = || call.attr_sets(AttrPosition::Param(index));
        if sets().any(|set| set.has(AttrKind::ByVal)) {
            self.record(route, at, Action::Read, None, None);
            return Some(());
        }
        // These let the call read poison, or leave it behind.
        let spoils = |set: &irvet_ir::AttrSet| {
            use AttrKind::{DeadOnReturn, DeadOnUnwind, Initializes};
            is_copied(set)
                || [DeadOnReturn, DeadOnUnwind, Initializes].iter().any(|&kind| set.has(kind))
        };
        let is_spoilt = sets().any(spoils);
        if is_spoilt {
            self.record(route, at, Action::Write, None, None);
        }
        let callee = program.call_info(site).body;
        if let Some(callee) =
            callee.filter(|&id| (index as usize) < program[id].flow.body.params().len())
        {
            let route = Route { function: callee, via: route.via.or(Some(site)), is_direct: false };
            return self.queue(route, ParamId::from_u32(index).into(), offset);
        }
        let captures = sets().fold(Captures::ALL, |all, set| all & set.captures());
        if captures.has_provenance() {
            return None;
        }
        for (harmless, action) in
            [(AttrKind::WriteOnly, Action::Read), (AttrKind::ReadOnly, Action::Write)]
        {
            if !call.operand_has(operand, harmless, true) {
                self.record(route, at, action, None, None);
            }
        }
        Some(())
    }
}
