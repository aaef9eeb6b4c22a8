//! `--map-memref-spirv-storage-class`.

use tessir_engine::arena::TypeList;
use tessir_engine::interned::{NamedAttr, TypeKind};
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;
use tessir_gpu_dialects::gpu::AddressSpace;
use tessir_spirv_dialects::spirv::spec::{Capability, StorageClass};
use tessir_spirv_dialects::spirv::{self, Enumerant, TargetEnv};

/// The API whose numbers the memory spaces are.
#[derive(Clone, Copy)]
pub(super) enum Client {
    Vulkan,
    OpenCl,
}

impl OptionValue for Client {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "vulkan" => Ok(Self::Vulkan),
            "opencl" => Ok(Self::OpenCl),
            _ => Err("vulkan or opencl".into()),
        }
    }
}

impl Client {
    /// The storage class that a memory space stands for.
    pub fn class_of(self, cx: &Context, space: Option<Attr>) -> Option<StorageClass> {
        use StorageClass::*;
        let number = match space {
            None => 0,
            Some(space) if space == AddressSpace::Global.attr(cx) => 0,
            Some(space) if space == AddressSpace::Workgroup.attr(cx) => 3,
            Some(space) if space == AddressSpace::Private.attr(cx) => 6,
            Some(space) if space.as_int(cx).is_some() => space.as_i64(cx)?,
            Some(space) => return StorageClass::of(cx, space),
        };
        Some(match (self, number) {
            (Self::Vulkan, 0) => StorageBuffer,
            (Self::OpenCl, 0) => CrossWorkgroup,
            (_, 1) => Generic,
            (_, 3) => Workgroup,
            (Self::Vulkan, 4) => Uniform,
            (Self::OpenCl, 4) | (Self::Vulkan, 8) => UniformConstant,
            (_, 5) => Private,
            (_, 6) => Function,
            (Self::Vulkan, 7) => PushConstant,
            (Self::OpenCl, 7) | (Self::Vulkan, 12) => Image,
            (Self::Vulkan, 9) => Input,
            (Self::Vulkan, 10) => Output,
            (Self::Vulkan, 11) => PhysicalStorageBuffer,
            _ => return None,
        })
    }
}

static CLIENT: PassOption<Client> = PassOption::new(
    "client-api",
    "vulkan",
    "Whose numbers the memory spaces are, unless the target says: vulkan or opencl",
);

/// Gives each memref a storage class for its memory space.
pub static MAP_MEMREF_SPIRV_STORAGE_CLASS: PassDef =
    PassDef::new("map-memref-spirv-storage-class", "Give memrefs SPIR-V's storage classes as memory spaces", |pass| {
        let cx = pass.cx();
        let env = TargetEnv::lookup(&pass.scope(), pass.op);
        let client = match env {
            Some(env) if env.allows_capability(Capability::Kernel) => Client::OpenCl,
            Some(env) if env.allows_capability(Capability::Shader) => Client::Vulkan,
            _ => *pass.option(&CLIENT),
        };
        pass.map_bodies(|body| {
            let mut mapper = Mapper { cx, client, known: HashMap::default() };
            let ir = &mut *body.ir;
            ir.roots().collect::<Vec<_>>().into_iter().try_for_each(|region| mapper.region(ir, region))?;
            ir.walk().collect::<Vec<_>>().into_iter().try_for_each(|op| mapper.op(ir, op))
        })?;
        Mapper { cx, client, known: HashMap::default() }.op(pass.ir, pass.op)
    })
    .builds(&[&spirv::DIALECT])
    .options(&[&CLIENT]);

struct Mapper<'a> {
    cx: &'a Context,
    client: Client,
    known: HashMap<Attr, Attr>,
}

impl Mapper<'_> {
    fn op(&mut self, ir: &mut Body, op: Op) -> Result {
        let at = op.location(ir);
        op.results(ir).to_list().into_iter().try_for_each(|value| self.value(ir, value))?;
        op.local_regions(ir).collect::<Vec<_>>().into_iter().try_for_each(|region| self.region(ir, region))?;
        for slot in 0..op.props(ir).len() {
            let old = op.prop(ir, slot);
            let new = op.prop(ir, slot).map(|attr| self.attr(attr, at)).transpose()?;
            if old != new {
                ir.set_prop(op, slot, new);
            }
        }
        let dict = op.attr_dict(ir).map(|dict| self.attr(dict, at)).transpose()?;
        if dict != op.attr_dict(ir) {
            ir.set_attr_dict(op, dict);
        }
        Ok(())
    }

    fn region(&mut self, ir: &mut Body, region: Region) -> Result {
        let args: Vec<Value> = region.blocks(ir).flat_map(|block| block.args(ir)).collect();
        args.into_iter().try_for_each(|arg| self.value(ir, arg))
    }

    fn value(&mut self, ir: &mut Body, value: Value) -> Result {
        let ty = self.ty(value.ty(ir), value.location(ir))?;
        if ty != value.ty(ir) {
            ir.set_type(value, ty);
        }
        Ok(())
    }

    fn ty(&mut self, ty: Type, at: Location) -> Result<Type> {
        if ty.is_number() { Ok(ty) } else { Ok(self.attr(ty.into(), at)?.as_type().unwrap_or(ty)) }
    }

    fn types(&mut self, types: &[Type], at: Location) -> Result<TypeList> {
        types.iter().map(|&ty| self.ty(ty, at)).collect()
    }

    fn attr(&mut self, attr: Attr, at: Location) -> Result<Attr> {
        if let Some(&known) = self.known.get(&attr) {
            return Ok(known);
        }
        let mapped = recurse(|| self.map(attr, at))?;
        self.known.insert(attr, mapped);
        Ok(mapped)
    }

    fn map(&mut self, attr: Attr, at: Location) -> Result<Attr> {
        let cx = self.cx;
        let client = self.client;
        if let Some(items) = attr.as_array(cx) {
            return Ok(Attr::array(cx, &items.iter().map(|&item| self.attr(item, at)).collect::<Result<Vec<_>>>()?));
        }
        if let Some(entries) = attr.as_dict(cx) {
            let entry = |entry: &NamedAttr| Ok(NamedAttr { value: self.attr(entry.value, at)?, ..*entry });
            return Ok(Attr::dict(cx, &entries.iter().map(entry).collect::<Result<Vec<_>>>()?));
        }
        let Some(ty) = attr.as_type() else { return Ok(attr) };
        let class = |space| match client.class_of(cx, space) {
            Some(class) => Ok(Some(class.attr(cx))),
            None => Err(Diagnostic::error(
                at,
                format!("the memory space of '{}' has no storage class in SPIR-V", ty.display(cx)),
            )),
        };
        Ok(Attr::from(match ty.kind(cx) {
            TypeKind::MemRef(own) => {
                Type::memref(cx, own.shape, self.ty(own.element, at)?, own.layout, class(own.memory_space)?)
            }
            TypeKind::UnrankedMemRef(element, space) => {
                Type::new(cx, TypeKind::UnrankedMemRef(self.ty(element, at)?, class(space)?))
            }
            TypeKind::Function(own) => Type::function(cx, &self.types(own.inputs, at)?, &self.types(own.results, at)?),
            TypeKind::Tuple(parts) => Type::new(cx, TypeKind::Tuple(&self.types(parts, at)?)),
            _ => ty,
        }))
    }
}
