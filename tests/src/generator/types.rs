//! The types of generated values.

use super::random::Random;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int { width: u32, signed: bool },
    Float,
}

/// A scalar, or a vector if it has several lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Basic {
    pub scalar: Scalar,
    pub lanes: u32,
}

pub const BOOL: Basic = Basic { scalar: Scalar::Bool, lanes: 1 };
pub const FLOAT: Basic = Basic { scalar: Scalar::Float, lanes: 1 };
pub const UINT: Basic = Basic { scalar: Scalar::Int { width: 32, signed: false }, lanes: 1 };
pub const INT: Basic = Basic { scalar: Scalar::Int { width: 32, signed: true }, lanes: 1 };

impl Basic {
    pub const fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    /// The integer type with the same lanes.
    pub fn as_int(self, width: u32, signed: bool) -> Self {
        Self { scalar: Scalar::Int { width, signed }, ..self }
    }

    pub fn width(self) -> u32 {
        match self.scalar {
            Scalar::Int { width, .. } => width,
            Scalar::Bool | Scalar::Float => 32,
        }
    }

    pub fn bytes(self) -> u32 {
        self.width() / 8 * self.lanes
    }

    pub fn is_signed(self) -> bool {
        matches!(self.scalar, Scalar::Int { signed: true, .. })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Class {
    Function,
    Private,
    Workgroup,
    Input,
    Output,
    UniformConstant,
    PushConstant,
    Uniform,
    StorageBuffer,
    PhysicalStorageBuffer,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Type {
    Basic(Basic),
    Matrix {
        column: Basic,
        columns: u32,
    },
    Array {
        element: Box<Type>,
        length: u32,
        stride: Option<u32>,
    },
    /// With a `spacing`, the members lie that many bytes apart.
    Struct {
        members: Vec<Type>,
        spacing: Option<u32>,
    },
    Pointer(Class, Box<Type>),
}

impl From<Basic> for Type {
    fn from(basic: Basic) -> Self {
        Self::Basic(basic)
    }
}

impl From<&Type> for Type {
    fn from(ty: &Type) -> Self {
        ty.clone()
    }
}

impl Type {
    pub fn array(element: impl Into<Type>, length: u32, stride: Option<u32>) -> Self {
        Self::Array { element: Box::new(element.into()), length, stride }
    }

    pub fn pointer(class: Class, pointee: impl Into<Type>) -> Self {
        Self::Pointer(class, Box::new(pointee.into()))
    }

    /// The types of the direct parts: none for a scalar or a pointer.
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Self::Basic(Basic { lanes: 1, .. }) | Self::Pointer(..) => Vec::new(),
            Self::Basic(vector) => vec![vector.with_lanes(1).into(); vector.lanes as usize],
            Self::Matrix { column, columns } => vec![(*column).into(); *columns as usize],
            Self::Array { element, length, .. } => vec![(**element).clone(); *length as usize],
            Self::Struct { members, .. } => members.clone(),
        }
    }

    pub fn contains(&self, part: &Type) -> bool {
        self.parts().iter().any(|own| own == part || own.contains(part))
    }

    pub fn has_matrix(&self) -> bool {
        matches!(self, Self::Matrix { .. }) || self.parts().iter().any(Self::has_matrix)
    }

    /// In bytes, of a part of a type that has a layout.
    pub fn offset_of(&self, path: &[u32]) -> u32 {
        let Some((&index, rest)) = path.split_first() else { return 0 };
        let step = match *self {
            Self::Basic(vector) => vector.with_lanes(1).bytes(),
            Self::Array { stride: Some(step), .. } | Self::Struct { spacing: Some(step), .. } => {
                step
            }
            _ => unreachable!("the type has a layout"),
        };
        index * step + self.parts()[index as usize].offset_of(rest)
    }

    fn scalar_count(&self) -> usize {
        self.parts().iter().map(Self::scalar_count).sum::<usize>().max(1)
    }
}

/// The types of one module's variables and parameters. They are few, so that values meet.
pub fn palette(random: &mut Random, widths: &[u32]) -> Vec<Type> {
    let mut scalars = vec![UINT, UINT, INT, BOOL];
    scalars.extend(widths.iter().map(|&width| UINT.as_int(width, random.percent(50))));
    if random.percent(60) {
        scalars.extend([FLOAT; 2]);
    }
    let mut types: Vec<Type> = scalars.iter().map(|&scalar| scalar.into()).collect();
    for _ in 0..random.below(5) {
        types.push(random.pick(&scalars).with_lanes(random.between(2, 4)).into());
    }
    if scalars.contains(&FLOAT) && random.percent(50) {
        let column = FLOAT.with_lanes(random.between(2, 4));
        let columns = random.pick(&[column.lanes, column.lanes, 2, 3, 4]);
        let matrix = Type::Matrix { column, columns };
        types.extend([column.into(), matrix.clone(), matrix]);
    }
    for _ in 0..random.below(7) {
        let length = random.between(1, 4);
        let aggregate = if random.percent(50) {
            Type::array(random.pick(&types), length, None)
        } else {
            Type::Struct {
                members: (0..length).map(|_| random.pick(&types)).collect(),
                spacing: None,
            }
        };
        if aggregate.scalar_count() <= 20 {
            types.push(aggregate);
        }
    }
    types
}
