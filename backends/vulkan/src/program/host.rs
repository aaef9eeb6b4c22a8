//! Replaces the host's `gpu` ops by plain ops and calls of a [`Session`].
//!
//! Each op ends before the next starts, which is one of the orders that tokens allow, so a token becomes an `i1` that
//! nothing reads. The device's memory is mapped, so the host copies and fills it itself.

use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::{func, memref, scf};
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::interned::{MemRefType, TypeKind};
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, Async};
use tessir_llvm_dialects::llvm;

use super::flatten::is_workgroup_memory;
use super::kernel::Kernel;
use super::session::{self, Session, Site};
use super::signature;

/// Moves a `memref.get_global` out of its launch, so that the kernel gets the host's global as an argument.
pub(super) fn hoist_global(ir: &mut Body, op: Op) {
    if op.cast::<memref::GetGlobalOp>(ir).is_some_and(|op| !is_workgroup_memory(ir, op.result(ir).ty(ir))) {
        let launch = op.ancestors(ir).filter(|outer| outer.is::<gpu::LaunchOp>(ir)).last();
        if let Some(launch) = launch {
            ir.move_op(op, Position::Before(launch));
        }
    }
}

pub(super) fn lower(module: &mut Module, session: &Session<'_>) -> Result {
    let cx = module.ir().context().clone();
    let mut launches = Vec::new();
    module
        .body()
        .walk_nested(&mut |ir, op| launches.extend(op.cast::<gpu::LaunchFuncOp>(ir).map(|launch| (ir, launch))));
    let mut kernels = HashMap::default();
    for (ir, launch) in launches {
        let mut state = session.state();
        if let std::collections::hash_map::Entry::Vacant(entry) = kernels.entry(launch.kernel(ir)) {
            let kernel = Kernel::compile(module.body(), ir, launch, &state.device)?;
            entry.insert(state.kernels.len());
            state.kernels.push(kernel);
        }
    }
    let top = module.op();
    module.ir_mut().set_attr(top, gpu::CONTAINER_MODULE, None);
    Host { cx: &cx, session, kernels }.lower_body(module.body_mut())
}

struct Host<'a> {
    cx: &'a Context,
    session: &'a Session<'a>,
    /// The number of the kernel for each symbol.
    kernels: HashMap<Attr, usize>,
}

impl Host<'_> {
    fn lower_body(&self, ir: &mut Body) -> Result {
        for op in ir.walk().collect::<Vec<_>>() {
            if op.def(ir).dialect() == &gpu::DIALECT {
                self.lower_op(op, &mut Builder::before(self.cx, ir, op))?;
            } else if op.has(ir, Traits::ISOLATED) {
                recurse(|| self.lower_body(op.body_mut(ir)))?;
                if let Some(func) = op.cast::<func::FuncOp>(ir) {
                    let old = func.function_type(ir);
                    let [inputs, results] = [old.inputs, old.results]
                        .map(|types| types.iter().copied().map(|ty| host_type(self.cx, ty)).collect::<TypeList>());
                    func.set_function_type(ir, FunctionType { inputs: &inputs, results: &results });
                }
            }
        }
        let regions = ir.roots().chain(ir.walk().flat_map(|op| op.local_regions(ir)));
        let args = regions.flat_map(|region| region.blocks(ir)).flat_map(|block| block.args(ir));
        let retyped =
            |value: Value| Some((value, host_type(self.cx, value.ty(ir)))).filter(|&(_, ty)| ty != value.ty(ir));
        let changes: Vec<_> = args.chain(ir.walk().flat_map(|op| op.results(ir))).filter_map(retyped).collect();
        for (value, ty) in changes {
            ir.set_type(value, ty);
        }
        Ok(())
    }

    fn lower_op(&self, op: Op, b: &mut Builder<'_>) -> Result {
        let mut results = ValueList::new();
        if let Some(launch) = op.cast(b) {
            self.launch(launch, b)?;
        } else if let Some(alloc) = op.cast(b) {
            results.push(self.alloc(alloc, b)?);
        } else if let Some(dealloc) = op.cast::<gpu::DeallocOp>(b) {
            let memref = dealloc.memref(b);
            let arguments = [self.site(b, None), memref::ExtractAlignedPointerAsIndexOp::emit(b, memref)];
            self.call(b, session::free as *const (), &arguments, &[]);
        } else if let Some(copy) = op.cast::<gpu::MemcpyOp>(b) {
            let source = copy.src(b);
            let target = copy.dst(b);
            memref::CopyOp::build(b, source, target);
        } else if let Some(set) = op.cast(b) {
            fill(set, b)?;
        } else if let Some(choice) = op.cast::<gpu::SetDefaultDeviceOp>(b) {
            if choice.dev_index(b).constant_i64(b) != Some(0) {
                return Err(op.error(b, "must choose the constant 0, since a program has one Vulkan device"));
            }
        } else if ![gpu::WaitOp::DEF, gpu::HostRegisterOp::DEF, gpu::HostUnregisterOp::DEF, gpu::ModuleOp::DEF]
            .contains(&op.def(b))
        {
            return Err(op.error(b, "cannot run on the host of a Vulkan device"));
        }
        if Async::token(b, op).is_some() {
            results.push(ConstantOp::int(b, Type::I1, 0));
        }
        b.replace_op(op, &results);
        Ok(())
    }

    /// The number by which the running program names the op that is being replaced.
    fn site(&self, b: &mut Builder<'_>, kernel: Option<usize>) -> Value {
        let sites = &mut self.session.state().sites;
        sites.push(Site { location: b.location, kernel });
        ConstantOp::index(b, sites.len() as i64 - 1)
    }

    /// Calls `function` with the session and `arguments`.
    fn call(&self, b: &mut Builder<'_>, function: *const (), arguments: &[Value], results: &[Type]) -> Op {
        let [function, session] = [function, std::ptr::from_ref(self.session).cast()].map(|address| {
            let address = ConstantOp::int(b, Type::I64, address.expose_provenance() as i64);
            llvm::IntToPtrOp::emit(b, llvm::pointer(self.cx, 0), address)
        });
        let arguments = [&[session], arguments].concat();
        let inputs: TypeList = arguments.iter().map(|argument| argument.ty(b)).collect();
        let callee = cast(b, function, Type::function(self.cx, &inputs, results));
        *func::CallIndirectOp::build(b, results, callee, &arguments)
    }

    fn launch(&self, op: gpu::LaunchFuncOp, b: &mut Builder<'_>) -> Result {
        if op.cluster_size(b).is_some() {
            return Err(op.error(b, "has clusters, which Vulkan lacks"));
        }
        let mut slots = [op.grid_size(b), op.block_size(b)].concat();
        for value in op.kernel_operands(b).to_list() {
            if value.ty(b).is_memref(b) {
                slots.push(memref::ExtractAlignedPointerAsIndexOp::emit(b, value));
                slots.extend(memref::ExtractStridedMetadataOp::build(b, value).results(b).skip(1));
            } else {
                slots.push(value);
            }
        }
        for slot in slots {
            let bits = to_i64(b, slot);
            self.call(b, session::push as *const (), &[bits], &[]);
        }
        let site = self.site(b, Some(self.kernels[&op.kernel(b)]));
        self.call(b, session::launch as *const (), &[site], &[]);
        Ok(())
    }

    fn alloc(&self, op: gpu::AllocOp, b: &mut Builder<'_>) -> Result<Value> {
        let cx = self.cx;
        let ty = op.memref(b).ty(b);
        let sizes = op.dynamic_sizes(b).to_list();
        let parts = ty.as_memref(cx).filter(|parts| parts.layout.is_none());
        let (parts, element_bytes) = parts
            .and_then(|parts| Some((parts, signature::bytes(cx, parts.element)?)))
            .ok_or_else(|| op.error(b, "needs a memref of numbers with no layout to run on Vulkan"))?;
        // The session multiplies these, since it can report an overflow.
        let known = parts.shape.iter().copied().filter(|&size| size != DYNAMIC).chain([element_bytes as i64]);
        for factor in known.map(|size| ConstantOp::index(b, size)).chain(sizes.iter().copied()).collect::<ValueList>() {
            self.call(b, session::push as *const (), &[factor], &[]);
        }
        let site = self.site(b, None);
        let pointer = llvm::pointer(cx, 0);
        let start = self.call(b, session::allocate as *const (), &[site], &[pointer]).result_at(b, 0);
        // A view reads only the pointers and the offset of its source.
        let list = llvm::array(cx, 1, Type::I64);
        let empty = llvm::ZeroOp::emit(b, llvm::structure(cx, &[pointer, pointer, Type::I64, list, list]));
        let descriptor = (0..2).fold(empty, |all, field| llvm::InsertValueOp::emit(b, all, start, &[field]));
        let bytes = cast(b, descriptor, Type::memref(cx, &[DYNAMIC], Type::I8, None, None));
        let zero = ConstantOp::index(b, 0);
        let view =
            memref::ViewOp::emit(b, Type::memref(cx, parts.shape, parts.element, None, None), bytes, zero, &sizes);
        Ok(if parts.memory_space.is_none() { view } else { memref::MemorySpaceCastOp::emit(b, ty, view) })
    }
}

/// `ty` without what only the `gpu` dialect knows.
fn host_type(cx: &Context, ty: Type) -> Type {
    let is_global = || ty.memory_space(cx) == Some(gpu::AddressSpace::Global.attr(cx));
    match ty.kind(cx) {
        TypeKind::MemRef(memref) if is_global() => {
            Type::new(cx, TypeKind::MemRef(MemRefType { memory_space: None, ..memref }))
        }
        TypeKind::UnrankedMemRef(element, _) if is_global() => Type::new(cx, TypeKind::UnrankedMemRef(element, None)),
        TypeKind::Dialect(..) if ty == gpu::token(cx) => Type::I1,
        _ => ty,
    }
}

fn cast(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    builtin::UnrealizedConversionCastOp::build(b, &[ty], &[value]).result_at(b, 0)
}

fn to_i64(b: &mut Builder<'_>, value: Value) -> Value {
    match (value.ty(b), value.ty(b).width()) {
        (_, None) => arith::IndexCastOp::emit(b, Type::I64, value),
        (Type::I64, _) => value,
        (ty, Some(width)) if ty.is_float() => {
            let bits = arith::BitcastOp::emit(b, Type::int(width), value);
            to_i64(b, bits)
        }
        _ => arith::ExtSIOp::emit(b, Type::I64, value),
    }
}

/// Builds a nest of loops that stores the value in each element.
fn fill(op: gpu::MemsetOp, b: &mut Builder<'_>) -> Result {
    let target = op.dst(b);
    let value = op.value(b);
    let outside = b.position;
    if target.ty(b).element(b) != Some(value.ty(b)) {
        return Err(op.error(b, "needs a value of the memref's element type to run on Vulkan"));
    }
    let [zero, one] = [0, 1].map(|number| ConstantOp::index(b, number));
    let mut indices = ValueList::new();
    for dimension in 0..target.ty(b).shape(b).map_or(0, <[i64]>::len) {
        let dimension = ConstantOp::index(b, dimension as i64);
        let size = memref::DimOp::emit(b, target, dimension);
        let each = scf::ForOp::with_body(b, zero, size, one, &[]);
        indices.push(each.induction_var(b));
        b.position = Position::End(each.body_block(b));
        b.position = Position::Before(*scf::YieldOp::build(b, &[]));
    }
    memref::StoreOp::build(b, value, target, &indices);
    b.position = outside;
    Ok(())
}
