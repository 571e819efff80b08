//! Chooses what comes next in a block.

use super::Generator;
use crate::Stage;

const MAX_DEPTH: usize = 5;

/// The percentage of statements that use one of the program's features, where any can.
const FEATURED: u32 = 35;

type Statement = fn(&mut Generator);

impl Generator {
    /// Up to `most` statements. The last may leave no block open.
    pub(super) fn statements(&mut self, most: u32) {
        let first = self.body.values.len();
        // Nested code with whole quads is rare, and is where passes may move a derivative.
        let is_nested = self.body.context.depth > 0 && self.body.block.is_some();
        if is_nested && self.has_whole_quads() && self.random.percent(60) {
            self.derivative();
        }
        for _ in 0..self.random.between(0, most) {
            if self.body.block.is_none() || self.body.statements_left == 0 {
                break;
            }
            if self.body.context.depth < MAX_DEPTH && self.random.percent(25) {
                self.compound_statement();
            } else {
                self.simple_statement();
            }
        }
        if self.body.block.is_some() {
            self.observe_since(first);
        }
    }

    fn compound_statement(&mut self) {
        self.begin_statement();
        if self.perhaps_one_of(&self.featured_compound_statements()) {
            return;
        }
        match self.random.below(20) {
            0..7 => self.selection(),
            7..12 => self.any_loop(),
            12..15 => self.switch(),
            15..18 => self.conditional_exit(),
            18 => self.conditional_return(),
            _ => {
                let next = self.module.fresh_id();
                self.branch(next);
                self.join(next, None);
            }
        }
    }

    /// A statement that stays in its block.
    pub(super) fn simple_statement(&mut self) {
        self.begin_statement();
        if self.perhaps_one_of(&self.featured_simple_statements()) {
            return;
        }
        let reaches_globals = self.body.invocation.is_some();
        let may_wait = self.body.context.is_uniform || self.globals.invocations == 1;
        match self.random.below(40) {
            0..7 => self.load(),
            7..16 => self.store(),
            16 | 17 => self.copy_memory(),
            18 | 19 => {
                let ty = self.any_type();
                self.new_variable(&ty);
            }
            20..23 => self.repeat(),
            23..27 if !self.callees.is_empty() => self.call(),
            27 if reaches_globals && self.features.writes_buffers => self.atomic(),
            28 | 29 if reaches_globals && may_wait && self.globals.workgroup.is_some() => {
                self.exchange()
            }
            30 if self.globals.has_variable_pointers => self.select_pointer(),
            _ => {
                let ty = self.any_type();
                self.expression(&ty);
            }
        }
    }

    /// One that uses a feature, if any can.
    pub(super) fn featured_statement(&mut self) {
        let mut choices = self.featured_simple_statements();
        if self.body.context.depth < MAX_DEPTH && self.body.statements_left > 0 {
            choices.extend(self.featured_compound_statements());
        }
        if choices.is_empty() {
            return self.simple_statement();
        }
        self.begin_statement();
        self.random.pick(&choices)(self);
    }

    fn perhaps_one_of(&mut self, choices: &[Statement]) -> bool {
        let is_chosen = !choices.is_empty() && self.random.percent(FEATURED);
        if is_chosen {
            self.random.pick(choices)(self);
        }
        is_chosen
    }

    fn featured_simple_statements(&self) -> Vec<Statement> {
        let features = &self.features;
        let is_drawn = features.stage != Stage::Compute;
        self.allowed(&[
            (
                features.has_overlap() || features.storage_only.is_some(),
                2,
                Self::overlapping_accesses,
            ),
            (features.has_descriptor_array(), 2, Self::descriptor_access),
            (features.subgroups && !self.body.context.is_tangle_open, 4, Self::subgroup_operation),
            (features.storage_only.is_some(), 4, Self::storage_only_access),
            (!self.globals.pointer_types.is_empty(), 2, Self::pointer_statement),
            (is_drawn, 1, Self::read_stage_input),
            (is_drawn, 2, Self::write_output),
            (features.texture, 3, Self::sample),
            (self.has_whole_quads(), 7, Self::derivative),
        ])
    }

    fn featured_compound_statements(&self) -> Vec<Statement> {
        let (features, context) = (&self.features, &self.body.context);
        self.allowed(&[
            (features.more_constructs, 1, Self::uniform_selection),
            (
                features.more_constructs && context.may_return,
                if self.body.is_main { 2 } else { 8 },
                Self::one_trip_construct,
            ),
            (features.waterfalls, 6, Self::waterfall),
            (!self.globals.pointer_types.is_empty(), 4, Self::pointer_phi),
            // More places for derivatives.
            (self.has_whole_quads(), 6, Self::any_loop),
            (self.has_whole_quads(), 6, Self::uniform_selection),
            (self.may_discard(), 8, Self::conditional_discard),
        ])
    }

    /// Each statement that is allowed, as often as its weight says. They all reach globals.
    fn allowed(&self, table: &[(bool, usize, Statement)]) -> Vec<Statement> {
        let allowed = table.iter().filter(|row| row.0 && self.body.invocation.is_some());
        allowed.flat_map(|&(_, weight, statement)| vec![statement; weight]).collect()
    }

    fn begin_statement(&mut self) {
        self.body.statements_left = self.body.statements_left.saturating_sub(1);
        self.body.cost += self.body.context.trips;
        if self.globals.has_lines && self.random.percent(70) {
            let line = format!("OpLine %file {} 0", self.body.lines.len());
            let line = if self.random.percent(10) { "OpNoLine".to_owned() } else { line };
            self.emit(line);
        }
    }
}
