//! A fragment shader that is ready to be drawn many times, on different inputs.

use spvlab_ir::Module;
use spvlab_text::Names;

use super::parameters::{Sampled, textures};
use crate::compute::{Cell, Slot};
use crate::fields::{Home, Interface};
use crate::machine::{Canvas, Dispatch, Machine, Outcome, Task};
use crate::program::{Entry, Program, reflect, reload};
use crate::scene::{Point, Scenery};
use crate::world::{Place, World};
use crate::{Data, Error, MAX_STEPS};

const FRAGMENT: &str = "Fragment";

pub struct Painter {
    pub module: Module,
    pub interface: Interface,
    pub textures: Vec<Sampled>,
    pub program: Program,
    entry: usize,
}

pub enum Fragment<'a> {
    /// The surface does not cover its pixel.
    Outside,
    Discarded,
    Kept(&'a dyn Fn(Slot) -> Cell),
}

/// In steps.
#[derive(Clone, Copy)]
pub struct Limits {
    pub quad: u64,
    pub total: u64,
}

impl Limits {
    pub fn of(inputs: &Data) -> Limits {
        let total = inputs.max_steps.map_or(MAX_STEPS, u64::from);
        Limits { quad: total, total }
    }
}

/// What is left of shading some quads, even if that failed.
pub struct Shaded {
    pub result: Result<(), Error>,
    pub outcome: Outcome,
}

impl Painter {
    /// `settings` choose the entry point and the specialization.
    pub fn new(module: &Module, settings: &Data, names: &Names) -> Result<Painter, Error> {
        let module = reload(module)?;
        let program = Program::new(&module, &settings.specialized()?)?;
        Painter::with(module, program, settings, names)
    }

    /// `program` is lowered from `module`.
    pub fn with(
        module: Module,
        program: Program,
        settings: &Data,
        names: &Names,
    ) -> Result<Painter, Error> {
        let wanted = program.entry(settings.entry_point.as_deref(), Some(FRAGMENT))?;
        let entry = program.entries.iter().take_while(|&it| !std::ptr::eq(it, wanted)).count();
        let settings = Data {
            entry_point: settings.entry_point.clone(),
            stage: Some(FRAGMENT.into()),
            specialization: settings.specialization.clone(),
            ..Data::default()
        };
        let interface = reflect(&module, &settings, names)?;
        let textures = textures(&module, &interface, program.writes_shared_memory);
        Ok(Painter { module, interface, textures, program, entry })
    }

    pub fn entry(&self) -> &Entry {
        &self.program.entries[self.entry]
    }

    /// The words of some inputs, without those of the stage inputs that vary across a picture.
    pub fn words_of(&self, inputs: &Data) -> Result<World, Error> {
        let varies = |port| {
            let mut homes = self.interface.variables.iter().map(|variable| variable.home);
            homes
                .any(|it| matches!(it, Home::Input { name, is_interpolated: true } if name == port))
        };
        let mut world = World::from_data(inputs)?;
        world.retain(|place, _| !matches!(place, Place::Input { name, .. } if varies(name)));
        Ok(world)
    }

    /// Hands each fragment of each quad to `take`, with its number in the quad.
    pub fn shade(
        &self,
        settings: &Data,
        given: &World,
        mut quads: impl Iterator<Item = Canvas>,
        limits: Limits,
        mut take: impl FnMut(Canvas, u32, Fragment),
    ) -> Shaded {
        let failed = |error| Shaded { result: Err(error), outcome: Outcome::default() };
        let is_attachment =
            |at| self.textures.iter().any(|it| it.is_attachment && it.binding == at);
        let scenery = settings.scene.as_ref().map(|scene| Scenery::new(scene, is_attachment));
        let scenery = match scenery.transpose() {
            Ok(scenery) => scenery,
            Err(error) => return failed(error),
        };
        let task = Task::of(settings, &self.program, self.entry(), given);
        let task = Task { dispatch: Dispatch::SINGLE, racy: None, ..task };
        let mut machine = match Machine::new(&self.program, task) {
            Ok(machine) => machine.with_scenery(scenery.as_ref()),
            Err(error) => return failed(error),
        };
        let surface = scenery.as_ref().map(|it| it.surface).unwrap_or_default();
        let result = quads.try_for_each(|canvas| {
            let covered = [0, 1, 2, 3].map(|it| Point::on(surface, canvas.place_of(it)).is_covered);
            if covered.contains(&true) {
                let left = limits.total.saturating_sub(machine.steps());
                let limit = if left < limits.quad { limits.total } else { limits.quad };
                machine.shade(canvas, left.min(limits.quad)).map_err(|error| match error {
                    Error::Steps(_) => Error::Steps(limit),
                    other => other,
                })?;
            }
            for (index, is_covered) in (0..).zip(covered) {
                match machine.fragment(index as usize) {
                    _ if !is_covered => take(canvas, index, Fragment::Outside),
                    Some(cell) => take(canvas, index, Fragment::Kept(&cell)),
                    None => take(canvas, index, Fragment::Discarded),
                }
            }
            Ok(())
        });
        Shaded { result, outcome: machine.into_outcome() }
    }
}
