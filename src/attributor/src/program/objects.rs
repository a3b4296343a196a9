//! Pointer info: which writes reach which loads, for objects whose address does not escape.
//!
//! The objects are stack slots, heap blocks and internal variables. A *slot* is an offset and type
//! at which one of them is loaded or stored directly. A load of a slot is like a phi: it yields one
//! of the values that reach it. These are found by a short walk back from the load, or else are
//! taken to be all that the slot ever holds.
//!
//! An `alloca` or `malloc` that runs twice makes two objects. A direct access reaches the latest,
//! so the walk ends at the allocation; any other access may reach either, and hides no earlier write.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use fixedbitset::FixedBitSet;
use irvet_analysis::allocation::AllocatorCall;
use irvet_analysis::fold;
use irvet_ir::{BlockId, ConstId, GlobalId, Inst, Op, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::accesses::{Access, AccessWalk, Action};
use super::operands::GlobalUses;
use super::{Entry, Place, Position, Positions, Program, Site};

/// How many instructions the walk back from a load may pass.
const MAX_WALK: usize = 160;

/// Accesses of up to this many bytes are found by their offset. Of the others, an object may have
/// `MAX_WIDE` before each is taken to reach every slot.
const NARROW_BYTES: i64 = 16;
const MAX_WIDE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SlotId(u32);
entity_impl!(SlotId, "slot");

/// Where a loaded value may come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Store(Site),
    Constant(Position),
}

#[derive(Clone)]
pub(crate) struct Reaching {
    pub(crate) sources: SmallVec<[Source; 2]>,
    /// Whether every store among the sources runs in the same call of the function as the load.
    pub(crate) is_local: bool,
}

pub(crate) struct Slot {
    pub(crate) position: Position,
    /// All that the slot ever holds, if that is known.
    pub(crate) contents: Option<Reaching>,
    /// The direct stores to the slot.
    pub(crate) stores: Vec<Site>,
    /// Every instruction that may read some of the slot's bytes, if they are few.
    pub(crate) readers: Option<Vec<Site>>,
    /// Whether the object is a function's own, and not a variable.
    pub(crate) is_own: bool,
    /// Whether it is, and the readers are all direct loads of the slot.
    pub(crate) is_private: bool,
}

#[derive(Default)]
pub(crate) struct Objects {
    pub(crate) slots: PrimaryMap<SlotId, Slot>,
    /// The slot of each direct load and store.
    slot_of: FxHashMap<Site, SlotId>,
    /// The loads whose walk came to an end.
    reaching: FxHashMap<Site, Reaching>,
    /// The direct writes to objects that nothing reads.
    pub(crate) unread_writes: FxHashSet<Site>,
    /// The internal variables that nothing writes.
    unwritten: FixedBitSet,
}

#[derive(Clone, Copy)]
enum Object {
    /// `zeroed` is false if it starts undefined.
    Local {
        birth: Site,
        zeroed: bool,
    },
    Variable {
        initializer: ConstId,
    },
}

impl Object {
    /// The instruction at which a walk back from a load meets `write`. A function that names a
    /// variable may also be handed its address.
    fn seen_at(self, write: &Access) -> Site {
        match self {
            Self::Local { .. } => write.via,
            Self::Variable { .. } => write.site,
        }
    }
}

impl Objects {
    pub(super) fn find(program: &mut Program, uses: GlobalUses) -> Self {
        let mut positions = std::mem::take(&mut program.positions);
        let mut variable_uses = uses.variables;
        let mut escaped = FixedBitSet::with_capacity(program.module.global_id_bound());
        escaped.extend(
            uses.mentions
                .iter()
                .filter_map(|&id| Some(program.module.cx[id].named_global()?.index())),
        );
        let objects =
            Self { unwritten: FixedBitSet::with_capacity(escaped.len()), ..Self::default() };
        let mut finder =
            Finder { program, objects, constants: FxHashMap::default(), positions: &mut positions };
        let mut walk = AccessWalk::new(finder.program);

        // After `longjmp`, memory is as it was at the jump, which no path of the graph shows.
        let functions = finder.program.functions.values();
        for function in functions.filter(|f| f.is_annotatable && !f.traits.calls_returns_twice) {
            let blocks = function.calls.iter().filter_map(|call| match call.allocator {
                Some(AllocatorCall::Allocate { zeroed }) => Some((call.site.inst, zeroed)),
                _ => None,
            });
            for (inst, zeroed) in function.allocas.iter().map(|&inst| (inst, false)).chain(blocks) {
                walk.restart();
                if walk.follow(function.id, function.flow.uses.of(inst), 0).is_some() {
                    let object = Object::Local { birth: function.site(inst), zeroed };
                    finder.add(object, &mut walk.accesses);
                }
            }
        }

        variable_uses.sort_by_key(|using| using.address.global);
        for uses in variable_uses.chunk_by(|a, b| a.address.global == b.address.global) {
            let global = uses[0].address.global;
            let Some(initializer) = initializer(finder.program, global) else { continue };
            walk.restart();
            if !escaped.contains(global.index())
                && uses.iter().all(|using| {
                    walk.follow(using.function, &[using.at], using.address.offset.into()).is_some()
                })
            {
                let is_unwritten = walk.accesses.iter().all(|access| access.action.reads());
                finder.objects.unwritten.set(global.index(), is_unwritten);
                finder.add(Object::Variable { initializer }, &mut walk.accesses);
            }
        }
        let objects = finder.objects;
        drop(walk);
        program.positions = positions;
        objects
    }

    pub(crate) fn slot_of(&self, access: Site) -> Option<&Slot> {
        self.slot_of.get(&access).map(|&slot| &self.slots[slot])
    }

    /// Whether `site` writes to a tracked object, and to nothing else.
    pub(crate) fn is_tracked_write(&self, site: Site, inst: &Inst) -> bool {
        matches!(inst.op, Op::Store(_)) && self.slot_of.contains_key(&site)
            || self.unread_writes.contains(&site)
    }

    pub(crate) fn reaching(&self, load: Site) -> Option<&Reaching> {
        self.reaching.get(&load)
    }
}

impl Program<'_> {
    /// What `global` holds throughout every run, if it is a variable that never changes.
    pub(crate) fn fixed_contents(&self, global: GlobalId) -> Option<ConstId> {
        let is_constant = self.module[global].as_variable()?.is_constant;
        initializer(self, global)
            .filter(|_| is_constant || self.objects.unwritten.contains(global.index()))
    }
}

/// What `global` surely holds when the program starts. Other code may reach a variable through
/// the bounds of its section.
fn initializer(program: &Program, global: GlobalId) -> Option<ConstId> {
    let global = &program.module[global];
    let variable = global.as_variable().filter(|variable| !variable.externally_initialized)?;
    let is_hidden = global.section.is_none() && global.thread_local.is_none();
    variable
        .init
        .filter(|_| !global.linkage.is_interposable() && (variable.is_constant || is_hidden))
}

struct Finder<'a, 'm> {
    program: &'a Program<'m>,
    objects: Objects,
    constants: FxHashMap<ConstId, Position>,
    positions: &'a mut Positions,
}

/// The bytes and type of a slot.
struct Shape {
    bytes: Range<i64>,
    ty: TypeId,
}

impl Shape {
    fn of(access: &Access) -> Option<Self> {
        let (Action::Load(ty) | Action::Store(ty)) = access.action else { return None };
        Some(Self { bytes: access.bytes.clone().filter(|_| access.is_direct)?, ty })
    }

    fn overlaps(&self, access: &Access) -> bool {
        access
            .bytes
            .as_ref()
            .is_none_or(|own| own.start < self.bytes.end && self.bytes.start < own.end)
    }

    fn matches(&self, access: &Access) -> bool {
        access.bytes.as_ref() == Some(&self.bytes)
            && matches!(access.action, Action::Load(ty) | Action::Store(ty) if ty == self.ty)
    }
}

fn narrow_start(access: &Access) -> Option<i64> {
    access
        .bytes
        .as_ref()
        .filter(|bytes| bytes.end - bytes.start <= NARROW_BYTES)
        .map(|bytes| bytes.start)
}

impl Finder<'_, '_> {
    fn add(&mut self, object: Object, accesses: &mut [Access]) {
        if !accesses.iter().any(|access| access.action.reads()) {
            let writes = accesses.iter().filter(|access| {
                let is_block_write = matches!(access.action, Action::Zero | Action::Write)
                    && irvet_analysis::pointer::BlockAccess::of(
                        self.program.module,
                        self.program.inst(access.site),
                    )
                    .is_some();
                access.is_direct && (is_block_write || matches!(access.action, Action::Store(_)))
            });
            self.objects.unread_writes.extend(writes.map(|access| access.site));
        }
        accesses.sort_by_key(narrow_start);
        let accesses = &*accesses;
        let (wide, narrow) =
            accesses.split_at(accesses.partition_point(|a| narrow_start(a).is_none()));
        let mut writes: Vec<&Access> = accesses.iter().filter(|a| !a.action.reads()).collect();
        writes.sort_by_key(|write| object.seen_at(write));

        for access in accesses {
            let Some(shape) = Shape::of(access) else { continue };
            if !self.objects.slot_of.contains_key(&access.site) {
                let first = narrow
                    .partition_point(|a| narrow_start(a) <= Some(shape.bytes.start - NARROW_BYTES));
                let near =
                    narrow[first..].iter().take_while(|a| narrow_start(a) < Some(shape.bytes.end));
                let overlapping =
                    wide.iter().take(MAX_WIDE).chain(near).filter(|a| shape.overlaps(a));
                self.add_slot(object, &shape, access, overlapping, wide.len() <= MAX_WIDE);
            }
            if access.action.reads()
                && let Some(reaching) = self.walk_back(object, &shape, access.site, &writes)
            {
                self.objects.reaching.insert(access.site, reaching);
            }
        }
    }

    /// `is_complete` says whether `overlapping` holds every access that overlaps the slot.
    fn add_slot<'a>(
        &mut self,
        object: Object,
        shape: &Shape,
        first: &Access,
        overlapping: impl Iterator<Item = &'a Access>,
        is_complete: bool,
    ) {
        let id = self.objects.slots.next_key();
        let is_local = matches!(object, Object::Local { .. });
        let initial = self.initial(object, shape).filter(|_| is_complete);
        let mut slot = Slot {
            position: self.positions.push(Entry::new(
                Place::Slot(id),
                shape.ty,
                self.positions.next_key(),
            )),
            contents: initial
                .map(|source| Reaching { sources: smallvec::smallvec![source], is_local }),
            stores: Vec::new(),
            readers: is_complete.then(Vec::new),
            is_own: is_local,
            is_private: is_local && is_complete,
        };
        self.objects.slot_of.insert(first.site, id);
        for access in overlapping {
            let is_member = access.is_direct && shape.matches(access);
            if is_member {
                self.objects.slot_of.insert(access.site, id);
            }
            if access.action.reads() {
                slot.is_private &= is_member;
                slot.readers.iter_mut().for_each(|readers| readers.push(access.site));
                continue;
            }
            slot.stores.extend(is_member.then_some(access.site));
            slot.contents = slot.contents.and_then(|mut contents| {
                self.add_write(&mut contents, shape, access).map(|()| contents)
            });
        }
        self.objects.slots.push(slot);
    }

    fn constant(&mut self, constant: ConstId) -> Source {
        let ty = self.program.module.cx[constant].ty;
        Source::Constant(*self.constants.entry(constant).or_insert_with(|| {
            self.positions.push(Entry::new(Place::Const(constant), ty, self.positions.next_key()))
        }))
    }

    fn initial(&mut self, object: Object, shape: &Shape) -> Option<Source> {
        let module = self.program.module;
        let constant = match object {
            Object::Local { zeroed: true, .. } => module.cx.zero(shape.ty),
            Object::Local { .. } => module.cx.undef(shape.ty),
            Object::Variable { initializer } => {
                fold::load(module, initializer, shape.bytes.start.try_into().ok()?, shape.ty)?
            }
        };
        Some(self.constant(constant))
    }

    /// `None` if what the write leaves in the slot is not known.
    fn add_write(&mut self, reaching: &mut Reaching, shape: &Shape, write: &Access) -> Option<()> {
        let cx = &self.program.module.cx;
        let covers =
            |bytes: &Range<i64>| bytes.start <= shape.bytes.start && shape.bytes.end <= bytes.end;
        let source = match write.action {
            Action::Store(_) if shape.matches(write) => Source::Store(write.site),
            Action::Zero if write.bytes.as_ref().is_some_and(covers) => {
                self.constant(cx.zero(shape.ty))
            }
            Action::Forget => self.constant(cx.undef(shape.ty)),
            _ => return None,
        };
        reaching.is_local &= write.via == write.site;
        reaching.sources.push(source);
        Some(())
    }

    /// `writes` are those of the whole object, ordered by where they are seen.
    fn walk_back(
        &mut self,
        object: Object,
        shape: &Shape,
        load: Site,
        writes: &[&Access],
    ) -> Option<Reaching> {
        let function = &self.program[load.function];
        let (flow, body) = (&function.flow, function.flow.body);
        let mut reaching = Reaching { sources: SmallVec::new(), is_local: true };
        let mut entered = SmallVec::<[BlockId; 16]>::new();
        let mut pending = SmallVec::<[(BlockId, usize); 8]>::new();
        pending.push((flow.block(load.inst), flow.index(load.inst) as usize));
        let mut budget = MAX_WALK;
        'paths: while let Some((block, end)) = pending.pop() {
            for &inst in body[block].insts()[..end].iter().rev() {
                budget = budget.checked_sub(1)?;
                let (site, op) = (function.site(inst), &body[inst].op);
                match object {
                    Object::Local { birth, .. } if birth == site => {
                        reaching.sources.push(self.initial(object, shape)?);
                        continue 'paths;
                    }
                    // A callee or another thread may write the variable by its name.
                    Object::Variable { .. }
                        if op.call().is_some()
                            || irvet_analysis::explorer::may_synchronize(&body[inst]) =>
                    {
                        return None;
                    }
                    _ if op.call().is_none() && !matches!(op, Op::Store(_)) => continue,
                    _ => {}
                }
                let here =
                    writes[writes.partition_point(|write| object.seen_at(write) < site)..].iter();
                let mut is_hidden = false;
                for write in here
                    .take_while(|write| object.seen_at(write) == site)
                    .filter(|w| shape.overlaps(w))
                {
                    self.add_write(&mut reaching, shape, write)?;
                    is_hidden |= write.is_direct && write.action != Action::Forget;
                }
                if is_hidden {
                    continue 'paths;
                }
            }
            if block == body.entry() {
                return None;
            }
            for &from in flow.cfg.predecessors(block) {
                budget = budget.checked_sub(1)?;
                if flow.cfg.is_reachable(from) && !entered.contains(&from) {
                    entered.push(from);
                    pending.push((from, body[from].insts().len()));
                }
            }
        }
        Some(reaching)
    }
}
