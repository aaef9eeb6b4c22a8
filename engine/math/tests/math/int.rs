use num_bigint::{BigInt, Sign};
use proptest::prelude::*;
use tessir_math::{ApInt, IntLiteralError};

use crate::samples;

fn exact(value: &ApInt, signed: bool) -> BigInt {
    let mut bytes = Vec::new();
    value.write_le_bytes(&mut bytes);
    assert_eq!(&ApInt::from_le_bytes(value.width(), &bytes), value);
    let unsigned = BigInt::from_bytes_le(Sign::Plus, &bytes);
    if signed && value.is_negative() { unsigned - (BigInt::from(1) << value.width()) } else { unsigned }
}

fn wrapped(width: u32, value: &BigInt) -> ApInt {
    ApInt::from_le_bytes(width, &(value & ((BigInt::from(1) << width) - 1u32)).to_bytes_le().1)
}

fn pairs() -> Vec<(ApInt, ApInt)> {
    let value = |width| {
        prop_oneof![
            any::<[u64; 4]>().prop_map(move |words| ApInt::from_words(width, &words)),
            (-9i64..9).prop_map(move |small| ApInt::from_i64(width, small)),
            prop::sample::select(vec![ApInt::signed_min(width), ApInt::signed_max(width), ApInt::all_ones(width)]),
        ]
    };
    let widths = prop::sample::select(vec![0, 1, 2, 7, 32, 63, 64, 65, 127, 128, 129, 200]);
    samples(widths.prop_flat_map(move |width| (value(width), value(width))), 3000)
}

#[test]
fn arithmetic_matches_unbounded_integers() {
    for (a, b) in pairs() {
        let check = |signed, got: (ApInt, bool), expected: BigInt| {
            assert_eq!(got.0, wrapped(a.width(), &expected), "{a:?} {b:?}");
            assert_eq!(got.1, exact(&got.0, signed) != expected, "{a:?} {b:?}");
        };
        let sa = exact(&a, true);
        let sb = exact(&b, true);
        let ua = exact(&a, false);
        let ub = exact(&b, false);
        check(true, a.overflowing_sadd(&b), &sa + &sb);
        check(true, a.overflowing_ssub(&b), &sa - &sb);
        check(true, a.overflowing_smul(&b), &sa * &sb);
        check(false, a.overflowing_uadd(&b), &ua + &ub);
        check(false, a.overflowing_usub(&b), &ua - &ub);
        check(false, a.overflowing_umul(&b), &ua * &ub);
        assert_eq!(a.wrapping_mul(&b), wrapped(a.width(), &(&sa * &sb)));
        assert_eq!(a.widening_smul(&b).1, wrapped(a.width(), &((&sa * &sb) >> a.width())));
        assert_eq!(a.wrapping_pow(&b), wrapped(a.width(), &ua.modpow(&ub, &(BigInt::from(1) << a.width()))));
        assert_eq!((a.cmp_signed(&b), a.cmp_unsigned(&b)), (sa.cmp(&sb), ua.cmp(&ub)));
    }
}

#[test]
fn divisions_round_as_named() {
    for (a, b) in pairs() {
        let got = [a.udiv(&b), a.urem(&b), a.ceil_udiv(&b), a.sdiv(&b), a.srem(&b), a.floor_sdiv(&b), a.ceil_sdiv(&b)];
        if b.is_zero() {
            assert_eq!(got, [const { None }; 7]);
            continue;
        }
        let sa = exact(&a, true);
        let sb = exact(&b, true);
        let ua = exact(&a, false);
        let ub = exact(&b, false);
        let floor = |x: &BigInt| (x - (x % &sb + &sb) % &sb) / &sb;
        let expected = [&ua / &ub, &ua % &ub, (&ua + &ub - 1) / &ub, &sa / &sb, &sa % &sb, floor(&sa), -floor(&-&sa)];
        for (index, (got, expected)) in got.into_iter().zip(expected).enumerate() {
            let fitting = Some(wrapped(a.width(), &expected)).filter(|value| exact(value, index >= 3) == expected);
            assert_eq!(got, fitting, "division {index} of {a:?} by {b:?}");
        }
    }
}

#[test]
fn bits_and_text_match_unbounded_integers() {
    for (a, b) in pairs() {
        let width = a.width();
        let amount = (b.words()[0] % 260) as u32;
        let signed = exact(&a, true);
        let unsigned = exact(&a, false);
        assert_eq!(a.shl(amount), wrapped(width, &(&unsigned << amount)));
        assert_eq!(a.lshr(amount), wrapped(width, &(&unsigned >> amount)));
        assert_eq!(a.ashr(amount), wrapped(width, &(&signed >> amount)));
        assert_eq!((a.sext(amount), a.zext(amount)), (wrapped(amount, &signed), wrapped(amount, &unsigned)));
        assert_eq!(a.xor(&b), a.or(&b).and(&a.and(&b).not()));
        assert_eq!(u64::from(a.active_bits()), unsigned.bits());
        assert_eq!(u64::from(a.trailing_zeros()), unsigned.trailing_zeros().unwrap_or(width.into()));
        assert_eq!((a.to_i64(), a.to_u64()), (i64::try_from(&signed).ok(), u64::try_from(&unsigned).ok()));
        assert_eq!(a.display(true).to_string(), signed.to_string());
        assert_eq!(ApInt::parse(width, &a.display(false).to_string()).as_ref(), Ok(&a));
        assert_eq!(ApInt::parse(width, &format!("0x{unsigned:X}")).as_ref(), Ok(&a));
    }
}

#[test]
fn bad_literals_are_refused() {
    for text in ["", "0x", "-1", "+1", "1_0", "0xG", "1e3"] {
        assert_eq!(ApInt::parse(64, text), Err(IntLiteralError::Malformed), "{text}");
    }
    for (width, text) in [(0, "1"), (8, "256"), (64, "18446744073709551616"), (64, &"9".repeat(1 << 20))] {
        assert_eq!(ApInt::parse(width, text), Err(IntLiteralError::OutOfRange));
    }
}

#[test]
fn long_literals_round_trip() {
    let text = "1234567890".repeat(2000);
    assert_eq!(ApInt::parse(70_000, &text).unwrap().display(false).to_string(), text);
    assert_eq!(ApInt::all_ones(ApInt::MAX_WIDTH).display(true).to_string(), "-1");
}
