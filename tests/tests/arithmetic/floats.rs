//! Float rules, on zeros of both signs, subnormals, infinities, NaNs and ties.

use tessir::passes::{arith, math};

use crate::{Check, canonicalize};

const F32: &str =
    "«0.0|-0.0|1.0|-1.0|2.5|-0.5|0x00000001|0x807FFFFF|0x7F7FFFFF|0x7F800000|0xFF800000|0x7FC00000|0xFF800001»";
const F16: &str = "«0.0|-0.0|1.0|-3.0|0x0001|0x83FF|0x7BFF|0x7C00|0xFC00|0x7E00»";
const PREDICATES: &str = "«false|oeq|ogt|oge|olt|ole|one|ord|ueq|ugt|uge|ult|ule|une|uno|true»";

#[test]
fn binary_ops_fold() {
    for (ty, values) in [("f32", F32), ("f16", F16)] {
        let c = format!("%c = arith.constant {values} : {ty};");
        let d = format!("%d = arith.constant {values} : {ty};");
        for name in ["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf"] {
            canonicalize().rewrites("", &format!("{c} {d} %r = arith.{name} %c, %d : {ty}; %r"), ty);
            let identities = format!("{c} %r = arith.{name} «%x, %c|%c, %x|%x, %x» : {ty}; %r");
            assert_eq!(canonicalize().run(&format!("%x: {ty}"), &identities, ty) > 0, name != "remf");
        }
        canonicalize().rewrites("", &format!("{c} {d} %r = arith.cmpf {PREDICATES}, %c, %d : {ty}; %r"), "i1");
    }
}

#[test]
fn math_ops_fold() {
    let c = format!("%c = arith.constant {F32} : f32;");
    for name in ["absf", "ceil", "floor", "round", "roundeven", "trunc", "sqrt"] {
        canonicalize().rewrites("", &format!("{c} %r = math.{name} %c : f32; %r"), "f32");
    }
    for name in ["isnan", "isinf", "isfinite", "isnormal"] {
        canonicalize().rewrites("", &format!("{c} %r = math.{name} %c : f32; %r"), "i1");
    }
    // Widening makes a NaN quiet, so the evaluator cannot tell `pow(1, signalling NaN)` from `pow(1, NaN)`.
    let quiet = F32.replace("0xFF800001", "0xFFC00001");
    for name in ["copysign", "atan2", "powf"] {
        let body = format!(
            "%c = arith.constant {quiet} : f32; %d = arith.constant {quiet} : f32; %r = math.{name} %c, %d : f32; %r"
        );
        Check { tolerance: 1e-6, ..canonicalize() }.rewrites("", &body, "f32");
    }
}

#[test]
fn signs_cancel() {
    let negated = "%a = arith.negf %x : f32; %b = arith.negf %y : f32;";
    canonicalize().rewrites("%x: f32, %y: f32", &format!("{negated} %r = arith.«mulf|divf» %a, %b : f32; %r"), "f32");
    canonicalize().rewrites("%x: f32", "%a = arith.negf %x : f32; %r = arith.negf %a : f32; %r", "f32");
    canonicalize().rewrites("", &format!("%c = arith.constant {F32} : f32; %r = arith.negf %c : f32; %r"), "f32");
}

#[test]
fn casts_fold_and_merge() {
    let c = format!("%c = arith.constant {F32} : f32;");
    for (name, ty) in [("extf", "f64"), ("truncf", "f16"), ("fptosi", "i2"), ("fptoui", "i2"), ("bitcast", "i32")] {
        canonicalize().rewrites("", &format!("{c} %r = arith.{name} %c : f32 to {ty}; %r"), ty);
    }
    canonicalize().rewrites(
        "",
        "%c = arith.constant «0|-1|2049|-32768» : i16; %r = arith.«sitofp|uitofp» %c : i16 to f16; %r",
        "f16",
    );
    for ty in ["f16", "f32"] {
        canonicalize().rewrites(
            "%x: f32",
            &format!("%a = arith.extf %x : f32 to f64; %r = arith.truncf %a : f64 to {ty}; %r"),
            ty,
        );
    }
    let round_trip = |narrow: &str, wide: &str| {
        let body = format!("%a = arith.extf %x : {narrow} to {wide}; %r = arith.truncf %a : {wide} to {narrow}; %r");
        canonicalize().run(&format!("%x: {narrow}"), &body, narrow)
    };
    assert_eq!(
        [round_trip("f8E5M2", "f16"), round_trip("f8E8M0FNU", "f16"), round_trip("f6E3M2FN", "f8E3M4")],
        [1, 0, 0]
    );
    let converted = |int: &str| {
        let widened = format!("%a = arith.«sitofp|uitofp» %x : {int} to bf16");
        let body = format!("{widened}; %r = arith.truncf %a : bf16 to f8E5M2; %r");
        canonicalize().run(&format!("%x: {int}"), &body, "f8E5M2")
    };
    assert_eq!([converted("i8"), converted("i16")], [2, 0]);
    let through_f32 = "%a = arith.«sitofp|uitofp» %x : i32 to f32; %r = arith.truncf %a : f32 to f16; %r";
    canonicalize().rewrites("%x: i32", through_f32, "f16");
}

#[test]
fn converted_integers_compare_as_integers() {
    let check = |int: &str, ty: &str, bounds: &str| {
        let operands = format!("%a = arith.«sitofp|uitofp» %x : {int} to {ty}; %c = arith.constant {bounds} : {ty};");
        canonicalize().rewrites(
            &format!("%x: {int}"),
            &format!("{operands} %r = arith.cmpf {PREDICATES}, %a, %c : {ty}; %r"),
            "i1",
        );
    };
    check("i3", "f32", F32);
    check("i3", "f32", "«3.0|3.5|-4.0|-4.5|-2.5|7.0|7.5|8.0»");
    check("i1", "f32", "«0.0|0.5|-0.5|1.0|-1.0»");
    check("i6", "f8E5M2", "«3.0|7.0|8.0|28.0|32.0|64.0|-32.0|80.0»");
    check("i6", "f8E3M4", "«3.0|15.5|0x70|0xF0»");
}

#[test]
fn minima_and_maxima_expand() {
    let expand = || Check::of(&arith::ARITH_EXPAND, "");
    expand().rewrites("%x: f32, %y: f32", "%r = arith.«maximumf|minimumf» %x, %y : f32; %r", "f32");
    expand().rewrites(
        "%x: f32",
        &format!("%c = arith.constant {F32} : f32; %r = arith.«maximumf|minimumf» «%x, %c|%c, %x» : f32; %r"),
        "f32",
    );
    let either_zero = Check { zero_has_sign: false, ..expand() };
    either_zero.rewrites("%x: f32, %y: f32", "%r = arith.«maxnumf|minnumf» %x, %y : f32; %r", "f32");
}

#[test]
fn casts_of_small_floats_expand() {
    let check = Check::of(&arith::ARITH_EXPAND, "include-bf16 include-f4e2m1 include-f8e8m0");
    let cast = |name: &str, from: &str, to: &str| {
        check.rewrites(&format!("%x: {from}"), &format!("%r = arith.{name} %x : {from} to {to}; %r"), to)
    };
    cast("extf", "bf16", "f32");
    cast("truncf", "f32", "bf16");
    for wide in ["f16", "f32", "f64"] {
        cast("extf", "f8E8M0FNU", wide);
        cast("extf", "f4E2M1FN", wide);
        // The format has no NaN, so one is replaced first.
        let number = format!(
            "%n = arith.cmpf uno, %x, %x : {wide}; %c = arith.constant 0.0 : {wide}; %a = arith.select %n, %c, \
             %x : {wide};"
        );
        check.rewrites(
            &format!("%x: {wide}"),
            &format!("{number} %r = arith.truncf %a : {wide} to f4E2M1FN; %r"),
            "f4E2M1FN",
        );
    }
    let powers =
        "%a = arith.extf %x : f8E8M0FNU to f32; %b = math.absf %a : f32; %r = arith.truncf %b : f32 to f8E8M0FNU; %r";
    check.rewrites("%x: f8E8M0FNU", powers, "f8E8M0FNU");
}

#[test]
fn rounding_and_clamping_expand() {
    let check = Check::of(&math::MATH_EXPAND_OPS, "");
    for ty in ["f8E5M2", "f16", "f32", "f64"] {
        for name in ["ceil", "round", "roundeven"] {
            check.rewrites(&format!("%x: {ty}"), &format!("%r = math.{name} %x : {ty}; %r"), ty);
        }
    }
    check.rewrites(
        "%x: f32",
        "%c = arith.constant -1.0 : f32; %d = arith.constant 2.0 : f32; %r = math.clampf %x to [%c, %d] : f32; %r",
        "f32",
    );
}

#[test]
fn powers_expand() {
    let expand = Check { tolerance: 1e-9, ..Check::of(&math::MATH_EXPAND_OPS, "") };
    let exponents =
        "%c = arith.constant «0.0|1.0|-1.0|2.0|3.0|4.0|5.0|-3.0|2.5|0x7FF0000000000000|0x7FF8000000000000» : f64;";
    // An `f32` base keeps the powers away from the ends of the range of `f64`, where they lose precision.
    let base = "%a = arith.extf %x : f32 to f64;";
    expand.rewrites("%x: f32", &format!("{base} {exponents} %r = math.powf %a, %c : f64; %r"), "f64");
    expand.rewrites(
        "%x: f32",
        &format!("{base} %c = arith.constant «0|1|5|-1|-2|-3» : i8; %r = math.fpowi %a, %c : f64, i8; %r"),
        "f64",
    );
    for check in [expand, Check { tolerance: 1e-9, ..Check::of(&math::CONVERT_MATH_TO_FUNCS, "") }] {
        for int in ["i1", "i3"] {
            check.rewrites(
                &format!("%x: f32, %n: {int}"),
                &format!("{base} %r = math.fpowi %a, %n : f64, {int}; %r"),
                "f64",
            );
        }
    }
}
