//! What a run has left beside its instructions, on its edges and on the lines of its source.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spvlab_graph::{Marks, Tone};
use spvlab_ir::{Inst, InstMap, Op};
use spvlab_run::Digits;
use spvlab_timeline::{Timeline, cut};

use super::side::Run;
use crate::Line;
use crate::version::MAX_MARKED;

/// How far from the current line others have their values.
const LINE_REACH: usize = 150;
const VALUES_ON_A_LINE: usize = 2;
const LONGEST_VALUE: usize = 80;

/// What a run has done up to a moment, near the instruction that it is at.
pub struct Past<'a> {
    run: Run<'a>,
    now: usize,
    /// The latest moment of each instruction, the latest first.
    latest: Vec<usize>,
    /// By label.
    visits: InstMap<u32>,
    edges: FxHashMap<[Inst; 2], Tone>,
}

impl<'a> Past<'a> {
    pub fn new(run @ (side, recording): Run<'a>, now: usize) -> Past<'a> {
        let (version, module) = (&side.version, &side.version.module);
        let window = version.window(recording.inst(now), MAX_MARKED);
        let (mut latest, mut visits) = (Vec::new(), InstMap::<u32>::new(module));
        let mut edges = FxHashMap::default();
        for moment in (0..=now).rev() {
            let inst = recording.inst(moment);
            if !version.is_within(&window, inst) {
                continue;
            }
            visits[inst] += 1;
            latest.extend((visits[inst] == 1).then_some(moment));
            if moment < now && module.is_branch(inst) {
                let tone = if edges.is_empty() { Tone::Pending } else { Tone::Plain };
                edges.entry([version.label_of(inst), recording.inst(moment + 1)]).or_insert(tone);
            }
        }
        Past { run, now, latest, visits, edges }
    }

    /// `parted` is the moment at which it parts from another run.
    pub fn marks(&self, timeline: &Timeline, parted: Option<usize>, shows_code: bool) -> Marks {
        let ((side, run), version) = (self.run, &self.run.0.version);
        let loops =
            FxHashMap::from_iter(run.levels(self.now).map(|it| ((it.parent, it.inst), it.number)));
        let is_of_earlier_iteration = |moment| {
            run.levels(moment)
                .any(|it| loops.get(&(it.parent, it.inst)).is_some_and(|&now| now != it.number))
        };
        let mut marks = FxHashMap::default();
        for &moment in &self.latest {
            let inst = run.inst(moment);
            let text = match (side.op(inst), self.visits[inst]) {
                (Op::Label, 1) => "entered once".to_owned(),
                (Op::Label, count) => format!("entered {count} times"),
                // The value is that of the condition as the line has it.
                _ if shows_code && side.is_negated(inst) => match &*self.value(timeline, moment) {
                    "true" => "false".to_owned(),
                    "false" => "true".to_owned(),
                    undefined => undefined.to_owned(),
                },
                _ => self.value(timeline, moment),
            };
            let tone = match parted == Some(moment) {
                true => Tone::Bad,
                false if is_of_earlier_iteration(moment) => Tone::Faded,
                false => Tone::Plain,
            };
            marks.extend((!text.is_empty()).then_some((inst, (tone, text))));
        }
        let name = |inst| version.name(timeline, inst);
        for (variable, _, mut text) in run.variables(self.now, Digits::Few, &name).take(MAX_MARKED)
        {
            cut(&mut text, LONGEST_VALUE);
            marks.insert(variable, (Tone::Plain, text));
        }
        version.marks(marks, self.edges.clone(), run.inst(self.now))
    }

    /// A line of a source shows what it stored and decided or, failing that, its last value.
    pub fn line_values(
        &self,
        timeline: &Timeline,
        (file, middle): Line,
        has_source: bool,
    ) -> Vec<(usize, String)> {
        let ((side, run), module) = (self.run, &self.run.0.version.module);
        let mut moments = BTreeMap::<usize, Vec<usize>>::new();
        for &moment in &self.latest {
            let is_near = |it: &Line| it.0 == file && it.1.abs_diff(middle) <= LINE_REACH;
            if let Some((_, line)) = side.lines[run.inst(moment)].filter(is_near) {
                moments.entry(line).or_default().push(moment);
            }
        }
        let text = |&moment: &usize| {
            let (value, pointer) =
                (self.value(timeline, moment), module.accessed_pointer(run.inst(moment)));
            let is_assignment =
                side.op(run.inst(moment)) == Op::Store && module.op(pointer) == Op::Variable;
            match is_assignment && has_source {
                true => format!("{} = {value}", &side.version.name(timeline, pointer)[1..]),
                false => value,
            }
        };
        let is_outcome = |moment: &&usize| {
            let inst = run.inst(**moment);
            side.op(inst) == Op::Store || module.is_terminator(inst)
        };
        let line = |(line, moments): (usize, Vec<usize>)| {
            let outcomes = moments.iter().filter(is_outcome).map(text).filter(|it| !it.is_empty());
            let mut values = Vec::from_iter(outcomes.take(VALUES_ON_A_LINE));
            if values.is_empty() {
                values.push(moments.iter().map(text).find(|it| !it.is_empty())?);
            }
            values.reverse();
            Some((line, values.join("; ")))
        };
        moments.into_iter().filter_map(line).collect()
    }

    fn value(&self, timeline: &Timeline, moment: usize) -> String {
        let mut text = self.run.0.text(timeline, self.run.1, moment, Digits::Few);
        cut(&mut text, LONGEST_VALUE);
        text
    }
}
