use crate::state::action::Origin;
use crate::state::{Action, Effect, Event, PipelineAction, Sharing};
use spvlab_protocol::{Session, Step};

use super::rig::Rig;

fn with_own_work() -> Rig {
    let mut rig = Rig::new();
    rig.edit("Collatz", "my own");
    rig.settle();
    rig
}

#[test]
fn an_edit_during_sharing_is_in_the_link() {
    let mut rig = Rig::new();
    rig.send(Action::Share(Sharing::Link));
    rig.edit("Collatz", "late");
    rig.settle();
    let links = rig.effects.iter().filter_map(|effect| match effect {
        Effect::PublishLink { fragment } => Some(Rig::opened(fragment, None).state.session.source),
        _ => None,
    });
    assert_eq!(links.collect::<Vec<_>>(), [rig.state.session.source.clone()]);
}

#[test]
fn a_link_is_a_new_document_and_stays_in_the_address_until_the_work_changes() {
    let work = with_own_work().state.session;
    let mut rig = Rig::opened(&Rig::example("rings.spvasm").share(), Some(work));
    rig.act(Action::SelectStep(Step::Output));
    let origins = rig.effects.iter().filter_map(|effect| match effect {
        Effect::ShowSession { origin, .. } => Some(*origin),
        _ => None,
    });
    assert_eq!(Vec::from_iter(origins), [Origin::Stored, Origin::Opened]);
    assert!(rig.effects.iter().any(|effect| matches!(effect, Effect::SaveView { .. })));
    assert!(!rig.effects.contains(&Effect::ForgetLink));

    rig.send(Action::Pipeline(PipelineAction::Toggle(0)));
    assert!(matches!(rig.effects[..], [.., Effect::ForgetLink, Effect::SaveDocument { .. }]));
}

#[test]
fn a_damaged_link_names_the_cause_and_leaves_the_work_alone() {
    let mut rig = with_own_work();
    let (link, work) = (Rig::new().share(), rig.state.session.clone());
    rig.act(Action::Event(Event::Navigated(link[..link.len() / 2].into())));
    assert!(rig.state.alert.unwrap().contains("cut short"));
    assert_eq!(rig.state.session, work);

    let fresh = Rig::opened("v1.AAAAAAAA", None).state;
    assert!(fresh.alert.is_some() && fresh.run.is_some());
}

#[test]
fn passes_and_selections_that_do_not_exist_do_no_harm() {
    let mut stored: Session = Rig::new().state.session;
    stored.passes[0].name = "from-the-future=3".into();
    stored.view.step = Step::Pass(usize::MAX);
    (stored.view.selected, stored.view.function) = (Some(u32::MAX), Some(0));
    let state = Rig::opened("", Some(stored)).state;
    assert!(state.run.unwrap().summary.why_skipped(0).unwrap().contains("from-the-future"));
    assert!(state.listing.rows.counts.removed > 0);
    assert!(!state.graph.drawing.unwrap().graph.nodes.is_empty());
}

#[test]
fn a_link_keeps_a_graph_of_another_function_than_the_selections() {
    let mut rig = Rig::example("early-return.spvasm");
    let graph = rig.state.graph.drawing.clone().unwrap().graph;
    let (main, callee) = (graph.functions[0].inst, graph.functions[1].inst);
    rig.act(Action::SelectRow { row: 0, inst: callee + 1 });
    assert_eq!(rig.state.session.view.function, Some(callee));
    rig.act(Action::Graph(crate::state::GraphAction::ShowFunction(main)));
    assert_eq!(Rig::opened(&rig.share(), None).state.session.view, rig.state.session.view);

    rig.act(Action::LoadExample(0));
    assert_eq!(rig.state.inspect.detail.value, None);
}

#[test]
fn a_link_waits_for_the_edit_of_a_long_text() {
    let mut rig = Rig::new();
    rig.send(Action::Share(Sharing::Link));
    rig.act(Action::Event(Event::Typing));
    assert!(!rig.effects.iter().any(|effect| matches!(effect, Effect::PublishLink { .. })));
    rig.edit("Collatz", "late");
    rig.settle();
    assert!(rig.effects.iter().any(|effect| matches!(effect, Effect::PublishLink { .. })));
}
