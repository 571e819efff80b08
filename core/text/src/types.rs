//! The earlier instructions that decide how a later one is written: number types and imports.

use rustc_hash::FxHashMap;
use spvlab_grammar::spirv::{FPEncoding, Op};
use spvlab_grammar::{Context, ExtSet, Raw, decode_string};

use crate::number::{Float, Integer, Number};

const DENSE_IDS: usize = 1 << 17;

#[derive(Clone, Default)]
pub struct Types {
    numbers: FxHashMap<u32, Number>,
    /// The values that an `OpSwitch` could select on. There are
    /// many, so those with small ids are indexed and not hashed.
    integer_values: Vec<Option<Integer>>,
    sparse_integer_values: FxHashMap<u32, Integer>,
    imports: FxHashMap<u32, ExtSet>,
}

impl Types {
    pub fn observe(&mut self, raw: &Raw) {
        let Some(spec) = raw.spec else { return };
        match (spec.op, raw.operands) {
            (Op::TypeInt, &[width, sign]) => {
                let integer = Integer { width, signed: sign != 0 };
                self.numbers.insert(raw.result, Number::Integer(integer));
            }
            (Op::TypeFloat, operands) => {
                self.numbers.extend(float(operands).map(|it| (raw.result, Number::Float(it))));
            }
            (Op::ExtInstImport, name) => {
                self.imports.insert(raw.result, ExtSet::from_name(&decode_string(name)));
            }
            _ if spec.has_type => {
                if let Some(Number::Integer(integer)) = self.number(raw.result_type) {
                    self.add_integer_value(raw.result, integer);
                }
            }
            _ => {}
        }
    }

    fn add_integer_value(&mut self, id: u32, integer: Integer) {
        let index = id as usize;
        if index >= DENSE_IDS {
            self.sparse_integer_values.insert(id, integer);
            return;
        }
        if index >= self.integer_values.len() {
            self.integer_values.resize((index + 1).next_power_of_two(), None);
        }
        self.integer_values[index] = Some(integer);
    }

    /// The format of this type's literals.
    pub fn number(&self, type_id: u32) -> Option<Number> {
        self.numbers.get(&type_id).copied()
    }

    /// The format of the cases of a switch on this value. A wrong selector is left to validation.
    pub fn case(&self, selector: u32) -> Integer {
        let dense = self.integer_values.get(selector as usize).copied().flatten();
        dense
            .or_else(|| self.sparse_integer_values.get(&selector).copied())
            .unwrap_or(Integer::WORD)
    }

    pub fn import(&self, id: u32) -> Option<ExtSet> {
        self.imports.get(&id).copied()
    }
}

impl Context for Types {
    fn literal_words(&self, switch_selector: u32) -> usize {
        self.case(switch_selector).width.div_ceil(32).max(1) as usize
    }

    fn ext_set(&self, import: u32) -> ExtSet {
        self.import(import).unwrap_or(ExtSet::Unknown)
    }
}

/// The format that the operands of an `OpTypeFloat` select.
pub fn float(operands: &[u32]) -> Option<Float> {
    match *operands {
        [16] => Some(Float::HALF),
        [32] => Some(Float::SINGLE),
        [64] => Some(Float::DOUBLE),
        [width, encoding] => match (width, FPEncoding::from_u32(encoding)?) {
            (16, FPEncoding::BFloat16KHR) => Some(Float::BFLOAT16),
            (8, FPEncoding::Float8E4M3EXT) => Some(Float::E4M3),
            (8, FPEncoding::Float8E5M2EXT) => Some(Float::E5M2),
            _ => None,
        },
        _ => None,
    }
}
