//! Numbers at which code tends to go wrong.

use irvet_interp::{Class, LaneType, classify};
use irvet_ir::attr::{FpClasses, IntRange};
use irvet_ir::{FloatKind, Int};
use smallvec::SmallVec;

use crate::choices::{Key, Rng, Topic};
use crate::duel::Duel;
use crate::survey::Survey;

pub(crate) fn mask(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

/// An integer of up to 64 bits. `earlier` are those that the run has drawn so far.
pub(crate) fn int(rng: &mut Rng, width: u32, survey: &Survey, earlier: &[u64]) -> u64 {
    let nudge =
        |rng: &mut Rng, value: u64| value.wrapping_add([0, 0, 1, u64::MAX][rng.below(4) as usize]);
    let power = |rng: &mut Rng| 1u64 << rng.below(width.into());
    let value = match rng.below(20) {
        0..=1 => 0,
        2..=5 => rng.below(5),
        6 => rng.below(u64::from(width) + 2),
        7 => u64::MAX,
        8 => rng.below(9).wrapping_neg(),
        9..=10 => nudge(rng, 1 << (width - 1)),
        11 => {
            let power = power(rng);
            let power = if rng.percent(30) { power.wrapping_neg() } else { power };
            nudge(rng, power)
        }
        12..=15 => {
            let constant = rng.pick(&survey.integers).unwrap_or(1);
            let twisted = [constant.wrapping_neg(), constant ^ 1 << (width - 1)];
            let constant = twisted.get(rng.below(12) as usize).copied().unwrap_or(constant);
            nudge(rng, constant)
        }
        16 => {
            let other = rng.pick(earlier).unwrap_or(0);
            nudge(rng, other)
        }
        17 => rng.word() >> rng.below(64),
        _ => rng.word(),
    };
    value & mask(width)
}

/// A float of up to 64 bits.
pub(crate) fn float(rng: &mut Rng, kind: FloatKind, survey: &Survey) -> u64 {
    let width = kind.bits();
    let fraction_bits = match kind {
        FloatKind::Half => 10,
        FloatKind::BFloat => 7,
        FloatKind::Float => 23,
        _ => 52,
    };
    let sign = u64::from(rng.percent(40)) << (width - 1);
    if let Some((_, bits)) =
        rng.pick(&survey.floats).filter(|constant| constant.0 == width && rng.percent(25))
    {
        return (bits.wrapping_add([0, 0, 1, u64::MAX][rng.below(4) as usize]) ^ sign & rng.word())
            & mask(width);
    }
    let top = mask(width - 1 - fraction_bits);
    let exponent = match rng.below(12) {
        0..=1 => 0,
        2..=3 => top,
        4 => top - 1,
        5 => rng.below(top),
        6 => (top / 2 + rng.below(66)).min(top - 1),
        _ => top / 2 - 2 + rng.below(7),
    };
    let fraction = match rng.below(8) {
        0..=3 => 0,
        4 => 1 << (fraction_bits - 1),
        5 => [1, mask(fraction_bits)][rng.below(2) as usize],
        6 => rng.below(8) << (fraction_bits - 3),
        _ => rng.word() & mask(fraction_bits),
    };
    sign | exponent << fraction_bits | fraction
}

/// A number in a format of more than 64 bits that is of the same class as the `double` `bits`.
fn widened(kind: FloatKind, bits: u64) -> u128 {
    let (sign, exponent, fraction) =
        (u128::from(bits >> 63), u128::from(bits >> 52 & 0x7ff), u128::from(bits & mask(52)));
    let exponent = match exponent {
        0 => 0,
        0x7ff => 0x7fff,
        _ => exponent + 0x3fff - 0x3ff,
    };
    match kind {
        FloatKind::X86Fp80 => {
            sign << 79 | exponent << 64 | u128::from(exponent != 0) << 63 | fraction << 11
        }
        FloatKind::Fp128 => sign << 127 | exponent << 112 | fraction << 60,
        _ => bits.into(),
    }
}

/// Eight bytes of memory, filled with values of one of the types that the source loads.
pub(crate) fn word(rng: &mut Rng, survey: &Survey, earlier: &[u64]) -> u64 {
    let lane = rng.pick(&survey.loaded).unwrap_or(LaneType::int(8));
    let stride = lane.bits.next_power_of_two().max(8);
    // Distinct contents tell a load from the wrong place, so a word is seldom all zeros.
    if rng.percent(25) && lane.bits > 1 {
        return rng.word();
    }
    let mut value = |_| match lane.class {
        Class::Float(kind) => float(rng, kind, survey),
        _ => int(rng, lane.bits, survey, earlier),
    };
    (0..64).step_by(stride as usize).fold(0, |word, shift| word | value(shift) << shift)
}

impl Duel<'_> {
    /// The words of an integer, least significant first.
    pub(crate) fn draw_int(
        &mut self,
        key: Key,
        width: u32,
        range: Option<&IntRange>,
    ) -> impl Iterator<Item = u64> + use<> {
        let (survey, earlier, low_width) = (&self.pair.survey, &self.world.numbers, width.min(64));
        let bounds = range
            .and_then(|range| Some((range.start.to_u64()?, range.end.sub(&range.start).to_u64()?)));
        let low = self.choices.draw(key.on(Topic::Value), |rng| {
            let value = int(rng, low_width, survey, earlier);
            match bounds.filter(|&(start, len)| value.wrapping_sub(start) & mask(width) >= len) {
                Some((start, len)) => {
                    let inside = [0, len.wrapping_sub(1), rng.below(len)];
                    start.wrapping_add(inside[rng.below(3) as usize]) & mask(width)
                }
                None => value,
            }
        }) & mask(width);
        let mut words: SmallVec<[u64; 2]> = [low].into_iter().collect();
        for (index, shift) in (64..width).step_by(64).enumerate() {
            let (below, rest) = (words[index], (width - shift).min(64));
            let extend = |rng: &mut Rng| {
                if rng.percent(60) {
                    (below as i64 >> 63) as u64
                } else {
                    int(rng, rest, survey, earlier)
                }
            };
            words.push(self.choices.draw(key.on(Topic::Value).nth(index), extend) & mask(rest));
        }
        self.world.numbers.push(low);
        words.into_iter()
    }

    pub(crate) fn draw_float(&mut self, key: Key, kind: FloatKind, excluded: FpClasses) -> u128 {
        let (survey, drawn) = (&self.pair.survey, drawn_format(kind));
        let is_allowed = |&bits: &u64| {
            excluded.is_empty()
                || !excluded.intersects(classify(drawn, &Int::new(drawn.bits(), bits)))
        };
        let bits = self.choices.draw(key.on(Topic::Value), |rng| {
            (0..32).map(|_| float(rng, drawn, survey)).find(is_allowed).unwrap_or(0)
        });
        widened(kind, bits & mask(kind.bits()))
    }
}

/// A float of the type `lane` that belongs to one of `classes`, if one is soon found.
pub(crate) fn float_of_class(rng: &mut Rng, lane: LaneType, classes: FpClasses) -> Option<u64> {
    let Class::Float(kind) = lane.class else { return None };
    let (kind, survey) = (drawn_format(kind), Survey::default());
    (0..64)
        .map(|_| float(rng, kind, &survey))
        .find(|&bits| classes.intersects(classify(kind, &Int::new(kind.bits(), bits))))
}

/// The format in which a value of `kind` is drawn.
fn drawn_format(kind: FloatKind) -> FloatKind {
    if kind.bits() > 64 { FloatKind::Double } else { kind }
}
