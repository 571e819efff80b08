use spvlab_protocol::{DiffKind, Graph, Handle, Overlay, Step};

use super::harness::Harness;
use crate::model::{Command, Direction};
use crate::panes::graph;

impl Harness {
    fn graph(&self) -> &Graph {
        &self.state.panes.graph.drawing.as_ref().unwrap().graph
    }

    fn block(&self, name: &str) -> Handle {
        self.graph().nodes.iter().find(|node| node.name == name).unwrap().inst
    }

    fn steer_graph(&mut self, action: graph::Action) -> Option<Handle> {
        self.act(action);
        self.state.model.session.view.selected
    }
}

#[test]
fn the_keys_reach_every_line_in_order_and_stop_at_the_ends() {
    let mut lab = Harness::new();
    let rows = lab.graph().nodes.iter().flat_map(|node| node.rows());
    let rows = Vec::from_iter(rows.map(|(_, inst)| inst));
    for &inst in rows.iter().chain(rows.last()) {
        assert_eq!(lab.steer_graph(graph::Action::MoveLine(Direction::Forward)), Some(inst));
    }
    for &inst in rows.iter().rev().skip(1).chain(rows.first()) {
        assert_eq!(lab.steer_graph(graph::Action::MoveLine(Direction::Back)), Some(inst));
    }
    assert_eq!(
        lab.steer_graph(graph::Action::MoveBlock(Direction::Forward)),
        Some(lab.block("%loop"))
    );
}

#[test]
fn the_keys_lead_out_of_the_window_of_a_large_graph() {
    let mut lab = Harness::new();
    let blocks =
        String::from_iter((0..700).map(|at| format!("OpBranch %b{at}\n%b{at} = OpLabel\n")));
    lab.edit("OpReturn", &format!("{blocks}OpReturn"));
    lab.act(Command::SelectStep(Step::Input));
    assert!(lab.graph().nodes.len() < 50);
    for _ in 0..108 {
        lab.steer_graph(graph::Action::MoveBlock(Direction::Forward));
    }
    assert_eq!(
        lab.steer_graph(graph::Action::MoveBlock(Direction::Forward)),
        Some(lab.block("%b100"))
    );
}

#[test]
fn revealing_an_instruction_opens_the_folds_around_it_and_stepping_does_not() {
    let mut lab = Harness::new();
    let [grow, body, header, done] = ["%grow", "%body", "%loop", "%done"].map(|it| lab.block(it));
    lab.act(graph::Action::Select(grow));
    assert_eq!(lab.steer_graph(graph::Action::FoldSelected), Some(body));
    lab.steer_graph(graph::Action::ToggleFold(header));
    lab.act(Command::MoveStep(Direction::Forward));
    lab.act(Command::Reveal(done));
    assert_eq!(lab.graph().nodes.len(), 3);

    lab.act(Command::Reveal(grow));
    assert_eq!(
        (lab.graph().nodes.len(), lab.state.model.session.view.graph_options.folded.len()),
        (8, 0)
    );
}

#[test]
fn the_focus_stays_with_the_block_of_an_instruction_that_a_pass_removes() {
    let mut lab = Harness::new();
    let pass = lab.shown_pass();
    lab.act(Command::SelectStep(Step::Input));
    let load = lab.block("%grow") + 1;
    lab.act(graph::Action::Select(load));
    for step in [pass, pass + 1] {
        lab.act(Command::SelectStep(Step::Pass(step)));
        let graph = lab.graph();
        assert_eq!(graph.node_of(load), None);
        assert_eq!(graph.focus.unwrap().block, graph.node_of(load - 1).unwrap().rect);
    }
}

#[test]
fn following_a_removal_leads_to_its_block_though_that_was_never_on_screen() {
    let mut lab = Harness::new();
    let (pass, grow) = (lab.shown_pass(), lab.block("%grow"));
    assert_eq!(lab.graph().node_of(grow + 1), None);
    lab.act(Command::RevealIn(Step::Pass(pass), None, grow + 1));
    assert_eq!(lab.graph().focus.unwrap().block, lab.graph().node_of(grow).unwrap().rect);
}

#[test]
fn a_link_keeps_the_overlay_and_the_folds() {
    let mut lab = Harness::new();
    lab.steer_graph(graph::Action::ShowOverlay(Overlay::Loops));
    lab.steer_graph(graph::Action::ToggleFold(lab.block("%body")));
    let opened = Harness::opened(&lab.share(), None);
    assert_eq!((opened.graph().nodes.len(), opened.graph().frames.len()), (6, 1));
}

#[test]
fn a_function_that_the_step_removes_is_drawn_as_it_was() {
    let mut lab = Harness::example("early-return.spvasm");
    lab.act(Command::SelectStep(Step::Output));
    let removed = lab.graph().functions.iter().find(|it| it.change == DiffKind::Removed).unwrap();
    lab.steer_graph(graph::Action::ShowFunction(removed.inst));
    assert_eq!(lab.graph().captions[0].text, "Before this step removes it");
    assert_eq!(lab.graph().nodes[0].change, DiffKind::Removed);
}
