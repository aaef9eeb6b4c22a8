//! Programs made of nests of affine loops that update buffers in place, so that the order of iterations shows.

use fastrand::Rng;

const SIDE: i32 = 48;
/// What is added to each subscript, which keeps it within the buffer.
const MIDDLE: i32 = SIDE / 2;
const COUNTERS: [&str; 3] = ["%i", "%j", "%k"];

/// Writes the program for `seed`: `count` functions with a nest each, and a `@main` that prints a digest of the
/// buffers after each call. Some calls pass one buffer twice, and some loops end before they start.
pub fn loop_nests(seed: u64, count: usize) -> String {
    let mut random = Rng::with_seed(seed);
    let ty = format!("memref<{SIDE}x{SIDE}xi64>");
    let mut text = helpers(&ty);
    let mut calls = String::new();
    for index in 0..count {
        let nest = nest(&mut random, &ty);
        text += &format!(
            "func.func @nest{index}(%a: {ty}, %b: {ty}, %n: index) {{
              %own = memref.get_global @own : {ty}
              %three = arith.constant 3 : i64
              {nest}
              return
            }}\n"
        );
        let second = pick(&mut random, &["%a", "%b"]);
        let size = random.i32(-2..=6);
        calls += &format!(
            "%n{index} = arith.constant {size} : index
            call @nest{index}(%a, {second}, %n{index}) : ({ty}, {ty}, index) -> ()
            call @show(%a) : ({ty}) -> ()
            call @show(%own) : ({ty}) -> ()\n"
        );
    }
    text + &format!(
        "func.func @main() {{
          %a = memref.alloc() : {ty}
          %b = memref.alloc() : {ty}
          %own = memref.get_global @own : {ty}
          call @fill(%a) : ({ty}) -> ()
          call @fill(%b) : ({ty}) -> ()
          call @fill(%own) : ({ty}) -> ()
          {calls}
          return
        }}\n"
    )
}

fn helpers(ty: &str) -> String {
    let cells = SIDE * SIDE;
    format!(
        "memref.global \"private\" @own : {ty} = uninitialized
        func.func @fill(%m: {ty}) {{
          affine.for %i = 0 to {cells} {{
            %v = arith.index_cast %i : index to i64
            affine.store %v, %m[%i floordiv {SIDE}, %i mod {SIDE}] : {ty}
          }}
          return
        }}
        func.func @show(%m: {ty}) {{
          %factor = arith.constant 1000003 : i64
          %digest = affine.for %i = 0 to {cells} iter_args(%sum = %factor) -> i64 {{
            %v = affine.load %m[%i floordiv {SIDE}, %i mod {SIDE}] : {ty}
            %scaled = arith.muli %sum, %factor : i64
            %next = arith.addi %scaled, %v : i64
            affine.yield %next : i64
          }}
          vector.print %digest : i64
          return
        }}\n"
    )
}

pub(super) fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn nest(random: &mut Rng, ty: &str) -> String {
    let counters = &COUNTERS[..[1, 2, 2, 2, 3][random.usize(..5)]];
    let mut text = String::new();
    for (depth, counter) in counters.iter().enumerate() {
        let lower = pick(random, &["0", "0", "0", "1", "-2", "%n", "max affine_map<()[s0] -> (s0 - 3, 0)>()[%n]"]);
        let upper = match random.u8(..12) {
            0 if depth > 0 => "affine_map<(d0) -> (d0)>(%i)",
            _ => pick(random, &["1", "4", "6", "7", "7", "%n", "min affine_map<()[s0] -> (s0 + 1, 5)>()[%n]"]),
        };
        text += &format!("affine.for {counter} = {lower} to {upper} step {} {{\n", pick(random, &["1", "1", "2", "3"]));
    }
    let written = [0, 1].map(|_| linear_part(random, counters));
    let read = written.clone().map(|same| if random.u8(..6) == 0 { linear_part(random, counters) } else { same });
    let [written, read] =
        [written, read].map(|parts| parts.map(|part| format!("{part} + {}", MIDDLE + random.i32(0..=1))).join(", "));
    let target = pick(random, &["%a", "%own"]);
    let source = pick(random, &["%a", "%b", "%own"]);
    let source = if random.bool() { target } else { source };
    let print = if random.u8(..10) == 0 { "vector.print %x : i64" } else { "" };
    text + &format!(
        "%x = affine.load {source}[{read}] : {ty}
        %old = affine.load {target}[{written}] : {ty}
        %scaled = arith.muli %old, %three : i64
        %new = arith.addi %scaled, %x : i64
        affine.store %new, {target}[{written}] : {ty}
        {print}
        {}",
        "}".repeat(counters.len())
    )
}

fn linear_part(random: &mut Rng, counters: &[&str]) -> String {
    let [first, second] = [0, 1].map(|_| pick(random, counters));
    match random.u8(..12) {
        0 => format!("{first} + {second}"),
        1 => format!("{first} - {second}"),
        2 => format!("{first} * 2 + {second}"),
        3 => format!("{first} floordiv 2"),
        4 => format!("symbol(%n) - {first}"),
        _ => first.into(),
    }
}
