//! Runs the pipeline too, and then validates and interprets its steps.

mod findings;
mod inputs;
mod outputs;
mod trial;

use spvlab::protocol::{Request, Response};

use crate::run::{Run, replace_run};
use crate::{Clock, refused};

pub struct Checker {
    clock: Clock,
    run: Option<Run>,
}

impl Checker {
    pub fn new(clock: Clock) -> Checker {
        Checker { clock, run: None }
    }

    pub fn answer(&mut self, request: Request) -> Response {
        match (request, &mut self.run) {
            (Request::Run(job), run) => replace_run(run, &job, self.clock),
            (Request::EditInputs(json, edit), _) => {
                inputs::edit(&json, &edit).map_or_else(refused, Response::InputsEdited)
            }
            (Request::Check(step, aspect), Some(run)) => {
                Response::Checked(findings::check(run, step, aspect))
            }
            (Request::Execute(asked), Some(run)) => Response::Executed(trial::execute(run, &asked)),
            _ => refused("the request needs a run first, or is for the viewer"),
        }
    }
}
