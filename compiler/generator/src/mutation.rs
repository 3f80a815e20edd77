//! Statements that change a place, with and without another name for its old value.

use crate::scope::Place;
use crate::types::Type;
use crate::{Generator, braces, commas};

impl Generator {
    pub fn mutation(&mut self) -> Option<String> {
        let place = self.mutable_place(|_| true)?;
        Some(self.change(&place))
    }

    /// Copies a value, changes one of the two, and prints both. They share memory until then.
    pub fn alias_then_change(&mut self) -> Option<String> {
        let is_shared = |ty: &Type| ty.holds(|ty| matches!(ty, Type::Array(_) | Type::String));
        let original = self.place_where(|place| is_shared(&place.ty));
        let original = original.or_else(|| self.place_where(|_| true))?;
        let name = self.name("v");
        self.scope.declare(&name, &original.ty, true);
        let changed = if original.is_mutable && self.random.percent(50) {
            &original.variable
        } else {
            &name
        };
        let place = self.place_where(|place| place.variable == *changed)?;
        let change = self.change(&place);
        let both = self.scope.variables.iter();
        let both = both.filter(|it| it.text == name || it.text == original.variable);
        let print = self.print(&both.cloned().collect::<Vec<_>>());
        Some(format!(
            "let mut {name} = {};\n{change}\n{print}",
            original.text
        ))
    }

    pub fn change(&mut self, place: &Place) -> String {
        let Place { text, ty, .. } = place;
        if self.random.percent(10)
            && let Some(other) = self.place_where(|other| {
                other.is_mutable && other.ty == *ty && other.variable != place.variable
            })
        {
            return format!("exchange(&{text}, &{});", other.text);
        }
        if self.random.percent(65)
            && let Some(value) = self.rebuilt(place)
        {
            return format!("{text} = {value};");
        }
        if self.random.percent(40)
            && let Some(call) = self.change_through_trait(place)
        {
            return call;
        }
        match ty {
            _ if self.random.percent(30) => self.assignment(place),
            Type::Int(int) => match self.random.within(0..=4) {
                0 => format!("{text} >>= {} & {};", self.any_integer(), int.bits() - 1),
                1 => format!("{text} /= {} & 63 | 1;", self.expression(ty)),
                2 => format!("{text} ^= {};", self.expression(ty)),
                _ => format!("{text} = {text}.wrapping_add({});", self.expression(ty)),
            },
            Type::Float => {
                let operator = self.random.pick(&["+", "-", "*", "/"]);
                format!("{text} {operator}= {};", self.expression(ty))
            }
            Type::String => self.change_string(text),
            Type::Array(element) => self.change_array(text, element),
            _ => self.assignment(place),
        }
    }

    /// A struct or a tuple that is made of the fields of `place`, some of them changed on the way.
    fn rebuilt(&mut self, place: &Place) -> Option<String> {
        let Place { text, ty, .. } = place;
        let fields = Some(ty.fields()).filter(|fields| !fields.is_empty())?;
        let mut values = Vec::new();
        for (name, ty) in &fields {
            let field = format!("{text}.{name}");
            values.push(match self.random.within(0..=3) {
                0 => field,
                1 => format!("same({field})"),
                _ => self.changed_copy(&field, ty),
            });
        }
        let Type::Named(definition, arguments) = ty else {
            return Some(format!("({})", commas(values)));
        };
        let variant = &ty.variants()[0];
        let path = definition.path(arguments, variant);
        Some(if variant.has_field_names && self.random.percent(50) {
            format!("{path} {{ a: {}, ..{text} }}", values[0])
        } else {
            variant.written(&path, values)
        })
    }

    fn changed_copy(&mut self, original: &str, ty: &Type) -> String {
        self.scoped(|this| {
            let name = this.name("v");
            this.scope.declare(&name, ty, true);
            let copy = this.scope.variables[this.scope.variables.len() - 1].clone();
            let change = this.deeper(|this| this.change(&copy));
            let lines = [format!("let mut {name} = {original};"), change, name];
            format!("({})", braces(&lines))
        })
    }

    /// A place is seldom given its own value, which would change nothing.
    fn assignment(&mut self, place: &Place) -> String {
        let mut value = self.expression(&place.ty);
        if value == place.text && self.random.percent(85) {
            value = self.construct(&place.ty).unwrap_or(value);
        }
        format!("{} = {value};", place.text)
    }

    fn change_string(&mut self, string: &str) -> String {
        match self.random.within(0..=5) {
            0 => format!("{string}.clear();"),
            1 if self.theme.chars => format!("{string}.push({});", self.expression(&Type::Char)),
            2 => format!("{string} += \"{{{string}.len()}}\";"),
            _ => {
                let more = self.expression(&Type::String);
                format!("if {string}.len() < 40 {{ {string} += {more}; }}")
            }
        }
    }

    fn change_array(&mut self, array: &str, element: &Type) -> String {
        let index = self.index_into(array);
        let if_several = |change| format!("if {array}.len() > 1 {{ {array}.{change}; }}");
        match self.random.within(0..=12) {
            0 => if_several("pop()".to_owned()),
            1 => if_several(format!("remove({index})")),
            2 => format!("{array}.truncate(1);"),
            3 => format!("{array}.swap(0, {array}.len() - 1);"),
            4 => format!("{array}.insert({index}, {});", self.expression(element)),
            5 => {
                let more = self.expression(&Type::array(element.clone()));
                format!("if {array}.len() < 9 {{ {array}.extend({more}); }}")
            }
            6 if self.theme.uses_large_library_code && element.is_comparable() => {
                format!("{array}.sort();")
            }
            6 => format!("{array}.reverse();"),
            7..=9 => format!("{array}[{index}] = {};", self.expression(element)),
            _ => format!("{array}.push({});", self.expression(element)),
        }
    }
}
