//! What must hold for any input at all. Each function panics if it does not.
//!
//! The fuzz targets and the suite's seeded tests share this file.

use spvlab::grammar::Header;
use spvlab::ir::Module;
use spvlab::passes::{Fidelity, PASSES, Pipeline};
use spvlab::run::{Baseline, Effort};
use spvlab::text::{AssembleOptions, Diagnostic, DisassembleOptions, Names, NumericIds, Severity};
use spvlab::text::{assemble, disassemble};
use spvlab::timeline::{Form, Listing, Step};
use spvlab::validate::validate;
use spvlab::{Diff, Input, ReadError, RuleVerdict, Timeline};
use spvlab::{compare, import_log, optimize, permalink, trace};
use spvlab_lessons::{Lesson, Packing, Study, grade};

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
    if let (Ok(output), true) = (optimize(words, pipeline), is_valid) {
        assert_eq!(problems(&output.words), [""; 0]);
    }
    is_valid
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

/// Each line gives a verdict, or an error that points into it. Says whether there was no error.
/// Rules keep a module valid, and those that are proved keep its behaviour.
pub fn rules(text: &str) -> bool {
    let checked = spvlab::check_rules(text);
    for error in checked.iter().filter_map(|line| line.as_ref().err()) {
        let line = text.lines().nth(error.line - 1).expect("the error is in a line");
        assert!((1..=line.chars().count() + 1).contains(&error.column), "{error}");
    }
    let pipeline = Pipeline::from_flags([format!("--apply-rules={text}")]);
    assert_eq!(pipeline.is_ok(), checked.iter().all(Result::is_ok));
    let Ok(pipeline) = pipeline else { return false };
    let shader = include_bytes!("../../../www/examples/loop-and-branch.spvasm");
    let input = Input::read(shader, &Input::KEEP_IDS).unwrap();
    // Rules that never finish give an error.
    if let Some(output) =
        optimize(&input.words, &pipeline).ok().filter(|it| it.words != input.words)
    {
        assert_eq!(problems(&output.words), [""; 0], "{text}");
        if checked.iter().flatten().all(|it| it.verdict == RuleVerdict::Proved) {
            let [before, after] =
                [&input.words, &output.words].map(|it| Module::from_words(it).unwrap());
            let verdict = Baseline::new(&before, Effort::QUICK).check(&after);
            assert!(verdict.difference().is_none(), "{text}: {verdict}");
        }
    }
    true
}

/// A file gives a lesson or a message. A lesson comes back from its file and from its link.
pub fn lesson(bytes: &[u8]) -> Option<Lesson> {
    let lesson = Lesson::read(bytes).map_err(|why| assert!(!why.is_empty())).ok()?;
    let again = Lesson::read(lesson.write().unwrap().as_bytes()).unwrap();
    let link = Study::new(again.clone()).pack(Packing::Lesson).unwrap();
    assert!(Study::unpack(&link).unwrap().lesson == again);
    for (page, other) in lesson.pages.iter().zip(&again.pages) {
        assert!(
            (&page.text, &page.work.session, &page.goal)
                == (&other.text, &other.work.session, &other.goal)
        );
        markdown(&page.text);
        let _ = spvlab_lessons::check(page, &page.work);
    }
    Some(lesson)
}

/// A link gives a grade or a message.
pub fn hand_in(link: &str) -> bool {
    Study::unpack(link).and_then(|study| grade(&study.lesson, link)).is_ok()
}

/// Markdown gives no tag but these, and no attribute but a link's to the web and a list's start.
pub fn markdown(text: &str) {
    const PLAIN: &str =
        "p em strong del code pre h3 ul ol li blockquote table thead tbody tr th td a";
    const LINK: &str = "a target=\"_blank\" rel=\"noopener noreferrer\" href=\"http";
    let html = spvlab_lessons::to_html(text);
    for tag in html.split('<').skip(1).map(|rest| rest.split_once('>').expect("a tag ends").0) {
        let is_plain =
            PLAIN.split(' ').chain(["br /", "hr /"]).any(|it| it == tag.trim_start_matches('/'));
        let is_list = tag
            .strip_prefix("ol start=\"")
            .is_some_and(|it| it.trim_end_matches('"').parse::<u64>().is_ok());
        let is_link = tag.strip_prefix(LINK).is_some_and(|rest| {
            matches!(Vec::from_iter(rest.split('"'))[..], [_, ""] | [_, " title=", _, ""])
        });
        assert!(is_plain || is_list || is_link, "{text:?} gives <{tag}>");
    }
}
