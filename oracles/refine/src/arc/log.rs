//! What a run of the source did with references, act by act.

use smallvec::SmallVec;

/// An instance, numbered alike in every run on one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Instance(pub(super) u8);

impl Instance {
    /// Those below were made by the world, and the others by `retainBlock`.
    pub(super) const FIRST_BLOCK: u8 = 100;
    pub(super) const LIMIT: usize = 128;

    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct InstanceSet(u128);

impl InstanceSet {
    pub(super) fn insert(&mut self, instance: Instance) {
        self.0 |= 1 << instance.0;
    }

    pub(super) fn remove(&mut self, instance: Instance) {
        self.0 &= !(1 << instance.0);
    }

    pub(super) fn intersect(&mut self, other: Self) {
        self.0 &= other.0;
    }

    /// A member that `other` lacks.
    pub(super) fn first_not_in(self, other: Self) -> Option<Instance> {
        let only = self.0 & !other.0;
        (only != 0).then(|| Instance(only.trailing_zeros() as u8))
    }
}

/// A pointer as a parameter, load or call gave it, with all its copies. An index into [`Log::names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Name(pub(super) u32);

impl Name {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// One execution of a phi or select.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Merge(pub(super) u32);

#[derive(Clone, Copy, Debug)]
pub(super) struct NameInfo {
    pub(super) instance: Instance,
    /// The name of the address that it was loaded from.
    pub(super) holder: Option<Name>,
    pub(super) is_result: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Firmness {
    /// An optimizer may delete the use: a load, a call that only reads, a weak store to a local.
    Erasable,
    Firm,
}

/// How a retain or claim asks for a reference that a callee has given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Asking {
    Not,
    Late,
    /// Directly after the call, where nothing may be put between.
    AtOnce,
}

#[derive(Clone, Debug)]
pub(super) enum Act {
    // What the world and the runtime do, which no optimizer changes.
    Birth(Instance),
    Hold(Instance),
    Drop(Instance),
    /// The instance must be alive.
    Touch(Instance),
    /// From now on the first owns the others.
    Owns(Instance, SmallVec<[Instance; 4]>),
    Pool(Instance),
    /// The world returns the instance through `autoreleaseRV`.
    Offer(Instance),
    /// The world can tell which instances are alive.
    Event,
    /// A weak load gave this, and so can tell that it is alive.
    WeakLoad(Option<Instance>),
    /// The world or the runtime has had its chance to release anything.
    ReleasePoint,

    // What the program does.
    Enter,
    Leave,
    PushPool,
    /// So many pools remain.
    PopPools(usize),
    Define(Name),
    Use(Name, Firmness),
    /// A use by the call that the next [`Act::Enter`] begins.
    Pass(Name, Firmness),
    /// The pointer itself is written to memory.
    Store(Name),
    Return(Name),
    Retain(Name, Asking),
    UnsafeClaim(Name, Asking),
    Release {
        name: Name,
        is_precise: bool,
    },
    Autorelease {
        name: Name,
        is_offer: bool,
    },
    /// The reference that `loadWeak` gives to the pool.
    PoolWeakLoad(Name),
}

impl Act {
    pub(super) fn is_release_point(&self) -> bool {
        matches!(
            self,
            Self::ReleasePoint | Self::Release { .. } | Self::UnsafeClaim(..) | Self::PopPools(_)
        )
    }
}

/// It ignores everything while it is off, as it is for a target.
#[derive(Default)]
pub(super) struct Log {
    pub(super) is_on: bool,
    pub(super) acts: Vec<Act>,
    pub(super) names: Vec<NameInfo>,
    /// The counting acts that reached their name through a phi or select, as indices into `acts`.
    pub(super) merged: Vec<(usize, Merge)>,
}

impl Log {
    pub(super) fn restart(&mut self, is_on: bool) {
        self.is_on = is_on;
        self.acts.clear();
        self.names.clear();
        self.merged.clear();
    }

    pub(super) fn push(&mut self, act: Act) {
        if self.is_on {
            self.acts.push(act);
        }
    }

    pub(super) fn define(&mut self, info: NameInfo) -> Name {
        let name = Name(self.names.len() as u32);
        self.names.push(info);
        self.push(Act::Define(name));
        name
    }

    pub(super) fn instance(&self, name: Name) -> Instance {
        self.names[name.index()].instance
    }
}
