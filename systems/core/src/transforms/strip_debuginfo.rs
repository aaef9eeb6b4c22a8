//! `--strip-debuginfo`.

use tessir_engine::{Location, PassContext, PassDef, Result};

/// Makes the location of every op and block argument unknown.
pub static STRIP_DEBUGINFO: PassDef = PassDef::new("strip-debuginfo", "Make every location unknown", run);

fn run(pass: &mut PassContext<'_>) -> Result {
    pass.map_bodies(|pass| {
        pass.ir.set_all_locations(Location::UNKNOWN);
        Ok(())
    })?;
    pass.ir.set_location(pass.op, Location::UNKNOWN);
    Ok(())
}
