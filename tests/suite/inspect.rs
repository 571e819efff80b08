//! Histories, single rewrites and answers to "why not?" agree with what passes do to the corpus.

use std::collections::HashSet;

use spvlab::ir::{Editor, Inst, Op};
use spvlab::passes::{Answer, Pipeline, Question};
use spvlab::text::disassemble;
use spvlab::timeline::{Counts, Fate, Handle, Step};
use spvlab::{Diff, Input, TextStyle, Timeline, optimize, trace, trace_rewrite};
use spvlab_tests::{check_all, corpus};

/// Larger modules would take minutes, since each question runs a pass.
const MOST_WORDS: usize = 4000;

/// Checks the timeline of `-O` on each small module of the corpus that passes accept.
fn check_timelines(check: impl Fn(&Input, &Pipeline, &Timeline) + Sync) {
    let Some(cases) = corpus::sample(&["shaders", "passes"]) else { return };
    let pipeline = Pipeline::from_flags(["-O"]).unwrap();
    check_all(&cases, |case| {
        let input = case.input()?;
        if input.words.len() <= MOST_WORDS {
            let traced = trace(&input, &pipeline, || 0.0).map_err(|it| it.to_string())?;
            if traced.obstacle.is_none() {
                check(&input, &pipeline, &traced.timeline);
            }
        }
        Ok(())
    });
}

fn handle(inst: Inst) -> Handle {
    inst.index() as Handle
}

/// At most `count` items, evenly spread.
fn sample<T>(items: Vec<T>, count: usize) -> impl Iterator<Item = T> {
    let stride = items.len().div_ceil(count).max(1);
    items.into_iter().step_by(stride)
}

#[test]
fn a_pass_does_just_what_it_says_that_nothing_stops() {
    check_timelines(|_, pipeline, timeline| {
        for (pass, step) in pipeline.steps.iter().enumerate() {
            let (before, after) =
                (timeline.before(Step::Pass(pass)), timeline.after(Step::Pass(pass)));
            let editor = Editor::new(before.to_module().unwrap()).ok().unwrap();
            let handles = Vec::from_iter(before.insts().map(handle));
            let questions = editor.all_insts().flat_map(|inst| {
                let questions = Question::about(&editor, inst).into_iter();
                questions.filter(move |it| {
                    it.1 == inst && it.0.is_always_asked && step.pass.questions.contains(&it.0)
                })
            });
            for (question, subject) in sample(questions.collect(), 12) {
                let inst = handles[subject.ordinal()];
                let [old, new] = [before, after].map(|snapshot| {
                    let mut tokens = timeline.operands(snapshot, inst).into_iter();
                    tokens.find(|token| token.name == "Opcode").map(|token| token.text)
                });
                let answer = question.ask(&editor, step, pipeline.options, subject);
                let refusal = answer.refusal();
                let context = format!("{step}, {old:?} %{}: {refusal:?}", editor.id(subject));
                assert_ne!(answer, Answer::Silent, "{context}");
                // Unrolling a loop removes those inside it, but their copies may stay.
                let constructs = || editor.constructs(editor.func_of(subject).unwrap());
                let may_be_copied = editor.op(subject) == Op::LoopMerge
                    && constructs().enclosing_loop(editor.block_of(subject)).is_some()
                    && after.to_module().unwrap().may_contain(Op::LoopMerge);
                let stays = old == new || may_be_copied && refusal.is_some();
                assert_eq!(refusal.is_some(), stays, "{context}");
                // These are the answers when a pass gives none.
                if refusal
                    .is_some_and(|it| matches!(it.cause.name, "unreachable" | "never-repeats"))
                {
                    let cfg = editor.cfg(editor.func_of(subject).unwrap());
                    let block = editor.block_of(subject);
                    let repeats =
                        cfg.predecessors(block).iter().any(|&it| cfg.dominates(block, it));
                    let is_idle_loop = editor.op(subject) == Op::LoopMerge && !repeats;
                    assert!(is_idle_loop || !cfg.is_reachable(block), "{context}");
                }
            }
        }
    });
}

#[test]
fn the_rewrites_of_a_pass_each_show_something_and_lead_from_its_input_to_its_output() {
    check_timelines(|input, pipeline, timeline| {
        let changed = Vec::from_iter((0..pipeline.steps.len()).filter(|&it| timeline.changed(it)));
        for pass in changed.into_iter().filter(|&pass| timeline.rewrites(pass) <= 3) {
            let step = Step::Pass(pass);
            let mut words = timeline.before(step).to_words();
            for rewrite in 1..=timeline.rewrites(pass) {
                let single = trace_rewrite(input, pipeline, pass, rewrite).unwrap().timeline;
                let (diff, context) = (Diff::new(&single, step), (&pipeline.steps[pass], rewrite));
                assert_ne!(diff.counts(), Counts::default(), "{context:?}");
                assert!(diff.to_text(&single, TextStyle::Brief).contains("why: "), "{context:?}");
                assert!(single.before(step).to_words()[5..] == words[5..], "{context:?}");
                words = single.after(step).to_words();
            }
            assert!(
                timeline.after(step).to_words()[5..] == words[5..],
                "{:?}",
                pipeline.steps[pass]
            );
        }
    });
}

#[test]
fn a_history_says_which_pass_removed_an_instruction_and_why() {
    check_timelines(|_, _, timeline| {
        let output: HashSet<Inst> = timeline.after(Step::Output).insts().collect();
        for inst in sample(timeline.before(Step::Output).insts().collect(), 12) {
            let history = timeline.history(handle(inst));
            assert_eq!(history.origin.unwrap().inst, handle(inst));
            let mut own = history.events.iter().filter(|event| event.line.inst == handle(inst));
            let is_removed = own.next_back().is_some_and(|event| event.fate == Fate::Removed);
            assert_eq!(is_removed, !output.contains(&inst), "{:?}", history.events);
            assert!(history.events.iter().all(|it| !it.reasons.is_empty()));
        }
    });
}

#[test]
fn the_names_of_phis_and_clones_assemble_to_the_same_module() {
    check_timelines(|input, pipeline, timeline| {
        let words = optimize(&input.words, pipeline).unwrap().words;
        let names = timeline.names(timeline.after(Step::Output));
        let [named, plain] = [names, &input.names].map(|names| {
            let text = disassemble(&words, names, &Default::default()).unwrap();
            let words = Input::from_text(text, &Input::KEEP_IDS).unwrap().words;
            optimize(&words, &Pipeline::from_flags(["--compact-ids"]).unwrap()).unwrap().words
        });
        assert!(named == plain);
    });
}
