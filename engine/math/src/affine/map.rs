//! Maps from dimensions and symbols to a list of expressions.

use std::sync::Arc;

use super::{AffineExpr, AffineVar};

/// A function such as `(d0, d1)[s0] -> (d0 + s0, d1)`. Cloning is cheap.
///
/// Its inputs are the dimensions followed by the symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    num_dims: u32,
    num_symbols: u32,
    results: Arc<[AffineExpr]>,
}

impl AffineMap {
    /// A map with these results, which may use only the given numbers of dimensions and symbols.
    pub fn new(num_dims: u32, num_symbols: u32, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { num_dims, num_symbols, results: results.into_iter().collect() }
    }

    /// `(d0, d1, ...) -> (d0, d1, ...)`.
    pub fn identity(num_dims: u32) -> Self {
        Self::minor_identity(num_dims, num_dims)
    }

    /// The map that keeps the last `num_results` dimensions.
    pub fn minor_identity(num_dims: u32, num_results: u32) -> Self {
        Self::projection(num_dims, num_dims.saturating_sub(num_results)..num_dims)
    }

    /// The map whose results are the dimensions at `positions`.
    pub fn projection(num_dims: u32, positions: impl IntoIterator<Item = u32>) -> Self {
        Self::new(num_dims, 0, positions.into_iter().map(AffineExpr::dim))
    }

    /// `() -> (value)`.
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, [value.into()])
    }

    /// The number of dimensions.
    pub fn num_dims(&self) -> u32 {
        self.num_dims
    }

    /// The number of symbols.
    pub fn num_symbols(&self) -> u32 {
        self.num_symbols
    }

    /// The number of dimensions and symbols together.
    pub fn num_inputs(&self) -> usize {
        self.num_dims as usize + self.num_symbols as usize
    }

    /// The number of results.
    pub fn num_results(&self) -> usize {
        self.results.len()
    }

    /// The results.
    pub fn results(&self) -> &[AffineExpr] {
        &self.results
    }

    /// The position of `var` among the inputs.
    pub fn input_position(&self, var: AffineVar) -> usize {
        match var {
            AffineVar::Dim(position) => position as usize,
            AffineVar::Symbol(position) => self.num_dims as usize + position as usize,
        }
    }

    /// A map with the same inputs and other results.
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self::new(self.num_dims, self.num_symbols, results)
    }

    /// The value, if the only result is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let [result] = self.results() { result.as_constant() } else { None }
    }

    /// Whether the results are all the dimensions in order. Unused symbols do not matter.
    pub fn is_identity(&self) -> bool {
        self.results.iter().map(AffineExpr::as_dim).eq((0..self.num_dims).map(Some))
    }

    /// Whether there are no symbols and the results are the last dimensions in order.
    pub fn is_minor_identity(&self) -> bool {
        *self == Self::minor_identity(self.num_dims, self.results.len() as u32)
    }

    /// Whether there are no symbols and the results are all the dimensions in some order.
    pub fn is_permutation(&self) -> bool {
        self.results.len() == self.num_dims as usize && self.is_projected_permutation(false)
    }

    /// Whether there are no symbols and the results are distinct dimensions or, with `allow_zeros`, the constant 0.
    pub fn is_projected_permutation(&self, allow_zeros: bool) -> bool {
        let mut seen = vec![false; self.num_dims as usize];
        let fits = |result: &AffineExpr| match result.as_dim() {
            Some(position) => seen.get_mut(position as usize).is_some_and(|seen| !std::mem::replace(seen, true)),
            None => allow_zeros && result.as_constant() == Some(0),
        };
        self.num_symbols == 0 && self.results.len() <= self.num_dims as usize && self.results.iter().all(fits)
    }

    /// The map that recovers each dimension from the first result that is exactly it; `None` if one has no such result.
    pub fn inverse_permutation(&self) -> Option<Self> {
        let mut sources = vec![None; self.num_dims as usize];
        for (index, result) in self.results.iter().enumerate() {
            if let Some(position) = result.as_dim() {
                sources.get_mut(position as usize)?.get_or_insert(index as u32);
            }
        }
        Some(Self::projection(self.results.len() as u32, sources.into_iter().collect::<Option<Vec<_>>>()?))
    }

    /// For each input, whether a result uses it.
    pub fn used_inputs(&self) -> Vec<bool> {
        let mut used = vec![false; self.num_inputs()];
        for result in self.results() {
            result.walk(&mut |expr| {
                if let Some(used) = expr.as_var().and_then(|var| used.get_mut(self.input_position(var))) {
                    *used = true;
                }
            });
        }
        used
    }

    /// Replaces dimensions and symbols by position, giving a map with new numbers of both.
    pub fn substitute(&self, dims: &[AffineExpr], symbols: &[AffineExpr], num_dims: u32, num_symbols: u32) -> Self {
        Self::new(num_dims, num_symbols, self.results.iter().map(|result| result.substitute(dims, symbols)))
    }

    /// The map that applies `inner` and then this one. Its symbols are this map's followed by those of `inner`.
    ///
    /// `None` unless `inner` has a result for each dimension of this map.
    pub fn compose(&self, inner: &Self) -> Option<Self> {
        let dims: Vec<_> = inner.results.iter().map(|result| result.shift(0, self.num_symbols)).collect();
        let num_symbols = self.num_symbols.checked_add(inner.num_symbols)?;
        (dims.len() == self.num_dims as usize).then(|| self.substitute(&dims, &[], inner.num_dims, num_symbols))
    }

    /// The value of every result, given the inputs that are known; `None` if a result has none.
    pub fn fold(&self, inputs: &[Option<i64>]) -> Option<Vec<i64>> {
        self.results.iter().map(|result| self.evaluate(result, inputs)).collect()
    }

    /// This map with a constant for each result that the known inputs determine.
    pub fn partial_fold(&self, inputs: &[Option<i64>]) -> Self {
        let fold = |result: &AffineExpr| self.evaluate(result, inputs).map_or_else(|| result.clone(), Into::into);
        self.with_results(self.results.iter().map(fold))
    }

    fn evaluate(&self, result: &AffineExpr, inputs: &[Option<i64>]) -> Option<i64> {
        result.evaluate(&|var| *inputs.get(self.input_position(var))?)
    }
}
