//! How library functions are written down, and how they are called.

use irvet_ir::{FloatKind, Int, Module, Type, TypeId};

use crate::exec::call::Exit;
use crate::value::{Lane, low_bits, sign_extend};
use crate::{Cell, Cells, Class, LaneType, Limit, Machine, Pause, Stop};

/// A table of functions. Each row is `"name alias..." (parameters) -> Result => body;`, and its
/// Rust types say which C types a declaration must have.
macro_rules! functions {
    ($machine:ident; $($names:literal ($($arg:ident: $ty:ty),*) -> $result:ty => $body:expr;)*) => {
        &[$($crate::builtins::Builtin {
            names: $names,
            result: <$result as $crate::builtins::table::Returned>::KIND,
            params: &[$(<$ty as $crate::builtins::table::Parameter>::KIND),*],
            run: |$machine, _args| {
                $(let $arg = <$ty as $crate::builtins::table::Parameter>::take($machine, _args)?;)*
                let result: $result = $body;
                $crate::builtins::table::Returned::give(result, &mut $machine.result);
                Ok(())
            },
        }),*]
    };
}

pub(crate) struct Builtin {
    pub(super) names: &'static str,
    pub(super) result: Kind,
    pub(super) params: &'static [Kind],
    /// Leaves its result in [`Machine::result`].
    pub(super) run: fn(&mut Machine, &mut Args) -> Result<(), Abrupt>,
}

/// A class of C types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Void,
    Pointer,
    /// Of up to 64 bits.
    Integer,
    Real,
    /// The `...` that ends a list of parameters.
    Rest,
    Any,
}

impl Builtin {
    pub(super) fn fits(&self, module: &Module, ty: TypeId) -> bool {
        let kind = |&ty: &TypeId| match module.cx[ty] {
            Type::Void => Kind::Void,
            Type::Ptr(_) => Kind::Pointer,
            Type::Int(..=64) => Kind::Integer,
            Type::Float(_) => Kind::Real,
            _ => Kind::Any,
        };
        let signature = module.cx.signature(ty);
        let mut params =
            signature.params.iter().map(kind).chain(signature.variadic.then_some(Kind::Rest));
        [Kind::Any, kind(&signature.ret)].contains(&self.result)
            && self
                .params
                .iter()
                .all(|&wanted| wanted == Kind::Any || params.next() == Some(wanted))
            && (self.params.last() == Some(&Kind::Any) || params.next().is_none())
    }
}

/// A library function ends otherwise than by returning.
pub(crate) enum Abrupt {
    Stop(Stop),
    Leave(Exit),
}

impl<T: Into<Stop>> From<T> for Abrupt {
    fn from(stop: T) -> Self {
        Self::Stop(stop.into())
    }
}

/// The arguments that are yet to be taken.
pub(super) struct Args<'a> {
    /// An index into [`Machine::args`].
    cell: usize,
    /// Of all parameters.
    types: &'a [TypeId],
    pub(super) taken: usize,
}

impl Args<'_> {
    fn next(&mut self, machine: &Machine) -> Cell {
        (self.cell, self.taken) = (self.cell + 1, self.taken + 1);
        machine.args[self.cell - 1]
    }
}

pub(super) trait Parameter: Sized {
    const KIND: Kind;
    fn take(machine: &mut Machine, args: &mut Args) -> Result<Self, Stop>;
}

pub(super) trait Returned {
    const KIND: Kind;
    fn give(self, result: &mut Cells);
}

pub(super) type Pointer = Cell;
pub(super) const NULL: Pointer = Cell::int(0);

impl Parameter for Pointer {
    const KIND: Kind = Kind::Pointer;
    fn take(machine: &mut Machine, args: &mut Args) -> Result<Self, Stop> {
        Ok(args.next(machine))
    }
}

impl Returned for Pointer {
    const KIND: Kind = Kind::Pointer;
    fn give(self, result: &mut Cells) {
        result.clear();
        result.push(self);
    }
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Parameter for $ty {
            const KIND: Kind = Kind::Integer;
            fn take(machine: &mut Machine, args: &mut Args) -> Result<Self, Stop> {
                let (ty, cell) = (args.types[args.taken], args.next(machine));
                let bits = machine.require_number(cell)?;
                if Self::MIN == 0 {
                    return Ok(bits as Self);
                }
                Ok(sign_extend(bits, machine.program.lane_type(ty)?.bits) as Self)
            }
        }

        impl Returned for $ty {
            const KIND: Kind = Kind::Integer;
            fn give(self, result: &mut Cells) {
                Cell::int(self as u64).give(result);
            }
        }
    )*};
}
integers!(u8, i64, u64);

impl Returned for bool {
    const KIND: Kind = Kind::Integer;
    fn give(self, result: &mut Cells) {
        u8::from(self).give(result);
    }
}

impl Returned for () {
    const KIND: Kind = Kind::Void;
    fn give(self, result: &mut Cells) {
        result.clear();
    }
}

/// Stands for any further parameters, none of which is looked at.
pub(super) struct Ignored;

impl Parameter for Ignored {
    const KIND: Kind = Kind::Any;
    fn take(_: &mut Machine, _: &mut Args) -> Result<Self, Stop> {
        Ok(Self)
    }
}

/// A result of whatever type the declaration has.
impl Returned for Cells {
    const KIND: Kind = Kind::Any;
    fn give(self, result: &mut Cells) {
        *result = self;
    }
}

/// A floating-point value of any format.
#[derive(Clone)]
pub(super) struct Real {
    pub(super) kind: FloatKind,
    pub(super) lane: Lane,
}

impl Real {
    pub(super) fn from_bits(kind: FloatKind, bits: u128) -> Self {
        Self { kind, lane: Lane::known(Int::from_u128(kind.bits(), bits)) }
    }

    pub(super) fn lane_type(&self) -> LaneType {
        LaneType { class: Class::Float(self.kind), bits: self.kind.bits() }
    }
}

impl Parameter for Real {
    const KIND: Kind = Kind::Real;
    fn take(machine: &mut Machine, args: &mut Args) -> Result<Self, Stop> {
        let ty = machine.program.lane_type(args.types[args.taken])?;
        let Class::Float(kind) = ty.class else { unreachable!("the declaration fits") };
        let cells = Cells::from_slice(&machine.args[args.cell..][..ty.cells()]);
        (args.cell, args.taken) = (args.cell + cells.len(), args.taken + 1);
        Ok(Self { kind, lane: machine.lane(ty, &cells)? })
    }
}

impl Returned for Real {
    const KIND: Kind = Kind::Real;
    fn give(self, result: &mut Cells) {
        result.clear();
        self.lane.push_cells(result);
    }
}

/// Bounds the host's stack, whatever the limit on the program's.
const MOST_CALLBACKS: usize = 100;

impl<'p> Machine<'p> {
    /// Carries out the top frame's call, of the function type `ty`, and ends that frame.
    pub(crate) fn run_builtin(&mut self, builtin: &Builtin, ty: TypeId) -> Result<(), Stop> {
        let signature = self.module.cx.signature(ty);
        let mut args =
            Args { cell: self.frame().args_at as usize, types: &signature.params, taken: 0 };
        match (builtin.run)(self, &mut args) {
            Ok(()) => {}
            Err(Abrupt::Leave(exit)) => return self.leave(exit),
            Err(Abrupt::Stop(stop)) => return Err(stop),
        }
        if self.result.len() != self.program.cell_count(signature.ret)? {
            return Err(Stop::unsupported("library function with an unusual result type"));
        }
        if let (&Type::Int(width), [cell]) = (&self.module.cx[signature.ret], &mut self.result[..])
        {
            cell.bits &= low_bits(width);
        }
        self.leave(Exit::Return)
    }

    /// The result type of the library function in progress.
    pub(super) fn result_type(&self) -> Result<LaneType, Stop> {
        let contract = self.frame().contracts().next_back().expect("the call has a type");
        self.program.lane_type(contract.result.ty)
    }

    /// The name by which the library function in progress is declared.
    pub(super) fn callee_name(&self) -> &'p [u8] {
        self.frame().contract.map_or(b"", |contract| self.module.name(contract.function))
    }

    /// Calls a function of a whole program, and runs it to its end. Gives its result, or zero.
    pub(crate) fn call_back(&mut self, callee: Cell, args: &[Cell]) -> Result<Cell, Abrupt> {
        if self.system.callbacks == MOST_CALLBACKS {
            return Err(Stop::Limit(Limit::Depth).into());
        }
        self.system.callbacks += 1;
        let pause = self.call(callee, args).and_then(|()| self.run_with_library());
        self.system.callbacks -= 1;
        match pause? {
            Pause::Returned => Ok(self.result.first().copied().unwrap_or_default()),
            _ if self.system.jump.is_some() => Err(Abrupt::Leave(Exit::Jump)),
            _ => Err(Abrupt::Leave(Exit::Unwind)),
        }
    }

    /// As [`Machine::run`], but the only outside world is the library.
    fn run_with_library(&mut self) -> Result<Pause, Stop> {
        loop {
            let pause = self.run()?;
            if pause != Pause::External {
                return Ok(pause);
            }
            let frame = *self.frame();
            let types = frame.contracts().next().map(|contract| contract.signature.0);
            match self.system.statics.function(frame.callee).zip(types) {
                Some((builtin, ty)) if builtin.fits(self.module, ty) => {
                    self.run_builtin(builtin, ty)?
                }
                _ => {
                    let name = frame.contract.map(|it| self.module.show_global(it.function));
                    return Err(Stop::unsupported(format!(
                        "external function {}",
                        name.unwrap_or_default()
                    )));
                }
            }
        }
    }
}
