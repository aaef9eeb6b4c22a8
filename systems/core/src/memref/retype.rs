//! Changing the types of memrefs across the functions of a module.
//!
//! Functions that call one another with a memref type must agree on it. So a type changes in all of a group of such
//! functions, or, if one of their ops cannot follow, in none.

use tessir_core_dialects::func::{CallOp, ConstantOp, FuncOp, ReturnOp};
use tessir_core_dialects::memref::{AllocOp, AllocaOp, DeallocOp};
use tessir_engine::*;

/// A function directly in the module, with the types that change in it.
pub struct Retyped {
    pub function: FuncOp,
    pub types: HashMap<Type, Type>,
}

/// Whether `op` only makes, frees or passes on its memrefs.
fn is_plumbing(ir: &Body, op: Op) -> bool {
    [AllocOp::DEF, AllocaOp::DEF, DeallocOp::DEF, CallOp::DEF, ReturnOp::DEF].contains(&op.def(ir))
}

/// Decides what changes. `convert` gives the new form of a type, and `follows` says which accesses can use that. Also
/// returns a remark for each op that keeps a type as it is.
pub fn plan(
    ir: &Body,
    mut convert: impl FnMut(Type) -> Option<Type>,
    follows: impl Fn(&Body, Op) -> bool,
) -> (Vec<Retyped>, Vec<Diagnostic>) {
    let functions: Vec<FuncOp> = ir.walk().filter_map(|op| op.cast(ir)).collect();
    let places: HashMap<Ident, usize> = functions.iter().zip(0..).map(|(op, place)| (op.sym_name(ir), place)).collect();
    let mut converted = HashMap::default();
    let mut changes = |ty: Type| converted.entry(ty).or_insert_with(|| convert(ty)).is_some();
    // A node is a type in a function.
    let mut nodes: Vec<(usize, Type)> = Vec::new();
    let mut links = HashMap::<(usize, Type), Vec<usize>>::default();
    let mut stuck = Vec::new();
    let mut remarks = Vec::new();
    let mut seen = HashSet::default();
    let mut stick = |place: usize, ty: Type, body: &Body, op: Op| {
        if seen.insert((place, ty)) {
            stuck.push((place, ty));
            remarks.push(op.remark(body, format_args!("needs {}, so that type stays as it is", ty.display(body))));
        }
    };
    for (place, &function) in functions.iter().enumerate() {
        let body = function.body(ir);
        for ty in signature_types(ir, function).filter(|&ty| changes(ty)) {
            nodes.push((place, ty));
            if body.entry().is_none() {
                stick(place, ty, ir, *function);
            }
        }
        body.walk_nested(&mut |inner, op| {
            if let Some(&other) = op.cast::<ConstantOp>(inner).and_then(|op| places.get(&op.value(inner))) {
                signature_types(ir, functions[other])
                    .filter(|&ty| changes(ty))
                    .for_each(|ty| stick(other, ty, inner, op));
            }
            let callee = op.cast::<CallOp>(inner).map(|call| places.get(&call.callee(inner)));
            let can_follow =
                std::ptr::eq(inner, body) && callee != Some(None) && (is_plumbing(inner, op) || follows(inner, op));
            let arguments =
                op.local_regions(inner).flat_map(|region| region.blocks(inner)).flat_map(|block| block.args(inner));
            for ty in op.operands(inner).chain(op.results(inner)).chain(arguments).map(|value| value.ty(inner)) {
                if !changes(ty) {
                    continue;
                }
                nodes.push((place, ty));
                if let Some(Some(&callee)) = callee {
                    links.entry((place, ty)).or_default().push(callee);
                    links.entry((callee, ty)).or_default().push(place);
                }
                if !can_follow {
                    stick(place, ty, inner, op);
                }
            }
        });
    }
    while let Some((place, ty)) = stuck.pop() {
        let linked = links.remove(&(place, ty)).unwrap_or_default();
        stuck.extend(linked.into_iter().map(|other| (other, ty)).filter(|&node| seen.insert(node)));
    }
    let mut all: Vec<Retyped> =
        functions.iter().map(|&function| Retyped { function, types: HashMap::default() }).collect();
    for (place, ty) in nodes.into_iter().filter(|node| !seen.contains(node)) {
        all[place].types.extend(converted[&ty].map(|new| (ty, new)));
    }
    (all, remarks)
}

fn signature_types(ir: &Body, function: FuncOp) -> impl Iterator<Item = Type> {
    let FunctionType { inputs, results } = function.function_type(ir);
    inputs.iter().chain(results).copied()
}

/// Gives the type of `function` what `convert` makes of each argument and result.
pub fn convert_signature(cx: &Context, ir: &mut Body, function: FuncOp, convert: impl Fn(Type) -> Type) {
    let FunctionType { inputs, results } = function.function_type(ir);
    let [inputs, results] = [inputs, results].map(|types| types.iter().map(|&ty| convert(ty)).collect::<Vec<_>>());
    ir.set_prop(*function, FuncOp::FUNCTION_TYPE, Some(Type::function(cx, &inputs, &results).into()));
}

impl Retyped {
    /// Changes the signature and the types of all values.
    pub fn apply(&self, cx: &Context, ir: &mut Body) {
        if self.types.is_empty() {
            return;
        }
        convert_signature(cx, ir, self.function, |ty| self.types.get(&ty).copied().unwrap_or(ty));
        let body = self.function.body_mut(ir);
        let arguments = body.roots().flat_map(|region| region.blocks(body)).flat_map(|block| block.args(body));
        for value in arguments.chain(body.walk().flat_map(|op| op.results(body))).collect::<Vec<_>>() {
            if let Some(&new) = self.types.get(&value.ty(body)) {
                body.set_type(value, new);
            }
        }
    }
}
