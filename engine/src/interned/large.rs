//! The data of large dense constants, which is freed with the last module that has them.
//!
//! The interner keeps only a weak reference. The strong ones are in [`Holdings`], of which each module's handle to the
//! context has its own. A handle takes hold of all data that is made, read or put on an op through it, and never lets
//! go, so a slice that borrows from the handle stays valid.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use smallvec::SmallVec;

use super::bytes::AlignedBytes;
use super::elements::{Element, Holds};
use super::{Attr, AttrKind};
use crate::{Context, HashMap, HashSet};

/// Dense data of at least this many bytes is large.
pub(super) const LARGE_BYTES: usize = 64 << 10;

/// Names the data of a large constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct LargeId(u32);

/// All large data of a context, alive or not.
#[derive(Default)]
pub(crate) struct LargeData {
    data: boxcar::Vec<Weak<AlignedBytes>>,
    by_hash: Mutex<HashMap<u64, SmallVec<[LargeId; 1]>>>,
    is_used: AtomicBool,
    /// What is part of a type, a location or a sparse constant, whose ways into a module are not followed.
    permanent: Holdings,
}

/// The large data that one owner keeps alive.
#[derive(Default)]
pub(crate) struct Holdings {
    data: boxcar::Vec<Arc<AlignedBytes>>,
    positions: Mutex<HashMap<LargeId, usize>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Holdings {
    fn hold(&self, all: &LargeData, id: LargeId) -> &[u8] {
        const FREED: &str = "this constant was freed with the last module that had it; keep a clone of that module";
        let acquire = || self.data.push(all.data[id.0 as usize].upgrade().expect(FREED));
        let position = *lock(&self.positions).entry(id).or_insert_with(acquire);
        &self.data[position]
    }

    /// Takes hold of all large data in `root`.
    fn hold_all(&self, cx: &Context, root: Element) {
        let has_large = |element: Element| element.summary(cx).holds.contains(Holds::LARGE);
        let mut pending = Vec::from_iter(has_large(root).then_some(root));
        let mut seen = HashSet::default();
        while let Some(element) = pending.pop() {
            if let Element::Attr(attr) = element
                && let Some(&AttrKind::LargeDense(_, id)) = attr.compound(cx)
            {
                self.hold(&cx.interner().large, id);
            } else {
                element.for_each_child(cx, &mut |child| {
                    pending.extend((has_large(child) && seen.insert(child)).then_some(child));
                });
            }
        }
    }
}

impl Context {
    /// The ID of `data`, which is that of equal data if any is alive.
    pub(super) fn intern_large(&self, data: Cow<'_, [u8]>) -> LargeId {
        let all = &self.interner().large;
        all.is_used.store(true, Ordering::Relaxed);
        let hash = ahash::RandomState::with_seeds(1, 2, 3, 4).hash_one(&data);
        let mut by_hash = lock(&all.by_hash);
        let ids = by_hash.entry(hash).or_default();
        ids.retain(|id| all.data[id.0 as usize].strong_count() > 0);
        let mut alive = ids.iter().filter_map(|&id| Some((id, all.data[id.0 as usize].upgrade()?)));
        let (id, _kept) = alive.find(|(_, own)| own[..] == data[..]).unwrap_or_else(|| {
            let own = Arc::new(AlignedBytes::from(data.into_owned()));
            let id = all.data.push(Arc::downgrade(&own)).try_into().expect("there are fewer than 2^32 constants");
            ids.push(LargeId(id));
            (LargeId(id), own)
        });
        self.large_data(id);
        id
    }

    #[cold]
    pub(super) fn large_data(&self, id: LargeId) -> &[u8] {
        self.holdings().hold(&self.interner().large, id)
    }

    /// Whether the context has ever had a large constant.
    #[inline]
    pub(crate) fn has_large_constants(&self) -> bool {
        self.interner().large.is_used.load(Ordering::Relaxed)
    }

    /// Keeps the large constants in `attrs` alive as long as this handle and its clones.
    #[inline]
    pub(crate) fn hold_constants(&self, attrs: &[Option<Attr>]) {
        if self.has_large_constants() {
            for &attr in attrs.iter().flatten() {
                self.holdings().hold_all(self, Element::Attr(attr));
            }
        }
    }

    /// Keeps the large constants in `element` alive as long as the context.
    pub(super) fn keep_constants(&self, element: Element) {
        if self.has_large_constants() {
            self.interner().large.permanent.hold_all(self, element);
        }
    }
}
