//! Leaves a kernel only with memrefs that SPIR-V can express: whole buffers of rank 1.
//!
//! Every other memref becomes index arithmetic, and every scalar argument a load from the buffer of slots.

use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::{memref, mixed};
use tessir_engine::arena::ValueList;
use tessir_engine::interned::element_count;
use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_spirv_dialects::spirv::spec::StorageClass;
use tessir_spirv_dialects::spirv::{Enumerant, TargetEnv};
use tessir_vector_dialects::vector;

use super::limits::Memory;
use super::signature;

/// The number by which NVIDIA and AMD both know workgroup memory.
const WORKGROUP_SPACE: i64 = 3;

/// Where the elements of a memref are.
#[derive(Clone)]
struct View {
    buffer: Value,
    /// The position in the buffer from which the offset counts.
    origin: Value,
    offset: Value,
    sizes: ValueList,
    strides: ValueList,
}

struct Flattener<'a> {
    entry: Block,
    slots: Value,
    views: HashMap<Value, View>,
    memory: Memory<'a>,
}

/// Returns how many slots the kernel reads.
pub(super) fn flatten(cx: &Context, ir: &mut Body, kernel: gpu::FuncOp, target: &TargetEnv) -> Result<usize> {
    let location = kernel.location(ir);
    let [shared, private] = kernel.attributions(ir).map(|values| values.to_list());
    let body = kernel.body_mut(ir);
    let entry = body.entry().expect("a kernel has a block");
    let ops = body.walk().collect::<Vec<_>>();
    let old = entry.args(body).to_list();
    let slots = body.add_arg(entry, flat_type(cx, DYNAMIC, Type::I32, StorageClass::StorageBuffer), location);
    let mut flattener = Flattener { entry, slots, views: HashMap::default(), memory: Memory::new(target) };

    let start = Position::start(body, entry);
    let b = &mut Builder::new(cx, body, start, location);
    let mut slot = 0;
    for &argument in &old[..old.len() - shared.len() - private.len()] {
        slot += flattener.argument(b, argument, slot);
    }
    shared.iter().try_for_each(|&memref| flattener.allocate(b, memref, StorageClass::Workgroup))?;
    private.iter().try_for_each(|&memref| flattener.allocate(b, memref, StorageClass::Function))?;

    let mut views = Vec::new();
    for op in ops {
        b.position = Position::Before(op);
        b.location = op.location(b);
        let source = op.operands(b).find_map(|operand| flattener.views.get(&operand)).cloned();
        match source {
            Some(source) if op.results(b).types().any(|ty| ty.is_memref(b)) => {
                flattener.views.insert(op.result_at(b, 0), view(b, op, source)?);
            }
            Some(source) => {
                access(b, op, source)?;
                continue;
            }
            None if op.is::<gpu::DynamicSharedMemoryOp>(b) => {
                return Err(op.error(b, "cannot run on Vulkan; give the launch a `workgroup` buffer of a static size"));
            }
            None => {
                let Some(class) = allocated_class(b, op) else { continue };
                flattener.allocate(b, op.result_at(b, 0), class)?;
            }
        }
        views.push(op);
    }
    b.erase_ops(&views);
    b.erase_args(entry, |index| index < old.len());
    let inputs = entry.args(b).type_list();
    kernel.set_function_type(ir, FunctionType { inputs: &inputs, results: &[] });
    for slot in [gpu::FuncOp::ARG_ATTRS, gpu::FuncOp::WORKGROUP_ATTRIB_ATTRS, gpu::FuncOp::PRIVATE_ATTRIB_ATTRS] {
        ir.set_prop(*kernel, slot, None);
    }
    ir.set_attr(*kernel, "workgroup_attributions", Some(Attr::int(cx, Type::I64, 0)));
    Ok(slot)
}

fn flat_type(cx: &Context, size: i64, element: Type, class: StorageClass) -> Type {
    Type::memref(cx, &[size], element, None, Some(class.attr(cx)))
}

/// The low bits of `value`, or its bits with zeros above them, as the type `ty`.
fn convert(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let from = value.ty(b).element_or_self(b);
    let to = ty.element_or_self(b);
    match from.width().zip(to.width()) {
        _ if from == to => value,
        None => arith::IndexCastOp::emit(b, ty, value),
        Some((from, to)) if from < to => arith::ExtUIOp::emit(b, ty, value),
        Some((from, to)) if from > to => arith::TruncIOp::emit(b, ty, value),
        Some(_) => arith::BitcastOp::emit(b, ty, value),
    }
}

fn unsupported(ir: &Body, op: Op) -> Diagnostic {
    op.error(
        ir,
        "cannot have a memref in a Vulkan kernel, which can only load, store, update atomically and take strided views",
    )
}

impl Flattener<'_> {
    fn word(&self, b: &mut Builder<'_>, index: usize) -> Value {
        let index = ConstantOp::index(b, index as i64);
        memref::LoadOp::emit(b, self.slots, &[index])
    }

    fn scalar(&self, b: &mut Builder<'_>, slot: usize, ty: Type) -> Value {
        let mut bits = self.word(b, 2 * slot);
        let width = ty.width().unwrap_or(64);
        if width == 64 {
            let [low, high] = [bits, self.word(b, 2 * slot + 1)].map(|half| convert(b, half, Type::I64));
            let distance = ConstantOp::int(b, Type::I64, 32);
            let high = arith::ShLIOp::emit(b, high, distance);
            bits = arith::OrIOp::emit(b, low, high);
        }
        let bits = convert(b, bits, Type::int(width));
        convert(b, bits, ty)
    }

    /// The index in `slot`, unless it is `known`.
    fn index(&self, b: &mut Builder<'_>, slot: usize, known: i64) -> Value {
        if known == DYNAMIC { self.scalar(b, slot, Type::INDEX) } else { ConstantOp::index(b, known) }
    }

    /// Replaces an argument that starts at `slot`, and returns how many slots it has.
    fn argument(&mut self, b: &mut Builder<'_>, argument: Value, slot: usize) -> usize {
        let cx = b.cx();
        let ty = argument.ty(b);
        let location = b.location;
        let Some((parts, (strides, offset))) =
            ty.as_memref(cx).and_then(|parts| Some((parts, parts.strides_and_offset(cx)?)))
        else {
            let value = self.scalar(b, slot, ty);
            b.replace_uses(argument, value);
            return 1;
        };
        let buffer =
            b.add_arg(self.entry, flat_type(cx, DYNAMIC, parts.element, StorageClass::StorageBuffer), location);
        let known = [&[DYNAMIC, offset], parts.shape, &strides].concat();
        let values: ValueList = known.iter().zip(slot..).map(|(&known, slot)| self.index(b, slot, known)).collect();
        let (sizes, strides) = values[2..].split_at(parts.shape.len());
        self.views.insert(
            argument,
            View { buffer, origin: values[0], offset: values[1], sizes: sizes.into(), strides: strides.into() },
        );
        values.len()
    }

    fn allocate(&mut self, b: &mut Builder<'_>, memref: Value, class: StorageClass) -> Result {
        let cx = b.cx();
        let location = b.location;
        let fault = |message: String| Diagnostic::error(location, message);
        let parts =
            memref.ty(b).as_memref(cx).filter(|parts| parts.has_identity_layout(cx) && !parts.shape.contains(&DYNAMIC));
        let (parts, count, (strides, _)) = parts
            .and_then(|parts| Some((parts, element_count(parts.shape)?.max(1), parts.strides_and_offset(cx)?)))
            .ok_or_else(|| {
                fault(format!(
                    "a Vulkan kernel's own memory needs a static shape and no layout, but this is a {}",
                    memref.ty(b).display(cx)
                ))
            })?;
        let ty = flat_type(cx, count, parts.element, class);
        let start = Position::start(b, self.entry);
        let bytes = count.saturating_mul(signature::bytes(cx, parts.element).unwrap_or(0) as i64);
        self.memory.add(class, bytes, location)?;
        let buffer = if class == StorageClass::Workgroup {
            memref::AllocOp::emit(&mut b.at(start), ty, &[], &[])
        } else {
            memref::AllocaOp::emit(&mut b.at(start), ty, &[], &[])
        };
        let zero = ConstantOp::index(b, 0);
        let [sizes, strides] =
            [parts.shape, &strides].map(|list| list.iter().map(|&number| ConstantOp::index(b, number)).collect());
        self.views.insert(memref, View { buffer, origin: zero, offset: zero, sizes, strides });
        Ok(())
    }
}

/// Where the memory is that `op` allocates, if a kernel can allocate it.
fn allocated_class(ir: &Body, op: Op) -> Option<StorageClass> {
    let is_shared = op.results(ir).types().any(|ty| is_workgroup_memory(ir, ty));
    let allocates = op.is::<memref::AllocaOp>(ir) || op.is::<memref::AllocOp>(ir) && is_shared;
    allocates.then_some(if is_shared { StorageClass::Workgroup } else { StorageClass::Function })
}

pub(super) fn is_workgroup_memory(cx: &Context, ty: Type) -> bool {
    ty.memory_space(cx).is_some_and(|space| {
        [gpu::AddressSpace::Workgroup.attr(cx), StorageClass::Workgroup.attr(cx)].contains(&space)
            || space.as_i64(cx) == Some(WORKGROUP_SPACE)
    })
}

/// The view that `op` makes of `view`. Its other results are replaced.
fn view(b: &mut Builder<'_>, op: Op, mut view: View) -> Result<View> {
    if let Some(cast) = op.cast::<memref::ReinterpretCastOp>(b) {
        let slice = cast.slice(b);
        view.offset = mixed::to_value(b, slice.offsets[0]);
        view.sizes = mixed::to_values(b, &slice.sizes);
        view.strides = mixed::to_values(b, &slice.strides);
    } else if op.is::<memref::ExtractStridedMetadataOp>(b) {
        let numbers = [view.offset].into_iter().chain(view.sizes.drain(..)).chain(view.strides.drain(..));
        op.results(b).to_list().into_iter().skip(1).zip(numbers).for_each(|(old, new)| b.replace_uses(old, new));
        view.offset = ConstantOp::index(b, 0);
    } else if let Some(transpose) = op.cast::<memref::TransposeOp>(b) {
        let order = || transpose.permutation(b).results().iter().filter_map(|result| result.as_dim());
        let permute = |list: &[Value]| order().map(|dimension| list[dimension as usize]).collect();
        (view.sizes, view.strides) = (permute(&view.sizes), permute(&view.strides));
    } else if ![memref::CastOp::DEF, memref::MemorySpaceCastOp::DEF, memref::AssumeAlignmentOp::DEF]
        .contains(&op.def(b))
    {
        return Err(unsupported(b, op));
    }
    match op.result_at(b, 0).ty(b).shape(b) {
        Some(shape) if shape.len() != view.sizes.len() => Err(op.error(b, "gives a memref another rank than it has")),
        _ => Ok(view),
    }
}

/// Rewrites an op that uses `view` and gives no memref.
fn access(b: &mut Builder<'_>, op: Op, view: View) -> Result {
    let is_any = |defs: &[&OpDef]| defs.contains(&op.def(b));
    if is_any(&[memref::DeallocOp::DEF, memref::PrefetchOp::DEF]) {
        b.erase(op);
    } else if let Some(size) = op.cast::<memref::DimOp>(b).filter(|_| !view.sizes.is_empty()) {
        let asked = size.index(b);
        let size = (0..).zip(&view.sizes).fold(view.sizes[0], |other, (dimension, &size)| {
            let dimension = ConstantOp::index(b, dimension);
            let is_asked = arith::CmpIOp::emit(b, asked, dimension, arith::CmpIPredicate::Eq);
            arith::SelectOp::emit(b, is_asked, size, other)
        });
        b.replace_op(op, &[size]);
    } else if is_any(&[memref::LoadOp::DEF, vector::LoadOp::DEF, memref::GenericAtomicRMWOp::DEF]) {
        redirect(b, op, 0, view);
    } else if is_any(&[memref::StoreOp::DEF, vector::StoreOp::DEF, memref::AtomicRMWOp::DEF]) {
        redirect(b, op, 1, view);
    } else {
        return Err(unsupported(b, op));
    }
    Ok(())
}

/// Has `op` access the buffer under `view`. Its operands are `value_count` values, the memref, and the indices.
fn redirect(b: &mut Builder<'_>, op: Op, value_count: usize, view: View) {
    let old = op.operands(b).to_list();
    let start = arith::AddIOp::emit(b, view.origin, view.offset);
    let position = old[value_count + 1..].iter().zip(view.strides).fold(start, |sum, (&index, stride)| {
        let distance = arith::MulIOp::emit(b, index, stride);
        arith::AddIOp::emit(b, sum, distance)
    });
    b.set_operands(op, &[&old[..value_count], &[view.buffer, position]].concat());
}
