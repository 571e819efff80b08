//! The debugger on real shaders of every stage, and on modules that differ.

use std::sync::atomic::{AtomicUsize, Ordering};

use spvlab::ir::{Module, Op};
use spvlab::passes::Pipeline;
use spvlab::player::{Debugger, Frame, LaneState, Motion, Playing, Setup};
use spvlab::run::{self, Data, Digits, Pixel};
use spvlab::timeline::Step;
use spvlab::{Input, Timeline};
use spvlab_tests::{check_all, corpus};

fn debugger(
    timeline: &Timeline,
    is_pair: bool,
    inputs: Data,
) -> impl FnMut(&Playing, Motion) -> Frame {
    let (step, lines) = (Step::Output, Vec::new());
    let setup = Setup { step, is_pair, inputs, picture_size: None, lines, has_source: false };
    let mut debugger = Debugger::new(timeline, setup).unwrap();
    move |playing, motion| debugger.frame(timeline, playing.clone(), motion, false)
}

fn traced(text: &str, flags: &[&str]) -> Timeline {
    let input = Input::read(text.as_bytes(), &Input::KEEP_IDS).unwrap();
    spvlab::trace(&input, &Pipeline::from_flags(flags).unwrap(), || 0.0).unwrap().timeline
}

#[test]
fn a_recording_has_what_a_run_executes_and_a_sound_pipeline_seldom_parts_from_it() {
    let Some(cases) = corpus::cases(&["shaders"]) else { return };
    let pipeline = Pipeline::from_flags(["-O"]).unwrap();
    let [compared, parted] = [(); 2].map(|()| AtomicUsize::new(0));
    check_all(&cases, |case| {
        let input = case.input()?;
        let module = &Module::from_words(&input.words).unwrap();
        let inputs = Data { max_steps: Some(20_000), ..Data::from_seed(1) };
        let Ok(ran) = run::run(module, &inputs) else { return Ok(()) };
        if ran.undefined_behaviour.is_some() {
            return Ok(());
        }
        let recorded = run::record(module, &inputs, None, 0..u32::MAX).unwrap();
        let insts = recorded.recordings.iter().flat_map(|it| {
            (0..it.moments()).map(move |at| (module.op(it.inst(at)), it.is_before(at)))
        });
        let is_counted = |it: &(Op, bool)| {
            !matches!(
                it,
                (Op::Label | Op::SelectionMerge | Op::LoopMerge, _) | (Op::FunctionCall, false)
            )
        };
        // A run counts a whole block as it enters it, though a callee may end the invocation.
        let may_stop = module.all_insts().any(|it| module.is_abort(it));
        let count = insts.filter(is_counted).count() as u64;
        assert!(
            count == ran.executed || may_stop && count < ran.executed,
            "{count} of {}",
            ran.executed
        );

        let timeline = spvlab::trace(&input, &pipeline, || 0.0).unwrap().timeline;
        let mut frame = debugger(&timeline, true, ran.inputs);
        let end = frame(&Playing::default(), Motion::Continue);
        assert_eq!(end.playing.position, end.last);
        assert_eq!(frame(&end.playing, Motion::To(end.last / 2)).last, end.last);
        compared.fetch_add(1, Ordering::Relaxed);
        assert!(end.last > 0, "{}", end.sentence);
        // A lane that nothing reads may change.
        if end.note.starts_with("The runs first part") {
            println!("{case}: {}", end.note);
            parted.fetch_add(1, Ordering::Relaxed);
        }
        Ok(())
    });
    let [compared, parted] = [compared, parted].map(AtomicUsize::into_inner);
    println!("{parted} of {compared} part");
    assert!(compared > 700 && parted * 100 < compared, "{parted} of {compared}");
}

#[test]
fn an_invalid_module_or_a_wild_position_gives_a_frame() {
    let Some(cases) = corpus::cases(&["invalid"]) else { return };
    let pipeline = Pipeline::from_flags(["--ssa-rewrite"]).unwrap();
    check_all(&cases, |case| {
        let traced = case.input().ok().and_then(|it| spvlab::trace(&it, &pipeline, || 0.0).ok());
        let Some(traced) = traced else { return Ok(()) };
        let inputs = Data { max_steps: Some(2_000), ..Data::from_seed(1) };
        let mut frame = debugger(&traced.timeline, true, inputs);
        let wild = Playing { position: usize::MAX, ..Playing::default() };
        for motion in [Motion::Back, Motion::ToParting, Motion::ToInvocation(u32::MAX)] {
            let frame = frame(&wild, motion);
            assert!(frame.playing.position <= frame.last && !frame.sentence.is_empty());
        }
        Ok(())
    });
}

#[test]
fn a_pixel_is_recorded_as_it_is_drawn() {
    let module = traced(include_str!("../../www/examples/rings.spvasm"), &[])
        .after(Step::Input)
        .to_module()
        .unwrap();
    let inputs = run::plausible_inputs(&module, &Default::default(), &Data::from_seed(0)).unwrap();
    let image = run::draw(&module, &inputs, 16, 16).unwrap();
    for at in [[0, 0], [5, 8], [15, 3], [9, 9]] {
        let pixel = Pixel { at, size: 16 };
        let recorded = run::record(&module, &inputs, Some(pixel), pixel.invocation()..4).unwrap();
        let recording = &recorded.recordings[0];
        let (_, _, color) = recording
            .variables(recording.moments() - 1, Digits::All, &|_| String::new())
            .next()
            .unwrap();
        let channels = color.trim_matches(['(', ')']).split(", ").take(3);
        let bytes =
            Vec::from_iter(channels.map(|it| (it.parse::<f64>().unwrap() * 255.0 + 0.5) as u8));
        assert_eq!(bytes, image.rgba[4 * (16 * at[1] + at[0]) as usize..][..3], "{at:?}");
    }
}

/// Each of 40 invocations calls `%twice` as often as its index modulo 3 says, and only the last stores 2 to `%x`.
const DIVERGENT: &str = r#"
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 40 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%Main = OpTypeFunction %void
%Twice = OpTypeFunction %uint %uint
%In = OpTypePointer Input %uint
%Local = OpTypePointer Function %uint
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%two = OpConstant %uint 2
%three = OpConstant %uint 3
%last = OpConstant %uint 39
%index = OpVariable %In Input
%twice = OpFunction %uint None %Twice
%value = OpFunctionParameter %uint
%start = OpLabel
%doubled = OpIAdd %uint %value %value
OpReturnValue %doubled
OpFunctionEnd
%main = OpFunction %void None %Main
%entry = OpLabel
%x = OpVariable %Local Function
%own = OpLoad %uint %index
%trips = OpUMod %uint %own %three
OpStore %x %one
OpBranch %loop
%loop = OpLabel
%i = OpPhi %uint %zero %entry %next %body
%more = OpULessThan %bool %i %trips
OpLoopMerge %done %body None
OpBranchConditional %more %body %done
%body = OpLabel
%result = OpFunctionCall %uint %twice %i
%next = OpIAdd %uint %i %one
OpBranch %loop
%done = OpLabel
%is_last = OpIEqual %bool %own %last
OpSelectionMerge %join None
OpBranchConditional %is_last %then %join
%then = OpLabel
OpStore %x %two
OpBranch %join
%join = OpLabel
%held = OpLoad %uint %x
%sum = OpIAdd %uint %held %own
OpReturn
OpFunctionEnd"#;

/// The handle of the instruction of [`DIVERGENT`] whose line starts so.
fn handle_of(start: &str) -> u32 {
    DIVERGENT.lines().position(|line| line.starts_with(start)).unwrap() as u32
}

fn value_of<'a>(frame: &'a Frame, start: &str) -> &'a str {
    frame.marks[1].of(handle_of(start)).map_or("", |mark| &mark.text)
}

#[test]
fn calls_loops_and_the_active_invocations_are_followed() {
    let timeline = traced(DIVERGENT, &[]);
    let mut frame = debugger(&timeline, false, Data::default());
    let start = Playing {
        invocation: Some(35),
        breakpoints: vec![handle_of("%body")],
        ..Playing::default()
    };
    let active = |frame: &Frame| {
        let lanes = frame.invocations.lanes.iter().filter(|it| it.state == LaneState::Active);
        Vec::from_iter(lanes.map(|lane| lane.invocation))
    };
    let first = frame(&start, Motion::Continue);
    assert_eq!(active(&first), [32, 34, 35, 37, 38]);
    let second = frame(&first.playing, Motion::Continue);
    assert_eq!((active(&second), value_of(&second, "%i ")), (vec![32, 35, 38], "1"));
    assert_eq!(second.sentence, "In `%main`, iteration 2 of loop `%loop`.");
    assert_eq!(frame(&second.playing, Motion::Rewind), first);

    let over = frame(&second.playing, Motion::Over);
    assert_eq!((over.current()[0], value_of(&over, "%result")), (handle_of("%result"), "2"));
    let inside = frame(&over.playing, Motion::Back);
    assert!(inside.sentence.starts_with("In `%twice`, called from `%main`"), "{}", inside.sentence);
    assert_eq!(frame(&inside.playing, Motion::Out), over);

    // One that takes the same trip stays at the place, and another goes to where it turned off.
    let alike = frame(&over.playing, Motion::ToInvocation(2));
    assert_eq!((alike.current(), value_of(&alike, "%own")), (over.current(), "2"));
    let other = frame(&over.playing, Motion::ToInvocation(3));
    assert_eq!(other.current()[0], handle_of("OpBranchConditional %more"));
    let absent = frame(&over.playing, Motion::ToInvocation(40));
    assert_eq!(absent.sentence, "Invocation 40 does not run on these inputs.");
}

#[test]
fn a_condition_has_the_value_that_its_line_reads_as() {
    let timeline = traced(DIVERGENT, &[]);
    let (step, inputs, lines) = (Step::Input, Data::default(), Vec::new());
    let setup =
        Setup { step, is_pair: false, inputs, picture_size: None, lines, has_source: false };
    let mut debugger = Debugger::new(&timeline, setup).unwrap();
    // In code, the loop's test is `if (!(i < trips)) break;`.
    let texts = [false, true].map(|shows_code| {
        let end = debugger.frame(&timeline, Playing::default(), Motion::Continue, shows_code);
        value_of(&end, "OpBranchConditional %more").to_owned()
    });
    assert_eq!(texts, ["false", "true"]);
}

#[test]
fn the_parting_is_found_in_whichever_invocation_has_it() {
    let timeline = traced(DIVERGENT, &["--broken-store-cache"]);
    let parted = debugger(&timeline, true, Data::default())(&Playing::default(), Motion::ToParting);
    assert_eq!(parted.note, "The runs first part at `%sum`: `41` before, and `40` after.");
    assert_eq!(parted.invocations.chosen, 39);
    assert!(parted.marks.iter().all(|side| side.current[0] == handle_of("%sum")));
}

#[test]
fn a_run_that_never_ends_is_cut_and_says_so() {
    let timeline =
        traced(&DIVERGENT.replace("OpULessThan %bool %i %trips", "OpIEqual %bool %i %i"), &[]);
    let end = debugger(&timeline, false, Data::default())(&Playing::default(), Motion::Continue);
    assert!(
        end.note.contains("goes on past its recording") && end.last < run::MAX_MOMENTS,
        "{}",
        end.note
    );
}
