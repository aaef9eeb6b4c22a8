//! `--spirv-update-vce`.

use tessir_engine::{Body, HashSet, Op, OpKind, PassContext, PassDef, Result, Type};
use tessir_spirv_dialects::spirv::{Enumerant, ModuleOp, Requirement, TargetEnv, Vce, Version};

/// Gives a `spirv.module` the least version, capabilities and extensions that its contents need.
pub static SPIRV_UPDATE_VCE: PassDef = PassDef::new(
    "spirv-update-vce",
    "Work out the version, capabilities and extensions that a SPIR-V module needs",
    update,
)
.on(ModuleOp::DEF);

fn update(pass: &mut PassContext<'_>) -> Result {
    let module = ModuleOp::wrap(pass.op);
    let env = target_of(pass)?;
    let vce = minimal_vce(pass.ir, module, &env)?;
    module.set_vce_triple(pass.ir, Some(vce));
    Ok(())
}

pub(super) fn target_of(pass: &PassContext<'_>) -> Result<TargetEnv> {
    let missing = || pass.op.error(pass.ir, "needs a 'spirv.target_env', on itself or on an op around it");
    TargetEnv::lookup(&pass.scope(), pass.op).ok_or_else(missing)
}

/// What `module` needs. Where one of several capabilities or extensions would do, it is the first that `env` has.
///
/// # Errors
/// At the first op that `env` does not allow.
pub fn minimal_vce(ir: &Body, module: ModuleOp, env: &TargetEnv) -> Result<Vce> {
    let vce = Vce { version: Version::V1_0, capabilities: Vec::new(), extensions: Vec::new() };
    let mut needs = Needs { env, vce, types: HashSet::default() };
    needs.op(ir, *module)?;
    Ok(Vce { capabilities: needs.vce.implied_capabilities(), ..needs.vce })
}

struct Needs<'a> {
    env: &'a TargetEnv,
    vce: Vce,
    /// The types whose needs are in `vce`.
    types: HashSet<Type>,
}

impl Needs<'_> {
    fn op(&mut self, ir: &Body, op: Op) -> Result {
        if op.has(ir, tessir_engine::Traits::ISOLATED) {
            let body = op.body(ir);
            body.walk_post_order().try_for_each(|inner| tessir_engine::recurse(|| self.op(body, inner)))?;
        }
        let mut all = Requirement::of_op(ir, op);
        all.extend(
            Requirement::types_of(ir, op)
                .into_iter()
                .filter(|&ty| self.types.insert(ty))
                .flat_map(|ty| Requirement::of_type(ir, ty)),
        );
        all.iter()
            .try_for_each(|requirement| self.add(requirement))
            .map_err(|what| op.error(ir, format_args!("needs {what}, which 'spirv.target_env' does not offer")))
    }

    /// Returns what is missing, if the target does not meet `requirement`.
    fn add(&mut self, requirement: &Requirement) -> Result<(), String> {
        let env = self.env;
        let vce = &mut self.vce;
        match requirement {
            _ if !env.allows(requirement) => return Err(requirement.to_string()),
            Requirement::MinVersion(version) => vce.version = vce.version.max(*version),
            Requirement::AnyExtension(any) => {
                let chosen = any.iter().find(|name| env.allows_extension(name));
                let is_new = chosen.filter(|&&name| !vce.extensions.iter().any(|own| own == name));
                vce.extensions.extend(is_new.map(|&name| name.into()));
            }
            Requirement::AnyCapability(any) => {
                let chosen = any.iter().copied().find(|&capability| env.allows_capability(capability));
                if let Some(chosen) = chosen.filter(|chosen| !vce.capabilities.contains(chosen)) {
                    vce.capabilities.push(chosen);
                    let own = Requirement::of_capability(chosen);
                    own.iter()
                        .try_for_each(|own| self.add(own))
                        .map_err(|what| format!("{what} for the capability {}", chosen.keyword()))?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
