//! A scalar of a module, with the conditions under which it is undefined.

use super::{Sort, Symbol, Term, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub bits: Term,
    /// Whether it is `OpUndef` or uninitialized memory. Its bits then mean nothing.
    pub unset: Term,
    /// A formula: whether it was computed from such a value, or outside a function's domain. Its
    /// bits are then still compared, so that this hides no other difference.
    pub undefined: Term,
}

impl From<Term> for Value {
    fn from(bits: Term) -> Value {
        Value { bits, unset: Term::FALSE, undefined: Term::FALSE }
    }
}

impl Value {
    pub fn terms(self) -> [Term; 3] {
        [self.bits, self.unset, self.undefined]
    }

    pub fn from_terms([bits, unset, undefined]: [Term; 3]) -> Value {
        Value { bits, unset, undefined }
    }
}

impl Terms {
    pub fn unset(&mut self, sort: Sort) -> Value {
        Value { unset: Term::TRUE, ..self.symbol(Symbol::Unset, sort).into() }
    }

    /// Whether any of the values is unset or undefined, and so what is computed from them.
    pub fn any_undefined<'a>(&mut self, values: impl IntoIterator<Item = &'a Value>) -> Term {
        self.any(values.into_iter().flat_map(|value| [value.unset, value.undefined]))
    }

    pub fn undefined_if(&mut self, value: Value, formula: Term) -> Value {
        Value { undefined: self.either(value.undefined, formula), ..value }
    }

    pub fn choose_value(&mut self, condition: Term, then: Value, otherwise: Value) -> Value {
        if then == otherwise {
            return then;
        }
        Value {
            bits: self.choose_bits(condition, then.bits, otherwise.bits),
            unset: self.choose(condition, then.unset, otherwise.unset),
            undefined: self.formula(condition, then.undefined, otherwise.undefined),
        }
    }

    pub fn restrict_value(&mut self, value: Value, guard: Term) -> Value {
        let [bits, unset] = [value.bits, value.unset].map(|term| self.restrict(term, guard));
        Value { bits, unset, ..value }
    }

    pub fn pick_value(&mut self, index: Term, elements: &[Value]) -> Value {
        Value::from_terms([0, 1, 2].map(|part| {
            self.pick(index, &Vec::from_iter(elements.iter().map(|it| it.terms()[part])))
        }))
    }
}
