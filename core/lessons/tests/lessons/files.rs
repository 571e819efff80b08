//! Lesson files: those of 0.2.0, those as people save them, and those that are damaged.

use serde_json::json;
use spvlab::timeline::Step;
use spvlab_lessons::{COURSE, Lesson, course_lesson, is_lesson_file};

use crate::lesson_of;

const ORDER: &str = include_str!("0.2.0/order.json");

#[test]
fn files_of_the_release_before_open_on_the_same_views() {
    let read = |text: &str| Lesson::read(text.as_bytes()).unwrap();
    let order = read(ORDER);
    let [first, second, third] = [0, 1, 2].map(|page| &order.pages[page].work.session);
    assert_eq!((first.name.as_str(), first.view.step), ("short-loop.spvasm", Step::Pass(0)));
    assert!(first.source.contains("%terms") && order.pages[0].task.starts_with("Select the pass"));
    assert_eq!(second.pinned.as_ref().unwrap().plan.passes, first.passes);
    assert_eq!(third.passes, spvlab::flags::from_line("-O").unwrap().passes);
    let legalizing = read(include_str!("0.2.0/scalar-replacement.json"));
    assert_eq!(legalizing.pages[1].work.session.options, ["target-env=vulkan1.1"]);
    let ssa = read(include_str!("0.2.0/ssa.json"));
    assert_eq!(
        ssa.pages[2].work.session.view.graph_options.overlay,
        spvlab::graph::Overlay::Frontiers
    );
    assert_eq!(read(include_str!("0.2.0/miscompile.json")).pages.len(), 3);
}

#[test]
fn a_lesson_is_written_as_it_was_read() {
    for &(name, _) in COURSE {
        let lesson = course_lesson(name).unwrap().unwrap();
        assert!(Lesson::read(lesson.write().unwrap().as_bytes()) == Ok(lesson), "{name}");
    }
}

#[test]
fn two_versions_of_one_shader_are_both_kept() {
    let mut lesson = Lesson::read(ORDER.as_bytes()).unwrap();
    lesson.pages[1].work.session.source = "; another\r\n".into();
    let text = lesson.write().unwrap();
    assert_eq!(text.matches("%terms = OpVariable %Whole").count(), 1);
    assert!(Lesson::read(text.as_bytes()) == Ok(lesson));
}

#[test]
fn a_file_may_have_a_byte_order_mark_and_any_line_ends() {
    let marked = format!("\u{feff}{}", ORDER.replace('\n', "\r\n"));
    let little = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    let big = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_be_bytes));
    for bytes in [marked.into_bytes(), little, big, ORDER.replace('\n', "\r").into_bytes()] {
        assert!(is_lesson_file(&bytes) && Lesson::read(&bytes) == Lesson::read(ORDER.as_bytes()));
    }
    assert!(Lesson::read(b"{\"title\": \"Caf\xE9\"}").unwrap_err().contains("not in UTF-8"));
    assert!(!is_lesson_file(b"{0x07230203, 0x00010000}"));
}

#[test]
fn a_damaged_lesson_says_what_is_wrong_and_where() {
    let example = "store-cache.spvasm";
    let goal = |goal| json!({"example": example, "goal": goal});
    let require = |line| goal(json!({"change": "shader", "require": [line]}));
    for (page, words) in [
        (
            json!({"example": "gone.spvasm"}),
            "page 1 names the example `gone.spvasm`, which spvlab lacks",
        ),
        (json!({"shader": "mine"}), "page 1 names the shader `mine`, which the lesson lacks"),
        (json!({"text": "Words alone"}), "page 1 has neither"),
        (json!({"example": example, "step": "ccp"}), "page 1 shows the step `ccp`, which is none"),
        (json!({"example": example, "hints": 3}), "damaged: invalid type"),
        (json!({"example": example, "text": "x".repeat(20_001)}), "more than 20000 characters"),
        (json!({"example": example, "passes": vec!["-O"; 100]}), "at most 1000 passes"),
        (json!({"example": "ripple.frag", "goal": {"change": "shader"}}), "is not compiled"),
        (goal(json!({"change": "shader", "requires": []})), "unknown field `requires`"),
        (goal(json!({"change": "rules"})), "no `apply-rules`"),
        (goal(json!({"change": "inputs"})), "two modules"),
        (goal(json!({"change": "shader", "behaviour": "pinned"})), "nothing is pinned"),
        (require("fewer loads"), "goal of page 1 can't be checked: `fewer loads` must start with"),
        (require("under forty instructions"), "`forty` is no whole number"),
        (require("no OpLoads"), "with an opcode"),
    ] {
        let error = lesson_of(page).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
    let cut = Lesson::read(&ORDER.as_bytes()[..200]).unwrap_err();
    assert!(cut.starts_with("the lesson is damaged: EOF") && cut.contains("line 6"), "{cut}");
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    let error = |pages: usize, bytes: usize| {
        let file = json!({"title": "Large", "pages": vec![json!({"shader": "a"}); pages], "shaders": {"a": ";".repeat(bytes)}});
        Lesson::read(file.to_string().as_bytes()).unwrap_err()
    };
    assert!(error(50, 100_000).contains("at most 4 MiB"));
    assert!(error(101, 1).contains("at most 100 pages"));
    assert!(error(0, 1).contains("no pages"));
}
