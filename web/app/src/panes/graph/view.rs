//! The pane around the control-flow graph.

use spvlab_protocol::{DiffKind, FunctionEntry, Graph, Sides, Step, Tab};
use yew::prelude::*;

use super::canvas::Canvas;
use super::legend::legend;
use super::menu::menu;
use super::{Action, Drawing};
use crate::model::{Area, Model};
use crate::widgets::{Menu, Sender, maximize_button, segments, with};

pub fn graph(drawing: Option<&Drawing>, model: &Model, send: &Sender) -> Html {
    let view = &model.session.view;
    html! {
        <section class={classes!("pane", "graph", model.is_stale().then_some("stale"))} aria-label="Control-flow graph">
            <header>
                <h2>{"Graph"}</h2>
                {drawing.map(|drawing| function_menu(&drawing.graph, send))}
                <span class="spacer" />
                if view.step != Step::Input && view.tab != Tab::WATCH {
                    {sides("Graph to show", view.graph, send)}
                }
                {menu(&view.graph_options, send)}
                {maximize_button(model, send, Area::Graph)}
            </header>
            <Canvas drawing={drawing.cloned()} selected={view.selected} played={model.frame.clone()} breakpoints={view.playing.breakpoints.clone()} send={send.clone()} />
            {legend(view, model.is_stepping())}
        </section>
    }
}

pub fn sides(label: &'static str, current: Sides, send: &Sender) -> Html {
    let sides = [(Sides::Before, "Before"), (Sides::After, "After"), (Sides::Both, "Both")];
    segments(label, &sides, current, with(send, Action::ShowSides))
}

fn function_menu(graph: &Graph, send: &Sender) -> Html {
    let option = |function: &FunctionEntry| match function.change {
        DiffKind::Same => function.name.clone(),
        change => format!("{} ({})", function.name, change.name()),
    };
    let handles: Vec<_> = graph.functions.iter().map(|function| function.inst).collect();
    html! {
        <Menu
            label="Function"
            placeholder="No function"
            options={graph.functions.iter().map(option).collect::<Vec<_>>()}
            current={handles.iter().position(|&inst| Some(inst) == graph.function)}
            choose={with(send, move |index: usize| Action::ShowFunction(handles[index]))}
        />
    }
}
