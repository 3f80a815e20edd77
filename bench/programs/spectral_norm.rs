fn entry(i: i64, j: i64) -> f64 {
    1.0 / ((i + j) * (i + j + 1) / 2 + i + 1) as f64
}

fn times(vector: &[f64], transposed: bool) -> Vec<f64> {
    let row = |i| {
        (0..)
            .zip(vector)
            .map(|(j, x)| x * if transposed { entry(j, i) } else { entry(i, j) })
            .sum()
    };
    (0..vector.len() as i64).map(row).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn main() {
    let size = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut u = vec![1.0; size];
    let mut v = u.clone();
    for _ in 0..10 {
        v = times(&times(&u, false), true);
        u = times(&times(&v, false), true);
    }
    println!("{:.9}", (dot(&u, &v) / dot(&v, &v)).sqrt());
}
