use spvlab_protocol::{Change, Graph, Handle, Overlay, Step};

use super::rig::Rig;
use crate::state::{Action, GraphAction};

impl Rig {
    fn graph(&self) -> &Graph {
        &self.state.graph.drawing.as_ref().unwrap().graph
    }

    fn block(&self, name: &str) -> Handle {
        self.graph().nodes.iter().find(|node| node.name == name).unwrap().inst
    }

    fn steer_graph(&mut self, action: GraphAction) -> Option<Handle> {
        self.act(Action::Graph(action));
        self.state.session.view.selected
    }
}

#[test]
fn the_keys_reach_every_line_in_order_and_stop_at_the_ends() {
    let mut rig = Rig::new();
    let rows = rig.graph().nodes.iter().flat_map(|node| node.rows());
    let rows = Vec::from_iter(rows.map(|(_, inst)| inst));
    for &inst in rows.iter().chain(rows.last()) {
        assert_eq!(rig.steer_graph(GraphAction::MoveLine { forward: true }), Some(inst));
    }
    for &inst in rows.iter().rev().skip(1).chain(rows.first()) {
        assert_eq!(rig.steer_graph(GraphAction::MoveLine { forward: false }), Some(inst));
    }
    assert_eq!(rig.steer_graph(GraphAction::MoveBlock { forward: true }), Some(rig.block("%loop")));
}

#[test]
fn the_keys_lead_out_of_the_window_of_a_large_graph() {
    let mut rig = Rig::new();
    let blocks =
        String::from_iter((0..700).map(|at| format!("OpBranch %b{at}\n%b{at} = OpLabel\n")));
    rig.edit("OpReturn", &format!("{blocks}OpReturn"));
    rig.act(Action::SelectStep(Step::Input));
    assert!(rig.graph().nodes.len() < 50);
    for _ in 0..108 {
        rig.steer_graph(GraphAction::MoveBlock { forward: true });
    }
    assert_eq!(rig.steer_graph(GraphAction::MoveBlock { forward: true }), Some(rig.block("%b100")));
}

#[test]
fn revealing_an_instruction_opens_the_folds_around_it_and_stepping_does_not() {
    let mut rig = Rig::new();
    let [grow, body, header, done] = ["%grow", "%body", "%loop", "%done"].map(|it| rig.block(it));
    rig.act(Action::SelectInGraph(grow));
    assert_eq!(rig.steer_graph(GraphAction::FoldSelected), Some(body));
    rig.steer_graph(GraphAction::ToggleFold(header));
    rig.act(Action::MoveStep { forward: true, skip_idle: false });
    rig.act(Action::Reveal(done));
    assert_eq!(rig.graph().nodes.len(), 3);

    rig.act(Action::Reveal(grow));
    assert_eq!(
        (rig.graph().nodes.len(), rig.state.session.view.graph_options.folded.len()),
        (8, 0)
    );
}

#[test]
fn the_focus_stays_with_the_block_of_an_instruction_that_a_pass_removes() {
    let mut rig = Rig::new();
    let pass = rig.shown_pass();
    rig.act(Action::SelectStep(Step::Input));
    let load = rig.block("%grow") + 1;
    rig.act(Action::SelectInGraph(load));
    for step in [pass, pass + 1] {
        rig.act(Action::SelectStep(Step::Pass(step)));
        let graph = rig.graph();
        assert_eq!(graph.node_of(load), None);
        assert_eq!(graph.focus.unwrap().block, graph.node_of(load - 1).unwrap().rect);
    }
}

#[test]
fn a_link_keeps_the_overlay_and_the_folds() {
    let mut rig = Rig::new();
    rig.steer_graph(GraphAction::ShowOverlay(Overlay::Loops));
    rig.steer_graph(GraphAction::ToggleFold(rig.block("%body")));
    let opened = Rig::opened(&rig.share(), None);
    assert_eq!((opened.graph().nodes.len(), opened.graph().frames.len()), (6, 1));
}

#[test]
fn a_function_that_the_step_removes_is_drawn_as_it_was() {
    let mut rig = Rig::example("early-return.spvasm");
    rig.act(Action::SelectStep(Step::Output));
    let removed = rig.graph().functions.iter().find(|it| it.change == Change::Removed).unwrap();
    rig.steer_graph(GraphAction::ShowFunction(removed.inst));
    assert_eq!(rig.graph().captions[0].text, "Before this step removes it");
    assert_eq!(rig.graph().nodes[0].change, Change::Removed);
}
