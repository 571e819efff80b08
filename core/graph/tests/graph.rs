//! Control-flow graphs.

use spvlab_graph::{
    Diagram, EdgeKind, Graph, GraphOptions, GraphQuery, GraphSubject, Node, Overlay,
};
use spvlab_graph::{Rect, Relation, Sides};
use spvlab_input::Input;
use spvlab_passes::Pipeline;
use spvlab_timeline::{Diff, DiffKind, Handle, Step, trace};

const LOOP: &str = include_str!("../../../www/examples/loop-and-branch.spvasm");
const SOURCE: &str = include_str!("../../timeline/tests/switch.spvasm");

fn graph(source: &str, sides: Sides, window: Option<Rect>) -> Graph {
    let subject = GraphSubject { sides, ..GraphSubject::default() };
    answer(source, &GraphQuery { subject, window, ..GraphQuery::default() })
}

fn answer(source: &str, query: &GraphQuery) -> Graph {
    let input = Input::from_text(source.into(), &Input::KEEP_IDS).unwrap();
    let pipeline = Pipeline::from_flags(["--ssa-rewrite"]).unwrap();
    let timeline = trace(&input, &pipeline, || 0.0).unwrap().timeline;
    let diff = Diff::new(&timeline, Step::Output);
    Diagram::new(&timeline, &diff, &query.subject).graph(&timeline, &diff, query)
}

fn label(source: &str, name: &str) -> Handle {
    graph(source, Sides::After, None).nodes.iter().find(|node| node.name == name).unwrap().inst
}

fn overlaid(source: &str, overlay: Overlay, selected: &str, folded: &[&str]) -> Graph {
    let folded = folded.iter().map(|name| label(source, name)).collect();
    let subject = GraphSubject {
        options: GraphOptions { overlay, folded, ..GraphOptions::default() },
        ..GraphSubject::default()
    };
    let selected = label(source, selected);
    answer(
        source,
        &GraphQuery { subject, window: None, around: vec![selected], selected: Some(selected) },
    )
}

/// Each block of which there is something to say, with that.
fn said(graph: &Graph, say: impl Fn(&Node) -> &str) -> Vec<String> {
    let nodes = graph.nodes.iter().filter(|node| !say(node).is_empty());
    nodes.map(|node| format!("{}: {}", node.name, say(node))).collect()
}

fn relation(node: &Node) -> &str {
    node.relation.map_or("", Relation::name)
}

/// A function in which block `%bN` branches to the blocks in entry N, with no merge declared.
fn unstructured(successors: &[Vec<usize>]) -> String {
    let mut source = SOURCE[..SOURCE.find("%entry").unwrap()].to_owned();
    for (block, targets) in successors.iter().enumerate() {
        let cases = Vec::from_iter(targets.iter().map(|target| format!("%b{target}"))).join(" 0 ");
        let end = if targets.is_empty() { "OpReturn" } else { "OpSwitch %one" };
        source += &format!("%b{block} = OpLabel\n{end} {cases}\n");
    }
    source + "OpFunctionEnd"
}

#[test]
fn a_graph_has_each_sides_instructions_and_labelled_edges() {
    use DiffKind::{Changed, Removed};
    let changes = |sides| {
        let lines = graph(SOURCE, sides, None).nodes.into_iter().flat_map(|node| node.lines);
        lines.map(|line| line.change).filter(|&change| change != DiffKind::Same).collect::<Vec<_>>()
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
fn a_long_label_keeps_its_default() {
    let source = unstructured(&[vec![1; 20], vec![]]);
    assert_eq!(graph(&source, Sides::After, None).edges[0].label, "0,0,0,0,0,0,0…,default");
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
    let far = self::graph(&source, Sides::After, Some(Rect { height: 10_000, ..window }));
    assert!(far.is_coarse && far.nodes.iter().all(|node| node.lines.is_empty()));
}

#[test]
fn a_window_on_a_huge_switch_has_the_edges_of_its_own_blocks() {
    let mut successors = vec![vec![5001]; 5001];
    successors[0] = (1..=5000).collect();
    successors.push(Vec::new());
    let source = unstructured(&successors);
    let around = vec![graph(&source, Sides::After, None).nodes[0].inst + 2 * 2000];
    let graph = answer(&source, &GraphQuery { around, ..GraphQuery::default() });
    let case = graph.focus.unwrap().block;
    let ends = graph.edges.iter().flat_map(|edge| [edge.points[0], *edge.points.last().unwrap()]);
    assert_eq!(ends.filter(|&end| case.contains(Rect::between(end, end))).count(), 2);
    assert!(graph.edges.len() < 500, "{}", graph.edges.len());
}

#[test]
fn the_dominator_tree_has_one_edge_to_each_block_but_the_entry() {
    let graph = overlaid(LOOP, Overlay::Dominators, "%body", &[]);
    assert_eq!(
        said(&graph, |node| &node.note),
        [
            "%entry: root of the tree",
            "%loop: idom %entry",
            "%body: idom %loop",
            "%halve: idom %body",
            "%grow: idom %body",
            "%join: idom %body",
            "%next: idom %join",
            "%done: idom %loop",
        ]
    );
    let tree = graph.edges.iter().filter(|edge| edge.is_in_tree);
    assert_eq!(tree.count(), 7);
    let unbranched = graph.edges.iter().filter(|edge| !edge.kind.is_branch());
    assert_eq!(Vec::from_iter(unbranched.map(|edge| edge.kind)), [EdgeKind::Dominator]);
}

#[test]
fn a_loop_header_is_in_its_own_frontier() {
    let marks = |selected| said(&overlaid(LOOP, Overlay::Frontiers, selected, &[]), relation);
    assert_eq!(marks("%halve"), ["%halve: this block", "%join: frontier"]);
    assert_eq!(marks("%join"), ["%loop: frontier", "%join: this block", "%next: dominated"]);
    assert_eq!(marks("%loop")[0], "%loop: frontier");
}

#[test]
fn dominators_and_frontiers_meet_their_definitions_in_arbitrary_graphs() {
    let mut state = 7usize;
    let mut below = |limit: usize| {
        state = state * 48_271 % 0x7fff_ffff;
        state % limit
    };
    for _ in 0..300 {
        let count = 1 + below(12);
        let successors = (0..count).map(|_| (0..below(4)).map(|_| below(count)).collect());
        let successors: Vec<Vec<usize>> = successors.collect();
        check_definitions(&successors, below(count));
    }
}

fn check_definitions(successors: &[Vec<usize>], selected: usize) {
    let reaches = |goal: usize, avoided: Option<usize>| {
        let (mut seen, mut pending) = (vec![false; successors.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if Some(block) != avoided && !std::mem::replace(&mut seen[block], true) {
                pending.extend(&successors[block]);
            }
        }
        seen[goal]
    };
    let dominates = |upper, lower| reaches(lower, None) && !reaches(lower, Some(upper));
    let is_in_frontier = |of: usize, block: usize| {
        let mut sources = (0..successors.len()).filter(|&it| successors[it].contains(&block));
        sources.any(|source| dominates(of, source)) && (of == block || !dominates(of, block))
    };
    let number = |name: &str| name[2..].parse::<usize>().unwrap();
    let nodes =
        |overlay| overlaid(&unstructured(successors), overlay, &format!("%b{selected}"), &[]).nodes;

    for node in nodes(Overlay::Dominators).iter().filter(|node| number(&node.name) != selected) {
        let block = number(&node.name);
        let marks = [Relation::Dominated, Relation::Dominator].map(|it| node.relation == Some(it));
        let expected = [dominates(selected, block), dominates(block, selected)];
        assert_eq!(marks, expected, "{block} in {successors:?}");
    }
    for node in nodes(Overlay::Frontiers) {
        let block = number(&node.name);
        assert_eq!(node.relation == Some(Relation::Frontier), is_in_frontier(selected, block));
        let size = (0..successors.len()).filter(|&it| is_in_frontier(block, it)).count();
        let listed = node.note.split(' ').filter(|word| word.starts_with('%')).map(number);
        assert!(listed.clone().all(|member| is_in_frontier(block, member)), "{successors:?}");
        assert_eq!((listed.count(), node.note.ends_with('…')), (size.min(3), size > 3));
    }
}

#[test]
fn constructs_and_loops_are_boxed_and_named() {
    let labels = |graph: &Graph| Vec::from_iter(graph.frames.iter().map(|it| it.label.clone()));
    let constructs = overlaid(LOOP, Overlay::Constructs, "%entry", &[]);
    assert_eq!(labels(&constructs), ["loop", "selection", "continue"]);
    let loops = overlaid(LOOP, Overlay::Loops, "%entry", &[]);
    assert_eq!(labels(&loops), ["loop, depth 1"]);
    assert_eq!(said(&loops, |it| &it.note), ["%loop: exit to %done", "%next: back edge to %loop"]);
}

#[test]
fn a_fold_counts_what_it_hides_and_stands_for_it() {
    fn summary(node: &Node) -> &str {
        node.summary().map_or("", |(_, summary)| summary)
    }
    let inner = overlaid(LOOP, Overlay::None, "%grow", &["%body"]);
    assert_eq!(said(&inner, summary), ["%body: folded selection: 2 blocks, 2 changes"]);
    assert_eq!(inner.focus.unwrap().hidden_by, Some(label(LOOP, "%body")));

    let outer = overlaid(LOOP, Overlay::Dominators, "%grow", &["%body", "%loop", "%done"]);
    assert_eq!(said(&outer, summary), ["%loop: folded loop: 5 blocks, 5 changes"]);
    assert_eq!(outer.focus.unwrap().hidden_by, Some(label(LOOP, "%loop")));
    let edges = Vec::from_iter(outer.edges.iter().map(|edge| (edge.kind, edge.is_in_tree)));
    assert_eq!((outer.nodes.len(), edges), (3, vec![(EdgeKind::Jump, true); 2]));
}

#[test]
fn options_from_another_version_still_load() {
    let options: GraphOptions = serde_json::from_str(r#"{"overlay":"later","more":1}"#).unwrap();
    assert_eq!(options, GraphOptions::default());
}
