//! What types say about the offsets, sizes and strides that ops give or take as values.

use tessir_engine::arena::Values;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Body, Builder, Context, DYNAMIC, Type, Value};

use super::layout::{ranked, strides_of};
use super::{ExtractStridedMetadataOp, ReinterpretCastOp, Slice};
use crate::arith::ConstantOp;
use crate::mixed;

impl Slice {
    /// Takes over the offset, sizes and strides that `ty` gives, if it is a strided memref.
    pub fn adopt_static(&mut self, cx: &Context, ty: Type) {
        let Some((shape, (strides, offset))) =
            ty.as_memref(cx).and_then(|memref| Some((memref.shape, memref.strides_and_offset(cx)?)))
        else {
            return;
        };
        for (list, known) in
            [(&mut self.offsets, &[offset][..]), (&mut self.sizes, shape), (&mut self.strides, &strides)]
        {
            list.iter_mut()
                .zip(known)
                .filter(|entry| *entry.1 != DYNAMIC)
                .for_each(|(entry, &known)| *entry = mixed::index(cx, known));
        }
    }
}

impl ExtractStridedMetadataOp {
    /// Its results for the offset, the sizes and the strides.
    pub fn result_slice(self, ir: &Body) -> Slice {
        let list = |values: Values<'_>| values.map(FoldResult::Value).collect();
        Slice {
            offsets: list(self.results(ir).slice(1..2)),
            sizes: list(self.sizes(ir)),
            strides: list(self.strides(ir)),
        }
    }

    /// As [`Self::result_slice`], with constants where the source's type has them.
    pub fn known_slice(self, ir: &Body) -> Slice {
        let mut slice = self.result_slice(ir);
        slice.adopt_static(ir, self.source(ir).ty(ir));
        slice
    }

    /// The results that are used although the source's type gives them.
    pub(super) fn needless_results(self, ir: &Body) -> impl Iterator<Item = (Value, i64)> {
        let memref = ranked(ir, self.source(ir));
        let (strides, offset) = strides_of(ir, memref);
        let known = [offset].into_iter().chain(memref.shape.iter().copied()).chain(strides);
        self.results(ir).skip(1).zip(known).filter(|&(result, known)| known != DYNAMIC && !result.is_unused(ir))
    }

    /// A pattern that replaces the results that the source's type gives by constants.
    pub fn use_known_results(self, b: &mut Builder<'_>) -> Option<()> {
        let needless: smallvec::SmallVec<[_; 8]> = self.needless_results(b).collect();
        for &(result, known) in &needless {
            let constant = ConstantOp::index(b, known);
            b.replace_uses(result, constant);
        }
        needless.first()?;
        if let Some(source) = self.uncast_source(b) {
            b.set_operand(*self, 0, source);
        }
        Some(())
    }

    /// The strided memref that the source was cast from.
    pub(super) fn uncast_source(self, ir: &Body) -> Option<Value> {
        let source = self.source(ir).defined_by::<super::CastOp>(ir)?.source(ir);
        source.ty(ir).as_memref(ir)?.strides_and_offset(ir).map(|_| source)
    }
}

impl ReinterpretCastOp {
    /// Its entries, with all that are known made static.
    pub(super) fn known_slice(self, ir: &Body) -> Slice {
        let mut slice = self.slice(ir);
        mixed::fold_constants(ir, &mut slice.offsets, |offset| offset >= 0);
        mixed::fold_constants(ir, &mut slice.sizes, |size| size >= 0);
        mixed::fold_constants(ir, &mut slice.strides, |_| true);
        slice.adopt_static(ir, self.result(ir).ty(ir));
        slice
    }
}
