//! Control-flow graphs.

use spvlab::passes::Pipeline;
use spvlab::protocol::{Change, EdgeKind, Graph, Rect, Sides, Step, Subject};
use spvlab::{Diagram, Diff, Input, trace};

const SOURCE: &str = "
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%Main = OpTypeFunction %void
%Local = OpTypePointer Function %uint
%one = OpConstant %uint 1
%main = OpFunction %void None %Main
%entry = OpLabel
%x = OpVariable %Local Function
OpStore %x %one
%a = OpLoad %uint %x
%sum = OpIAdd %uint %a %one
OpSelectionMerge %end None
OpSwitch %sum %end 1 %case 2 %case
%case = OpLabel
OpBranch %end
%end = OpLabel
OpReturn
OpFunctionEnd";

fn graph(source: &str, sides: Sides, window: Option<Rect>) -> Graph {
    let input = Input::from_text(source.into(), &Input::KEEP_IDS).unwrap();
    let pipeline = Pipeline::from_flags(["--ssa-rewrite"]).unwrap();
    let timeline = trace(&input, &pipeline, || 0.0).unwrap().timeline;
    let diff = Diff::new(&timeline, Step::Output);
    let subject = Subject { sides, ..Subject::default() };
    Diagram::new(&timeline, &diff, &subject).graph(&timeline, &diff, window, None)
}

#[test]
fn a_graph_has_each_sides_instructions_and_labelled_edges() {
    use Change::{Changed, Removed};
    let changes = |sides| {
        let lines = graph(SOURCE, sides, None).nodes.into_iter().flat_map(|node| node.lines);
        lines.map(|line| line.change).filter(|&change| change != Change::Same).collect::<Vec<_>>()
    };
    assert_eq!(changes(Sides::Before), [Removed, Removed, Removed, Changed]);
    assert_eq!(changes(Sides::After), [Changed]);

    let graph = graph(SOURCE, Sides::After, None);
    let edges: Vec<_> = graph.edges.iter().map(|edge| (edge.kind, &*edge.label)).collect();
    use EdgeKind::{Case, Jump, Merge};
    assert_eq!(edges, [(Merge, ""), (Case, "1,2"), (Case, "default"), (Jump, "")]);
    assert_eq!(graph.nodes[2].roles, "merge");
}

#[test]
fn a_malformed_function_is_still_drawn() {
    let broken =
        SOURCE.replace("OpBranch %end", "OpBranch %nowhere").replace("OpReturn\nOpFunctionEnd", "");
    let graph = graph(&broken, Sides::Both, None);
    assert_eq!((graph.nodes.len(), graph.edges.len()), (6, 6));
}

#[test]
fn a_large_graph_comes_in_windows() {
    let blocks: String =
        (0..5000).map(|at| format!("OpBranch %b{at}\n%b{at} = OpLabel\n")).collect();
    let source = SOURCE.replace("OpReturn", &format!("{blocks}OpReturn"));
    let window = Rect { x: 0, y: 100_000, width: 500, height: 1000 };
    let graph = graph(&source, Sides::After, Some(window));
    assert!((10..30).contains(&graph.nodes.len()), "{}", graph.nodes.len());
    assert!(
        graph.nodes[1..10].iter().all(|node| node.rect.overlaps(window) && node.lines.len() == 1)
    );
}
