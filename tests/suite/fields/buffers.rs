//! Buffers, push constants and specialization constants.

use super::*;

#[test]
fn the_cases_of_the_page_give_the_right_values() {
    for (case, inputs, outputs) in [
        ("sum.comp", "n: uint = 8\nx: float[] = 1 2 3 4 5 6 7 8", "total: float = 36.0"),
        ("mode-and-floats.comp", "a: float = 2\nb: float = 3\nmode: int = 1", "r: float = 5.0"),
        (
            "vec3-array.comp",
            "v[0]: vec3 = 1 2 3\nv[1]: vec3 = 4 5 6",
            "r[0]: float = 14.0\nr[1]: float = 77.0",
        ),
        ("array-length.comp", "x: float[] = 1 2 3", "total: float = 6.0\ncount: int = 3"),
        ("array-length.comp", "x.length(): uint = 0", "total: float = 0.0\ncount: int = 0"),
        ("doubles.comp", "x: double = 0.1", "y: double = 0.2"),
    ] {
        let Some(mut form) = Form::page_case(case) else { return };
        form.set(inputs).gives(outputs);
    }
}

#[test]
fn a_value_that_does_not_fit_names_its_field() {
    let (Some(mut sum), Some(mut vectors)) =
        (Form::page_case("sum.comp"), Form::page_case("vec3-array.comp"))
    else {
        return;
    };
    let refusal = |form: &mut Form, label, text| form.try_to_set(label, text).unwrap_err();
    assert_eq!(refusal(&mut sum, "n: uint", "8 1 2"), "`n: uint` takes 1 number, not 3");
    assert_eq!(refusal(&mut sum, "n: uint", ""), "`n: uint` takes 1 number, not 0");
    assert_eq!(
        refusal(&mut sum, "n: uint", "-7"),
        "`n: uint` can't hold `-7`: it takes whole numbers from 0 to 4294967295"
    );
    assert!(
        refusal(&mut sum, "x: float[]", "1 1e39").starts_with("`x: float[]` can't hold `1e39`")
    );
    assert!(refusal(&mut sum, "x.length(): uint", "2000000000").contains("past 4 GiB"));
    assert_eq!(refusal(&mut vectors, "v[0]: vec3", "1 2"), "`v[0]: vec3` takes 3 numbers, not 2");
    assert!(refusal(&mut vectors, "v: vec3[]", "1 2 3 4").contains("3 numbers for each element"));
}

#[test]
fn scalars_of_every_width_keep_their_sign_and_their_neighbours() {
    let source = "
        struct S { int8_t a; uint8_t b; int16_t c; float16_t h; uint16_t d; int i; int64_t l;
                   uint64_t u; double x; bool yes; i8vec3 v; };
        layout(binding = 0, scalar) buffer In { S s; };
        layout(binding = 1, std430) buffer Out { S t; };
        void main() { t = s; t.i = s.a + s.c; t.h = s.h * 2.0hf; }";
    let Some(mut form) = Form::glsl("comp", source) else { return };
    let others = |form: &Form| form.fields()[1..].to_vec();
    let generated = others(&form);
    assert_eq!(others(form.set("s.a: int8_t = -128")), generated);
    form.set(
        "s.b: uint8_t = 255
        s.c: int16_t = 121
        s.h: float16_t = 0.1
        s.d: uint16_t = 65535
        s.l: int64_t = -9007199254740993
        s.u: uint64_t = 18446744073709551615
        s.x: double = 1e300
        s.yes: uint = true
        s.v: i8vec3 = -1 2 -3",
    )
    .gives(
        "t.a: int8_t = -128
        t.b: uint8_t = 255
        t.c: int16_t = 121
        t.h: float16_t = 0.2
        t.d: uint16_t = 65535
        t.i: int = -7
        t.l: int64_t = -9007199254740993
        t.u: uint64_t = 18446744073709551615
        t.x: double = 1e300
        t.yes: uint = 1
        t.v: i8vec3 = -1 2 -3",
    );
}

#[test]
fn matrices_go_column_by_column_in_either_order() {
    let source = "
        layout(binding = 0, std140) uniform U { layout(row_major) mat2x3 r; mat2x3 c[2]; } u;
        layout(binding = 1, std430) buffer Out { vec3 first; layout(row_major) mat2x3 sum; };
        void main() { first = u.r[0]; sum = u.r + u.c[1]; }";
    let Some(mut form) = Form::glsl("comp", source) else { return };
    form.inputs = Data::default();
    form.set("u.r: mat2x3 = 1 2 3, 4 5 6\nu.c[1]: mat2x3 = 10 20 30, 40 50 60")
        .gives("first: vec3 = 1.0 2.0 3.0\nsum: mat2x3 = 11.0 22.0 33.0 44.0 55.0 66.0");
    // std140 gives each row of `r` 16 bytes.
    let row = |entry: &spvlab_run::Words| (entry.offset.unwrap(), entry.words.clone());
    let rows = Vec::from_iter(form.inputs.buffers[..3].iter().map(row));
    let bits = |values: [f32; 2]| values.map(f32::to_bits).to_vec();
    assert_eq!(rows, [(0, bits([1., 4.])), (16, bits([2., 5.])), (32, bits([3., 6.]))]);
}

#[test]
fn structs_arrays_blocks_and_constants_have_fields() {
    let source = "
        struct Light { vec3 at; float power[2]; };
        layout(constant_id = 3) const int N = 2;
        layout(constant_id = 4) const bool ON = false;
        layout(constant_id = 5) const double BIAS = 0.5;
        layout(push_constant) uniform P { layout(offset = 16) int pick; } push;
        layout(binding = 0, std140) uniform U { Light lights[3]; vec4 tints[N]; } ubo;
        layout(binding = 1) buffer B { int value; } many[2][3];
        layout(binding = 2) buffer Out { float grid[2][2]; double biased; };
        void main() {
            grid[1][0] = ubo.lights[push.pick].power[1] + ubo.tints[N - 1].w;
            if (ON) many[1][2].value *= -1;
            biased = BIAS;
        }";
    let Some(mut form) = Form::glsl("comp", source) else { return };
    form.has_fields("N: int = 2\nON: bool = false\nBIAS: double = 0.5");
    form.set(
        "N: int = 3
        ON: bool = true
        BIAS: double = -0.1
        push.pick: int = 2
        ubo.lights[2].power: float[2] = 1 20
        ubo.tints[2]: vec4 = vec4(0, 0, 0, 0.5f)
        many[1][2].value: int = 7",
    )
    .gives("many[1][2].value: int = -7\ngrid[1][0]: float = 20.5\nbiased: double = -0.1");
}

#[test]
fn a_length_need_not_fill_its_last_word() {
    let source = "
        layout(binding = 0) buffer In { uint8_t bytes[]; };
        layout(binding = 1) buffer Out { int count; };
        void main() { count = bytes.length(); }";
    let Some(mut form) = Form::glsl("comp", source) else { return };
    form.has_fields("bytes.length(): uint = 1024");
    form.set("bytes: uint8_t[] = 1 2 3 4 5").gives("count: int = 5");
    form.set("bytes: uint8_t[] = 9 …").has_fields("bytes: uint8_t[] = 9 2 3 4 5");
    form.inputs = form.table().inputs.with_next_seed();
    form.gives("count: int = 5");
    form.set("bytes.length(): uint =").gives("count: int = 64");
}

#[test]
fn an_array_that_is_too_short_is_read_out_of_bounds() {
    let Some(mut form) = Form::page_case("sum.comp") else { return };
    form.set("n: uint = 3").has_fields("x.length(): uint = no end");
    let table = form.set("x: float[] = 1 2").table();
    assert_eq!(outputs(&table), ["total: float = undefined"]);
    assert!(
        table.endings[0].clone().unwrap().undefined_behaviour.unwrap().contains("out of bounds")
    );
}

#[test]
fn a_long_array_costs_few_fields_and_little_json() {
    let source = "
        layout(binding = 0) buffer B { float x[]; };
        void main() { for (int i = 0; i < x.length(); i++) x[i] *= 2.0; }";
    let Some(mut form) = Form::glsl("comp", source) else { return };
    form.inputs = form.table().with_short_arrays(&form.inputs).unwrap();
    form.has_fields("x.length(): uint = 8");
    let table = form.set("x.length(): uint = 50000\nx[40000]: float = 1.5").table();
    assert_eq!(table.is_cut, [true, true]);
    assert!(table.fields.len() < 100 && table.outputs.len() < 100);
    assert!(serde_json::to_string(&table.inputs).unwrap().len() < 400);
    assert_eq!(outputs(&form.search("x[40000]"))[0], "x[40000]: float = 3.0");
}

#[test]
fn memory_takes_its_type_from_the_pointer_and_a_texel_from_its_image() {
    let source = "
        layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { Node next; int value; };
        layout(push_constant) uniform P { Node head; };
        layout(binding = 0, rgba32i) uniform iimage2D picture;
        void main() {
            head.value = head.next.value * 2;
            imageStore(picture, ivec2(1, 2), -imageLoad(picture, ivec2(3, 4)));
        }";
    let Some(mut form) = Form::glsl("comp", source) else { return };
    form.set("head.next.value: int = -4\npicture[3, 4]: ivec4 = 1 -2 3 -4")
        .gives("picture[1, 2]: ivec4 = -1 2 -3 4\nhead.value: int = -8");
}

#[test]
fn a_module_without_names_has_typed_fields() {
    let source = "
        layout(binding = 0) buffer In { int a; float b[]; };
        layout(location = 2) flat in int shift;
        layout(location = 1) out int result;
        void main() { result = a + shift + int(b[0]); }";
    let Some(mut form) = Form::glsl_with("frag", source, &["-g0"]) else { return };
    let labels = Vec::from_iter(form.table().fields.into_iter().map(|field| field.label));
    let buffer = labels[1].strip_suffix(".0: int").filter(|id| id.starts_with('%')).unwrap();
    form.set(&format!("location 2: int = -1\n{buffer}.0: int = -8\n{buffer}.1: float[] = 2"))
        .gives("location 1: int = -7");
}

#[test]
fn inputs_of_the_first_release_mean_what_they_did() {
    let Some(mut form) = Form::page_case("array-length.comp") else { return };
    let whole =
        r#"{"buffers":[{"set":0,"binding":0,"words":[1065353216,1073741824],"floats":[0,1]}]}"#;
    form.inputs = serde_json::from_str(whole).unwrap();
    form.has_fields("x.length(): uint = 2\nx: float[] = 1.0 2.0");
    form.gives("total: float = 3.0\ncount: int = 2");
    assert_eq!(serde_json::to_string(&form.table().inputs).unwrap(), whole);

    // With an offset the buffer has no end, and the rest of it is zero.
    form.inputs = serde_json::from_str(&whole.replace("\"words", "\"offset\":4,\"words")).unwrap();
    form.has_fields("x.length(): uint = 1024\nx[0]: float = 0.0\nx[2]: float = 2.0");
    form.gives("total: float = 3.0\ncount: int = 1024");
}
