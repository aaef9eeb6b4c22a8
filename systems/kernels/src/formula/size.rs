//! Sizes and strides, as polynomials over the numbers that are known only at run time.

use std::ops::{Add, Mul};

use smallvec::SmallVec;

/// A scalar that is known only at run time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Symbol(pub(crate) usize);

type Factors = SmallVec<[Symbol; 2]>;

/// A sum of multiples of products of symbols. Equal polynomials compare equal. It wraps around, as indices do.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Size {
    /// Sorted, with sorted factors, and with no multiple of 0.
    terms: Vec<(Factors, i64)>,
}

impl Size {
    /// What planning takes a number to be that is known only at run time.
    pub(crate) const TYPICAL: i64 = 96;

    fn sum(terms: impl IntoIterator<Item = (Factors, i64)>) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.iter_mut().for_each(|(factors, _)| factors.sort_unstable());
        terms.sort_unstable();
        terms.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            if is_same {
                earlier.1 = earlier.1.wrapping_add(later.1);
            }
            is_same
        });
        terms.retain(|&(_, multiple)| multiple != 0);
        Self { terms }
    }

    pub(crate) fn product<'a>(sizes: impl IntoIterator<Item = &'a Self>) -> Self {
        sizes.into_iter().fold(1.into(), |product, size| &product * size)
    }

    pub(crate) fn terms(&self) -> impl ExactSizeIterator<Item = (&[Symbol], i64)> {
        self.terms.iter().map(|(factors, multiple)| (&factors[..], *multiple))
    }

    /// The term that has no symbol.
    pub(crate) fn constant_part(&self) -> i64 {
        self.terms().find(|(factors, _)| factors.is_empty()).map_or(0, |(_, multiple)| multiple)
    }

    pub(crate) fn known(&self) -> Option<i64> {
        self.terms().all(|(factors, _)| factors.is_empty()).then(|| self.constant_part())
    }

    pub(crate) fn is_known(&self) -> bool {
        self.known().is_some()
    }

    pub(crate) fn is(&self, number: i64) -> bool {
        self.known() == Some(number)
    }

    /// A guess of its magnitude, which is exact if it is known.
    pub(crate) fn estimate(&self) -> i64 {
        let magnitude = |(factors, multiple): (&[Symbol], i64)| {
            factors.iter().fold(multiple.saturating_abs(), |product, _| product.saturating_mul(Self::TYPICAL))
        };
        self.terms().map(magnitude).fold(0, i64::saturating_add)
    }

    pub(crate) fn rename(&self, rename: &mut impl FnMut(Symbol) -> Symbol) -> Self {
        Self::sum(self.terms().map(|(factors, multiple)| (factors.iter().map(|&it| rename(it)).collect(), multiple)))
    }
}

impl From<i64> for Size {
    fn from(number: i64) -> Self {
        Self::sum([(Factors::new(), number)])
    }
}

impl From<Symbol> for Size {
    fn from(symbol: Symbol) -> Self {
        Self::sum([(Factors::from_elem(symbol, 1), 1)])
    }
}

impl Add for &Size {
    type Output = Size;

    fn add(self, other: Self) -> Size {
        Size::sum(self.terms.iter().chain(&other.terms).cloned())
    }
}

impl Mul for &Size {
    type Output = Size;

    fn mul(self, other: Self) -> Size {
        Size::sum(self.terms().flat_map(|(ours, multiple)| {
            other
                .terms()
                .map(move |(theirs, by)| (ours.iter().chain(theirs).copied().collect(), multiple.wrapping_mul(by)))
        }))
    }
}
