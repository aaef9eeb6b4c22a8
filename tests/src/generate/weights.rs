//! Modules that are mostly large constants, as a trained model is.

use std::fmt::Write;

/// The numbers in one constant.
const ELEMENTS: usize = 500_000;

/// A module with about `bytes` of random weights: half as globals, and half as constants in one function.
pub fn weights(seed: u64, bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = bytes / (4 * ELEMENTS);
    let mut text = String::with_capacity(2 * bytes + (1 << 20));
    let mut dense = |text: &mut String| {
        text.push_str("dense<\"0x");
        for _ in 0..ELEMENTS / 2 {
            _ = write!(text, "{:016X}", random.u64(..) & 0xBFFF_FFFF_BFFF_FFFF);
        }
        text.push_str("\">");
    };
    for index in 0..count / 2 {
        _ = write!(text, "memref.global constant @weights{index} : memref<{ELEMENTS}xf32> = ");
        dense(&mut text);
        text.push('\n');
    }
    let ty = format!("tensor<{ELEMENTS}xf32>");
    _ = writeln!(text, "func.func @model(%sum0: {ty}) -> {ty} {{");
    for index in 0..count.div_ceil(2) {
        _ = write!(text, "  %layer{index} = arith.constant ");
        dense(&mut text);
        _ = writeln!(text, " : {ty}\n  %sum{} = arith.addf %sum{index}, %layer{index} : {ty}", index + 1);
    }
    _ = writeln!(text, "  return %sum{} : {ty}\n}}", count.div_ceil(2));
    text
}
