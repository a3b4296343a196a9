//! Throwing and catching, and the personality routine that reads landing pads.

use irvet_ir::{Inst, Op, Type, Value};

use crate::builtins::table::{Ignored, NULL, Pointer};
use crate::builtins::{Abrupt, Builtin};
use crate::exec::call::Exit;
use crate::{Cell, Cells, FaultKind, Machine, Stop};

pub(in crate::builtins) const FUNCTIONS: &[Builtin] = functions! { machine;
    "__cxa_allocate_exception" (size: u64) -> Pointer => machine.allocate(size, None, false)?;
    "__cxa_free_exception" (object: Pointer) -> () => machine.deallocate(object)?;
    "__cxa_throw" (object: Pointer, ty: Pointer, destructor: Pointer) -> () => Err(machine.throw_new(object, ty, destructor))?;
    "__cxa_rethrow" () -> () => match machine.system.exceptions.caught.last() {
        Some(&object) => Err(machine.raise(object))?,
        None => Err(machine.abort_with(b"terminate called without an active exception\n"))?,
    };
    "__cxa_get_exception_ptr" (object: Pointer) -> Pointer => machine.exception(object)?.caught_as;
    "__cxa_begin_catch" (object: Pointer) -> Pointer => {
        machine.system.exceptions.caught.push(object);
        let exception = machine.exception(object)?;
        exception.is_in_flight = false;
        exception.caught_as
    };
    "__cxa_end_catch" () -> () => machine.end_catch()?;
    "_ZSt19uncaught_exceptionsv _ZSt18uncaught_exceptionv" () -> u64 =>
        machine.system.exceptions.live.iter().filter(|exception| exception.is_in_flight).count() as u64;
    "_ZSt9terminatev __cxa_call_terminate __cxa_call_unexpected" (_rest: Ignored) -> () =>
        Err(machine.abort_with(b"terminate called\n"))?;
};

#[derive(Clone, Copy)]
struct Exception {
    object: Pointer,
    ty: Pointer,
    destructor: Pointer,
    /// What the chosen handler receives: a base of the object, or the value of a pointer.
    caught_as: Pointer,
    is_in_flight: bool,
}

#[derive(Default)]
pub(in crate::builtins) struct Exceptions {
    live: Vec<Exception>,
    /// The object of each handler in progress.
    caught: Vec<Pointer>,
}

impl Exceptions {
    pub(in crate::builtins) fn cells(&self) -> impl Iterator<Item = &Cell> {
        let of_live =
            self.live.iter().flat_map(|it| [&it.object, &it.ty, &it.destructor, &it.caught_as]);
        of_live.chain(&self.caught)
    }
}

/// What a landing pad is told if no clause applies, and if a filter does.
const CLEANUP: u32 = 0;
const FILTER: u32 = -1i32 as u32;

impl Machine<'_> {
    fn exception(&mut self, object: Pointer) -> Result<&mut Exception, Stop> {
        let mut live = self.system.exceptions.live.iter_mut();
        live.rfind(|exception| exception.object.bits == object.bits)
            .ok_or_else(|| FaultKind::NoObject.into())
    }

    pub(super) fn throw_new(
        &mut self,
        object: Pointer,
        ty: Pointer,
        destructor: Pointer,
    ) -> Abrupt {
        let exception = Exception { object, ty, destructor, caught_as: object, is_in_flight: true };
        self.system.exceptions.live.push(exception);
        self.raise(object)
    }

    /// As natively, nothing is unwound unless some handler awaits the exception.
    fn raise(&mut self, object: Pointer) -> Abrupt {
        let mut search = || {
            self.exception(object)?.is_in_flight = true;
            for depth in (1..self.frames.len()).rev() {
                if let Some(pad) = self.landing_pad_below(depth)
                    && self.selector(pad, object)? != CLEANUP
                {
                    self.result = Cells::from_slice(&[object, Cell::int(0)]);
                    return Ok(());
                }
            }
            let ty = self.exception(object)?.ty;
            let name = self.type_name(ty)?;
            Err(self.abort_with(
                &[b"terminate called after throwing an instance of '", &name[..], b"'\n"].concat(),
            ))
        };
        search().map_or_else(Abrupt::Stop, |()| Abrupt::Leave(Exit::Unwind))
    }

    fn end_catch(&mut self) -> Result<(), Abrupt> {
        let object = self.system.exceptions.caught.pop().ok_or(FaultKind::NoObject)?;
        let exception = *self.exception(object)?;
        if exception.is_in_flight
            || self.system.exceptions.caught.iter().any(|other| other.bits == object.bits)
        {
            return Ok(());
        }
        if exception.destructor != NULL {
            self.call_back(exception.destructor, &[exception.object])?;
        }
        self.system.exceptions.live.retain(|other| other.object.bits != object.bits);
        Ok(self.deallocate(exception.object)?)
    }

    /// The number by which landing pads and `llvm.eh.typeid.for` know a type. No type is `...`.
    pub(crate) fn type_number(&mut self, ty: Value) -> Result<u32, Stop> {
        Ok(self.clause(ty)?.first().map_or(0, |info| info.bits as u32) | 1)
    }

    fn clause(&mut self, clause: Value) -> Result<Cells, Stop> {
        self.constant(
            clause.as_const().ok_or_else(|| Stop::unsupported("type that is no constant"))?,
        )
    }

    /// The value of `pad`, where the exception in [`Machine::result`] has arrived. `None` if the
    /// pad is not for that exception.
    pub(crate) fn enter_landing_pad(&mut self, pad: &Inst) -> Result<Option<Cells>, Stop> {
        let object = self.result.first().copied().unwrap_or_default();
        let selector = self.selector(pad, object)?;
        let is_entered = selector != CLEANUP || pad.flags.contains(irvet_ir::Flags::CLEANUP);
        Ok(is_entered.then(|| Cells::from_slice(&[object, Cell::int(selector.into())])))
    }

    /// The number of the first clause of `pad` that applies to the exception.
    fn selector(&mut self, pad: &Inst, object: Pointer) -> Result<u32, Stop> {
        let Exception { object, ty, .. } = *self.exception(object)?;
        for &clause in &pad.operands {
            let is_filter = matches!(clause, Value::Const(id) if matches!(self.module.cx[self.module.cx[id].ty], Type::Array { .. }));
            let mut found = None;
            for wanted in self.clause(clause)? {
                found = found.or(self.caught_as(object, ty, wanted)?);
            }
            match found {
                None if is_filter => return Ok(FILTER),
                Some(caught_as) if !is_filter => {
                    self.exception(object)?.caught_as = caught_as;
                    return self.type_number(clause);
                }
                _ => {}
            }
        }
        Ok(CLEANUP)
    }
}

impl<'p> Machine<'p> {
    /// Where the call at `depth` unwinds to, if an `invoke` made it.
    fn landing_pad_below(&self, depth: usize) -> Option<&'p Inst> {
        let (normal, code) = (self.frames[depth].site?.edges?, self.frames[depth - 1].code?);
        let body = self.module.body(code.function);
        let mut insts =
            body[code.edges[normal as usize + 1].block].insts().iter().map(|&id| &body[id]);
        insts.find(|inst| inst.op == Op::LandingPad)
    }
}
