use crate::report::Failure;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments, _: &spvlab::passes::Pipeline) -> Result<(), Failure> {
    Err(Failure::Usage)
}
