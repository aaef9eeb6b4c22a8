//! Seeded programs on tensors, full of writes to tensors that are read again later, each with what it prints.
//!
//! Every op is written twice: as MLIR, and as a closure on vectors of wrapping `i32`, which gives the right answer.
//! Tensors have 8, 4 or 2 elements, and `%n` is 0 or 1, known only at run time.

mod control;
mod values;

use std::fmt::Write;
use std::rc::Rc;

/// A program, and what its `@main` prints.
pub struct TensorProgram {
    /// The MLIR text.
    pub text: String,
    /// The right output.
    pub printed: String,
}

const SIZES: [usize; 3] = [8, 4, 2];
const SIGNATURE: &str = "(tensor<8xi32>, tensor<8xi32>, index) -> (tensor<8xi32>, tensor<8xi32>)";

/// A value of the program.
#[derive(Clone, Copy)]
struct Tensor {
    id: usize,
    len: usize,
}

impl std::fmt::Display for Tensor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "%t{}", self.id)
    }
}

impl Tensor {
    fn ty(self) -> String {
        format!("tensor<{}xi32>", self.len)
    }
}

/// The elements of each tensor while the model of a program runs.
#[derive(Default)]
struct State {
    tensors: Vec<Vec<i32>>,
    n: usize,
    printed: String,
}

impl State {
    fn get(&self, tensor: Tensor) -> Vec<i32> {
        self.tensors[tensor.id].clone()
    }

    fn set(&mut self, tensors: &[Tensor], values: Vec<Vec<i32>>) {
        tensors.iter().zip(values).for_each(|(tensor, value)| self.tensors[tensor.id] = value);
    }
}

type Step = Box<dyn Fn(&mut State)>;

/// The model of a region.
struct Model {
    arguments: Vec<Tensor>,
    steps: Vec<Step>,
    results: Vec<Tensor>,
}

impl Model {
    fn run(&self, state: &mut State, arguments: Vec<Vec<i32>>) -> Vec<Vec<i32>> {
        state.set(&self.arguments, arguments);
        self.steps.iter().for_each(|step| step(state));
        self.results.iter().map(|&result| state.get(result)).collect()
    }
}

struct Writer {
    random: fastrand::Rng,
    text: String,
    steps: Vec<Step>,
    visible: Vec<Tensor>,
    count: usize,
    depth: usize,
    /// Whether the region is one whose runs have no order, and so must not print.
    is_parallel: bool,
    functions: Vec<Rc<Model>>,
}

/// Writes the program for `seed`, with `statements` in each of three functions and in `@main`.
pub fn tensor_program(seed: u64, statements: usize) -> TensorProgram {
    let mut w = Writer {
        random: fastrand::Rng::with_seed(seed),
        text: String::new(),
        steps: Vec::new(),
        visible: Vec::new(),
        count: 0,
        depth: 0,
        is_parallel: false,
        functions: Vec::new(),
    };
    for index in 0..3 {
        let [a, b] = [w.fresh(8), w.fresh(8)];
        w.line(format!("func.func @f{index}({a}: {0}, {b}: {0}, %n: index) -> ({0}, {0}) {{", a.ty()));
        w.numbers();
        let model = w.region(&[a, b], statements, &[8, 8]);
        w.line(format!("return {} }}", typed(&model.results)));
        w.functions.push(Rc::new(model));
    }
    let [a, b] = [w.fresh(8), w.fresh(8)];
    w.line(format!("func.func @show({a}: {0}, {b}: {0}, %n: index) {{", a.ty()));
    w.numbers();
    w.visible = vec![a, b];
    (0..3).for_each(|index| w.call(index));
    (0..statements).for_each(|_| w.statement());
    w.visible.clone().into_iter().rev().step_by(2).for_each(|tensor| w.print(tensor));
    w.line("return }".into());
    let show = Model { arguments: vec![a, b], steps: std::mem::take(&mut w.steps), results: Vec::new() };

    w.line("func.func @main() {".into());
    w.numbers();
    w.line(format!("%first = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8]> : {}", a.ty()));
    let mut state = State { tensors: vec![Vec::new(); w.count], ..State::default() };
    for n in 0..2 {
        w.line(format!("call @show(%first, %first, %c{n}) : ({0}, {0}, index) -> ()", a.ty()));
        state.n = n;
        show.run(&mut state, vec![(1..=8).collect(); 2]);
    }
    w.line("return }".into());
    TensorProgram { text: w.text, printed: state.printed }
}

fn names(tensors: &[Tensor]) -> String {
    tensors.iter().map(Tensor::to_string).collect::<Vec<_>>().join(", ")
}

fn types(tensors: &[Tensor]) -> String {
    tensors.iter().map(|tensor| tensor.ty()).collect::<Vec<_>>().join(", ")
}

fn typed(tensors: &[Tensor]) -> String {
    format!("{} : {}", names(tensors), types(tensors))
}

impl Writer {
    fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    fn numbers(&mut self) {
        (0..8).for_each(|number| self.line(format!("%c{number} = arith.constant {number} : index")));
        self.line("%zero = arith.constant 0 : i32".into());
    }

    fn fresh(&mut self, len: usize) -> Tensor {
        self.count += 1;
        Tensor { id: self.count - 1, len }
    }

    /// A name for something that is no tensor of the model.
    fn name(&mut self) -> String {
        format!("%v{}", self.fresh(0).id)
    }

    /// Defines a tensor by the op `text`, whose elements `model` computes.
    fn define(&mut self, len: usize, text: String, model: impl Fn(&State) -> Vec<i32> + 'static) -> Tensor {
        let tensor = self.fresh(len);
        self.line(format!("{tensor} = {text}"));
        self.steps.push(Box::new(move |state| state.tensors[tensor.id] = model(state)));
        self.visible.push(tensor);
        tensor
    }

    /// A recent tensor of `len` elements, or a new constant.
    fn pick(&mut self, len: usize) -> Tensor {
        let recent: Vec<Tensor> = self.visible.iter().rev().copied().filter(|own| own.len == len).take(4).collect();
        if let Some(tensor) = self.random.choice(recent).filter(|_| self.random.u8(..12) > 0) {
            return tensor;
        }
        let elements: Vec<i32> = (0..len).map(|_| self.random.i32(-9..10)).collect();
        self.define(len, format!("arith.constant dense<{elements:?}> : tensor<{len}xi32>"), move |_| elements.clone())
    }

    fn pick_any(&mut self) -> Tensor {
        let len = SIZES[self.random.usize(..5) / 2];
        self.pick(len)
    }

    /// Writes `statements` that see `arguments`, and picks results of the given lengths.
    fn region(&mut self, arguments: &[Tensor], statements: usize, lengths: &[usize]) -> Model {
        let outer = std::mem::take(&mut self.steps);
        let visible = self.visible.len();
        self.visible.extend(arguments);
        self.depth += 1;
        (0..statements).for_each(|_| self.statement());
        let results = lengths.iter().map(|&len| self.pick(len)).collect();
        self.depth -= 1;
        self.visible.truncate(visible);
        Model { arguments: arguments.to_vec(), steps: std::mem::replace(&mut self.steps, outer), results }
    }

    fn statement(&mut self) {
        match self.random.u8(..100) {
            0..24 if self.depth < 4 => self.control(),
            24..30 if !self.functions.is_empty() => self.call(0),
            30..34 if !self.is_parallel && self.functions.len() > 1 => {
                let tensor = self.pick_any();
                self.print(tensor);
            }
            _ => self.value(),
        }
    }

    fn print(&mut self, tensor: Tensor) {
        let read = self.name();
        let vector = format!("vector<{}xi32>", tensor.len);
        self.line(format!("{read} = vector.transfer_read {tensor}[%c0], %zero : {}, {vector}", tensor.ty()));
        self.line(format!("vector.print {read} : {vector}"));
        self.steps.push(Box::new(move |state| {
            let elements: Vec<String> = state.get(tensor).iter().map(i32::to_string).collect();
            _ = writeln!(state.printed, "( {} )", elements.join(", "));
        }));
    }

    fn call(&mut self, index: usize) {
        let arguments = [self.pick(8), self.pick(8)];
        let results = [self.fresh(8), self.fresh(8)];
        self.line(format!("{} = func.call @f{index}({}, %n) : {SIGNATURE}", names(&results), names(&arguments)));
        let callee = self.functions[index].clone();
        self.steps.push(Box::new(move |state| {
            let values = arguments.map(|argument| state.get(argument));
            let values = callee.run(state, values.into());
            state.set(&results, values);
        }));
        self.visible.extend(results);
    }
}
