//! `memory`: which locations a function may read and write.
//!
//! The state is a set of permissions that only grows. Each live access adds those for the
//! [`Origins`] of its pointer. The function's own stack and reads of constants are free. A pointer
//! of unknown origin reaches other memory, and argument memory too if a parameter has been copied.
//! A callee's argument memory is whatever the call passes to it.

use irvet_analysis::Time;
use irvet_analysis::pointer::{BlockAccess, GlobalAddress};
use irvet_ir::attr::{MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{AttrKind, AttrPosition, AttrSet, CallSite, InstId, Op, Ordering, Type, Value};

use super::calls::Callee;
use super::origins::Origin;
use super::{NoAlias, Origins, PointerUsage};
use crate::program::{FuncId, Function, Place, Position, Program, Site};
use crate::solver::{Deduction, Lattice, Solver};

impl Lattice for MemoryEffects {
    fn best() -> Self {
        Self::NONE
    }

    fn join(self, other: Self) -> Self {
        self | other
    }

    fn is_worst(&self) -> bool {
        *self == Self::ANY
    }
}

pub(crate) fn may_write(effects: MemoryEffects) -> bool {
    effects & MemoryEffects::everywhere(ModRef::WRITE) != MemoryEffects::NONE
}

/// What the attributes of a call and of one of its callees allow.
pub(super) fn declared_memory(program: &Program, call: CallSite, callee: Callee) -> MemoryEffects {
    let of_callee = callee.attrs(program, AttrPosition::Function).memory();
    if call.target.is_some() {
        call.memory()
    } else {
        call.memory() & (of_callee | call.bundle_memory())
    }
}

/// The accesses that attributes on a parameter make, with no instruction for them.
pub(super) fn implicit_access(attrs: &AttrSet) -> ModRef {
    use AttrKind::{DeadOnReturn, DeadOnUnwind, InAlloca, Initializes, Preallocated, Writable};
    let has_any = |kinds: &[AttrKind]| kinds.iter().any(|&kind| attrs.has(kind));
    if has_any(&[Writable, InAlloca, Preallocated]) {
        ModRef::all()
    } else if has_any(&[Initializes, DeadOnReturn, DeadOnUnwind]) {
        ModRef::WRITE
    } else {
        ModRef::empty()
    }
}

pub(crate) struct Memory;

impl Deduction for Memory {
    type Key = FuncId;
    type State = MemoryEffects;

    fn update(solver: &mut Solver, function: FuncId, _: MemoryEffects) -> MemoryEffects {
        let function = &solver.program[function];
        let implicit = function
            .params()
            .map(|(param, _)| implicit_access(function.param_attrs(param)))
            .collect();
        let found = MemoryEffects::only(MemoryLocation::Argument, implicit);
        let mut effects = Effects { solver, function, found, unknown: ModRef::empty() };
        let declared = function.attrs.memory();
        let calls = function.calls.iter().map(|call| call.site.inst);
        for inst in calls.chain(function.special.iter().chain(&function.accesses).copied()) {
            if effects.found.contains(declared) {
                break;
            }
            if effects.solver.is_live(function.site(inst)) {
                effects.add_inst(inst);
            }
        }
        effects.finish() & declared
    }
}

struct Effects<'a, 'p> {
    solver: &'a mut Solver<'p>,
    function: &'p Function<'p>,
    found: MemoryEffects,
    /// What is done through pointers of unknown origin.
    unknown: ModRef,
}

impl Effects<'_, '_> {
    fn add(&mut self, location: MemoryLocation, access: ModRef) {
        self.found = self.found | MemoryEffects::only(location, access);
    }

    /// Any global, and any pointer of unknown origin, may be `errno`.
    fn add_other(&mut self, access: ModRef) {
        self.add(MemoryLocation::Other, access);
        self.add(MemoryLocation::Errno, access);
    }

    fn covers_all_pointers(&self, access: ModRef) -> bool {
        let locations = [MemoryLocation::Argument, MemoryLocation::Other, MemoryLocation::Errno];
        locations.into_iter().all(|location| self.found.get(location).contains(access))
    }

    fn add_inst(&mut self, id: InstId) {
        if self.function.call(id).is_some() {
            return self.add_call(self.function.site(id));
        }
        let inst = &self.function.flow.body[id];
        let mut access = match inst.op {
            Op::Load(_) => ModRef::READ,
            Op::Store(_) => ModRef::WRITE,
            Op::CmpXchg { .. } | Op::AtomicRmw(..) => ModRef::all(),
            Op::Resume | Op::CleanupPad | Op::CleanupRet | Op::CatchSwitch { .. } => return,
            _ => return self.found = MemoryEffects::ANY,
        };
        // LLVM keeps an access in order with others by counting it as both a read and a write.
        let atomic = inst.op.access().and_then(|access| access.atomic);
        if inst.is_volatile() || atomic.is_some_and(|atomic| atomic.ordering != Ordering::Unordered)
        {
            access = ModRef::all();
        }
        // LangRef, "Volatile Memory Accesses": they may change state that no pointer reaches.
        if inst.is_volatile() {
            self.add(MemoryLocation::Inaccessible, access);
        }
        let (site, address) = (self.function.site(id), self.function.address(id));
        match access {
            _ if self.covers_all_pointers(access) => {}
            // What it reads, this very call has written.
            ModRef::READ if self.solver.program.objects.reaching(site).is_some() => {}
            ModRef::READ
                if self.solver.is_idle_load(self.function, id)
                    || self.solver.reads_constant(self.function, id) =>
            {
                self.add_unseen_read(address);
            }
            _ => self.add_access(address, access),
        }
    }

    /// A pointer of unknown origin may be a copy of some parameter, whose `readnone` forbids even
    /// such a read. So the read must then show in the function's effects.
    fn add_unseen_read(&mut self, pointer: Position) {
        let program = self.solver.program;
        let is_named = |origin: Origin| match program.place(origin.position) {
            Place::Inst(site) => matches!(program.inst(site).op, Op::Alloca { .. }),
            _ => true,
        };
        if !self.solver.get::<Origins>(pointer).all(is_named) {
            self.add_access(pointer, ModRef::READ);
        }
    }

    fn add_call(&mut self, site: Site) {
        let (program, call) = (self.solver.program, self.solver.program.call(site));
        let effects = self.solver.call_memory(site);
        self.found = self.found | effects.with(MemoryLocation::Argument, ModRef::empty());
        self.unknown |= effects.get(MemoryLocation::Other);
        if BlockAccess::of(program.module, call.inst).is_some_and(|block| block.is_volatile) {
            self.add(MemoryLocation::Inaccessible, ModRef::all());
        }
        let on_arguments = effects.get(MemoryLocation::Argument);
        for index in 1 + call.call.arg_count as usize..call.call.data_operand_count() {
            let operand = program.operand(site, index);
            if program.is_pointer(operand) {
                self.add_access(operand, call.bundle_memory().anywhere() & effects.anywhere());
            }
        }
        for index in 0..call.call.arg_count {
            if self.covers_all_pointers(ModRef::all()) {
                return;
            }
            let argument = program.argument(site, index);
            if program.is_pointer(argument) {
                let usage = self.solver.argument_usage(site, index);
                self.add_access(argument, usage.access);
                if usage.touches() != usage.access {
                    self.add_unseen_read(argument);
                }
            } else if is_vector_param(program, call.inst.args()[index as usize], argument) {
                self.add(MemoryLocation::Argument, on_arguments);
            } else if holds_pointers(program, argument) {
                self.unknown |= on_arguments;
                self.add_other(on_arguments);
            }
        }
    }

    fn add_access(&mut self, pointer: Position, access: ModRef) {
        let (program, module) = (self.solver.program, self.solver.program.module);
        if access.is_empty() || self.covers_all_pointers(access) {
            return;
        }
        let origins = self.solver.get::<Origins>(pointer);
        let Some(origins) = origins.listed() else {
            self.add(MemoryLocation::Argument, access);
            return self.add_other(access);
        };
        for origin in origins {
            match program.place(origin.position) {
                Place::Param(..) => self.add(MemoryLocation::Argument, access),
                Place::Inst(site) if matches!(program.inst(site).op, Op::Alloca { .. }) => {}
                Place::Inst(_) if self.solver.get::<NoAlias>(origin.position) => {
                    self.add_other(access)
                }
                Place::Const(id)
                    if origin.is_same
                        && module.cx[id].is_zero()
                        && !self.function.flow.null_is_valid(module.cx[id].ty) => {}
                Place::Const(id) if let Some(address) = GlobalAddress::of(module, id) => {
                    let is_constant = module[address.global]
                        .as_variable()
                        .is_some_and(|variable| variable.is_constant);
                    self.add_other(if is_constant && access == ModRef::READ {
                        ModRef::empty()
                    } else {
                        access
                    });
                }
                _ => {
                    self.unknown |= access;
                    self.add_other(access);
                }
            }
        }
    }

    fn add_unknown_to_arguments(&mut self) {
        let (program, function) = (self.solver.program, self.function);
        let is_reached = |(_, param)| match program.is_pointer(param) {
            true => self.solver.get::<PointerUsage>(param).first_copy != Time::NEVER,
            false => holds_pointers(program, param),
        };
        if !self.found.get(MemoryLocation::Argument).contains(self.unknown)
            && (program.module.cx.signature(function.definition.ty).variadic
                || function.params().any(is_reached))
        {
            self.add(MemoryLocation::Argument, self.unknown);
        }
    }

    fn finish(mut self) -> MemoryEffects {
        let program = self.solver.program;
        self.add_unknown_to_arguments();
        // A location that the dialect has no name for is part of other memory.
        let unnamed = MemoryLocation::ALL
            .into_iter()
            .filter(|location| program.module.dialect < location.first_dialect());
        unnamed.fold(self.found, |found, location| {
            found.with(location, found.get(MemoryLocation::Other))
        })
    }
}

/// Whether `position` is a vector or an aggregate with pointers in it.
pub(crate) fn holds_pointers(program: &Program, position: Position) -> bool {
    fn holds(cx: &irvet_ir::Context, ty: &Type) -> bool {
        ty.is_ptr() || ty.members().iter().any(|&member| holds(cx, &cx[member]))
    }
    let cx = &program.module.cx;
    cx[program.type_of(position)].members().iter().any(|&member| holds(cx, &cx[member]))
}

/// Whether `value`, which stands at `position`, is a parameter that is a vector of pointers.
fn is_vector_param(program: &Program, value: Value, position: Position) -> bool {
    value.as_param().is_some()
        && program.module.cx[program.type_of(position)].is_vector()
        && holds_pointers(program, position)
}

impl Solver<'_> {
    /// What a call may do to memory, with the accesses that its arguments' attributes make.
    pub(crate) fn call_effects(&mut self, site: Site) -> MemoryEffects {
        let call = self.program.call(site);
        let sets =
            (0..call.call.arg_count).flat_map(|index| call.attr_sets(AttrPosition::Param(index)));
        self.call_memory(site)
            | MemoryEffects::only(MemoryLocation::Argument, sets.map(implicit_access).collect())
    }

    /// What a call may do to memory, where argument memory is the callee's.
    pub(crate) fn call_memory(&mut self, site: Site) -> MemoryEffects {
        let call = self.program.call(site);
        let callees = self.callees(site, call).into_iter();
        callees.fold(MemoryEffects::NONE, |all, callee| all | self.callee_memory(call, callee))
    }

    pub(super) fn callee_memory(&mut self, call: CallSite, callee: Callee) -> MemoryEffects {
        let deduced = match (callee.body, callee.code) {
            (Some(body), _) => self.get::<Memory>(body),
            // A number may arrive as a pointer, and a pointer as a number.
            (_, Some(code)) => MemoryEffects::everywhere(self.get::<Memory>(code).anywhere()),
            _ => MemoryEffects::ANY,
        };
        (deduced | call.bundle_memory()) & declared_memory(self.program, call, callee)
    }
}
