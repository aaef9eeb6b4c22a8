//! Builders for arithmetic on converted values, and the emulation of the types that a device lacks.

use tessir_core_dialects::arith::{AtomicRMWKind, FastMathFlags};
use tessir_engine::arena::ValueList;
use tessir_engine::{Op, OpKind, Type, Value};
use tessir_spirv_dialects::spirv::*;

use super::Lowering;

/// What an op needs in the bits above an emulated integer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Upper {
    Any,
    Sign,
    Zero,
}

impl Lowering<'_> {
    /// Builds `T`, whose result has the type of its first operand.
    pub(super) fn same<T: OpKind>(&mut self, operands: &[Value]) -> Value {
        self.emit(T::DEF, operands[0].ty(self), operands, &[])
    }

    /// Builds `Gl` for a shader and `Cl` for a kernel.
    pub(super) fn extended<Gl: OpKind, Cl: OpKind>(&mut self, operands: &[Value]) -> Value {
        if self.target.is_kernel() { self.same::<Cl>(operands) } else { self.same::<Gl>(operands) }
    }

    /// Builds `T`, which gives a truth value for each element.
    pub(super) fn test<T: OpKind>(&mut self, operands: &[Value]) -> Value {
        self.emit(T::DEF, self.like(operands[0], Type::I1), operands, &[])
    }

    /// Builds the conversion `T` to elements of the type `element`, unless `value` has those.
    pub(super) fn convert<T: OpKind>(&mut self, value: Value, element: Type) -> Value {
        let ty = self.like(value, element);
        if ty == value.ty(self) { value } else { self.emit(T::DEF, ty, &[value], &[]) }
    }

    /// Builds `T` of `value` and an integer constant.
    pub(super) fn with_int<T: OpKind>(&mut self, value: Value, constant: i64) -> Value {
        let constant = self.int_like(value, constant);
        self.same::<T>(&[value, constant])
    }

    /// Builds `T` of `value` and a float constant.
    pub(super) fn with_float<T: OpKind>(&mut self, value: Value, constant: f64) -> Value {
        let constant = self.float_like(value, constant);
        self.same::<T>(&[value, constant])
    }

    /// Compares `value` with an integer constant.
    pub(super) fn test_int<T: OpKind>(&mut self, value: Value, constant: i64) -> Value {
        let constant = self.int_like(value, constant);
        self.test::<T>(&[value, constant])
    }

    /// Compares `value` with a float constant.
    pub(super) fn test_float<T: OpKind>(&mut self, value: Value, constant: f64) -> Value {
        let constant = self.float_like(value, constant);
        self.test::<T>(&[value, constant])
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        SelectOp::emit(self, condition, yes, no)
    }

    pub(super) fn int(&mut self, ty: Type, value: i64) -> Value {
        ConstantOp::int(self, ty, value)
    }

    pub(super) fn int_like(&mut self, other: Value, value: i64) -> Value {
        self.int(other.ty(self), value)
    }

    pub(super) fn float_like(&mut self, other: Value, value: f64) -> Value {
        let ty = other.ty(self);
        ConstantOp::float(self, ty, value)
    }

    /// The type with the shape of `value` and elements of the type `element`.
    pub(super) fn like(&self, value: Value, element: Type) -> Type {
        if value.ty(self).is_number() { element } else { value.ty(self).with_element(self, element) }
    }

    /// The type of the elements of `value`.
    pub(super) fn element(&self, value: Value) -> Type {
        value.ty(self).element_or_self(self)
    }

    /// The width of the elements of `ty`, with `index` as on the device.
    pub(super) fn bits(&self, ty: Type) -> u32 {
        ty.element_or_self(self).width().or(self.index_type().width()).unwrap_or(0)
    }

    /// `value`, which stands for an integer of the type `source`, as an integer with the `upper` bits as asked.
    pub(super) fn extend(&mut self, value: Value, source: Type, upper: Upper) -> Value {
        if self.element(value) == Type::I1 {
            return self.bool_to_int(value, Type::I32, upper);
        }
        let width = self.bits(source);
        let spare = self.bits(value.ty(self)) - self.bits(source);
        match upper {
            Upper::Zero if spare > 0 => self.with_int::<BitwiseAndOp>(value, ((1u64 << width) - 1) as i64),
            Upper::Sign if spare > 0 => {
                let spare = self.int_like(value, spare.into());
                let raised = self.same::<ShiftLeftLogicalOp>(&[value, spare]);
                self.same::<ShiftRightArithmeticOp>(&[raised, spare])
            }
            _ => value,
        }
    }

    pub(super) fn bool_to_int(&mut self, value: Value, element: Type, upper: Upper) -> Value {
        let ty = self.like(value, element);
        let zero = self.int(ty, 0);
        let one = self.int(ty, if upper == Upper::Sign { -1 } else { 1 });
        self.select(value, one, zero)
    }

    /// The integer `value` with elements of the type `element`, which may be `i1`.
    pub(super) fn resize(&mut self, value: Value, element: Type, upper: Upper) -> Value {
        if element == Type::I1 && self.element(value) != Type::I1 {
            let one = self.int_like(value, 1);
            let low = self.same::<BitwiseAndOp>(&[value, one]);
            return self.test::<IEqualOp>(&[low, one]);
        }
        match upper {
            _ if element.width() == self.element(value).width() => self.convert::<BitcastOp>(value, element),
            Upper::Zero => self.convert::<UConvertOp>(value, element),
            _ => self.convert::<SConvertOp>(value, element),
        }
    }

    /// Declines unless `op` works on scalars or vectors of integers, or of floats that the device can compute with.
    pub(super) fn require_numbers(&mut self, op: Op) -> Option<()> {
        for ty in op.operands(self).type_list().into_iter().chain(op.results(self).type_list()) {
            self.require(ty.is_number() || ty.as_vector(self).is_some(), "it must work on scalars or vectors")?;
            let is_float = self.ty(ty)?.element_or_self(self).is_float();
            self.require(is_float == ty.element_or_self(self).is_float(), "a float of 8 bits can only be moved about")?;
        }
        Some(())
    }

    /// The operands of `op` as integers with the `upper` bits as asked.
    pub(super) fn int_operands(&mut self, op: Op, upper: Upper) -> Option<ValueList> {
        self.require_numbers(op)?;
        let types = op.operands(self).type_list();
        let values = self.operands(op);
        Some(values.into_iter().zip(types).map(|(value, ty)| self.extend(value, ty, upper)).collect())
    }

    /// Lowers an op on integers to what `build` makes of its operands.
    pub(super) fn map_ints(
        &mut self,
        op: Op,
        upper: Upper,
        build: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> Option<()> {
        let ty = self.result_type(op)?;
        let operands = self.int_operands(op, upper)?;
        let result = build(self, &operands);
        let result = self.resize(result, ty.element_or_self(self), upper);
        self.finish_with(op, result)
    }

    /// Lowers an op on floats to what `build` makes of its operands.
    pub(super) fn map_floats(&mut self, op: Op, build: impl FnOnce(&mut Self, &[Value]) -> Value) -> Option<()> {
        self.require_numbers(op)?;
        let operands = self.operands(op);
        let result = build(self, &operands);
        let result = self.round(result, op.result_at(self, 0).ty(self));
        self.finish_with(op, result)
    }

    /// Applies `build` to a scalar, or to each element of a vector.
    pub(super) fn each_element(&mut self, value: Value, build: impl Fn(&mut Self, Value) -> Value) -> Value {
        let Some(count) = element_count(self, value.ty(self)) else { return build(self, value) };
        let element = self.element(value);
        let part = |index| {
            let part = CompositeExtractOp::emit(self, element, value, vec![index as i32]);
            build(self, part)
        };
        let parts: ValueList = (0..count).map(part).collect();
        self.emit(CompositeConstructOp::DEF, self.like(value, parts[0].ty(self)), &parts, &[])
    }

    /// `value`, rounded to the float type `source` if it stands for one of another width.
    pub(super) fn round(&mut self, value: Value, source: Type) -> Value {
        let source = source.element_or_self(self);
        if !source.is_float() || source == self.element(value) {
            return value;
        }
        if source == Type::F16 && self.target.is_kernel() {
            return self.same::<QuantizeToF16Op>(&[value]);
        }
        let bits = self.float_to_bits(value, source);
        self.bits_to_float(bits, source, Type::F32)
    }

    /// Declines unless the bits of floats of the type `source` can be had.
    pub(super) fn require_bits(&mut self, source: Type) -> Option<()> {
        let source = source.element_or_self(self);
        let Some(own) = self.ty(source).filter(|own| own.is_float()) else { return Some(()) };
        match source {
            Type::F64 => self.require_types(&[Type::I64]),
            Type::F16 if self.target.is_kernel() => {
                let is_native = own == source && self.ty(Type::I16) == Some(Type::I16);
                self.require(is_native, "the bits of an f16 need the capabilities Float16 and Int16")
            }
            _ => Some(()),
        }
    }

    /// The bits of the float of the type `source` that `value` stands for or rounds to, in the low bits of an integer.
    pub(super) fn float_to_bits(&mut self, value: Value, source: Type) -> Value {
        let whole = Type::int(self.bits(source));
        if self.element(value) == source && (source.width() != Some(16) || self.ty(whole) == Some(whole)) {
            return self.convert::<BitcastOp>(value, whole);
        }
        let value = self.convert::<FConvertOp>(value, Type::F32);
        if source == Type::F16 {
            return self.each_element(value, |c, value| {
                let pair = c.emit(CompositeConstructOp::DEF, Type::vector(c, &[2], Type::F32), &[value, value], &[]);
                GlPackHalf2x16Op::emit(c, pair)
            });
        }
        // A `bf16` is the upper half of an `f32`. The sum carries into it to round to the nearest, and ties to even.
        let bits = self.convert::<BitcastOp>(value, Type::I32);
        let upper = self.with_int::<ShiftRightLogicalOp>(bits, 16);
        let odd = self.with_int::<BitwiseAndOp>(upper, 1);
        let bias = self.with_int::<IAddOp>(odd, 0x7fff);
        let sum = self.same::<IAddOp>(&[bits, bias]);
        let rounded = self.with_int::<ShiftRightLogicalOp>(sum, 16);
        let quiet = self.with_int::<BitwiseOrOp>(upper, 0x40);
        let is_nan = self.test::<IsNanOp>(&[value]);
        self.select(is_nan, quiet, rounded)
    }

    /// The float of the type `source` whose bits are the low ones of `bits`, with elements of the type `element`.
    pub(super) fn bits_to_float(&mut self, bits: Value, source: Type, element: Type) -> Value {
        let whole = Type::int(self.bits(source));
        if element == source && (source.width() != Some(16) || self.ty(whole) == Some(whole)) {
            let bits = self.resize(bits, whole, Upper::Zero);
            return self.convert::<BitcastOp>(bits, element);
        }
        let bits = self.resize(bits, Type::I32, Upper::Zero);
        let wide = if source == Type::F16 {
            self.each_element(bits, |c, bits| {
                let pair = c.emit(GlUnpackHalf2x16Op::DEF, Type::vector(c, &[2], Type::F32), &[bits], &[]);
                CompositeExtractOp::emit(c, Type::F32, pair, vec![0])
            })
        } else {
            let raised = self.with_int::<ShiftLeftLogicalOp>(bits, 16);
            self.convert::<BitcastOp>(raised, Type::F32)
        };
        self.convert::<FConvertOp>(wide, element)
    }

    /// Whether the sign bit of the float `value` is set.
    pub(super) fn has_sign(&mut self, value: Value) -> Value {
        // Every conversion keeps the sign, and every device has the bits of an `f32`.
        let single = self.convert::<FConvertOp>(value, Type::F32);
        let bits = self.convert::<BitcastOp>(single, Type::I32);
        self.test_int::<SLessThanOp>(bits, 0)
    }

    /// The greater or lesser of two floats. SPIR-V's instructions leave open what NaN and zeros of both signs give.
    fn extreme(&mut self, [a, b]: [Value; 2], is_max: bool, spreads_nan: bool, flags: FastMathFlags) -> Value {
        let mut result = match is_max {
            true => self.extended::<GlFMaxOp, ClFMaxOp>(&[a, b]),
            false => self.extended::<GlFMinOp, ClFMinOp>(&[a, b]),
        };
        if spreads_nan && !flags.contains(FastMathFlags::NSZ) {
            let is_tie = self.test::<FOrdEqualOp>(&[a, b]);
            let is_negative = self.has_sign(a);
            let tie = if is_max { self.select(is_negative, b, a) } else { self.select(is_negative, a, b) };
            result = self.select(is_tie, tie, result);
        }
        if flags.contains(FastMathFlags::NNAN) || !spreads_nan && self.target.is_kernel() {
            return result;
        }
        let a_is_nan = self.test::<IsNanOp>(&[a]);
        let b_is_nan = self.test::<IsNanOp>(&[b]);
        let result = self.select(a_is_nan, if spreads_nan { a } else { b }, result);
        self.select(b_is_nan, if spreads_nan { b } else { a }, result)
    }

    /// Combines two values that stand for numbers of the type `source`.
    pub(super) fn combine(
        &mut self,
        kind: AtomicRMWKind,
        source: Type,
        values: [Value; 2],
        flags: FastMathFlags,
    ) -> Value {
        use AtomicRMWKind::*;
        let element = self.element(values[0]);
        let upper = match kind {
            MaxS | MinS => Upper::Sign,
            MaxU | MinU => Upper::Zero,
            _ => Upper::Any,
        };
        let pair = if element.is_float() { values } else { values.map(|value| self.extend(value, source, upper)) };
        let result = match kind {
            Assign => pair[1],
            AddI => self.same::<IAddOp>(&pair),
            MulI => self.same::<IMulOp>(&pair),
            AndI => self.same::<BitwiseAndOp>(&pair),
            OrI => self.same::<BitwiseOrOp>(&pair),
            XOrI => self.same::<BitwiseXorOp>(&pair),
            MaxS => self.extended::<GlSMaxOp, ClSMaxOp>(&pair),
            MinS => self.extended::<GlSMinOp, ClSMinOp>(&pair),
            MaxU => self.extended::<GlUMaxOp, ClUMaxOp>(&pair),
            MinU => self.extended::<GlUMinOp, ClUMinOp>(&pair),
            AddF | MulF => {
                let exact = if kind == AddF { self.same::<FAddOp>(&pair) } else { self.same::<FMulOp>(&pair) };
                self.round(exact, source)
            }
            MaximumF | MinimumF | MaxNumF | MinNumF => {
                self.extreme(pair, matches!(kind, MaximumF | MaxNumF), matches!(kind, MaximumF | MinimumF), flags)
            }
            _ => unreachable!("every kind of update is listed"),
        };
        if element == Type::I1 { self.resize(result, element, upper) } else { result }
    }
}
