//! Walks the ops that are lowered for the CPU over their legal types. Each runs, or gets an error at its own line; and
//! on ordinary types each runs.

use std::fmt::Write;

use tessir::Subject;
use tessir::dialects::{arith, complex, index, math, memref, vector};
use tessir_tests::tool;

const INTEGERS: &[&str] = &["i1", "i4", "i8", "i24", "i32", "i64", "i96", "i128", "i256", "index"];
#[rustfmt::skip]
const FLOATS: &[&str] = &[
    "f4E2M1FN", "f8E5M2", "f8E8M0FNU", "bf16", "f16", "tf32", "f32", "f64", "f80", "f128",
];
const ORDINARY: &[&str] = &["i8", "i32", "i64", "index", "bf16", "f16", "f32", "f64"];

/// A function on one line. Its arguments, `%a` to `%d`, are one, and it returns `%r`.
struct Case {
    arguments: Vec<String>,
    body: String,
    result: String,
    must_run: bool,
}

/// The cases for one element type.
struct Cases {
    element: &'static str,
    all: Vec<Case>,
}

const MASK: &str = "vector<4xi1>";

fn shaped(shape: &str, element: &str) -> String {
    if shape.is_empty() { element.into() } else { format!("vector<{shape}{element}>") }
}

fn width(element: &str) -> u32 {
    let digits: String =
        element.chars().skip_while(char::is_ascii_alphabetic).take_while(char::is_ascii_digit).collect();
    if element == "tf32" { 19 } else { digits.parse().unwrap_or(64) }
}

impl Cases {
    fn add(&mut self, arguments: &[&str], body: String, result: &str) -> &mut Case {
        let arguments = arguments.iter().map(|&ty| ty.into()).collect();
        self.all.push(Case { arguments, body, result: result.into(), must_run: ORDINARY.contains(&self.element) });
        self.all.last_mut().unwrap()
    }

    /// Ops whose `count` operands and result have the type `ty`.
    fn uniform(&mut self, ops: &str, count: usize, ty: &str) {
        for op in ops.split_whitespace() {
            self.add(&[ty; 3][..count], format!("%r = {op} {} : {ty}", ["%a", "%b", "%c"][..count].join(", ")), ty);
        }
    }

    /// Casts, which must run for every type that has a lowering.
    fn cast(&mut self, ops: &str, from: &str, to: &str) {
        for op in ops.split_whitespace() {
            self.add(&[from], format!("%r = {op} %a : {from} to {to}"), to).must_run = self.element != "tf32";
        }
    }

    fn integers(&mut self, shape: &str) {
        let element = self.element;
        let [ty, flags] = &[element, "i1"].map(|element| shaped(shape, element));
        self.uniform("math.absi math.ctlz math.cttz math.ctpop", 1, ty);
        self.uniform(
            "arith.addi arith.subi arith.muli arith.divui arith.divsi arith.ceildivui arith.ceildivsi arith.floordivsi
             arith.remui arith.remsi arith.andi arith.ori arith.xori arith.shli arith.shrui arith.shrsi arith.maxsi
             arith.maxui arith.minsi arith.minui math.ipowi",
            2,
            ty,
        );
        for op in ["arith.mulsi_extended", "arith.mului_extended"] {
            self.add(&[ty, ty], format!("%low, %r = {op} %a, %b : {ty}"), ty);
        }
        self.add(&[ty, ty], format!("%sum, %r = arith.addui_extended %a, %b : {ty}, {flags}"), flags);
        self.add(&[ty, ty], format!("%r = arith.cmpi slt, %a, %b : {ty}"), flags);
        let real = &shaped(shape, "f32");
        self.add(&[real, ty], format!("%r = math.fpowi %a, %b : {real}, {ty}"), real);
        if element == "index" {
            return;
        }
        let [wide, indices] = &["i512", "index"].map(|element| shaped(shape, element));
        self.cast("arith.extsi arith.extui", ty, wide);
        self.cast("arith.trunci", wide, ty);
        self.cast("arith.index_cast arith.index_castui", ty, indices);
        for float in ["bf16", "f16", "f64"].map(|element| shaped(shape, element)) {
            self.cast("arith.sitofp arith.uitofp", ty, &float);
            self.cast("arith.fptosi arith.fptoui", &float, ty);
        }
    }

    fn floats(&mut self, shape: &str) {
        let element = self.element;
        let [ty, flags, words] = &[element, "i1", "i32"].map(|element| shaped(shape, element));
        self.uniform(
            "arith.negf math.absf math.acos math.acosh math.asin math.asinh math.atan math.atanh math.cbrt math.ceil \
             math.cos
             math.cosh math.erf math.erfc math.exp math.exp2 math.expm1 math.floor math.log math.log10 math.log1p \
             math.log2
             math.round math.roundeven math.rsqrt math.sin math.sinh math.sqrt math.tan math.tanh math.trunc",
            1,
            ty,
        );
        self.uniform(
            "arith.addf arith.subf arith.mulf arith.divf arith.remf arith.maximumf arith.minimumf arith.maxnumf
             arith.minnumf math.atan2 math.copysign math.powf",
            2,
            ty,
        );
        self.uniform("math.fma", 3, ty);
        self.add(&[ty, ty, ty], format!("%r = math.clampf %a to [%b, %c] : {ty}"), ty);
        self.add(&[ty], format!("%sin, %r = math.sincos %a : {ty}"), ty);
        self.add(&[ty, words], format!("%r = math.fpowi %a, %b : {ty}, {words}"), ty);
        self.add(&[ty, ty], format!("%r = arith.cmpf olt, %a, %b : {ty}"), flags);
        for op in ["math.isfinite", "math.isinf", "math.isnan", "math.isnormal"] {
            self.add(&[ty], format!("%r = {op} %a : {ty}"), flags);
        }
        self.cast("arith.sitofp arith.uitofp", words, ty);
        self.cast("arith.fptosi arith.fptoui", ty, words);
        self.cast("arith.bitcast", ty, &shaped(shape, &format!("i{}", width(element))));
        for &other in FLOATS.iter().filter(|&&other| width(other) > width(element) && other != "tf32") {
            let wide = &shaped(shape, other);
            self.cast("arith.extf", ty, wide);
            self.cast("arith.truncf", wide, ty);
            let upward = self.add(&[wide], format!("%r = arith.truncf %a upward : {wide} to {ty}"), ty);
            upward.must_run = !["tf32", "f80"].contains(&element);
        }
        if width(element) <= 8 {
            let [real, scale] = &["f32", "f8E8M0FNU"].map(|element| shaped(shape, element));
            self.add(&[ty, scale], format!("%r = arith.scaling_extf %a, %b : {ty}, {scale} to {real}"), real)
                .must_run = true;
            self.add(&[real, real], format!("%r = arith.scaling_truncf %a, %b : {real}, {real} to {ty}"), ty)
                .must_run = true;
        }
    }

    fn complexes(&mut self) {
        let part = self.element;
        let ty = &format!("complex<{part}>");
        self.uniform(
            "complex.neg complex.conj complex.sign complex.exp complex.expm1 complex.log complex.log1p complex.sqrt
             complex.rsqrt complex.sin complex.cos complex.tan complex.tanh",
            1,
            ty,
        );
        self.uniform("complex.add complex.sub complex.mul complex.div complex.pow complex.atan2", 2, ty);
        for op in ["complex.re", "complex.im", "complex.abs", "complex.angle"] {
            self.add(&[ty], format!("%r = {op} %a : {ty}"), part);
        }
        for op in ["complex.eq", "complex.neq"] {
            self.add(&[ty, ty], format!("%r = {op} %a, %b : {ty}"), "i1");
        }
        self.add(&[part, part], format!("%r = complex.create %a, %b : {ty}"), ty);
        self.add(&[ty, "i64"], format!("%r = complex.powi %a, %b : {ty}, i64"), ty);
        let bits = &format!("i{}", 2 * width(part));
        self.add(&[ty], format!("%r = complex.bitcast %a : {ty} to {bits}"), bits);
        self.add(&[], format!("%r = {}", one(ty)), ty);
    }

    fn indices(&mut self) {
        let ops = "index.add index.sub index.mul index.divs index.divu index.ceildivs index.ceildivu index.floordivs
                   index.rems index.remu index.maxs index.maxu index.mins index.minu index.shl index.shrs index.shru
                   index.and index.or index.xor";
        for op in ops.split_whitespace() {
            self.add(&["index"; 2], format!("%r = {op} %a, %b"), "index");
        }
        self.add(&["index"; 2], "%r = index.cmp ult(%a, %b)".into(), "i1");
        self.add(&[], "%r = index.constant 3".into(), "index");
        self.add(&[], "%r = index.sizeof".into(), "index");
        self.add(&[], "%r = index.bool.constant true".into(), "i1");
        self.cast("index.casts index.castu", "index", "i24");
    }

    fn memory(&mut self) {
        let ty = self.element;
        let is_float = FLOATS.contains(&ty);
        let buffer = &format!("memref<4x{ty}>");
        let lanes = &shaped("3x", ty);
        let mut with_buffer = |steps: String, must_run: bool| {
            let body = format!("%m = memref.alloca() : {buffer} memref.store %a, %m[%b] : {buffer} {steps}");
            self.add(&[ty, "index"], body, ty).must_run &= must_run;
        };
        let copied = format!("%n = memref.alloc() : {buffer} memref.copy %m, %n : {buffer} to {buffer}");
        with_buffer(format!("{copied} %r = memref.load %n[%b] : {buffer} memref.dealloc %n : {buffer}"), true);
        with_buffer(
            format!(
                "%v = vector.load %m[%b] : {buffer}, {lanes} %w = vector.insert %a, %v[%b] : {ty} into {lanes} \
                 vector.store %w, %m[%b] : {buffer}, {lanes} %r = vector.extract %w[%b] : {ty} from {lanes}"
            ),
            true,
        );
        with_buffer(format!("%r = memref.load %m[%b] : {buffer} vector.print %r : {ty}"), true);
        let kinds = match is_float {
            true => "assign addf mulf maximumf minimumf maxnumf minnumf",
            false => "assign addi muli andi ori xori maxs maxu mins minu",
        };
        if ty != "index" {
            for kind in kinds.split(' ') {
                with_buffer(format!("%r = memref.atomic_rmw {kind} %a, %m[%b] : ({ty}, {buffer}) -> {ty}"), true);
            }
            let region = format!("{{ ^bb0(%old: {ty}): memref.atomic_yield %a : {ty} }}");
            with_buffer(format!("%r = memref.generic_atomic_rmw %m[%b] : {buffer} {region}"), true);
        }
        for kind in kinds.split(' ') {
            let head = format!("affine.parallel (%i) = (0) to (2) reduce (\"{kind}\") -> {ty}");
            self.add(&[ty], format!("%r = {head} {{ affine.yield %a : {ty} }}"), ty);
        }
        self.add(&["i1", ty, ty], format!("%r = arith.select %a, %b, %c : {ty}"), ty);
        self.add(&[], format!("%r = {}", one(ty)), ty);
    }

    /// The ops of the `vector` dialect on values. Each takes `%a`, a row of 4, and `%b`, a mask of it.
    fn vectors(&mut self) {
        let ty = self.element;
        let [row, pair, long, square] = &["4x", "2x", "8x", "2x2x"].map(|shape| shaped(shape, ty));
        let mut add = |body: String, result: &str| _ = self.add(&[row, MASK], body, result);
        let middle = "{offsets = [1], sizes = [2], strides = [1]}";
        let half = format!("%h = vector.extract_strided_slice %a {middle} : {row} to {pair}");
        let folded = format!("%s = vector.shape_cast %a : {row} to {square}");
        let first = format!("%e = vector.extract %a[0] : {ty} from {row}");
        let place = "{offsets = [2], strides = [1]}";
        add(format!("{half} %r = vector.insert_strided_slice %h, %a {place} : {pair} into {row}"), row);
        add(format!("%e:4 = vector.to_elements %a : {row} %r = vector.from_elements %e#3, %e#0 : {pair}"), pair);
        add(format!("{first} %r = vector.broadcast %e : {ty} to {square}"), square);
        add(format!("%r = vector.shuffle %a, %a [5, 2] : {row}, {row}"), pair);
        add(format!("%r = vector.interleave %a, %a : {row} -> {long}"), long);
        add(format!("%even, %r = vector.deinterleave %a : {row} -> {pair}"), pair);
        add(format!("{folded} %r = vector.transpose %s, [1, 0] : {square} to {square}"), square);
        add(format!("{half} %r = vector.outerproduct %h, %h : {pair}, {pair}"), square);
        let sum = format!("%t = vector.reduction <add>, %a : {row} into {ty}");
        add(format!("%r = vector.mask %b {{ {sum} vector.yield %t : {ty} }} : {MASK} -> {ty}"), ty);
        add(format!("{folded} {half} %r = vector.multi_reduction <mul>, %s, %h [0] : {square} to {pair}"), pair);
        let order = "{inclusive = true, reduction_dim = 0}";
        add(format!("{folded} {half} %r, %last = vector.scan <add>, %s, %h {order} : {square}, {pair}"), square);
        if ty != "index" {
            let maps = "affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>";
            let dot = format!("{{indexing_maps = [{maps}], iterator_types = [\"reduction\"]}}");
            add(format!("{first} %r = vector.contract {dot} %a, %a, %e : {row}, {row} into {ty}"), ty);
            let bits = &shaped("4x", &format!("i{}", width(ty)));
            add(format!("%r = vector.bitcast %a : {row} to {bits}"), bits);
        }
        if FLOATS.contains(&ty) {
            add(format!("%r = vector.fma %a, %a, %a : {row}"), row);
        }
    }

    /// The ops of the `vector` dialect on memory.
    fn vector_accesses(&mut self) {
        let ty = self.element;
        let row = &shaped("4x", ty);
        let buffer = format!("memref<8x{ty}>");
        let types = format!("{buffer}, {MASK}, {row}");
        let lanes = "%m[%c][%d], %b, %a";
        let lane_types = format!("{buffer}, vector<4xi32>, {MASK}, {row}");
        let pairs = ["maskedstore", "compressstore"].into_iter().zip(["maskedload", "expandload"]);
        let rows = pairs.map(|(store, load)| {
            format!("vector.{store} %m[%c], %b, %a : {types} %r = vector.{load} %m[%c], %b, %a : {types} into {row}")
        });
        let others = [
            format!("vector.scatter {lanes} : {lane_types} %r = vector.gather {lanes} : {lane_types} into {row}"),
            format!(
                "vector.transfer_write %a, %m[%c], %b : {row}, {buffer} %e = vector.extract %a[0] : {ty} from {row} \
                 %r = vector.transfer_read %m[%c], %e, %b : {buffer}, {row}"
            ),
        ];
        for steps in rows.chain(others) {
            self.add(&[row, MASK, "index", "vector<4xi32>"], format!("%m = memref.alloca() : {buffer} {steps}"), row);
        }
    }

    fn of(element: &'static str) -> Vec<Case> {
        let mut cases = Self { element, all: Vec::new() };
        let shapes: &[&str] =
            if ["i32", "f32", "f8E5M2"].contains(&element) { &["", "3x", "2x2x"] } else { &["", "2x"] };
        for shape in shapes {
            if FLOATS.contains(&element) { cases.floats(shape) } else { cases.integers(shape) }
        }
        // The small floats have no complex lowerings, so one of them stands for all.
        if FLOATS.contains(&element) && (width(element) > 8 || element == "f8E5M2") {
            cases.complexes();
        } else if element == "index" {
            cases.indices();
        }
        cases.memory();
        cases.vectors();
        cases.vector_accesses();
        cases.all
    }
}

/// An op that gives the number one of type `ty`.
fn one(ty: &str) -> String {
    if let Some(part) = ty.strip_prefix("complex<").and_then(|rest| rest.strip_suffix('>')) {
        return format!("complex.constant [1.0 : {part}, 1.0 : {part}] : {ty}");
    }
    let number = if ty.contains('f') { "1.0" } else { "1" };
    if ty.starts_with("vector") {
        format!("arith.constant dense<{number}> : {ty}")
    } else {
        format!("arith.constant {number} : {ty}")
    }
}

/// Each case takes one line, with a function that calls it.
fn program(cases: &[&Case]) -> String {
    let mut text = String::new();
    let mut calls = String::new();
    for (number, Case { arguments, body, result, .. }) in cases.iter().enumerate() {
        let named = || ["%a", "%b", "%c", "%d"].into_iter().zip(arguments);
        let parameters: Vec<String> = named().map(|(name, ty)| format!("{name}: {ty}")).collect();
        let constants: Vec<String> = named().map(|(name, ty)| format!("{name} = {}", one(ty))).collect();
        let names: Vec<&str> = named().map(|(name, _)| name).collect();
        let [parameters, names, types] = [parameters.join(", "), names.join(", "), arguments.join(", ")];
        write!(text, "func.func @f{number}({parameters}) -> {result} {{ {body} return %r : {result} }} ").unwrap();
        let call = format!("%r = call @f{number}({names}) : ({types}) -> {result}");
        writeln!(text, "func.func @g{number}() {{ {} {call} return }}", constants.join(" ")).unwrap();
        write!(calls, "call @g{number}() : () -> () ").unwrap();
    }
    format!("{text}func.func @main() {{ {calls} vector.print str \"done\" return }}")
}

/// Runs `cases` together, and reports those that end in another way than they may.
fn run(cases: &[&Case], faults: &mut Vec<String>) {
    let outcome = tool::run(&mut tool::tessir("tessir-run"), &program(cases)).unwrap();
    if outcome.status.success() && outcome.stdout.ends_with("done") {
        return;
    }
    let message = outcome.stderr.lines().find(|line| line.contains("error: ")).unwrap_or_default();
    let line = message.strip_prefix("<stdin>:").and_then(|rest| rest.split(':').next()?.parse::<usize>().ok());
    let is_refusal = outcome.status.code() == Some(1) && message.contains("error: '");
    match line.and_then(|line| line.checked_sub(1)).filter(|&index| is_refusal && index < cases.len()) {
        Some(index) => {
            if cases[index].must_run {
                faults.push(format!("{} is refused: {message}", cases[index].body));
            }
            // Cases before this one may not have been compiled yet.
            run(&[&cases[..index], &cases[index + 1..]].concat(), faults);
        }
        None if cases.len() == 1 => faults.push(format!("{} ends with {}: {message}", cases[0].body, outcome.status)),
        None => cases.chunks(cases.len().div_ceil(2)).for_each(|half| run(half, faults)),
    }
}

fn walk(elements: &[&'static str]) {
    let mut faults = Vec::new();
    for element in elements {
        let mut cases = Cases::of(element);
        // No op on this type has a lowering, so a few tell as much as all.
        if *element == "tf32" {
            cases.truncate(3);
        }
        let cases: Vec<&Case> = cases.iter().collect();
        tool::output(&mut tool::tessir("tessir-opt"), &program(&cases)).expect("the cases are legal");
        // A refusal means another run, so those that may be refused go in small groups.
        let (certain, others): (Vec<&Case>, Vec<&Case>) = cases.into_iter().partition(|case| case.must_run);
        others.chunks(16).chain([&certain[..]]).for_each(|group| run(group, &mut faults));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn ops_on_integers_run_or_are_refused() {
    walk(INTEGERS);
}

#[test]
fn ops_on_floats_run_or_are_refused() {
    walk(FLOATS);
}

#[test]
fn the_walk_has_every_op_that_depends_on_its_element_type() {
    #[rustfmt::skip]
    const ON_DESCRIPTORS: &[&str] = &[
        "alloca_scope", "alloca_scope.return", "assume_alignment", "cast", "collapse_shape", "dim", "distinct_objects",
        "dma_start", "dma_wait", "expand_shape", "extract_aligned_pointer_as_index", "extract_strided_metadata",
        "get_global", "global", "memory_space_cast", "prefetch", "rank", "realloc", "reinterpret_cast", "reshape",
        "subview", "transpose", "view",
    ];
    const WITHOUT_ELEMENTS: [&str; 5] = ["constant_mask", "create_mask", "step", "type_cast", "vscale"];
    // Few processors can run these.
    const SCALABLE: [&str; 2] = ["scalable.extract", "scalable.insert"];
    let cases: Vec<Case> = ["i32", "index", "f32", "f8E5M2"].into_iter().flat_map(Cases::of).collect();
    let words: Vec<&str> = cases.iter().flat_map(|case| case.body.split([' ', '('])).collect();
    for dialect in
        [&arith::DIALECT, &complex::DIALECT, &index::DIALECT, &math::DIALECT, &memref::DIALECT, &vector::DIALECT]
    {
        for subject in dialect.definitions() {
            if let Subject::Op(def) = subject {
                let is_among =
                    |prefix, names: &[&str]| def.name().strip_prefix(prefix).is_some_and(|name| names.contains(&name));
                let is_exempt = is_among("memref.", ON_DESCRIPTORS)
                    || is_among("vector.", &WITHOUT_ELEMENTS)
                    || is_among("vector.", &SCALABLE);
                assert!(is_exempt || words.contains(&def.name()), "{} has no case", def.name());
            }
        }
    }
}
