//! The examples in the toolbar. Their sources are in `www/examples`.

use spvlab_protocol::{Catalog, PassChoice, Session, Step, Tab, View};

pub struct Example {
    pub title: &'static str,
    pub file: &'static str,
    pub source: &'static str,
    /// The pass that the example is about, and opens on.
    pub pass: &'static str,
    pub tab: Tab,
}

macro_rules! example {
    ($title:literal, $file:literal, $pass:literal, $tab:ident) => {
        Example {
            title: $title,
            file: $file,
            source: include_str!(concat!("../../../www/examples/", $file)),
            pass: $pass,
            tab: Tab::$tab,
        }
    };
}

/// The page opens on the first.
pub const EXAMPLES: &[Example] = &[
    example!("A loop and a branch", "loop-and-branch.spvasm", "ssa-rewrite", Diff),
    example!("Forwarding stores", "store-cache.spvasm", "store-cache", Diff),
    example!("Stores in a loop", "store-loop.spvasm", "store-cache", Diff),
    example!("A store to one lane", "store-swizzle.spvasm", "store-cache", Diff),
    example!(
        "Inlining an early return",
        "early-return.spvasm",
        "inline-entry-points-exhaustive",
        Diff
    ),
    example!("Splitting a struct", "local-struct.spvasm", "scalar-replacement", Diff),
    example!("Unrolling a short loop", "short-loop.spvasm", "loop-unroll", Diff),
    example!("A switch on a constant", "constant-switch.spvasm", "eliminate-dead-branches", Diff),
    example!("Lowering subroutines", "subroutines.spvasm", "lower-subroutines", Diff),
    example!("Legalizing HLSL", "hlsl-textures.spvasm", "trace-resources", Diff),
    example!("Dead memory", "dead-memory.spvasm", "eliminate-dead-code-aggressive", Diff),
    example!("An unused sample", "unused-sample.spvasm", "eliminate-dead-code-aggressive", Diff),
    example!("Narrowing a load", "narrow-load.spvasm", "reduce-load-size", Diff),
    example!("Inexact float algebra", "float-algebra.spvasm", "fold-float-algebra", Diff),
    example!("A fragment shader", "rings.spvasm", "redundancy-elimination", Run),
    example!("GLSL: a ripple", "ripple.frag", "inline-entry-points-exhaustive", Diff),
    example!("WGSL: a prefix sum", "prefix-sum.wgsl", "ssa-rewrite", Diff),
    example!("Catching a miscompile", "miscompile.spvasm", "broken-store-cache", Run),
    example!("A loop becomes a selection", "loop-to-selection.spvasm", "loop-to-selection", Diff),
];

impl Example {
    /// The example under the first recipe that has its pass. If none has, the pass goes first.
    pub fn session(&self, catalog: &Catalog) -> Session {
        let recipe =
            catalog.recipes.iter().find(|it| it.passes.iter().any(|pass| pass.name == self.pass));
        let mut passes = recipe.unwrap_or(&catalog.recipes[0]).passes.clone();
        let index = passes.iter().position(|pass| pass.name == self.pass).unwrap_or_else(|| {
            passes.insert(0, PassChoice { name: self.pass.to_owned(), enabled: true });
            0
        });
        passes[index].enabled = true;
        let view = View { step: Step::Pass(index), tab: self.tab, ..View::default() };
        Session { passes, view, ..self.input() }
    }

    pub fn input(&self) -> Session {
        Session::of_file(self.file.into(), self.source.into())
    }
}
