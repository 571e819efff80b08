//! Answers to "why not?" are true: without the culprit that one names, the answer is another.

use spvlab::ir::{Editor, Inst, Module, Op, Rule};
use spvlab::passes::{Answer, Pipeline, Question, Refusal};
use spvlab::timeline::{Handle, Step};
use spvlab::{Input, optimize, trace};
use spvlab_tests::corpus::{self, own_case};
use spvlab_tests::{Khronos, check_all};

/// Each question runs a pass, so larger modules would take minutes.
const MOST_WORDS: usize = 1500;

static REMOVAL: Rule = Rule { name: "removal", template: "{0} is the culprit" };

fn ask(editor: &Editor, question: &Question, subject: Inst) -> Option<Refusal> {
    let step = question.passes().next().unwrap().name.parse().unwrap();
    question.ask(editor, &step, Default::default(), subject).refusal()
}

/// Takes a culprit out of its function, unless the question would lose its meaning with it.
fn remove(editor: &mut Editor, culprit: Inst, subject: Inst) -> bool {
    let is_structure = editor.is_terminator(culprit)
        || matches!(
            editor.op(culprit),
            Op::Label | Op::LoopMerge | Op::Function | Op::FunctionParameter | Op::Variable
        );
    if culprit == subject || editor.func_of(culprit).is_none() || is_structure {
        return false;
    }
    let mut edit = editor.because(REMOVAL.about([culprit]));
    if edit.is_used(culprit) {
        let undefined = edit.undef(edit.ty(culprit));
        edit.replace_uses(culprit, undefined);
    }
    edit.remove(culprit);
    true
}

/// Removes one culprit after another. Says how many there were.
fn remove_culprits(
    mut editor: Editor,
    question: &Question,
    subject: Inst,
) -> Result<usize, String> {
    let (mut refusal, mut removed) = (ask(&editor, question, subject), 0);
    while let Some(blame) = refusal {
        let is_write = blame.cause.name.starts_with("overwritten-by-");
        // The result of a call or an atomic may be a part of the load's own address.
        let is_address = editor.op(subject) == Op::Load && feeds_chain(&editor, blame.culprit);
        if is_address
            || matches!(blame.cause.name, "read-only" | "descriptor" | "coherent")
            || !remove(&mut editor, blame.culprit, subject)
        {
            break;
        }
        (refusal, removed) = (ask(&editor, question, subject), removed + 1);
        // A write is to blame only for a value that was known without it.
        let was_never_known = refusal.is_some_and(|it| it.cause.name == "first-access");
        if refusal == Some(blame) || is_write && was_never_known {
            return Err(format!("%{}: {blame:?}, and without it {refusal:?}", editor.id(subject)));
        }
    }
    Ok(removed)
}

fn feeds_chain(module: &Module, value: Inst) -> bool {
    module.users(value).any(|user| module.op(user) == Op::AccessChain)
}

#[test]
fn removing_a_culprit_changes_the_answer() {
    let Some(tools) = Khronos::find() else { return };
    let Some(cases) = corpus::cases(&["page", "traps", "shaders"]) else { return };
    let removals = std::sync::atomic::AtomicUsize::new(0);
    check_all(&cases, |case| {
        let words = case.input().map_or_else(|_| case.words(tools), |input| input.words);
        if words.len() > MOST_WORDS && case.name.starts_with("shaders") {
            return Ok(());
        }
        let promoted = optimize(&words, &Pipeline::from_flags(["--ssa-rewrite"]).unwrap());
        for words in [words, promoted.map_err(|error| error.to_string())?.words] {
            let Ok(editor) = Editor::new(Module::from_words(&words).unwrap()) else { break };
            let questions = editor.all_insts().flat_map(|inst| {
                Question::about(&editor, inst).into_iter().filter(move |it| it.1 == inst)
            });
            for (question, subject) in
                questions.filter(|it| it.0.is_always_asked && editor.op(it.1) != Op::LoopMerge)
            {
                let removed = remove_culprits(editor.clone(), question, subject)?;
                removals.fetch_add(removed, std::sync::atomic::Ordering::Relaxed);
            }
        }
        Ok(())
    });
    assert!(removals.into_inner() > 200);
}

/// The store cache's answer for each load of a shader that has been through `ssa-rewrite`.
fn answers(tools: &Khronos, name: &str) -> Vec<String> {
    let words = own_case(name).words(tools);
    let input = Input::read(bytemuck::cast_slice(&words), &Input::KEEP_IDS).unwrap();
    let pipeline = Pipeline::from_flags(["--ssa-rewrite", "--store-cache"]).unwrap();
    let timeline = trace(&input, &pipeline, || 0.0).unwrap().timeline;
    let output = timeline.after(Step::Output);
    let all =
        output.insts().flat_map(|it| timeline.why_not(output, &pipeline, it.index() as Handle));
    all.filter(|it| it.pass == "store-cache").map(|it| it.answer).collect()
}

#[test]
fn no_write_is_blamed_for_a_value_that_was_never_known() {
    let Some(tools) = Khronos::find() else { return };
    let never_known = |answer: &String| answer.starts_with("No one plain store or load");
    let [image, member] = &answers(tools, "page/first-load.comp")[..] else { panic!("two loads") };
    assert!(image.starts_with("This loads the descriptor of %img, not its contents."), "{image}");
    assert!(never_known(member), "{member}");
    let after_loop = answers(tools, "page/load-after-loop.comp");
    assert!(after_loop.len() == 3 && after_loop.iter().all(never_known), "{after_loop:?}");
}

#[test]
fn each_kind_of_interference_is_called_what_it_is() {
    let Some(tools) = Khronos::find() else { return };
    for (name, culprit, reason) in [
        (
            "page/many-refusals.comp",
            "= OpLoad",
            "does not write this place, but is taken to synchronize",
        ),
        (
            "miscompiles/two-bindings-one-buffer.comp",
            "`OpStore",
            "writes through another descriptor",
        ),
        ("miscompiles/overlap-in-callee.comp", "OpFunctionCall", "may change during the call"),
        ("miscompiles/wait-on-shared.comp", "OpLoopMerge", "may be waiting for another invocation"),
    ] {
        let answers = answers(tools, name);
        let blaming = Vec::from_iter(answers.iter().filter(|answer| {
            answer.contains(culprit) && !answer.contains("is volatile or ordered")
        }));
        assert!(
            !blaming.is_empty() && blaming.iter().all(|it| it.contains(reason)),
            "{answers:#?}"
        );
    }
}

/// These passes look at every subject of their question, so they are never silent.
const ALWAYS_ANSWERING: [&str; 7] = [
    "eliminate-dead-functions",
    "if-conversion",
    "loop-to-selection",
    "loop-unroll",
    "merge-blocks",
    "wrap-opkill",
    "inline-entry-points-exhaustive",
];

#[test]
fn on_real_shaders_answers_are_few_and_name_what_is_there() {
    let Some(cases) = corpus::sample(&["shaders"]) else { return };
    let pipeline = Pipeline::from_flags(["-O", "--loop-unswitch"]).unwrap();
    let answered = std::sync::atomic::AtomicUsize::new(0);
    check_all(&cases, |case| {
        let input = case.input()?;
        if input.words.len() > MOST_WORDS {
            return Ok(());
        }
        let timeline = trace(&input, &pipeline, || 0.0).unwrap().timeline;
        for snapshot in [Step::Input, Step::Pass(7), Step::Output].map(|it| timeline.after(it)) {
            let Ok(editor) = Editor::new(snapshot.to_module().unwrap()) else { break };
            let handles = Vec::from_iter(snapshot.insts().map(|it| it.index() as Handle));
            let is_sampled = |&inst: &Inst| {
                editor.is_terminator(inst)
                    || editor.op(inst) == Op::Function
                    || inst.ordinal() % 8 == 0
            };
            for inst in editor.all_insts().filter(is_sampled) {
                let answers = timeline.why_not(snapshot, &pipeline, handles[inst.ordinal()]);
                assert!(answers.len() <= 4);
                for answer in &answers {
                    let is_vague = ["{", "an instruction that the pass makes"]
                        .iter()
                        .any(|it| answer.answer.contains(it));
                    assert!(!is_vague && answer.answer.ends_with('.'), "{answer:?}");
                }
                answered.fetch_add(answers.len(), std::sync::atomic::Ordering::Relaxed);
                for (question, subject) in Question::about(&editor, inst) {
                    for pass in question.passes().filter(|it| ALWAYS_ANSWERING.contains(&it.name)) {
                        let answer = question.ask(
                            &editor,
                            &pass.name.parse().unwrap(),
                            pipeline.options,
                            subject,
                        );
                        assert_ne!(answer, Answer::Silent, "{pass:?} of %{}", editor.id(subject));
                    }
                }
            }
        }
        Ok(())
    });
    assert!(answered.into_inner() > 1000);
}
