//! The lowerings of the `memref` ops that read or make descriptors and leave the data alone.

use tessir_core_dialects::memref;
use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, GepIndex, ICmpPredicate};

use super::descriptor::{ALIGNED, ALLOCATED, Fields, OFFSET, RANK, RANKED, SIZES};
use super::{Lowering, Table, lowerings};

pub(super) const VIEWS: Table = lowerings! {
    memref::DimOp => dim,
    memref::RankOp => |op, c| {
        let known = op.memref(c).ty(c).shape(c).map_or(DYNAMIC, |shape| shape.len() as i64);
        let descriptor = c.adapt(op, memref::RankOp::memref);
        let rank = c.known_field(descriptor, &[RANK], known);
        c.finish_with(*op, rank)
    },
    memref::ExtractAlignedPointerAsIndexOp => |op, c| {
        let pointer = c.pointer_field(op.source(c), ALIGNED)?;
        let index = c.index_type();
        let address = llvm::PtrToIntOp::emit(c, index, pointer);
        c.finish_with(*op, address)
    },
    memref::ExtractStridedMetadataOp => |op, c| {
        let ty = c.result_type(*op, 0)?;
        let source = c.adapt(op, memref::ExtractStridedMetadataOp::source);
        let fields = c.fields(source, op.sizes(c).len());
        let zero = c.index(0);
        let base = c.pack(ty, &[fields.allocated, fields.aligned, zero]);
        c.replace(*op, &std::iter::once(base).chain(fields.into_list().skip(2)).collect::<Vec<_>>());
        Some(())
    },
    memref::CastOp => cast,
    memref::MemorySpaceCastOp => memory_space_cast,
    memref::ReinterpretCastOp => reinterpret,
    memref::TransposeOp => transpose,
    memref::ViewOp => view,
    memref::ReshapeOp[splits_block] => reshape,
};

fn finish(op: Op, c: &mut Lowering<'_>, fields: &Fields) -> Option<()> {
    let ty = c.result_type(op, 0)?;
    let descriptor = c.descriptor(ty, fields);
    c.finish_with(op, descriptor)
}

fn dim(op: memref::DimOp, c: &mut Lowering<'_>) -> Option<()> {
    let ty = op.source(c).ty(c);
    let index_type = c.index_type();
    let descriptor = c.adapt(op, memref::DimOp::source);
    let index = c.adapt(op, memref::DimOp::index);
    let known = index.constant_i64(c).or(op.index(c).constant_i64(c));
    let sizes = match ty.shape(c.cx()) {
        Some(shape) => match known.and_then(|known| Some((known, *shape.get(usize::try_from(known).ok()?)?))) {
            Some((dimension, size)) => {
                let size = c.known_field(descriptor, &[SIZES, dimension], size);
                return c.finish_with(*op, size);
            }
            None => {
                let sizes = c.field(descriptor, &[SIZES]);
                let home = c.scratch_home();
                c.spill(sizes, home)
            }
        },
        None => {
            let ranked = c.field(descriptor, &[RANKED]);
            c.field_address(ty, ranked, SIZES)?
        }
    };
    let address = c.element_address(index_type, sizes, GepIndex::Value(index));
    let size = llvm::LoadOp::emit(c, index_type, address);
    c.finish_with(*op, size)
}

fn cast(op: memref::CastOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let source = c.adapt(op, memref::CastOp::source);
    let ty = c.result_type(*op, 0)?;
    let descriptor = match (op.source(c).ty(c).shape(cx), op.dest(c).ty(c).shape(cx)) {
        (Some(shape), None) => {
            let home = c.descriptor_home(*op);
            c.erase_rank(source, shape.len(), home)
        }
        (None, Some(_)) => {
            let ranked = c.field(source, &[RANKED]);
            llvm::LoadOp::emit(c, ty, ranked)
        }
        _ => source,
    };
    c.finish_with(*op, descriptor)
}

/// Room on the stack for a ranked descriptor of the unranked result of `op`, with its two pointers filled in.
fn new_ranked(op: Op, c: &mut Lowering<'_>, rank: Value, pointers: [Value; 2]) -> Option<Value> {
    let ty = op.result_at(c, 0).ty(c);
    let home = c.descriptor_home(op);
    let bytes = c.descriptor_bytes(rank);
    let ranked = c.descriptor_room(bytes, home);
    for (pointer, field) in pointers.into_iter().zip([ALLOCATED, ALIGNED]) {
        let address = c.field_address(ty, ranked, field)?;
        llvm::StoreOp::build(c, pointer, address);
    }
    Some(ranked)
}

fn pointers(c: &mut Lowering<'_>, memref: Value) -> Option<[Value; 2]> {
    Some([c.pointer_field(memref, ALLOCATED)?, c.pointer_field(memref, ALIGNED)?])
}

fn memory_space_cast(op: memref::MemorySpaceCastOp, c: &mut Lowering<'_>) -> Option<()> {
    let from = op.source(c).ty(c);
    let to = op.dest(c).ty(c);
    let source = c.adapt(op, memref::MemorySpaceCastOp::source);
    let pointer = c.options.data_pointer(c, to)?;
    if let Some(shape) = to.shape(c.cx()) {
        let fields = c.fields(source, shape.len());
        let [allocated, aligned] = [fields.allocated, fields.aligned].map(|old| c.in_space(old, pointer));
        return finish(*op, c, &Fields { allocated, aligned, ..fields });
    }
    let rank = c.field(source, &[RANK]);
    let old = c.field(source, &[RANKED]);
    let pointers = pointers(c, op.source(c))?.map(|old| c.in_space(old, pointer));
    let new = new_ranked(*op, c, rank, pointers)?;
    let old_numbers = c.field_address(from, old, OFFSET)?;
    let new_numbers = c.field_address(to, new, OFFSET)?;
    let lists = llvm::AddOp::emit(c, rank, rank);
    let one = c.index(1);
    let count = llvm::AddOp::emit(c, lists, one);
    let bytes = c.size_in_bytes(c.index_type(), GepIndex::Value(count));
    llvm::MemcpyOp::build(c, new_numbers, old_numbers, bytes, false);
    let descriptor = c.unranked(rank, new);
    c.finish_with(*op, descriptor)
}

/// The numbers of a list, with the next of `dynamic` in place of each that is not static.
fn fill(c: &mut Lowering<'_>, statics: &[i64], dynamic: &mut impl Iterator<Item = Value>) -> ValueList {
    statics
        .iter()
        .filter_map(|&number| if number == DYNAMIC { dynamic.next() } else { Some(c.index(number)) })
        .collect()
}

fn reinterpret(op: memref::ReinterpretCastOp, c: &mut Lowering<'_>) -> Option<()> {
    let lists = [op.static_offsets(c), op.static_sizes(c), op.static_strides(c)]
        .map(smallvec::SmallVec::<[i64; 4]>::from_slice);
    let [allocated, aligned] = pointers(c, op.source(c))?;
    let mut dynamic = c.operands(*op).into_iter().skip(1);
    let [offsets, sizes, strides] = lists.map(|statics| fill(c, &statics, &mut dynamic));
    finish(*op, c, &Fields { allocated, aligned, offset: offsets[0], sizes, strides })
}

fn transpose(op: memref::TransposeOp, c: &mut Lowering<'_>) -> Option<()> {
    let order: Vec<usize> =
        op.permutation(c).results().iter().map(|result| Some(result.as_dim()? as usize)).collect::<Option<_>>()?;
    let source = c.adapt(op, memref::TransposeOp::source);
    let fields = c.fields(source, order.len());
    let [sizes, strides] =
        [&fields.sizes, &fields.strides].map(|list| order.iter().map(|&dimension| list[dimension]).collect());
    finish(*op, c, &Fields { sizes, strides, ..fields })
}

/// The row-major strides for `sizes`.
fn dense_strides(c: &mut Lowering<'_>, sizes: &[Value]) -> ValueList {
    let mut strides = ValueList::from_slice(sizes);
    for dimension in (0..sizes.len()).rev() {
        strides[dimension] = match sizes.get(dimension + 1) {
            Some(&size) => llvm::MulOp::emit(c, strides[dimension + 1], size),
            None => c.index(1),
        };
    }
    strides
}

fn view(op: memref::ViewOp, c: &mut Lowering<'_>) -> Option<()> {
    let shape = op.result(c).ty(c).shape(c.cx())?;
    let [allocated, base] = pointers(c, op.source(c))?;
    let operands = c.operands(*op);
    let aligned = c.element_address(Type::I8, base, GepIndex::Value(operands[1]));
    let offset = c.index(0);
    let sizes = fill(c, shape, &mut operands[2..].iter().copied());
    let strides = dense_strides(c, &sizes);
    finish(*op, c, &Fields { allocated, aligned, offset, sizes, strides })
}

/// The size at `position` of the list `shape`, as an index.
fn load_size(c: &mut Lowering<'_>, shape: Value, position: Value) -> Option<Value> {
    let element = shape.ty(c).element(c)?;
    let address = c.address(shape, &[position], false)?;
    let element = c.ty(element)?;
    let size = llvm::LoadOp::emit(c, element, address);
    Some(c.resize(size, c.index_type(), llvm::SExtOp::DEF))
}

fn reshape(op: memref::ReshapeOp, c: &mut Lowering<'_>) -> Option<()> {
    let ty = op.result(c).ty(c);
    let list = op.shape(c);
    let [allocated, aligned] = pointers(c, op.source(c))?;
    let offset = c.index(0);
    if let Some(shape) = ty.shape(c.cx()) {
        let size = |(&size, position)| match c.index(if size == DYNAMIC { position } else { size }) {
            position if size == DYNAMIC => load_size(c, list, position),
            size => Some(size),
        };
        let sizes: ValueList = shape.iter().zip(0..).map(size).collect::<Option<_>>()?;
        let strides = dense_strides(c, &sizes);
        return finish(*op, c, &Fields { allocated, aligned, offset, sizes, strides });
    }
    // The rank is known only at run time, so a loop fills in the sizes and strides from the last dimension back.
    let index = c.index_type();
    let list_descriptor = c.value(list);
    let one = c.index(1);
    let head = op.block(c)?;
    let rank = c.field(list_descriptor, &[SIZES, 0]);
    let ranked = new_ranked(*op, c, rank, [allocated, aligned])?;
    let offset_address = c.field_address(ty, ranked, OFFSET)?;
    let sizes = c.field_address(ty, ranked, SIZES)?;
    llvm::StoreOp::build(c, offset, offset_address);
    let strides = c.element_address(index, sizes, GepIndex::Value(rank));
    let descriptor = c.unranked(rank, ranked);
    let rest = c.split_block(Position::Before(*op));
    let test = c.insert_block_before(rest, &[index, index]);
    let body = c.insert_block_before(rest, &[]);
    let left = test.arg(c, 0);
    let stride = test.arg(c, 1);
    c.position = Position::End(head);
    llvm::BrOp::build(c, &[rank, one], test);
    c.position = Position::End(test);
    let has_more = llvm::ICmpOp::emit(c, left, offset, ICmpPredicate::Sgt);
    llvm::CondBrOp::build(c, has_more, &[], &[], body, rest);
    c.position = Position::End(body);
    let dimension = llvm::SubOp::emit(c, left, one);
    let size = load_size(c, list, dimension)?;
    for (value, array) in [(size, sizes), (stride, strides)] {
        let address = c.element_address(index, array, GepIndex::Value(dimension));
        llvm::StoreOp::build(c, value, address);
    }
    let next_stride = llvm::MulOp::emit(c, stride, size);
    llvm::BrOp::build(c, &[dimension, next_stride], test);
    c.finish_with(*op, descriptor)
}
