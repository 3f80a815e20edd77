//! A program whose own code comes in several pieces.

use rayon::prelude::*;
use trimaran_cache::Key;
use trimaran_config::Codegen;
use trimaran_producers::{Code, Failure, Recipe, RecipeObject, Unit};
use trimaran_toolchain::Artifact;
use trimaran_worker::{Compiled, Product};

use crate::{Engine, Job};

/// What one object is made from.
#[derive(Clone, Copy)]
enum Piece<'a> {
    Unit(&'a Unit),
    /// With its position among the unit's recipes.
    Recipe(usize, &'a Recipe),
}

impl Engine {
    /// The objects of the unit and its pieces, but for one that is shared.
    pub(crate) fn own_objects(&self, job: Job) -> Result<Vec<Artifact>, Failure> {
        let units = job.unit.with_pieces().skip(usize::from(job.unit.shared));
        let recipes = job.unit.recipes.iter().enumerate();
        let pieces: Vec<Piece> = (units.map(Piece::Unit))
            .chain(recipes.map(|(index, recipe)| Piece::Recipe(index, recipe)))
            .collect();
        let object = |piece| match piece {
            Piece::Unit(unit) => self.object(Job { unit, ..job }),
            Piece::Recipe(index, recipe) => self.recipe_object(job, index, recipe),
        };
        // While a thread waits for others it takes on more work, which must not wait for it in turn.
        if pieces.len() < 2 || job.is_awaited {
            return pieces.into_iter().map(object).collect();
        }
        let objects: Vec<_> = pieces.into_par_iter().with_max_len(1).map(object).collect();
        objects.into_iter().collect()
    }

    /// The tests of one source have their pieces in common, and build each once.
    fn recipe_object(&self, job: Job, index: usize, recipe: &Recipe) -> Result<Artifact, Failure> {
        let build = || self.build_recipe(job, index, recipe);
        let RecipeObject { bytes, cached } = if job.unit.shared {
            let (codegen, cflags) = (job.ingredients.codegen as u8, &job.ingredients.cflags);
            let settings = (&job.toolchain.target, job.profile, codegen, cflags);
            recipe.objects.get(Key::new("recipe", settings), build)
        } else {
            build()
        }?;
        Ok(Artifact {
            cached,
            ..Artifact::fresh(bytes)
        })
    }

    /// The cache knows an object by its recipe, so the IR of an unchanged piece is never written.
    fn build_recipe(
        &self,
        job: Job,
        index: usize,
        recipe: &Recipe,
    ) -> Result<RecipeObject, Failure> {
        let extension = format!("{}.ll", index + 1);
        let write_ir = || recipe.ir(&self.workers, job.timeout);
        let unit_of = |code| Unit::generated(&job.unit.source, &extension, code);
        if job.ingredients.codegen == Codegen::Driver {
            let unit = &Unit {
                any_pointer_width: job.unit.any_pointer_width,
                ..unit_of(Code::Ir(write_ir()?))
            };
            let Artifact { bytes, cached, .. } = self.object(Job { unit, ..job })?;
            return Ok(RecipeObject { bytes, cached });
        }

        let how = job.retarget(Product::Object);
        let action = self.llvm_action("recipe", &recipe.bytes, &how);
        if let Some(Compiled { bytes, .. }) = self.recall_llvm(action.as_ref()) {
            return Ok(RecipeObject {
                bytes,
                cached: true,
            });
        }
        let unit = unit_of(Code::Ir(write_ir()?));
        let ir = unit.ir().expect("its code is IR");
        let compiled = self.run_llvm(job, ir, how, None, action);
        let compiled = compiled.map_err(|error| Failure::of_llvm(error).not_a_rejection())?;
        Ok(RecipeObject {
            bytes: compiled.bytes,
            cached: false,
        })
    }
}
