//! Moving an op into a function of its own.

use tessir_core_dialects::func::{CallOp, FuncOp, ReturnOp};
use tessir_core_dialects::scf::{ExecuteRegionOp, YieldOp};
use tessir_core_dialects::{arith, memref};
use tessir_engine::arena::Fragment;
use tessir_engine::*;

/// An op that has left its body, and waits for [`Outlined::define`] to put it in a function.
pub struct Outlined {
    /// The call that takes its place, in an `scf.execute_region`.
    pub call: CallOp,
    contents: Fragment,
    inputs: Vec<Type>,
    results: Vec<Type>,
    name: Ident,
}

/// Replaces `op` by a call of the function `name`, which gets the values that it uses from outside.
///
/// # Errors
/// If `op` ends its block, defines a symbol, or allocates stack memory that would not outlive the function.
pub fn outline(cx: &Context, ir: &mut Body, op: Op, name: Ident) -> Result<Outlined, &'static str> {
    if op.block(ir).and_then(|block| block.terminator(ir)) == Some(op) || op.symbol_name(ir).is_some() {
        return Err("it ends a block, or defines a symbol");
    }
    let gives_memory = op.results(ir).types().any(|ty| ty.is_memref(ir));
    if gives_memory && op.walk(ir).any(|inner| inner.is::<memref::AllocaOp>(ir)) {
        return Err("its results may be stack memory, which would not outlive the new function");
    }
    let inner: HashSet<Region> = op.walk(ir).flat_map(|inner| inner.local_regions(ir)).collect();
    let mut seen = HashSet::default();
    let held = op.local_regions(ir).flat_map(|region| region.walk_post_order(ir));
    let captured: Vec<Value> = (held.chain([op]).flat_map(|user| user.operands(ir)))
        .filter(|&value| value.parent_region(ir).is_some_and(|home| !inner.contains(&home)) && seen.insert(value))
        .collect();
    let inputs: Vec<Type> = captured.iter().map(|value| value.ty(ir)).collect();
    let results: Vec<Type> = op.results(ir).types().collect();

    let b = &mut Builder::before(cx, ir, op);
    let wrapper = ExecuteRegionOp::build(b, &results);
    let call = wrapper.build_body_region(b, |b, _| {
        let call = CallOp::build(b, &results, &captured, name);
        YieldOp::build(b, &call.results(b).to_list());
        call
    });
    let old_results = op.results(b).to_list();
    for (&old, new) in old_results.iter().zip(wrapper.results(b).to_list()) {
        b.replace_uses(old, new);
    }

    let mut contents = Fragment::new(cx);
    let mut mapping = Mapping::default();
    for &value in &captured {
        let input = contents.add_input(value.ty(b));
        // Affine ops and folds rely on seeing constant indices.
        let index = value.constant_i64(b).filter(|_| value.ty(b).is_index());
        let copy = index.map(|index| arith::ConstantOp::index(&mut contents.builder(b.location), index));
        mapping.map(value, copy.unwrap_or(input));
    }
    let end = Position::End(contents.block());
    contents.move_from(b, &[op], end, &mut mapping);
    let returned: Vec<Value> = old_results.iter().map(|&result| mapping.value(result)).collect();
    ReturnOp::build(&mut contents.builder(b.location), &returned);
    Ok(Outlined { call, contents, inputs, results, name })
}

impl Outlined {
    /// Builds the function. The builder must be in the symbol table around the call.
    pub fn define(self, b: &mut Builder<'_>) -> FuncOp {
        let function = FuncOp::build(b, self.name, FunctionType { inputs: &self.inputs, results: &self.results });
        let entry = function.add_entry_block(b);
        let body = function.body_mut(b);
        let arguments = entry.args(body).to_list();
        self.contents.insert(body, Position::End(entry), &arguments);
        function
    }
}
