//! `spvlab opt`

mod batch;
mod checks;
mod displays;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Instant;

use spvlab::grammar::bytes_from_words;
use spvlab::ir::{Editor, Module};
use spvlab::passes::{Manager, Pipeline};
use spvlab::text::{AssembleOptions, DisassembleOptions, Names, NumericIds, disassemble};
use spvlab::validate::{Options, validate_module};
use spvlab::{Input, Optimized};

use crate::files::{self, Form, Loaded};
use crate::report::{self, Failure};
use crate::{link, validate};
use checks::Checks;
use displays::Displays;

/// Optimize a module, or many
///
/// With several FILEs or a folder, OUT is a folder that mirrors them, and all cores are used. A
/// file that fails stops no other, and makes the exit status 1.
#[derive(clap::Args)]
#[command(override_usage = "spvlab opt [-O | --PASS]... [OPTIONS] [FILE]... -o <OUT>")]
pub struct Arguments {
    /// The modules, folders to search for binaries and .spvasm files, or a link with its passes
    #[arg(default_value = "-", value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Where to write the result: text if OUT ends in .spvasm, and a binary otherwise
    #[arg(short, value_name = "OUT")]
    #[arg(required_unless_present_any = ["diff", "print_all", "time_report", "validate_after_all", "check_after_all"])]
    output: Option<PathBuf>,

    /// How many files to optimize at a time [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,

    /// Print what each pass changed, and why
    #[arg(long)]
    diff: bool,

    /// Print the module before each pass and after the last, on standard error
    #[arg(long)]
    print_all: bool,

    /// Print each pass's time and effect, on standard error
    #[arg(long)]
    time_report: bool,

    /// Stop at the first pass that makes the module invalid
    #[arg(long)]
    validate_after_all: bool,

    /// Stop at the first pass that changes behaviour, and name the rewrite in it that does
    #[arg(long)]
    check_after_all: bool,

    /// Don't validate the input
    #[arg(long)]
    skip_validation: bool,

    /// Show ids as numbers in a .spvasm output and under --print-all
    #[arg(long)]
    raw_id: bool,

    /// Read text as `spvlab as --preserve-numeric-ids` does. %42 is id 42 without this too
    #[arg(long)]
    preserve_numeric_ids: bool,

    #[command(flatten)]
    rules: validate::Rules,
}

pub fn run(arguments: &Arguments, pipeline: &Pipeline) -> Result<(), Failure> {
    if batch::is_wanted(arguments) {
        return batch::run(arguments, pipeline);
    }
    let input = &arguments.files[0];
    let (loaded, optimized) = optimize_file(input, arguments, pipeline)?;
    let Some(path) = &arguments.output else { return Ok(()) };
    write_result(path, &optimized, input, arguments, &loaded)
}

fn optimize_file(
    path: &Path,
    arguments: &Arguments,
    pipeline: &Pipeline,
) -> Result<(Loaded, Optimized), Failure> {
    let options = match arguments.preserve_numeric_ids {
        true => AssembleOptions { numeric_ids: NumericIds::Preserve, version: None },
        false => Input::KEEP_IDS,
    };
    let (loaded, pipeline) = link::load(path, &options, pipeline)?;
    let module = loaded.module()?;
    let is_relaxed = pipeline.relaxes_input(&module);
    // On invalid input, no error after a pass could be laid to that pass.
    if !arguments.skip_validation || arguments.validate_after_all {
        require_valid(&module, &loaded, arguments.rules(is_relaxed)).inspect_err(|_| {
            if arguments.skip_validation {
                report::log("note: the input is invalid before any pass has run, and --validate-after-all needs it valid\n");
            }
        })?;
    }

    let optimized = match Editor::new(module) {
        Ok(editor) => Optimized::new(&run_passes(editor, &pipeline, &loaded, arguments)?),
        Err(refusal) => Optimized::unchanged(&loaded.input.words, refusal.1, &pipeline)
            .map_err(|why| loaded.refuse(format_args!("this can't be optimized: {why}")))?,
    };
    if let Some(why) = optimized.skipped {
        report::warning(format_args!("{}: the module is left as it is: {why}", loaded.name));
    }
    if is_relaxed && !arguments.skip_validation {
        warn_if_illegal(&optimized, &loaded, arguments);
    }
    Ok((loaded, optimized))
}

impl Arguments {
    fn rules(&self, is_relaxed: bool) -> Options {
        let options = self.rules.options();
        if is_relaxed { spvlab::relaxed(options) } else { options }
    }
}

fn require_valid(module: &Module, loaded: &Loaded, rules: Options) -> Result<(), Failure> {
    validate::require_none(loaded, &validate_module(module, &rules)).inspect_err(|_| {
        if spvlab::is_raw_hlsl(module, rules) {
            report::log("help: this looks like raw HLSL output: put --legalize-hlsl before the other passes\n");
        }
    })
}

fn warn_if_illegal(optimized: &Optimized, loaded: &Loaded, arguments: &Arguments) {
    let names = optimized.names(&loaded.input.names);
    if let Some(why) = spvlab::illegality(&optimized.words, &names, &arguments.rules(false)) {
        report::warning(format_args!("{}: the result is not legal yet: {why}", loaded.name));
    }
}

fn run_passes(
    mut editor: Editor,
    pipeline: &Pipeline,
    loaded: &Loaded,
    arguments: &Arguments,
) -> Result<Module, Failure> {
    let mut displays = Displays::new(&mut editor, loaded, arguments);
    let mut checks = Checks::new(&editor, pipeline, loaded, arguments);
    let mut manager = Manager::new(pipeline.options);
    for (index, step) in pipeline.steps.iter().enumerate().filter(|(_, step)| step.enabled) {
        displays.before(step, &editor)?;
        let start = Instant::now();
        let outcome = manager.run(&mut editor, step);
        let time = start.elapsed();
        let changed =
            outcome.map_err(|why| loaded.refuse(format_args!("--{step} failed: {why}")))?;
        displays.after(step, &mut editor, time, changed)?;
        if changed {
            checks.after(index, &editor)?;
        }
    }
    displays.finish(&editor)?;
    checks.finish();
    Ok(editor.finish())
}

fn write_result(
    path: &Path,
    optimized: &Optimized,
    input: &Path,
    arguments: &Arguments,
    loaded: &Loaded,
) -> Result<(), Failure> {
    write(path, &optimized.words, &optimized.names(&loaded.input.names), input, arguments.raw_id)
}

/// Writes a module that was made from `input`, in the form that the name of `path` asks for.
pub fn write(
    path: &Path,
    words: &[u32],
    names: &Names,
    input: &Path,
    raw_id: bool,
) -> Result<(), Failure> {
    if !files::has_assembly_name(path) {
        return files::write(path, Form::Binary, &bytes_from_words(words), input);
    }
    let options = DisassembleOptions { raw_id, ..Default::default() };
    let refuse =
        |why| Failure::Refused.because(format_args!("{}: {why}", files::input_name(input)));
    let text = disassemble(words, names, &options).map_err(refuse)?;
    files::write(path, Form::Assembly, text.as_bytes(), input)
}
