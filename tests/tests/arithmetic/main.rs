//! Holds the folds, patterns and expansions of `arith`, `math` and `index` against an evaluator: on every input, a
//! rewritten function must give what the original gives, wherever that is defined.

mod evaluate;
mod floats;
mod integers;

use evaluate::{Bits, Machine, to_host, wrap};
use tessir::dialects::func::FuncOp;
use tessir::math::Float;
use tessir::{Context, Module, Op, Pass, PassDef, PassManager, Pipeline, Type, passes};

/// Every choice of the alternatives written `«a|b»`.
fn instances(template: &str) -> Vec<String> {
    let Some((head, rest)) = template.split_once('«') else { return vec![template.into()] };
    let (choices, tail) = rest.split_once('»').unwrap();
    let tails = instances(tail);
    choices.split('|').flat_map(|choice| tails.iter().map(move |tail| format!("{head}{choice}{tail}"))).collect()
}

const FLOATS: [f64; 16] =
    [0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 3.5, 5.0, 8388607.5, 1e30, f64::INFINITY];

/// Every value of a narrow type, and the edges of a wide one.
fn inputs(ty: Type, width: u32) -> Vec<u64> {
    if width <= 8 {
        return (0..1 << width).collect();
    }
    let Some(kind) = ty.as_float() else {
        let edges = [0, 1, 2, 7, 1 << 15, 1 << 31, (1 << 31) - 1, (1 << 32) + 5, 1 << 63, (1 << 63) - 1];
        return edges.into_iter().flat_map(|edge: i128| [wrap(edge, width), wrap(-edge, width)]).collect();
    };
    // The neighbours of zero and of infinity are subnormals, the largest number and a NaN.
    let exact = FLOATS.map(|value| Float::from_f64(kind, value).bits() as u64);
    let near = exact.into_iter().flat_map(|bits| [bits.saturating_sub(1), bits, bits + 1]);
    near.flat_map(|bits| [bits, bits | 1 << (width - 1)]).collect()
}

/// A pass, and how it is judged.
struct Check {
    pass: Pass,
    index_width: u32,
    /// The relative error that a float may have.
    tolerance: f64,
    zero_has_sign: bool,
}

fn canonicalize() -> Check {
    Check::of(&passes::transforms::CANONICALIZE, "test-convergence")
}

impl Check {
    fn of(pass: &PassDef, options: &str) -> Self {
        Self { pass: Pass::with_options(pass, options).unwrap(), index_width: 64, tolerance: 0.0, zero_has_sign: true }
    }

    /// Checks each instance of `body`, which ends in the values that it returns, and that the pass rewrites some.
    #[track_caller]
    fn rewrites(&self, args: &str, body: &str, results: &str) {
        assert!(self.run(args, body, results) > 0, "nothing rewrote {body}");
    }

    /// The number of instances that the pass rewrites.
    #[track_caller]
    fn run(&self, args: &str, body: &str, results: &str) -> usize {
        let (ops, returned) = body.rsplit_once(';').unwrap();
        let cases = instances(&format!("({args}) -> ({results}) {{ {ops} return {returned} : {results} }}"));
        let text: String = cases.iter().enumerate().map(|(at, case)| format!("func.func @f{at}{case}\n")).collect();
        let cx = Context::new(&tessir::all_dialects());
        let before = Module::parse(&cx, text.replace(';', "\n")).unwrap();
        let mut after = before.clone();
        let mut pipeline = Pipeline::on("builtin.module");
        pipeline.add(self.pass.clone());
        PassManager::new(pipeline).run(&mut after).unwrap();
        after.verify().unwrap();

        let machines = [&before, &after].map(|module| Machine { module: module.body(), index_width: self.index_width });
        let [old, new] = machines.each_ref().map(|machine| machine.module.entry().unwrap().ops(machine.module));
        let pairs = old.zip(new).zip(&cases);
        pairs.filter(|&((old, new), case)| self.compare(&machines, [old, new], case)).count()
    }

    /// Compares two functions on all inputs, and says whether they differ in their ops.
    #[track_caller]
    fn compare(&self, machines: &[Machine<'_>; 2], funcs: [Op; 2], case: &str) -> bool {
        let module = machines[0].module;
        let signature = funcs[0].cast::<FuncOp>(module).unwrap().function_type(module);
        let mut rows: Vec<Vec<Bits>> = vec![Vec::new()];
        for &ty in signature.inputs {
            let column = inputs(ty, machines[0].width(ty));
            rows = rows.iter().flat_map(|row| column.iter().map(|&bits| [row, &[Some(bits)][..]].concat())).collect();
        }
        for row in rows {
            let Ok(expected) = machines[0].call(funcs[0], &row) else { continue };
            let found = machines[1].call(funcs[1], &row);
            let agrees = found.as_ref().is_ok_and(|found| {
                (0..found.len()).all(|at| self.refines(signature.results[at], expected[at], found[at]))
            });
            assert!(agrees, "{case}\non {row:x?} gives {expected:x?}, but after the pass {found:x?}");
        }
        let [old, new] = [0, 1].map(|side| {
            let ir = funcs[side].body(machines[side].module);
            let ops = ir.walk().filter(|op| !op.operands(ir).is_empty());
            let source = |value: tessir::Value| value.defining_op(ir).map(|op| op.def(ir).name());
            ops.map(|op| (op.def(ir).name(), op.operands(ir).map(source).collect::<Vec<_>>())).collect::<Vec<_>>()
        });
        old != new
    }

    fn refines(&self, ty: Type, expected: Bits, found: Bits) -> bool {
        match (expected, found) {
            (Some(expected), Some(found)) if ty.is_float() && expected != found => {
                let [expected, found] = [expected, found].map(|bits| to_host(bits, ty));
                (expected.is_nan() && found.is_nan())
                    || (!self.zero_has_sign && expected == found)
                    || (expected - found).abs() < self.tolerance * expected.abs()
            }
            _ => expected.is_none() || expected == found,
        }
    }
}
