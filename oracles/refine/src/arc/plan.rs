//! The earliest that an optimizer may give up each reference of a logged run.
//!
//! A plan is a lower bound on every count at every time, over all the transformations that the
//! language allows and all their compositions. When in doubt it releases earlier: that can only
//! discard a run, where releasing later could raise a false alarm.

use smallvec::SmallVec;

use super::log::{Act, Asking, Firmness, Instance, Log, Name};

/// An index into [`Log::acts`].
type Time = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Whether the source is defined whatever the timing. Every use counts, and a loaded value
    /// keeps the object that it came from alive while it is borrowed.
    Safety,
    /// Which objects the target must keep alive. Only firm uses of the name itself count.
    Promise,
}

/// What becomes of a retain, or of an autorelease or claim.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Fate {
    #[default]
    Kept,
    /// Kept until what is or may become an imprecise release, so that no other name may rely on it.
    Private,
    /// Gone, but an optimizer might leave it, so the object must be alive.
    Dropped,
    /// Gone, and another reference of the same name stood behind it.
    Absorbed,
    /// Gone with the autorelease of a result that is passed on as it came.
    Forwarded,
}

#[derive(Clone, Copy)]
pub(super) struct Release {
    pub(super) after: Time,
    pub(super) instance: Instance,
    /// The name whose private reference this ends.
    pub(super) ends: Option<Name>,
}

#[derive(Default)]
pub(super) struct Plan {
    /// For each act. Only those of retains, autoreleases and claims mean anything.
    pub(super) fates: Vec<Fate>,
    /// All that the program's releases and the pools do, in order.
    pub(super) releases: Vec<Release>,
    roles: Vec<Role>,
    /// For each act that puts a reference in a pool, when that pool ends.
    popped: Vec<Time>,
    names: Vec<NameState>,
}

/// What an autorelease or claim amounts to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Itself,
    Nothing,
    ImpreciseRelease,
    /// An autorelease that becomes an imprecise release if the uses of its name are erased.
    PrivateAutorelease,
}

#[derive(Clone, Default)]
struct NameState {
    defined: Time,
    returned: Option<Time>,
    /// Whether anything but counting calls touches it.
    escapes: bool,
    /// Whether that is still so when every erasable use has been erased.
    escapes_firmly: bool,
    last_count: Time,

    /// The latest use so far, and the act after which a release may follow it.
    last_use: (Time, Time),
    /// Each retain that no release has matched, with the latest use before it.
    open: SmallVec<[(Time, (Time, Time)); 2]>,
    was_retained: bool,
}

impl Plan {
    pub(super) fn make(&mut self, log: &Log, purpose: Purpose) {
        self.releases.clear();
        refill(&mut self.fates, log.acts.len());
        refill(&mut self.roles, log.acts.len());
        refill(&mut self.popped, log.acts.len());
        refill(&mut self.names, log.names.len());
        let mut planner = Planner { plan: self, log, purpose, last_release_point: 0 };
        planner.survey();
        planner.assign_roles();
        planner.match_releases();
        planner.empty_pools();
        self.releases.sort_by_key(|release| release.after);
    }
}

fn refill<T: Clone + Default>(items: &mut Vec<T>, len: usize) {
    items.clear();
    items.resize(len, T::default());
}

struct Planner<'a> {
    plan: &'a mut Plan,
    log: &'a Log,
    purpose: Purpose,
    last_release_point: Time,
}

impl Planner<'_> {
    fn state(&mut self, name: Name) -> &mut NameState {
        &mut self.plan.names[name.index()]
    }

    fn counts(&self, firmness: Firmness) -> bool {
        firmness == Firmness::Firm || self.purpose == Purpose::Safety
    }

    /// The acts after `time`.
    fn after(&self, time: Time) -> impl Iterator<Item = (Time, &Act)> {
        (time + 1..).zip(&self.log.acts[time + 1..])
    }

    fn survey(&mut self) {
        let (mut pooled, mut pools) =
            (SmallVec::<[Time; 16]>::new(), SmallVec::<[usize; 4]>::new());
        for (time, act) in self.log.acts.iter().enumerate() {
            match *act {
                Act::Define(name) => self.state(name).defined = time,
                Act::Return(name) => self.state(name).returned = Some(time),
                Act::Store(name) => self.note_escape(name, Firmness::Firm),
                Act::Use(name, firmness) | Act::Pass(name, firmness) => {
                    self.note_escape(name, firmness);
                }
                Act::Retain(name, _) | Act::Release { name, .. } => {
                    self.state(name).last_count = time
                }
                Act::Autorelease { name, .. } => {
                    self.state(name).last_count = time;
                    pooled.push(time);
                }
                Act::Pool(_) | Act::Offer(_) | Act::PoolWeakLoad(_) => pooled.push(time),
                Act::PushPool => pools.push(pooled.len()),
                Act::PopPools(remaining) => {
                    let first = pools.drain(remaining.min(pools.len())..).next().unwrap_or(0);
                    pooled.drain(first..).for_each(|entry| self.plan.popped[entry] = time);
                }
                _ => {}
            }
        }
        // A run that the world cut short never empties its pools.
        pooled.into_iter().for_each(|entry| self.plan.popped[entry] = self.log.acts.len());
    }

    fn note_escape(&mut self, name: Name, firmness: Firmness) {
        self.state(name).escapes |= self.counts(firmness);
        self.state(name).escapes_firmly |= firmness == Firmness::Firm;
    }

    fn assign_roles(&mut self) {
        for (time, act) in self.log.acts.iter().enumerate() {
            let Act::Autorelease { name, is_offer } = *act else { continue };
            // An inlined callee's offer meets its caller's request.
            let request = self.after(time).find(|&(later, act)| match *act {
                Act::Retain(other, asking) => {
                    other == name && asking != Asking::Not && self.plan.fates[later] == Fate::Kept
                }
                _ => act.is_release_point(),
            });
            let state = &self.plan.names[name.index()];
            let is_unused = state.returned.is_none() && !state.escapes;
            // The handshake would let a precise release reach back past the autorelease, but an
            // optimizer may as well do without it.
            let is_optional = is_unused && self.purpose == Purpose::Promise;
            self.plan.roles[time] = match request.filter(|_| is_offer && !is_optional) {
                Some((later, Act::Retain(..))) => {
                    self.plan.fates[later] = Fate::Absorbed;
                    Role::Nothing
                }
                Some((later, &Act::UnsafeClaim(other, _)))
                    if other == name && self.plan.roles[later] == Role::Itself =>
                {
                    self.plan.roles[later] = Role::ImpreciseRelease;
                    Role::Nothing
                }
                _ if is_unused => Role::ImpreciseRelease,
                _ if state.returned.is_none() && !state.escapes_firmly => Role::PrivateAutorelease,
                _ => match self.forwarded_retain(name, time) {
                    Some(retain) => {
                        self.plan.fates[retain] = Fate::Forwarded;
                        Role::Nothing
                    }
                    None => Role::Itself,
                },
            };
        }
    }

    /// If a call's result is retained, autoreleased at `time` and returned with no release point
    /// on the way but its own: that retain.
    fn forwarded_retain(&self, name: Name, time: Time) -> Option<Time> {
        let state = &self.plan.names[name.index()];
        let returned = state.returned.filter(|_| self.log.names[name.index()].is_result)?;
        // A release that has a retain may be deleted with it, and so may an empty pool.
        let is_lasting = |time: Time| match self.log.acts[time] {
            Act::Release { name, is_precise } => {
                let since = if is_precise { state.defined } else { 0 };
                let retains = |act: &Act| matches!(*act, Act::Retain(other, _) if other == name);
                !self.log.acts[since..time].iter().any(retains)
            }
            ref act => matches!(act, Act::ReleasePoint),
        };
        if (state.defined..returned).any(is_lasting) {
            return None;
        }
        let mut unmatched = 0_u32;
        (state.defined..time).rfind(|&earlier| match self.log.acts[earlier] {
            Act::Release { name: other, .. } if other == name => {
                unmatched += 1;
                false
            }
            Act::Retain(other, _) if other == name && self.plan.fates[earlier] == Fate::Kept => {
                unmatched.checked_sub(1).map(|rest| unmatched = rest).is_none()
            }
            _ => false,
        })
    }

    fn match_releases(&mut self) {
        let (mut last_event, mut last_weak_load) = (0, (0, 0));
        for (time, act) in self.log.acts.iter().enumerate() {
            match (act, self.plan.roles[time]) {
                (Act::Event, _) => last_event = time,
                (Act::WeakLoad(_), _) => last_weak_load = (time, self.last_release_point),
                (&Act::Define(name), _) => self.note_use(name, time, time),
                (&Act::Use(name, firmness), _) if self.counts(firmness) => {
                    self.note_use(name, time, time)
                }
                (&Act::Pass(name, firmness), _) if self.counts(firmness) => {
                    let is_consumed = self.is_consumed(self.log.instance(name), time);
                    let end = if is_consumed { time } else { self.end_of_protection(time) };
                    self.note_use(name, time, end);
                }
                (&Act::Retain(name, _), _) => {
                    if self.plan.fates[time] == Fate::Kept {
                        let earlier = self.state(name).last_use;
                        self.state(name).open.push((time, earlier));
                        self.note_use(name, time, time);
                    }
                    self.state(name).was_retained = true;
                }
                (&Act::Release { name, is_precise }, _) => {
                    // A weak load shows nothing of a pair in which nothing could have died before it.
                    let retain = self.state(name).open.last().map_or(0, |&(retain, _)| retain);
                    let (weak_load, exposed) = last_weak_load;
                    let observed = last_event.max(if exposed > retain { weak_load } else { 0 });
                    self.release(name, time, is_precise.then_some(observed));
                }
                (
                    &(Act::Autorelease { name, .. } | Act::UnsafeClaim(name, _)),
                    Role::ImpreciseRelease,
                ) => {
                    self.plan.fates[time] = Fate::Absorbed;
                    self.release(name, time, None);
                }
                (Act::Autorelease { .. }, Role::Nothing) => self.plan.fates[time] = Fate::Absorbed,
                (&Act::Autorelease { name, .. }, Role::PrivateAutorelease) => {
                    let start = self.state(name).open.pop().map_or(time, |(retain, _)| retain);
                    self.plan.fates[start] = Fate::Private;
                    self.note_use(name, time, time);
                    let instance = self.log.instance(name);
                    let after = self.end_of_autorelease(time, None);
                    self.plan.releases.push(Release { after, instance, ends: Some(name) });
                }
                (&Act::UnsafeClaim(name, _), _) if self.counts(Firmness::Erasable) => {
                    self.note_use(name, time, time);
                }
                (&(Act::Autorelease { name, .. } | Act::Return(name)), Role::Itself) => {
                    self.note_use(name, time, time);
                }
                _ => {}
            }
            if act.is_release_point() {
                self.last_release_point = time;
            }
        }
    }

    /// Whether the function that is called after `time` gives up a reference to `instance` that
    /// it has not taken. It may do so before its first release point, and needs no other till then.
    fn is_consumed(&self, instance: Instance, time: Time) -> bool {
        let (mut depth, mut taken) = (0, 0);
        for (_, act) in self.after(time) {
            match *act {
                Act::Enter => depth += 1,
                Act::Leave if depth == 1 => break,
                Act::Leave => depth -= 1,
                Act::Retain(name, _) if self.log.instance(name) == instance => taken += 1,
                Act::Release { name, .. } | Act::Autorelease { name, .. }
                    if self.log.instance(name) == instance =>
                {
                    taken -= 1;
                    if taken < 0 {
                        return true;
                    }
                }
                _ => {}
            }
        }
        false
    }

    /// A caller keeps an argument alive until its callee has had the chance to retain it: up to
    /// the first release point. If the call ends there, its result can still be taken over.
    fn end_of_protection(&self, time: Time) -> Time {
        let (mut depth, mut end) = (0, None);
        for (later, act) in self.after(time) {
            match act {
                Act::Enter if end.is_none() => depth += 1,
                Act::Leave if depth > 0 => {
                    depth -= 1;
                    end = if depth == 0 { Some(later) } else { end };
                }
                Act::Retain(_, Asking::AtOnce) | Act::UnsafeClaim(_, Asking::AtOnce)
                    if depth == 0 && end.is_some() =>
                {
                    return later;
                }
                Act::Define(_) | Act::Offer(_) => {}
                _ if end.is_some() => break,
                _ if act.is_release_point() => end = Some(later),
                _ => {}
            }
        }
        end.unwrap_or(self.log.acts.len())
    }

    fn note_use(&mut self, name: Name, time: Time, free_after: Time) {
        let mut next = Some(name);
        while let Some(name) = next {
            let may_borrow = self.purpose == Purpose::Safety;
            let last_release_point = self.last_release_point;
            let state = self.state(name);
            state.last_use = (time, free_after.max(state.last_use.1));
            let is_borrowed =
                may_borrow && !state.was_retained && last_release_point < state.defined;
            next = self.log.names[name.index()].holder.filter(|_| is_borrowed);
        }
    }

    /// For a precise release, `observed` is the last time that anybody could tell what was alive.
    fn release(&mut self, name: Name, time: Time, observed: Option<Time>) {
        let instance = self.log.instance(name);
        let state = &mut self.plan.names[name.index()];
        let Some((retain, earlier_use)) = state.open.pop() else {
            if observed.is_some() {
                self.note_use(name, time, time);
            }
            let after = self.state(name).last_use.1.min(time);
            return self.plan.releases.push(Release { after, instance, ends: None });
        };
        if let Some(observed) = observed.filter(|&observed| observed > retain) {
            state.last_use = (time, state.last_use.1.max(observed));
        }
        let (is_nested, is_followed) = (!state.open.is_empty(), state.last_count > time);
        let after = state.last_use.1.min(time);
        let is_unused = state.last_use.0 == retain;
        if is_unused {
            state.last_use = earlier_use;
        }
        self.plan.fates[retain] = match () {
            () if is_nested && is_followed || is_unused && (is_nested || is_followed) => {
                Fate::Absorbed
            }
            () if is_unused => Fate::Dropped,
            () => {
                let ends = observed.is_none().then_some(name);
                self.plan.releases.push(Release { after, instance, ends });
                if observed.is_none() { Fate::Private } else { Fate::Kept }
            }
        };
    }

    fn empty_pools(&mut self) {
        for (time, act) in self.log.acts.iter().enumerate() {
            let (instance, early) = match *act {
                Act::Pool(instance) => (instance, None),
                Act::Offer(instance) => (instance, self.taken_over(instance, time)),
                Act::Autorelease { name, .. } | Act::PoolWeakLoad(name)
                    if self.plan.roles[time] == Role::Itself =>
                {
                    let (instance, state) =
                        (self.log.instance(name), &self.plan.names[name.index()]);
                    let unused =
                        matches!(act, Act::PoolWeakLoad(_)).then_some(state.last_use.1.max(time));
                    (instance, state.returned.map_or(unused, |at| self.taken_over(instance, at)))
                }
                _ => continue,
            };
            let after = self.end_of_autorelease(time, early);
            self.plan.releases.push(Release { after, instance, ends: None });
        }
    }

    /// When the reference that goes to a pool at `time` ends: at the pop, at `early`, or where a
    /// caller that asks for its instance takes the offer, whether or not it was returned.
    fn end_of_autorelease(&self, time: Time, early: Option<Time>) -> Time {
        let taken = match self.log.acts[time] {
            Act::Autorelease { name, is_offer: true } => {
                let asks = |act: &Act| match *act {
                    Act::Retain(other, Asking::Late | Asking::AtOnce)
                    | Act::UnsafeClaim(other, _) => {
                        self.log.instance(other) == self.log.instance(name)
                    }
                    _ => false,
                };
                let before_event =
                    self.after(time).take_while(|(_, act)| !matches!(act, Act::Event));
                let outside = before_event.skip_while(|(_, act)| !matches!(act, Act::Leave));
                outside
                    .filter(|&(later, _)| self.plan.fates[later] != Fate::Forwarded)
                    .find(|(_, act)| asks(act))
                    .map(|(later, _)| later)
            }
            _ => None,
        };
        early.into_iter().chain(taken).fold(self.plan.popped[time], Time::min)
    }

    /// A result that was returned at `time` lasts until it is retained, or to the next release point.
    fn taken_over(&self, instance: Instance, time: Time) -> Option<Time> {
        let ends = |&(later, act): &(Time, &Act)| match *act {
            Act::Retain(name, _) => {
                self.log.instance(name) == instance && self.plan.fates[later] != Fate::Forwarded
            }
            _ => act.is_release_point(),
        };
        self.after(time).find(ends).map(|(later, _)| later)
    }
}
