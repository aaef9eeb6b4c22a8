//! Builds the function that applies the rewrite of one pattern.

use tessir_engine::arena::{TypeList, ValueList, Values};
use tessir_engine::*;
use tessir_transform_dialects::{pdl, pdl_interp as interp};

use super::steps::Plan;

/// Builds the handle to a type, or to an array of them.
pub(super) fn constant_types(b: &mut Builder<'_>, constant: Attr) -> Value {
    match constant.as_type() {
        Some(ty) => interp::CreateTypeOp::emit(b, ty),
        None => interp::CreateTypesOp::emit(b, constant.as_array(b.cx()).unwrap_or_default()),
    }
}

/// Builds the handle to the type of a value, or to those of a range.
pub(super) fn type_of(b: &mut Builder<'_>, values: Value) -> Value {
    let ty = if values.ty(b) == pdl::value(b) { pdl::ty(b) } else { pdl::type_range(b) };
    interp::GetValueTypeOp::emit(b, ty, values)
}

struct Rewriter<'a> {
    b: Builder<'a>,
    /// The body of the pattern.
    ir: &'a Body,
    plan: &'a Plan,
    values: HashMap<Value, Value>,
    /// The matched values that have become arguments.
    used: Vec<Value>,
}

/// Builds the function `name` for `rewrite`, an op of `ir`. Returns the matched values that it takes.
pub(super) fn build_rewriter(
    b: &mut Builder<'_>,
    name: Ident,
    ir: &Body,
    rewrite: pdl::RewriteOp,
    plan: &Plan,
) -> Result<Vec<Value>> {
    let function = interp::FuncOp::build(b, name, FunctionType { inputs: &[], results: &[] });
    let region = function.body_region(b);
    let entry = function.body_mut(b).append_block(region, &[]);
    let mut rewriter =
        Rewriter { b: b.inside(*function, entry), ir, plan, values: HashMap::default(), used: Vec::new() };
    if let Some(callee) = rewrite.callee(ir) {
        let arguments = rewriter.map_all(rewrite.operands(ir))?;
        interp::ApplyRewriteOp::build(&mut rewriter.b, &[], &arguments, callee);
    }
    rewrite.body_region(ir).ops(ir).try_for_each(|op| rewriter.translate(op))?;
    interp::FinalizeOp::build(&mut rewriter.b);
    let used = rewriter.used;
    let inputs: TypeList = used.iter().map(|value| value.ty(ir)).collect();
    function.set_function_type(b, FunctionType { inputs: &inputs, results: &[] });
    Ok(used)
}

impl Rewriter<'_> {
    /// What stands for `value`, unless that is a type which nothing has given yet.
    fn try_map(&mut self, value: Value) -> Option<Value> {
        if let Some(&known) = self.values.get(&value) {
            return Some(known);
        }
        let ir = self.ir;
        let op = value.defining_op(ir)?;
        let constant = op.props(ir).first().copied().flatten();
        let mapped = match constant {
            Some(constant) if op.is::<pdl::AttributeOp>(ir) => interp::CreateAttributeOp::emit(&mut self.b, constant),
            Some(constant) if op.is::<pdl::TypeOp>(ir) || op.is::<pdl::TypesOp>(ir) => {
                constant_types(&mut self.b, constant)
            }
            _ => {
                self.plan.bound.get(&value)?;
                self.used.push(value);
                let entry = self.b.position.block(&self.b);
                self.b.add_arg(entry, value.ty(ir), value.location(ir))
            }
        };
        self.values.insert(value, mapped);
        Some(mapped)
    }

    fn map(&mut self, value: Value) -> Result<Value> {
        let message = "this is used before anything says what it is; give it a value, or match it";
        self.try_map(value).ok_or_else(|| Diagnostic::error(value.location(self.ir), message))
    }

    fn map_all(&mut self, values: Values<'_>) -> Result<ValueList> {
        values.map(|value| self.map(value)).collect()
    }

    fn all_results(&mut self, op: Value) -> Value {
        let ty = pdl::value_range(&self.b);
        interp::GetResultsOp::emit(&mut self.b, ty, op)
    }

    fn translate(&mut self, op: Op) -> Result {
        let ir = self.ir;
        self.b.location = op.location(ir);
        if let Some(op) = op.cast::<pdl::OperationOp>(ir) {
            return self.create(op);
        }
        if op.is::<pdl::TypeOp>(ir) || op.is::<pdl::TypesOp>(ir) || op.is::<pdl::AttributeOp>(ir) {
            self.try_map(op.result_at(ir, 0));
            return Ok(());
        }
        let operands = self.map_all(op.operands(ir))?;
        let types = op.results(ir).type_list();
        let built = if let Some(replace) = op.cast::<pdl::ReplaceOp>(ir) {
            let by_op = replace.new_op(ir).map(|_| [self.all_results(operands[1])]);
            *interp::ReplaceOp::build(&mut self.b, operands[0], by_op.as_ref().map_or(&operands[1..], |all| all))
        } else if let Some(call) = op.cast::<pdl::ApplyNativeRewriteOp>(ir) {
            *interp::ApplyRewriteOp::build(&mut self.b, &types, &operands, call.callee(ir))
        } else if let Some(result) = op.cast::<pdl::ResultOp>(ir) {
            *interp::GetResultOp::build(&mut self.b, operands[0], result.index(ir))
        } else if op.is::<pdl::ResultsOp>(ir) {
            let get = *interp::GetResultsOp::build(&mut self.b, types[0], operands[0]);
            self.b.set_prop(get, interp::GetResultsOp::INDEX, op.prop(ir, pdl::ResultsOp::INDEX));
            get
        } else if op.is::<pdl::RangeOp>(ir) {
            *interp::CreateRangeOp::build(&mut self.b, types[0], &operands)
        } else if op.is::<pdl::EraseOp>(ir) {
            *interp::EraseOp::build(&mut self.b, operands[0])
        } else {
            return Err(op.error(ir, "cannot be part of a rewrite"));
        };
        self.values.extend(op.results(ir).zip(built.results(&self.b)));
        Ok(())
    }

    /// The types of the results of `op`: those that it lists, or else those of the op that it replaces. `None` if they
    /// must be inferred.
    fn result_types(&mut self, op: pdl::OperationOp) -> Option<ValueList> {
        let ir = self.ir;
        let listed: Option<ValueList> = op.type_values(ir).map(|ty| self.try_map(ty)).collect();
        if let Some(listed) = listed.filter(|listed| !listed.is_empty()) {
            return Some(listed);
        }
        let mut replacements = op.result(ir).users(ir).filter_map(|user| user.cast::<pdl::ReplaceOp>(ir));
        let replaced = replacements.find(|replace| replace.new_op(ir) == Some(op.result(ir))).map(|it| it.target(ir));
        if let Some(replaced) = replaced.and_then(|replaced| self.try_map(replaced)) {
            let results = self.all_results(replaced);
            return Some([type_of(&mut self.b, results)].into_iter().collect());
        }
        let def = op.op_name(ir).and_then(|name| ir.view().op(name.bytes(ir)));
        let has_results = !op.type_values(ir).is_empty() || def.is_some_and(|def| def.result_count() > Some(0));
        (!has_results).then(ValueList::new)
    }

    fn create(&mut self, op: pdl::OperationOp) -> Result {
        let ir = self.ir;
        let operands = self.map_all(op.operand_values(ir))?;
        let attributes = self.map_all(op.attribute_values(ir))?;
        let types = self.result_types(op);
        let name = op.op_name(ir).expect("an op that is built has a name");
        let listed = types.as_deref().unwrap_or_default();
        let names = op.attribute_value_names(ir);
        let create = interp::CreateOperationOp::build(&mut self.b, &operands, &attributes, listed, name, names);
        self.b.set_prop(
            *create,
            interp::CreateOperationOp::INFERRED_RESULT_TYPES,
            types.is_none().then_some(Attr::UNIT),
        );
        let built = create.result(&self.b);
        self.values.insert(op.result(ir), built);

        // The types that were unknown are those that the new op has.
        let is_all = op.type_values(ir).len() == 1;
        let mut is_grouped = false;
        for (position, ty) in op.type_values(ir).enumerate() {
            let is_range = ty.ty(ir) == pdl::type_range(ir);
            is_grouped |= is_range;
            if self.try_map(ty).is_some() {
                continue;
            }
            let b = &mut self.b;
            let handle = if is_range { pdl::value_range(ir) } else { pdl::value(ir) };
            let results = if is_grouped {
                let get = interp::GetResultsOp::build(b, handle, built);
                b.set_prop(*get, interp::GetResultsOp::INDEX, (!is_all).then(|| pdl::Count::make(ir, position)));
                get.result(b)
            } else {
                interp::GetResultOp::emit(b, built, position)
            };
            self.values.insert(ty, type_of(b, results));
        }
        Ok(())
    }
}
