//! The types that stand for MLIR's on a device.

use tessir_engine::arena::TypeList;
use tessir_engine::interned::{MemRefType, Signedness, TypeKind, element_count};
use tessir_engine::rewrite::TypeConversion;
use tessir_engine::{Context, DYNAMIC, FunctionType, Type, TypeDef, View, interface};
use tessir_gpu_dialects::gpu;
use tessir_spirv_dialects::spirv::spec::{Capability, CooperativeMatrixUse, Scope, StorageClass};
use tessir_spirv_dialects::spirv::{self, Enumerant, SpirvType, StructType, TargetEnv};

use super::storage_class::Client;

/// For a type of another dialect: gives the type that stands for it in all lowerings to the `spirv` dialect. The last
/// argument converts the types that it holds. With `None`, or a type that the device lacks, ops on it are not lowered.
///
/// ```
/// use tessir_engine::*;
/// use tessir_spirv_systems::to_spirv::LowerTypeToSpirv;
///
/// static DIALECT: DialectDef = DialectDef::new("demo").types(&[&RANGE]);
/// static RANGE: TypeDef = TypeDef::new(&DIALECT, "demo.range", |p| Ok(Type::dialect(p, &RANGE, &[])), |_, _| {});
///
/// let extension = Extension::new("demo-to-spirv").needs(&[&DIALECT]).run(|changes| {
///     let range = LowerTypeToSpirv(|cx, _, convert| Some(Type::vector(cx, &[2], convert(cx, Type::INDEX)?)));
///     changes.attach(&RANGE, range);
///     Ok(())
/// });
/// ```
#[derive(Clone, Copy)]
pub struct LowerTypeToSpirv(pub fn(&Context, Type, &TypeConversion<'_>) -> Option<Type>);

interface!(LowerTypeToSpirv);

/// What a pass's options choose.
#[derive(Clone, Copy)]
pub(super) struct Options {
    pub index: Type,
    pub emulates_narrow: bool,
    /// Whether a float of 8 bits is moved about as an integer.
    pub emulates_small_floats: bool,
    pub bool_bits: u32,
    /// Whether all of a `gpu.module` is lowered. There a memory space stands for the class that it would be mapped to.
    pub is_device_module: bool,
    /// Whether memory holds the bits of floats, which a compare-and-swap needs.
    pub floats_as_bits: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            index: Type::I32,
            emulates_narrow: true,
            emulates_small_floats: true,
            bool_bits: 8,
            is_device_module: false,
            floats_as_bits: false,
        }
    }
}

/// A device, and how types are converted for it.
#[derive(Clone)]
pub(super) struct Target {
    pub env: TargetEnv,
    pub options: Options,
    /// The size of a workgroup, if all kernels of the module have the same.
    pub workgroup_size: Option<[i32; 3]>,
    /// Where [`LowerTypeToSpirv`] is looked up.
    view: View,
}

impl Target {
    pub fn new(env: TargetEnv, options: Options, view: View) -> Self {
        Self { env, options, workgroup_size: None, view }
    }

    /// Whether the device runs OpenCL's kernels rather than Vulkan's shaders.
    pub fn is_kernel(&self) -> bool {
        self.env.allows_capability(Capability::Kernel)
    }

    pub fn convert(&self, cx: &Context, ty: Type) -> Option<Type> {
        if ty.is_number() {
            return self.scalar(cx, ty);
        }
        match ty.kind(cx) {
            TypeKind::Vector(vector) if vector.scalable.contains(&true) => None,
            TypeKind::Vector(vector) => match (vector.shape, self.scalar(cx, vector.element)?) {
                (shape, element) if element_count(shape) == Some(1) => Some(element),
                (shape, element) => Some(Type::vector(cx, shape, element)).filter(|&ty| self.env.allows_type(cx, ty)),
            },
            TypeKind::Complex(part) => (self.scalar(cx, part)? == part).then(|| Type::vector(cx, &[2], part)),
            TypeKind::Tensor(tensor) if !tensor.shape.contains(&DYNAMIC) => {
                let len = u32::try_from(element_count(tensor.shape)?).ok().filter(|&len| len > 0)?;
                Some(SpirvType::Array(self.scalar(cx, tensor.element)?, len, 0).get(cx))
            }
            TypeKind::MemRef(memref) => self.buffer(cx, memref, self.class_of(cx, memref)?),
            TypeKind::Dialect(..) if SpirvType::of(cx, ty).is_some() => Some(ty),
            TypeKind::Dialect(def, _) => {
                self.convert_by_hook(cx, def, ty).or_else(|| self.matrix(cx, gpu::MatrixType::of(cx, ty)?))
            }
            _ => None,
        }
    }

    fn convert_by_hook(&self, cx: &Context, def: &'static TypeDef, ty: Type) -> Option<Type> {
        let &LowerTypeToSpirv(lower) = self.view.interface(def)?;
        let convert_part = |cx: &Context, part| tessir_engine::recurse(|| self.convert(cx, part));
        let lowered = lower(cx, ty, &convert_part)?;
        let is_offered = match lowered.kind(cx) {
            TypeKind::Dialect(..) => SpirvType::of(cx, lowered).is_some() && self.env.allows_type(cx, lowered),
            _ => self.convert(cx, lowered) == Some(lowered),
        };
        is_offered.then_some(lowered)
    }

    fn matrix(&self, cx: &Context, matrix: gpu::MatrixType) -> Option<Type> {
        let role = match matrix.role {
            gpu::MatrixRole::A => CooperativeMatrixUse::MatrixAKHR,
            gpu::MatrixRole::B => CooperativeMatrixUse::MatrixBKHR,
            _ => CooperativeMatrixUse::MatrixAccumulatorKHR,
        };
        let shape = [matrix.shape[0].try_into().ok()?, matrix.shape[1].try_into().ok()?];
        let ty = SpirvType::CooperativeMatrix(matrix.element, shape, Scope::Subgroup, role).get(cx);
        self.env.allows_type(cx, ty).then_some(ty)
    }

    fn scalar(&self, cx: &Context, ty: Type) -> Option<Type> {
        let allows = |capability| self.env.allows_capability(capability);
        if ty.is_index() {
            return Some(self.options.index);
        }
        let width = ty.width()?;
        let signedness = ty.signedness().unwrap_or(Signedness::Signless);
        match (ty.is_float(), width) {
            (false, 1) => (ty == Type::I1).then_some(ty),
            (false, 8) if allows(Capability::Int8) => Some(ty),
            (false, 16) if allows(Capability::Int16) => Some(ty),
            (false, 2..32) => self.options.emulates_narrow.then(|| Type::integer(32, signedness)),
            (false, 32) => Some(ty),
            (false, 33..=64) => allows(Capability::Int64).then(|| Type::integer(64, signedness)),
            (true, 8) if self.options.emulates_small_floats => self.scalar(cx, Type::I8),
            (true, _) if ty == Type::F32 || self.env.allows_type(cx, ty) => Some(ty),
            (true, 16) => self.options.emulates_narrow.then_some(Type::F32),
            _ => None,
        }
    }

    /// The types of a function's parameters and of its result. SPIR-V has at most one.
    pub fn signature(&self, cx: &Context, ty: FunctionType<'_>) -> Option<[TypeList; 2]> {
        let all = |types: &[Type]| types.iter().map(|&ty| self.convert(cx, ty)).collect::<Option<TypeList>>();
        Some([all(ty.inputs)?, all(ty.results).filter(|results| results.len() <= 1)?])
    }

    pub fn class_of(&self, cx: &Context, memref: MemRefType<'_>) -> Option<StorageClass> {
        let client = if self.is_kernel() { Client::OpenCl } else { Client::Vulkan };
        match self.options.is_device_module {
            true => client.class_of(cx, memref.memory_space),
            false => StorageClass::of(cx, memref.memory_space?),
        }
    }

    /// The bits that the scalar `element` takes up in memory.
    pub fn stored_bits(&self, element: Type) -> Option<u32> {
        match element {
            Type::I1 => Some(self.options.bool_bits),
            Type::INDEX => self.options.index.width(),
            _ => element.width(),
        }
    }

    /// The element of the array that holds `element`s, its size in bytes, and how many of them it holds.
    fn cell(&self, cx: &Context, element: Type, class: StorageClass) -> Option<(Type, u32, u32)> {
        let value = self.convert(cx, element).filter(|&value| SpirvType::of(cx, value).is_none())?;
        let fits = |ty| {
            let needs = spirv::Requirement::of_type(cx, spirv::pointer(cx, ty, class));
            let of_class = spirv::Requirement::of_type(cx, spirv::pointer(cx, Type::I32, class));
            self.env.allows_type(cx, ty) && needs.iter().all(|need| of_class.contains(need) || self.env.allows(need))
        };
        let scalar = element.as_complex(cx).unwrap_or(element.element_or_self(cx));
        let bits = self.stored_bits(scalar).filter(|bits| bits.is_power_of_two())?;
        if let Some(count) = spirv::element_count(cx, value) {
            let is_whole = value.element_or_self(cx).width() == Some(bits) && bits >= 8 && fits(value);
            return is_whole.then(|| (value, bits / 8 * count.next_power_of_two(), 1));
        }
        let keeps_type = value.width() == Some(bits) && !(value.is_float() && self.options.floats_as_bits);
        let whole = [Some(value).filter(|_| keeps_type), Some(Type::int(bits))];
        match whole.into_iter().flatten().find(|&ty| bits >= 32 && ty == value || bits >= 8 && fits(ty)) {
            // A compare-and-swap needs a whole word.
            Some(ty) if bits >= 32 || !self.options.floats_as_bits => Some((ty, bits / 8, 1)),
            _ if bits < 32 => self.options.emulates_narrow.then(|| (Type::I32, 4, 32 / bits)),
            _ => value.is_float().then_some((value, bits / 8, 1)),
        }
    }

    /// The pointer that stands for a memref in `class`.
    pub fn buffer(&self, cx: &Context, memref: MemRefType<'_>, class: StorageClass) -> Option<Type> {
        use StorageClass::{PhysicalStorageBuffer, PushConstant, StorageBuffer, Uniform};
        let (cell, bytes, per_cell) = self.cell(cx, memref.element, class)?;
        let has_layout = matches!(class, StorageBuffer | Uniform | PushConstant | PhysicalStorageBuffer);
        let stride = if has_layout { bytes } else { 0 };
        let array = match extent(cx, memref)? {
            Some(len) => SpirvType::Array(cell, u32::try_from(len.div_ceil(per_cell.into())).ok()?, stride).get(cx),
            None if self.is_kernel() => cell,
            None => SpirvType::RuntimeArray(cell, stride).get(cx),
        };
        let mut block = StructType::plain(&[array]);
        block.members[0].offset = has_layout.then_some(0);
        Some(spirv::pointer(cx, if self.is_kernel() { array } else { block.literal(cx) }, class))
    }

    /// Why `ty` has no counterpart, and what would help.
    pub fn explain(&self, cx: &Context, ty: Type) -> String {
        let scalar = ty.element_or_self(cx).element_or_self(cx);
        let why = match (ty.as_memref(cx), ty.shape(cx)) {
            _ if scalar == Type::F64 && self.scalar(cx, scalar).is_none() => "the target lacks the capability Float64",
            _ if scalar == Type::I64 && self.scalar(cx, scalar).is_none() => "the target lacks the capability Int64",
            (Some(memref), _) if self.class_of(cx, memref).is_none() => match self.options.is_device_module {
                true => "its memory space has no storage class",
                false => "it has no storage class; run --map-memref-spirv-storage-class first",
            },
            (Some(_), _) => "the target cannot hold such elements, or so many, in an array",
            (None, Some(_)) if ty.as_vector(cx).is_some() => {
                "a vector has 2, 3 or 4 elements, or 8 or 16 with Vector16"
            }
            _ if gpu::MatrixType::of(cx, ty).is_some() => {
                "the target needs SPIR-V v1.6, CooperativeMatrixKHR with its extension, and the elements' type"
            }
            _ => "the target has no such type",
        };
        format!("'{}' cannot be converted: {why}", ty.display(cx))
    }
}

/// How many elements an array needs to hold `memref`, if that is known and not zero.
fn extent(cx: &Context, memref: MemRefType<'_>) -> Option<Option<u64>> {
    let (strides, offset) = memref.strides_and_offset(cx)?;
    if memref.shape.iter().any(|&size| size <= 0) || strides.contains(&DYNAMIC) || offset == DYNAMIC {
        return Some(None);
    }
    let mut last = 0i64;
    let mut padded = 1i64;
    for (&size, &stride) in memref.shape.iter().zip(&strides) {
        last = last.checked_add((size - 1).checked_mul(stride.max(0))?)?;
        padded = padded.max(size.checked_mul(stride)?);
    }
    u64::try_from(offset.checked_add(padded.max(last.checked_add(1)?))?).ok().map(|len| (len > 0).then_some(len))
}
