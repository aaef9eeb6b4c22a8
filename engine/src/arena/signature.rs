//! An op without the identity of its values. Programs repeat few of these many times, so what follows from one alone,
//! such as an op's text or its agreement with its declaration, is worked out once.

use super::{Body, Op};
use crate::Attr;
use crate::support::scoped::mix;

const WORDS: usize = 16;
const HEADER: usize = 4;

/// An op's kind, properties, other attributes, and the types of its operands and results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Signature([u32; WORDS]);

impl Signature {
    /// The signature of no op.
    pub(crate) const NONE: Self = Self([0; WORDS]);
}

impl Op {
    /// Writes the op's signature, mixed with `salt`, and returns its hash. `None` if the op has too many parts.
    #[inline(always)]
    pub(crate) fn signature(self, ir: &Body, salt: u32, signature: &mut Signature) -> Option<usize> {
        let row = ir.ops.get(self.0);
        let props = ir.props.get(row.prop_run());
        let values = (row.operands.len + row.results.len) as usize;
        if props.len() > u32::BITS as usize || values > WORDS - HEADER {
            return None;
        }
        let words = &mut signature.0;
        *words = [0; WORDS];
        let kind = (row.def.slot.peek() as u32) << 8 | row.operands.len << 4 | row.results.len;
        let attrs = row.attrs.map_or(0, Attr::to_bits);
        let mut len = HEADER;
        let mut present = 0u32;
        let mut hash = u64::from(kind) << 32 | u64::from(attrs);
        let mut add = |word: u32, counts: bool| {
            words[len % WORDS] = word;
            len += usize::from(counts);
            hash = (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        };
        for prop in props {
            add(prop.map_or(0, Attr::to_bits), prop.is_some());
            present = present << 1 | u32::from(prop.is_some());
        }
        ir.uses.get(row.operands).iter().for_each(|operand| add(ir.values[operand.target].ty.to_bits(), true));
        row.results.indices().for_each(|result| add(ir.values[result].ty.to_bits(), true));
        words[..HEADER].copy_from_slice(&[kind, attrs, present, salt]);
        // Every unregistered op has a name, and so some property. A kind that no view has loaded has no number.
        (len <= WORDS && (kind >> 8 != 0 || !self.is_registered(ir))).then(|| mix(hash ^ u64::from(salt)) as usize)
    }

    /// The rows of the operands.
    #[inline]
    pub(crate) fn operand_rows(self, ir: &Body) -> impl ExactSizeIterator<Item = usize> + Clone {
        ir.uses.get(ir.ops.get(self.0).operands).iter().map(|operand| operand.target as usize)
    }

    /// The row of the operand at `index`.
    #[inline]
    pub(crate) fn operand_row(self, ir: &Body, index: usize) -> usize {
        ir.uses.get(ir.ops.get(self.0).operands)[index].target as usize
    }

    /// The rows of the results.
    #[inline]
    pub(crate) fn result_rows(self, ir: &Body) -> std::ops::Range<usize> {
        let run = ir.ops.get(self.0).results;
        run.start as usize..(run.start + run.len) as usize
    }
}

/// Remembers a `T` for recent signatures. It starts small, and grows while it keeps missing.
pub(crate) struct SignatureCache<T> {
    slots: Vec<(Signature, T)>,
    misses: usize,
}

impl<T> Default for SignatureCache<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), misses: 0 }
    }
}

impl<T: Clone + Default> SignatureCache<T> {
    const MOST_SLOTS: usize = 1 << 13;

    #[inline(always)]
    pub(crate) fn get(&self, hash: usize, signature: &Signature) -> Option<&T> {
        let find = |hash: usize| {
            let slot = self.slots.get(hash & self.slots.len().wrapping_sub(1))?;
            let difference = slot.0.0.iter().zip(signature.0).fold(0, |all, (own, other)| all | own ^ other);
            (difference == 0).then_some(&slot.1)
        };
        find(hash).or_else(|| find(hash ^ 1))
    }

    /// Adds an entry. The one in its place moves to the slot beside.
    pub(crate) fn insert(&mut self, hash: usize, signature: &Signature, value: T) {
        self.misses += 1;
        if self.misses > self.slots.len() && self.slots.len() < Self::MOST_SLOTS {
            self.slots = vec![(Signature::NONE, T::default()); (8 * self.slots.len()).max(16)];
        }
        let place = hash & (self.slots.len() - 1);
        let earlier = std::mem::replace(&mut self.slots[place], (*signature, value));
        if earlier.0 != Signature::NONE {
            self.slots[place ^ 1] = earlier;
        }
    }
}
