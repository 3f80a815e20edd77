//! `trimaran lsp`.

use trimaran_lsp::ServeError;

use crate::problem::{FAILED, OK, Outcome, Problem};

#[derive(clap::Args)]
pub struct Args {
    /// Some editors pass this. The server uses stdin and stdout in any case
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: &Args) -> Outcome {
    let cache = trimaran_files::folders::cache();
    let cache = cache.ok_or_else(|| Problem::new("there is no home folder; set TRIMARAN_CACHE"))?;
    match trimaran_lsp::serve_stdio(&cache) {
        Ok(()) => Ok(OK),
        // The protocol asks for this code.
        Err(ServeError::Abandoned) => Ok(FAILED),
        Err(error) => Err(error.into()),
    }
}
