//! What is known of a declaration by its name: of intrinsics, and of the functions of C that
//! programs declare most often.
//!
//! LLVM knows the latter unless `nobuiltin` forbids it, and so may any pass.

use bstr::ByteSlice;
use irvet_ir::attr::{CaptureParts, Captures, MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{
    Attr, AttrKind, AttrList, AttrPosition, Context, Function, GlobalId, Intrinsic, Module, TypeId,
};

use crate::allocation::allows_builtins;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// Touches only the memory that its arguments point to.
    Strings,
    /// May set `errno`.
    Math,
    Allocates,
    Frees,
    /// Input, output and formatting, which may block, take locks and touch any memory.
    System,
}

/// The family and the signature, as `result:parameters`. `i` is an integer, `d` a `double` and `v`
/// void. Of the pointers, `r` is read and `w` written, and `p` may be both; in upper case the
/// result may be based on it. A full stop stands for further arguments.
fn lookup(name: &[u8]) -> Option<(Family, &'static str)> {
    Some(match name {
        b"strlen" => (Family::Strings, "i:r"),
        b"strnlen" => (Family::Strings, "i:ri"),
        b"strcmp" | b"strspn" | b"strcspn" => (Family::Strings, "i:rr"),
        b"strncmp" | b"memcmp" | b"bcmp" => (Family::Strings, "i:rri"),
        b"strchr" | b"strrchr" => (Family::Strings, "p:Ri"),
        b"memchr" => (Family::Strings, "p:Rii"),
        b"strstr" | b"strpbrk" => (Family::Strings, "p:Rr"),
        b"strcpy" => (Family::Strings, "p:Wr"),
        b"strcat" => (Family::Strings, "p:Pr"),
        b"strncpy" | b"memcpy" | b"memmove" => (Family::Strings, "p:Wri"),
        b"memset" => (Family::Strings, "p:Wii"),
        b"sin" | b"cos" | b"tan" | b"asin" | b"acos" | b"atan" | b"sinh" | b"cosh" | b"tanh"
        | b"exp" | b"exp2" | b"log" | b"log2" | b"log10" | b"sqrt" => (Family::Math, "d:d"),
        b"pow" | b"fmod" | b"atan2" => (Family::Math, "d:dd"),
        b"ldexp" => (Family::Math, "d:di"),
        b"frexp" | b"modf" => (Family::Math, "d:dw"),
        b"malloc" => (Family::Allocates, "p:i"),
        b"calloc" => (Family::Allocates, "p:ii"),
        b"free" => (Family::Frees, "v:p"),
        b"read" => (Family::System, "i:iwi"),
        b"write" => (Family::System, "i:iri"),
        b"pread" => (Family::System, "i:iwii"),
        b"pwrite" => (Family::System, "i:irii"),
        b"open" | b"open64" => (Family::System, "i:ri."),
        b"access" => (Family::System, "i:ri"),
        b"stat" | b"stat64" => (Family::System, "i:rp"),
        b"puts" | b"remove" | b"unlink" => (Family::System, "i:r"),
        b"rename" | b"strcoll" => (Family::System, "i:rr"),
        b"getenv" => (Family::System, "p:r"),
        b"fopen" | b"fopen64" => (Family::System, "p:rr"),
        b"fread" => (Family::System, "i:wiip"),
        b"fwrite" => (Family::System, "i:riip"),
        b"fputs" => (Family::System, "i:rp"),
        b"feof" | b"ferror" | b"fflush" | b"getc" => (Family::System, "i:p"),
        b"printf" => (Family::System, "i:r."),
        b"fprintf" => (Family::System, "i:pr."),
        b"sprintf" => (Family::System, "i:wr."),
        b"snprintf" => (Family::System, "i:wir."),
        _ => return None,
    })
}

/// The declarations that are known by name, each with the attributes that are known of it added.
pub fn known_attrs(module: &Module) -> Vec<(GlobalId, AttrList)> {
    let mut known = library_attrs(module);
    known.extend(module.functions().filter_map(|(id, function)| {
        Some((id, intrinsic_attrs(&module.cx, module[id].intrinsic()?, function)?))
    }));
    known
}

/// LLVM ignores the attributes that a module writes on an intrinsic, which may be an older release's.
fn intrinsic_attrs(cx: &Context, intrinsic: Intrinsic, function: &Function) -> Option<AttrList> {
    let mut attrs = function.attrs.clone();
    let stated = cx[attrs.get(AttrPosition::Function)].memory();
    for (position, known) in intrinsic.attrs(cx, cx.signature(function.ty)).iter() {
        attrs.set(position, cx.merge_attrs(attrs.get(position), known));
    }
    let only = |location, access| MemoryEffects::only(location, access);
    let known = match intrinsic {
        Intrinsic::Assume => only(MemoryLocation::Inaccessible, ModRef::WRITE),
        Intrinsic::MaskedLoad => only(MemoryLocation::Argument, ModRef::READ),
        Intrinsic::MaskedStore => only(MemoryLocation::Argument, ModRef::WRITE),
        Intrinsic::MaskedGather => MemoryEffects::everywhere(ModRef::READ),
        Intrinsic::MaskedScatter => MemoryEffects::everywhere(ModRef::WRITE),
        _ => cx[attrs.get(AttrPosition::Function)].memory(),
    };
    if stated & known != MemoryEffects::ANY {
        attrs.add(cx, AttrPosition::Function, Attr::memory(stated & known));
    }
    (attrs != function.attrs).then_some(attrs)
}

fn library_attrs(module: &Module) -> Vec<(GlobalId, AttrList)> {
    let cx = &module.cx;
    let declarations = module.functions().filter(|(_, function)| function.body.is_none());
    let known: Vec<_> = declarations
        .filter_map(|(id, function)| {
            let (family, shape) = lookup(module.name(id).as_bytes())?;
            let is_builtin = !function.attrs.has(cx, AttrPosition::Function, AttrKind::NoBuiltin);
            (is_builtin && fits(cx, function.ty, shape))
                .then(|| (id, with_known(cx, function.attrs.clone(), family, &shape[2..])))
        })
        .collect();
    let may_be_marked = !known.is_empty() && cx.has_seen(AttrKind::NoBuiltin);
    let forbids_builtins = |(id, body): (GlobalId, &irvet_ir::Body)| {
        let mut calls = body.insts().filter_map(|(_, inst)| inst.op.call());
        !allows_builtins(module, module.function(id))
            || may_be_marked
                && calls.any(|call| call.attrs.has(cx, AttrPosition::Function, AttrKind::NoBuiltin))
    };
    if known.is_empty() || module.bodies().any(forbids_builtins) { Vec::new() } else { known }
}

fn fits(cx: &Context, ty: TypeId, shape: &str) -> bool {
    let signature = cx.signature(ty);
    let (shape, variadic) = shape.strip_suffix('.').map_or((shape, false), |fixed| (fixed, true));
    let letters = shape.bytes().filter(|&letter| letter != b':');
    signature.variadic == variadic
        && signature.params.len() + 2 == shape.len()
        && letters.zip([&signature.ret].into_iter().chain(&signature.params)).all(
            |(letter, &ty)| match letter {
                b'i' => ty == TypeId::I32 || ty == TypeId::I64,
                b'd' => ty == TypeId::DOUBLE,
                b'v' => ty == TypeId::VOID,
                _ => ty == TypeId::PTR,
            },
        )
}

fn with_known(cx: &Context, mut attrs: AttrList, family: Family, params: &str) -> AttrList {
    let mut on_arguments = ModRef::empty();
    for (index, letter) in (0..).zip(params.bytes()) {
        let limit = match letter.to_ascii_lowercase() {
            b'r' => Some(AttrKind::ReadOnly),
            b'w' => Some(AttrKind::WriteOnly),
            b'p' => None,
            _ => continue,
        };
        on_arguments |= limit.map_or(ModRef::all(), ModRef::allowed_by);
        let ret =
            if letter.is_ascii_uppercase() { CaptureParts::all() } else { CaptureParts::empty() };
        let added = limit
            .map(Attr::from)
            .into_iter()
            .chain([Attr::captures(Captures { ret, ..Captures::NONE })]);
        let position = AttrPosition::Param(index);
        attrs.set(position, cx.add_attrs(attrs.get(position), added));
    }

    // To a module that does not tell `errno` apart, it is other memory.
    let errno = MemoryEffects::only(MemoryLocation::Errno, ModRef::WRITE)
        | MemoryEffects::only(MemoryLocation::Other, ModRef::WRITE);
    let heap = MemoryEffects::only(MemoryLocation::Inaccessible, ModRef::all());
    use AttrKind::{NoCallback, NoFree, NoSync, NoUnwind, WillReturn};
    let (besides, kinds): (_, &[AttrKind]) = match family {
        Family::Strings => (MemoryEffects::NONE, &[NoFree, NoSync]),
        Family::Math => (errno, &[NoFree, NoSync]),
        Family::Allocates => (heap | errno, &[NoFree]),
        Family::Frees => (heap, &[]),
        Family::System => (MemoryEffects::ANY, &[NoFree]),
    };
    let comes_back = [NoCallback, NoUnwind, WillReturn].iter().filter(|_| family != Family::System);
    let stated = attrs.get(AttrPosition::Function);
    let memory = cx[stated].memory()
        & (besides | MemoryEffects::only(MemoryLocation::Argument, on_arguments));
    let kinds = comes_back.chain(kinds).map(|&kind| kind.into());
    attrs.set(AttrPosition::Function, cx.add_attrs(stated, kinds.chain([Attr::memory(memory)])));
    if family == Family::Allocates {
        attrs.add(cx, AttrPosition::Return, AttrKind::NoAlias);
    }
    attrs
}
