//! Turns a pattern into a list of steps. Each tests something at a *place*, which is a way there from the root.

use tessir_engine::arena::Values;
use tessir_engine::{Attr, Body, HashMap, Ident, Op, Result, Type, Value};
use tessir_transform_dialects::pdl::{self, *};

/// The number of a [`Way`]. Equal ways have one number in all patterns.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Operands,
    Results,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Way {
    Root,
    One(Place, Side, usize),
    /// A declared group or else all, and the type of the handle to that.
    Group(Place, Side, Option<usize>, Type),
    DefiningOp(Place),
    Attribute(Place, Ident),
    TypeOf(Place),
    First(Place),
    /// Each user of a value in turn. The number tells several searches of one pattern apart.
    User(Place, usize),
    Attr(Attr),
    /// A type, or an array of them.
    Types(Attr),
    Output(Native, usize),
}

/// A call of a constraint of the host.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Native {
    pub(super) name: Ident,
    pub(super) arguments: Vec<Place>,
    pub(super) outputs: Vec<Type>,
    pub(super) is_negated: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Exists(Place),
    HasName(Place, Ident),
    HasCount {
        op: Place,
        side: Side,
        count: usize,
        may_exceed: bool,
    },
    Equal(Place, Place),
    /// The attribute, the type or the array of types there is this.
    Is(Place, Attr),
    Holds(Native),
    /// The later steps are tried for each op of a [`Way::User`].
    Search(Place),
}

#[derive(Default)]
pub(super) struct Places {
    ways: Vec<Way>,
    numbers: HashMap<Way, Place>,
}

impl Places {
    pub(super) fn at(&mut self, way: Way) -> Place {
        *self.numbers.entry(way).or_insert_with_key(|way| {
            self.ways.push(way.clone());
            Place(self.ways.len() - 1)
        })
    }

    pub(super) fn way(&self, place: Place) -> &Way {
        &self.ways[place.0]
    }
}

/// How one pattern is matched.
pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    /// Where each value of the pattern is found.
    pub(super) bound: HashMap<Value, Place>,
    /// The ops that it matches, the root first.
    pub(super) ops: Vec<OperationOp>,
}

struct Planner<'a> {
    ir: &'a Body,
    places: &'a mut Places,
    plan: Plan,
}

pub(super) fn plan(outer: &Body, pattern: PatternOp, places: &mut Places) -> Result<Plan> {
    let ir = pattern.body(outer);
    let rewrite = pattern.rewrite(outer);
    let matched: Vec<Op> = ir.walk().take_while(|&op| op != *rewrite).collect();
    let ops: Vec<OperationOp> = matched.iter().filter_map(|op| op.cast(ir)).collect();
    let root = rewrite.root(ir).unwrap_or_else(|| ops[ops.len() - 1].result(ir));
    let start = places.at(Way::Root);
    let plan = Plan { steps: Vec::new(), bound: HashMap::default(), ops: Vec::new() };
    let mut planner = Planner { ir, places, plan };
    planner.visit(root, start);
    while let Some((op, shared)) = ops.iter().find_map(|&op| Some((op, planner.shared_operand(op)?))) {
        planner.search(op, shared);
    }
    for op in matched {
        planner.complete(op).ok_or_else(|| op.error(ir, "cannot be reached from the root of its pattern"))?;
    }
    Ok(planner.plan)
}

/// The op that `value` is a result of, if it is a `pdl.result` or a `pdl.results`, and the way from there.
fn as_result(ir: &Body, value: Value) -> Option<(Value, impl Fn(Place) -> Way)> {
    let op = value.defining_op(ir).filter(|op| op.is::<ResultOp>(ir) || op.is::<ResultsOp>(ir))?;
    let single = op.cast::<ResultOp>(ir).map(|op| op.index(ir));
    let group = op.cast::<ResultsOp>(ir).and_then(|op| op.index(ir));
    let ty = value.ty(ir);
    let way = move |op| single.map_or(Way::Group(op, Side::Results, group, ty), |at| Way::One(op, Side::Results, at));
    Some((op.operand(ir, 0), way))
}

impl Planner<'_> {
    fn step(&mut self, step: Step) {
        if !self.plan.steps.iter().rev().take(256).any(|earlier| *earlier == step) {
            self.plan.steps.push(step);
        }
    }

    /// The place that `way` leads to, after the step that checks that something is there.
    fn found(&mut self, way: Way) -> Place {
        let place = self.places.at(way);
        self.step(Step::Exists(place));
        place
    }

    /// Adds the steps that check that `value` is at `place`.
    fn visit(&mut self, value: Value, place: Place) {
        let ir = self.ir;
        if let Some(&earlier) = self.plan.bound.get(&value) {
            if earlier != place {
                self.step(Step::Equal(earlier, place));
            }
            return;
        }
        self.plan.bound.insert(value, place);
        let Some(op) = value.defining_op(ir) else { return };
        if let Some(op) = op.cast::<OperationOp>(ir) {
            tessir_engine::recurse(|| self.visit_op(op, place));
        } else if let Some((source, way)) = as_result(ir, value) {
            let definer = self.found(Way::DefiningOp(place));
            self.visit(source, definer);
            let result = self.found(way(definer));
            self.step(Step::Equal(result, place));
        } else if !op.is::<ApplyNativeConstraintOp>(ir) {
            if let Some(constant) = op.props(ir).first().copied().flatten() {
                self.step(Step::Is(place, constant));
            }
            if let Some(ty) = op.operands(ir).get(0) {
                let of = if op.is::<AttributeOp>(ir) {
                    self.found(Way::TypeOf(place))
                } else {
                    self.places.at(Way::TypeOf(place))
                };
                self.visit(ty, of);
            }
        }
    }

    fn visit_op(&mut self, op: OperationOp, place: Place) {
        let ir = self.ir;
        self.plan.ops.push(op);
        if let Some(name) = op.op_name(ir) {
            self.step(Step::HasName(place, name));
        }
        let sides = [(Side::Operands, op.operand_values(ir)), (Side::Results, op.type_values(ir))];
        for (side, values) in sides.clone() {
            let count = values.types().filter(|&ty| pdl::range_element(ir, ty).is_none()).count();
            let may_exceed = count < values.len();
            if count > 0 || !may_exceed {
                self.step(Step::HasCount { op: place, side, count, may_exceed });
            }
        }
        for (name, attribute) in op.attribute_value_names(ir).iter().zip(op.attribute_values(ir)) {
            let found = self.found(Way::Attribute(place, name.as_string(ir).expect("the names are strings")));
            self.visit(attribute, found);
        }
        sides.into_iter().for_each(|(side, values)| self.visit_list(place, side, values));
    }

    /// From the first range on, a position counts the groups that the op declares.
    fn visit_list(&mut self, op: Place, side: Side, values: Values<'_>) {
        let ir = self.ir;
        let is_all = values.len() == 1;
        let mut is_grouped = false;
        for (position, value) in values.enumerate() {
            let is_range = pdl::range_element(ir, value.ty(ir)).is_some();
            is_grouped |= is_range;
            let ty = if is_range { pdl::value_range(ir) } else { pdl::value(ir) };
            let place = match (is_grouped, is_all) {
                (true, true) => self.places.at(Way::Group(op, side, None, ty)),
                (true, false) => self.found(Way::Group(op, side, Some(position), ty)),
                (false, _) => self.found(Way::One(op, side, position)),
            };
            let place = if side == Side::Results { self.places.at(Way::TypeOf(place)) } else { place };
            self.visit(value, place);
        }
    }

    /// If `op` has not been reached, an operand of it that can be.
    fn shared_operand(&self, op: OperationOp) -> Option<Value> {
        let is_bound = |value: Value| self.plan.bound.contains_key(&value);
        let is_known = |&value: &Value| is_bound(value) || as_result(self.ir, value).is_some_and(|it| is_bound(it.0));
        if is_bound(op.result(self.ir)) {
            return None;
        }
        op.operand_values(self.ir).find(is_known)
    }

    fn bind_result(&mut self, value: Value) -> Option<Place> {
        if !self.plan.bound.contains_key(&value) {
            let (source, way) = as_result(self.ir, value)?;
            let place = self.found(way(*self.plan.bound.get(&source)?));
            self.plan.bound.insert(value, place);
        }
        self.plan.bound.get(&value).copied()
    }

    fn search(&mut self, op: OperationOp, shared: Value) {
        let mut used = self.bind_result(shared).expect("the operand can be reached");
        if pdl::range_element(self.ir, shared.ty(self.ir)).is_some() {
            used = self.found(Way::First(used));
        }
        let user = self.places.at(Way::User(used, self.plan.ops.len()));
        self.step(Step::Search(user));
        self.visit(op.result(self.ir), user);
    }

    /// Adds the steps for an op that no matched op has as a part. `None` if that cannot be found.
    fn complete(&mut self, op: Op) -> Option<()> {
        let ir = self.ir;
        if let Some(call) = op.cast::<ApplyNativeConstraintOp>(ir) {
            let arguments =
                call.args(ir).map(|argument| self.plan.bound.get(&argument).copied()).collect::<Option<_>>()?;
            let outputs = call.outputs(ir).types().collect();
            let native = Native { name: call.callee(ir), arguments, outputs, is_negated: call.is_negated(ir) };
            self.step(Step::Holds(native.clone()));
            for (position, output) in call.outputs(ir).enumerate() {
                let place = self.places.at(Way::Output(native.clone(), position));
                self.visit(output, place);
            }
            return Some(());
        }
        let value = op.results(ir).get(0)?;
        if self.bind_result(value).is_some() {
            return Some(());
        }
        let Some(constant) = op.props(ir).first().copied().flatten() else {
            // A type that only the rewrite uses is inferred there.
            return (op.is::<TypeOp>(ir) || op.is::<TypesOp>(ir)).then_some(());
        };
        let is_type = op.is::<TypeOp>(ir) || op.is::<TypesOp>(ir);
        (is_type || op.is::<AttributeOp>(ir)).then_some(())?;
        let place = self.places.at(if is_type { Way::Types(constant) } else { Way::Attr(constant) });
        self.plan.bound.insert(value, place);
        Some(())
    }
}
