//! Slices that are long enough to share their memory, and changes to them and to their whole.
//!
//! These variables stay out of the scope, since a loop over one would take too long.

use crate::Generator;
use crate::types::Type;

/// More elements than a slice that is simply copied has bytes.
const LENGTH: u32 = 400;

impl Generator {
    pub fn long_slices(&mut self) -> Option<String> {
        if !self.theme.slices {
            return None;
        }
        let ty = if self.theme.strings && self.random.percent(50) {
            Type::String
        } else {
            Type::array(self.any_type())
        };
        let mut names = vec![self.name("v")];
        let mut lines = vec![self.long_value(&names[0], &ty)];
        for _ in 0..2 {
            let whole = self.random.pick(&names);
            let (name, slice) = (self.name("v"), self.slice_of(&whole));
            lines.push(format!("let mut {name} = {slice};"));
            names.push(name);
        }
        for _ in 0..self.random.within(2..=4) {
            let (changed, other) = (self.random.pick(&names), self.random.pick(&names));
            lines.push(self.change_slice(&changed, &other, &ty));
        }
        // One that is not printed dies early, which may leave its slices alone with its memory.
        names.retain(|_| self.random.percent(70));
        lines.extend(names.iter().map(|name| self.print_ends(name, &ty)));
        Some(lines.join("\n"))
    }

    fn long_value(&mut self, name: &str, ty: &Type) -> String {
        let counter = self.name("v");
        let (empty, step) = match ty {
            Type::Array(element) => {
                let value = match **element {
                    Type::Int(int) => format!("({counter} & 127) as {int}"),
                    _ => self.leaf(element),
                };
                ("[]", format!("{name}.push({value});"))
            }
            // A literal is never counted or freed, and neither is the whole of a slice of it.
            _ if self.random.percent(25) => {
                let text = "0123456789abc".repeat(LENGTH as usize / 13);
                return format!("let mut {name} = \"{text}\";");
            }
            _ => ("\"\"", format!("{name} += \"{{{counter}}}\";")),
        };
        format!("let mut {name}: {ty} = {empty};\nfor {counter} in 0..hide({LENGTH}) {{ {step} }}")
    }

    /// It is never empty.
    fn slice_of(&mut self, whole: &str) -> String {
        let length = format!("{whole}.len()");
        match self.random.within(0..=4) {
            0 => format!("{whole}[..{length} - {length} / 8]"),
            1 => format!("{whole}[{length} / 8..{length} - {length} / 16]"),
            2 => format!("{whole}[{length} * 7 / 8..]"),
            _ => format!("{whole}[{length} / hide(100)..]"),
        }
    }

    fn change_slice(&mut self, name: &str, other: &str, ty: &Type) -> String {
        match (self.random.within(0..=12), ty) {
            (0..=2, _) => format!("{name} = {};", self.slice_of(other)),
            (3, _) if self.theme.tasks => {
                format!("({name}, _) = std::task::spawn(|| ({other}, {name})).join();")
            }
            (3, _) => format!("{name} = same({other});"),
            (4, Type::Array(_)) => format!("if {name}.len() > 1 {{ {name}.pop(); }}"),
            (5, Type::Array(_)) => {
                let rest = self.name("v");
                let pattern = self.random.pick(&["[_, REST @ ..]", "[REST @ .., _]"]);
                let pattern = pattern.replace("REST", &rest);
                format!("if let {pattern} = {other} && {rest}.len() > 0 {{ {name} = {rest}; }}")
            }
            (6, Type::Array(_)) => format!("{name}.extend({});", self.slice_of(other)),
            (7, Type::Array(element)) => format!("{name}.push({});", self.leaf(element)),
            (10, Type::Array(element)) => {
                let index = self.random.pick(&["0", "1", "NAME.len() / 3"]);
                let (index, value) = (index.replace("NAME", name), self.leaf(element));
                format!("{name}.insert({index}, {value});")
            }
            (11 | 12, Type::Array(_)) => {
                let cuts = ["remove(0)", "remove(2)", "drain(0, 2)", "rotate_left(1)"];
                format!(
                    "if {name}.len() > 2 {{ {name}.{}; }}",
                    self.random.pick(&cuts)
                )
            }
            (_, Type::Array(element)) => {
                let index = self.random.pick(&["0", "LENGTH - 1"]);
                let index = index.replace("LENGTH", &format!("{name}.len()"));
                format!("{name}[{index}] = {};", self.leaf(element))
            }
            (4..=6, _) => format!("{name} += {};", self.slice_of(other)),
            (10 | 11, _) => format!("if {name}.len() > 1 {{ {name}.remove(0); }}"),
            _ => format!("{name} += \"!\";"),
        }
    }

    fn print_ends(&mut self, name: &str, ty: &Type) -> String {
        let ends = match ty {
            Type::Array(element) => {
                let first = self.holes(&format!("{name}[0]"), element);
                let last = self.holes(&format!("{name}[{name}.len() - 1]"), element);
                format!("{first} {last}")
            }
            _ => format!("{{{name}}}"),
        };
        format!("println(\"{{{name}.len()}} {ends}\");")
    }
}
