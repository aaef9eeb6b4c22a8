//! The enumerations, and the lists that ops hold as arrays of attributes.

use smallvec::SmallVec;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::math::AffineMap;
use tessir_engine::{Attr, Context, Property, Type, enumeration, property};

use super::DIALECT;

enumeration! {
    /// How a reduction, a contraction or a scan combines two values.
    pub enum CombiningKind as DIALECT["vector.kind"] {
        Add = 0 "add", Mul = 1 "mul", MinUI = 2 "minui", MinSI = 3 "minsi", MinNumF = 4 "minnumf",
        MaxUI = 5 "maxui", MaxSI = 6 "maxsi", MaxNumF = 7 "maxnumf", And = 8 "and", Or = 9 "or", Xor = 10 "xor",
        MinimumF = 11 "minimumf", MaximumF = 12 "maximumf",
    }
}

enumeration! {
    /// Whether a dimension of a contraction stays in its result.
    pub enum IteratorType as DIALECT["vector.iterator_type"] {
        Parallel = 0 "parallel",
        Reduction = 1 "reduction",
    }
}

enumeration! {
    /// What `vector.print` writes after its operand.
    pub enum PrintPunctuation as DIALECT["vector.punctuation"] {
        NoPunctuation = 0 "no_punctuation",
        NewLine = 1 "newline",
        Comma = 2 "comma",
        Open = 3 "open",
        Close = 4 "close",
    }
}

impl CombiningKind {
    /// Whether it can combine numbers of type `element`.
    pub fn accepts(self, element: Type) -> bool {
        match self {
            Self::Add | Self::Mul => element.is_number(),
            Self::MinNumF | Self::MaxNumF | Self::MinimumF | Self::MaximumF => element.is_float(),
            _ => element.is_int_or_index(),
        }
    }
}

/// One flag for each dimension.
pub type Flags = SmallVec<[bool; 8]>;

/// The property that is an array of `i64` attributes, `[1, 2]`.
pub enum Integers {}

/// The property that is an array of `true` and `false`.
pub enum Booleans {}

/// The property that is an array of [`IteratorType`]s.
pub enum IteratorTypes {}

/// The property that is an array of three affine maps.
pub enum IndexingMaps {}

fn items<'a, P: Property, List: FromIterator<P::Value<'a>>>(cx: &'a Context, array: Attr) -> Option<List> {
    array.as_array(cx)?.iter().map(|&item| P::get(cx, item)).collect()
}

fn array<'a, P: Property>(cx: &Context, items: impl IntoIterator<Item = P::Value<'a>>) -> Attr {
    Attr::array(cx, &items.into_iter().map(|item| P::make(cx, item)).collect::<SmallVec<[Attr; 8]>>())
}

property!(Integers => StaticList, "an array of i64", items::<i64, _>, |cx, list| array::<i64>(cx, list));
property!(Booleans => Flags, "an array of true and false", items::<bool, _>, |cx, list| array::<bool>(cx, list));
property!(IteratorTypes => SmallVec<[IteratorType; 8]>, "an array of #vector.iterator_type", items::<IteratorType, _>,
    |cx, list| array::<IteratorType>(cx, list));
property!(IndexingMaps => [&'a AffineMap; 3], "an array of three affine maps",
    |cx, attr| items::<AffineMap, SmallVec<[_; 3]>>(cx, attr)?.into_inner().ok(),
    |cx, list| array::<AffineMap>(cx, list));
