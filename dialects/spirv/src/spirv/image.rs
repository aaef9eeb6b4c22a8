//! Images, and the few ops of graphics stages.

use tessir_engine::interfaces::Precondition;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, Part};
use tessir_engine::{Context, Op, Result, Scope, Type, ops};

use super::constraints::*;
use super::enums::{parse_quoted, print_quoted};
use super::spec::{Dim, ImageOperands, StorageClass};
use super::{Case, DIALECT, Enumerant, ImageType, SpirvType, storage_class};

ops! { DIALECT = "spirv";
    /// The image of a sampled image.
    "Image" ImageOp<T: SAMPLED_IMAGE>(sampled_image: T) -> (result: image_of(T))
        "$sampled_image attr-dict `:` type($sampled_image)"
        : Pure;
    /// The size of an image in each dimension, and its layers.
    "ImageQuerySize" ImageQuerySizeOp(image: IMAGE) -> (result: INTS)
        "$image attr-dict `:` type($image) `->` type($result)"
        : Pure, verify = verify_size, implements = [Precondition::UNPROVEN];
    /// The size of one level of an image. MLIR has no such op.
    "ImageQuerySizeLod" ImageQuerySizeLodOp(image: IMAGE, level: INT) -> (result: INTS)
        "$image `,` $level attr-dict `:` type($image) `,` type($level) `->` type($result)" : Pure,
        implements = [Precondition::UNPROVEN];
    /// A pointer to a texel, for atomic operations. MLIR has no such op.
    "ImageTexelPointer" ImageTexelPointerOp(image: POINTER, coordinate: INTS, sample: INT) -> (result: POINTER)
        "$image `,` $coordinate `,` $sample attr-dict `:` type($image) `,` type($coordinate) `,` type($sample) `->` \
         type($result)"
        : Pure;
    /// Reads a texel of a storage image.
    "ImageRead" ImageReadOp(image: IMAGE, coordinate: NUMBERS, operand_arguments: [VALUE])
        {image_operands?: Case<ImageOperands>} -> (result: NUMBERS)
        "$image `,` $coordinate custom<Mask>($image_operands) (`,` $operand_arguments^)? attr-dict
         `:` \
         type($image) `,` type($coordinate) (`,` type($operand_arguments)^)? `->` type($result)",
        verify = verify_storage;
    /// Writes a texel of a storage image.
    "ImageWrite" ImageWriteOp(image: IMAGE, coordinate: NUMBERS, texel: NUMBERS, operand_arguments: [VALUE])
        {image_operands?: Case<ImageOperands>}
        "$image `,` $coordinate `,` $texel custom<Mask>($image_operands) (`,` $operand_arguments^)? \
         attr-dict
         `:` type($image) `,` type($coordinate) `,` type($texel) (`,` type($operand_arguments)^)?",
        verify = verify_storage;
    /// Reads a texel of an image that is meant for sampling.
    "ImageFetch" ImageFetchOp(image: IMAGE, coordinate: INTS, operand_arguments: [VALUE])
        {image_operands?: Case<ImageOperands>} -> (result: TEXEL)
        "$image `,` $coordinate custom<Mask>($image_operands) (`,` $operand_arguments^)? attr-dict
         `:` \
         type($image) `,` type($coordinate) (`,` type($operand_arguments)^)? `->` type($result)",
        verify = verify_fetch;
    /// Samples an image at a given level of detail.
    "ImageSampleExplicitLod" ImageSampleExplicitLodOp(
        sampled_image: SAMPLED_IMAGE, coordinate: NUMBERS, operand_arguments: [VALUE],
    ) {image_operands: Case<ImageOperands>} -> (result: TEXEL)
        "$sampled_image `,` $coordinate custom<Mask>($image_operands) (`,` $operand_arguments^)? attr-dict
         \
         `:` type($sampled_image) `,` type($coordinate) (`,` type($operand_arguments)^)? `->` type($result)"
        : Pure, verify = verify_sample, implements = [Precondition::UNPROVEN];
    /// Samples an image at the level of detail that the neighbouring fragments imply.
    "ImageSampleImplicitLod" ImageSampleImplicitLodOp(
        sampled_image: SAMPLED_IMAGE, coordinate: NUMBERS, operand_arguments: [VALUE],
    ) {image_operands?: Case<ImageOperands>} -> (result: TEXEL)
        "$sampled_image `,` $coordinate custom<Mask>($image_operands) (`,` $operand_arguments^)? attr-dict
         \
         `:` type($sampled_image) `,` type($coordinate) (`,` type($operand_arguments)^)? `->` type($result)"
        : Pure + Convergent, verify = verify_sample;
    /// Samples an image at a projected coordinate, and compares with a depth.
    "ImageSampleProjDrefImplicitLod" ImageSampleProjDrefImplicitLodOp(
        sampled_image: SAMPLED_IMAGE, coordinate: NUMBERS, dref: Type::F32, operand_arguments: [VALUE],
    ) {image_operands?: Case<ImageOperands>} -> (result: NUMBER)
        "$sampled_image `,` $coordinate `,` $dref custom<Mask>($image_operands) (`,` $operand_arguments^)? \
         attr-dict
         `:` type($sampled_image) `,` type($coordinate) `,` type($dref) (`,` \
         type($operand_arguments)^)? `->` type($result)"
        : Pure + Convergent, verify = verify_sample;
    /// Compares four neighbouring texels with a depth.
    "ImageDrefGather" ImageDrefGatherOp(
        sampled_image: SAMPLED_IMAGE, coordinate: FLOATS, dref: Type::F32, operand_arguments: [VALUE],
    ) {image_operands?: Case<ImageOperands>} -> (result: TEXEL)
        "$sampled_image `,` $coordinate `,` $dref custom<Mask>($image_operands) (`,` $operand_arguments^)? \
         attr-dict
         `:` type($sampled_image) `,` type($coordinate) `,` type($dref) (`,` \
         type($operand_arguments)^)? `->` type($result)"
        : Pure, verify = verify_sample, implements = [Precondition::UNPROVEN];

    /// Adds the outputs as a vertex to the current primitive.
    "EmitVertex" EmitVertexOp "attr-dict";
    /// Ends the current primitive.
    "EndPrimitive" EndPrimitiveOp "attr-dict";
    /// Ends a task shader, and starts a grid of mesh shaders.
    "EXT.EmitMeshTasks" ExtEmitMeshTasksOp(
        group_count_x: UINT32, group_count_y: UINT32, group_count_z: UINT32, payload?: POINTER,
    )
        "operands attr-dict `:` type(operands)"
        : Terminator, verify = verify_payload;
    /// Says how many vertices and primitives a mesh shader gives.
    "EXT.SetMeshOutputs" ExtSetMeshOutputsOp(vertex_count: UINT32, primitive_count: UINT32)
        "operands attr-dict `:` type(operands)";
}

/// `["Lod"]`, if the op has image operands.
const MASK: Directive = Directive::new(
    |p, parsed, parts| {
        if p.eat(TokenKind::LSquare) {
            parsed.set(parts[0], parse_quoted::<ImageOperands>(p)?.attr(p));
            p.expect(TokenKind::RSquare)?;
        }
        Ok(())
    },
    |op, p, parts: &[Part]| {
        if let Some(mask) = parts[0].prop(p.ir(), op).and_then(|attr| ImageOperands::of(p.ir(), attr)) {
            p.char(b'[');
            print_quoted(p, mask);
            p.char(b']');
        }
    },
);

fn image_of(cx: &Context, ty: Type) -> Option<Type> {
    if let SpirvType::SampledImage(image) = SpirvType::of(cx, ty)? { Some(image) } else { None }
}

/// The type of the image that `op` works on.
fn image(op: Op, ir: &Scope<'_>) -> Result<ImageType> {
    let ty = op.operand(ir, 0).ty(ir);
    match SpirvType::of(ir, image_of(ir, ty).unwrap_or(ty)) {
        Some(SpirvType::Image(image)) => Ok(image),
        _ => Err(op.error(ir, "needs an image")),
    }
}

/// Checks what all ops that read or write texels share, and returns the image's type.
fn check_access(op: Op, ir: &Scope<'_>) -> Result<ImageType> {
    let image = image(op, ir)?;
    let mask = op.prop(ir, 0).and_then(|attr| ImageOperands::of(ir, attr)).unwrap_or(ImageOperands::NONE);
    let texel = component(ir, op.results(ir).get(0).unwrap_or_else(|| op.operand(ir, 2)).ty(ir));
    if image.element != Type::NONE {
        expect_type(op, ir, "the components of a texel", texel, image.element)?;
    }
    let needed = ImageOperands::DEF.parameters(mask.bits()).len();
    let arguments = op.operand_group(ir, op.def(ir).operands.defs.len() - 1);
    ensure!(
        op,
        ir,
        needed == arguments.len(),
        "needs {needed} arguments for its image operands, but has {}",
        arguments.len()
    );
    let is_explicit = op.is::<ImageSampleExplicitLodOp>(ir);
    let is_fetch = op.is::<ImageFetchOp>(ir);
    let is_implicit = op.is::<ImageSampleImplicitLodOp>(ir) || op.is::<ImageSampleProjDrefImplicitLodOp>(ir);
    let [bias, lod, grad] =
        [ImageOperands::BIAS, ImageOperands::LOD, ImageOperands::GRAD].map(|flag| mask.contains(flag));
    ensure!(op, ir, !is_explicit || lod != grad, "needs one of the image operands Lod and Grad");
    ensure!(
        op,
        ir,
        (!bias || is_implicit) && (!lod || is_explicit || is_fetch) && (!grad || is_explicit),
        "cannot choose its level of detail in this way"
    );
    if bias || lod {
        let level = arguments.at(0).ty(ir);
        let has_levels = matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimCube);
        ensure!(op, ir, has_levels && !image.multisampled, "chooses a level of detail of an image that has none");
        ensure!(
            op,
            ir,
            if is_fetch { level.is_integer() } else { level.is_float() },
            "cannot take a '{}' as a level of detail",
            level.display(ir)
        );
    }
    if grad {
        let count = length(ir, op.operand(ir, 1).ty(ir)) - i64::from(image.arrayed);
        let is_gradient = arguments.types().take(2).all(|ty| FLOATS.accepts(ir, ty) && length(ir, ty) == count);
        ensure!(op, ir, is_gradient, "needs gradients of {count} floats");
    }
    Ok(image)
}

fn verify_storage(op: Op, ir: &Scope<'_>) -> Result {
    let image = check_access(op, ir)?;
    ensure!(op, ir, image.sampled != Some(true), "needs an image that is NoSampler or SamplerUnknown");
    ensure!(op, ir, image.dim != Dim::DimSubpassData || op.is::<ImageReadOp>(ir), "cannot write to SubpassData");
    Ok(())
}

fn verify_fetch(op: Op, ir: &Scope<'_>) -> Result {
    let image = check_access(op, ir)?;
    ensure!(
        op,
        ir,
        image.sampled == Some(true) && image.dim != Dim::DimCube,
        "needs an image that is NeedSampler, and no Cube"
    );
    Ok(())
}

fn verify_sample(op: Op, ir: &Scope<'_>) -> Result {
    let image = check_access(op, ir)?;
    ensure!(op, ir, !image.multisampled, "needs an image that is SingleSampled");
    let is_flat = matches!(image.dim, Dim::Dim2D | Dim::DimCube | Dim::DimRect);
    ensure!(op, ir, is_flat || !op.is::<ImageDrefGatherOp>(ir), "needs an image that is Dim2D, Cube or Rect");
    Ok(())
}

fn verify_size(op: ImageQuerySizeOp, ir: &Scope<'_>) -> Result {
    let image = image(*op, ir)?;
    let count = i64::from(image.arrayed)
        + match image.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim2D | Dim::DimCube | Dim::DimRect => 2,
            Dim::Dim3D => 3,
            _ => return Err(op.error(ir, format_args!("cannot measure {}", image.dim.keyword()))),
        };
    let has_one_level =
        image.multisampled || image.sampled != Some(true) || matches!(image.dim, Dim::DimBuffer | Dim::DimRect);
    ensure!(op, ir, has_one_level, "cannot measure an image with levels of detail; use 'spirv.ImageQuerySizeLod'");
    ensure!(op, ir, length(ir, op.result(ir).ty(ir)) == count, "must give {count} sizes for this image");
    Ok(())
}

fn verify_payload(op: ExtEmitMeshTasksOp, ir: &Scope<'_>) -> Result {
    let is_payload = |ty| storage_class(ir, ty) == Some(StorageClass::TaskPayloadWorkgroupEXT);
    ensure!(
        op,
        ir,
        op.payload(ir).is_none_or(|payload| is_payload(payload.ty(ir))),
        "needs its payload in TaskPayloadWorkgroupEXT storage"
    );
    Ok(())
}
