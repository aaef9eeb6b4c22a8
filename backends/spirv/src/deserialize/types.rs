//! Reading types. An integer with the signedness 0 is signless.

use tessir_engine::interned::Signedness;
use tessir_engine::{Ident, Type};
use tessir_spirv_dialects::spirv::spec::{self, Decoration, Op as Code};
use tessir_spirv_dialects::spirv::{
    Enumerant, ImageType, SpecLength, SpirvType, StructType, element_at, is_spirv_type, pointee, pointer,
};

use super::{DeserializeError, Inst, Reader, Result};

/// How many types the text of one type may show. A few words can describe a type whose text would fill any disk.
const LARGEST_TYPE: u32 = 1 << 15;

/// How deeply types may nest, so that their text can be read back.
const DEEPEST_TYPE: u32 = 255;

impl Reader<'_> {
    /// The type of the result of `inst`, which may be `none`.
    pub(super) fn result_type(&self, inst: &Inst<'_>) -> Result<Type> {
        self.tables
            .types
            .get(&inst.ty)
            .copied()
            .ok_or_else(|| inst.error(format_args!("has the type %{}, which is no type so far", inst.ty)))
    }

    /// Reads the ID of any type.
    pub(super) fn any_type(&self, inst: &mut Inst<'_>) -> Result<Type> {
        let id = inst.word()?;
        self.tables
            .types
            .get(&id)
            .copied()
            .ok_or_else(|| inst.wrong_word(format_args!("needs a type, but %{id} is none so far")))
    }

    /// Reads the ID of a type that a value can have.
    fn part(&self, inst: &mut Inst<'_>) -> Result<Type> {
        let ty = self.any_type(inst)?;
        if is_spirv_type(self.cx, ty) { Ok(ty) } else { Err(inst.wrong_word("needs the type of a value here")) }
    }

    pub(super) fn stride(&self, id: u32) -> Result<u32> {
        let stride =
            self.decorations(id, Type::I64)?.into_iter().find(|(_, decorated)| decorated.0 == Decoration::ArrayStride);
        Ok(stride.and_then(|(_, decorated)| decorated.1?.as_i64(self.cx)).unwrap_or(0) as u32)
    }

    pub(super) fn define_type(&mut self, inst: &mut Inst<'_>) -> Result {
        let cx = self.cx;
        let ty = match inst.opcode {
            Code::TypeForwardPointer => return self.forward_pointer(inst),
            Code::TypeVoid => Some(Type::NONE),
            Code::TypeBool => Some(Type::I1),
            Code::TypeInt => match (inst.word()?, inst.word()?) {
                (width @ (8 | 16 | 32 | 64), sign @ (0 | 1)) => {
                    Some(Type::integer(width, if sign == 1 { Signedness::Signed } else { Signedness::Signless }))
                }
                _ => None,
            },
            Code::TypeFloat => match (inst.word()?, inst.optional().map(spec::FPEncoding::from_word)) {
                (16, Some(Some(spec::FPEncoding::BFloat16KHR))) => Some(Type::BF16),
                (width, None) => [Type::F16, Type::F32, Type::F64].into_iter().find(|ty| ty.width() == Some(width)),
                _ => None,
            },
            Code::TypeVector => match (self.part(inst)?, inst.word()?) {
                (element, count @ (2 | 3 | 4 | 8 | 16)) if element.is_number() => {
                    Some(Type::vector(cx, &[count.into()], element))
                }
                _ => None,
            },
            Code::TypeFunction => {
                let result = self.any_type(inst)?;
                let inputs = inst.all(|inst| self.part(inst))?;
                let results = Some(result).filter(|&result| result != Type::NONE);
                results
                    .is_none_or(|result| is_spirv_type(cx, result))
                    .then(|| Type::function(cx, &inputs, results.as_slice()))
            }
            Code::TypeArray => {
                let element = self.part(inst)?;
                let (len, length) = self.length(inst)?;
                let array = SpirvType::Array(element, len, self.stride(inst.id)?).checked(cx);
                Some(SpecLength::apply(
                    cx,
                    array.map_err(|rule| inst.error(format_args!("breaks a rule: {rule}")))?,
                    length,
                ))
            }
            Code::TypeStruct => Some(self.structure(inst)?),
            _ => Some(
                self.compound(inst)?.checked(cx).map_err(|rule| inst.error(format_args!("breaks a rule: {rule}")))?,
            ),
        };
        let ty = ty.ok_or_else(|| inst.error("describes a type that the dialect does not have"))?;
        match inst.opcode {
            Code::TypeStruct => {}
            Code::TypeArray | Code::TypeRuntimeArray | Code::TypePointer => {
                self.check_decorations(inst, &[Decoration::ArrayStride])?;
            }
            _ => self.check_decorations(inst, &[])?,
        }
        if self.tables.types.insert(inst.id, ty).is_some_and(|declared| declared != ty) {
            return Err(inst.error("differs from its OpTypeForwardPointer"));
        }
        let (size, depth) = self
            .parts(ty)
            .iter()
            .map(|part| self.tables.sizes.get(part).copied().unwrap_or((1, 1)))
            .fold((1u32, 1), |all, part| (all.0.saturating_add(part.0), all.1.max(part.1 + 1)));
        self.tables.sizes.insert(ty, (size, depth));
        if size > LARGEST_TYPE || depth > DEEPEST_TYPE {
            return Err(inst
                .error(format_args!("is made of more than {LARGEST_TYPE} types, or nests more than {DEEPEST_TYPE}")));
        }
        Ok(())
    }

    fn parts(&self, ty: Type) -> Vec<Type> {
        match (StructType::of(self.cx, ty), ty.as_function(self.cx)) {
            (Some(parts), _) => parts.members.iter().map(|member| member.ty).collect(),
            (_, Some(signature)) => [signature.inputs, signature.results].concat(),
            _ => pointee(self.cx, ty).or_else(|| element_at(self.cx, ty, 0)).into_iter().collect(),
        }
    }

    fn compound(&self, inst: &mut Inst<'_>) -> Result<SpirvType> {
        Ok(match inst.opcode {
            Code::TypePointer => inst.case().and_then(|class| Ok(SpirvType::Pointer(self.part(inst)?, class)))?,
            Code::TypeRuntimeArray => SpirvType::RuntimeArray(self.part(inst)?, self.stride(inst.id)?),
            Code::TypeMatrix => SpirvType::Matrix(self.part(inst)?, inst.word()?),
            Code::TypeSampledImage => SpirvType::SampledImage(self.part(inst)?),
            Code::TypeImage => {
                let element = self.any_type(inst)?;
                let words = inst.all(Inst::word)?;
                let image = words.try_into().ok().and_then(|words| ImageType::from_words(element, words));
                let image = image.filter(|_| element.is_number() || element == Type::NONE);
                SpirvType::Image(image.ok_or_else(|| inst.error("describes an image that the dialect does not have"))?)
            }
            Code::TypeCooperativeMatrixKHR => {
                let element = self.part(inst)?;
                let words = inst.all(|inst| self.known_word(inst))?;
                let parts = |[scope, rows, columns, role]: [u32; 4]| {
                    Some(SpirvType::CooperativeMatrix(
                        element,
                        [rows, columns],
                        Enumerant::from_word(scope)?,
                        Enumerant::from_word(role)?,
                    ))
                };
                words.try_into().ok().and_then(parts).ok_or_else(|| inst.error("needs a scope, two sizes and a use"))?
            }
            _ => return Err(inst.error("is out of place here, or the dialect has nothing for it")),
        })
    }

    /// The names that the struct `id` could have, best first. Each is a bare identifier.
    fn struct_names(&self, id: u32) -> impl Iterator<Item = Ident> {
        let is_plain = |letter: &u8| letter.is_ascii_alphanumeric() || b"_.$".contains(letter);
        let own = self.tables.names.get(&id).into_iter().flatten();
        let mut name: String = own.map(|letter| if is_plain(letter) { char::from(*letter) } else { '_' }).collect();
        if !name.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_') {
            name.insert_str(0, "struct");
        }
        let others = (0..).map({
            let name = name.clone();
            move |round| if round == 0 { format!("{name}_{id}") } else { format!("{name}_{id}_{round}") }
        });
        std::iter::once(name).chain(others).map(|name| Ident::new(self.cx, name))
    }

    fn is_reserved(&self, name: Ident) -> bool {
        self.tables.sizes.contains_key(&StructType::named(self.cx, name))
    }

    fn forward_pointer(&mut self, inst: &mut Inst<'_>) -> Result {
        let own = self.binary.defined(inst)?;
        let class = inst.case()?;
        let target = own.rest.get(1).and_then(|&id| self.binary.definition(id));
        let target = target.filter(|target| own.opcode == Code::TypePointer && target.opcode == Code::TypeStruct);
        let target = target.ok_or_else(|| inst.error("needs a pointer to a struct"))?.id;
        let known = self.tables.types.get(&target).copied();
        let named = known.or_else(|| self.tables.forward.get(&target).map(|&name| StructType::named(self.cx, name)));
        let ty = named.unwrap_or_else(|| {
            let is_free =
                |&name: &Ident| !self.is_reserved(name) && StructType::named(self.cx, name).body(self.cx).is_none();
            let name = self.struct_names(target).find(is_free).expect("there is no end of names");
            self.tables.forward.insert(target, name);
            self.tables.sizes.insert(StructType::named(self.cx, name), (1, 1));
            StructType::named(self.cx, name)
        });
        self.tables.types.insert(own.id, pointer(self.cx, ty, class));
        Ok(())
    }

    fn structure(&mut self, inst: &mut Inst<'_>) -> Result<Type> {
        let mut parts = StructType::plain(&inst.all(|inst| self.part(inst))?);
        for (member, decorated) in self.decorations(inst.id, Type::I64)? {
            match member.map(|index| parts.members.get_mut(index as usize)) {
                None => parts.decorations.push(decorated),
                Some(None) => return Err(inst.error("has a decoration for a member that it lacks")),
                Some(Some(member)) if decorated.0 == Decoration::Offset => {
                    member.offset = decorated.1.and_then(|offset| Some(offset.as_i64(self.cx)? as u32))
                }
                Some(Some(member)) => member.decorations.push(decorated),
            }
        }
        if parts.members.iter().any(|member| member.offset.is_some() != parts.members[0].offset.is_some()) {
            return Err(inst.error("has an Offset for only some of its members"));
        }
        // Sorted, the decorations are the same with a name and without.
        parts
            .members
            .iter_mut()
            .map(|member| &mut member.decorations)
            .chain([&mut parts.decorations])
            .for_each(|all| all.sort_by_key(|own| own.0));
        let literal = parts.literal(self.cx);
        let forward = self.tables.forward.get(&inst.id).copied();
        let is_usable = |&name: &Ident| {
            let body = StructType::named(self.cx, name).body(self.cx);
            body.map_or(!self.is_reserved(name), |body| body == literal.into())
        };
        let has_name = self.tables.names.get(&inst.id).is_some_and(|name| !name.is_empty());
        parts.name = forward.or_else(|| has_name.then(|| self.struct_names(inst.id).find(is_usable))?);
        parts.get(self.cx).ok_or_else(|| inst.error("has a name that another thread has just taken"))
    }

    /// Structs that point to one another are written out along every path, which their sizes so far have not counted.
    pub(super) fn check_forward_pointers(&self) -> Result {
        let types =
            self.binary.instructions.iter().filter_map(|inst| Some((inst.start, *self.tables.types.get(&inst.id)?)));
        let mut budget = 32 * LARGEST_TYPE;
        for (start, ty) in types.filter(|_| !self.tables.forward.is_empty()) {
            self.visit(ty, &mut Vec::new(), &mut budget).ok_or_else(|| {
                DeserializeError::new(start, "these structs point to one another in too many ways to write out")
            })?;
        }
        Ok(())
    }

    fn visit(&self, ty: Type, path: &mut Vec<Type>, budget: &mut u32) -> Option<()> {
        *budget = budget.checked_sub(1).filter(|_| path.len() <= DEEPEST_TYPE as usize)?;
        if StructType::name_of(self.cx, ty).is_some() && path.contains(&ty) {
            return Some(());
        }
        path.push(ty);
        self.parts(ty).into_iter().try_for_each(|part| tessir_engine::recurse(|| self.visit(part, path, budget)))?;
        path.pop().map(drop)
    }
}
