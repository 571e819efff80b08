//! A module that is being debugged, and how its instructions stand in the listing and the source.

use rustc_hash::FxHashMap;
use spvlab_code::CodeDiff;
use spvlab_ir::{Inst, InstMap, Op};
use spvlab_run::{Digits, Recording};
use spvlab_timeline::{Diff, Form, Handle, Listing, Row, Timeline};

use super::Setup;
use crate::Line;
use crate::version::Version;

/// A module with the recording of one of its invocations.
pub type Run<'a> = (&'a Side, &'a Recording);

/// The instructions that have a line of their own in the code form. With each is whether it is a
/// branch whose line negates the condition.
type Statements = FxHashMap<Handle, bool>;

pub struct Side {
    pub version: Version,
    statements: Statements,
    pub lines: InstMap<Option<Line>>,
    /// What each instruction is a clone of, or else its own handle.
    pub originals: InstMap<Handle>,
}

impl Side {
    pub fn all_of(timeline: &Timeline, diff: &Diff, setup: &Setup) -> Result<Vec<Side>, String> {
        let snapshots = [&diff.before, &diff.after].into_iter().zip(statements(timeline, diff));
        let side = |(snapshot, statements)| {
            let version = Version::loaded(snapshot)?;
            let (mut lines, mut originals) = (InstMap::default(), InstMap::default());
            for inst in version.module.all_insts() {
                let handle = version.handle(inst);
                originals[inst] = timeline.original(handle);
                // A compiler gives these whichever line came last.
                let is_scaffolding = matches!(
                    version.module.op(inst),
                    Op::Label
                        | Op::Branch
                        | Op::SelectionMerge
                        | Op::LoopMerge
                        | Op::Variable
                        | Op::Phi
                );
                let line = setup.lines.get(handle as usize).copied().flatten();
                lines[inst] = line.filter(|_| !(setup.has_source && is_scaffolding));
            }
            Ok(Side { version, statements, lines, originals })
        };
        snapshots.skip(usize::from(!setup.is_pair)).map(side).collect()
    }

    pub fn is_statement(&self, inst: Inst) -> bool {
        self.statements.contains_key(&self.version.handle(inst))
    }

    pub fn is_negated(&self, branch: Inst) -> bool {
        self.statements.get(&self.version.handle(branch)) == Some(&true)
    }

    /// Whether a recording goes on to its invocation's end.
    pub fn is_whole(&self, run: &Recording) -> bool {
        let (module, last) = (&self.version.module, run.moments() - 1);
        let is_outermost = self.calls(run, last).next().is_none();
        let inst = run.inst(last);
        module.is_terminator(inst)
            && !module.is_branch(inst)
            && (is_outermost || !module.is_return(inst))
    }

    pub fn op(&self, inst: Inst) -> Op {
        self.version.module.op(inst)
    }

    pub fn text(
        &self,
        timeline: &Timeline,
        run: &Recording,
        moment: usize,
        digits: Digits,
    ) -> String {
        run.text(moment, digits, &|variable| self.version.name(timeline, variable))
    }

    /// The calls that a moment is in, innermost first.
    pub fn calls(&self, run: &Recording, moment: usize) -> impl Iterator<Item = Inst> {
        run.levels(moment).map(|level| level.inst).filter(|&inst| self.op(inst) != Op::Label)
    }

    /// Whether the run goes on to another line after this moment.
    pub fn ends_line(&self, run: &Recording, moment: usize) -> bool {
        let Some(line) = self.lines[run.inst(moment)] else { return false };
        let mut later =
            (moment + 1..run.moments()).filter(|&it| self.lines[run.inst(it)].is_some());
        later.next().is_none_or(|next| self.lines[run.inst(next)] != Some(line))
    }
}

/// Those of the module before the step, and of the one after it.
fn statements(timeline: &Timeline, diff: &Diff) -> [Statements; 2] {
    let listing = Listing {
        step: diff.step(),
        form: Form::SideBySide,
        hides_debug: true,
        shows_code: true,
        is_played: true,
        ..Listing::default()
    };
    let code = CodeDiff::new(timeline, diff);
    let outline = code.outline(timeline, diff, &listing);
    let mut statements = <[Statements; 2]>::default();
    for row in code.rows(timeline, diff, &outline, 0..usize::MAX, None).rows {
        let Row::Pair { before, after } = row else { continue };
        for (line, statements) in [before, after].into_iter().zip(&mut statements) {
            let Some(line) = line.filter(|it| !it.is_continuation()) else { continue };
            let is_negated = line.tokens.iter().any(|it| it.inst == line.inst && it.text == "(!");
            statements.insert(line.inst, is_negated);
        }
    }
    statements
}
