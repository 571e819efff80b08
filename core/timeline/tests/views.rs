//! The timeline and the diff, on edits made by hand.

use std::sync::Arc;

use spvlab_input::Input;
use spvlab_ir::{At, Edit, Editor, Inst, Module, Op, Rule};
use spvlab_timeline::{Diff, Form, Listing, Row, Step, TextStyle, Timeline};

const SOURCE: &str = include_str!("switch.spvasm");

static STORED: Rule = Rule { name: "stored", template: "{0} was set by {1}" };

/// The instruction whose line in `SOURCE` starts so.
fn inst(start: &str) -> Inst {
    Inst::from_ordinal(SOURCE.lines().position(|line| line.starts_with(start)).unwrap())
}

fn load(source: &str) -> (Module, Timeline) {
    let input = Input::from_text(source.into(), &Input::KEEP_IDS).unwrap();
    let module = Module::from_words(&input.words).unwrap();
    let timeline = Timeline::new(&module, &input.names);
    (module, timeline)
}

fn timeline(passes: &[fn(&mut Edit)]) -> Timeline {
    let (module, mut timeline) = load(SOURCE);
    let mut editor = Editor::new(module).ok().unwrap();
    editor.start_tracing();
    for pass in passes {
        pass(&mut editor.because(STORED.about([inst("%a"), inst("OpStore")])));
        let trace = editor.take_trace();
        timeline.record(&editor, trace);
        assert_eq!(timeline.after(Step::Output).to_words(), editor.to_words());
    }
    timeline
}

fn forward(edit: &mut Edit) {
    edit.replace(inst("%a"), inst("%one"));
}

fn hoist(edit: &mut Edit) {
    edit.move_to(inst("%not"), At::Before(inst("OpStore")));
}

fn text(timeline: &Timeline, step: Step, style: TextStyle) -> String {
    Diff::new(timeline, step).to_text(timeline, style)
}

#[test]
fn a_diff_marks_operands_folds_the_rest_and_says_why() {
    let timeline = timeline(&[forward]);
    let why = "why: %a was set by `OpStore %x %one`\n";
    assert_eq!(
        text(&timeline, Step::Pass(0), TextStyle::Brief),
        format!("- %a = OpLoad %uint %x\n~ %sum = OpIAdd %uint %one %one\n{why}"),
    );
    let full = text(&timeline, Step::Pass(0), TextStyle::Full);
    assert!(full.starts_with("@ 9 unchanged @ %main %entry\n  %entry = OpLabel\n"), "{full}");
    assert!(full.contains("~ %sum = OpIAdd %uint [-%a-] {+%one+} %one\n"), "{full}");
    assert!(full.ends_with("@ 5 unchanged @\n"), "{full}");
}

#[test]
fn only_what_moved_is_shown_as_moved() {
    let timeline = timeline(&[hoist]);
    let text = text(&timeline, Step::Pass(0), TextStyle::Brief);
    let changes: Vec<_> = text.lines().filter(|line| !line.starts_with("why")).collect();
    assert_eq!(changes, ["> %not = OpNot %uint %one", "< %not = OpNot %uint %one"]);
}

#[test]
fn dropped_operands_are_marked_where_they_stood() {
    let timeline = timeline(&[|edit| {
        let operands = [inst("%sum").into(), inst("%end").into(), 2.into(), inst("%case").into()];
        edit.rewrite(inst("OpSwitch"), Op::Switch, &operands);
    }]);
    assert!(
        text(&timeline, Step::Output, TextStyle::Full).contains("%end [-1-] [-%case-] 2 %case\n")
    );
}

#[test]
fn an_idle_pass_shares_its_snapshot_and_has_no_diff() {
    let timeline = timeline(&[forward, |_| {}]);
    assert!(timeline.changed(0) && !timeline.changed(1));
    assert!(Arc::ptr_eq(timeline.before(Step::Pass(1)), timeline.after(Step::Pass(1))));
    assert_eq!(text(&timeline, Step::Pass(1), TextStyle::Full), "");
}

#[test]
fn an_instruction_lists_the_passes_that_touched_it() {
    let timeline = timeline(&[hoist, forward]);
    let diff = Diff::new(&timeline, Step::Output);
    let detail = diff.detail(&timeline, inst("%sum").index() as u32).unwrap();
    let reasons: Vec<_> = detail.reasons.iter().map(|it| (it.pass, &*it.rule)).collect();
    assert_eq!(reasons, [(1, "stored")]);
    assert_eq!(detail.function, Some(inst("%main").index() as u32));
    assert_eq!(diff.detail(&timeline, u32::MAX), None);
}

#[test]
fn a_fold_opens_around_an_instruction_and_windows_stay_in_range() {
    let timeline = timeline(&[forward]);
    let diff = Diff::new(&timeline, Step::Pass(0));
    let void = inst("%void").index() as u32;
    let rows = |unfolded, range| {
        let listing = Listing {
            hides_debug: false,
            shows_code: false,
            step: diff.step(),
            form: Form::SideBySide,
            reasons: false,
            compact: false,
            unfolded,
            is_played: false,
        };
        diff.rows(&timeline, &diff.outline(&timeline, &listing), range, Some(void))
    };
    let folded = rows(vec![], 0..100);
    assert!(matches!(folded.rows[0], Row::Fold { count: 9, .. }));
    assert!(matches!(folded.rows[4], Row::Pair { before: Some(_), after: None }));
    assert_eq!((folded.total, folded.found), (10, None));
    assert_eq!(rows(vec![void], 0..100).found, Some(3));
    assert_eq!(rows(vec![], 500..504).rows, folded.rows[6..]);
}
