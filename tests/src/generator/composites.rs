//! Expressions that build composites and take them apart.

use super::Generator;
use super::declarations::{Id, spaced};
use super::types::{Basic, Type};

impl Generator {
    pub(super) fn composite_expression(&mut self, ty: &Type) -> Id {
        if ty.parts().is_empty() {
            return self.extract(ty);
        }
        match (ty, self.random.below(12)) {
            (_, 0) => self.extract(ty),
            (_, 1..4) => self.insert_chain(ty),
            (_, 4 | 5) => self.rebuild(ty),
            (Type::Basic(vector), 6..9) => self.shuffle(*vector),
            (Type::Basic(vector), 9) => {
                let (whole, lane) = (self.value(ty), self.value(vector.with_lanes(1)));
                let index = self.index_below(vector.lanes);
                self.op("OpVectorInsertDynamic", ty, format!("{whole} {lane} {index}"))
            }
            (Type::Basic(vector), 10) if vector.lanes > 2 => self.concatenate(*vector),
            (&Type::Matrix { column, columns }, 6..11) => self.transpose(column, columns),
            (_, 11) => self.fill_undefined(ty),
            _ => self.construct(ty),
        }
    }

    pub(super) fn construct(&mut self, ty: &Type) -> Id {
        let parts: Vec<Id> = ty.parts().into_iter().map(|part| self.value(part)).collect();
        self.construct_from(ty, parts)
    }

    fn construct_from(&mut self, ty: impl Into<Type>, parts: Vec<Id>) -> Id {
        self.op("OpCompositeConstruct", ty, spaced(parts).trim_start().to_owned())
    }

    fn concatenate(&mut self, ty: Basic) -> Id {
        let first = self.random.between(1, ty.lanes - 1);
        let parts = [first, ty.lanes - first].map(|lanes| self.value(ty.with_lanes(lanes)));
        self.construct_from(ty, parts.to_vec())
    }

    /// Overwrites every part of an undefined value.
    fn fill_undefined(&mut self, ty: &Type) -> Id {
        let type_id = self.module.type_id(ty);
        let mut whole = self.module.intern(format!("OpUndef {type_id}"));
        for (index, part) in ty.parts().into_iter().enumerate() {
            let part = self.value(part);
            whole = self.temporary("OpCompositeInsert", ty, format!("{part} {whole} {index}"));
        }
        self.offer(whole, ty.clone(), None)
    }

    /// A transpose: as one instruction, or spelled out and then sometimes with a stray element.
    fn transpose(&mut self, column: Basic, columns: u32) -> Id {
        let source = Type::Matrix { column: column.with_lanes(columns), columns: column.lanes };
        let (ty, source) = (Type::Matrix { column, columns }, self.value(source));
        if self.random.percent(40) {
            return self.op("OpTranspose", ty, source.to_string());
        }
        let gather = |row| {
            let element = |from| {
                let from = if self.random.percent(4) { 0 } else { from };
                self.temporary(
                    "OpCompositeExtract",
                    column.with_lanes(1),
                    format!("{source} {from} {row}"),
                )
            };
            let elements = spaced((0..column.lanes).map(element));
            self.temporary("OpCompositeConstruct", column, elements)
        };
        let parts = (0..columns).map(gather).collect();
        self.construct_from(ty, parts)
    }

    /// Puts a composite together from its own parts, or nearly so.
    fn rebuild(&mut self, ty: &Type) -> Id {
        let (source, types) = (self.value(ty), ty.parts());
        let mut parts = Vec::new();
        for (own, part) in types.iter().enumerate() {
            let other = self.random.index(types.len());
            let index = if types[other] == *part && self.random.percent(20) { other } else { own };
            let whole = if self.random.percent(10) { self.value(ty) } else { source };
            parts.push(self.op("OpCompositeExtract", part, format!("{whole} {index}")));
        }
        self.construct_from(ty, parts)
    }

    fn extract(&mut self, ty: &Type) -> Id {
        let Some(whole) = self.find(self.body.scope, |value| value.ty.contains(ty)) else {
            return self.value(ty);
        };
        if let Type::Basic(vector) = whole.ty
            && self.random.percent(20)
        {
            let index = self.index_below(vector.lanes);
            return self.binary("OpVectorExtractDynamic", ty, whole.id, index);
        }
        let path = self.path_to(&whole.ty, ty);
        self.op("OpCompositeExtract", ty, format!("{}{}", whole.id, spaced(path)))
    }

    /// Inserts at paths that may overlap, and often reads a part back.
    fn insert_chain(&mut self, ty: &Type) -> Id {
        let mut whole = self.value(ty);
        for _ in 0..self.random.between(1, 3) {
            let (path, part) = self.any_path(ty, 65);
            let part = self.value(part);
            whole = self.op("OpCompositeInsert", ty, format!("{part} {whole}{}", spaced(path)));
        }
        if self.random.percent(50) {
            let (path, part) = self.any_path(ty, 65);
            self.op("OpCompositeExtract", part, format!("{whole}{}", spaced(path)));
        }
        whole
    }

    fn shuffle(&mut self, ty: Basic) -> Id {
        let other = if self.random.percent(60) { ty.lanes } else { self.random.between(2, 4) };
        let [left, right] = self.random.pick(&[[ty.lanes, other], [other, ty.lanes]]);
        let sources = [left, right].map(|lanes| self.value(ty.with_lanes(lanes)));
        let in_place = self.random.pick(&[0, 0, 80]);
        let lane =
            |own| if self.random.percent(in_place) { own } else { self.random.below(left + right) };
        let lanes = spaced((0..ty.lanes).map(lane));
        self.op("OpVectorShuffle", ty, format!("{} {}{lanes}", sources[0], sources[1]))
    }

    /// An index as a value: a constant, or one known only at run time.
    pub(super) fn index_below(&mut self, length: u32) -> Id {
        if self.random.percent(60) {
            self.bounded(length)
        } else {
            self.module.uint(self.random.below(length))
        }
    }

    /// The indices of some part of a composite, and its type. Each further step down is taken
    /// with a chance of `descend` percent.
    pub(super) fn any_path(&mut self, whole: &Type, descend: u32) -> (Vec<u32>, Type) {
        let (mut path, mut ty) = (Vec::new(), whole.clone());
        while !ty.parts().is_empty() && (path.is_empty() || self.random.percent(descend)) {
            let mut parts = ty.parts();
            let index = self.random.index(parts.len());
            path.push(index as u32);
            ty = parts.swap_remove(index);
        }
        (path, ty)
    }

    /// The indices of a part of type `wanted`, which `whole` is or contains.
    pub(super) fn path_to(&mut self, whole: &Type, wanted: &Type) -> Vec<u32> {
        let (mut path, mut ty) = (Vec::new(), whole.clone());
        while ty != *wanted {
            let parts = (0..).zip(ty.parts());
            let leads: Vec<_> =
                parts.filter(|(_, part)| part == wanted || part.contains(wanted)).collect();
            let index;
            (index, ty) = self.random.pick(&leads);
            path.push(index);
        }
        path
    }
}
