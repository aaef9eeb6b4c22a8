//! Replacing elementwise ops by calls of functions on scalars, which go into the nearest symbol table.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::func::{CallOp, FuncOp};
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::interned::element_count;
use tessir_engine::{
    Attr, Block, Body, Builder, FunctionType, HashMap, HashSet, Ident, Location, Op, OpDef, PassContext, Result,
    Traits, Type, Value,
};
use tessir_vector_dialects::vector::{ExtractOp, InsertOp};

/// The most elements that a vector is taken apart into.
const MOST_ELEMENTS: i64 = 1 << 20;

/// A function that computes an op on scalars.
#[derive(Clone)]
pub struct Routine {
    /// Its symbol's name.
    pub name: Ident,
    /// The kind of op that it stands for.
    pub computes: &'static OpDef,
    /// The types of its arguments. The first is also that of its result.
    pub inputs: TypeList,
}

impl Routine {
    fn signature(&self) -> FunctionType<'_> {
        FunctionType { inputs: &self.inputs, results: &self.inputs[..1] }
    }

    /// Builds its declaration.
    pub fn declare(&self, b: &mut Builder<'_>) -> FuncOp {
        FuncOp::declare(b, self.name, self.signature())
    }

    /// Builds a call of it.
    pub fn call(&self, b: &mut Builder<'_>, arguments: &[Value]) -> Value {
        CallOp::build(b, &self.inputs[..1], arguments, self.name).result_at(b, 0)
    }
}

/// What a pass that replaces ops by calls decides.
pub trait Outliner: Sync {
    /// The function that can replace `op`, if it is on scalars or on each element of its vectors.
    fn routine(&self, ir: &Body, op: Op) -> Option<Routine>;
    /// Whether ops of the kind of `op` have a routine for some types, and deserve a remark for the others.
    fn covers_kind(&self, _: &Body, _: Op) -> bool {
        false
    }
    /// Builds what stands for the op on scalar operands.
    fn invoke(&self, b: &mut Builder<'_>, routine: &Routine, operands: &[Value]) -> Value;
    /// Adds the function to the block of a symbol table.
    fn define(&self, b: &mut Builder<'_>, table: Block, routine: &Routine);
}

/// A function that is needed, and the first op that needs it.
type Need = (Routine, Location);

/// Replaces each op that has a routine and does not fold. Tensors and scalable vectors are left as they are.
pub fn outline(pass: &mut PassContext<'_>, outliner: &dyn Outliner) -> Result {
    let unmet = pass.fold_bodies(|body, inner: Vec<Vec<Need>>| {
        let cx = body.cx();
        let owner = body.owner();
        let ir = &mut *body.ir;
        let mut needs = Vec::new();
        let mut names = HashSet::default();
        let mut add = |need: Need| {
            if names.insert(need.0.name) {
                needs.push(need);
            }
        };
        let found: Vec<_> = ir.walk().filter_map(|op| Some((op, outliner.routine(ir, op)?))).collect();
        let is_stranded = |&op: &Op| outliner.covers_kind(ir, op) && outliner.routine(ir, op).is_none();
        let stranded = ir.walk().filter(is_stranded);
        let mut remarks: Vec<_> = stranded.map(|op| op.remark(ir, "stays: no function takes its type")).collect();
        for (op, routine) in found {
            let mut b = Builder::before(cx, ir, op);
            if let Some(values) = b.try_fold(op) {
                b.replace_op(op, &values);
            } else if let Some(value) = each_element(op, &mut b, &|b, scalars| outliner.invoke(b, &routine, scalars))? {
                b.replace_op(op, &[value]);
                add((routine, b.location));
            } else {
                remarks.push(op.remark(&b, "stays: only a number or a vector of fixed size becomes calls"));
            }
        }
        for remark in remarks {
            body.report(remark);
        }
        let ir = &mut *body.ir;
        inner.into_iter().flatten().for_each(add);
        match ir.entry().filter(|_| !needs.is_empty() && owner.op.has(owner.ir, Traits::SYMBOL_TABLE)) {
            Some(table) => {
                let mut b = Builder::new(cx, ir, tessir_engine::Position::End(table), owner.op.location(owner.ir));
                provide(&mut b, table, &needs, outliner).map(|()| Vec::new())
            }
            None => Ok(needs),
        }
    })?;
    unmet.first().map_or(Ok(()), |(routine, _)| {
        let name = routine.name.text(pass.ir);
        Err(pass.op.error(pass.ir, format_args!("has no symbol table to hold @{name}; run the pass on a module")))
    })
}

fn provide(b: &mut Builder<'_>, table: Block, needs: &[Need], outliner: &dyn Outliner) -> Result {
    let existing: HashMap<Ident, Op> = table.ops(b).filter_map(|op| Some((op.symbol_name(b)?, op))).collect();
    for (routine, user) in needs {
        let Some(&op) = existing.get(&routine.name) else {
            outliner.define(b, table, routine);
            continue;
        };
        if op.cast::<FuncOp>(b).is_none_or(|func| func.function_type(b) != routine.signature()) {
            let ty = Type::function(b, &routine.inputs, &routine.inputs[..1]);
            let name = routine.name.text(b);
            let ty = ty.display(b);
            let error =
                op.error(b, format_args!("takes the name @{name}, which is needed for a function {ty}; rename it"));
            return Err(error.with_note(*user, format!("this '{}' becomes a call of it", routine.computes.name())));
        }
    }
    Ok(())
}

/// Builds `compute` of the operands of `op`, or of each of their elements, if those can be listed.
fn each_element(
    op: Op,
    b: &mut Builder<'_>,
    compute: &dyn Fn(&mut Builder<'_>, &[Value]) -> Value,
) -> Result<Option<Value>> {
    let cx = b.cx();
    let operands = op.operands(b).to_list();
    let ty = op.result_at(b, 0).ty(b);
    if ty.is_number() {
        return Ok(Some(compute(b, &operands)));
    }
    let fixed = ty.as_vector(cx).filter(|vector| !vector.scalable.contains(&true));
    let Some((vector, zero)) = fixed.zip(Attr::zero(cx, ty)) else { return Ok(None) };
    let count = element_count(vector.shape).filter(|&count| count <= MOST_ELEMENTS).ok_or_else(|| {
        op.error(b, format_args!("would become more than {MOST_ELEMENTS} calls; split {} first", ty.display(cx)))
    })?;
    let mut result = ConstantOp::emit(b, zero);
    let mut position = vec![0; vector.shape.len()];
    for mut rest in 0..count {
        for (index, size) in position.iter_mut().zip(vector.shape).rev() {
            *index = rest % size;
            rest /= size;
        }
        let extract = |&operand: &Value| {
            let element = operand.ty(b).element_or_self(cx);
            ExtractOp::emit(b, element, operand, &[], &position)
        };
        let scalars: ValueList = operands.iter().map(extract).collect();
        let element = compute(b, &scalars);
        result = InsertOp::emit(b, element, result, &[], &position);
    }
    Ok(Some(result))
}
