//! `spvlab reduce`

mod external;
mod process;
mod progress;
mod tool;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use spvlab::Input;
use spvlab::flags::{Config, quoted};
use spvlab::passes::Pipeline;
use spvlab::passes::spirv_opt::{Tool, flags_of};
use spvlab::reduce::{Case, Condition, Interest, Pattern, Search, Settings, known_rule};
use spvlab::text::Printer;

use crate::files::{self, Loaded};
use crate::optimize;
use crate::report::{self, Failure};
use external::External;
use progress::Progress;
use tool::InstalledTool;

/// Shrink a module for as long as a test finds it interesting
///
/// TEST is run with ARGS and then the path of a candidate binary, and exit status 0 means
/// interesting. The built-in tests can be used with it or instead of it, and all must hold. They
/// take the recipes and passes of `spvlab opt`, or those of an installed --tool, and that list is
/// shortened too.
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("program").args(["test", "tool"]).multiple(true),
    override_usage = "spvlab reduce [OPTIONS] [-O | --PASS]... <FILE> -o <OUT> [-- TEST [ARGS]...]"
)]
pub struct Arguments {
    /// The module, which need not be valid
    file: PathBuf,

    /// Always holds the best result so far: text if OUT ends in .spvasm, and a binary otherwise
    #[arg(short, value_name = "OUT")]
    output: PathBuf,

    /// The program that tests candidates, and its arguments
    test: Vec<OsString>,

    /// Test an installed optimizer in place of spvlab's passes, as in --tool 'spirv-opt -O'
    #[arg(long, value_name = "COMMAND", value_parser = command_line)]
    tool: Option<CommandLine>,

    /// Stop after testing this many candidates
    #[arg(long, value_name = "N")]
    step_limit: Option<usize>,

    /// Change only the function with this id or name
    #[arg(long, value_name = "ID")]
    target_function: Option<String>,

    /// Count a run of TEST that takes longer as not interesting, and one of the tool as a hang
    /// [default: 30, or ten times the first run of TEST]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "program")]
    timeout: Option<Duration>,

    /// Test this many candidates at once. The result is the same
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,

    /// Also run TEST on candidates that lack all that a failed one lacked
    #[arg(long)]
    thorough: bool,

    /// Also test candidates that have new validation errors
    #[arg(long)]
    skip_validation: bool,

    #[command(flatten)]
    built_in: BuiltIn,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Built-in tests")]
struct BuiltIn {
    /// The module's text matches this regular expression
    #[arg(long, value_name = "PATTERN", value_parser = Pattern::new)]
    matches: Vec<Pattern>,

    /// The validator reports an error that matches
    #[arg(long, value_name = "PATTERN", value_parser = Pattern::new)]
    error: Vec<Pattern>,

    /// The text of the passes' result matches
    #[arg(long, value_name = "PATTERN", value_parser = Pattern::new)]
    output_matches: Vec<Pattern>,

    /// This rule of a pass fires
    #[arg(long, value_name = "NAME", value_parser = known_rule)]
    rule: Vec<String>,

    /// A pass makes the module invalid
    #[arg(long)]
    makes_invalid: bool,

    /// The tool crashes or hangs
    #[arg(long, requires = "tool")]
    crashes: bool,

    /// The passes change what the module does
    #[arg(long, alias = "changes-behavior")]
    changes_behaviour: bool,

    /// Let --changes-behaviour accept candidates that bring in undefined values or behaviour
    #[arg(long, requires = "changes_behaviour")]
    allow_undefined: bool,
}

/// A program and its arguments.
#[derive(Clone)]
struct CommandLine(Vec<String>);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

pub fn run(arguments: &Arguments, config: Config) -> Result<(), Failure> {
    let Config { mut pipeline, rules, listing, .. } = config;
    let conditions = arguments.built_in.conditions();
    check_usage(arguments, &conditions, &pipeline)?;
    let loaded = files::load(&arguments.file, &Input::KEEP_IDS)?;
    let settings = Settings {
        validation: rules,
        skips_validation: arguments.skip_validation,
        allows_undefined: arguments.built_in.allow_undefined,
        spares_tests: !arguments.test.is_empty() && !arguments.thorough,
        target_function: target_function(arguments, &loaded)?,
    };
    ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed))
        .map_err(|why| Failure::Refused.because(format_args!("can't catch Ctrl-C: {why}")))?;
    let tool = arguments.tool.as_ref().map(|CommandLine(line)| {
        let tool;
        (tool, pipeline.steps) = InstalledTool::new(line, &loaded.input.words, arguments.timeout);
        Arc::new(tool)
    });
    let case = Case { words: loaded.input.words.clone(), pipeline };
    let mut search = Search::new(case, &settings).map_err(|why| loaded.refuse(why))?;
    let lent = tool.clone().map(|it| it as Arc<dyn Tool>);
    let interest =
        Interest::with_tool(lent, conditions, search.best(), &loaded.input.names, &settings)
            .map_err(|why| loaded.refuse(format_args!("the input is not interesting: {why}")))?;

    let external = arguments
        .test
        .split_first()
        .map(|(program, rest)| External::try_on(&loaded, program, rest, arguments.timeout));
    let external = external.transpose()?;
    let is_interesting = |case: &Case| {
        let rest = || external.as_ref().map_or(Ok(true), |it| it.holds(&case.words));
        if interest.holds(case) { rest() } else { Ok(false) }
    };

    // A stream can't be rewritten, so it gets only the last result.
    let is_stream = files::is_stream(&arguments.output);
    let save = |case: &Case| {
        optimize::write(
            &arguments.output,
            &case.words,
            &loaded.input.names,
            &arguments.file,
            &listing,
        )
    };
    let keep = |case: &Case| if is_stream { Ok(()) } else { save(case) };
    let mut progress = Progress::new(&search);
    if let Some(alone) = tool.as_ref().and_then(|_| interest.isolate(search.best()))
        && is_interesting(&alone)?
    {
        search = Search::new(alone, &settings).map_err(|why| loaded.refuse(why))?;
    }
    keep(search.best())?;
    let ending = drive(&mut search, arguments, &is_interesting, |search| {
        if progress.update(search) { keep(search.best()) } else { Ok(()) }
    });
    // Only another program can give two verdicts on one case.
    let may_be_flaky = (external.is_some() || tool.is_some()) && !search.accepted().is_empty();
    let ending = match ending {
        Ok(_) if may_be_flaky => confirm(search.best(), &is_interesting).and(ending),
        _ => ending,
    };
    progress.finish(&search, ending);
    if let Some(tool) = tool {
        let line = tool.command_line(&flags_of(&search.best().pipeline.steps));
        report::log(&format!(
            "it shows with: {}\n",
            Vec::from_iter(line.iter().map(|it| quoted(it))).join(" ")
        ));
    }
    if is_stream {
        save(search.best())?;
    }
    ending.map(drop)
}

type Test<'a> = dyn Fn(&Case) -> Result<bool, Failure> + Sync + 'a;

/// Says whether the search came to its own end, rather than to the step limit.
fn drive(
    search: &mut Search,
    arguments: &Arguments,
    test: &Test,
    mut observe: impl FnMut(&Search) -> Result<(), Failure>,
) -> Result<bool, Failure> {
    loop {
        let allowed = arguments.step_limit.map_or(usize::MAX, |limit| limit - search.tests());
        if is_interrupted() {
            return Err(Failure::Interrupted);
        }
        if allowed == 0 {
            return Ok(false);
        }
        let verdicts = test_all(search.candidates(allowed.min(arguments.jobs.get())), test)?;
        search.report(&verdicts);
        observe(search)?;
        if verdicts.is_empty() {
            return Ok(true);
        }
    }
}

/// Runs the test on the result once more, since one lucky run is enough to accept a candidate.
fn confirm(result: &Case, test: &Test) -> Result<(), Failure> {
    const FLAKY: &str = "the result passed the test once and then failed it, so the test is flaky \
        or near its timeout: have it repeat its check, and reduce the input again";
    if test(result)? { Ok(()) } else { Err(Failure::Refused.because(FLAKY)) }
}

fn test_all(candidates: &[Case], test: &Test) -> Result<Vec<bool>, Failure> {
    thread::scope(|scope| {
        let start = |case| scope.spawn(move || test(case));
        let running: Vec<_> = candidates.iter().map(start).collect();
        // The panic's own message has been shown, and the best case is safe in OUT.
        let panicked = |_| Err(Failure::Refused.because("a built-in test crashed on a candidate"));
        running.into_iter().map(|job| job.join().unwrap_or_else(panicked)).collect()
    })
}

impl BuiltIn {
    fn conditions(&self) -> Vec<Condition> {
        let mut conditions = Vec::from_iter(self.matches.iter().cloned().map(Condition::Matches));
        conditions.extend(self.error.iter().cloned().map(Condition::Reports));
        conditions.extend(self.output_matches.iter().cloned().map(Condition::OutputMatches));
        conditions.extend(self.rule.iter().cloned().map(Condition::Fires));
        conditions.extend(self.makes_invalid.then_some(Condition::Invalidates));
        conditions.extend(self.crashes.then_some(Condition::Crashes));
        conditions.extend(self.changes_behaviour.then_some(Condition::Miscompiles));
        conditions
    }
}

fn check_usage(
    arguments: &Arguments,
    conditions: &[Condition],
    pipeline: &Pipeline,
) -> Result<(), Failure> {
    const OF_PASSES: &str = "--output-matches, --rule, --makes-invalid and --changes-behaviour";
    let problem = match (conditions.iter().any(Condition::needs_pipeline), &pipeline.steps[..]) {
        _ if conditions.is_empty() && arguments.test.is_empty() => {
            "there is no test: give `-- TEST`, or a built-in one such as --matches, --changes-behaviour or --crashes".to_owned()
        }
        (_, [_, ..]) if arguments.tool.is_some() => {
            "--tool takes the place of spvlab's passes: put its own inside the quotes".to_owned()
        }
        (false, _) if arguments.tool.is_some() => {
            "--tool needs --changes-behaviour, --makes-invalid, --crashes or --output-matches"
                .to_owned()
        }
        (true, []) if arguments.tool.is_none() => {
            format!("{OF_PASSES} need passes to run, such as -O")
        }
        (false, [_, ..]) => format!("passes are run only for {OF_PASSES}"),
        _ => return Ok(()),
    };
    Err(Failure::Usage.because(problem))
}

/// As for `spirv-reduce`, 0 stands for all functions.
fn target_function(arguments: &Arguments, loaded: &Loaded) -> Result<Option<u32>, Failure> {
    let Some(given) = &arguments.target_function else { return Ok(None) };
    let given = given.trim_start_matches('%');
    if let Ok(id) = given.parse() {
        return Ok(Some(id).filter(|&id| id != 0));
    }
    let (module, printer) =
        (loaded.module()?, Printer::of_module(&loaded.input.words, &loaded.input.names));
    let mut ids = module.funcs().map(|func| module.id(module.def(func)));
    let found = ids.find(|&id| printer.name(id).trim_start_matches('%') == given);
    found.map(Some).ok_or_else(|| loaded.refuse(format_args!("no function is called %{given}")))
}

fn command_line(text: &str) -> Result<CommandLine, &'static str> {
    let words = shlex::split(text).ok_or("a quote is never closed")?;
    if words.is_empty() { Err("it names no program") } else { Ok(CommandLine(words)) }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.filter(|it| !it.is_zero()).ok_or("it must be a positive number of seconds")
}
