use spvlab_run::{Data, can_draw, draw};

use crate::compute;
use crate::stages::{fragment, on_the_left};

#[test]
fn inputs_run_across_the_picture_and_discards_are_clear() {
    let plain = fragment("OpStore %color %uv");
    assert!(can_draw(&plain) && !can_draw(&compute("")));
    let picture = draw(&plain, &Data::default(), 3, 1).unwrap();
    assert_eq!(picture.rgba, [43, 128, 170, 255, 128, 128, 128, 255, 212, 128, 85, 255]);

    let cut =
        draw(&fragment(&(on_the_left("OpKill") + " OpStore %color %uv")), &Data::default(), 3, 1)
            .unwrap();
    assert_eq!((&cut.rgba[..4], &cut.rgba[4..]), (&[0; 4][..], &picture.rgba[4..]));
    let reds: Vec<_> = picture.difference(&cut).rgba.into_iter().step_by(4).collect();
    assert_eq!(reds, [255, 0, 0]);
}
