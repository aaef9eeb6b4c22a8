//! Writing decorations, each once and with the values that the grammar asks for.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use tessir_engine::interned::AttrKind;
use tessir_engine::{Attr, Body, Op, Result, Traits};
use tessir_spirv_dialects::spirv::spec::{self, Decoration};
use tessir_spirv_dialects::spirv::{
    ARGUMENT_DECORATION, Decorated, EnumDef, Enumerant, FuncOp, InBoundsPtrAccessChainOp, MORE_ARGUMENT_DECORATIONS,
    PtrAccessChainOp, decoration_named,
};

use super::{Section, Writer};

pub(super) fn steps_pointer(ir: &Body, op: Op) -> bool {
    op.is::<PtrAccessChainOp>(ir) || op.is::<InBoundsPtrAccessChainOp>(ir)
}

impl Writer<'_> {
    /// Writes the attributes of `op` that are named after decorations.
    pub(super) fn decorate_op(&mut self, ir: &Body, op: Op, id: u32) -> Result {
        let props = op.def(ir).props.iter().zip(op.props(ir)).filter(|_| op.has(ir, Traits::SYMBOL));
        let mut found: Vec<_> =
            props.filter_map(|(prop, &value)| Some((value?, decoration_named(prop.name.as_bytes())?))).collect();
        for entry in op.attrs(ir) {
            let name = entry.name.bytes(ir);
            match decoration_named(name) {
                Some(Decoration::ArrayStride) if steps_pointer(ir, op) => {}
                Some(decoration) => found.push((entry.value, decoration)),
                None if name.contains(&b'.') || name == b"sym_visibility" || op.is::<FuncOp>(ir) => {}
                None => {
                    return Err(op.error(
                        ir,
                        format_args!("has the attribute '{}', which names no decoration", entry.name.text(ir)),
                    ));
                }
            }
        }
        for (value, decoration) in found {
            self.decorate_with_attr(id, decoration, value)?;
        }
        Ok(())
    }

    /// Writes the decorations of the argument `index` of `op`.
    pub(super) fn decorate_parameter(&mut self, op: FuncOp, index: usize, id: u32) -> Result {
        let ir = self.ir;
        if let Some(decoration) = op.arg_attr(ir, index, ARGUMENT_DECORATION).and_then(|attr| Decoration::of(ir, attr))
        {
            self.decorate(id, None, (decoration, None))?;
        }
        let others = op.arg_attr(ir, index, MORE_ARGUMENT_DECORATIONS).and_then(|dict| dict.as_dict(ir));
        for entry in others.unwrap_or_default() {
            let decoration = decoration_named(entry.name.bytes(ir)).expect("the verifier has checked it");
            self.decorate_with_attr(id, decoration, entry.value)?;
        }
        Ok(())
    }

    /// An array stands for one decoration with each of its values.
    fn decorate_with_attr(&mut self, id: u32, decoration: Decoration, attr: Attr) -> Result {
        for &value in attr.as_array(self.ir).unwrap_or(&[attr]) {
            self.decorate(id, None, (decoration, Some(value).filter(|&value| value != Attr::UNIT)))?;
        }
        Ok(())
    }

    pub(super) fn decorate(&mut self, id: u32, member: Option<u32>, (decoration, value): Decorated) -> Result {
        let ir = self.ir;
        let parameters = Decoration::DEF.parameters(decoration.word());
        let values: Vec<Attr> = match value.map(|value| value.kind(ir)) {
            Some(AttrKind::Dialect(_, parts)) if parts.len() > 1 => parts.iter().flatten().copied().collect(),
            _ => value.into_iter().collect(),
        };
        let subject = || member.map_or(String::new(), |member| format!(" of member {member}"));
        let wrong = |what: &str| self.error(format!("the decoration {}{} {what}", decoration.keyword(), subject()));
        match (
            parameters.iter().filter(|parameter| parameter.quantifier == OperandQuantifier::One).count(),
            values.len(),
        ) {
            (needed, given) if (needed..=parameters.len()).contains(&given) => {}
            (_, 0) => return Err(wrong(&format!("needs a value; write `{}=VALUE`", decoration.keyword()))),
            (needed, given) => return Err(wrong(&format!("takes {needed} values, but has {given}"))),
        }
        let mut words = Vec::new();
        for (parameter, value) in parameters.iter().zip(values) {
            let text = value.as_string(ir);
            let encoded = match (parameter.kind, EnumDef::of_kind(parameter.kind)) {
                (OperandKind::LiteralString, _) => text.map(|text| self.string(text.bytes(ir))).transpose()?,
                (_, Some(def)) => def.word(ir, value).or_else(|| def.lookup(&text?.text(ir))).map(|word| vec![word]),
                (OperandKind::IdRef | OperandKind::IdScope, _) => {
                    return Err(wrong("takes an ID, which no attribute can give"));
                }
                _ => value.as_int(ir).and_then(|int| int.value().to_u64()?.try_into().ok()).map(|word| vec![word]),
            };
            words.extend(
                encoded
                    .ok_or_else(|| wrong(&format!("needs a {:?}, but has {}", parameter.kind, value.display(ir))))?,
            );
        }
        let target = [&[id], member.as_slice(), &[decoration.word()]].concat();
        let can_repeat = matches!(
            decoration,
            Decoration::CacheControlLoadINTEL
                | Decoration::CacheControlStoreINTEL
                | Decoration::FuncParamAttr
                | Decoration::UserSemantic
        );
        if !can_repeat && self.tables.decorations.get(&target).is_some_and(|earlier| *earlier != words) {
            return Err(wrong("is given two different values"));
        }
        let is_text = matches!(&parameters[..], [only] if only.kind == OperandKind::LiteralString);
        let opcode = match (member, is_text) {
            (None, false) => spec::Op::Decorate,
            (None, true) => spec::Op::DecorateString,
            (Some(_), false) => spec::Op::MemberDecorate,
            (Some(_), true) => spec::Op::MemberDecorateString,
        };
        self.emit_once(Section::Decorations, opcode, &[&target[..], &words].concat())?;
        self.tables.decorations.insert(target, words);
        Ok(())
    }
}
