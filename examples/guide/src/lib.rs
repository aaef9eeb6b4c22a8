//! The code of `docs/guide`, which `build.rs` takes from its pages.
// The pages explain the items.
#![allow(missing_docs)]

include!(concat!(env!("OUT_DIR"), "/guide.rs"));
