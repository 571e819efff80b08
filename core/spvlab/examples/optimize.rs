//! Prints a module after some passes: `cargo run --example optimize -- FILE -O`

use std::error::Error;
use std::{env, fs};

use spvlab::passes::Pipeline;
use spvlab::text::disassemble;
use spvlab::validate::validate;
use spvlab::{Input, optimize};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let path = arguments.next().ok_or("usage: optimize FILE [FLAG]...")?;
    let input = Input::read(&fs::read(path)?, &Input::KEEP_IDS)?;
    if let Some(problem) = validate(&input.words, &Default::default()).first() {
        return Err(problem.to_string().into());
    }
    let output = optimize(&input.words, &Pipeline::from_flags(arguments)?)?;
    print!("{}", disassemble(&output.words, &output.names(&input.names), &Default::default())?);
    Ok(())
}
