//! Builds the function that tests an op against all patterns. Patterns that start with the same steps share them.

use tessir_engine::arena::{Fragment, OpState};
use tessir_engine::builtin::ModuleOp;
use tessir_engine::interned::AttrKind;
use tessir_engine::*;
use tessir_transform_dialects::pdl::{self, PatternOp};
use tessir_transform_dialects::pdl_interp::*;

use super::rewriter::build_rewriter;
use super::steps::{Place, Places, Side, Step, Way, plan};

/// A pattern whose rewriter has been built.
struct Candidate {
    steps: Vec<Step>,
    rewriter: Attr,
    inputs: Vec<Place>,
    matched: Vec<Place>,
    benefit: usize,
    root: Option<Ident>,
    generated: Vec<Attr>,
    location: Location,
}

/// The function `@matcher` and the module `@rewriters` for `patterns`, each with the body that it is in.
pub(super) fn compile(cx: &Context, patterns: &[(&Body, PatternOp)]) -> Result<Fragment> {
    let mut fragment = Fragment::new(cx);
    let location = patterns.first().map_or(Location::UNKNOWN, |(ir, pattern)| pattern.location(ir));
    let b = &mut fragment.builder(location);
    let inputs = [pdl::operation(cx)];
    let matcher = b.try_build(&OpState::new(FuncOp::DEF)).map(FuncOp::wrap)?;
    matcher.set_sym_name(b, Ident::new(cx, MATCHER));
    matcher.set_function_type(b, FunctionType { inputs: &inputs, results: &[] });
    let module = ModuleOp::build(b);
    b.set_prop(*module, ModuleOp::SYM_NAME, Some(Attr::string(cx, REWRITERS)));
    let table = b.add_entry_block(*module, 0);

    let mut places = Places::default();
    let mut names = HashSet::default();
    let mut candidates = Vec::new();
    for &(outer, pattern) in patterns {
        let ir = pattern.body(outer);
        let plan = plan(outer, pattern, &mut places)?;
        let stem = pattern.sym_name(outer).map_or("pdl_generated_rewriter".into(), |name| name.text(cx));
        let numbered = (names.len().saturating_sub(1)..).map(|number| Ident::new(cx, format!("{stem}_{number}")));
        let name = std::iter::once(Ident::new(cx, &*stem)).chain(numbered).find(|&name| names.insert(name));
        let name = name.expect("there are more names");
        let rewrite = pattern.rewrite(outer);
        let inside = &mut b.inside(*module, table);
        inside.location = rewrite.location(ir);
        let used = build_rewriter(inside, name, ir, rewrite, &plan)?;
        let built = rewrite.body_region(ir).ops(ir).filter_map(|op| op.cast::<pdl::OperationOp>(ir)?.op_name(ir));
        candidates.push(Candidate {
            rewriter: Attr::new(cx, AttrKind::SymbolRef(Ident::new(cx, REWRITERS), &[name])),
            inputs: used.iter().map(|value| plan.bound[value]).collect(),
            matched: plan.ops.iter().map(|op| plan.bound[&op.result(ir)]).collect(),
            benefit: pattern.benefit(outer),
            root: plan.ops.first().and_then(|root| root.op_name(ir)),
            generated: built.map(Attr::from).collect(),
            location: pattern.location(outer),
            steps: plan.steps,
        });
    }

    let region = matcher.body_region(b);
    let body = matcher.body_mut(b);
    let entry = body.append_block(region, &inputs);
    let end = body.append_block(region, &[]);
    let root = (places.at(Way::Root), entry.arg(body, 0));
    let mut b = Builder::new(cx, body, Position::End(end), location);
    FinalizeOp::build(&mut b);
    let mut emitter = Emitter { b, places, known: [root].into_iter().collect(), learned: Vec::new() };
    emitter.branch(&candidates.iter().collect::<Vec<_>>(), 0, entry, end);
    Ok(fragment)
}

/// The candidates that go on with each step.
type Arms<'a> = Vec<(&'a Step, Vec<&'a Candidate>)>;

struct Emitter<'a> {
    b: Builder<'a>,
    places: Places,
    /// The values that the blocks before this one have found.
    known: HashMap<Place, Value>,
    /// The keys of `known` in the order in which they were added.
    learned: Vec<Place>,
}

impl Emitter<'_> {
    fn block_beside(&mut self, block: Block) -> Block {
        let region = block.region(&self.b).expect("the block is placed");
        self.b.append_block(region, &[])
    }

    /// Fills `block`, where `candidates` have passed `depth` steps. After all of them, control goes to `exit`.
    fn branch(&mut self, candidates: &[&Candidate], depth: usize, mut block: Block, exit: Block) {
        // Steps that differ only in the name that they ask for go in one switch.
        let mut groups: Vec<Arms<'_>> = Vec::new();
        let mut positions: HashMap<&Step, (usize, usize)> = HashMap::default();
        let mut switches: HashMap<Place, usize> = HashMap::default();
        let mut finished = Vec::new();
        for &candidate in candidates {
            let Some(step) = candidate.steps.get(depth) else {
                finished.push(candidate);
                continue;
            };
            let (group, arm) = *positions.entry(step).or_insert_with(|| {
                let group = if let Step::HasName(op, _) = step {
                    *switches.entry(*op).or_insert(groups.len())
                } else {
                    groups.len()
                };
                groups.resize_with(groups.len().max(group + 1), Vec::new);
                groups[group].push((step, Vec::new()));
                (group, groups[group].len() - 1)
            });
            groups[group][arm].1.push(candidate);
        }
        let count = groups.len() + finished.len();
        if count == 0 {
            BranchOp::build(&mut self.b.at(Position::End(block)), exit);
        }
        for position in 0..count {
            let next = if position + 1 == count { exit } else { self.block_beside(block) };
            let mark = self.learned.len();
            self.b.position = Position::End(block);
            match groups.get(position) {
                Some(arms) => recurse(|| self.test(arms, depth, block, next)),
                None => self.record(finished[position - groups.len()], next),
            }
            self.learned.drain(mark..).for_each(|place| _ = self.known.remove(&place));
            block = next;
        }
    }

    fn learn(&mut self, place: Place, value: Value) {
        self.known.insert(place, value);
        self.learned.push(place);
    }

    fn test(&mut self, arms: &Arms<'_>, depth: usize, block: Block, no: Block) {
        let (step, candidates) = &arms[0];
        self.b.location = candidates[0].location;
        if let Step::Search(user) = step {
            return self.search(*user, candidates, depth, no);
        }
        let blocks: Vec<Block> = arms.iter().map(|_| self.block_beside(block)).collect();
        match step {
            Step::HasName(op, _) if arms.len() > 1 => {
                let name =
                    |arm: &(&Step, _)| if let Step::HasName(_, name) = arm.0 { Some(Attr::from(*name)) } else { None };
                let names: Vec<Attr> = arms.iter().filter_map(name).collect();
                let op = self.value(*op);
                SwitchOperationNameOp::build(&mut self.b, op, &names, no, &blocks);
            }
            _ => self.check(step, blocks[0], no),
        }
        arms.iter().zip(blocks).for_each(|(arm, yes)| self.branch(&arm.1, depth + 1, yes, no));
    }

    fn search(&mut self, user: Place, candidates: &[&Candidate], depth: usize, after: Block) {
        let Way::User(used, _) = *self.places.way(user) else { unreachable!("a search is for a user") };
        let used = self.value(used);
        let b = &mut self.b;
        let users = GetUsersOp::emit(b, used);
        let region = ForEachOp::build(b, users, after).body_region(b);
        let element = pdl::operation(b);
        let entry = b.append_block(region, &[element]);
        let end = b.append_block(region, &[]);
        ContinueOp::build(&mut b.at(Position::End(end)));
        self.learn(user, entry.arg(&self.b, 0));
        self.branch(candidates, depth + 1, entry, end);
    }

    fn check(&mut self, step: &Step, yes: Block, no: Block) {
        let cx = self.b.cx();
        match *step {
            Step::Exists(place) => {
                let value = self.value(place);
                IsNotNullOp::build(&mut self.b, value, yes, no);
            }
            Step::HasName(op, name) => {
                let op = self.value(op);
                CheckOperationNameOp::build(&mut self.b, op, name, yes, no);
            }
            Step::HasCount { op, side, count, may_exceed } => {
                let op = self.value(op);
                let check = match side {
                    Side::Operands => *CheckOperandCountOp::build(&mut self.b, op, count, yes, no),
                    Side::Results => *CheckResultCountOp::build(&mut self.b, op, count, yes, no),
                };
                self.b.set_prop(check, CheckOperandCountOp::COMPARE_AT_LEAST, may_exceed.then_some(Attr::UNIT));
            }
            Step::Equal(first, second) => {
                let [first, second] = [first, second].map(|place| self.value(place));
                AreEqualOp::build(&mut self.b, first, second, yes, no);
            }
            Step::Is(place, constant) => {
                let value = self.value(place);
                let b = &mut self.b;
                match (value.ty(b) == pdl::attribute(cx), constant.as_type()) {
                    (true, _) => _ = CheckAttributeOp::build(b, value, constant, yes, no),
                    (false, Some(ty)) => _ = CheckTypeOp::build(b, value, ty, yes, no),
                    (false, None) => {
                        _ = CheckTypesOp::build(b, value, constant.as_array(cx).unwrap_or_default(), yes, no)
                    }
                }
            }
            Step::Holds(ref native) => {
                let arguments = self.values(&native.arguments);
                let call = ApplyConstraintOp::build(&mut self.b, &native.outputs, &arguments, native.name, yes, no);
                call.set_is_negated(&mut self.b, native.is_negated);
                for (position, output) in call.outputs(&self.b).to_list().into_iter().enumerate() {
                    let place = self.places.at(Way::Output(native.clone(), position));
                    self.learn(place, output);
                }
            }
            Step::Search(_) => unreachable!("a search is no test"),
        }
    }

    fn record(&mut self, candidate: &Candidate, next: Block) {
        self.b.location = candidate.location;
        let inputs = self.values(&candidate.inputs);
        let matched = self.values(&candidate.matched);
        let b = &mut self.b;
        let record = *RecordMatchOp::build(b, &inputs, &matched, candidate.rewriter, candidate.benefit, next);
        let generated = (!candidate.generated.is_empty()).then(|| Attr::array(b, &candidate.generated));
        b.set_prop(record, RecordMatchOp::GENERATED_OPS, generated);
        b.set_prop(record, RecordMatchOp::ROOT_KIND, candidate.root.map(Attr::from));
    }

    fn values(&mut self, places: &[Place]) -> Vec<Value> {
        places.iter().map(|&place| self.value(place)).collect()
    }

    /// What is at `place`. The ops that lead there are built unless an earlier block has them.
    fn value(&mut self, place: Place) -> Value {
        if let Some(&value) = self.known.get(&place) {
            return value;
        }
        let cx = self.b.cx();
        let way = self.places.way(place).clone();
        let from = match way {
            Way::One(from, ..) | Way::Group(from, ..) | Way::Attribute(from, _) => Some(from),
            Way::DefiningOp(from) | Way::TypeOf(from) | Way::First(from) => Some(from),
            _ => None,
        };
        let from = from.map(|from| recurse(|| self.value(from)));
        let b = &mut self.b;
        let value = match (way, from) {
            (Way::One(_, Side::Operands, index), Some(op)) => GetOperandOp::emit(b, op, index),
            (Way::One(_, Side::Results, index), Some(op)) => GetResultOp::emit(b, op, index),
            (Way::Group(_, side, index, ty), Some(op)) => {
                let get = if side == Side::Operands {
                    *GetOperandsOp::build(b, ty, op)
                } else {
                    *GetResultsOp::build(b, ty, op)
                };
                b.set_prop(get, GetOperandsOp::INDEX, index.map(|index| pdl::Count::make(cx, index)));
                get.result_at(b, 0)
            }
            (Way::Attribute(_, name), Some(op)) => GetAttributeOp::emit(b, op, name),
            (Way::DefiningOp(_), Some(value)) => GetDefiningOpOp::emit(b, value),
            (Way::TypeOf(_), Some(attr)) if attr.ty(b) == pdl::attribute(cx) => GetAttributeTypeOp::emit(b, attr),
            (Way::TypeOf(_), Some(value)) => super::rewriter::type_of(b, value),
            (Way::First(_), Some(range)) => ExtractOp::emit(b, pdl::value(cx), range, 0),
            (Way::Attr(constant), _) => CreateAttributeOp::emit(b, constant),
            (Way::Types(constant), _) => super::rewriter::constant_types(b, constant),
            _ => {
                unreachable!("the root, a user and the output of a constraint are known from the step that gives them")
            }
        };
        self.learn(place, value);
        value
    }
}
