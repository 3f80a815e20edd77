use std::cmp::Reverse;
use std::collections::HashMap;

fn main() {
    let mut counts: HashMap<String, i64> = HashMap::new();
    for line in std::io::stdin().lines() {
        for word in line.unwrap().split(' ') {
            match counts.get_mut(word) {
                Some(count) => *count += 1,
                None => drop(counts.insert(word.to_owned(), 1)),
            }
        }
    }
    let (best, most) = counts
        .iter()
        .max_by_key(|&(word, count)| (count, Reverse(word)))
        .unwrap();
    println!("{} words, and {best} comes {most} times", counts.len());
}
