//! What to suggest for a name that means nothing.

/// ``did you mean `x`?`` for the candidate that is nearest to `name`, if one is near.
pub fn near_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const LONGEST: usize = 64;
    let allowed = match name.chars().count() {
        1 => 0,
        length => (length / 3).max(1),
    };
    let distance = |candidate: &str| {
        if candidate.eq_ignore_ascii_case(name) {
            Some(0)
        } else if name.len() > LONGEST || candidate.len().abs_diff(name.len()) > allowed {
            None
        } else {
            Some(strsim::osa_distance(name, candidate)).filter(|&it| it <= allowed)
        }
    };
    let scored = candidates.into_iter().filter(|&it| it != name);
    let (_, nearest) = scored.filter_map(|it| Some((distance(it)?, it))).min()?;
    Some(format!("did you mean `{nearest}`?"))
}

/// What Tri has in place of a type or a trait of Rust's.
pub fn for_rust_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "usize" | "isize" | "int" => "lengths and indices are `i64`",
        "i128" | "u128" => "the widest integers are `i64` and `u64`",
        "f32" | "float" => "the one float type is `f64`",
        "str" => "text is a `String`",
        "Vec" | "VecDeque" => "an array's type is `[T]`, and `[]` is an empty one",
        "HashMap" | "BTreeMap" => "use `Map`, which keeps the order of insertion",
        "Box" | "Rc" | "Arc" => "hold the value itself: a recursive type needs no box",
        "Clone" | "Copy" | "Sized" => "leave it out: every value can be copied",
        "Debug" | "Display" | "ToString" => "the trait of what can be printed is `Show`",
        "PartialEq" => "the trait of `==` is `Eq`",
        "PartialOrd" => "the trait of `<` is `Ord`",
        "format" => "any string holds values: \"x is {x}\"",
        "self" => "`self` exists only in a method that takes it as its first parameter",
        "Self" => "`Self` exists only in an `impl` or a `trait`",
        "result" => "`result` is the function's value only in an `ensures` clause",
        _ => return None,
    })
}

/// What Tri has in place of a method of Rust's.
pub fn for_rust_method(name: &str) -> Option<&'static str> {
    Some(match name {
        "iter" | "into_iter" | "collect" | "copied" | "cloned" => {
            "leave it out: `for`, `map` and `filter` work on arrays and give arrays"
        }
        "clone" | "to_owned" | "to_vec" | "as_str" | "as_ref" | "as_slice" => {
            "leave it out: assigning or passing a value copies it"
        }
        "to_string" => "put the value in a string: \"{x}\"",
        "iter_mut" | "get_mut" | "entry" => "change an element in place: `items[i].push(x)`",
        "parse" => "use `parse_int` or `parse_float`",
        "length" | "size" => "use `len`",
        _ => return None,
    })
}
