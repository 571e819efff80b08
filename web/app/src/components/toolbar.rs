use spvlab_protocol::{Format, PassChoice, Recipe};
use yew::prelude::*;

use super::Sender;
use super::widgets::{Menu, file_button, icon, icons, on};
use crate::examples::EXAMPLES;
use crate::state::{Action, Dialog, Export, PipelineAction, Sharing, State};

const LOGO: &str = include_str!("../../../../www/icon.svg");

pub fn toolbar(state: &State, send: &Sender) -> Html {
    let has_no_output = state.run.is_none() || state.is_stale();
    html! {
        <header class="toolbar">
            <h1>{Html::from_html_unchecked(LOGO.into())}{"spvlab"}</h1>
            <Menu
                label="Examples"
                placeholder="Examples"
                options={EXAMPLES.iter().map(|example| example.title.to_owned()).collect::<Vec<_>>()}
                current={EXAMPLES.iter().position(|example| *example.source == *state.session.source)}
                choose={send.reform(Action::LoadExample)}
            />
            {file_button("open-file", html! { <>{icon(icons::OPEN)}{"Open"}</> })}
            <button title="The documents that this browser keeps" onclick={on(send, || Action::ShowRecent)}>{icon(icons::CLOCK)}{"Recent"}</button>
            <label class="field"><span>{"Recipe"}</span>{recipe_menu(state, send)}</label>
            {super::reduction::toolbar_button(state, send)}
            <span class="spacer" />
            <button onclick={on(send, || Action::ShowDialog(Some(Dialog::Lessons)))}>{icon(icons::BOOK)}{"Lessons"}</button>
            <button class="primary" data-testid="share" title="Copy a link to this view" onclick={on(send, || Action::Share(Sharing::Link))}>
                {icon(icons::LINK)}{"Share"}
            </button>
            <button data-testid="download" aria-label="Download" title="Save the output as a binary" disabled={has_no_output} onclick={on(send, || Action::Export(Export::Download(Format::Binary)))}>
                {icon(icons::DOWNLOAD)}<span>{"Download"}</span>
            </button>
            <button class="quiet" popovertarget="more" title="More" aria-label="More">{icon(icons::MORE)}</button>
            <div id="more" popover="auto">
                if !has_no_output {
                    {more_item("Download as text", on(send, || Action::Export(Export::Download(Format::Text))))}
                }
                if !has_no_output && state.replayed().is_none() {
                    {more_item("Download this step", on(send, || Action::Export(Export::DownloadStep)))}
                }
                {more_item("Copy bug report", on(send, || Action::Share(Sharing::Report)))}
                {more_item("Save session", on(send, || Action::Share(Sharing::File)))}
                {more_item("Copy embed code", on(send, || Action::Share(Sharing::Embed)))}
                {more_item("Switch between light and dark", on(send, || Action::ToggleTheme))}
            </div>
        </header>
    }
}

fn more_item(label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button popovertarget="more" popovertargetaction="hide" {onclick}>{label}</button> }
}

fn recipe_menu(state: &State, send: &Sender) -> Html {
    let recipes = state.catalog.as_ref().map_or(&[][..], |catalog| &catalog.recipes);
    let passes = state.passes();
    let has_same_passes = |recipe: &&Recipe| names(&recipe.passes).eq(names(passes));
    let placeholder = match recipes.iter().find(has_same_passes) {
        _ if state.log().is_some() => "Imported".to_owned(),
        Some(recipe) => format!("{}, modified", recipe.name),
        None => "Custom".to_owned(),
    };
    html! {
        <Menu
            label="Recipe"
            {placeholder}
            disabled={state.log().is_some()}
            options={recipes.iter().map(|recipe| recipe.name.clone()).collect::<Vec<_>>()}
            current={recipes.iter().position(|recipe| recipe.passes == passes)}
            choose={send.reform(|index| Action::Pipeline(PipelineAction::ChooseRecipe(index)))}
        />
    }
}

fn names(passes: &[PassChoice]) -> impl Iterator<Item = &String> {
    passes.iter().map(|pass| &pass.name)
}
