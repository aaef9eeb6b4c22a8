//! Rewrites each Winograd transform as one generic op, which multiplies every tile by a matrix on both sides.
//!
//! For a tile `d` and a filter `g`, the output is `A' ((G g G') . (B' d B)) A` (Lavin and Gray, 2016). The points and
//! the scaling of the matrices are MLIR's, so that what either transforms the other can take further.

use tessir_core_dialects::arith::{AddFOp, ConstantOp, MulFOp};
use tessir_engine::math::{AffineExpr, AffineMap, Float};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::*;

use super::decompose::{float_element, written};

/// A matrix of fractions with one denominator.
struct Matrix {
    rows: &'static [&'static [i8]],
    denominator: u8,
}

/// For an axis that is not transformed.
const ONE: Matrix = Matrix { rows: &[&[1]], denominator: 1 };

#[rustfmt::skip]
fn filter_matrix(fmr: WinogradFmr) -> Matrix {
    match fmr {
        WinogradFmr::F4x3 => Matrix {
            rows: &[&[12, 0, 0], &[-4, 4, -4], &[-4, -4, -4], &[1, -2, 4], &[1, 2, 4], &[0, 0, 12]],
            denominator: 12,
        },
        WinogradFmr::F2x5 => Matrix {
            rows: &[
                &[60, 0, 0, 0, 0], &[10, -10, 10, -10, 10], &[-10, -10, -10, -10, -10],
                &[-16, 8, -4, 2, -1], &[1, 2, 4, 8, 16], &[0, 0, 0, 0, 60],
            ],
            denominator: 60,
        },
        _ => Matrix { rows: &[&[-2, 0, 0], &[1, -1, 1], &[1, 1, 1], &[0, 0, 2]], denominator: 2 },
    }
}

#[rustfmt::skip]
fn input_matrix(fmr: WinogradFmr) -> Matrix {
    match fmr {
        WinogradFmr::F4x3 => Matrix {
            rows: &[
                &[4, 0, -5, 0, 1, 0], &[0, 4, -4, -1, 1, 0], &[0, -4, -4, 1, 1, 0],
                &[0, 4, -2, -4, 2, 0], &[0, -4, -2, 4, 2, 0], &[0, 4, 0, -5, 0, 1],
            ],
            denominator: 16,
        },
        WinogradFmr::F2x5 => Matrix {
            rows: &[
                &[2, 3, -4, -3, 2, 0], &[0, 2, 1, -5, 2, 0], &[0, -2, -5, -1, 2, 0],
                &[0, 4, -2, -4, 2, 0], &[0, -2, -4, 2, 4, 0], &[0, 2, 3, -4, -3, 2],
            ],
            denominator: 16,
        },
        _ => Matrix { rows: &[&[-1, 0, 1, 0], &[0, -1, 1, 0], &[0, 1, 1, 0], &[0, -1, 0, 1]], denominator: 1 },
    }
}

fn output_matrix(fmr: WinogradFmr) -> Matrix {
    let rows: &[&[i8]] = match fmr {
        WinogradFmr::F4x3 => {
            &[&[4, 8, 8, 4, 4, 0], &[0, -8, 8, -8, 8, 0], &[0, 8, 8, 16, 16, 0], &[0, -8, 8, -32, 32, 16]]
        }
        WinogradFmr::F2x5 => &[&[8, 16, 16, 32, 16, 0], &[0, -16, 16, -16, 32, 8]],
        _ => &[&[1, 1, 1, 0], &[0, -1, 1, 1]],
    };
    Matrix { rows, denominator: 1 }
}

impl Matrix {
    fn build(&self, b: &mut Builder<'_>, element: Type) -> Value {
        let kind = element.as_float().expect("the elements are floats");
        let ty = Type::tensor(b, &[self.rows.len() as i64, self.rows[0].len() as i64], element);
        let entry = |&numerator: &i8| Float::from_f64(kind, f64::from(numerator) / f64::from(self.denominator));
        let entries = Attr::dense_floats(b, ty, self.rows.iter().copied().flatten().map(entry));
        ConstantOp::emit(b, entries)
    }
}

/// Replaces `op` if it is a Winograd transform, and says whether it was.
pub(super) fn decompose(b: &mut Builder<'_>, op: Op) -> Result<bool> {
    // The loops: two outer ones, the tile, the position in the new tile, and that in the old one.
    let [outer, channel, tile_row, tile_column, new_row, new_column, old_row, old_column] =
        [0, 1, 2, 3, 4, 5, 6, 7].map(AffineExpr::dim);
    let cx = b.cx();
    let transformed_axes = |value: Value, first: usize| {
        let shape = value.ty(b).shape(cx).unwrap_or_default();
        [shape[first] != 1, shape[first + 1] != 1]
    };
    let spread = |fmr: WinogradFmr, axes: [bool; 2], row: &AffineExpr, column: &AffineExpr| {
        let [height, width] = axes.map(|is_transformed| if is_transformed { fmr.output_size() } else { 1 });
        vec![outer.clone(), &tile_row * height + row, &tile_column * width + column, channel.clone()]
    };
    let tiled = |row: &AffineExpr, column: &AffineExpr| {
        [row, column, &tile_row, &tile_column, &outer, &channel].map(AffineExpr::clone).to_vec()
    };
    let (matrix, axes, source, target) = if let Some(filter) = op.cast::<WinogradFilterTransformOp>(b) {
        let source = [&outer, &old_row, &old_column, &channel].map(AffineExpr::clone).to_vec();
        let target = [&new_row, &new_column, &channel, &outer].map(AffineExpr::clone).to_vec();
        (filter_matrix(filter.fmr(b)), transformed_axes(filter.filter(b), 1), source, target)
    } else if let Some(input) = op.cast::<WinogradInputTransformOp>(b) {
        let axes = transformed_axes(input.output(b), 0);
        let source = spread(input.fmr(b), axes, &old_row, &old_column);
        (input_matrix(input.fmr(b)), axes, source, tiled(&new_row, &new_column))
    } else if let Some(output) = op.cast::<WinogradOutputTransformOp>(b) {
        let axes = transformed_axes(output.value(b), 0);
        let target = spread(output.fmr(b), axes, &new_row, &new_column);
        (output_matrix(output.fmr(b)), axes, tiled(&old_row, &old_column), target)
    } else {
        return Ok(false);
    };

    let element = float_element(b, op)?;
    let [left, right] = axes.map(|is_transformed| if is_transformed { &matrix } else { &ONE }.build(b, element));
    let mut init = op.operand(b, 1);
    if !op.is::<WinogradOutputTransformOp>(b) {
        let zero = ConstantOp::float(b, element, 0.0);
        let fill = FillOp::with_body(b, zero, init);
        init = written(b, fill, init);
    }
    let mut maps = [vec![new_row, old_row], source, vec![new_column, old_column], target]
        .map(|indices| AffineMap::new(8, 0, indices));
    let mut iterators = IteratorTypes::from_elem(IteratorType::Parallel, 6);
    iterators.extend([IteratorType::Reduction; 2]);
    if op.is::<WinogradFilterTransformOp>(b) {
        // A filter is one tile.
        let loops = [0, 1, 0, 0, 2, 3, 4, 5].map(AffineExpr::dim);
        maps = maps.map(|map| map.substitute(&loops, &[], 6, 0));
        iterators.drain(2..4);
    }
    let inputs = [left, op.operand(b, 0), right];
    let product = GenericOp::with_body(b, &inputs, &[init], &maps, &iterators, |b, x| {
        let weight = MulFOp::emit(b, x[0], x[2]);
        let term = MulFOp::emit(b, weight, x[1]);
        [AddFOp::emit(b, x[3], term)]
    });
    b.replace_op_with(op, *product);
    Ok(true)
}
