//! The ops without regions of statements.

use super::{State, Tensor, Writer};

/// Where the half of a tensor is.
#[derive(Clone, Copy)]
pub(super) struct Half {
    /// `None` for `%n`.
    offset: Option<usize>,
    stride: usize,
    len: usize,
}

impl Half {
    fn text(self) -> String {
        format!("[{}] [{}] [{}]", self.offset.map_or("%n".into(), |offset| offset.to_string()), self.len, self.stride)
    }

    fn positions(self, state: &State) -> impl Iterator<Item = usize> + use<> {
        (self.offset.unwrap_or(state.n)..).step_by(self.stride).take(self.len)
    }
}

impl Writer {
    pub(super) fn value(&mut self) {
        match self.random.u8(..16) {
            0..4 => self.combine(),
            4..6 => self.insert(),
            6..9 => self.update_half(),
            9 => self.move_half(),
            10..12 => self.copy(),
            12 => self.select(),
            13 => self.product(),
            14 => self.grow(),
            _ => self.transfer(),
        }
    }

    /// `a * b - dest` or `a * b - a`, where `b` may be reversed.
    fn combine(&mut self) {
        let a = self.pick_any();
        let len = a.len;
        let [b, dest] = [self.pick(len), self.pick(len)];
        let [is_reversed, accumulates] = [self.random.u8(..4) == 0, self.random.bool()];
        let index = if is_reversed { format!("{} - i", len - 1) } else { "i".into() };
        let text = format!(
            "linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ({index})>, \
             affine_map<(i) -> (i)>], iterator_types = [\"parallel\"]}} ins({a}, {b} : {0}, {0}) outs({dest} : {0}) {{
             ^bb0(%x: i32, %y: i32, %old: i32):
               %product = arith.muli %x, %y : i32
               %new = arith.subi %product, {1} : i32
               linalg.yield %new : i32
             }} -> {0}",
            a.ty(),
            if accumulates { "%old" } else { "%x" }
        );
        self.define(len, text, move |state| {
            let [a, mut b, dest] = [a, b, dest].map(|tensor| state.get(tensor));
            if is_reversed {
                b.reverse();
            }
            (0..len).map(|i| a[i].wrapping_mul(b[i]).wrapping_sub(if accumulates { dest[i] } else { a[i] })).collect()
        });
    }

    fn insert(&mut self) {
        let [source, dest] = [self.pick_any(), self.pick_any()];
        let from = self.random.usize(..source.len);
        let [element, changed] = [self.name(), self.name()];
        self.line(format!("{element} = tensor.extract {source}[%c{from}] : {}", source.ty()));
        self.line(format!("{changed} = arith.addi {element}, {element} : i32"));
        self.define(dest.len, format!("tensor.insert {changed} into {dest}[%n] : {}", dest.ty()), move |state| {
            let mut elements = state.get(dest);
            elements[state.n] = state.get(source)[from].wrapping_mul(2);
            elements
        });
    }

    fn half(&mut self, whole: usize) -> Half {
        let len = whole / 2;
        let (offset, stride) = [(None, 1), (None, 2), (Some(0), 1), (Some(len), 1)][self.random.usize(..4)];
        Half { offset, stride, len }
    }

    fn extract(&mut self, whole: Tensor, half: Half) -> Tensor {
        let text = format!("tensor.extract_slice {whole}{} : {} to tensor<{}xi32>", half.text(), whole.ty(), half.len);
        self.define(half.len, text, move |state| half.positions(state).map(|at| state.get(whole)[at]).collect())
    }

    fn put(&mut self, part: Tensor, whole: Tensor, half: Half) {
        let text =
            format!("tensor.insert_slice {part} into {whole}{} : {} into {}", half.text(), part.ty(), whole.ty());
        self.define(whole.len, text, move |state| {
            let mut elements = state.get(whole);
            half.positions(state).zip(state.get(part)).for_each(|(at, element)| elements[at] = element);
            elements
        });
    }

    /// Takes a half, works for a while, and puts something of that size back in the same place.
    fn update_half(&mut self) {
        let len = 4 << self.random.u8(..2);
        let whole = self.pick(len);
        let half = self.half(len);
        self.extract(whole, half);
        self.depth += 1;
        for _ in 0..self.random.usize(..3).min(6_usize.saturating_sub(self.depth)) {
            self.statement();
        }
        self.depth -= 1;
        let part = self.pick(half.len);
        self.put(part, whole, half);
    }

    fn move_half(&mut self) {
        let len = 4 << self.random.u8(..2);
        let [source, dest] = [self.pick(len), self.pick(len)];
        let [from, to] = [self.half(len), self.half(len)];
        let part = self.extract(source, from);
        self.put(part, dest, to);
    }

    fn copy(&mut self) {
        let source = self.pick_any();
        let ty = source.ty();
        let mut dest = self.pick(source.len).to_string();
        if self.random.u8(..3) == 0 {
            dest = self.name();
            self.line(format!("{dest} = tensor.empty() : {ty}"));
        }
        let text = format!("linalg.add ins({source}, {source} : {ty}, {ty}) outs({dest} : {ty}) -> {ty}");
        self.define(source.len, text, move |state| state.get(source).iter().map(|x| x.wrapping_mul(2)).collect());
    }

    /// A condition, and its model.
    pub(super) fn condition(&mut self) -> (String, impl Fn(&State) -> bool + use<>) {
        let source = self.pick_any();
        let [element, holds] = [self.name(), self.name()];
        self.line(format!("{element} = tensor.extract {source}[%n] : {}", source.ty()));
        self.line(format!("{holds} = arith.cmpi sgt, {element}, %zero : i32"));
        (holds, move |state: &State| state.get(source)[state.n] > 0)
    }

    fn select(&mut self) {
        let (name, holds) = self.condition();
        let a = self.pick_any();
        let b = self.pick(a.len);
        let text = format!("arith.select {name}, {a}, {b} : {}", a.ty());
        self.define(a.len, text, move |state| state.get(if holds(state) { a } else { b }));
    }

    /// Takes three tensors as matrices, and adds the product of two to the third.
    fn product(&mut self) {
        const MATRIX: &str = "tensor<2x2xi32>";
        let operands = [self.pick(4), self.pick(4), self.pick(4)];
        let [a, b, c] = operands.map(|flat| {
            let matrix = self.name();
            let types = format!("{} into {MATRIX}", flat.ty());
            self.line(format!("{matrix} = tensor.expand_shape {flat} [[0, 1]] output_shape [2, 2] : {types}"));
            matrix
        });
        let sum = self.name();
        self.line(format!("{sum} = linalg.matmul ins({a}, {b} : {MATRIX}, {MATRIX}) outs({c} : {MATRIX}) -> {MATRIX}"));
        self.define(4, format!("tensor.collapse_shape {sum} [[0, 1]] : {MATRIX} into tensor<4xi32>"), move |state| {
            let [a, b, c] = operands.map(|tensor| state.get(tensor));
            let term = |at: usize, k: usize| a[at / 2 * 2 + k].wrapping_mul(b[2 * k + at % 2]);
            (0..4).map(|at| c[at].wrapping_add(term(at, 0)).wrapping_add(term(at, 1))).collect()
        });
    }

    fn grow(&mut self) {
        let [a, b] = [self.pick(4), self.pick(4)];
        if self.random.bool() {
            let text = format!("tensor.concat dim(0) {a}, {b} : ({0}, {0}) -> tensor<8xi32>", a.ty());
            self.define(8, text, move |state| [state.get(a), state.get(b)].concat());
        } else {
            let body = "{ ^bb0(%at: index): tensor.yield %zero : i32 }";
            let text = format!("tensor.pad {a} low[1] high[3] {body} : {} to tensor<8xi32>", a.ty());
            self.define(8, text, move |state| [vec![0], state.get(a), vec![0; 3]].concat());
        }
    }

    /// Moves four elements. Both ends may run past their tensor.
    fn transfer(&mut self) {
        let [source, dest] = [self.pick_any(), self.pick_any()];
        let read = self.name();
        self.line(format!("{read} = vector.transfer_read {source}[%c1], %zero : {}, vector<4xi32>", source.ty()));
        let text = format!("vector.transfer_write {read}, {dest}[%n] : vector<4xi32>, {}", dest.ty());
        self.define(dest.len, text, move |state| {
            let lanes = state.get(source).into_iter().skip(1).chain(std::iter::repeat(0)).take(4);
            let mut elements = state.get(dest);
            elements.iter_mut().skip(state.n).zip(lanes).for_each(|(element, lane)| *element = lane);
            elements
        });
    }
}
