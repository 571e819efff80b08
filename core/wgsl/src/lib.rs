//! WGSL to SPIR-V and back, through naga.
//!
//! ```
//! let words = spvlab_wgsl::compile("@compute @workgroup_size(8) fn main() {}").unwrap();
//! assert!(spvlab_wgsl::decompile(&words).unwrap().contains("@workgroup_size(8, 1, 1)"));
//! ```

mod compile;
mod decompile;
mod guard;
mod prepare;
mod tidy;
mod workgroup;

use std::error::Error;
use std::iter::successors;

use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Module, WithSpan};

pub use self::compile::{compile, compile_with_lines};
pub use self::decompile::decompile;

/// The compiler's name and version.
pub fn compiler() -> String {
    let manifest = include_str!("../Cargo.toml");
    let dependency = manifest.split("[dependencies.naga]").nth(1).unwrap_or_default();
    format!("naga {}", dependency.split('"').nth(1).unwrap_or_default().trim_start_matches('='))
}

fn validate(
    module: &Module,
    capabilities: Capabilities,
) -> Result<ModuleInfo, Box<WithSpan<ValidationError>>> {
    Validator::new(ValidationFlags::all(), capabilities).validate(module)
}

/// An error and its causes, on one line.
fn describe(error: &(dyn Error + 'static)) -> String {
    let causes = successors(Some(error), |&error| error.source());
    Vec::from_iter(causes.map(ToString::to_string)).join(": ")
}
