//! One response for each request. Nothing here knows of JavaScript.

use spvlab::protocol::{Job, Request, Response};
use spvlab::{Input, ReadError, permalink};

use crate::catalog::catalog;
use crate::checks::check;
use crate::inputs;
use crate::run::Run;
use crate::trial::execute;

pub struct Lab {
    /// Gives the time in milliseconds.
    clock: fn() -> f64,
    /// The last run that succeeded.
    run: Option<Run>,
}

impl Lab {
    pub fn new(clock: fn() -> f64) -> Lab {
        Lab { clock, run: None }
    }

    pub fn answer(&mut self, request: Request) -> Response {
        match (request, &mut self.run) {
            (Request::Catalog, _) => Response::Catalog(catalog()),
            (Request::Open { name, bytes }, _) => {
                open(&bytes).map_or_else(refused, |source| Response::Opened { name, source })
            }
            (Request::Unpack(link), _) => {
                permalink::unpack(&link).map_or_else(refused, Response::Unpacked)
            }
            (Request::Pack(session), _) => {
                permalink::pack(&session).map_or_else(refused, Response::Packed)
            }
            (Request::Run(job), _) => self.start(&job),
            (Request::EditInputs(json, edit), _) => {
                inputs::edit(&json, &edit).map_or_else(refused, Response::InputsEdited)
            }

            (_, None) => refused("nothing has been run yet"),
            (Request::Rows(query), Some(run)) => Response::Rows(run.rows(query)),
            (Request::Graph(query), Some(run)) => Response::Graph(run.graph(&query)),
            (Request::Detail(step, inst), Some(run)) => Response::Detail(run.detail(step, inst)),
            (Request::Check(step, aspect), Some(run)) => {
                Response::Checked(check(run, step, aspect))
            }
            (Request::Execute(trial), Some(run)) => Response::Executed(execute(run, &trial)),
            (Request::Export(format), Some(run)) => run
                .export(format)
                .map_or_else(refused, |bytes| Response::Exported(format, bytes.into())),
        }
    }

    fn start(&mut self, job: &Job) -> Response {
        match Run::new(job, self.clock) {
            Ok(run) => Response::Ran(self.run.insert(run).summary()),
            Err(errors) => Response::Rejected(errors),
        }
    }
}

fn open(bytes: &[u8]) -> Result<String, ReadError> {
    match Input::read(bytes, &Input::KEEP_IDS) {
        Ok(input) => Ok(input.into_text()?),
        // The editor is the place to see these errors, and to fix them.
        Err(ReadError::Text { text, .. }) => Ok(text),
        Err(error) => Err(error),
    }
}

fn refused(cause: impl ToString) -> Response {
    Response::Refused(cause.to_string())
}
