//! Entry points: how many invocations each has, and which cells are its inputs and outputs.

use std::fmt;

use rustc_hash::FxHashMap;
use spvlab_grammar::{Kind, Version};
use spvlab_ir::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass};
use spvlab_ir::{Inst, Op, Section};

use super::layout::Form;
use super::{Element, Lowering, Source};
use crate::Error;
use crate::compute::{Register, Slot};
use crate::world::PortName;

pub struct Entry {
    pub name: String,
    pub stage: ExecutionModel,
    pub function: usize,
    /// The invocations that run together, along each axis.
    pub size: [u32; 3],
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

/// Cells that are filled before an invocation starts, or handed over when it ends.
#[derive(Clone)]
pub struct Port {
    pub name: PortName,
    /// Each cell with its offset in bytes. A narrow scalar takes a whole word.
    pub cells: Vec<(Slot, u32, Element)>,
    pub is_flat: bool,
}

impl Entry {
    pub fn stage_name(&self) -> &'static str {
        Kind::ExecutionModel.enumerant(self.stage as u32).map_or("", |stage| stage.name)
    }

    pub fn has_workgroups(&self) -> bool {
        use ExecutionModel::*;
        matches!(self.stage, GLCompute | Kernel | TaskNV | MeshNV | TaskEXT | MeshEXT)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} \"{}\"", self.stage_name(), self.name)
    }
}

impl Lowering<'_> {
    pub(super) fn lower_entries(&mut self) -> Result<(), Error> {
        let module = self.module;
        for inst in module.section(Section::EntryPoints) {
            self.current = inst;
            let stage = module.words(inst).first().and_then(|&word| ExecutionModel::from_u32(word));
            let func =
                module.as_func(module.operand(inst, 1)).filter(|&it| module.entry(it).is_some());
            let (stage, func) = stage.zip(func).ok_or_else(|| self.mismatch())?;
            self.pending.push(func);
            let (name, function) = (module.string(inst, 2), func.index());
            let (inputs, outputs) = (Vec::new(), Vec::new());
            let mut entry = Entry { name, stage, function, size: [1; 3], inputs, outputs };
            entry.size = self.size(&entry, module.def(func));
            for variable in self.interface(inst) {
                self.add_ports(&mut entry, variable)?;
            }
            // A kernel's arguments take the locations from 0 on.
            for (location, parameter) in (0..).zip(module.params(func)) {
                let (name, register) = (PortName::location(location), self.register(parameter)?);
                let mut port = Port { name, cells: Vec::new(), is_flat: true };
                self.extend(&mut port, register, module.ty(parameter), 0)?;
                entry.inputs.push(port);
            }
            self.program.entries.push(entry);
        }
        if self.program.entries.is_empty() { Err(Error::NoEntryPoint) } else { Ok(()) }
    }

    fn size(&self, entry: &Entry, function: Inst) -> [u32; 3] {
        let module = self.module;
        let mode = |mode: ExecutionMode| {
            let mut modes =
                module.mentions(function).map(|mention| Source::of(module, mention.user));
            let is_mode = |it: &Source| matches!(it.op, Op::ExecutionMode | Op::ExecutionModeId);
            modes.find(|it| is_mode(it) && it.words[1] == mode as u32).map(|it| it.skip(2))
        };
        match entry.stage {
            ExecutionModel::Fragment => [2, 2, 1],
            ExecutionModel::TessellationControl => {
                [mode(ExecutionMode::OutputVertices).map_or(1, |it| it.words[0]), 1, 1]
            }
            _ if entry.has_workgroups() => {
                let built_in = module.section(Section::Globals).find_map(|inst| {
                    let is_size = module.built_in(inst) == Some(BuiltIn::WorkgroupSize);
                    self.registers[inst].filter(|register| is_size && register.len == 3)
                });
                let (by_id, literal) =
                    (mode(ExecutionMode::LocalSizeId), mode(ExecutionMode::LocalSize));
                [0, 1, 2].map(|axis| match (built_in, by_id, literal) {
                    (Some(size), ..) => {
                        self.program.constants[size.start + axis as u32].bits as u32
                    }
                    (_, Some(mode), _) => self.constant(mode.id(axis)).unwrap_or(1) as u32,
                    (_, _, Some(mode)) => mode.words[axis],
                    _ => 1,
                })
            }
            _ => [1; 3],
        }
    }

    /// In the order of their declarations.
    fn interface(&self, entry: Inst) -> Vec<Inst> {
        let module = self.module;
        let mut variables: Vec<Inst> = Source::of(module, entry).skip(2).all_ids().collect();
        if module.version() < Version::new(1, 4) {
            let is_payload = |&inst: &Inst| module.storage_class(inst).is_some_and(is_payload);
            variables.extend(module.section(Section::Globals).filter(is_payload));
        }
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    fn add_ports(&mut self, entry: &mut Entry, variable: Inst) -> Result<(), Error> {
        let (Some(class), Some(storage)) =
            (self.module.storage_class(variable), self.storage[variable])
        else {
            return Ok(());
        };
        let name = match (class, self.port_names(variable).remove(&None)) {
            _ if is_payload(class) => Some((PortName::Payload(class as u32), 0)),
            (StorageClass::Input | StorageClass::Output, name) => name,
            _ => return Ok(()),
        };
        let is_flat = self.module.decoration(variable, Decoration::Flat).is_some();
        let contents = self.contents(variable);
        let mut ports = self.member_ports(storage, contents)?;
        if ports.is_empty() {
            // Outputs can't share a name, so those that have none are counted.
            let count = if class == StorageClass::Output { entry.outputs.len() as u32 } else { 0 };
            let (name, offset) = name.unwrap_or_else(|| {
                (PortName::location(self.name_key(variable).unwrap_or(u32::MAX - count)), 0)
            });
            let mut port = Port { name, cells: Vec::new(), is_flat };
            self.extend(&mut port, storage, contents, offset)?;
            ports.push(port);
        }
        if class != StorageClass::Output {
            entry.inputs.extend(ports.iter().cloned());
        }
        if class != StorageClass::Input {
            entry.outputs.extend(ports);
        }
        Ok(())
    }

    /// The name and first offset that decorations give a target (`None`) and its members.
    fn port_names(&self, target: Inst) -> FxHashMap<Option<u32>, (PortName, u32)> {
        let (mut names, decorations) = (FxHashMap::default(), self.module.decorations(target));
        let of = |decoration: Decoration| {
            let all = decorations.iter().filter(move |it| it.decoration == decoration as u32);
            all.filter_map(|it| Some((it.member, *it.parameters.first()?)))
        };
        let index = self.literal(target, Decoration::Index).unwrap_or(0);
        names.extend(
            of(Decoration::Location)
                .map(|(key, location)| (key, (PortName::Location { location, index }, 0))),
        );
        names.extend(
            of(Decoration::BuiltIn).map(|(key, value)| (key, (PortName::BuiltIn(value), 0))),
        );
        for (key, component) in of(Decoration::Component) {
            names.entry(key).and_modify(|(_, offset)| *offset = component % 4 * 4);
        }
        names
    }

    /// A port for each member of a block, or of an array of blocks, if every member has a name.
    fn member_ports(&mut self, storage: Register, contents: Inst) -> Result<Vec<Port>, Error> {
        let block = self.layouts.without_arrays(contents);
        let (names, layout) = (self.port_names(block), self.layouts.get(block).clone());
        let Form::Struct(members) = layout.form else { return Ok(Vec::new()) };
        let mut ports = Vec::new();
        for (index, member) in (0..).zip(members.iter()) {
            let Some(&(name, offset)) = names.get(&Some(index)) else { return Ok(Vec::new()) };
            let mut port = Port { name, cells: Vec::new(), is_flat: false };
            for first in (0..storage.len).step_by(layout.cells.max(1) as usize) {
                let cells = storage.part(first + member.cell, self.layouts.cells(member.ty));
                self.extend(&mut port, cells, member.ty, offset)?;
            }
            ports.push(port);
        }
        Ok(ports)
    }

    fn extend(
        &mut self,
        port: &mut Port,
        cells: Register,
        ty: Inst,
        first: u32,
    ) -> Result<(), Error> {
        for (slot, leaf) in cells.slots().zip(self.layouts.leaves(ty)?.iter()) {
            let next = port.cells.last().map(|&(_, offset, last)| offset + last.bytes().max(4));
            port.cells.push((slot, next.unwrap_or(first), leaf.element));
        }
        Ok(())
    }
}

/// Whether a variable both comes from another shader and goes back to it.
fn is_payload(class: StorageClass) -> bool {
    use StorageClass::*;
    matches!(
        class,
        IncomingRayPayloadKHR | IncomingCallableDataKHR | HitAttributeKHR | TaskPayloadWorkgroupEXT
    )
}
