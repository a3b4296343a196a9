//! One run's instances, and what the outside can see of them.

use std::fmt;

use irvet_interp::{Cell, Limit, Machine, NewObject, ObjectId, ObjectKind, Stop, region};
use irvet_ir::{Module, Symbol};
use smallvec::SmallVec;

use super::log::{Act, Instance, InstanceSet, Log};

/// The size of the world's instances. They lie twice that far apart.
pub(super) const INSTANCE_SIZE: u64 = 128;
pub(super) const NULL: Cell = Cell::int(0);

/// A value, in terms that mean the same in a source and its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Seen {
    Number(u64),
    /// An instance's number, and an offset into it.
    Instance(u8, u64),
    Global(Symbol, u64),
    /// A pointer into the stack.
    Local,
    /// A pointer to anything else that an optimizer may move or merge.
    Elsewhere,
    /// Poison, undef, or the implementation's choice. In a source it stands for any value.
    Unknown,
}

/// A call of the world, or the end of the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Event {
    pub(super) what: Occasion,
    pub(super) args: SmallVec<[Seen; 3]>,
    /// The content of the slots that the world can reach.
    pub(super) memory: SmallVec<[Seen; 4]>,
    pub(super) alive: InstanceSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Occasion {
    Call(Option<Symbol>),
    Return,
    Unwind,
}

pub(super) fn admit(source: &[Seen], target: &[Seen]) -> bool {
    source.len() == target.len()
        && source.iter().zip(target).all(|(own, other)| *own == Seen::Unknown || own == other)
}

pub(super) struct Scene<'a, 'p> {
    pub(super) machine: &'a mut Machine<'p>,
    pub(super) log: &'a mut Log,
    /// The instances that the world has made.
    pub(super) made: SmallVec<[ObjectId; 32]>,
}

impl Scene<'_, '_> {
    /// A zeroed instance with a count of one.
    pub(super) fn make(&mut self) -> Result<Cell, Stop> {
        let number = self.made.len() as u8;
        if number == Instance::FIRST_BLOCK {
            return Err(Stop::Limit(Limit::Memory));
        }
        let base = region::OUTSIDE + 2 * INSTANCE_SIZE * u64::from(number);
        let new = NewObject::new(ObjectKind::Heap, INSTANCE_SIZE, 16);
        let pointer = self.machine.add_object(&new, base, true)?;
        self.made.push(self.machine.object_of(pointer));
        self.log.push(Act::Birth(Instance(number)));
        Ok(pointer)
    }

    /// `None` for what the program got from an allocator of C's.
    pub(super) fn number(&self, id: ObjectId) -> Option<Instance> {
        let place =
            self.machine.object(id).base.wrapping_sub(region::OUTSIDE) / (2 * INSTANCE_SIZE);
        if self.made.get(place as usize) == Some(&id) {
            return Some(Instance(place as u8));
        }
        let place = self.machine.block_copies().iter().position(|&copy| copy == id)?;
        let number = usize::from(Instance::FIRST_BLOCK) + place;
        (number < Instance::LIMIT).then_some(Instance(number as u8))
    }

    pub(super) fn instance(&self, pointer: Cell) -> Option<Instance> {
        self.number(self.machine.instance_of(pointer)?)
    }

    pub(super) fn instances(&self) -> impl Iterator<Item = (Instance, ObjectId)> {
        let blocks =
            (Instance::FIRST_BLOCK..Instance::LIMIT as u8).zip(self.machine.block_copies());
        (0..).zip(&self.made).chain(blocks).map(|(number, &id)| (Instance(number), id))
    }

    pub(super) fn alive(&self) -> InstanceSet {
        let mut alive = InstanceSet::default();
        let living = self.instances().filter(|&(_, id)| self.machine.object(id).is_live());
        living.for_each(|(instance, _)| alive.insert(instance));
        alive
    }

    /// Logs `act` and carries out `deed`, if `pointer` leads to an instance.
    fn with_instance(
        &mut self,
        pointer: Cell,
        act: fn(Instance) -> Act,
        deed: impl FnOnce(&mut Machine, ObjectId) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Some(id) = self.machine.instance_of(pointer) else { return Ok(()) };
        let Some(instance) = self.number(id) else { return Ok(()) };
        self.log.push(act(instance));
        deed(self.machine, id)
    }

    pub(super) fn touch(&mut self, pointer: Cell) -> Result<(), Stop> {
        self.with_instance(pointer, Act::Touch, |machine, id| {
            machine.live_instance(machine.start_of(id)).map(drop)
        })
    }

    pub(super) fn hold(&mut self, pointer: Cell) -> Result<(), Stop> {
        self.with_instance(pointer, Act::Hold, |machine, id| machine.retain(id, 1))
    }

    /// Takes a reference to the result of the world's call of the program.
    pub(super) fn hold_result(&mut self, pointer: Cell) -> Result<(), Stop> {
        self.with_instance(pointer, Act::Hold, |machine, id| machine.retain_result(id))
    }

    pub(super) fn drop(&mut self, pointer: Cell) -> Result<(), Stop> {
        self.with_instance(pointer, Act::Drop, |machine, id| machine.release(id))
    }

    pub(super) fn pool(&mut self, pointer: Cell) -> Result<(), Stop> {
        self.with_instance(pointer, Act::Pool, |machine, id| machine.autorelease(id))
    }

    pub(super) fn offer(&mut self, pointer: Cell) -> Result<(), Stop> {
        self.with_instance(pointer, Act::Offer, |machine, id| machine.hand_over(id))
    }

    /// Logs what the instance at `pointer` owns now.
    pub(super) fn note_fields(&mut self, pointer: Cell) {
        if self.log.is_on
            && let Some(id) = self.machine.instance_of(pointer)
            && let Some(owner) = self.number(id)
        {
            let owned = self.machine.strong_fields(id);
            let owned = owned.into_iter().filter_map(|field| self.number(field)).collect();
            self.log.push(Act::Owns(owner, owned));
        }
    }

    pub(super) fn see(&self, value: Cell) -> Seen {
        if !value.is_known() {
            return Seen::Unknown;
        }
        if value.is_plain() {
            return Seen::Number(value.bits);
        }
        let (id, module) = (self.machine.object_of(value), self.machine.program.module);
        let object = self.machine.object(id);
        let offset = value.bits.wrapping_sub(object.base);
        match object.kind {
            ObjectKind::Heap => {
                self.number(id).map_or(Seen::Elsewhere, |it| Seen::Instance(it.0, offset))
            }
            ObjectKind::Stack => Seen::Local,
            ObjectKind::Variable(global) | ObjectKind::Function(Some(global)) => {
                let name = module[global].name().filter(|_| !module[global].linkage.is_local());
                name.map_or(Seen::Elsewhere, |name| Seen::Global(name, offset))
            }
            _ => Seen::Elsewhere,
        }
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.checked_sub(Self::FIRST_BLOCK) {
            Some(block) => write!(f, "block{block}"),
            None => write!(f, "object{}", self.0),
        }
    }
}

impl Seen {
    pub(super) fn show(self, module: &Module) -> String {
        let (base, offset) = match self {
            Self::Number(number) => (number.to_string(), 0),
            Self::Instance(number, offset) => (Instance(number).to_string(), offset),
            Self::Global(name, offset) => (format!("@{}", &module.cx[name]), offset),
            Self::Local => ("a stack address".into(), 0),
            Self::Elsewhere => ("a pointer".into(), 0),
            Self::Unknown => ("an unknown value".into(), 0),
        };
        if offset == 0 { base } else { format!("{base} + {offset}") }
    }

    pub(super) fn show_all(values: &[Self], module: &Module) -> String {
        values.iter().map(|value| value.show(module)).collect::<Vec<_>>().join(", ")
    }
}

impl Event {
    pub(super) fn show(&self, module: &Module) -> String {
        let args = Seen::show_all(&self.args, module);
        match self.what {
            Occasion::Call(Some(name)) => format!("calls @{}({args})", &module.cx[name]),
            Occasion::Call(None) => format!("calls a function({args})"),
            Occasion::Return => format!("returns {args}").trim_end().into(),
            Occasion::Unwind => "unwinds".into(),
        }
    }
}
