fn matrix(size: usize, seed: usize) -> Vec<Vec<f64>> {
    let row = |i| {
        (0..size)
            .map(|j| ((i * seed + j) % 17) as f64 / 16.0)
            .collect()
    };
    (0..size).map(row).collect()
}

fn multiply(a: &[Vec<f64>], b: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let size = a.len();
    let mut product = vec![vec![0.0; size]; size];
    for i in 0..size {
        for k in 0..size {
            let factor = a[i][k];
            for (sum, term) in product[i].iter_mut().zip(&b[k]) {
                *sum += factor * term;
            }
        }
    }
    product
}

fn main() {
    let size = std::env::args().nth(1).unwrap().parse().unwrap();
    let (a, b) = (matrix(size, 3), matrix(size, 5));
    let mut trace = 0.0;
    for _ in 0..8 {
        let product = multiply(&a, &b);
        for i in 0..size {
            trace += product[i][i];
        }
    }
    println!("{trace:.3}");
}
