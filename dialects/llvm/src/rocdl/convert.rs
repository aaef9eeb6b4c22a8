//! Conversions to and from floats of 4, 6 and 8 bits that are packed in words. A name ends in the types to and from.

use crate::intrinsic::families;

#[allow(dead_code)]
mod patterns {
    use tessir_engine::constraint::VECTOR;
    use tessir_engine::text::ops::Directive;
    use tessir_engine::*;

    use super::super::DIALECT;
    use crate::intrinsic::{Bit, VALUE};
    use tessir_gpu_dialects::gpu::require;

    ops! { DIALECT = "rocdl";
        "from_byte" FromByte(src: Type::I32) {byteSel: i32} -> (res: VALUE)
            "attr-dict $src `[` $byteSel `]` `:` type($res)"
            : Pure;
        "from_pair" FromPair(src: Type::I32) {wordSel: Bit} -> (res: VALUE)
            "attr-dict $src `[` $wordSel `]` `:` type($res)"
            : Pure;
        "to_pair" ToPair(a: Type::F32, b: Type::F32, old: Type::I32) {wordSel: Bit} -> (res: VALUE)
            "attr-dict $a `,` $b `->` $old `[` $wordSel `]` `:` type($res)" : Pure;
        "to_byte" ToByte(src: Type::F32, seed: Type::I32, old: Type::I32) {byteSel: i32} -> (res: VALUE)
            "attr-dict $src `,` $seed `->` $old `[` $byteSel `]` `:` type($res)" : Pure;
        "to_halves" ToHalves(a: Type::F32, b: Type::F32) -> (res: VALUE) "attr-dict $a `,` $b `:` type($res)" : Pure;
        "unpack" Unpack(src: VALUE, scale: Type::I32) {scaleSel: i32} -> (res: VECTOR)
            "attr-dict $src `,` $scale `[` $scaleSel `]` `:` type($res) `` custom<Source>(type($src))"
            : Pure, verify = verify_types;
        "scaled" Scaled(src: VALUE, scale: Type::F32) -> (res: VALUE)
            "attr-dict $src `,` $scale `:` type($res) `` custom<Source>(type($src))" : Pure, verify = verify_types;
        "stochastic" Stochastic(src: VALUE, seed: Type::I32, scale: Type::F32) -> (res: VALUE)
            "attr-dict $src `,` $seed `,` $scale `:` type($res) `` custom<Source>(type($src))"
            : Pure, verify = verify_types;
    }

    /// The source's and the result's types, from a name that ends like `pk8.f16.fp4`.
    fn types(cx: &Context, def: &OpDef) -> Option<[Type; 2]> {
        let mut words = def.name().rsplit('.');
        let formats = [words.next()?, words.next()?];
        let count = words.next()?.strip_prefix("pk")?.parse::<i64>().ok()?;
        let [from, to] = formats.map(|format| {
            let plain = [("f16", Type::F16), ("bf16", Type::BF16), ("f32", Type::F32)]
                .into_iter()
                .find(|plain| plain.0 == format);
            let packed = || format.get(2..)?.parse::<i64>().ok().map(|bits| count * bits / 32);
            let words =
                || packed().map(|words| if words == 1 { Type::I32 } else { Type::vector(cx, &[words], Type::I32) });
            plain.map(|plain| Type::vector(cx, &[count], plain.1)).or_else(words)
        });
        Some([from?, to?])
    }

    /// The source's type, which is not written.
    const SOURCE: Directive = Directive::new(
        |p, parts, which| {
            if let Some([from, _]) = types(p, parts.op.def()) {
                parts.add_type(which[0], from);
            }
            Ok(())
        },
        |_, _, _| {},
    );

    fn verify_types(op: Op, ir: &Scope<'_>) -> Result {
        let Some(needed @ [from, to]) = types(ir, op.def(ir)) else { return Ok(()) };
        let own = [op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir)];
        require(
            ir,
            op,
            own == needed,
            format_args!("converts {} to {}, and no other types", from.display(ir), to.display(ir)),
        )
    }
}

families! { "rocdl.cvt.";
    /// Converts one byte of a word.
    FROM_BYTE: FromByte = "f32.bf8" "f32.fp8";
    /// Converts the two bytes of one half of a word.
    FROM_PAIR: FromPair = "pk.f32.bf8" "pk.f32.fp8";
    /// Converts two numbers into one half of a word.
    TO_PAIR: ToPair = "pk.bf8.f32" "pk.fp8.f32";
    /// Converts a number into one byte of a word, rounding at random.
    TO_BYTE: ToByte = "sr.bf8.f32" "sr.fp8.f32";
    /// Converts two numbers to `f16`, rounding towards zero.
    TO_HALVES: ToHalves = "pkrtz";
    /// Unpacks numbers, and scales them by part of a word.
    UNPACK: Unpack = "scale.pk8.f16.fp4" "scale.pk8.f16.fp8" "scale.pk8.f16.bf8" "scale.pk8.bf16.fp4"
        "scale.pk8.bf16.fp8" "scale.pk8.bf16.bf8"
        "scale.pk8.f32.fp4" "scale.pk8.f32.fp8" "scale.pk8.f32.bf8" "scale.pk16.f16.fp6" "scale.pk16.f16.bf6"
            "scale.pk16.bf16.fp6"
        "scale.pk16.bf16.bf6" "scale.pk16.f32.fp6" "scale.pk16.f32.bf6";
    /// Packs or unpacks numbers, with the exponent of an `f32` as their scale.
    SCALED: Scaled = "scalef32.pk8.fp4.f16" "scalef32.pk8.fp4.bf16" "scalef32.pk8.fp4.f32" "scalef32.pk8.fp8.f16"
        "scalef32.pk8.fp8.bf16"
        "scalef32.pk8.fp8.f32" "scalef32.pk8.bf8.f16" "scalef32.pk8.bf8.bf16" "scalef32.pk8.bf8.f32"
            "scalef32.pk16.fp6.f16"
        "scalef32.pk16.fp6.bf16" "scalef32.pk16.fp6.f32" "scalef32.pk16.bf6.f16" "scalef32.pk16.bf6.bf16"
            "scalef32.pk16.bf6.f32"
        "scalef32.pk32.fp6.f16" "scalef32.pk32.fp6.bf16" "scalef32.pk32.bf6.f16" "scalef32.pk32.bf6.bf16"
            "scalef32.pk32.f16.fp6"
        "scalef32.pk32.f16.bf6" "scalef32.pk32.bf16.fp6" "scalef32.pk32.bf16.bf6" "scalef32.pk32.f32.fp6"
            "scalef32.pk32.f32.bf6";
    /// Packs numbers with a scale, rounding at random.
    STOCHASTIC: Stochastic = "scalef32.sr.pk8.fp4.f16" "scalef32.sr.pk8.fp4.bf16" "scalef32.sr.pk8.fp4.f32"
        "scalef32.sr.pk8.fp8.f16"
        "scalef32.sr.pk8.fp8.bf16" "scalef32.sr.pk8.fp8.f32" "scalef32.sr.pk8.bf8.f16" "scalef32.sr.pk8.bf8.bf16"
            "scalef32.sr.pk8.bf8.f32"
        "scalef32.sr.pk16.fp6.f16" "scalef32.sr.pk16.fp6.bf16" "scalef32.sr.pk16.fp6.f32" "scalef32.sr.pk16.bf6.f16"
            "scalef32.sr.pk16.bf6.bf16"
        "scalef32.sr.pk16.bf6.f32" "scalef32.sr.pk32.fp6.f16" "scalef32.sr.pk32.fp6.bf16" "scalef32.sr.pk32.fp6.f32"
            "scalef32.sr.pk32.bf6.f16"
        "scalef32.sr.pk32.bf6.bf16" "scalef32.sr.pk32.bf6.f32";
}
