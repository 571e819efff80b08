//! The page's views of corpus modules, valid or not.

use spvlab::passes::Pipeline;
use spvlab::timeline::{DiffKind, Form, Listing, Row, Step};
use spvlab::{Diff, Input, ReadError, Timeline, optimize, trace};
use spvlab_tests::{Khronos, check_all, corpus, project_root};

#[test]
fn diffs_are_true_to_the_modules() {
    let Some(cases) = corpus::cases(&["shaders", "passes", "invalid"]) else { return };
    let pipeline = Pipeline::from_flags(["-O"]).unwrap();
    check_all(&cases, |case| {
        let input = match Input::read(&case.bytes(), &Input::KEEP_IDS) {
            // The page shows the assembler's errors for these, and no views.
            Err(ReadError::Text { .. }) if case.name.starts_with("invalid/") => return Ok(()),
            result => result.map_err(|it| it.to_string())?,
        };
        let traced = trace(&input, &pipeline, || 0.0).map_err(|it| it.to_string())?;
        let untraced = optimize(&input.words, &pipeline).map_or(input.words, |it| it.words);
        assert!(traced.output == untraced, "tracing changed the output");
        let timeline = &traced.timeline;
        assert!(timeline.after(Step::Output).to_words() == untraced, "a snapshot is out of date");

        let changed = (0..pipeline.steps.len()).filter(|&pass| timeline.changed(pass));
        for step in changed.map(Step::Pass).chain([Step::Output]) {
            let diff = Diff::new(timeline, step);
            check_diff(timeline, &diff);
        }
        Ok(())
    });
}

#[test]
fn the_examples_are_valid() {
    let Some(tools) = Khronos::find() else { return };
    let files = std::fs::read_dir(project_root().join("www/examples")).unwrap();
    let paths = files.map(|file| file.unwrap().path().display().to_string());
    let paths = Vec::from_iter(paths.filter(|path| path.ends_with(".spvasm")));
    check_all(&paths, |path| {
        let input = Input::read(&std::fs::read(path).unwrap(), &Input::KEEP_IDS)
            .map_err(|it| it.to_string())?;
        // These two show what makes such a module legal.
        let is_relaxed =
            path.ends_with("hlsl-textures.spvasm") || path.ends_with("subroutines.spvasm");
        tools.validate_with(
            &input.words,
            if is_relaxed {
                &["--before-hlsl-legalization"]
            } else {
                &["--target-env", "vulkan1.1"]
            },
        )
    });
}

fn check_diff(timeline: &Timeline, diff: &Diff) {
    let (step, counts) = (diff.step(), diff.counts());
    let [before, after] =
        [timeline.before(step), timeline.after(step)].map(|it| it.size().instructions);
    assert_eq!(before + counts.added - counts.removed, after, "{step:?}");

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
    for row in diff.rows(timeline, &diff.outline(timeline, &listing), 0..200, None).rows {
        let Row::Line(line) = row else { continue };
        // An instruction may seem to move because its neighbours did.
        if matches!(line.change, DiffKind::Added | DiffKind::Removed | DiffKind::Changed) {
            let reasons = diff.detail(timeline, line.inst).unwrap().reasons;
            assert!(!reasons.is_empty(), "{step:?} gives no reason for {line:?}");
        }
    }
}
