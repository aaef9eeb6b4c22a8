//! `--bufferization-lower-deallocations` and `--convert-bufferization-to-memref`.

use tessir_core_dialects::arith::{self, AndIOp, CmpIOp, CmpIPredicate, ConstantOp, MulIOp, OrIOp, XOrIOp};
use tessir_core_dialects::memref::{self, AllocOp, AllocaOp, CopyOp, DimOp, ExtractAlignedPointerAsIndexOp, StoreOp};
use tessir_core_dialects::{func, scf};
use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_tensor_dialects::bufferization::{self, CloneOp, DeallocOp, copy_buffer};

use super::lower_helper::{add_helper, call_helper, helper_name};

/// `--bufferization-lower-deallocations`.
pub static BUFFERIZATION_LOWER_DEALLOCATIONS: PassDef =
    PassDef::new("bufferization-lower-deallocations", "Lower bufferization.dealloc to memref.dealloc", |pass| {
        lower_deallocations(pass, 1, |_| Ok(()))
    })
    .builds(BUILT);

/// `--convert-bufferization-to-memref`.
pub static CONVERT_BUFFERIZATION_TO_MEMREF: PassDef =
    PassDef::new("convert-bufferization-to-memref", "Lower bufferization.clone and .dealloc to memref ops", |pass| {
        lower_deallocations(pass, 1, lower_clones)
    })
    .builds(BUILT);

static BUILT: &[&DialectDef] = &[&arith::DIALECT, &func::DIALECT, &memref::DIALECT, &scf::DIALECT];

/// Runs `first` on each body and lowers its deallocations. An op that frees more than `most_inline` memrefs calls a
/// function that compares their pointers, if the pass holds a module to put that in.
pub(super) fn lower_deallocations(
    pass: &mut PassContext<'_>,
    most_inline: usize,
    first: impl Fn(&mut BodyContext<'_>) -> Result + Sync,
) -> Result {
    let can_call = pass.op.has(pass.ir, Traits::SYMBOL_TABLE);
    let lower = |pass: &mut BodyContext<'_>, inner: Vec<Option<Ident>>| {
        first(pass)?;
        let mut helper = inner.into_iter().flatten().next();
        for op in pass.ir.walk().filter_map(|op| op.cast(pass.ir)).collect::<Vec<DeallocOp>>() {
            let is_large = can_call && op.memrefs(pass.ir).len() > most_inline;
            let callee = is_large.then(|| *helper.get_or_insert_with(|| helper_name(&pass.scope(), *op)));
            let b = &mut Builder::before(pass.cx(), pass.ir, *op);
            let results = match callee {
                Some(callee) => call_helper(b, op, callee),
                None => compare_inline(b, op),
            };
            b.replace_op(*op, &results);
        }
        let owner = pass.owner();
        if let Some(name) = helper.take_if(|_| owner.op.has(owner.ir, Traits::SYMBOL_TABLE)) {
            add_helper(pass.cx(), pass.ir, name);
        }
        Ok(helper)
    };
    pass.fold_bodies(lower).map(drop)
}

/// Frees `memref` if `condition` holds.
pub(super) fn free_if(b: &mut Builder<'_>, memref: Value, condition: Value) {
    match condition.constant(b).and_then(Attr::as_bool) {
        Some(false) => {}
        Some(true) => _ = memref::DeallocOp::build(b, memref),
        None => _ = scf::IfOp::with_then(b, condition, |b| _ = memref::DeallocOp::build(b, memref)),
    }
}

/// Frees what `op` does, with a comparison for each pair of pointers. Returns its results.
fn compare_inline(b: &mut Builder<'_>, op: DeallocOp) -> ValueList {
    let freed: Vec<(Value, Value)> = op.freed(b).collect();
    let retained = op.retained(b).to_list();
    if let ([(memref, condition)], []) = (&freed[..], &retained[..]) {
        free_if(b, *memref, *condition);
        return ValueList::new();
    }
    let pointers: ValueList = freed.iter().map(|entry| ExtractAlignedPointerAsIndexOp::emit(b, entry.0)).collect();
    let kept: ValueList = retained.iter().map(|&memref| ExtractAlignedPointerAsIndexOp::emit(b, memref)).collect();
    let yes = ConstantOp::int(b, Type::I1, 1);
    let mut owned: Vec<Option<Value>> = vec![None; kept.len()];
    for (index, (&(memref, condition), &pointer)) in freed.iter().zip(&pointers).enumerate() {
        let mut frees = condition;
        for (flag, &other) in owned.iter_mut().zip(&kept) {
            let differs = CmpIOp::emit(b, pointer, other, CmpIPredicate::Ne);
            frees = AndIOp::emit(b, differs, frees);
            let is_same = XOrIOp::emit(b, differs, yes);
            let passes = AndIOp::emit(b, is_same, condition);
            *flag = Some(flag.map_or(passes, |earlier| OrIOp::emit(b, earlier, passes)));
        }
        // An earlier entry has dealt with the buffer only if its own condition holds.
        for (&(_, earlier_condition), &other) in freed[..index].iter().zip(&pointers) {
            let is_same = CmpIOp::emit(b, pointer, other, CmpIPredicate::Eq);
            let is_done = AndIOp::emit(b, is_same, earlier_condition);
            let is_first = XOrIOp::emit(b, is_done, yes);
            frees = AndIOp::emit(b, is_first, frees);
        }
        free_if(b, memref, frees);
    }
    owned.into_iter().map(|flag| flag.unwrap_or_else(|| ConstantOp::int(b, Type::I1, 0))).collect()
}

fn lower_clones(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    let is_left =
        |op: &Op| op.is_registered(ir) && op.def(ir).dialect() == &bufferization::DIALECT && !op.is::<DeallocOp>(ir);
    for op in ir.walk().filter(is_left).collect::<Vec<Op>>() {
        let Some(clone) = op.cast::<CloneOp>(ir) else {
            return Err(
                op.error(ir, "still works on a tensor, so no memref op can replace it; run --one-shot-bufferize first")
            );
        };
        let b = &mut Builder::before(cx, ir, op);
        let input = clone.input(b);
        let ty = clone.output(b).ty(b);
        let copy = if ty.as_memref(b).is_some() { copy_buffer(b, input, ty) } else { copy_unranked(b, input, ty) };
        let copy = copy.ok_or_else(|| op.error(b, format_args!("cannot allocate its copy as '{}'", ty.display(b))))?;
        b.replace_op(op, &[copy]);
    }
    Ok(())
}

/// Copies `input` to a flat buffer that is viewed with its shape, as the unranked type `ty`.
fn copy_unranked(b: &mut Builder<'_>, input: Value, ty: Type) -> Option<Value> {
    let cx = b.cx();
    let element = ty.element(cx).filter(|&element| input.ty(b).element(cx) == Some(element))?;
    if let Some(shape) = input.ty(b).shape(cx) {
        let copy = copy_buffer(b, input, Type::memref(cx, shape, element, None, ty.memory_space(cx)))?;
        return Some(memref::CastOp::emit(b, ty, copy));
    }
    let [zero, one] = [0, 1].map(|constant| ConstantOp::index(b, constant));
    let rank = memref::RankOp::emit(b, input);
    let shape = AllocaOp::emit(b, Type::memref(cx, &[DYNAMIC], Type::INDEX, None, None), &[rank], &[]);
    let counting = scf::ForOp::build(b, &[Type::INDEX], zero, rank, one, &[one]);
    counting.build_body_region(b, |b, args| {
        let size = DimOp::emit(b, input, args[0]);
        StoreOp::build(b, size, shape, &[args[0]]);
        let count = MulIOp::emit(b, args[1], size);
        scf::YieldOp::build(b, &[count]);
    });
    let count = counting.result_at(b, 0);
    let flat = AllocOp::emit(b, Type::memref(cx, &[DYNAMIC], element, None, ty.memory_space(cx)), &[count], &[]);
    let copy = memref::ReshapeOp::emit(b, ty, flat, shape);
    CopyOp::build(b, input, copy);
    Some(copy)
}
