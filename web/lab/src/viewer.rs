//! Opens files and links, runs the pipeline, and serves views of the result.

use spvlab::grammar::has_magic_number;
use spvlab::protocol::{File, Request, Response};
use spvlab::{Input, ReadError, permalink};

use crate::catalog::catalog;
use crate::run::{Run, replace_run};
use crate::{Clock, refused};

pub struct Viewer {
    pub(crate) clock: Clock,
    /// The last run that succeeded.
    pub(crate) run: Option<Run>,
}

impl Viewer {
    pub fn new(clock: Clock) -> Viewer {
        Viewer { clock, run: None }
    }

    pub fn answer(&mut self, request: Request) -> Response {
        match (request, &mut self.run) {
            (Request::Catalog, _) => Response::Catalog(catalog()),
            (Request::Open(File { name, bytes, text }), _) => {
                open(&bytes, text).map_or_else(refused, |source| Response::Opened { name, source })
            }
            (Request::Unpack(link), _) => {
                permalink::unpack(&link).map_or_else(refused, Response::Unpacked)
            }
            (Request::Pack(session), _) => {
                permalink::pack(&session).map_or_else(refused, Response::Packed)
            }
            (Request::Run(job), run) => replace_run(run, &job, self.clock),

            (Request::Rows(query), Some(run)) => Response::Rows(run.rows(query)),
            (Request::Graph(query), Some(run)) => Response::Graph(run.graph(&query)),
            (Request::Detail(step, inst), Some(run)) => Response::Detail(run.detail(step, inst)),
            (Request::Export(format), Some(run)) => {
                run.export(format).map_or_else(refused, |bytes| Response::Exported(bytes.into()))
            }
            (Request::ExportGraph(export), Some(run)) => {
                Response::Exported(run.export_graph(&export).into())
            }
            _ => refused("the request needs a run first, or is for the checker"),
        }
    }
}

fn open(bytes: &[u8], text: String) -> Result<String, ReadError> {
    let input = match has_magic_number(bytes) {
        true => Input::from_binary(bytes),
        false => Input::from_decoded(text, str::from_utf8(bytes).is_err(), &Input::KEEP_IDS),
    };
    match input {
        Ok(input) => Ok(input.into_text()?),
        // The editor is the place to see these errors, and to fix them.
        Err(ReadError::Text { text, .. }) => Ok(text),
        Err(error) => Err(error),
    }
}
