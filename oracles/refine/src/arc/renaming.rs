//! Other readings of a log. A run follows each pointer exactly, but an optimizer may know more or
//! less than that of which values are the same, and then matches other retains and releases.

use rustc_hash::FxHashMap;

use super::log::{Act, Instance, Log, Name};

impl Log {
    /// The log as it would be if each weak load had been given the last name of its instance, as
    /// far as no call of the world came between. `None` if that changes nothing.
    pub(super) fn with_weak_loads_forwarded(&self) -> Option<Self> {
        self.acts.iter().find(|act| matches!(act, Act::WeakLoad(Some(_))))?;
        let mut acts = self.acts.clone();
        let mut renamed: Vec<Name> = (0..self.names.len() as u32).map(Name).collect();
        let (mut latest, mut is_loading) = ([None; Instance::LIMIT], false);
        let mut has_forwarded = false;
        for act in &mut acts {
            match *act {
                Act::Event => latest.fill(None),
                Act::Define(name) if is_loading => {
                    let known = *latest[self.instance(name).index()].get_or_insert(name);
                    renamed[name.index()] = known;
                    has_forwarded |= known != name;
                }
                // A weak store is one of these.
                Act::Use(name, _) => {
                    latest[self.instance(name).index()] = Some(renamed[name.index()])
                }
                _ => {}
            }
            is_loading = matches!(act, Act::WeakLoad(Some(_)));
            if let Some(name) = act.name_mut() {
                *name = renamed[name.index()];
            }
        }
        has_forwarded.then(|| Self { acts, names: self.names.clone(), ..Self::default() })
    }

    /// The log as it would be if each retain and release of one phi or select had a name of their
    /// own. `None` if there is no such pair, or no precise release that it could take over.
    pub(super) fn with_merges_apart(&self) -> Option<Self> {
        let (mut open, mut pairs) = (FxHashMap::<_, Vec<usize>>::default(), Vec::new());
        for &(time, merge) in &self.merged {
            match self.acts[time] {
                Act::Retain(..) => open.entry(merge).or_default().push(time),
                Act::Release { name, .. } => {
                    let retain = open.get_mut(&merge).and_then(Vec::pop);
                    pairs.extend(retain.map(|retain| (name, [retain, time])));
                }
                _ => {}
            }
        }
        pairs.first()?;
        self.acts.iter().find(|act| matches!(act, Act::Release { is_precise: true, .. }))?;
        let mut log =
            Self { acts: self.acts.clone(), names: self.names.clone(), ..Self::default() };
        for (name, times) in pairs {
            let own = Name(log.names.len() as u32);
            log.names.push(self.names[name.index()]);
            for time in times {
                *log.acts[time].name_mut().expect("a count has a name") = own;
            }
        }
        Some(log)
    }
}

impl Act {
    fn name_mut(&mut self) -> Option<&mut Name> {
        match self {
            Self::Define(name)
            | Self::Use(name, _)
            | Self::Pass(name, _)
            | Self::Store(name)
            | Self::Return(name)
            | Self::Retain(name, _)
            | Self::UnsafeClaim(name, _)
            | Self::Release { name, .. }
            | Self::Autorelease { name, .. }
            | Self::PoolWeakLoad(name) => Some(name),
            _ => None,
        }
    }
}
