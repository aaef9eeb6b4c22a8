//! The sizes and alignments of types under a data layout.

use smallvec::SmallVec;
use tessir_engine::{Attr, Body, Context, Op, Scope, Type, recurse};

use super::{Spec, entries};
use crate::llvm::{self, LlvmType, StructType};

/// The data layout that holds at some place: the entries of the modules around it, the innermost first.
#[derive(Clone, Default, Debug)]
pub struct DataLayout(SmallVec<[Attr; 2]>);

/// The `#dlti.dl_spec` of `op` itself.
pub(super) fn spec_of(ir: &Body, op: Op) -> Option<Attr> {
    op.attrs(ir).iter().map(|entry| entry.value).find(|&value| Spec::of(ir, value).is_some())
}

/// The numbers of a dense vector of `i64`, up to one more than any entry has.
pub(super) fn numbers(cx: &Context, value: Attr) -> Option<SmallVec<[u64; 5]>> {
    let dense = value.as_dense(cx).filter(|dense| dense.ty.element(cx) == Some(Type::I64))?;
    dense.ints(cx)?.take(5).map(|number| number.to_u64()).collect()
}

impl DataLayout {
    /// The layout inside `op`, which is in the body of `scope`.
    pub fn at(scope: &Scope<'_>, op: Op) -> Self {
        let outer = scope.ancestors(op).filter_map(|parent| spec_of(parent.ir, parent.op));
        Self(spec_of(scope, op).into_iter().chain(outer).collect())
    }

    /// The layout that `op` itself gives, whatever is around it.
    pub fn of(ir: &Body, op: Op) -> Self {
        Self(spec_of(ir, op).into_iter().collect())
    }

    /// The keys and values of all entries, the innermost first.
    pub fn entries<'a>(&'a self, cx: &'a Context) -> impl Iterator<Item = (Attr, Attr)> + Clone {
        self.0.iter().flat_map(|&spec| entries(cx, spec))
    }

    /// The value for a name such as `dlti.endianness`.
    pub fn named(&self, cx: &Context, name: &str) -> Option<Attr> {
        Some(self.entries(cx).find(|entry| entry.0.as_string(cx).is_some_and(|key| key.is(cx, name)))?.1)
    }

    /// The number of bits in an `index`, if the layout says.
    pub fn index_width(&self, cx: &Context) -> Option<u32> {
        self.for_type(cx, Type::INDEX)?.as_i64(cx)?.try_into().ok()
    }

    /// The number of bytes that a value of type `ty` takes, without the padding that aligns a next one. `None` if it
    /// has no fixed size.
    pub fn size(&self, cx: &Context, ty: Type) -> Option<u64> {
        Some(self.measure(cx, ty, &mut Measures::default())?.0)
    }

    /// The alignment in bytes that the ABI requires of `ty`.
    pub fn alignment(&self, cx: &Context, ty: Type) -> Option<u64> {
        Some(self.measure(cx, ty, &mut Measures::default())?.1)
    }

    fn for_type(&self, cx: &Context, ty: Type) -> Option<Attr> {
        Some(self.entries(cx).find(|entry| entry.0.as_type() == Some(ty))?.1)
    }

    /// The number at `position` of the entry for `ty`, in bytes.
    fn bytes(&self, cx: &Context, ty: Type, position: usize) -> Option<u64> {
        Some((numbers(cx, self.for_type(cx, ty)?)?.get(position)? / 8).max(1))
    }

    fn measure(&self, cx: &Context, ty: Type, known: &mut Measures) -> Option<(u64, u64)> {
        if let Some(&measured) = known.get(&ty) {
            return measured;
        }
        // A struct that holds itself finds this entry, and so has no size.
        known.insert(ty, None);
        let measured = recurse(|| self.measure_anew(cx, ty, known));
        known.insert(ty, measured);
        measured
    }

    fn measure_anew(&self, cx: &Context, ty: Type, known: &mut Measures) -> Option<(u64, u64)> {
        if ty.is_number() {
            let width = ty.width().unwrap_or_else(|| self.index_width(cx).unwrap_or(64));
            let size = u64::from(width.div_ceil(8));
            let alignment = match ty.is_float() {
                true => self.bytes(cx, ty, 0).unwrap_or(size.next_power_of_two()),
                false => {
                    self.integer_alignment(cx, width).unwrap_or(if width < 64 { size.next_power_of_two() } else { 4 })
                }
            };
            return Some((size, alignment));
        }
        match LlvmType::of(cx, ty) {
            Some(LlvmType::Pointer(_)) => {
                let part =
                    |position| self.bytes(cx, ty, position).or_else(|| self.bytes(cx, llvm::pointer(cx, 0), position));
                Some((part(0).unwrap_or(8), part(1).unwrap_or(8)))
            }
            Some(LlvmType::Array(len, element)) => {
                let (size, alignment) = self.measure(cx, element, known)?;
                Some((size.checked_next_multiple_of(alignment)?.checked_mul(len)?, alignment))
            }
            Some(LlvmType::Struct(StructType { fields, packed, .. })) => {
                let mut end = 0u64;
                let mut most = 1;
                for field in fields?.iter() {
                    let (size, alignment) = self.measure(cx, field, known)?;
                    let alignment = if packed { 1 } else { alignment };
                    end = end.checked_next_multiple_of(alignment)?.checked_add(size)?;
                    most = most.max(alignment);
                }
                let least = self.bytes(cx, llvm::structure(cx, &[]), 0).filter(|_| !packed).unwrap_or(1);
                Some((end.checked_next_multiple_of(most)?, most.max(least)))
            }
            _ => {
                let vector = ty.as_vector(cx).filter(|vector| !vector.scalable.contains(&true))?;
                let (&last, outer) = vector.shape.split_last().unwrap_or((&1, &[]));
                let row = (last as u64)
                    .checked_next_power_of_two()?
                    .checked_mul(self.measure(cx, vector.element, known)?.0)?;
                let size = outer.iter().try_fold(row, |size, &len| size.checked_mul(len as u64))?;
                Some((size, size.checked_next_power_of_two()?))
            }
        }
    }

    /// From the entry for the narrowest integer that is at least as wide, or else for the widest.
    fn integer_alignment(&self, cx: &Context, width: u32) -> Option<u64> {
        let listed = self.entries(cx).filter_map(|entry| entry.0.as_type().filter(|ty| ty.is_integer()));
        let wider = listed.clone().filter(|ty| ty.width() >= Some(width)).min_by_key(|ty| ty.width());
        self.bytes(cx, wider.or_else(|| listed.max_by_key(|ty| ty.width()))?, 0)
    }
}

/// The size and alignment of each type that has been met.
type Measures = tessir_engine::HashMap<Type, Option<(u64, u64)>>;
