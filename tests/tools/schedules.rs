//! A random schedule for each generic op of a generated program leaves what the program prints as it is.
//!
//! A step may be refused, and then its op keeps the steps before it. `TESSIR_SEEDS=N` tries more programs. A failure
//! names a file that holds the program and its script.

use std::process::ExitCode;
use std::{env, fs};

use fastrand::Rng;
use libtest_mimic::{Arguments, Trial};
use tessir_tests::generate::layers;
use tessir_tests::{compare, tool};

const LAYERS: usize = 10;
const MOST_LANES: usize = 24;
const HANDLE: &str = "!transform.any_op";

fn main() -> ExitCode {
    let seeds = env::var("TESSIR_SEEDS").map_or(24, |count| count.parse().expect("TESSIR_SEEDS is a number"));
    let trials = (0..seeds).map(|seed| Trial::test(format!("schedule {seed}"), move || Ok(keeps_meaning(seed)?)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn keeps_meaning(seed: u64) -> Result<(), String> {
    let program = layers(seed, LAYERS);
    let scheduled = format!("{program}{}", script(seed, &program));
    let check = || {
        let expected = tool::output(tool::tessir("tessir-run").arg("-O0"), &program)?;
        let applied = tool::run(tool::tessir("tessir-opt").arg("--transform-interpreter"), &scheduled)?;
        if !applied.status.success() || !applied.stderr.contains("remark: scheduled") {
            return Err(format!("the script fails, or no schedule reaches its end:\n{}", applied.stderr));
        }
        compare("the output", &expected, &tool::output(tool::tessir("tessir-run").arg("-O0"), &applied.stdout)?)
    };
    check().or_else(|failure| {
        let path = format!("{}/schedule_{seed}.mlir", env!("CARGO_TARGET_TMPDIR"));
        fs::write(&path, &scheduled).map_err(|error| format!("cannot write {path}: {error}"))?;
        Err(format!("{failure}\nThe program is in {path}."))
    })
}

fn script(seed: u64, program: &str) -> String {
    let lists = program.split("iterator_types = [").skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    let ops: Vec<Vec<bool>> =
        lists.map(|list| list.split_whitespace().map(|kind| kind.contains("parallel")).collect()).collect();
    let mut random = Rng::with_seed(seed);
    let mut text = format!(
        "module attributes {{transform.with_named_sequence}} {{
transform.named_sequence @__transform_main(%root: {HANDLE}) {{
  %all = transform.structured.match ops{{[\"linalg.generic\"]}} in %root : ({HANDLE}) -> {HANDLE}
  %each:{} = transform.split_handle %all : ({HANDLE}) -> ({})\n",
        ops.len(),
        vec![HANDLE; ops.len()].join(", ")
    );
    for (position, is_parallel) in ops.into_iter().enumerate().filter(|(_, loops)| !loops.is_empty()) {
        let mut schedule = Schedule { random: &mut random, is_parallel, op: "%op".into(), text: String::new() };
        schedule.write();
        text += &format!(
            "  transform.sequence %each#{position} : {HANDLE} failures(suppress) {{\n  ^bb0(%target: {HANDLE}):
  transform.sequence %target : {HANDLE} failures(propagate) {{\n  ^bb0(%op: {HANDLE}):
    %function = transform.get_parent_op %op {{isolated_from_above}} : ({HANDLE}) -> {HANDLE}
{}    transform.debug.emit_remark_at %function, \"scheduled\" : {HANDLE}\n  }}\n  }}\n",
            schedule.text
        );
    }
    text + "  transform.yield\n}\n}\n"
}

/// The steps for one op.
struct Schedule<'a> {
    random: &'a mut Rng,
    /// For each loop of the op.
    is_parallel: Vec<bool>,
    /// The handle to what the op has become.
    op: String,
    text: String,
}

impl Schedule<'_> {
    fn write(&mut self) {
        for _ in 0..self.random.usize(..3) {
            match self.random.usize(..4) {
                0 => self.interchange(),
                1 => self.share(),
                2 => _ = self.tile("fuse", 0),
                _ => _ = self.tile("tile_using_for", 0),
            }
        }
        match self.random.usize(..9) {
            0 => self.change_loop(),
            1 => self.pad(),
            2 => self.pack(),
            3 => self.tile_reduction(),
            4 => _ = self.tile("fuse", 1),
            _ => self.vectorize(),
        }
    }

    /// Applies a structured op with `count` results, and goes on with the first. Gives the name of them all.
    fn step(&mut self, name: &str, rest: &str, count: usize) -> String {
        let results = format!("%h{}", self.text.len());
        let types = vec![HANDLE; count].join(", ");
        let op = std::mem::replace(&mut self.op, format!("{results}#0"));
        self.text += &format!("    {results}:{count} = transform.structured.{name} {op} {rest}");
        self.text += &format!(" : ({HANDLE}) -> ({types})\n");
        results
    }

    /// A size from `least` to 4 for each loop that `is_wanted`, given whether it is parallel, and 0 for the others.
    fn sizes(&mut self, least: usize, is_wanted: fn(bool) -> bool) -> Vec<usize> {
        let mut room = MOST_LANES;
        let size = |&is_parallel: &bool| {
            let size = if is_wanted(is_parallel) { self.random.usize(least..=room.min(4)) } else { 0 };
            room /= size.max(1);
            size
        };
        self.is_parallel.iter().map(size).collect()
    }

    fn order(&mut self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.is_parallel.len()).collect();
        self.random.shuffle(&mut order);
        order
    }

    fn interchange(&mut self) {
        let order = self.order();
        self.is_parallel = order.iter().map(|&old| self.is_parallel[old]).collect();
        let op = std::mem::replace(&mut self.op, format!("%h{}", self.text.len()));
        self.text += &format!("    {} = transform.structured.interchange {op}", self.op);
        self.text += &format!(" iterator_interchange = {order:?} : ({HANDLE}) -> {HANDLE}\n");
    }

    fn share(&mut self) {
        let sizes = self.sizes(1, |is_parallel| is_parallel);
        let kind = if self.random.bool() { "num_threads" } else { "tile_sizes" };
        self.step("tile_using_forall", &format!("{kind} {sizes:?}"), 2);
    }

    /// Gives the name of the results, and the sizes.
    fn tile(&mut self, name: &str, least: usize) -> (String, Vec<usize>) {
        let sizes = self.sizes(least, |_| true);
        let mut rest = format!("tile_sizes {sizes:?}");
        if name == "tile_using_for" && self.random.usize(..3) == 0 {
            rest += &format!(" interchange = {:?}", self.order());
        }
        let loops = sizes.iter().filter(|&&size| size > 0).count();
        (self.step(name, &rest, 1 + loops), sizes)
    }

    fn change_loop(&mut self) {
        const FOR: &str = "!transform.op<\"scf.for\">";
        let (results, sizes) = self.tile("tile_using_for", 1);
        let chosen = self.random.usize(1..=sizes.len());
        self.text += &format!("    %loop = transform.cast {results}#{chosen} : {HANDLE} to {FOR}\n");
        self.text += &match self.random.usize(..3) {
            0 => format!("    transform.loop.unroll %loop {{factor = 2}} : {FOR}\n"),
            end => {
                let front = format!("peel_front = {}", end == 1);
                format!("    %parts:2 = transform.loop.peel %loop {{{front}}} : ({FOR}) -> ({HANDLE}, {HANDLE})\n")
            }
        };
    }

    fn pad(&mut self) {
        let (_, sizes) = self.tile("tile_using_for", 1);
        let dimensions: Vec<usize> = (0..sizes.len()).collect();
        self.step("pad", &format!("pad_to_multiple_of {sizes:?} {{padding_dimensions = {dimensions:?}}}"), 3);
    }

    fn pack(&mut self) {
        let sizes = self.sizes(0, |_| true);
        self.step("pack", &format!("packed_sizes = {sizes:?}"), 1);
    }

    fn tile_reduction(&mut self) {
        let sizes = self.sizes(1, |is_parallel| !is_parallel);
        self.step("tile_reduction_using_for", &format!("by tile_sizes = {sizes:?}"), 4);
    }

    fn vectorize(&mut self) {
        let (_, sizes) = self.tile("tile_using_for", 1);
        let op = &self.op;
        self.text += &format!("    transform.structured.vectorize {op} vector_sizes {sizes:?} : {HANDLE}\n");
    }
}
