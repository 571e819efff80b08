//! Every shader of the corpus: glslang's, DXC's, Slang's, naga's and Tint's.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use spvlab_ir::Op;
use spvlab_run::fields::Input;
use spvlab_tests::mutants::{Edit, Mutator};
use spvlab_tests::{check_all, without_panic};

use super::*;

/// Two constants share an id here, so they keep their two defaults only until either is set.
const SHARED_IDS: [&str; 2] = ["cross-duplicate-spec-id-comp", "cross-spec-constant-bool-mixed"];

/// The fields of one run are typed into the inputs of another, which must then show the same.
/// Typed into their own inputs, they must change no output.
#[test]
fn what_a_field_shows_can_be_typed_back() {
    let Some(tools) = Khronos::find() else { return };
    let Some(mut cases) = corpus::cases(&["shaders", "traps"]) else { return };
    cases.retain(|case| !SHARED_IDS.iter().any(|name| case.name.contains(name)));
    let [modules, fields, untyped] = [(); 3].map(|()| AtomicUsize::new(0));
    check_all(&cases, |case| {
        let words = case.input().map_or_else(|_| case.words(tools), |input| input.words);
        let module = Module::from_words(&words).map_err(|error| error.to_string())?;
        let query = Query { names: &Names::default(), search: "", is_limited: true };
        let table = |inputs: &Data| Table::new(&module, None, inputs, query);
        let seeded = |seed| Data { max_steps: Some(300_000), ..Data::from_seed(seed) };
        // Some have no entry point.
        let Ok(first) = table(&seeded(4)) else { return Ok(()) };
        let shown = Vec::from_iter(first.fields.iter().filter(|it| is_a_value(it)));
        let type_into = |inputs: Data| {
            let typed =
                shown.iter().try_fold(inputs, |inputs, it| it.target.set(&inputs, &it.text));
            typed.and_then(|inputs| table(&inputs)).map_err(|error| error.to_string())
        };

        let other = type_into(seeded(2))?;
        for Input { label, text, target, .. } in shown.iter().filter(|it| !it.text.ends_with('…'))
        {
            let again = other.fields.iter().find(|field| field.target == *target);
            if let Some(again) = again.filter(|it| it.text != *text) {
                return Err(format!("{label} was {text}, and reads back as {}", again.text));
            }
        }
        if outputs(&type_into(first.inputs.clone())?) != outputs(&first) {
            return Err("the outputs change".into());
        }

        let inputs = shown.iter().map(|it| &it.label);
        let mut labels = inputs.chain(first.outputs.iter().map(|it| &it.label));
        let plain = labels.find(|label| label.contains(", word "));
        if let Some(label) = plain.filter(|_| !computes_pointers(&module)) {
            return Err(format!("no declared type covers {label}"));
        }
        modules.fetch_add(1, Relaxed);
        fields.fetch_add(shown.len(), Relaxed);
        untyped.fetch_add(plain.is_some().into(), Relaxed);
        Ok(())
    });
    println!(
        "{fields:?} fields of {modules:?} modules read back, and {untyped:?} show plain words"
    );
}

/// The page runs invalid modules too.
#[test]
fn no_damaged_module_causes_a_panic() {
    let Some(cases) = corpus::cases(&["shaders"]) else { return };
    check_all(&cases, |case| {
        let words = case.input()?.words;
        let mutator = Mutator::new(&words);
        let mutants = Edit::ALL.into_iter().filter_map(|edit| mutator.mutant(edit, 1));
        without_panic(|| {
            for mutant in mutants.take_while(|_| words.len() < 2000) {
                let Ok(module) = Module::from_words(&mutant) else { continue };
                let query = Query { names: &Names::default(), search: "", is_limited: true };
                let inputs = Data { max_steps: Some(20_000), ..Data::from_seed(2) };
                _ = Table::new(&module, None, &inputs, query);
            }
            Ok(())
        })
    });
}

/// Typing a length back would give an end to a buffer that has none.
fn is_a_value(Input { label, text, hint, .. }: &Input) -> bool {
    let sets_length = label.contains(".length()") || label.ends_with("[]") && !text.ends_with('…');
    hint.is_empty() && !sets_length
}

/// Then memory may have no declaration to take a type from.
fn computes_pointers(module: &Module) -> bool {
    module.all_insts().any(|inst| match module.op(inst) {
        Op::Bitcast => module.is_pointer(inst),
        op => matches!(op, Op::ConvertUToPtr | Op::PtrAccessChain | Op::TypeUntypedPointerKHR),
    })
}
