//! The code form on every module: it is short, and hides no change of any pass.

use std::collections::{HashMap, HashSet};

use spvlab::passes::{Pipeline, RECIPES};
use spvlab::timeline::{DiffKind, Handle, Listing, Mark, Row, Step, handle};
use spvlab::{CodeDiff, Diff, Input, Timeline};
use spvlab_tests::corpus::{Case, cases, compile_pair, sample};
use spvlab_tests::{Khronos, check_all, map_all};

/// Nothing, for words that have no assembly either.
fn trace(case: &Case, tools: &Khronos, pipeline: &Pipeline) -> Option<Timeline> {
    let input = Input { words: case.words(tools), names: Default::default(), source: None };
    let traced = spvlab::trace(&input, pipeline, || 0.0).ok();
    let is_readable =
        spvlab::text::disassemble(&input.words, &input.names, &Default::default()).is_ok();
    assert_eq!(traced.is_some(), is_readable, "{case}");
    Some(traced?.timeline)
}

#[test]
fn code_takes_at_most_four_tenths_of_the_lines_of_assembly() {
    let (Some(tools), Some(cases)) =
        (Khronos::find(), cases(&["shaders", "passes", "invalid", "legalize", "large", "traps"]))
    else {
        return;
    };
    let logarithms = map_all(&cases, |case| {
        let timeline = trace(case, tools, &Pipeline::default())?;
        let lines = CodeDiff::listing(&timeline, Step::Input).lines().count();
        Some(
            (lines.max(1) as f64 / timeline.after(Step::Input).size().instructions.max(1) as f64)
                .ln(),
        )
    });
    let mean =
        |logarithms: Vec<f64>| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
    let of_shaders = cases.iter().zip(&logarithms).filter(|it| it.0.name.starts_with("shaders/"));
    println!("whole shaders: {:.3}", mean(of_shaders.filter_map(|it| *it.1).collect()));
    let printed = Vec::from_iter(logarithms.into_iter().flatten());
    let (count, ratio) = (printed.len(), mean(printed));
    println!("{count} of {} modules: {ratio:.3}", cases.len());
    assert!(ratio <= 0.4, "{ratio}");
}

/// The instructions that have a token which stands out, or such an operand folded into them, with every
/// fold open.
fn shown_as_changed(timeline: &Timeline, diff: &Diff) -> HashSet<Handle> {
    let code = CodeDiff::new(timeline, diff);
    let mut listing = Listing { step: diff.step(), shows_code: true, ..Listing::default() };
    let rows = |listing: &Listing| {
        code.rows(timeline, diff, &code.outline(timeline, diff, listing), 0..usize::MAX, None).rows
    };
    let folded_changes = rows(&listing).into_iter().filter_map(|row| match row {
        Row::Fold { first, names: 1.., .. } => Some(first),
        _ => None,
    });
    listing.unfolded = folded_changes.collect();
    let (mut shown, operands) = (HashSet::new(), operands(diff));
    for row in rows(&listing) {
        let Row::Line(line) = row else { continue };
        let is_whole = !matches!(line.change, DiffKind::Same | DiffKind::Changed);
        let marked = line
            .tokens
            .iter()
            .filter(|it| !it.text.trim().is_empty() && (is_whole || it.mark != Mark::Both));
        let marked = HashSet::<Handle>::from_iter(marked.map(|token| token.inst));
        let has_marked_operand = |inst: &Handle| {
            operands.get(inst).is_some_and(|its| its.iter().any(|it| marked.contains(it)))
        };
        shown.extend(line.insts().filter(has_marked_operand));
        shown.extend(marked);
    }
    shown
}

/// Of each instruction, before the step and after it.
fn operands(diff: &Diff) -> HashMap<Handle, Vec<Handle>> {
    let mut operands = HashMap::<Handle, Vec<Handle>>::new();
    for snapshot in [&diff.before, &diff.after] {
        let (module, handles) =
            (snapshot.to_module().unwrap(), Vec::from_iter(snapshot.insts().map(handle)));
        for inst in module.all_insts() {
            let its = module.id_operands(inst).filter_map(|it| handles.get(it.1.some()?.ordinal()));
            operands.entry(handles[inst.ordinal()]).or_default().extend(its);
        }
    }
    operands
}

#[test]
fn each_change_of_each_pass_is_visible() {
    let (Some(tools), Some(cases)) = (Khronos::find(), sample(&["shaders", "passes", "traps"]))
    else {
        return;
    };
    let recipes =
        RECIPES.iter().rev().take(1).chain(&RECIPES[..1]).flat_map(|recipe| recipe.steps());
    let others = spvlab::passes::PASSES.iter().map(|&pass| spvlab::passes::Step {
        pass,
        argument: None,
        enabled: true,
    });
    let pipeline = Pipeline { steps: recipes.chain(others).collect(), ..Pipeline::default() };
    check_all(&cases, |case| {
        let timeline = trace(case, tools, &pipeline).ok_or("it is no module")?;
        let changed = timeline.passes(Step::Output).filter(|&pass| timeline.changed(pass));
        for step in changed.map(Step::Pass).chain([Step::Output]) {
            let diff = Diff::new(&timeline, step);
            let shown = shown_as_changed(&timeline, &diff);
            let entries = diff
                .before
                .insts()
                .chain(diff.after.insts())
                .filter_map(|inst| diff.entry(handle(inst)));
            let mut changes = entries.filter(|entry| entry.change != DiffKind::Same);
            if let Some(hidden) = changes.find(|entry| !shown.contains(&handle(entry.inst))) {
                let line = diff.line(&timeline, hidden, spvlab::timeline::Side::Both);
                return Err(format!(
                    "{step:?} hides that `{}` is {}",
                    line.to_text(),
                    hidden.change.name()
                ));
            }
        }
        Ok(())
    });
}

#[test]
fn code_reads_as_what_the_module_does() {
    let Some(tools) = Khronos::find() else { return };
    let source = "#version 450
        layout(binding = 0) buffer B { uint count, limit; float grid[2][3]; } b;
        layout(binding = 1) uniform sampler2D picture;
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec3 colour;
        void main() {
            uint limit = b.limit, before = atomicAdd(b.count, 1u);
            b.limit = limit > 2u ? before : 0u;
            precise float exact = uv.x * uv.y;
            colour = textureGrad(picture, uv, uv, uv).xyz * exact;
        }";
    let [words, _] = compile_pair(tools, "a.frag".as_ref(), source);
    let input = Input { words, names: Default::default(), source: None };
    let timeline = spvlab::trace(&input, &RECIPES[0].pipeline(), || 0.0).unwrap().timeline;
    let code = CodeDiff::listing(&timeline, Step::Output);
    for text in [
        " = atomicIAdd(b.count, ",
        " ? before_",
        "float[2][3] grid;",
        "colour = textureGrad(",
        ".xyz * precise(",
    ] {
        assert!(code.contains(text), "{text:?} is not in:\n{code}");
    }
}
