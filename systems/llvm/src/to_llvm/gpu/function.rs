//! The lowerings of `gpu.func`, and of the workgroup and private memory that it has.

use tessir_core_dialects::{func, memref};
use tessir_engine::interned::element_count;
use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_llvm_dialects::llvm::{self, GepIndex, attr_names};
use tessir_llvm_dialects::{nvvm, rocdl};

use super::super::declarations::{Global, Naming};
use super::super::func::{header, lower_entry, lower_return, options_of};
use super::super::{Lowering, Table, lowerings};
use super::SHARED;

pub(super) const FUNCTIONS: Table = lowerings! {
    gpu::FuncOp => lower_header,
    gpu::ReturnOp => |op, c| lower_return(func::ReturnOp::wrap(*op), c),
    gpu::DynamicSharedMemoryOp => dynamic_shared_memory,
};

/// The converted element and the number of elements of a buffer that a function can own.
fn storage(c: &mut Lowering<'_>, memref: Type) -> Option<(Type, i64)> {
    let parts =
        memref.as_memref(c.cx()).filter(|parts| parts.has_identity_layout(c) && !parts.shape.contains(&DYNAMIC))?;
    c.ty(memref).and(c.ty(parts.element).zip(element_count(parts.shape)))
}

/// Gives the first block of a `gpu.func` the lowered parameters, and builds its buffers.
pub(in super::super) fn lower_arguments(c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let outer = c.outer.body();
    let entry = c.entry()?;
    let op = c.owner.cast::<gpu::FuncOp>(outer)?;
    let options = options_of(c.options, outer, c.owner);
    options.signature(cx, op.function_type(outer))?;
    let inputs = op.function_type(outer).inputs.len();
    let shared_count = op.workgroup_count(outer);
    let buffers = entry.args(c).slice(inputs..).to_list();
    let storages: Vec<_> = buffers.iter().map(|buffer| storage(c, buffer.ty(c))).collect::<Option<_>>()?;
    c.position = Position::start(c, entry);
    c.location = op.location(outer);
    for (position, (&buffer, (element, count))) in buffers.iter().zip(storages).enumerate() {
        let ty = buffer.ty(c);
        let is_shared = position < shared_count;
        let dict = if is_shared {
            op.workgroup_attrib_attrs(outer).zip(Some(position))
        } else {
            op.private_attrib_attrs(outer).zip(Some(position - shared_count))
        };
        let alignment = dict.and_then(|(dicts, index)| dicts.get(index)?.get(cx, attr_names::ALIGN)?.as_i64(cx));
        let data = if is_shared {
            let name = format!("__wg_{}_{position}", op.symbol_name(outer)?.text(cx));
            let global = Global { ty: llvm::array(cx, count as u64, element), value: None, space: SHARED, alignment };
            c.first_element(Naming::Own(Ident::new(cx, name)), global)
        } else {
            let count = llvm::ConstantOp::emit(c, options.index, Attr::int(cx, Type::I64, count));
            let pointer = llvm::pointer(cx, if c.is_amd() { 5 } else { 0 });
            llvm::AllocaOp::build(c, pointer, count, element).set_alignment(c, alignment).res(c)
        };
        let data = c.in_space(data, options.data_pointer(cx, ty)?);
        let descriptor = c.static_descriptor(ty, data)?;
        c.replace_value(buffer, descriptor);
    }
    c.erase_args(entry, |position| position >= inputs);
    lower_entry(c, options)
}

/// Lowers the header as that of a `func.func`, with the attributes that tell the vendor's compiler about a kernel.
fn lower_header(op: gpu::FuncOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let body = op.body(c);
    let (params, _) = options_of(c.options, c, *op).signature(cx, op.function_type(c))?;
    body.entry().filter(|entry| entry.args(body).types().eq(params))?;
    let known = [op.known_block_size(c), op.known_grid_size(c), op.known_cluster_size(c)];
    let is_kernel = op.is_kernel(c);
    let [block, grid, cluster] = known.map(|sizes| sizes.map(|sizes| Attr::i32_array(cx, &sizes)));
    let mut attrs =
        vec![(gpu::KNOWN_BLOCK_SIZE, block), (gpu::KNOWN_GRID_SIZE, grid), (gpu::KNOWN_CLUSTER_SIZE, cluster)];
    if is_kernel && c.is_amd() {
        let threads = known[0].map(|sizes| sizes.iter().fold(1u32, |all, &size| all.saturating_mul(size as u32)));
        let flat = threads.map(|threads| Attr::string(cx, format!("{threads},{threads}")));
        attrs.extend([
            (rocdl::KERNEL, Some(Attr::UNIT)),
            (rocdl::REQUIRED_WORKGROUP_SIZE, block),
            (rocdl::FLAT_WORKGROUP_SIZE, flat),
        ]);
    } else if is_kernel {
        attrs.extend([(nvvm::KERNEL, Some(Attr::UNIT)), (nvvm::MAX_BLOCK_SIZE, block), (nvvm::CLUSTER_SIZE, cluster)]);
    }
    let mut props: Vec<Option<Attr>> = op.props_for(c, func::FuncOp::DEF).collect();
    props[func::FuncOp::SYM_NAME] = op.symbol_name(c).map(Attr::from);
    c.set_attr(*op, Op::SYMBOL_NAME, None);
    c.set_attr(*op, gpu::WORKGROUP_COUNT, None);
    attrs.into_iter().filter(|entry| entry.1.is_some()).for_each(|(name, value)| c.set_attr(*op, name, value));
    Body::morph(c, *op, func::FuncOp::DEF, &props);
    header(func::FuncOp::wrap(*op), c)
}

/// The memory is an array of no length, which the launch extends.
fn dynamic_shared_memory(op: gpu::DynamicSharedMemoryOp, c: &mut Lowering<'_>) -> Option<()> {
    let ty = c.result_type(*op, 0)?;
    let global = Global { ty: llvm::array(c, 0, Type::I8), value: None, space: SHARED, alignment: Some(16) };
    let address = c.global(Naming::Numbered("__dynamic_shmem_"), global);
    let data = c.element_address(Type::I8, address, GepIndex::Constant(0));
    // A view has sizes of its own, and is what nearly every kernel makes of this memory.
    let is_only_viewed = op.result_at(c, 0).uses(c).all(|used| used.op.is::<memref::ViewOp>(c));
    let size = if is_only_viewed { c.index(0) } else { dynamic_shared_bytes(c) };
    let stride = c.index(1);
    let pointers = c.pack(ty, &[data, data]);
    let offset = c.index(0);
    let descriptor = c.complete_descriptor(pointers, offset, &[size], &[stride]);
    c.finish_with(*op, descriptor)
}

/// How much workgroup memory the launch has added.
fn dynamic_shared_bytes(c: &mut Lowering<'_>) -> Value {
    /// Where HSA's dispatch packet has `group_segment_size`, which is the static and the dynamic memory together.
    const GROUP_SEGMENT_SIZE: i32 = 28;
    const CONSTANT_SPACE: u32 = 4;
    let cx = c.cx();
    let bytes = if c.is_amd() {
        let packet = Some(llvm::pointer(cx, CONSTANT_SPACE));
        let packet = llvm::CallIntrinsicOp::named(c, packet, "llvm.amdgcn.dispatch.ptr", &[]).result_at(c, 0);
        let field = c.element_address(Type::I8, packet, GepIndex::Constant(GROUP_SEGMENT_SIZE));
        let all = llvm::LoadOp::emit(c, Type::I32, field);
        let fixed = llvm::CallIntrinsicOp::named(c, Some(Type::I32), "llvm.amdgcn.groupstaticsize", &[]);
        let fixed = fixed.result_at(c, 0);
        llvm::SubOp::emit(c, all, fixed)
    } else {
        let code = Ident::new(cx, "mov.u32 $0, %dynamic_smem_size;");
        llvm::InlineAsmOp::build(c, Some(Type::I32), &[], code, Ident::new(cx, "=r")).result_at(c, 0)
    };
    let index = c.index_type();
    c.resize(bytes, index, llvm::ZExtOp::DEF)
}

impl Lowering<'_> {
    /// The address of the first element of the array `global`.
    pub(super) fn first_element(&mut self, naming: Naming, global: Global) -> Value {
        let address = self.global(naming, global);
        llvm::GepOp::at(self, global.ty, address, &[GepIndex::Constant(0), GepIndex::Constant(0)]).res(self)
    }
}
