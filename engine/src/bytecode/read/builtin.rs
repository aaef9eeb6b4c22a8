//! The builtin types, attributes and locations, held to the rules that their text is.

use smallvec::SmallVec;
use tessir_math::{ApInt, Float};

use super::Reader;
use crate::bytecode::format::{AttrCode, FLOATS, TypeCode};
use crate::interned::rules::{self, Holder};
use crate::interned::{
    AttrKind, DenseArray, DenseElements, FileRange, LocationKind, NamedAttr, Signedness, TensorType, TypeKind,
    VectorType, element_count,
};
use crate::{Attr, DYNAMIC, Ident, Location, Result, Type};

type List<T> = SmallVec<[T; 8]>;

/// Reads the attribute whose entry has `index`.
pub(super) fn attr(r: &mut Reader<'_>, index: u64) -> Result<Attr> {
    let cx = r.cx();
    let code = r.number()?;
    let new = |kind: AttrKind<'_>| Attr::new(cx, kind);
    let located = |kind: LocationKind<'_>| new(AttrKind::Location(Location::new(cx, kind)));
    let code = AttrCode::from_code(code).ok_or_else(|| r.input.missing("kind of attribute", code))?;
    Ok(match code {
        AttrCode::Array => Attr::array(cx, &r.list::<_, List<_>>(Reader::attr)?),
        AttrCode::Dict => dict(r)?,
        AttrCode::String => r.string()?.into(),
        AttrCode::TypedString => new(AttrKind::String(r.string()?, Some(r.ty()?))),
        AttrCode::FlatSymbol => Attr::symbol(string_attr(r)?),
        AttrCode::Symbol => {
            let flat = |r: &mut Reader<'_>| r.attr()?.as_symbol().ok_or_else(|| r.error("expected a flat symbol"));
            new(AttrKind::SymbolRef(string_attr(r)?, &r.list::<_, List<_>>(flat)?))
        }
        AttrCode::Type => r.ty()?.into(),
        AttrCode::Unit => Attr::UNIT,
        AttrCode::Int => {
            let ty = r.ty()?;
            let width = ty.constant_width().filter(|_| ty.is_int_or_index());
            Attr::ap_int(cx, ty, &bits(r, width.ok_or_else(|| r.error("expected an integer type"))?)?)
        }
        AttrCode::Float => {
            let kind = r.ty()?.as_float().ok_or_else(|| r.error("expected a float type"))?;
            Attr::float(cx, Float::from_bits(kind, bits(r, kind.width())?.to_u128().unwrap_or(0)))
        }
        AttrCode::CallSite => located(LocationKind::CallSite(r.location()?, r.location()?)),
        AttrCode::Position => new(AttrKind::Location(position(r)?)),
        AttrCode::Range => located(LocationKind::File(range(r)?)),
        AttrCode::Fused | AttrCode::FusedWithMetadata => {
            let parts: List<_> = r.list(Reader::location)?;
            let metadata = (code == AttrCode::FusedWithMetadata).then(|| r.attr()).transpose()?;
            new(AttrKind::Location(Location::fused(cx, &parts, metadata)))
        }
        AttrCode::Name => located(LocationKind::Name(string_attr(r)?, r.location()?)),
        AttrCode::Unknown => located(LocationKind::Unknown),
        AttrCode::DenseResource => {
            let ty =
                Some(r.ty()?).filter(|ty| ty.element(cx).is_some()).ok_or_else(|| r.error("expected a shaped type"))?;
            new(AttrKind::DenseResource(ty, *r.input.item(&r.file.handles, "resource")?))
        }
        AttrCode::DenseArray => dense_array(r)?,
        AttrCode::Dense => {
            let (ty, _) = static_type(r)?;
            let raw = r.blob()?;
            let data =
                rules::unpack(cx, ty, raw.into()).ok_or_else(|| r.error("the elements do not fit their type"))?;
            new(AttrKind::Dense(DenseElements { ty, data: &data }))
        }
        AttrCode::DenseStrings => dense_strings(r)?,
        AttrCode::Sparse => sparse(r)?,
        AttrCode::Distinct => {
            let carried = r.attr()?;
            r.file.state.distinct(cx, index, carried).map_err(|_| r.error("a distinct attribute has two values"))?
        }
    })
}

#[inline]
fn string_attr(r: &mut Reader<'_>) -> Result<Ident> {
    r.attr()?.as_string(r).ok_or_else(|| r.error("expected a string"))
}

fn dict(r: &mut Reader<'_>) -> Result<Attr> {
    let entries: List<_> = r.list(|r| Ok(NamedAttr { name: string_attr(r)?, value: r.attr()? }))?;
    let dict = Attr::dict(r, &entries);
    match dict.as_dict(r).unwrap_or_default() {
        [first, ..] if first.name.bytes(r).is_empty() => Err(r.error("the name of an attribute is empty")),
        kept if kept.len() < entries.len() => Err(r.error("a dictionary has a name twice")),
        _ => Ok(dict),
    }
}

fn bits(r: &mut Reader<'_>, width: u32) -> Result<ApInt> {
    Ok(match width {
        ..=8 => ApInt::from_u64(width, r.input.byte()?.into()),
        9..=64 => ApInt::from_u64(width, r.signed_number()? as u64),
        _ => ApInt::from_words(width, &r.list::<_, List<_>>(|r| r.signed_number().map(|word| word as u64))?),
    })
}

#[inline]
fn coordinate(r: &mut Reader<'_>) -> Result<u32> {
    r.number()?.try_into().map_err(|_| r.error("a line or column is too large"))
}

fn position(r: &mut Reader<'_>) -> Result<Location> {
    Ok(Location::file(r.cx(), string_attr(r)?, coordinate(r)?, coordinate(r)?))
}

fn range(r: &mut Reader<'_>) -> Result<FileRange> {
    let file = string_attr(r)?;
    let [line, column, end_line, end_column] = match *r.list::<_, List<_>>(coordinate)? {
        [] => [0; 4],
        [line] => [line, 0, line, 0],
        [line, column] => [line, column, line, column],
        [line, column, end_column] => [line, column, line, end_column],
        [line, column, end_line, end_column] => [line, column, end_line, end_column],
        _ => return Err(r.error("a range has more than four numbers")),
    };
    Ok(FileRange { file, line, column, end_line, end_column })
}

fn dense_array(r: &mut Reader<'_>) -> Result<Attr> {
    let element = element(r, Holder::Array)?;
    let len = r.input.count()?;
    let data = r.blob()?;
    let fits = DenseElements::element_size(r, element).and_then(|size| size.checked_mul(len)) == Some(data.len());
    if !fits || element.width() == Some(1) && data.iter().any(|&byte| byte > 1) {
        return Err(r.error("the elements of an array do not fit its type and length"));
    }
    Ok(Attr::new(r, AttrKind::DenseArray(DenseArray { element, len, data })))
}

fn static_type<'s>(r: &mut Reader<'s>) -> Result<(Type, &'s [i64])> {
    let ty = r.ty()?;
    let shape = ty.shape(r.cx()).filter(|shape| !shape.contains(&DYNAMIC));
    shape.map(|shape| (ty, shape)).ok_or_else(|| r.error("expected a type with a static shape"))
}

fn dense_strings(r: &mut Reader<'_>) -> Result<Attr> {
    let (ty, shape) = static_type(r)?;
    if DenseElements::element_size(r, ty.element_or_self(r)).is_some() {
        return Err(r.error("strings cannot be the elements of a type of numbers"));
    }
    let count = if r.number()? == 0 { element_count(shape).map_or(u64::MAX, |count| count as u64) } else { 1 };
    let strings = (0..r.input.fitting(count)?).map(|_| r.string()).collect::<Result<Vec<_>>>()?;
    Ok(Attr::new(r, AttrKind::DenseStrings(ty, &strings)))
}

fn sparse(r: &mut Reader<'_>) -> Result<Attr> {
    let cx = r.cx();
    let (ty, shape) = static_type(r)?;
    let indices = r.attr()?;
    let values = r.attr()?;
    let rank = shape.len() as i64;
    let unfit = || r.error("the indices and values do not fit the sparse type");
    let dense = indices.as_dense(cx).filter(|dense| dense.ty.element(cx) == Some(Type::I64)).ok_or_else(unfit)?;
    let count = match dense.ty.shape(cx) {
        Some(&[count]) if rank == 1 => count,
        Some(&[count, columns]) if columns == rank => count,
        _ => return Err(unfit()),
    };
    // The indices are printed one by one, so a splat must not stand for a huge number of them.
    if !matches!(values.kind(cx), AttrKind::Dense(_) | AttrKind::DenseStrings(..))
        || values.ty(cx) != Some(Type::tensor(cx, &[count], ty.element_or_self(cx)))
        || count.saturating_mul(rank.max(1)) as u64 > r.file.most_expansion as u64
    {
        return Err(unfit());
    }
    rules::check_sparse_indices(dense.data, count as usize, shape).map_err(|why| r.error(why))?;
    Ok(Attr::new(cx, AttrKind::Sparse { ty, indices, values }))
}

pub(super) fn ty(r: &mut Reader<'_>) -> Result<Type> {
    let cx = r.cx();
    let code = r.number()?;
    let code = TypeCode::from_code(code).ok_or_else(|| r.input.missing("kind of type", code))?;
    let new = |kind: TypeKind<'_>| Type::new(cx, kind);
    let types = |r: &mut Reader<'_>| r.list::<_, List<_>>(Reader::ty);
    Ok(match code {
        TypeCode::Integer => {
            let number = r.number()?;
            let signedness = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned].get(number as usize & 3);
            let signedness = signedness.filter(|_| number >> 2 <= Type::MAX_INT_WIDTH.into());
            Type::integer((number >> 2) as u32, *signedness.ok_or_else(|| r.error("there is no such integer type"))?)
        }
        TypeCode::Index => Type::INDEX,
        TypeCode::None => Type::NONE,
        TypeCode::BF16 | TypeCode::F16 | TypeCode::F32 | TypeCode::F64 | TypeCode::F80 | TypeCode::F128 => {
            Type::float(FLOATS[code as usize - TypeCode::BF16 as usize].1)
        }
        TypeCode::Function => Type::function(cx, &types(r)?, &types(r)?),
        TypeCode::Complex => new(TypeKind::Complex(element(r, Holder::Complex)?)),
        TypeCode::Tuple => new(TypeKind::Tuple(&types(r)?)),
        TypeCode::Tensor | TypeCode::EncodedTensor => {
            let encoding = (code == TypeCode::EncodedTensor).then(|| r.attr()).transpose()?;
            new(TypeKind::Tensor(TensorType { shape: &shape(r)?, element: element(r, Holder::Tensor)?, encoding }))
        }
        TypeCode::UnrankedTensor => new(TypeKind::UnrankedTensor(element(r, Holder::Tensor)?)),
        TypeCode::MemRef | TypeCode::MemRefInSpace => {
            let space = (code == TypeCode::MemRefInSpace).then(|| memory_space(r)).transpose()?;
            let shape = shape(r)?;
            let element = element(r, Holder::MemRef)?;
            let layout = r.attr()?;
            if rules::layout_rank(cx, layout) != Some(shape.len()) && !matches!(layout.kind(cx), AttrKind::Opaque(..)) {
                return Err(r.error("expected a layout of the memref's rank"));
            }
            Type::memref(cx, &shape, element, Some(layout), space)
        }
        TypeCode::UnrankedMemRef | TypeCode::UnrankedMemRefInSpace => {
            let space = (code == TypeCode::UnrankedMemRefInSpace).then(|| memory_space(r)).transpose()?;
            new(TypeKind::UnrankedMemRef(element(r, Holder::MemRef)?, space))
        }
        TypeCode::Vector | TypeCode::ScalableVector => {
            let flags = (code == TypeCode::ScalableVector).then(|| r.list::<_, List<_>>(Reader::bool)).transpose()?;
            let shape = shape(r)?;
            let element = element(r, Holder::Vector)?;
            let scalable = flags.unwrap_or_else(|| List::from_elem(false, shape.len()));
            if scalable.len() != shape.len() || shape.iter().any(|&size| size <= 0) {
                return Err(r.error("expected positive sizes in a vector type, and a flag for each"));
            }
            new(TypeKind::Vector(VectorType { shape: &shape, scalable: &scalable, element }))
        }
    })
}

fn element(r: &mut Reader<'_>, holder: Holder) -> Result<Type> {
    let ty = r.ty()?;
    holder.admit(r, ty).map_err(|why| r.error(why))
}

fn shape(r: &mut Reader<'_>) -> Result<List<i64>> {
    r.list(|r| match r.signed_number()? {
        size @ (DYNAMIC | 0..) => Ok(size),
        _ => Err(r.error("the size of a dimension is negative")),
    })
}

fn memory_space(r: &mut Reader<'_>) -> Result<Attr> {
    Some(r.attr()?).filter(|&attr| rules::is_memory_space(r, attr)).ok_or_else(|| r.error("expected a memory space"))
}
