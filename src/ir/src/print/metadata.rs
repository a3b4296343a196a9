//! Metadata nodes, attachments and debug records.

use super::names::is_name_byte;
use super::{Printer, Style};
use crate::{
    Attachments, Body, DebugRecord, MdId, MdKind, MdNode, MdShape, MdValue, RecordArg, TypeId,
    Value,
};

impl Printer<'_> {
    /// Each attachment, after `separator`.
    #[inline]
    pub(super) fn attachments(&mut self, separator: &str, attachments: &Attachments) {
        for (kind, node) in attachments.iter() {
            if kind != MdKind::Dbg || self.style != Style::Excerpt {
                self.text(separator);
                self.metadata_name(kind.name(self.cx));
                self.text(" ");
                self.node_reference(node);
            }
        }
    }

    fn metadata_name(&mut self, name: &[u8]) {
        self.text("!");
        for (index, &byte) in name.iter().enumerate() {
            if (is_name_byte(byte) || byte == b'$') && !(index == 0 && byte.is_ascii_digit()) {
                self.out.push(byte);
            } else {
                self.escaped(byte);
            }
        }
    }

    fn node_reference(&mut self, id: MdId) {
        let node = &self.module[id];
        let in_place = node.is(self.cx, "DIExpression") || self.style == Style::Excerpt;
        if in_place && !node.distinct && node.values().all(|value| value.as_node().is_none()) {
            return self.node(node);
        }
        let number = self.nodes.number(id);
        self.list(("!", ""), [number], Self::number);
    }

    fn node(&mut self, node: &MdNode) {
        if node.distinct {
            self.text("distinct ");
        }
        match &node.shape {
            MdShape::Tuple(values) => {
                self.list(("!{", "}"), values.iter().copied(), Self::metadata_value)
            }
            MdShape::Specialized { name, fields } => {
                self.list(("!", ""), [*name], Self::symbol);
                self.list(("(", ")"), fields, |printer, field| {
                    if let Some(name) = field.name {
                        printer.list(("", ": "), [name], Self::symbol);
                    }
                    printer.metadata_value(field.value);
                });
            }
        }
    }

    pub(super) fn metadata_value(&mut self, value: MdValue) {
        match value {
            MdValue::Const(constant) if !self.is_dangling(constant) => {
                self.typed_constant(constant)
            }
            MdValue::Null | MdValue::Const(_) => self.text("null"),
            MdValue::Node(id) => self.node_reference(id),
            MdValue::String(text) => self.list(("!", ""), [text], Self::string),
            MdValue::Text(text) => self.string(text),
            MdValue::Word(word) => self.symbol(word),
            MdValue::List(id) => {
                self.list(("{", "}"), self.module[id].values(), Self::metadata_value)
            }
        }
    }

    pub(super) fn named_metadata(&mut self) {
        for (name, nodes) in &self.module.metadata().named {
            self.metadata_name(&self.cx[*name]);
            self.list((" = !{", "}\n"), nodes.iter().copied(), Self::node_reference);
        }
    }

    pub(super) fn node_definitions(&mut self) {
        // A definition may mention more nodes.
        let mut number = 0;
        while let Some(&id) = self.nodes.items.get(number) {
            self.list(("!", " = "), [number], Self::number);
            self.node(&self.module[id]);
            self.text("\n");
            number += 1;
        }
    }

    pub(super) fn debug_record(&mut self, body: &Body, record: &DebugRecord) {
        self.text("    #dbg_");
        self.text(record.kind.into());
        self.list(("(", ")\n"), &record.args, |printer, arg| match arg {
            RecordArg::Node(id) => printer.node_reference(*id),
            RecordArg::Value(value) => printer.recorded_value(body, *value),
            RecordArg::Values(values) => {
                printer.list(("!DIArgList(", ")"), values, |printer, &value| {
                    printer.recorded_value(body, value);
                })
            }
        });
    }

    fn recorded_value(&mut self, body: &Body, value: Value) {
        let ty = body.type_of(self.cx, value);
        let is_gone = value.as_const().map_or(!body.contains(value), |id| self.is_dangling(id));
        match ty {
            // A call that has lost its result.
            TypeId::VOID => self.text("i1 poison"),
            _ if is_gone => self.typed_constant(self.cx.poison(ty)),
            _ => self.typed_value(body, value),
        }
    }
}
