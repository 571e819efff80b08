//! A visitor who never waits, on workers that answer late and out of turn.

use std::env;

use fastrand::Rng;
use spvlab_protocol::query::Worker;
use spvlab_protocol::{Aspect, Format, Motion, Overlay, Step, Tab};
use yew::Callback;

use super::harness::Harness;
use super::screen::screen;
use crate::examples::EXAMPLES;
use crate::layout::page;
use crate::model::{Command, Direction};
use crate::panes::lessons::Edit;
use crate::panes::{compare, download, graph, lessons, listing, passes, player, reduce, share};
use crate::ports::{Event, News};
use crate::state::{Action, Status};

#[test]
fn the_page_ends_up_as_its_link_opens() {
    let seeds = env::var("SPVLAB_SEEDS").unwrap_or("0..100".into());
    let (first, end) = seeds.split_once("..").expect("a range, such as 0..100");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let (mut lab, random) = (Harness::new(), &mut Rng::with_seed(seed));
        println!("seed {seed}");
        for _ in 0..60 {
            let worker = random.choice(&lab.asked).map(|asked| asked.0);
            match (random.u8(..8), worker) {
                (0, Some(worker)) => lab.tell(worker, News::Slow),
                (5, Some(worker)) if worker != Worker::Reducer => lab.wipe(worker),
                (1..5, Some(_)) => {
                    lab.asked.rotate_left(random.usize(..lab.asked.len()));
                    lab.answer();
                }
                _ => {
                    let action = any_action(&lab, random);
                    println!("{:.100}", format!("{action:?}"));
                    lab.send(action);
                }
            }
            drop(page(&lab.state, &Callback::noop()));
        }
        lab.settle();
        if lab.state.model.reduction.is_some() {
            lab.act(reduce::Action::Toggle);
        }
        assert!(lab.state.model.build.failure.is_none() && lab.state.status() != Status::Working);

        let mut fresh = Harness::opened(&lab.share(), None);
        assert_eq!(fresh.state.model.build.errors, lab.state.model.build.errors);
        if !lab.state.model.is_stale() {
            assert_eq!(lasting_screen(&mut lab), lasting_screen(&mut fresh));
        }
    }
}

/// Without what a link does not hold: messages, and rows that are left from another view.
fn lasting_screen(lab: &mut Harness) -> String {
    let state = &mut lab.state;
    (state.model.messages.notice, state.model.messages.caution, state.model.messages.alert) =
        (None, None, None);
    let counts = state.model.has_rows().then_some(state.panes.listing.rows.counts);
    state.panes.listing.rows = Default::default();
    // Unless a function is chosen, the graph stays where the selection was last seen.
    let view = &state.model.session.view;
    state.panes.graph.drawing.take_if(|_| view.function.is_none() && view.selected.is_some());
    format!("{counts:?}\n{}", screen(state))
}

fn any_action(lab: &Harness, random: &mut Rng) -> Action {
    let (source, passes) = (&lab.state.model.session.source, lab.state.model.passes().len());
    let (index, direction) =
        (random.usize(..passes + 1), random.choice([Direction::Back, Direction::Forward]).unwrap());
    let step = if index < passes { Step::Pass(index) } else { Step::Output };
    let assembly = EXAMPLES.iter().enumerate().filter(|(_, it)| it.file.ends_with(".spvasm"));
    let (example, file) = random.choice(Vec::from_iter(assembly)).unwrap();
    let log = format!("; IR before pass ccp\n{0}; IR after last pass\n{0}", file.source);
    let text = if random.u8(..4) == 0 { &log } else { file.source };
    let file = super::harness::file("mine", text);
    let rows = lab.state.panes.listing.rows.rows.iter().flat_map(|row| row.insts());
    let inst = random.choice(Vec::from_iter(rows)).unwrap_or(1);
    let edit = |from, to| Event::Edited(source.replacen(from, to, 1).into());
    let tabs = [Tab::DIFF, Tab::LISTING, Tab::RUN, Tab::COMPARE, Tab::DEBUG, Tab::WATCH];
    let actions: [Action; _] = [
        edit("OpIAdd", "OpISub").into(),
        edit("OpLoad", "OpLaod").into(),
        edit("OpLaod", "OpLoad").into(),
        Command::LoadExample(example).into(),
        Event::FileRead(file.clone()).into(),
        Event::FileToPinRead(file).into(),
        Event::Restored(None).into(),
        Event::Replaced(text.into()).into(),
        lessons::Action::Choose(random.choice(["ssa", "order", "rules", "floats"]).unwrap().into())
            .into(),
        lessons::Action::Turn(random.usize(..4)).into(),
        random
            .choice([Edit::New, Edit::Open, Edit::AddPage, Edit::Capture, Edit::Preview])
            .unwrap()
            .into(),
        lessons::Action::Close.into(),
        passes::Action::Toggle(index).into(),
        passes::Action::Remove(index).into(),
        passes::Action::Move { from: index, to: 0 }.into(),
        passes::Action::ChooseRecipe(random.usize(..2)).into(),
        passes::Action::EditFlags("--ssa-rewrite --ccp".into()).into(),
        passes::Action::ApplyFlags.into(),
        compare::Action::Pin.into(),
        compare::Action::Unpin.into(),
        Command::SelectStep(step).into(),
        Command::SelectStep(Step::Input).into(),
        Command::MoveToChange(direction).into(),
        Command::MoveRewrite(direction).into(),
        Command::ShowTab(random.choice(tabs).unwrap()).into(),
        listing::Action::ToggleCompact.into(),
        Command::Reveal(inst).into(),
        listing::Action::MoveRow(direction).into(),
        Command::Deselect.into(),
        listing::Action::Search(random.bool().then(|| "OpLoad".into())).into(),
        graph::Action::ShowOverlay(Overlay::Loops).into(),
        graph::Action::MoveBlock(direction).into(),
        graph::Action::FoldSelected.into(),
        player::Action::Move(
            random.choice([Motion::Forward, Motion::Out, Motion::ToAnalysis(3)]).unwrap(),
        )
        .into(),
        player::Action::FindParting(step).into(),
        reduce::Action::Toggle.into(),
        reduce::Action::Failure(step, Aspect::Behaviour).into(),
        reduce::Action::Move(direction).into(),
        reduce::Action::Adopt.into(),
        share::Action::Report.into(),
        download::Action::Output(Format::Text).into(),
    ];
    random.choice(actions).unwrap()
}
