//! The search bar.

use spvlab_protocol::{Step, Tab};

use super::harness::Harness;
use crate::model::Command;
use crate::panes::listing::Action;

#[test]
fn asking_for_the_search_again_keeps_its_text() {
    let mut lab = Harness::new();
    lab.act(Action::Search(Some("OpLoad".into())));
    lab.act(Action::OpenSearch);
    assert_eq!(lab.state.model.session.view.search.as_deref(), Some("OpLoad"));
}

#[test]
fn a_pass_that_the_search_names_opens_on_a_match() {
    let mut lab = Harness::new();
    let pass = lab.shown_pass();
    lab.act(Command::SelectStep(Step::Output));
    lab.act(Command::ShowTab(Tab::LISTING));
    lab.act(Action::Search(Some("%n0 = OpLoad".into())));
    assert_eq!(lab.state.model.session.view.selected, None);

    lab.act(Action::SearchPass(pass));
    let (listing, selected) = (&lab.state.panes.listing, lab.state.model.session.view.selected);
    assert_eq!(selected, Some(listing.search.found.as_ref().unwrap().matches.insts[0]));
    let row = &listing.rows.rows[listing.scroll.row - listing.rows.first];
    assert!(row.insts().any(|inst| Some(inst) == selected));
}
