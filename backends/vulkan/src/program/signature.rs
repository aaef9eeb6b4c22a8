//! What a kernel can take, and how numbers lie in memory.

use tessir_engine::{Context, Type};

/// An argument of a kernel.
#[derive(Clone, Copy)]
pub(super) enum Parameter {
    Scalar,
    Memref { rank: usize, element_bytes: usize },
}

impl Parameter {
    pub(super) fn of(cx: &Context, ty: Type) -> Option<Self> {
        let is_plain = |ty: Type| ty.is_index() || ty == Type::I1 || is_machine_number(ty);
        let Some(memref) = ty.as_memref(cx) else {
            return is_plain(ty).then_some(Self::Scalar);
        };
        let is_vector = memref.element.as_vector(cx).is_some_and(|vector| {
            matches!(vector.shape, [2 | 4]) && vector.scalable == [false] && is_machine_number(vector.element)
        });
        memref.strides_and_offset(cx).filter(|_| is_vector || is_plain(memref.element))?;
        Some(Self::Memref { rank: memref.shape.len(), element_bytes: bytes(cx, memref.element)? })
    }

    pub(super) fn slot_count(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Memref { rank, .. } => 2 + 2 * rank,
        }
    }
}

fn is_machine_number(ty: Type) -> bool {
    [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64].contains(&ty)
}

/// No less than the distance between elements of this type on the host, and exactly that for those of a [`Parameter`].
pub(super) fn bytes(cx: &Context, ty: Type) -> Option<usize> {
    if let Some(part) = ty.as_complex(cx) {
        return Some(2 * bytes(cx, part)?);
    }
    if let Some(vector) = ty.as_vector(cx).filter(|vector| !vector.scalable.contains(&true)) {
        let grow = |bytes: usize, &size: &i64| bytes.checked_mul((size as usize).checked_next_power_of_two()?);
        return vector.shape.iter().try_fold(bytes(cx, vector.element)?, grow);
    }
    Some((if ty.is_index() { 64 } else { ty.width()? } as usize).div_ceil(8).next_power_of_two())
}
