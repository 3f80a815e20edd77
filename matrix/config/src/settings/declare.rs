//! Turns the table of settings into types, and into the code that reads and layers them.

/// Defines `Settings`, which holds what one layer writes, and for each group of rows a struct that
/// holds one cell's values.
macro_rules! settings {
    (@default) => { Default::default() };
    (@default $value:expr) => { $value };
    (@for_tests $value:expr) => { $value.clone() };
    (@for_tests $value:expr, main_only) => { None };
    ($(
        $(#[$group_doc:meta])*
        $group:ident, $keys:ident {$(
            $(#[$doc:meta])*
            $field:ident: $written:ty => $resolved:ty $(= $default:expr)?,
                [$first_key:literal = $first_example:literal $(, $key:literal = $example:literal)*],
                $parse:path, $expand:path, $combine:path $(, $main_only:ident)?;
        )*}
    )*) => {
        /// The settings of one layer, as they were written. Those that it leaves out are `None`.
        #[derive(Debug, Clone, Default)]
        pub struct Settings {
            $($( $(#[$doc])* pub $field: Option<$written>, )*)*
            /// The settings whose values are still to be looked up.
            pub lookups: Vec<Arc<Lookup>>,
        }

        impl Settings {
            $( pub(crate) const $keys: Keys = &[$( ($first_key, $first_example), $(($key, $example),)* )*]; )*

            /// Keys that the table may not have are simply absent.
            pub(crate) fn read(table: &Table) -> Result<Settings, Error> {
                Ok(Settings {
                    $($( $field: if lookup::is_at(table, $first_key) { None } else { $parse(table, $first_key)? }, )*)*
                    lookups: lookup::read_all(table)?,
                })
            }

            /// Without what is about the program's `main`: for another entry point in the same sources.
            pub fn without_expectations(&self) -> Settings {
                Settings {
                    $($( $field: settings!(@for_tests self.$field $(, $main_only)?), )*)*
                    lookups: self.lookups.iter().filter(|lookup| !lookup.is_main_only()).cloned().collect(),
                }
            }
        }

        $(
            $(#[$group_doc])*
            #[derive(Debug, Clone)]
            pub struct $group {
                $( $(#[$doc])* pub $field: $resolved, )*
            }

            impl $group {
                /// The defaults, with each of a cell's `layers` applied in turn.
                pub fn resolve(layers: &[&Layer], values: Values) -> $group {
                    let mut cell = $group { $( $field: settings!(@default $($default)?), )* };
                    for layer in layers {
                        $(if let Some(written) = &layer.settings.$field {
                            $combine(&mut cell.$field, $expand(written, layer, values));
                        })*
                    }
                    cell
                }
            }
        )*
    };
}

/// The later layer's value takes the place of the earlier one.
pub fn replace<T>(value: &mut T, later: impl Into<T>) {
    *value = later.into();
}

/// The later layer's items follow the earlier ones.
pub fn append<T>(list: &mut Vec<T>, later: Vec<T>) {
    list.extend(later);
}
