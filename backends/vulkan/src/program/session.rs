//! The functions that a running program calls, and what they share.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tessir_engine::{Diagnostic, HashMap, Location};

use super::kernel::Kernel;
use crate::Device;
use crate::driver::{Buffer, Pipeline};

pub(super) struct Session<'a> {
    pub(super) state: Mutex<State>,
    pub(super) fail: &'a (dyn Fn(Diagnostic) -> Infallible + Sync),
}

pub(super) struct State {
    pub(super) device: Device,
    pub(super) kernels: Vec<Kernel>,
    pub(super) sites: Vec<Site>,
    /// For a kernel and the sizes of its blocks.
    pub(super) pipelines: HashMap<(usize, [u32; 3]), Pipeline>,
    /// By their addresses on the host.
    pub(super) allocations: BTreeMap<usize, Buffer>,
}

/// An op that can fail when it runs.
pub(super) struct Site {
    pub(super) location: Location,
    /// What it launches, if it is a launch.
    pub(super) kernel: Option<usize>,
}

/// The predicate of a sentence about an op.
pub(super) type Fault = Box<dyn std::error::Error>;

thread_local! {
    /// What has been pushed for this thread's next call.
    static SLOTS: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) };
}

impl State {
    pub(super) fn new(device: Device) -> Self {
        Self {
            device,
            kernels: Vec::new(),
            sites: Vec::new(),
            pipelines: HashMap::default(),
            allocations: BTreeMap::new(),
        }
    }
}

impl Session<'_> {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn at<T>(&self, site: usize, subject: &str, work: impl FnOnce(&mut State) -> Result<T, Fault>) -> T {
        let mut state = self.state();
        work(&mut state).unwrap_or_else(|fault| {
            match (self.fail)(Diagnostic::error(state.sites[site].location, format!("{subject}: {fault}"))) {}
        })
    }
}

pub(super) extern "C" fn push(_: &Session<'_>, slot: i64) {
    SLOTS.with_borrow_mut(|slots| slots.push(slot));
}

/// Launches a kernel. The sizes of the grid and of a block have been pushed, and then its slots.
///
/// # Safety
/// Each memref among them must describe memory that is there.
#[allow(unsafe_code)]
pub(super) unsafe extern "C" fn launch(session: &Session<'_>, site: usize) {
    session.at(site, "cannot run this kernel", |state| {
        let kernel = state.sites[site].kernel.expect("the site is a launch");
        let mut slots = SLOTS.take();
        let sizes = [0, 3].map(|start| [0, 1, 2].map(|axis| slots[start + axis]));
        // SAFETY: The caller vouches for the memrefs.
        unsafe { state.launch(kernel, sizes, slots.split_off(6)) }
    });
}

/// Allocates as many bytes as the product of the pushed slots.
pub(super) extern "C" fn allocate(session: &Session<'_>, site: usize) -> *mut u8 {
    session.at(site, "cannot allocate this memref", |state| {
        let len = SLOTS.take().into_iter().try_fold(1usize, |len, factor| len.checked_mul(factor.try_into().ok()?));
        let buffer = Buffer::new(&state.device, len.ok_or("its size is negative or overflows")?)?;
        let start = buffer.start();
        state.allocations.insert(start.addr(), buffer);
        Ok(start)
    })
}

pub(super) extern "C" fn free(session: &Session<'_>, site: usize, address: usize) {
    session.at(site, "cannot free this memref", |state| {
        Ok(state
            .allocations
            .remove(&address)
            .map(drop)
            .ok_or("it does not come from 'gpu.alloc', or has been freed")?)
    });
}
