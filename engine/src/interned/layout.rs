//! Where the elements of a memref are.

use smallvec::SmallVec;
use tessir_math::Strides;

use super::{AttrKind, DYNAMIC, MemRefType};
use crate::Context;

impl MemRefType<'_> {
    /// Whether the layout is the identity map. That is no layout, or `strided<[1]>`, which is a distinct type.
    pub fn has_identity_layout(self, cx: &Context) -> bool {
        self.layout.is_none_or(|layout| matches!(layout.kind(cx), AttrKind::Strided { strides: [1], offset: 0 }))
    }

    /// The stride of each dimension and the offset, in elements, any of which may be [`DYNAMIC`].
    /// `None` if the layout is not linear in the indices.
    pub fn strides_and_offset(self, cx: &Context) -> Option<(SmallVec<[i64; 4]>, i64)> {
        let Strides { strides, offset } = match self.layout.map(|layout| layout.kind(cx)) {
            None => Strides::contiguous(self.shape.iter().map(|&size| (size != DYNAMIC).then_some(size))),
            Some(AttrKind::Strided { strides, offset }) => return Some((strides.into(), offset)),
            Some(AttrKind::AffineMap(map)) => map.strides()?,
            Some(_) => return None,
        };
        Some((strides.into_iter().map(|stride| stride.unwrap_or(DYNAMIC)).collect(), offset.unwrap_or(DYNAMIC)))
    }
}
