//! The world as a caller: which functions it calls, and with what.

use irvet_interp::{Cell, ClaimSite, Claimed, ObjectKind, Stop};
use irvet_ir::{AttrKind, AttrPosition, GlobalId};
use smallvec::SmallVec;

use super::{Difference, Duel, has_function_attr};
use crate::choices::{Key, Topic};
use crate::inputs::{Values, Wanted};
use crate::pair::{Entry, Twin};

/// The most calls from outside in one run.
const MAX_CALLS: usize = 4;

impl Duel<'_> {
    pub(super) fn make_calls(&mut self) -> Result<(), Stop> {
        let (pair, first) = (self.pair, self.choices.witness.entry);
        let is_main = |entry: &Entry| pair.main == Some(entry.source);
        let mut has_run_main = false;
        for call in 0..MAX_CALLS {
            let key = Key::ROOT.on(Topic::Call).nth(call);
            let odds =
                if pair.survey.has_hidden_state || pair.survey.outlasts_calls { 45 } else { 4 };
            if self.departure.is_some() || call > 0 && !self.choices.flag(key, odds) {
                break;
            }
            let entry = if call == 0 {
                Some(pair.entries[first])
            } else {
                self.choices.one_of(key.on(Topic::Callee), &pair.entries)
            };
            let Some(entry) = entry.filter(|entry| {
                !(has_run_main && is_main(entry) || self.is_replaced(entry.source))
            }) else {
                break;
            };
            has_run_main |= is_main(&entry);
            if call == 0 {
                self.vary_globals()?;
            }
            self.call_entry(key, entry, 0)?;
        }
        Ok(())
    }

    fn call_entry(&mut self, key: Key, entry: Entry, depth: u32) -> Result<(), Stop> {
        match entry.target {
            Ok(target) => {
                let callee = self.address_of(Twin { source: entry.source, target })?;
                self.call_both(key, callee, entry.source, depth)
            }
            Err(loss) => {
                self.depart(Difference::Interface(entry.source, loss));
                Ok(())
            }
        }
    }

    /// Calls `callee`, which in the source is `function`, and sees the call through.
    pub(super) fn call_both(
        &mut self,
        key: Key,
        callee: Twin<Cell>,
        function: GlobalId,
        depth: u32,
    ) -> Result<(), Stop> {
        let module = self.pair.source.module;
        let (signature, attrs) =
            (module.cx.signature(module.function(function).ty), &module.function(function).attrs);
        let mut args = Values::new();
        for (index, &ty) in signature.params.iter().enumerate() {
            let mut wanted =
                Wanted::by(module, [&module.cx[attrs.get(AttrPosition::Param(index as u32))]]);
            wanted.is_called = self.pair.survey.called_params.contains(&(function, index));
            self.draw_value(key.on(Topic::Argument).nth(index), ty, wanted, &mut args)?;
        }
        if signature.variadic {
            let (key, word) = (
                key.on(Topic::Varargs),
                module.cx.int_type(module.layout.pointer_bits(Default::default())),
            );
            for index in 0..self.choices.draw(key, |rng| rng.below(5)).min(8) {
                self.draw_value(key.nth(index as usize), word, Wanted::stored(0), &mut args)?;
            }
        }
        self.tell(|duel| duel.tell_call(function, &args, depth));
        let cells =
            |side: fn(&Twin<Cell>) -> Cell| args.iter().map(side).collect::<SmallVec<[Cell; 8]>>();
        self.source.call(callee.source, &cells(|arg| arg.source))?;
        self.on_target(|target| target.call(callee.target, &cells(|arg| arg.target)));
        match self.converse(signature.ret, depth) {
            Err(Stop::Undefined(_))
                if depth == 0 && self.breaks_speculatable(function, callee.target) =>
            {
                Ok(())
            }
            end => end,
        }
    }

    /// A function that gains `speculatable` must be defined even where its source is not.
    fn breaks_speculatable(&mut self, function: GlobalId, callee: Cell) -> bool {
        let ObjectKind::Function(Some(twin)) =
            self.target.object(self.target.object_of(callee)).kind
        else {
            return false;
        };
        let has_it = |module, id| has_function_attr(module, id, AttrKind::Speculatable);
        let is_new =
            has_it(self.pair.target.module, twin) && !has_it(self.pair.source.module, function);
        if !is_new || self.departure.is_some() || self.events.count > 0 {
            return false;
        }
        let Err(stop @ Stop::Undefined(_)) = self.target.run() else { return false };
        self.tell(|duel| duel.story.source = "undefined behaviour, which it is allowed".to_owned());
        self.target_stopped(stop);
        self.reassign(ClaimSite {
            function: twin,
            inst: None,
            what: Claimed::Attr(AttrPosition::Function, AttrKind::Speculatable),
        });
        true
    }
}
