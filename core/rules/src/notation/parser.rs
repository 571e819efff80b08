//! Reads rules by recursive descent, and checks their names and types on the way.
//!
//! ```text
//! line      = "for any width" | "because" '"' REASON '"' | rule
//! rule      = [NAME ":"] term "=>" term ["if" condition {"and" condition}]
//! condition = GUARD | "defined(" x ")" | "not_constant(" x ")" | "within(" x "," term ")" | term
//! term      = sum [("==" | "!=" | "<" | "<=" | ">" | ">=") sum]
//! sum       = value {("+" | "-") value}
//! value     = (OPCODE "(" term {"," term} ")" | "(" term ")" | x | C | LITERAL) [":" TYPE]
//! ```

use spvlab_eval::{Class, OperandType, Operation, Signature, signature_of};
use spvlab_grammar::spirv::{GlslStd450Op, Op};
use spvlab_grammar::{ExtSet, instruction_named};

use super::scanner::{ParseError, Scanner};
use super::typing::{Table, Types, UnstatedWidth};
use super::{Condition, Guard, Identity, MAX_NAMES, MAX_TYPES, Node, Term};

const MAX_RULES: usize = 1000;
/// Of a rule or a reason.
const MAX_CHARACTERS: usize = 2000;
const MAX_CONDITIONS: usize = 16;
const MAX_NESTING: usize = 8;
/// Counted in types, of which each term makes up to three. Their numbers must fit in a byte.
const MAX_SIZE: usize = 128;
/// The matcher tries both orders of each commutative instruction, so its time doubles with each.
const MAX_MATCHED_INSTRUCTIONS: usize = 8;

/// Signs stand for integer instructions, and compare as unsigned.
const COMPARISONS: &[(&str, Op)] = &[
    ("==", Op::IEqual),
    ("!=", Op::INotEqual),
    ("<=", Op::ULessThanEqual),
    (">=", Op::UGreaterThanEqual),
    ("<", Op::ULessThan),
    (">", Op::UGreaterThan),
];
const SUMS: &[(&str, Op)] = &[("+", Op::IAdd), ("-", Op::ISub)];

const GUARDS: &[(&str, Guard)] = &[
    ("single_use", Guard::SingleUse),
    ("keeps_precision", Guard::KeepsPrecision),
    ("full_precision", Guard::FullPrecision),
    ("undecorated", Guard::Undecorated),
    ("default_floats", Guard::DefaultFloats),
    ("contractible", Guard::Contractible),
];

#[derive(Clone, Debug, PartialEq)]
pub struct ParsedRule {
    /// As written, or else such as `line-3`.
    pub name: String,
    /// Why an instruction was rewritten. `{0}` stands for it, and `{1}` for what took its place.
    pub reason: String,
    /// The rule without its name, with ` if ` before its conditions and ` and ` between them.
    pub line: String,
    /// The variables and named constants, by their numbers in the tree.
    pub names: Vec<String>,
    pub identity: Identity,
}

type Parsed<T> = Result<T, ParseError>;

/// Reads a text of rules, one a line, and gives the first error if there is any.
pub fn parse(text: &str) -> Parsed<Vec<ParsedRule>> {
    parse_each(text).into_iter().map(|line| line.map(|(_, rule)| rule)).collect()
}

/// Gives each rule with the number of its line, and an error for each line that is wrong.
pub fn parse_each(text: &str) -> Vec<Parsed<(usize, ParsedRule)>> {
    let (mut lines, mut reader) = (Vec::new(), LineReader::default());
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let start = Scanner::new(number, line);
        let Some(read) = reader.read(number, start).transpose() else { continue };
        if lines.len() == MAX_RULES {
            lines.push(Err(start.error(format!("there are more than {MAX_RULES} rules"))));
            break;
        }
        lines.push(read.map(|rule| (number, rule)));
    }
    lines
}

/// What earlier lines have said.
#[derive(Default)]
struct LineReader<'a> {
    is_for_any_width: bool,
    reason: Option<&'a str>,
    names: Vec<String>,
}

impl<'a> LineReader<'a> {
    fn read(&mut self, number: usize, mut at: Scanner<'a>) -> Parsed<Option<ParsedRule>> {
        let (start, mut rule) = (at, None);
        if at.eat("for any width") {
            self.is_for_any_width = true;
        } else if at.eat("because \"") {
            self.reason = Some(short(at.take_while(|it| it != '"'), start)?);
            at.expect("\"")?;
        } else if !at.is_at_end() {
            let name = rule_name(&mut at).map_or(format!("line-{number}"), str::to_owned);
            if self.names.contains(&name) {
                return Err(start.error(format!("an earlier rule is named `{name}` too")));
            }
            let mut parser = Parser::new(at);
            let unstated =
                if self.is_for_any_width { UnstatedWidth::Any } else { UnstatedWidth::Bits32 };
            let (identity, line) = parser.rule(unstated)?;
            at = parser.at;
            short(at.since(start), start)?;
            let reason =
                self.reason.map_or(format!("{{0}} matches the rule {line}"), str::to_owned);
            let names = parser.values.iter().map(|&(name, _)| name.to_owned()).collect();
            self.names.push(name.clone());
            rule = Some(ParsedRule { name, reason, line, names, identity });
        }
        if at.is_at_end() { Ok(rule) } else { Err(at.expected("the end of the line")) }
    }
}

/// A reason is copied for each rule, and shown for each rewrite.
fn short<'a>(text: &'a str, start: Scanner) -> Parsed<&'a str> {
    match text.chars().count() {
        ..=MAX_CHARACTERS => Ok(text),
        _ => Err(start.error(format!("this has more than {MAX_CHARACTERS} characters"))),
    }
}

fn rule_name<'a>(at: &mut Scanner<'a>) -> Option<&'a str> {
    let mut after = *at;
    let name = after.take_while(|it| it.is_ascii_alphanumeric() || it == '-' || it == '_');
    (!name.is_empty() && after.eat(":")).then_some(name).inspect(|_| *at = after)
}

/// A term with the text that it was read from, for errors.
struct Located<'a> {
    term: Term,
    start: Scanner<'a>,
    text: &'a str,
}

struct Parser<'a> {
    at: Scanner<'a>,
    types: Types,
    /// The names of values and of widths, each with its type.
    values: Vec<(&'a str, u8)>,
    widths: Vec<(&'a str, u8)>,
    /// Only the pattern brings in names.
    is_in_pattern: bool,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn new(at: Scanner<'a>) -> Self {
        let (types, values, widths) = Default::default();
        Parser { at, types, values, widths, is_in_pattern: true, nesting: 0 }
    }

    fn rule(&mut self, unstated: UnstatedWidth) -> Parsed<(Identity, String)> {
        let Located { term: mut pattern, start, text } = self.term()?;
        if !(1..=MAX_MATCHED_INSTRUCTIONS).contains(&instruction_count(&pattern)) {
            let cause = format!("a pattern must have 1 to {MAX_MATCHED_INSTRUCTIONS} instructions");
            return Err(start.error(cause));
        }
        self.is_in_pattern = false;
        self.types.end_pattern();

        self.at.expect("=>")?;
        let mut result = self.term()?;
        self.require(pattern.ty, &result)?;

        let (mut line, mut conditions) = (format!("{text} => {}", result.text), Vec::new());
        let mut keyword = "if";
        while self.at.eat(keyword) {
            let start = self.at;
            if conditions.len() == MAX_CONDITIONS {
                return Err(start.error("the rule is too long"));
            }
            conditions.push((self.condition()?, start));
            line += &format!(" {keyword} {}", self.at.since(start));
            keyword = "and";
        }

        let mut table = Table::new(unstated);
        let mut resolve = |term: &mut Term, start: Scanner| {
            self.types.resolve(term, &mut table).map_err(|cause| start.error(cause))
        };
        resolve(&mut pattern, start)?;
        resolve(&mut result.term, result.start)?;
        for (condition, start) in &mut conditions {
            if let Condition::Holds(term) | Condition::Within(_, term) = condition {
                resolve(term, *start)?;
            }
        }
        if table.types.len() > MAX_TYPES {
            return Err(start.error(format!("the rule has more than {MAX_TYPES} types")));
        }
        let conditions = conditions.into_iter().map(|(condition, _)| condition).collect();
        Ok((Identity { pattern, result: result.term, conditions, types: table.types.into() }, line))
    }

    fn condition(&mut self) -> Parsed<Condition> {
        if let Some(&(_, guard)) = GUARDS.iter().find(|(word, _)| self.at.eat(word)) {
            return Ok(Condition::Guard(guard));
        }
        let condition = if self.at.eat("defined(") {
            Condition::Defined(self.known_name()?.0)
        } else if self.at.eat("not_constant(") {
            Condition::NotConstant(self.known_name()?.0)
        } else if self.at.eat("within(") {
            let (name, ty) = self.known_name()?;
            self.at.expect(",")?;
            let mask = self.constant_term(Class::Int)?;
            self.require(ty, &mask)?;
            Condition::Within(name, mask.term)
        } else {
            return Ok(Condition::Holds(self.constant_term(Class::Bool)?.term));
        };
        self.at.expect(")").map(|()| condition)
    }

    fn constant_term(&mut self, class: Class) -> Parsed<Located<'a>> {
        let found = self.term()?;
        if !found.term.is_constant() {
            let cause = "a condition can compute only with constants, which start with a capital";
            return Err(found.start.error(cause));
        }
        let wanted = self.types.fresh(class, None);
        self.require(wanted, &found).map(|()| found)
    }

    fn term(&mut self) -> Parsed<Located<'a>> {
        if self.nesting > MAX_NESTING {
            return Err(self.at.error(format!("this is nested more than {MAX_NESTING} deep")));
        }
        self.nesting += 1;
        let term = self.infix(COMPARISONS, |parser| parser.infix(SUMS, Self::value));
        self.nesting -= 1;
        term
    }

    /// Operands with signs between them, grouped from the left.
    fn infix(
        &mut self,
        signs: &[(&str, Op)],
        operand: fn(&mut Self) -> Parsed<Located<'a>>,
    ) -> Parsed<Located<'a>> {
        let mut left = operand(self)?;
        while let Some(&(_, op)) = signs.iter().find(|(sign, _)| self.at.eat(sign)) {
            let (start, right) = (left.start, operand(self)?);
            let term = self.apply(start, Operation::Core(op), vec![left, right])?;
            left = Located { term, start, text: self.at.since(start) };
        }
        Ok(left)
    }

    fn value(&mut self) -> Parsed<Located<'a>> {
        let start = self.at;
        if self.types.len() > MAX_SIZE {
            return Err(start.error("the rule is too long"));
        }
        let sign = if self.at.eat("-") { "-" } else { "" };
        let word = self.at.word();
        let term = if word.starts_with(|it: char| it.is_ascii_digit()) {
            let number = number(sign, word);
            let (node, class) =
                number.ok_or_else(|| start.expected("a number of up to 64 bits"))?;
            self.leaf(node, class)
        } else if !sign.is_empty() {
            return Err(start.error("only a number can have a sign: use SNegate or FNegate"));
        } else if !self.at.eat("(") {
            self.named(start, word)?
        } else if word.is_empty() {
            let inner = self.term()?.term;
            self.at.expect(")").map(|()| inner)?
        } else {
            self.instruction(start, word)?
        };
        let value = Located { term, start, text: self.at.since(start) };
        if self.at.eat(":") {
            let stated = self.stated_type()?;
            self.require(stated, &value)?;
        }
        Ok(Located { text: self.at.since(start), ..value })
    }

    fn leaf(&mut self, node: Node, class: Class) -> Term {
        Term { node, ty: self.types.fresh(class, None) }
    }

    fn named(&mut self, start: Scanner<'a>, word: &'a str) -> Parsed<Term> {
        match (word, self.widths.iter().find(|(name, _)| *name == word)) {
            ("" | "if" | "and", _) => return Err(start.expected("a value")),
            ("true" | "false", _) => {
                return Ok(self.leaf(Node::Bits((word == "true").into()), Class::Bool));
            }
            ("undef", _) if self.is_in_pattern => return Ok(self.leaf(Node::Undefined, Class::Any)),
            (_, Some(_)) if self.is_in_pattern => {
                return Err(start.error(format!("`{word}` names a width, and can't be matched")));
            }
            (_, Some(&(_, ty))) => return Ok(self.leaf(Node::Width(ty), Class::Int)),
            _ => {}
        }
        // Every mention makes a type, so that the size of a rule is limited.
        let fresh = self.types.fresh(Class::Any, None);
        if self.is_in_pattern && self.values.iter().all(|(name, _)| *name != word) {
            if self.values.len() == MAX_NAMES {
                return Err(start.error(format!("the pattern has more than {MAX_NAMES} names")));
            }
            self.values.push((word, fresh));
        }
        self.at = start;
        let (name, ty) = self.known_name()?;
        let is_constant = word.starts_with(char::is_uppercase);
        Ok(Term { node: if is_constant { Node::Constant(name) } else { Node::Variable(name) }, ty })
    }

    /// The number and the type of a name from the pattern.
    fn known_name(&mut self) -> Parsed<(u8, u8)> {
        let (start, word) = (self.at, self.at.word());
        match self.values.iter().position(|(name, _)| *name == word) {
            Some(index) => Ok((index as u8, self.values[index].1)),
            None => Err(start.expected("a name from the pattern")),
        }
    }

    fn stated_type(&mut self) -> Parsed<u8> {
        let (start, word) = (self.at, self.at.word());
        if let Some(&(_, ty)) = self.widths.iter().find(|(name, _)| *name == word) {
            return Ok(ty);
        }
        let is_new_name = self.values.iter().all(|(name, _)| *name != word);
        Ok(match word {
            "bool" => self.types.fresh(Class::Bool, None),
            "i8" | "i16" | "i32" | "i64" => self.types.fresh(Class::Int, word[1..].parse().ok()),
            "f16" | "f32" | "f64" => self.types.fresh(Class::Float, word[1..].parse().ok()),
            _ if self.is_in_pattern && is_new_name && word.starts_with(char::is_uppercase) => {
                let ty = self.types.fresh(Class::Any, None);
                self.types.make_generic(ty);
                self.widths.push((word, ty));
                ty
            }
            _ => return Err(start.expected("a type such as i16, f64 or bool, or a width's name")),
        })
    }

    fn instruction(&mut self, start: Scanner<'a>, name: &str) -> Parsed<Term> {
        let Some(operation) = operation_named(name) else {
            let shorter = name.strip_prefix("Op").filter(|it| operation_named(it).is_some());
            let hint = shorter.map(|it| format!(": write `{it}`")).unwrap_or_default();
            return Err(start.error(format!("`{name}` is no opcode{hint}")));
        };
        let mut operands = vec![self.term()?];
        while self.at.eat(",") {
            operands.push(self.term()?);
        }
        self.at.expect(")")?;
        self.apply(start, operation, operands)
    }

    /// Checks the operands against the evaluator's signature of the operation.
    fn apply(&mut self, at: Scanner, operation: Operation, operands: Vec<Located>) -> Parsed<Term> {
        let bitcast = Signature { result: Class::Any, operands: &[OperandType::Lanes(Class::Any)] };
        let signature = (signature_of(operation))
            .or((operation == Operation::Core(Op::Bitcast)).then_some(bitcast))
            .ok_or_else(|| at.error("a rule can have only arithmetic that works lane by lane"))?;
        let (wanted, found) = (signature.operands.len(), operands.len());
        if wanted != found {
            return Err(at.error(format!("this takes {wanted} operand(s), but has {found}")));
        }
        let ty = self.types.fresh(signature.result, None);
        for (operand, wanted) in operands.iter().zip(signature.operands) {
            let wanted = match *wanted {
                OperandType::LikeResult | OperandType::Component => ty,
                OperandType::LikeFirst => operands[0].term.ty,
                OperandType::Lanes(it) | OperandType::Single(it) => self.types.fresh(it, None),
                OperandType::Condition => self.types.fresh(Class::Bool, None),
            };
            self.require(wanted, operand)?;
        }
        let operands = operands.into_iter().map(|operand| operand.term).collect();
        Ok(Term { node: Node::Apply(operation, operands), ty })
    }

    fn require(&mut self, wanted: u8, found: &Located) -> Parsed<()> {
        let outcome = self.types.unify(wanted, found.term.ty);
        outcome.map_err(|difference| found.start.error(format!("`{}` {difference}", found.text)))
    }
}

/// A core opcode without its `Op`, or else an instruction of GLSL.std.450.
fn operation_named(name: &str) -> Option<Operation> {
    let extended = || GlslStd450Op::from_u32(ExtSet::Glsl.instruction_named(name)?.value);
    let core = instruction_named(&format!("Op{name}")).map(|spec| Operation::Core(spec.op));
    core.or_else(|| extended().map(Operation::Glsl))
}

fn number(sign: &str, digits: &str) -> Option<(Node, Class)> {
    if digits.contains('.') {
        return Some((Node::Float(format!("{sign}{digits}").parse().ok()?), Class::Float));
    }
    let hexadecimal = digits.strip_prefix("0x").map(|digits| u64::from_str_radix(digits, 16));
    let size = hexadecimal.unwrap_or_else(|| digits.parse()).ok()?;
    let bits = if sign.is_empty() { size } else { 0i64.checked_sub_unsigned(size)? as u64 };
    Some((Node::Bits(bits), Class::Int))
}

fn instruction_count(term: &Term) -> usize {
    let own = usize::from(matches!(term.node, Node::Apply(..)));
    own + term.operands().iter().map(instruction_count).sum::<usize>()
}
