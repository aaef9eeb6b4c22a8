//! Statements of `arith`, `index` and `math`.

use std::fmt::Display;

use super::writer::{Type, Value, Writer};

/// No offered float is larger in magnitude, so none of the operations here overflows.
const FLOAT_BOUND: &str = "1000.0";

const SIGNED_ORDERS: &[&str] = &["eq", "ne", "slt", "sle", "sgt", "sge"];
const UNSIGNED_ORDERS: &[&str] = &["ult", "ule", "ugt", "uge"];

/// The names of one dialect's integer operations, by what their right operand may be.
struct IntegerOps {
    any: &'static [&'static str],
    positive: &'static [&'static str],
    below_width: &'static [&'static str],
}

const ARITH: IntegerOps = IntegerOps {
    any: &["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui"],
    positive: &["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"],
    below_width: &["shli", "shrsi", "shrui"],
};

/// `ceildivs` is left out, because MLIR 22 gets it wrong for the smallest integer.
const INDEX: IntegerOps = IntegerOps {
    any: &["add", "sub", "mul", "and", "or", "xor", "maxs", "maxu", "mins", "minu"],
    positive: &["divs", "divu", "rems", "remu", "ceildivu", "floordivs"],
    below_width: &["shl", "shrs", "shru"],
};

impl Writer {
    /// Computes a new value from visible ones.
    pub(super) fn scalar(&mut self) -> Value {
        match self.random.u8(..20) {
            0..8 => self.integer(),
            8..10 => self.index(),
            10..14 => self.float(),
            14..16 => self.comparison(),
            16..18 => {
                let ty = self.any_type();
                let condition = self.pick(Type::I1);
                let a = self.pick(ty);
                let b = self.pick(ty);
                self.op(ty, format_args!("arith.select {condition}, {a}, {b} : {ty}"))
            }
            _ => {
                let from = self.any_type();
                let to = self.any_type();
                let value = self.pick(from);
                self.convert(value, to)
            }
        }
    }

    pub(super) fn literal(&mut self, ty: Type, literal: impl Display) -> Value {
        self.op(ty, format_args!("arith.constant {literal} : {ty}"))
    }

    /// Makes a constant, often one at the edge of its type.
    pub(super) fn constant(&mut self, ty: Type) -> Value {
        if ty.is_float() {
            let hundredths = self.random.i32(-100_000..=100_000);
            return self.literal(ty, format_args!("{:?}", f64::from(hundredths) / 100.0));
        }
        let any = self.random.i64(..);
        let small = self.random.i64(..) >> 56 << (64 - ty.bits());
        let number = self.choose(&[any, any, small, small, 0, -1, i64::MIN, i64::MAX]) >> (64 - ty.bits());
        match ty {
            Type::I1 => self.op(ty, format_args!("arith.constant {}", number != 0)),
            Type::Index if self.random.bool() => self.op(ty, format_args!("index.constant {number}")),
            _ => self.literal(ty, number),
        }
    }

    pub(super) fn binary(&mut self, name: impl Display, a: Value, b: Value) -> Value {
        self.op(a.ty, format_args!("{name} {a}, {b} : {}", a.ty))
    }

    /// Returns an integer from zero to `mask`, which is one less than a power of two.
    pub(super) fn masked(&mut self, ty: Type, mask: u32) -> Value {
        let value = self.pick(ty);
        let mask = self.literal(ty, mask);
        self.binary("arith.andi", value, mask)
    }

    /// Converts between any two types, in a way that is defined for every offered value.
    pub(super) fn convert(&mut self, value: Value, to: Type) -> Value {
        let from = value.ty;
        let (value, names): (Value, &[&str]) = match (from, to) {
            _ if from == to => return value,
            (Type::F32, Type::F64) => (value, &["arith.extf"]),
            (Type::F64, Type::F32) => (value, &["arith.truncf"]),
            (Type::F32 | Type::F64, _) => {
                // Scaling by a power of two keeps the low bits of the fraction in play.
                let scale = self.literal(from, "1099511627776.0");
                let scaled = self.binary("arith.mulf", value, scale);
                let mut whole = self.op(Type::I64, format_args!("arith.fptosi {scaled} : {from} to i64"));
                if to.bits() < 64 {
                    let fraction_bits = self.literal(Type::I64, 36);
                    whole = self.binary("arith.shrsi", whole, fraction_bits);
                }
                return self.convert(whole, to);
            }
            (_, Type::F32 | Type::F64) => (self.convert(value, Type::I8), &["arith.sitofp", "arith.uitofp"]),
            (Type::Index, _) | (_, Type::Index) => {
                (value, &["arith.index_cast", "arith.index_castui", "index.casts", "index.castu"])
            }
            _ if from.bits() < to.bits() => (value, &["arith.extsi", "arith.extui"]),
            _ => (value, &["arith.trunci"]),
        };
        let name = self.choose(names);
        self.op(to, format_args!("{name} {value} : {} to {to}", value.ty))
    }

    fn integer(&mut self) -> Value {
        let ty = self.choose(&Type::INTEGERS);
        let a = self.pick(ty);
        if self.random.u8(..8) == 0 {
            let name = self.choose(&["absi", "ctlz", "cttz", "ctpop"]);
            return self.op(ty, format_args!("math.{name} {a} : {ty}"));
        }
        let (name, b) = self.operation_and_right_operand(&ARITH, ty);
        self.binary(format_args!("arith.{name}"), a, b)
    }

    fn index(&mut self) -> Value {
        let a = self.pick(Type::Index);
        let (name, b) = self.operation_and_right_operand(&INDEX, Type::Index);
        self.op(Type::Index, format_args!("index.{name} {a}, {b}"))
    }

    fn operation_and_right_operand(&mut self, ops: &IntegerOps, ty: Type) -> (&'static str, Value) {
        match self.random.u8(..6) {
            0 => {
                let small = self.masked(ty, 63);
                let one = self.literal(ty, 1);
                (self.choose(ops.positive), self.binary("arith.addi", small, one))
            }
            1 => (self.choose(ops.below_width), self.masked(ty, ty.bits() - 1)),
            _ => (self.choose(ops.any), self.pick(ty)),
        }
    }

    fn float(&mut self) -> Value {
        let ty = self.choose(&Type::FLOATS);
        let a = self.pick(ty);
        let unbounded = match self.random.u8(..10) {
            0..3 => {
                let name = self.choose(&["arith.negf", "math.absf", "math.floor", "math.ceil", "math.roundeven"]);
                return self.op(ty, format_args!("{name} {a} : {ty}"));
            }
            3 => {
                let name = self.choose(&["arith.minimumf", "arith.maximumf"]);
                let b = self.pick(ty);
                return self.binary(name, a, b);
            }
            4 => {
                let b = self.pick(ty);
                let one = self.literal(ty, "1.0");
                let magnitude = self.op(ty, format_args!("math.absf {b} : {ty}"));
                let root = self.op(ty, format_args!("math.sqrt {magnitude} : {ty}"));
                let divisor = self.binary("arith.addf", root, one);
                return self.binary("arith.divf", a, divisor);
            }
            5 => {
                let b = self.pick(ty);
                let c = self.pick(ty);
                self.op(ty, format_args!("math.fma {a}, {b}, {c} : {ty}"))
            }
            _ => {
                let name = self.choose(&["arith.addf", "arith.subf", "arith.mulf"]);
                let b = self.pick(ty);
                self.binary(name, a, b)
            }
        };
        let bound = self.literal(ty, FLOAT_BOUND);
        self.binary("arith.remf", unbounded, bound)
    }

    fn comparison(&mut self) -> Value {
        let ty = self.any_type();
        let a = self.pick(ty);
        let b = self.pick(ty);
        if ty.is_float() {
            let order = self.choose(&["oeq", "one", "olt", "ole", "ogt", "oge", "ueq", "une", "ult", "uge"]);
            return self.op(Type::I1, format_args!("arith.cmpf {order}, {a}, {b} : {ty}"));
        }
        let orders = self.choose(&[SIGNED_ORDERS, UNSIGNED_ORDERS]);
        let order = self.choose(orders);
        match ty {
            Type::Index => self.op(Type::I1, format_args!("index.cmp {order}({a}, {b})")),
            _ => self.op(Type::I1, format_args!("arith.cmpi {order}, {a}, {b} : {ty}")),
        }
    }
}
