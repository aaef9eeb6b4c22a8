//! Indices as sums of multiples of values, to compare those that differ by a constant.

use smallvec::SmallVec;
use tessir_core_dialects::affine::ApplyOp;
use tessir_core_dialects::arith::{AddIOp, MulIOp, SubIOp};
use tessir_engine::math::{AffineBinaryOp, AffineExpr, AffineMap, AffineVar};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Body, Value};

/// How many ops one index is traced through.
const MOST_STEPS: usize = 16;

/// A constant plus multiples of distinct values.
#[derive(Clone, Default, Debug)]
pub(super) struct Linear {
    constant: i64,
    terms: SmallVec<[(Value, i64); 2]>,
}

impl Linear {
    /// The sum that `index` is.
    pub fn of(ir: &Body, index: FoldResult) -> Self {
        match index {
            FoldResult::Value(value) => Self::traced(ir, value, &mut { MOST_STEPS }),
            FoldResult::Attr(attr) => Self::constant(attr.as_i64(ir).expect("a static index is an integer")),
        }
    }

    pub fn constant(constant: i64) -> Self {
        Self { constant, terms: SmallVec::new() }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn constant_term(&self) -> i64 {
        self.constant
    }

    /// Each value with its multiple.
    pub fn terms(&self) -> &[(Value, i64)] {
        &self.terms
    }

    /// `self + factor * other`, unless that overflows.
    pub fn plus(mut self, factor: i64, other: &Self) -> Option<Self> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(value, multiple) in &other.terms {
            let multiple = multiple.checked_mul(factor)?;
            match self.terms.iter_mut().find(|term| term.0 == value) {
                Some(term) => term.1 = term.1.checked_add(multiple)?,
                None => self.terms.push((value, multiple)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        Some(self)
    }

    /// `self - other`, if that is a constant.
    pub fn distance_from(&self, other: &Self) -> Option<i64> {
        let is_parallel = self.terms.len() == other.terms.len() && self.terms.iter().all(|t| other.terms.contains(t));
        is_parallel.then(|| self.constant.checked_sub(other.constant))?
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let (factor, sum) = other.as_constant().map(|factor| (factor, self)).or(self.as_constant().zip(Some(other)))?;
        Self::default().plus(factor, sum)
    }

    fn traced(ir: &Body, value: Value, steps: &mut usize) -> Self {
        let opaque = || Self { constant: 0, terms: smallvec::smallvec![(value, 1)] };
        value.constant_i64(ir).map(Self::constant).or_else(|| Self::computed(ir, value, steps)).unwrap_or_else(opaque)
    }

    fn computed(ir: &Body, value: Value, steps: &mut usize) -> Option<Self> {
        let op = value.defining_op(ir)?;
        *steps = steps.checked_sub(1)?;
        let mut operand = |position| Self::traced(ir, op.operand(ir, position), steps);
        if let Some(apply) = op.cast::<ApplyOp>(ir) {
            Self::of_result(apply.map(ir), 0, operand)
        } else if op.is::<AddIOp>(ir) {
            operand(0).plus(1, &operand(1))
        } else if op.is::<SubIOp>(ir) {
            operand(0).plus(-1, &operand(1))
        } else if op.is::<MulIOp>(ir) {
            operand(0).times(&operand(1))
        } else {
            None
        }
    }

    /// A result of `map`, if it is small and linear. `input` gives the input at a position.
    pub fn of_result(map: &AffineMap, result: usize, mut input: impl FnMut(usize) -> Self) -> Option<Self> {
        let expr = Some(&map.results()[result]).filter(|expr| expr.size() as usize <= 4 * MOST_STEPS)?;
        Self::of_expr(expr, &mut |var| input(map.input_position(var)))
    }

    fn of_expr(expr: &AffineExpr, input: &mut dyn FnMut(AffineVar) -> Self) -> Option<Self> {
        if let Some((lhs, rhs)) = expr.as_binary(AffineBinaryOp::Add) {
            Self::of_expr(lhs, input)?.plus(1, &Self::of_expr(rhs, input)?)
        } else if let Some((lhs, rhs)) = expr.as_binary(AffineBinaryOp::Mul) {
            Self::of_expr(lhs, input)?.times(&Self::of_expr(rhs, input)?)
        } else {
            expr.as_constant().map(Self::constant).or_else(|| expr.as_var().map(input))
        }
    }
}
