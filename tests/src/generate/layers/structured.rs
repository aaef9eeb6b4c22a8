//! The layers that compute: generic ops with random loops, maps and bodies.

use super::{Dim, Element, Layers, MOST_ELEMENTS, Tensor, list};

impl Layers {
    /// A generic op of `input` and one more tensor. If it `reduces`, some dimensions are summed over or are windows.
    pub(super) fn structured(&mut self, input: &Tensor, reduces: bool) -> Tensor {
        // Each loop has a size, and may be in the result and in the second operand.
        let mut loops: Vec<(usize, bool, bool)> = Vec::new();
        let mut indices = Vec::new();
        for dim in &input.dims {
            let own = loops.len();
            let [width, stride, dilation] = [2..4, 1..3, 1..3].map(|range| self.rng.usize(range));
            match self.rng.usize(..if reduces { 4 } else { 1 }) {
                2 if dim.size > (width - 1) * dilation && loops.len() < 4 => {
                    loops.push(((dim.size - (width - 1) * dilation).div_ceil(stride), true, false));
                    loops.push((width, false, true));
                    indices.push(format!("d{own} * {stride} + d{} * {dilation}", own + 1));
                    continue;
                }
                3 => loops.push((dim.size, false, self.rng.usize(..8) > 0)),
                _ => loops.push((dim.size, true, self.rng.usize(..4) < if reduces { 1 } else { 3 })),
            }
            indices.push(format!("d{own}"));
        }
        let kept: usize = loops.iter().filter(|(_, is_kept, _)| *is_kept).map(|(size, ..)| size).product();
        let size = self.any_size();
        if kept * size <= MOST_ELEMENTS && loops.len() < 6 && self.rng.usize(..6) < if reduces { 5 } else { 1 } {
            loops.push((size, true, true));
        }

        let mut select = |is_wanted: fn(&(usize, bool, bool)) -> bool| {
            let mut positions: Vec<usize> = (0..loops.len()).filter(|&at| is_wanted(&loops[at])).collect();
            if self.rng.usize(..3) == 0 {
                self.rng.shuffle(&mut positions);
            }
            let dims: Vec<Dim> = positions.iter().map(|&at| self.dim(loops[at].0)).collect();
            (dims, list(positions.iter().map(|at| format!("d{at}"))))
        };
        let (dims, result_map) = select(|&(_, is_kept, _)| is_kept);
        let (other_dims, other_map) = select(|&(.., is_shared)| is_shared);
        let other = self.earlier(&other_dims).unwrap_or_else(|| {
            let is_constant = self.rng.bool();
            self.source(other_dims, is_constant)
        });
        let init = self.earlier(&dims).filter(|init| init.dims == dims).unwrap_or_else(|| self.filled(dims.clone()));
        let counters = list((0..loops.len()).map(|at| format!("d{at}")));
        let maps =
            list([list(indices), other_map, result_map].map(|map| format!("affine_map<({counters}) -> ({map})>")));
        let kinds = list(loops.iter().map(|&(_, is_kept, _)| if is_kept { "\"parallel\"" } else { "\"reduction\"" }));
        let body = self.payload(loops.len(), reduces);
        let result = self.define(dims, |ty| {
            format!(
                "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
      ins({}, {} : {}, {}) outs({} : {ty}) {{\n{body}\n  }} -> {ty}",
                input.name, other.name, input.ty, other.ty, init.name
            )
        });
        if reduces { self.wrapped(&result) } else { result }
    }

    /// Sometimes a tensor of these sizes that a layer has made.
    fn earlier(&mut self, dims: &[Dim]) -> Option<Tensor> {
        let fits = |tensor: &&Tensor| tensor.dims.iter().map(|dim| dim.size).eq(dims.iter().map(|dim| dim.size));
        let fitting: Vec<&Tensor> = self.tensors.iter().filter(fits).collect();
        self.rng.choice(fitting).filter(|_| self.rng.bool()).cloned()
    }

    /// The ops that yield `%r` brought back to a small number.
    fn wrapping(&self) -> String {
        let Element { ty, from_i64, to_i64, .. } = self.element;
        format!(
            "    %wide = arith.{to_i64} %r : {ty} to i64\n    %rest = arith.remsi %wide, %five : i64
    %small = arith.{from_i64} %rest : i64 to {ty}\n    linalg.yield %small : {ty}"
        )
    }

    fn wrapped(&mut self, input: &Tensor) -> Tensor {
        let element = self.element.ty;
        let body = format!("(%r: {element}, %unused: {element}) {{\n{}\n  }}", self.wrapping());
        let name = &input.name;
        self.define(input.dims.clone(), |ty| format!("linalg.map ins({name} : {ty}) outs({name} : {ty}) {body}"))
    }

    fn payload(&mut self, loops: usize, reduces: bool) -> String {
        let Element { ty, add, mul, max, from_i64, to_i64 } = self.element;
        let term = match self.rng.usize(..10) {
            0 if loops > 0 => format!(
                "%i = linalg.index {} : index\n    %w = arith.index_cast %i : index to i64
    %j = arith.remui %w, %five : i64\n    %k = arith.{from_i64} %j : i64 to {ty}\n    %p = arith.{mul} %x, %k : {ty}",
                self.rng.usize(..loops)
            ),
            1 => format!(
                "%i = arith.{to_i64} %y : {ty} to i64\n    %j = arith.remui %i, %five : i64
    %k = arith.index_cast %j : i64 to index\n    %e = tensor.extract %table[%k] : tensor<5x{ty}>
    %p = arith.{mul} %x, %e : {ty}"
            ),
            2 => format!("%p = arith.{add} %x, %y : {ty}"),
            _ => format!("%p = arith.{mul} %x, %y : {ty}"),
        };
        let end = match self.rng.usize(..8) {
            0 if reduces => format!("%r = arith.{max} %z, %p : {ty}\n    linalg.yield %r : {ty}"),
            2.. if reduces => format!("%r = arith.{add} %z, %p : {ty}\n    linalg.yield %r : {ty}"),
            // This depends on the order of the iterations.
            1 => format!("%d = arith.{mul} %z, %two : {ty}\n    %r = arith.{add} %d, %p : {ty}\n{}", self.wrapping()),
            _ => format!("%r = arith.{add} %p, %two : {ty}\n{}", self.wrapping()),
        };
        format!("  ^bb0(%x: {ty}, %y: {ty}, %z: {ty}):\n    {term}\n    {end}")
    }
}
