//! What a goal counts, and what it does not let a student get away with.

use serde_json::{Value, json};
use spvlab::session::Engine;
use spvlab_lessons::{Page, Standing, check};

use crate::{answer, complaints, lesson_of, report};

fn page(example: &str, passes: &[&str], goal: Value) -> Page {
    lesson_of(json!({"example": example, "passes": passes, "goal": goal})).unwrap().pages.remove(0)
}

#[test]
fn each_kind_of_bound_holds_up_to_its_edge() {
    // The shader has five loads, three of them before or in the `if`.
    for (line, is_met) in [
        ("at most 5 OpLoad", true),
        ("at most 4 OpLoad", false),
        ("under 6 OpLoad", true),
        ("under 5 OpLoad", false),
        ("At least 5 OpLoad", true),
        ("at least 6 OpLoad", false),
        ("exactly 2 OpLoad %c", true),
        ("exactly 1 OpLoad %c", false),
        ("no %b0=OpLoad", false),
        ("no %b = OpLoad", true),
        ("no passes", true),
        ("under 10 instructions", false),
        ("under 1000 cost", true),
        ("under 2 cost", false),
    ] {
        let page = page("store-cache.spvasm", &[], json!({"change": "shader", "require": [line]}));
        assert_eq!(report(&page, "").standing.is_met(), is_met, "{line}");
    }
}

#[test]
fn only_the_part_that_the_goal_names_is_taken_from_an_answer() {
    let goal = |change| json!({"change": change, "require": ["no %a1 = OpLoad"]});
    let (by_pass, by_hand) =
        ("passes --store-cache", "%a1 = OpLoad %uint %a => %a1 = OpCopyObject %uint %next");
    for (change, counted, ignored) in [("passes", by_pass, by_hand), ("shader", by_hand, by_pass)] {
        let page = page("store-cache.spvasm", &[], goal(change));
        let [counted, ignored] = [counted, ignored].map(|deeds| report(&page, deeds));
        assert_eq!((counted.standing, counted.remark), (Standing::Met, None));
        assert_eq!(ignored.standing, Standing::Unmet);
        assert!(ignored.remark.unwrap().contains("do not count"));
    }
}

#[test]
fn an_instruction_that_is_only_copied_or_renumbered_is_still_there() {
    let goal = json!({"change": "passes", "require": ["no %twice = OpIMul"]});
    let passes = "passes --merge-return --inline-entry-points-exhaustive --eliminate-dead-functions --canonicalize-ids";
    let found = complaints(&report(&page("early-return.spvasm", &[], goal), passes));
    assert_eq!(found, "`no %twice = OpIMul`: found 2\n");
}

#[test]
fn a_wrong_pass_or_one_that_cannot_be_run_again_meets_no_goal() {
    let page = page(
        "miscompile.spvasm",
        &[],
        json!({"change": "passes", "require": ["no %red = OpLoad"]}),
    );
    assert!(
        complaints(&report(&page, "passes --broken-store-cache"))
            .starts_with("the same behaviour: different")
    );
    let mut work = answer(&page, "passes --ssa-rewrite");
    assert_eq!(check(&page, &work).unwrap().standing, Standing::Met);
    work.session.passes.push(Engine::SpirvOpt.pass("ccp"));
    assert!(complaints(&check(&page, &work).unwrap()).contains("only spvlab's own passes"));
}

#[test]
fn rounding_meets_only_a_goal_that_allows_it_and_is_not_called_proved() {
    for (behaviour, standing) in
        [("same", Standing::Unmet), ("close", Standing::Tested), ("any", Standing::Met)]
    {
        let page =
            page("float-algebra.spvasm", &[], json!({"change": "passes", "behaviour": behaviour}));
        assert_eq!(report(&page, "passes --fold-float-algebra").standing, standing, "{behaviour}");
    }
}

#[test]
fn a_smaller_case_must_still_show_the_miscompile() {
    let goal = json!({"change": "shader", "behaviour": "miscompiled", "require": ["no OpFMul"]});
    let page = page("miscompile.spvasm", &["broken-store-cache"], goal);
    let smaller = "OpFMul %float %red %y => OpCopyObject %float %y";
    assert_eq!(report(&page, smaller).standing, Standing::Met);
    assert_eq!(
        report(&page, &format!("{smaller}\nOpStore %glow %one =>")).standing,
        Standing::Unmet
    );
}

#[test]
fn an_answer_that_is_no_module_says_why() {
    let page = page("store-cache.spvasm", &[], json!({"change": "shader"}));
    for (deed, why) in [("OpIMul => OpTimes", "OpTimes"), ("%a1 %b0 => %a1 %nowhere", "%nowhere")] {
        let report = report(&page, deed);
        assert!(
            report.standing == Standing::Unmet && complaints(&report).contains(why),
            "{report:?}"
        );
    }
}
