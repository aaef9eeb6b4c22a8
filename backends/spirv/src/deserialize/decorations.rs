//! Reading decorations as attributes.

use rspirv::grammar::OperandKind;
use tessir_engine::interned::NamedAttr;
use tessir_engine::{Attr, Body, Builder, Ident, Op, Type, Value};
use tessir_spirv_dialects::spirv::spec::{Decoration, LinkageType, Op as Code};
use tessir_spirv_dialects::spirv::{
    ARGUMENT_DECORATION, CopyObjectOp, Decorated, EnumDef, Enumerant, MORE_ARGUMENT_DECORATIONS, cache_control,
    decoration_name, linkage,
};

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

    pub(super) fn is_decorated(&self, id: u32) -> bool {
        self.tables.decorations.contains_key(&id)
    }

    /// The decorations of `id` as attributes.
    pub(super) fn decoration_attrs(&self, id: u32) -> Result<Vec<(Decoration, Attr)>> {
        let mut all = self.decorations(id, Type::I32)?;
        all.sort_by_key(|(_, decorated)| decorated.0);
        let attr = |same: &[(Option<u32>, Decorated)]| {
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
            (decoration, value)
        };
        Ok(all.chunk_by(|first, second| first.1.0 == second.1.0).map(attr).collect())
    }

    /// Gives `op` the decorations of `id`.
    pub(super) fn decorate(&self, ir: &mut Body, op: Op, id: u32) -> Result {
        for (decoration, value) in self.decoration_attrs(id)? {
            ir.set_attr(op, &decoration_name(decoration), Some(value));
        }
        Ok(())
    }

    /// `value`, or a copy of it that has the decorations of `id`.
    pub(super) fn decorated_copy(&self, b: &mut Builder<'_>, value: Value, id: u32) -> Result<Value> {
        if !self.is_decorated(id) {
            return Ok(value);
        }
        let copy = CopyObjectOp::build(b, value);
        self.decorate(b, *copy, id)?;
        Ok(copy.result(b))
    }

    /// The attributes of the parameter `id`. MLIR knows only one decoration, so that is the one which it needs.
    pub(super) fn argument_attrs(&self, id: u32) -> Result<Attr> {
        const NEEDED: [Decoration; 4] =
            [Decoration::AliasedPointer, Decoration::RestrictPointer, Decoration::Aliased, Decoration::Restrict];
        let cx = self.cx;
        let mut all = self.decoration_attrs(id)?;
        let rank = |decoration| NEEDED.iter().take_while(|&&needed| needed != decoration).count();
        let plain = (0..all.len()).filter(|&index| all[index].1 == Attr::UNIT);
        let mut attrs = Vec::new();
        if let Some(first) = plain.min_by_key(|&index| rank(all[index].0)) {
            attrs.push(NamedAttr::new(cx, ARGUMENT_DECORATION, all.remove(first).0.attr(cx)));
        }
        if !all.is_empty() {
            let named = |&(decoration, value): &(_, _)| NamedAttr::new(cx, &decoration_name(decoration), value);
            let others: Vec<_> = all.iter().map(named).collect();
            attrs.push(NamedAttr::new(cx, MORE_ARGUMENT_DECORATIONS, Attr::dict(cx, &others)));
        }
        Ok(Attr::dict(cx, &attrs))
    }

    /// Checks the type or constant `inst`, which can keep only the decorations `kept`. It may lose those that only
    /// allow a driver to do less, and `NonUniform`, which says nothing about a constant.
    pub(super) fn check_decorations(&self, inst: &Inst<'_>, kept: &[Decoration]) -> Result {
        use Decoration::{NoSignedWrap, NoUnsignedWrap, NonUniform, RelaxedPrecision, Uniform};
        for (_, (decoration, _)) in self.decorations(inst.id, Type::I32)? {
            let is_harmless =
                matches!(decoration, NoSignedWrap | NoUnsignedWrap | NonUniform | RelaxedPrecision | Uniform);
            if !is_harmless && !kept.contains(&decoration) {
                let keyword = decoration.keyword();
                return Err(inst.error(format_args!("is decorated {keyword}, which the dialect cannot express there")));
            }
        }
        Ok(())
    }
}
