//! Pointers, and the graph of objects behind them.
//!
//! By default an object is roomy and well aligned, so that the source is likely to be defined.
//! The search then repeats a run with each object cut down to what the source needed of it.

use irvet_interp::{Address, Cell, LaneType, NewObject, ObjectId, ObjectKind, Stop, region};
use irvet_ir::attr::ModRef;
use irvet_ir::{GlobalId, Type, TypeId};
use smallvec::SmallVec;

use super::{Values, Wanted, numbers};
use crate::choices::{Key, Rng, Topic, mix};
use crate::duel::Duel;
use crate::pair::Twin;

const ROOMY_ALIGN: u64 = 64;
const ROOMY_SIZE: u64 = 32;
const LARGEST_ROOMY_SIZE: u64 = 1024;
/// The words of an object, or scalars of a global, that are each a choice of their own.
const DRAWN_WORDS: usize = 16;
/// Beyond this many objects, or this depth, pointers lead to existing ones.
const MAX_OBJECTS: usize = 10;
const MAX_DEPTH: u32 = 3;

/// The choices under [`Topic::Form`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Fresh,
    Null,
    /// Into an object that the world already knows.
    Alias,
    Function,
    /// An address without provenance.
    Bare,
    /// The end of a fresh object, which is also the address of a global.
    Abutting,
}

/// The choices under [`Topic::State`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Writable,
    Constant,
    Freed,
}

/// An object that the world has made.
#[derive(Clone, Copy)]
pub(crate) struct Made {
    pub(crate) key: Key,
    /// In the source.
    pub(crate) object: ObjectId,
    /// The offset that the first pointer to it has.
    pub(crate) lead: u64,
}

impl Twin<Cell> {
    pub(crate) fn offset(self, bytes: i64) -> Self {
        self.map(|cell| cell.offset(bytes))
    }
}

impl Duel<'_> {
    pub(crate) fn draw_pointer(
        &mut self,
        key: Key,
        width: u32,
        wanted: Wanted,
    ) -> Result<Twin<Cell>, Stop> {
        let survey = &self.pair.survey;
        let odds = |is_possible: bool, weight: u64| if is_possible { weight } else { 0 };
        let is_crowded = wanted.depth >= MAX_DEPTH || self.world.made.len() >= MAX_OBJECTS;
        let is_free = wanted.extent == 0 && wanted.align <= 1 && !wanted.is_new;
        let form = self.choices.weighted(
            key.on(Topic::Form),
            [
                (Form::Fresh, if wanted.depth > 0 { odds(!is_crowded, 40) } else { 62 }),
                (
                    Form::Null,
                    odds(!wanted.is_nonnull, self.world.slant.null + odds(survey.uses_null, 15)),
                ),
                (Form::Alias, if wanted.is_unaliased { 3 } else { 26 }),
                (
                    Form::Function,
                    odds(
                        is_free && survey.calls_indirectly,
                        if wanted.is_called { 900 } else { 14 },
                    ),
                ),
                (Form::Bare, odds(is_free && wanted.depth == 0, 2)),
                (Form::Abutting, odds(is_free && survey.compares_pointers && wanted.depth == 0, 4)),
            ],
        );
        let existing = match form {
            Form::Null => Some(Twin::same(Cell::int(0))),
            _ if wanted.is_new => None,
            Form::Fresh => None,
            Form::Alias => self.draw_alias(key, wanted),
            Form::Function => Some(self.draw_function(key)?),
            Form::Bare => {
                let address = self
                    .choices
                    .draw(key.on(Topic::Value), |rng| numbers::int(rng, width, survey, &[]));
                // An address at which the machine may put an object would not be bare.
                let is_vacant = |address: &u64| !(region::LABELS..1 << 31).contains(address);
                Some(address & numbers::mask(width))
                    .filter(is_vacant)
                    .map(|address| Twin::same(Cell::int(address)))
            }
            Form::Abutting => self.draw_abutting(key)?,
        };
        match existing {
            Some(pointer) => Ok(pointer),
            None if wanted.depth > MAX_DEPTH => Ok(Twin::same(Cell::int(0))),
            None => self.draw_object(key, wanted),
        }
    }

    fn draw_alias(&mut self, key: Key, wanted: Wanted) -> Option<Twin<Cell>> {
        let is_suitable = |pointer: &Twin<Cell>| {
            let object = self.source.object(self.source.object_of(pointer.source));
            let is_aligned = pointer.source.bits.is_multiple_of(wanted.align.max(1));
            is_aligned
                && object.span(pointer.source.bits, wanted.extent).is_some()
                && self.source.rival(pointer.source).is_none()
                && object.is_live()
                && self.source.lasting_rights(pointer.source).is_all()
                && (object.address == Address::Fixed || !self.world.is_answering_query)
        };
        // The latest come first, and are the likeliest: two arguments alias more often than a global.
        let known: SmallVec<[_; 16]> =
            self.world.known.iter().rev().copied().filter(is_suitable).take(16).collect();
        let len = known.len() as u64;
        let index =
            self.choices.draw(key.on(Topic::Callee), |rng| rng.below(len).min(rng.below(len + 1)));
        let pointer = *known.get(index as usize).or(known.first())?;
        let offset = self.choices.draw(key.on(Topic::Offset), |rng| {
            [0, 0, 0, 0, 0, 0, 8, 8, 4, 1][rng.below(10) as usize]
        });
        Some(pointer.offset((offset % 64) as i64)).filter(is_suitable).or(Some(pointer))
    }

    fn draw_function(&mut self, key: Key) -> Result<Twin<Cell>, Stop> {
        let functions = &self.pair.functions;
        let index = self.choices.draw(key.on(Topic::Callee), |rng| {
            if rng.percent(55) { 0 } else { 1 + rng.below(functions.len() as u64) }
        });
        // A function that is compared with another one is not the same in both.
        let is_shared = |function: &&Twin<GlobalId>| {
            self.pair.entries.iter().all(|entry| {
                entry.target == Ok(function.target) && entry.source == function.source
                    || entry.target != Ok(function.target) && entry.source != function.source
            })
        };
        match functions.get((index as usize).wrapping_sub(1)).filter(is_shared) {
            Some(&function) => self.address_of(function),
            None => {
                self.add_object(&NewObject::new(ObjectKind::Function(None), 0, 16), None, false)
            }
        }
    }

    fn draw_abutting(&mut self, key: Key) -> Result<Option<Twin<Cell>>, Stop> {
        let Some(global) = self.choices.one_of(key.on(Topic::Callee), &self.pair.variables) else {
            return Ok(None);
        };
        let end = self.address_of(global)?.source.bits;
        if self.world.abutting.is_some() || end < region::VISIBLE {
            return Ok(None);
        }
        self.world.abutting = Some(key);
        let start = self.add_object(
            &NewObject::new(ObjectKind::Outside, ROOMY_SIZE, 1),
            Some(end - ROOMY_SIZE),
            false,
        )?;
        self.world.made.push(Made {
            key,
            object: self.source.object_of(start.source),
            lead: ROOMY_SIZE,
        });
        self.world.known.push(start);
        self.fill_object(key, start, 0, ROOMY_SIZE, MAX_DEPTH)?;
        Ok(Some(start.offset(ROOMY_SIZE as i64)))
    }

    /// Makes the same object in both machines, at `base` or else at the next free address.
    pub(crate) fn add_object(
        &mut self,
        new: &NewObject,
        base: Option<u64>,
        is_new: bool,
    ) -> Result<Twin<Cell>, Stop> {
        let base =
            base.unwrap_or_else(|| region::barely_aligned(self.world.free_address, new.align));
        self.world.free_address =
            self.world.free_address.max(base.saturating_add(new.size).saturating_add(16));
        if self.world.free_address >= region::LOCAL {
            return Err(Stop::Limit(irvet_interp::Limit::Memory));
        }
        Ok(Twin {
            source: self.source.add_object(new, base, is_new)?,
            target: self.target.add_object(new, base, is_new)?,
        })
    }

    fn draw_object(&mut self, key: Key, wanted: Wanted) -> Result<Twin<Cell>, Stop> {
        let survey = &self.pair.survey;
        let roomy = survey
            .reach
            .clamp(ROOMY_SIZE, LARGEST_ROOMY_SIZE)
            .max(wanted.extent)
            .next_multiple_of(8);
        let seldom =
            |rng: &mut Rng, percent, value: u64| if rng.percent(percent) { value } else { 0 };
        // For both, zero stands for the roomy default.
        let size = self.choices.draw(key.on(Topic::Size), |rng| {
            let size = [wanted.extent, wanted.extent + rng.below(9), 4 * roomy, 256]
                [rng.below(4) as usize];
            seldom(rng, if survey.steps_back { 20 } else { 8 }, 1 + size)
        });
        let align = self.choices.draw(key.on(Topic::Align), |rng| {
            let log = u64::from(wanted.align.max(1).ilog2()) + rng.below(4).min(rng.below(5));
            seldom(rng, self.world.slant.misaligned, 1 + log)
        });
        let size = size.checked_sub(1).unwrap_or(roomy).min(1 << 24).max(wanted.extent);
        let align = align
            .checked_sub(1)
            .map_or(ROOMY_ALIGN.max(wanted.align), |log| wanted.align.max(1 << log.min(20)));
        let lead = self.choices.draw(key.on(Topic::Lead), |rng| {
            seldom(rng, if survey.steps_back { 50 } else { 8 }, ROOMY_SIZE)
        }) % 4096;
        let skew = if align < ROOMY_ALIGN {
            self.choices.draw(key.on(Topic::Skew), |rng| rng.below(4)) % 4
        } else {
            0
        };
        let state = self.choices.weighted(
            key.on(Topic::State),
            [
                (State::Writable, 96),
                (State::Constant, 3),
                (State::Freed, u64::from(wanted.extent == 0)),
            ],
        );

        let anchor = region::barely_aligned(
            (self.world.free_address + lead).next_multiple_of(ROOMY_ALIGN),
            align,
        ) + 2 * align * skew;
        let kind = if state == State::Constant { ObjectKind::Outside } else { ObjectKind::Heap };
        let start = self.add_object(
            &NewObject::new(kind, lead + size, 1),
            Some(anchor - lead),
            wanted.is_new,
        )?;
        let objects = Twin {
            source: self.source.object_of(start.source),
            target: self.target.object_of(start.target),
        };
        let pointer = start.offset(lead as i64);
        self.world.made.push(Made { key, object: objects.source, lead });
        if self.measures_footprints {
            self.source.observe(objects.source);
        }
        // LLVM takes the world to have forgotten a `noalias` result.
        if !wanted.is_new {
            self.world.known.push(pointer);
        }
        self.fill_object(key, pointer, lead, size, wanted.depth + 1)?;
        for (machine, object) in
            [(&mut self.source, objects.source), (&mut self.target, objects.target)]
        {
            match state {
                State::Constant => machine.set_constant(object),
                State::Freed if wanted.extent == 0 => machine.discard(object),
                State::Freed | State::Writable => {}
            }
        }
        Ok(pointer)
    }

    fn initialize(&mut self, at: Twin<Cell>, len: u64, value: Twin<Cell>) {
        self.source.initialize(at.source, len as usize, value.source);
        self.target.initialize(at.target, len as usize, value.target);
    }

    /// Fills the `lead` bytes before `pointer` and the `size` bytes from it on. What lies at an
    /// offset depends on neither, so that an object can be cut down without changing the run.
    pub(crate) fn fill_object(
        &mut self,
        key: Key,
        pointer: Twin<Cell>,
        lead: u64,
        size: u64,
        depth: u32,
    ) -> Result<(), Stop> {
        let (survey, key) = (&self.pair.survey, key.on(Topic::Contents));
        let width = self.pair.source.module.layout.pointer_bits(Default::default());
        let (step, end) = (i64::from(width / 8), size as i64);
        let filler = self.choices.draw(key, Rng::word);
        let drawn_words = (survey.reach.div_ceil(step as u64) as usize)
            .max(if survey.steps_back { 4 } else { 1 })
            .min(DRAWN_WORDS);
        for index in (-(lead as i64)).div_euclid(step)..(end + step - 1) / step {
            let range = (index * step).max(-(lead as i64))..((index + 1) * step).min(end);
            let (key, is_whole) =
                (key.nth(index as usize & 0xffff), range.end - range.start == step);
            let is_hinted = |words: u64| words.unbounded_shr((index * step / 8) as u32) & 1 == 1;
            let pointer_odds =
                match (is_hinted(survey.pointer_words), is_hinted(survey.number_words)) {
                    (true, false) => 92,
                    (true, true) => 55,
                    (false, _) => {
                        12 * u64::from(survey.pointer_words != 0 && (index as usize) < drawn_words)
                    }
                };
            let value = if is_whole
                && pointer_odds > 0
                && self.choices.flag(key.on(Topic::State), pointer_odds)
            {
                self.draw_pointer(key.on(Topic::Result), width, Wanted::stored(depth))?
            } else {
                let earlier = &self.world.numbers;
                let word = match (index as usize) < drawn_words {
                    true => self.choices.draw(key, |rng| numbers::word(rng, survey, earlier)),
                    false if filler == 0 => 0,
                    false => mix(filler ^ index as u64),
                };
                Twin::same(Cell::int(word >> (8 * (range.start - index * step))))
            };
            self.initialize(pointer.offset(range.start), (range.end - range.start) as u64, value);
        }
        Ok(())
    }

    /// Gives the first scalars of a global new values of their types. `budget` counts them down.
    pub(crate) fn fill_typed(
        &mut self,
        key: Key,
        at: Twin<Cell>,
        ty: TypeId,
        budget: &mut usize,
    ) -> Result<(), Stop> {
        let module = self.pair.source.module;
        if let Some(lane) = LaneType::of(module, ty) {
            let mut value = Values::new();
            self.draw_lane(key, lane, Wanted::stored(1), &mut value)?;
            *budget = budget.saturating_sub(1);
            for ((offset, width), value) in (0..).step_by(8).zip(lane.cell_widths()).zip(value) {
                self.initialize(at.offset(offset), width.div_ceil(8).into(), value);
            }
            return Ok(());
        }
        let outer = &module.cx[ty];
        for index in 0..outer.element_count().unwrap_or(0).min(DRAWN_WORDS as u64) {
            let Some(member) = outer.element(index).filter(|_| *budget > 0) else { break };
            let offset = match outer {
                Type::Struct(_) => module.layout.struct_layout(ty).offsets[index as usize],
                _ => index * module.layout.alloc_size(member),
            };
            self.fill_typed(key.nth(index as usize), at.offset(offset as i64), member, budget)?;
        }
        Ok(())
    }

    /// Gives a global other contents than its initializer.
    pub(crate) fn fill_global(
        &mut self,
        key: Key,
        at: Twin<Cell>,
        id: GlobalId,
    ) -> Result<(), Stop> {
        self.tell(|duel| duel.story.changed_globals.push(id));
        self.fill_typed(key, at, self.pair.source.module[id].value_type(), &mut { DRAWN_WORDS })
    }

    /// A value of an integer or pointer type for the world to store at `at`, where the source
    /// lets it write. A pointer is replaced by a pointer, or the source would seldom be defined.
    pub(crate) fn draw_store(
        &mut self,
        key: Key,
        at: Cell,
        may_write: impl Fn(&Self, u64) -> bool,
    ) -> Result<Option<(TypeId, Twin<Cell>)>, Stop> {
        let layout = &self.pair.source.module.layout;
        let width = layout.pointer_bits(Default::default());
        let object = self.source.object(self.source.object_of(at));
        let holds_pointer = object
            .span(at.bits, (width / 8).into())
            .filter(|_| object.is_live())
            .is_some_and(|range| {
                let old = object.bytes().byte(range.start as usize);
                !old.is_plain() && old.is_known()
                    || !old.is_known()
                        && self.pair.survey.pointer_words != 0
                        && self.pair.survey.number_words == 0
            });
        if holds_pointer && may_write(self, (width / 8).into()) {
            return Ok(Some((TypeId::PTR, self.draw_pointer(key, width, Wanted::stored(1))?)));
        }
        let sizes = [(TypeId::I64, 8), (TypeId::I32, 4), (TypeId::I16, 2), (TypeId::I8, 1)];
        let Some((ty, size)) = sizes.into_iter().find(|&(_, size)| may_write(self, size)) else {
            return Ok(None);
        };
        let (survey, earlier) = (&self.pair.survey, &self.world.numbers);
        let word =
            self.choices.draw(key.on(Topic::Value), |rng| numbers::word(rng, survey, earlier));
        Ok(Some((ty, Twin::same(Cell::int(word & numbers::mask(8 * size as u32))))))
    }

    pub(crate) fn may_write(&self, at: Cell, len: u64) -> bool {
        self.source.may_access(at, len, ModRef::WRITE)
    }
}
