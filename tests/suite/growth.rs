//! The shapes that the growth benchmark uses are valid, and none makes a recipe explode.

use spvlab_passes::RECIPES;
use spvlab_tests::shapes;
use spvlab_tests::{VULKAN, ValServer, check_all};

#[test]
fn every_shape_is_valid_and_stays_so() {
    let Some(judge) = ValServer::find() else { return };
    check_all(&Vec::from_iter(shapes::all()), |shape| {
        let words = shape.words(40);
        judge.validate(&words, VULKAN)?;
        RECIPES.iter().try_for_each(|recipe| {
            let optimized = spvlab::optimize(&words, &recipe.pipeline()).unwrap().words;
            judge.validate(&optimized, VULKAN).map_err(|why| format!("{}: {why}", recipe.flag))
        })
    });
}
