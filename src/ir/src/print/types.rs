//! Types, and the definitions of the named structs that were mentioned.

use rustc_hash::FxHashMap;

use super::Printer;
use super::names::{Name, UniqueNames};
use crate::{AddrSpace, StructName, StructType, Type, TypeId};

#[derive(Default)]
pub(super) struct StructNames {
    names: FxHashMap<TypeId, Name>,
    mentioned: Vec<TypeId>,
    unique: UniqueNames,
    next_number: u32,
}

impl Printer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: TypeId) {
        match ty {
            TypeId::PTR => self.text("ptr"),
            TypeId::I32 => self.text("i32"),
            TypeId::I64 => self.text("i64"),
            _ => self.any_type(ty),
        }
    }

    fn any_type(&mut self, ty: TypeId) {
        match &self.cx[ty] {
            Type::Void => self.text("void"),
            Type::Label => self.text("label"),
            Type::Metadata => self.text("metadata"),
            Type::Token => self.text("token"),
            Type::X86Amx => self.text("x86_amx"),
            Type::Int(bits) => {
                self.text("i");
                self.number(*bits);
            }
            Type::Float(format) => self.text(format.into()),
            Type::Ptr(space) => {
                self.text("ptr");
                self.addr_space(*space, AddrSpace::DEFAULT);
            }
            Type::Array { element, len } => self.sequence(("[", "]"), *len, *element),
            Type::Vector { element, len, scalable } => {
                self.sequence(
                    (if *scalable { "<vscale x " } else { "<" }, ">"),
                    (*len).into(),
                    *element,
                );
            }
            Type::Struct(record) if record.name == StructName::Literal => self.struct_body(record),
            Type::Struct(record) => self.struct_name(ty, record.name),
            Type::Function(signature) => {
                self.ty(signature.ret);
                self.text(" ");
                self.parameter_list(signature.params.iter().copied(), signature.variadic, Self::ty);
            }
            Type::Target { name, types, ints } => {
                self.text("target(");
                self.string(*name);
                for &ty in types {
                    self.text(", ");
                    self.ty(ty);
                }
                for &int in ints {
                    self.text(", ");
                    self.number(int);
                }
                self.text(")");
            }
        }
    }

    /// ` addrspace(N)`, unless both it and the space that is `implied` here are 0.
    pub(super) fn addr_space(&mut self, space: AddrSpace, implied: AddrSpace) {
        if space != AddrSpace::DEFAULT || implied != AddrSpace::DEFAULT {
            self.list((" addrspace(", ")"), [space.0], Self::number);
        }
    }

    pub(super) fn parameter_list<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        variadic: bool,
        mut print: impl FnMut(&mut Self, T),
    ) {
        let items = items.map(Some).chain(variadic.then_some(None));
        self.list(("(", ")"), items, |printer, item| match item {
            Some(item) => print(printer, item),
            None => printer.text("..."),
        });
    }

    fn sequence(&mut self, (open, close): (&str, &str), len: u64, element: TypeId) {
        self.text(open);
        self.number(len);
        self.text(" x ");
        self.ty(element);
        self.text(close);
    }

    pub(super) fn struct_brackets(record: &StructType) -> (&'static str, &'static str) {
        match (record.is_packed(), record.fields().is_empty()) {
            (false, false) => ("{ ", " }"),
            (false, true) => ("{", "}"),
            (true, false) => ("<{ ", " }>"),
            (true, true) => ("<{", "}>"),
        }
    }

    fn struct_body(&mut self, record: &StructType) {
        if record.is_opaque() {
            return self.text("opaque");
        }
        self.list(Self::struct_brackets(record), record.fields().iter().copied(), Self::ty);
    }

    fn struct_name(&mut self, ty: TypeId, wanted: StructName) {
        let StructNames { names, mentioned, unique, next_number } = &mut self.structs;
        let name = *names.entry(ty).or_insert_with(|| {
            mentioned.push(ty);
            match wanted {
                StructName::Named(symbol) => Name::Text(unique.claim(self.cx, symbol)),
                _ => Name::Number(std::mem::replace(next_number, *next_number + 1)),
            }
        });
        self.name("%", name);
    }

    pub(super) fn struct_definitions(&mut self) {
        // A definition may mention more structs.
        let mut index = 0;
        while let Some(&ty) = self.structs.mentioned.get(index) {
            self.ty(ty);
            self.text(" = type ");
            self.struct_body(self.cx[ty].as_struct().expect("only a struct has a name"));
            self.text("\n");
            index += 1;
        }
    }
}
