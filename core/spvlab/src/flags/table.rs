//! The table of flags, in sections. Recipes and passes have a table of their own, in `passes`.
//!
//! A row has a flag's help, its spelling and its effect. It applies in the package and in the page
//! too, unless the row says otherwise. The command's parser, help and completions, the package's
//! flags and the page's flag line all come from here.

use spvlab_grammar::TargetEnv;
use spvlab_text::NumericIds::Preserve;
use spvlab_validate::DescriptorLayout;

use super::row::Effect::{OfCommand, Switch, Value};
use super::row::Support::{self, Implied, Refused};
use super::row::{Flag, Section, flags};

/// The sections that `spvlab opt` takes.
pub static OPT: &[&Section] = &[&OPTIMIZING, &PIPELINE, &VALIDATION];

/// The sections that a session stores. Only these are in the page's first load.
pub static STORED: &[&Section] = &[&PIPELINE, &VALIDATION];

/// What `opt` shows and checks on the way.
pub static OPTIMIZING: Section = Section {
    heading: None,
    flags: flags! {
        /// Print what each pass changed, and why
        "--diff" => Switch(|it| it.reports.diffs = true), package: NO_REPORTS, page: Implied;
        /// Print those changes as short C-like code. It implies --diff
        "--code" => Switch(|it| (it.reports.diffs, it.reports.as_code) = (true, true)), package: NO_REPORTS, page: Implied;
        /// Print the module before each pass and after the last, on standard error
        "--print-all" => Switch(|it| it.reports.modules = true), package: NO_REPORTS, page: Implied;
        /// Print each pass's time and effect, on standard error
        "--time-report" => Switch(|it| it.reports.times = true), package: NO_REPORTS, page: Implied;
        /// Stop at the first pass that makes the module invalid
        "--validate-after-all" => Switch(|it| it.validates_each_pass = true), page: Implied;
        /// Stop at the first pass that changes behaviour, and name the rewrite in it that does
        "--check-after-all" => Switch(|it| it.checks_each_pass = true), page: Implied;
        // The page marks an invalid input, and still runs the passes on it.
        /// Don't validate the input
        "--skip-validation" => Switch(|it| it.skips_validation = true), page: Implied;
        /// Show ids as numbers in a .spvasm output and under --print-all
        "--raw-id" => Switch(|it| it.listing.raw_id = true),
            package: Refused("the result is a binary, so give the flag to `disassemble`"),
            page: Refused("it always shows ids by their names");
        /// Read text as `spvlab as --preserve-numeric-ids` does. %42 is id 42 without this too
        "--preserve-numeric-ids" => Switch(|it| it.assembling.numeric_ids = Preserve),
            page: Refused("it keeps %42 as id 42 where it can, but never a header comment's bound");
    },
};

/// Whatever takes this section also takes recipes and passes.
pub static PIPELINE: Section = Section {
    heading: Some("Preservation"),
    flags: flags! {
        /// Keep unused variables that have a binding
        "--preserve-bindings" => Switch(|it| it.pipeline.options.preserve_bindings = true);
        /// Keep unused variables that an entry point lists
        "--preserve-interface" => Switch(|it| it.pipeline.options.preserve_interface = true);
        /// Keep unused specialization constants
        "--preserve-spec-constants" =>
            Switch(|it| it.pipeline.options.preserve_spec_constants = true);
    },
};

/// What to validate for. None has a say in what the passes do.
pub static VALIDATION: Section = Section {
    heading: Some("Validation"),
    flags: flags! {
        /// Where the module is to run, such as vulkan1.1 or spv1.3 [default: spv1.6]
        "--target-env" => Value("ENV", |it, name| target(name).map(|env| it.rules.target = env)),
            choices: Some(targets);
        /// Allow what legalization removes from HLSL's output
        "--before-hlsl-legalization" => Switch(|it| it.rules.before_hlsl_legalization = true);
        /// Allow logical pointers to be stored, chosen, passed and returned
        "--relax-logical-pointer" => Switch(|it| it.rules.relax_logical_pointer = true);
        /// Allow a struct to be stored as another with the same members
        "--relax-struct-store" => Switch(|it| it.rules.relax_struct_store = true);
        /// Align vectors in blocks as their components
        "--relax-block-layout" => Switch(|it| it.rules.relax_block_layout = true);
        /// Lay uniform buffers out as storage buffers
        "--uniform-buffer-standard-layout" =>
            Switch(|it| it.rules.uniform_buffer_standard_layout = true);
        /// Align everything in a buffer as its scalars
        "--scalar-block-layout" => Switch(|it| it.rules.scalar_block_layout = true);
        /// Align everything in a Workgroup block as its scalars
        "--workgroup-scalar-block-layout" =>
            Switch(|it| it.rules.workgroup_scalar_block_layout = true);
        /// Don't check offsets and strides
        "--skip-block-layout" => Switch(|it| it.rules.skip_block_layout = true);
        /// Allow a run-time texel offset outside a gather, as VK_KHR_maintenance8 does
        "--allow-offset-texture-operand" =>
            Switch(|it| it.rules.allow_offset_texture_operand = true);
        /// Allow the LocalSizeId mode before Vulkan 1.3, as VK_KHR_maintenance4 does
        "--allow-localsizeid" => Switch(|it| it.rules.allow_localsizeid = true),
            reaches_spirv_tools: false;
        /// Allow bit fields and bit counts of any width, as VK_KHR_maintenance9 does
        "--allow-vulkan-32-bit-bitwise" =>
            Switch(|it| it.rules.allow_vulkan_32_bit_bitwise = true), reaches_spirv_tools: false;
        /// The most members in a struct [default: 16383]
        "--max-struct-members" =>
            Value("LIMIT", |it, text| limit(&mut it.rules.limits.struct_members, text)),
            reaches_spirv_tools: false;
        /// The most levels of structs in a struct [default: 255]
        "--max-struct-depth" =>
            Value("LIMIT", |it, text| limit(&mut it.rules.limits.struct_depth, text)),
            reaches_spirv_tools: false;
        /// The most variables in all functions [default: 524287]
        "--max-local-variables" =>
            Value("LIMIT", |it, text| limit(&mut it.rules.limits.local_variables, text)),
            reaches_spirv_tools: false;
        /// The most global variables [default: 65535]
        "--max-global-variables" =>
            Value("LIMIT", |it, text| limit(&mut it.rules.limits.global_variables, text)),
            reaches_spirv_tools: false;
        /// The most cases in a switch [default: 16383]
        "--max-switch-branches" =>
            Value("LIMIT", |it, text| limit(&mut it.rules.limits.switch_branches, text)),
            reaches_spirv_tools: false;
        /// The most parameters of a function [default: 255]
        "--max-function-args" =>
            Value("LIMIT", |it, text| limit(&mut it.rules.limits.function_args, text)),
            reaches_spirv_tools: false;
        /// The most levels of control flow [default: 1023]
        "--max-control-flow-nesting-depth" =>
            Value("LIMIT", |it, text| limit(&mut it.rules.limits.control_flow_nesting_depth, text)),
            reaches_spirv_tools: false;
        /// The most indices in an access chain [default: 255]
        "--max-access-chain-indexes" =>
            Value("LIMIT", |it, text| limit(&mut it.rules.limits.access_chain_indexes, text)),
            reaches_spirv_tools: false;
        /// The highest id bound [default: 4194303]
        "--max-id-bound" =>
            Value("LIMIT", |it, text| limit(&mut it.rules.limits.id_bound, text)),
            reaches_spirv_tools: false;
        /// The bytes of a buffer or an acceleration structure in a descriptor heap
        "--buffer-descriptor-layout" =>
            Value("SIZE:ALIGN", |it, text| layout(&mut it.rules.buffer_descriptor_layout, text)),
            reaches_spirv_tools: false;
        /// The bytes of an image in a descriptor heap
        "--image-descriptor-layout" =>
            Value("SIZE:ALIGN", |it, text| layout(&mut it.rules.image_descriptor_layout, text)),
            reaches_spirv_tools: false;
        /// The bytes of a sampler in a descriptor heap
        "--sampler-descriptor-layout" =>
            Value("SIZE:ALIGN", |it, text| layout(&mut it.rules.sampler_descriptor_layout, text)),
            reaches_spirv_tools: false;
        /// The bytes of a tensor in a descriptor heap
        "--tensor-descriptor-layout" =>
            Value("SIZE:ALIGN", |it, text| layout(&mut it.rules.tensor_descriptor_layout, text)),
            reaches_spirv_tools: false;
    },
};

pub static ASSEMBLING: Section = Section {
    heading: None,
    flags: flags! {
        /// Write this environment's SPIR-V version [default: the text's `; Version:`, or else the
        /// lowest that its contents need]
        "--target-env" =>
            Value("ENV", |it, name| target(name).map(|env| it.assembling.version = Some(env.version))),
            choices: Some(targets);
        /// Give %42 the id 42, and keep the header comments' generator and bound
        "--preserve-numeric-ids" => Switch(|it| it.assembling.numeric_ids = Preserve);
    },
};

pub static LISTING: Section = Section {
    heading: None,
    flags: flags! {
        /// Show ids as numbers, not as friendly names
        "--raw-id" => Switch(|it| it.listing.raw_id = true);
        /// Leave out the header comments
        "--no-header" => Switch(|it| it.listing.no_header = true);
        /// Don't line the opcodes up
        "--no-indent" => Switch(|it| it.listing.no_indent = true);
        /// Indent blocks by their depth in structured control flow
        "--nested-indent" => Switch(|it| it.listing.nested_indent = true);
        /// List blocks in the order of structured control flow
        "--reorder-blocks" => Switch(|it| it.listing.reorder_blocks = true);
        /// Show each instruction's offset in bytes
        "--offsets" => Switch(|it| it.listing.offsets = true);
        /// Give sections a title, and show decorations beside what they decorate
        "--comment" => Switch(|it| it.listing.comment = true);
        /// Colour the text, which is the default on a terminal
        "--color" => Switch(|it| it.listing.color = true);
        /// Don't colour the text
        "--no-color" => Switch(|it| (it.listing.color, it.forbids_color) = (false, true));
        /// Accepted as by the other subcommands. The text is the same for every environment
        "--target-env" => Value("ENV", |_, name| target(name).map(drop)), choices: Some(targets);
        /// Always on: an unknown opcode is shown as OpUnknown
        "--handle-unknown-opcodes" => Switch(|_| {});
    },
};

/// The command has these of its own. They are here for what the other fronts make of them.
pub(super) static COMMAND_ONLY: &[Flag] = flags! {
    // The page offers the result as a download.
    "-o" => OfCommand(Some("OUT")), package: Refused("it returns the result"), page: Implied;
    "-Oconfig" => OfCommand(Some("FILE")), package: NO_FILES, page: NO_FILES;
    "--rules" => OfCommand(Some("FILE")), package: NO_RULE_FILES, page: NO_RULE_FILES;
    "--jobs" => OfCommand(Some("N")), package: ONE_MODULE, page: ONE_MODULE;
    "-j" => OfCommand(Some("N")), package: ONE_MODULE, page: ONE_MODULE;
    "--help" => OfCommand(None), package: NO_HELP, page: NO_HELP;
    "-h" => OfCommand(None), package: NO_HELP, page: NO_HELP;
    "--version" => OfCommand(None), package: NO_HELP, page: NO_HELP;
    "-V" => OfCommand(None), package: NO_HELP, page: NO_HELP;
};

const NO_REPORTS: Support =
    Refused("it prints no reports, but `trace` gives each pass's diff, size and time");
const NO_FILES: Support = Refused("it can't open a file by its name, so give the flags themselves");
const NO_RULE_FILES: Support =
    Refused("it can't open a file by its name, so give the text in `--apply-rules=RULES`");
const ONE_MODULE: Support = Refused("it works on one module at a time");
const NO_HELP: Support = Refused("only the command prints its help and its version");

fn targets() -> Vec<&'static str> {
    TargetEnv::ALL.iter().map(|target| target.name).collect()
}

fn target(name: &str) -> Result<TargetEnv, &'static str> {
    TargetEnv::named(name).ok_or("is no target environment, such as `vulkan1.1` or `spv1.6`")
}

fn limit(most: &mut u32, text: &str) -> Result<(), &'static str> {
    *most = text.parse().map_err(|_| "is no whole number from 0 to 4294967295")?;
    Ok(())
}

fn layout(layout: &mut Option<DescriptorLayout>, text: &str) -> Result<(), &'static str> {
    let bytes = |text: &str| text.parse().ok().filter(|&count: &u32| count != 0);
    let numbers = text.split_once(':').and_then(|(size, align)| bytes(size).zip(bytes(align)));
    let (size, alignment) = numbers.ok_or("is no size and alignment in bytes, such as `32:16`")?;
    *layout = Some(DescriptorLayout { size, alignment });
    Ok(())
}
