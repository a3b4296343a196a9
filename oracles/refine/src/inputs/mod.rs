//! Values and objects that the outside world makes: arguments, results, and what it stores.

pub(crate) mod numbers;
pub(crate) mod objects;

use irvet_interp::{Cell, Class, LaneType, Stop};
use irvet_ir::attr::{FpClasses, IntRange};
use irvet_ir::{AttrKind, AttrSet, Module, TypeId};
use smallvec::SmallVec;

use crate::choices::{Choices, Key, Topic};
use crate::duel::Duel;
use crate::pair::Twin;

pub(crate) type Values = SmallVec<[Twin<Cell>; 4]>;

/// The choices under [`Topic::Defect`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Defect {
    None,
    Poison,
    Undef,
}

/// The weights of the awkward inputs during one run. A run that has a little of each is seldom
/// defined, so most lean to one kind.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slant {
    poison: u64,
    null: u64,
    misaligned: u64,
}

impl Slant {
    pub(crate) fn new(choices: &Choices) -> Self {
        let plain = Self { poison: 1, null: 6, misaligned: 8 };
        match choices.mood(Topic::Defect).below(10) {
            0..=2 => Self { poison: 60, ..plain },
            3..=4 => Self { null: 90, ..plain },
            5 => Self { misaligned: 80, ..plain },
            _ => plain,
        }
    }
}

/// What the source's attributes ask of a value. One that fails them would waste the run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted<'m> {
    pub(crate) is_defined: bool,
    range: Option<&'m IntRange>,
    excluded: FpClasses,
    pub(crate) is_nonnull: bool,
    /// The bytes that must be accessible, unless the pointer is null.
    pub(crate) extent: u64,
    pub(crate) align: u64,
    pub(crate) is_unaliased: bool,
    /// Whether the object must count as allocated by the call in progress.
    pub(crate) is_new: bool,
    pub(crate) is_called: bool,
    /// How many pointers deep inside other objects the value lies.
    pub(crate) depth: u32,
}

impl<'m> Wanted<'m> {
    /// A value to be put into memory, which by default holds no poison.
    pub(crate) fn stored(depth: u32) -> Self {
        Self { is_defined: true, depth, ..Self::default() }
    }

    pub(crate) fn by(module: &Module, sets: impl IntoIterator<Item = &'m AttrSet>) -> Self {
        use AttrKind::*;
        let mut wanted = Self::default();
        for set in sets.into_iter().filter(|set| !set.is_empty()) {
            let typed = [ByVal, SRet, ByRef].into_iter().find_map(|kind| set.type_arg(kind));
            let needed =
                set.dereferenceable().max(typed.map_or(0, |ty| module.layout.alloc_size(ty)));
            let initialized = set.initializes().last().map_or(0, |range| range.end.max(0) as u64);
            let align = set.align().or(typed.map(|ty| module.layout.abi_align(ty)));
            wanted.extent =
                wanted.extent.max(needed).max(initialized).max(set.dereferenceable_or_null());
            wanted.is_defined |= set.has(NoUndef) || wanted.extent > 0;
            wanted.is_nonnull |= set.has(NonNull) || needed > 0;
            wanted.align = wanted.align.max(align.map_or(0, |align| align.bytes()));
            wanted.is_unaliased |= set.has(NoAlias);
            wanted.range = wanted.range.or(set.range());
            wanted.excluded |= set.no_fp_class();
        }
        wanted
    }
}

impl Duel<'_> {
    /// Appends a value of the source's type `ty`.
    pub(crate) fn draw_value(
        &mut self,
        key: Key,
        ty: TypeId,
        wanted: Wanted,
        out: &mut Values,
    ) -> Result<(), Stop> {
        if let Some(lane) = LaneType::of(self.pair.source.module, ty) {
            return self.draw_lane(key, lane, wanted, out);
        }
        let shape = self.pair.source.shape(ty)?;
        shape
            .lanes()
            .enumerate()
            .try_for_each(|(index, lane)| self.draw_lane(key.nth(index), lane, wanted, out))
    }

    pub(crate) fn draw_lane(
        &mut self,
        key: Key,
        lane: LaneType,
        wanted: Wanted,
        out: &mut Values,
    ) -> Result<(), Stop> {
        let (poison, undef) = match self.choices.witness.draws_undef {
            true => (self.world.slant.poison / 2, 20),
            false => (self.world.slant.poison, 0),
        };
        let defect = match wanted.is_defined {
            true => Defect::None,
            false => self.choices.weighted(
                key.on(Topic::Defect),
                [(Defect::None, 100), (Defect::Poison, poison), (Defect::Undef, undef)],
            ),
        };
        self.world.has_given_undef |= defect == Defect::Undef;
        match (defect, lane.class) {
            (Defect::Poison, _) => out.extend(lane.cell_widths().map(|_| Twin::same(Cell::POISON))),
            (Defect::Undef, _) => {
                out.extend(lane.cell_widths().map(|width| Twin::same(Cell::undef(width))))
            }
            (_, Class::Ptr(_)) => out.push(self.draw_pointer(key, lane.bits, wanted)?),
            (_, Class::Int) => out.extend(
                self.draw_int(key, lane.bits, wanted.range).map(|bits| Twin::same(Cell::int(bits))),
            ),
            (_, Class::Float(kind)) => {
                let bits = self.draw_float(key, kind, wanted.excluded);
                out.extend(
                    [bits as u64, (bits >> 64) as u64]
                        .into_iter()
                        .take(lane.cells())
                        .map(|bits| Twin::same(Cell::int(bits))),
                );
            }
        }
        Ok(())
    }
}
