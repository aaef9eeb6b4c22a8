//! Building and reading the dialect's types.

use smallvec::SmallVec;
use tessir_engine::interned::TypeKind;
use tessir_engine::{Attr, Context, Ident, Type, TypeDef};

use super::Enumerant;
use super::spec::{self, Decoration, StorageClass};
use super::type_syntax::{ARRAY, COOPERATIVE_MATRIX, IMAGE, MATRIX, POINTER, RUNTIME_ARRAY, SAMPLED_IMAGE, STRUCT};

/// What a type of the dialect is made of. A stride of 0 stands for none.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum SpirvType {
    /// `!spirv.ptr`, with what it points to.
    Pointer(Type, StorageClass),
    /// `!spirv.array`, with its element type, length and stride. A [`SpecLength`](super::SpecLength) is not among
    /// these.
    Array(Type, u32, u32),
    /// `!spirv.rtarray`, with its element type and stride.
    RuntimeArray(Type, u32),
    /// `!spirv.matrix`, with the type and the number of its columns.
    Matrix(Type, u32),
    /// `!spirv.coopmatrix`, with its element type, and its rows and columns.
    CooperativeMatrix(Type, [u32; 2], spec::Scope, spec::CooperativeMatrixUse),
    /// `!spirv.image`.
    Image(ImageType),
    /// `!spirv.sampled_image`, with its image type.
    SampledImage(Type),
    /// `!spirv.struct`, which [`StructType::of`] takes apart.
    Struct(Type),
}

/// The parts of an image type, as `OpTypeImage` has them.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ImageType {
    /// The type of a texel's components.
    pub element: Type,
    /// Its dimensions.
    pub dim: spec::Dim,
    /// Whether it holds depths; `None` if that is not known.
    pub depth: Option<bool>,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether a texel has several samples.
    pub multisampled: bool,
    /// Whether it is read through a sampler; `None` if that is not known.
    pub sampled: Option<bool>,
    /// How its texels are stored.
    pub format: spec::ImageFormat,
}

impl ImageType {
    /// The operands of `OpTypeImage` after the element type.
    pub fn words(self) -> [u32; 6] {
        let sampled = self.sampled.map_or(0, |sampled| if sampled { 1 } else { 2 });
        let depth = self.depth.map_or(2, u32::from);
        [self.dim.word(), depth, self.arrayed.into(), self.multisampled.into(), sampled, self.format.word()]
    }

    /// The image type with these operands, if each is a case of its kind.
    pub fn from_words(element: Type, [dim, depth, arrayed, multisampled, sampled, format]: [u32; 6]) -> Option<Self> {
        Some(Self {
            element,
            dim: Enumerant::from_word(dim)?,
            depth: *[Some(false), Some(true), None].get(depth as usize)?,
            arrayed: *[false, true].get(arrayed as usize)?,
            multisampled: *[false, true].get(multisampled as usize)?,
            sampled: *[None, Some(true), Some(false)].get(sampled as usize)?,
            format: Enumerant::from_word(format)?,
        })
    }
}

fn with_numbers(cx: &Context, def: &'static TypeDef, part: Type, numbers: &[u32]) -> Type {
    let numbers = numbers.iter().map(|&number| Attr::int(cx, Type::I64, number.into()));
    let params: SmallVec<[Option<Attr>; 8]> = std::iter::once(part.into()).chain(numbers).map(Some).collect();
    Type::dialect(cx, def, &params)
}

impl SpirvType {
    /// The parts of `ty`, if it is a type of the dialect.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let TypeKind::Dialect(def, params) = ty.kind(cx) else { return None };
        if def == &STRUCT {
            return Some(Self::Struct(ty));
        }
        let part = (*params.first()?)?.as_type()?;
        let at = |index: usize| Some((*params.get(index)?)?.as_i64(cx)? as u32);
        Some(match () {
            () if def == &POINTER => Self::Pointer(part, Enumerant::from_word(at(1)?)?),
            () if def == &ARRAY => Self::Array(part, at(1)?, at(2)?),
            () if def == &RUNTIME_ARRAY => Self::RuntimeArray(part, at(1)?),
            () if def == &MATRIX => Self::Matrix(part, at(1)?),
            () if def == &SAMPLED_IMAGE => Self::SampledImage(part),
            () if def == &IMAGE => {
                Self::Image(ImageType::from_words(part, [at(1)?, at(2)?, at(3)?, at(4)?, at(5)?, at(6)?])?)
            }
            () if def == &COOPERATIVE_MATRIX => Self::CooperativeMatrix(
                part,
                [at(1)?, at(2)?],
                Enumerant::from_word(at(3)?)?,
                Enumerant::from_word(at(4)?)?,
            ),
            () => return None,
        })
    }

    /// The type with these parts.
    pub fn get(self, cx: &Context) -> Type {
        match self {
            Self::Pointer(pointee, class) => with_numbers(cx, &POINTER, pointee, &[class.word()]),
            Self::Array(element, len, stride) => with_numbers(cx, &ARRAY, element, &[len, stride]),
            Self::RuntimeArray(element, stride) => with_numbers(cx, &RUNTIME_ARRAY, element, &[stride]),
            Self::Matrix(column, count) => with_numbers(cx, &MATRIX, column, &[count]),
            Self::CooperativeMatrix(element, [rows, columns], scope, role) => {
                with_numbers(cx, &COOPERATIVE_MATRIX, element, &[rows, columns, scope.word(), role.word()])
            }
            Self::Image(image) => with_numbers(cx, &IMAGE, image.element, &image.words()),
            Self::SampledImage(image) => with_numbers(cx, &SAMPLED_IMAGE, image, &[]),
            Self::Struct(ty) => ty,
        }
    }

    /// The type with these parts, if the dialect allows them.
    ///
    /// # Errors
    /// The rule that they break.
    pub fn checked(self, cx: &Context) -> Result<Type, String> {
        let is_float_vector = |ty: Type| ty.as_vector(cx).is_some_and(|vector| vector.element.is_float());
        let rule = match self {
            Self::Array(_, 0, _) => "an array needs at least one element",
            Self::Matrix(column, _) if !is_float_vector(column) => "a matrix's columns must be vectors of floats",
            Self::Matrix(column, count) if !(2..=4).contains(&count) || element_count(cx, column) > Some(4) => {
                "a matrix has 2, 3 or 4 columns and rows"
            }
            Self::CooperativeMatrix(element, ..) if !element.is_number() => "a cooperative matrix holds scalars",
            Self::SampledImage(image) => match Self::of(cx, image) {
                Some(Self::Image(ImageType { dim: spec::Dim::DimSubpassData | spec::Dim::DimBuffer, .. })) => {
                    "an image whose Dim is SubpassData or Buffer cannot be sampled"
                }
                Some(Self::Image(_)) => return Ok(self.get(cx)),
                _ => "a sampled image is made of an !spirv.image",
            },
            _ => return Ok(self.get(cx)),
        };
        Err(rule.into())
    }
}

/// A decoration with its value, if it has one.
pub type Decorated = (Decoration, Option<Attr>);

/// A member of a struct.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Member {
    /// Its type.
    pub ty: Type,
    /// Where it starts, in bytes. All members of a struct have an offset, or none has.
    pub offset: Option<u32>,
    /// Its decorations.
    pub decorations: Vec<Decorated>,
}

/// The parts of a struct type.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct StructType {
    /// Its name. Only a struct with a name can hold a pointer to itself.
    pub name: Option<Ident>,
    /// Its members.
    pub members: Vec<Member>,
    /// Its own decorations, such as `Block`.
    pub decorations: Vec<Decorated>,
}

/// The parameters of a struct with no name: nothing, the layout, and the members' types. A struct with a name has only
/// that, and the struct without it as its body.
fn literal_params(cx: &Context, ty: Type) -> Option<&[Option<Attr>]> {
    match ty.params(cx, &STRUCT)? {
        [Some(_)] => ty.body(cx)?.as_type()?.params(cx, &STRUCT),
        params => Some(params),
    }
}

/// An array of the offset and then each decoration with its value; `unit` stands for what is absent.
fn pack(cx: &Context, offset: Option<u32>, decorations: &[Decorated], sorts: bool) -> Attr {
    let mut sorted = decorations.to_vec();
    sorted.sort_by_key(|decorated| sorts.then_some(decorated.0));
    let offset = offset.map_or(Attr::UNIT, |offset| Attr::int(cx, Type::I64, offset.into()));
    let pairs = sorted.iter().flat_map(|&(decoration, value)| [decoration.attr(cx), value.unwrap_or(Attr::UNIT)]);
    Attr::array(cx, &std::iter::once(offset).chain(pairs).collect::<Vec<_>>())
}

fn unpack(cx: &Context, packed: Attr) -> Option<(Option<u32>, Vec<Decorated>)> {
    let (offset, pairs) = packed.as_array(cx)?.split_first()?;
    let pair = |pair: &[Attr]| Some((Decoration::of(cx, pair[0])?, Some(pair[1]).filter(|&value| value != Attr::UNIT)));
    Some((offset.as_i64(cx).map(|offset| offset as u32), pairs.chunks_exact(2).filter_map(pair).collect()))
}

impl StructType {
    /// A struct with no name, offsets or decorations.
    pub fn plain(types: &[Type]) -> Self {
        let members = types.iter().map(|&ty| Member { ty, offset: None, decorations: Vec::new() }).collect();
        Self { members, ..Self::default() }
    }

    /// The parts of `ty`, if it is a struct whose members are known.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let [_, Some(layout), types @ ..] = literal_params(cx, ty)? else { return None };
        let (&own, layouts) = layout.as_array(cx)?.split_first()?;
        let member = |(ty, &layout): (&Option<Attr>, &Attr)| {
            let (offset, decorations) = unpack(cx, layout)?;
            Some(Member { ty: (*ty)?.as_type()?, offset, decorations })
        };
        Some(Self {
            name: Self::name_of(cx, ty),
            members: types.iter().zip(layouts).map(member).collect::<Option<_>>()?,
            decorations: unpack(cx, own)?.1,
        })
    }

    /// The name of the struct `ty`.
    pub fn name_of(cx: &Context, ty: Type) -> Option<Ident> {
        (*ty.params(cx, &STRUCT)?.first()?)?.as_string(cx)
    }

    /// The struct called `name`, whose members [`Self::get`] may give later.
    pub fn named(cx: &Context, name: Ident) -> Type {
        Type::dialect(cx, &STRUCT, &[Some(name.into())])
    }

    /// The type with these parts; `None` if the context has another struct of this name.
    pub fn get(&self, cx: &Context) -> Option<Type> {
        let Some(name) = self.name else { return Some(self.literal(cx)) };
        let ty = Self::named(cx, name);
        ty.set_body(cx, self.literal(cx).into()).ok().map(|()| ty)
    }

    /// The type with these parts but for the name.
    pub fn literal(&self, cx: &Context) -> Type {
        // As in MLIR, a struct with a name keeps the order of its decorations.
        let sorts = self.name.is_none();
        let layouts = self.members.iter().map(|member| pack(cx, member.offset, &member.decorations, sorts));
        let layout: Vec<_> = std::iter::once(pack(cx, None, &self.decorations, sorts)).chain(layouts).collect();
        let types = self.members.iter().map(|member| Some(member.ty.into()));
        Type::dialect(cx, &STRUCT, &[None, Some(Attr::array(cx, &layout))].into_iter().chain(types).collect::<Vec<_>>())
    }

    /// Whether the struct itself has `decoration`.
    pub fn has(&self, decoration: Decoration) -> bool {
        self.decorations.iter().any(|own| own.0 == decoration)
    }
}

/// `!spirv.ptr<pointee, class>`.
pub fn pointer(cx: &Context, pointee: Type, class: StorageClass) -> Type {
    SpirvType::Pointer(pointee, class).get(cx)
}

/// What the pointer type `ty` points to.
pub fn pointee(cx: &Context, ty: Type) -> Option<Type> {
    (*ty.params(cx, &POINTER)?.first()?)?.as_type()
}

/// The storage class of the pointer type `ty`.
pub fn storage_class(cx: &Context, ty: Type) -> Option<StorageClass> {
    if let SpirvType::Pointer(_, class) = SpirvType::of(cx, ty)? { Some(class) } else { None }
}

/// How many parts the composite `ty` has, if that is known before the program runs.
pub fn element_count(cx: &Context, ty: Type) -> Option<u32> {
    match SpirvType::of(cx, ty) {
        Some(SpirvType::Array(_, count, _) | SpirvType::Matrix(_, count)) => Some(count),
        Some(SpirvType::Struct(_)) => Some(literal_params(cx, ty)?.len() as u32 - 2),
        Some(_) => None,
        None => {
            ty.as_vector(cx).and_then(|vector| if let [count] = vector.shape { (*count).try_into().ok() } else { None })
        }
    }
}

/// The type of the part `index` of the composite `ty`. Only in a struct does the index matter.
pub fn element_at(cx: &Context, ty: Type, index: u32) -> Option<Type> {
    match SpirvType::of(cx, ty) {
        Some(SpirvType::Struct(_)) => (*literal_params(cx, ty)?.get(index as usize + 2)?)?.as_type(),
        Some(
            SpirvType::Array(element, ..)
            | SpirvType::RuntimeArray(element, _)
            | SpirvType::Matrix(element, _)
            | SpirvType::CooperativeMatrix(element, ..),
        ) => Some(element),
        Some(_) => None,
        None => ty.as_vector(cx).map(|vector| vector.element),
    }
}

/// Whether a value of the dialect can have the type `ty`.
pub fn is_spirv_type(cx: &Context, ty: Type) -> bool {
    super::constraints::is_scalar(super::constraints::component(cx, ty)) || SpirvType::of(cx, ty).is_some()
}
