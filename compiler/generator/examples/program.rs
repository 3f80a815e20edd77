//! Prints the program of each seed that it is given.

fn main() -> Result<(), std::num::ParseIntError> {
    for seed in std::env::args().skip(1) {
        print!("{}", trimaran_generator::program(seed.parse()?));
    }
    Ok(())
}
