//! What `pack` and `unpack` share: one tiling, which relates an unpacked tensor to a packed one.

use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_engine::interfaces::Speculation;
use tessir_engine::*;

use super::verify::{are_distinct_dims, require, shown};
use super::verify_whole::are_compatible;
use super::{PackOp, UnPackOp, shape_of};

/// How the dimensions of a packed tensor come from those of an unpacked one.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Tiling {
    /// For each outer dimension, the unpacked one that it counts the tiles of. It is empty for the same order.
    pub outer_dims_perm: StaticList,
    /// For each inner dimension, the unpacked one that it is a tile of.
    pub inner_dims_pos: StaticList,
    /// The size of each inner dimension.
    pub tiles: MixedList,
}

impl Tiling {
    /// The unpacked dimension that the outer dimension `outer` stands for.
    pub fn unpacked_dim(&self, outer: usize) -> usize {
        self.outer_dims_perm.get(outer).map_or(outer, |&dim| dim as usize)
    }

    /// The position among the tiles of that of the unpacked dimension `dim`, if it is tiled.
    pub fn tile_of(&self, dim: usize) -> Option<usize> {
        self.inner_dims_pos.iter().position(|&tiled| tiled as usize == dim)
    }

    /// The shape of the fewest tiles that hold the shape `unpacked`. A tile that is a value counts as dynamic.
    pub fn packed_shape(&self, cx: &Context, unpacked: &[i64]) -> StaticList {
        let tiles = mixed::statics(cx, &self.tiles);
        let mut counts = StaticList::from_slice(unpacked);
        for (&dim, &tile) in self.inner_dims_pos.iter().zip(&tiles) {
            let count = &mut counts[dim as usize];
            *count =
                if *count == DYNAMIC || tile <= 0 { DYNAMIC } else { (*count as u64).div_ceil(tile as u64) as i64 };
        }
        (0..unpacked.len()).map(|outer| counts[self.unpacked_dim(outer)]).chain(tiles).collect()
    }

    /// Whether the tiles are known not to divide the shape `unpacked`, whose packed shape is `packed`.
    pub fn needs_padding(&self, ir: &Body, unpacked: &[i64], packed: &[i64]) -> bool {
        let outer_dims = inverse(&self.outer_dims_perm);
        self.inner_dims_pos.iter().zip(&self.tiles).any(|(&dim, tile)| {
            let size = unpacked[dim as usize];
            let count = packed[*outer_dims.get(dim as usize).unwrap_or(&dim) as usize];
            let divisor = tile.as_i64(ir).unwrap_or(count);
            size != DYNAMIC && divisor > 0 && size % divisor != 0
        })
    }
}

/// The permutation that undoes `permutation`.
pub fn inverse(permutation: &[i64]) -> StaticList {
    let mut positions: StaticList = (0..permutation.len() as i64).collect();
    positions.sort_unstable_by_key(|&position| permutation[position as usize]);
    positions
}

/// A typed view of `pack` and `unpack`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Relayout {
    /// A `pack`.
    Pack(PackOp),
    /// An `unpack`.
    UnPack(UnPackOp),
}

impl std::ops::Deref for Relayout {
    type Target = Op;

    fn deref(&self) -> &Op {
        match self {
            Self::Pack(op) => op,
            Self::UnPack(op) => op,
        }
    }
}

impl Relayout {
    /// Views `op`, if it is a `pack` or an `unpack`.
    pub fn of(ir: &Body, op: Op) -> Option<Self> {
        op.cast(ir).map(Self::Pack).or_else(|| op.cast(ir).map(Self::UnPack))
    }

    /// The operand that is not tiled.
    pub fn unpacked(self, ir: &Body) -> Value {
        match self {
            Self::Pack(op) => op.source(ir),
            Self::UnPack(op) => op.dest(ir),
        }
    }

    /// The operand that is tiled.
    pub fn packed(self, ir: &Body) -> Value {
        match self {
            Self::Pack(op) => op.dest(ir),
            Self::UnPack(op) => op.source(ir),
        }
    }

    /// What fills the tiles beyond the source, in a `pack` that has it.
    pub fn padding(self, ir: &Body) -> Option<Value> {
        if let Self::Pack(op) = self { op.padding_value(ir) } else { None }
    }

    /// Its tiling.
    pub fn tiling(self, ir: &Body) -> Tiling {
        let (outer, inner, statics, values) = match self {
            Self::Pack(op) => {
                (op.outer_dims_perm(ir), op.inner_dims_pos(ir), op.static_inner_tiles(ir), op.inner_tiles(ir))
            }
            Self::UnPack(op) => {
                (op.outer_dims_perm(ir), op.inner_dims_pos(ir), op.static_inner_tiles(ir), op.inner_tiles(ir))
            }
        };
        Tiling { outer_dims_perm: outer.into(), inner_dims_pos: inner.into(), tiles: mixed::join(ir, statics, values) }
    }
}

impl PackOp {
    /// Builds the op from its tiling.
    pub fn with_tiling(
        b: &mut Builder<'_>,
        source: Value,
        dest: Value,
        padding: Option<Value>,
        tiling: &Tiling,
    ) -> Self {
        let (statics, values) = mixed::split(b, &tiling.tiles);
        let op = Self::build(b, source, dest, padding, &values, &tiling.inner_dims_pos, &statics);
        if tiling.outer_dims_perm.is_empty() { op } else { op.set_outer_dims_perm(b, &tiling.outer_dims_perm) }
    }
}

impl UnPackOp {
    /// Builds the op from its tiling.
    pub fn with_tiling(b: &mut Builder<'_>, source: Value, dest: Value, tiling: &Tiling) -> Self {
        let (statics, values) = mixed::split(b, &tiling.tiles);
        let op = Self::build(b, source, dest, &values, &tiling.inner_dims_pos, &statics);
        if tiling.outer_dims_perm.is_empty() { op } else { op.set_outer_dims_perm(b, &tiling.outer_dims_perm) }
    }
}

pub(super) const SPECULATION: Speculation = Speculation(|ir, op| {
    let op = Relayout::of(ir, op).expect("the op packs or unpacks");
    let tiling = op.tiling(ir);
    let shape = shape_of(ir, op.unpacked(ir));
    op.padding(ir).is_some()
        || tiling.tiles.iter().all(|tile| tile.as_i64(ir).is_some())
            && tiling.inner_dims_pos.iter().all(|&dim| shape[dim as usize] != DYNAMIC)
});

pub(super) fn verify(op: Op, ir: &Scope<'_>) -> Result {
    let op = Relayout::of(ir, op).expect("the op packs or unpacks");
    let (statics, values) = match op {
        Relayout::Pack(op) => (op.static_inner_tiles(ir), op.inner_tiles(ir)),
        Relayout::UnPack(op) => (op.static_inner_tiles(ir), op.inner_tiles(ir)),
    };
    let tiling = op.tiling(ir);
    mixed::verify(ir, *op, "tile sizes", tiling.inner_dims_pos.len(), statics, values.len())?;
    let are_positive = statics.iter().all(|&tile| tile > 0 || tile == DYNAMIC);
    require!(
        ir,
        op,
        are_positive && tiling.tiles.iter().all(|tile| tile.as_i64(ir) != Some(0)),
        "needs tile sizes above 0"
    );
    let [unpacked, packed] = [op.unpacked(ir), op.packed(ir)].map(|operand| shape_of(ir, operand));
    let rank = unpacked.len();
    require!(ir, op, are_distinct_dims(rank, &tiling.inner_dims_pos), "needs different `inner_dims_pos` below {rank}");
    let outer = &tiling.outer_dims_perm;
    let is_permutation = outer.is_empty() || outer.len() == rank && are_distinct_dims(rank, outer);
    require!(ir, op, is_permutation, "needs `outer_dims_perm` to be a permutation of {rank} dimensions");
    let needed = tiling.packed_shape(ir, unpacked);
    let fits = are_compatible(&needed, packed) && packed[rank..] == *statics;
    require!(ir, op, fits, "needs a packed tensor of shape {}, not {}", shown(&needed), shown(packed));
    let Relayout::Pack(pack) = op else { return Ok(()) };
    let element = pack.source(ir).ty(ir).element_or_self(ir);
    match pack.padding_value(ir).map(|padding| padding.ty(ir)) {
        Some(ty) => {
            require!(ir, op, ty == element, "needs to pad with {}, not {}", element.display(ir), ty.display(ir))
        }
        None => {
            let divides = !tiling.needs_padding(ir, unpacked, packed);
            require!(ir, op, divides, "needs a `padding_value`, as its tiles do not divide its source");
        }
    }
    Ok(())
}
