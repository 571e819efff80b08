//! The panes, a folder each.
//!
//! A pane owns its state. It is given the [`Model`] and never another pane, so panes meet only in
//! what they all share, and in the actions that they send.

use spvlab_protocol::Tab;
use yew::Html;

use crate::model::{Change, Model};
use crate::state::Action;
use crate::widgets::Sender;

pub trait Pane {
    /// Takes note of something that has happened to the model.
    fn hear(&mut self, _: Change, _: &mut Model) {}

    /// Asks for all that it wants, and takes in the answers that have come. This runs after every
    /// action, perhaps several times, so it must do nothing when nothing is new.
    fn fetch(&mut self, _: &mut Model) {}

    fn view(&self, model: &Model, send: &Sender) -> Html;

    /// Those of the result that the view belongs under, each with its title.
    fn tabs(&self) -> &'static [(Tab, &'static str)] {
        &[]
    }

    /// What stands above the result, if not the selected step's description.
    fn heading(&self, _: &Model, _: &Sender) -> Option<Html> {
        None
    }
}

/// A pane that names a variant has a type `Action`, and a method `update` that takes one.
macro_rules! panes {
    ($($folder:ident::$pane:ident $(=> $variant:ident)?;)*) => {
        $(pub mod $folder;)*

        #[derive(Default)]
        pub struct Panes { $(pub $folder: $folder::$pane,)* }

        #[derive(Debug)]
        pub enum PaneAction { $($($variant($folder::Action),)?)* }

        $($(impl From<$folder::Action> for Action {
            fn from(action: $folder::Action) -> Action {
                Action::Pane(PaneAction::$variant(action))
            }
        })?)*

        impl Panes {
            pub fn update(&mut self, action: PaneAction, model: &mut Model) {
                match action { $($(PaneAction::$variant(it) => self.$folder.update(it, model),)?)* }
            }

            pub fn all(&self) -> Vec<&dyn Pane> {
                vec![$(&self.$folder),*]
            }

            pub fn all_mut(&mut self) -> Vec<&mut dyn Pane> {
                vec![$(&mut self.$folder),*]
            }
        }
    };
}

// Queries are asked in this order, and tabs stand in it.
panes! {
    rules::RulesPane => Rules;
    lessons::LessonsPane => Lessons;
    passes::PassesPane => Passes;
    reduce::ReducePane => Reduce;
    share::SharePane => Share;
    download::DownloadPane => Download;
    input::InputPane => Input;
    listing::ListingPane => Listing;
    graph::GraphPane => Graph;
    inspector::InspectorPane => Inspector;
    cost::CostPane;
    execution::ExecutionPane => Execution;
    player::PlayerPane => Player;
    compare::ComparePane => Compare;
    decompiled::DecompiledPane => Decompiled;
    reference::ReferencePane => Reference;
}

impl Panes {
    pub fn tabs(&self) -> impl Iterator<Item = (Tab, &'static str)> {
        listing::TABS.into_iter().chain(self.all().into_iter().flat_map(Pane::tabs).cloned())
    }
}
