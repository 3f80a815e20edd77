//! Wraps `main` and each test in a function that gives the exit code.

use trimaran_syntax::Diagnostic;

use crate::build::Builder;
use crate::catalog::Catalog;
use crate::names::{Meaning, Names, Namespace, Source};
use crate::reach::Bodies;
use crate::{Expr, FunctionId, Instance, IntType, Statement, Test, Type};

const EXIT_CODE: Type = Type::Int(IntType::I32);

pub fn wrap_entries(catalog: &Catalog, bodies: &mut Bodies) -> (Option<FunctionId>, Vec<Test>) {
    let names = catalog.names;
    let main = match names.lookup(Names::ROOT, Namespace::Values, "main") {
        Some(Meaning::Function(id)) => wrap(catalog, bodies, id),
        _ => None,
    };
    let tests = names.function_ids().filter_map(|id| {
        let syntax = names.function(id);
        if !syntax.header()?.is_test || names.is_library(syntax.module) {
            return None;
        }
        Some(Test {
            should_panic: syntax.header()?.should_panic.clone(),
            name: names.qualified(syntax.module, &syntax.name.text),
            entry: wrap(catalog, bodies, id)?,
        })
    });
    (main, tests.collect())
}

fn wrap(catalog: &Catalog, bodies: &mut Bodies, id: FunctionId) -> Option<FunctionId> {
    let (syntax, declaration) = (catalog.names.function(id), catalog.function(id));
    let (name, span) = (syntax.name, syntax.name.span);
    let output = &declaration.signature.output;
    if !declaration.signature.inputs.is_empty()
        || !declaration.generics.names.is_empty()
        || !matches!(syntax.source, Source::Function(_))
    {
        let message = format!("`{name}` must be a function with no parameters");
        let help = "a program's arguments come from `std::env::args()`";
        catalog
            .errors
            .report(Diagnostic::new(span, message).help(help));
        return None;
    }

    let call = Expr::call(Instance::of(id), [], output.clone(), span);
    let body = match output {
        &EXIT_CODE | Type::Never | Type::Unknown(_) => call,
        _ if output.is_unit() => Expr::int(0, &EXIT_CODE, span).after(vec![Statement::Expr(call)]),
        Type::Adt(adt, arguments) if *adt == catalog.lang.result && arguments[0].is_unit() => {
            catalog.require(
                &arguments[1],
                catalog.lang.show,
                &declaration.generics,
                span,
            );
            let exit_code = Instance {
                function: catalog.lang_function("exit_code"),
                arguments: arguments[1..].into(),
            };
            Expr::call(exit_code, [call.into()], EXIT_CODE, span)
        }
        _ => {
            let output = catalog.spell(output, &declaration.generics);
            let error = Diagnostic::new(span, format!("`{name}` cannot return `{output}`"));
            let help = "it returns nothing, an exit code as `i32`, or `Result<(), E>`";
            catalog.errors.report(error.help(help));
            return None;
        }
    };
    let function = Builder::default().function("{entry}".to_owned(), Vec::new(), EXIT_CODE, body);
    Some(bodies.add(function))
}
