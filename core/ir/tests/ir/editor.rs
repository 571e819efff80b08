//! What the editor keeps in step by itself.

use spvlab_ir::{ChangeKind, Editor, Module, Op, Rule};

use super::{PRELUDE, assemble, by_id, with_body};

static RULE: Rule = Rule { name: "test", template: "{0} is {1}" };

const CHAIN: &str = "%10 = OpLabel\n%11 = OpNot %3 %4\n%12 = OpIAdd %3 %11 %11\nOpReturn";

fn edit(module: Module) -> Editor {
    Editor::new(module).ok().unwrap()
}

#[test]
fn replacing_moves_the_uses_and_records_why() {
    let mut editor = edit(with_body(CHAIN));
    let [seven, not, sum] = [4, 11, 12].map(|id| by_id(&editor, id));
    editor.start_tracing();
    editor.because(RULE.about([not, seven])).replace(not, seven);

    assert_eq!(editor.users(seven).collect::<Vec<_>>(), [sum, sum]);
    let trace = editor.take_trace();
    let changes: Vec<_> = trace.changes.iter().map(|it| (it.inst, it.kind)).collect();
    assert_eq!(
        changes,
        [(sum, ChangeKind::Changed), (sum, ChangeKind::Changed), (not, ChangeKind::Removed)]
    );
    assert_eq!(trace.rewrites[0].why.describe(|it| format!("%{}", editor.id(it))), "%11 is %4");
}

#[test]
fn fuel_stops_between_rewrites() {
    let mut editor = edit(with_body(CHAIN));
    editor.set_fuel(1);
    for inst in [12, 11].map(|id| by_id(&editor, id)) {
        editor.because(RULE.about([])).remove(inst);
    }
    let stopped = editor.finish();
    assert!(stopped.may_contain(Op::Not) && !stopped.may_contain(Op::IAdd));
}

#[test]
fn names_and_group_places_go_with_their_target() {
    let (head, globals) = PRELUDE.split_at(PRELUDE.find("%1 =").unwrap());
    let text = |name, targets, extra| {
        format!(
            "{head}{name}\n%20 = OpDecorationGroup\nOpGroupDecorate %20 {targets}\n{globals}{extra}"
        )
    };
    let words = assemble(&text("OpName %5 \"x\"", "%5 %4", "%5 = OpConstant %3 8"));
    let mut editor = edit(Module::from_words(&words).unwrap());
    let target = by_id(&editor, 5);
    editor.because(RULE.about([])).remove(target);
    assert_eq!(editor.to_words(), assemble(&text("", "%4", "")));
}

#[test]
fn constants_are_made_once_and_extended_by_their_type() {
    let mut editor =
        edit(Module::from_words(&assemble(&format!("{PRELUDE}%5 = OpTypeInt 16 1"))).unwrap());
    let [seven, short] = [4, 5].map(|id| by_id(&editor, id));
    let mut edit = editor.because(RULE.about([]));
    assert_eq!(edit.uint(7), seven);
    let minus_one = edit.scalar(short, 0xffff);
    assert_eq!(edit.words(minus_one), [u32::MAX]);
    assert_eq!(edit.scalar(short, u64::MAX), minus_one);
}

#[test]
fn ids_are_renumbered_rather_than_pass_the_limit() {
    let mut editor = edit(Module::from_words(&assemble("%4194302 = OpTypeInt 32 0")).unwrap());
    editor.because(RULE.about([])).uint(1);
    assert_eq!(editor.to_words(), assemble("%1 = OpTypeInt 32 0\n%2 = OpConstant %1 1"));
}
