use spvlab_protocol::{Session, Step, Tab};

use super::harness::Harness;
use crate::model::Command;
use crate::panes::{graph, listing, passes, share};
use crate::ports::{Effect, Event, Origin};

fn with_own_work() -> Harness {
    let mut lab = Harness::new();
    lab.edit("Collatz", "my own");
    lab.settle();
    lab
}

#[test]
fn an_edit_during_sharing_is_in_the_link() {
    let mut lab = Harness::new();
    lab.send(share::Action::Link);
    lab.edit("Collatz", "late");
    lab.settle();
    let links = lab.effects.iter().filter_map(|effect| match effect {
        Effect::PublishLink(fragment) => {
            Some(Harness::opened(fragment, None).state.model.session.source)
        }
        _ => None,
    });
    assert_eq!(links.collect::<Vec<_>>(), [lab.state.model.session.source.clone()]);
}

#[test]
fn a_link_is_a_new_document_and_stays_in_the_address_until_the_work_changes() {
    let work = with_own_work().state.model.session;
    let mut lab = Harness::opened(&Harness::example("rings.spvasm").share(), Some(work));
    lab.act(Command::SelectStep(Step::Output));
    let origins = lab.effects.iter().filter_map(|effect| match effect {
        Effect::ShowSession { origin, .. } => Some(*origin),
        _ => None,
    });
    assert_eq!(Vec::from_iter(origins), [Origin::Stored, Origin::Opened]);
    assert!(lab.effects.iter().any(|effect| matches!(effect, Effect::SaveView(_))));
    assert!(!lab.effects.contains(&Effect::ForgetLink));

    lab.send(passes::Action::Toggle(0));
    assert!(matches!(lab.effects[..], [.., Effect::ForgetLink, Effect::SaveDocument { .. }]));
}

#[test]
fn a_damaged_link_names_the_cause_and_leaves_the_work_alone() {
    let mut lab = with_own_work();
    let (link, work) = (Harness::new().share(), lab.state.model.session.clone());
    lab.act(Event::Navigated(link[..link.len() / 2].into()));
    assert!(lab.state.model.messages.alert.unwrap().contains("cut short"));
    assert_eq!(lab.state.model.session, work);

    let fresh = Harness::opened("v1.AAAAAAAA", None).state;
    assert!(fresh.model.messages.alert.is_some() && fresh.model.run().is_some());
}

#[test]
fn passes_and_selections_that_do_not_exist_do_no_harm() {
    let mut stored: Session = Harness::new().state.model.session;
    stored.passes[0].name = "from-the-future=3".into();
    stored.view.step = Step::Pass(usize::MAX);
    stored.view.tab = Tab::named("from-the-future");
    (stored.view.selected, stored.view.function) = (Some(u32::MAX), Some(0));
    let state = Harness::opened("", Some(stored)).state;
    assert!(state.model.run().unwrap().summary.why_skipped(0).unwrap().contains("from-the-future"));
    assert!(state.panes.listing.rows.counts.removed > 0);
    assert!(!state.panes.graph.drawing.unwrap().graph.nodes.is_empty());
}

#[test]
fn a_link_keeps_a_graph_of_another_function_than_the_selections() {
    let mut lab = Harness::example("early-return.spvasm");
    let graph = lab.state.panes.graph.drawing.clone().unwrap().graph;
    let (main, callee) = (graph.functions[0].inst, graph.functions[1].inst);
    lab.act(listing::Action::SelectRow { row: 0, inst: callee + 1 });
    assert_eq!(lab.state.model.session.view.function, Some(callee));
    lab.act(graph::Action::ShowFunction(main));
    assert_eq!(
        Harness::opened(&lab.share(), None).state.model.session.view,
        lab.state.model.session.view
    );

    lab.act(Command::LoadExample(0));
    assert!(lab.state.panes.inspector.detail.is_none());
}

#[test]
fn a_link_waits_for_the_edit_of_a_long_text() {
    let mut lab = Harness::new();
    lab.send(share::Action::Link);
    lab.act(Event::Typing);
    assert!(!lab.effects.iter().any(|effect| matches!(effect, Effect::PublishLink(_))));
    lab.edit("Collatz", "late");
    lab.settle();
    assert!(lab.effects.iter().any(|effect| matches!(effect, Effect::PublishLink(_))));
}

#[test]
fn a_link_is_offered_only_while_the_view_is_the_shared_one() {
    let mut lab = Harness::new();
    lab.share();
    lab.act(Event::Published { is_copied: true });
    assert!(lab.state.model.messages.notice.is_some() && lab.effects.is_empty());
    lab.act(Command::SelectStep(Step::Output));
    assert_eq!(lab.state.model.messages.notice, None);
    assert!(lab.effects.contains(&Effect::ForgetLink));
}

#[test]
fn an_embed_leads_to_what_its_reader_has_chosen() {
    let mut lab = Harness::embedded(&Harness::new().share());
    lab.act(passes::Action::Toggle(0));
    lab.act(Command::SelectStep(Step::Pass(3)));
    let link = lab.state.panes.share.whole_page(&lab.state.model);
    let opened = Harness::opened(link.split_once('#').unwrap().1, None);
    assert_eq!(opened.state.model.session, lab.state.model.session);
}

#[test]
fn a_first_visit_that_ends_in_an_error_still_loads_the_rest_of_the_site() {
    let mut lab = Harness::new();
    assert!(!lab.effects.contains(&Effect::LoadTheRest));
    lab.edit("OpLoad", "OpLood");
    lab.settle();
    assert!(Harness::opened(&lab.share(), None).effects.contains(&Effect::LoadTheRest));
}
