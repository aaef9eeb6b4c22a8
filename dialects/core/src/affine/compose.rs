//! Maps with values for their inputs: putting them in canonical form, and substituting the maps that made the values.

use smallvec::SmallVec;
use tessir_engine::arena::{OpState, ValueList};
use tessir_engine::math::AffineBinaryOp::{Add, Mul};
use tessir_engine::math::{AffineExpr, AffineExprKind, AffineMap, AffineVar};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;

use super::validity::{Role, Roles};
use super::{ApplyOp, DelinearizeIndexOp, MaxOp, MinOp};

/// A map with a value for each of its dimensions and symbols.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ValueMap {
    /// The map.
    pub map: AffineMap,
    /// The dimensions, and then the symbols.
    pub operands: ValueList,
}

/// Substitution stops before the expressions have this many nodes, as it can double their number at each step.
const MAX_SIZE: u64 = 256;

/// A longer chain of `affine.apply` is left for the rewrites of its earlier links to shorten. It may be a cycle.
const MAX_SUBSTITUTIONS: usize = 256;

/// Builds the one result of `map`, unless it is a constant or an existing value. Operands that come from
/// `affine.apply` are replaced by their own expressions.
///
/// # Panics
/// Unless the map has one result, and an operand for each input.
pub fn composed_folded_apply(b: &mut Builder<'_>, map: &AffineMap, operands: &[FoldResult]) -> FoldResult {
    assert_eq!(map.num_results(), 1, "`composed_folded_apply` needs a map with one result");
    let ValueMap { map, operands } = ValueMap::of_mixed(b, map, operands).composed(b, roles_at(b));
    match (map.as_constant(), map.results()[0].as_var()) {
        (Some(constant), _) => Attr::int(b, Type::INDEX, constant).into(),
        (_, Some(var)) => operands[map.input_position(var)].into(),
        _ => ApplyOp::emit(b, &operands, &map).into(),
    }
}

/// As [`composed_folded_apply`], for the least result of a map that has at least one.
pub fn composed_folded_min(b: &mut Builder<'_>, map: &AffineMap, operands: &[FoldResult]) -> FoldResult {
    composed_folded_extremum(b, MinOp::DEF, map, operands)
}

/// As [`composed_folded_apply`], for the greatest result of a map that has at least one.
pub fn composed_folded_max(b: &mut Builder<'_>, map: &AffineMap, operands: &[FoldResult]) -> FoldResult {
    composed_folded_extremum(b, MaxOp::DEF, map, operands)
}

fn composed_folded_extremum(
    b: &mut Builder<'_>,
    def: &'static OpDef,
    map: &AffineMap,
    operands: &[FoldResult],
) -> FoldResult {
    let whole = ValueMap::of_mixed(b, map, operands);
    let roles = roles_at(b);
    let mut joined = OpenMap::default();
    for result in whole.map.results() {
        let part = ValueMap { map: whole.map.with_results([result.clone()]), operands: whole.operands.clone() };
        let results = joined.absorb(&part.composed(b, roles).canonical(b, roles));
        joined.results.extend(results);
    }
    let ValueMap { map, operands } = joined.close().canonical(b, roles);
    let props = [Some(Attr::affine_map(b, &map))];
    let op = b.build(&OpState::new(def).operands(&operands).results(&[Type::INDEX]).props(&props));
    let Some(Folded::Results(results)) = Folder::new(b.cx(), b).fold(op) else { return op.result_at(b, 0).into() };
    b.erase(op);
    results[0]
}

fn roles_at(b: &Builder<'_>) -> Roles {
    Roles::in_block(b, Some(b.position.block(b)))
}

type Exprs = SmallVec<[AffineExpr; 4]>;

/// A map whose inputs are being replaced. Those that are gone are `None`.
#[derive(Default)]
pub(super) struct OpenMap {
    dims: SmallVec<[Option<Value>; 4]>,
    symbols: SmallVec<[Option<Value>; 4]>,
    pub results: Exprs,
}

impl OpenMap {
    /// Adds the inputs of `other`, and returns its results in terms of them.
    pub fn absorb(&mut self, other: &ValueMap) -> Exprs {
        let (dims, symbols) = other.operands.split_at(other.map.num_dims() as usize);
        let results = other
            .map
            .results()
            .iter()
            .map(|result| result.shift(self.dims.len() as u32, self.symbols.len() as u32))
            .collect();
        self.dims.extend(dims.iter().copied().map(Some));
        self.symbols.extend(symbols.iter().copied().map(Some));
        results
    }

    /// Numbers the inputs that are left.
    pub fn close(self) -> ValueMap {
        let renumber = |inputs: &[Option<Value>], make: fn(u32) -> AffineExpr| -> (Exprs, u32) {
            let mut count = 0;
            let exprs = inputs.iter().map(|input| input.map_or(0.into(), |_| (make(count), count += 1).0)).collect();
            (exprs, count)
        };
        let (dims, dim_count) = renumber(&self.dims, AffineExpr::dim);
        let (symbols, symbol_count) = renumber(&self.symbols, AffineExpr::symbol);
        let map = AffineMap::new(
            dim_count,
            symbol_count,
            self.results.iter().map(|result| result.substitute(&dims, &symbols)),
        );
        ValueMap { map, operands: self.dims.into_iter().chain(self.symbols).flatten().collect() }
    }

    fn inputs(&self) -> impl Iterator<Item = (AffineVar, Value)> {
        let dims =
            self.dims.iter().zip(0..).filter_map(|(value, position)| Some((AffineVar::Dim(position), (*value)?)));
        dims.chain(
            self.symbols.iter().zip(0..).filter_map(|(value, position)| Some((AffineVar::Symbol(position), (*value)?))),
        )
    }

    /// Replaces one input by how it was computed, and says whether there was one to replace.
    fn substitute_next(&mut self, ir: &Body, roles: Roles) -> bool {
        let produced = self.inputs().filter_map(|(var, value)| Some((var, value, value.defining_op(ir)?)));
        let produced = produced.filter(|input| input.2.is::<ApplyOp>(ir) || input.2.is::<DelinearizeIndexOp>(ir));
        produced.collect::<SmallVec<[_; 4]>>().into_iter().any(|(var, value, op)| match op.cast::<ApplyOp>(ir) {
            Some(apply) => self.substitute_apply(ir, roles, var, apply),
            None => {
                op.results(ir).next_back() == Some(value)
                    && self.rejoin_digits(ir, DelinearizeIndexOp::wrap(op)).is_some()
            }
        })
    }

    fn substitute_apply(&mut self, ir: &Body, roles: Roles, var: AffineVar, apply: ApplyOp) -> bool {
        let mut size = 0;
        let growth = u64::from(apply.map(ir).results()[0].size());
        for result in &self.results {
            result.walk(&mut |expr| size += if expr.as_var() == Some(var) { growth } else { 1 });
        }
        if growth > 1 && size > MAX_SIZE {
            return false;
        }
        let inner = ValueMap::new(apply.map(ir), apply.inputs(ir)).canonical(ir, roles);
        let brings_dims = matches!(var, AffineVar::Symbol(_)) && inner.map.num_dims() > 0;
        if brings_dims && self.results.iter().any(|result| needs_symbol(result, var)) {
            return false;
        }
        let inner = self.absorb(&inner);
        match var {
            AffineVar::Dim(position) => self.dims[position as usize] = None,
            AffineVar::Symbol(position) => self.symbols[position as usize] = None,
        }
        for result in &mut self.results {
            *result = result.replace(&mut |expr| (expr.as_var() == Some(var)).then(|| inner[0].clone()));
        }
        true
    }

    /// Replaces each sum of all digits of `op`, at their place values, by the index that was split.
    fn rejoin_digits(&mut self, ir: &Body, op: DelinearizeIndexOp) -> Option<()> {
        op.dynamic_basis(ir).is_empty().then_some(())?;
        let mut terms = Exprs::new();
        let mut stride = Some(1_i64);
        let mut all_dims = true;
        let mut sizes = op.static_basis(ir).iter().rev();
        for digit in op.results(ir).rev() {
            let (var, _) = self.inputs().filter(|input| input.1 == digit).last()?;
            terms.push(AffineExpr::from(var) * stride?);
            stride = stride.zip(sizes.next()).and_then(|(stride, &size)| stride.checked_mul(size));
            all_dims &= matches!(var, AffineVar::Dim(_));
        }
        let whole = if all_dims {
            AffineExpr::dim(self.dims.len() as u32)
        } else {
            AffineExpr::symbol(self.symbols.len() as u32)
        };
        let results: Exprs = self.results.iter().map(|result| replace_terms(result, &terms, &whole)).collect();
        (results != self.results).then_some(())?;
        self.results = results;
        (if all_dims { &mut self.dims } else { &mut self.symbols }).push(Some(op.linear_index(ir)));
        Some(())
    }
}

/// Whether `whole` would not be affine with a dimension in place of `symbol`.
fn needs_symbol(whole: &AffineExpr, symbol: AffineVar) -> bool {
    let varies = |operand: &AffineExpr| {
        let mut found = false;
        operand.walk(&mut |expr| {
            found |= expr.as_var().is_some_and(|var| var == symbol || matches!(var, AffineVar::Dim(_)));
        });
        found
    };
    let mut is_needed = false;
    whole.walk(&mut |expr| {
        if let AffineExprKind::Binary(op, lhs, rhs) = expr.kind() {
            is_needed |= op != Add && varies(rhs) && (op != Mul || varies(lhs));
        }
    });
    is_needed
}

/// The terms of a chain of sums, last first.
fn terms_of(sum: &AffineExpr) -> Exprs {
    let rests = std::iter::successors(Some(sum), |rest| Some(rest.as_binary(Add)?.0));
    rests.map(|rest| rest.as_binary(Add).map_or(rest, |(_, term)| term).clone()).collect()
}

/// Puts `whole` in place of `parts`, in each sum that has all of them.
fn replace_terms(expr: &AffineExpr, parts: &[AffineExpr], whole: &AffineExpr) -> AffineExpr {
    let AffineExprKind::Binary(op, lhs, rhs) = expr.kind() else { return expr.clone() };
    let replace = |operand: &AffineExpr| expr.descend(|| replace_terms(operand, parts, whole));
    if op == Add && u64::from(expr.size()) <= MAX_SIZE {
        let mut terms = terms_of(expr);
        if parts
            .iter()
            .all(|part| terms.iter().position(|term| term == part).map(|found| terms.remove(found)).is_some())
        {
            return terms.iter().rev().fold(whole.clone(), |sum, term| sum + term);
        }
    }
    let left = replace(lhs);
    let right = replace(rhs);
    if (&left, &right) == (lhs, rhs) { expr.clone() } else { AffineExpr::binary(op, left, right) }
}

/// The inputs of one kind of a new map, each value once.
#[derive(Default)]
struct Distinct {
    values: ValueList,
    /// The positions of the values that a short search does not reach.
    far: HashMap<Value, usize>,
}

impl Distinct {
    fn position(&mut self, value: Value) -> u32 {
        const NEAR: usize = 16;
        let next = self.values.len();
        let position = match self.values.iter().take(NEAR).position(|&own| own == value) {
            Some(position) => position,
            None if next < NEAR => next,
            None => *self.far.entry(value).or_insert(next),
        };
        self.values.extend((position == next).then_some(value));
        position as u32
    }
}

impl ValueMap {
    /// `map` applied to `operands`.
    pub fn new(map: &AffineMap, operands: impl IntoIterator<Item = Value>) -> Self {
        Self { map: map.clone(), operands: operands.into_iter().collect() }
    }

    /// As [`Self::new`], with the operands that are attributes written into the map.
    fn of_mixed(ir: &Body, map: &AffineMap, operands: &[FoldResult]) -> Self {
        assert_eq!(map.num_inputs(), operands.len(), "a map needs an operand for each input");
        let (dims, symbols) = operands.split_at(map.num_dims() as usize);
        let value = |operand: &FoldResult| if let FoldResult::Value(value) = *operand { Some(value) } else { None };
        let constant = |expr: &AffineExpr| match operands[map.input_position(expr.as_var()?)] {
            FoldResult::Attr(attr) => Some(attr.as_i64(ir).expect("an input of a map is an index").into()),
            FoldResult::Value(_) => None,
        };
        let results = map.results().iter().map(|result| result.replace(&mut |expr| constant(expr))).collect();
        OpenMap { dims: dims.iter().map(value).collect(), symbols: symbols.iter().map(value).collect(), results }
            .close()
    }

    /// The same function in its simplest form for an op in `block`, with the expressions of `affine.apply` ops in
    /// place of their results.
    pub fn simplified(&self, ir: &Body, block: Block) -> Self {
        let roles = Roles::in_block(ir, Some(block));
        self.composed(ir, roles).canonical(ir, roles)
    }

    /// The results of this map and then those of `other`, over the inputs of both.
    pub fn concat(&self, other: &Self) -> Self {
        let mut open = OpenMap::default();
        open.results = [self, other].into_iter().flat_map(|part| open.absorb(part)).collect();
        open.close()
    }

    /// Other results over the same inputs.
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { map: self.map.with_results(results), operands: self.operands.clone() }
    }

    /// Whether this is the commonest case in which composing changes nothing: sums in their simplest form, of different
    /// values that each have their place among the dimensions and symbols.
    pub(super) fn is_simplest(&self, ir: &Body, roles: Roles) -> bool {
        const LONGEST: usize = 8;
        let Self { map, operands } = self;
        if operands.len() > LONGEST || !map.results().iter().all(AffineExpr::is_ordered_sum) {
            return false;
        }
        let mut used = 0u32;
        for result in map.results() {
            result.walk(&mut |expr| used |= expr.as_var().map_or(0, |var| 1 << map.input_position(var)));
        }
        let is_computed =
            |op: Op| op.has(ir, Traits::CONSTANT) || op.is::<ApplyOp>(ir) || op.is::<DelinearizeIndexOp>(ir);
        let is_plain = |(index, value): (usize, &Value)| {
            let misplaced = if index < map.num_dims() as usize { Role::Symbol } else { Role::Dim };
            !value.defining_op(ir).is_some_and(is_computed)
                && roles.estimate(ir, *value) != misplaced
                && !operands[..index].contains(value)
        };
        used.count_ones() as usize == operands.len() && operands.iter().enumerate().all(is_plain)
    }

    /// The same function, with the expressions of `affine.apply` ops in place of their results, and simplified.
    pub(super) fn composed(&self, ir: &Body, roles: Roles) -> Self {
        if self.is_simplest(ir, roles) {
            return self.clone();
        }
        let mut open = OpenMap::default();
        open.results = open.absorb(self);
        let steps = (0..MAX_SUBSTITUTIONS).take_while(|_| open.substitute_next(ir, roles)).count();
        let Self { map, operands } = match steps {
            0 | MAX_SUBSTITUTIONS => self.canonical(ir, roles),
            _ => open.close().canonical(ir, roles),
        };
        Self { map: map.simplify(), operands }
    }

    /// The same function, in which all that may be a symbol is one, constants are written out, and no input is unused
    /// or there twice.
    pub(super) fn canonical(&self, ir: &Body, roles: Roles) -> Self {
        if self.operands.is_empty() {
            return self.clone();
        }
        let promoted = self.moved(true, |dim| roles.estimate(ir, dim) == Role::Symbol);
        let promoted = promoted.as_ref().unwrap_or(self);
        let demoted = promoted.moved(false, |symbol| roles.estimate(ir, symbol) == Role::Dim);
        let Self { map, operands } = demoted.as_ref().unwrap_or(promoted);
        let mut dims = Distinct::default();
        let mut symbols = Distinct::default();
        let dim_count = map.num_dims() as usize;
        let rename = |(index, (&value, is_used)): (usize, (&Value, bool))| match value.constant_i64(ir) {
            _ if !is_used => 0.into(),
            _ if index < dim_count => AffineExpr::dim(dims.position(value)),
            Some(constant) => constant.into(),
            None => AffineExpr::symbol(symbols.position(value)),
        };
        let inputs: Exprs = operands.iter().zip(map.used_inputs()).enumerate().map(rename).collect();
        let map = map.substitute(
            &inputs[..dim_count],
            &inputs[dim_count..],
            dims.values.len() as u32,
            symbols.values.len() as u32,
        );
        Self { map, operands: dims.values.into_iter().chain(symbols.values).collect() }
    }

    /// Makes the dimensions that `select` picks the last symbols or, without `to_symbols`, such symbols the last
    /// dimensions. `None` if it picks none.
    fn moved(&self, to_symbols: bool, select: impl Fn(Value) -> bool) -> Option<Self> {
        let was_symbol = |index: usize| index >= self.map.num_dims() as usize;
        let moves =
            self.operands.iter().enumerate().map(|(index, &value)| was_symbol(index) != to_symbols && select(value));
        let moves: SmallVec<[bool; 8]> = moves.collect();
        moves.contains(&true).then_some(())?;
        let mut order: SmallVec<[usize; 8]> = (0..moves.len()).collect();
        order.sort_by_key(|&index| (was_symbol(index) != moves[index], moves[index]));
        let dims = (0..moves.len()).filter(|&index| was_symbol(index) == moves[index]).count() as u32;
        let mut inputs = Exprs::from_elem(0.into(), moves.len());
        for (&index, position) in order.iter().zip(0..) {
            inputs[index] =
                if position < dims { AffineExpr::dim(position) } else { AffineExpr::symbol(position - dims) };
        }
        let (old_dims, old_symbols) = inputs.split_at(self.map.num_dims() as usize);
        let map = self.map.substitute(old_dims, old_symbols, dims, moves.len() as u32 - dims);
        Some(Self { map, operands: order.into_iter().map(|index| self.operands[index]).collect() })
    }
}
