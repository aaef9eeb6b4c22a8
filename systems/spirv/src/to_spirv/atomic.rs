//! The lowerings of atomic updates. One that SPIR-V has no instruction for is a loop around a compare-and-swap.

use tessir_core_dialects::arith::{AtomicRMWKind, FastMathFlags};
use tessir_core_dialects::memref;
use tessir_engine::{Block, Body, Op, OpDef, OpKind, Position, Type, Value};
use tessir_spirv_dialects::spirv::spec::{Capability, MemorySemantics, StorageClass};
use tessir_spirv_dialects::spirv::*;

use super::Lowering;
use super::access::Place;

/// The instruction that updates a whole cell of the type `ty`.
fn instruction(env: &TargetEnv, kind: AtomicRMWKind, ty: Type) -> Option<&'static OpDef> {
    use AtomicRMWKind::*;
    let adds_floats =
        |capability| env.allows_capability(capability) && env.allows_extension("SPV_EXT_shader_atomic_float_add");
    Some(match kind {
        _ if ty.width() < Some(32) && !ty.is_index() => return None,
        Assign if !ty.is_float() || env.allows_capability(Capability::Kernel) => AtomicExchangeOp::DEF,
        AddI => AtomicIAddOp::DEF,
        AndI => AtomicAndOp::DEF,
        OrI => AtomicOrOp::DEF,
        XOrI => AtomicXorOp::DEF,
        MaxS => AtomicSMaxOp::DEF,
        MaxU => AtomicUMaxOp::DEF,
        MinS => AtomicSMinOp::DEF,
        MinU => AtomicUMinOp::DEF,
        AddF if ty == Type::F32 && adds_floats(Capability::AtomicFloat32AddEXT) => ExtAtomicFAddOp::DEF,
        AddF if ty == Type::F64 && adds_floats(Capability::AtomicFloat64AddEXT) => ExtAtomicFAddOp::DEF,
        _ => return None,
    })
}

/// Whether `op` is an update that needs its memory to be whole words of bits.
pub(super) fn needs_words(env: &TargetEnv, ir: &Body, op: Op) -> bool {
    let kind = op.cast::<memref::AtomicRMWOp>(ir).map(|update| update.kind(ir));
    if kind.is_none() && !op.is::<memref::GenericAtomicRMWOp>(ir) {
        return false;
    }
    let ty = op.result_at(ir, 0).ty(ir);
    (ty.is_float() || ty.width().is_some_and(|width| width < 32))
        && kind.and_then(|kind| instruction(env, kind, ty)).is_none()
}

fn semantics(place: Place) -> MemorySemantics {
    MemorySemantics::ACQUIRE_RELEASE
        | match place.class {
            StorageClass::Workgroup => MemorySemantics::WORKGROUP_MEMORY,
            StorageClass::CrossWorkgroup | StorageClass::Generic => MemorySemantics::CROSS_WORKGROUP_MEMORY,
            _ => MemorySemantics::UNIFORM_MEMORY,
        }
}

/// Declines unless a compare-and-swap can update `memref`.
fn require_words(c: &mut Lowering<'_>, memref: Value) -> Option<()> {
    let (cell, class) = c.cells(memref)?;
    let is_own = matches!(class, StorageClass::Function | StorageClass::Private);
    let why = "it needs a compare-and-swap, and so memory that holds integers of 32 or 64 bits";
    c.require(c.is_in_function() && (is_own || cell.is_integer() && cell.width() >= Some(32)), why)
}

/// Replaces the element at `place` by what `compute` makes of it, at the end of the block that it is given. Returns the
/// element that was replaced.
fn swap(c: &mut Lowering<'_>, place: Place, compute: impl FnOnce(&mut Lowering<'_>, Block, Value) -> Value) -> Value {
    let scope = place.scope();
    let found = VariableOp::holding(c, place.cell);
    let first = if place.is_shared() {
        let zero = c.int(place.cell, 0);
        AtomicOrOp::emit(c, place.pointer, zero, scope, MemorySemantics::RELAXED)
    } else {
        LoadOp::emit(c, place.pointer)
    };
    let [header, merge] = c.open_loop(&[first]);
    let expected = header.arg(c, 0);
    let again = c.insert_block_before(merge, &[]);
    let seen = c.in_block(header, |c| {
        let old = c.unpack(place, expected);
        let new = compute(c, header, old);
        let contents = c.merge(place, expected, new);
        StoreOp::build(c, found, expected);
        let (seen, is_done) = if place.is_shared() {
            let equal = semantics(place);
            let unequal = MemorySemantics::RELAXED;
            let seen = AtomicCompareExchangeOp::emit(c, place.pointer, contents, expected, scope, equal, unequal);
            (seen, c.test::<IEqualOp>(&[seen, expected]))
        } else {
            StoreOp::build(c, place.pointer, contents);
            (expected, c.int(Type::I1, 1))
        };
        BranchConditionalOp::build(c, is_done, &[], &[], merge, again);
        seen
    });
    BranchOp::build(&mut c.at(Position::End(again)), &[seen], header);
    let cell = LoadOp::emit(c, found);
    c.unpack(place, cell)
}

pub(super) fn update(op: memref::AtomicRMWOp, c: &mut Lowering<'_>) -> Option<()> {
    let memref = op.memref(c);
    let kind = op.kind(c);
    let source = op.value(c).ty(c);
    let (cell, class) = c.cells(memref)?;
    let ty = c.ty(source)?;
    c.require(ty.is_float() == source.is_float(), "a float of 8 bits can only be moved about")?;
    let is_whole = cell == ty && !matches!(class, StorageClass::Function | StorageClass::Private);
    let direct = instruction(c.env(), kind, source).filter(|_| is_whole);
    if direct.is_none() {
        require_words(c, memref)?;
    }
    let place = c.place(memref, &op.indices(c).to_list())?;
    let value = c.adapt(op, memref::AtomicRMWOp::value);
    let old = match direct {
        Some(def) => {
            c.emit(def, cell, &[place.pointer, value], &[place.scope().attr(c), semantics(place).attr(c)].map(Some))
        }
        None => swap(c, place, |c, _, old| c.combine(kind, source, [old, value], FastMathFlags::NONE)),
    };
    c.finish_with(*op, old)
}

pub(super) fn generic_update(op: memref::GenericAtomicRMWOp, c: &mut Lowering<'_>) -> Option<()> {
    require_words(c, op.memref(c))?;
    let body = op.atomic_body(c).entry(c)?;
    let place = c.place(op.memref(c), &op.indices(c).to_list())?;
    let old = swap(c, place, |c, block, old| c.adopt(body, block, &[old])[0]);
    c.finish_with(*op, old)
}
