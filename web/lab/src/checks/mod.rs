//! All that a viewer does, and what is too large for the first load: checks and reductions.

mod findings;
mod inputs;
mod outputs;
mod reduction;
mod trial;

use spvlab::protocol::{Request, Response};

use self::reduction::{Reduction, replay};
use crate::run::Run;
use crate::{Clock, Viewer, refused};

pub struct Checker {
    viewer: Viewer,
    reduction: Option<Reduction>,
}

impl Checker {
    pub fn new(clock: Clock) -> Checker {
        Checker { viewer: Viewer::new(clock), reduction: None }
    }

    pub fn answer(&mut self, request: Request) -> Response {
        match (request, &mut self.viewer.run) {
            (Request::EditInputs(json, edit), _) => {
                inputs::edit(&json, &edit).map_or_else(refused, Response::InputsEdited)
            }
            (Request::Check(step, aspect), Some(run)) => {
                Response::Checked(findings::check(run, step, aspect))
            }
            (Request::Execute(asked), Some(run)) => Response::Executed(trial::execute(run, &asked)),
            (Request::Reduce(job, goal), _) => {
                Reduction::new(&job, &goal).map_or_else(refused, |new| {
                    self.reduction = Some(new);
                    self.reduce()
                })
            }
            (Request::ReduceMore, _) => self.reduce(),
            (Request::Replay(step), Some(run)) => {
                replay(&step, &run.names).map_or_else(refused, |traced| {
                    *run = Run::of(traced, run.names.clone());
                    Response::Replayed
                })
            }
            (request, _) => self.viewer.answer(request),
        }
    }

    fn reduce(&mut self) -> Response {
        let Some(reduction) = &mut self.reduction else {
            return refused("nothing is being reduced");
        };
        reduction.advance(self.viewer.clock).map_or_else(refused, Response::Reduced)
    }
}
