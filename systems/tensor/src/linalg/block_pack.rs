//! `--linalg-block-pack-matmul`: a matrix product becomes one of matrices of small blocks, between packs and an unpack.

use smallvec::SmallVec;
use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::{FoldResult, Greedy};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, *};
use tessir_tensor_dialects::tensor::{self, EmptyOp};

use super::recognize::product_cast;
use super::specialize::matmul_maps;
use super::{Indexed, Parts};

/// `--linalg-block-pack-matmul`.
pub static LINALG_BLOCK_PACK_MATMUL: PassDef =
    PassDef::per_body("linalg-block-pack-matmul", "Multiply matrices in a layout of blocks", run)
        .options(&[&ALLOW_PADDING, &FACTORS, &LHS_INNER, &LHS_OUTER, &ORDER, &MULTIPLES, &RHS_INNER, &RHS_OUTER])
        .builds(&[&linalg::DIALECT]);

static FACTORS: PassOption<Vec<i64>> = PassOption::new("block-factors", "", "The sizes of a block along M, N and K");
static ALLOW_PADDING: PassOption<bool> = PassOption::new("allow-padding", "true", "Pad matrices to whole blocks");
static MULTIPLES: PassOption<Vec<i64>> = PassOption::new(
    "mnk-padded-multiples",
    "",
    "For M, N and K, unless 0: use one block, of the size rounded up to a multiple of this",
);
static ORDER: PassOption<Vec<i64>> = PassOption::new("mnk-order", "", "The positions of M, N and K among the loops");
static LHS_OUTER: PassOption<bool> =
    PassOption::new("lhs-transpose-outer-blocks", "false", "Order left blocks by K, then M");
static LHS_INNER: PassOption<bool> =
    PassOption::new("lhs-transpose-inner-blocks", "false", "Transpose each left block");
static RHS_OUTER: PassOption<bool> =
    PassOption::new("rhs-transpose-outer-blocks", "true", "Order right blocks by N, then K");
static RHS_INNER: PassOption<bool> =
    PassOption::new("rhs-transpose-inner-blocks", "true", "Transpose each right block");

/// Which levels of a matrix of blocks are stored column by column.
#[derive(Clone, Copy, Debug)]
pub struct Transposed {
    /// The blocks within the matrix.
    pub outer: bool,
    /// The elements within a block.
    pub inner: bool,
}

/// How to cut a matrix product into blocks. Each array has an entry for M, N and K.
#[derive(Clone, Copy, Debug)]
pub struct BlockPacking {
    /// The sizes of a block, all above 0.
    pub factors: [i64; 3],
    /// Where it is above 0, there is one block, of the whole size rounded up to a multiple of this.
    pub multiples: [i64; 3],
    /// The position of each among the last three loops: a permutation.
    pub order: [usize; 3],
    /// Whether a product is packed even if its blocks are not known to divide it.
    pub allows_padding: bool,
    /// The layouts of the left and of the right input.
    pub inputs: [Transposed; 2],
}

fn options(pass: &BodyContext<'_>) -> Result<BlockPacking, &'static str> {
    let three = |option, default: Option<[i64; 3]>, accept: fn(&[i64; 3]) -> bool| {
        let list: &Vec<i64> = pass.option(option);
        if list.is_empty() { default } else { list[..].try_into().ok().filter(accept) }
    };
    let transposed = |outer, inner| Transposed { outer: *pass.option(outer), inner: *pass.option(inner) };
    Ok(BlockPacking {
        factors: three(&FACTORS, None, |sizes| sizes.iter().all(|&size| size > 0))
            .ok_or("`block-factors` to be three sizes above 0")?,
        multiples: three(&MULTIPLES, Some([0; 3]), |sizes| sizes.iter().all(|&size| size >= 0))
            .ok_or("`mnk-padded-multiples` to be three sizes")?,
        order: three(&ORDER, Some([0, 1, 2]), |order| (0..3).all(|position| order.contains(&position)))
            .ok_or("`mnk-order` to be a permutation of 0, 1 and 2")?
            .map(|position| position as usize),
        allows_padding: *pass.option(&ALLOW_PADDING),
        inputs: [transposed(&LHS_OUTER, &LHS_INNER), transposed(&RHS_OUTER, &RHS_INNER)],
    })
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let owner = pass.owner();
    let packing = options(pass)
        .map_err(|need| owner.op.error(owner.ir, format_args!("cannot be packed: the pass needs {need}")))?;
    let mut patterns = Patterns::new();
    for def in [GenericOp::DEF, MatmulOp::DEF, BatchMatmulOp::DEF] {
        patterns.add_for(def, 1, move |op, b| packing.apply(b, LinalgOp::wrap(op)));
    }
    Greedy::new(&patterns).run(pass.cx(), pass.ir);
    Ok(())
}

impl BlockPacking {
    /// Replaces `op` if it is a product of matrices on tensors, or a batch of them, and may be packed.
    pub fn apply(&self, b: &mut Builder<'_>, op: LinalgOp) -> Option<()> {
        let dims = matmul_maps(b, op).filter(|_| op.is_on_tensors(b))?;
        // Zeros add nothing only to a plain sum of products.
        product_cast(b, op)?;
        let zeros: SmallVec<[Attr; 3]> =
            op.operands(b).types().map(|ty| Attr::zero(b, ty.element(b)?)).collect::<Option<_>>()?;
        let batches = op.num_loops(b) - 3;
        // For M, N and K, an operand and a dimension that have its size.
        let source = |operand: usize, axis: usize| {
            let dim = dims[operand].iter().position(|&dim| dim as usize == batches + axis);
            Some((op.operand(b, operand), dim?))
        };
        let sources = [source(0, 0)?, source(1, 1)?, source(0, 2)?];
        let divides = |(&(operand, dim), factor): (&(Value, usize), i64)| {
            let size = shape_of(b, operand)[dim];
            size != DYNAMIC && size % factor == 0
        };
        (self.allows_padding || sources.iter().zip(self.factors).all(divides)).then_some(())?;
        let tiles = [0, 1, 2].map(|axis| self.tile(b, axis, sources[axis]));

        let mut parts = Parts::of(b, op);
        let init = parts.inits[0].value;
        let mut tiling = None;
        for (position, operand) in parts.operands_mut().enumerate() {
            tiling = Some(self.pack(b, operand, position, &dims[position], &tiles, zeros[position]));
        }
        parts.iterators = IteratorTypes::from_elem(IteratorType::Parallel, batches + 6);
        for level in [batches, batches + 3] {
            parts.iterators[level + self.order[2]] = IteratorType::Reduction;
        }
        let packed = parts.build_from(b, op).result_at(b, 0);
        let unpack = UnPackOp::with_tiling(b, packed, init, &tiling?);
        b.replace_op_with(*op, *unpack);
        Some(())
    }

    fn tile(&self, b: &mut Builder<'_>, axis: usize, (operand, dim): (Value, usize)) -> FoldResult {
        let multiple = self.multiples[axis];
        if multiple == 0 {
            return mixed::index(b, self.factors[axis]);
        }
        let size = tensor::dim(b, operand, dim);
        // A block is never empty.
        if size.as_i64(b) == Some(0) {
            return mixed::index(b, multiple);
        }
        composed_folded_apply(b, &AffineMap::new(1, 0, [AffineExpr::dim(0).ceil_div(multiple) * multiple]), &[size])
    }

    /// Packs the operand at `position`, whose dimensions are the loops `dims`, and gives it its new map.
    fn pack(
        &self,
        b: &mut Builder<'_>,
        operand: &mut Indexed,
        position: usize,
        dims: &[i64],
        tiles: &[FoldResult; 3],
        zero: Attr,
    ) -> Tiling {
        let batches = dims.len() - 2;
        let axis = |dim: i64| dims[dim as usize] as usize - batches;
        let mut outer = [batches as i64, batches as i64 + 1];
        let mut inner = outer;
        match self.inputs.get(position) {
            None => inner.sort_by_key(|&dim| self.order[axis(dim)]),
            Some(layout) => {
                // Untransposed, the left is M by K and the right K by N.
                let row_axis = if position == 0 { 0 } else { 2 };
                for (level, is_transposed) in [(&mut outer, layout.outer), (&mut inner, layout.inner)] {
                    level.sort_by_key(|&dim| (axis(dim) == row_axis) == is_transposed);
                }
            }
        }
        let outer_dims: StaticList = (0..batches as i64).chain(outer).collect();
        let new_loop = |dim: i64, level: usize| match dim < batches as i64 {
            true => 0,
            false => (batches + 3 * level + self.order[axis(dim)]) as u32,
        };
        let loops = outer_dims.iter().map(|&dim| new_loop(dim, 0)).chain(inner.map(|dim| new_loop(dim, 1)));
        operand.map = AffineMap::projection(batches as u32 + 6, loops);
        let tiling = Tiling {
            outer_dims_perm: if position < 2 { outer_dims } else { StaticList::new() },
            inner_dims_pos: inner[..].into(),
            tiles: inner.iter().map(|&dim| tiles[axis(dim)]).collect(),
        };
        let source = operand.value;
        let dest = packed_destination(b, source, &tiling);
        let shape = shape_of(b, source);
        let is_exact = !shape.contains(&DYNAMIC)
            && tiling.tiles.iter().all(|tile| tile.as_i64(b).is_some())
            && !tiling.needs_padding(b, shape, shape_of(b, dest));
        let padding = (!is_exact).then(|| ConstantOp::emit(b, zero));
        operand.value = PackOp::with_tiling(b, source, dest, padding, &tiling).result(b);
        tiling
    }
}

/// Builds an empty tensor of the fewest tiles that hold `source`.
pub fn packed_destination(b: &mut Builder<'_>, source: Value, tiling: &Tiling) -> Value {
    let mut counts = tensor::mixed_sizes(b, source);
    let quotient = AffineMap::new(0, 2, [AffineExpr::symbol(0).ceil_div(AffineExpr::symbol(1))]);
    for (&dim, &tile) in tiling.inner_dims_pos.iter().zip(&tiling.tiles) {
        counts[dim as usize] = composed_folded_apply(b, &quotient, &[counts[dim as usize], tile]);
    }
    let outer = (0..counts.len()).map(|outer| counts[tiling.unpacked_dim(outer)]);
    let sizes: MixedList = outer.chain(tiling.tiles.iter().copied()).collect();
    let element = source.ty(b).element_or_self(b);
    EmptyOp::with_sizes(b, &sizes, element)
}
