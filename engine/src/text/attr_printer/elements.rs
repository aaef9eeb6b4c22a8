//! `array<...>`, `dense<...>`, `sparse<...>` and `dense_resource<...>`.

use tessir_math::{ApInt, Float};

use super::AttrPrinter;
use crate::interned::dense::low_bits;
use crate::interned::{AttrKind, DenseArray, DenseElements, element_count, rules};
use crate::{Attr, Type};

/// More numbers than this are written as a hexadecimal string.
const MOST_IN_DECIMAL: usize = 100;

impl AttrPrinter<'_> {
    pub(super) fn dense_array(&mut self, array: DenseArray<'_>) {
        self.str("array<");
        self.ty(array.element);
        self.str(if array.len > 0 { ": " } else { "" });
        let size = array.data.len().checked_div(array.len).unwrap_or(0);
        self.separated(0..array.len, ", ", |printer, index| {
            printer.scalar(array.element, &array.data[index * size..][..size])
        });
        self.char(b'>');
    }

    pub(super) fn dense_resource(&mut self, name: &[u8]) {
        self.str("dense_resource<");
        self.keyword_or_string(name);
        self.char(b'>');
    }

    /// Writes a dense or sparse attribute without its type.
    pub(super) fn elements(&mut self, attr: Attr) {
        if self.options.elide_elements_above.is_some_and(|most| self.count(attr) > most) && !self.is_splat(attr) {
            return self.dense_resource(b"__elided__");
        }
        if let AttrKind::Sparse { indices, values, .. } = attr.kind(self.cx) {
            self.str("sparse<");
            if self.count(values) > 0 {
                // A lone number reads back as one index, and no number as none.
                self.literal(indices, false, self.count(values) == 1 && self.count(indices) > 0);
                self.str(", ");
                self.literal(values, true, true);
            }
        } else {
            self.str("dense<");
            if self.count(attr) > 0 || self.is_splat(attr) {
                self.literal(attr, true, true);
            }
        }
        self.char(b'>');
    }

    /// The number of elements, saturating.
    fn count(&self, attr: Attr) -> usize {
        let shape = attr.ty(self.cx).and_then(|ty| ty.shape(self.cx)).unwrap_or_default();
        element_count(shape).map_or(usize::MAX, |count| count as usize)
    }

    fn is_splat(&self, attr: Attr) -> bool {
        match attr.kind(self.cx) {
            AttrKind::Dense(dense) => !dense.data.is_empty() && dense.is_splat(self.cx),
            AttrKind::DenseStrings(_, strings) => strings.len() == 1,
            _ => false,
        }
    }

    fn literal(&mut self, attr: Attr, allow_hex: bool, allow_splat: bool) {
        let cx = self.cx;
        let is_splat = self.is_splat(attr);
        let shape = attr.ty(cx).and_then(|ty| ty.shape(cx)).filter(|_| !(is_splat && allow_splat)).unwrap_or_default();
        let stored = |index| if is_splat { 0 } else { index };
        match attr.kind(cx) {
            AttrKind::Dense(dense) if allow_hex && !is_splat && self.count(attr) > MOST_IN_DECIMAL => {
                self.hex_string(&rules::pack(cx, dense))
            }
            AttrKind::Dense(DenseElements { ty, data }) => {
                let element = ty.element_or_self(cx);
                let size = DenseElements::element_size(cx, element).unwrap_or(0);
                let part = element.as_complex(cx);
                self.lists(shape, &mut |printer, index| {
                    let bytes = &data[stored(index) * size..][..size];
                    let Some(part) = part else { return printer.scalar(element, bytes) };
                    printer.char(b'(');
                    printer.separated([&bytes[..size / 2], &bytes[size / 2..]], ",", |printer, half| {
                        printer.scalar(part, half)
                    });
                    printer.char(b')');
                });
            }
            AttrKind::DenseStrings(_, strings) => {
                self.lists(shape, &mut |printer, index| printer.string(strings[stored(index)].bytes(cx)));
            }
            _ => {}
        }
    }

    /// Writes nested lists of the given shape, with `element` writing the one at each position.
    fn lists(&mut self, shape: &[i64], element: &mut dyn FnMut(&mut Self, usize)) {
        // A size of zero makes the lists of the dimensions before it hold empty lists.
        let rank = shape.iter().position(|&size| size == 0).unwrap_or(shape.len());
        let mut coordinates = vec![0; rank];
        let mut closed = rank;
        for index in 0.. {
            self.out.resize(self.out.len() + closed, b'[');
            if rank < shape.len() {
                self.str("[]")
            } else {
                element(self, index)
            }
            closed = 0;
            for (coordinate, &size) in coordinates.iter_mut().zip(shape).rev() {
                *coordinate = (*coordinate + 1) % size;
                if *coordinate != 0 {
                    break;
                }
                closed += 1;
            }
            self.out.resize(self.out.len() + closed, b']');
            if closed == rank {
                break;
            }
            self.str(", ");
        }
    }

    fn scalar(&mut self, ty: Type, bytes: &[u8]) {
        match (ty.as_float(), ty.constant_width().unwrap_or(0)) {
            (Some(kind), _) => _ = Float::from_bits(kind, low_bits(bytes)).write_literal(&mut self.out),
            (None, 1) => self.bool(bytes != [0]),
            (None, width) => self.ap_int(&ApInt::from_le_bytes(width, bytes), ty),
        }
    }
}
