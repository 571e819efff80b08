//! Stage inputs and outputs, built-ins and payloads.

use super::*;

#[test]
fn a_vertex_shader_has_its_attributes_and_built_ins() {
    let source = "
        layout(location = 0) in dvec2 wide;
        layout(location = 1) in i16vec2 narrow;
        layout(location = 2) in mat2 turn;
        layout(location = 0) out Block { int64_t big; vec2 turned[2]; } block;
        layout(location = 4) out float forgotten;
        void main() {
            gl_Position = vec4(wide, narrow);
            block.big = gl_VertexIndex;
            block.turned = vec2[](turn[1], turn[0]);
        }";
    let Some(mut form) = Form::glsl("vert", source) else { return };
    form.set(
        "wide: dvec2 = 0.5 -2
        narrow: i16vec2 = -3 4
        turn: mat2 = 1 2 3 4
        gl_VertexIndex: int = -7",
    )
    .gives(
        "gl_Position: vec4 = 0.5 -2.0 -3.0 4.0
        block.big: int64_t = -7
        block.turned[0]: vec2 = 3.0 4.0
        block.turned[1]: vec2 = 1.0 2.0
        forgotten: float = unwritten",
    );
}

#[test]
fn the_fragments_of_a_quad_are_set_together_or_alone() {
    let source = "
        layout(location = 0) in float u;
        layout(location = 1) flat in int mode;
        layout(location = 0) out float color;
        void main() { color = gl_FrontFacing ? u * mode : 0.0; }";
    let Some(mut form) = Form::glsl("frag", source) else { return };
    form.has_fields("u: float = differs by invocation: see below");
    form.set("u: float, invocation 2 = 4\ngl_FrontFacing: bool = true\nmode: int = -2");
    assert_eq!(outputs(&form.table())[2], "color: float, invocation 2 = -8.0");
    form.set("u: float = 0.25").gives("color: float = -0.5");

    // A picture keeps what is flat.
    let drawn = form.table().picture_inputs.unwrap();
    let locations = drawn.locations.iter().map(|entry| (entry.location, entry.words[0] as i32));
    assert_eq!(Vec::from_iter(locations), [(Some(1), -2)]);
}

#[test]
fn a_geometry_shader_reads_an_array_of_blocks_and_emits_vertices() {
    let source = "
        layout(lines) in;
        layout(points, max_vertices = 2) out;
        layout(location = 0) out float size;
        void main() {
            for (int i = 0; i < 2; i++) { size = gl_in[i].gl_PointSize; EmitVertex(); }
        }";
    let Some(mut form) = Form::glsl("geom", source) else { return };
    let table =
        form.set("gl_in[0].gl_PointSize: float = 1\ngl_in[1].gl_PointSize: float = 2").table();
    assert_eq!(
        outputs(&table)[..2],
        ["size: float, vertex 0 = 1.0", "size: float, vertex 1 = 2.0"]
    );
}

#[test]
fn a_hit_shader_has_its_payload_attributes_and_record() {
    let source = "
        struct Payload { vec2 color; int depth; };
        layout(location = 0) rayPayloadInEXT Payload payload;
        layout(location = 1) callableDataEXT Payload call;
        layout(shaderRecordEXT) buffer Record { int step; };
        hitAttributeEXT vec2 weights;
        void main() {
            payload.color = weights * gl_RayTmaxEXT;
            payload.depth += step;
            call = payload;
            executeCallableEXT(3, 1);
        }";
    let Some(mut form) = Form::glsl("rchit", source) else { return };
    form.set(
        "weights: vec2 = 1 2\ngl_RayTmaxEXT: float = 0.5\npayload.depth: int = 1\nstep: int = -8",
    )
    .gives(
        "payload.color: vec2 = 0.5 1.0
            payload.depth: int = -7
            weights: vec2 = 1.0 2.0
            side effect 1 = OpExecuteCallableKHR 3 0.5 1.0 -7 (invocation 0)",
    );
}
