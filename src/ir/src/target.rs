//! What a text may leave unsaid: the data layout, which then follows from the triple, and
//! alignments, which follow from the data layout.

use crate::{Align, Body, Context, DataLayout, Flags, Inst, MdValue, Module, Op, Symbol, TypeId};

impl Module {
    /// The assembly by which the Objective-C runtime recognises a caller that takes over a result.
    pub fn hand_over_marker(&self) -> Option<Symbol> {
        let flags = self.metadata().named(&self.cx, "llvm.module.flags");
        flags.iter().find_map(|&flag| match *self[flag].elements() {
            [_, MdValue::String(key), MdValue::String(text)]
                if self.cx[key] == "clang.arc.retainAutoreleasedReturnValueMarker" =>
            {
                Some(text)
            }
            _ => None,
        })
    }

    /// Whether LLVM gives this module its triple's layout. Only LLVM knows which that is.
    pub fn leaves_layout_to_target(&self) -> bool {
        self.triple.is_some() && self.layout.as_str().is_empty()
    }

    /// Takes the layout that LLVM has derived for the triple, and the alignments that it implies.
    pub fn adopt_layout(&mut self, layout: &DataLayout) {
        let cx = self.cx.clone();
        self.layout = DataLayout::parse(&cx, layout.as_str()).expect("it has been parsed before");
        let layout = self.layout.clone();
        for function in self.bodies().map(|(id, _)| id).collect::<Vec<_>>() {
            let body = self.body_mut(function);
            let open = body.insts().filter(|(_, inst)| inst.flags.contains(Flags::TARGET_ALIGN));
            let open = open.filter_map(|(id, inst)| Some((id, body.aligned_type(&cx, inst)?)));
            for (id, ty) in open.collect::<Vec<_>>() {
                body[id].op.imply_alignment(&layout, ty);
                body[id].flags -= Flags::TARGET_ALIGN;
            }
        }
    }
}

impl Body {
    /// The type that `inst` allocates or accesses.
    pub(crate) fn aligned_type(&self, cx: &Context, inst: &Inst) -> Option<TypeId> {
        if let Op::Alloca { ty, .. } = inst.op { Some(ty) } else { self.accessed_type(cx, inst) }
    }
}

impl Op {
    /// Sets the alignment that LangRef gives an instruction on `ty` that states none.
    pub(crate) fn imply_alignment(&mut self, layout: &DataLayout, ty: TypeId) {
        match self {
            Self::Alloca { align, .. } => *align = layout.preferred_align(ty),
            Self::Load(access) | Self::Store(access) => access.align = layout.abi_align(ty),
            Self::CmpXchg { access, .. } | Self::AtomicRmw(_, access) => {
                access.align = Align::of_offset(layout.store_size(ty));
            }
            _ => {}
        }
    }
}
