//! The registry's locks, which are `loom`'s under `--cfg tessir_loom` so that its models run the shipped code.
//!
//! Poisoning is ignored: an extension's panic is caught before it reaches a guard, and nothing else that runs under a
//! lock is the user's.

use std::ops::{Deref, DerefMut};
use std::sync::PoisonError;

#[cfg(tessir_loom)]
use loom as base;
#[cfg(not(tessir_loom))]
use std as base;

pub(super) use base::thread_local;

/// Whether work may go to rayon, whose threads `loom` cannot schedule.
pub(super) const MAY_USE_RAYON: bool = cfg!(not(tessir_loom));

pub(super) struct Mutex<T>(base::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(base::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> impl DerefMut<Target = T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct RwLock<T>(base::sync::RwLock<T>);

impl<T> RwLock<T> {
    pub fn new(value: T) -> Self {
        Self(base::sync::RwLock::new(value))
    }

    pub fn read(&self) -> impl Deref<Target = T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> impl DerefMut<Target = T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
