fn count_flips(pile: &mut [usize]) -> i64 {
    let mut flips = 0;
    while pile[0] != 0 {
        let (mut low, mut high) = (0, pile[0]);
        while low < high {
            pile.swap(low, high);
            low += 1;
            high -= 1;
        }
        flips += 1;
    }
    flips
}

/// Steps to the next permutation by rotating a prefix, and says whether there was one.
fn advance(order: &mut [usize], turns: &mut [usize]) -> bool {
    for last in 1..order.len() {
        let first = order[0];
        for i in 0..last {
            order[i] = order[i + 1];
        }
        order[last] = first;
        turns[last] += 1;
        if turns[last] <= last {
            return true;
        }
        turns[last] = 0;
    }
    false
}

fn main() {
    let size = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut order: Vec<usize> = (0..size).collect();
    let mut turns = vec![0; size];
    let mut pile = vec![0; size];
    let (mut most, mut checksum, mut sign) = (0, 0, 1);
    loop {
        pile.copy_from_slice(&order);
        let flips = count_flips(&mut pile);
        most = most.max(flips);
        checksum += sign * flips;
        sign = -sign;
        if !advance(&mut order, &mut turns) {
            break;
        }
    }
    println!("{checksum} {most}");
}
