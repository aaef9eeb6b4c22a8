//! Converting the ops that only pass values on: functions, calls, returns, branches, and ops with a region flow.
//!
//! These keep their kind. Interfaces tell where their values go, and declarations which lists may change their length.

use smallvec::SmallVec;

use super::Converter;
use crate::arena::{OpState, TypeList, ValueList, Values};
use crate::def::{Arity, Common, ValueGroups, segment_sizes};
use crate::interfaces::{ConvertSignature, Launch};
use crate::rewrite::BranchEdits;
use crate::{
    Attr, Block, Branch, Call, Function, FunctionType, Op, Position, Region, RegionFlow, SetSignature, Traits, Type,
    Use,
};

/// How many values each declared group of operands or results has.
type GroupSizes = SmallVec<[usize; 4]>;

impl Converter<'_> {
    /// Whether `op` is one that [`Self::convert_structure`] knows.
    pub fn is_structural(&self, op: Op) -> bool {
        op.interface::<Function>(self).is_some()
            || op.interface::<Call>(self).is_some()
            || op.interface::<Launch>(self).is_some()
            || op.interface::<Branch>(self).is_some()
            || op.interface::<RegionFlow>(self).is_some()
            || self.followers.contains(op)
            || self.is_function_constant(op)
    }

    /// Whether a type that [changes](Self::changes) is among those of the operands, results, signature or block
    /// arguments of `op`.
    pub fn has_old_type(&self, op: Op) -> bool {
        let changes = |values: Values<'_>| values.types().any(|ty| self.changes(ty));
        if changes(op.operands(self)) || changes(op.results(self)) {
            return true;
        }
        if let Some(function) = op.interface::<Function>(self) {
            let signature = (function.signature)(self, op);
            return signature.inputs.iter().chain(signature.results).any(|&ty| self.changes(ty));
        }
        let body = op.body(self);
        op.regions(self).flat_map(|region| region.blocks(body)).any(|block| changes(block.args(body)))
    }

    /// Converts the types of an op that only passes values on, each value to any number of parts. Like a rule, it
    /// returns `None`, having changed nothing, if it cannot.
    ///
    /// | `op` | What is converted |
    /// |---|---|
    /// | a [`Function`] | the signature and its attributes; [`Self::convert_function_body`] does an isolated body |
    /// | a [`Call`] | operands, results, and their attributes |
    /// | a [`Launch`] | its arguments |
    /// | a [`Branch`] | what it passes, and the arguments of its successors |
    /// | an op with a [`RegionFlow`] | operands, results, and the arguments of its blocks |
    /// | a terminator that leaves one of these functions or ops | operands |
    /// | a constant that is a function | its type |
    ///
    /// The attributes of an argument or result are dropped unless it stays one value.
    pub fn convert_structure(&mut self, op: Op) -> Option<()> {
        if let Some(function) = op.interface::<Function>(self) {
            let signature = (function.signature)(self, op);
            let inputs = TypeList::from_slice(signature.inputs);
            let results = TypeList::from_slice(signature.results);
            self.convert_header(op, &inputs, &results)
        } else if let Some(call) = op.interface::<Call>(self) {
            let inputs = op.operands(self).slice((call.arguments)(self, op)).type_list();
            let results = op.results(self).type_list();
            let op = self.convert_values(op)?;
            self.expand_dicts(op, Common::ArgAttrs, &inputs);
            self.expand_dicts(op, Common::ResultAttrs, &results);
            Some(())
        } else if let Some(launch) = op.interface::<Launch>(self) {
            self.require_passed(op, std::iter::once((launch.arguments)(self, op)))?;
            self.convert_values(op).map(drop)
        } else if let Some(branch) = op.interface::<Branch>(self) {
            let ranges = (0..op.successors(self).len()).map(|index| (branch.operands)(self, op, index)).collect();
            self.convert_branch(op, ranges)
        } else if let Some(&flow) = op.interface::<RegionFlow>(self) {
            self.convert_flow(op, flow)
        } else if self.is_structural(op) {
            self.convert_values(op).map(drop)
        } else {
            self.refuse("it is no function, call, return or branch, and has no region flow")
        }
    }

    /// Converts the arguments of all blocks of the body, which is that of a [`Function`], and makes its returns
    /// [structural](Self::is_structural). The header is an op of the body around it, and is converted there.
    pub fn convert_function_body(&mut self) {
        let first = self.roots().next();
        if let Some(region) = first {
            self.open_region(region, Traits::RETURN_LIKE);
        }
    }

    /// Replaces the operands and results of `op` by their parts, and returns the op. That is a new one of the same
    /// kind if a result is not exactly one part. It declines if a value that is not variadic would become several.
    pub fn convert_values(&mut self, op: Op) -> Option<Op> {
        let def = op.def(self);
        let operands = (0..def.operands.defs.len()).map(|group| op.operand_group(self, group).type_list()).collect();
        let results = (0..def.results.defs.len()).map(|group| op.result_group(self, group).type_list()).collect();
        let operand_sizes = self.group_sizes(&def.operands, operands, "operand")?;
        let result_sizes = self.group_sizes(&def.results, results, "result")?;
        let old_types = op.results(self).type_list();
        let new_types = self.flat_types(&old_types)?;
        let is_rebuilt = old_types.iter().any(|&ty| self.split_types(ty).is_some());
        self.require(!is_rebuilt || !def.has(Traits::ISOLATED), "an isolated op cannot change its number of results")?;

        let operands = op.operands(self).to_list();
        let operands = self.flatten(&operands);
        self.b.set_operands(op, &operands);
        for (groups, sizes) in [(&def.operands, operand_sizes), (&def.results, result_sizes)] {
            if let Some(slot) = groups.segment_slot() {
                let sizes = segment_sizes(self, &sizes);
                self.b.set_prop(op, slot, sizes);
            }
        }
        if is_rebuilt {
            return Some(self.rebuild(op, &operands, &new_types));
        }
        for index in 0..old_types.len() {
            self.retype(op.result_at(self, index));
        }
        self.keep(op);
        Some(op)
    }

    fn is_function_constant(&self, op: Op) -> bool {
        op.has(self, Traits::CONSTANT) && op.results(self).types().any(|ty| ty.as_function(self).is_some())
    }

    /// The types of the parts of all of `types`.
    fn flat_types(&mut self, types: &[Type]) -> Option<TypeList> {
        let mut flat = TypeList::new();
        for &ty in types {
            let Some(parts) = self.part_types(ty) else {
                return self.refuse(format!("no type stands for '{}'", ty.display(self.cx())));
            };
            flat.extend(parts);
        }
        Some(flat)
    }

    /// The sizes that `groups` have once their values, of the given `types`, are converted.
    fn group_sizes(&mut self, groups: &ValueGroups, types: Vec<TypeList>, noun: &str) -> Option<GroupSizes> {
        let mut sizes = GroupSizes::new();
        let mut shared_size = None;
        for (group, types) in groups.defs.iter().zip(types) {
            let size = self.flat_types(&types)?.len();
            let fits = match group.arity {
                Arity::Single => size == 1,
                Arity::Optional => size <= 1,
                Arity::Variadic => true,
            };
            // Without segment sizes, all groups whose size varies have the same.
            let is_shared = group.arity != Arity::Single && groups.segment_slot().is_none();
            if !fits || is_shared && *shared_size.get_or_insert(size) != size {
                return self.refuse(format!("its {noun} '{}' cannot become {size} values", group.name));
            }
            sizes.push(size);
        }
        Some(sizes)
    }

    /// Replaces `op` by a copy whose results, of the given `types`, are the parts of its own.
    fn rebuild(&mut self, op: Op, operands: &ValueList, types: &[Type]) -> Op {
        let props = op.props(self).to_vec();
        let successors: Vec<Block> = op.successors(self).collect();
        let regions: Vec<Region> = op.regions(self).collect();
        let state = OpState::new(op.def(self)).operands(operands).results(types).props(&props);
        let state = state.attrs(op.attr_dict(self)).successors(&successors).regions(regions.len());
        self.b.position = Position::Before(op);
        self.b.location = op.location(self);
        let new = self.b.build(&state);
        for (index, region) in regions.into_iter().enumerate() {
            let to = new.region(self, index);
            self.b.move_blocks(region, to);
        }
        let parts = new.results(self).to_list();
        let mut start = 0;
        for old in op.results(self).to_list() {
            let count = self.split_types(old.ty(self)).map_or(1, |types| types.len());
            self.replace_value_by_parts(old, &parts[start..start + count]);
            start += count;
        }
        self.b.erase(op);
        self.b.position = Position::Before(new);
        new
    }

    fn convert_header(&mut self, op: Op, inputs: &[Type], results: &[Type]) -> Option<()> {
        let new_inputs = self.flat_types(inputs)?;
        let new_results = self.flat_types(results)?;
        let old = Attr::from(Type::function(self.cx(), inputs, results));
        let signature = FunctionType { inputs: &new_inputs, results: &new_results };
        if let Some(&ConvertSignature(convert)) = op.interface(self) {
            if let Err(reason) = convert(self, op, signature) {
                return self.refuse(reason);
            }
        } else if let Some(&SetSignature(set)) = op.interface(self) {
            set(self, op, signature);
        } else if let Some(slot) = op.props(self).iter().position(|&prop| prop == Some(old)) {
            let new = Type::function(self.cx(), &new_inputs, &new_results);
            self.b.set_prop(op, slot, Some(new.into()));
        } else {
            return self.refuse("no property holds its signature as a function type, and it lacks `ConvertSignature`");
        }
        self.expand_dicts(op, Common::ArgAttrs, inputs);
        self.expand_dicts(op, Common::ResultAttrs, results);
        let local = op.local_regions(self).next();
        if let Some(region) = local {
            self.open_region(region, Traits::RETURN_LIKE);
        }
        self.keep(op);
        Some(())
    }

    /// Gives the list `which` of `op`, with a dictionary for each of the old `types`, one for each part.
    fn expand_dicts(&mut self, op: Op, which: Common, types: &[Type]) {
        let cx = self.cx();
        let Some(old) = op.common_attr(self, which).and_then(|list| list.as_array(cx)) else { return };
        let empty = Attr::dict(cx, &[]);
        let mut dicts = Vec::new();
        for (&dict, &ty) in old.iter().zip(types) {
            match self.split_types(ty) {
                Some(parts) => dicts.extend(parts.iter().map(|_| empty)),
                None => dicts.push(dict),
            }
        }
        let list = dicts.iter().any(|&dict| dict != empty).then(|| Attr::array(cx, &dicts));
        self.b.set_attr(op, which.name(), list);
    }

    /// `ranges` has the positions of the operands that go to each successor.
    fn convert_branch(&mut self, op: Op, ranges: Vec<std::ops::Range<usize>>) -> Option<()> {
        self.require_passed(op, ranges.iter().cloned())?;
        let successors: Vec<Block> = op.successors(self).collect();
        let makes_old_type = op.results(self).types().any(|ty| self.changes(ty))
            || successors.iter().zip(&ranges).any(|(&block, range)| {
                let args = block.args(self);
                let own = args.slice(..args.len().saturating_sub(range.len()));
                !self.expanded_blocks.contains(block) && own.types().any(|ty| self.changes(ty))
            });
        self.require(!makes_old_type, "it makes a value whose type changes, so it needs a rule of its own")?;
        let operands = op.operands(self).to_list();
        let mut edits = BranchEdits::default();
        for (index, range) in ranges.into_iter().enumerate() {
            let parts = self.flatten(&operands[range]);
            edits.set(&mut self.b, Use { op, index }, parts);
        }
        edits.finish(&mut self.b);
        for block in successors {
            self.expand_block(block);
        }
        self.keep(op);
        Some(())
    }

    fn convert_flow(&mut self, op: Op, flow: RegionFlow) -> Option<()> {
        let regions: Vec<Region> = op.local_regions(self).collect();
        let exits: Vec<Op> = regions.iter().flat_map(|&region| self.exits(region)).collect();
        for from in std::iter::once(op).chain(exits) {
            let edges: Vec<_> = flow.edges(self, op, from, &|_| None).collect();
            self.require_passed(from, edges.iter().map(|edge| edge.operands.clone()))?;
            let makes_old_type = edges.iter().any(|edge| {
                let mut inputs = edge.inputs(self, op).types().enumerate();
                inputs.any(|(position, ty)| edge.operand_for(position).is_none() && self.changes(ty))
            });
            self.require(!makes_old_type, "it makes a value whose type changes, so it needs a rule of its own")?;
        }
        let op = self.convert_values(op)?;
        for index in 0..regions.len() {
            self.open_region(op.region(self, index), Traits::TERMINATOR);
        }
        Some(())
    }

    /// Declines if `op` has an operand whose type changes outside the ranges that it passes on.
    fn require_passed(&mut self, op: Op, ranges: impl Iterator<Item = std::ops::Range<usize>>) -> Option<()> {
        let mut is_passed = vec![false; op.operands(self).len()];
        for range in ranges {
            is_passed[range].fill(true);
        }
        let used = op.operands(self).types().zip(is_passed).find(|&(ty, is_passed)| !is_passed && self.changes(ty));
        let Some((ty, _)) = used else { return Some(()) };
        let ty = ty.display(self.cx());
        let why = format!("'{}' does more with a '{ty}' than pass it on, so it needs a rule of its own", op.name(self));
        self.refuse(why)
    }

    /// The terminators at which control leaves `region`.
    fn exits(&self, region: Region) -> Vec<Op> {
        region.blocks(self).filter_map(|block| block.last(self)).filter(|op| op.is_region_exit(self)).collect()
    }

    /// Converts the arguments of the blocks of `region`. Its exits that have `traits` follow at their own turn.
    fn open_region(&mut self, region: Region, traits: Traits) {
        for exit in self.exits(region) {
            if exit.has(self, traits) {
                self.followers.insert(exit, ());
            }
        }
        for block in region.blocks(self).collect::<Vec<_>>() {
            self.expand_block(block);
        }
    }
}
