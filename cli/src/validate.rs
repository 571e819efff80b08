//! `spvlab val`, and the validation that other subcommands share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spvlab::grammar::{TargetEnv, instructions};
use spvlab::ir::Module;
use spvlab::text::{Line, Printer};
use spvlab::validate::{Diagnostic, Options, can_judge_module, validate, validate_module};

use crate::files::Loaded;
use crate::link;
use crate::report::{self, Failure};

/// Check that a module is valid
#[derive(clap::Args)]
pub struct Arguments {
    /// The module
    #[arg(default_value = "-")]
    file: PathBuf,

    #[command(flatten)]
    rules: Rules,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Validation")]
pub struct Rules {
    /// Where the module is to run, such as vulkan1.1 or spv1.3 [default: spv1.6]
    #[arg(long, value_name = "ENV", value_parser = target_env(), hide_possible_values = true)]
    target_env: Option<TargetEnv>,

    /// Allow what legalization removes from HLSL's output
    #[arg(long)]
    before_hlsl_legalization: bool,

    /// Allow logical pointers to be stored, chosen, passed and returned
    #[arg(long)]
    relax_logical_pointer: bool,

    /// Allow a struct to be stored as another with the same members
    #[arg(long)]
    relax_struct_store: bool,

    /// Align vectors in blocks as their components
    #[arg(long)]
    relax_block_layout: bool,

    /// Lay uniform buffers out as storage buffers
    #[arg(long)]
    uniform_buffer_standard_layout: bool,

    /// Align everything in a buffer as its scalars
    #[arg(long)]
    scalar_block_layout: bool,

    /// Align everything in a Workgroup block as its scalars
    #[arg(long)]
    workgroup_scalar_block_layout: bool,

    /// Don't check offsets and strides
    #[arg(long)]
    skip_block_layout: bool,

    /// Allow a run-time texel offset outside a gather, as VK_KHR_maintenance8 does
    #[arg(long)]
    allow_offset_texture_operand: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let loaded = link::load_module(&arguments.file)?;
    let (words, options) = (&loaded.input.words, arguments.rules.options());
    let Ok(module) = Module::from_words(words) else {
        return require_none(&loaded, &validate(words, &options));
    };
    if !can_judge_module(&module) {
        let name = &loaded.name;
        report::warning(format_args!("{name}: not checked: it uses an unknown extension"));
    }
    require_none(&loaded, &validate_module(&module, &options))
}

pub fn target_env() -> impl TypedValueParser<Value = TargetEnv> {
    PossibleValuesParser::new(TargetEnv::ALL.iter().map(|target| target.name))
        .map(|name| TargetEnv::named(&name).expect("the name is from the list"))
}

impl Rules {
    pub fn options(&self) -> Options {
        Options {
            target: self.target_env.unwrap_or_default(),
            before_hlsl_legalization: self.before_hlsl_legalization,
            relax_logical_pointer: self.relax_logical_pointer,
            relax_struct_store: self.relax_struct_store,
            relax_block_layout: self.relax_block_layout,
            uniform_buffer_standard_layout: self.uniform_buffer_standard_layout,
            scalar_block_layout: self.scalar_block_layout,
            workgroup_scalar_block_layout: self.workgroup_scalar_block_layout,
            skip_block_layout: self.skip_block_layout,
            allow_offset_texture_operand: self.allow_offset_texture_operand,
        }
    }
}

/// Shows each problem at its line of the user's text, or else with its instruction.
pub fn require_none(
    Loaded { name, input }: &Loaded,
    problems: &[Diagnostic],
) -> Result<(), Failure> {
    if problems.is_empty() {
        return Ok(());
    }
    let printer = Printer::of_module(&input.words, &input.names);
    for problem in problems {
        let message = problem.message(|id| printer.name(id));
        let Some(ordinal) = problem.ordinal else {
            Failure::Refused.because(format_args!("{name}: {message}"));
            continue;
        };
        let source = input.source.as_ref();
        match source.and_then(|source| Some((source, source.error_at(ordinal, message.clone())?))) {
            Some((source, error)) => report::diagnostics(name, &source.text, &[error]),
            None => {
                let mut line = Line::default();
                let raw = instructions(&input.words).flatten().nth(ordinal);
                let printed = raw.and_then(|raw| printer.print(&raw, &mut line).ok());
                let place = format!("{name}, instruction {}", ordinal + 1);
                report::at_instruction(&message, &place, printed.map(|()| line.text.as_str()));
            }
        }
    }
    Err(Failure::Refused)
}
