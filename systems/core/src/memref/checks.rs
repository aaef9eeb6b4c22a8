//! The extension `memref-runtime-verification`: the checks of bounds, shapes and alignment. Those that suit tensors
//! too are public.

use tessir_core_dialects::arith::CmpIPredicate::{self, Eq, Sge, Sgt, Sle, Slt};
use tessir_core_dialects::arith::{self, AddIOp, AndIOp, CmpIOp, ConstantOp, MulIOp, RemSIOp, RemUIOp, SubIOp};
use tessir_core_dialects::memref::*;
use tessir_core_dialects::{cf, memref, mixed, scf};
use tessir_engine::interfaces::CheckMessage;
use tessir_engine::interned::AttrKind;
use tessir_engine::*;

/// The extension `memref-runtime-verification`.
pub fn runtime_verification_extension() -> Extension {
    let extension = Extension::new("memref-runtime-verification").needs(&[&memref::DIALECT]);
    extension.generates(&[&arith::DIALECT, &cf::DIALECT, &scf::DIALECT]).run(|changes| {
        changes.attach_all([LoadOp::DEF, GenericAtomicRMWOp::DEF], RuntimeChecks(access::<0>));
        changes.attach_all([StoreOp::DEF, AtomicRMWOp::DEF], RuntimeChecks(access::<1>));
        changes.attach(AssumeAlignmentOp::DEF, RuntimeChecks(alignment));
        changes.attach(CastOp::DEF, RuntimeChecks(cast));
        changes.attach(CopyOp::DEF, RuntimeChecks(copy));
        changes.attach(DimOp::DEF, RuntimeChecks(dim));
        changes.attach(ExpandShapeOp::DEF, RuntimeChecks(expand_shape));
        changes.attach(SubViewOp::DEF, RuntimeChecks(subview));
        Ok(())
    })
}

fn require(b: &mut Builder<'_>, condition: Value, message: Ident) {
    cf::AssertOp::build(b, condition, message);
}

/// Asserts that the index `found` is `expected`.
pub fn require_equal(b: &mut Builder<'_>, found: Value, expected: i64, message: Ident) {
    let expected = ConstantOp::index(b, expected);
    let holds = CmpIOp::emit(b, found, expected, Eq);
    require(b, holds, message);
}

fn compare(b: &mut Builder<'_>, lhs: Value, predicate: CmpIPredicate, rhs: Value) -> Value {
    let op = CmpIOp::build(b, lhs, rhs, predicate);
    b.folded(op)
}

fn both(b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
    let op = AndIOp::build(b, lhs, rhs);
    b.folded(op)
}

/// Whether `zero <= value < end`.
fn is_within(b: &mut Builder<'_>, zero: Value, value: Value, end: Value) -> Value {
    let above = compare(b, value, Sge, zero);
    let below = compare(b, value, Slt, end);
    both(b, above, below)
}

fn dim_op(b: &mut Builder<'_>, buffer: Value, dim: usize) -> DimOp {
    let dim = ConstantOp::index(b, dim as i64);
    DimOp::build(b, buffer, dim)
}

/// An op whose operand at `BUFFER` is followed by indices into it.
fn access<const BUFFER: usize>(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let buffer = op.operand(b, BUFFER);
    let indices = op.operands(b).slice(BUFFER + 1..).to_list();
    require_indices(b, &indices, |b, dim| *dim_op(b, buffer, dim), message);
}

/// Asserts that each index is below the size that `size` builds an op for.
pub fn require_indices(
    b: &mut Builder<'_>,
    indices: &[Value],
    size: impl Fn(&mut Builder<'_>, usize) -> Op,
    message: &CheckMessage<'_>,
) {
    if indices.is_empty() {
        return;
    }
    let zero = ConstantOp::index(b, 0);
    let mut all = None;
    for (dim, index) in indices.iter().copied().enumerate() {
        let size = size(b, dim);
        let size = b.folded(size);
        let holds = is_within(b, zero, index, size);
        all = Some(all.map_or(holds, |earlier| both(b, earlier, holds)));
    }
    if let Some(holds) = all {
        require(b, holds, message("out-of-bounds access"));
    }
}

fn alignment(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let buffer = op.operand(b, 0);
    let bytes = AssumeAlignmentOp::wrap(op).alignment(b);
    let address = ExtractAlignedPointerAsIndexOp::emit(b, buffer);
    let divisor = ConstantOp::index(b, bytes.into());
    let rest = RemUIOp::emit(b, address, divisor);
    require_equal(b, rest, 0, message(&format!("memref is not aligned to {bytes}")));
}

fn cast(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let cx = b.cx();
    let source = op.operand(b, 0);
    let Some(target) = op.result_at(b, 0).ty(b).as_memref(cx) else { return };
    let known = source.ty(b).as_memref(cx);
    let rank = target.shape.len();
    if known.is_none() {
        let found = RankOp::emit(b, source);
        require_equal(b, found, rank as i64, message("rank mismatch"));
    }
    // Only a type that claims nothing gives the strides that the buffer really has.
    let is_strided = known.is_none_or(|known| known.strides_and_offset(cx).is_some());
    let layout = target.strides_and_offset(cx).filter(|_| is_strided).map(|expected| {
        let dynamic = vec![DYNAMIC; rank];
        let layout = Attr::new(cx, AttrKind::Strided { strides: &dynamic, offset: DYNAMIC });
        let loose = Type::memref(cx, &dynamic, target.element, Some(layout), target.memory_space);
        let loose = CastOp::emit(b, loose, source);
        (expected, ExtractStridedMetadataOp::build(b, loose))
    });
    for (dim, &size) in target.shape.iter().enumerate() {
        if size != DYNAMIC && known.is_none_or(|known| known.shape[dim] == DYNAMIC) {
            let found = dim_op(b, source, dim).result(b);
            require_equal(b, found, size, message(&format!("size mismatch of dim {dim}")));
        }
    }
    let Some(((strides, offset), metadata)) = layout else { return };
    if offset != DYNAMIC {
        let found = metadata.offset(b);
        require_equal(b, found, offset, message("offset mismatch"));
    }
    for (dim, &stride) in strides.iter().enumerate().filter(|&(_, &stride)| stride != DYNAMIC) {
        let found = metadata.strides(b).at(dim);
        require_equal(b, found, stride, message(&format!("stride mismatch of dim {dim}")));
    }
}

fn copy(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let cx = b.cx();
    let buffers = [op.operand(b, 0), op.operand(b, 1)];
    let [Some(source), Some(target)] = buffers.map(|buffer| buffer.ty(b).shape(cx)) else { return };
    for dim in (0..source.len()).filter(|&dim| source[dim] == DYNAMIC || target[dim] == DYNAMIC) {
        let [from, to] = [(buffers[0], source[dim]), (buffers[1], target[dim])].map(|(buffer, size)| match size {
            DYNAMIC => dim_op(b, buffer, dim).result(b),
            _ => ConstantOp::index(b, size),
        });
        let holds = CmpIOp::emit(b, from, to, Eq);
        require(b, holds, message(&format!("size of {dim}-th source/target dim does not match")));
    }
}

fn dim(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let buffer = op.operand(b, 0);
    let index = op.operand(b, 1);
    let rank = RankOp::emit(b, buffer);
    require_dimension(b, index, rank, message);
}

/// Asserts that `index` names one of `rank` dimensions.
pub fn require_dimension(b: &mut Builder<'_>, index: Value, rank: Value, message: &CheckMessage<'_>) {
    let zero = ConstantOp::index(b, 0);
    let holds = is_within(b, zero, index, rank);
    require(b, holds, message("index is out of bounds"));
}

fn expand_shape(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let (source, Some(shape)) = (op.operand(b, 0), op.result_at(b, 0).ty(b).shape(b.cx())) else { return };
    for (dim, group) in ExpandShapeOp::wrap(op).reassociation(b).into_iter().enumerate() {
        let mut known = shape[group].iter().copied().filter(|&size| size != DYNAMIC);
        let Some(product) = known.try_fold(1, i64::checked_mul) else { continue };
        let mut rest = dim_op(b, source, dim).result(b);
        // Zero divides only itself.
        if product != 0 {
            let divisor = ConstantOp::index(b, product);
            rest = RemSIOp::emit(b, rest, divisor);
        }
        require_equal(b, rest, 0, message("static result dims in reassoc group do not divide src dim evenly"));
    }
}

/// Builds an `scf.if` that gives a truth value. `branch` learns whether it builds the first region.
fn choose(b: &mut Builder<'_>, condition: Value, branch: impl Fn(&mut Builder<'_>, bool) -> Value) -> Value {
    scf::IfOp::with_branches(b, &[Type::I1], condition, |b| [branch(b, true)], |b| [branch(b, false)]).result_at(b, 0)
}

fn subview(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let source = op.operand(b, 0);
    let slice = SubViewOp::wrap(op).slice(b);
    let mut metadata = None;
    let extent = |b: &mut Builder<'_>, dim| {
        metadata.get_or_insert_with(|| ExtractStridedMetadataOp::build(b, source)).sizes(b).at(dim)
    };
    require_slice(b, "subview", &slice, extent, message);
}

/// Asserts that `slice`, which messages call `noun`, stays within the sizes that `extent` builds.
pub fn require_slice(
    b: &mut Builder<'_>,
    noun: &str,
    slice: &Slice,
    mut extent: impl FnMut(&mut Builder<'_>, usize) -> Value,
    message: &CheckMessage<'_>,
) {
    let zero = ConstantOp::index(b, 0);
    let one = ConstantOp::index(b, 1);
    for dim in 0..slice.sizes.len() {
        let extent = extent(b, dim);
        let [offset, size, stride] = slice.lists().map(|list| mixed::to_value(b, list[dim]));
        // An empty view may start at the very end.
        let is_empty = CmpIOp::emit(b, size, zero, Eq);
        let starts_inside = choose(b, is_empty, |b, is_empty| {
            if !is_empty {
                return is_within(b, zero, offset, extent);
            }
            let above = CmpIOp::emit(b, offset, zero, Sge);
            let below = CmpIOp::emit(b, offset, extent, Sle);
            AndIOp::emit(b, above, below)
        });
        require(b, starts_inside, message(&format!("offset {dim} is out-of-bounds")));
        let has_elements = CmpIOp::emit(b, size, zero, Sgt);
        let ends_inside = choose(b, has_elements, |b, has_elements| {
            if !has_elements {
                return ConstantOp::int(b, Type::I1, 1);
            }
            let steps = SubIOp::emit(b, size, one);
            let distance = MulIOp::emit(b, steps, stride);
            let last = AddIOp::emit(b, offset, distance);
            is_within(b, zero, last, extent)
        });
        require(b, ends_inside, message(&format!("{noun} runs out-of-bounds along dimension {dim}")));
    }
}
