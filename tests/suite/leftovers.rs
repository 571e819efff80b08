//! Each file of `tests/cases/unfinished` that is about `-O` gives what its first lines ask. The others
//! are in the tests of legalization, of validation and of WGSL.

use spvlab::ir::spirv::StorageClass;
use spvlab::ir::{DebugOp, Inst, Module, Op};
use spvlab::passes::Pipeline;
use spvlab::run::{Baseline, Effort, Verdict};
use spvlab_tests::corpus::own_case;
use spvlab_tests::{Khronos, cross_check};

/// Requires something of a case after some flags, and that it is valid and does the same.
#[track_caller]
fn after(name: &str, flags: &str, check: impl Fn(&Module)) {
    let Some(tools) = Khronos::find() else { return };
    let case = own_case(&format!("unfinished/{name}"));
    let (words, pipeline) = (case.words(tools), Pipeline::from_flags(flags.split(' ')).unwrap());
    let output = spvlab::optimize(&words, &pipeline).unwrap().words;
    tools.validate(&output, &case.target_env).unwrap();
    let [input, output] = [words, output].map(|it| Module::from_words(&it).unwrap());
    if pipeline.keeps_specialization() {
        let verdict = cross_check(&Baseline::new(&input, Effort::QUICK), &output);
        assert!(!matches!(verdict, Verdict::Different(_)), "{name}: {verdict}");
    }
    check(&output);
}

fn local_count(module: &Module) -> usize {
    module.funcs().flat_map(|func| module.locals(func)).count()
}

/// The `DebugValue`s of the source variable with some name.
fn described(module: &Module, name: &str) -> Vec<Inst> {
    let is_of_variable = |&inst: &Inst| {
        module.debug_op(inst) == Some(DebugOp::DebugValue)
            && module.string(module.operand(module.operand(inst, 2), 2), 0) == name
    };
    module.all_insts().filter(is_of_variable).collect()
}

#[test]
fn an_unchanged_copy_of_a_buffer_is_not_made() {
    for name in ["elementwise-array-copy.spvasm", "readonly-buffer-copy.spvasm"] {
        after(name, "-O", |module| assert_eq!(local_count(module), 0, "{name}"));
    }
}

#[test]
fn one_member_is_loaded_in_place_of_a_logical_copy() {
    after("copy-logical-load.spvasm", "-O", |it| assert_eq!(it.count_of(Op::CopyLogical), 0));
}

#[test]
fn constants_are_gathered_across_sums() {
    after("constants-across-adds.spvasm", "-O", |it| assert_eq!(it.count_of(Op::IAdd), 3));
}

#[test]
fn a_nest_is_unrolled_in_one_run() {
    after("nested-loop-second-run.spvasm", "-O", |it| assert_eq!(it.count_of(Op::LoopMerge), 0));
}

#[test]
fn no_struct_goes_through_a_phi_or_a_select() {
    after("struct-phi.spvasm", "-O", |module| {
        let mut choices =
            module.all_insts().filter(|&it| matches!(module.op(it), Op::Phi | Op::Select));
        assert!(choices.all(|it| module.op(module.ty(it)) != Op::TypeStruct));
    });
}

#[test]
fn an_unread_task_payload_goes() {
    let flags =
        "--freeze-spec-const -O --remove-unused-interface-variables --eliminate-dead-variables";
    after("unused-task-payload.spvasm", flags, |module| {
        let payload = Some(StorageClass::TaskPayloadWorkgroupEXT);
        assert!(module.all_insts().all(|inst| module.storage_class(inst) != payload));
    });
}

#[test]
fn an_inlined_parameter_is_described_in_the_scope_of_its_function() {
    after("debug-parameter-scope.spvasm", "-O", |module| {
        let [value] = described(module, "v")[..] else { panic!("v has not one DebugValue") };
        let scope = module.position(value).scope.unwrap();
        assert_eq!(module.debug_op(module.operand(scope, 3)), Some(DebugOp::DebugInlinedAt));
    });
}

#[test]
fn the_members_of_a_struct_that_is_only_written_are_described() {
    after("debug-write-only-struct.spvasm", "-O", |module| {
        let members =
            described(module, "h").into_iter().map(|it| module.int_value(module.operand(it, 5)));
        assert_eq!(Vec::from_iter(members), [Some(0), Some(1)]);
    });
}

#[test]
fn a_propagated_copy_is_described_by_its_source() {
    let Some(tools) = Khronos::find() else { return };
    let case = own_case("unfinished/debug-propagated-copy.comp");
    let words =
        tools.compile_glsl_with(&case.path, &["--target-env", "vulkan1.2", "-gVS"]).unwrap();
    let pipeline = Pipeline::from_flags(["--copy-propagate-arrays"]).unwrap();
    let output = spvlab::optimize(&words, &pipeline).unwrap().words;
    tools.validate(&output, "vulkan1.2").unwrap();
    let module = Module::from_words(&output).unwrap();
    let [value] = described(&module, "copy")[..] else { panic!("copy has not one DebugValue") };
    assert_eq!(module.storage_class(module.operand(value, 3)), Some(StorageClass::Uniform));
    assert_eq!(local_count(&module), 0);
}
