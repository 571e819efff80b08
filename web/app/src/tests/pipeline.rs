//! Changes to the list of passes, and what is said of them.

use super::harness::{Harness, file};
use crate::examples::EXAMPLES;
use crate::panes::passes::Action;
use crate::ports::Event;

fn notice(lab: &Harness) -> &str {
    lab.state.model.messages.notice.as_deref().unwrap_or_default()
}

#[test]
fn later_passes_get_the_credit_only_if_they_did_something_else() {
    let without = |flags: &str, index: usize| {
        let mut lab = Harness::new();
        lab.type_flags(flags);
        lab.act(Action::Toggle(index));
        notice(&lab).split_once("the output is the same").expect(flags).1.to_owned()
    };
    assert_eq!(without("--ssa-rewrite --ssa-rewrite", 0), ": later passes make up for it.");
    assert_eq!(without("--ssa-rewrite --ssa-rewrite", 1), ": it had nothing to do.");
    assert_eq!(without("--ssa-rewrite --compact-ids", 1), ", apart from the numbers of its ids.");
}

#[test]
fn removed_passes_come_back_in_their_places_but_not_into_another_list() {
    let mut lab = Harness::new();
    lab.act(Action::Toggle(2));
    let passes = lab.state.model.session.passes.clone();
    [2, 0].into_iter().for_each(|index| lab.act(Action::Remove(index)));
    (0..3).for_each(|_| lab.act(Action::UndoRemoval));
    assert_eq!(lab.state.model.session.passes, passes);

    lab.act(Action::Remove(5));
    lab.type_flags("--ccp");
    lab.act(Action::UndoRemoval);
    assert_eq!(lab.state.model.session.passes.len(), 1);
}

#[test]
fn an_argument_may_be_typed_with_its_quotes() {
    let mut lab = Harness::new();
    lab.type_flags("--set-spec-const-default-value=0:0");
    for typed in ["\"0:1 1:2\"", " '0:1 1:2' ", "0:1 1:2"] {
        lab.act(Action::SetArgument(0, typed.into()));
        assert_eq!(lab.state.model.session.passes[0].parts().1, "0:1 1:2");
        assert_eq!(lab.state.model.run().unwrap().summary.why_skipped(0), None);
    }
}

#[test]
fn a_wrong_pass_is_not_dropped_in_silence() {
    let source = EXAMPLES[2].source;
    let sources = vec![file("a.frag", EXAMPLES[0].source), file("b.spvasm", source)];
    let openings = [
        (Event::FileRead(file("mine.spvasm", source)), ""),
        (Event::Replaced(source.into()), ""),
        (Event::FilesRead(sources), "1 file is no GLSL or HLSL source, and was left out. "),
    ];
    for (opening, earlier) in openings {
        let mut lab = Harness::new();
        lab.type_flags("--ccp --broken-store-cache");
        lab.act(opening);
        let start = format!("{earlier}The passes were reset, since broken-store-cache");
        assert!(notice(&lab).starts_with(&start), "{}", notice(&lab));

        lab.open("next.spvasm", source);
        assert_eq!(notice(&lab), "");
    }
}
