//! The function that decides for a large `bufferization.dealloc` what is freed, and its calls.
//!
//! It takes the pointers to free, those to retain, and the conditions. It writes whether to free each of the first, and
//! whether each of the second is owned.

use tessir_core_dialects::arith::{AndIOp, CmpIOp, CmpIPredicate, ConstantOp, OrIOp, XOrIOp};
use tessir_core_dialects::func::{CallOp, FuncOp, ReturnOp};
use tessir_core_dialects::memref::{self, AllocOp, CastOp, DimOp, ExtractAlignedPointerAsIndexOp, LoadOp, StoreOp};
use tessir_core_dialects::scf::{ForOp, YieldOp};
use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_tensor_dialects::bufferization::DeallocOp;

use super::lower::free_if;

const ELEMENTS: [Type; 5] = [Type::INDEX, Type::INDEX, Type::I1, Type::I1, Type::I1];

fn list_type(cx: &Context, len: i64, element: Type) -> Type {
    Type::memref(cx, &[len], element, None, None)
}

/// A name that the module around `op` has no symbol of.
pub(super) fn helper_name(scope: &Scope<'_>, op: Op) -> Ident {
    let mut name = Ident::new(scope, "dealloc_helper");
    let mut suffix = 0;
    while scope.lookup(op, Attr::symbol(name)).is_some() {
        name = Ident::new(scope, format!("dealloc_helper_{suffix}"));
        suffix += 1;
    }
    name
}

/// Frees what `op` does, as the function `callee` decides. Returns its results.
pub(super) fn call_helper(b: &mut Builder<'_>, op: DeallocOp, callee: Ident) -> ValueList {
    let cx = b.cx();
    let memrefs = op.memrefs(b).to_list();
    let retained = op.retained(b).to_list();
    let conditions = op.conditions(b).to_list();
    let lengths = [memrefs.len(), retained.len(), memrefs.len(), memrefs.len(), retained.len()];
    let allocate = |list: usize| AllocOp::emit(b, list_type(cx, lengths[list] as i64, ELEMENTS[list]), &[], &[]);
    let lists: [Value; 5] = std::array::from_fn(allocate);
    let [.., frees, owned] = lists;
    for (list, values) in lists.into_iter().zip([&memrefs, &retained, &conditions]) {
        for (position, &value) in (0..).zip(values) {
            let entry = if value.ty(b) == Type::I1 { value } else { ExtractAlignedPointerAsIndexOp::emit(b, value) };
            let position = ConstantOp::index(b, position);
            StoreOp::build(b, entry, list, &[position]);
        }
    }
    let arguments: [Value; 5] =
        std::array::from_fn(|list| CastOp::emit(b, list_type(cx, DYNAMIC, ELEMENTS[list]), lists[list]));
    CallOp::build(b, &[], &arguments, callee);
    let load = |b: &mut Builder<'_>, list, position: usize| {
        let position = ConstantOp::index(b, position as i64);
        LoadOp::emit(b, list, &[position])
    };
    for (position, memref) in memrefs.into_iter().enumerate() {
        let condition = load(b, frees, position);
        free_if(b, memref, condition);
    }
    let results = (0..retained.len()).map(|position| load(b, owned, position)).collect();
    for list in lists {
        memref::DeallocOp::build(b, list);
    }
    results
}

/// Builds a loop from 0 to `end` that carries `inits`. `step` gets the counter and those, and returns the next ones.
fn repeat<const N: usize>(
    b: &mut Builder<'_>,
    end: Value,
    inits: [Value; N],
    step: impl FnOnce(&mut Builder<'_>, Value, &[Value]) -> [Value; N],
) -> ForOp {
    let [zero, one] = [0, 1].map(|constant| ConstantOp::index(b, constant));
    let op = ForOp::build(b, &[Type::I1; N], zero, end, one, &inits);
    op.build_body_region(b, |b, args| {
        let next = step(b, args[0], &args[1..]);
        YieldOp::build(b, &next);
    });
    op
}

/// `all && !hit`.
fn unless(b: &mut Builder<'_>, all: Value, hit: Value) -> Value {
    let yes = ConstantOp::int(b, Type::I1, 1);
    let missed = XOrIOp::emit(b, hit, yes);
    AndIOp::emit(b, all, missed)
}

/// Adds the function to the end of the module `ir`.
pub(super) fn add_helper(cx: &Context, ir: &mut Body, name: Ident) {
    let top = ir.entry().expect("a module that holds a call has a block");
    let position =
        top.last(ir).filter(|last| last.has(ir, Traits::TERMINATOR)).map_or(Position::End(top), Position::Before);
    let b = &mut Builder::new(cx, ir, position, Location::UNKNOWN);
    let inputs = ELEMENTS.map(|element| list_type(cx, DYNAMIC, element));
    let function = FuncOp::declare(b, name, FunctionType { inputs: &inputs, results: &[] });
    let entry = function.add_entry_block(b);
    let b = &mut b.inside(*function, entry);
    let [pointers, kept, conditions, frees, owned] = std::array::from_fn(|position| entry.arg(b, position));
    let first = ConstantOp::index(b, 0);
    let [count, kept_count] = [pointers, kept].map(|list| DimOp::emit(b, list, first));
    repeat(b, kept_count, [], |b, other, _| {
        let no = ConstantOp::int(b, Type::I1, 0);
        StoreOp::build(b, no, owned, &[other]);
        []
    });
    repeat(b, count, [], |b, index, _| {
        let [pointer, condition] = [pointers, conditions].map(|list| LoadOp::emit(b, list, &[index]));
        let is_at = |b: &mut Builder<'_>, list, other| {
            let other = LoadOp::emit(b, list, &[other]);
            CmpIOp::emit(b, other, pointer, CmpIPredicate::Eq)
        };
        let unretained = repeat(b, kept_count, [condition], |b, other, so_far| {
            let is_same = is_at(b, kept, other);
            let passes = AndIOp::emit(b, is_same, condition);
            let earlier = LoadOp::emit(b, owned, &[other]);
            let flag = OrIOp::emit(b, earlier, passes);
            StoreOp::build(b, flag, owned, &[other]);
            [unless(b, so_far[0], is_same)]
        });
        let unretained = unretained.result_at(b, 0);
        let first = repeat(b, index, [unretained], |b, other, so_far| {
            let is_same = is_at(b, pointers, other);
            let earlier_condition = LoadOp::emit(b, conditions, &[other]);
            let is_done = AndIOp::emit(b, is_same, earlier_condition);
            [unless(b, so_far[0], is_done)]
        });
        let first = first.result_at(b, 0);
        StoreOp::build(b, first, frees, &[index]);
        []
    });
    ReturnOp::build(b, &[]);
}
