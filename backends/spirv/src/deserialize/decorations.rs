//! Reading decorations as attributes.

use rspirv::grammar::OperandKind;
use tessir_dialects::spirv::spec::{Decoration, LinkageType, Op as Code};
use tessir_dialects::spirv::{Decorated, EnumDef, Enumerant, cache_control, decoration_name, linkage};
use tessir_engine::{Attr, Body, Ident, Op, Type};

use super::{Inst, Reader, Result};

impl Reader<'_> {
    /// The decorations of `id`, each with the member that it is about. Numbers have the type `int`.
    pub(super) fn decorations(&self, id: u32, int: Type) -> Result<Vec<(Option<u32>, Decorated)>> {
        let all = self.tables.decorations.get(&id).into_iter().flatten().copied();
        all.map(|mut inst| {
            let member = matches!(inst.opcode, Code::MemberDecorate | Code::MemberDecorateString)
                .then(|| inst.word())
                .transpose()?;
            let decoration = inst.case()?;
            let value = self.decoration_value(&mut inst, decoration, int)?;
            inst.finish().map(|()| (member, (decoration, value)))
        })
        .collect()
    }

    fn decoration_value(&self, inst: &mut Inst<'_>, decoration: Decoration, int: Type) -> Result<Option<Attr>> {
        let cx = self.cx;
        let kinds: Vec<_> =
            Decoration::DEF.parameters(decoration.word()).iter().map(|parameter| parameter.kind).collect();
        if !kinds.is_empty() && inst.rest.is_empty() {
            return Err(inst.error(format_args!("lacks the value of {}", decoration.keyword())));
        }
        let def = kinds.last().and_then(|&kind| EnumDef::of_kind(kind));
        Ok(Some(match (&kinds[..], def) {
            ([], _) => return Ok(None),
            ([OperandKind::LiteralString], _) => Attr::string(cx, inst.string()?),
            ([OperandKind::LiteralString, OperandKind::LinkageType], _) => {
                linkage(cx, Ident::new(cx, inst.string()?), inst.case::<LinkageType>()?)
            }
            ([OperandKind::LiteralInteger, _], Some(def)) => {
                cache_control(cx, inst.word()?, self.case_attr(inst, def)?)
            }
            ([_], Some(def)) => self.case_attr(inst, def)?,
            ([kind], None) if !matches!(kind, OperandKind::IdRef | OperandKind::IdScope) => {
                let word = inst.word()?;
                Attr::int(cx, int, if int == Type::I32 { (word as i32).into() } else { word.into() })
            }
            _ => return Err(inst.error(format_args!("has {}, which the dialect cannot express", decoration.keyword()))),
        }))
    }

    pub(super) fn case_attr(&self, inst: &mut Inst<'_>, def: &EnumDef) -> Result<Attr> {
        let word = inst.word()?;
        def.attr(self.cx, word)
            .ok_or_else(|| inst.wrong_word(format_args!("has {word}, which is no case of its enumeration")))
    }

    /// Gives `op` the decorations of `id` as attributes.
    pub(super) fn decorate(&self, ir: &mut Body, op: Op, id: u32) -> Result {
        let mut all = self.decorations(id, Type::I32)?;
        all.sort_by_key(|(_, decorated)| decorated.0);
        for same in all.chunk_by(|first, second| first.1.0 == second.1.0) {
            let decoration = same[0].1.0;
            let mut values: Vec<_> = same.iter().map(|(_, decorated)| decorated.1.unwrap_or(Attr::UNIT)).collect();
            values.dedup();
            let is_list = matches!(decoration, Decoration::CacheControlLoadINTEL | Decoration::CacheControlStoreINTEL);
            let value = match (decoration, &values[..]) {
                (Decoration::BuiltIn, &[only]) => Attr::string(
                    self.cx,
                    EnumDef::of_attr(self.cx, only).and_then(|(def, word)| def.keyword(word)).unwrap_or_default(),
                ),
                (_, &[only]) if !is_list => only,
                _ => Attr::array(self.cx, &values),
            };
            ir.set_attr(op, &decoration_name(decoration), Some(value));
        }
        Ok(())
    }
}
