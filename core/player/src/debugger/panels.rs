//! Puts a position of some runs into words and tables.

use std::collections::BTreeMap;

use spvlab_ir::Op;
use spvlab_run::Digits;
use spvlab_timeline::{Handle, Timeline};

use super::in_full_size;
use super::marks::Past;
use super::runs::Stepping;
use super::side::Run;
use crate::frame::MAX_ROWS;
use crate::track::Track;
use crate::{Frame, Invocations, Lane, LaneState, Table};

/// The most values that are listed of one step, and the most calls and loops that are named.
const MAX_COMPUTED: usize = 12;
const MAX_LEVELS: usize = 4;

impl Stepping<'_> {
    pub fn frame(&self, timeline: &Timeline, position: usize, has_source: bool) -> Frame {
        let invocations = self.invocations(position);
        let Some((leader @ (side, run), moment)) = self.moved(position).next_back() else {
            return Frame {
                sentence: self.runs.remarks.join(" "),
                invocations,
                ..Frame::default()
            };
        };
        let parted = self.runs.parting.map(|it| it.moments()).unwrap_or_default();
        let mut frame = Frame {
            last: self.last(),
            is_at_breakpoint: self.is_breakpoint(position),
            sentence: self.sentence(timeline, position, leader, moment),
            note: self.note(timeline),
            function: side.version.function_of(run.inst(moment)).map(|it| side.version.handle(it)),
            tables: vec![
                self.variables(timeline, position),
                self.computed(timeline, leader, moment),
            ],
            line: (0..=moment).rev().find_map(|it| side.lines[run.inst(it)]),
            invocations,
            ..Frame::default()
        };
        frame.tables.retain(|table| !table.rows.is_empty());
        for (index, (each, now)) in self.at(position).enumerate() {
            let past = Past::new(each, now);
            let slot = index + 2 - self.sides.len();
            let marks = &mut frame.marks[slot];
            *marks = past.marks(timeline, parted[index], self.shows_code);
            // What code folds into a statement is shown at that statement.
            let statement = (now..each.1.moments())
                .map(|it| each.1.inst(it))
                .find(|&it| each.0.is_statement(it));
            let is_folded = self.shows_code && each.0.op(each.1.inst(now)) != Op::Label;
            if let Some(statement) = statement.filter(|_| is_folded && !marks.current.is_empty()) {
                marks.current.insert(1, each.0.version.handle(statement));
            }
            if std::ptr::eq(each.0, side) {
                let values = frame.line.map(|line| past.line_values(timeline, line, has_source));
                (frame.leader, frame.line_values) = (slot, values.unwrap_or_default());
                // Two runs share the one source.
                for (_, text) in frame.line_values.iter_mut().filter(|_| self.sides.len() == 2) {
                    text.insert_str(0, ["before: ", "after: "][slot]);
                }
            }
        }
        frame
    }

    fn sentence(
        &self,
        timeline: &Timeline,
        position: usize,
        (side, run): Run,
        moment: usize,
    ) -> String {
        let name = |inst| side.version.mention(timeline, inst);
        let function = |inst| side.version.function_of(inst).map(name).unwrap_or_default();
        let level = |level: spvlab_run::Level| match side.op(level.inst) {
            Op::Label => {
                format!(", iteration {} of loop {}", level.iteration + 1, name(level.inst))
            }
            _ => format!(", called from {}", function(level.inst)),
        };
        let levels = String::from_iter(run.levels(moment).take(MAX_LEVELS).map(level));
        let place = format!("{}{levels}", function(run.inst(moment)));
        let is_alone = self.sides.len() > self.moved(position).count();
        let whose = if std::ptr::eq(side, &self.sides[0]) { "before" } else { "after" };
        match position {
            0 => format!("At the start of {place}."),
            _ if position == self.last() && self.runs.are_whole => {
                "The invocation has ended.".to_owned()
            }
            _ if is_alone => format!("In {place}. Only the run {whose} has moved."),
            _ => format!("In {place}."),
        }
    }

    fn note(&self, timeline: &Timeline) -> String {
        let runs = Vec::from_iter(self.at(0).map(|it| it.0));
        let parting = <[Run; 2]>::try_from(runs).ok().map(|both| match self.runs.parting {
            Some(parting) => parting.describe(timeline, both),
            None => "No value that both recordings of this invocation have differs.".to_owned(),
        });
        Vec::from_iter(parting.into_iter().chain(self.runs.remarks.iter().cloned())).join(" ")
    }

    /// The values since the last stop, which code and sources have no room for.
    fn computed(&self, timeline: &Timeline, leader @ (side, run): Run, now: usize) -> Table {
        let earlier = (0..now).rev().take_while(|&it| !self.is_stop_of(leader, it));
        let row = |moment| {
            let line = side.version.quote(timeline, run.inst(moment)).replace('`', "");
            let value =
                Some(side.text(timeline, run, moment, Digits::All)).filter(|it| !it.is_empty())?;
            Some((vec![line, value], moment == now))
        };
        let mut rows =
            Vec::from_iter([now].into_iter().chain(earlier).take(MAX_COMPUTED).filter_map(row));
        rows.reverse();
        Table { title: "Just computed".to_owned(), rows }
    }

    /// Those of the functions that are running, and the globals. The latest written are listed.
    fn variables(&self, timeline: &Timeline, position: usize) -> Table {
        let mut rows = BTreeMap::<Handle, (Vec<String>, bool)>::new();
        let mut count = 0;
        for (column, (each @ (side, run), now)) in (1..).zip(self.at(position)) {
            let (version, name) = (&side.version, |inst| side.version.name(timeline, inst));
            let running =
                side.calls(run, now).chain([run.inst(now)]).map(|it| version.function_of(it));
            let running = Vec::from_iter(running.chain([None]));
            let last_stop = (0..now).rfind(|&it| self.is_stop_of(each, it)).unwrap_or(0);
            let variables = run.variables(now, Digits::All, &name);
            let variables = variables.filter(|it| running.contains(&version.function_of(it.0)));
            for (index, (variable, written, text)) in variables.enumerate() {
                count = count.max(index + 1);
                if index < MAX_ROWS {
                    let blank = || (vec![String::new(); 1 + self.sides.len()], false);
                    let (cells, is_touched) =
                        rows.entry(version.handle(variable)).or_insert_with(blank);
                    (cells[0], cells[column]) = (name(variable), text);
                    *is_touched |= written > last_stop && run.inst(written) != variable;
                }
            }
        }
        let title = if self.sides.len() == 1 { "Variables" } else { "Variables, before and after" };
        Table::part_of(title, rows.into_values().collect(), count)
    }

    fn invocations(&self, position: usize) -> Invocations {
        let choice = self.runs.choice;
        let mut invocations = Invocations {
            chosen: choice.invocation,
            pixel: choice.pixel.map(in_full_size),
            count: self.runs.invocations,
            ..Invocations::default()
        };
        let Some(((side, run), moment)) = self.moved(position).next_back() else {
            return invocations;
        };
        let company = run.company(moment);
        let lane = |(invocation, bit): (u32, u32)| {
            let state = match [company.active, company.helpers].map(|mask| mask >> bit & 1) {
                [0, _] => LaneState::Inactive,
                [_, 0] => LaneState::Active,
                _ => LaneState::Helper,
            };
            Lane { invocation, state }
        };
        let size = company.invocations.len();
        if size > 1 {
            let is_quad = size == 4 && spvlab_run::can_draw(&side.version.module);
            let (group, active) =
                (if is_quad { "quad" } else { "subgroup" }, company.active.count_ones());
            let bound = if self.runs.have_all_ended { "" } else { "at least " };
            invocations.caption = format!("Active here: {bound}{active} of the {group}'s {size}");
            invocations.lanes = company.invocations.clone().zip(0..).map(lane).collect();
        }
        invocations
    }
}
