//! The graph's viewport: pan, zoom, fit and picking, by pointer, touch or keyboard.

use spvlab_protocol::{Graph, Handle, Point, Rect};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use super::drawing::{Picture, highlights, selectable};
use crate::camera::{Camera, Gesture, Move, Pixels, Rig};
use crate::components::Sender;
use crate::components::hooks::use_size;
use crate::components::widgets::{icon_button, icons, on_key};
use crate::state::{Action, Drawing};

const ZOOM_STEP: f64 = 1.25;
const PAN_STEP: f64 = 60.0;

#[derive(PartialEq, Properties)]
pub struct CanvasProps {
    pub drawing: Option<Drawing>,
    pub document: u32,
    pub selected: Option<Handle>,
    pub send: Sender,
}

#[component]
pub fn Canvas(props: &CanvasProps) -> Html {
    let frame = use_node_ref();
    let screen = use_size(&frame);
    let rig = use_mut_ref(Rig::default);
    let gesture = use_mut_ref(Gesture::default);
    let redraw = use_force_update();

    if let Some(drawing) = &props.drawing {
        rig.borrow_mut().follow(drawing, props.document, screen);
    }
    let camera = rig.borrow().camera;
    use_effect_with((camera.viewport(screen), props.drawing.clone()), {
        let send = props.send.clone();
        move |(viewport, drawing)| {
            if drawing.as_ref().is_some_and(|drawing| drawing.graph.window.is_some()) {
                send.emit(Action::Graph(crate::state::GraphAction::Panned(*viewport)));
            }
        }
    });
    let steer = Callback::from(move |movement| {
        rig.borrow_mut().steer(movement);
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
            // The element that is pressed holds the pointer, so that a click still reaches it.
            let target = event.target_unchecked_into::<Element>();
            if event.button() == 0 && target.set_pointer_capture(event.pointer_id()).is_ok() {
                gesture.borrow_mut().press(event.pointer_id(), position(&event));
            }
        }
    };
    let onpointermove = {
        let (gesture, position, steer) = (gesture.clone(), position.clone(), steer.clone());
        move |event: PointerEvent| {
            let movement = gesture.borrow_mut().drag(event.pointer_id(), position(&event));
            movement.inspect(|&movement| steer.emit(movement));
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
                let inst = pick(&drawing.graph, camera.point_at(position(&event)));
                send.emit(inst.map_or(Action::Deselect, Action::SelectInGraph));
            }
        }
    });
    use_wheel(&frame, steer.reform(move |event: WheelEvent| wheel_move(&event, position(&event))));

    let (Camera { offset: (x, y), scale }, graph) =
        (camera, props.drawing.as_ref().map(|it| &it.graph));
    let button = |path, label, movement| icon_button(path, label, steer.reform(move |_| movement));
    html! {
        <div class="viewport">
            <div
                ref={frame}
                class="canvas"
                data-testid="cfg"
                role="group"
                aria-label="Graph. Arrow keys pan, plus and minus zoom, and 0 fits."
                tabindex="0"
                onkeydown={on_key(&steer, key_move)}
                {onpointerdown}
                {onpointermove}
                onpointerup={onrelease.clone()}
                onpointercancel={onrelease}
            >
                <svg width="100%" height="100%">
                    if let Some(graph) = graph {
                        <g transform={format!("translate({} {}) scale({scale:.4})", x as i32, y as i32)}>
                            <Picture graph={graph.clone()} />
                            {props.selected.map(|inst| highlights(graph, inst))}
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

fn key_move(key: &str) -> Option<Move> {
    Some(match key {
        "ArrowLeft" => Move::Pan((PAN_STEP, 0.0)),
        "ArrowRight" => Move::Pan((-PAN_STEP, 0.0)),
        "ArrowUp" => Move::Pan((0.0, PAN_STEP)),
        "ArrowDown" => Move::Pan((0.0, -PAN_STEP)),
        "+" | "=" => Move::Zoom(ZOOM_STEP, None),
        "-" => Move::Zoom(1.0 / ZOOM_STEP, None),
        "0" => Move::Fit,
        _ => return None,
    })
}

fn pick(graph: &Graph, point: Point) -> Option<Handle> {
    let spot = Rect::between(point, point);
    selectable(graph).find(|(rect, _)| rect.contains(spot)).map(|(_, inst)| inst)
}
