//! Compiles many modules on several threads in one context: `cargo run --example service -- 100000`.

use std::ops::Range;

use tessir::passes::{to_llvm, transforms};
use tessir::prelude::*;
use tessir::rayon::prelude::*;
use tessir::rayon::{ThreadPool, ThreadPoolBuilder};

/// What lives as long as the process. Requests share it by reference.
pub struct Service {
    cx: Context,
    passes: PassManager,
    pool: ThreadPool,
}

impl Service {
    /// A service with its own pool of threads.
    pub fn new(threads: usize) -> Self {
        let mut pipeline = Pipeline::on("builtin.module");
        pipeline.add(&transforms::INLINE).add(&transforms::CANONICALIZE).add(&to_llvm::CONVERT_TO_LLVM);
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can start");
        Self { cx: Context::new(&tessir::full_registry()), passes: PassManager::new(pipeline), pool }
    }

    /// The lowered text of `source`, or its error as a compiler shows it. Dropping the module frees its IR.
    pub fn compile(&self, source: &str) -> Result<String, String> {
        let lower = || {
            let mut module = Module::parse(&self.cx, source)?;
            self.passes.run(&mut module)?;
            Ok(module.to_string())
        };
        let show = |error| tessir::render(&self.cx, &error).with_source("<string>", source).to_string();
        self.pool.install(lower).map_err(show)
    }

    /// Answers made-up requests in parallel, and counts those that compile.
    pub fn serve(&self, requests: Range<usize>) -> usize {
        self.pool.install(|| requests.into_par_iter().filter(|&number| self.compile(&request(number)).is_ok()).count())
    }
}

/// Each request has its own value names, and one of 100 constants. Every tenth has an error.
fn request(number: usize) -> String {
    let constant = number % 100;
    let ty = if number % 10 == 9 { "f32" } else { "i32" };
    format!(
        "func.func @step(%x{number}: i32) -> i32 {{
           %c = arith.constant {constant} : i32
           %sum = arith.addi %x{number}, %c : {ty}
           return %sum : i32
         }}"
    )
}

fn main() {
    let count = std::env::args().nth(1).and_then(|count| count.parse().ok()).unwrap_or(1000);
    let compiled = Service::new(4).serve(0..count);
    println!("{compiled} of {count} modules compiled");
}
