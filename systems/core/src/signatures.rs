//! Changing the order of a function's arguments and results, at its calls too.

use tessir_core_dialects::func::{CallOp, FuncOp, ReturnOp};
use tessir_engine::arena::{Address, ValueList};
use tessir_engine::*;

/// The calls of `function`, which is in the symbol table `ir`.
fn calls(ir: &Body, function: FuncOp) -> Result<Vec<Address>, &'static str> {
    let name = function.sym_name(ir);
    let mut users = Vec::new();
    let mut has_other_user = false;
    for op in ir.walk().filter(|op| !op.has(ir, Traits::SYMBOL_TABLE)) {
        let mut visit = |body: &Body, op: Op| {
            let mut is_user = false;
            op.symbol_refs(body, &mut |root, _| is_user |= root == name);
            has_other_user |= is_user && !op.is::<CallOp>(body);
            users.extend(is_user.then(|| body.address(op)));
        };
        visit(ir, op);
        if op.has(ir, Traits::ISOLATED) {
            op.body(ir).walk_nested(&mut |body, op| visit(body, op));
        }
    }
    if has_other_user { Err("something other than a 'func.call' refers to it") } else { Ok(users) }
}

fn pick<T: Copy>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| items[position]).collect()
}

/// Reorders the arguments and the results of `function`, in the symbol table `ir`. Each list has, for each new
/// position, the old one.
///
/// # Errors
/// If a list is no permutation, or the function is used other than by calls.
pub fn permute(
    cx: &Context,
    ir: &mut Body,
    function: FuncOp,
    arguments: &[i32],
    results: &[i32],
) -> Result<(), &'static str> {
    let checked = |list: &[i32], count: usize| {
        let mut sorted = list.to_vec();
        sorted.sort_unstable();
        let positions = list.iter().map(|&position| position as usize).collect::<Vec<_>>();
        sorted.into_iter().eq(0..count as i32).then_some(positions).ok_or("a list does not have each position once")
    };
    let signature = function.function_type(ir);
    let arguments = checked(arguments, signature.inputs.len())?;
    let results = checked(results, signature.results.len())?;
    let mut places = vec![0; arguments.len()];
    arguments.iter().enumerate().for_each(|(new, &old)| places[old] = new);
    let calls = calls(ir, function)?;
    rearrange(cx, ir, function, &calls, &Arrangement { arguments, places, results });
    Ok(())
}

/// Merges the arguments of `function`, in the symbol table `ir`, that get the same value in its one call.
///
/// # Errors
/// Unless it has exactly one use, a call that passes some value twice.
pub fn merge_equal_arguments(cx: &Context, ir: &mut Body, function: FuncOp) -> Result<(), &'static str> {
    let [call] = calls(ir, function)?[..] else { return Err("it must be called exactly once") };
    if function.is_declaration(ir) {
        return Err("it has no body");
    }
    let (body, op) = call.get(ir).expect("the call has just been found");
    let mut arguments = Vec::new();
    let mut known = HashMap::default();
    let mut place_of = |(position, value)| {
        *known.entry(value).or_insert_with(|| {
            arguments.push(position);
            arguments.len() - 1
        })
    };
    let places: Vec<usize> = op.operands(body).enumerate().map(&mut place_of).collect();
    if arguments.len() == places.len() {
        return Err("its call passes no value twice");
    }
    let results = (0..op.results(body).len()).collect();
    rearrange(cx, ir, function, &[call], &Arrangement { arguments, places, results });
    Ok(())
}

struct Arrangement {
    /// For each new argument, the old position.
    arguments: Vec<usize>,
    /// For each old argument, the new position.
    places: Vec<usize>,
    /// For each new result, the old position.
    results: Vec<usize>,
}

fn rearrange(cx: &Context, ir: &mut Body, function: FuncOp, calls: &[Address], new: &Arrangement) {
    let old = function.function_type(ir);
    let inputs = pick(old.inputs, &new.arguments);
    let results = pick(old.results, &new.results);
    function.set_function_type(ir, FunctionType { inputs: &inputs, results: &results });
    let reorder = |list: Option<Attr>, positions: &[usize]| {
        let dicts = list?.as_array(cx).filter(|dicts| positions.iter().all(|&position| position < dicts.len()))?;
        Some(Attr::array(cx, &pick(dicts, positions)))
    };
    ir.set_prop(*function, FuncOp::ARG_ATTRS, reorder(function.prop(ir, FuncOp::ARG_ATTRS), &new.arguments));
    ir.set_prop(*function, FuncOp::RES_ATTRS, reorder(function.prop(ir, FuncOp::RES_ATTRS), &new.results));

    let body = function.body_mut(ir);
    if let Some(entry) = body.entry() {
        let old = entry.args(body).to_list();
        let add = |value: Value| body.add_arg(entry, value.ty(body), value.location(body));
        let added: ValueList = pick(&old, &new.arguments).into_iter().map(add).collect();
        old.iter().zip(&new.places).for_each(|(&value, &place)| body.replace_uses(value, added[place]));
        body.erase_args(entry, |position| position < old.len());
        for end in body.walk().filter(|op| op.is::<ReturnOp>(body)).collect::<Vec<_>>() {
            body.set_operands(end, &pick(&end.operands(body).to_list(), &new.results));
        }
    }
    let name = function.sym_name(ir);
    for call in calls {
        let (body, op) = call.get_mut(ir).expect("the call has just been found");
        let b = &mut Builder::before(cx, body, op);
        let operands = pick(&op.operands(b).to_list(), &new.arguments);
        let call = *CallOp::build(b, &results, &operands, name);
        let kept = [
            (CallOp::ARG_ATTRS, reorder(op.prop(b, CallOp::ARG_ATTRS), &new.arguments)),
            (CallOp::RES_ATTRS, reorder(op.prop(b, CallOp::RES_ATTRS), &new.results)),
            (CallOp::NO_INLINE, op.prop(b, CallOp::NO_INLINE)),
        ];
        kept.into_iter().for_each(|(slot, value)| b.set_prop(call, slot, value));
        let attrs = op.attr_dict(b);
        b.set_attr_dict(call, attrs);
        let mut values = op.results(b).to_list();
        new.results.iter().zip(call.results(b)).for_each(|(&old, value)| values[old] = value);
        b.replace_op(op, &values);
    }
}
