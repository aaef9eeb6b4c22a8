//! `--convert-linalg-to-std`: each structured op becomes a call of an external function.

use std::fmt::Write;

use tessir_core_dialects::func::{self, CallOp, FuncOp};
use tessir_core_dialects::memref;
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::interned::AttrKind;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{GenericOp, LinalgOp, Named};

/// `--convert-linalg-to-std`.
pub static CONVERT_LINALG_TO_STD: PassDef =
    PassDef::new("convert-linalg-to-std", "Replace linalg ops on memrefs by calls of a library", run)
        .builds(&[&func::DIALECT, &memref::DIALECT]);

/// A function that some op calls.
struct Callee {
    name: Ident,
    inputs: TypeList,
    caller: Location,
}

fn run(pass: &mut PassContext<'_>) -> Result {
    let unmet = pass.fold_bodies(|body, inner: Vec<Vec<Callee>>| {
        let cx = body.cx();
        let owner = body.owner();
        let ir = &mut *body.ir;
        let mut callees: Vec<Callee> = inner.into_iter().flatten().collect();
        let ops: Vec<LinalgOp> = ir.walk_post_order().filter_map(|op| LinalgOp::of(ir, op)).collect();
        for op in ops {
            callees.push(replace_by_call(&mut Builder::before(cx, ir, *op), op)?);
        }
        match ir.entry().filter(|_| !callees.is_empty() && owner.op.has(owner.ir, Traits::SYMBOL_TABLE)) {
            Some(table) => declare(&mut Builder::new(cx, ir, Position::End(table), Location::UNKNOWN), table, callees),
            None => Ok(callees),
        }
    })?;
    unmet.first().map_or(Ok(()), |callee| {
        let name = callee.name.text(pass.ir);
        Err(pass.op.error(pass.ir, format_args!("has no symbol table to hold @{name}; run the pass on a module")))
    })
}

/// Declares each of `callees` once, before the last op of `table`. Returns those that are left: none.
fn declare(b: &mut Builder<'_>, table: Block, callees: Vec<Callee>) -> Result<Vec<Callee>> {
    let mut symbols: HashMap<Ident, Op> = table.ops(b).filter_map(|op| Some((op.symbol_name(b)?, op))).collect();
    b.position = table.last(b).map_or(Position::End(table), Position::Before);
    for Callee { name, inputs, caller } in callees {
        let signature = FunctionType { inputs: &inputs, results: &[] };
        b.location = caller;
        let op = *symbols.entry(name).or_insert_with(|| {
            let func = FuncOp::declare(b, name, signature);
            b.set_attr(*func, "llvm.emit_c_interface", Some(Attr::UNIT));
            *func
        });
        if op.cast::<FuncOp>(b).is_none_or(|func| func.function_type(b) != signature) {
            let ty = Type::function(b, &inputs, &[]).display(b);
            let name = name.text(b);
            let error = op.error(b, format_args!("takes the name @{name}, which is needed for a function {ty}"));
            return Err(error.with_note(caller, "this op becomes a call of it"));
        }
    }
    Ok(Vec::new())
}

fn replace_by_call(b: &mut Builder<'_>, op: LinalgOp) -> Result<Callee> {
    if op.is_on_tensors(b) {
        return Err(op.error(b, "cannot become a library call while it works on tensors; bufferize first"));
    }
    let name = library_call_name(b, op).ok_or_else(|| {
        op.error(b, "has no name in a library; make it a 'linalg.generic' with a `library_call`, or lower it to loops")
    })?;
    let cx = b.cx();
    let mut arguments: ValueList = op.operands(b).to_list();
    for argument in &mut arguments {
        let Some(buffer) = argument.ty(b).as_memref(cx) else { continue };
        if buffer.strides_and_offset(cx).is_none() {
            return Err(op.error(b, "cannot become a library call, as the layout of an operand is not strided"));
        }
        let layout = Attr::new(cx, AttrKind::Strided { strides: &vec![DYNAMIC; buffer.shape.len()], offset: DYNAMIC });
        let ty = Type::memref(cx, buffer.shape, buffer.element, Some(layout), buffer.memory_space);
        *argument = memref::CastOp::emit(b, ty, *argument);
    }
    CallOp::build(b, &[], &arguments, name);
    b.erase(*op);
    Ok(Callee { name, inputs: arguments.iter().map(|argument| argument.ty(b)).collect(), caller: b.location })
}

/// The function that computes `op`: its `library_call`, or for a named op its name and its operands' types, such as
/// `linalg_dot_viewsxf32_viewsxf32_viewf32`. An op has none if its name would not say all that it does.
pub fn library_call_name(ir: &Body, op: LinalgOp) -> Option<Ident> {
    if let Some(generic) = op.cast::<GenericOp>(ir) {
        return generic.library_call(ir);
    }
    op.interface::<Named>(ir)?.is_default(ir, *op).then_some(())?;
    let mut name = op.name(ir).replace('.', "_");
    for ty in op.operands(ir).types() {
        name.push('_');
        mangle(ir, ty, &mut name)?;
    }
    Some(Ident::new(ir, name))
}

fn mangle(cx: &Context, ty: Type, name: &mut String) -> Option<()> {
    if let Some(buffer) = ty.as_memref(cx) {
        name.push_str("view");
        for &size in buffer.shape {
            if size == DYNAMIC { name.push_str("sx") } else { write!(name, "{size}x").ok()? }
        }
        mangle(cx, buffer.element, name)?;
        return buffer.memory_space.map_or(Some(()), |space| write!(name, "as{}", space.as_i64(cx)?).ok());
    }
    if let Some(vector) = ty.as_vector(cx) {
        let sizes: Vec<String> = vector.shape.iter().map(i64::to_string).collect();
        write!(name, "vector{}", sizes.join("x")).ok()?;
        return mangle(cx, vector.element, name);
    }
    (ty.is_float() || ty.is_index() || ty.is_signless_integer()).then(|| write!(name, "{}", ty.display(cx)).ok())?
}
