//! The LLVM types that stand for builtin types, following MLIR's ABI.

use tessir_engine::arena::TypeList;
use tessir_engine::interned::{MemRefType, TypeKind, VectorType};
use tessir_engine::math::FloatKind;
use tessir_engine::rewrite::TypeConversion;
use tessir_engine::{Attr, Context, FunctionType, Property, Type, TypeDef, View, interface};
use tessir_llvm_dialects::{llvm, nvvm};

/// For a type of another dialect: gives the type of LLVM's that stands for it in all lowerings to the `llvm` dialect.
/// The last argument converts the types that it holds. With `None`, or a type that LLVM lacks, ops on it stay.
///
/// ```
/// use tessir_engine::*;
/// use tessir_llvm_dialects::llvm;
/// use tessir_llvm_systems::to_llvm::LowerTypeToLlvm;
///
/// static DIALECT: DialectDef = DialectDef::new("demo").types(&[&SPAN]);
/// static SPAN: TypeDef = TypeDef::new(&DIALECT, "demo.span", |p| Ok(Type::dialect(p, &SPAN, &[])), |_, _| {});
///
/// let extension = Extension::new("demo-to-llvm").needs(&[&DIALECT]).generates(&[&llvm::DIALECT]).run(|changes| {
///     let span = LowerTypeToLlvm(|cx, _, convert| {
///         Some(llvm::structure(cx, &[llvm::pointer(cx, 0), convert(cx, Type::INDEX)?]))
///     });
///     changes.attach(&SPAN, span);
///     Ok(())
/// });
/// ```
#[derive(Clone, Copy)]
pub struct LowerTypeToLlvm(pub fn(&Context, Type, &TypeConversion<'_>) -> Option<Type>);

interface!(LowerTypeToLlvm);

/// What the builtin type `ty` becomes under the default options, if it has a lowering.
pub fn lowered_type(cx: &Context, ty: Type) -> Option<Type> {
    Options::default().convert(cx, ty)
}

/// The choices that the passes' options make.
#[derive(Clone, Copy)]
pub(super) struct Options<'a> {
    /// What `index` becomes.
    pub(super) index: Type,
    /// Whether functions pass a memref as a pointer to its data.
    pub(super) bare_pointers: bool,
    pub(super) aligned_alloc: bool,
    pub(super) generic_allocators: bool,
    pub(super) approximate_log1p: bool,
    pub(super) complex_range: super::complex::Range,
    /// Whether types stay as they are, and formulas are built of `arith` and `math` ops.
    pub(super) stays_standard: bool,
    /// Whether a vector in memory is taken to be aligned as a whole, rather than as its elements are.
    pub(super) vector_alignment: bool,
    /// Whether a reduction may add or multiply floats in any order.
    pub(super) reassociate_reductions: bool,
    /// Whether masks are made by comparing 32-bit numbers.
    pub(super) narrow_lane_numbers: bool,
    /// Whether a callee has a global in which to keep a memref that it is given.
    pub(super) has_global_for_memrefs: bool,
    /// The part of a GPU program that the code is, if it is one.
    pub(super) gpu: Option<super::gpu::Side>,
    /// Where [`LowerTypeToLlvm`] is looked up, once a body is being lowered.
    pub(super) view: Option<&'a View>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            index: Type::I64,
            bare_pointers: false,
            aligned_alloc: false,
            generic_allocators: false,
            approximate_log1p: true,
            stays_standard: false,
            complex_range: super::complex::Range::Improved,
            vector_alignment: false,
            reassociate_reductions: false,
            narrow_lane_numbers: true,
            has_global_for_memrefs: false,
            gpu: None,
            view: None,
        }
    }
}

impl Options<'_> {
    /// The type of a pointer to the data of a memref.
    pub(super) fn data_pointer(self, cx: &Context, memref: Type) -> Option<Type> {
        let number = |space: Attr| match space.as_i64(cx) {
            Some(number) => number.try_into().ok(),
            None => nvvm::MemorySpace::get(cx, space)
                .map(|space| space.bits() as u32)
                .or_else(|| self.gpu?.address_space(cx, space)),
        };
        Some(llvm::pointer(cx, memref.memory_space(cx).map_or(Some(0), number)?))
    }

    #[inline]
    pub(super) fn convert(self, cx: &Context, ty: Type) -> Option<Type> {
        if ty.is_signless_integer() || ty == Type::F32 || ty == Type::F64 || self.stays_standard {
            Some(ty)
        } else {
            self.convert_other(cx, ty)
        }
    }

    fn convert_other(self, cx: &Context, ty: Type) -> Option<Type> {
        match ty.kind(cx) {
            TypeKind::Index => Some(self.index),
            TypeKind::Integer(width, _) => Some(Type::int(width)),
            TypeKind::Float(FloatKind::TF32) => None,
            TypeKind::Float(kind) => Some(if llvm::is_float(cx, ty) { ty } else { Type::int(kind.width()) }),
            TypeKind::Complex(part) => self.convert(cx, part).map(|part| llvm::structure(cx, &[part, part])),
            TypeKind::Function(_) => Some(llvm::pointer(cx, 0)),
            TypeKind::Vector(vector) => self.convert_vector(cx, vector),
            TypeKind::MemRef(memref) => tessir_engine::recurse(|| self.descriptor(cx, ty, memref)),
            TypeKind::UnrankedMemRef(element, _) => self
                .convert(cx, element)
                .and(self.data_pointer(cx, ty))
                .map(|_| llvm::structure(cx, &[self.index, llvm::pointer(cx, 0)])),
            TypeKind::Dialect(..) if llvm::is_compatible(cx, ty) => Some(ty),
            TypeKind::Dialect(def, _) => self.convert_by_hook(cx, def, ty).or_else(|| self.gpu?.convert(cx, ty)),
            _ => None,
        }
    }

    fn convert_by_hook(self, cx: &Context, def: &'static TypeDef, ty: Type) -> Option<Type> {
        let &LowerTypeToLlvm(lower) = self.view?.interface(def)?;
        let convert_part = |cx: &Context, part| tessir_engine::recurse(|| self.convert(cx, part));
        lower(cx, ty, &convert_part).filter(|&lowered| llvm::is_compatible(cx, lowered))
    }

    /// Arrays around a vector of the last dimension.
    fn convert_vector(self, cx: &Context, vector: VectorType<'_>) -> Option<Type> {
        let element = self.convert(cx, vector.element)?;
        let Some(last) = vector.shape.len().checked_sub(1) else { return Some(Type::vector(cx, &[1], element)) };
        let inner = Type::new(
            cx,
            TypeKind::Vector(VectorType { shape: &vector.shape[last..], scalable: &vector.scalable[last..], element }),
        );
        let fits = !vector.scalable[..last].contains(&true) && last < tessir_engine::MAX_NESTING;
        fits.then(|| vector.shape[..last].iter().rev().fold(inner, |inner, &size| llvm::array(cx, size as u64, inner)))
    }

    /// `(allocated, aligned, offset, sizes, strides)`; the last two only if the rank is not 0.
    fn descriptor(self, cx: &Context, ty: Type, memref: MemRefType<'_>) -> Option<Type> {
        memref.strides_and_offset(cx).and(self.convert(cx, memref.element))?;
        let pointer = self.data_pointer(cx, ty)?;
        let list = llvm::array(cx, memref.shape.len() as u64, self.index);
        Some(llvm::structure(
            cx,
            &[pointer, pointer, self.index, list, list][..if memref.shape.is_empty() { 3 } else { 5 }],
        ))
    }

    /// The type in which a function returns, or with bare pointers takes, a value of type `ty`.
    pub(super) fn passed_whole(self, cx: &Context, ty: Type) -> Option<Type> {
        let converted = self.convert(cx, ty)?;
        if !self.bare_pointers || !ty.is_memref(cx) {
            return Some(converted);
        }
        let memref = ty.as_memref(cx)?;
        let (strides, offset) = memref.strides_and_offset(cx)?;
        self.data_pointer(cx, ty).filter(|_| {
            !memref.shape.iter().chain(&strides).chain([&offset]).any(|&number| number == tessir_engine::DYNAMIC)
        })
    }

    /// Adds the parameters for an argument of type `ty`: a memref's descriptor is passed field by field.
    pub(super) fn add_params(self, cx: &Context, ty: Type, params: &mut TypeList) -> Option<()> {
        let whole = self.passed_whole(cx, ty)?;
        match ty.kind(cx) {
            _ if self.bare_pointers => params.push(whole),
            TypeKind::MemRef(memref) => {
                params.extend([self.data_pointer(cx, ty)?; 2]);
                params.extend(std::iter::repeat_n(self.index, 1 + 2 * memref.shape.len()));
            }
            TypeKind::UnrankedMemRef(..) => params.extend([self.index, llvm::pointer(cx, 0)]),
            _ => params.push(whole),
        }
        Some(())
    }

    /// The one type in which `results` are returned: `Some(None)` for none, and a struct for several.
    pub(super) fn packed_results(self, cx: &Context, results: &[Type]) -> Option<Option<Type>> {
        let results: TypeList = results.iter().map(|&ty| self.passed_whole(cx, ty)).collect::<Option<_>>()?;
        Some(if results.len() > 1 { Some(llvm::structure(cx, &results)) } else { results.first().copied() })
    }

    /// The parameters and the result of the function that stands for one of type `signature`.
    pub(super) fn signature(self, cx: &Context, signature: FunctionType<'_>) -> Option<(TypeList, Option<Type>)> {
        let mut params = TypeList::new();
        signature.inputs.iter().try_for_each(|&ty| self.add_params(cx, ty, &mut params))?;
        Some((params, self.packed_results(cx, signature.results)?))
    }
}
