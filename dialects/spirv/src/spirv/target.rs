//! What a module declares that it uses, and what a device offers.

use rspirv::dr::Operand;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, AttrDef, Body, Context, Op, Result, Scope, Type, property};

use super::enums::{parse_case, print_case};
use super::records;
use super::requirements::core_since;
use super::spec::Capability;
use super::type_syntax::parse_u32;
use super::{ClientApi, DIALECT, DeviceType, Enumerant, Requirement, Vendor, Version};

/// `#spirv.vce`: a version with capabilities and extensions.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Vce {
    /// The version of SPIR-V.
    pub version: Version,
    /// The capabilities, which also stand for those that they imply.
    pub capabilities: Vec<Capability>,
    /// The names of the extensions, such as `SPV_KHR_8bit_storage`.
    pub extensions: Vec<String>,
}

property!(Vce => Vce, "a #spirv.vce", Vce::of, |cx, vce| vce.attr(cx));

impl Vce {
    /// The parts of `attr`, if it is of this kind.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let &[Some(version), Some(capabilities), Some(extensions)] = attr.params(cx, &VCE)? else { return None };
        Some(Self {
            version: Version::from_bits(version.as_i64(cx)? as u64)?,
            capabilities: capabilities
                .as_i32_array(cx)?
                .iter()
                .filter_map(|&word| Capability::from_word(word as u32))
                .collect(),
            extensions: extensions
                .as_array(cx)?
                .iter()
                .filter_map(|name| Some(name.as_string(cx)?.text(cx).into()))
                .collect(),
        })
    }

    /// Its attribute.
    pub fn attr(&self, cx: &Context) -> Attr {
        let capabilities: Vec<_> = self.capabilities.iter().map(|&capability| capability as i32).collect();
        let extensions: Vec<_> = self.extensions.iter().map(|name| Attr::string(cx, name)).collect();
        let version = Attr::int(cx, Type::I64, self.version.bits() as i64);
        Attr::dialect(cx, &VCE, &[version, Attr::i32_array(cx, &capabilities), Attr::array(cx, &extensions)].map(Some))
    }

    /// Its capabilities, each once, followed by those that they imply.
    pub fn implied_capabilities(&self) -> Vec<Capability> {
        let mut all = Vec::new();
        let mut next = 0;
        let mut found = self.capabilities.clone();
        loop {
            for capability in found {
                if !all.contains(&capability) {
                    all.push(capability);
                }
            }
            let Some(&capability) = all.get(next) else { return all };
            found = Operand::Capability(capability).required_capabilities();
            next += 1;
        }
    }

    /// Whether `name` has the form of an extension's name: `SPV_`, a vendor, `_` and more.
    pub fn is_extension_name(name: &str) -> bool {
        let vendor = name.strip_prefix("SPV_").and_then(|rest| rest.split_once('_')).map_or("", |parts| parts.0);
        !vendor.is_empty()
            && vendor.bytes().all(|letter| letter.is_ascii_uppercase())
            && name.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_')
    }
}

/// `#spirv.resource_limits`: the sizes that a device allows.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct ResourceLimits {
    /// The bytes of memory that a workgroup can share.
    pub max_compute_shared_memory_size: i64,
    /// The invocations in a workgroup.
    pub max_compute_workgroup_invocations: i64,
    /// The size of a workgroup in each dimension.
    pub max_compute_workgroup_size: Vec<i64>,
    /// The invocations in a subgroup.
    pub subgroup_size: i64,
    /// The least size that a subgroup can be given.
    pub min_subgroup_size: Option<i64>,
    /// The greatest size that a subgroup can be given.
    pub max_subgroup_size: Option<i64>,
    /// The arrays of `#spirv.coop_matrix_props_khr` and of `#spirv.coop_matrix_props_nv`.
    pub cooperative_matrix_properties: [Option<Attr>; 2],
}

impl Default for ResourceLimits {
    fn default() -> Self {
        Self {
            max_compute_shared_memory_size: records::SHARED_MEMORY,
            max_compute_workgroup_invocations: records::INVOCATIONS,
            max_compute_workgroup_size: records::WORKGROUP_SIZE.into(),
            subgroup_size: records::SUBGROUP_SIZE,
            min_subgroup_size: None,
            max_subgroup_size: None,
            cooperative_matrix_properties: [None; 2],
        }
    }
}

impl ResourceLimits {
    /// The parts of `attr`, if it is of this kind.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let &[memory, invocations, sizes, subgroup, least, greatest, khr, nv] =
            attr.params(cx, records::Limits::ATTR)?
        else {
            return None;
        };
        let int = |attr: Option<Attr>| attr?.as_i64(cx);
        let sizes = sizes
            .and_then(|sizes| sizes.as_array(cx))
            .map(|sizes| sizes.iter().filter_map(|size| size.as_i64(cx)).collect());
        Some(Self {
            max_compute_shared_memory_size: int(memory).unwrap_or(records::SHARED_MEMORY),
            max_compute_workgroup_invocations: int(invocations).unwrap_or(records::INVOCATIONS),
            max_compute_workgroup_size: sizes.unwrap_or_else(|| records::WORKGROUP_SIZE.into()),
            subgroup_size: int(subgroup).unwrap_or(records::SUBGROUP_SIZE),
            min_subgroup_size: int(least),
            max_subgroup_size: int(greatest),
            cooperative_matrix_properties: [khr, nv],
        })
    }

    /// Its attribute. A limit that does not fit an `i32` becomes the largest that does.
    pub fn attr(&self, cx: &Context) -> Attr {
        let int = |value: i64| Attr::int(cx, Type::I32, value.min(i32::MAX.into()));
        let sizes: Vec<_> = self.max_compute_workgroup_size.iter().map(|&size| int(size)).collect();
        let params = [
            Some(int(self.max_compute_shared_memory_size)),
            Some(int(self.max_compute_workgroup_invocations)),
            Some(Attr::array(cx, &sizes)),
            Some(int(self.subgroup_size)),
            self.min_subgroup_size.map(int),
            self.max_subgroup_size.map(int),
            self.cooperative_matrix_properties[0],
            self.cooperative_matrix_properties[1],
        ];
        records::Limits::new(cx, &params).attr()
    }
}

/// `#spirv.target_env`: what a device offers, and so which ops and types a module for it may use.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct TargetEnv {
    vce: Vce,
    capabilities: Vec<Capability>,
    /// How the device is driven.
    pub client_api: ClientApi,
    /// Who made it.
    pub vendor: Vendor,
    /// What it is. The text shows it only after a vendor.
    pub device_type: DeviceType,
    /// The vendor's number for it. The text shows it only after a device type.
    pub device_id: Option<u32>,
    /// Its sizes.
    pub limits: ResourceLimits,
}

/// SPIR-V 1.0 with the capability `Shader`: what holds where no op has a `spirv.target_env`.
impl Default for TargetEnv {
    fn default() -> Self {
        Self::new(Vce { version: Version::V1_0, capabilities: vec![Capability::Shader], extensions: Vec::new() })
    }
}

impl TargetEnv {
    /// The name under which an op has it.
    pub const NAME: &str = "spirv.target_env";
    /// The descriptor of its attribute.
    pub const ATTR: &'static AttrDef = &TARGET_ENV;

    /// An unknown device with the default limits that offers `vce`.
    pub fn new(vce: Vce) -> Self {
        let capabilities = vce.implied_capabilities();
        let limits = ResourceLimits::default();
        let client_api = ClientApi::Unknown;
        let vendor = Vendor::Unknown;
        let device_type = DeviceType::Unknown;
        Self { vce, capabilities, client_api, vendor, device_type, device_id: None, limits }
    }

    /// The parts of `attr`, if it is of this kind.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let &[Some(vce), Some(device), id, Some(limits)] = attr.params(cx, &TARGET_ENV)? else { return None };
        let &[api, vendor, kind] = device.as_i64_array(cx)? else { return None };
        Some(Self {
            client_api: ClientApi::from_bits(api as u64)?,
            vendor: Vendor::from_bits(vendor as u64)?,
            device_type: DeviceType::from_bits(kind as u64)?,
            device_id: id.and_then(|id| Some(id.as_i64(cx)? as u32)),
            limits: ResourceLimits::of(cx, limits)?,
            ..Self::new(Vce::of(cx, vce)?)
        })
    }

    /// The `spirv.target_env` of `op`, or of the nearest op around it that has one.
    pub fn lookup(scope: &Scope<'_>, op: Op) -> Option<Self> {
        let around = || scope.ancestors(op).find_map(|outer| outer.op.attr(outer.ir, Self::NAME));
        Self::of(scope, op.attr(scope, Self::NAME).or_else(around)?)
    }

    /// Its attribute.
    pub fn attr(&self, cx: &Context) -> Attr {
        self.attr_with(cx, self.limits.attr(cx))
    }

    fn attr_with(&self, cx: &Context, limits: Attr) -> Attr {
        let device = [self.client_api.bits(), self.vendor.bits(), self.device_type.bits()].map(|bits| bits as i64);
        let id = self.device_id.map(|id| Attr::int(cx, Type::I64, id.into()));
        Attr::dialect(cx, &TARGET_ENV, &[Some(self.vce.attr(cx)), Some(Attr::i64_array(cx, &device)), id, Some(limits)])
    }

    /// Its version, capabilities and extensions, as they were given.
    pub fn vce(&self) -> &Vce {
        &self.vce
    }

    /// Whether it has `capability`, or one that implies it.
    pub fn allows_capability(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// Whether it has the extension `name`, or a version that includes it.
    pub fn allows_extension(&self, name: &str) -> bool {
        self.vce.extensions.iter().any(|own| own == name)
            || core_since(name).is_some_and(|since| since <= self.vce.version)
    }

    /// Whether it meets `requirement`.
    pub fn allows(&self, requirement: &Requirement) -> bool {
        match requirement {
            Requirement::MinVersion(version) => self.vce.version >= *version,
            Requirement::MaxVersion(version) => self.vce.version <= *version,
            Requirement::AnyCapability(any) => any.iter().any(|&capability| self.allows_capability(capability)),
            Requirement::AnyExtension(any) => any.iter().any(|name| self.allows_extension(name)),
        }
    }

    /// Whether a value can have the type `ty`. To ask about a type in memory, ask about a pointer to it.
    pub fn allows_type(&self, cx: &Context, ty: Type) -> bool {
        super::is_spirv_type(cx, ty) && Requirement::of_type(cx, ty).iter().all(|requirement| self.allows(requirement))
    }

    /// Whether it allows `op` with its attributes and types. The ops in its regions are not looked at.
    pub fn allows_op(&self, ir: &Body, op: Op) -> bool {
        let of_types = Requirement::types_of(ir, op).into_iter().flat_map(|ty| Requirement::of_type(ir, ty));
        Requirement::of_op(ir, op).into_iter().chain(of_types).all(|requirement| self.allows(&requirement))
    }
}

pub(super) static VCE: AttrDef = AttrDef::new(&DIALECT, "spirv.vce", parse_vce, print_vce);
pub(super) static TARGET_ENV: AttrDef = AttrDef::new(&DIALECT, "spirv.target_env", parse_target, print_target);
pub(super) static EXTENSION: AttrDef = AttrDef::new(
    &DIALECT,
    "spirv.ext",
    |p| {
        p.expect(TokenKind::Less)?;
        let name = parse_extension(p)?;
        p.expect(TokenKind::Greater).map(|()| Attr::dialect(p, &EXTENSION, &[Some(Attr::string(p, name))]))
    },
    |p, attr| {
        let name = attr.params(p.cx(), &EXTENSION).and_then(|params| (*params.first()?)?.as_string(p.cx()));
        if let Some(name) = name {
            p.str(&format!("<{}>", name.text(p.cx())));
        }
    },
);

fn parse_extension(p: &mut Parser<'_>) -> Result<String> {
    if !std::str::from_utf8(p.text()).is_ok_and(Vce::is_extension_name) {
        return Err(p.expected("an extension such as SPV_KHR_8bit_storage"));
    }
    p.keyword().map(String::from)
}

fn parse_vce(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(TokenKind::Less)?;
    let mut vce = Vce { version: Version::parse(p)?, capabilities: Vec::new(), extensions: Vec::new() };
    p.expect(TokenKind::Comma)?;
    p.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
        parse_case(p).map(|capability| vce.capabilities.push(capability))
    })?;
    p.expect(TokenKind::Comma)?;
    p.list(TokenKind::LSquare, TokenKind::RSquare, |p| parse_extension(p).map(|name| vce.extensions.push(name)))?;
    p.expect(TokenKind::Greater).map(|()| vce.attr(p))
}

fn print_vce(p: &mut AttrPrinter<'_>, attr: Attr) {
    let Some(vce) = Vce::of(p.cx(), attr) else { return };
    p.str(&format!("<{}, [", vce.version.keyword()));
    p.separated(vce.capabilities, ", ", print_case);
    p.str(&format!("], [{}]>", vce.extensions.join(", ")));
}

/// Reads an attribute of the kind `def` in its full form.
pub(super) fn parse_full(p: &mut Parser<'_>, def: &'static AttrDef) -> Result<Attr> {
    if p.at(TokenKind::HashIdent) { p.stripped_attr(def) } else { Err(p.expected(&format!("a `#{}`", def.name()))) }
}

fn parse_target(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(TokenKind::Less)?;
    let vce = parse_full(p, &VCE)?;
    let mut env = Vce::of(p, vce).map(TargetEnv::new).unwrap_or_default();
    p.expect(TokenKind::Comma)?;
    if p.eat_keyword("api") {
        p.expect(TokenKind::Equal)?;
        env.client_api = ClientApi::parse(p)?;
        p.expect(TokenKind::Comma)?;
    }
    if p.at(TokenKind::BareIdent) {
        env.vendor = Vendor::parse(p)?;
        if p.eat(TokenKind::Colon) {
            env.device_type = DeviceType::parse(p)?;
            env.device_id = if p.eat(TokenKind::Colon) { Some(parse_u32(p)?) } else { None };
        }
        p.expect(TokenKind::Comma)?;
    }
    let limits = parse_full(p, records::Limits::ATTR)?;
    p.expect(TokenKind::Greater).map(|()| env.attr_with(p, limits))
}

fn print_target(p: &mut AttrPrinter<'_>, attr: Attr) {
    let cx = p.cx();
    let (Some(env), Some(&[Some(vce), .., Some(limits)])) = (TargetEnv::of(cx, attr), attr.params(cx, &TARGET_ENV))
    else {
        return;
    };
    p.str("<#spirv.vce");
    print_vce(p, vce);
    if env.client_api != ClientApi::Unknown {
        p.str(&format!(", api={}", env.client_api.keyword()));
    }
    if env.vendor != Vendor::Unknown {
        p.str(&format!(", {}", env.vendor.keyword()));
        if env.device_type != DeviceType::Unknown {
            let id = env.device_id.map(|id| format!(":{id}")).unwrap_or_default();
            p.str(&format!(":{}{id}", env.device_type.keyword()));
        }
    }
    p.str(", ");
    p.attr(limits);
    p.char(b'>');
}
