//! Tensors in NumPy's `.npy` files.

use std::io::{self, Write};

use npyz::{DType, DTypeError, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};
use tessir::interned::Signedness;
use tessir::jit::AnyTensor;
use tessir::{Context, Type};

/// NumPy itself reads no longer header.
const LONGEST_HEADER: usize = 10_000;

/// The kind and the size in bytes of the NumPy type that holds `element`. `ml_dtypes` saves other floats as raw bytes.
fn numpy_type(cx: &Context, element: Type) -> Option<(TypeChar, usize)> {
    let is_standard = |ty: Type| [Type::F16, Type::F32, Type::F64].contains(&ty);
    let size = AnyTensor::element_size(cx, element)?;
    let kind = match element.as_complex(cx) {
        Some(part) if is_standard(part) && part != Type::F16 => TypeChar::Complex,
        Some(_) => return None,
        None if element == Type::I1 => TypeChar::Bool,
        None if is_standard(element) => TypeChar::Float,
        None if element.is_float() => TypeChar::RawData,
        None if size > 8 => return None,
        None if element.signedness() == Some(Signedness::Unsigned) => TypeChar::Uint,
        None => TypeChar::Int,
    };
    Some((kind, size))
}

/// What NumPy calls a type, such as `float32`.
fn type_name(kind: TypeChar, size: usize) -> String {
    let family = match kind {
        TypeChar::Bool => return "bool".into(),
        TypeChar::Int => "int",
        TypeChar::Uint => "uint",
        TypeChar::Float => "float",
        TypeChar::Complex => "complex",
        TypeChar::RawData => "void",
        other => return format!("dtype '{}'", other.to_str()),
    };
    format!("{family}{}", size.saturating_mul(8))
}

/// Whether a file can hold values of type `ty`.
pub(super) fn can_hold(cx: &Context, ty: Type) -> bool {
    numpy_type(cx, ty.element_or_self(cx)).is_some()
}

/// The array in `file`, as a value of the type `ty`. Its shape is not checked.
///
/// # Errors
/// With what is wrong, in words that follow the file's name.
pub(super) fn read(cx: &Context, file: &[u8], ty: Type) -> Result<AnyTensor, String> {
    if !file.starts_with(b"\x93NUMPY") {
        let advice = if file.starts_with(b"PK") { "it is an archive; " } else { "" };
        return Err(format!("is no .npy file; {advice}save one array with numpy.save"));
    }
    // The parser of headers recurses on brackets, of which an array of numbers has only the one pair.
    let mut header_text = file.iter().take(LONGEST_HEADER).skip_while(|&&byte| byte != b'{').skip(1);
    let nested = header_text.by_ref().take_while(|&&byte| byte != b'\n').filter(|byte| b"([{".contains(byte)).count();
    if nested > 2 {
        return Err("has records; save an array of numbers".into());
    }
    let mut start = &file[..file.len().min(LONGEST_HEADER)];
    let header = NpyHeader::from_reader(&mut start).map_err(|error| format!("has a damaged header: {error}"))?;
    let data = &file[file.len().min(LONGEST_HEADER) - start.len()..];
    let DType::Plain(found) = header.dtype() else { return Err("has records; save an array of numbers".into()) };

    let element = ty.element_or_self(cx);
    let (kind, size) = numpy_type(cx, element).ok_or_else(|| format!("cannot hold a {}", ty.display(cx)))?;
    let is_integer = found.type_char() == TypeChar::Uint
        && kind == TypeChar::Int
        && element.signedness() != Some(Signedness::Signed);
    if found.type_char() != kind && !is_integer || found.num_bytes() != Some(size) {
        let found = type_name(found.type_char(), found.num_bytes().unwrap_or(0));
        let needed = type_name(kind, size);
        return Err(format!("holds {found}, but the argument is a {}, which needs {needed}", ty.display(cx)));
    }

    let shape: Vec<usize> = header.shape().iter().map(|&dim| dim as usize).collect();
    let damaged = || format!("has {} bytes of data, which do not suit its shape {shape:?}", data.len());
    let mut tensor = AnyTensor::new(cx, element, shape.clone(), data).ok_or_else(damaged)?;
    let is_swapped = ![Endianness::of_machine(), Endianness::Irrelevant].contains(&found.endianness());
    if is_swapped || header.order() == Order::Fortran {
        let mut bytes = if header.order() == Order::Fortran { to_row_major(data, &shape, size) } else { data.to_vec() };
        if is_swapped {
            let part = if kind == TypeChar::Complex { size / 2 } else { size };
            bytes.chunks_exact_mut(part).for_each(<[u8]>::reverse);
        }
        tensor = AnyTensor::new(cx, element, shape.clone(), &bytes).ok_or_else(damaged)?;
    }
    Ok(tensor)
}

/// The elements of `size` bytes in `data`, in which the first index runs fastest, with the last running fastest.
fn to_row_major(data: &[u8], shape: &[usize], size: usize) -> Vec<u8> {
    let source = |mut position: usize| {
        shape.iter().rev().fold(0, |source, &dim| {
            let index = position % dim;
            position /= dim;
            source * dim + index
        })
    };
    (0..data.len() / size).flat_map(|position| &data[source(position) * size..][..size]).copied().collect()
}

/// The bytes of one element, whatever its type.
struct Element<'a>(&'a [u8]);

struct Verbatim<'a>(std::marker::PhantomData<&'a [u8]>);

impl<'a> npyz::Serialize for Element<'a> {
    type TypeWriter = Verbatim<'a>;

    fn writer(_: &DType) -> Result<Verbatim<'a>, DTypeError> {
        Ok(Verbatim(std::marker::PhantomData))
    }
}

impl<'a> npyz::TypeWrite for Verbatim<'a> {
    type Value = Element<'a>;

    fn write_one<W: Write>(&self, mut writer: W, element: &Element<'a>) -> io::Result<()> {
        writer.write_all(element.0)
    }
}

/// Writes `tensor`, which a file [can hold](can_hold).
pub(super) fn write(cx: &Context, tensor: &AnyTensor, sink: &mut dyn Write) -> io::Result<()> {
    let (kind, size) = numpy_type(cx, tensor.element()).ok_or(io::ErrorKind::InvalidInput)?;
    let order = if size == 1 || kind == TypeChar::RawData { Endianness::Irrelevant } else { Endianness::of_machine() };
    let ty: TypeStr = format!("{}{}{size}", order.to_str(), kind.to_str()).parse().map_err(io::Error::other)?;
    let shape: Vec<u64> = tensor.shape().iter().map(|&dim| dim as u64).collect();
    let options = WriteOptions::new().dtype(DType::Plain(ty)).shape(&shape);
    let mut writer = options.writer(io::BufWriter::new(sink)).begin_nd()?;
    writer.extend(tensor.bytes().chunks_exact(size).map(Element))?;
    writer.finish()
}
