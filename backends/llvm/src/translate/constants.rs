//! LLVM's constants for attributes.

use tessir_engine::interned::{AttrKind, DenseElements, element_count};
use tessir_engine::math::ApInt;
use tessir_engine::{Attr, Context, Op, Result, Type, recurse};
use tessir_llvm_dialects::llvm::{self, LlvmType};

use super::Translator;
use super::raw::{self, Val};

/// A splat that is not zero is written out, so a larger one is refused.
const MOST_REPEATED: u64 = 1 << 28;

/// Dense numbers that are handed out from the front.
struct Numbers<'a> {
    data: &'a [u8],
    element: Type,
    size: usize,
    is_splat: bool,
}

impl<'a> Numbers<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        if self.is_splat { Some(self.data) } else { self.data.split_off(..count.checked_mul(self.size)?) }
    }
}

/// The data of the dense attribute that equals a sparse one.
fn expand(cx: &Context, shaped: Type, indices: DenseElements<'_>, values: DenseElements<'_>) -> Option<Vec<u8>> {
    let shape = shaped.shape(cx)?;
    let size = DenseElements::element_size(cx, shaped.element(cx)?)?;
    let count = element_count(shape).filter(|&count| count as u64 <= MOST_REPEATED)? as usize;
    let mut data = vec![0; count.checked_mul(size)?];
    let mut coordinates = indices.ints(cx)?;
    for index in 0..values.len(cx).min(count) {
        let position = shape
            .iter()
            .try_fold(0, |position, &len| Some(position * len as usize + coordinates.next()?.to_u64()? as usize))?;
        let value = values.data.get(if values.is_splat(cx) { 0 } else { index * size }..)?.get(..size)?;
        data.get_mut(position * size..)?.get_mut(..size)?.copy_from_slice(value);
    }
    Some(data)
}

impl Translator<'_, '_> {
    /// The constant `attr` as a value of type `ty`, for the op `user`.
    #[inline]
    pub(super) fn raw_constant(&mut self, user: Op, attr: Attr, ty: Type) -> Result<Val> {
        let ir = self.ir;
        let translated = self.value_type(ty, user.location(ir))?;
        if let Some((width @ 1..=64, number)) = ty.width().filter(|_| ty.is_integer()).zip(attr.as_i64(ir)) {
            return Ok(raw::small_int(translated, number as u64 & u64::MAX >> (64 - width)));
        }
        self.try_constant(attr, ty).ok_or_else(|| {
            user.error(
                ir,
                format_args!("has a value that LLVM cannot make a '{}' of: {}", ty.display(ir), attr.display(ir)),
            )
        })
    }

    /// An integer of at most 64 bits.
    #[inline]
    pub(super) fn int(&self, width: u32, number: i64) -> Val {
        raw::small_int(raw::int_type(self.cx(), width), number as u64 & u64::MAX >> (64 - width))
    }

    /// The value of type `ty` whose bits are all zero, if it has one.
    pub(super) fn zero(&mut self, ty: Type) -> Option<Val> {
        self.try_type(ty)
            .filter(|&own| raw::has_values(own) && !matches!(LlvmType::of(self.ir, ty), Some(LlvmType::X86Amx)))
            .map(raw::zero)
    }

    /// A number of type `ty` with the given bits, which are sign-extended or truncated if it is an integer.
    pub(super) fn number(&mut self, bits: &ApInt, ty: Type) -> Option<Val> {
        let width = ty.width().filter(|&width| ty.is_integer() || width == bits.width())?;
        let bits = if width < bits.width() { bits.trunc(width) } else { bits.sext(width) };
        let int = raw::int(self.try_type(Type::int(width))?, bits.words());
        Some(if ty.is_integer() { int } else { raw::reinterpreted(int, self.try_type(ty)?) })
    }

    pub(super) fn try_constant(&mut self, attr: Attr, ty: Type) -> Option<Val> {
        let ir = self.ir;
        let expanded;
        let (shaped, data) = match (attr.kind(ir), LlvmType::of(ir, ty)) {
            (AttrKind::Int(int), _) if ty.is_integer() => return self.number(&int.value(), ty),
            (AttrKind::Float(float), _) if ty.width() == Some(float.kind().width()) => {
                return self.number(&ApInt::from_le_bytes(float.kind().width(), &float.bits().to_le_bytes()), ty);
            }
            (AttrKind::String(text, _), Some(LlvmType::Array(len, Type::I8))) if text.bytes(ir).len() as u64 == len => {
                return Some(raw::data_array(self.try_type(Type::I8)?, text.bytes(ir)));
            }
            (AttrKind::Array(items), Some(parts)) => return recurse(|| self.aggregate(items, ty, parts)),
            (AttrKind::SymbolRef(name, []), _) => {
                return self
                    .symbols
                    .get(&name)
                    .copied()
                    .filter(|&symbol| Some(raw::type_of(symbol)) == self.try_type(ty));
            }
            (AttrKind::Dialect(def, _), _) if def == llvm::ZeroAttr::ATTR => return self.zero(ty),
            (AttrKind::Dialect(def, _), _) if def == llvm::UndefAttr::ATTR => {
                return self.try_type(ty).map(raw::undefined);
            }
            (AttrKind::Dialect(def, _), _) if def == llvm::PoisonAttr::ATTR => {
                return self.try_type(ty).map(raw::poison);
            }
            (AttrKind::Sparse { ty: shaped, indices, values }, _) => {
                expanded = expand(ir, shaped, indices.as_dense(ir)?, values.as_dense(ir)?)?;
                (shaped, &expanded[..])
            }
            (AttrKind::Dense(dense), _) => (dense.ty, dense.data),
            (AttrKind::DenseResource(shaped, name), _) => (shaped, self.resources.blob(name.bytes(ir))?),
            _ => return None,
        };
        let element = shaped.element(ir)?;
        let size = DenseElements::element_size(ir, element).filter(|&size| size > 0)?;
        let mut numbers = Numbers { data, element, size, is_splat: data.len() == size };
        if numbers.is_splat && data.iter().all(|&byte| byte == 0) {
            return self.zero(ty);
        }
        self.elements(&mut numbers, ty).filter(|_| numbers.is_splat || numbers.data.is_empty())
    }

    fn aggregate(&mut self, items: &[Attr], ty: Type, parts: LlvmType<'_>) -> Option<Val> {
        let ir = self.ir;
        llvm::element_at(ir, ty, &[items.len() as i64]).is_none().then_some(())?;
        self.try_type(ty).filter(|&whole| raw::is_sized(whole))?;
        let values: Vec<Val> = items
            .iter()
            .zip(0..)
            .map(|(&item, index)| self.try_constant(item, llvm::element_at(ir, ty, &[index])?))
            .collect::<Option<_>>()?;
        Some(match parts {
            LlvmType::Array(_, element) => raw::array(self.try_type(element)?, &values),
            LlvmType::Struct(_) => raw::structure(self.try_type(ty)?, &values),
            _ => return None,
        })
    }

    /// A constant of type `ty` from the next of `numbers`.
    fn elements(&mut self, numbers: &mut Numbers<'_>, ty: Type) -> Option<Val> {
        let ir = self.ir;
        let (len, part) = match (LlvmType::of(ir, ty), ty.as_vector(ir)) {
            (Some(LlvmType::Array(len, element)), _) => (len, element),
            (_, Some(vector)) if numbers.is_splat => {
                return Some(raw::splat(self.try_type(ty)?, self.elements(numbers, vector.element)?));
            }
            (_, Some(vector)) if vector.scalable == [false] => (vector.shape[0] as u64, vector.element),
            (Some(LlvmType::Struct(_)), _) => {
                let part = numbers.element.as_complex(ir).filter(|&part| {
                    [0, 1, 2].map(|field| llvm::element_at(ir, ty, &[field])) == [Some(part), Some(part), None]
                })?;
                let bytes = numbers.take(1)?;
                let parts = bytes
                    .chunks(numbers.size / 2)
                    .map(|bits| self.number(&ApInt::from_le_bytes(part.width()?, bits), part));
                let parts: Vec<Val> = parts.collect::<Option<_>>()?;
                return Some(raw::structure(self.try_type(ty)?, &parts));
            }
            _ => return self.number(&ApInt::from_le_bytes(numbers.element.constant_width()?, numbers.take(1)?), ty),
        };
        let element = self.try_type(part)?;
        let is_array = ty.as_vector(ir).is_none();
        if is_array
            && !numbers.is_splat
            && matches!(part.width(), Some(8 | 16 | 32 | 64))
            && part.width() == numbers.element.constant_width()
        {
            return Some(raw::data_array(element, numbers.take(len.try_into().ok()?)?));
        }
        let items: Vec<Val> = match numbers.is_splat {
            true => vec![recurse(|| self.elements(numbers, part))?; (len <= MOST_REPEATED).then_some(len as usize)?],
            false => recurse(|| (0..len).map(|_| self.elements(numbers, part)).collect::<Option<_>>())?,
        };
        Some(if is_array { raw::array(element, &items) } else { raw::vector(&items) })
    }
}
