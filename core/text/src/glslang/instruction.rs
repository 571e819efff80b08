//! Reads one instruction of a dump.

use spvlab_grammar::spirv::Op;
use spvlab_grammar::{Kind, encode_string, first_word, instruction};

use super::cursor::Cursor;
use super::{Reader, spelling};
use crate::assemble::Fault;

/// glslang adds this when its own grammar does not fit an instruction.
const MISCOUNT: &str = "ERROR, incorrect number of operands consumed.";

impl<'a> Reader<'a> {
    pub(super) fn instruction(&mut self) -> Result<(), Fault> {
        let (first, start) = (self.cursor, self.words.len());
        let (result, ty) = self.head();
        let (span, name) = self.cursor.word();
        let opcode =
            spelling::opcode(name).ok_or_else(|| spelling::unknown("opcode", span, name))?;
        self.words.extend([Some(0), ty, result].into_iter().flatten());
        self.bound = self.bound.max(result.unwrap_or(0).saturating_add(1));

        let spec = instruction(opcode);
        let kinds = spec.iter().flat_map(|spec| spec.operands).map(|operand| operand.kind);
        let mut kinds = Vec::from_iter(kinds.filter(|kind| kind.is_enumerated()).rev());
        let op = spec.map_or(Op::Nop, |spec| spec.op);
        if op == Op::TypeImage {
            self.image_type()?;
        }
        while self.has_operand(op) {
            self.operand(op, start, &mut kinds)?;
        }

        let span = self.cursor.span_from(first);
        let count = u16::try_from(self.words.len() - start)
            .map_err(|_| Fault::new(span, "an instruction has at most 65535 words"))?;
        self.words[start] = first_word(opcode, count);
        self.spans.push(span);
        Ok(())
    }

    /// The result and the type, where the line has them.
    fn head(&mut self) -> (Option<u32>, Option<u32>) {
        match self.number() {
            result @ Some(_) if self.cursor.eat(":") => (result, self.number()),
            ty => (None, ty),
        }
    }

    fn number(&mut self) -> Option<u32> {
        self.cursor.number(|id| self.names.get(&id).copied())
    }

    /// Passes what stands before the next operand. Some lists take a line for each entry.
    fn has_operand(&mut self, op: Op) -> bool {
        let (entry, separator) = match op {
            Op::Switch => ("case ", ":"),
            Op::GroupMemberDecorate => ("Type ", ", member"),
            _ => return self.cursor.skip_spaces(),
        };
        let mut ahead = self.cursor;
        ahead.skip_blank_lines();
        if ahead.eat(entry) || ahead.eat(separator) {
            self.cursor = ahead;
        }
        self.cursor.skip_spaces()
    }

    /// `kinds` holds the enumerations that may still come, the next one last.
    fn operand(&mut self, op: Op, start: usize, kinds: &mut Vec<Kind>) -> Result<(), Fault> {
        if let Some(word) = self.number() {
            self.words.push(word);
            Ok(())
        } else if self.cursor.rest().starts_with('"') {
            self.string(op, start)
        } else if self.cursor.is_at(MISCOUNT) {
            self.drop_surplus(start)
        } else {
            self.enumerant(kinds)
        }
    }

    fn enumerant(&mut self, kinds: &mut Vec<Kind>) -> Result<(), Fault> {
        let (span, name) = spelling::take_name(&mut self.cursor);
        let what = kinds.last().map_or("operand", |kind| kind.name());
        let mut remaining = std::iter::from_fn(|| kinds.pop());
        let found = remaining.find_map(|kind| Some((kind, spelling::enumerant(kind, name)?)));
        let (kind, mut word) = found.ok_or_else(|| spelling::unknown(what, span, name))?;
        while kind.is_mask() && word != 0 {
            let mut ahead = self.cursor;
            let bit = spelling::enumerant(kind, ahead.word().1);
            let Some(bit) = bit.filter(|&bit| bit > word) else { break };
            (self.cursor, word) = (ahead, word | bit);
        }
        self.words.push(word);
        let parameters = kind.enumerants_in(word).flatten().flat_map(|it| it.parameters);
        kinds.extend(parameters.map(|it| it.kind).filter(|kind| kind.is_enumerated()));
        Ok(())
    }

    /// `float 2D depth array multi-sampled sampled format:Rgba8`, less the flags that are off.
    fn image_type(&mut self) -> Result<(), Fault> {
        let sampled_type = self.number();
        self.words.extend(sampled_type);
        self.enumerant(&mut vec![Kind::Dim])?;
        for flag in ["depth", "array", "multi-sampled"] {
            self.cursor.skip_spaces();
            self.words.push(self.cursor.eat(flag).into());
        }
        let (span, name) = self.cursor.word();
        let usage = ["runtime", "sampled", "nonsampled"].iter().position(|&it| it == name);
        self.words.push(usage.ok_or_else(|| spelling::unknown("image usage", span, name))? as u32);
        self.cursor.skip_spaces();
        self.cursor.eat("format:");
        self.enumerant(&mut vec![Kind::ImageFormat])
    }

    /// Nothing in a string is escaped, so its end is the quote after which the dump can go on.
    fn string(&mut self, op: Op, start: usize) -> Result<(), Fault> {
        let opening = self.cursor;
        self.cursor.eat("\"");
        let (rest, mut after) = (self.cursor.rest(), self.cursor);
        let is_text = matches!(op, Op::String | Op::Source | Op::SourceContinued);
        loop {
            after.take_while(|it| it != '"' && (is_text || it != '\n'));
            if !after.eat("\"") {
                let span = self.cursor.span_from(opening);
                self.cursor = after;
                return Err(Fault::new(span, "this string is never closed"));
            }
            if self.can_follow_string(op, is_text, after) {
                break;
            }
        }
        let text = &rest[..rest.len() - after.rest().len() - 1];
        self.cursor = after;
        if let (Op::Name, Some(&target)) = (op, self.words.get(start + 1)) {
            self.names.insert(target, text);
        }
        let text = if self.has_crlf { text.replace("\r\n", "\n") } else { text.into() };
        encode_string(&text, &mut self.words);
        Ok(())
    }

    fn can_follow_string(&mut self, op: Op, is_text: bool, mut after: Cursor<'a>) -> bool {
        if after.skip_spaces() {
            let has_more =
                matches!(op, Op::EntryPoint | Op::DecorateString | Op::MemberDecorateString);
            return has_more
                && after.rest().starts_with(|it: char| it == '"' || it.is_ascii_digit());
        }
        if !is_text || !after.skip_blank_lines() {
            return true;
        }
        let here = std::mem::replace(&mut self.cursor, after);
        self.head();
        let name = self.cursor.word().1;
        self.cursor = here;
        spelling::opcode(name).is_some()
    }

    /// The remark ends `At 9 instead of 8 instruction start was 5`. Words that were printed past
    /// the end can be dropped, but those that were not printed are lost.
    fn drop_surplus(&mut self, start: usize) -> Result<(), Fault> {
        let first = self.cursor;
        let numbers = self.cursor.rest_of_line().split_whitespace().flat_map(str::parse::<usize>);
        match Vec::from_iter(numbers)[..] {
            [read, end, begin] if begin < end && end <= read => {
                self.words.truncate(start.saturating_add(end - begin));
                Ok(())
            }
            _ => Err(Fault::new(
                self.cursor.span_from(first),
                "glslang left out some of the operands",
            )),
        }
    }
}
