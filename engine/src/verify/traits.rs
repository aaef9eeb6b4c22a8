//! Checks what an op's traits and the engine's interfaces demand.

use crate::interfaces::Cast;
use crate::interned::TypeKind;
use crate::{Body, Branch, DYNAMIC, Function, Op, Result, Scope, Traits, Type};

/// Checks the op's place and, unless `has_sound_types`, its types.
#[inline]
pub(super) fn check_traits(scope: &Scope<'_>, op: Op, has_sound_types: bool) -> Result {
    let ir = scope.body();
    let def = op.def(scope);
    if def.traits.contains(Traits::TERMINATOR) && op.next(ir).is_some() {
        return Err(op.error(ir, "is a terminator, so it must be the last op of its block"));
    }
    if !def.parents.is_empty()
        && !scope.parent_header(op).is_some_and(|parent| def.parents.contains(&parent.op.def(parent.ir)))
    {
        let names: Vec<&str> = def.parents.iter().map(|parent| parent.name()).collect();
        return Err(op.error(ir, format_args!("must be directly inside '{}'", names.join("' or '"))));
    }
    if def.traits.contains(Traits::SYMBOL) {
        check_symbol(scope, op)?;
    }
    if !has_sound_types {
        check_types(ir, op)?;
    }
    if op.is_leaf(ir) { Ok(()) } else { check_control(ir, op) }
}

/// Checks what traits and interfaces demand of the op's types.
#[inline]
pub(super) fn check_types(ir: &Body, op: Op) -> Result {
    if op.def(ir).traits.intersects(Traits::ELEMENTWISE | Traits::SAME_SHAPE) {
        check_shapes(ir, op)?;
    }
    let Some(cast) = op.interface::<Cast>(ir) else { return Ok(()) };
    let from = op.operands(ir).type_list();
    let to = op.results(ir).type_list();
    if to.is_empty() || !cast.0(ir, &from, &to) {
        return Err(op.error(ir, format_args!("cannot cast {}", Type::function(ir, &from, &to).display(ir))));
    }
    Ok(())
}

fn check_control(ir: &Body, op: Op) -> Result {
    let def = op.def(ir);
    let body = op.body(ir);
    for entry in op.regions(ir).filter_map(|region| region.entry(body)) {
        if def.traits.contains(Traits::NO_REGION_ARGS) && !entry.args(body).is_empty() {
            return Err(op.error(ir, "cannot have a region with arguments"));
        }
        if let Some(terminator) = def
            .implicit_terminator
            .filter(|&terminator| entry.last(body).is_none_or(|last| last.def(body) != terminator))
        {
            return Err(op.error(ir, format_args!("needs its regions to end with '{}'", terminator.name())));
        }
    }
    if let Some(branch) = op.interface::<Branch>(ir).filter(|_| def.verify.is_none()) {
        check_branch(ir, op, branch)?;
    }
    let signature = op.interface::<Function>(ir).map(|function| (function.signature)(ir, op));
    signature.map_or(Ok(()), |signature| crate::text::ops::function::check(ir, op, signature.inputs, signature.results))
}

/// Checks what needs the op's own verifier, and its regions, to have passed.
pub(super) fn check_region_traits(scope: &Scope<'_>, op: Op) -> Result {
    let ir = scope.body();
    if let Some(branch) = op.interface::<Branch>(ir).filter(|_| op.def(ir).verify.is_some()) {
        check_branch(ir, op, branch)?;
    }
    if !op.has(ir, Traits::SYMBOL_TABLE) || op.body(ir).op_rows() < 2 {
        return Ok(());
    }
    let body = op.body(ir);
    let mut seen = crate::HashMap::with_capacity_and_hasher(
        if body.has_nested_bodies() { body.op_rows() } else { 0 },
        Default::default(),
    );
    for symbol in op.regions(ir).flat_map(|region| region.ops(body)) {
        if let Some((name, first)) = symbol.symbol_name(body).and_then(|name| Some((name, seen.insert(name, symbol)?)))
        {
            let error =
                symbol.error(body, format_args!("defines the symbol '{}' again; rename one of the two", name.text(ir)));
            return Err(error.with_note(first.location(body), "it is first defined here"));
        }
    }
    Ok(())
}

fn check_branch(ir: &Body, op: Op, branch: &Branch) -> Result {
    for (index, block) in op.successors(ir).enumerate() {
        let passed = op.operands(ir).slice((branch.operands)(ir, op, index));
        let args = block.args(ir);
        if !passed.types().eq(args.types()) {
            let passed = ir.type_list_text(&passed.type_list());
            let args = ir.type_list_text(&args.type_list());
            return Err(op.error(ir, format_args!("passes {passed} to successor #{index}, which takes {args}")));
        }
    }
    Ok(())
}

fn check_symbol(scope: &Scope<'_>, op: Op) -> Result {
    let ir = scope.body();
    if op.symbol_name(ir).is_none() {
        return Ok(());
    }
    if op
        .common_attr(ir, crate::def::Common::Visibility)
        .is_some_and(|visibility| crate::interfaces::Visibility::from_attr(ir, visibility).is_none())
    {
        return Err(op.error(ir, "needs 'sym_visibility' to be \"public\", \"private\" or \"nested\""));
    }
    match scope.parent_header(op) {
        Some(parent) if parent.op.is_registered(parent.ir) && !parent.op.has(parent.ir, Traits::SYMBOL_TABLE) => {
            Err(op.error(ir, "defines a symbol, so it must be directly inside a symbol table such as a module"))
        }
        _ => Ok(()),
    }
}

/// Checks that the vectors and tensors among the operands and results are of one kind and have compatible shapes.
#[inline]
fn check_shapes(ir: &Body, op: Op) -> Result {
    let operands = op.operands(ir).types();
    let results = op.results(ir).types();
    let all = operands.clone().chain(results.clone());
    if all.clone().all(Type::is_number) {
        return Ok(());
    }
    let is_mapped = |ty: &Type| ty.as_vector(ir).is_some() || ty.is_tensor(ir);
    let same_shape = op.has(ir, Traits::SAME_SHAPE);
    let shaped = all.clone().filter(|ty| if same_shape { ty.element(ir).is_some() } else { is_mapped(ty) });
    let Some(first) = shaped.clone().next() else { return Ok(()) };
    let is_complete = match same_shape {
        true => shaped.clone().count() == all.count(),
        false => operands.clone().any(|ty| is_mapped(&ty)) && results.clone().all(|ty| is_mapped(&ty)),
    };
    let kind = |ty: Type| std::mem::discriminant::<TypeKind<'_>>(&ty.kind(ir));
    let agree = |a: Type, b: Type| {
        let sizes_agree = |(a, b): (&[i64], &[i64])| {
            a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a.min(b) == DYNAMIC)
        };
        a.shape(ir).zip(b.shape(ir)).is_none_or(sizes_agree)
            && a.as_vector(ir).map(|vector| vector.scalable) == b.as_vector(ir).map(|vector| vector.scalable)
    };
    let same_kind =
        !op.has(ir, Traits::ELEMENTWISE) || shaped.clone().all(|ty| !is_mapped(&ty) || kind(ty) == kind(first));
    if is_complete && same_kind && shaped.clone().all(|a| shaped.clone().all(|b| agree(a, b))) {
        return Ok(());
    }
    let types = Type::function(ir, &operands.collect::<Vec<_>>(), &results.collect::<Vec<_>>());
    Err(op.error(ir, format_args!("needs operands and results of one shape, but has {}", types.display(ir))))
}

impl crate::Context {
    /// `(a, b)`, for a message.
    pub fn type_list_text(&self, types: &[Type]) -> String {
        format!("({})", types.iter().map(|ty| ty.display(self).to_string()).collect::<Vec<_>>().join(", "))
    }
}
