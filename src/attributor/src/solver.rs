//! The optimistic fixpoint solver.
//!
//! An abstract attribute is a [`Deduction`] at a key, such as "not null" at a position. Its state
//! is made when it is first asked for, starts as the best that its [`Lattice`] has, and only gets
//! worse. An update that reads another state is run again when that one changes. When nothing is
//! left to run, all states agree with their updates and are final; later questions build on them
//! without being tracked. Lattices are shallow, so no limit on iterations is needed.
//!
//! Cheap updates run before costly ones. A parameter with 100,000 call sites is then looked at
//! once they have all come alive, and not once for each.

use std::collections::VecDeque;

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;

use crate::context::Context;
use crate::deduce::{self, Alignment, Dereferenceable, Kind, NoUndef, NonNull, Recursion, Tables};
use crate::program::{BlockKey, FuncId, Position, Program};
use crate::statistics::Work;

pub(crate) trait Lattice: Copy + PartialEq {
    /// The one state that no join can change, if there are not several. Most keys end in it, and
    /// a table then answers without a look at its entries.
    const WORST: Option<Self> = None;

    fn best() -> Self;

    /// What holds if either does. A list keeps the order of `other`, and grows at its end.
    #[must_use]
    fn join(self, other: Self) -> Self;

    /// Whether no join can change this state.
    fn is_worst(&self) -> bool;
}

/// A property that holds until it is refuted.
impl Lattice for bool {
    const WORST: Option<Self> = Some(false);

    fn best() -> Self {
        true
    }

    fn join(self, other: Self) -> Self {
        self && other
    }

    fn is_worst(&self) -> bool {
        !self
    }
}

pub(crate) trait Key: EntityRef {
    fn count(program: &Program) -> usize;
}

impl Key for FuncId {
    fn count(program: &Program) -> usize {
        program.functions.len()
    }
}

impl Key for BlockKey {
    fn count(program: &Program) -> usize {
        program.block_count()
    }
}

impl Key for Position {
    fn count(program: &Program) -> usize {
        program.position_count()
    }
}

pub(crate) trait Deduction: Sized {
    type Key: Key;
    type State: Lattice;

    /// What follows for `key` from the present states of others. It is joined with `old`.
    fn update(solver: &mut Solver, key: Self::Key, old: Self::State) -> Self::State;

    /// The answer, if it is so quickly found that no state need be kept for it.
    #[inline]
    fn shortcut(_: &mut Solver, _: Self::Key) -> Option<Self::State> {
        None
    }
}

/// A deduction that has its place in [`Tables`].
pub(crate) trait Tabled: Deduction {
    const KIND: Kind;

    fn table(tables: &mut Tables) -> &mut Table<Self::State>;
}

/// The states of one deduction.
#[derive(Clone)]
pub(crate) struct Table<State> {
    /// By key: zero, or one more than the index into `entries`.
    slots: Vec<u32>,
    entries: Vec<(State, NodeId)>,
    /// The keys whose state is [`Lattice::WORST`].
    worst: FixedBitSet,
}

impl<State> Default for Table<State> {
    fn default() -> Self {
        Self { slots: Vec::new(), entries: Vec::new(), worst: FixedBitSet::new() }
    }
}

type NodeId = u32;

/// The end of a list of links.
const END: u32 = u32::MAX;

#[derive(Clone)]
struct Node {
    kind: Kind,
    status: Status,
    /// How often the state has changed.
    changes: u8,
    /// The queue that the node joins, by how much its last update read.
    queue: u8,
    key: u32,
    /// The first link of the list of nodes that have read the present state.
    readers: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Current,
    Queued,
    Final,
}

/// The update that is running.
#[derive(Clone, Copy)]
struct Reader {
    node: NodeId,
    reads: u32,
    read_unsettled: bool,
}

/// A new state is updated at once, which often makes it final, unless the updates that are waiting
/// for it are this deep.
const MAX_DEPTH: u32 = 48;

/// A copy goes on from what has been settled so far.
#[derive(Clone)]
pub(crate) struct Solver<'p> {
    pub(crate) program: &'p Program<'p>,
    /// `None` until the context has been explored.
    pub(crate) context: Option<&'p Context>,
    /// Whether all reachable code is taken to be live, and all values to be unknown.
    pub(crate) is_structural: bool,
    /// The positions of the live instructions, once they are final.
    pub(crate) live: Option<FixedBitSet>,
    pub(crate) recursion: Recursion,
    pub(crate) work: Work,
    tables: Tables,
    /// The nodes from `first_unsettled` on. All before them are final, and need none.
    nodes: Vec<Node>,
    first_unsettled: NodeId,
    /// Each is a reader and the next link.
    links: Vec<(NodeId, u32)>,
    queues: [VecDeque<NodeId>; 6],
    reader: Option<Reader>,
    depth: u32,
}

impl<'p> Solver<'p> {
    /// A solver that knows which code is live.
    pub(crate) fn new(program: &'p Program<'p>, context: Option<&'p Context>) -> Self {
        Self::start(program, context, false)
    }

    /// A solver that is quick to start, and so can help to find the context.
    pub(crate) fn structural(program: &'p Program<'p>) -> Self {
        Self::start(program, None, true)
    }

    /// Goes on with `context`. What was settled without it still holds, but the facts that it feeds
    /// may now be stronger, and are found anew.
    pub(crate) fn learn(&mut self, context: &'p Context) {
        self.context = Some(context);
        *NonNull::table(&mut self.tables) = Table::default();
        *NoUndef::table(&mut self.tables) = Table::default();
        *Alignment::table(&mut self.tables) = Table::default();
        *Dereferenceable::table(&mut self.tables) = Table::default();
    }

    fn start(program: &'p Program<'p>, context: Option<&'p Context>, is_structural: bool) -> Self {
        let mut solver = Self {
            program,
            context,
            is_structural,
            live: None,
            recursion: Recursion::default(),
            work: Work::default(),
            tables: Tables::default(),
            nodes: Vec::new(),
            first_unsettled: 0,
            links: Vec::new(),
            queues: Default::default(),
            reader: None,
            depth: 0,
        };
        solver.live = (!is_structural).then(|| deduce::find_live_code(&mut solver));
        solver.recursion = Recursion::new(&mut solver);
        solver
    }

    /// The state of `D` at `key`: within an update the present one, and otherwise the final one.
    #[inline]
    pub(crate) fn get<D: Tabled>(&mut self, key: D::Key) -> D::State {
        match D::State::WORST {
            Some(worst) if D::table(&mut self.tables).worst.contains(key.index()) => worst,
            _ => self.look_up::<D>(key),
        }
    }

    fn note_if_worst<D: Tabled>(&mut self, key: D::Key, state: &D::State) {
        if D::State::WORST.is_some() && state.is_worst() && Some(*state) == D::State::WORST {
            let worst = &mut D::table(&mut self.tables).worst;
            worst.grow(D::Key::count(self.program));
            worst.insert(key.index());
        }
    }

    fn look_up<D: Tabled>(&mut self, key: D::Key) -> D::State {
        let slot = match D::table(&mut self.tables).slots.get(key.index()) {
            Some(&slot) if slot != 0 => slot,
            _ => match D::shortcut(self, key) {
                Some(state) => {
                    self.note_if_worst::<D>(key, &state);
                    return state;
                }
                None => self.create::<D>(key),
            },
        };
        let (state, node) = D::table(&mut self.tables).entries[slot as usize - 1];
        if let Some(reader) = &mut self.reader {
            reader.reads += 1;
            if let Some(index) = node.checked_sub(self.first_unsettled) {
                let node = &mut self.nodes[index as usize];
                if node.status != Status::Final {
                    reader.read_unsettled = true;
                    let next = std::mem::replace(&mut node.readers, self.links.len() as u32);
                    self.links.push((reader.node, next));
                }
            }
        }
        state
    }

    /// Whether `D` has a state at `key`, and nothing that it read has changed since.
    pub(crate) fn is_current<D: Tabled>(&mut self, key: D::Key) -> bool {
        let table = D::table(&mut self.tables);
        let Some(&slot @ 1..) = table.slots.get(key.index()) else { return false };
        let node = table.entries[slot as usize - 1].1;
        node < self.first_unsettled || self.node(node).status != Status::Queued
    }

    /// How often the state that is being updated has changed. A lattice with long chains cuts
    /// them short by this.
    pub(crate) fn changes(&mut self) -> u8 {
        self.reader.map_or(0, |reader| self.node(reader.node).changes)
    }

    fn node(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[(id - self.first_unsettled) as usize]
    }

    #[inline(never)]
    fn create<D: Tabled>(&mut self, key: D::Key) -> u32 {
        // The attempt at a shortcut may have led back here.
        if let Some(&slot @ 1..) = D::table(&mut self.tables).slots.get(key.index()) {
            return slot;
        }
        let id = self.first_unsettled + self.nodes.len() as NodeId;
        let table = D::table(&mut self.tables);
        if table.slots.is_empty() {
            table.slots = vec![0; D::Key::count(self.program)];
        }
        table.entries.push((D::State::best(), id));
        let slot = table.entries.len() as u32;
        table.slots[key.index()] = slot;
        let (kind, status, index) = (D::KIND, Status::Current, key.index() as u32);
        self.nodes.push(Node { kind, status, changes: 0, queue: 0, key: index, readers: END });
        self.work.states += 1;
        if self.depth < MAX_DEPTH {
            self.update::<D>(id);
        } else {
            self.enqueue(id);
        }
        if self.depth == 0 {
            self.settle();
        }
        slot
    }

    pub(crate) fn update<D: Tabled>(&mut self, id: NodeId) {
        let key = D::Key::new(self.node(id).key as usize);
        let table = D::table(&mut self.tables);
        let entry = table.slots[key.index()] as usize - 1;
        let old = table.entries[entry].0;

        let outer = self.reader.replace(Reader { node: id, reads: 0, read_unsettled: false });
        self.depth += 1;
        let new = D::update(self, key, old).join(old);
        self.depth -= 1;
        self.work.updates += 1;
        let reader = std::mem::replace(&mut self.reader, outer).expect("the update was the reader");

        let last_queue = self.queues.len() as u32 - 1;
        let node = self.node(id);
        node.queue = ((reader.reads | 1).ilog2() / 3).min(last_queue) as u8;
        if !reader.read_unsettled || new.is_worst() {
            node.status = Status::Final;
        }
        if new != old {
            node.changes = node.changes.saturating_add(1);
            let mut link = std::mem::replace(&mut node.readers, END);
            self.note_if_worst::<D>(key, &new);
            D::table(&mut self.tables).entries[entry].0 = new;
            while let Some(&(reader, next)) = self.links.get(link as usize) {
                self.enqueue(reader);
                link = next;
            }
        }
    }

    fn enqueue(&mut self, id: NodeId) {
        let node = self.node(id);
        if node.status == Status::Current {
            node.status = Status::Queued;
            let queue = node.queue as usize;
            self.queues[queue].push_back(id);
        }
    }

    fn settle(&mut self) {
        while let Some(id) = self.queues.iter_mut().find_map(VecDeque::pop_front) {
            let node = self.node(id);
            if node.status == Status::Queued {
                node.status = Status::Current;
                node.kind.update(self, id);
            }
        }
        self.first_unsettled += self.nodes.len() as NodeId;
        self.nodes.clear();
        self.links.clear();
    }
}
