//! Layout maps as strides and an offset.

use super::AffineBinaryOp::{Add, Mul};
use super::{AffineExpr, AffineExprKind, AffineMap};

/// A layout of the form `offset + d0 * strides[0] + d1 * strides[1] + ...`. `None` stands for a dynamic value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Strides {
    /// The position of the first element.
    pub offset: Option<i64>,
    /// The distance between neighbours in each dimension.
    pub strides: Vec<Option<i64>>,
}

impl Strides {
    /// The row-major layout of `shape`. A stride that depends on a dynamic size, or that overflows, is dynamic.
    pub fn contiguous(shape: impl DoubleEndedIterator<Item = Option<i64>>) -> Self {
        let mut next = Some(1i64);
        let stride_of = |size: Option<i64>| {
            let stride = next;
            next = stride.zip(size).and_then(|(stride, size)| stride.checked_mul(size));
            stride
        };
        let mut strides: Vec<_> = shape.rev().map(stride_of).collect();
        strides.reverse();
        Self { offset: Some(0), strides }
    }

    /// The layout as a map, with a symbol for each dynamic value. That of the offset comes first.
    pub fn to_map(&self) -> AffineMap {
        let mut num_symbols = 0;
        let mut value = |known: Option<i64>| {
            num_symbols += u32::from(known.is_none());
            known.map_or_else(|| AffineExpr::symbol(num_symbols - 1), AffineExpr::constant)
        };
        let offset = value(self.offset);
        let address =
            (0..).zip(&self.strides).fold(offset, |sum, (dim, &stride)| sum + AffineExpr::dim(dim) * value(stride));
        AffineMap::new(self.strides.len() as u32, num_symbols, [address])
    }
}

impl AffineMap {
    /// The strides of a layout with one result that is linear in the dimensions, and `None` for any other map.
    ///
    /// The identity layout depends on the shape: see [`Strides::contiguous`].
    pub fn strides(&self) -> Option<Strides> {
        let [address] = self.results() else { return None };
        let mut offset = AffineExpr::constant(0);
        let mut strides = vec![offset.clone(); self.num_dims() as usize];
        let address = address.simplify();
        let mut pending = vec![(&address, AffineExpr::constant(1))];
        while let Some((expr, factor)) = pending.pop() {
            match expr.kind() {
                AffineExprKind::Dim(position) => {
                    let stride = strides.get_mut(position as usize)?;
                    *stride = &*stride + factor;
                }
                AffineExprKind::Symbol(_) | AffineExprKind::Constant(_) => offset = offset + expr * factor,
                AffineExprKind::Binary(Add, lhs, rhs) => pending.extend([(rhs, factor.clone()), (lhs, factor)]),
                AffineExprKind::Binary(Mul, lhs, rhs) if rhs.is_symbolic_or_constant() => {
                    pending.push((lhs, factor * rhs))
                }
                AffineExprKind::Binary(..) => return None,
            }
        }
        let known = |expr: &AffineExpr| expr.simplify().as_constant();
        Some(Strides { offset: known(&offset), strides: strides.iter().map(known).collect() })
    }
}
