//! The metadata that tells the optimiser about memory, branches and loops.

use std::ptr::null_mut;

use inkwell::values::AsValueRef;
use tessir_engine::interned::NamedAttr;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::*;

use super::raw::{self, Meta, Val};
use super::{Translated, Translator};

/// How one parameter of a loop's hints is written. Each has the name of its node, after `llvm.`.
#[derive(Clone, Copy)]
enum Hint {
    /// The name alone, if it is true.
    Flag(&'static str),
    /// The name with `.disable` or `.enable`.
    Switch(&'static str),
    Bool(&'static str),
    Negated(&'static str),
    Number(&'static str),
    /// The hints for a loop that the transformation makes.
    Followup(&'static str),
}

/// The hints of each kind, in the order of their parameters.
#[rustfmt::skip]
const HINTS: &[(&AttrDef, &[Hint])] = {
    use Hint::*;
    &[
        (LoopVectorize::ATTR, &[
            Negated("loop.vectorize.enable"), Bool("loop.vectorize.predicate.enable"),
            Bool("loop.vectorize.scalable.enable"),
            Number("loop.vectorize.width"), Followup("loop.vectorize.followup_vectorized"),
            Followup("loop.vectorize.followup_epilogue"),
            Followup("loop.vectorize.followup_all"),
        ]),
        (LoopInterleave::ATTR, &[Number("loop.interleave.count")]),
        (LoopUnroll::ATTR, &[
            Switch("loop.unroll"), Number("loop.unroll.count"), Bool("loop.unroll.runtime.disable"),
            Flag("loop.unroll.full"),
            Followup("loop.unroll.followup_unrolled"), Followup("loop.unroll.followup_remainder"),
            Followup("loop.unroll.followup_all"),
        ]),
        (LoopUnrollAndJam::ATTR, &[
            Switch("loop.unroll_and_jam"), Number("loop.unroll_and_jam.count"),
            Followup("loop.unroll_and_jam.followup_outer"),
            Followup("loop.unroll_and_jam.followup_inner"), Followup("loop.unroll_and_jam.followup_remainder_outer"),
            Followup("loop.unroll_and_jam.followup_remainder_inner"), Followup("loop.unroll_and_jam.followup_all"),
        ]),
        (LoopLicm::ATTR, &[Flag("licm.disable"), Flag("loop.licm_versioning.disable")]),
        (LoopDistribute::ATTR, &[
            Negated("loop.distribute.enable"), Followup("loop.distribute.followup_coincident"),
            Followup("loop.distribute.followup_sequential"),
            Followup("loop.distribute.followup_fallback"), Followup("loop.distribute.followup_all"),
        ]),
        (LoopPipeline::ATTR, &[Bool("loop.pipeline.disable"), Number("loop.pipeline.initiationinterval")]),
        (LoopPeeled::ATTR, &[Number("loop.peeled.count")]),
        (LoopUnswitch::ATTR, &[Flag("loop.unswitch.partial.disable")]),
    ]
};

/// Translates `llvm.mmra`, the only discardable attribute of the dialect that is about instructions.
pub(super) fn translate_attribute<'ctx>(
    op: Op,
    entry: NamedAttr,
    translated: Translated<'_, 'ctx>,
    t: &mut Translator<'_, 'ctx>,
) -> Result {
    let ir = t.ir;
    let (Translated::Instructions(instructions), true) = (translated, entry.name.is(ir, "llvm.mmra")) else {
        return Ok(());
    };
    let tag = |&tag: &Attr| {
        MmraTag::of(ir, tag).map(|tag| t.tuple(&[t.text_node(tag.prefix(ir)), t.text_node(tag.suffix(ir))]))
    };
    let tags: Option<Vec<Meta>> = entry.value.as_array(ir).unwrap_or(&[entry.value]).iter().map(tag).collect();
    let node = match &tags
        .ok_or_else(|| op.error(ir, "needs 'llvm.mmra' to be an #llvm.mmra_tag, or an array of them"))?[..]
    {
        [] => return Ok(()),
        &[tag] => tag,
        tags => t.tuple(tags),
    };
    instructions.iter().for_each(|instruction| t.set_metadata(instruction.as_value_ref(), "mmra", node));
    Ok(())
}

impl Translator<'_, '_> {
    pub(super) fn tuple(&self, items: &[Meta]) -> Meta {
        raw::tuple(self.cx(), items)
    }

    pub(super) fn string(&self, text: &str) -> Meta {
        raw::string(self.cx(), text.as_bytes())
    }

    pub(super) fn text_node(&self, text: Option<Ident>) -> Meta {
        raw::string(self.cx(), text.map_or(&[], |text| text.bytes(self.ir)))
    }

    /// The lowest `width` bits of `number`.
    pub(super) fn number_node(&self, width: u32, number: u64) -> Meta {
        raw::value_node(raw::small_int(raw::int_type(self.cx(), width), number & u64::MAX >> (64 - width)))
    }

    pub(super) fn set_metadata(&self, instruction: Val, kind: &str, node: Meta) {
        if raw::is_instruction(instruction) {
            raw::set_metadata(self.cx(), instruction, kind, node);
        }
    }

    /// Gives an access or a call the access groups, alias scopes and TBAA tag of `op`.
    pub(super) fn add_memory_metadata(&mut self, op: Op, access: Val) {
        let ir = self.ir;
        let lists = [
            ("access_groups", "llvm.access.group", true),
            ("alias_scopes", "alias.scope", false),
            ("noalias_scopes", "noalias", false),
        ];
        let items = |name| op.attr(ir, name).and_then(|list| list.as_array(ir)).unwrap_or_default();
        for (name, kind, is_bare_alone) in lists {
            let node = match *items(name) {
                [] => continue,
                [item] if is_bare_alone => self.node(item),
                ref items => self.node_list(items),
            };
            self.set_metadata(access, kind, node);
        }
        // LLVM has room for one tag, and none is always safe.
        if let &[tag] = items("tbaa") {
            let node = self.node(tag);
            self.set_metadata(access, "tbaa", node);
        }
    }

    pub(super) fn add_dereferenceable(&self, pointer: Val, known: Option<Dereferenceable>) {
        if let Some(known) = known {
            let kind = if known.may_be_null(self.ir) { "dereferenceable_or_null" } else { "dereferenceable" };
            self.set_metadata(pointer, kind, self.tuple(&[self.number_node(64, known.bytes(self.ir))]));
        }
    }

    #[inline]
    pub(super) fn add_weights(&self, branch: Val, weights: Option<&[i32]>) -> Val {
        if let Some(weights @ [_, ..]) = weights {
            let numbers = weights.iter().map(|&weight| self.number_node(32, weight as u64));
            self.set_metadata(
                branch,
                "prof",
                self.tuple(&[self.string("branch_weights")].into_iter().chain(numbers).collect::<Vec<_>>()),
            );
        }
        branch
    }

    #[inline]
    pub(super) fn add_loop(&mut self, op: Op, branch: Val, hints: Option<LoopAnnotation>) -> Result<Val> {
        if let Some(hints) = hints {
            let node = self.loop_node(op, hints)?;
            self.set_metadata(branch, "llvm.loop", node);
        }
        Ok(branch)
    }

    pub(super) fn node_list(&mut self, items: &[Attr]) -> Meta {
        let nodes: Vec<Meta> = items.iter().map(|&item| self.node(item)).collect();
        self.tuple(&nodes)
    }

    /// The node for an access group, an alias scope or domain, or a part of TBAA.
    fn node(&mut self, attr: Attr) -> Meta {
        if let Some(&known) = self.nodes.get(&attr) {
            return known;
        }
        let node = recurse(|| self.new_node(attr));
        self.nodes.insert(attr, node);
        node
    }

    fn new_node(&mut self, attr: Attr) -> Meta {
        let ir = self.ir;
        if let Some(tag) = TbaaTag::of(ir, attr) {
            let [base, access] =
                [tag.base_type(ir), tag.access_type(ir)].map(|ty| ty.map_or(null_mut(), |ty| self.node(ty.attr())));
            let items = [base, access, self.number_node(64, tag.offset(ir) as u64), self.number_node(64, 1)];
            return self.tuple(&items[..3 + usize::from(tag.constant(ir))]);
        }
        if let Some(ty) = TbaaTypeDescriptor::of(ir, attr) {
            let mut items = vec![self.text_node(ty.id(ir))];
            for member in ty.members(ir).iter().filter_map(|&member| TbaaMember::of(ir, member)) {
                items.extend([
                    member.type_desc(ir).map_or(null_mut(), |ty| self.node(ty)),
                    self.number_node(64, member.offset(ir) as u64),
                ]);
            }
            return self.tuple(&items);
        }
        let name = |id: Option<Attr>| id?.as_string(ir);
        let (id, domain, description) =
            match (AliasScope::of(ir, attr), AliasScopeDomain::of(ir, attr), TbaaRoot::of(ir, attr)) {
                (Some(scope), ..) => (name(scope.id(ir)), scope.domain(ir), scope.description(ir)),
                (_, Some(domain), _) => (name(domain.id(ir)), None, domain.description(ir)),
                (.., Some(root)) => (root.id(ir), None, None),
                _ => return raw::distinct(self.cx(), &[], false),
            };
        let mut items = vec![self.text_node(id)];
        items.extend(domain.map(|domain| self.node(domain.attr())));
        items.extend(description.map(|text| self.text_node(Some(text))));
        // A node without a name is its own identity.
        if id.is_some() { self.tuple(&items) } else { raw::distinct(self.cx(), &items, true) }
    }

    fn loop_node(&mut self, op: Op, hints: LoopAnnotation) -> Result<Meta> {
        if let Some(&known) = self.nodes.get(&hints.attr()) {
            return Ok(known);
        }
        let ir = self.ir;
        let mut items = vec![null_mut()];
        for location in [hints.start_loc(ir), hints.end_loc(ir)].into_iter().flatten() {
            items.extend(
                Some(self.debug_location(op, location, null_mut(), null_mut())?).filter(|node| !node.is_null()),
            );
        }
        let own = [
            (Hint::Flag("loop.disable_nonforced"), hints.disable_nonforced(ir)),
            (Hint::Flag("loop.mustprogress"), hints.must_progress(ir)),
            (Hint::Number("loop.isvectorized"), hints.is_vectorized(ir)),
        ];
        let mut all: Vec<_> = own
            .into_iter()
            .map(|(hint, value)| (hint, value.map(|value| Attr::int(ir, Type::I32, value.into()))))
            .collect();
        for part in hints.attr().params(ir, LoopAnnotation::ATTR).unwrap_or_default().iter().flatten() {
            let known = HINTS
                .iter()
                .filter_map(|&(def, names)| Some(names.iter().copied().zip(part.params(ir, def)?.iter().copied())));
            all.extend(known.flatten());
        }
        for (hint, value) in all.into_iter().filter_map(|(hint, value)| Some((hint, value?))) {
            items.extend(self.hint_node(op, hint, value)?);
        }
        if let groups @ [_, ..] = hints.parallel_accesses(ir) {
            let mut list = vec![self.string("llvm.loop.parallel_accesses")];
            list.extend(groups.iter().map(|&group| self.node(group)));
            items.push(self.tuple(&list));
        }
        let node = raw::distinct(self.cx(), &items, true);
        self.nodes.insert(hints.attr(), node);
        Ok(node)
    }

    fn hint_node(&mut self, op: Op, hint: Hint, value: Attr) -> Result<Option<Meta>> {
        let number = value.as_i64(self.ir).unwrap_or(0) as u64;
        let (name, suffix, operand) = match hint {
            Hint::Flag(_) if number == 0 => return Ok(None),
            Hint::Flag(name) => (name, "", None),
            Hint::Switch(name) => (name, if number == 0 { ".enable" } else { ".disable" }, None),
            Hint::Bool(name) => (name, "", Some(self.number_node(1, number))),
            Hint::Negated(name) => (name, "", Some(self.number_node(1, !number))),
            Hint::Number(name) => (name, "", Some(self.number_node(32, number))),
            Hint::Followup(name) => (
                name,
                "",
                LoopAnnotation::of(self.ir, value).map(|next| recurse(|| self.loop_node(op, next))).transpose()?,
            ),
        };
        let items: Vec<Meta> = [self.string(&format!("llvm.{name}{suffix}"))].into_iter().chain(operand).collect();
        Ok(Some(self.tuple(&items)))
    }
}
