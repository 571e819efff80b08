//! A SPIR-V validator whose messages say what would be right.

#[macro_use]
mod diagnostic;

#[allow(dead_code)]
mod classes;
#[allow(dead_code)]
mod features;
mod layout;
mod options;

pub use diagnostic::Diagnostic;
pub use options::Options;
pub use spvlab_grammar::{Api, TargetEnv};
use spvlab_ir::Module;

/// The rules that a binary breaks, in the order of its instructions. None means that it is valid.
pub fn validate(words: &[u32], options: &Options) -> Vec<Diagnostic> {
    match Module::from_words(words) {
        Ok(module) => validate_module(&module, options),
        Err(error) => vec![Diagnostic::undecodable(words, &error)],
    }
}

/// Like [`validate`], for a module fresh from [`Module::from_words`]. An edited module has lost
/// the kinds and order of its words, so validate its [`Module::to_words`].
pub fn validate_module(module: &Module, _options: &Options) -> Vec<Diagnostic> {
    let fault = layout::check(module, &features::Features::new(module)).err();
    Vec::from_iter(fault.map(|fault| fault.into_diagnostic(module)))
}
