//! The builtin types, attributes and locations.

use tessir_math::{AffineMap, ApInt};

use super::Writer;
use crate::bytecode::format::{AttrCode, FLOATS, TypeCode};
use crate::interned::elements::Element;
use crate::interned::{AttrKind, FileRange, LocationKind, TypeKind, rules};
use crate::{Attr, Location, Type};

/// Writes `element`, or returns `None` if only text can hold it.
pub(super) fn element(w: &mut Writer<'_>, element: Element) -> Option<()> {
    match element {
        Element::Type(own) => ty(w, own),
        Element::Attr(own) => attr(w, own),
        Element::Location(own) => {
            location(w, own);
            Some(())
        }
    }
}

impl Writer<'_> {
    fn attr_code(&mut self, code: AttrCode) -> &mut Self {
        self.number(code as u64);
        self
    }

    fn type_code(&mut self, code: TypeCode) -> &mut Self {
        self.number(code as u64);
        self
    }

    /// Writes the code `plain`, or else the code `with` and `part`.
    fn type_code_with(&mut self, part: Option<Attr>, plain: TypeCode, with: TypeCode) -> &mut Self {
        self.type_code(if part.is_some() { with } else { plain });
        if let Some(part) = part {
            self.attr(part);
        }
        self
    }

    fn shaped(&mut self, shape: &[i64], element: Type) {
        self.list(shape, Self::signed_number);
        self.ty(element);
    }

    fn location(&mut self, location: Location) {
        self.element(Element::Location(location));
    }

    fn bits(&mut self, ty: Type, value: &ApInt) {
        self.ty(ty);
        let words = value.words();
        let word = |w: &mut Self, word: u64| w.signed_number(word as i64);
        let low = words.first().copied().unwrap_or(0);
        match value.width() {
            ..=8 => self.out.byte(low as u8),
            9..=64 => word(self, low),
            _ => self.list(&words[..=words.iter().rposition(|&word| word != 0).unwrap_or(0)], word),
        }
    }
}

fn attr(w: &mut Writer<'_>, attr: Attr) -> Option<()> {
    let cx = w.cx();
    match attr.kind(cx) {
        AttrKind::Unit => _ = w.attr_code(AttrCode::Unit),
        AttrKind::Int(int) => w.attr_code(AttrCode::Int).bits(int.ty(), &int.value()),
        AttrKind::Float(value) => {
            w.attr_code(AttrCode::Float)
                .bits(Type::float(value.kind()), &ApInt::from_u128(value.kind().width(), value.bits()));
        }
        AttrKind::String(text, ty) => {
            w.attr_code(if ty.is_some() { AttrCode::TypedString } else { AttrCode::String }).string(text);
            if let Some(ty) = ty {
                w.ty(ty);
            }
        }
        AttrKind::Type(ty) => w.attr_code(AttrCode::Type).ty(ty),
        AttrKind::Array(items) => w.attr_code(AttrCode::Array).list(items, Writer::attr),
        AttrKind::Dict(entries) => w.attr_code(AttrCode::Dict).list(entries, |w, entry| {
            w.attr(entry.name.into());
            w.attr(entry.value);
        }),
        AttrKind::SymbolRef(root, []) => w.attr_code(AttrCode::FlatSymbol).attr(root.into()),
        AttrKind::SymbolRef(root, nested) => {
            w.attr_code(AttrCode::Symbol).attr(root.into());
            w.list(nested, |w, name| w.attr(Attr::symbol(name)));
        }
        AttrKind::DenseArray(array) => {
            w.attr_code(AttrCode::DenseArray).ty(array.element);
            w.out.count(array.len);
            w.blob(array.data);
        }
        AttrKind::Dense(dense) => {
            w.attr_code(AttrCode::Dense).ty(dense.ty);
            w.blob(rules::pack(cx, dense));
        }
        AttrKind::DenseStrings(ty, strings) => {
            w.attr_code(AttrCode::DenseStrings).ty(ty);
            w.number((strings.len() == 1).into());
            strings.iter().for_each(|&text| w.string(text));
        }
        AttrKind::DenseResource(ty, name) => {
            let handle = w.handles.insert_full(name).0;
            w.attr_code(AttrCode::DenseResource).ty(ty);
            w.out.count(handle);
        }
        AttrKind::Sparse { ty, indices, values } => {
            w.attr_code(AttrCode::Sparse).ty(ty);
            for part in [indices, values] {
                w.attr(part);
            }
        }
        AttrKind::Distinct(_, carried) => w.attr_code(AttrCode::Distinct).attr(carried),
        _ => return None,
    }
    Some(())
}

fn location(w: &mut Writer<'_>, location: Location) {
    match location.kind(w.cx()) {
        LocationKind::Unknown => _ = w.attr_code(AttrCode::Unknown),
        LocationKind::File(FileRange { file, line, column, end_line, end_column }) => {
            let number = |w: &mut Writer<'_>, number: u32| w.number(number.into());
            if (line, column) == (end_line, end_column) {
                w.attr_code(AttrCode::Position).attr(file.into());
                for part in [line, column] {
                    number(w, part);
                }
            } else {
                w.attr_code(AttrCode::Range).attr(file.into());
                w.list(&[line, column, end_line, end_column], number);
            }
        }
        LocationKind::Name(name, child) => {
            w.attr_code(AttrCode::Name).attr(name.into());
            w.location(child);
        }
        LocationKind::CallSite(callee, caller) => {
            w.attr_code(AttrCode::CallSite).location(callee);
            w.location(caller);
        }
        LocationKind::Fused(metadata, parts) => {
            w.attr_code(if metadata.is_some() { AttrCode::FusedWithMetadata } else { AttrCode::Fused })
                .list(parts, Writer::location);
            if let Some(metadata) = metadata {
                w.attr(metadata);
            }
        }
    }
}

fn ty(w: &mut Writer<'_>, ty: Type) -> Option<()> {
    let cx = w.cx();
    match ty.kind(cx) {
        TypeKind::Integer(width, signedness) => {
            w.type_code(TypeCode::Integer).number(u64::from(width) << 2 | signedness as u64)
        }
        TypeKind::Index => _ = w.type_code(TypeCode::Index),
        TypeKind::None => _ = w.type_code(TypeCode::None),
        TypeKind::Float(kind) => _ = w.type_code(FLOATS.iter().find(|float| float.1 == kind)?.0),
        TypeKind::Complex(part) => w.type_code(TypeCode::Complex).ty(part),
        TypeKind::Function(function) => {
            w.type_code(TypeCode::Function).list(function.inputs, Writer::ty);
            w.list(function.results, Writer::ty);
        }
        TypeKind::Tuple(types) => w.type_code(TypeCode::Tuple).list(types, Writer::ty),
        TypeKind::Vector(vector) if vector.scalable.contains(&true) => {
            w.type_code(TypeCode::ScalableVector).list(vector.scalable, Writer::bool);
            w.shaped(vector.shape, vector.element);
        }
        TypeKind::Vector(vector) => w.type_code(TypeCode::Vector).shaped(vector.shape, vector.element),
        TypeKind::Tensor(tensor) => {
            w.type_code_with(tensor.encoding, TypeCode::Tensor, TypeCode::EncodedTensor)
                .shaped(tensor.shape, tensor.element);
        }
        TypeKind::UnrankedTensor(element) => w.type_code(TypeCode::UnrankedTensor).ty(element),
        TypeKind::MemRef(memref) => {
            w.type_code_with(memref.memory_space, TypeCode::MemRef, TypeCode::MemRefInSpace)
                .shaped(memref.shape, memref.element);
            w.attr(
                memref.layout.unwrap_or_else(|| Attr::affine_map(cx, &AffineMap::identity(memref.shape.len() as u32))),
            );
        }
        TypeKind::UnrankedMemRef(element, space) => {
            w.type_code_with(space, TypeCode::UnrankedMemRef, TypeCode::UnrankedMemRefInSpace).ty(element);
        }
        TypeKind::Dialect(..) | TypeKind::Opaque(..) => return None,
    }
    Some(())
}
