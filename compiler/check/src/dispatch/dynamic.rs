//! Writes the functions of a `dyn`. A program is compiled whole, so a `dyn` is an enum with one
//! variant for each type that is turned into it anywhere.

use trimaran_syntax::Span;

use crate::build::Builder;
use crate::catalog::{Catalog, Generics};
use crate::typed::Dispatch;
use crate::*;

/// Gives the `dyn` a variant for a type, and writes the function that wraps a value in it. The
/// type arguments of `erase` are that type and the `dyn`.
pub fn constructor(
    catalog: &Catalog,
    table: &mut Dispatch,
    erase: &Instance,
    span: Span,
) -> Function {
    let (held, ty) = (&erase.arguments[0], &erase.arguments[1]);
    let variants = table.variants.entry(ty.clone()).or_default();
    variants.push(held.clone());

    let mut builder = Builder::default();
    let value = builder.temporary(held.clone(), span);
    let body = Expr::construct(variants.len() as u32 - 1, [value.get()], ty.clone(), span);
    let name = format!("{} as {}", spell(catalog, held), spell(catalog, ty));
    Function {
        tracks_caller: true,
        ..builder.function(name, vec![value.id], ty.clone(), body)
    }
}

/// The method `callee` of a `dyn` that holds one of `types`: it calls that of the value inside.
pub fn method(catalog: &Catalog, callee: &Instance, types: &[Type], span: Span) -> Function {
    let declared = &catalog.function(callee.function).signature;
    let Signature { inputs, output } = declared.map_types(|ty| ty.substitute(&callee.arguments));
    let mut builder = Builder::default();
    let params = builder.parameters(&inputs, span);
    let receiver = &params[0];

    let arms = (0..).zip(types).map(|(variant, held)| {
        let mut pattern = Pattern::Wildcard;
        let mut arguments = vec![if inputs[0].inout {
            let mut place = receiver.place();
            place.steps.push(Step::Payload(variant, 0));
            Argument::Inout(place)
        } else {
            let value = builder.temporary(held.clone(), span);
            pattern = value.pattern();
            value.get().into()
        }];
        for (param, input) in params.iter().zip(&inputs).skip(1) {
            arguments.push(if input.inout {
                param.inout()
            } else {
                param.get().into()
            });
        }
        let own = Instance {
            function: callee.function,
            arguments: [std::slice::from_ref(held), &callee.arguments[1..]]
                .concat()
                .into(),
        };
        let result = declared.output.substitute(&own.arguments);
        let mut call = Expr::call(own, arguments, result, span);
        if declared.output == Type::Param(0) {
            call = Expr::construct(variant, [call], output.clone(), span);
        }
        Arm::new(Pattern::construct(variant, [pattern]), call)
    });
    let body = match arms.collect::<Vec<_>>() {
        arms if arms.is_empty() => Expr::panic(Expr::string("no value has this type", span), span),
        arms => receiver.get().matching(arms, output.clone()),
    };
    let name = catalog.names.function(callee.function).name;
    let name = format!("{}::{name}", spell(catalog, &receiver.ty));
    Function {
        tracks_caller: true,
        ..builder.function(name, params.iter().map(|it| it.id).collect(), output, body)
    }
}

fn spell(catalog: &Catalog, ty: &Type) -> String {
    catalog.spell(ty, &Generics::default())
}
