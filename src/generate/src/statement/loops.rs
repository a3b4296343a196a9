//! Cycles in the control flow.

use irvet_ir::{
    BinOp, BlockId, Flags, Inst, InstId, IntPred, MdKind, MdNode, MdValue, Op, TypeId, Value,
};
use smallvec::SmallVec;

use crate::Feature;
use crate::build::Generator;
use crate::model::{Bounds, Facts, Hazards, Known, Life, Pointer, Roots};

/// No counted loop goes round more often, so that nested ones stay cheap to run.
const MAX_TRIPS: u64 = 3;

/// A phi in a loop's header, and how its next value is found.
struct Carried {
    phi: InstId,
    next: Next,
}

enum Next {
    /// Any value that meets the demand.
    Any(Facts),
    /// The next element of an array of this type.
    Element(TypeId),
}

impl Generator {
    /// A phi for the current block, whose entry for the back edge is still to come.
    fn open_phi(&mut self, ty: TypeId, first: Value, from: BlockId) -> InstId {
        self.emit(Inst::new(Op::Phi, ty, [first, from.into()]))
    }

    fn close_phi(&mut self, phi: InstId, next: Value) {
        let latch = self.frame.block;
        self.frame.body[phi].operands.extend([next, latch.into()]);
    }

    fn increment(&mut self, counter: Value, ty: TypeId, step: u64, flags: Flags) -> Value {
        let step = self.int(ty, step).value;
        self.emit(Inst::new(Op::Binary(BinOp::Add), ty, [counter, step]).with_flags(flags)).into()
    }

    fn counter_type(&mut self) -> TypeId {
        let ty = self.int_type();
        if self.cx[ty].int_bits() < Some(8) { TypeId::I8 } else { ty }
    }

    /// A value for a phi whose other entry is not written yet. What that one will be based on is
    /// unknown, so pointers that pass through count as escaped.
    fn carried_value(&mut self, demand: Facts) -> Value {
        let known = self.supply(demand);
        self.frame.note_escape(known);
        known.value
    }

    pub(super) fn counted_loop(&mut self) -> Option<()> {
        let ty = self.counter_type();
        let mut max_trips = MAX_TRIPS;
        let mut starts = SmallVec::<[(Value, Facts, Next); 3]>::new();
        if self.sometimes(Feature::Offsets, 50)
            && let Some((start, array)) = self.some_array()
        {
            let element = self.element_of(array);
            max_trips = max_trips.min(self.shapes[array.shape].parts.len() as u64);
            starts.push((
                start.value,
                element.into(),
                Next::Element(self.shapes[element.shape].ty),
            ));
        }
        for _ in 0..self.dice.below(3) {
            let demand = self.some_demand().map_pointer(|p| Pointer {
                life: Life::Frame,
                roots: Roots::OUTSIDE,
                ..p
            });
            starts.push((self.carried_value(demand), demand, Next::Any(demand)));
        }
        let trips = match self.dice.chance(40) {
            true => self.supply(Facts::int(ty, Bounds::up_to(max_trips))),
            false => {
                self.constant(Facts::int(ty, Bounds { min: max_trips.min(2), max: max_trips }))
            }
        };

        let (before, header, exit) = (self.frame.block, self.new_block(), self.new_block());
        self.emit(Inst::branch(header));
        self.frame.enter(header);
        let counter = self.open_phi(ty, self.int(ty, 0).value, before);
        let index =
            Known { value: counter.into(), facts: Facts::int(ty, Bounds::up_to(max_trips - 1)) };
        let mut in_body = SmallVec::<[Known; 2]>::from_slice(&[index]);
        let mut carried = SmallVec::<[Carried; 3]>::new();
        for (first, facts, next) in starts {
            let phi = self.open_phi(facts.ty, first, before);
            let known = Known { value: phi.into(), facts };
            match next {
                Next::Any(_) => self.frame.pool.offer(known),
                Next::Element(_) => in_body.push(known),
            }
            carried.push(Carried { phi, next });
        }

        let tests_first = self.dice.chance(50);
        let write_body = |g: &mut Self| {
            in_body.iter().for_each(|&known| g.frame.pool.offer(known));
            g.frame.loops.push(tests_first.then_some(exit));
            let count = g.dice.between(1, 3);
            g.statements(count);
            let nexts: SmallVec<[Value; 3]> =
                carried.iter().map(|carried| g.next_value(carried)).collect();
            g.frame.loops.pop();
            let flags = g.dice.subset(Flags::NSW | Flags::NUW, 40);
            let next = g.increment(counter.into(), ty, 1, flags);
            g.close_phi(counter, next);
            carried.iter().zip(nexts).for_each(|(carried, next)| g.close_phi(carried.phi, next));
            Known { value: next, ..index }
        };
        let back_edge = if tests_first {
            let (body, predicate) =
                (self.new_block(), self.dice.pick(&[IntPred::Ult, IntPred::Slt, IntPred::Ne]));
            let goes_on = self.compare(predicate, index, trips);
            self.branch_on(goes_on.value, body, exit);
            self.within(body, |g| {
                write_body(g);
                g.emit(Inst::branch(header))
            })
        } else {
            self.frame.nesting += 1;
            let next = write_body(self);
            self.frame.nesting -= 1;
            let goes_on = self.compare(IntPred::Ult, next, trips);
            self.branch_on(goes_on.value, header, exit)
        };
        if self.sometimes(Feature::Metadata, 30) {
            self.claim_progress(back_edge);
        }
        self.frame.enter(exit);
        Some(())
    }

    fn next_value(&mut self, carried: &Carried) -> Value {
        match carried.next {
            Next::Any(demand) => self.carried_value(demand),
            Next::Element(ty) => {
                let step = Inst::new(
                    Op::Gep(ty),
                    TypeId::PTR,
                    [carried.phi.into(), self.int(TypeId::I64, 1).value],
                );
                let flags = self.dice.pick(&[Flags::INBOUNDS, Flags::empty()]);
                self.emit(step.with_flags(flags)).into()
            }
        }
    }

    fn claim_progress(&mut self, back_edge: InstId) {
        let property = MdNode::tuple([MdValue::String(self.cx.symbol("llvm.loop.mustprogress"))]);
        let property = self.module.add_node(property);
        let node = self.self_referential_node(&[property]);
        self.frame.body[back_edge].metadata.set(MdKind::Loop, node);
    }

    /// Two blocks that branch to each other, either of which may be entered first.
    pub(super) fn irreducible_loop(&mut self) -> Option<()> {
        let (ty, condition) = (self.counter_type(), self.condition());
        let (before, exit) = (self.frame.block, self.new_block());
        let halves = [self.new_block(), self.new_block()];
        self.branch_on(condition, halves[0], halves[1]);
        let zero = self.int(ty, 0).value;
        let counters = halves.map(|half| {
            self.frame.body.append(half, Inst::new(Op::Phi, ty, [zero, before.into()]))
        });
        self.frame.loops.push(None);
        for (own, other) in [(0, 1), (1, 0)] {
            self.within(halves[own], |g| {
                let index = Known {
                    value: counters[own].into(),
                    facts: Facts::int(ty, Bounds::up_to(MAX_TRIPS)),
                };
                g.frame.pool.offer(index);
                g.few_statements();
                let next = g.increment(index.value, ty, 1, Flags::empty());
                g.close_phi(counters[other], next);
                let goes_on = g.compare(IntPred::Ult, index, g.int(ty, MAX_TRIPS));
                g.branch_on(goes_on.value, halves[other], exit);
            });
        }
        self.frame.loops.pop();
        self.frame.enter(exit);
        Some(())
    }

    pub(super) fn note_spin(&mut self) {
        self.frame.spins = true;
        self.frame.note_hazards(Hazards::DIVERGES);
    }

    /// A loop that ends for some inputs. Its state soon repeats, which proves that it does not
    /// for the others.
    pub(super) fn endless_loop(&mut self) -> Option<()> {
        let goal =
            self.dice.chance(40).then(|| self.computed(Facts::any(&self.cx, TypeId::I8))).flatten();
        let fixed = if goal.is_none() { Some(self.condition()) } else { None };
        let (before, header, exit) = (self.frame.block, self.new_block(), self.new_block());
        self.emit(Inst::branch(header));
        self.frame.enter(header);
        self.note_spin();
        let ends = match goal {
            // An even step misses the odd goals.
            Some(goal) => {
                let counter = self.open_phi(TypeId::I8, self.int(TypeId::I8, 0).value, before);
                let step = self.dice.pick(&[2, 1, 64]);
                let next = self.increment(counter.into(), TypeId::I8, step, Flags::empty());
                self.close_phi(counter, next);
                self.compare(IntPred::Eq, Known { value: counter.into(), ..goal }, goal).value
            }
            None => fixed?,
        };
        self.branch_on(ends, exit, header);
        self.frame.enter(exit);
        Some(())
    }
}
