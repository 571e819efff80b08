//! Each playback ends in the state that its pass used.
//!
//! What the last frame shows is held against the rewrites of a run that nobody watched, and against
//! the module that it left.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use spvlab::Timeline;
use spvlab::graph::Tone;
use spvlab::ir::{Editor, Frontiers, Inst, Module, Op};
use spvlab::passes::Pipeline;
use spvlab::passes::recorder::Algorithm;
use spvlab::player::{Analysis, Frame, Motion, Playback, Playing, Subject};
use spvlab::run::number_text;
use spvlab::timeline::{Handle, Step, handle};
use spvlab_tests::{check_all, corpus};

#[test]
fn each_playback_ends_in_the_state_that_its_pass_used() {
    let folders = ["shaders", "passes", "invalid", "legalize", "reduce", "large"];
    let Some(cases) = corpus::cases(&folders) else { return };
    // The first passes see the code as it came, and those of the recipe see it optimized.
    let first = ["--ccp", "--redundancy-elimination", "--store-cache", "-O"];
    let pipeline = Pipeline::from_flags(first).unwrap();
    let rewrites = [(); 5].map(|()| AtomicUsize::new(0));
    check_all(&cases, |case| {
        let Ok(input) = case.input() else { return Ok(()) };
        let traced = spvlab::trace(&input, &pipeline, || 0.0).ok();
        let Some(traced) = traced.filter(|it| it.obstacle.is_none()) else { return Ok(()) };
        let (timeline, mut seen) = (&traced.timeline, Vec::new());
        check_dominance(timeline, &pipeline);
        for pass in timeline.passes(Step::Output).filter(|&pass| timeline.changed(pass)) {
            let Some(algorithm) = pipeline.steps[pass].pass.algorithm else { continue };
            // Each playback runs the pipeline again, which takes too long for all of a large module's.
            if !seen.contains(&algorithm) || !case.name.starts_with("large/") {
                let count = Ending::of(timeline, &pipeline, pass).check(algorithm);
                rewrites[algorithm as usize].fetch_add(count, Ordering::Relaxed);
            }
            seen.push(algorithm);
        }
        Ok(())
    });
    println!("{} modules; instructions compared: {rewrites:?}", cases.len());
    assert!(rewrites.iter().all(|count| count.load(Ordering::Relaxed) > 100), "{rewrites:?}");
}

fn play(
    timeline: &Timeline,
    pipeline: &Pipeline,
    step: Step,
    analysis: Analysis,
) -> (Playback, Frame) {
    let subject = Subject::new(timeline, pipeline, step, analysis);
    let playback = Playback::new(timeline, pipeline, subject).unwrap();
    let frame = playback.frame_at(timeline, playback.last(), usize::MAX);
    assert!(!frame.note.contains("limit"), "{step:?} is cut");
    (playback, frame)
}

/// The rest of each mark that starts with some words.
fn marked(frame: &Frame, start: &str) -> BTreeMap<Handle, String> {
    let marks = frame.marks[1].insts.iter();
    marks.filter_map(|it| Some((it.inst, it.text.strip_prefix(start)?.to_owned()))).collect()
}

fn check_dominance(timeline: &Timeline, pipeline: &Pipeline) {
    let editor = Editor::new(timeline.after(Step::Input).to_module().unwrap()).ok().unwrap();
    let name =
        |block| timeline.printer(timeline.after(Step::Input)).name(editor.id(editor.label(block)));
    let end = |analysis| play(timeline, pipeline, Step::Input, analysis).1;
    let (shown_tree, shown_frontiers) = (
        marked(&end(Analysis::Dominators), "idom "),
        marked(&end(Analysis::Frontiers), "frontier "),
    );
    let mut tree = BTreeMap::new();
    for func in editor.funcs().filter(|&func| editor.entry(func).is_some()) {
        let (cfg, label) = (editor.cfg(func), |block| handle(editor.label(block)));
        tree.extend(
            cfg.order().iter().filter_map(|&it| Some((label(it), name(cfg.dominator(it)?)))),
        );
        let labels = BTreeMap::from_iter(cfg.order().iter().map(|&it| (name(it), label(it))));
        let mut frontiers = Frontiers::new(&editor, func, &cfg);
        for &block in cfg.order().iter().take(100) {
            let (mut used, mut shown) = (BTreeSet::new(), BTreeSet::new());
            frontiers.for_each_join([block], |_| true, |join| _ = used.insert(label(join)));
            let mut pending = vec![label(block)];
            while let Some(next) = pending.pop() {
                let members = shown_frontiers[&next].split(' ').filter(|&it| it != "empty");
                pending.extend(members.map(|it| labels[it]).filter(|&it| shown.insert(it)));
            }
            assert_eq!(shown, used, "the iterated frontier of {}", name(block));
        }
    }
    assert_eq!(shown_tree, tree);
}

struct Ending<'a> {
    timeline: &'a Timeline,
    pass: usize,
    playback: Playback,
    frame: Frame,
    before: BTreeSet<Handle>,
    /// The module after the pass, loaded afresh, and the handle of each of its instructions.
    after: Module,
    handles: Vec<Handle>,
}

impl Ending<'_> {
    fn of<'a>(timeline: &'a Timeline, pipeline: &Pipeline, pass: usize) -> Ending<'a> {
        let (playback, frame) = play(timeline, pipeline, Step::Pass(pass), Analysis::OfPass);
        let (before, after) = (timeline.before(Step::Pass(pass)), timeline.after(Step::Pass(pass)));
        let (before, handles) =
            (before.insts().map(handle).collect(), after.insts().map(handle).collect());
        Ending {
            timeline,
            pass,
            playback,
            frame,
            before,
            after: after.to_module().unwrap(),
            handles,
        }
    }

    /// Gives how many instructions the playback and the pass agree on.
    fn check(&self, algorithm: Algorithm) -> usize {
        match algorithm {
            Algorithm::PhiPlacement => {
                let joins =
                    BTreeSet::from_iter(self.reasons(&["phi"]).map(|about| handle(about[1])));
                assert!(marked(&self.frame, "phi ").keys().eq(&joins), "the blocks with phis");
                self.check_replacements(&["stored"], 2).len()
            }
            Algorithm::ConstantPropagation => self.check_constants(),
            Algorithm::Liveness => self.check_liveness(),
            Algorithm::StoreCache => {
                let loads = self.check_replacements(&["stored", "loaded", "part-of-known"], 1);
                loads
                    .iter()
                    .take(3)
                    .for_each(|(&load, value)| self.check_cache_before(load, value));
                loads.len()
            }
            Algorithm::ValueNumbering => {
                let (table, kept) =
                    (marked(&self.frame, "in the table"), BTreeSet::from_iter(&self.handles));
                assert!(!table.is_empty() && table.keys().all(|it| kept.contains(it)));
                self.check_replacements(&["repeated"], 1).len()
            }
        }
    }

    /// What the pass's reasons with these rules are about.
    fn reasons(&self, rules: &[&str]) -> impl Iterator<Item = [Inst; 3]> {
        let reasons = self.timeline.trace(self.pass).rewrites.iter().map(|it| it.why);
        reasons.filter(|why| rules.contains(&why.rule.name)).map(|why| why.about)
    }

    /// Those reasons have the replacement at `position`.
    fn check_replacements(&self, rules: &[&str], position: usize) -> BTreeMap<Handle, String> {
        static NAME: spvlab::ir::Rule = spvlab::ir::Rule { name: "", template: "{0}" };
        let named = |about: [Inst; 3]| {
            (handle(about[0]), self.timeline.explain(self.pass, &NAME.about([about[position]])))
        };
        let replaced = self.reasons(rules).map(named).filter(|it| self.before.contains(&it.0));
        let replaced = BTreeMap::from_iter(replaced);
        assert_eq!(marked(&self.frame, "= "), replaced, "pass {}", self.pass);
        replaced
    }

    /// The step before a load is answered shows its value in the cache.
    fn check_cache_before(&self, load: Handle, value: &str) {
        let end = Playing { position: usize::MAX, breakpoints: vec![load], ..Playing::default() };
        let end = self.playback.frame(self.timeline, end, Motion::Stay);
        let motion = if end.is_at_breakpoint { Motion::Stay } else { Motion::Rewind };
        let answered = self.playback.frame(self.timeline, end.playing, motion);
        let table = &self.playback.frame(self.timeline, answered.playing, Motion::Back).tables[0];
        let is_shown = table.rows.iter().any(|(cells, _)| cells[1].ends_with(value));
        assert!(is_shown || table.title.contains(" of "), "{value} is not in {table:?}");
    }

    fn check_constants(&self) -> usize {
        let (module, shown) = (&self.after, marked(&self.frame, "constant "));
        let insts = BTreeMap::from_iter(self.handles.iter().copied().zip(module.all_insts()));
        let used = BTreeMap::from_iter(
            self.reasons(&["constant"]).map(|it| (handle(it[0]), insts[&handle(it[1])])),
        );
        assert!(shown.keys().eq(used.keys()), "the constants");
        for (text, &constant) in shown.values().zip(used.values()) {
            let value = module.value_of(constant).unwrap();
            let lanes = text.trim_matches(['(', ')']).split(", ").zip(value.lanes());
            for (lane, &bits) in lanes {
                let texts = [true, false].map(|it| number_text(value.shape().scalar, it, bits));
                assert!(
                    texts.iter().any(|it| it.trim_end_matches(')') == lane.trim_end_matches(')')),
                    "{text}"
                );
            }
        }

        // With the constants in place, the edges are those that the branches of running blocks leave open.
        let label = |block| self.handles[module.label(block).ordinal()];
        let (running, mut edges) = (marked(&self.frame, "can run"), BTreeSet::new());
        for block in running.keys().map(|it| module.block_of(insts[it])) {
            let condition = module.condition_of(module.terminator(block));
            let known = module
                .known_target(block)
                .filter(|_| condition.is_none_or(|it| module.is_constant(it)));
            let open = module.successors(block).filter(|&it| known.is_none_or(|known| known == it));
            edges.extend(open.map(|target| ([label(block), label(target)], Tone::Good)));
        }
        assert_eq!(self.frame.marks[1].edges, Vec::from_iter(edges));
        assert!(self.frame.tables.iter().all(|worklist| worklist.rows.is_empty()));
        shown.len()
    }

    fn check_liveness(&self) -> usize {
        let (module, kept) = (&self.after, BTreeSet::from_iter(&self.handles));
        let (dead, live) = (marked(&self.frame, "dead"), marked(&self.frame, "live"));
        assert!(live.values().all(String::is_empty), "something is still on the worklist");
        assert!(dead.keys().all(|it| !kept.contains(it)), "something dead is kept");
        let unused = self.reasons(&["unused"]).map(|about| handle(about[0]));
        assert!(unused.filter(|it| self.before.contains(it)).all(|it| dead.contains_key(&it)));
        // A branch around an empty construct stays though it is not live, and so does a merge block.
        let code = module.funcs().flat_map(|func| module.body(func));
        for inst in code.filter(|&it| {
            !module.is_branch(it) && !matches!(module.op(it), Op::Label | Op::Unreachable)
        }) {
            let inst = self.handles[inst.ordinal()];
            assert!(
                live.contains_key(&inst) || !self.before.contains(&inst),
                "{inst} is kept, and not live"
            );
        }
        dead.len()
    }
}
