//! The named ops. Each is its indexing and its body; see [`Named`] and [`Einsum`].
//!
//! In a convolution, `n` is the batch, `d`, `h` and `w` the position in the output, `k`, `i` and `j` that in the
//! window, `c` the input's channel, `f` the output's, `g` the group and `m` the channel multiplier.

use tessir_engine::constraint::ANY;
use tessir_engine::{Attr, ops};

use super::ElementwiseKind::*;
use super::canonicalize::{casts, moves};
use super::named::STRUCTURE;
use super::ops::{MapArray, SHAPED};
use super::structured::{DESTINATION, EFFECTS, ON_TENSORS, SIZES_AGREE};
use super::{DIALECT, Einsum, ElementwiseKind, Indexing, Named, Payload, TypeFn, YieldOp, fold, syntax, verify};
use crate::tensor::RANKED_TENSOR;

const fn defined(indexing: Indexing, payload: Payload) -> Named {
    Named { indexing, payload }
}

const fn pointwise(kind: ElementwiseKind) -> Named {
    Named { indexing: Indexing::Pointwise, payload: Payload::Function(kind) }
}

const fn fixed(loops: &'static str, operands: &'static str, payload: Payload) -> Named {
    Named { indexing: Indexing::Fixed(Einsum::new(loops, operands)), payload }
}

const fn product(loops: &'static str, operands: &'static str) -> Named {
    fixed(loops, operands, Payload::MulAdd)
}

const fn quantized(loops: &'static str, operands: &'static str) -> Named {
    fixed(loops, operands, Payload::QuantizedMulAdd)
}

const fn matmul(loops: &'static str, operands: &'static str) -> Named {
    Named { indexing: Indexing::Default(Einsum::new(loops, operands)), payload: Payload::MulAdd }
}

const fn pool(layout: Einsum, kind: ElementwiseKind) -> Named {
    Named { indexing: Indexing::Fixed(layout), payload: Payload::Pool(kind) }
}

const NWC: Einsum = Einsum::new("nwcj", "n[wj]c, j -> nwc");
const NCW: Einsum = Einsum::new("ncwj", "nc[wj], j -> ncw");
const NHWC: Einsum = Einsum::new("nhwcij", "n[hi][wj]c, ij -> nhwc");
const NCHW: Einsum = Einsum::new("nchwij", "nc[hi][wj], ij -> nchw");
const NDHWC: Einsum = Einsum::new("ndhwckij", "n[dk][hi][wj]c, kij -> ndhwc");

/// Declares each `"mnemonic" Name: Shape = definition;`, with the options that all named ops share.
macro_rules! named_ops {
    ($(shape $shape:ident $({$($props:tt)*})?;)* ops { $(
        $(#[doc = $doc:tt])* $mnemonic:literal $name:ident: $of:ident = $named:expr $(, canonicalize = [$($own:tt)*])?;
    )* }) => {
        ops! { DIALECT = "linalg";
            $(shape $shape(inputs: [ANY], outputs: [SHAPED]) $({$($props)*})? -> (result_tensors: [RANKED_TENSOR])
                regions(body_region: OneBlock) : SingleBlock + RecursiveEffects + RecursivelySpeculatable,
                terminator = YieldOp, parse = syntax::parse_named, print = syntax::print_named,
                verify = verify::named, verify_regions = verify::named_body, fold = fold::memref_casts;)*
            $($(#[doc = $doc])* $mnemonic $name: $of,
                implements = [STRUCTURE, DESTINATION, EFFECTS, ON_TENSORS, SIZES_AGREE, const { $named }],
                canonicalize = [casts::erase_empty, casts::share_static_sizes, casts::absorb_casts, $($($own)*)?];)*
        }
    };
}

named_ops! {
    shape Plain;
    shape Converting {cast?: TypeFn};
    shape Windowed {strides?: Attr, dilations?: Attr};
    shape Matmul {indexing_maps?: MapArray, cast?: TypeFn};
    shape Contract {indexing_maps: MapArray, cast?: TypeFn};
    shape Chosen {indexing_maps?: MapArray, kind: ElementwiseKind};
    ops {
        /// Copies its input, converted to the output's element type.
        "copy" CopyOp: Converting = defined(Indexing::Pointwise, Payload::Convert),
            canonicalize = [moves::erase_self_copy, moves::fill_directly, moves::skip_overwritten_fill];
        /// Sets each element to a scalar.
        "fill" FillOp: Plain = defined(Indexing::Pointwise, Payload::Input);
        /// Fills a matrix with pseudo-random numbers, from their bounds and a seed.
        "fill_rng_2d" FillRng2DOp: Plain = fixed("ij", "_, _, _ -> ij", Payload::Random);
        /// Applies the function `kind` to inputs that its maps may transpose or broadcast.
        "elementwise" ElementwiseOp: Chosen = defined(Indexing::Elementwise, Payload::ChosenFunction);

        /// e to the power of each element.
        "exp" ExpOp: Plain = pointwise(Exp);
        /// The natural logarithm of each element.
        "log" LogOp: Plain = pointwise(Log);
        /// The magnitude of each float.
        "abs" AbsOp: Plain = pointwise(Abs);
        /// Rounds each element up.
        "ceil" CeilOp: Plain = pointwise(Ceil);
        /// Rounds each element down.
        "floor" FloorOp: Plain = pointwise(Floor);
        /// Negates each float.
        "negf" NegFOp: Plain = pointwise(NegF);
        /// 1 over each element.
        "reciprocal" ReciprocalOp: Plain = pointwise(Reciprocal);
        /// Rounds each element to the nearest integer, halves away from zero.
        "round" RoundOp: Plain = pointwise(Round);
        /// The square root of each element.
        "sqrt" SqrtOp: Plain = pointwise(Sqrt);
        /// 1 over the square root of each element.
        "rsqrt" RsqrtOp: Plain = pointwise(Rsqrt);
        /// Multiplies each element by itself.
        "square" SquareOp: Plain = pointwise(Square);
        /// The hyperbolic tangent of each element.
        "tanh" TanhOp: Plain = pointwise(Tanh);
        /// The error function of each element.
        "erf" ErfOp: Plain = pointwise(Erf);
        /// Sums of elements.
        "add" AddOp: Plain = pointwise(Add);
        /// Differences of elements.
        "sub" SubOp: Plain = pointwise(Sub);
        /// Products of elements.
        "mul" MulOp: Plain = pointwise(Mul);
        /// Quotients of elements. Integers are signed.
        "div" DivOp: Plain = pointwise(Div);
        /// Quotients of unsigned integers.
        "div_unsigned" DivUnsignedOp: Plain = pointwise(DivUnsigned);
        /// The larger of two elements. Integers are signed.
        "max" MaxOp: Plain = pointwise(MaxSigned);
        /// The smaller of two elements. Integers are signed.
        "min" MinOp: Plain = pointwise(MinSigned);
        /// Powers of floats.
        "powf" PowFOp: Plain = pointwise(PowF);
        /// An element of the second input where the first is true, and else of the third.
        "select" SelectOp: Plain = pointwise(Select);

        /// Adds up products over the loops that the map of its output leaves out.
        "contract" ContractOp: Contract = defined(Indexing::Contraction, Payload::MulAdd);
        /// A matrix product, whose maps may transpose or broadcast its inputs.
        "matmul" MatmulOp: Matmul = matmul("mnk", "mk, kn -> mn");
        /// A batch of matrix products.
        "batch_matmul" BatchMatmulOp: Matmul = matmul("bmnk", "bmk, bkn -> bmn");
        /// The sum of a batch of matrix products.
        "batch_reduce_matmul" BatchReduceMatmulOp: Matmul = matmul("bmnk", "bmk, bkn -> mn");
        /// A matrix product with a zero point for each input.
        "quantized_matmul" QuantizedMatmulOp: Plain = quantized("mnk", "mk, kn, _, _ -> mn");
        /// A batch of matrix products with a zero point for each input.
        "quantized_batch_matmul" QuantizedBatchMatmulOp: Plain = quantized("bmnk", "bmk, bkn, _, _ -> bmn");
        /// A product of tiled matrices, the second of them transposed.
        "mmt4d" Mmt4DOp: Plain = product("MNKmnk", "MKmk, NKnk -> MNmn");
        /// A batch of products of tiled matrices.
        "batch_mmt4d" BatchMmt4DOp: Plain = product("bMNKmnk", "bMKmk, bNKnk -> bMNmn");
        /// A matrix times a vector.
        "matvec" MatvecOp: Plain = product("mk", "mk, k -> m");
        /// A vector times a matrix.
        "vecmat" VecmatOp: Plain = product("nk", "k, kn -> n");
        /// A batch of matrices times vectors.
        "batch_matvec" BatchMatvecOp: Plain = product("bmk", "bmk, bk -> bm");
        /// A batch of vectors times matrices.
        "batch_vecmat" BatchVecmatOp: Plain = product("bnk", "bk, bkn -> bn");
        /// The inner product of two vectors.
        "dot" DotOp: Plain = product("k", "k, k -> _");

        /// A 1-D convolution with no channels.
        "conv_1d" Conv1DOp: Plain = product("wj", "[wj], j -> w");
        /// A 2-D convolution with no channels.
        "conv_2d" Conv2DOp: Plain = product("hwij", "[hi][wj], ij -> hw");
        /// A 3-D convolution with no channels.
        "conv_3d" Conv3DOp: Plain = product("dhwkij", "[dk][hi][wj], kij -> dhw");
        /// A 1-D convolution with channels last.
        "conv_1d_nwc_wcf" Conv1DNwcWcfOp: Windowed = product("nwfjc", "n[wj]c, jcf -> nwf");
        /// A 1-D convolution with channels first.
        "conv_1d_ncw_fcw" Conv1DNcwFcwOp: Windowed = product("nfwcj", "nc[wj], fcj -> nfw");
        /// A 2-D convolution with channels last.
        "conv_2d_nhwc_hwcf" Conv2DNhwcHwcfOp: Windowed = product("nhwfijc", "n[hi][wj]c, ijcf -> nhwf");
        /// `conv_2d_nhwc_hwcf` with a zero point for each input.
        "conv_2d_nhwc_hwcf_q" Conv2DNhwcHwcfQOp: Windowed = quantized("nhwfijc", "n[hi][wj]c, ijcf, _, _ -> nhwf");
        /// A 2-D convolution with channels last, and the output's channels first in the filter.
        "conv_2d_nhwc_fhwc" Conv2DNhwcFhwcOp: Windowed = product("nhwfijc", "n[hi][wj]c, fijc -> nhwf");
        /// `conv_2d_nhwc_fhwc` with a zero point for each input.
        "conv_2d_nhwc_fhwc_q" Conv2DNhwcFhwcQOp: Windowed = quantized("nhwfijc", "n[hi][wj]c, fijc, _, _ -> nhwf");
        /// A 2-D convolution with channels first.
        "conv_2d_nchw_fchw" Conv2DNchwFchwOp: Windowed = product("nfhwcij", "nc[hi][wj], fcij -> nfhw");
        /// `conv_2d_nchw_fchw` with a zero point for each input.
        "conv_2d_nchw_fchw_q" Conv2DNchwFchwQOp: Windowed = quantized("nfhwcij", "nc[hi][wj], fcij, _, _ -> nfhw");
        /// A grouped 2-D convolution with channels first, and groups second in the filter.
        "conv_2d_ngchw_fgchw" Conv2DNgchwFgchwOp: Windowed = product("ngfhwcij", "ngc[hi][wj], fgcij -> ngfhw");
        /// A grouped 2-D convolution with channels first.
        "conv_2d_ngchw_gfchw" Conv2DNgchwGfchwOp: Windowed = product("ngfhwcij", "ngc[hi][wj], gfcij -> ngfhw");
        /// `conv_2d_ngchw_gfchw` with a zero point for each input.
        "conv_2d_ngchw_gfchw_q" Conv2DNgchwGfchwQOp: Windowed =
            quantized("ngfhwcij", "ngc[hi][wj], gfcij, _, _ -> ngfhw");
        /// A grouped 2-D convolution with channels last.
        "conv_2d_nhwgc_gfhwc" Conv2DNhwgcGfhwcOp: Windowed = product("nhwgfijc", "n[hi][wj]gc, gfijc -> nhwgf");
        /// `conv_2d_nhwgc_gfhwc` with a zero point for each input.
        "conv_2d_nhwgc_gfhwc_q" Conv2DNhwgcGfhwcQOp: Windowed =
            quantized("nhwgfijc", "n[hi][wj]gc, gfijc, _, _ -> nhwgf");
        /// A 3-D convolution with channels last.
        "conv_3d_ndhwc_dhwcf" Conv3DNdhwcDhwcfOp: Windowed = product("ndhwfkijc", "n[dk][hi][wj]c, kijcf -> ndhwf");
        /// `conv_3d_ndhwc_dhwcf` with a zero point for each input.
        "conv_3d_ndhwc_dhwcf_q" Conv3DNdhwcDhwcfQOp: Windowed =
            quantized("ndhwfkijc", "n[dk][hi][wj]c, kijcf, _, _ -> ndhwf");
        /// A 3-D convolution with channels first.
        "conv_3d_ncdhw_fcdhw" Conv3DNcdhwFcdhwOp: Windowed = product("nfdhwckij", "nc[dk][hi][wj], fckij -> nfdhw");

        /// A 1-D convolution of each channel, with channels last.
        "depthwise_conv_1d_nwc_wc" DepthwiseConv1DNwcWcOp: Windowed = product("nwcj", "n[wj]c, jc -> nwc");
        /// A 1-D convolution of each channel, with channels first.
        "depthwise_conv_1d_ncw_cw" DepthwiseConv1DNcwCwOp: Windowed = product("nwcj", "nc[wj], cj -> ncw");
        /// Several 1-D convolutions of each channel.
        "depthwise_conv_1d_nwc_wcm" DepthwiseConv1DNwcWcmOp: Windowed = product("nwcmj", "n[wj]c, jcm -> nwcm");
        /// A 2-D convolution of each channel, with channels last.
        "depthwise_conv_2d_nhwc_hwc" DepthwiseConv2DNhwcHwcOp: Windowed = product("nhwcij", "n[hi][wj]c, ijc -> nhwc");
        /// `depthwise_conv_2d_nhwc_hwc` with a zero point for each input.
        "depthwise_conv_2d_nhwc_hwc_q" DepthwiseConv2DNhwcHwcQOp: Windowed =
            quantized("nhwcij", "n[hi][wj]c, ijc, _, _ -> nhwc");
        /// A 2-D convolution of each channel, with channels first.
        "depthwise_conv_2d_nchw_chw" DepthwiseConv2DNchwChwOp: Windowed = product("nhwcij", "nc[hi][wj], cij -> nchw");
        /// Several 2-D convolutions of each channel.
        "depthwise_conv_2d_nhwc_hwcm" DepthwiseConv2DNhwcHwcmOp: Windowed =
            product("nhwcmij", "n[hi][wj]c, ijcm -> nhwcm");
        /// `depthwise_conv_2d_nhwc_hwcm` with a zero point for each input.
        "depthwise_conv_2d_nhwc_hwcm_q" DepthwiseConv2DNhwcHwcmQOp: Windowed =
            quantized("nhwcmij", "n[hi][wj]c, ijcm, _, _ -> nhwcm");
        /// A 3-D convolution of each channel, with channels last.
        "depthwise_conv_3d_ndhwc_dhwc" DepthwiseConv3DNdhwcDhwcOp: Windowed =
            product("ndhwkijc", "n[dk][hi][wj]c, kijc -> ndhwc");
        /// A 3-D convolution of each channel, with channels first.
        "depthwise_conv_3d_ncdhw_cdhw" DepthwiseConv3DNcdhwCdhwOp: Windowed =
            product("ndhwkijc", "nc[dk][hi][wj], ckij -> ncdhw");
        /// Several 3-D convolutions of each channel.
        "depthwise_conv_3d_ndhwc_dhwcm" DepthwiseConv3DNdhwcDhwcmOp: Windowed =
            product("ndhwmkijc", "n[dk][hi][wj]c, kijcm -> ndhwcm");

        /// The sum of each 1-D window, with channels last.
        "pooling_nwc_sum" PoolingNwcSumOp: Windowed = pool(NWC, Add);
        /// The maximum of each 1-D window, with channels last.
        "pooling_nwc_max" PoolingNwcMaxOp: Windowed = pool(NWC, MaxSigned);
        /// The minimum of each 1-D window, with channels last.
        "pooling_nwc_min" PoolingNwcMinOp: Windowed = pool(NWC, MinSigned);
        /// The unsigned maximum of each 1-D window, with channels last.
        "pooling_nwc_max_unsigned" PoolingNwcMaxUnsignedOp: Windowed = pool(NWC, MaxUnsigned);
        /// The unsigned minimum of each 1-D window, with channels last.
        "pooling_nwc_min_unsigned" PoolingNwcMinUnsignedOp: Windowed = pool(NWC, MinUnsigned);
        /// The sum of each 1-D window, with channels first.
        "pooling_ncw_sum" PoolingNcwSumOp: Windowed = pool(NCW, Add);
        /// The maximum of each 1-D window, with channels first.
        "pooling_ncw_max" PoolingNcwMaxOp: Windowed = pool(NCW, MaxSigned);
        /// The sum of each 2-D window, with channels last.
        "pooling_nhwc_sum" PoolingNhwcSumOp: Windowed = pool(NHWC, Add);
        /// The maximum of each 2-D window, with channels last.
        "pooling_nhwc_max" PoolingNhwcMaxOp: Windowed = pool(NHWC, MaxSigned);
        /// The minimum of each 2-D window, with channels last.
        "pooling_nhwc_min" PoolingNhwcMinOp: Windowed = pool(NHWC, MinSigned);
        /// The unsigned maximum of each 2-D window, with channels last.
        "pooling_nhwc_max_unsigned" PoolingNhwcMaxUnsignedOp: Windowed = pool(NHWC, MaxUnsigned);
        /// The unsigned minimum of each 2-D window, with channels last.
        "pooling_nhwc_min_unsigned" PoolingNhwcMinUnsignedOp: Windowed = pool(NHWC, MinUnsigned);
        /// The sum of each 2-D window, with channels first.
        "pooling_nchw_sum" PoolingNchwSumOp: Windowed = pool(NCHW, Add);
        /// The maximum of each 2-D window, with channels first.
        "pooling_nchw_max" PoolingNchwMaxOp: Windowed = pool(NCHW, MaxSigned);
        /// The sum of each 3-D window, with channels last.
        "pooling_ndhwc_sum" PoolingNdhwcSumOp: Windowed = pool(NDHWC, Add);
        /// The maximum of each 3-D window, with channels last.
        "pooling_ndhwc_max" PoolingNdhwcMaxOp: Windowed = pool(NDHWC, MaxSigned);
        /// The minimum of each 3-D window, with channels last.
        "pooling_ndhwc_min" PoolingNdhwcMinOp: Windowed = pool(NDHWC, MinSigned);
    }
}
