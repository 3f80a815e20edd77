fn count_primes(limit: usize) -> i64 {
    let mut is_prime = vec![true; limit];
    let mut count = 0;
    for n in 2..limit {
        if is_prime[n] {
            count += 1;
            let mut multiple = n * n;
            while multiple < limit {
                is_prime[multiple] = false;
                multiple += n;
            }
        }
    }
    count
}

fn main() {
    let limit: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut total = 0;
    for round in 0..50 {
        total += count_primes(limit + round);
    }
    println!("{total}");
}
