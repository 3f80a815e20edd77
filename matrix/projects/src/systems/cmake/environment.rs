//! The test properties `ENVIRONMENT` and `ENVIRONMENT_MODIFICATION`.

type Variables = Vec<(String, String)>;

/// Adds entries of the form `NAME=value`.
pub fn set(variables: &mut Variables, entries: &[String]) -> Result<(), String> {
    for entry in entries.iter().filter(|entry| !entry.is_empty()) {
        let (name, value) = entry.split_once('=').ok_or_else(|| malformed(entry))?;
        variables.push((name.into(), value.into()));
    }
    Ok(())
}

/// Applies entries of the form `NAME=operation:value`. `inherited` gives the value that a variable
/// has before any property.
pub fn modify(
    variables: &mut Variables,
    entries: &[String],
    inherited: impl Fn(&str) -> Option<String>,
) -> Result<(), String> {
    let unmodified = variables.clone();
    let value_in = |variables: &Variables, name: &str| {
        let own = variables.iter().rev().find(|(own, _)| own == name);
        own.map(|(_, value)| value.clone())
            .or_else(|| inherited(name))
    };
    for entry in entries {
        let (name, change) = entry.split_once('=').ok_or_else(|| malformed(entry))?;
        let (operation, value) = change.split_once(':').ok_or_else(|| malformed(entry))?;
        let old = value_in(variables, name).unwrap_or_default();
        let separator = match operation.split('_').next() {
            Some("path") if !old.is_empty() => ":",
            Some("cmake") if !old.is_empty() => ";",
            _ => "",
        };
        let new = match operation {
            "set" => Some(value.to_owned()),
            "reset" => value_in(&unmodified, name),
            "unset" if inherited(name).is_none() => None,
            "unset" => return Err(format!("cannot unset {name}: start Trimaran without it")),
            "string_append" | "path_list_append" | "cmake_list_append" => {
                Some(format!("{old}{separator}{value}"))
            }
            "string_prepend" | "path_list_prepend" | "cmake_list_prepend" => {
                Some(format!("{value}{separator}{old}"))
            }
            _ => return Err(malformed(entry)),
        };
        variables.retain(|(own, _)| own != name);
        variables.extend(new.map(|value| (name.to_owned(), value)));
    }
    Ok(())
}

fn malformed(entry: &str) -> String {
    format!("has the entry `{entry}`, which is not supported")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modifications_apply_in_order_to_own_and_inherited_values() {
        let mut variables = Vec::new();
        set(
            &mut variables,
            &["A=1=2".into(), "B=b".into(), "C=c".into()],
        )
        .unwrap();
        let entries = [
            "A=string_append:!",
            "B=set:x",
            "B=reset:",
            "C=unset:",
            "PATH=path_list_prepend:/own",
            "NEW=cmake_list_append:p",
            "NEW=cmake_list_append:q",
        ];
        let inherited = |name: &str| (name == "PATH").then(|| "/bin".to_owned());
        modify(&mut variables, &entries.map(String::from), inherited).unwrap();
        let shown: Vec<String> = variables.iter().map(|(n, v)| format!("{n}={v}")).collect();
        assert_eq!(shown, ["A=1=2!", "B=b", "PATH=/own:/bin", "NEW=p;q"]);
        assert!(modify(&mut variables, &["A=shuffle:".into()], inherited).is_err());
    }
}
