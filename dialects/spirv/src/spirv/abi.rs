//! The attributes that say how a kernel meets its caller, and the check of all attributes called `spirv.*`.

use tessir_engine::interfaces::AttrSite;
use tessir_engine::interned::NamedAttr;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, AttrDef, Context, Function, Op, Result, Scope, Type};

use super::enums::parse_case;
use super::records;
use super::spec::{Decoration, StorageClass};
use super::type_syntax::parse_u32;
use super::{DIALECT, Enumerant, TargetEnv, target};

/// The name of the attribute that gives a function's argument a `#spirv.decoration`.
pub const ARGUMENT_DECORATION: &str = "spirv.decoration";

/// The name of the dictionary that has an argument's other decorations, as an op's attributes would. MLIR lacks it.
pub const MORE_ARGUMENT_DECORATIONS: &str = "spirv.decorations";

/// The name of the attribute of a `spirv.PtrAccessChain` that has the `ArrayStride` of its base's type.
pub const POINTER_STRIDE: &str = "array_stride";

/// The name of the attribute that decorates float arithmetic `NoContraction`.
pub const NO_CONTRACTION: &str = "no_contraction";

/// The name of the attribute that has the `FPRoundingMode` of a conversion.
pub const ROUNDING_MODE: &str = "fp_rounding_mode";

/// `#spirv.entry_point_abi`: marks a function as an entry point.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub struct EntryPointAbi {
    /// The size of a workgroup in each dimension.
    pub workgroup_size: Option<Vec<i32>>,
    /// The size of a subgroup.
    pub subgroup_size: Option<i32>,
    /// The width of the floats whose signed zeros, infinities and NaNs must be kept.
    pub target_width: Option<i32>,
}

impl EntryPointAbi {
    /// The name under which a function has it.
    pub const NAME: &str = "spirv.entry_point_abi";

    /// The parts of `attr`, if it is of this kind.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let &[workgroup_size, subgroup_size, target_width] = attr.params(cx, records::EntryPointAbi::ATTR)? else {
            return None;
        };
        let int = |attr: Option<Attr>| Some(attr?.as_i64(cx)? as i32);
        let workgroup_size = workgroup_size.and_then(|sizes| sizes.as_i32_array(cx)).map(<[i32]>::to_vec);
        Some(Self { workgroup_size, subgroup_size: int(subgroup_size), target_width: int(target_width) })
    }

    /// Its attribute.
    pub fn attr(&self, cx: &Context) -> Attr {
        let int = |value: Option<i32>| value.map(|value| Attr::int(cx, Type::I32, value.into()));
        let sizes = self.workgroup_size.as_ref().map(|sizes| Attr::i32_array(cx, sizes));
        Attr::dialect(cx, records::EntryPointAbi::ATTR, &[sizes, int(self.subgroup_size), int(self.target_width)])
    }
}

/// `#spirv.interface_var_abi`: the global variable that stands for an argument of an entry point.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct InterfaceVarAbi {
    /// The variable's descriptor set.
    pub descriptor_set: u32,
    /// Its binding in that set.
    pub binding: u32,
    /// Its storage class, for an argument that is a scalar; a pointer has its own.
    pub storage_class: Option<StorageClass>,
}

impl InterfaceVarAbi {
    /// The name under which an argument has it.
    pub const NAME: &str = "spirv.interface_var_abi";

    /// The parts of `attr`, if it is of this kind.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let &[Some(set), Some(binding), class] = attr.params(cx, &INTERFACE_VAR_ABI)? else { return None };
        let storage_class = class.and_then(|class| Enumerant::of(cx, class));
        Some(Self { descriptor_set: set.as_i64(cx)? as u32, binding: binding.as_i64(cx)? as u32, storage_class })
    }

    /// Its attribute.
    pub fn attr(self, cx: &Context) -> Attr {
        let [set, binding] =
            [self.descriptor_set, self.binding].map(|value| Some(Attr::int(cx, Type::I64, value.into())));
        Attr::dialect(cx, &INTERFACE_VAR_ABI, &[set, binding, self.storage_class.map(|class| class.attr(cx))])
    }
}

pub(super) static INTERFACE_VAR_ABI: AttrDef =
    AttrDef::new(&DIALECT, "spirv.interface_var_abi", parse_variable, print_variable);

/// Reads `(set, binding)`.
pub(super) fn parse_binding(p: &mut Parser<'_>) -> Result<[u32; 2]> {
    p.expect(TokenKind::LParen)?;
    let set = parse_u32(p)?;
    p.expect(TokenKind::Comma)?;
    let binding = parse_u32(p)?;
    p.expect(TokenKind::RParen).map(|()| [set, binding])
}

fn parse_variable(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(TokenKind::Less)?;
    let [descriptor_set, binding] = parse_binding(p)?;
    let storage_class = if p.eat(TokenKind::Comma) { Some(parse_case(p)?) } else { None };
    p.expect(TokenKind::Greater)?;
    Ok(InterfaceVarAbi { descriptor_set, binding, storage_class }.attr(p))
}

fn print_variable(p: &mut AttrPrinter<'_>, attr: Attr) {
    if let Some(abi) = InterfaceVarAbi::of(p.cx(), attr) {
        let class = abi.storage_class.map(|class| format!(", {}", class.keyword())).unwrap_or_default();
        p.str(&format!("<({}, {}){class}>", abi.descriptor_set, abi.binding));
    }
}

pub(super) fn verify_attribute(op: Op, site: AttrSite, entry: NamedAttr, ir: &Scope<'_>) -> Result {
    let name = entry.name.text(ir);
    let value = entry.value;
    let is_right = match site {
        AttrSite::Op if name == EntryPointAbi::NAME => value.params(ir, records::EntryPointAbi::ATTR).is_some(),
        AttrSite::Op if name == TargetEnv::NAME => value.params(ir, &target::TARGET_ENV).is_some(),
        AttrSite::Argument(_) if name == ARGUMENT_DECORATION => Decoration::of(ir, value).is_some(),
        AttrSite::Argument(_) if name == MORE_ARGUMENT_DECORATIONS => {
            let is_decoration = |entry: &NamedAttr| super::decoration_named(entry.name.bytes(ir)).is_some();
            let is_right = value.as_dict(ir).is_some_and(|entries| entries.iter().all(is_decoration));
            ensure!(op, ir, is_right, "needs '{name}' to be a dictionary of decorations, such as {{alignment = 4}}");
            true
        }
        AttrSite::Argument(index) if name == InterfaceVarAbi::NAME => {
            let abi = InterfaceVarAbi::of(ir, value);
            let ty = op.interface::<Function>(ir).and_then(|function| (function.signature)(ir, op).inputs.get(index));
            let is_allowed = abi.is_none_or(|abi| abi.storage_class.is_none()) || ty.is_none_or(|ty| ty.is_number());
            ensure!(
                op,
                ir,
                is_allowed,
                "gives argument #{index} a storage class in '{name}', but only a scalar takes one"
            );
            abi.is_some()
        }
        _ => {
            let known = match site {
                AttrSite::Op => "an op can have 'spirv.entry_point_abi' and 'spirv.target_env'",
                AttrSite::Argument(_) => {
                    "an argument can have 'spirv.interface_var_abi', 'spirv.decoration' and 'spirv.decorations'"
                }
                AttrSite::Result(_) => "a result can have no attribute of the dialect",
            };
            return Err(op.error(ir, format_args!("has the attribute '{name}', but {known}")));
        }
    };
    ensure!(op, ir, is_right, "needs '{name}' to be a #{name}, but it is {}", value.display(ir));
    Ok(())
}
