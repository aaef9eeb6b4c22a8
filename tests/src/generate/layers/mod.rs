//! Programs shaped like models: products, convolutions, reductions and views of tensors of awkward sizes.
//!
//! All numbers are small integers, so the order of a sum does not matter. The program prints a checksum of each tensor
//! that nothing uses, and of some others.

mod structured;
mod views;

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

const SIZES: [usize; 14] = [1, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17, 24, 33, 70];
const MOST_ELEMENTS: usize = 6000;

#[derive(Clone, Copy, PartialEq)]
struct Dim {
    size: usize,
    is_dynamic: bool,
}

#[derive(Clone)]
struct Tensor {
    name: String,
    dims: Vec<Dim>,
    ty: String,
}

/// The element type of a program, and its arithmetic.
#[derive(Clone, Copy)]
struct Element {
    ty: &'static str,
    add: &'static str,
    mul: &'static str,
    max: &'static str,
    from_i64: &'static str,
    to_i64: &'static str,
}

const FLOAT: Element =
    Element { ty: "f32", add: "addf", mul: "mulf", max: "maximumf", from_i64: "sitofp", to_i64: "fptosi" };
const INTEGER: Element =
    Element { ty: "i32", add: "addi", mul: "muli", max: "maxsi", from_i64: "trunci", to_i64: "extsi" };
const ELEMENTS: [Element; 5] =
    [FLOAT, FLOAT, Element { ty: "f64", ..FLOAT }, INTEGER, Element { ty: "i16", ..INTEGER }];

struct Layers {
    rng: Rng,
    element: Element,
    /// How many dimensions in 10 are dynamic.
    dynamism: usize,
    /// What comes before all layers, so that it does not part them.
    prelude: String,
    body: String,
    sizes: BTreeSet<usize>,
    names: usize,
    tensors: Vec<Tensor>,
    printed: Vec<Tensor>,
}

/// A program of `count` layers, whose entry point is `main`.
pub fn layers(seed: u64, count: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut layers = Layers {
        element: ELEMENTS[rng.usize(..ELEMENTS.len())],
        dynamism: [0, 0, 2, 10][rng.usize(..4)],
        rng,
        prelude: String::new(),
        body: String::new(),
        sizes: BTreeSet::new(),
        names: 0,
        tensors: Vec::new(),
        printed: Vec::new(),
    };
    (0..count).for_each(|_| layers.layer());
    layers.finish()
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn elements(dims: &[Dim]) -> usize {
    dims.iter().map(|dim| dim.size).product()
}

impl Layers {
    fn dim(&mut self, size: usize) -> Dim {
        Dim { size, is_dynamic: self.rng.usize(..10) < self.dynamism }
    }

    fn any_size(&mut self) -> usize {
        SIZES[self.rng.usize(..SIZES.len())]
    }

    fn named(&mut self, dims: Vec<Dim>) -> Tensor {
        self.names += 1;
        let size = |dim: &Dim| if dim.is_dynamic { "?x".into() } else { format!("{}x", dim.size) };
        let ty = format!("tensor<{}{}>", dims.iter().map(size).collect::<String>(), self.element.ty);
        Tensor { name: format!("%t{}", self.names), dims, ty }
    }

    /// A number, or a value that the compiler cannot see through.
    fn size(&mut self, dim: Dim) -> String {
        self.sizes.extend(dim.is_dynamic.then_some(dim.size));
        format!("{}{}", if dim.is_dynamic { "%n" } else { "" }, dim.size)
    }

    fn dynamic_sizes(&mut self, dims: &[Dim]) -> String {
        list(dims.iter().filter(|dim| dim.is_dynamic).map(|&dim| self.size(dim)).collect::<Vec<_>>())
    }

    /// A tensor that no layer makes: weights if it is static and `may_be_constant`, or else an input.
    fn source(&mut self, dims: Vec<Dim>, may_be_constant: bool) -> Tensor {
        let Element { ty: element, from_i64, .. } = self.element;
        let Tensor { name, dims, ty } = self.named(dims);
        if may_be_constant && dims.iter().all(|dim| !dim.is_dynamic) {
            let suffix = if from_i64 == FLOAT.from_i64 { ".0" } else { "" };
            let mut items: Vec<String> =
                (0..elements(&dims)).map(|_| format!("{}{suffix}", self.rng.i32(-3..4))).collect();
            for dim in dims.iter().rev() {
                items = items.chunks(dim.size).map(|row| format!("[{}]", row.join(", "))).collect();
            }
            _ = writeln!(self.prelude, "  {name} = arith.constant dense<{}> : {ty}", items[0]);
            return Tensor { name, dims, ty };
        }
        let sizes = self.dynamic_sizes(&dims);
        let counters = list((0..dims.len()).map(|dim| format!("%i{dim}")));
        let arguments = list((0..dims.len()).map(|dim| format!("%i{dim}: index")));
        let loops = list((0..dims.len()).map(|dim| format!("d{dim}")));
        let terms: String = (0..dims.len()).map(|dim| format!("d{dim} * {} + ", self.rng.usize(1..999))).collect();
        _ = writeln!(
            self.prelude,
            "  {name} = tensor.generate {sizes} {{\n  ^bb0({arguments}):
    %a = affine.apply affine_map<({loops}) -> ((({terms}{}) mod 1009) mod 7 - 3)>({counters})
    %b = arith.index_cast %a : index to i64
    %c = arith.{from_i64} %b : i64 to {element}
    tensor.yield %c : {element}\n  }} : {ty}",
            self.rng.usize(..999)
        );
        Tensor { name, dims, ty }
    }

    /// Mostly the latest tensor.
    fn operand(&mut self) -> Tensor {
        let chosen = match self.tensors.len() {
            count if count > 0 && self.rng.usize(..8) > 0 => {
                self.tensors[if self.rng.usize(..4) > 0 { count - 1 } else { self.rng.usize(..count) }].clone()
            }
            _ => {
                let mut dims = Vec::new();
                for _ in 0..self.rng.usize(1..5) {
                    let size = self.any_size().min(MOST_ELEMENTS / elements(&dims));
                    dims.push(self.dim(size));
                }
                let is_constant = self.rng.usize(..4) == 0;
                self.source(dims, is_constant)
            }
        };
        if self.rng.usize(..6) > 0 {
            self.printed.retain(|tensor| tensor.name != chosen.name);
        }
        chosen
    }

    fn define(&mut self, dims: Vec<Dim>, op: impl FnOnce(&str) -> String) -> Tensor {
        let tensor = self.named(dims);
        _ = writeln!(self.body, "  {} = {}", tensor.name, op(&tensor.ty));
        tensor
    }

    fn filled(&mut self, dims: Vec<Dim>) -> Tensor {
        let sizes = self.dynamic_sizes(&dims);
        let empty = self.define(dims.clone(), |ty| format!("tensor.empty({sizes}) : {ty}")).name;
        let element = self.element.ty;
        self.define(dims, |ty| format!("linalg.fill ins(%two : {element}) outs({empty} : {ty}) -> {ty}"))
    }

    fn layer(&mut self) {
        let input = self.operand();
        let output = match self.rng.usize(..12) {
            0..=3 => self.structured(&input, true),
            4..=6 => self.structured(&input, false),
            7 => self.reshape(&input),
            8 => self.slice(&input),
            9 if elements(&input.dims) <= MOST_ELEMENTS => self.pad(&input),
            10 if elements(&input.dims) <= MOST_ELEMENTS && !input.dims.is_empty() => self.concat(&input),
            11 if elements(&input.dims) <= MOST_ELEMENTS / 8 => self.scatter(&input),
            _ => self.reshape(&input),
        };
        self.printed.push(output.clone());
        self.tensors.push(output);
    }

    fn finish(self) -> String {
        let Element { ty, from_i64, to_i64, .. } = self.element;
        let suffix = if from_i64 == FLOAT.from_i64 { ".0" } else { "" };
        let table = list([3, -1, 0, 2, -2].map(|number| format!("{number}{suffix}")));
        let mut text = format!(
            "func.func private @hide(%n: index) -> index {{\n  return %n : index\n}}
func.func private @show(%t: tensor<?x{ty}>) {{
  %0 = arith.constant 0 : index\n  %1 = arith.constant 1 : index\n  %start = arith.constant 1 : i64
  %factor = arith.constant 1000003 : i64\n  %n = tensor.dim %t, %0 : tensor<?x{ty}>
  %sum = scf.for %i = %0 to %n step %1 iter_args(%s = %start) -> i64 {{
    %e = tensor.extract %t[%i] : tensor<?x{ty}>\n    %w = arith.{to_i64} %e : {ty} to i64
    %m = arith.muli %s, %factor : i64\n    %a = arith.addi %m, %w : i64\n    scf.yield %a : i64\n  }}
  vector.print %sum : i64\n  return\n}}
func.func @main() {{
  %two = arith.constant 2{suffix} : {ty}\n  %five = arith.constant 5 : i64
  %table = arith.constant dense<[{table}]> : tensor<5x{ty}>\n"
        );
        let counts = self.printed.iter().map(|tensor| elements(&tensor.dims));
        for size in self.sizes.into_iter().chain(counts).collect::<BTreeSet<_>>() {
            _ = writeln!(text, "  %k{size} = arith.constant {size} : index");
            _ = writeln!(text, "  %n{size} = call @hide(%k{size}) : (index) -> index");
        }
        text += &self.prelude;
        text += &self.body;
        for Tensor { name, dims, ty: own } in &self.printed {
            _ = writeln!(
                text,
                "  {name}.shape = tensor.from_elements %n{} : tensor<1xindex>
  {name}.flat = tensor.reshape {name}({name}.shape) : ({own}, tensor<1xindex>) -> tensor<?x{ty}>
  call @show({name}.flat) : (tensor<?x{ty}>) -> ()",
                elements(dims)
            );
        }
        text + "  return\n}\n"
    }
}
