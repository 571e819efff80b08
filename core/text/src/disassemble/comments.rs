//! What `--comment` and `--offsets` add to a listing, placed as `spirv-dis` places it.

use std::iter::repeat_n;

use rustc_hash::FxHashMap;
use spvlab_grammar::Raw;
use spvlab_grammar::spirv::Op;

use super::{DisassembleOptions, INDENT};
use crate::Line;

const FIRST_COLUMN: usize = 50;
/// One long line pushes the comments after it no further than this.
const LAST_COLUMN: usize = 256;

#[derive(Default)]
pub struct Comments {
    titles: Vec<&'static str>,
    /// Each id's decorations, until its definition shows them.
    decorations: FxHashMap<u32, Vec<String>>,
    /// That of the previous line's comment, which this line's is not to the left of.
    column: usize,
}

impl Comments {
    /// Writes a title, if the instruction is the first of a section or a function.
    pub fn write_title(
        &mut self,
        raw: &Raw,
        line: &Line,
        options: &DisassembleOptions,
        out: &mut String,
    ) {
        let indent = if options.no_indent { "" } else { INDENT };
        let Some(spec) = raw.spec else { return };
        let title = match spec.op {
            Op::Function => {
                let gap = if options.nested_indent { "\n\n" } else { "\n" };
                let name = line.text_of(&line.tokens[0]).trim_start_matches('%');
                return out.extend([gap, indent, "; Function ", name, "\n"]);
            }
            op if op.is_annotation() => "Annotations",
            op if op.is_debug() => "Debug Information",
            op if op.is_type() && spec.has_result => "Types, variables and constants",
            _ => return,
        };
        if !self.titles.contains(&title) {
            self.titles.push(title);
            out.extend(["\n", indent, "; ", title, "\n"]);
        }
    }

    /// Ends a line that was written with `indent` more spaces than its text has.
    pub fn write_remarks(
        &mut self,
        raw: &Raw,
        line: &Line,
        indent: usize,
        options: &DisassembleOptions,
        out: &mut String,
    ) {
        let offset = raw.offset * size_of::<u32>();
        let mut remarks = Vec::from_iter(options.offsets.then(|| format!("{offset:#010x}")));
        match (raw.spec.map(|spec| spec.op), raw.operands) {
            _ if !options.comment => {}
            (Some(Op::Name), [target, ..]) => remarks.push(format!("id %{target}")),
            (Some(Op::Decorate), &[target, ..]) => {
                // A line break in a string would end the comment.
                let decoration = line.text[line.tokens[2].range.start..].replace(['\n', '\r'], " ");
                self.decorations.entry(target).or_default().push(decoration);
            }
            _ => remarks.extend(self.decorations.remove(&raw.result).unwrap_or_default()),
        }
        if remarks.is_empty() {
            self.column = 0;
            return;
        }
        let length = indent + line.text.len();
        let column = (length + 2).max(self.column).max(FIRST_COLUMN).next_multiple_of(4);
        self.column = column.min(LAST_COLUMN);
        out.extend(repeat_n(' ', column - length));
        out.extend(["; ", &remarks.join(", ")]);
    }
}
