//! Puts one instruction in small modules, and sees what the passes dare to do with it.
//!
//! The modules are not validated, so the operands need not make sense.

use spvlab::Input;
use spvlab::grammar::{Enumerant, Kind, OperandSpec, Quantifier};
use spvlab::ir::{Editor, Inst, Module, Op};
use spvlab::passes::{Manager, Pipeline};

/// What passes may do with an instruction. Its `Debug` form is for a failure's message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Liberty {
    /// It goes when its result is unused.
    Removed,
    /// A repeat in the same block goes.
    MergedInBlock,
    /// So does one in a later block.
    Merged,
    /// A buffer's value is forwarded across it.
    Crossed,
    /// It is run on a path that did not run it.
    Speculated,
    /// It leaves a divergent loop, or is cloned under a divergent branch.
    Regrouped,
    Split,
}

/// `%x` differs between invocations, `%cell` is a local, and `%word` is in a buffer.
const PRELUDE: &str = r#"OpCapability Shader
IMPORTS
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpDecorate %index BuiltIn LocalInvocationIndex
DECORATIONS
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%Image = OpTypeImage %uint 2D 0 0 0 1 Unknown
%Buffer = OpTypeStruct %uint
%input = OpTypePointer Input %uint
%local = OpTypePointer Function %uint
%bound = OpTypePointer UniformConstant %Image
%in_buffer = OpTypePointer StorageBuffer %uint
%to_buffer = OpTypePointer StorageBuffer %Buffer
%index = OpVariable %input Input
%texture = OpVariable %bound UniformConstant
%buffer = OpVariable %to_buffer StorageBuffer
GLOBALS
%main = OpFunction %void None %signature
%entry = OpLabel
%cell = OpVariable %local Function
%x = OpLoad %uint %index
%image = OpLoad %Image %texture
%word = OpAccessChain %in_buffer %buffer %zero
%odd = OpINotEqual %bool %x %zero
CODE
OpFunctionEnd
FUNCTIONS"#;

#[derive(Clone, Default)]
pub struct Probe {
    /// Without its result id.
    pub instruction: String,
    pub has_result: bool,
    /// Of each copy of the instruction.
    pub decoration: Option<String>,
    pub imports: String,
    pub decorations: String,
    pub globals: String,
    pub functions: String,
}

/// A module after a pass. Passes that leave it alone leave an editor all the same.
pub struct Outcome {
    pub editor: Editor,
    lines: Vec<String>,
}

impl Probe {
    pub fn liberties(&self) -> Vec<Liberty> {
        let all = [
            (Liberty::Removed, self.is_removed()),
            (Liberty::MergedInBlock, self.is_merged("")),
            (Liberty::Merged, self.is_merged("OpBranch %next\n%next = OpLabel")),
            (Liberty::Crossed, self.is_crossed("%word")),
            (Liberty::Speculated, self.is_speculated()),
            (Liberty::Regrouped, self.is_regrouped()),
            (Liberty::Split, self.is_split("OpBranch %latch")),
        ];
        all.into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }

    fn is_removed(&self) -> bool {
        !self.after("eliminate-dead-code-aggressive", "FIRST\nOpReturn").keeps("FIRST")
    }

    fn is_merged(&self, between: &str) -> bool {
        let code = format!("FIRST\n{between}\nSECOND\nOpReturn");
        !self.after("redundancy-elimination", &code).keeps("SECOND")
    }

    pub fn is_crossed(&self, pointer: &str) -> bool {
        let code =
            format!("OpStore {pointer} %one\nFIRST\n%again = OpLoad %uint {pointer}\nOpReturn");
        !self.after("store-cache", &code).keeps("%again")
    }

    fn is_speculated(&self) -> bool {
        let code = "OpSelectionMerge %end None\nOpBranchConditional %odd %then %end
            %then = OpLabel\nFIRST\nOpBranch %end
            %end = OpLabel\nOpReturn";
        !self.after("if-conversion", code).keeps("OpSelectionMerge")
    }

    fn is_regrouped(&self) -> bool {
        let code = "OpBranch %loop
            %loop = OpLabel\nOpLoopMerge %end %latch None\nOpBranchConditional %odd %leave %latch
            %leave = OpLabel\nFIRST\nOpBranch %end
            %latch = OpLabel\nOpBranch %loop
            %end = OpLabel\nOpReturn";
        !self.after("merge-blocks", code).keeps("%end")
    }

    /// `end` follows the instruction in its block, unless that is a terminator.
    pub fn is_split(&self, end: &str) -> bool {
        let code = format!(
            "OpBranch %loop
            %loop = OpLabel\nOpLoopMerge %end %latch None\nOpBranchConditional %odd %body %end
            %body = OpLabel\n%y = OpLoad %uint %word\n%more = OpINotEqual %bool %y %zero
            OpSelectionMerge %on None\nOpBranchConditional %more %then %on
            %then = OpLabel\nFIRST\n{end}
            %on = OpLabel\nOpBranch %latch
            %latch = OpLabel\nOpBranch %loop
            %end = OpLabel\nOpReturn"
        );
        let outcome = self.after("loop-unswitch", &code);
        let branch = outcome.inst("OpBranchConditional %odd");
        !outcome.editor.is_live(branch) || outcome.editor.op(branch) != Op::BranchConditional
    }

    /// Runs passes on `%main` with this code, where `FIRST` and `SECOND` stand for the instruction.
    pub fn after(&self, passes: &str, code: &str) -> Outcome {
        let copies = ["FIRST", "SECOND"].into_iter().filter(|name| code.contains(name));
        let decorated = copies
            .filter_map(|name| Some(format!("OpDecorate %{name} {}\n", self.decoration.as_ref()?)));
        let decorations = decorated.collect::<String>() + &self.decorations;
        let text = PRELUDE
            .replace("IMPORTS", &self.imports)
            .replace("DECORATIONS", &decorations)
            .replace("GLOBALS", &self.globals)
            .replace("FUNCTIONS", &self.functions)
            .replace("CODE", code);
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let lines = Vec::from_iter(lines.map(str::to_owned));
        let spelled = lines.iter().map(|line| match line.as_str() {
            "FIRST" | "SECOND" if self.has_result => format!("%{line} = {}\n", self.instruction),
            "FIRST" | "SECOND" => format!("{}\n", self.instruction),
            _ => format!("{line}\n"),
        });
        let input = Input::from_text(spelled.collect(), &Input::KEEP_IDS)
            .unwrap_or_else(|error| panic!("{}: {error}", self.instruction));
        let editor = match Editor::new(Module::from_words(&input.words).unwrap()) {
            Ok(mut editor) => {
                let flags = passes.split(' ').map(|pass| format!("--{pass}"));
                Manager::run_all(&mut editor, &Pipeline::from_flags(flags).unwrap()).unwrap();
                editor
            }
            Err(refused) => Editor::unchecked(refused.0),
        };
        Outcome { editor, lines }
    }
}

impl Outcome {
    /// The instruction whose line starts so.
    pub fn inst(&self, start: &str) -> Inst {
        Inst::from_ordinal(self.lines.iter().position(|line| line.starts_with(start)).unwrap())
    }

    pub fn keeps(&self, start: &str) -> bool {
        self.editor.is_live(self.inst(start))
    }
}

/// Text for the operands that are required, with `id` for each id. An operand of the kind of
/// `choice` is given that enumerant, even if it is optional.
pub fn operands(specs: &[OperandSpec], id: &str, choice: Option<(Kind, &Enumerant)>) -> String {
    let spell = |enumerant: &Enumerant| {
        format!("{} {}", enumerant.name, operands(enumerant.parameters, id, None))
    };
    let chosen = specs.iter().position(|spec| choice.is_some_and(|it| it.0 == spec.kind));
    let words = specs.iter().enumerate().map(|(position, spec)| match (spec.kind, choice) {
        (_, Some((_, enumerant))) if chosen == Some(position) => spell(enumerant),
        (Kind::IdRef, _) if spec.quantifier == Quantifier::ZeroOrMore => id.into(),
        _ if spec.quantifier != Quantifier::One && chosen.is_none_or(|it| it < position) => {
            String::new()
        }
        (kind, _) if kind.is_id() => id.into(),
        (kind, _) if kind.is_enumerated() => spell(&kind.enumerants()[0]),
        (Kind::LiteralString, _) => "\"text\"".into(),
        _ => "1".into(),
    });
    Vec::from_iter(words).join(" ")
}
