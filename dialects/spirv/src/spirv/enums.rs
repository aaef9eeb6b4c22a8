//! The dialect's enumerations. Those of the specification take their cases from the `spirv` crate, and list only the
//! ones that MLIR spells in another way.

use std::marker::PhantomData;
use std::sync::OnceLock;

use rspirv::dr::Operand;
use rspirv::grammar::{LogicalOperand, OperandKind};
use tessir_engine::def::PropKind;
use tessir_engine::interned::AttrKind;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, AttrDef, Context, Property, Result, Type, enumeration};

use super::{DIALECT, abi, records, spec, target};

/// No enumeration of the specification has a case beyond this.
const LARGEST_CASE: u32 = 1 << 13;

/// An enumeration or a set of flags of the specification, for code that handles all of them alike.
pub struct EnumDef {
    attr: &'static AttrDef,
    kind: OperandKind,
    is_flags: bool,
    spelled: &'static [(u32, &'static str)],
    name: fn(u32) -> Option<String>,
    operand: fn(u32) -> Option<Operand>,
    cases: OnceLock<Vec<(u32, String)>>,
}

impl EnumDef {
    /// The enumeration that operands of this kind hold, if the dialect has an attribute for it.
    pub fn of_kind(kind: OperandKind) -> Option<&'static Self> {
        ENUMS.iter().copied().find(|def| def.kind == kind)
    }

    /// The enumeration that `attr` is a case of, and the case's number.
    pub fn of_attr(cx: &Context, attr: Attr) -> Option<(&'static Self, u32)> {
        let AttrKind::Dialect(own, _) = attr.kind(cx) else { return None };
        let def = ENUMS.iter().copied().find(|def| def.attr == own)?;
        Some((def, def.word(cx, attr)?))
    }

    /// The attribute for the case `word`, if there is such a case.
    pub fn attr(&self, cx: &Context, word: u32) -> Option<Attr> {
        (self.operand)(word).map(|_| self.wrap(cx, word))
    }

    /// The number of the case that `attr` holds, if it is of this enumeration.
    pub fn word(&self, cx: &Context, attr: Attr) -> Option<u32> {
        Some((*attr.params(cx, self.attr)?.first()?)?.as_i64(cx)? as u32)
    }

    /// The keyword of one case or flag.
    pub fn keyword(&self, word: u32) -> Option<&str> {
        let cases = self.cases();
        cases.binary_search_by_key(&word, |case| case.0).ok().map(|index| &*cases[index].1)
    }

    /// The number that a keyword stands for, or flags with `|` between them.
    pub fn lookup(&self, text: &str) -> Option<u32> {
        let one = |text: &str| self.cases().iter().find(|case| case.1 == text.trim()).map(|case| case.0);
        if self.is_flags { text.split('|').try_fold(0, |bits, flag| Some(bits | one(flag)?)) } else { one(text) }
    }

    /// The operands that follow the case `word` in an instruction.
    pub fn parameters(&self, word: u32) -> Vec<LogicalOperand> {
        (self.operand)(word).map(|operand| operand.additional_operands()).unwrap_or_default()
    }

    /// The case `word`, or each of its flags, as the grammar knows it.
    pub(super) fn operands(&self, word: u32) -> impl Iterator<Item = Operand> {
        self.split(word).filter_map(self.operand)
    }

    fn split(&self, word: u32) -> impl Iterator<Item = u32> + use<> {
        let is_one = !self.is_flags || word == 0;
        let flags = (0..if is_one { 0 } else { 32 }).map(|bit| 1 << bit).filter(move |flag| word & flag != 0);
        is_one.then_some(word).into_iter().chain(flags)
    }

    fn wrap(&self, cx: &Context, word: u32) -> Attr {
        Attr::dialect(cx, self.attr, &[Some(Attr::int(cx, Type::I64, word.into()))])
    }

    fn cases(&self) -> &[(u32, String)] {
        self.cases.get_or_init(|| {
            let case = |word| match self.spelled.iter().find(|case| case.0 == word) {
                Some(case) => Some((word, case.1.into())),
                None if self.is_flags && word == 0 => Some((0, "None".into())),
                None => Some((word, (self.name)(word)?.replace("ALTERA", "INTEL"))),
            };
            match self.is_flags {
                true => std::iter::once(0).chain((0..32).map(|bit| 1 << bit)).filter_map(case).collect(),
                false => (0..LARGEST_CASE).filter_map(case).collect(),
            }
        })
    }

    fn unknown(&self, p: &Parser<'_>, quote: &str) -> tessir_engine::Diagnostic {
        let some: Vec<_> = self.cases().iter().take(4).map(|case| format!("{quote}{}{quote}", case.1)).collect();
        p.expected(&format!("a SPIR-V {:?} such as {}", self.kind, some.join(", ")))
    }

    /// Reads bare keywords, or a string of them.
    fn parse(&self, p: &mut Parser<'_>) -> Result<u32> {
        let mut bits = 0;
        loop {
            let text = std::str::from_utf8(p.text()).unwrap_or_default().trim_matches('"');
            bits |= self.lookup(text).ok_or_else(|| self.unknown(p, ""))?;
            p.advance();
            if !self.is_flags || !p.eat(TokenKind::VerticalBar) {
                return Ok(bits);
            }
        }
    }

    fn print(&self, p: &mut AttrPrinter<'_>, word: u32) {
        p.separated(self.split(word), "|", |p, word| p.str(self.keyword(word).unwrap_or_default()));
    }

    /// Reads `<case>`, or the attribute in full.
    pub(super) fn parse_stripped(&self, p: &mut Parser<'_>) -> Result<Attr> {
        p.stripped_attr(self.attr)
    }

    fn parse_attr(&self, p: &mut Parser<'_>) -> Result<Attr> {
        p.expect(TokenKind::Less)?;
        let word = self.parse(p)?;
        p.expect(TokenKind::Greater)?;
        Ok(self.wrap(p, word))
    }

    fn print_attr(&self, p: &mut AttrPrinter<'_>, attr: Attr) {
        p.char(b'<');
        if let Some(word) = self.word(p.cx(), attr) {
            self.print(p, word);
        }
        p.char(b'>');
    }
}

/// An enumeration or a set of flags in [`spec`] that the dialect has an attribute for.
pub trait Enumerant: Copy + 'static {
    /// Its descriptor.
    const DEF: &'static EnumDef;
    /// Its attribute's name.
    const ATTR_NAME: &'static str;

    /// The case with this number.
    fn from_word(word: u32) -> Option<Self>;

    /// The case's number.
    fn word(self) -> u32;

    /// The case that `attr` holds.
    fn of(cx: &Context, attr: Attr) -> Option<Self> {
        Self::from_word(Self::DEF.word(cx, attr)?)
    }

    /// The case's attribute, such as `#spirv.storage_class<Uniform>`.
    fn attr(self, cx: &Context) -> Attr {
        Self::DEF.wrap(cx, self.word())
    }

    /// The keyword of one case or flag.
    fn keyword(self) -> &'static str {
        Self::DEF.keyword(self.word()).unwrap_or_default()
    }
}

/// The kind of a property that holds an [`Enumerant`].
pub struct Case<T>(PhantomData<T>);

impl<T: Enumerant> Property for Case<T> {
    type Value<'a> = T;
    const KIND: PropKind = PropKind::of::<Self>(T::ATTR_NAME).syntax(
        |p| p.at(TokenKind::Less) || p.at(TokenKind::HashIdent),
        |p| T::DEF.parse_stripped(p),
        |p, attr| p.stripped_attr(attr),
    );

    fn get(cx: &Context, attr: Attr) -> Option<T> {
        T::of(cx, attr)
    }

    fn make(cx: &Context, value: T) -> Attr {
        value.attr(cx)
    }
}

pub(super) fn parse_case<T: Enumerant>(p: &mut Parser<'_>) -> Result<T> {
    T::from_word(T::DEF.parse(p)?).ok_or_else(|| T::DEF.unknown(p, ""))
}

pub(super) fn print_case<T: Enumerant>(p: &mut AttrPrinter<'_>, case: T) {
    T::DEF.print(p, case.word());
}

pub(super) fn parse_quoted<T: Enumerant>(p: &mut Parser<'_>) -> Result<T> {
    if p.at(TokenKind::String) { parse_case(p) } else { Err(T::DEF.unknown(p, "\"")) }
}

pub(super) fn print_quoted<T: Enumerant>(p: &mut AttrPrinter<'_>, case: T) {
    p.char(b'"');
    print_case(p, case);
    p.char(b'"');
}

/// `MAKE_VISIBLE` as `MakeVisible`; a vendor's suffix stays in capitals.
fn camel_case(flag: &str) -> String {
    let word = |word: &str| match word {
        "ALTERA" | "EXT" | "INTEL" | "KHR" => word.to_owned(),
        _ => word[..1].to_owned() + &word[1..].to_lowercase(),
    };
    flag.split('_').map(word).collect()
}

macro_rules! enumerants {
    (@from cases $ty:ident) => { spec::$ty::from_u32 };
    (@from flags $ty:ident) => { spec::$ty::from_bits };
    (@word cases $value:ident) => { $value as u32 };
    (@word flags $value:ident) => { $value.bits() };
    (@name cases $value:ident) => { Some(format!("{:?}", $value)) };
    (@name flags $value:ident) => { $value.iter_names().find(|flag| flag.1 == $value).map(|flag| camel_case(flag.0)) };
    (@is_flags cases) => { false };
    (@is_flags flags) => { true };
    ($($style:ident $ty:ident $name:literal $([$($word:literal $keyword:literal),*])?;)* + $($other:expr),* $(,)?) => {
        $(const _: () = {
            static ATTR: AttrDef = AttrDef::new(&DIALECT, $name, |p| DEF.parse_attr(p),
                |p, attr| DEF.print_attr(p, attr));
            static DEF: EnumDef = EnumDef {
                attr: &ATTR,
                kind: OperandKind::$ty,
                is_flags: enumerants!(@is_flags $style),
                spelled: &[$($(($word, $keyword)),*)?],
                name: |word| spec::$ty::from_word(word).and_then(|value| enumerants!(@name $style value)),
                operand: |word| spec::$ty::from_word(word).map(Operand::$ty),
                cases: OnceLock::new(),
            };

            impl HasAttr for spec::$ty {
                const ATTR: &'static AttrDef = &ATTR;
            }

            impl Enumerant for spec::$ty {
                const DEF: &'static EnumDef = &DEF;
                const ATTR_NAME: &'static str = concat!("a #", $name);

                fn from_word(word: u32) -> Option<Self> {
                    enumerants!(@from $style $ty)(word)
                }

                fn word(self) -> u32 {
                    enumerants!(@word $style self)
                }
            }
        };)*

        static ENUMS: &[&EnumDef] = &[$(<spec::$ty as Enumerant>::DEF),*];
        pub(super) static ATTRS: &[&AttrDef] = &[$(<spec::$ty as HasAttr>::ATTR,)* $($other),*];
    };
}

trait HasAttr {
    const ATTR: &'static AttrDef;
}

enumerants! {
    cases StorageClass "spirv.storage_class";
    cases Scope "spirv.scope";
    flags MemorySemantics "spirv.memory_semantics";
    flags MemoryAccess "spirv.memory_access";
    cases AddressingModel "spirv.addressing_model";
    cases BuiltIn "spirv.built_in";
    cases Capability "spirv.capability" [
        4175 "StorageTensorArrayDynamicIndexingEXT", 4176 "StorageTensorArrayNonUniformIndexingEXT",
        4434 "StorageUniform16", 5288 "ComputeDerivativeGroupQuadsNV", 5297 "GroupNonUniformPartitionedNV",
        5350 "ComputeDerivativeGroupLinearNV", 5945 "BlockingPipesALTERA", 6089 "LongConstantCompositeINTEL",
        6094 "OptNoneINTEL", 6115 "Bfloat16ConversionINTEL"
    ];
    cases CooperativeMatrixLayout "spirv.coop_matrix_layout_khr" [0 "RowMajor", 1 "ColumnMajor"];
    flags CooperativeMatrixOperands "spirv.cooperative_matrix_operands_khr"
        [1 "ASigned", 2 "BSigned", 4 "CSigned", 8 "ResultSigned", 16 "AccSat"];
    cases CooperativeMatrixUse "spirv.coop_matrix_use_khr" [0 "MatrixA", 1 "MatrixB", 2 "MatrixAcc"];
    cases Decoration "spirv.decoration";
    cases Dim "spirv.dim" [3 "Cube", 4 "Rect", 5 "Buffer", 6 "SubpassData"];
    cases ExecutionMode "spirv.execution_mode" [5289 "DerivativeGroupQuadsNV", 5290 "DerivativeGroupLinearNV"];
    cases ExecutionModel "spirv.execution_model";
    cases FPEncoding "spirv.f_p_encoding";
    flags FPFastMathMode "spirv.fastmath_mode" [
        1 "NotNaN", 4 "NSZ", 65536 "AllowContractFastINTEL", 131072 "AllowReassocINTEL"
    ];
    cases FPRoundingMode "spirv.fp_rounding_mode";
    flags FunctionControl "spirv.function_control" [65536 "OptNoneINTEL"];
    cases GroupOperation "spirv.group_operation"
        [6 "PartitionedReduceNV", 7 "PartitionedInclusiveScanNV", 8 "PartitionedExclusiveScanNV"];
    cases ImageFormat "spirv.image_format";
    flags ImageOperands "spirv.image_operands";
    cases LinkageType "spirv.linkage_type";
    cases LoadCacheControl "spirv.load_cache_control" [
        0 "Uncached", 1 "Cached", 2 "Streaming", 3 "InvalidateAfterR", 4 "ConstCached"
    ];
    flags LoopControl "spirv.loop_control";
    cases MemoryModel "spirv.memory_model";
    cases PackedVectorFormat "spirv.packed_vector_format";
    flags SelectionControl "spirv.selection_control";
    cases StoreCacheControl "spirv.store_cache_control" [0 "Uncached", 1 "WriteThrough", 2 "WriteBack", 3 "Streaming"];
    + &abi::INTERFACE_VAR_ABI, records::EntryPointAbi::ATTR, records::Linkage::ATTR, records::LoadCache::ATTR,
    records::StoreCache::ATTR,
        records::MatrixKhr::ATTR, records::MatrixNv::ATTR, records::Limits::ATTR, &target::VCE, &target::TARGET_ENV,
        &target::EXTENSION,
        Version::ATTR, ClientApi::ATTR, Vendor::ATTR, DeviceType::ATTR,
}

enumeration! {
    /// A version of SPIR-V, numbered by its minor part.
    #[derive(PartialOrd, Ord)]
    pub enum Version as DIALECT["spirv.version"] {
        V1_0 = 0 "v1.0", V1_1 = 1 "v1.1", V1_2 = 2 "v1.2", V1_3 = 3 "v1.3", V1_4 = 4 "v1.4", V1_5 = 5 "v1.5",
        V1_6 = 6 "v1.6",
    }
}

enumeration! {
    /// The interface through which a device is given SPIR-V.
    pub enum ClientApi as DIALECT["spirv.client_api"] {
        Metal = 0 "Metal", OpenCl = 1 "OpenCL", Vulkan = 2 "Vulkan", WebGpu = 3 "WebGPU", Unknown = 4 "Unknown",
    }
}

enumeration! {
    /// The maker of a device.
    pub enum Vendor as DIALECT["spirv.vendor"] {
        Amd = 0 "AMD", Apple = 1 "Apple", Arm = 2 "ARM", Broadcom = 3 "Broadcom", Imagination = 4 "Imagination",
        Intel = 5 "Intel", Nvidia = 6 "NVIDIA", Qualcomm = 7 "Qualcomm", SwiftShader = 8 "SwiftShader",
        Unknown = 9 "Unknown",
    }
}

enumeration! {
    /// The kind of a device.
    pub enum DeviceType as DIALECT["spirv.device_type"] {
        Cpu = 0 "CPU", DiscreteGpu = 1 "DiscreteGPU", IntegratedGpu = 2 "IntegratedGPU", Other = 3 "Other",
        Unknown = 4 "Unknown",
    }
}

/// The decoration that an attribute called `name` stands for: `no_signed_wrap` is `NoSignedWrap`.
pub fn decoration_named(name: &[u8]) -> Option<spec::Decoration> {
    let letters = name.iter().copied().filter(|&letter| letter != b'_');
    let is_named = |case: &&(u32, String)| case.1.bytes().map(|letter| letter.to_ascii_lowercase()).eq(letters.clone());
    spec::Decoration::from_word(spec::Decoration::DEF.cases().iter().find(is_named)?.0)
}

/// The name of the attribute that stands for `decoration`.
pub fn decoration_name(decoration: spec::Decoration) -> String {
    let keyword = decoration.keyword().as_bytes();
    let mut name = String::new();
    for (index, letter) in keyword.iter().enumerate() {
        let is_lower = |index: usize| keyword.get(index).is_some_and(u8::is_ascii_lowercase);
        if index > 0 && letter.is_ascii_uppercase() && (is_lower(index - 1) || is_lower(index + 1)) {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase().into());
    }
    name
}
