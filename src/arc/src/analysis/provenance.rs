//! Which names a use of a value keeps alive.
//!
//! The ARC specification ("Object liveness") makes a computation depend on a pointer through
//! copies, arithmetic and loads, but not because another pointer happens to be equal to it. So
//! each value has a few *origins*, the parameters, loads and calls that it may be a copy of, and
//! two names are related if they share one. A loaded value depends on the origins of its address
//! too, until it is retained.

use cranelift_entity::{EntitySet, SecondaryMap};
use irvet_ir::{InstId, Op, ParamId, TypeId, Value};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::flow::Key;
use super::lifetime::arms;
use crate::{Editor, Kind};

/// A value with more origins than this may be anything.
const MAX_ORIGINS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Origin {
    Param(ParamId),
    Inst(InstId),
    /// Of every loaded value, which may be any pointer that the function stores.
    Memory,
    /// Of a value that may be anything.
    Unknown,
}

/// `None` is the key of all origins together.
impl Key for Option<Origin> {
    fn number(self) -> u32 {
        match self {
            None => 0,
            Some(Origin::Memory) => 1,
            Some(Origin::Unknown) => 2,
            Some(Origin::Param(id)) => 3 + 2 * id.as_u32(),
            Some(Origin::Inst(id)) => 4 + 2 * id.as_u32(),
        }
    }
}

pub(crate) type Origins = SmallVec<[Origin; 4]>;

pub(crate) struct Provenance {
    /// Of phis, selects and addresses computed from other pointers.
    derived: SecondaryMap<InstId, Option<Origins>>,
    stored: FxHashSet<Origin>,
    /// The loads whose result is retained in their own block.
    retained: EntitySet<InstId>,
    /// The instructions between such a load and that retain, the retain included.
    borrows: SecondaryMap<InstId, Borrow>,
}

/// Indices into the editor's order.
#[derive(Clone, Copy, Default)]
struct Borrow {
    load: u32,
    retain: u32,
}

impl Provenance {
    pub(crate) fn new(function: &Editor) -> Self {
        let mut this = Self {
            derived: SecondaryMap::new(),
            stored: FxHashSet::default(),
            retained: EntitySet::new(),
            borrows: SecondaryMap::new(),
        };
        this.borrows.resize(function.body.inst_id_bound());
        this.derive(function);
        for (index, &id) in (0..).zip(&function.order) {
            let inst = &function.body[id];
            match inst.op {
                Op::Load(_) if inst.ty == TypeId::PTR => this.borrows[id].load = index,
                Op::Store(_) => {
                    let origins = this.origins(function, inst.operands[0]);
                    this.stored.extend(origins);
                }
                _ if function.kinds[id].retains() => {
                    if let Some(load) = function.object(id).as_inst()
                        && matches!(function.body[load].op, Op::Load(_))
                        && function.block_of(load) == function.block_of(id)
                        && this.retained.insert(load)
                    {
                        this.borrows[load].retain = index;
                    }
                }
                _ => {}
            }
        }
        this
    }

    fn derive(&mut self, function: &Editor) {
        let inputs = |id: InstId| {
            let inst = &function.body[id];
            let is_address = matches!(inst.op, Op::Gep(_) | Op::Freeze | Op::Cast(_));
            arms(function, id).chain(is_address.then(|| function.identity.root(inst.operands[0])))
        };
        let is_derived = |&id: &InstId| {
            function.kinds[id] == Kind::NoCall
                && function.cx[function.body[id].ty].is_ptr()
                && !function.identity.is_copy(id)
                && inputs(id).next().is_some()
        };
        let pending: Vec<_> = function.order.iter().rev().copied().filter(is_derived).collect();
        if pending.is_empty() {
            return;
        }
        self.derived.resize(function.body.inst_id_bound());
        let mut users = SecondaryMap::<InstId, SmallVec<[InstId; 2]>>::new();
        for &id in &pending {
            self.derived[id] = Some(Origins::new());
        }
        for &id in &pending {
            let inputs = inputs(id).filter_map(Value::as_inst);
            inputs.filter(|&it| self.derived[it].is_some()).for_each(|it| users[it].push(id));
        }
        let mut queued = EntitySet::new();
        pending.iter().for_each(|&id| _ = queued.insert(id));
        let mut pending = std::collections::VecDeque::from(pending);
        while let Some(id) = pending.pop_back() {
            queued.remove(id);
            let mut origins = Origins::new();
            for input in inputs(id) {
                if function.cx[function.body.type_of(function.cx, input)].is_ptr() {
                    self.origins(function, input).into_iter().for_each(|it| add(&mut origins, it));
                } else {
                    add(&mut origins, Origin::Unknown);
                }
            }
            origins.sort_unstable();
            if self.derived[id].as_ref() != Some(&origins) {
                self.derived[id] = Some(origins);
                for &user in users[id].iter().filter(|&&user| queued.insert(user)) {
                    pending.push_front(user);
                }
            }
        }
    }

    /// None for what is not a pointer or cannot be freed.
    pub(crate) fn origins(&self, function: &Editor, value: Value) -> Origins {
        let is_pointer = |ty: TypeId| ty == TypeId::PTR || function.cx[ty].is_ptr();
        match function.identity.root(value) {
            Value::Param(param) if is_pointer(function.body[param].ty) => {
                smallvec![Origin::Param(param)]
            }
            Value::Inst(id) if is_pointer(function.body[id].ty) => {
                match (&self.derived[id], &function.body[id].op) {
                    (Some(origins), _) => Origins::from_slice(origins),
                    (_, Op::Alloca { .. }) => Origins::new(),
                    (_, Op::ExtractValue(_) | Op::ExtractElement)
                        if !is_exception(function, id) =>
                    {
                        smallvec![Origin::Unknown]
                    }
                    _ => smallvec![Origin::Inst(id)],
                }
            }
            _ => Origins::new(),
        }
    }

    /// The origins under which the uses that need `name` alive are filed. `None` stands for all.
    pub(crate) fn kept_alive_by(&self, function: &Editor, name: Value) -> Option<Origins> {
        let mut origins = self.origins(function, name);
        if origins.contains(&Origin::Unknown) {
            return None;
        }
        if origins.iter().any(|origin| self.stored.contains(origin)) {
            origins.push(Origin::Memory);
        }
        origins.push(Origin::Unknown);
        Some(origins)
    }

    /// The origins that `order[index]` needs alive.
    pub(crate) fn used_by(&self, function: &Editor, index: u32) -> Origins {
        let mut origins = Origins::new();
        let operands = used_operands(function, function.order[index as usize]);
        for &value in operands.iter().filter(|value| value.as_const().is_none()) {
            let own = self.origins(function, value);
            match origins.is_empty() {
                true => origins = own,
                false => own.iter().for_each(|&it| add(&mut origins, it)),
            }
        }
        let mut next = 0;
        while let Some(&origin) = origins.get(next) {
            next += 1;
            let Origin::Inst(load) = origin else { continue };
            if function.kinds[load] != Kind::NoCall
                || !matches!(function.body[load].op, Op::Load(_))
            {
                continue;
            }
            add(&mut origins, Origin::Memory);
            let borrow = self.borrows[load];
            if !self.retained.contains(load) || (borrow.load..=borrow.retain).contains(&index) {
                let holders = self.origins(function, function.body[load].operands[0]);
                holders.into_iter().for_each(|it| add(&mut origins, it));
            }
        }
        origins
    }
}

fn add(origins: &mut Origins, origin: Origin) {
    if origin == Origin::Unknown || origins.len() >= MAX_ORIGINS && !origins.contains(&origin) {
        *origins = smallvec![Origin::Unknown];
    } else if !origins.contains(&origin) && origins.first() != Some(&Origin::Unknown) {
        origins.push(origin);
    }
}

fn is_exception(function: &Editor, extraction: InstId) -> bool {
    let aggregate = function.body[extraction].operands[0].as_inst();
    aggregate.is_some_and(|id| function.body[id].op == Op::LandingPad)
}

/// The operands whose objects, if they have any, must be alive when `id` runs.
pub(crate) fn used_operands<'a>(function: &'a Editor, id: InstId) -> &'a [Value] {
    let inst = &function.body[id];
    match (&inst.op, function.kinds[id]) {
        (Op::Phi | Op::Select | Op::Gep(_) | Op::Freeze | Op::Br | Op::Binary(_), _) => &[],
        (Op::Cast(_), _) if function.cx[inst.ty].is_ptr() => &[],
        // A dead object's address may be reused, which only a comparison with a variable can tell.
        (Op::ICmp(_), _) if inst.operands.iter().any(|it| it.as_const().is_some()) => &[],
        (_, Kind::NoopUse | Kind::NoopCast | Kind::PoolPop) => &[],
        (_, Kind::Release) if !function.is_precise(id) => &[],
        _ => &inst.operands,
    }
}
