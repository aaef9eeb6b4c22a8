//! Statements of `scf`, `affine` and `cf` that hold other statements. Each hands on the digest of its body.

use super::writer::{Type, Value, Writer};

impl Writer {
    /// Writes an operation with regions that hold `nested` statements in all.
    pub(super) fn structured(&mut self, nested: usize) {
        let result = self.fresh(Type::I64);
        match self.random.u8(..10) {
            0..3 => self.scf_if(result, nested),
            3..6 => self.scf_for(result, nested),
            6 => self.scf_while(result, nested),
            7 => self.scf_index_switch(result, nested),
            _ => self.affine_for(result, nested),
        }
        self.offer(result);
    }

    /// Writes blocks that hold `nested` statements in all, and ends in the block where they join.
    pub(super) fn branches(&mut self, nested: usize) {
        let id = self.unique();
        let result = self.fresh(Type::I64);
        if self.random.u8(..3) == 0 {
            self.cf_loop(id, nested)
        } else {
            self.cf_choice(id, nested)
        }
        self.line(format_args!("^join{id}({result}: i64):"));
        self.offer(result);
    }

    fn yielding(&mut self, dialect: &str, nested: usize) {
        self.statements(nested);
        let digest = self.digest();
        self.line(format_args!("{dialect}.yield {digest} : i64"));
    }

    fn scf_if(&mut self, result: Value, nested: usize) {
        let condition = self.pick(Type::I1);
        let header = format_args!("{result} = scf.if {condition} -> (i64)");
        self.region(header, &[], |writer| writer.yielding("scf", nested.div_ceil(2)));
        self.region(format_args!("else"), &[], |writer| writer.yielding("scf", nested / 2));
    }

    fn scf_index_switch(&mut self, result: Value, nested: usize) {
        let selector = self.masked(Type::Index, 3);
        self.line(format_args!("{result} = scf.index_switch {selector} -> i64"));
        for (arm, label) in ["case 2", "case 0", "default"].into_iter().enumerate() {
            self.region(format_args!("{label}"), &[], |writer| writer.yielding("scf", (nested + arm) / 3));
        }
    }

    fn scf_for(&mut self, result: Value, nested: usize) {
        let ty = self.choose(&[Type::Index, Type::Index, Type::I32]);
        let lower = self.random.i32(-2..=1);
        let step = self.random.i32(1..=2);
        let lower = self.literal(ty, lower);
        let upper = self.masked(ty, 3);
        let step = self.literal(ty, step);
        let counter = self.fresh(ty);
        let carried = self.fresh(Type::I64);
        let initial = self.pick(Type::I64);
        let range = format!("{counter} = {lower} to {upper} step {step}");
        let suffix = if ty == Type::Index { "" } else { " : i32" };
        let header = format_args!("{result} = scf.for {range} iter_args({carried} = {initial}) -> (i64){suffix}");
        self.region(header, &[counter, carried], |writer| writer.yielding("scf", nested));
    }

    fn scf_while(&mut self, result: Value, nested: usize) {
        let trips = self.masked(Type::I32, 3);
        let initial = self.pick(Type::I64);
        let [left, tested, counter] = [Type::I32; 3].map(|ty| self.fresh(ty));
        let [forwarded, carried] = [Type::I64; 2].map(|ty| self.fresh(ty));
        let inputs = format!("({tested} = {trips}, {forwarded} = {initial}) : (i32, i64)");
        self.region(format_args!("{result}, {left} = scf.while {inputs} -> (i64, i32)"), &[], |writer| {
            let again = writer.is_positive(tested);
            writer.line(format_args!("scf.condition({again}) {forwarded}, {tested} : i64, i32"));
        });
        self.region(format_args!("do"), &[carried, counter], |writer| {
            writer.line(format_args!("^body({carried}: i64, {counter}: i32):"));
            let next = writer.count_down(counter, nested);
            writer.line(format_args!("scf.yield {next}"));
        });
    }

    fn affine_for(&mut self, result: Value, nested: usize) {
        let counter = self.fresh(Type::Index);
        let carried = self.fresh(Type::I64);
        let initial = self.pick(Type::I64);
        let range =
            format!("{} to {} step {}", self.random.i32(-3..=1), self.random.i32(0..=4), self.random.i32(1..=3));
        let header =
            format_args!("{result} = affine.for {counter} = {range} iter_args({carried} = {initial}) -> (i64)");
        self.region(header, &[carried], |writer| {
            let derived = writer.affine_function(counter);
            writer.offer(derived);
            writer.yielding("affine", nested);
        });
    }

    fn affine_function(&mut self, counter: Value) -> Value {
        let factor = self.random.i32(-5..=5);
        let offset = self.random.i32(0..9);
        let divisor = self.random.i32(1..=4);
        let division = self.choose(&["floordiv", "ceildiv", "mod"]);
        let expression = format!("(d0 * {factor} + {offset}) {division} {divisor}");
        if self.random.u8(..4) > 0 {
            let (name, more) = self.choose(&[("apply", ""), ("min", ", d0"), ("max", ", 1 - d0")]);
            return self
                .op(Type::Index, format_args!("affine.{name} affine_map<(d0) -> ({expression}{more})>({counter})"));
        }
        let result = self.fresh(Type::I64);
        let header = format_args!("{result} = affine.if affine_set<(d0) : ({expression} - 1 >= 0)>({counter}) -> i64");
        self.region(header, &[counter], |writer| writer.yielding("affine", 0));
        self.region(format_args!("else"), &[], |writer| writer.yielding("affine", 0));
        result
    }

    fn cf_choice(&mut self, id: usize, nested: usize) {
        if self.random.bool() {
            let condition = self.pick(Type::I1);
            self.line(format_args!("cf.cond_br {condition}, ^left{id}, ^right{id}"));
        } else {
            let selector = self.masked(Type::I32, 3);
            let direct = self.pick(Type::I64);
            let cases = format!("default: ^left{id}, 1: ^right{id}, 2: ^join{id}({direct} : i64)");
            self.line(format_args!("cf.switch {selector} : i32, [{cases}]"));
        }
        for (arm, label) in ["left", "right"].into_iter().enumerate() {
            self.line(format_args!("^{label}{id}:"));
            let digest = self.scope(&[], |writer| {
                writer.statements((nested + arm) / 2);
                writer.digest()
            });
            self.line(format_args!("cf.br ^join{id}({digest} : i64)"));
        }
    }

    fn cf_loop(&mut self, id: usize, nested: usize) {
        let trips = self.masked(Type::I32, 3);
        let initial = self.pick(Type::I64);
        let counter = self.fresh(Type::I32);
        let carried = self.fresh(Type::I64);
        self.line(format_args!("cf.br ^head{id}({trips}, {initial} : i32, i64)"));
        self.line(format_args!("^head{id}({counter}: i32, {carried}: i64):"));
        let again = self.is_positive(counter);
        self.line(format_args!("cf.cond_br {again}, ^body{id}, ^join{id}({carried} : i64)"));
        self.line(format_args!("^body{id}:"));
        let next = self.scope(&[counter, carried], |writer| writer.count_down(counter, nested));
        self.line(format_args!("cf.br ^head{id}({next})"));
    }

    fn is_positive(&mut self, counter: Value) -> Value {
        let zero = self.literal(Type::I32, 0);
        self.op(Type::I1, format_args!("arith.cmpi sgt, {counter}, {zero} : i32"))
    }

    /// Writes a loop's body, and returns the operands for its next trip, with their types.
    fn count_down(&mut self, counter: Value, nested: usize) -> String {
        self.statements(nested);
        let digest = self.digest();
        let one = self.literal(Type::I32, 1);
        format!("{}, {digest} : i32, i64", self.binary("arith.subi", counter, one))
    }
}
