use spvlab_protocol::{Format, PassChoice, Recipe};
use yew::prelude::*;

use super::Sender;
use super::widgets::{Menu, icon, icon_button, icons, on};
use crate::examples::EXAMPLES;
use crate::state::{Action, State};

pub fn toolbar(state: &State, send: &Sender) -> Html {
    let has_no_output = state.run.is_none() || state.is_stale();
    html! {
        <header class="toolbar">
            <h1><img src="icon.svg" alt="" width="18" height="18" />{"spvlab"}</h1>
            <Menu
                label="Examples"
                placeholder="Examples"
                options={EXAMPLES.iter().map(|example| example.title.to_owned()).collect::<Vec<_>>()}
                current={EXAMPLES.iter().position(|example| *example.source == *state.session.source)}
                choose={send.reform(Action::LoadExample)}
            />
            <label class="button" title="Open SPIR-V assembly or a binary. You can also drop it on the page.">
                {icon(icons::OPEN)}{"Open"}
                <input type="file" id="open-file" data-testid="open-file" class="unseen" />
            </label>
            <label class="field"><span>{"Recipe"}</span>{recipe_menu(state, send)}</label>
            {super::reduction::toolbar_button(state, send)}
            <span class="spacer" />
            <button class="primary" data-testid="share" title="Copy a link to this view" onclick={on(send, || Action::Share)}>
                {icon(icons::LINK)}{"Share"}
            </button>
            <div class="joined">
                <button data-testid="download" title="Save the output as a binary" disabled={has_no_output} onclick={on(send, || Action::Download(Format::Binary))}>
                    {icon(icons::DOWNLOAD)}{"Download"}
                </button>
                <button title="Save the output as assembly" disabled={has_no_output} onclick={on(send, || Action::Download(Format::Text))}>
                    {"as text"}
                </button>
            </div>
            {icon_button(icons::THEME, "Switch between light and dark", on(send, || Action::ToggleTheme))}
        </header>
    }
}

fn recipe_menu(state: &State, send: &Sender) -> Html {
    let recipes = state.catalog.as_ref().map_or(&[][..], |catalog| &catalog.recipes);
    let passes = &state.session.passes;
    let has_same_passes = |recipe: &&Recipe| names(&recipe.passes).eq(names(passes));
    let placeholder = match recipes.iter().find(has_same_passes) {
        Some(recipe) => format!("{}, modified", recipe.name),
        None => "Custom".to_owned(),
    };
    html! {
        <Menu
            label="Recipe"
            {placeholder}
            options={recipes.iter().map(|recipe| recipe.name.clone()).collect::<Vec<_>>()}
            current={recipes.iter().position(|recipe| recipe.passes == *passes)}
            choose={send.reform(Action::ChooseRecipe)}
        />
    }
}

fn names(passes: &[PassChoice]) -> impl Iterator<Item = &String> {
    passes.iter().map(|pass| &pass.name)
}
