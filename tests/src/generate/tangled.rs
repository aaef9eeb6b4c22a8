//! Programs for the passes that follow data flow: private functions whose blocks branch at random and keep values in
//! stack slots. Many values are constants and many are unused. Each branch backwards spends fuel, so all of them end.

const FUNCTIONS: usize = 4;
const BLOCKS: usize = 7;
const SLOTS: [&str; 5] = [
    "%s0[] : memref<i64>",
    "%s1[] : memref<i64>",
    "%grid[%i0, %i1] : memref<2x2xi64>",
    "%grid[%i1, %i0] : memref<2x2xi64>",
    "%grid[%i1, %i1] : memref<2x2xi64>",
];
const PROLOGUE: &str = "%k0 = arith.constant 0 : i64
%k1 = arith.constant 1 : i64
%k6 = arith.constant 6 : i64
%i0 = arith.constant 0 : index
%i1 = arith.constant 1 : index
%i3 = arith.constant 3 : index
%s0 = memref.alloca() : memref<i64>
%s1 = memref.alloca() : memref<i64>
%grid = memref.alloca() : memref<2x2xi64>
%fuel = memref.alloca() : memref<i64>
memref.store %k6, %fuel[] : memref<i64>";

struct Tangle {
    random: fastrand::Rng,
    lines: Vec<String>,
    /// The `i64` values in scope.
    values: Vec<String>,
    function: usize,
}

/// Writes a program with irregular control flow for `seed`. Its `@main` takes and returns nothing.
pub fn tangled_program(seed: u64) -> String {
    let mut tangle =
        Tangle { random: fastrand::Rng::with_seed(seed), lines: Vec::new(), values: Vec::new(), function: 0 };
    (0..FUNCTIONS).for_each(|_| tangle.write_function());
    tangle.lines.push(format!("func.func @main() {{\n{PROLOGUE}"));
    tangle.values = ["%k0", "%k1", "%k6"].map(String::from).into();
    for callee in [FUNCTIONS - 1, FUNCTIONS - 1, FUNCTIONS - 2] {
        let result = tangle.call(callee);
        tangle.lines.push(format!("vector.print {result} : i64"));
    }
    tangle.lines.join("\n") + "\nreturn\n}\n"
}

impl Tangle {
    fn any(&mut self) -> String {
        let recent = if self.random.bool() { self.values.len() - 2 } else { 0 };
        self.values[self.random.usize(recent..self.values.len())].clone()
    }

    fn pair(&mut self) -> String {
        format!("{}, {}", self.any(), self.any())
    }

    /// Writes an op with `results` results, and returns one of them.
    fn define(&mut self, results: usize, op: &str) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name}:{results} = {op}"));
        format!("{name}#{}", self.random.usize(..results))
    }

    fn condition(&mut self) -> String {
        let predicate = ["eq", "ne", "slt"][self.random.usize(..3)];
        let pair = self.pair();
        self.define(1, &format!("arith.cmpi {predicate}, {pair} : i64"))
    }

    fn call(&mut self, callee: usize) -> String {
        let pair = self.pair();
        self.define(2, &format!("func.call @f{callee}({pair}) : (i64, i64) -> (i64, i64)"))
    }

    fn write_function(&mut self) {
        self.lines
            .push(format!("func.func private @f{}(%x: i64, %y: i64) -> (i64, i64) {{\n{PROLOGUE}", self.function));
        self.values = ["%k0", "%k1", "%k6", "%x", "%y"].map(String::from).into();
        for slot in SLOTS {
            let value = self.any();
            self.lines.push(format!("memref.store {value}, {slot}"));
        }
        let shared = self.values.len();
        let first = self.edge(0);
        self.lines.push(format!("cf.br {first}"));
        for block in 0..=BLOCKS {
            self.lines.push(format!("^b{block}(%p{block}: i64, %q{block}: i64):"));
            self.values.truncate(shared);
            self.values.extend([format!("%p{block}"), format!("%q{block}")]);
            (0..self.random.usize(..7)).for_each(|_| self.statement(false));
            self.terminator(block);
        }
        self.function += 1;
    }

    fn edge(&mut self, block: usize) -> String {
        format!("^b{block}({} : i64, i64)", self.pair())
    }

    fn terminator(&mut self, block: usize) {
        if block == BLOCKS {
            let pair = self.pair();
            return self.lines.push(format!("return {pair} : i64, i64\n}}"));
        }
        let next = self.random.usize(block + 1..=BLOCKS.min(block + 2));
        let other = self.random.usize(..=BLOCKS);
        let condition = if other > block {
            self.condition()
        } else {
            let fuel = self.define(1, "memref.load %fuel[] : memref<i64>");
            let left = self.define(1, &format!("arith.subi {fuel}, %k1 : i64"));
            self.lines.push(format!("memref.store {left}, %fuel[] : memref<i64>"));
            self.define(1, &format!("arith.cmpi sgt, {left}, %k0 : i64"))
        };
        let other = self.edge(other);
        let next = self.edge(next);
        self.lines.push(format!("cf.cond_br {condition}, {other}, {next}"));
    }

    /// Writes the rest of a region that has `args` and yields two values, and then `end`.
    fn region(&mut self, args: &[String], end: &str) {
        let outer = self.values.len();
        self.values.extend_from_slice(args);
        (0..self.random.usize(..3)).for_each(|_| self.statement(true));
        let pair = self.pair();
        self.lines.push(format!("scf.yield {pair} : i64, i64\n{end}"));
        self.values.truncate(outer);
    }

    fn statement(&mut self, is_nested: bool) {
        let slot = SLOTS[self.random.usize(..SLOTS.len())];
        let value = self.any();
        let defined = match self.random.usize(..if is_nested { 4 } else { 11 }) {
            0 => return self.lines.push(format!("vector.print {value} : i64")),
            4 | 5 => return self.lines.push(format!("memref.store {value}, {slot}")),
            6 | 7 => self.define(1, &format!("memref.load {slot}")),
            8 if self.function > 0 => {
                let callee = self.random.usize(..self.function);
                self.call(callee)
            }
            9 => {
                let condition = self.condition();
                let result = self.define(2, &format!("scf.if {condition} -> (i64, i64) {{"));
                self.region(&[], "} else {");
                self.region(&[], "}");
                result
            }
            10 => {
                let id = self.lines.len();
                let other = self.any();
                let end = ["%i0", "%i1", "%i3"][self.random.usize(..3)];
                let [a, b] = ["a", "b"].map(|name| format!("%{name}{id}"));
                let carried = format!("iter_args({a} = {value}, {b} = {other}) -> (i64, i64)");
                let result = self.define(2, &format!("scf.for %n{id} = %i0 to {end} step %i1 {carried} {{"));
                self.region(&[a, b], "}");
                result
            }
            _ => {
                let name = ["addi", "subi", "muli", "andi", "xori"][self.random.usize(..5)];
                let other = self.any();
                self.define(1, &format!("arith.{name} {value}, {other} : i64"))
            }
        };
        self.values.push(defined);
    }
}
