//! Runs LLVM's static constructors late, in a program that has put them off.
//!
//! LLVM's archives have hundreds of constructors, which register its options. A program that seldom needs LLVM can be
//! linked with a script that gathers them between two symbols instead, as `tessir-opt` is with `cli/defer_llvm.ld`. Such
//! a program may reach LLVM only through the GPU targets. In any other, the symbols are absent and this does nothing.
#![allow(unsafe_code)]

use std::sync::Once;

unsafe extern "C" {
    fn tessir_run_deferred_constructors();
}

pub(crate) fn ensure() {
    static DONE: Once = Once::new();
    // SAFETY: Each constructor runs once, and other threads wait here before they use LLVM.
    DONE.call_once(|| unsafe { tessir_run_deferred_constructors() });
}
