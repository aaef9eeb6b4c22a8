//! Seeded MLIR programs with defined behaviour, over `func`, `arith`, `index`, `math`, `cf`, `scf`, `memref`, `affine`
//! and `vector.print`. Every correct lowering and optimisation of one prints the same text.
//!
//! - Every loop runs a few times at most, and only helpers are called, which call nothing.
//! - Divisors, shift amounts and subscripts are masked into range, and buffers are filled before they are read.
//! - Floats stay finite, meet only exactly rounded operations, and never show the sign of a zero.
//! - A value that no operation uses is folded into a digest that is printed, so there is next to no dead code.

mod control;
mod layers;
mod memory;
mod nests;
mod scalar;
mod stages;
mod tangled;
mod tensors;
mod weights;
mod writer;

pub use layers::layers;
pub use nests::loop_nests;
pub use stages::loop_stages;
pub use tangled::tangled_program;
pub use tensors::{TensorProgram, tensor_program};
pub use weights::weights;
use writer::{Type, Writer};

/// How large a program is. A statement comes to about seven lines.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// The number of functions, besides `@main` and a few small helpers.
    pub functions: usize,
    /// The number of statements in each, counting nested ones.
    pub statements: usize,
}

const PARAMETERS: [Type; 3] = [Type::I64, Type::I32, Type::F64];
const SIGNATURE: &str = "(i64, i32, f64) -> i64";
const HELPER_STATEMENTS: usize = 8;

/// Writes the program for `seed`. Its `@main` takes and returns nothing, and prints at least a line for each function.
pub fn program(seed: u64, size: Size) -> String {
    let mut writer = Writer::new(seed);
    writer.table_definition();
    let helpers = 1 + size.functions / 16;
    for index in 0..helpers {
        writer.function(&format!("private @helper{index}"), HELPER_STATEMENTS);
    }
    writer.helpers = helpers;
    for index in 0..size.functions {
        writer.function(&format!("@work{index}"), size.statements);
    }
    writer.main(size.functions);
    writer.finish()
}

impl Writer {
    fn function(&mut self, name: &str, statements: usize) {
        let [a, b, c] = PARAMETERS.map(|ty| self.fresh(ty));
        self.region(format_args!("func.func {name}({a}: i64, {b}: i32, {c}: f64) -> i64"), &[a, b, c], |writer| {
            writer.statements(statements);
            let digest = writer.digest();
            writer.line(format_args!("return {digest} : i64"));
        });
    }

    fn main(&mut self, functions: usize) {
        self.region(format_args!("func.func @main()"), &[], |writer| {
            for index in 0..functions {
                let [a, b, c] = PARAMETERS.map(|ty| writer.constant(ty));
                let result = writer.op(Type::I64, format_args!("func.call @work{index}({a}, {b}, {c}) : {SIGNATURE}"));
                writer.line(format_args!("vector.print {result} : i64"));
            }
            writer.line(format_args!("return"));
        });
    }

    /// Writes `count` statements, counting nested ones.
    fn statements(&mut self, mut count: usize) {
        while count > 0 {
            count -= 1;
            let nested = self.random.usize(..=count.min(8));
            match self.random.u8(..100) {
                0..12 if self.may_nest() => self.structured(nested),
                12..16 if self.may_nest() => self.with_buffer(nested),
                16..20 if self.in_function_body() => self.branches(nested),
                kind => {
                    self.simple_statement(kind);
                    continue;
                }
            }
            count -= nested;
        }
    }

    fn simple_statement(&mut self, kind: u8) {
        let value = match kind {
            20..22 if self.in_function_body() => return self.print(),
            22..25 if self.helpers > 0 => {
                let [a, b, c] = PARAMETERS.map(|ty| self.pick(ty));
                let helper = self.random.usize(..self.helpers);
                self.op(Type::I64, format_args!("func.call @helper{helper}({a}, {b}, {c}) : {SIGNATURE}"))
            }
            25..28 => self.table_lookup(),
            28..45 if !self.buffers.is_empty() => self.access_buffer(),
            _ => self.scalar(),
        };
        self.offer(value);
        self.bound_live_values();
    }

    fn print(&mut self) {
        let ty = self.any_type();
        let mut value = self.pick(ty);
        if ty.is_float() {
            // Adding zero turns a negative zero into a positive one.
            let zero = self.literal(ty, "0.0");
            value = self.binary("arith.addf", value, zero);
        }
        self.line(format_args!("vector.print {value} : {ty}"));
    }
}

/// Whether the pass of that name, with its default options, takes any generated program and keeps what it prints.
pub fn suits_any_program(pass: &str) -> bool {
    const TARGETS: [&str; 5] = ["llvm", "spirv", "gpu", "nvvm", "rocdl"];
    const LEFT_OUT: &[&str] = &[
        // It needs patterns.
        "apply-pdl",
        // These refuse a program that frees its own buffers.
        "buffer-deallocation-pipeline",
        "ownership-based-buffer-deallocation",
        // It adds a matcher, which has no lowering.
        "convert-pdl-to-pdl-interp",
        // It needs the sizes of the blocks.
        "linalg-block-pack-matmul",
        // It rounds `math.fma` twice.
        "math-expand-ops",
        // It lets later passes erase `@main`.
        "symbol-privatize",
        // It needs a script.
        "transform-interpreter",
    ];
    !LEFT_OUT.contains(&pass) && !TARGETS.iter().any(|target| pass.contains(target))
}
