//! Go's durations, such as `1h30m` and `1.5s`.

/// The seconds that `text` stands for.
pub fn seconds(text: &str) -> Option<f64> {
    let is_of_number = |c: char| c.is_ascii_digit() || ".+-".contains(c);
    let numbers = text.split(|c| !is_of_number(c)).filter(|it| !it.is_empty());
    let units = text.split(is_of_number).filter(|it| !it.is_empty());
    let part = |(number, unit): (&str, &str)| {
        let factor = match unit {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            "ms" => 1e-3,
            "us" | "µs" | "μs" => 1e-6,
            "ns" => 1e-9,
            _ => return None,
        };
        Some(number.parse::<f64>().ok()? * factor)
    };
    numbers.zip(units).map(part).sum()
}

#[cfg(test)]
mod tests {
    use super::seconds;

    #[test]
    fn the_parts_of_a_duration_add_up() {
        assert_eq!(seconds("10m0s"), Some(600.0));
        assert_eq!(seconds("1h0.5m250ms"), Some(3630.25));
        assert_eq!(seconds("0"), Some(0.0));
        assert_eq!(seconds("3 days"), None);
    }
}
