//! Spells facts and summaries as attributes.
//!
//! Every attribute is true, except those of [`Generator::gamble`], which only make poison. A
//! declaration gets all that are true, and a definition or call a random share, so that the
//! passes have both something to go on and something to infer.

use irvet_ir::attr::{Captures, FpClasses, IntRange, MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{Align, Attr, AttrArg, AttrKind, AttrList, AttrSetId, Dialect, Int, TypeId};
use smallvec::SmallVec;

use super::Generator;
use crate::Feature;
use crate::model::{
    Bounds, Effects, Facts, Hazards, Kind, Known, Parameter, Passing, Signature, Summary, Usage,
};

pub(crate) type Attrs = SmallVec<[Attr; 8]>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Site {
    Declaration,
    /// One that the outside world can call, and so must be told the bounds of its numbers.
    VisibleDefinition,
    LocalDefinition,
    Call,
}

impl Generator {
    /// Whether to spell out one true attribute of the kind that `feature` stands for.
    fn spells(&mut self, site: Site, feature: Feature) -> bool {
        site == Site::Declaration
            || (site != Site::Call || self.has(Feature::CallSiteAttributes))
                && self.sometimes(feature, self.attribute_percent)
    }

    fn intern(&self, attrs: Attrs) -> AttrSetId {
        if attrs.is_empty() { AttrSetId::EMPTY } else { self.cx.attr_set(attrs) }
    }

    pub(super) fn declaration_attrs(
        &mut self,
        signature: &Signature,
        summary: &Summary,
    ) -> AttrList {
        let mut function = self.effect_attrs(Site::Declaration, summary);
        let Effects { hazards, .. } = summary.effects;
        if !hazards.contains(Hazards::REENTERS) {
            function.push(AttrKind::NoCallback.into());
        }
        if self.since(Dialect::LLVM_22)
            && signature.result.is_some_and(|result| !result.suspect)
            && self.sometimes(Feature::FunctionAttributes, 15)
        {
            function.push(AttrKind::NoCreateUndefOrPoison.into());
        }
        let takes_numbers = signature.params.iter().all(|param| param.demand.ty != TypeId::PTR);
        let is_total = hazards.is_empty() && summary.effects.memory() == MemoryEffects::NONE;
        // A violated `noundef` would be undefined behaviour, which a speculated call must not have.
        let takes_any = signature.params.iter().all(|param| param.demand.suspect);
        if is_total && takes_numbers && takes_any && signature.result.is_some_and(|r| r.suspect) {
            function.push(AttrKind::Speculatable.into());
        }
        self.attr_list(Site::Declaration, function, signature, summary, None)
    }

    /// For the function being written.
    pub(super) fn definition_attrs(&mut self, summary: &Summary) -> AttrList {
        use AttrKind::*;
        let site =
            if self.frame.is_visible { Site::VisibleDefinition } else { Site::LocalDefinition };
        let mut function = self.effect_attrs(site, summary);
        let reenters = summary.effects.hazards.contains(Hazards::REENTERS);
        for (holds, kind) in [(!reenters, NoRecurse), (!self.frame.spins, MustProgress)] {
            if holds && self.spells(site, Feature::FunctionAttributes) {
                function.push(kind.into());
            }
        }
        if self.sometimes(Feature::Convergent, 50) {
            function.push(Convergent.into());
        }
        if self.sometimes(Feature::NullIsValid, 50) {
            function.push(NullPointerIsValid.into());
        }
        if self.sometimes(Feature::InliningHints, 50) {
            let hints: [&[AttrKind]; 7] = [
                &[NoInline],
                &[AlwaysInline],
                &[InlineHint],
                &[Cold],
                &[OptSize],
                &[MinSize],
                &[NoInline, OptNone],
            ];
            function.extend(self.dice.pick(&hints).iter().map(|&kind| kind.into()));
        }
        let signature = self.frame.signature.clone();
        self.attr_list(site, function, &signature, summary, None)
    }

    pub(crate) fn call_attrs(
        &mut self,
        signature: &Signature,
        summary: &Summary,
        args: &[Known],
    ) -> AttrList {
        let function = self.effect_attrs(Site::Call, summary);
        self.attr_list(Site::Call, function, signature, summary, Some(args))
    }

    fn attr_list(
        &mut self,
        site: Site,
        function: Attrs,
        signature: &Signature,
        summary: &Summary,
        args: Option<&[Known]>,
    ) -> AttrList {
        let mut result = Attrs::new();
        if let Some(facts) = summary.result {
            self.value_attrs(site, facts, &mut result);
            if summary.result_is_fresh && self.spells(site, Feature::NoAlias) {
                result.push(AttrKind::NoAlias.into());
            }
        }
        let mut params = SmallVec::<[AttrSetId; 8]>::new();
        for (index, param) in signature.params.iter().enumerate() {
            let mut attrs = Attrs::new();
            let facts = args.map_or(param.demand, |args| args[index].facts);
            match param.passing {
                // Fuel is checked by the callee, and an owned block does not outlive the call.
                Passing::Fuel | Passing::Owned | Passing::ByVal => {}
                _ => self.value_attrs(site, facts, &mut attrs),
            }
            if site == Site::VisibleDefinition && param.passing != Passing::Fuel {
                attrs.extend(self.bounding_attr(facts));
            }
            if facts.ty == TypeId::PTR {
                self.usage_attrs(site, summary.effects.params[index], &mut attrs);
            }
            if signature.echo == Some(index) && self.spells(site, Feature::ValueAttributes) {
                attrs.push(AttrKind::Returned.into());
            }
            self.passing_attrs(site, param, &mut attrs);
            params.push(self.intern(attrs));
        }
        AttrList::new(self.intern(function), self.intern(result), params)
    }

    fn effect_attrs(&mut self, site: Site, summary: &Summary) -> Attrs {
        let absent = |hazard| !summary.effects.hazards.contains(hazard);
        let mut memory = summary.effects.memory();
        if site != Site::Declaration && self.sometimes(Feature::FunctionAttributes, 25) {
            let location =
                self.dice.pick(&[MemoryLocation::Argument, MemoryLocation::Inaccessible]);
            memory = memory
                | self.dice.pick(&[
                    MemoryEffects::only(location, ModRef::all()),
                    MemoryEffects::everywhere(ModRef::READ),
                ]);
        }
        let candidates = [
            (absent(Hazards::UNWINDS), AttrKind::NoUnwind.into()),
            (absent(Hazards::DIVERGES), AttrKind::WillReturn.into()),
            (absent(Hazards::FREES), AttrKind::NoFree.into()),
            (absent(Hazards::SYNCHRONIZES), AttrKind::NoSync.into()),
            (!summary.may_return, AttrKind::NoReturn.into()),
            (memory != MemoryEffects::ANY, Attr::memory(memory)),
        ];
        candidates
            .into_iter()
            .filter(|&(holds, _)| holds && self.spells(site, Feature::FunctionAttributes))
            .map(|(_, attr)| attr)
            .collect()
    }

    /// The attribute without which the outside world would break a demand on nearly every call.
    fn bounding_attr(&self, facts: Facts) -> Option<Attr> {
        match facts.kind {
            Kind::Int(bounds) => {
                let bits =
                    self.cx[facts.ty].int_bits().filter(|&bits| bounds != Bounds::full(bits))?;
                let [start, end] =
                    [bounds.min, bounds.max.wrapping_add(1)].map(|n| Int::new(bits, n));
                Some(Attr::new(AttrKind::Range, AttrArg::Range(Box::new(IntRange { start, end }))))
            }
            Kind::Float(classes) if classes != FpClasses::ALL => {
                Some(Attr::new(AttrKind::NoFpClass, AttrArg::FpClasses(FpClasses::ALL - classes)))
            }
            Kind::Data(pointer) if pointer.own_align() > self.shapes[pointer.shape].align => {
                Some(Attr::align(pointer.own_align()))
            }
            _ => None,
        }
    }

    /// All the attributes that `facts` make true.
    pub(crate) fn true_attrs(&self, facts: Facts) -> Attrs {
        let mut attrs = Attrs::new();
        attrs.extend((!facts.suspect).then(|| AttrKind::NoUndef.into()));
        let Some(pointer) = facts.pointer() else {
            attrs.extend(self.bounding_attr(facts));
            attrs.extend(matches!(facts.kind, Kind::Code(_)).then(|| AttrKind::NonNull.into()));
            return attrs;
        };
        if !pointer.nullable && self.shapes.in_bounds(&pointer, pointer.offset) {
            attrs.push(AttrKind::NonNull.into());
        }
        attrs.extend((pointer.own_align() > Align::ONE).then(|| Attr::align(pointer.own_align())));
        let bytes = self.shapes.bytes_ahead(&pointer);
        if bytes > 0 && !facts.suspect {
            let kind = if pointer.nullable {
                AttrKind::DereferenceableOrNull
            } else {
                AttrKind::Dereferenceable
            };
            attrs.push(Attr::new(kind, AttrArg::Int(bytes)));
        }
        attrs
    }

    fn value_attrs(&mut self, site: Site, facts: Facts, attrs: &mut Attrs) {
        if site != Site::Declaration && !self.has(Feature::ValueAttributes) {
            return;
        }
        for attr in self.true_attrs(facts) {
            // Callers rely on a declaration's bounds, but take it on trust that it gives no poison.
            let is_optional = site == Site::Declaration && matches!(attr.kind, AttrKind::NoUndef);
            if self.spells(
                if is_optional { Site::LocalDefinition } else { site },
                Feature::ValueAttributes,
            ) {
                let is_understated = site != Site::Declaration && self.dice.chance(25);
                attrs.push(if is_understated { self.understate(attr) } else { attr });
            }
        }
    }

    /// An attribute that follows from `attr`, so that claims about one value differ.
    fn understate(&mut self, attr: Attr) -> Attr {
        match attr.arg {
            AttrArg::Int(bytes) if self.dice.chance(30) => {
                Attr::new(AttrKind::DereferenceableOrNull, AttrArg::Int(bytes))
            }
            AttrArg::Int(bytes) => Attr::new(attr.kind, AttrArg::Int(bytes.div_ceil(2))),
            AttrArg::Align(align) => Attr::align(Align::of_offset(align.bytes() / 2)),
            AttrArg::Range(ref range) if range.end.bits() > 1 => {
                // One more at the start, which wraps if that was zero.
                let start = range.start.sub(&Int::new(range.start.bits(), 1));
                let wider = IntRange { start, end: range.end.clone() };
                if wider.start == wider.end {
                    attr
                } else {
                    Attr::new(attr.kind, AttrArg::Range(Box::new(wider)))
                }
            }
            AttrArg::FpClasses(classes) if classes.contains(FpClasses::NAN) => {
                Attr::new(attr.kind, AttrArg::FpClasses(FpClasses::NAN))
            }
            _ => attr,
        }
    }

    fn usage_attrs(&mut self, site: Site, usage: Usage, attrs: &mut Attrs) {
        let access = [
            (ModRef::empty(), AttrKind::ReadNone),
            (ModRef::READ, AttrKind::ReadOnly),
            (ModRef::WRITE, AttrKind::WriteOnly),
        ];
        let access = access.into_iter().find(|&(access, _)| access == usage.access);
        let has_spelling = usage.captures == Captures::NONE
            || usage.captures != Captures::ALL && self.since(Dialect::LLVM_21);
        let candidates = [
            access.map(|(_, kind)| kind.into()),
            has_spelling.then(|| Attr::captures(usage.captures)),
            (!usage.freed).then(|| AttrKind::NoFree.into()),
        ];
        attrs.extend(
            candidates.into_iter().flatten().filter(|_| self.spells(site, Feature::UseAttributes)),
        );
    }

    /// Caller and callee must agree on those that decide how a value is passed.
    fn passing_attrs(&mut self, site: Site, param: &Parameter, attrs: &mut Attrs) {
        use AttrKind::*;
        let Some(pointer) = param.demand.pointer() else {
            attrs.extend(if let Passing::Marked(kind) = param.passing {
                Some(kind.into())
            } else {
                None
            });
            return;
        };
        let (ty, size) = (self.shapes[pointer.shape].ty, self.shapes[pointer.shape].size);
        let typed = |kind| [Attr::new(kind, AttrArg::Type(ty)), Attr::align(pointer.align)];
        let mut optional = Attrs::new();
        match param.passing {
            Passing::ByVal => attrs.extend(typed(ByVal)),
            Passing::ByRef => attrs.extend(typed(ByRef)),
            Passing::Result => {
                attrs.extend(typed(SRet));
                optional.push(DeadOnUnwind.into());
            }
            Passing::Scratch if self.since(Dialect::LLVM_21) => optional.push(DeadOnReturn.into()),
            _ => {}
        }
        optional.extend(param.passing.is_exclusive().then(|| NoAlias.into()));
        if param.passing.is_output() {
            optional.push(Writable.into());
            // Padding is not written, so it would become undef.
            if self.shapes[pointer.shape].is_dense {
                let bytes = -pointer.offset..size - pointer.offset;
                optional.push(Attr::new(Initializes, AttrArg::ByteRanges([bytes].into())));
            }
        }
        let percent = match site {
            Site::Call => self.weight(Feature::CallSiteAttributes, 40),
            // Without `noalias` the world may pass one object twice, and falsify a callee's.
            Site::VisibleDefinition if param.passing.is_exclusive() => 100,
            _ => 75,
        };
        attrs.extend(optional.into_iter().filter(|_| self.dice.chance(percent)));
    }

    /// An attribute that may well be false of a value of type `ty`, and then makes it poison.
    pub(crate) fn gamble(&mut self, ty: TypeId) -> Option<Attr> {
        if ty == TypeId::PTR {
            let align = Align::of_offset(self.dice.pick(&[16, 2, 4, 8, 64]));
            return Some(if self.dice.chance(50) {
                AttrKind::NonNull.into()
            } else {
                Attr::align(align)
            });
        }
        let scalar = Facts::any(&self.cx, self.cx.scalar_type(ty));
        let kind = match scalar.kind {
            Kind::Int(full) => {
                let [a, b] = [(); 2].map(|()| self.constant(scalar).facts.bounds().unwrap_or(full));
                Kind::Int(a.join(b))
            }
            Kind::Float(all) => {
                let classes = [
                    FpClasses::NAN,
                    FpClasses::INF,
                    FpClasses::ZERO,
                    FpClasses::NNORM | FpClasses::NZERO,
                ];
                Kind::Float(all - self.dice.pick(&classes))
            }
            _ => return None,
        };
        self.bounding_attr(Facts { kind, ..scalar })
    }
}
