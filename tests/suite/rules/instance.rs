//! An identity with a type for each of its types and a value for each of its names.

use std::fmt::Write;

use spvlab::ir::{Inst, Module, Op, View};
use spvlab::rules::notation::{Condition, Identity, MAX_NAMES, Node, Term};
use spvlab_eval::{Lane, Operation, Scalar, Value, evaluate, float_from_bits, float_to_bits};
use spvlab_eval::{Scalar::*, truncate};

/// The floats to draw from.
#[derive(Clone, Copy, PartialEq)]
pub enum Floats {
    /// Both zeros, infinities, a NaN, and the ends of each width's range.
    Edges,
    /// Numbers for which the rules of real numbers hold, up to rounding.
    Moderate,
}

pub struct Instance<'a> {
    pub identity: &'a Identity,
    pub types: Vec<Scalar>,
    pub names: [Lane; MAX_NAMES],
}

impl<'a> Instance<'a> {
    /// For every choice of types, those of `draws` draws of edge values that meet the conditions
    /// and give the pattern a defined value.
    pub fn all(identity: &'a Identity, floats: Floats, draws: usize) -> Vec<Instance<'a>> {
        let choices = Vec::from_iter(identity.type_choices());
        let mut random = fastrand::Rng::with_seed(1);
        let draws = (0..draws).flat_map(|_| &choices).map(|types| {
            let mut instance =
                Instance { identity, types: types.clone(), names: Default::default() };
            instance.draw(&identity.pattern, floats, &mut random);
            instance
        });
        draws.filter(Instance::applies).collect()
    }

    fn draw(&mut self, term: &Term, floats: Floats, random: &mut fastrand::Rng) {
        if let Node::Variable(name) | Node::Constant(name) = term.node {
            let bits = edge_value(self.types[usize::from(term.ty)], floats, random);
            self.names[usize::from(name)] = Lane::new(bits);
        }
        term.operands().iter().for_each(|operand| self.draw(operand, floats, random));
    }

    fn applies(&self) -> bool {
        let holds = |condition: &Condition| match condition {
            Condition::Holds(term) => self.bits(term) == Some(1),
            Condition::Within(name, mask) => {
                self.bits(mask).is_some_and(|mask| self.names[usize::from(*name)].bits & !mask == 0)
            }
            _ => true,
        };
        self.bits(&self.identity.pattern).is_some() && self.identity.conditions.iter().all(holds)
    }

    /// `None` if the term is undefined.
    pub fn bits(&self, term: &Term) -> Option<u64> {
        Some(term.evaluate(&self.types, &self.names).filter(Value::is_defined)?.lanes()[0])
    }

    /// Whether `bits` will do for the pattern's value. Any NaN does for another.
    pub fn accepts(&self, bits: u64, floats: Floats) -> bool {
        let expected = self.bits(&self.identity.pattern).unwrap();
        let Float(width) = self.types[0] else { return bits == expected };
        let [found, wanted] = [bits, expected].map(|bits| float_from_bits(bits, width));
        let tolerance = if width == 16 { 2e-2 } else { 1e-5 };
        match floats {
            Floats::Edges => bits == expected || found.is_nan() && wanted.is_nan(),
            Floats::Moderate if !wanted.is_finite() => true,
            Floats::Moderate => (found - wanted).abs() <= tolerance * wanted.abs().max(1.0),
        }
    }

    /// A shader that stores the pattern's value, with `lanes` lanes. Its variables are
    /// specialization constants, which the passes can't see into and [`stored_value`] can.
    pub fn assembly(&self, lanes: u8) -> String {
        let mut writer = Writer { instance: self, globals: Vec::new(), code: String::new() };
        let value = writer.term(&self.identity.pattern, lanes);
        let ty = writer.ty(self.types[0], lanes);
        let Writer { globals, code, .. } = writer;
        let needs = "Shader Int8 Int16 Int64 Float16 Float64".split(' ');
        needs.map(|it| format!("OpCapability {it}\n")).collect::<String>()
            + &format!(
                "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450
                OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1
                %void = OpTypeVoid\n%function = OpTypeFunction %void\n{}
                %pointer = OpTypePointer Function {ty}\n%main = OpFunction %void None %function
                %entry = OpLabel\n%out = OpVariable %pointer Function
                {code}OpStore %out {value}\nOpReturn\nOpFunctionEnd",
                globals.join("\n")
            )
    }
}

fn edge_value(scalar: Scalar, floats: Floats, random: &mut fastrand::Rng) -> u64 {
    let (width, sign) = (u64::from(scalar.width()), 1 << (scalar.width() - 1));
    let mut choose = |values: &[u64]| values[random.usize(..values.len())];
    let bits_of = |numbers: [f64; 5]| numbers.map(|it| float_to_bits(it, scalar.width()));
    let bits = match (scalar, floats) {
        (Float(_), Floats::Moderate) => choose(&bits_of([0.0, 0.3, 1.0, 2.0, 3.7])),
        (Float(_), Floats::Edges) => {
            let [a, b, c, infinity, nan] = bits_of([0.3, 1.0, 2.0, f64::INFINITY, f64::NAN]);
            choose(&[0, 1, a, b, c, infinity - 1, infinity, nan])
        }
        _ => {
            let small = [0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 33, 63, 64, width - 1, width];
            let large = [sign - 1, sign, sign + 1, !0, !1, 0x9E37_79B9_7F4A_7C15];
            choose(&[&small[..], &large].concat())
        }
    };
    truncate(if scalar.is_float() { bits ^ choose(&[0, sign]) } else { bits }, scalar.width())
}

struct Writer<'a> {
    instance: &'a Instance<'a>,
    globals: Vec<String>,
    code: String,
}

impl Writer<'_> {
    fn global(&mut self, name: String, definition: String) -> String {
        let line = format!("{name} = {definition}");
        if !self.globals.contains(&line) {
            self.globals.push(line);
        }
        name
    }

    fn ty(&mut self, scalar: Scalar, lanes: u8) -> String {
        let lane = match scalar {
            Bool => self.global("%bool".into(), "OpTypeBool".into()),
            Int(width) => self.global(format!("%u{width}"), format!("OpTypeInt {width} 0")),
            Float(width) => self.global(format!("%f{width}"), format!("OpTypeFloat {width}")),
        };
        self.vector(lane, lanes)
    }

    fn vector(&mut self, lane: String, lanes: u8) -> String {
        let vector = format!("OpTypeVector {lane} {lanes}");
        if lanes == 1 { lane } else { self.global(format!("{lane}x{lanes}"), vector) }
    }

    /// `op` is `OpConstant` or `OpSpecConstant`.
    fn constant(&mut self, op: &str, name: &str, scalar: Scalar, lanes: u8, bits: u64) -> String {
        let (lane_type, ty) = (self.ty(scalar, 1), self.ty(scalar, lanes));
        let definition = match scalar {
            Bool => format!("{op}{} {lane_type}", if bits == 1 { "True" } else { "False" }),
            Int(_) => format!("{op} {lane_type} {bits}"),
            Float(width) => format!("{op} {lane_type} {:?}", float_from_bits(bits, width)),
        };
        let lane = self.global(format!("{lane_type}_{name}_{bits}"), definition);
        let parts = format!("{op}Composite {ty}{}", format!(" {lane}").repeat(lanes.into()));
        if lanes == 1 { lane } else { self.global(format!("{lane}x{lanes}"), parts) }
    }

    fn instruction(&mut self, definition: String) -> String {
        let name = format!("%value{}", self.code.len());
        writeln!(self.code, "{name} = {definition}").unwrap();
        name
    }

    fn term(&mut self, term: &Term, lanes: u8) -> String {
        let (scalar, bits) = (self.instance.types[usize::from(term.ty)], self.instance.bits(term));
        let ty = self.ty(scalar, lanes);
        match &term.node {
            Node::Undefined => self.global(format!("{ty}_undef"), format!("OpUndef {ty}")),
            Node::Variable(name) => {
                let (id, bits) = (format!("name{name}"), bits.unwrap());
                let value = self.constant("OpSpecConstant", &id, scalar, lanes, bits);
                let is_within = |it: &Condition| matches!(it, Condition::Within(x, _) if x == name);
                if !self.instance.identity.conditions.iter().any(is_within) || bits > 3 {
                    return value;
                }
                // The same value, from an instruction that shows its upper bits to be zero.
                let four = self.constant("OpConstant", "", scalar, lanes, 4);
                self.instruction(format!("OpUMod {ty} {value} {four}"))
            }
            Node::Apply(operation, terms) => {
                // Scalars of one width have a third type only with the other signedness.
                let is_middle_cast = term.opcode() == Some(Op::Bitcast) && term.ty != 0;
                let ty = match scalar {
                    Int(width) if is_middle_cast => {
                        let lane =
                            self.global(format!("%i{width}"), format!("OpTypeInt {width} 1"));
                        self.vector(lane, lanes)
                    }
                    _ => ty,
                };
                let mut definition = match operation {
                    Operation::Core(op) => format!("Op{op:?} {ty}"),
                    Operation::Glsl(op) => format!("OpExtInst {ty} %glsl {op:?}"),
                };
                for (place, operand) in terms.iter().enumerate() {
                    let is_scalar = (term.opcode(), place) == (Some(Op::VectorTimesScalar), 1);
                    definition +=
                        &format!(" {}", self.term(operand, if is_scalar { 1 } else { lanes }));
                }
                self.instruction(definition)
            }
            _ => self.constant("OpConstant", "", scalar, lanes, bits.unwrap()),
        }
    }
}

/// What a shader from [`Instance::assembly`] stores, by the evaluator.
pub fn stored_value(module: &Module) -> Option<Value> {
    let stored =
        |inst| if let View::Store { value, .. } = module.view(inst) { Some(value) } else { None };
    value_of(module, module.all_insts().find_map(stored)?)
}

fn value_of(module: &Module, inst: Inst) -> Option<Value> {
    let shape = module.shape_of(module.ty(inst))?;
    let bits = match (module.op(inst), module.words(inst)) {
        _ if module.is_constant(inst) => return module.value_of(inst),
        (Op::Undef, _) => return Value::from_fn(shape, |_| Lane::new(0).undefined_if(true)),
        (Op::SpecConstant, words) => {
            words.iter().rfold(0, |high, &low| high << 32 | u64::from(low))
        }
        (op @ (Op::SpecConstantTrue | Op::SpecConstantFalse), _) => {
            (op == Op::SpecConstantTrue).into()
        }
        (Op::SpecConstantComposite, _) => value_of(module, module.operand(inst, 0))?.lanes()[0],
        _ => {
            let (operation, operands) = module.operation_of(inst)?;
            let values: Option<Vec<_>> = operands.iter().map(|&it| value_of(module, it)).collect();
            return evaluate(operation, shape, &values?);
        }
    };
    Value::from_fn(shape, |_| Lane::new(bits))
}
