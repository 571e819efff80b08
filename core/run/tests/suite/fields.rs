//! Fields of types that no compiler makes. `tests/suite/fields` has those that compilers do.

use spvlab_run::Data;
use spvlab_run::fields::{Query, Table};

use crate::{COMPUTE, module};

/// The labels of the outputs, if the first word of `levels` structs in one another is written.
fn outputs_of_nest(levels: usize, width: usize) -> Vec<String> {
    let level = |it| format!("%s{} = OpTypeStruct {}\n", it + 1, format!("%s{it} ").repeat(width));
    let globals = format!(
        "%s0 = OpTypeStruct %uint {} %to_nest = OpTypePointer StorageBuffer %s{levels}
        %nest = OpVariable %to_nest StorageBuffer",
        String::from_iter((0..levels).map(level))
    );
    let entry = format!("{COMPUTE} OpName %nest \"nest\" OpDecorate %nest Binding 2");
    let path = "%u0 ".repeat(levels + 1);
    let body = format!("%first = OpAccessChain %to_word %nest {path} OpStore %first %u1");
    let query = Query { names: &Default::default(), search: "", is_limited: false };
    let table = Table::new(&module(&entry, &globals, &body), None, &Data::default(), query);
    table.unwrap().outputs.into_iter().map(|output| output.label).collect()
}

#[test]
fn a_type_that_is_too_deep_or_too_large_shows_as_plain_words() {
    assert_eq!(outputs_of_nest(1, 2), ["nest.0.0: uint", "nest.1.0: uint"]);
    for (levels, width) in [(200, 1), (28, 2)] {
        assert_eq!(outputs_of_nest(levels, width), ["buffer at set 0, binding 2, word 0: bits32"]);
    }
}
