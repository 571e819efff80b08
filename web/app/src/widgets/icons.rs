//! Paths on a 16 by 16 grid, to be stroked.

pub const OPEN: &str = "M2 12.5v-9h4l1.5 2H14v7z";
pub const CLOCK: &str = "M8 5v3.2l2 1.3M13.5 8a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0";
pub const LINK: &str =
    "M6.5 9.5l3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1";
pub const DOWNLOAD: &str = "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10";
pub const MAXIMIZE: &str = "M9.5 3H13v3.5M13 3L9.5 6.5M6.5 13H3V9.5M3 13l3.5-3.5";
pub const RESTORE: &str = "M13 6.5H9.5V3M9.5 6.5l4-4M3 9.5h3.5V13M6.5 9.5l-4 4";
pub const UP: &str = "M4 10l4-4 4 4";
pub const DOWN: &str = "M4 6l4 4 4-4";
pub const LEFT: &str = "M10 4L6 8l4 4";
pub const RIGHT: &str = "M6 4l4 4-4 4";
pub const PLAY: &str = "M5 3.5v9L12.5 8z";
pub const PAUSE: &str = "M5.5 3.5v9M10.5 3.5v9";
pub const REWIND: &str = "M4 4v8M11.5 4l-4 4 4 4";
pub const CONTINUE: &str = "M12 4v8M4.5 4l4 4-4 4";
pub const OVER: &str = "M2.5 9a5.5 5.5 0 0 1 10.5-1.5M13.5 4v3.8h-3.8M8 12v.1";
pub const OUT: &str = "M8 9.5V2.5M5 5.5l3-3 3 3M8 13v.1";
pub const SEARCH: &str = "M10.3 10.3l3.2 3.2M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0";
pub const BOOK: &str = "M8 4.5c-1.5-1.3-3.5-1.5-6-1.2v9c2.5-.3 4.5-.1 6 1.2 1.5-1.3 3.5-1.5 6-1.2v-9c-2.5-.3-4.5-.1-6 1.2v9";
pub const MORE: &str = "M3 8h.6M7.7 8h.6M12.4 8h.6";
pub const PLUS: &str = "M3.5 8h9M8 3.5v9";
pub const MINUS: &str = "M3.5 8h9";
pub const FIT: &str = "M3 6V3h3M10 3h3v3M13 10v3h-3M6 13H3v-3";
pub const CHECK: &str = "M3.5 8.5l3 3 6-7";
pub const EQUAL: &str = "M4 6h8M4 10h8";
pub const IDENTICAL: &str = "M4 4.5h8M4 8h8M4 11.5h8";
pub const UNEQUAL: &str = "M3.5 6h9M3.5 10h9M10 3L6 13";
pub const QUESTION: &str = "M5.5 5.5a2.5 2.5 0 1 1 3.5 2.3c-.7.3-1 .8-1 1.7M8 12.5v.1";
pub const ABOUT: &str = "M3 6.5c3-4 7 3 10-1M3 10.5c3-4 7 3 10-1";
pub const DOT: &str = "M8 8v.1";
pub const CROSS: &str = "M4 4l8 8M12 4l-8 8";
