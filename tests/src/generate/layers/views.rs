//! The layers that only move elements.

use super::{Dim, Layers, Tensor, list};

impl Layers {
    pub(super) fn reshape(&mut self, input: &Tensor) -> Tensor {
        let Tensor { name, dims, ty: from } = input;
        if dims.is_empty() {
            return self.structured(input, false);
        }
        let at = self.rng.usize(..dims.len());
        let groups = |rank: usize| {
            let group = |dim: usize| if dim == at { format!("[{dim}, {}]", dim + 1) } else { format!("[{dim}]") };
            list((0..rank).filter(|&dim| dim != at + 1).map(group))
        };
        let mut new = dims.clone();
        if at + 1 < dims.len() && (dims.len() > 4 || self.rng.bool()) {
            let inner = new.remove(at + 1);
            new[at] = Dim { size: dims[at].size * inner.size, is_dynamic: dims[at].is_dynamic || inner.is_dynamic };
            return self
                .define(new, |to| format!("tensor.collapse_shape {name} [{}] : {from} into {to}", groups(dims.len())));
        }
        let divisors: Vec<usize> = (1..=dims[at].size).filter(|divisor| dims[at].size % divisor == 0).collect();
        let inner = divisors[self.rng.usize(..divisors.len())];
        new[at].size /= inner;
        new.insert(at + 1, Dim { size: inner, is_dynamic: false });
        let shape = list(new.iter().map(|&dim| self.size(dim)).collect::<Vec<_>>());
        let groups = groups(new.len());
        self.define(new, |to| {
            format!("tensor.expand_shape {name} [{groups}] output_shape [{shape}] : {from} into {to}")
        })
    }

    pub(super) fn slice(&mut self, input: &Tensor) -> Tensor {
        let mut parts = [(); 3].map(|()| Vec::new());
        let mut dims = Vec::new();
        for dim in &input.dims {
            let offset = self.rng.usize(..dim.size.div_ceil(3));
            let stride = self.rng.usize(1..3);
            let triple = [offset, (dim.size - offset).div_ceil(stride), stride].map(|number| self.dim(number));
            parts.iter_mut().zip(triple).for_each(|(part, number)| part.push(self.size(number)));
            dims.push(triple[1]);
        }
        let [offsets, sizes, strides] = parts.map(list);
        let Tensor { name, ty: from, .. } = input;
        self.define(dims, |to| format!("tensor.extract_slice {name}[{offsets}] [{sizes}] [{strides}] : {from} to {to}"))
    }

    pub(super) fn pad(&mut self, input: &Tensor) -> Tensor {
        let mut dims = input.dims.clone();
        let [low, high] = [(); 2].map(|()| {
            let mut grow = |dim: &mut Dim| {
                let amount = self.rng.usize(..4).saturating_sub(1);
                let amount = self.dim(amount);
                *dim = Dim { size: dim.size + amount.size, is_dynamic: dim.is_dynamic || amount.is_dynamic };
                self.size(amount)
            };
            list(dims.iter_mut().map(&mut grow))
        });
        let arguments = list((0..dims.len()).map(|dim| format!("%i{dim}: index")));
        let body = format!("^bb0({arguments}):\n    tensor.yield %two : {}", self.element.ty);
        let Tensor { name, ty: from, .. } = input;
        self.define(dims, |to| format!("tensor.pad {name} low[{low}] high[{high}] {{\n  {body}\n  }} : {from} to {to}"))
    }

    pub(super) fn concat(&mut self, input: &Tensor) -> Tensor {
        let at = self.rng.usize(..input.dims.len());
        let mut dims = input.dims.clone();
        dims[at].size = self.rng.usize(1..4);
        let other = self.source(dims.clone(), true);
        dims[at].size += input.dims[at].size;
        let mut inputs = [input, &other];
        self.rng.shuffle(&mut inputs);
        let names = list(inputs.map(|input| &input.name));
        let types = list(inputs.map(|input| &input.ty));
        self.define(dims, |to| format!("tensor.concat dim({at}) {names} : ({types}) -> {to}"))
    }

    /// Inserts `input` with gaps into a filled tensor, and then over a part of itself.
    pub(super) fn scatter(&mut self, input: &Tensor) -> Tensor {
        let strides: Vec<usize> = input.dims.iter().map(|_| self.rng.usize(1..3)).collect();
        let dims = input.dims.iter().zip(&strides).map(|(dim, stride)| self.dim(dim.size * stride + 1)).collect();
        let mut whole = self.filled(dims);
        let sizes = list(input.dims.iter().map(|&dim| self.size(dim)).collect::<Vec<_>>());
        let strides = list(strides);
        for _ in 0..self.rng.usize(1..4) {
            let offsets = list(input.dims.iter().map(|_| self.rng.usize(..2)));
            let Tensor { name, ty: from, .. } = input;
            let slice = format!("{name} into {}[{offsets}] [{sizes}] [{strides}]", whole.name);
            whole = self.define(whole.dims, |to| format!("tensor.insert_slice {slice} : {from} into {to}"));
        }
        whole
    }
}
