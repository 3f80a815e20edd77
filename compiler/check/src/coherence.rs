//! Keeps a package from changing what another one's code means.

use trimaran_syntax::Diagnostic;

use crate::Type;
use crate::catalog::Catalog;

/// Reports each impl whose type and trait both belong to other packages.
pub fn forbid_foreign_impls(catalog: &Catalog) {
    let names = catalog.names;
    for (written, declared) in names.impls.iter().zip(&catalog.impls) {
        let of_type = match declared.ty {
            Type::Adt(id, _) => names.package_of(names.adt(id).module),
            _ => None,
        };
        let of_trait = declared.of_trait.map(|id| names.traits[id.0].module);
        let owners = [of_type, of_trait.and_then(|it| names.package_of(it))];
        // The catalog has refused an impl with no owner but the library.
        if owners != [None, None] && !owners.contains(&names.package_of(written.module)) {
            let ty = catalog.spell(&declared.ty, &declared.generics);
            let message = format!("`{ty}` is not a type of this package");
            let help = "implement a trait of your own for it, or wrap it in a struct";
            let error = Diagnostic::new(written.syntax.ty.span, message);
            catalog.errors.report(error.help(help));
        }
    }
}
