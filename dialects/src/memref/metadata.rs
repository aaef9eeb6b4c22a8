//! What types say about the offsets, sizes and strides that ops give or take as values.

use tessir_engine::{Body, Builder, DYNAMIC, FoldResult, Value};

use super::layout::{ranked, strides_of};
use super::{ExtractStridedMetadataOp, ReinterpretCastOp, Slice};
use crate::arith::ConstantOp;
use crate::mixed;

/// Makes static the entries of `slice` that are constants, or that the strided type of `memref` gives.
fn with_known(ir: &Body, mut slice: Slice, memref: Value) -> Slice {
    let memref = ranked(ir, memref);
    let (strides, offset) = strides_of(ir, memref);
    let lists = [
        (&mut slice.offsets, &[offset][..], 0),
        (&mut slice.sizes, memref.shape, 0),
        (&mut slice.strides, &strides, i64::MIN),
    ];
    for (list, known, least) in lists {
        mixed::fold_constants(ir, list, |constant| constant >= least);
        list.iter_mut()
            .zip(known)
            .filter(|entry| *entry.1 != DYNAMIC)
            .for_each(|(entry, &known)| *entry = mixed::index(ir, known));
    }
    slice
}

impl ExtractStridedMetadataOp {
    /// The offset, the sizes and the strides: constants where the source's type has them, and else the op's results.
    pub fn known_slice(self, ir: &Body) -> Slice {
        let list = |values: tessir_engine::Values<'_>| values.map(FoldResult::Value).collect();
        let results = Slice {
            offsets: list(self.results(ir).slice(1..2)),
            sizes: list(self.sizes(ir)),
            strides: list(self.strides(ir)),
        };
        with_known(ir, results, self.source(ir))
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
        with_known(ir, self.slice(ir), self.result(ir))
    }
}
