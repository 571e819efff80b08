//! Subgroup operations.
//!
//! The workgroup is one subgroup, and maximal reconvergence says which invocations run each
//! operation together. It leaves that open in some cases of a switch, which therefore get none.

use super::Generator;
use super::declarations::Id;
use super::types::{BOOL, UINT};

const SCOPE_SUBGROUP: u32 = 3;

const ARITHMETIC: &[&str] = &[
    "OpGroupNonUniformIAdd",
    "OpGroupNonUniformUMax",
    "OpGroupNonUniformSMin",
    "OpGroupNonUniformBitwiseXor",
];

impl Generator {
    pub(super) fn subgroup_operation(&mut self) {
        self.body.demands.tangle = true;
        let scope = self.module.uint(SCOPE_SUBGROUP);
        // An operand that is the same everywhere tempts an optimizer to take the result for so.
        let word = if self.random.percent(65) { self.varying_word() } else { self.value(UINT) };
        let (opcode, ty, operands) = match self.random.below(10) {
            0..3 => {
                let operation = self.random.pick(&["Reduce", "InclusiveScan", "ExclusiveScan"]);
                (self.random.pick(ARITHMETIC), UINT, format!("{operation} {word}"))
            }
            3 => ("OpGroupNonUniformElect", BOOL, String::new()),
            4 => {
                let opcode = self.random.pick(&["OpGroupNonUniformAny", "OpGroupNonUniformAll"]);
                (opcode, BOOL, self.condition().to_string())
            }
            5 => ("OpGroupNonUniformAllEqual", BOOL, word.to_string()),
            6 => ("OpGroupNonUniformBroadcastFirst", UINT, word.to_string()),
            7 => {
                let everyone = self.module.boolean(true);
                let active = self.ballot(everyone);
                let last =
                    self.op("OpGroupNonUniformBallotFindMSB", UINT, format!("{scope} {active}"));
                ("OpGroupNonUniformShuffle", UINT, format!("{word} {last}"))
            }
            _ => {
                let condition = self.value(BOOL);
                let votes = self.ballot(condition);
                self.op("OpCompositeExtract", UINT, format!("{votes} 0"));
                return;
            }
        };
        // A shuffle's source may be absent where it would be repeated.
        if opcode == "OpGroupNonUniformShuffle" {
            self.once_only(opcode, ty, format!("{scope} {operands}"));
        } else {
            self.op(opcode, ty, format!("{scope} {operands}"));
        }
    }

    fn ballot(&mut self, condition: Id) -> Id {
        let scope = self.module.uint(SCOPE_SUBGROUP);
        self.op("OpGroupNonUniformBallot", UINT.with_lanes(4), format!("{scope} {condition}"))
    }

    pub(super) fn broadcast_first(&mut self, word: Id) -> Id {
        let scope = self.module.uint(SCOPE_SUBGROUP);
        self.temporary("OpGroupNonUniformBroadcastFirst", UINT, format!("{scope} {word}"))
    }

    /// A word that is likely to differ between invocations, even in its lowest bit.
    pub(super) fn varying_word(&mut self) -> Id {
        let (word, invocation) = (self.value(UINT), self.invocation());
        self.binary("OpIAdd", UINT, word, invocation)
    }
}
