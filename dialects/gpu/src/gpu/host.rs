//! What the host does besides launching: waiting, and managing the device's memory.

use tessir_engine::constraint::{ANY, MEMREF};
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::Flag;
use tessir_engine::interned::TypeKind;
use tessir_engine::*;

use super::syntax::ASYNC;
use super::{Async, DIALECT, canonicalize, name_results, require, token};

const UNRANKED: TypeConstraint =
    TypeConstraint::new("an unranked memref", |cx, ty| matches!(ty.kind(cx), TypeKind::UnrankedMemRef(..)));

ops! { DIALECT = "gpu";
    shape Register(value: UNRANKED) "$value attr-dict `:` type($value)";

    /// Lets the device reach memory of the host.
    "host_register" HostRegisterOp: Register;
    /// Undoes `gpu.host_register`.
    "host_unregister" HostUnregisterOp: Register;

    /// Waits for tokens, or with `async` joins them into one.
    "wait" WaitOp(dependencies: [token()]) -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) attr-dict",
        implements = [Async], canonicalize = [canonicalize::drop_ready_tokens, canonicalize::remove_wait];

    /// Allocates memory on the device, or with `host_shared` memory that the host can reach too.
    "alloc" AllocOp(dependencies: [token()], dynamicSizes: [Type::INDEX], symbolOperands: [Type::INDEX])
        {hostShared: Flag} -> (memref: MEMREF, asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) (` ` `host_shared` $hostShared^)? ` ` `(` $dynamicSizes `)` \
         (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
        verify = verify_alloc, effects = [Allocate(memref)], names = name_results, implements = [Async],
        canonicalize = [canonicalize::forward_sizes];

    /// Frees the memory of a `gpu.alloc`.
    "dealloc" DeallocOp(dependencies: [token()], memref: MEMREF) -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $memref attr-dict `:` type($memref)",
        effects = [Free(memref)], implements = [Async];

    /// Copies between memrefs of the host or the device.
    "memcpy" MemcpyOp(dependencies: [token()], dst: MEMREF, src: MEMREF) -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $dst `,` $src `:` type($dst) `,` type($src) attr-dict",
        verify = verify_copy, effects = [Write(dst), Read(src)], fold = fold_casts, implements = [Async],
        canonicalize = [canonicalize::remove_unread_copy];

    /// Sets each element of a memref.
    "memset" MemsetOp(dependencies: [token()], dst: MEMREF, value: ANY) -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $dst `,` $value `:` type($dst) `,` type($value) attr-dict",
        verify = verify_set, effects = [Write(dst)], fold = fold_casts, implements = [Async];

    /// Chooses the device that later ops use.
    "set_default_device" SetDefaultDeviceOp(devIndex: Type::I32) "attr-dict $devIndex", effects = [Write];
}

fn fold_casts(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    tessir_core_dialects::memref::fold_casts_if(op, f, |_, _, _| true)
}

fn verify_alloc(op: AllocOp, ir: &Scope<'_>) -> Result {
    let Some(memref) = op.memref(ir).ty(ir).as_memref(ir) else { return Ok(()) };
    let needed = memref.shape.iter().filter(|&&size| size == DYNAMIC).count();
    let given = op.dynamic_sizes(ir).len();
    require(
        ir,
        *op,
        needed == given,
        format_args!("needs {needed} sizes for the dynamic dimensions, but has {given}"),
    )?;
    let strided = || {
        memref
            .strides_and_offset(ir)
            .map_or(0, |(strides, offset)| strides.iter().chain([&offset]).filter(|&&n| n == DYNAMIC).count())
    };
    let needed = memref
        .layout
        .map_or(0, |layout| layout.as_affine_map(ir).map_or_else(strided, |map| map.num_symbols() as usize));
    let given = op.symbol_operands(ir).len();
    require(ir, *op, needed == given, format_args!("needs {needed} values for the layout's symbols, but has {given}"))
}

fn verify_copy(op: MemcpyOp, ir: &Scope<'_>) -> Result {
    let from = op.src(ir).ty(ir);
    let to = op.dst(ir).ty(ir);
    let a = from.shape(ir).unwrap_or_default();
    let b = to.shape(ir).unwrap_or_default();
    let fits = a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC);
    let message =
        format_args!("cannot copy {} to {}; shapes and elements must agree", from.display(ir), to.display(ir));
    require(ir, *op, fits && from.element(ir) == to.element(ir), message)
}

fn verify_set(op: MemsetOp, ir: &Scope<'_>) -> Result {
    let memref = op.dst(ir).ty(ir);
    let value = op.value(ir).ty(ir);
    let message = format_args!("cannot fill {} with {}", memref.display(ir), value.display(ir));
    require(ir, *op, memref.element(ir) == Some(value.element_or_self(ir)), message)
}
