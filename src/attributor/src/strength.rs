//! When one attribute says no more than others do.

use irvet_analysis::Range;
use irvet_ir::attr::ModRef;
use irvet_ir::{Attr, AttrArg, AttrKind, AttrSet};

/// Whether `set` is at least as strong as `attr`. `null_is_valid` says whether an object may lie
/// at the null pointer.
pub fn implies(set: &AttrSet, attr: &Attr, null_is_valid: bool) -> bool {
    match (attr.kind, &attr.arg) {
        (AttrKind::Dereferenceable, &AttrArg::Int(bytes)) => set.dereferenceable() >= bytes,
        (AttrKind::DereferenceableOrNull, &AttrArg::Int(bytes)) => {
            set.dereferenceable().max(set.dereferenceable_or_null()) >= bytes
        }
        (AttrKind::Align, &AttrArg::Align(align)) => {
            set.align() >= Some(align) || align.bytes() == 1
        }
        (AttrKind::ReadNone | AttrKind::ReadOnly | AttrKind::WriteOnly, _) => {
            ModRef::allowed_by(attr.kind).contains(set.pointer_access())
        }
        (AttrKind::MustProgress, _) => set.has(attr.kind) || set.has(AttrKind::WillReturn),
        (_, AttrArg::Memory(effects)) => effects.contains(set.memory()),
        (_, AttrArg::Captures(captures)) => captures.contains(set.captures()),
        (_, AttrArg::FpClasses(classes)) => set.no_fp_class().contains(*classes),
        (_, AttrArg::Range(wanted)) => set.range().is_some_and(|own| {
            let [wanted_range, own_range] =
                [&**wanted, own].map(|range| Range::half_open(&range.start, &range.end));
            **wanted == *own || wanted_range.zip(own_range).is_some_and(|(a, b)| a.covers(b))
        }),
        (_, AttrArg::ByteRanges(wanted)) => wanted.iter().all(|wanted| {
            set.initializes().iter().any(|own| own.start <= wanted.start && wanted.end <= own.end)
        }),
        (kind, AttrArg::None) => set.implies(kind, null_is_valid),
        _ => set.iter().any(|own| own == attr),
    }
}
