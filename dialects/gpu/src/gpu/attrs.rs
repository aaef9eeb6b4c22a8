//! The dialect's enumerations, and the attributes that map loops to processors.

use tessir_engine::interned::AttrKind;
use tessir_engine::math::AffineMap;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::*;

use super::{DIALECT, objects};
use tessir_core_dialects::scf::DeviceMapping;

pub(super) const ATTRS: &[&AttrDef] = &[
    AddressSpace::ATTR,
    BroadcastType::ATTR,
    Dimension::ATTR,
    ElementwiseKind::ATTR,
    PruneFlag::ATTR,
    ReductionKind::ATTR,
    ShuffleMode::ATTR,
    SpGemmPhase::ATTR,
    TransposeMode::ATTR,
    &BLOCK,
    &LANE,
    &THREAD,
    &WARP,
    &WARPGROUP,
    &MEMORY_SPACE,
    &MASK,
    stored::LoopMapping::ATTR,
    &objects::KERNEL_METADATA,
    &objects::KERNEL_TABLE,
    &objects::OBJECT,
    &objects::SELECT_OBJECT,
];

enumeration! {
    /// Which threads share some memory.
    pub enum AddressSpace as DIALECT["gpu.address_space"] {
        Global = 1 "global", Workgroup = 2 "workgroup", Private = 3 "private",
    }
}

enumeration! {
    /// Which lane a broadcast reads.
    pub enum BroadcastType as DIALECT::bare["gpu.broadcast"] {
        FirstActiveLane = 0 "first_active_lane", SpecificLane = 1 "specific_lane",
    }
}

enumeration! {
    /// An axis of a grid or block.
    pub enum Dimension as DIALECT::bare["gpu.dim"] { X = 0 "x", Y = 1 "y", Z = 2 "z" }
}

impl Dimension {
    /// The three axes, in order.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

enumeration! {
    /// What is done to each element of a matrix.
    pub enum ElementwiseKind as DIALECT::bare["gpu.mma_element_wise"] {
        AddF = 0 "addf", MulF = 1 "mulf", SubF = 2 "subf", MaxF = 3 "maxf", MinF = 4 "minf", DivF = 5 "divf",
        AddI = 6 "addi", MulI = 7 "muli", SubI = 8 "subi", DivS = 9 "divs", DivU = 10 "divu", NegateF = 11 "negatef",
        NegateS = 12 "negates", ExtF = 13 "extf",
    }
}

enumeration! {
    /// Whether a dense matrix is pruned to two values in four.
    pub enum PruneFlag as DIALECT::bare["gpu.prune_2to4_spmat_flag"] {
        None = 0 "NONE", PruneOnly = 1 "PRUNE_ONLY", PruneAndCheck = 2 "PRUNE_AND_CHECK",
    }
}

enumeration! {
    /// How a reduction combines two values.
    pub enum ReductionKind as DIALECT::bare["gpu.all_reduce_op"] {
        Add = 0 "add", Mul = 1 "mul", MinUI = 2 "minui", MinSI = 3 "minsi", MinNumF = 4 "minnumf", MaxUI = 5 "maxui",
        MaxSI = 6 "maxsi", MaxNumF = 7 "maxnumf", And = 8 "and", Or = 9 "or", Xor = 10 "xor", MinimumF = 11 "minimumf",
        MaximumF = 12 "maximumf",
    }
}

enumeration! {
    /// How a shuffle finds the lane to read.
    pub enum ShuffleMode as DIALECT::bare["gpu.shuffle_mode"] {
        Xor = 0 "xor", Down = 1 "down", Up = 2 "up", Idx = 3 "idx",
    }
}

enumeration! {
    /// A step of the product of two sparse matrices.
    pub enum SpGemmPhase as DIALECT::bare["gpu.spgemm_work_estimation_or_compute_kind"] {
        WorkEstimation = 0 "WORK_ESTIMATION", Compute = 1 "COMPUTE",
    }
}

enumeration! {
    /// How a sparse library reads a matrix.
    pub enum TransposeMode as DIALECT::bare["gpu.mat_transpose_mode"] {
        NonTranspose = 0 "NON_TRANSPOSE", Transpose = 1 "TRANSPOSE", ConjugateTranspose = 2 "CONJUGATE_TRANSPOSE",
    }
}

enumeration! {
    /// What runs the iterations of one dimension of a parallel loop.
    pub enum Processor as Type::I64 {
        BlockX = 0 "block_x", BlockY = 1 "block_y", BlockZ = 2 "block_z", ThreadX = 3 "thread_x",
        ThreadY = 4 "thread_y", ThreadZ = 5 "thread_z", Sequential = 6 "sequential",
    }
}

enumeration! {
    /// The axis in `#gpu.thread<x>` and its kin.
    pub enum MappingId as Type::I64 {
        X = 0 "x", Y = 1 "y", Z = 2 "z", Linear0 = 3 "linear_dim_0", Linear1 = 4 "linear_dim_1",
        Linear2 = 5 "linear_dim_2", Linear3 = 6 "linear_dim_3", Linear4 = 7 "linear_dim_4", Linear5 = 8 "linear_dim_5",
        Linear6 = 9 "linear_dim_6", Linear7 = 10 "linear_dim_7", Linear8 = 11 "linear_dim_8",
        Linear9 = 12 "linear_dim_9",
    }
}

/// Three sizes, as `array<i32: 8, 8, 1>`.
pub enum Sizes {}

property!(Sizes => [i32; 3], "an array<i32> of three sizes", |cx, attr| attr.as_i32_array(cx)?.try_into().ok(),
    |cx, sizes| Attr::i32_array(cx, &sizes));

fn parse_wrapped(
    p: &mut Parser<'_>,
    def: &'static AttrDef,
    inner: fn(&mut Parser<'_>) -> Result<Attr>,
) -> Result<Attr> {
    p.expect(TokenKind::Less)?;
    let value = inner(p)?;
    p.expect(TokenKind::Greater)?;
    Ok(Attr::dialect(p, def, &[Some(value)]))
}

fn print_wrapped(p: &mut AttrPrinter<'_>, attr: Attr, inner: fn(&mut AttrPrinter<'_>, Attr)) {
    if let AttrKind::Dialect(_, &[Some(value)]) = attr.kind(p.cx()) {
        p.char(b'<');
        inner(p, value);
        p.char(b'>');
    }
}

macro_rules! mappings {
    ($($def:ident $name:literal $keyword:ident;)*) => {$(
        static $def: AttrDef = AttrDef::new(
            &DIALECT,
            $name,
            |p| parse_wrapped(p, &$def, |p| Ok($keyword::parse(p)?.attr(p))),
            |p, attr| print_wrapped(p, attr,
                |p, value| if let Some(value) = $keyword::get(p.cx(), value) { value.print(p) }),
        )
        .implements(&[Implementation::of(&DeviceMapping::Processor)]);
    )*};
}

mappings! {
    BLOCK "gpu.block" MappingId;
    LANE "gpu.lane" MappingId;
    THREAD "gpu.thread" MappingId;
    WARP "gpu.warp" MappingId;
    WARPGROUP "gpu.warpgroup" MappingId;
    MEMORY_SPACE "gpu.memory_space" AddressSpace;
}

/// A kind of processor that an entry of the `mapping` of `scf.forall` names.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Level {
    /// `#gpu.block`.
    Block,
    /// `#gpu.warpgroup`, which is four warps.
    Warpgroup,
    /// `#gpu.warp`.
    Warp,
    /// `#gpu.thread`.
    Thread,
    /// `#gpu.lane`.
    Lane,
}

/// The processors and their dimension that `attr` names, if it is such a mapping.
pub fn mapping_of(cx: &Context, attr: Attr) -> Option<(Level, MappingId)> {
    let levels = [
        (&BLOCK, Level::Block),
        (&WARPGROUP, Level::Warpgroup),
        (&WARP, Level::Warp),
        (&THREAD, Level::Thread),
        (&LANE, Level::Lane),
    ];
    levels.into_iter().find_map(|(def, level)| Some((level, MappingId::get(cx, (*attr.params(cx, def)?.first()?)?)?)))
}

static MASK: AttrDef = AttrDef::new(
    &DIALECT,
    "gpu.mask",
    |p| {
        parse_wrapped(p, &MASK, |p| {
            if p.at(TokenKind::Integer) { p.attr_of_type(Type::I64) } else { Err(p.expected("a mask of 64 bits")) }
        })
    },
    |p, attr| print_wrapped(p, attr, |p, mask| p.uint(mask.as_i64(p.cx()).unwrap_or(0) as u64)),
)
.implements(&[Implementation::of(&DeviceMapping::Mask)]);

mod stored {
    use tessir_engine::math::AffineMap;
    use tessir_engine::text::Parser;
    use tessir_engine::{Attr, Property, Result};

    use super::Processor;
    use tessir_core_dialects::schema::Syntax;

    fn parse_map(p: &mut Parser<'_>) -> Result<Attr> {
        let offset = p.offset();
        let map = p.affine_map_body()?;
        map.as_affine_map(p).map(|_| map).ok_or_else(|| p.error_at(offset, "expected an affine map, found a set"))
    }

    fn print_map(p: &mut tessir_engine::text::AttrPrinter<'_>, attr: Attr) {
        if let Some(map) = attr.as_affine_map(p.cx()) {
            p.str(&map.to_string());
        }
    }

    tessir_core_dialects::params! {
        Runner => Option<Processor>,
            Syntax::new(|p| Ok(Processor::parse(p)?.attr(p)), Processor::print_attr)
                .accepting(|cx, attr| Processor::get(cx, attr).is_some()),
            |cx, stored| Processor::get(cx, stored?),
            Processor => |cx, processor| processor.attr(cx);
        Map => Option<&'a AffineMap>,
            Syntax::new(parse_map, print_map).accepting(|cx, attr| attr.as_affine_map(cx).is_some()),
            |cx, stored| stored?.as_affine_map(cx),
            &'a AffineMap => Attr::affine_map;
    }

    tessir_core_dialects::records! { super::DIALECT;
        LoopMapping = "gpu.loop_dim_map" { processor: Runner, map: Map, bound: Map };
    }
}

/// The parts of `#gpu.loop_dim_map`, which says what runs one dimension of an `scf.parallel`.
#[derive(Clone, Copy)]
pub struct LoopMapping<'a> {
    /// What runs it.
    pub processor: Processor,
    /// From the processor's ID to the number of the iteration.
    pub map: &'a AffineMap,
    /// From the number of iterations to the number of processors.
    pub bound: &'a AffineMap,
}

property!(LoopMapping<'_> => LoopMapping<'a>, "a #gpu.loop_dim_map",
|cx, attr| {
    let mapping = stored::LoopMapping::of(cx, attr)?;
    Some(LoopMapping { processor: mapping.processor(cx)?, map: mapping.map(cx)?, bound: mapping.bound(cx)? })
},
|cx, mapping| stored::LoopMapping::build(cx, mapping.processor, mapping.map, mapping.bound).attr());
