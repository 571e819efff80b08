//! Takes `DontInline` off functions. It is only a hint, so behaviour stays. Linear time.

use spirv::FunctionControl;

use super::handles::must_be_inlined;
use crate::prelude::*;

pub static PASS: Pass = Pass {
    name: "remove-dont-inline",
    summary: "Lets functions that are marked DontInline be inlined.",
    explanation: "The inliner honours `DontInline`. But a function that is handed textures in local \
        variables, or pointers that Vulkan can't pass, becomes legal only by being inlined. \
        Legalization lifts the mark from such functions alone.",
    argument: Some(Argument {
        form: "illegal",
        help: "Only from functions whose parameters, result or calls Vulkan does not allow.",
        accepts: |text| text == "illegal",
    }),
    rules: &[RULES],
    needs: &[Op::FunctionCall],
    run,
    ..Pass::DEFAULT
};

rules! {
    ALLOW = "allow-inlining": "function {0} may be inlined now";
}

fn run(editor: &mut Editor, job: &Job) {
    let hint = FunctionControl::DONT_INLINE.bits();
    let is_marked = |&func: &Func| editor.words(editor.def(func))[0] & hint != 0;
    for func in editor.funcs().filter(is_marked).collect::<Vec<_>>() {
        if job.argument.is_none() || must_be_inlined(editor, func) {
            let def = editor.def(func);
            let control = editor.words(def)[0] & !hint;
            editor.because(ALLOW.about([def])).set_operand(def, 0, control);
        }
    }
}
