//! Passes that restructure counted loops. No recipe has them.

automod::dir!(pub "src/loops");
