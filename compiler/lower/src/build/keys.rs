//! Tells instances apart by names alone. The checker's own ids shift when an item is added.

use trimaran_check::{Instance, Program, Type};

use crate::key::key_of;

/// Two instances may still have one key, as two closures of one function do.
pub(super) fn instance_key(checked: &Program, instance: &Instance) -> u64 {
    let function = checked.function(instance.function);
    let file = &checked.sources.file(function.span.file).name;
    // A structural function has the span of whichever call was seen first.
    let file = (!function.tracks_caller).then_some(file);
    let arguments = instance.arguments.iter();
    arguments.fold(key_of((file, &function.name)), |key, ty| {
        key_of((key, type_key(checked, ty)))
    })
}

fn type_key(checked: &Program, ty: &Type) -> u64 {
    let own = match ty {
        Type::Int(int) => key_of(int.name()),
        Type::Adt(id, _) => {
            let adt = checked.adt(*id);
            key_of((&checked.sources.file(adt.file).name, &adt.name))
        }
        Type::Dyn(number, _) => key_of(checked.dyn_name(*number)),
        _ => key_of(std::mem::discriminant(ty)),
    };
    ty.parts()
        .fold(own, |key, part| key_of((key, type_key(checked, part))))
}
