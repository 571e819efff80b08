//! A report on spirv-opt, for the tracker of SPIRV-Tools. It needs no spvlab to repeat.

use spvlab::driver::StepChecks;
use spvlab::flags::quoted;
use spvlab::passes::spirv_opt::{self, VERSION, WITHOUT_FLAG, flags_of};
use spvlab::run::Words;
use spvlab_protocol::{Aspect, Outcome, Step};

use super::commands::MAX_INPUT_CHARACTERS;
use super::inputs::from_json;
use super::report::{code, fenced};
use super::spirv_tools::SpirvTools;
use super::{execution, findings};
use crate::job::TracedJob;

/// Two modules and a link must fit in the 65,536 characters of a GitHub issue.
const MAX_MODULE_CHARACTERS: usize = 20_000;

/// What went wrong, in the words of a title, and the parts that tell how.
struct Complaint {
    verb: &'static str,
    parts: Vec<String>,
    /// What shows it, after the optimizer has run.
    command: Option<String>,
}

/// `None` unless all that runs in the step is spirv-opt's.
pub fn tracker_report(run: &TracedJob, step: Step) -> Option<Vec<String>> {
    let steps = run.config.pipeline.steps.get(run.timeline().passes(step))?;
    let flags = flags_of(steps);
    if flags.is_empty() || flags.len() < steps.iter().filter(|it| it.enabled).count() {
        return None;
    }
    let is_recipe = |it: &&(&str, &str)| it.1.split(' ').eq(flags.iter().copied());
    let passes = match spirv_opt::RECIPES.iter().find(is_recipe) {
        Some((recipe, _)) => vec![recipe.to_string()],
        None => {
            let flagged = flags.iter().filter(|&&flag| flag != WITHOUT_FLAG);
            flagged.map(|flag| quoted(&format!("--{flag}"))).collect()
        }
    };
    let options = SpirvTools::for_pipeline(&run.config, &run.input.words).options;
    let before = step_before(run, step);
    let version = run.after(before).version();
    let Complaint { verb, parts, command } = complaint(run, step, &options);
    let commands = [
        format!("spirv-as --target-env spv{version} --preserve-numeric-ids in.spvasm -o in.spv"),
        format!("spirv-opt {} in.spv -o out.spv", [passes.clone(), options].concat().join(" ")),
    ];

    let mut report = vec![
        format!("### spirv-opt: {} {verb}", code(&passes.join(" "))),
        format!("SPIRV-Tools v{VERSION}, built for wasm32. `spirv-val` accepts `in.spv`."),
        "`in.spvasm`:".into(),
        listing(run, before),
        fenced("sh", &Vec::from_iter(commands.into_iter().chain(command)).join("\n")),
    ];
    report.extend(parts);
    let is_refused = run.summary.stop.as_ref().is_some_and(|stop| !stop.is_accident);
    if is_refused {
        report[1] = format!("SPIRV-Tools v{VERSION}, built for wasm32.");
    }
    Some(report)
}

fn step_before(run: &TracedJob, step: Step) -> Step {
    run.timeline().passes(step).start.checked_sub(1).map_or(Step::Input, Step::Pass)
}

fn complaint(run: &TracedJob, step: Step, options: &[String]) -> Complaint {
    let expected_and_got =
        |expected: &str, got: &str| format!("**Expected:** {expected}\n\n**Got:** {got}");
    let passes = run.timeline().passes(step);
    if let Some(stop) = run.summary.stop.as_ref().filter(|stop| stop.pass < passes.end) {
        let got = format!(
            "it stops in {}: {}",
            code(run.passes()[stop.pass].flag()),
            code(&stop.message)
        );
        let verb = match stop.verb.as_str() {
            "hangs" => "hangs",
            _ if stop.is_accident => "crashes",
            _ => "fails",
        };
        return Complaint {
            verb,
            parts: vec![expected_and_got("an optimized module.", &got)],
            command: None,
        };
    }
    let result =
        format!("<details><summary>out.spv</summary>\n\n{}\n\n</details>", listing(run, step));
    let check = |aspect| findings::check(run, &mut StepChecks::default(), step, aspect);
    if let Some(fault) = check(Aspect::Validity).faults.first() {
        let rules = options.iter().filter(|it| !it.starts_with("--preserve"));
        let rules = String::from_iter(rules.map(|it| format!("{} ", it.replace('=', " "))));
        let parts = vec![expected_and_got("a valid module.", &code(&fault.message)), result];
        let command = Some(format!("spirv-val {rules}out.spv"));
        return Complaint { verb: "makes a valid module invalid", parts, command };
    }
    let behaviour = findings::review(run).behaviour(step, spvlab::run::Effort::default());
    let finding = behaviour.clone().map(|it| findings::describe(run, step, it)).unwrap_or_default();
    let difference = behaviour.ok().and_then(|it| it.verdict.difference().cloned());
    let Some(difference) = difference.filter(|_| finding.outcome == Outcome::Bad) else {
        let parts =
            vec![format!("spvlab's check finds no fault: {}", code(&finding.summary)), result];
        return Complaint { verb: "gives this result", parts, command: None };
    };
    let subject = match &difference.field {
        Some(field) => format!("{} ({})", code(field), code(&difference.output)),
        None => code(&difference.output),
    };
    let expected = format!("{subject} is {}, as in `in.spv`.", code(&difference.before));
    let mut parts = vec![expected_and_got(&expected, &code(&difference.after))];
    if let Some(inputs) = finding.inputs.filter(|it| it.len() <= MAX_INPUT_CHARACTERS) {
        let lead = "**Inputs,** as 32-bit words. Memory that is not listed is never read, and keeps what it held unless it is written:";
        parts.extend([lead.into(), fenced("json", &inputs)]);
        parts.extend(written_words(run, step, &inputs));
    }
    parts.push(result);
    Complaint { verb: "changes behaviour", parts, command: None }
}

/// What each module writes, which shows a store that is lost.
fn written_words(run: &TracedJob, step: Step, inputs: &str) -> Option<String> {
    let (modules, inputs) = (execution::modules(run, step, None).ok()?, from_json(inputs).ok()?);
    let mut lines = Vec::new();
    for (name, module) in ["in.spv", "out.spv"].into_iter().zip(&modules) {
        let outputs = spvlab::run::run(module, &inputs).ok()?.outputs;
        let entries = outputs
            .lists()
            .into_iter()
            .flat_map(|(list, entries)| entries.iter().map(move |it| (list, it)));
        let line = |(list, it): (&str, &Words)| {
            format!("{name} writes {list} at {}: {:?}", it.label(), it.words)
        };
        let own = Vec::from_iter(entries.map(line));
        lines.extend(if own.is_empty() { vec![format!("{name} writes nothing")] } else { own });
    }
    Some(lines.join("\n")).filter(|it| it.len() <= MAX_INPUT_CHARACTERS).map(|it| fenced("", &it))
}

fn listing(run: &TracedJob, step: Step) -> String {
    match run.timeline().to_input(step).into_text() {
        Ok(text) if text.len() <= MAX_MODULE_CHARACTERS => fenced("", text.trim_end()),
        _ => "It is too long for an issue. Reduce it first, or attach what Download gives.".into(),
    }
}
