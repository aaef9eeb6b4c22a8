//! Attributes.

use std::fmt::Write;

use tessir_math::ApInt;

use super::{AttrPrinter, Element};
use crate::interned::{AttrKind, Signedness};
use crate::{Attr, Type};

/// When the `: type` of an attribute is left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Elide {
    Nothing,
    /// If it is the type that a number has without one.
    DefaultType,
    AnyType,
}

impl AttrPrinter<'_> {
    /// Writes an attribute.
    #[inline]
    pub fn attr(&mut self, attr: Attr) {
        self.any_attr(attr, Elide::Nothing);
    }

    /// Writes an attribute without its `: type`.
    #[inline]
    pub fn attr_without_type(&mut self, attr: Attr) {
        self.any_attr(attr, Elide::AnyType);
    }

    /// Writes `name = value`, or only the name if the value is `unit`.
    pub fn named_attr(&mut self, name: &[u8], value: Attr) {
        self.keyword_or_string(name);
        if value != Attr::UNIT {
            self.str(" = ");
            self.attr(value);
        }
    }

    /// Writes only what follows the mnemonic of a dialect's attribute, unless that is nothing or it has an alias.
    pub fn stripped_attr(&mut self, attr: Attr) {
        match attr.kind(self.cx) {
            AttrKind::Dialect(def, _) if self.stripped(Element::Attr(attr), |printer| (def.print)(printer, attr)) => {}
            _ => self.attr(attr),
        }
    }

    pub(super) fn any_attr(&mut self, attr: Attr, elide: Elide) {
        if self.collect(Element::Attr(attr), false) {
            return;
        }
        if attr.interned_id().is_none() {
            return self.attr_in_place(attr, elide);
        }
        let print = |printer: &mut Self| {
            let element = match attr.kind(printer.cx) {
                AttrKind::Location(location) => Element::Location(location),
                _ => Element::Attr(attr),
            };
            if !printer.alias(element) {
                printer.nested(|printer| printer.attr_in_place(attr, elide));
            }
        };
        if elide == Elide::Nothing { self.cached(attr, print) } else { print(self) }
    }

    pub(super) fn attr_in_place(&mut self, attr: Attr, elide: Elide) {
        let ty = self.attr_value(attr, elide == Elide::DefaultType);
        if let Some(ty) = ty.filter(|&ty| elide != Elide::AnyType && ty != Type::NONE) {
            self.str(" : ");
            self.ty(ty);
        }
    }

    /// Writes what comes before the `: type`, and returns the type if it is needed.
    fn attr_value(&mut self, attr: Attr, elide_default: bool) -> Option<Type> {
        let cx = self.cx;
        match attr.kind(cx) {
            AttrKind::Unit => self.str("unit"),
            AttrKind::Int(int) if int.ty() == Type::I1 => self.bool(attr == Attr::bool(true)),
            AttrKind::Int(int) => {
                match int.to_i64() {
                    Some(value) => self.int(value),
                    None => self.ap_int(&int.value(), int.ty()),
                }
                return Some(int.ty()).filter(|&ty| !(elide_default && ty == Type::I64));
            }
            AttrKind::Float(value) => {
                let is_decimal = value.write_literal(&mut self.out);
                return Some(Type::float(value.kind())).filter(|&ty| !(elide_default && is_decimal && ty == Type::F64));
            }
            AttrKind::String(text, ty) => {
                self.string(text.bytes(cx));
                return ty;
            }
            AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Array(items) => {
                self.char(b'[');
                self.separated(items, ", ", |printer, &item| printer.any_attr(item, Elide::DefaultType));
                self.char(b']');
            }
            AttrKind::Dict(entries) => {
                self.char(b'{');
                self.separated(entries, ", ", |printer, entry| printer.named_attr(entry.name.bytes(cx), entry.value));
                self.char(b'}');
            }
            AttrKind::SymbolRef(root, nested) => {
                self.separated(std::iter::once(root).chain(nested.iter().copied()), "::", Self::symbol_name);
            }
            AttrKind::AffineMap(map) => _ = write!(self, "affine_map<{map}>"),
            AttrKind::IntegerSet(set) => _ = write!(self, "affine_set<{set}>"),
            AttrKind::DenseArray(array) => self.dense_array(array),
            AttrKind::Dense(_) | AttrKind::LargeDense(..) | AttrKind::DenseStrings(..) | AttrKind::Sparse { .. } => {
                self.elements(attr);
                return attr.ty(cx);
            }
            AttrKind::DenseResource(ty, name) => {
                self.dense_resource(name.bytes(cx));
                return Some(ty);
            }
            AttrKind::Strided { strides, offset } => self.strided(strides, offset),
            AttrKind::Distinct(identity, carried) => {
                self.str("distinct[");
                self.uint(self.aliases.distinct_id(attr).unwrap_or(identity));
                self.str("]<");
                if carried != Attr::UNIT {
                    self.attr(carried);
                }
                self.char(b'>');
            }
            AttrKind::Location(location) => self.wrapped_location(location, false),
            AttrKind::Dialect(def, _) => self.dialect_element(b'#', def.dialect().name().as_bytes(), |printer| {
                printer.str(def.mnemonic());
                (def.print)(printer, attr);
            }),
            AttrKind::Opaque(dialect, text, ty) => {
                self.dialect_element(b'#', dialect.bytes(cx), |printer| printer.bytes(text.bytes(cx)));
                return ty;
            }
        }
        None
    }

    /// Writes a value as signed, unless its type is unsigned.
    pub(super) fn ap_int(&mut self, value: &ApInt, ty: Type) {
        let signed = ty.signedness() != Some(Signedness::Unsigned);
        match value.to_i64() {
            Some(small) if signed || small >= 0 => self.int(small),
            _ => _ = write!(self, "{}", value.display(signed)),
        }
    }

    fn strided(&mut self, strides: &[i64], offset: i64) {
        self.str("strided<[");
        self.separated(strides.iter().copied(), ", ", Self::size);
        self.char(b']');
        if offset != 0 {
            self.str(", offset: ");
            self.size(offset);
        }
        self.char(b'>');
    }
}
