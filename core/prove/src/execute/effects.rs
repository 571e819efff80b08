//! Instructions whose work is not modelled: textures, subgroup operations, barriers, rays, and
//! whatever comes next.
//!
//! One without a side effect is an unknown function of its operands. If it depends on who runs it,
//! its guard and its loop are operands too, so that moving it is a difference. Any other is an
//! [`Event`]: both modules must have the same ones in the same order, with the same operands.

use std::rc::Rc;

use spvlab_ir::spirv::{ImageOperands, StorageClass};
use spvlab_ir::{Effect, ImageType, Inst, InstWords, Kind, Op, op_name, takes_image_operands};

use super::{Event, Executor, LAST_EVENT, Result, Scalars, Space, Stop};
use crate::terms::{Extent, Function, Operator, Root, RootKey, Sharing, Sort, Symbol, Term, Value};

const TEXELS: Root = Root { key: RootKey::Texels, sharing: Sharing::Overlapping };

/// How much of shared memory an event has to do with.
#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Nothing,
    /// Stores to buffers must not move across it, as for a discard.
    SeesBuffers,
    /// That too, and it writes a storage image.
    WritesImage,
    /// It may read and write all of it.
    Everything,
}

/// What an instruction's operands come to.
#[derive(Default)]
struct Operands {
    /// The opcode, the literals and the types.
    words: Vec<u32>,
    values: Vec<Value>,
    /// The operands that point to the invocation's own variables.
    variables: Vec<Inst>,
}

impl Executor<'_> {
    pub(super) fn unmodelled(&mut self, source: InstWords) -> Result<Scalars> {
        let (module, name) = (self.module, op_name(source.op));
        let is_in_function = module.func_of(source.inst).is_some();
        let effect = if is_in_function { module.effect(source.inst) } else { Effect::Pure };
        if source.op == Op::AssumeTrueKHR {
            let condition = self.scalar(source.id(0))?.bits;
            if self.terms.sort(condition) != Sort::Bool {
                return Err(self.ill_typed());
            }
            let is_false = self.terms.not(condition);
            self.hazard(is_false);
            return Ok(Scalars::new());
        }
        let mut operands = self.operands(source)?;
        let is_query = name.starts_with("OpRayQueryGet")
            && source.ty != Inst::NONE
            && module.op(source.ty) != Op::TypeVoid;
        let is_on_texel = module.storage_class(source.id(0)) == Some(StorageClass::Image);
        let visibility = match (source.op, effect) {
            (
                Op::ImageRead | Op::ImageSparseRead | Op::ImageFetch | Op::ImageSparseFetch,
                Effect::Observes,
            ) => {
                return self.read_texel(source, operands);
            }
            (_, Effect::Pure) => return self.function(source, operands),
            _ if is_query => return self.function(source, operands),
            // Each freeze picks bits of its own, so it is no function.
            (Op::FreezeKHR, _) => Visibility::Nothing,
            (_, Effect::Derivative) => return self.collective(source, operands),
            (_, Effect::Observes) => {
                operands.values.extend(self.last_event());
                return self.collective(source, operands);
            }
            (Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation, _) => {
                Visibility::SeesBuffers
            }
            (_, Effect::Output) => Visibility::Nothing,
            (Op::ImageWrite, _) => Visibility::WritesImage,
            _ if is_on_texel && self.is_relaxed(source)? => Visibility::WritesImage,
            _ => Visibility::Everything,
        };
        self.event(source, operands, visibility)
    }

    /// Whether an atomic orders no other access. People build locks from relaxed atomics and coherent
    /// memory, so none counts as relaxed in a module that has such memory.
    pub(super) fn is_relaxed(&mut self, source: InstWords) -> Result<bool> {
        let mut is_relaxed =
            source.find(Kind::IdMemorySemantics).is_some() && !self.module.has_coherent_memory();
        for position in
            (0..source.words.len()).filter(|&at| source.kinds[at] == Kind::IdMemorySemantics)
        {
            let semantics = self.scalar(source.id(position))?.bits;
            is_relaxed &= self.terms.as_constant(semantics) == Some(0);
        }
        Ok(is_relaxed)
    }

    fn operands(&mut self, source: InstWords) -> Result<Operands> {
        let module = self.module;
        let mut operands = Operands { words: self.opcode_words(source)?, ..Operands::default() };
        for position in 0..source.words.len() {
            match (source.id(position), module.op(source.id(position))) {
                // An empty list of image operands is the same as none.
                (Inst::NONE, _)
                    if source.kinds[position] == Kind::ImageOperands
                        && source.word(position) == 0 => {}
                (Inst::NONE, _) => operands.words.push(literal(source, position)),
                (id, Op::String | Op::ExtInstImport) => operands.words.extend(module.words(id)),
                (_, Op::Function) => return Err(Stop::unsupported("pointers to functions")),
                (ty, _) if module.ty(ty) == Inst::NONE => {
                    operands.words.push(self.layouts.get(ty)?.signature)
                }
                (pointer, _) if module.is_pointer(pointer) => {
                    self.add_pointer(&mut operands, source, pointer)?
                }
                (id, _) => {
                    let mut scalars = self.value(id)?;
                    if position == 1
                        && (takes_image_operands(source.op) || source.op == Op::ImageQueryLod)
                    {
                        scalars.truncate(self.coordinates_used(source));
                    }
                    // Signedness plays no part in a number, but the type of a resource does.
                    let layout = self.layouts.get(module.ty(id))?;
                    operands.words.push(if layout.shape.is_some() {
                        scalars.len() as u32
                    } else {
                        layout.signature
                    });
                    if !matches!(source.op, Op::SampledImage | Op::Image) {
                        self.note_shared_resources(id, &scalars);
                    }
                    operands.values.extend(scalars);
                }
            }
        }
        self.terms.spend(operands.values.len() as u64 + operands.words.len() as u64 / 4);
        Ok(operands)
    }

    /// The opcode, the type of the result, and the decorations that change what it does.
    fn opcode_words(&mut self, source: InstWords) -> Result<Vec<u32>> {
        let op = match source.op {
            Op::ConstantComposite | Op::SpecConstantComposite => Op::CompositeConstruct,
            op => op,
        };
        let ty =
            source.ty.some().map_or(Ok(0), |ty| self.layouts.get(ty).map(|it| it.signature))?;
        Ok([op as u32, ty].into_iter().chain(self.other_decorations(source.inst)).collect())
    }

    /// Shared memory goes by its address, and a variable by what it holds.
    fn add_pointer(&mut self, operands: &mut Operands, source: InstWords, id: Inst) -> Result<()> {
        let (pointer, ty) = (self.scalar(id)?, self.module.pointee(id));
        match self.module.storage_class(id) {
            Some(StorageClass::Image) => operands.values.push(pointer),
            // A texel pointer is made from the image.
            _ if source.op == Op::ImageTexelPointer => {
                let image = self.load_operand(source, id, ty)?;
                operands.words.push(self.layouts.get(ty)?.signature);
                operands.values.extend(image);
            }
            _ => match self.place_of(id)? {
                Some(address) => {
                    operands.words.extend(
                        ty.some()
                            .map(|ty| self.layouts.get(ty).map(|it| it.signature))
                            .transpose()?,
                    );
                    operands.values.push(address);
                }
                None if matches!(
                    source.op,
                    Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff | Op::Bitcast | Op::ConvertPtrToU
                ) =>
                {
                    return Err(Stop::unsupported("the address of a local variable"));
                }
                None => {
                    operands.values.extend(self.load_operand(source, id, ty)?);
                    operands.variables.push(id);
                }
            },
        }
        if self.module.storage_class(id) == Some(StorageClass::Image) {
            self.note_shared_resources(id, &[pointer]);
        }
        Ok(())
    }

    /// The address that a pointer holds, unless it leads into the invocation's own variables.
    fn place_of(&mut self, id: Inst) -> Result<Option<Value>> {
        let (value, mut place) = (self.scalar(id)?, None);
        for (condition, pointer) in self.decode(value.bits)? {
            let Some((root, _)) = pointer.memory() else { return Ok(None) };
            self.summary.roots_read.insert(root.key);
            self.note_shared_indices(id, &pointer);
            let address = self.address(&pointer, (Sort::Bool, 0));
            place = Some(place.map_or(address, |rest| self.terms.choose(condition, address, rest)));
        }
        Ok(place.map(|bits| Value { bits, ..value }))
    }

    /// The lanes of a coordinate that the image has a use for.
    fn coordinates_used(&self, source: InstWords) -> usize {
        let image = ImageType::of(self.module, self.module.ty(source.id(0)));
        let has_layer = image.is_arrayed && source.op != Op::ImageQueryLod;
        let is_projective = op_name(source.op).contains("Proj");
        (image.axes() + u8::from(has_layer) + u8::from(is_projective)).into()
    }

    fn function(&mut self, source: InstWords, operands: Operands) -> Result<Scalars> {
        // The image of a sampled image that was just put together.
        if let (Op::Image, &[whole]) = (source.op, &operands.values[..])
            && let Some(Function::Instruction { words, .. }) = self.terms.function_of(whole.bits)
            && let ([op, ..], &[image, _sampler]) = (&words[..], self.terms.operands(whole.bits))
            && *op == Op::SampledImage as u32
        {
            return Ok([Value { bits: image, ..whole }][..].into());
        }
        let mut scalars = self.results(source, operands, Operator::Function)?;
        if source.op == Op::PoisonKHR {
            scalars.iter_mut().for_each(|scalar| scalar.undefined = Term::TRUE);
        }
        Ok(scalars)
    }

    fn read_texel(&mut self, source: InstWords, mut operands: Operands) -> Result<Scalars> {
        let memory = self.path.memory[Space::Device as usize];
        operands.values.push(self.terms.restrict(memory, self.path.guard).into());
        if self.module.is_poll(source.inst) {
            self.touched.push((Space::Device, Some(Extent::whole(TEXELS))));
        }
        self.function(source, operands)
    }

    fn collective(&mut self, source: InstWords, mut operands: Operands) -> Result<Scalars> {
        // Others may use the result where this invocation does not.
        let is_undefined = self.terms.any_undefined(&operands.values);
        self.hazard(is_undefined);
        let trip = self.terms.symbol(self.within.map_or(Symbol::Start, Symbol::Trip), Sort::Opaque);
        operands.values.extend([self.path.guard, trip].map(Value::from));
        self.results(source, operands, Operator::Collective)
    }

    fn results(
        &mut self,
        source: InstWords,
        operands: Operands,
        operator: fn(crate::terms::FunctionId) -> Operator,
    ) -> Result<Scalars> {
        let undefined = self.terms.any_undefined(&operands.values);
        let (words, lanes) =
            (Rc::from(operands.words), Vec::from_iter(operands.values.iter().map(|it| it.bits)));
        self.fill(source.ty, |it, index, sort| {
            let function =
                it.terms.declare(Function::Instruction { words: Rc::clone(&words), index });
            Value { undefined, ..it.terms.apply(operator(function), sort, &lanes).into() }
        })
    }

    fn last_event(&mut self) -> Option<Value> {
        let last = *self.path.slots[LAST_EVENT].as_ref()?.first()?;
        Some(self.terms.restrict_value(last, self.path.guard))
    }

    /// The event of an access through a pointer, whose other operands the caller has gathered.
    pub(super) fn event_at(
        &mut self,
        source: InstWords,
        pointer: Inst,
        mut values: Vec<Value>,
        visibility: Visibility,
    ) -> Result<Scalars> {
        let mut words = self.opcode_words(source)?;
        let options = source.find(Kind::MemoryAccess).unwrap_or(source.words.len());
        for position in options..source.words.len() {
            match source.id(position) {
                Inst::NONE => words.push(source.word(position)),
                scope => values.push(self.scalar(scope)?),
            }
        }
        values.extend(self.place_of(pointer)?);
        self.event(source, Operands { words, values, variables: Vec::new() }, visibility)
    }

    fn event(
        &mut self,
        source: InstWords,
        operands: Operands,
        visibility: Visibility,
    ) -> Result<Scalars> {
        let (event, guard) = (self.summary.events.len() as u32, self.path.guard);
        let emits = matches!(source.op, Op::EmitVertex | Op::EmitStreamVertex);
        let outputs = if emits { self.output_values()? } else { Vec::new() };
        let memory = Space::ALL.map(|space| {
            let is_seen = visibility == Visibility::Everything
                || visibility != Visibility::Nothing && space == Space::Device;
            is_seen.then(|| self.terms.restrict(self.path.memory[space as usize], guard))
        });
        let function =
            self.terms.declare(Function::Instruction { words: operands.words.into(), index: 0 });
        let site = self.site();
        self.summary.events.push(Event {
            site,
            guard,
            function,
            operands: operands.values,
            outputs,
            memory,
        });

        let unknown = self.terms.symbol(Symbol::Event(event), Sort::Opaque);
        self.path.slots[LAST_EVENT] = Some([unknown.into()].into());
        match (visibility, memory[Space::Device as usize]) {
            (Visibility::Everything, _) => {
                self.path.memory = [unknown; 2];
                self.touched.extend(Space::ALL.map(|space| (space, None)));
            }
            (Visibility::WritesImage, Some(memory)) => {
                self.path.memory[Space::Device as usize] =
                    self.terms.clobber(memory, Extent::whole(TEXELS), unknown);
                self.touched.push((Space::Device, Some(Extent::whole(TEXELS))));
            }
            _ => {}
        }

        let mut count = 0;
        let mut unknown_value = |it: &mut Self, ty: Inst| {
            it.fill(ty, |it, _, sort| {
                count += 1;
                it.terms.symbol(Symbol::Result { event, index: count }, sort).into()
            })
        };
        for variable in operands.variables {
            let (pointer, ty) = (self.scalar(variable)?, self.module.pointee(variable));
            let scalars = unknown_value(self, ty)?;
            self.store(pointer, ty, &scalars)?;
        }
        // The specification leaves all outputs undefined after a vertex.
        for (slot, variable) in if emits { self.outputs.clone() } else { Vec::new() } {
            let ty = super::roots::contents(self.module, variable);
            self.path.slots[slot] =
                Some(self.fill(ty, |it, _, sort| it.terms.unset(sort))?[..].into());
        }
        source.ty.some().map_or(Ok(Scalars::new()), |ty| unknown_value(self, ty))
    }
}

/// A constant offset does what any other does.
fn literal(source: InstWords, position: usize) -> u32 {
    let (word, constant) = (source.word(position), ImageOperands::CONST_OFFSET.bits());
    let has_constant_offset = source.kinds[position] == Kind::ImageOperands && word & constant != 0;
    if has_constant_offset { word & !constant | ImageOperands::OFFSET.bits() } else { word }
}
