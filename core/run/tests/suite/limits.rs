use spvlab_run::{Data, Error, draw, run};

use crate::{COMPUTE, compute, data, module};

fn error(entry: &str, globals: &str, body: &str) -> Error {
    run(&module(entry, globals, body), &data(r#"{"max_steps": 100000}"#)).unwrap_err()
}

#[test]
fn endless_work_stops() {
    let spin =
        "OpBranch %head %head = OpLabel OpLoopMerge %end %head None OpBranch %head %end = OpLabel";
    assert_eq!(error(COMPUTE, "", spin), Error::Steps(100_000));
    let many = data(r#"{"max_steps": 1000, "workgroups": [4000000000, 4000000000, 2]}"#);
    assert_eq!(run(&compute(""), &many).unwrap_err(), Error::Steps(1000));
    assert!(
        error(COMPUTE, "", "%none = OpFunctionCall %void %main").to_string().contains("recursion")
    );
}

#[test]
fn huge_things_are_refused_before_they_are_made() {
    let types = "%many = OpConstant %uint 4000000000 %row = OpTypeArray %uint %many %table = OpTypeArray %row %many";
    let variable = |class| {
        format!(
            "{types} %pointer = OpTypePointer {class} %table %huge = OpVariable %pointer {class}"
        )
    };
    assert_eq!(error(COMPUTE, &variable("Private"), ""), Error::Memory);
    assert_eq!(error(COMPUTE, &variable("Workgroup"), "%all = OpLoad %table %huge"), Error::Memory);
    assert_eq!(
        error(COMPUTE, &format!("{types} %zeros = OpConstantNull %table"), ""),
        Error::Memory
    );
    assert!(matches!(
        error(&COMPUTE.replace("1 1 1", "65536 65536 2"), "", ""),
        Error::Unsupported(_)
    ));
    assert_eq!(draw(&compute(""), &Data::default(), u32::MAX, u32::MAX), Err(Error::Memory));
}

#[test]
fn deep_types_need_no_stack() {
    let levels = (1..20_000).map(|level| format!("%t{level} = OpTypeStruct %t{}\n", level - 1));
    let globals = format!(
        "%t0 = OpTypeStruct %uint {} %pointer = OpTypePointer Workgroup %t19999
        %deep = OpVariable %pointer Workgroup",
        levels.collect::<String>()
    );
    assert!(
        run(&module(COMPUTE, &globals, "%all = OpLoad %t19999 %deep"), &Data::default()).is_ok()
    );
}

#[test]
fn ill_typed_code_is_named() {
    let message = error(COMPUTE, "", "%z = OpFAdd %uint %x %y").to_string();
    assert!(message.ends_with("an OpFAdd, has operands of the wrong types"), "{message}");
    assert!(matches!(error(COMPUTE, "", "%z = OpCompositeExtract %uint %x 9"), Error::Invalid(_)));
    assert!(matches!(error(COMPUTE, "", "OpStore %result %nowhere"), Error::Invalid(_)));
}
