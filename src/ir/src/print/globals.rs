//! The order of a module's parts, and its globals.

use rustc_hash::FxHashSet;

use super::names::Name;
use super::{Printer, Style};
use crate::{
    AddrSpace, Alias, AttrPosition, Body, CallingConv, Function, Global, GlobalId, GlobalKind,
    Linkage, Module, ThreadLocal, Variable,
};

/// Variables come first, then aliases, ifuncs and functions.
const GLOBAL_SECTIONS: u8 = 4;

fn globals_of_section(module: &Module, section: u8) -> impl Iterator<Item = GlobalId> {
    let section_of = |global: &Global| match global.kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias(_) => 1,
        GlobalKind::IFunc(_) => 2,
        GlobalKind::Function(_) => 3,
    };
    module.globals().filter(move |(_, global)| section_of(global) == section).map(|(id, _)| id)
}

impl<'m> Printer<'m> {
    pub(super) fn globals_in_order(&self) -> impl Iterator<Item = GlobalId> + use<'m> {
        let module = self.module;
        (0..GLOBAL_SECTIONS).flat_map(move |section| globals_of_section(module, section))
    }

    pub(super) fn header(&mut self) {
        let module = self.module;
        let layout = module.layout.as_str();
        let layout = (!layout.is_empty()).then(|| self.cx.symbol(layout));
        let lines = [
            ("source_filename = ", module.source_filename),
            ("target datalayout = ", layout),
            ("target triple = ", module.triple),
        ];
        for (key, value) in lines {
            value.into_iter().for_each(|value| self.list((key, "\n"), [value], Self::string));
        }
        self.section(|printer| {
            module
                .assembly
                .iter()
                .for_each(|&line| printer.list(("module asm ", "\n"), [line], Self::string));
        });
        self.section(Self::struct_definitions);
        let mut seen = FxHashSet::default();
        for comdat in self.globals_in_order().filter_map(|id| module[id].comdat) {
            if seen.insert(comdat.name) {
                self.name("\n$", Name::Text(comdat.name));
                self.text(" = comdat");
                self.word(comdat.kind);
                self.text("\n");
            }
        }
    }

    pub(super) fn all_but_header(&mut self) {
        let module = self.module;
        for section in 0..GLOBAL_SECTIONS {
            let separator = if section == GLOBAL_SECTIONS - 1 { "\n" } else { "" };
            self.section(|printer| {
                printer.joined(separator, globals_of_section(module, section), |printer, id| {
                    printer.global(id);
                    printer.text("\n");
                });
            });
        }
        self.section(Self::group_definitions);
        self.section(Self::named_metadata);
        self.section(Self::node_definitions);
        self.section(|printer| {
            module.summary.iter().for_each(|&entry| printer.list(("", "\n"), [entry], Self::symbol))
        });
    }

    pub(super) fn global(&mut self, id: GlobalId) {
        let global = &self.module[id];
        if let GlobalKind::Function(function) = &global.kind {
            return self.function(id, global, function);
        }
        self.global_name(id);
        self.text(" =");
        if global.is_declaration() && global.linkage == Linkage::External {
            self.word("external");
        }
        self.linkage(global);
        if let Some(model) = global.thread_local {
            self.word("thread_local");
            if model != ThreadLocal::GeneralDynamic {
                self.list(("(", ")"), [model.into()], Self::text);
            }
        }
        global.unnamed_addr.into_iter().for_each(|keyword| self.word(keyword));
        match &global.kind {
            GlobalKind::Variable(variable) => self.variable(global, variable),
            GlobalKind::Alias(alias) => self.alias(global, " alias ", alias),
            GlobalKind::IFunc(alias) => self.alias(global, " ifunc ", alias),
            GlobalKind::Function(_) => {}
        }
    }

    fn linkage(&mut self, global: &Global) {
        if global.linkage != Linkage::External {
            self.word(global.linkage);
        }
        let implied = global.linkage.is_local()
            || global.visibility.is_some() && global.linkage != Linkage::ExternWeak;
        if global.dso_local && !implied {
            self.word("dso_local");
        }
        global.visibility.into_iter().for_each(|keyword| self.word(keyword));
        global.dll_storage.into_iter().for_each(|keyword| self.word(keyword));
    }

    /// The section, partition, comdat and alignment, each after `separator`.
    fn placement(&mut self, separator: &str, global: &Global) {
        for (key, value) in [("section ", global.section), ("partition ", global.partition)] {
            if let Some(value) = value {
                self.text(separator);
                self.list((key, ""), [value], Self::string);
            }
        }
        if let Some(comdat) = global.comdat {
            self.text(separator);
            self.text("comdat");
            if Some(comdat.name) != global.name {
                self.name("($", Name::Text(comdat.name));
                self.text(")");
            }
        }
        if let Some(align) = global.align {
            self.text(separator);
            self.list(("align ", ""), [align.bytes()], Self::number);
        }
    }

    fn variable(&mut self, global: &Global, variable: &Variable) {
        self.addr_space(global.addr_space, AddrSpace::DEFAULT);
        if variable.externally_initialized {
            self.word("externally_initialized");
        }
        self.text(if variable.is_constant { " constant " } else { " global " });
        match variable.init {
            Some(init) => self.typed_constant(init),
            None => self.ty(variable.ty),
        }
        if let Some(model) = variable.code_model {
            self.list((", code_model ", ""), [model], Self::string);
        }
        if !variable.sanitizers.is_empty() {
            self.text(", ");
            self.flag_names(", ", variable.sanitizers);
        }
        self.placement(", ", global);
        self.attachments(", ", &global.metadata);
        self.function_attrs(variable.attrs);
    }

    fn alias(&mut self, global: &Global, keyword: &str, alias: &Alias) {
        self.list((keyword, ", "), [alias.ty], Self::ty);
        self.typed_constant(alias.target);
        self.placement(", ", global);
        self.attachments(", ", &global.metadata);
    }

    pub(super) fn calling_conv(&mut self, conv: CallingConv) {
        match conv {
            CallingConv::C => {}
            CallingConv::Fast => self.word("fastcc"),
            CallingConv::Cold => self.word("coldcc"),
            CallingConv::Other(spelling) => self.list((" ", ""), [spelling], Self::symbol),
        }
    }

    fn function(&mut self, id: GlobalId, global: &Global, function: &Function) {
        let signature = self.cx.signature(function.ty);
        if let Some(body) = &function.body {
            self.locals.assign(self.cx, body);
            self.text("define");
        } else {
            self.text("declare");
            self.attachments(" ", &global.metadata);
        }
        self.linkage(global);
        self.calling_conv(function.conv);
        self.attrs(function.attrs.get(AttrPosition::Return));
        self.list((" ", " "), [signature.ret], Self::ty);
        self.global_name(id);
        let params = (0..).map(crate::ParamId::from_u32).zip(&signature.params);
        self.parameter_list(params, signature.variadic, |printer, (param, &ty)| {
            printer.ty(ty);
            printer.attrs(function.attrs.get(param.into()));
            if function.body.is_some() {
                printer.name(" %", printer.locals.get(param.into()));
            }
        });
        global.unnamed_addr.into_iter().for_each(|keyword| self.word(keyword));
        self.addr_space(global.addr_space, self.module.layout.program_space());
        self.function_attrs(function.attrs.get(AttrPosition::Function));
        self.placement(" ", global);
        if let Some(collector) = function.gc {
            self.list((" gc ", ""), [collector], Self::string);
        }
        let constants = [
            (" prefix ", function.prefix),
            (" prologue ", function.prologue),
            (" personality ", function.personality),
        ];
        for (keyword, constant) in constants {
            constant
                .into_iter()
                .for_each(|constant| self.list((keyword, ""), [constant], Self::typed_constant));
        }
        if let Some(body) = &function.body {
            self.attachments(" ", &global.metadata);
            self.body(body);
        }
    }

    fn body(&mut self, body: &Body) {
        self.text(" {");
        let shows_records = self.style != Style::Excerpt && !body.debug_records.is_empty();
        for &block in body.blocks() {
            self.text("\n");
            let label = self.locals.get(block.into());
            if block != body.entry() || !matches!(label, Name::Number(_)) {
                self.name("", label);
                self.text(":\n");
            }
            for &inst in body[block].insts() {
                if shows_records && let Some(records) = body.debug_records.get(&inst) {
                    records.iter().for_each(|record| self.debug_record(body, record));
                }
                self.text("  ");
                self.inst(body, inst);
                self.text("\n");
            }
        }
        self.text("}");
    }
}
