//! Chooses what comes next in a block.

use super::Generator;

const MAX_DEPTH: usize = 5;

impl Generator {
    /// Up to `most` statements. The last may leave no block open.
    pub(super) fn statements(&mut self, most: u32) {
        let first = self.body.values.len();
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
            27 if reaches_globals => self.atomic(),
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
