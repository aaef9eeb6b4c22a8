//! The expression tree.
//!
//! Leaves are inline and inner nodes are shared. A node caches what building on top of it asks about, so that no
//! operator walks its operands. Walks recurse through [`AffineExpr::descend`], which grows the stack for deep trees.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// An affine or semi-affine expression of dimensions and symbols. Cloning is cheap, and `==` compares structure.
#[derive(Clone, PartialEq, Eq)]
pub struct AffineExpr(Repr);

/// The top of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineExprKind<'a> {
    /// The dimension at this position.
    Dim(u32),
    /// The symbol at this position.
    Symbol(u32),
    /// A constant.
    Constant(i64),
    /// An operator with its left and right operands.
    Binary(AffineBinaryOp, &'a AffineExpr, &'a AffineExpr),
}

/// An operator. A difference is a sum whose right operand is multiplied by -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineBinaryOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`, which is never negative and needs a positive divisor.
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

/// A dimension or a symbol. Dimensions sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AffineVar {
    /// The dimension at this position.
    Dim(u32),
    /// The symbol at this position.
    Symbol(u32),
}

#[derive(Clone, PartialEq, Eq)]
enum Repr {
    Var(AffineVar),
    Constant(i64),
    Binary(Arc<Node>),
}

struct Node {
    op: AffineBinaryOp,
    lhs: AffineExpr,
    rhs: AffineExpr,
    hash: u64,
    divisor: u64,
    depth: u32,
    size: u32,
    symbolic: bool,
    pure: bool,
}

/// Trees up to this depth are walked without a look at the stack.
const SHALLOW: u32 = 16;

impl AffineExpr {
    /// The dimension at `position`.
    pub const fn dim(position: u32) -> Self {
        Self(Repr::Var(AffineVar::Dim(position)))
    }

    /// The symbol at `position`.
    pub const fn symbol(position: u32) -> Self {
        Self(Repr::Var(AffineVar::Symbol(position)))
    }

    /// A constant.
    pub const fn constant(value: i64) -> Self {
        Self(Repr::Constant(value))
    }

    /// The top of this expression.
    #[inline]
    pub fn kind(&self) -> AffineExprKind<'_> {
        match &self.0 {
            Repr::Var(AffineVar::Dim(position)) => AffineExprKind::Dim(*position),
            Repr::Var(AffineVar::Symbol(position)) => AffineExprKind::Symbol(*position),
            Repr::Constant(value) => AffineExprKind::Constant(*value),
            Repr::Binary(node) => AffineExprKind::Binary(node.op, &node.lhs, &node.rhs),
        }
    }

    /// The value, if this is a constant.
    #[inline]
    pub fn as_constant(&self) -> Option<i64> {
        if let Repr::Constant(value) = self.0 { Some(value) } else { None }
    }

    /// The variable, if this is a lone dimension or symbol.
    #[inline]
    pub fn as_var(&self) -> Option<AffineVar> {
        if let Repr::Var(var) = self.0 { Some(var) } else { None }
    }

    /// The position, if this is a lone dimension.
    pub fn as_dim(&self) -> Option<u32> {
        if let Repr::Var(AffineVar::Dim(position)) = self.0 { Some(position) } else { None }
    }

    /// The operands, if the top operator is `op`.
    pub fn as_binary(&self, op: AffineBinaryOp) -> Option<(&Self, &Self)> {
        self.node().filter(|node| node.op == op).map(|node| (&node.lhs, &node.rhs))
    }

    /// The left operand and the constant, if this is `lhs op constant`.
    pub fn as_binary_with_constant(&self, op: AffineBinaryOp) -> Option<(&Self, i64)> {
        let (lhs, rhs) = self.as_binary(op)?;
        Some((lhs, rhs.as_constant()?))
    }

    /// The number of operators on the longest path to a leaf.
    pub fn depth(&self) -> u32 {
        self.node().map_or(0, |node| node.depth)
    }

    /// The number of operators and leaves in the printed text, saturating. Composition can double it at each step.
    pub fn size(&self) -> u32 {
        self.node().map_or(1, |node| node.size)
    }

    /// Whether no dimension occurs.
    pub fn is_symbolic_or_constant(&self) -> bool {
        self.node().map_or(self.as_dim().is_none(), |node| node.symbolic)
    }

    /// Whether every product has a constant factor and every divisor is constant.
    pub fn is_pure_affine(&self) -> bool {
        self.node().is_none_or(|node| node.pure)
    }

    /// A number that divides every value of this expression. It is zero only if the value is always zero.
    pub fn largest_known_divisor(&self) -> u64 {
        match &self.0 {
            Repr::Var(_) => 1,
            Repr::Constant(value) => value.unsigned_abs(),
            Repr::Binary(node) => node.divisor,
        }
    }

    /// Whether every value is known to be a multiple of `factor`.
    pub fn is_multiple_of(&self, factor: i64) -> bool {
        self.largest_known_divisor().is_multiple_of(factor.unsigned_abs())
    }

    /// Calls `visit` on every subexpression, operands before their operator.
    pub fn walk(&self, visit: &mut dyn FnMut(&Self)) {
        if let Some(node) = self.node() {
            self.descend(|| {
                node.lhs.walk(visit);
                node.rhs.walk(visit);
            });
        }
        visit(self);
    }

    /// Whether `var` occurs.
    pub fn uses(&self, var: AffineVar) -> bool {
        match self.node() {
            Some(node) => self.descend(|| node.rhs.uses(var) || node.lhs.uses(var)),
            None => self.as_var() == Some(var),
        }
    }

    /// Runs `recurse`, which visits the operands of this expression, on a stack with enough room.
    #[inline]
    pub fn descend<R>(&self, recurse: impl FnOnce() -> R) -> R {
        with_stack_for(self.depth(), recurse)
    }

    /// The node as given, without simplification.
    pub(super) fn verbatim(op: AffineBinaryOp, lhs: Self, rhs: Self) -> Self {
        let left = lhs.largest_known_divisor();
        let right = rhs.largest_known_divisor();
        let constant_rhs = rhs.as_constant().is_some();
        let (divisor, linear) = match op {
            AffineBinaryOp::Add => (gcd(left, right), true),
            AffineBinaryOp::Mul => {
                (left.checked_mul(right).unwrap_or(left.max(right)), constant_rhs || lhs.as_constant().is_some())
            }
            AffineBinaryOp::Mod => (gcd(left, right), constant_rhs),
            AffineBinaryOp::FloorDiv | AffineBinaryOp::CeilDiv => {
                let exact = constant_rhs && right != 0 && left.is_multiple_of(right);
                (if exact { left / right } else { 1 }, constant_rhs)
            }
        };
        Self(Repr::Binary(Arc::new(Node {
            op,
            hash: mix(mix(op as u64 + 4, lhs.fingerprint()), rhs.fingerprint()),
            divisor,
            depth: lhs.depth().max(rhs.depth()).saturating_add(1),
            size: lhs.size().saturating_add(rhs.size()).saturating_add(1),
            symbolic: lhs.is_symbolic_or_constant() && rhs.is_symbolic_or_constant(),
            pure: linear && lhs.is_pure_affine() && rhs.is_pure_affine(),
            lhs,
            rhs,
        })))
    }

    #[inline]
    fn node(&self) -> Option<&Node> {
        if let Repr::Binary(node) = &self.0 { Some(node) } else { None }
    }

    fn fingerprint(&self) -> u64 {
        match &self.0 {
            Repr::Var(AffineVar::Dim(position)) => mix(1, u64::from(*position)),
            Repr::Var(AffineVar::Symbol(position)) => mix(2, u64::from(*position)),
            Repr::Constant(value) => mix(3, *value as u64),
            Repr::Binary(node) => node.hash,
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

impl From<AffineVar> for AffineExpr {
    fn from(var: AffineVar) -> Self {
        Self(Repr::Var(var))
    }
}

impl From<&AffineExpr> for AffineExpr {
    fn from(expr: &AffineExpr) -> Self {
        expr.clone()
    }
}

impl Hash for AffineExpr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
            && self.op == other.op
            && with_stack_for(self.depth, || self.rhs == other.rhs && self.lhs == other.lhs)
    }
}

impl Eq for Node {}

impl Drop for Node {
    fn drop(&mut self) {
        if self.depth > SHALLOW {
            let operands = [&mut self.lhs, &mut self.rhs].map(|operand| std::mem::replace(operand, 0.into()));
            with_stack_for(self.depth, || drop(operands));
        }
    }
}

#[inline]
fn with_stack_for<R>(depth: u32, recurse: impl FnOnce() -> R) -> R {
    if depth <= SHALLOW { recurse() } else { stacker::maybe_grow(128 << 10, 2 << 20, recurse) }
}

fn mix(state: u64, value: u64) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    (state.wrapping_mul(ODD).rotate_left(29) ^ value).wrapping_mul(ODD).rotate_left(32)
}

pub(super) fn gcd(mut left: u64, mut right: u64) -> u64 {
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left
}
