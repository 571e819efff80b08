use spvlab_protocol::{Engine, Format, Recipe};
use yew::prelude::*;

use crate::examples::EXAMPLES;
use crate::model::{Command, Model, has_same_names};
use crate::panes::{compare, download, lessons, passes, reduce, share};
use crate::widgets::{Menu, Sender, file_button, icon, icons, on, with};

const LOGO: &str = include_str!("../../../../www/icon.svg");

pub fn toolbar(model: &Model, send: &Sender) -> Html {
    let has_no_output = model.run().is_none() || model.is_stale();
    html! {
        <header class="toolbar">
            <h1>{Html::from_html_unchecked(LOGO.into())}{"spvlab"}</h1>
            <Menu
                label="Examples"
                placeholder="Examples"
                options={EXAMPLES.iter().map(|example| example.title.to_owned()).collect::<Vec<_>>()}
                current={EXAMPLES.iter().position(|example| *example.source == *model.session.source)}
                choose={with(send, Command::LoadExample)}
            />
            {file_button("open-file", html! { <>{icon(icons::OPEN)}{"Open"}</> })}
            <button title="The documents that this browser keeps" onclick={on(send, || Command::ShowRecent)}>{icon(icons::CLOCK)}<span class="label">{"Recent"}</span></button>
            <label class="field"><span>{"Recipe"}</span>{recipe_menu(model, send)}</label>
            {engine_menu(model, send)}
            <span class="spacer" />
            <button
                data-testid="reduce"
                title="Find the smallest module that still shows a fault"
                aria-pressed={model.reduction.is_some().to_string()}
                disabled={model.reduction.is_none() && (has_no_output || model.log().is_some())}
                onclick={on(send, || reduce::Action::Toggle)}
            >
                {icon(icons::RESTORE)}{"Reduce a bug"}
            </button>
            <button onclick={on(send, || lessons::Action::ShowDialog(Some(lessons::Dialog::Picker)))}>{icon(icons::BOOK)}<span class="label">{"Lessons"}</span></button>
            <button class="primary" data-testid="share" title="Copy a link to this view" onclick={on(send, || share::Action::Link)}>
                {icon(icons::LINK)}{"Share"}
            </button>
            <button data-testid="download" aria-label="Download" title={if model.shown_rewrite().is_some() { "Save the module after this rewrite as a binary" } else { "Save the output as a binary" }} disabled={has_no_output} onclick={on(send, || download::Action::Output(Format::Binary))}>
                {icon(icons::DOWNLOAD)}<span>{"Download"}</span>
            </button>
            <button class="quiet" popovertarget="more" title="More" aria-label="More">{icon(icons::MORE)}</button>
            <div id="more" popover="auto">
                if !has_no_output {
                    {more_item("Download as text", on(send, || download::Action::Output(Format::Text)))}
                }
                if !has_no_output && !model.is_replaying() {
                    {more_item("Download this step", on(send, || download::Action::Step))}
                }
                {more_item("Copy bug report", on(send, || share::Action::Report))}
                {more_item("Save session", on(send, || share::Action::File))}
                {more_item("Copy embed code", on(send, || share::Action::Embed))}
                {more_item("Switch between light and dark", on(send, || Command::ToggleTheme))}
            </div>
        </header>
    }
}

fn more_item(label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button popovertarget="more" popovertargetaction="hide" {onclick}>{label}</button> }
}

fn recipe_menu(model: &Model, send: &Sender) -> Html {
    let recipes = model.recipes();
    let passes = model.passes();
    let has_same_passes = |recipe: &&Recipe| has_same_names(&recipe.passes, passes);
    let placeholder = match recipes.iter().find(has_same_passes) {
        _ if model.log().is_some() => "Imported".to_owned(),
        Some(recipe) => format!("{}, modified", recipe.name),
        None => "Custom".to_owned(),
    };
    html! {
        <Menu
            label="Recipe"
            {placeholder}
            disabled={model.log().is_some()}
            options={recipes.iter().map(|recipe| recipe.name.clone()).collect::<Vec<_>>()}
            current={recipes.iter().position(|recipe| recipe.passes == passes)}
            choose={with(send, passes::Action::ChooseRecipe)}
        />
    }
}

fn engine_menu(model: &Model, send: &Sender) -> Html {
    const ENGINES: [Engine; 2] = [Engine::Spvlab, Engine::SpirvOpt];
    let versus = format!("Versus {}", model.engine().other().name());
    html! {
        <span class="engine">
            <Menu
                label="Engine"
                testid="engine"
                disabled={model.log().is_some()}
                options={Vec::from_iter(ENGINES.map(|engine| engine.name().to_owned()))}
                current={ENGINES.iter().position(|&engine| engine == model.engine())}
                choose={with(send, |index: usize| passes::Action::ChooseEngine(ENGINES[index]))}
            />
            <button
                data-testid="versus"
                title="Run both optimizers, to see their sizes, times, behaviour and code side by side"
                disabled={model.run().is_none() || model.log().is_some()}
                onclick={on(send, || compare::Action::PinOtherEngine)}
            >
                {versus}
            </button>
        </span>
    }
}
