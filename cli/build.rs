//! Links `tessir-opt` so that LLVM, which only its GPU targets need, costs it nothing at start-up.
//!
//! A script puts off LLVM's static constructors. The program is also linked at a fixed address, or else the loader would
//! write to every page of LLVM's tables to relocate them.

use std::env;

/// Set it to link in the usual way, for a linker without scripts or a policy that asks for position independence.
const PLAIN: &str = "TESSIR_PLAIN_LINK";

fn main() {
    println!("cargo::rerun-if-changed=defer_llvm.ld");
    println!("cargo::rerun-if-env-changed={PLAIN}");
    let is = |name, value: &str| env::var(name).is_ok_and(|own| own == value);
    let is_gnu_linux = is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu");
    // mold and gold cannot insert into their own layout.
    let flags = ["CARGO_ENCODED_RUSTFLAGS", "RUSTC_LINKER"].map(|name| env::var(name).unwrap_or_default()).concat();
    let takes_scripts = !["mold", "gold", "wild"].iter().any(|linker| flags.contains(linker));
    if is("CARGO_FEATURE_LLVM", "1") && is_gnu_linux && takes_scripts && env::var_os(PLAIN).is_none() {
        println!("cargo::rustc-link-arg-bin=tessir-opt=-T{}/defer_llvm.ld", env!("CARGO_MANIFEST_DIR"));
        println!("cargo::rustc-link-arg-bin=tessir-opt=-no-pie");
    }
}
