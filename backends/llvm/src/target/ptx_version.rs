//! Which version of PTX a module gets. An older one runs on more drivers, so it is the oldest that has all it uses.
//!
//! LLVM takes the oldest version that has the chip, and cannot see into inline assembly.

use std::fmt;

use tessir_engine::{Body, Op};
use tessir_llvm_dialects::llvm::InlineAsmOp;

/// A version as LLVM's features count it: 78 is 7.8.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(u32);

/// The versions that LLVM 22 knows, from the first that has the shuffles and votes which kernels use.
const KNOWN: [u32; 25] =
    [60, 61, 62, 63, 64, 65, 70, 71, 72, 73, 74, 75, 76, 77, 78, 80, 81, 82, 83, 84, 85, 86, 87, 88, 90];

/// For each version, the chips that it is the first to have.
const CHIPS: &[(u32, &[&str])] = &[
    (61, &["72"]),
    (63, &["75"]),
    (70, &["80"]),
    (71, &["86"]),
    (74, &["87"]),
    (78, &["89", "90"]),
    (80, &["90a"]),
    (86, &["100", "100a", "101", "101a"]),
    (87, &["120", "120a"]),
    (88, &["100f", "101f", "103", "103a", "103f", "120f", "121", "121a", "121f"]),
    (90, &["88", "110", "110a", "110f"]),
];

/// For each version, the parts of instructions that it added for chips which an earlier one has already.
const INSTRUCTIONS: &[(u32, &[&str])] = &[
    (63, &["nanosleep"]),
    (65, &["ldmatrix"]),
    (71, &[".parity"]),
    (73, &["stacksave", "alloca."]),
    (74, &["::evict_", ".L2::", "createpolicy", "applypriority", "discard."]),
    (75, &["fence.proxy.alias"]),
    (76, &["szext.", "bmsk."]),
    (78, &["::cta", "::cluster", "try_wait", "movmatrix"]),
    (80, &["_tx", "cp.async.bulk", "cp.reduce.async.bulk", "elect.sync", "wgmma.", "setmaxnreg", "fence.proxy.async"]),
    (80, &["fence.mbarrier_init", "prefetch.tensormap", ".cluster.arrive.relaxed", "%current_graph_exec"]),
    (81, &["st.async", "red.async", "multimem.", "%aggr_smem_size"]),
    (82, &["wgmma.mma_async.sp", ".mmio"]),
    (83, &["tensormap.replace", "tensormap.cp_fenceproxy", "fence.proxy.tensormap", ".b128"]),
    (85, &["::ordered_metadata"]),
    (86, &[".sync_restrict", "st.bulk"]),
];

impl Version {
    pub(super) const LATEST: Self = Self(KNOWN[KNOWN.len() - 1]);

    /// The version that a list of LLVM's features asks for.
    pub(super) fn named_in(features: &str) -> Option<Self> {
        features.split(',').filter_map(|feature| feature.strip_prefix("+ptx")?.parse().ok()).max().map(Self)
    }

    /// The oldest version for `chip`.
    pub(super) fn of_chip(chip: &str) -> Self {
        let number = chip.trim_start_matches("sm_");
        Self(CHIPS.iter().find(|(_, chips)| chips.contains(&number)).map_or(KNOWN[0], |&(version, _)| version))
    }

    /// The latest version that the inline assembly in `module` needs, with the first op that needs it.
    pub(super) fn of_assembly(module: &Body) -> Option<(Self, &Body, Op)> {
        let mut latest: Option<(Self, &Body, Op)> = None;
        module.walk_nested(&mut |ir, op| {
            let Some(assembly) = op.cast::<InlineAsmOp>(ir) else { return };
            let code = assembly.asm_string(ir).text(ir);
            let needed = INSTRUCTIONS.iter().rfind(|(_, parts)| parts.iter().any(|part| code.contains(part)));
            if let Some(&(version, _)) = needed
                && latest.is_none_or(|(earlier, ..)| earlier < Self(version))
            {
                latest = Some((Self(version), ir, op));
            }
        });
        latest
    }

    /// The known versions after this one, oldest first.
    pub(super) fn later(self) -> impl Iterator<Item = Self> {
        KNOWN.into_iter().map(Self).filter(move |&other| other > self)
    }

    /// LLVM's feature for it.
    pub(super) fn feature(self) -> String {
        format!("+ptx{}", self.0)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 10, self.0 % 10)
    }
}
