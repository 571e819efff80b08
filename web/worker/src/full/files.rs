//! Files in and out.

use spvlab::grammar::{Header, bytes_from_words};
use spvlab::passes::Fidelity;
use spvlab::permalink::{self, LinkError};
use spvlab::text::{DisassembleOptions, disassemble};
use spvlab::{Input, ReadError, rule_warnings};
use spvlab_lessons::{Lesson, Study, is_lesson_file};
use spvlab_protocol::{File, Format, ModuleFile, Opened, Step, ToPin};

use super::sources::entry_points;
use crate::Result;
use crate::job::TracedJob;
use crate::markers::read_compiled;

/// What the editor can take opens there, errors and all.
pub fn open(file: &File) -> Result<Opened> {
    if is_lesson_file(&file.bytes) {
        return Ok(Opened::Lesson(Study::new(Lesson::read(&file.bytes)?).into()));
    }
    match Input::read_as_text(&file.bytes).or_else(|it| it.in_file(&file.name).into_session_text())
    {
        Ok(text) => Ok(Opened::Text(text)),
        Err(ReadError::Link { text }) => open_link(&text),
        Err(error) => Err(error.into()),
    }
}

pub fn open_link(link: &str) -> Result<Opened> {
    match permalink::unpack(link) {
        Err(LinkError::Lesson) => Ok(Opened::Lesson(Study::unpack(link)?.into())),
        session => Ok(Opened::Session(session?.into())),
    }
}

pub fn open_to_pin(file: &File) -> Result<ToPin> {
    Ok(ToPin::Text(
        match Input::read(&file.bytes, &Input::KEEP_IDS).map_err(|it| it.in_file(&file.name)) {
            Err(ReadError::Log { text }) => spvlab::import_log(&text).map(|_| text)?,
            Err(ReadError::Uncompiled { language, text }) if language.compiler.is_some() => {
                let entry_points = entry_points(language, &text);
                return Ok(ToPin::Source(language, text, entry_points));
            }
            read => read?.into_text()?,
        },
    ))
}

pub fn list_compiled(bytes: &[u8]) -> Result<String> {
    Ok(read_compiled(bytes)?.0.into_text()?)
}

pub fn export(
    run: &TracedJob,
    step: Step,
    rewrite: Option<usize>,
    format: Format,
) -> Result<ModuleFile> {
    let snapshot = run.after(step);
    let words = match run.rewrite_words(step, rewrite) {
        Some([_, after]) => &{ after },
        None if step == Step::Output => &run.output,
        None => &snapshot.to_words(),
    };
    let bytes = match format {
        Format::Binary => bytes_from_words(words),
        Format::Text => {
            disassemble(words, run.timeline().names(snapshot), &DisassembleOptions::default())?
                .into()
        }
    };
    let (mut warnings, is_version_guessed) = (pass_warnings(run, step), is_version_guessed(run));
    if is_version_guessed {
        let (source, place) = match run.summary.imported {
            Some(_) => ("log", "under its first `; IR before pass`"),
            None => ("text", "above its first instruction"),
        };
        warnings.push(format!(
            "Its version, SPIR-V {}, is a guess: the lowest that fits, since the {source} states \
            none. To state one, put a line such as `; Version: 1.5` {place}.",
            Header::read(words)?.version
        ));
    }
    let is_damaged = run.input.source.as_ref().is_some_and(|it| it.is_of_damaged_binary());
    if is_damaged {
        warnings.push("It lacks all that came after the damage in its binary.".into());
    }
    Ok(ModuleFile { bytes: bytes.into(), is_version_guessed, is_damaged, warnings })
}

/// Of the passes up to a step, those that are wrong on purpose or did not run, and unproved rules.
fn pass_warnings(run: &TracedJob, last: Step) -> Vec<String> {
    let passes = run.passes().iter().zip(&run.config.pipeline.steps).enumerate();
    let asked = passes.filter(|(index, (choice, _))| choice.enabled && Step::Pass(*index) <= last);
    let mut warnings = Vec::from_iter(asked.filter_map(|(index, (choice, step))| {
        let name = choice.rules().map_or(choice.name.as_str(), |_| choice.label());
        match (&run.summary.obstacle, run.summary.why_skipped(index)) {
            (Some(why), _) => Some(format!("No pass could run on it: {why}.")),
            (_, Some(why)) => Some(format!("{name} was skipped: {why}.")),
            _ => (step.enabled && step.pass.fidelity == Fidelity::Wrong)
                .then(|| format!("{name} is on, and is wrong on purpose.")),
        }
    }));
    warnings.dedup();
    let steps = run.config.pipeline.steps.iter().enumerate();
    let applied =
        steps.filter(|&(index, _)| Step::Pass(index) <= last && run.timeline().changed(index));
    let doubts = applied.filter_map(|(_, step)| step.user_rules()).flat_map(rule_warnings);
    warnings.extend(doubts.map(|doubt| format!("Among your own, {doubt}.")));
    if let Some(stop) = run.summary.stop.as_ref().filter(|stop| Step::Pass(stop.pass) <= last) {
        let (verb, flag) = (&stop.verb, run.passes()[stop.pass].flag());
        warnings.push(format!(
            "spirv-opt {verb} in {flag}, so it is the module from before that pass."
        ));
    }
    warnings
}

/// Text states its version in a comment before its first instruction. A binary always has one.
fn is_version_guessed(run: &TracedJob) -> bool {
    let Some(source) = &run.input.source else { return false };
    let head = &source.text[..source.spans.first().map_or(0, |span| span.start)];
    let is_of_module = |line: &&str| run.summary.imported.is_none() || !line.contains("IR before");
    !head.lines().rev().take_while(is_of_module).any(|line| {
        let words = String::from_iter(line.split_whitespace());
        words.starts_with(";Version:1.") || words.starts_with("//ModuleVersion")
    })
}
