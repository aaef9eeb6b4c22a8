//! A view of the descriptor by which compiled code passes a memref.
#![allow(unsafe_code)]

use std::slice;

use crate::element::Element;
use crate::stdio::Stream;

/// The start of a ranked descriptor. The sizes follow it, and then the strides.
#[repr(C)]
pub(crate) struct Descriptor<T> {
    allocated: *mut T,
    aligned: *mut T,
    offset: i64,
}

/// A `memref<*xT>`.
#[repr(C)]
pub(crate) struct Unranked<T> {
    rank: i64,
    descriptor: *const Descriptor<T>,
}

/// A memref of any rank whose elements are all valid to access.
pub(crate) struct MemRef<'a, T> {
    base: *mut T,
    offset: i64,
    sizes: &'a [i64],
    strides: &'a [i64],
}

impl<'a, T> MemRef<'a, T> {
    /// # Safety
    /// `descriptor` describes a memref of this rank, and both stay valid for `'a`.
    pub(crate) unsafe fn ranked(rank: i64, descriptor: *const Descriptor<T>) -> Self {
        let rank = rank as usize;
        // SAFETY: The caller vouches for the header, and for the sizes and strides behind it.
        let (header, shape) = unsafe { (&*descriptor, slice::from_raw_parts(descriptor.add(1).cast(), 2 * rank)) };
        let (sizes, strides) = shape.split_at(rank);
        MemRef { base: header.aligned, offset: header.offset, sizes, strides }
    }

    /// # Safety
    /// `memref` and all that it describes stay valid for `'a`.
    pub(crate) unsafe fn unranked(memref: *const Unranked<T>) -> Self {
        // SAFETY: The caller vouches for both levels.
        unsafe { Self::ranked((*memref).rank, (*memref).descriptor) }
    }

    /// The distance of the first element from the base, in elements.
    pub(crate) fn offset(&self) -> i64 {
        self.offset
    }

    pub(crate) fn sizes(&self) -> &'a [i64] {
        self.sizes
    }

    pub(crate) fn strides(&self) -> &'a [i64] {
        self.strides
    }

    /// The address `offset` elements from the base.
    pub(crate) fn address(&self, offset: i64) -> *mut T {
        self.base.wrapping_offset(offset as isize)
    }

    /// The memrefs of one rank less that the first index selects, in order. There are none at rank zero.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Self> {
        (0..self.sizes.first().copied().unwrap_or(0)).map(|index| MemRef {
            base: self.base,
            offset: self.offset + index * self.strides[0],
            sizes: &self.sizes[1..],
            strides: &self.strides[1..],
        })
    }

    /// The one element of a memref of rank zero, and `None` at other ranks.
    pub(crate) fn scalar(&self) -> Option<T>
    where
        T: Element,
    {
        // SAFETY: A memref of rank zero has an element at its offset, and every bit pattern is an `Element`.
        self.sizes.is_empty().then(|| unsafe { self.address(self.offset).read_unaligned() })
    }

    /// Prints the address and the layout, with no line break.
    pub(crate) fn print_layout(&self, stream: Stream) {
        let list = |numbers: &[i64]| numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
        let prefix = if self.base.is_null() { "" } else { "0x" };
        write!(stream, "base@ = {prefix}{:x} rank = {} offset = {}", self.base.addr(), self.sizes.len(), self.offset);
        write!(stream, " sizes = [{}] strides = [{}]", list(self.sizes), list(self.strides));
    }
}
