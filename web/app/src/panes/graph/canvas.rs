//! The graph's viewport: pan, zoom, fit and picking, by pointer, touch or keyboard.

use spvlab_protocol::{Frame, Graph, Handle, LINE_HEIGHT, Point, Rect, marks_over, markup};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use super::camera::Camera;
use super::drawing::{Picture, cursor, elements, tiles};
use super::framing::{Framing, Move};
use super::gesture::Gesture;
use super::{Action, Drawing};
use crate::model::{Command, Direction};
use crate::panes::player;
use crate::shared::Shared;
use crate::state;
use crate::widgets::hooks::{Pixels, use_size};
use crate::widgets::{Sender, icon_button, icons, on_key};

const ZOOM_STEP: f64 = 1.25;
const PAN_STEP: f64 = 60.0;
const INSTRUCTIONS: &str = "Graph. Up and down select an instruction, left and right a block, and \
    Enter folds its construct. Shift and an arrow pans, plus and minus zoom, and 0 fits.";

#[derive(PartialEq, Properties)]
pub struct CanvasProps {
    pub drawing: Option<Drawing>,
    pub selected: Option<Handle>,
    pub played: Option<Shared<Frame>>,
    pub breakpoints: Vec<Handle>,
    pub send: Sender,
}

#[component]
pub fn Canvas(props: &CanvasProps) -> Html {
    let frame = use_node_ref();
    let screen = use_size(&frame);
    let framing = use_mut_ref(Framing::default);
    let gesture = use_mut_ref(Gesture::default);
    let redraw = use_force_update();

    if let Some(drawing) = &props.drawing {
        framing.borrow_mut().follow(drawing, screen);
    }
    props.played.as_ref().inspect(|played| framing.borrow_mut().pursue(&played.marks));
    let (camera, is_played) = (framing.borrow().camera, props.played.is_some());
    use_effect_with((camera.viewport(screen), props.drawing.clone()), {
        let send = props.send.clone();
        move |(viewport, drawing)| {
            if drawing.as_ref().is_some_and(|drawing| drawing.graph.window.is_some()) {
                send.emit(Action::Panned(*viewport).into());
            }
        }
    });
    let steer = Callback::from(move |movement| {
        framing.borrow_mut().steer(movement);
        redraw.force_update();
    });

    let position = {
        let frame = frame.clone();
        move |event: &MouseEvent| {
            let corner = frame.cast::<Element>().unwrap_throw().get_bounding_client_rect();
            (
                f64::from(event.client_x()) - corner.left(),
                f64::from(event.client_y()) - corner.top(),
            )
        }
    };
    let onpointerdown = {
        let (gesture, position) = (gesture.clone(), position.clone());
        move |event: PointerEvent| {
            if event.button() == 0 {
                gesture.borrow_mut().press(event.pointer_id(), position(&event));
            }
        }
    };
    let onpointermove = {
        let (gesture, position) = (gesture.clone(), position.clone());
        let (steer, frame) = (steer.clone(), frame.clone());
        move |event: PointerEvent| {
            let (mut gesture, pointer) = (gesture.borrow_mut(), event.pointer_id());
            // It was let go outside, before it could be captured.
            if event.buttons() == 0 {
                gesture.release(pointer);
            }
            let Some(movement) = gesture.drag(pointer, position(&event)) else { return };
            // Captured any sooner, a click would not reach the token that it is on.
            if let Some(frame) = frame.cast::<Element>().filter(|_| gesture.is_drag()) {
                _ = frame.set_pointer_capture(pointer);
            }
            steer.emit(movement);
        }
    };
    let onkeydown = {
        let (steer, select) = (
            steer.clone(),
            on_key(&props.send, move |key| {
                key_action(key).or(player::key_action(key).filter(|_| is_played))
            }),
        );
        move |event: KeyboardEvent| {
            let is_shifted = event.shift_key();
            on_key(&steer, move |key| key_move(key, is_shifted)).emit(event.clone());
            if !event.default_prevented() {
                select.emit(event);
            }
        }
    };
    let onrelease = Callback::from({
        let (position, send, drawing) =
            (position.clone(), props.send.clone(), props.drawing.clone());
        move |event: PointerEvent| {
            let is_click = gesture.borrow_mut().release(event.pointer_id());
            if let Some(drawing) =
                drawing.as_ref().filter(|_| is_click && event.type_() == "pointerup")
            {
                send.emit(pick(&drawing.graph, camera.point_at(position(&event)), is_played));
            }
        }
    });
    use_wheel(&frame, steer.reform(move |event: WheelEvent| wheel_move(&event, position(&event))));

    let Camera { offset: (x, y), scale } = camera;
    let selection = props.drawing.as_ref().zip(props.selected);
    let (cursor_id, cursor) = selection.and_then(|(it, inst)| cursor(&it.graph, inst)).unzip();
    let button = |path, label, movement| icon_button(path, label, steer.reform(move |_| movement));
    html! {
        <div class="viewport">
            <div
                ref={frame}
                class="canvas"
                data-testid="cfg"
                role="application"
                aria-label={INSTRUCTIONS}
                aria-activedescendant={cursor_id}
                tabindex="0"
                {onkeydown}
                {onpointerdown}
                {onpointermove}
                onpointerup={onrelease.clone()}
                onpointercancel={onrelease}
            >
                <svg width="100%" height="100%">
                    if let Some(Drawing { graph, query, .. }) = &props.drawing {
                        <g
                            class={markup::drawing_class(query.subject.options.overlay)}
                            transform={format!("translate({} {}) scale({scale})", x as i32, y as i32)}
                        >
                            <Picture graph={graph.clone()} seen={tiles(camera.viewport(screen))} />
                            <g class="marks-layer">
                                {props.played.as_ref().map(|it| elements(marks_over(graph, &it.marks, &props.breakpoints, tiles(camera.viewport(screen)))))}
                            </g>
                            {cursor.unwrap_or_default()}
                        </g>
                    }
                </svg>
            </div>
            <div class="zoom">
                {button(icons::PLUS, "Zoom in", Move::Zoom(ZOOM_STEP, None))}
                {button(icons::MINUS, "Zoom out", Move::Zoom(1.0 / ZOOM_STEP, None))}
                {button(icons::FIT, "Fit the graph", Move::Fit)}
            </div>
        </div>
    }
}

/// Yew's own wheel listeners are passive, and so can't keep the page from scrolling or zooming.
#[hook]
fn use_wheel(frame: &NodeRef, listener: Callback<WheelEvent>) {
    use_effect_with(frame.clone(), move |frame| {
        let frame = frame.cast::<web_sys::HtmlElement>().unwrap_throw();
        let listener = Closure::<dyn Fn(WheelEvent)>::new(move |event: WheelEvent| {
            event.prevent_default();
            listener.emit(event);
        });
        frame.set_onwheel(Some(listener.as_ref().unchecked_ref()));
        move || drop(listener)
    });
}

fn wheel_move(event: &WheelEvent, position: Pixels) -> Move {
    // A pinch on a touchpad arrives as a wheel with the control key.
    if event.ctrl_key() || event.meta_key() {
        return Move::Zoom((-event.delta_y().clamp(-30.0, 30.0) / 120.0).exp(), Some(position));
    }
    Move::Pan((-event.delta_x(), -event.delta_y()))
}

fn key_move(key: &str, is_shifted: bool) -> Option<Move> {
    Some(match key {
        "ArrowLeft" if is_shifted => Move::Pan((PAN_STEP, 0.0)),
        "ArrowRight" if is_shifted => Move::Pan((-PAN_STEP, 0.0)),
        "ArrowUp" if is_shifted => Move::Pan((0.0, PAN_STEP)),
        "ArrowDown" if is_shifted => Move::Pan((0.0, -PAN_STEP)),
        "+" | "=" => Move::Zoom(ZOOM_STEP, None),
        "-" => Move::Zoom(1.0 / ZOOM_STEP, None),
        "0" => Move::Fit,
        _ => return None,
    })
}

fn key_action(key: &str) -> Option<state::Action> {
    Some(match key {
        "ArrowUp" | "ArrowDown" => Action::MoveLine(Direction::of_key(key)).into(),
        "ArrowLeft" | "ArrowRight" => Action::MoveBlock(Direction::of_key(key)).into(),
        "Enter" | " " => Action::FoldSelected.into(),
        "Escape" => Command::Deselect.into(),
        _ => return None,
    })
}

/// What a click at a point does. In a played graph, a row's margin is for its breakpoint.
fn pick(graph: &Graph, point: Point, is_played: bool) -> state::Action {
    let is_hit = |rect: Rect| rect.contains(Rect::between(point, point));
    let Some(node) = graph.nodes.iter().find(|node| is_hit(node.rect)) else {
        return Command::Deselect.into();
    };
    if node.toggle().is_some_and(is_hit) || node.summary().is_some_and(|(rect, _)| is_hit(rect)) {
        return Action::ToggleFold(node.inst).into();
    }
    let inst = node.rows().find(|&(rect, _)| is_hit(rect)).map_or(node.inst, |(_, inst)| inst);
    if is_played && point.0 < node.rect.x + LINE_HEIGHT {
        return player::Action::ToggleBreakpoint(Some(inst)).into();
    }
    Action::Select(inst).into()
}
