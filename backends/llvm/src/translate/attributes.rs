//! LLVM's attributes of functions, calls and parameters.

use tessir_engine::*;
use tessir_llvm_dialects::llvm::*;

use super::Translator;
use super::raw::{self, Attribute, FUNCTION, Meta, RESULT, Val};

/// The flags of functions and calls, with LLVM's names for them.
const FLAGS: [(&str, &str); 7] = [
    ("no_inline", "noinline"),
    ("always_inline", "alwaysinline"),
    ("inline_hint", "inlinehint"),
    ("optimize_none", "optnone"),
    ("convergent", "convergent"),
    ("no_unwind", "nounwind"),
    ("will_return", "willreturn"),
];

/// The properties that become string attributes of a function that has a body.
const STRINGS: [(usize, &str); 20] = [
    (FuncOp::ARM_STREAMING, "aarch64_pstate_sm_enabled"),
    (FuncOp::ARM_LOCALLY_STREAMING, "aarch64_pstate_sm_body"),
    (FuncOp::ARM_STREAMING_COMPATIBLE, "aarch64_pstate_sm_compatible"),
    (FuncOp::ARM_NEW_ZA, "aarch64_new_za"),
    (FuncOp::ARM_IN_ZA, "aarch64_in_za"),
    (FuncOp::ARM_OUT_ZA, "aarch64_out_za"),
    (FuncOp::ARM_INOUT_ZA, "aarch64_inout_za"),
    (FuncOp::ARM_PRESERVES_ZA, "aarch64_preserves_za"),
    (FuncOp::TARGET_CPU, "target-cpu"),
    (FuncOp::TUNE_CPU, "tune-cpu"),
    (FuncOp::RECIPROCAL_ESTIMATES, "reciprocal-estimates"),
    (FuncOp::PREFER_VECTOR_WIDTH, "prefer-vector-width"),
    (FuncOp::NO_INFS_FP_MATH, "no-infs-fp-math"),
    (FuncOp::NO_NANS_FP_MATH, "no-nans-fp-math"),
    (FuncOp::NO_SIGNED_ZEROS_FP_MATH, "no-signed-zeros-fp-math"),
    (FuncOp::DENORMAL_FP_MATH, "denormal-fp-math"),
    (FuncOp::DENORMAL_FP_MATH_F32, "denormal-fp-math-f32"),
    (FuncOp::FP_CONTRACT, "fp-contract"),
    (FuncOp::INSTRUMENT_FUNCTION_ENTRY, "instrument-function-entry"),
    (FuncOp::INSTRUMENT_FUNCTION_EXIT, "instrument-function-exit"),
];

impl Translator<'_, '_> {
    /// One of the attributes that LLVM knows by name.
    pub(super) fn attribute(&self, name: &str, value: u64) -> Attribute {
        raw::attribute(self.cx(), raw::attribute_kind(name.as_bytes()), value)
    }

    /// Visits LLVM's attributes for a function or a call, and for its parameters and result, each with its index.
    pub(super) fn for_each_attribute(&mut self, op: Op, add: &dyn Fn(u32, Attribute)) -> Result {
        let ir = self.ir;
        for (_, name) in FLAGS.into_iter().filter(|flag| op.attr(ir, flag.0).is_some()) {
            add(FUNCTION, self.attribute(name, 0));
        }
        if let Some(own) = op.attr(ir, "memory_effects").and_then(|effects| MemoryEffectsAttr::of(ir, effects)) {
            // LLVM has two bits for each kind of memory, in this order.
            let kinds = [
                own.arg_mem(ir),
                own.inaccessible_mem(ir),
                own.errno_mem(ir),
                own.other(ir),
                own.target_mem0(ir),
                own.target_mem1(ir),
            ];
            add(
                FUNCTION,
                self.attribute(
                    "memory",
                    kinds.into_iter().rev().fold(0, |all, kind| all << 2 | kind.map_or(3, ModRef::bits)),
                ),
            );
        }
        for (list, first) in [("res_attrs", RESULT), ("arg_attrs", 1)] {
            for (dict, index) in
                op.attr(ir, list).and_then(|dicts| dicts.as_array(ir)).unwrap_or_default().iter().zip(first..)
            {
                for entry in dict.as_dict(ir).unwrap_or_default() {
                    let Some(known) = ParamAttr::named(entry.name.bytes(ir)) else { continue };
                    if let Some(attribute) = self.parameter_attribute(op, known, entry.value)? {
                        add(index, attribute);
                    }
                }
            }
        }
        Ok(())
    }

    fn parameter_attribute(&mut self, op: Op, known: ParamAttr, value: Attr) -> Result<Option<Attribute>> {
        let ir = self.ir;
        let wrong = |what: &str| op.error(ir, format_args!("needs 'llvm.{}' to be {what}", known.name));
        Ok(Some(match known.value {
            ParamValue::Type => {
                let ty = self.ty(value.as_type().ok_or_else(|| wrong("a type"))?, op.location(ir))?;
                raw::type_attribute(self.cx(), raw::attribute_kind(known.name.as_bytes()), ty)
            }
            ParamValue::Range => {
                self.range_attribute(op, ConstantRange::of(ir, value).ok_or_else(|| wrong("an #llvm.constant_range"))?)?
            }
            ParamValue::Number | ParamValue::Alignment => {
                match value.as_i64(ir).ok_or_else(|| wrong("an integer"))? as u64 {
                    0 => return Ok(None),
                    number if known.value == ParamValue::Alignment && !number.is_power_of_two() => {
                        return Err(wrong("a power of 2"));
                    }
                    number => self.attribute(known.name, number),
                }
            }
            // LLVM spells it `captures(none)`.
            _ if known.name == "nocapture" => self.attribute("captures", 0),
            _ => self.attribute(known.name, 0),
        }))
    }

    pub(super) fn range_attribute(&self, op: Op, range: ConstantRange) -> Result<Attribute> {
        let ir = self.ir;
        match [range.lower(ir), range.upper(ir)].map(|bound| Some(bound?.as_int(ir)?.value())) {
            [Some(lower), Some(upper)]
                if lower.width() == upper.width() && lower.width() > 0 && (lower != upper || lower.is_zero()) =>
            {
                Ok(raw::range_attribute(self.cx(), lower.width(), lower.words(), upper.words()))
            }
            _ => Err(op.error(ir, "needs a range whose bounds differ")),
        }
    }

    /// The attribute for `"key"` or `["key", "value"]`.
    pub(super) fn passed_attribute(&self, op: Op, entry: Attr) -> Result<Attribute> {
        let ir = self.ir;
        let parts = match entry.as_array(ir) {
            Some([key, value]) => key.as_string(ir).zip(value.as_string(ir).map(|value| value.bytes(ir))),
            _ => entry.as_string(ir).map(|key| (key, &[][..])),
        };
        let (key, value) = parts.ok_or_else(|| {
            op.error(ir, format_args!("needs a string or a pair of strings, not {}", entry.display(ir)))
        })?;
        let kind = raw::attribute_kind(key.bytes(ir));
        let text = String::from_utf8_lossy(value);
        let number = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16));
        match number {
            _ if raw::is_flag(kind) && value.is_empty() => Ok(raw::attribute(self.cx(), kind, 0)),
            Ok(number) if raw::takes_number(kind) && is_valid(key.bytes(ir), number) => {
                Ok(raw::attribute(self.cx(), kind, number))
            }
            _ if kind == 0 || raw::takes_number(kind) && !value.is_empty() && number.is_err() => {
                Ok(raw::string_attribute(self.cx(), key.bytes(ir), value))
            }
            _ => {
                Err(op.error(ir, format_args!("cannot give LLVM's attribute '{}' the value \"{text}\"", key.text(ir))))
            }
        }
    }

    pub(super) fn add_function_attributes(&mut self, op: FuncOp, function: Val) -> Result {
        let ir = self.ir;
        let cx = self.cx();
        self.for_each_attribute(*op, &|index, attribute| raw::add_attribute(function, index, attribute))?;
        let add = |attribute| raw::add_attribute(function, FUNCTION, attribute);
        let add_text = |key: &str, value: &[u8]| add(raw::string_attribute(cx, key.as_bytes(), value));
        if let Some(features) = op.target_features(ir) {
            let names: Vec<_> =
                features.features(ir).iter().filter_map(|name| Some(name.as_string(ir)?.bytes(ir))).collect();
            add_text("target-features", &names.join(&b','));
        }
        if let Some(kind) = op.frame_pointer(ir) {
            add_text("frame-pointer", kind.keyword().as_bytes());
        }
        if let Some(kind) = op.uwtable_kind(ir).filter(|&kind| kind != UnwindTable::None) {
            add(self.attribute("uwtable", kind.bits()));
        }
        for &entry in op.passthrough(ir).unwrap_or_default() {
            add(self.passed_attribute(*op, entry)?);
        }
        if op.body(ir).entry().is_some() {
            for (value, key) in STRINGS.into_iter().filter_map(|(slot, key)| Some((op.prop(ir, slot)?, key))) {
                let switch = value.as_bool().map(|is_on| if is_on { "true" } else { "false" }.as_bytes());
                add_text(key, value.as_string(ir).map(|text| text.bytes(ir)).or(switch).unwrap_or_default());
            }
            if let Some(range) = op.vscale_range(ir) {
                let [least, most] = [range.min_range(ir), range.max_range(ir)]
                    .map(|bound| bound.and_then(|bound| bound.as_i64(ir)).unwrap_or(0) as u32);
                add(self.attribute("vscale_range", u64::from(least) << 32 | u64::from(most)));
            }
        }
        self.add_function_metadata(op, function)
    }

    fn add_function_metadata(&mut self, op: FuncOp, function: Val) -> Result {
        let ir = self.ir;
        let set =
            |t: &Self, kind: &str, items: &[Meta]| raw::add_global_metadata(t.cx(), function, kind, t.tuple(items));
        if let Some((ty, is_signed)) = op.vec_type_hint(ir).and_then(|hint| Some((hint.hint(ir)?, hint.is_signed(ir))))
        {
            let sample = raw::value_node(raw::undefined(self.value_type(ty, op.location(ir))?));
            set(self, "vec_type_hint", &[sample, self.number_node(32, is_signed.into())]);
        }
        let sub_group = op.intel_reqd_sub_group_size(ir).map(|size| [size]);
        let lists = [
            ("work_group_size_hint", op.work_group_size_hint(ir)),
            ("reqd_work_group_size", op.reqd_work_group_size(ir)),
            ("intel_reqd_sub_group_size", sub_group.as_ref().map(|size| &size[..])),
        ];
        for (kind, sizes) in lists.into_iter().filter_map(|(kind, sizes)| Some((kind, sizes?))) {
            set(self, kind, &sizes.iter().map(|&size| self.number_node(32, size as u64)).collect::<Vec<_>>());
        }
        if let Some(count) = op.function_entry_count(ir) {
            set(self, "prof", &[self.string("function_entry_count"), self.number_node(64, count as u64)]);
        }
        Ok(())
    }
}

/// LLVM takes these numbers on trust.
fn is_valid(key: &[u8], number: u64) -> bool {
    match key {
        b"align" | b"alignstack" => number.is_power_of_two(),
        b"uwtable" => matches!(number, 1 | 2),
        b"memory" => number < 1 << 12,
        _ => true,
    }
}
