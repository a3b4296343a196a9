//! The early run: the log once more, on counts alone, with every reference given up as planned.

use smallvec::SmallVec;

use super::log::{Act, Instance, InstanceSet, Log, Name};
use super::plan::{Fate, Plan, Purpose};

/// The source's behaviour rests on an object living longer than the language promises.
pub(super) struct DependsOnTiming;

#[derive(Default)]
pub(super) struct Replay {
    plan: Plan,
    instances: Vec<State>,
    names: Vec<Claim>,
    alive: InstanceSet,
    /// For each event, the instances that any target must have alive.
    pub(super) promised: Vec<InstanceSet>,
}

#[derive(Clone, Default)]
struct State {
    count: u32,
    /// How much of the count is private to some name.
    private: u32,
    owns: SmallVec<[Instance; 4]>,
}

#[derive(Clone, Copy, Default)]
struct Claim {
    private: u32,
    /// How many release points had passed when the name was defined.
    since: u32,
}

impl Replay {
    pub(super) fn run(&mut self, log: &Log) -> Result<(), DependsOnTiming> {
        self.follow(log, Purpose::Safety)?;
        // Once two names are one, a pair of either may lie inside a pair of the other.
        if let Some(forwarded) = log.with_weak_loads_forwarded() {
            self.follow(&forwarded, Purpose::Safety)?;
        }
        self.follow(log, Purpose::Promise)?;
        if let Some(apart) = log.with_merges_apart() {
            let together = std::mem::take(&mut self.promised);
            self.follow(&apart, Purpose::Promise)?;
            self.promised.iter_mut().zip(together).for_each(|(own, other)| own.intersect(other));
        }
        Ok(())
    }

    fn follow(&mut self, log: &Log, purpose: Purpose) -> Result<(), DependsOnTiming> {
        self.plan.make(log, purpose);
        self.instances.resize(Instance::LIMIT, State::default());
        self.names.clear();
        self.names.resize(log.names.len(), Claim::default());
        self.alive = InstanceSet::default();
        self.promised.clear();
        // An erasable use of what has died breaks no promise, but a weak load would show it.
        let demand = |holds: bool| match holds || purpose == Purpose::Promise {
            true => Ok(()),
            false => Err(DependsOnTiming),
        };
        let (mut next_release, mut release_points) = (0, 0);
        for (time, act) in log.acts.iter().enumerate() {
            match *act {
                Act::Birth(instance) => {
                    self.instances[instance.index()] = State { count: 1, ..State::default() };
                    self.alive.insert(instance);
                }
                Act::Hold(instance) => demand(self.hold(instance))?,
                Act::Drop(instance) => demand(self.drop(instance))?,
                Act::Touch(instance) => demand(self.is_alive(instance))?,
                // What is given to an owner that has already died goes the same way.
                Act::Owns(instance, ref owned) if !self.is_alive(instance) => {
                    demand(false)?;
                    owned.iter().for_each(|&field| _ = self.drop(field));
                }
                Act::Owns(instance, ref owned) => {
                    self.instances[instance.index()].owns.clone_from(owned)
                }
                Act::Event => self.promised.push(self.alive),
                Act::WeakLoad(Some(instance)) if !self.is_alive(instance) => {
                    return Err(DependsOnTiming);
                }
                Act::Define(name) => self.names[name.index()].since = release_points,
                Act::Use(name, _) | Act::Pass(name, _) | Act::Return(name) => {
                    demand(self.is_protected(log, name, release_points))?;
                }
                Act::Retain(name, _)
                | Act::Autorelease { name, .. }
                | Act::UnsafeClaim(name, _) => {
                    let (instance, fate) = (log.instance(name), self.plan.fates[time]);
                    demand(fate == Fate::Absorbed || self.is_protected(log, name, release_points))?;
                    if matches!((act, fate), (Act::Retain(..), Fate::Kept | Fate::Private)) {
                        self.hold(instance);
                    }
                    if fate == Fate::Private {
                        self.instances[instance.index()].private += 1;
                        self.names[name.index()].private += 1;
                    }
                }
                _ => {}
            }
            release_points += u32::from(act.is_release_point());
            while let Some(&release) =
                self.plan.releases.get(next_release).filter(|it| it.after <= time)
            {
                next_release += 1;
                if let Some(name) = release.ends {
                    self.instances[release.instance.index()].private -= 1;
                    self.names[name.index()].private -= 1;
                }
                demand(self.drop(release.instance))?;
            }
        }
        Ok(())
    }

    fn is_alive(&self, instance: Instance) -> bool {
        self.instances[instance.index()].count > 0
    }

    /// Past a release point, a name cannot rely on what other names hold for their own sake.
    fn is_protected(&self, log: &Log, name: Name, release_points: u32) -> bool {
        let (state, claim) =
            (&self.instances[log.instance(name).index()], self.names[name.index()]);
        state.count > if claim.since == release_points { 0 } else { state.private - claim.private }
    }

    fn hold(&mut self, instance: Instance) -> bool {
        let is_alive = self.is_alive(instance);
        self.instances[instance.index()].count += u32::from(is_alive);
        is_alive
    }

    /// Says whether all that it released was alive.
    fn drop(&mut self, instance: Instance) -> bool {
        let state = &mut self.instances[instance.index()];
        let Some(count) = state.count.checked_sub(1) else { return false };
        state.count = count;
        if count > 0 {
            return true;
        }
        self.alive.remove(instance);
        let owned = std::mem::take(&mut state.owns);
        owned.into_iter().filter(|&field| !self.drop(field)).count() == 0
    }
}
