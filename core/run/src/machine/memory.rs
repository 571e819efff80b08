//! Loads, stores and pointer arithmetic.

use std::collections::hash_map::Entry;

use spvlab_eval::{Scalar, float_from_bits, float_to_bits, sign_extend};

use super::{Machine, Mode};
use crate::compute::{Cell, Register, Slot};
use crate::program::{Access, Element, Leaf, Step, Stride};
use crate::world::{Place, Region, Word, Writer, hash};
use crate::{Error, MAX_SCALARS};

/// A byte of the world.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub region: u32,
    pub offset: u32,
    /// That of the pointer.
    pub alias: u8,
    pub is_atomic: bool,
}

impl Location {
    pub fn new(region: u32, offset: u32) -> Location {
        Location { region, offset, alias: 0, is_atomic: false }
    }
}

/// The part of a scalar that lies in one word.
struct Piece {
    word: u32,
    /// Its first byte in the word, and in the scalar.
    in_word: u32,
    in_scalar: u32,
    bytes: u32,
}

impl Piece {
    fn all(offset: u32, size: u32) -> impl Iterator<Item = Piece> {
        (offset / 4..=(offset + (size - 1)) / 4).map(move |word| {
            let (first, last) = (offset.max(word * 4), (offset + (size - 1)).min(word * 4 + 3));
            Piece { word, in_word: first % 4, in_scalar: first - offset, bytes: last - first + 1 }
        })
    }

    fn byte_mask(&self) -> u8 {
        ((1 << self.bytes) - 1) << self.in_word
    }

    fn bit_mask(&self) -> u32 {
        u32::MAX >> (32 - 8 * self.bytes) << (8 * self.in_word)
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn load(
        &mut self,
        result: Register,
        pointer: Slot,
        access: &Access,
    ) -> Result<(), Error> {
        let pointer = self.registers[pointer];
        match access {
            Access::Cells => match self.cells_at(pointer, result.len) {
                Some(cells) => self.registers.copy_cells(self.registers.range(result).start, cells),
                None => {
                    let stray = self.stray_read();
                    self.registers.get_mut(result).fill(stray);
                }
            },
            &Access::Bytes { ref leaves, is_atomic, holds_floats } => {
                for (slot, leaf) in result.slots().zip(leaves.iter()) {
                    self.registers[slot] = match self.locate(pointer, leaf, is_atomic) {
                        Some(location) => self.read(location, leaf.element, holds_floats),
                        None => self.stray_read(),
                    };
                }
                return self.check_memory();
            }
            Access::Handles(leaves) => {
                for (index, (slot, leaf)) in (0..).zip(result.slots().zip(leaves.iter())) {
                    let element = (pointer.bits as u32).wrapping_add(index);
                    // OpenGL keeps plain uniforms here too.
                    let cell = if leaf.element == Element::Handle {
                        Cell { region: self.advance(pointer.region, element), ..Cell::new(0) }
                    } else {
                        let region = self.advance(pointer.region, 0);
                        let offset = element % (1 << 28) * 8;
                        self.read(Location::new(region, offset), leaf.element, false)
                    };
                    self.registers[slot] = cell.undefined_if(pointer.undefined);
                }
                return self.check_memory();
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn store(
        &mut self,
        value: Register,
        pointer: Slot,
        access: &Access,
    ) -> Result<(), Error> {
        const STRAY: &str = "a store out of bounds or through an undefined pointer";
        let pointer = self.registers[pointer];
        match access {
            Access::Cells => match self.cells_at(pointer, value.len) {
                Some(cells) => self.registers.copy_cells(cells.start, self.registers.range(value)),
                None => self.fault(STRAY)?,
            },
            Access::Bytes { .. } if self.current.is_helper => {}
            Access::Bytes { leaves, is_atomic, .. } => {
                for (slot, leaf) in value.slots().zip(leaves.iter()) {
                    match self.locate(pointer, leaf, *is_atomic) {
                        Some(location) => self.write(location, leaf.element, self.registers[slot]),
                        None => self.fault(STRAY)?,
                    }
                }
                self.check_memory()?;
            }
            Access::Handles(_) => self.fault("a store to a descriptor")?,
        }
        Ok(())
    }

    #[inline]
    pub(super) fn cells_at(&self, pointer: Cell, count: u32) -> Option<std::ops::Range<usize>> {
        pointer.pointee(count).filter(|cells| cells.end <= self.registers.cells.len())
    }

    #[cold]
    fn stray_read(&mut self) -> Cell {
        let position = self.current.position;
        self.outcome.stray_read.get_or_insert_with(|| {
            format!(
                "a load out of bounds or through an undefined pointer {}",
                self.program.locate(position)
            )
        });
        Cell::UNDEFINED
    }

    pub(super) fn check_memory(&self) -> Result<(), Error> {
        let world = &self.outcome.world;
        let held = world.words.len()
            + 2 * world.regions.len()
            + self.workgroup_words.len()
            + self.recorded;
        if held > MAX_SCALARS { Err(Error::Memory) } else { Ok(()) }
    }

    /// A pointer of an invalid module may hold any number, which then stands for null's region.
    pub(super) fn region(&self, number: u32) -> &Region {
        let regions = &self.outcome.world.regions;
        regions.get(number as usize).unwrap_or(&regions[0])
    }

    pub(super) fn region_of(&mut self, place: Place) -> u32 {
        self.outcome.world.region(place, self.given)
    }

    fn advance(&mut self, region: u32, elements: u32) -> u32 {
        self.region_of(self.region(region).place.advanced(elements))
    }

    fn locate(&mut self, pointer: Cell, leaf: &Leaf, is_atomic: bool) -> Option<Location> {
        let address = pointer.bits.wrapping_add(leaf.offset(pointer.matrix));
        let (high, offset) = ((address >> 32) as u32, address as u32);
        let region = match pointer.region {
            0 => self.region_of(Place::Memory { high }),
            region => Some(region).filter(|_| high == 0)?,
        };
        let size = self.outcome.world.regions.get(region as usize)?.size.unwrap_or(u32::MAX);
        let fits = offset.checked_add(leaf.element.bytes())? <= size && !pointer.undefined;
        fits.then_some(Location { region, offset, alias: pointer.alias, is_atomic })
    }

    /// The word, brought into being if this is its first use.
    fn word(&mut self, region: u32, index: u32, element: Element, holds_floats: bool) -> &mut Word {
        let Region { place, key, given, .. } = self.outcome.world.regions[region as usize];
        let words = match place {
            Place::Workgroup { .. } => &mut self.workgroup_words,
            _ => &mut self.outcome.world.words,
        };
        let vacant = match words.entry((region, index)) {
            Entry::Occupied(word) => return word.into_mut(),
            Entry::Vacant(vacant) => vacant,
        };
        let generate =
            |offset: u32| self.generator.input(hash([key, offset.into()]), element, holds_floats);
        let original = given.and_then(|given| self.given.words.get(&(given, index)));
        vacant.insert(match (place, original, element.bytes()) {
            (Place::Workgroup { is_zeroed: true, .. }, ..) => Word::new(0),
            (Place::Workgroup { .. } | Place::Output { .. }, ..) => Word::UNDEFINED,
            (_, Some(original), _) => Word::new(original.initial),
            (_, _, 8) => Word::new((generate(index / 2 * 8) >> (index % 2 * 32)) as u32),
            (_, _, size) => {
                let parts = (0..4)
                    .step_by(size as usize)
                    .map(|byte| generate(index * 4 + byte) << (8 * byte));
                Word::new(parts.sum::<u64>() as u32)
            }
        })
    }

    /// Whether an optimizer may assume that an access does not depend on an earlier write.
    ///
    /// That goes for a race only where invocations take turns. Elsewhere each runs whole between
    /// barriers, so every module resolves the race alike.
    fn conflict(&self, at: Location, may_race: bool) -> impl Fn(Writer) -> bool + use<> {
        let (invocation, epoch) = (self.current.number, self.epoch);
        let (may_race, is_strict) =
            (may_race && self.program.interleaves, self.mode == Mode::Compare);
        move |writer| {
            let races = may_race && writer.invocation != invocation && writer.epoch == epoch;
            !at.is_atomic && (races || is_strict && writer.alias != at.alias)
        }
    }

    pub(super) fn read(&mut self, at: Location, element: Element, holds_floats: bool) -> Cell {
        let conflicts = self.conflict(at, true);
        let mut cell = Cell::new(0);
        for piece in Piece::all(at.offset, element.bytes()) {
            let word = self.word(at.region, piece.word, element, holds_floats);
            word.is_read = true;
            word.is_float |= element == Element::Number(Scalar::Float(32));
            cell.bits |= u64::from((word.value & piece.bit_mask()) >> (8 * piece.in_word))
                << (8 * piece.in_scalar);
            cell.undefined |=
                word.writer.is_some_and(&conflicts) || word.undefined & piece.byte_mask() != 0;
        }
        if element == Element::Number(Scalar::Bool) {
            Cell { bits: (cell.bits != 0).into(), ..cell }
        } else {
            cell
        }
    }

    pub(super) fn write(&mut self, at: Location, element: Element, cell: Cell) {
        let (bits, conflicts) = (self.canonical(cell.bits, element), self.conflict(at, false));
        let writer = Writer { invocation: self.current.number, epoch: self.epoch, alias: at.alias };
        for piece in Piece::all(at.offset, element.bytes()) {
            let word = self.word(at.region, piece.word, element, false);
            let part = ((bits >> (8 * piece.in_scalar)) as u32) << (8 * piece.in_word);
            word.value = word.value & !piece.bit_mask() | part & piece.bit_mask();
            word.undefined &= !piece.byte_mask();
            if cell.undefined || word.writer.is_some_and(&conflicts) {
                word.undefined |= piece.byte_mask();
            }
            word.is_float = element == Element::Number(Scalar::Float(32));
            word.writer = Some(writer);
        }
    }

    /// In a comparison, one NaN is as good as another.
    pub(super) fn canonical(&self, bits: u64, element: Element) -> u64 {
        match (self.mode, element) {
            (Mode::Compare, Element::Number(Scalar::Float(width))) => {
                float_to_bits(float_from_bits(bits, width), width)
            }
            _ => bits,
        }
    }

    #[inline]
    pub(super) fn chain(&mut self, base: Slot, steps: &[Step]) -> Cell {
        let mut pointer = self.registers[base];
        for step in steps {
            let (index, count, stride) = match *step {
                Step::Member { offset, matrix } => {
                    pointer =
                        Cell { bits: pointer.bits.wrapping_add(offset.into()), matrix, ..pointer };
                    continue;
                }
                Step::Index { index, width, count, stride } => {
                    let cell = self.registers[index];
                    pointer.undefined |= cell.undefined;
                    (sign_extend(cell.bits, width), count, stride)
                }
            };
            let is_inside = (0..count.map_or(i64::from(u32::MAX), i64::from)).contains(&index);
            pointer.undefined |= !is_inside && !matches!(stride, Stride::Neighbour(_));
            let stride = match stride {
                Stride::Fixed(stride) | Stride::Neighbour(stride) => stride,
                Stride::Column { scalar, natural } => pointer.matrix.strides(scalar, natural).0,
                Stride::Component { scalar } => pointer.matrix.strides(scalar, 0).1,
                Stride::Descriptor(count) => {
                    pointer.region =
                        self.advance(pointer.region, (index as u32).wrapping_mul(count));
                    continue;
                }
            };
            pointer.bits = pointer.bits.wrapping_add_signed(index.wrapping_mul(stride.into()));
        }
        pointer
    }

    pub(super) fn texel(
        &mut self,
        image: Slot,
        coordinate: Register,
        sample: Option<Slot>,
    ) -> Cell {
        let (image, sample) =
            (self.registers[image], sample.map_or(Cell::new(0), |it| self.registers[it]));
        let (Place::Resource(binding), coordinate) =
            (self.region(image.region).place, self.registers.get(coordinate))
        else {
            return Cell::UNDEFINED;
        };
        let axis = |axis: usize| coordinate.get(axis).map_or(0, |cell| cell.bits as u32);
        let is_undefined = coordinate.iter().chain([&image, &sample]).any(|cell| cell.undefined);
        let texel = [axis(0), axis(1), axis(2), sample.bits as u32];
        let region = self.region_of(Place::Texel { image: binding, texel });
        Cell { region, ..Cell::new(0) }.undefined_if(is_undefined)
    }

    pub(super) fn array_length(&self, pointer: Slot, offset: u32, stride: u32) -> Cell {
        let pointer = self.registers[pointer];
        let region = self.region(pointer.region);
        let length = match region.size {
            Some(size) => (size.saturating_sub(offset) / stride).into(),
            None => self.generator.array_length(region.key),
        };
        Cell::new(length).undefined_if(pointer.undefined)
    }
}
