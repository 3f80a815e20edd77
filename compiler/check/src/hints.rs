//! What to suggest for a name that means nothing.

use crate::Signature;

/// ``did you mean `x`?`` for the candidate that is nearest to `name`, if one is near.
pub fn near_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, candidates).map(|it| format!("did you mean `{it}`?"))
}

/// The candidate of which `name` is the most likely misspelling.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let others = candidates.into_iter().filter(|&it| it != name);
    let scored = others.filter_map(|it| Some((typos(name, it)?, it)));
    scored.min().map(|(_, nearest)| nearest)
}

/// How many slips turn `meant` into `written`, if they are few enough to be slips.
///
/// The words that the two share do not count towards what is allowed. Otherwise a long name would
/// be near to its opposite, as `remove_dir_all` to `create_dir_all`.
fn typos(written: &str, meant: &str) -> Option<usize> {
    const LONGEST: usize = 64;
    if meant.eq_ignore_ascii_case(written) {
        return Some(0);
    }
    if written.len() > LONGEST || written.chars().count() == 1 {
        return None;
    }
    let is_shared = |word: &&str| meant.split('_').any(|it| it == *word);
    let own_words = written.split('_').filter(|word| !is_shared(word));
    let allowed = (own_words.flat_map(str::chars).count() / 3).max(1);
    if meant.len().abs_diff(written.len()) > allowed {
        return None;
    }
    Some(strsim::osa_distance(written, meant)).filter(|&it| it <= allowed)
}

/// The help for two function types that disagree on which parameters are `inout`.
pub fn for_inout_mismatch(expected: &Signature, found: &Signature) -> Option<String> {
    let mut pairs = (1..).zip(expected.inputs.iter().zip(&found.inputs));
    let (position, (wanted, _)) = pairs.find(|(_, (a, b))| a.inout != b.inout)?;
    Some(if wanted.inout {
        format!("parameter {position} must be `inout`; a closure says so too: `|inout x| …`")
    } else {
        format!("parameter {position} must not be `inout`")
    })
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
        "Box" | "Rc" | "Arc" => {
            "hold the value itself: neither a recursive type nor a `dyn` needs a box"
        }
        "Clone" | "Copy" | "Sized" => "leave it out: every value can be copied",
        "Debug" | "Display" | "ToString" => "the trait of what can be printed is `Show`",
        "Fn" | "FnMut" | "FnOnce" => "functions and closures have a type: `fn(A) -> B`",
        "PartialEq" => "the trait of `==` is `Eq`",
        "PartialOrd" => "the trait of `<` is `Ord`",
        "format" => "any string holds values: \"x is {x}\"",
        "self" => "`self` exists only in a method that takes it as its first parameter",
        "Self" => "`Self` exists only in an `impl` or a `trait`",
        "result" => "`result` is the function's value only in an `ensures` clause",
        _ => return None,
    })
}

/// What Tri has in place of a method of Rust's, for a type that has these `members`.
pub fn for_rust_method(name: &str, members: &[&str]) -> Option<&'static str> {
    let has = |member| members.contains(&member);
    Some(match name {
        "iter" | "into_iter" | "collect" | "copied" | "cloned" => {
            "leave it out: `for`, `map` and `filter` work on arrays and give arrays"
        }
        "clone" | "to_owned" | "to_vec" | "as_str" | "as_ref" | "as_slice" => {
            "leave it out: assigning or passing a value copies it"
        }
        "to_string" => "put the value in a string: \"{x}\"",
        "iter_mut" | "values_mut" if has("insert_new") => {
            "change each value in place: `for (key, value) in &map`"
        }
        "iter_mut" if has("swap") => "change each element in place: `for item in &items`",
        "as_mut" => "change what it holds in place: `if let Some(x) = &value`",
        "parse" if has("parse_int") => "use `parse_int` or `parse_float`",
        "length" | "size" if has("len") => "use `len`",
        _ => return None,
    })
}
