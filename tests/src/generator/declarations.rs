//! The sections of the module that precede its functions.

use std::collections::HashMap;
use std::fmt::{self, Display};

use super::random::Random;
use super::types::{BOOL, Basic, Class, Scalar, Type, UINT};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Id(u32);

impl Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "%{}", self.0)
    }
}

/// Operands, each after a space.
pub fn spaced(operands: impl IntoIterator<Item = impl Display>) -> String {
    operands.into_iter().map(|operand| format!(" {operand}")).collect()
}

#[derive(Default)]
pub struct Declarations {
    last_id: u32,
    names: String,
    decorations: String,
    definitions: String,
    pub globals: Vec<(Id, Class)>,
    types: HashMap<Type, Id>,
    interned: HashMap<String, Id>,
}

impl Declarations {
    pub fn text(&self) -> String {
        format!("{}{}{}", self.names, self.decorations, self.definitions)
    }

    pub fn fresh_id(&mut self) -> Id {
        self.last_id += 1;
        Id(self.last_id)
    }

    pub fn name(&mut self, id: Id, stem: &str) {
        self.names += &format!("OpName {id} \"{stem}{}\"\n", id.0);
    }

    pub fn decorate(&mut self, id: Id, decoration: impl Display) {
        self.decorations += &format!("OpDecorate {id} {decoration}\n");
    }

    pub fn define(&mut self, instruction: &str) -> Id {
        let id = self.fresh_id();
        self.definitions += &format!("{id} = {instruction}\n");
        id
    }

    /// Like `define`, but the same instruction gets the same id.
    pub fn intern(&mut self, instruction: String) -> Id {
        if let Some(&id) = self.interned.get(&instruction) {
            return id;
        }
        let id = self.define(&instruction);
        self.interned.insert(instruction, id);
        id
    }

    pub fn variable(&mut self, class: Class, ty: &Type, initializer: Option<Id>) -> Id {
        let pointer = self.type_id(Type::pointer(class, ty));
        self.global(class, pointer, initializer)
    }

    pub fn global(&mut self, class: Class, pointer_type: Id, initializer: Option<Id>) -> Id {
        let id =
            self.define(&format!("OpVariable {pointer_type} {class:?}{}", spaced(initializer)));
        self.globals.push((id, class));
        id
    }

    pub fn bind(&mut self, variable: Id, binding: u32) {
        self.decorate(variable, "DescriptorSet 0");
        self.decorate(variable, format!("Binding {binding}"));
    }

    pub fn type_id(&mut self, ty: impl Into<Type>) -> Id {
        let ty = ty.into();
        if let Some(&id) = self.types.get(&ty) {
            return id;
        }
        let instruction = self.type_instruction(&ty);
        let id = self.define(&instruction);
        self.lay_out(id, &ty);
        self.types.insert(ty, id);
        id
    }

    fn type_instruction(&mut self, ty: &Type) -> String {
        let parts: Vec<Id> = ty.parts().into_iter().map(|part| self.type_id(part)).collect();
        match ty {
            Type::Basic(Basic { scalar, lanes: 1 }) => match *scalar {
                Scalar::Bool => "OpTypeBool".to_owned(),
                Scalar::Int { width, signed } => format!("OpTypeInt {width} {}", u8::from(signed)),
                Scalar::Float => "OpTypeFloat 32".to_owned(),
            },
            Type::Basic(_) => format!("OpTypeVector {} {}", parts[0], parts.len()),
            Type::Matrix { .. } => format!("OpTypeMatrix {} {}", parts[0], parts.len()),
            Type::Array { length, .. } => {
                format!("OpTypeArray {} {}", parts[0], self.uint(*length))
            }
            Type::Struct { .. } => format!("OpTypeStruct{}", spaced(parts)),
            Type::Pointer(class, pointee) => {
                format!("OpTypePointer {class:?} {}", self.type_id(&**pointee))
            }
        }
    }

    fn lay_out(&mut self, id: Id, ty: &Type) {
        match ty {
            Type::Array { stride: Some(stride), .. } => {
                self.decorate(id, format!("ArrayStride {stride}"));
            }
            Type::Struct { members, spacing: Some(spacing) } => {
                for member in 0..members.len() as u32 {
                    let offset = member * spacing;
                    self.decorations +=
                        &format!("OpMemberDecorate {id} {member} Offset {offset}\n");
                }
            }
            _ => {}
        }
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        let opcode = if value { "OpConstantTrue" } else { "OpConstantFalse" };
        let ty = self.type_id(BOOL);
        self.intern(format!("{opcode} {ty}"))
    }

    pub fn uint(&mut self, value: u32) -> Id {
        self.integer(UINT, value.into())
    }

    /// The low bits of `bits` in every lane.
    pub fn integer(&mut self, ty: Basic, bits: u64) -> Id {
        let excess = 64 - ty.width();
        if ty.is_signed() {
            return self.splat(ty, ((bits << excess) as i64) >> excess);
        }
        self.splat(ty, (bits << excess) >> excess)
    }

    pub fn splat(&mut self, ty: Basic, literal: impl Display) -> Id {
        let scalar = self.type_id(ty.with_lanes(1));
        let lane = self.intern(format!("OpConstant {scalar} {literal}"));
        if ty.lanes == 1 { lane } else { self.composite(ty, vec![lane; ty.lanes as usize]) }
    }

    pub fn random_constant(&mut self, random: &mut Random, ty: &Type) -> Id {
        let type_id = self.type_id(ty);
        if random.percent(5) {
            return self.intern(format!("OpConstantNull {type_id}"));
        }
        let &Type::Basic(basic @ Basic { scalar, lanes: 1 }) = ty else {
            let parts = ty.parts().iter().map(|part| self.random_constant(random, part)).collect();
            return self.composite(ty, parts);
        };
        match scalar {
            Scalar::Bool => self.boolean(random.pick(&[true, false])),
            Scalar::Int { width, .. } => self.integer(basic, random.bits(width)),
            Scalar::Float => self.splat(basic, random.pick(&[0, 1, -1, 2, -3, 7, 40, -100, 255])),
        }
    }

    fn composite(&mut self, ty: impl Into<Type>, parts: Vec<Id>) -> Id {
        let ty = self.type_id(ty);
        self.intern(format!("OpConstantComposite {ty}{}", spaced(parts)))
    }
}
