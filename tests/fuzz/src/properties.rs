//! What must hold for any input at all. Each function panics if it does not.
//!
//! The fuzz targets and the suite's seeded tests share this file.

use spvlab::grammar::{Header, instructions};
use spvlab::ir::Module;
use spvlab::passes::{Fidelity, PASSES, Pipeline};
use spvlab::text::{AssembleOptions, Diagnostic, DisassembleOptions, Names, NumericIds, Severity};
use spvlab::text::{assemble, disassemble};
use spvlab::timeline::{Form, Listing, Step};
use spvlab::validate::validate;
use spvlab::{Diff, Input, ReadError, Timeline, compare, import_log, optimize, permalink, trace};

/// A file gives a module or a message.
pub fn file(bytes: &[u8]) -> Option<Input> {
    let input = Input::read(bytes, &Input::KEEP_IDS).map_err(explains).ok()?;
    input.source.iter().for_each(|source| point_into(&source.text, &source.warnings));
    Some(input)
}

fn explains(error: ReadError) {
    assert!(!error.to_string().is_empty());
    if let ReadError::Text { text, diagnostics } = error {
        point_into(&text, &diagnostics);
    }
}

/// Text gives a module or an error, however its ids are numbered.
pub fn text(text: &str) {
    for numeric_ids in [NumericIds::Renumber, NumericIds::Preserve, NumericIds::Prefer] {
        match assemble(text, &AssembleOptions { version: None, numeric_ids }) {
            Ok(assembly) => {
                point_into(text, &assembly.warnings);
                assert!(assembly.spans.iter().all(|span| text.get(span.start..span.end).is_some()));
                listing(&assembly.words, &assembly.names);
            }
            Err(errors) => {
                point_into(text, &errors);
                assert!(errors.iter().any(|error| error.severity == Severity::Error));
            }
        }
    }
}

fn point_into(text: &str, diagnostics: &[Diagnostic]) {
    assert!(diagnostics.iter().all(|it| it.line > 0 && text.get(it.range.clone()).is_some()));
}

/// Words that can be listed come back from their listing.
pub fn listing(words: &[u32], names: &Names) {
    let _ = disassemble(words, names, &DisassembleOptions { color: true, ..Default::default() });
    let raw = DisassembleOptions { raw_id: true, ..Default::default() };
    let Ok(text) = disassemble(words, names, &raw) else { return };
    // No bound lies above this id, so text can't ask for it.
    if text.contains("%4294967295") {
        return;
    }
    let options = AssembleOptions { version: None, numeric_ids: NumericIds::Preserve };
    let again = assemble(&text, &options).unwrap_or_else(|errors| panic!("{}\n{text}", errors[0]));
    assert_eq!(again.words[Header::WORDS..], words[Header::WORDS..], "{text}");
}

/// Words that can be loaded are written back as they were.
pub fn loading(words: &[u32]) {
    if let Ok(module) = Module::from_words(words) {
        assert_eq!(module.to_words(), words);
    }
}

/// The passes take a module that nobody has validated, and leave a valid one valid.
/// Says whether it was.
pub fn optimizer(words: &[u32], pipeline: &Pipeline) -> bool {
    let is_valid = problems(words).is_empty();
    if let (Ok(output), true) =
        (optimize(words, pipeline), is_valid && !fixes_shapes(words, pipeline))
    {
        assert_eq!(problems(&output.words), [""; 0]);
    }
    is_valid
}

/// Freezing does not check that the defaults fit a cooperative matrix, vector or tensor.
fn fixes_shapes(words: &[u32], pipeline: &Pipeline) -> bool {
    let is_shaped =
        |name: &str| ["TypeCooperative", "TypeTensor"].iter().any(|it| name.contains(it));
    !pipeline.keeps_specialization()
        && instructions(words)
            .flatten()
            .any(|raw| raw.spec.is_some_and(|spec| is_shaped(spec.name)))
}

pub fn problems(words: &[u32]) -> Vec<String> {
    let problems = validate(words, &Default::default());
    problems.iter().map(|it| it.message(|id| format!("%{id}"))).collect()
}

/// Any module that decodes has a timeline, and a diff that can be shown.
pub fn views(input: &Input, pipeline: &Pipeline) {
    if let Ok(traced) = trace(input, pipeline, || 0.0) {
        show_diff(&traced.timeline);
    }
}

/// So do any two such modules.
pub fn alignment(before: &Input, after: &Input) {
    let decodes = |input: &Input| Module::from_words(&input.words).is_ok();
    match compare(before, after) {
        Ok(traced) => show_diff(&traced.timeline),
        Err(error) => assert!(!decodes(before) || !decodes(after), "{error}"),
    }
}

/// A log gives a timeline or a message. Says whether all of it was read.
pub fn log(text: &str) -> bool {
    let Ok(imported) = import_log(text).map_err(explains) else { return false };
    show_diff(&imported.traced.timeline);
    imported.warning.is_none()
}

fn show_diff(timeline: &Timeline) {
    let step = Step::Output;
    let diff = Diff::new(timeline, step);
    let listing = Listing {
        step,
        form: Form::Unified,
        reasons: true,
        compact: false,
        hides_debug: false,
        shows_code: false,
        unfolded: Vec::new(),
        is_played: false,
    };
    diff.rows(timeline, &diff.outline(timeline, &listing), 0..100, None);
}

/// A link gives a message, or a session that survives another trip. Returns its source.
pub fn link(link: &str) -> Option<String> {
    let session = permalink::unpack(link).map_err(|it| assert!(!it.to_string().is_empty())).ok()?;
    assert_eq!(permalink::unpack(&permalink::pack(&session).unwrap()).as_ref(), Ok(&session));
    Some(session.source.to_string())
}

/// A recipe, or a few passes in any order.
pub fn pipeline(seed: u64) -> Pipeline {
    let mut random = fastrand::Rng::with_seed(seed);
    let flags = match random.choice(["-O", "-Os", "--legalize-hlsl", "", ""]) {
        Some("") | None => {
            let passes = Vec::from_iter(PASSES.iter().filter(|it| it.fidelity != Fidelity::Wrong));
            (0..10).map(|_| format!("--{}", passes[random.usize(..passes.len())].name)).collect()
        }
        Some(recipe) => vec![recipe.to_owned()],
    };
    Pipeline::from_flags(flags).unwrap()
}
