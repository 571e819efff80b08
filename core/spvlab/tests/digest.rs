use spvlab::{Input, digest_words};

const SOURCE: &str = include_str!("../../../www/examples/store-cache.spvasm");

fn digest_of(source: &str) -> String {
    let input = Input::from_text(source.into(), &Input::KEEP_IDS).unwrap();
    digest_words(&input.words).unwrap()
}

fn swapped(first: &str, second: &str) -> String {
    assert!(SOURCE.contains(first) && SOURCE.contains(second));
    SOURCE.replace(first, "\0").replace(second, first).replace('\0', second)
}

#[test]
fn numbers_of_ids_and_the_order_of_declarations_do_not_count() {
    let reordered = swapped("%one = OpConstant %uint 1\n", "%two = OpConstant %uint 2\n");
    for same in [SOURCE.replace("%next", "%900"), reordered] {
        assert_eq!(digest_of(&same), digest_of(SOURCE));
    }
}

#[test]
fn every_other_change_does() {
    let others = [
        SOURCE.replace("OpIMul", "OpIAdd"),
        SOURCE.replace("%uint 10", "%uint 11"),
        SOURCE.replace("Binding 0", "Binding 1"),
        SOURCE.replace("%a1 %b0", "%b0 %a1"),
        swapped("OpStore %a %next", "OpStore %b %two"),
        SOURCE.replace("%then %join", "%join %then"),
    ];
    for other in others {
        assert_ne!(digest_of(&other), digest_of(SOURCE), "{other}");
    }
}

/// Links store digests, so this value may never change.
#[test]
fn the_method_is_that_of_released_links() {
    let source = "OpCapability Shader\n%t = OpTypeInt 32 0\n%c = OpConstant %t 7\n\
        %f = OpFunction %t None %t\n%l = OpLabel\nOpReturnValue %c\nOpFunctionEnd";
    assert_eq!(digest_of(source), "c9bcba3334ddfcda");
}
