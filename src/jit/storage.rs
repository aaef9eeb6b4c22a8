//! The bytes of a tensor, which compiled code may have allocated.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// What the bytes are aligned for. No element needs more.
pub(super) type Widest = u128;

pub(super) enum Storage {
    /// Its first so many bytes.
    Own(Vec<Widest>, usize),
    /// `bytes` lie in `allocation`, which comes from `malloc`.
    Adopted { allocation: *mut c_void, bytes: NonNull<[u8]> },
}

// SAFETY: It owns its bytes as a `Vec` does, and any thread may free them.
unsafe impl Send for Storage {}
// SAFETY: A shared reference only reads.
unsafe impl Sync for Storage {}

impl Storage {
    pub(super) fn copy_of(bytes: &[u8]) -> Self {
        let mut storage = Self::Own(vec![0; bytes.len().div_ceil(size_of::<Widest>())], bytes.len());
        storage.copy_from_slice(bytes);
        storage
    }

    /// Takes over `allocation`, if the `len` bytes at `start` are aligned.
    ///
    /// # Safety
    /// `allocation` comes from `malloc` and holds those bytes. If this gives a storage, nothing else uses or frees it.
    pub(super) unsafe fn adopt(allocation: *mut c_void, start: *mut u8, len: usize) -> Option<Self> {
        let start = NonNull::new(start).filter(|start| start.cast::<Widest>().is_aligned())?;
        Some(Self::Adopted { allocation, bytes: NonNull::slice_from_raw_parts(start, len) })
    }
}

impl Deref for Storage {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Own(words, len) => &bytemuck::cast_slice(words)[..*len],
            // SAFETY: The bytes are this storage's alone.
            Self::Adopted { bytes, .. } => unsafe { bytes.as_ref() },
        }
    }
}

impl DerefMut for Storage {
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Own(words, len) => &mut bytemuck::cast_slice_mut(words)[..*len],
            // SAFETY: The bytes are this storage's alone.
            Self::Adopted { bytes, .. } => unsafe { bytes.as_mut() },
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Self::Adopted { allocation, .. } = *self {
            // SAFETY: It comes from `malloc`, and nothing else frees it.
            unsafe { libc::free(allocation) };
        }
    }
}

impl Clone for Storage {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl PartialEq for Storage {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Storage {}

impl fmt::Debug for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
