//! One instruction, as HTML. The graph shares its class names.

use spvlab_protocol::{Change, Line, Mark, Token, TokenClass};
use yew::prelude::*;

pub fn tokens(line: &Line) -> Html {
    let results = line.tokens.iter().take_while(|token| token.class == TokenClass::Result).count();
    let (result, rest) = line.tokens.split_at(results);
    html! {
        <>
            <span class="defines">
                {for result.iter().map(token)}
                if results > 0 { {"= "} }
            </span>
            {for rest.iter().map(token)}
        </>
    }
}

fn token(token: &Token) -> Html {
    let tag = match token.mark {
        Mark::Both => "span",
        Mark::Old => "del",
        Mark::New => "ins",
    };
    html! { <><@{tag} class={token_class(token.class)} data-token={token.text.clone()}>{&token.text}</@>{" "}</> }
}

pub fn token_class(class: TokenClass) -> &'static str {
    match class {
        TokenClass::Result => "t-result",
        TokenClass::Opcode => "t-opcode",
        TokenClass::Type => "t-type",
        TokenClass::Id => "t-id",
        TokenClass::Number => "t-number",
        TokenClass::String => "t-string",
        TokenClass::Enumerant => "t-enumerant",
    }
}

pub fn change_class(change: Change) -> &'static str {
    match change {
        Change::Same => "same",
        Change::Added => "added",
        Change::Removed => "removed",
        Change::Changed => "changed",
        Change::MovedAway => "moved-away",
        Change::MovedHere => "moved-here",
    }
}

pub fn sign(change: Change) -> String {
    change.sign().to_string()
}
