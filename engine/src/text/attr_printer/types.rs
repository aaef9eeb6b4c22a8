//! Types.

use super::attrs::Elide;
use super::{AttrPrinter, Element};
use crate::interned::{Signedness, TypeKind};
use crate::{Attr, DYNAMIC, Type};

impl AttrPrinter<'_> {
    /// Writes a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        match ty {
            _ if self.collect(Element::Type(ty), false) => {}
            Type::I32 => self.str("i32"),
            Type::I64 => self.str("i64"),
            Type::F32 => self.str("f32"),
            Type::INDEX => self.str("index"),
            _ if ty.interned_id().is_none() => self.type_in_place(ty),
            _ => self.compound_type(ty),
        }
    }

    /// Writes types with commas between them.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.separated(types, ", ", Self::ty);
    }

    /// Writes what follows `->`: in parentheses, unless it is one type that is not a function type.
    pub fn result_types(&mut self, types: &[Type]) {
        match *types {
            [only] if only.as_function(self.cx).is_none() => self.ty(only),
            _ => self.enclosed_types("(", types, ")"),
        }
    }

    /// Writes `(inputs) -> results`.
    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) {
        self.enclosed_types("(", inputs, ") -> ");
        self.result_types(results);
    }

    /// Writes sizes, each with its `x`, as in `4x?x`.
    pub fn dimension_list(&mut self, shape: &[i64]) {
        for &size in shape {
            self.size(size);
            self.char(b'x');
        }
    }

    /// Writes only what follows the mnemonic of a dialect's type, unless that is nothing or the type has an alias.
    pub fn stripped_type(&mut self, ty: Type) {
        match ty.kind(self.cx) {
            TypeKind::Dialect(def, _) if self.stripped(Element::Type(ty), |printer| (def.print)(printer, ty)) => {}
            _ => self.ty(ty),
        }
    }

    /// Writes the alias of `element`, or else runs `print`. Says whether that has dealt with it.
    pub(super) fn stripped(&mut self, element: Element, print: impl FnOnce(&mut Self)) -> bool {
        let start = self.out.len();
        if !self.is_collecting() && !self.alias(element) {
            self.nested(print);
        }
        self.out.len() > start
    }

    pub(super) fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.char(b'?') } else { self.int(size) }
    }

    fn compound_type(&mut self, ty: Type) {
        self.cached(ty.into(), |printer| {
            if !printer.alias(Element::Type(ty)) {
                printer.nested(|printer| printer.type_in_place(ty));
            }
        });
    }

    pub(super) fn type_in_place(&mut self, ty: Type) {
        let cx = self.cx;
        match ty.kind(cx) {
            TypeKind::Integer(width, signedness) => {
                self.str(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.uint(width.into());
            }
            TypeKind::Index => self.str("index"),
            TypeKind::Float(kind) => self.str(kind.name()),
            TypeKind::None => self.str("none"),
            TypeKind::Complex(part) => self.enclosed_types("complex<", &[part], ">"),
            TypeKind::Function(function) => self.function_type(function.inputs, function.results),
            TypeKind::Tuple(types) => self.enclosed_types("tuple<", types, ">"),
            TypeKind::Vector(vector) => {
                self.str("vector<");
                for (&size, &scalable) in vector.shape.iter().zip(vector.scalable) {
                    self.str(if scalable { "[" } else { "" });
                    self.int(size);
                    self.str(if scalable { "]x" } else { "x" });
                }
                self.enclosed_types("", &[vector.element], ">");
            }
            TypeKind::Tensor(tensor) => {
                self.shaped("tensor<", tensor.shape, tensor.element, &[tensor.encoding], Elide::Nothing);
            }
            TypeKind::UnrankedTensor(element) => self.enclosed_types("tensor<*x", &[element], ">"),
            TypeKind::MemRef(memref) => {
                let attrs = [memref.layout, memref.memory_space];
                self.shaped("memref<", memref.shape, memref.element, &attrs, Elide::DefaultType);
            }
            TypeKind::UnrankedMemRef(element, space) => {
                self.shaped("memref<*x", &[], element, &[space], Elide::DefaultType)
            }
            TypeKind::Dialect(def, _) => self.dialect_element(b'!', def.dialect().name().as_bytes(), |printer| {
                printer.str(def.mnemonic());
                (def.print)(printer, ty);
            }),
            TypeKind::Opaque(dialect, text) => {
                self.dialect_element(b'!', dialect.bytes(cx), |printer| printer.bytes(text.bytes(cx)));
            }
        }
    }

    #[inline]
    fn enclosed_types(&mut self, open: &str, types: &[Type], close: &str) {
        self.str(open);
        self.types(types.iter().copied());
        self.str(close);
    }

    fn shaped(&mut self, open: &str, shape: &[i64], element: Type, attrs: &[Option<Attr>], elide: Elide) {
        self.str(open);
        self.dimension_list(shape);
        self.ty(element);
        for &attr in attrs.iter().flatten() {
            self.str(", ");
            self.any_attr(attr, elide);
        }
        self.char(b'>');
    }
}
