//! Every free choice of a run: its inputs, and what the outside world does.
//!
//! A choice is a number with a [`Key`] that says what it is for, such as "the size of the object
//! behind the second argument of the first call". Zero is always the plainest choice. A run is
//! repeated, varied and shrunk by fixing the numbers of some keys, and since no choice depends on
//! how many came before it, a change to one leaves the others in place.

/// The choices that make one run. It names nothing in the modules, so it survives their reduction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    /// The place of the function to call first among those that can be called.
    pub(crate) entry: usize,
    /// Draws each choice that is not fixed. Without a seed, those are zero.
    pub(crate) seed: Option<u64>,
    /// Whether undef may be drawn.
    pub(crate) draws_undef: bool,
    /// Sorted by key.
    fixed: Vec<(Key, u64)>,
    /// The steps that the source may take.
    pub(crate) fuel: u64,
}

impl Witness {
    pub(crate) fn new(entry: usize, seed: u64, fuel: u64) -> Self {
        Self { entry, seed: Some(seed), draws_undef: false, fixed: Vec::new(), fuel }
    }

    /// This witness with exactly the choices `fixed`.
    pub(crate) fn with_fixed(&self, fixed: &[(Key, u64)]) -> Self {
        let mut fixed = fixed.to_vec();
        fixed.sort_unstable_by_key(|choice| choice.0);
        fixed.dedup_by_key(|choice| choice.0);
        Self { fixed, ..*self }
    }

    pub(crate) fn seeded(self, seed: Option<u64>) -> Self {
        Self { seed, ..self }
    }

    pub(crate) fn fixed(&self) -> &[(Key, u64)] {
        &self.fixed
    }

    /// The places of `count` entries, the witness's own first: a reduction may have moved it.
    pub(crate) fn entries_to_try(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let own = self.entry.min(count.saturating_sub(1));
        (own..count).chain(0..own)
    }

    fn find(&self, key: Key) -> Result<usize, usize> {
        self.fixed.binary_search_by_key(&key, |choice| choice.0)
    }

    pub(crate) fn fix(&mut self, key: Key, value: u64) {
        match self.find(key) {
            Ok(index) => self.fixed[index].1 = value,
            Err(index) => self.fixed.insert(index, (key, value)),
        }
    }

    pub(crate) fn release(&mut self, key: Key) {
        if let Ok(index) = self.find(key) {
            self.fixed.remove(index);
        }
    }
}

/// A path of [`Topic`]s and indices, hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(u64);

#[derive(Clone, Copy)]
pub(crate) enum Topic {
    Pick,
    StackShift,
    ReplacesWeak,
    WeakIsNull,
    Global,
    Call,
    Callee,
    Argument,
    Varargs,
    /// A call of the outside world that is an event.
    Event,
    /// One that is not.
    Query,
    Write,
    Free,
    Callback,
    Outcome,
    Result,
    /// Whether a value is poison or undef.
    Defect,
    /// What a pointer points to.
    Form,
    Value,
    Offset,
    Size,
    /// The bytes of an object that lie before the pointer.
    Lead,
    Align,
    Skew,
    State,
    Contents,
}

impl Key {
    pub(crate) const ROOT: Self = Self(0);

    #[inline]
    pub(crate) fn nth(self, index: usize) -> Self {
        Self(mix(self.0 ^ (index as u64 + 1)))
    }

    #[inline]
    pub(crate) fn on(self, topic: Topic) -> Self {
        Self(mix(self.0 ^ !(topic as u64)))
    }

    /// The key of an argument of the `call`th call from outside.
    pub(crate) fn argument(call: usize, index: usize) -> Self {
        Self::ROOT.on(Topic::Call).nth(call).on(Topic::Argument).nth(index)
    }
}

/// The finalizer of SplitMix64. Stored seeds must mean the same in every build, so this is fixed here.
#[inline]
pub(crate) fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

pub(crate) struct Rng(pub(crate) u64);

impl Rng {
    #[inline]
    pub(crate) fn word(&mut self) -> u64 {
        self.0 = mix(self.0);
        self.0
    }

    /// Zero if `bound` is.
    #[inline]
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.word()) * u128::from(bound)) >> 64) as u64
    }

    #[inline]
    pub(crate) fn percent(&mut self, chance: u64) -> bool {
        self.below(100) < chance
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len() as u64) as usize).copied()
    }

    /// An index into `weights`, each as likely as its weight.
    pub(crate) fn weighted(&mut self, weights: &[u64]) -> u64 {
        let mut rest = self.below(weights.iter().sum());
        let is_hit = |&weight: &u64| rest.checked_sub(weight).map(|left| rest = left).is_none();
        weights.iter().position(is_hit).unwrap_or(0) as u64
    }
}

/// Answers a run's questions from a witness, and records the answers.
pub(crate) struct Choices {
    pub(crate) witness: Witness,
    pub(crate) made: Vec<(Key, u64)>,
}

impl Choices {
    pub(crate) fn new() -> Self {
        Self { witness: Witness::new(0, 0, 0), made: Vec::with_capacity(128) }
    }

    pub(crate) fn start(&mut self, witness: &Witness) {
        let mut fixed = std::mem::take(&mut self.witness.fixed);
        fixed.clone_from(&witness.fixed);
        self.witness = Witness { fixed, ..*witness };
        self.made.clear();
    }

    /// A generator for odds that hold throughout a run, and are no choice of their own.
    pub(crate) fn mood(&self, topic: Topic) -> Rng {
        Rng(self.witness.seed.unwrap_or(0) ^ topic as u64)
    }

    /// The choice `key`. A fixed one may be any number, whatever `sample` would give.
    #[inline]
    pub(crate) fn draw(&mut self, key: Key, sample: impl FnOnce(&mut Rng) -> u64) -> u64 {
        let value = match (self.witness.find(key), self.witness.seed) {
            (Ok(index), _) => self.witness.fixed[index].1,
            (Err(_), Some(seed)) => sample(&mut Rng(seed ^ key.0)),
            (Err(_), None) => 0,
        };
        self.made.push((key, value));
        value
    }

    pub(crate) fn flag(&mut self, key: Key, percent: u64) -> bool {
        self.draw(key, |rng| rng.percent(percent).into()) != 0
    }

    pub(crate) fn one_of<T: Copy>(&mut self, key: Key, items: &[T]) -> Option<T> {
        let index = self.draw(key, |rng| rng.below(items.len() as u64));
        items.get(index as usize).or(items.first()).copied()
    }

    /// One of `options`, each given with its weight. The first is the plainest.
    pub(crate) fn weighted<T: Copy, const N: usize>(
        &mut self,
        key: Key,
        options: [(T, u64); N],
    ) -> T {
        let index = self.draw(key, |rng| rng.weighted(&options.map(|option| option.1)));
        options.get(index as usize).unwrap_or(&options[0]).0
    }
}
