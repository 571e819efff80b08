//! A place in a dump, and the pieces that can be taken from there.

use crate::Span;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    source: &'a str,
    position: usize,
    line: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Cursor<'a> {
        Cursor { source, position: 0, line: 1 }
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    /// From an earlier place to this one, without the spaces at its end.
    pub fn span_from(&self, start: Cursor) -> Span {
        let length = self.source[start.position..self.position].trim_end().len();
        Span { line: start.line, start: start.position, end: start.position + length }
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let text = &self.rest()[..length];
        self.position += length;
        self.line += text.matches('\n').count() as u32;
        text
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(|it| !is_wanted(it)).unwrap_or(self.rest().len()))
    }

    /// Takes `text` if it is next. A space in it stands for any kind.
    pub fn eat(&mut self, text: &str) -> bool {
        let mut rest = self.rest().chars();
        let is_next = text.chars().all(|wanted| {
            rest.next().is_some_and(|found| found == wanted || wanted == ' ' && is_space(found))
        });
        if is_next {
            self.take(self.rest().len() - rest.as_str().len());
        }
        is_next
    }

    pub fn is_at(mut self, text: &str) -> bool {
        self.eat(text)
    }

    /// Says whether more follows on this line.
    pub fn skip_spaces(&mut self) -> bool {
        self.take_while(is_space);
        !self.rest().is_empty() && !self.rest().starts_with('\n')
    }

    /// Says whether more follows.
    pub fn skip_blank_lines(&mut self) -> bool {
        self.take_while(|it| it.is_whitespace() || it == '\u{feff}');
        !self.rest().is_empty()
    }

    pub fn skip_to_end(&mut self) {
        self.take(self.rest().len());
    }

    pub fn rest_of_line(&mut self) -> &'a str {
        self.take_while(|it| it != '\n')
    }

    pub fn word(&mut self) -> (Span, &'a str) {
        self.skip_spaces();
        let start = *self;
        let text = self.take_while(|it| !it.is_whitespace());
        (self.span_from(start), text)
    }

    /// A number, and the remark after it. `name` gives the remark where that is known.
    pub fn number(&mut self, name: impl Fn(u32) -> Option<&'a str>) -> Option<u32> {
        let mut after = *self;
        after.skip_spaces();
        let number = after.take_while(|it| it.is_ascii_digit()).parse().ok()?;
        if after.eat("(") {
            let is_whole =
                |name: &&str| after.rest().strip_prefix(name).is_some_and(|it| it.starts_with(')'));
            after.take(name(number).filter(is_whole).map_or(0, str::len));
            // A function's name has an opening bracket of its own, and no closing one.
            loop {
                after.take_while(|it| !matches!(it, ')' | '\n'));
                after.eat(")").then_some(())?;
                if after.is_at_boundary() {
                    break;
                }
            }
        }
        after.is_at_boundary().then(|| *self = after).map(|()| number)
    }

    fn is_at_boundary(&self) -> bool {
        self.rest().chars().next().is_none_or(|it| it.is_whitespace() || matches!(it, ':' | ','))
    }
}

fn is_space(character: char) -> bool {
    character != '\n' && character.is_whitespace()
}
