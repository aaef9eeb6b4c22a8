//! `--convert-math-to-funcs`.

use tessir_core_dialects::arith::{self, *};
use tessir_core_dialects::cf::{self, BranchOp, CondBranchOp};
use tessir_core_dialects::func::{self, ReturnOp};
use tessir_core_dialects::math::{CountLeadingZerosOp, FPowIOp, IPowIOp};
use tessir_engine::arena::TypeList;
use tessir_engine::math::ApInt;
use tessir_engine::pass::PassOption;
use tessir_engine::{
    Attr, Block, Body, Builder, Ident, Op, OpKind, PassContext, PassDef, Position, Region, Result, Type, Value,
};
use tessir_llvm_dialects::llvm::{self, Linkage};
use tessir_vector_dialects::vector;

use tessir_core_systems::math::calls::{Outliner, Routine, outline};
use tessir_core_systems::math::count_leading_zeros;

/// Replaces integer powers, and optionally `math.ctlz`, by calls of functions that it adds to the module.
pub static CONVERT_MATH_TO_FUNCS: PassDef =
    PassDef::new("convert-math-to-funcs", "Replace integer powers by calls of functions that it defines", run)
        .builds(&[&arith::DIALECT, &cf::DIALECT, &func::DIALECT, &llvm::DIALECT, &vector::DIALECT])
        .options(&[&CTLZ, &MIN_WIDTH]);

static CTLZ: PassOption<bool> = PassOption::new("convert-ctlz", "false", "Replace math.ctlz too");
static MIN_WIDTH: PassOption<u32> =
    PassOption::new("min-width-of-fpowi-exponent", "1", "Keep each math.fpowi whose exponent has fewer bits");

struct Funcs {
    converts_ctlz: bool,
    min_exponent_width: u32,
}

fn run(pass: &mut PassContext<'_>) -> Result {
    let funcs = Funcs { converts_ctlz: *pass.option(&CTLZ), min_exponent_width: *pass.option(&MIN_WIDTH) };
    outline(pass, &funcs)
}

impl Outliner for Funcs {
    fn routine(&self, ir: &Body, op: Op) -> Option<Routine> {
        let is_float = op.is::<FPowIOp>(ir);
        if !(is_float || op.is::<IPowIOp>(ir) || (self.converts_ctlz && op.is::<CountLeadingZerosOp>(ir))) {
            return None;
        }
        let mut inputs: TypeList = op.operands(ir).types().map(|ty| ty.element_or_self(ir)).collect();
        // The low bits of a power do not depend on the width, so `index` may have any.
        if op.is::<IPowIOp>(ir) && inputs[0].is_index() {
            inputs.fill(Type::I64);
        }
        let least_width = if is_float { self.min_exponent_width.max(1) } else { 1 };
        inputs.last()?.width().filter(|&width| width >= least_width)?;
        let computes = op.def(ir);
        let types: String = inputs[..=usize::from(is_float)].iter().map(|ty| format!("_{}", ty.display(ir))).collect();
        let name = Ident::new(ir, format!("__mlir_{}{types}", computes.name().replace('.', "_")));
        Some(Routine { name, computes, inputs })
    }

    fn invoke(&self, b: &mut Builder<'_>, routine: &Routine, operands: &[Value]) -> Value {
        if !operands[0].ty(b).is_index() {
            return routine.call(b, operands);
        }
        let integers = [operands[0], operands[1]].map(|operand| IndexCastOp::emit(b, Type::I64, operand));
        let power = routine.call(b, &integers);
        IndexCastOp::emit(b, Type::INDEX, power)
    }

    fn define(&self, b: &mut Builder<'_>, _: Block, routine: &Routine) {
        let func = routine.declare(b);
        // Every module that needs the function has the same copy.
        let linkage = Linkage::LinkonceOdr.attr(b);
        b.set_attr(*func, "llvm.linkage", Some(linkage));
        let entry = func.add_entry_block(b);
        let region = func.body_region(b);
        let mut code = Code { b: b.inside(*func, entry), region };
        let args = entry.args(&code.b).to_list();
        match args[..] {
            [base, exponent] if routine.computes == FPowIOp::DEF => code.float_power(routine, base, exponent),
            [base, exponent] => code.int_power(base, exponent),
            _ => {
                let count = count_leading_zeros(&mut code.b, args[0]).expect("the argument is an integer with bits");
                ReturnOp::build(&mut code.b, &[count]);
            }
        }
    }
}

/// A block and its arguments' values.
type Edge<'a> = (Block, &'a [Value]);

/// Builds the blocks of a function.
struct Code<'a> {
    b: Builder<'a>,
    region: Region,
}

impl Code<'_> {
    fn block(&mut self, args: &[Type]) -> Block {
        self.b.append_block(self.region, args)
    }

    /// Goes on in `block`, which becomes the last one so far.
    fn enter(&mut self, block: Block) {
        if let Some(current) = Some(self.b.position.block(&self.b)).filter(|&current| current != block) {
            self.b.move_block_after(block, current);
        }
        self.b.position = Position::End(block);
    }

    fn branch(&mut self, condition: Value, then: Edge<'_>, otherwise: Edge<'_>) {
        CondBranchOp::build(&mut self.b, condition, then.1, otherwise.1, then.0, otherwise.0);
    }

    fn compare(&mut self, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value {
        CmpIOp::emit(&mut self.b, lhs, rhs, predicate)
    }

    fn is_odd(&mut self, value: Value, [zero, one]: [Value; 2]) -> Value {
        let parity = AndIOp::emit(&mut self.b, value, one);
        self.compare(CmpIPredicate::Ne, parity, zero)
    }

    /// Runs `then`, which leaves the function, if `condition` holds, and goes on otherwise.
    fn leave_if(&mut self, condition: Value, then: impl FnOnce(&mut Self) -> Value) {
        let taken = self.block(&[]);
        let rest = self.block(&[]);
        self.branch(condition, (taken, &[]), (rest, &[]));
        self.enter(taken);
        let result = then(self);
        ReturnOp::build(&mut self.b, &[result]);
        self.enter(rest);
    }

    /// What `update` builds if `condition` holds, and otherwise `value`.
    fn update_if(&mut self, condition: Value, value: Value, update: impl FnOnce(&mut Builder<'_>) -> Value) -> Value {
        let taken = self.block(&[]);
        let join = self.block(&[value.ty(&self.b)]);
        self.branch(condition, (taken, &[]), (join, &[value]));
        self.enter(taken);
        let updated = update(&mut self.b);
        BranchOp::build(&mut self.b, &[updated], join);
        self.enter(join);
        join.arg(&self.b, 0)
    }

    /// The loop of a power by squaring. `head` takes the product, the square and the rest of the exponent. `leave` gets
    /// whether that is used up and the product, and goes on in a block that is reached if it is not.
    fn squaring_loop(
        &mut self,
        head: Block,
        bits: [Value; 2],
        multiply: fn(&mut Builder<'_>, Value, Value) -> Value,
        leave: impl FnOnce(&mut Self, Value, Value),
    ) {
        self.enter(head);
        let [product, square, rest] = [0, 1, 2].map(|index| head.arg(&self.b, index));
        let is_odd = self.is_odd(rest, bits);
        let product = self.update_if(is_odd, product, |b| multiply(b, product, square));
        let rest = ShRUIOp::emit(&mut self.b, rest, bits[1]);
        let is_done = self.compare(CmpIPredicate::Eq, rest, bits[0]);
        leave(self, is_done, product);
        let square = multiply(&mut self.b, square, square);
        BranchOp::build(&mut self.b, &[product, square, rest], head);
    }

    fn int_power(&mut self, base: Value, exponent: Value) {
        let ty = base.ty(&self.b);
        let [zero, one, minus_one] = [0, 1, -1].map(|value| ConstantOp::int(&mut self.b, ty, value));
        let is_zeroth = self.compare(CmpIPredicate::Eq, exponent, zero);
        self.leave_if(is_zeroth, |_| one);
        let is_negative = self.compare(CmpIPredicate::Sle, exponent, zero);
        let reciprocal = self.block(&[]);
        let head = self.block(&[ty; 3]);
        self.branch(is_negative, (reciprocal, &[]), (head, &[one, base, exponent]));

        self.enter(reciprocal);
        let is_zero = self.compare(CmpIPredicate::Eq, base, zero);
        self.leave_if(is_zero, |code| DivSIOp::emit(&mut code.b, one, zero));
        let is_one = self.compare(CmpIPredicate::Eq, base, one);
        self.leave_if(is_one, |_| one);
        let is_minus_one = self.compare(CmpIPredicate::Eq, base, minus_one);
        self.leave_if(is_minus_one, |code| {
            let is_odd = code.is_odd(exponent, [zero, one]);
            code.leave_if(is_odd, |_| minus_one);
            one
        });
        ReturnOp::build(&mut self.b, &[zero]);

        self.squaring_loop(head, [zero, one], MulIOp::emit, |code, is_done, product| {
            code.leave_if(is_done, |_| product)
        });
    }

    /// The error of a product grows with the exponent, so narrow formats borrow digits and range from `f64`.
    fn float_power(&mut self, routine: &Routine, mut base: Value, mut exponent: Value) {
        let own = base.ty(&self.b);
        let is_narrow = own.width() < Type::F64.width();
        if is_narrow {
            base = ExtFOp::emit(&mut self.b, Type::F64, base);
        }
        let round =
            |code: &mut Self, wide: Value| if is_narrow { TruncFOp::emit(&mut code.b, own, wide) } else { wide };
        // The loop shifts by one, which is poison in `i1`.
        if exponent.ty(&self.b) == Type::I1 {
            exponent = ExtSIOp::emit(&mut self.b, Type::I8, exponent);
        }
        let ty = base.ty(&self.b);
        let int = exponent.ty(&self.b);
        let unit = ConstantOp::float(&mut self.b, ty, 1.0);
        let [zero, one, least, greatest] =
            [ApInt::zero, ApInt::one, ApInt::signed_min, ApInt::signed_max].map(|make| {
                let attr = Attr::ap_int(&self.b, int, &make(int.width().unwrap_or_default()));
                ConstantOp::emit(&mut self.b, attr)
            });
        let is_zeroth = self.compare(CmpIPredicate::Eq, exponent, zero);
        self.leave_if(is_zeroth, |code| round(code, unit));
        let is_negative = self.compare(CmpIPredicate::Sle, exponent, zero);
        // The most negative exponent has no positive twin, so its last factor comes after the loop.
        let is_least = self.compare(CmpIPredicate::Eq, exponent, least);
        let negated = SubIOp::emit(&mut self.b, zero, exponent);
        let magnitude = SelectOp::emit(&mut self.b, is_negative, negated, exponent);
        let magnitude = SelectOp::emit(&mut self.b, is_least, greatest, magnitude);
        let head = self.block(&[ty, ty, int]);
        let exit = self.block(&[ty]);
        BranchOp::build(&mut self.b, &[unit, base, magnitude], head);
        self.squaring_loop(head, [zero, one], MulFOp::emit, |code, is_done, product| {
            let again = code.block(&[]);
            code.branch(is_done, (exit, &[product]), (again, &[]));
            code.enter(again);
        });

        self.enter(exit);
        let product = exit.arg(&self.b, 0);
        let product = self.update_if(is_least, product, |b| MulFOp::emit(b, product, base));
        let result = self.update_if(is_negative, product, |b| DivFOp::emit(b, unit, product));
        if !is_narrow && int == routine.inputs[1] {
            // A product that overflows can still have a subnormal reciprocal, which is the square of a smaller power.
            let nothing = ConstantOp::float(&mut self.b, ty, 0.0);
            let is_lost = CmpFOp::emit(&mut self.b, result, nothing, CmpFPredicate::Oeq);
            let has_overflowed = AndIOp::emit(&mut self.b, is_lost, is_negative);
            self.leave_if(has_overflowed, |code| {
                let raised = AddIOp::emit(&mut code.b, exponent, one);
                let half = ShRSIOp::emit(&mut code.b, raised, one);
                let root = routine.call(&mut code.b, &[base, half]);
                let is_odd = code.is_odd(exponent, [zero, one]);
                let other = code.update_if(is_odd, root, |b| DivFOp::emit(b, root, base));
                MulFOp::emit(&mut code.b, root, other)
            });
        }
        let result = round(self, result);
        ReturnOp::build(&mut self.b, &[result]);
    }
}
