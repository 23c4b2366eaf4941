#include "tests/backend/harness.h"

static void stages_posted_apart_agree(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_VERT,
               V450 "out vec2 uv; layout(location = 1) out float fog; out mat2 basis; void main() { uv = vec2(1); }");
    expect_fields(translated(f), "stages/vert/outputs/@uv", "{'semantic': 'TEXCOORD', 'semantic_index': 0}");
    expect_fields(translated(f), "stages/vert/outputs/@basis", "{'semantic_index': 2}");
    fixture_reset(f);
    add_shader(
        f, STAGE_FRAG,
        V450
        "in mat2 basis; in vec2 uv; layout(location = 1) in float fog; out vec4 c; void main() { c = vec4(basis); }");
    expect_fields(translated(f), "stages/frag/inputs/@basis", "{'semantic_index': 2}");
}

static void varyings_are_packed_past_the_limit(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_VERT, V450 "out vec3 a[39]; out vec2 b; out vec4 unread; void main() { b = vec2(1); }");
    add_shader(f, STAGE_FRAG, V450 "in vec3 a[39]; in vec2 b; out vec4 c; void main() { c = vec4(a[38], b.x); }");
    const json_t *reply = translated(f);
    expect_fields(reply, "stages/frag/inputs/@b", "{'semantic_index': 29, 'component': 1, 'packed': true}");
    assert_null(at(reply, "stages/vert/outputs/@unread"));
    PUSH(&f->arena, f->request.options.feedback_varyings, "unread");
    expect_fields(translated(f), "stages/vert/outputs/@unread", "{'semantic_index': 29, 'component': 3}");
}

static void attributes_and_targets_take_free_locations(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_VERT,
               V450 "in mat2 m; layout(location = 1) in vec4 p; in float w; void main() { gl_Position = p * m[1].x * w "
                    "* gl_VertexID; }");
    add_shader(f, STAGE_FRAG,
               V450 "layout(location = 0, index = 1) out vec4 factor; layout(location = 0) out vec4 c; void main() { c "
                    "= factor = vec4(1); }");
    const json_t *reply = translated(f);
    expect_fields(reply, "reflection/attributes/@m", "{'location': 2, 'semantic_index': 2}");
    expect_fields(reply, "reflection/attributes/@w", "{'location': 0}");
    expect_fields(reply, "reflection/outputs/@factor", "{'target': 0, 'index': 1}");
    expect_fields(reply, "reflection/constant_buffers/0/members/0", "{'name': 'gl_BaseVertex', 'type': 'int'}");
    expect_contains(hlsl_of(reply, "frag"), "factor : SV_Target1");
}

static void needs_come_with_warnings(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_VERT,
               V450 "flat out int id; layout(binding = 0) uniform atomic_uint n; void main() { gl_PointSize = 2.0; id "
                    "= int(atomicCounterIncrement(n)); }");
    add_shader(f, STAGE_FRAG, V450 "flat in int id; out vec4 c; void main() { c = vec4(gl_PointCoord, id, 1); }");
    expect_fields(translated(f), "reflection",
                  "{'needs': ['point_size', 'point_coord', 'last_provoking_vertex', 'feature_level_11_1']}");
    assert_int_equal(f->context.diagnostics.count, 4);
}

static void a_lone_evaluation_shader_gets_a_hull(void **state)
{
    Fixture *f = *state;
    f->request.options.patch_vertices = 5;
    add_shader(f, STAGE_TESE, V450 "layout(isolines) in; void main() { gl_Position = gl_in[4].gl_Position; }");
    const json_t *reply = translated(f);
    expect_fields(reply, "stages/tesc", "{'profile': 'hs_5_0'}");
    expect_contains(hlsl_of(reply, "tesc"), "[outputcontrolpoints(5)]");
    expect_fields(reply, "reflection/constant_buffers/0/members/@gl_TessLevelOuter",
                  "{'initial': [1.0, 1.0, 1.0, 1.0]}");
}

static void a_lone_control_shader_is_refused(void **state)
{
    Fixture *f = *state;
    f->request.options.patch_vertices = 3;
    add_shader(f, STAGE_TESC, V450 "layout(vertices = 3) out; void main() { gl_TessLevelInner[0] = 1.0; }");
    expect_unsupported(f, "post the evaluation shader");
}

static void a_refusal_names_line_and_model(void **state)
{
    Fixture *f = *state;
    f->request.options.model = 40;
    add_shader(f, STAGE_FRAG, V450 "uniform sampler2D t; out vec4 c; void main() {\nc = textureGather(t, vec2(0)); }");
    expect_unsupported(f, "frag0:3: this form of textureGather needs shader model 4.1");
    fixture_reset(f);
    f->request.options.model = 40;
    add_shader(f, STAGE_FRAG, V450 "out vec4 c; void main() {\n\nc = vec4(gl_HelperInvocation); }");
    expect_unsupported(f, "frag0:4: gl_HelperInvocation needs shader model 5.0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(stages_posted_apart_agree),
        FIXTURE_TEST(varyings_are_packed_past_the_limit),
        FIXTURE_TEST(attributes_and_targets_take_free_locations),
        FIXTURE_TEST(needs_come_with_warnings),
        FIXTURE_TEST(a_lone_evaluation_shader_gets_a_hull),
        FIXTURE_TEST(a_lone_control_shader_is_refused),
        FIXTURE_TEST(a_refusal_names_line_and_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
