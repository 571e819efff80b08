//! The passes of spirv-opt, which any pipeline may have beside ours.

use spvlab_protocol::{Catalog, Engine, PassChoice};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::add_on_enter;
use crate::panes::passes;
use crate::widgets::{Sender, licence, with};

/// Those with `wanted` in their names.
pub fn spirv_opt_passes(catalog: &Catalog, wanted: &str, send: &Sender) -> Option<Html> {
    let passes = Vec::from_iter(catalog.spirv_opt.passes.iter().filter(|it| it.0.contains(wanted)));
    passes.first()?;
    Some(html! {
        <section class="theirs" aria-label="Passes of spirv-opt">
            <p><b>{format!("spirv-opt {}", catalog.spirv_opt.version)}</b>{". These run in the real tool, which gives no reasons. "}{licence("spirv-tools")}</p>
            <div>
                for (name, argument) in passes {
                    <Entry key={name.clone()} name={name.clone()} argument={argument.clone()} send={send.clone()} />
                }
            </div>
        </section>
    })
}

#[derive(PartialEq, Properties)]
struct EntryProps {
    name: String,
    /// Its form.
    argument: Option<String>,
    send: Sender,
}

#[component]
fn Entry(EntryProps { name, argument, send }: &EntryProps) -> Html {
    let field = use_node_ref();
    let onclick = with(send, {
        let (name, field) = (name.clone(), field.clone());
        move |_| {
            let argument = field.cast::<HtmlInputElement>().map(|input| input.value());
            let flag = PassChoice::spelled(&name, &argument.unwrap_or_default());
            passes::Action::Add(Engine::SpirvOpt.pass(&flag).name)
        }
    });
    html! {
        <span>
            <button class="closes" aria-label={format!("Add spirv-opt's {name}")} title="Run it after the selected step" {onclick}>{name}</button>
            if let Some(form) = argument {
                <input ref={field} aria-label={format!("Argument of spirv-opt's {name}")} placeholder={form.clone()} onkeydown={add_on_enter} />
            }
        </span>
    }
}
