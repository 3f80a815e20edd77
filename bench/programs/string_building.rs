use std::fmt::Write;

const NAMES: [&str; 5] = ["ash", "birch", "cedar", "douglas fir", "elm"];

fn table(first: usize, rows: usize) -> String {
    let mut text = String::new();
    for row in first..first + rows {
        let (name, number) = (NAMES[row % 5], row * 7919 % 1000);
        writeln!(
            text,
            "<tr><td>{row}</td><td>{name}</td><td>{number}</td></tr>"
        )
        .unwrap();
    }
    text
}

fn main() {
    let rows = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut sum = 0;
    for round in 0..100 {
        sum += table(round, rows)
            .bytes()
            .step_by(61)
            .map(u64::from)
            .sum::<u64>();
    }
    println!("{sum}");
}
