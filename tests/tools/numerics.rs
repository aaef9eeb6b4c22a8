//! The lowerings and expansions of `math` and `complex`, on special and extreme values, against a reference of higher
//! precision; and conversions between float formats against the engine's own.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use tessir::math::{ApInt, Float, FloatKind, Rounding};
use tessir_tests::tool;

/// The operands of an op: up to four reals, or two complex numbers. An integer exponent is the third.
type Point = [f64; 4];

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Reals(usize),
    RealPower,
    ToReal,
    Complexes(usize),
    ComplexPower,
}

#[rustfmt::skip]
const MATH: &[(Shape, &[&str])] = &[
    (Shape::Reals(1), &[
        "absf", "acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "ceil", "cos", "cosh", "erf", "erfc", "exp",
        "exp2", "expm1", "floor", "log", "log10", "log1p", "log2", "round", "roundeven", "rsqrt", "sin", "sinh", "sqrt",
        "tan", "tanh", "trunc",
    ]),
    (Shape::Reals(2), &["atan2", "copysign", "powf"]),
    (Shape::Reals(3), &["fma"]),
    (Shape::RealPower, &["fpowi"]),
];

#[rustfmt::skip]
const COMPLEX: &[(Shape, &[&str])] = &[
    (Shape::ToReal, &["abs", "angle"]),
    (Shape::Complexes(1), &[
        "neg", "conj", "sign", "exp", "expm1", "log", "log1p", "sqrt", "rsqrt", "sin", "cos", "tan", "tanh",
    ]),
    (Shape::Complexes(2), &["add", "sub", "mul", "div", "pow", "atan2"]),
    (Shape::ComplexPower, &["powi"]),
];

const FORMATS: [FloatKind; 4] = [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64];

fn rounded(kind: FloatKind, number: f64) -> f64 {
    Float::from_f64(kind, number).to_f64()
}

fn epsilon(kind: FloatKind) -> f64 {
    (1.0 - f64::from(kind.precision())).exp2()
}

/// Special values first, then the ends of the range, and the places where squares and powers of e leave it.
fn landmarks(kind: FloatKind) -> Vec<f64> {
    let largest = Float::largest(kind, false).to_f64();
    let least = Float::from_bits(kind, 1).to_f64();
    let eps = epsilon(kind);
    let steep = largest.ln();
    #[rustfmt::skip]
    let magnitudes = [
        0.0, 1.0, f64::INFINITY, largest, least * 48.0, 2.5, largest.sqrt() * 1.1, least.sqrt(), least, least / eps,
        largest / 3.0, eps * eps, eps / 3.0, eps.sqrt(), 0.5, 0.6, 0.8, 1.0 - eps, 1.0 + eps,
        std::f64::consts::FRAC_PI_2, 2.0, 3.0, 10.0, steep / 2.0, steep - 0.1, steep + 0.2, steep * 1.9,
        largest.log2() - 0.5, 1.0 / eps,
    ];
    let signed = magnitudes.into_iter().flat_map(|magnitude| [magnitude, -magnitude]);
    std::iter::once(f64::NAN).chain(signed).map(|number| rounded(kind, number)).collect()
}

fn grid(shape: Shape, kind: FloatKind) -> Vec<Point> {
    let marks = landmarks(kind);
    let exponents = [0.0, 1.0, -1.0, 2.0, 3.0, -2.0, -16.0, 17.0, -149.0, -1074.0, 2001.0];
    let axes: [&[f64]; 4] = match shape {
        Shape::Reals(1) => [&marks, &[0.0], &[0.0], &[0.0]],
        Shape::Reals(3) => [&marks[..15], &marks[..15], &marks[..15], &[0.0]],
        Shape::RealPower => [&marks, &[0.0], &exponents, &[0.0]],
        Shape::ComplexPower => [&marks[..17], &marks[..17], &exponents, &[0.0]],
        Shape::Complexes(2) => [&marks[..11]; 4],
        _ => [&marks, &marks, &[0.0], &[0.0]],
    };
    let count: usize = axes.iter().map(|axis| axis.len()).product();
    let crossing = |mut index: usize| {
        axes.map(|axis| {
            let number = axis[index % axis.len()];
            index /= axis.len();
            number
        })
    };
    let mut points: Vec<Point> = (0..count).map(crossing).collect();
    let mut random = fastrand::Rng::with_seed(12);
    for index in 0..1000 {
        let reach = if index % 2 == 0 { 3 } else { kind.bias() };
        let mut point = [(); 4].map(|()| (random.f64() * 2.0 - 1.0) * f64::from(random.i32(-reach..=reach)).exp2());
        point = point.map(|number| rounded(kind, number));
        match shape {
            Shape::RealPower | Shape::ComplexPower => point[2] = random.i32(-40..40).into(),
            Shape::Reals(3) if index % 4 == 0 => point[2] = rounded(kind, -point[0] * point[1]),
            _ => {}
        }
        points.push(point);
    }
    points
}

/// A function that prints the bits of both parts of the result of `op` for each point of `%points`.
fn function(text: &mut String, op: &str, shape: Shape, kind: FloatKind) {
    let cast = |name: &str, value: &str, from: &str, to: &str| match kind {
        FloatKind::F64 => format!("arith.bitcast {value} : f64 to f64"),
        _ => format!("arith.{name} {value} : {from} to {to}"),
    };
    let ty = kind.name();
    writeln!(text, "func.func @{op}(%points: memref<?x4xf64>) {{").unwrap();
    *text += "%c0 = arith.constant 0 : index\n%count = memref.dim %points, %c0 : memref<?x4xf64>\n";
    *text += "affine.for %i = 0 to %count {\n";
    for part in 0..4 {
        writeln!(text, "%wide{part} = affine.load %points[%i, {part}] : memref<?x4xf64>").unwrap();
        writeln!(text, "%x{part} = {}", cast("truncf", &format!("%wide{part}"), "f64", ty)).unwrap();
    }
    writeln!(text, "%z0 = complex.create %x0, %x1 : complex<{ty}>\n%z1 = complex.create %x2, %x3 : complex<{ty}>")
        .unwrap();
    let list =
        |stem: &str, count: usize| (0..count).map(|index| format!("%{stem}{index}")).collect::<Vec<_>>().join(", ");
    if matches!(shape, Shape::RealPower | Shape::ComplexPower) {
        *text += "%n = arith.fptosi %wide2 : f64 to i32\n";
    }
    match shape {
        Shape::Reals(count) => writeln!(text, "%re = {op} {} : {ty}", list("x", count)),
        Shape::RealPower => writeln!(text, "%re = {op} %x0, %n : {ty}, i32"),
        Shape::ToReal => writeln!(text, "%re = {op} %z0 : complex<{ty}>"),
        Shape::Complexes(count) => writeln!(text, "%w = {op} {} : complex<{ty}>", list("z", count)),
        Shape::ComplexPower => writeln!(text, "%w = {op} %z0, %n : complex<{ty}>, i32"),
    }
    .unwrap();
    match shape {
        Shape::Complexes(_) | Shape::ComplexPower => {
            writeln!(text, "%re = complex.re %w : complex<{ty}>\n%im = complex.im %w : complex<{ty}>")
        }
        _ => writeln!(text, "%im = arith.constant 0.0 : {ty}"),
    }
    .unwrap();
    for part in ["%re", "%im"] {
        writeln!(text, "{part}_wide = {}", cast("extf", part, ty, "f64")).unwrap();
        writeln!(text, "{part}_bits = arith.bitcast {part}_wide : f64 to i64\nvector.print {part}_bits : i64").unwrap();
    }
    *text += "}\nreturn\n}\n";
}

fn bytes_of(numbers: &[f64]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn global(name: &str, ty: &str, numbers: &[f64]) -> String {
    let hex: Vec<String> = numbers.iter().map(|number| format!("{:016X}", number.to_bits().swap_bytes())).collect();
    format!("memref.global constant @{name} : {ty} = dense<\"0x{}\">\n", hex.concat())
}

/// The integers that `program` prints, after `pass` if there is one.
fn printed(program: &str, pass: Option<&str>) -> Vec<u64> {
    let changed = pass.map(|pass| tool::output(tool::tessir("tessir-opt").arg(pass), program).unwrap());
    let output = tool::output(&mut tool::tessir("tessir-run"), changed.as_deref().unwrap_or(program)).unwrap();
    output.lines().map(|line| line.parse::<i64>().unwrap() as u64).collect()
}

/// How much is asked of a result.
struct Demand {
    /// The error that is allowed, in units of the last place.
    ulps: f64,
    /// Whether the error counts against the larger part, since one part can cancel.
    is_normwise: bool,
    /// Whether a zero must have the reference's sign.
    has_signed_zeros: bool,
}

fn is_close(kind: FloatKind, found: [f64; 2], exact: [f64; 2], demand: &Demand) -> bool {
    let largest = Float::largest(kind, false).to_f64();
    let least = Float::from_bits(kind, 1).to_f64();
    let clamped = |number: f64| number.clamp(-largest, largest);
    found.into_iter().zip(exact).all(|(found, own)| {
        if found.is_nan() || own.is_nan() {
            return found.is_nan() && own.is_nan();
        }
        if found == 0.0 && own == 0.0 {
            return !demand.has_signed_zeros || found.to_bits() == own.to_bits();
        }
        let size = if demand.is_normwise { exact[0].abs().max(exact[1].abs()) } else { own.abs() };
        let is_lost_in_overflow = demand.is_normwise && size > largest;
        is_lost_in_overflow
            || (clamped(found) - clamped(own)).abs() <= demand.ulps * (clamped(size) * epsilon(kind)).max(least)
    })
}

/// Whether `found` is the right result of `op`; `None` where the reference has no answer to go by.
fn judge(op: &str, kind: FloatKind, point: Point, found: [f64; 2], exact: [f64; 2]) -> Option<bool> {
    let [a, b, c, d] = point;
    let is_finite = point.iter().all(|number| number.is_finite());
    let is_infinite = |z: [f64; 2]| z[0].is_infinite() || z[1].is_infinite();
    let is_zero = |z: [f64; 2]| z == [0.0; 2];
    let is_same_class = is_infinite(found) == is_infinite(exact) && is_zero(found) == is_zero(exact);
    // An error in the logarithm is multiplied by the exponent, which only `f64` has no digits to spare for.
    let magnified = |factor: f64| 8.0 + 4.0 * factor * f64::EPSILON / epsilon(kind);
    let mut demand = Demand { ulps: 8.0, is_normwise: false, has_signed_zeros: is_finite || op.starts_with("math.") };
    match op {
        "math.powf" => demand.ulps = magnified((b * a.abs().ln()).abs().min(750.0)),
        "math.fpowi" => demand.ulps = magnified((c * a.abs().ln()).abs().min(750.0).max(c.abs())),
        "complex.mul" | "complex.div" if !is_finite || op == "complex.div" && is_zero([c, d]) => {
            return Some(is_same_class);
        }
        "complex.rsqrt" if !(a.is_finite() && b.is_finite()) || is_zero([a, b]) => return Some(is_same_class),
        "complex.sign" if is_infinite([a, b]) => return None,
        "complex.mul" | "complex.div" | "complex.expm1" => {
            demand = Demand { is_normwise: true, has_signed_zeros: false, ..demand };
        }
        "complex.sign" | "complex.rsqrt" => demand.has_signed_zeros = false,
        "complex.log1p" => demand.is_normwise = kind == FloatKind::F64,
        "complex.pow" | "complex.powi" => {
            let d = if op == "complex.pow" { d } else { 0.0 };
            let factor = c.hypot(d) * (a.hypot(b).ln().abs() + 4.0);
            (is_finite && factor < 1e5).then_some(())?;
            demand = Demand { ulps: magnified(factor), is_normwise: true, has_signed_zeros: false };
        }
        "complex.atan2" => {
            // Landmarks put the point on a branch cut or a pole.
            let sizes = point.map(f64::abs);
            let are_distinct = (0..4).all(|i| sizes[i] > 0.0 && !sizes[..i].contains(&sizes[i]));
            let is_at_cut = std::f64::consts::PI - exact[0].abs() < 1e-9;
            (is_finite && are_distinct && !is_at_cut).then_some(())?;
            demand = Demand { ulps: 64.0, is_normwise: true, has_signed_zeros: false };
        }
        _ => {}
    }
    // Annex G leaves open the sign of an infinite part whose angle is not known.
    let is_sign_open = op.starts_with("complex.") && exact.iter().any(|part| part.is_nan());
    let unsigned = |z: [f64; 2]| if is_sign_open { z.map(f64::abs) } else { z };
    Some(is_close(kind, unsigned(found), unsigned(exact), &demand))
}

fn check(dialect: &str, table: &[(Shape, &[&str])], pass: Option<&str>) {
    let folder = tempfile::tempdir().unwrap();
    let reference = folder.path().join("reference");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/tools/numerics_reference.c");
    tool::output(Command::new("cc").arg(source).arg("-lm").arg("-o").arg(&reference), "").unwrap();
    let mut faults = Vec::new();
    for kind in FORMATS {
        let grids: Vec<Vec<Point>> = table.iter().map(|&(shape, _)| grid(shape, kind)).collect();
        let mut program = String::new();
        let mut main = String::new();
        for (index, (&(shape, names), points)) in table.iter().zip(&grids).enumerate() {
            let ty = format!("memref<{}x4xf64>", points.len());
            program += &global(&format!("grid{index}"), &ty, points.as_flattened());
            writeln!(main, "%fixed{index} = memref.get_global @grid{index} : {ty}").unwrap();
            writeln!(main, "%grid{index} = memref.cast %fixed{index} : {ty} to memref<?x4xf64>").unwrap();
            for name in names {
                function(&mut program, &format!("{dialect}.{name}"), shape, kind);
                writeln!(main, "call @{dialect}.{name}(%grid{index}) : (memref<?x4xf64>) -> ()").unwrap();
            }
        }
        let results = printed(&format!("{program}func.func @main() {{\n{main}return\n}}"), pass);
        let mut results = results.chunks(2).map(|bits| [bits[0], bits[1]].map(f64::from_bits));
        for (&(_, names), points) in table.iter().zip(&grids) {
            for op in names.iter().map(|name| format!("{dialect}.{name}")) {
                let exact =
                    tool::binary_output(Command::new(&reference).arg(&op), &bytes_of(points.as_flattened())).unwrap();
                let exact: Vec<f64> =
                    exact.chunks(8).map(|bytes| f64::from_le_bytes(bytes.try_into().unwrap())).collect();
                assert_eq!(exact.len(), 2 * points.len());
                let mut judged = 0;
                let mut wrong = Vec::new();
                for (&point, exact) in points.iter().zip(exact.chunks(2)) {
                    let found = results.next().unwrap();
                    let verdict = judge(&op, kind, point, found, [exact[0], exact[1]]);
                    judged += usize::from(verdict.is_some());
                    if verdict == Some(false) {
                        wrong.push(format!("\n  {point:?} gives {found:?}, not {exact:?}"));
                    }
                }
                assert!(judged >= 500, "{op} of {kind} is judged at only {judged} points");
                if !wrong.is_empty() {
                    faults.push(format!(
                        "{op} of {kind}, at {} points:{}",
                        wrong.len(),
                        wrong[..wrong.len().min(4)].concat()
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn math_is_lowered_accurately() {
    check("math", MATH, None);
}

#[test]
fn math_is_expanded_accurately() {
    check("math", MATH, Some("--math-expand-ops"));
}

#[test]
fn math_calls_the_right_library_functions() {
    check("math", MATH, Some("--convert-math-to-libm"));
}

#[test]
fn the_functions_for_integer_powers_are_accurate() {
    check("math", &[(Shape::RealPower, &["fpowi"])], Some("--convert-math-to-funcs"));
}

#[test]
fn complex_is_lowered_accurately() {
    check("complex", COMPLEX, None);
}

const MODES: [(&str, Rounding); 5] = [
    ("to_nearest_even", Rounding::NearestEven),
    ("downward", Rounding::Down),
    ("upward", Rounding::Up),
    ("toward_zero", Rounding::TowardZero),
    ("to_nearest_away", Rounding::NearestAway),
];

/// Values of `kind`, the ties between them, and the neighbours in `from` of both.
fn around_values_of(kind: FloatKind, from: FloatKind) -> Vec<f64> {
    let largest = Float::largest(kind, false).bits();
    let patterns = (0..=largest.min(260)).chain(largest.saturating_sub(3)..=largest).chain([Float::one(kind).bits()]);
    let mut numbers = vec![f64::INFINITY, 1e-300, 1e300, 0.0];
    for bits in patterns {
        let [below, value] = [bits.saturating_sub(1), bits].map(|bits| Float::from_bits(kind, bits).to_f64());
        for center in [value, value.midpoint(below), value + (value - below) / 2.0] {
            numbers.extend([1.0 - epsilon(from), 1.0, 1.0 + epsilon(from)].map(|factor| center * factor));
        }
    }
    let signed = numbers.into_iter().flat_map(|number| [number, -number]);
    signed.chain(kind.has_nan().then_some(f64::NAN)).map(|number| rounded(from, number)).collect()
}

#[test]
fn conversions_round_as_folds_do() {
    let targets = FloatKind::ALL.into_iter().filter(|&kind| kind.width() <= 32 && kind != FloatKind::TF32);
    for (to, from) in targets.flat_map(|to| [FloatKind::F32, FloatKind::F64].map(|from| (to, from))) {
        if to == from {
            continue;
        }
        let numbers = around_values_of(to, from);
        let ty = format!("memref<{}xf64>", numbers.len());
        let mut program = global("numbers", &ty, &numbers);
        writeln!(program, "func.func @main() {{\n%numbers = memref.get_global @numbers : {ty}").unwrap();
        writeln!(program, "affine.for %i = 0 to {} {{\n%wide = affine.load %numbers[%i] : {ty}", numbers.len())
            .unwrap();
        let cast = if from == FloatKind::F64 { "bitcast" } else { "truncf" };
        writeln!(program, "%x = arith.{cast} %wide : f64 to {from}").unwrap();
        for (mode, _) in MODES {
            writeln!(program, "%{mode} = arith.truncf %x {mode} : {from} to {to}").unwrap();
            writeln!(program, "%{mode}_wide = arith.extf %{mode} : {to} to f64").unwrap();
            writeln!(program, "%{mode}_bits = arith.bitcast %{mode}_wide : f64 to i64").unwrap();
            writeln!(program, "vector.print %{mode}_bits : i64").unwrap();
        }
        let results = printed(&(program + "}\nreturn\n}"), None);
        assert_eq!(results.len(), MODES.len() * numbers.len());
        for (&number, results) in numbers.iter().zip(results.chunks(MODES.len())) {
            for ((mode, rounding), &bits) in MODES.into_iter().zip(results) {
                let exact = Float::from(number).convert(to, rounding).value.to_f64();
                let found = f64::from_bits(bits);
                let is_right = bits == exact.to_bits() || found.is_nan() && exact.is_nan();
                assert!(is_right, "{number:e} from {from} to {to}, {mode}: {found:e}, not {exact:e}");
            }
        }
    }
}

#[test]
fn integers_round_once() {
    let mut program = String::new();
    let mut calls = String::new();
    let mut expected = Vec::new();
    for (width, is_signed) in [(32, true), (64, true), (64, false), (128, true), (128, false)] {
        let op = if is_signed { "sitofp" } else { "uitofp" };
        writeln!(program, "func.func @{op}{width}(%x: i{width}) {{\n%y = arith.{op} %x : i{width} to bf16").unwrap();
        program += "%z = arith.extf %y : bf16 to f64\n%bits = arith.bitcast %z : f64 to i64\n";
        program += "vector.print %bits : i64\nreturn\n}\n";
        // Ties between two values of `bf16`, and their neighbours.
        for (shift, tie, offset) in
            (0..width - 9).flat_map(|shift| [(shift, 257, 1), (shift, 259, -1), (shift, -257, -1)])
        {
            let number: i128 = (tie << shift) + offset;
            writeln!(calls, "%x{} = arith.constant {number} : i{width}", expected.len()).unwrap();
            writeln!(calls, "call @{op}{width}(%x{}) : (i{width}) -> ()", expected.len()).unwrap();
            let bits = ApInt::from_u128(128, number as u128);
            let bits = if width < 128 { bits.trunc(width) } else { bits };
            expected.push(
                Float::from_int(FloatKind::BF16, &bits, is_signed, Rounding::NearestEven).value.to_f64().to_bits(),
            );
        }
    }
    assert_eq!(printed(&format!("{program}func.func @main() {{\n{calls}return\n}}"), None), expected);
}
