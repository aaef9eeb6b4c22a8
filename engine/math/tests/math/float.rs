use proptest::prelude::*;
use rustc_apfloat::ieee::{Half, X87DoubleExtended};
use tessir_math::FloatKind::{self, *};
use tessir_math::{ApInt, Float, Rounding};

use crate::{assert_all_agree, printed_by_mlir, samples};

/// Every value of a small format; random patterns and everyday numbers of a large one.
fn values(kind: FloatKind) -> Vec<Float> {
    if kind.width() <= 8 {
        return (0..1 << kind.width()).map(|bits| Float::from_bits(kind, bits)).collect();
    }
    let leading_bit = u128::from(kind == F80) << 63;
    let patterns = any::<u128>().prop_map(move |bits| Float::from_bits(kind, bits | leading_bit));
    let decimals = (any::<u32>(), 0..32, -20..14)
        .prop_map(move |(digits, shift, power)| Float::parse(kind, &format!("{}e{power}", digits >> shift)).unwrap());
    let powers = (-80..80).map(|power| Float::from_f64(kind, 2f64.powi(power)));
    let edges = [Float::from_bits(kind, 1), Float::largest(kind, true), Float::zero(kind, true), Float::nan(kind)];
    let patterns = samples(patterns, if kind.width() > 64 { 100 } else { 1000 });
    patterns.into_iter().chain(samples(decimals, 1000)).chain(powers).chain(edges).collect()
}

#[test]
fn printing_matches_mlir_and_reads_back() {
    let all: Vec<_> = FloatKind::ALL.into_iter().flat_map(values).collect();
    let hex = |value: &Float| format!("0x{:X} : {}", value.bits(), value.kind());
    let printed = printed_by_mlir(all.iter().map(hex), &[]);
    assert_all_agree(all.iter().zip(printed).map(|(value, theirs)| (hex(value), format!("{value:?}"), theirs)));
    for value in all {
        let text = value.to_string();
        assert!(text.starts_with("0x") || Float::parse(value.kind(), &text) == Some(value), "{value:?}");
    }
}

#[test]
fn narrow_literals_round_as_in_mlir() {
    // Short binary fractions are exact in `f64`, so MLIR rounds them once too. Many are ties.
    let numbers = samples((-600i32..600, -30..20).prop_map(|(count, power)| f64::from(count) * 2f64.powi(power)), 400);
    let cases: Vec<_> = (FloatKind::ALL.into_iter().filter(|kind| kind.width() <= 32))
        .flat_map(|kind| numbers.iter().map(move |&number| (kind, number)))
        .filter(|&(kind, number)| kind.has_sign() || number > 0.0)
        .map(|(kind, number)| (kind, format!("{number:.40}")))
        .collect();
    let printed = printed_by_mlir(cases.iter().map(|(kind, text)| format!("{text} : {kind}")), &[]);
    let ours = |(kind, text): &(FloatKind, String)| format!("{:?}", Float::parse(*kind, text).unwrap());
    assert_all_agree(cases.iter().zip(printed).map(|(case, theirs)| (case.1.clone(), ours(case), theirs)));
}

#[test]
fn literals_round_once() {
    let bits = |kind, text: &str| Float::parse(kind, text).unwrap().bits();
    assert_eq!(bits(F128, "3.23170060713110073007148766886699519604e616"), 0x47FF << 112);
    assert_eq!(bits(F128, "0.7"), 0x3FFE_6666_6666_6666_6666_6666_6666_6666);
    assert_eq!(bits(F80, "9223372036854775809.0"), 0x403E_8000_0000_0000_0001);
    assert_eq!(bits(F16, "2049.0"), 0x6800);
    assert_eq!(bits(F16, &format!("2049.{}1", "0".repeat(20_000))), 0x6801);
    assert_eq!(bits(F128, "1.0e99999999999999999999"), 0x7FFF << 112);
    assert_eq!(bits(F80, "-1.e-99999999999999999999"), 1 << 79);
    for text in ["", "-", ".5", "inf", "nan", "1e", "1.0x", "+1.0"] {
        assert_eq!(Float::parse(F16, text), None, "{text}");
    }
}

fn check_arithmetic<R: rustc_apfloat::Float>(kind: FloatKind) {
    let values = values(kind);
    for (index, &a) in values.iter().enumerate() {
        let [b, c] = [7, 13].map(|step| values[(index * step + 1) % values.len()]);
        let [x, y, z] = [a, b, c].map(|value| R::from_bits(value.bits()));
        let got = [a + b, a - b, a * b, a / b, a.mul_add(b, c), a.round_to_integral(Rounding::Up)];
        let up = x.round_to_integral(rustc_apfloat::Round::TowardPositive);
        for (got, expected) in got.into_iter().zip([x + y, x - y, x * y, x / y, x.mul_add(y, z), up]) {
            assert!(got.bits() == expected.value.to_bits() || got.is_nan() && expected.value.is_nan(), "{a:?} {b:?}");
        }
        assert_eq!(a.compare(b), x.partial_cmp(&y));
    }
}

#[test]
fn arithmetic_matches_direct_computation() {
    check_arithmetic::<Half>(F16);
    check_arithmetic::<X87DoubleExtended>(F80);
    check_arithmetic::<rustc_apfloat::ieee::Double>(F64);
    check_arithmetic::<rustc_apfloat::ieee::Float8E4M3FN>(F8E4M3FN);
    assert_eq!(Float::from_f64(BF16, -7.0) % Float::from_f64(BF16, 4.0), Float::from_f64(BF16, -3.0));
    assert_eq!((Float::zero(F32, false) / Float::zero(F32, false)).bits(), 0x7FC0_0000);
}

#[test]
fn conversions_match_the_host() {
    for value in values(F64).into_iter().filter(|value| !value.is_nan()) {
        let host = value.to_f64();
        assert_eq!(value.to_f32().to_bits(), (host as f32).to_bits());
        assert_eq!(value.convert(F32, Rounding::Down).exact, f64::from(host as f32) == host);
        assert_eq!(value.round_to_integral(Rounding::NearestAway), host.round().into());
        let truncated = value.to_int(32, true, Rounding::TowardZero).map(|result| result.value.to_i64().unwrap());
        assert_eq!(truncated, i32::try_from(host as i64).ok().map(i64::from));
    }
    for int in samples((any::<u128>(), 0..128).prop_map(|(bits, shift)| bits as i128 >> shift), 1000) {
        let wide = ApInt::from_u128(128, int as u128).sext(300).shl(150);
        assert_eq!(
            Float::from_int(F64, &wide, true, Rounding::NearestEven).value,
            (int as f64 * 2f64.powi(150)).into()
        );
    }
    assert!(Float::from(-1.0).to_int(8, false, Rounding::TowardZero).is_none());
    assert_eq!(Float::from(-128.5).to_int(8, true, Rounding::TowardZero).unwrap().value, ApInt::signed_min(8));
}

#[test]
fn special_values_follow_the_format() {
    let [zero, minus_zero, nan] = [0.0, -0.0, f64::NAN].map(Float::from);
    assert_eq!([zero.minimum(minus_zero), minus_zero.min_num(zero)], [minus_zero; 2]);
    assert_eq!([zero.maximum(minus_zero), minus_zero.max_num(zero), nan.max_num(zero), zero.min_num(nan)], [zero; 4]);
    assert!(zero.maximum(nan).is_nan() && nan.minimum(zero).is_nan());
    assert_eq!((-Float::zero(F8E4M3FNUZ, false)).bits(), 0);
    assert_eq!((-Float::nan(F8E4M3FNUZ)).bits(), 0x80);
    assert_eq!(Float::infinity(F4E2M1FN, true).to_f64(), -6.0);
    assert!(Float::from_f64(F8E8M0FNU, -1.0).is_nan());
    for kind in FloatKind::ALL {
        assert_eq!((FloatKind::from_name(kind.name()), FloatKind::ALL[kind as usize]), (Some(kind), kind));
        assert_eq!(Float::one(kind).to_f64(), 1.0);
    }
}
