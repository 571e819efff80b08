//! Every output of a fragment shader, drawn for two modules and as their difference.

use spvlab_protocol::{Layer, Pictures};
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};
use yew::prelude::*;

use super::{counted, prose};
use crate::shared::Shared;

#[derive(Clone, Copy, PartialEq)]
enum Which {
    Before,
    After,
    Difference,
}

/// Unless it `is_pair`, only the second module is shown, under the second caption.
/// `is_different` says that a check has found a difference, which these pixels need not show.
pub fn pictures(
    pictures: &Shared<Pictures>,
    captions: [&str; 2],
    is_pair: bool,
    is_different: bool,
) -> Html {
    let note = |text: &str| html! { if !text.is_empty() { <p class="note">{prose(text)}</p> } };
    let row = |(index, layer): (usize, &Layer)| {
        let figure = |which, caption: &str| {
            html! {
                <figure>
                    <Canvas pictures={pictures.clone()} layer={index} {which} label={caption.to_owned()} />
                    <figcaption>{caption}</figcaption>
                </figure>
            }
        };
        html! {
            <div class="layer" role="group" aria-label={layer.name.clone()}>
                <h4>{&layer.name}</h4>
                <div class="pictures">
                    if is_pair { {figure(Which::Before, captions[0])} }
                    {figure(Which::After, captions[1])}
                    if is_pair { {figure(Which::Difference, &difference_caption(pictures, layer, is_different))} }
                </div>
                {note(&layer.note)}
            </div>
        }
    };
    html! {
        <div class={classes!("layers", (!is_pair).then_some("single"))}>
            {note(pictures.largest_error.as_ref().map_or("", |error| &error.text))}
            {for pictures.layers.iter().enumerate().map(row)}
            {note(&pictures.note)}
        </div>
    }
}

/// The first output alone, with no caption: of the module after the step, unless it `is_before`.
pub fn thumbnail(pictures: &Shared<Pictures>, is_before: bool) -> Html {
    let which = if is_before { Which::Before } else { Which::After };
    html! { <Canvas pictures={pictures.clone()} layer={0} {which} label="A picture of the shader" /> }
}

/// It says "No difference" only where none is known at all.
pub fn difference_caption(pictures: &Pictures, layer: &Layer, is_different: bool) -> String {
    match (layer.differing_pixels, pictures.differing_pixels) {
        (0, 0) if pictures.differs_elsewhere || is_different => {
            "Same pixels, but the behaviour differs".to_owned()
        }
        (0, 0) => "No difference".to_owned(),
        (0, _) => "Same here, but another picture differs".to_owned(),
        (count, _) => format!("Difference: {}", counted(count, "pixel")),
    }
}

#[derive(PartialEq, Properties)]
struct CanvasProps {
    pictures: Shared<Pictures>,
    layer: usize,
    which: Which,
    label: AttrValue,
}

#[component]
fn Canvas(props: &CanvasProps) -> Html {
    let canvas = use_node_ref();
    use_effect_with(
        (props.pictures.clone(), props.layer, props.which, canvas.clone()),
        |(pictures, layer, which, canvas)| {
            let layer = &pictures.layers[*layer];
            let rgba = match which {
                Which::Before => &layer.before,
                Which::After => &layer.after,
                Which::Difference => &layer.difference,
            };
            paint(canvas, pictures.size, rgba);
        },
    );
    html! { <canvas ref={canvas} role="img" aria-label={props.label.clone()} /> }
}

fn paint(canvas: &NodeRef, size: u32, rgba: &[u8]) -> Option<()> {
    let canvas = canvas.cast::<HtmlCanvasElement>()?;
    canvas.set_width(size);
    canvas.set_height(size);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.dyn_into().ok()?;
    let image = ImageData::new_with_u8_clamped_array(Clamped(rgba), size).ok()?;
    context.put_image_data(&image, 0.0, 0.0).ok()
}
