use proptest::prelude::*;
use tessir_math::AffineBinaryOp::*;
use tessir_math::{AffineExpr, AffineExprKind, AffineMap, AffineVar, Constraint, IntegerSet, Strides};

use crate::{assert_all_agree, printed_by_mlir, samples};

const D0: AffineExpr = AffineExpr::dim(0);
const D1: AffineExpr = AffineExpr::dim(1);
const S0: AffineExpr = AffineExpr::symbol(0);

/// An expression as it is written, and as the operators build it.
type Written = (String, AffineExpr);

fn combine(op: &str, (left, lhs): Written, (right, rhs): Written) -> Written {
    let expr = match op {
        "+" => lhs + rhs,
        "-" => lhs - rhs,
        _ => AffineExpr::binary([Mul, Mod, FloorDiv, CeilDiv].into_iter().find(|o| o.name() == op).unwrap(), lhs, rhs),
    };
    (format!("({left} {op} {right})"), expr)
}

fn expressions(semi_affine: bool) -> Vec<Written> {
    let leaf = |exprs: Vec<AffineExpr>| prop::sample::select(exprs).prop_map(|expr| (expr.to_string(), expr));
    let constants = [-4, -1, 0, 1, 2, 3, 4, 6, 8].map(AffineExpr::constant);
    let symbols = [S0, AffineExpr::symbol(1)];
    let factor = leaf([&constants[3..], if semi_affine { &symbols } else { &[] }].concat());
    let any = leaf([&constants[..], &symbols, &symbols, &[D0, D0, D0, D1, D1]].concat()).prop_recursive(
        4,
        24,
        2,
        move |inner| {
            let sum = (prop::sample::select(vec!["+", "+", "-"]), inner.clone(), inner.clone());
            let scaled =
                (prop::sample::select(vec!["*", "*", "mod", "floordiv", "ceildiv"]), inner.clone(), factor.clone());
            let remainder = (inner.clone(), inner, factor.clone()).prop_map(|(before, x, q)| {
                let multiple = combine("*", combine("floordiv", x.clone(), q.clone()), q);
                ("-", combine("+", before, x), multiple)
            });
            prop_oneof![6 => sum, 6 => scaled, 1 => remainder].prop_map(|(op, lhs, rhs)| combine(op, lhs, rhs))
        },
    );
    samples(any, 4000)
}

fn compare_with_mlir(cases: Vec<Written>, flags: &[&str], ours: impl Fn(&AffineExpr) -> AffineExpr) {
    let printed =
        printed_by_mlir(cases.iter().map(|(text, _)| format!("affine_map<(d0, d1)[s0, s1] -> ({text})>")), flags);
    let ours = |expr| format!("affine_map<{}>", AffineMap::new(2, 2, [ours(&expr)]));
    assert_all_agree(cases.into_iter().zip(printed).map(|((text, expr), theirs)| (text, ours(expr), theirs)));
}

#[test]
fn building_matches_mlir() {
    compare_with_mlir(expressions(true), &[], AffineExpr::clone);
}

#[test]
fn simplifying_matches_mlir() {
    compare_with_mlir(expressions(false), &["--affine-simplify-structures"], AffineExpr::simplify);
}

#[test]
fn simplifying_semi_affine_expressions_matches_mlir() {
    let mut cases = expressions(true);
    cases.retain(|(_, expr)| !pairs_variables_twice(&expr.simplify()));
    compare_with_mlir(cases, &["--affine-simplify-structures"], AffineExpr::simplify);
}

/// Whether two operators join the same dimension and symbol. MLIR mistakes one such term for the other.
fn pairs_variables_twice(expr: &AffineExpr) -> bool {
    let mut seen = std::collections::HashMap::new();
    let mut twice = false;
    expr.walk(&mut |part| {
        if let AffineExprKind::Binary(op @ (Mul | Mod | FloorDiv | CeilDiv), lhs, rhs) = part.kind()
            && let (Some(dim), Some(symbol)) = (lhs.as_dim(), rhs.as_var())
        {
            twice |= *seen.entry((dim, symbol)).or_insert(op) != op;
        }
    });
    twice
}

#[test]
fn terms_with_the_same_variables_stay_apart() {
    assert_eq!((D0.modulo(S0) - (D0 * S0 + 32)).simplify().to_string(), "d0 mod s0 - d0 * s0 - 32");
}

#[test]
fn simplifying_keeps_values() {
    for (text, expr) in expressions(true) {
        let map = AffineMap::new(2, 2, [expr]);
        for point in [[0, 0, 1, 1], [-7, 12, 3, 5], [29, -3, 4, 2]] {
            assert_eq!(map.simplify().fold(&point.map(Some)), map.fold(&point.map(Some)), "{text}");
        }
    }
}

#[test]
fn extreme_constants_do_not_wrap() {
    assert_eq!(CeilDiv.apply(i64::MIN, 3), Some(-3_074_457_345_618_258_602));
    assert_eq!([CeilDiv.apply(i64::MIN, -1), FloorDiv.apply(1, 0), Mod.apply(1, -1)], [None; 3]);
    assert_eq!((D0 + i64::MAX + 1).simplify().to_string(), "d0 + 9223372036854775807 + 1");
    assert_eq!((D0 + i64::MIN).to_string(), "d0 + -9223372036854775808");
    assert_eq!((D0 * i64::MIN).floor_div(-1).to_string(), "(d0 * -9223372036854775808) floordiv -1");
    assert_eq!((D0 * (1 << 62) * 4).modulo(3).to_string(), "((d0 * 4611686018427387904) * 4) mod 3");
}

#[test]
fn deep_expressions_fit_a_small_stack() {
    let work = || {
        let build = || (1..100_000).fold(D0, |sum, position| sum + AffineExpr::dim(position) * 2);
        let sum = build();
        assert_eq!(sum.depth(), 100_000);
        assert!(sum == build() && sum.simplify() == sum && sum.to_string().ends_with(" + d99999 * 2"));
        assert_eq!(sum.shift(1, 0).evaluate(&|_| Some(1)), Some(199_999));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn maps_compose_and_invert() {
    let outer = AffineMap::new(2, 1, [D0 + S0, D1 * 2]);
    let inner = AffineMap::new(1, 1, [D0 + 1, S0]);
    assert_eq!(outer.compose(&inner).unwrap().to_string(), "(d0)[s0, s1] -> (d0 + s0 + 1, s1 * 2)");
    assert_eq!(inner.compose(&outer), None);
    assert_eq!(outer.partial_fold(&[None, Some(4), None]).to_string(), "(d0, d1)[s0] -> (d0 + s0, 8)");
    let rotation = AffineMap::projection(3, [1, 2, 0]);
    assert!(rotation.is_permutation() && !rotation.is_identity());
    assert!(rotation.compose(&rotation.inverse_permutation().unwrap()).unwrap().is_identity());
}

#[test]
fn layouts_give_strides() {
    let strides = Strides { offset: None, strides: vec![None, Some(4)] };
    assert_eq!(strides.to_map().to_string(), "(d0, d1)[s0, s1] -> (d0 * s1 + s0 + d1 * 4)");
    assert_eq!(strides.to_map().strides(), Some(strides));
    let scaled = AffineMap::new(2, 0, [(D0 * 3 + D1 + 1) * 2]).strides();
    assert_eq!(scaled, Some(Strides { offset: Some(2), strides: vec![Some(6), Some(2)] }));
    assert_eq!(AffineMap::new(1, 0, [D0.modulo(4)]).strides(), None);
    assert_eq!(Strides::contiguous([Some(2), None, Some(3)].into_iter()).strides, [None, Some(3), Some(1)]);
}

#[test]
fn sets_print_and_decide() {
    let set = IntegerSet::new(
        1,
        1,
        [(D0, false), (S0 - D0, true)].map(|(expr, is_equality)| Constraint { expr, is_equality }),
    );
    assert_eq!(set.to_string(), "(d0)[s0] : (d0 >= 0, -d0 + s0 == 0)");
    assert_eq!([-1, 1].map(|dim| set.contains(&[Some(dim), None])), [Some(false), None]);
    assert_eq!(set.contains(&[Some(2), Some(2)]), Some(true));
}

#[test]
fn variables_can_be_named() {
    let mut text = String::new();
    let mut name = |out: &mut String, var| {
        out.push_str(if var == AffineVar::Dim(0) { "%i" } else { "symbol(%n)" });
        Ok(())
    };
    (D0 - S0 * 2).write_with(&mut text, &mut name).unwrap();
    assert_eq!(text, "%i - symbol(%n) * 2");
}
