//! Programs whose functions pass buffers from one loop to the next, for the passes that fuse, copy and split loops.
//! They also compute with integers whose ranges are narrow.

use fastrand::Rng;

use super::nests::pick;

const TY: &str = "memref<16x16xi64>";
const BUFFERS: [&str; 4] = ["%a", "%b", "%s", "%t"];

/// Writes the program for `seed`: `count` functions of a few loops each, and a `@main` that prints a digest after each
/// call. If `overlaps`, some calls pass one buffer twice.
pub fn loop_stages(seed: u64, count: usize, overlaps: bool) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut text = HELPERS.replace("TY", TY);
    let mut calls = String::new();
    for index in 0..count {
        let stages: String =
            (0..random.usize(2..=4)).map(|stage| format!("{}\n", self::stage(random, stage))).collect();
        let [first, second] = ["%s", "%t"].map(|buffer| affine_fill(buffer, "0 to 16"));
        text += &format!(
            "func.func @stages{index}(%a: {TY}, %b: {TY}, %n: index) {{
              %three = arith.constant 3 : i64
              %c2 = arith.constant 2 : index
              %c3 = arith.constant 3 : index
              %c1 = arith.constant 1 : index
              %c10 = arith.constant 10 : index
              %s = memref.alloc() : {TY}
              %t = memref.alloc() : {TY}
              {first}
              {second}
              {stages}
              return
            }}\n"
        );
        let second = if overlaps { pick(random, &["%a", "%b"]) } else { "%b" };
        calls += &format!(
            "%n{index} = arith.constant {} : index
            call @stages{index}(%a, {second}, %n{index}) : ({TY}, {TY}, index) -> ()
            call @show(%a) : ({TY}) -> ()
            call @show(%b) : ({TY}) -> ()\n",
            random.i32(-2..=10)
        );
    }
    text + &format!(
        "func.func @main() {{
          %three = arith.constant 3 : i64
          %a = memref.alloc() : {TY}
          %b = memref.alloc() : {TY}
          {}
          {}
          {calls}
          return
        }}\n",
        affine_fill("%a", "0 to 16"),
        affine_fill("%b", "0 to 16"),
    )
}

const HELPERS: &str = "func.func @show(%m: TY) {
  %zero = arith.constant 0 : i64
  %prime = arith.constant 1000003 : i64
  %digest = affine.for %i = 0 to 256 iter_args(%sum = %zero) -> i64 {
    %v = affine.load %m[%i floordiv 16, %i mod 16] : TY
    %scaled = arith.muli %sum, %prime : i64
    %next = arith.addi %scaled, %v : i64
    affine.yield %next : i64
  }
  vector.print %digest : i64
  return
}\n";

fn affine_fill(buffer: &str, range: &str) -> String {
    format!(
        "affine.for %i = {range} {{ affine.for %j = {range} {{
          %place = affine.apply affine_map<(i, j) -> (i * 16 + j)>(%i, %j)
          %v = arith.index_cast %place : index to i64
          affine.store %v, {buffer}[%i, %j] : {TY}
        }} }}"
    )
}

fn stage(random: &mut Rng, number: usize) -> String {
    match random.usize(..10) {
        0 => parallel_pair(random),
        1 => stepped_loop(random),
        2 => temporary(random, number),
        3 => reduction(random),
        _ => affine_nest(random),
    }
}

fn range(random: &mut Rng) -> &'static str {
    let unusual = ["3 to 11", "2 to %n", "2 to 10 step 3", "2 to 3", "2 to 7", "5 to 4"];
    if random.usize(..4) == 0 { pick(random, &unusual) } else { "2 to 10" }
}

fn element(random: &mut Rng) -> String {
    let unusual =
        ["%j, %i", "%i + 1, %j", "%i - 1, %j", "%i, %j + 1", "%i, %j - 2", "%i, 4", "3, %j", "%i mod 4, %j", "5, 5"];
    let subscripts = if random.usize(..3) == 0 { pick(random, &unusual) } else { "%i, %j" };
    format!("{}[{subscripts}] : {TY}", pick(random, &BUFFERS))
}

/// Ops that make `%r` of `%x` and `%y`.
fn arithmetic(random: &mut Rng) -> String {
    let mut text = String::new();
    let mut values = vec!["%x".to_string(), "%y".to_string()];
    for step in 0..random.usize(0..6) {
        let [lhs, rhs] = [(); 2].map(|()| values[values.len() - 1 - random.usize(..values.len().min(3))].clone());
        let name = format!("%w{step}");
        let constant = |value: i64| format!("%k{step} = arith.constant {value} : i64\n");
        text += &match random.usize(..5) {
            0 => {
                let op =
                    pick(random, &["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]);
                format!("{name} = arith.{op} {lhs}, {rhs} : i64\n")
            }
            1 => {
                let op = pick(random, &["shli", "shrsi", "shrui"]);
                constant(random.i64(0..64)) + &format!("{name} = arith.{op} {lhs}, %k{step} : i64\n")
            }
            2 => {
                let op = pick(random, &["andi", "remsi", "remui", "divsi", "floordivsi", "subi", "minsi"]);
                let value = random.i64(2..40) * if random.usize(..4) == 0 { -1 } else { 1 };
                constant(value) + &format!("{name} = arith.{op} {lhs}, %k{step} : i64\n")
            }
            3 => {
                let narrow = pick(random, &["i1", "i4", "i8", "i32"]);
                let extend = pick(random, &["extsi", "extui"]);
                format!(
                    "%k{step} = arith.trunci {lhs} : i64 to {narrow}
                    {name} = arith.{extend} %k{step} : {narrow} to i64\n"
                )
            }
            _ => {
                let predicate = pick(random, &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]);
                format!(
                    "%k{step} = arith.cmpi {predicate}, {lhs}, {rhs} : i64
                    {name} = arith.select %k{step}, {lhs}, %three : i64\n"
                )
            }
        };
        values.push(name);
    }
    let last = &values[values.len() - 1];
    text + &format!("%tripled = arith.muli %x, %three : i64\n%r = arith.addi %tripled, {last} : i64")
}

fn affine_nest(random: &mut Rng) -> String {
    let [outer, inner] = [(); 2].map(|()| range(random));
    let [first, second, stored] = [(); 3].map(|()| element(random));
    let mut store = format!("affine.store %r, {stored}");
    match random.usize(..8) {
        0 => store = format!("affine.if affine_set<(i, j) : (i - j >= 0, i - 1 >= 0)>(%i, %j) {{ {store} }}"),
        1 => store += &format!("\n%z = affine.load {}\naffine.store %z, {}", element(random), element(random)),
        _ => {}
    }
    format!(
        "affine.for %i = {outer} {{ affine.for %j = {inner} {{
          %x = affine.load {first}
          %y = affine.load {second}
          {}
          {store}
        }} }}",
        arithmetic(random)
    )
}

/// A buffer that one nest fills and the next reads.
fn temporary(random: &mut Rng, number: usize) -> String {
    let ty = "memref<12x12xi64>";
    let own = format!("%u{number}");
    let [source, target] = [(); 2].map(|()| pick(random, &BUFFERS));
    let read = pick(random, &["%i, %j", "%j, %i", "%i, %j mod 4", "11 - %i, %j", "%i, 0"]);
    let range = pick(random, &["0 to 12", "0 to 12", "1 to 9"]);
    format!(
        "{own} = memref.alloc() : {ty}
        affine.for %i = 0 to 12 {{ affine.for %j = 0 to 12 {{
          %x = affine.load {source}[%i, %j] : {TY}
          %r = arith.muli %x, %three : i64
          affine.store %r, {own}[%i, %j] : {ty}
        }} }}
        affine.for %i = {range} {{ affine.for %j = {range} {{
          %x = affine.load {own}[{read}] : {ty}
          affine.store %x, {target}[%i, %j] : {TY}
        }} }}"
    )
}

fn reduction(random: &mut Rng) -> String {
    let [outer, inner] = [(); 2].map(|()| range(random));
    let combine = pick(random, &["addi", "maxsi", "xori"]);
    format!(
        "affine.for %i = {outer} {{
          %total = affine.for %j = {inner} iter_args(%sum = %three) -> i64 {{
            %x = affine.load {}
            %next = arith.{combine} %sum, %x : i64
            affine.yield %next : i64
          }}
          affine.store %total, {}[%i, 12] : {TY}
        }}",
        element(random),
        pick(random, &BUFFERS)
    )
}

/// Two parallel loops, each of which reads one buffer and writes another.
fn parallel_pair(random: &mut Rng) -> String {
    let end = pick(random, &["%c10", "%n"]);
    let stage = |[source, target]: [&str; 2]| {
        let read = pick(random, &["%i, %j", "%i, %j", "%j, %i", "%next, %j"]);
        format!(
            "scf.parallel (%i, %j) = (%c2, %c2) to (%c10, {end}) step (%c1, %c3) {{
              %next = arith.addi %i, %c1 : index
              %x = memref.load {source}[{read}] : {TY}
              %y = arith.index_cast %j : index to i64
              {}
              memref.store %r, {target}[%i, %j] : {TY}
            }}\n",
            arithmetic(random)
        )
    };
    [["%a", "%s"], ["%s", "%b"]].map(stage).concat()
}

/// A loop over tiles, the last of which may be partial.
fn stepped_loop(random: &mut Rng) -> String {
    let buffer = pick(random, &["%a", "%b"]);
    format!(
        "scf.for %i = %c2 to %n step %c3 {{
          %size = affine.min affine_map<(i)[n] -> (3, n - i)>(%i)[%n]
          scf.for %k = %c1 to %size step %c1 {{
            %j = arith.addi %k, %i : index
            %x = memref.load {buffer}[%i, %j] : {TY}
            %y = arith.index_cast %i : index to i64
            {}
            memref.store %r, {buffer}[%i, %j] : {TY}
          }}
          %marked = arith.index_cast %size : index to i64
          vector.print %marked : i64
        }}",
        arithmetic(random)
    )
}
