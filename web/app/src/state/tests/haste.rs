//! A visitor who never waits, on workers that answer late and out of turn.

use std::env;

use fastrand::Rng;
use spvlab_protocol::{Aspect, Format, Overlay, Step, Tab};
use yew::Callback;

use super::lessons::with_lessons;
use super::rig::Rig;
use super::screen::screen;
use crate::components::page;
use crate::examples::EXAMPLES;
use crate::state::{Action, Event, Export, GraphAction, News, PipelineAction, ReduceAction};
use crate::state::{Sharing, Status};

#[test]
fn the_page_ends_up_as_its_link_opens() {
    let seeds = env::var("SPVLAB_SEEDS").unwrap_or("0..100".into());
    let (first, end) = seeds.split_once("..").expect("a range, such as 0..100");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let (mut rig, random) = (with_lessons(Rig::new()), &mut Rng::with_seed(seed));
        println!("seed {seed}");
        for _ in 0..60 {
            let worker = random.choice(&rig.asked).map(|asked| asked.0);
            match (random.u8(..8), worker) {
                (0, Some(worker)) => rig.tell(worker, News::Slow),
                (1..5, Some(_)) => {
                    rig.asked.rotate_left(random.usize(..rig.asked.len()));
                    rig.answer();
                }
                _ => {
                    let action = any_action(&rig, random);
                    println!("{:.100}", format!("{action:?}"));
                    rig.send(action);
                }
            }
            drop(page(&rig.state, &Callback::noop()));
        }
        rig.settle();
        if rig.state.reduction.is_some() {
            rig.act(Action::Reduce(ReduceAction::Toggle));
        }
        assert!(rig.state.failure.is_none() && rig.state.status() != Status::Working);

        let mut fresh = Rig::opened(&rig.share(), None);
        assert_eq!(fresh.state.errors, rig.state.errors);
        if !rig.state.is_stale() {
            assert_eq!(lasting_screen(&mut rig), lasting_screen(&mut fresh));
        }
    }
}

/// Without what a link does not hold: messages, and rows that are left from another view.
fn lasting_screen(rig: &mut Rig) -> String {
    let state = &mut rig.state;
    (state.notice, state.caution, state.alert) = (None, None, None);
    let counts = state.has_rows().then_some(state.listing.rows.counts);
    state.listing.rows = Default::default();
    // Unless a function is chosen, the graph stays where the selection was last seen.
    let view = &state.session.view;
    state.graph.drawing.take_if(|_| view.function.is_none() && view.selected.is_some());
    format!("{counts:?}\n{}", screen(state))
}

fn any_action(rig: &Rig, random: &mut Rng) -> Action {
    let (source, passes) = (&rig.state.session.source, rig.state.passes().len());
    let (index, forward) = (random.usize(..passes + 1), random.bool());
    let step = if index < passes { Step::Pass(index) } else { Step::Output };
    let assembly = EXAMPLES.iter().enumerate().filter(|(_, it)| it.file.ends_with(".spvasm"));
    let (example, file) = random.choice(Vec::from_iter(assembly)).unwrap();
    let log = format!("; IR before pass ccp\n{0}; IR after last pass\n{0}", file.source);
    let text = if random.u8(..4) == 0 { &log } else { file.source };
    let file = super::rig::file("mine", text);
    let rows = rig.state.listing.rows.rows.iter().flat_map(|row| row.insts());
    let inst = random.choice(Vec::from_iter(rows)).unwrap_or(1);
    let edit = |from, to| Action::Event(Event::Edited(source.replacen(from, to, 1).into()));
    let tabs = [Tab::Diff, Tab::Listing, Tab::Run, Tab::Compare];
    let actions = [
        edit("OpIAdd", "OpISub"),
        edit("OpLoad", "OpLaod"),
        edit("OpLaod", "OpLoad"),
        Action::LoadExample(example),
        Action::Event(Event::FileRead(file.clone())),
        Action::Event(Event::FileToPinRead(file)),
        Action::Event(Event::Restored(None)),
        Action::Event(Event::Replaced(text.into())),
        Action::ShowLesson(random.usize(..10), random.usize(..2)),
        Action::CloseLesson,
        Action::Pipeline(PipelineAction::Toggle(index)),
        Action::Pipeline(PipelineAction::Remove(index)),
        Action::Pipeline(PipelineAction::Move { from: index, to: 0 }),
        Action::Pipeline(PipelineAction::ChooseRecipe(random.usize(..2))),
        Action::Pipeline(PipelineAction::EditFlags("--ssa-rewrite --ccp".into())),
        Action::Pipeline(PipelineAction::ApplyFlags),
        Action::Pin,
        Action::Unpin,
        Action::SelectStep(step),
        Action::SelectStep(Step::Input),
        Action::MoveStep { forward, skip_idle: true },
        Action::MoveRewrite { forward },
        Action::ShowTab(random.choice(tabs).unwrap()),
        Action::ToggleCompact,
        Action::Reveal(inst),
        Action::MoveRow { forward },
        Action::Deselect,
        Action::Search(forward.then(|| "OpLoad".into())),
        Action::Graph(GraphAction::ShowOverlay(Overlay::Loops)),
        Action::Graph(GraphAction::MoveBlock { forward }),
        Action::Graph(GraphAction::FoldSelected),
        Action::Reduce(ReduceAction::Toggle),
        Action::Reduce(ReduceAction::Failure(step, Aspect::Behaviour)),
        Action::Reduce(ReduceAction::Adopt),
        Action::Share(Sharing::Report),
        Action::Export(Export::Download(Format::Text)),
    ];
    random.choice(actions).unwrap()
}
