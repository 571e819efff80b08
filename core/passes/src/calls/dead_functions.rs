//! Removes the functions that nothing leads to.
//!
//! The roots are the exports and whatever is named from outside a function: entry points and
//! function pointers. Linear time.

use crate::prelude::*;

pub static PASS: Pass = Pass {
    name: "eliminate-dead-functions",
    summary: "Removes functions that no entry point or export can reach.",
    explanation: "Starting from the entry points, the exports and the functions whose address is \
        taken, it follows every call. What it never reaches is removed. After inlining, that is \
        usually every function but the entry point.",
    rules: &[RULES],
    run: |editor, _| remove_dead_functions(editor),
    ..Pass::DEFAULT
};

rules! {
    UNCALLED = "uncalled": "no entry point or export leads to function {0}";
}

pub fn remove_dead_functions(editor: &mut Editor) {
    let is_root = |func: Func| {
        let def = editor.def(func);
        let is_export = editor.marks(def).contains(Marks::LINKED) && editor.entry(func).is_some();
        is_export || editor.users(def).any(|user| editor.func_of(user).is_none())
    };
    if editor.funcs().all(is_root) {
        return;
    }
    let mut references: Vec<(Func, Func)> = Vec::new();
    for func in editor.funcs() {
        let users = editor.users(editor.def(func)).filter_map(|user| editor.func_of(user));
        references.extend(users.map(|user| (user, func)));
    }
    references.sort_unstable();

    let mut is_reached = vec![false; editor.func_bound()];
    let mut pending: Vec<Func> = editor.funcs().filter(|&func| is_root(func)).collect();
    while let Some(func) = pending.pop() {
        if !std::mem::replace(&mut is_reached[func.index()], true) {
            let own = &references[references.partition_point(|it| it.0 < func)..];
            pending.extend(own.iter().take_while(|it| it.0 == func).map(|it| it.1));
        }
    }
    let dead: Vec<Func> = editor.funcs().filter(|func| !is_reached[func.index()]).collect();
    // They may call one another, so they go in one rewrite.
    for (index, func) in dead.into_iter().enumerate() {
        editor.because_if(index == 0, UNCALLED.about([editor.def(func)])).remove_func(func);
    }
}
