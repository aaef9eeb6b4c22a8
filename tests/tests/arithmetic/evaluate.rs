//! An interpreter of scalar `arith`, `math` and `index` ops. It computes with the host's integers and floats, and so
//! shares nothing with the folds but the conversions between float formats.

use std::collections::HashMap;

use tessir::math::{Float, Rounding};
use tessir::{Attr, Body, Op, Type, Value};

/// The bits of a value, or `None` for poison.
pub type Bits = Option<u64>;

/// The program's behaviour is undefined.
#[derive(Debug)]
pub struct Undefined;

pub struct Machine<'a> {
    /// The contents of the module.
    pub module: &'a Body,
    pub index_width: u32,
}

pub fn wrap(value: i128, width: u32) -> u64 {
    (value & ((1 << width) - 1)) as u64
}

fn signed(bits: u64, width: u32) -> i128 {
    i128::from(bits) << (128 - width) >> (128 - width)
}

pub fn to_host(bits: u64, ty: Type) -> f64 {
    Float::from_bits(ty.as_float().unwrap(), bits.into()).to_f64()
}

fn from_host(value: f64, ty: Type) -> u64 {
    Float::from(value).convert(ty.as_float().unwrap(), Rounding::NearestEven).value.bits() as u64
}

fn prop(ir: &Body, op: Op, name: &str) -> String {
    op.attr(ir, name).map_or(String::new(), |attr: Attr| attr.display(ir).to_string())
}

impl Machine<'_> {
    pub fn width(&self, ty: Type) -> u32 {
        ty.width().filter(|_| !ty.is_index()).unwrap_or(self.index_width)
    }

    pub fn call(&self, func: Op, args: &[Bits]) -> Result<Vec<Bits>, Undefined> {
        let ir = func.body(self.module);
        let mut block = ir.entry().unwrap();
        let mut args = args.to_vec();
        let mut values: HashMap<Value, Bits> = HashMap::new();
        loop {
            values.extend(block.args(ir).zip(args.drain(..)));
            for op in block.ops(ir) {
                let operands: Vec<Bits> = op.operands(ir).map(|value| values[&value]).collect();
                match op.def(ir).name() {
                    "func.return" => return Ok(operands),
                    "cf.br" => (block, args) = (op.successor(ir, 0), operands),
                    "cf.cond_br" => {
                        let edge = usize::from(operands[0].ok_or(Undefined)? == 0);
                        block = op.successor(ir, edge);
                        args = operands[op.operand_range(ir, 1 + edge)].to_vec();
                    }
                    "func.call" => {
                        let name = op.attr(ir, "callee").unwrap().as_symbol();
                        let mut funcs = self.module.entry().unwrap().ops(self.module);
                        let callee = funcs.find(|func| func.symbol_name(self.module) == name).unwrap();
                        values.extend(op.results(ir).zip(self.call(callee, &operands)?));
                    }
                    _ => values.extend(op.results(ir).zip(self.step(ir, op, &operands)?)),
                }
            }
        }
    }

    fn step(&self, ir: &Body, op: Op, operands: &[Bits]) -> Result<[Bits; 2], Undefined> {
        let name = op.def(ir).name().split_once('.').unwrap().1;
        let to = op.result_at(ir, 0).ty(ir);
        let only = |bits| Ok([bits, None]);
        if name.ends_with("constant") {
            let attr = op.result_at(ir, 0).constant(ir).unwrap();
            let int = || wrap(attr.as_int(ir).unwrap().value().to_u64().unwrap().into(), self.width(to));
            return only(Some(attr.as_float(ir).map_or_else(int, |float| float.bits() as u64)));
        }
        if name == "select" {
            return only(operands[0].and_then(|condition| operands[if condition == 1 { 1 } else { 2 }]));
        }
        let divides = name.contains("div") || name.starts_with("rem");
        let Some(x) = operands.iter().copied().collect::<Option<Vec<u64>>>().filter(|_| name != "poison") else {
            return if divides && !to.is_float() && operands[1].is_none() { Err(Undefined) } else { only(None) };
        };
        let from = op.operand(ir, 0).ty(ir);
        if from.is_float() { only(self.float(ir, op, name, &x)) } else { self.int(ir, op, name, &x) }
    }

    fn int(&self, ir: &Body, op: Op, name: &str, x: &[u64]) -> Result<[Bits; 2], Undefined> {
        let to = op.result_at(ir, 0).ty(ir);
        let width = self.width(op.operand(ir, 0).ty(ir));
        let out = self.width(to);
        let second = x.get(1).copied().unwrap_or(0);
        let a = i128::from(x[0]);
        let b = i128::from(second);
        let sa = signed(x[0], width);
        let sb = signed(second, width);
        let is_signed_division = name.contains("divs");
        let overflows = is_signed_division && sb == -1 && sa == -1 << (width - 1);
        if (name.contains("div") || name.starts_with("rem")) && (b == 0 || overflows) {
            return Err(Undefined);
        }
        let is_inexact = match name {
            "divui" => a % b != 0,
            "divsi" => sa % sb != 0,
            "shrui" | "shrsi" => b < width.into() && a % (1 << b) != 0,
            _ => false,
        };
        if (name.starts_with("sh") && b >= width.into()) || (is_inexact && op.attr(ir, "isExact").is_some()) {
            return Ok([None; 2]);
        }
        let checked = |unsigned: i128, as_signed: i128| {
            let flags = prop(ir, op, "overflowFlags");
            let bits = wrap(unsigned, out);
            let wraps = [("nuw", i128::from(bits) != unsigned), ("nsw", signed(bits, out) != as_signed)];
            Ok([(!wraps.iter().any(|&(flag, wraps)| wraps && flags.contains(flag))).then_some(bits), None])
        };
        let halves = |whole: i128| Ok([Some(wrap(whole, width)), Some(wrap(whole >> width, width))]);
        let floor = |a: i128, b: i128| if b < 0 { (-a).div_euclid(-b) } else { a.div_euclid(b) };
        let result = match name {
            "addi" | "add" => return checked(a + b, sa + sb),
            "subi" | "sub" => return checked(a - b, sa - sb),
            "muli" | "mul" => return checked(a.wrapping_mul(b), sa * sb),
            "shli" | "shl" => return checked(a << b, sa << b),
            "trunci" => return checked(a, sa),
            "addui_extended" => return halves(a + b),
            "mului_extended" => return halves(a.wrapping_mul(b)),
            "mulsi_extended" => return halves(sa * sb),
            "divui" | "divu" => a / b,
            "divsi" | "divs" => sa / sb,
            "ceildivui" | "ceildivu" => (a + b - 1) / b,
            "ceildivsi" | "ceildivs" => -floor(-sa, sb),
            "floordivsi" | "floordivs" => floor(sa, sb),
            "remui" | "remu" => a % b,
            "remsi" | "rems" => sa % sb,
            "andi" | "and" => a & b,
            "ori" | "or" => a | b,
            "xori" | "xor" => a ^ b,
            "shrui" | "shru" => a >> b,
            "shrsi" | "shrs" => sa >> b,
            "maxui" | "maxu" => a.max(b),
            "minui" | "minu" => a.min(b),
            "maxsi" | "maxs" => sa.max(sb),
            "minsi" | "mins" => sa.min(sb),
            "extui" | "index_castui" | "castu" | "bitcast" => a,
            "extsi" | "index_cast" | "casts" => sa,
            "uitofp" => from_host(a as f64, to).into(),
            "sitofp" => from_host(sa as f64, to).into(),
            "absi" => sa.abs(),
            "ctpop" => a.count_ones().into(),
            "ctlz" => (a.leading_zeros() - (128 - width)).into(),
            "cttz" => a.trailing_zeros().min(width).into(),
            "ipowi" if sb >= 0 => sa.wrapping_pow(sb as u32),
            "ipowi" if sa == 0 => return Err(Undefined),
            "ipowi" => 1 / sa.pow(-sb as u32),
            "cmpi" | "cmp" => {
                let attr = op.prop(ir, 0).unwrap();
                let names = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
                let by_name = || names.iter().position(|name| prop(ir, op, "pred").ends_with(&format!(" {name}>")));
                let index = attr.as_i64(ir).map_or_else(|| by_name().unwrap(), |number| number as usize);
                [a == b, a != b, sa < sb, sa <= sb, sa > sb, sa >= sb, a < b, a <= b, a > b, a >= b][index].into()
            }
            _ => panic!("the evaluator lacks {name}"),
        };
        Ok([Some(wrap(result, out)), None])
    }

    /// Computes in `f64`. That is over twice as precise as the narrower formats, so rounding twice does no harm.
    fn float(&self, ir: &Body, op: Op, name: &str, x: &[u64]) -> Bits {
        let from = op.operand(ir, 0).ty(ir);
        let to = op.result_at(ir, 0).ty(ir);
        let [a, b, c] = [0, 1, 2].map(|index| x.get(index).map_or(0.0, |&bits| to_host(bits, from)));
        let width = self.width(to);
        let unordered = a.is_nan() || b.is_nan();
        let [low, high] = if a.total_cmp(&b).is_le() { [a, b] } else { [b, a] };
        let result = match name {
            "bitcast" => return Some(x[0]),
            "fptosi" | "fptoui" => {
                let whole = a as i128;
                let start = if name == "fptosi" { -1 << (width - 1) } else { 0 };
                return (!a.is_nan() && (start..start + (1 << width)).contains(&whole)).then(|| wrap(whole, width));
            }
            "cmpf" => {
                let number = op.prop(ir, 0).unwrap().as_i64(ir).unwrap() as usize;
                let holds = [false, a == b, a > b, a >= b, a < b, a <= b, a != b, true];
                let ordered = holds[match number {
                    8..14 => number - 7,
                    14 => 0,
                    _ => number.min(7),
                }];
                return Some(if unordered { number >= 8 } else { ordered }.into());
            }
            "isnan" => return Some(a.is_nan().into()),
            "isinf" => return Some(a.is_infinite().into()),
            "isfinite" => return Some(a.is_finite().into()),
            "isnormal" => return Some(if from == Type::F32 { (a as f32).is_normal() } else { a.is_normal() }.into()),
            "extf" | "truncf" => a,
            "negf" => -a,
            "addf" => a + b,
            "subf" => a - b,
            "mulf" => a * b,
            "divf" => a / b,
            "remf" => a % b,
            "maximumf" | "minimumf" if unordered => f64::NAN,
            "maxnumf" | "minnumf" if unordered => a.max(b),
            "maximumf" | "maxnumf" => high,
            "minimumf" | "minnumf" => low,
            "clampf" => a.clamp(b, c),
            "absf" => a.abs(),
            "copysign" => a.copysign(b),
            "ceil" => a.ceil(),
            "floor" => a.floor(),
            "round" => a.round(),
            "roundeven" => a.round_ties_even(),
            "trunc" => a.trunc(),
            "sqrt" => a.sqrt(),
            "exp" => a.exp(),
            "log" => a.ln(),
            "atan2" => a.atan2(b),
            "powf" => a.powf(b),
            "fpowi" => a.powf(signed(x[1], self.width(op.operand(ir, 1).ty(ir))) as f64),
            _ => panic!("the evaluator lacks {name}"),
        };
        Some(from_host(result, to))
    }
}
