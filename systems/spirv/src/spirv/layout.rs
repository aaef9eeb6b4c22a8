//! The offsets and strides that Vulkan's storage buffers give to composite types.

use tessir_engine::{Attr, Context, HashMap, Type};
use tessir_spirv_dialects::spirv::spec::{Decoration, StorageClass};
use tessir_spirv_dialects::spirv::{SpecLength, SpirvType, StructType, element_count, storage_class};

/// `ty` with the offsets and strides that it lacks. `None` if part of it has no size, as `i1` and a run-time array
/// before the end have not, if it does not fit 4 GiB, or if a struct with a name would have to change.
pub fn with_layout(cx: &Context, ty: Type) -> Option<Type> {
    lay_out(cx, ty, &mut HashMap::default()).map(|layout| layout.ty)
}

#[derive(Clone, Copy)]
struct Layout {
    ty: Type,
    /// `None` for a type that ends in a run-time array.
    size: Option<u32>,
    alignment: u32,
}

fn lay_out(cx: &Context, ty: Type, known: &mut HashMap<Type, Layout>) -> Option<Layout> {
    if let Some(&layout) = known.get(&ty) {
        return Some(layout);
    }
    let mut part = |ty| tessir_engine::recurse(|| lay_out(cx, ty, known));
    let stride = |element: Layout, given: u32| {
        if given > 0 { Some(given) } else { element.size?.checked_next_multiple_of(element.alignment) }
    };
    let layout = match SpirvType::of(cx, ty) {
        Some(SpirvType::Array(element, len, given)) => {
            let (element, stride) = part(element).and_then(|element| Some((element, stride(element, given)?)))?;
            Layout {
                ty: SpecLength::apply(
                    cx,
                    SpirvType::Array(element.ty, len, stride).get(cx),
                    SpecLength::of_array(cx, ty),
                ),
                size: Some(stride.checked_mul(len)?),
                ..element
            }
        }
        Some(SpirvType::RuntimeArray(element, given)) => {
            let element = part(element)?;
            Layout { ty: SpirvType::RuntimeArray(element.ty, stride(element, given)?).get(cx), size: None, ..element }
        }
        Some(SpirvType::Matrix(column, count)) => {
            part(column).map(|column| Layout { ty, size: Some(column.alignment * count), ..column })?
        }
        Some(SpirvType::Struct(_)) => {
            let mut parts = StructType::of(cx, ty)?;
            let mut end = Some(0u32);
            let mut alignment = 1;
            for member in &mut parts.members {
                let own = part(member.ty)?;
                let offset = *member.offset.get_or_insert(end?.checked_next_multiple_of(own.alignment)?);
                let is_matrix = matches!(SpirvType::of(cx, own.ty), Some(SpirvType::Matrix(..)));
                if is_matrix
                    && member
                        .decorations
                        .iter()
                        .all(|own| !matches!(own.0, Decoration::MatrixStride | Decoration::RowMajor))
                {
                    member.decorations.retain(|own| own.0 != Decoration::ColMajor);
                    let stride = Attr::int(cx, Type::I64, own.alignment.into());
                    member.decorations.extend([(Decoration::ColMajor, None), (Decoration::MatrixStride, Some(stride))]);
                }
                end = own.size.map_or(Some(None), |size| offset.checked_add(size).map(Some))?;
                member.ty = own.ty;
                alignment = alignment.max(own.alignment);
            }
            let size = end.map_or(Some(None), |end| end.checked_next_multiple_of(alignment).map(Some))?;
            Layout { ty: parts.get(cx)?, size, alignment }
        }
        _ if storage_class(cx, ty) == Some(StorageClass::PhysicalStorageBuffer) => {
            Layout { ty, size: Some(8), alignment: 8 }
        }
        _ => {
            let bytes = ty.element_or_self(cx).width().filter(|width| width % 8 == 0)? / 8;
            let count = element_count(cx, ty).unwrap_or(1);
            Layout {
                ty,
                size: Some(bytes.checked_mul(count)?),
                alignment: bytes.max(1) * count.clamp(1, 4).next_power_of_two(),
            }
        }
    };
    known.insert(ty, layout);
    Some(layout)
}
