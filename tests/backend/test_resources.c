#include "tests/backend/harness.h"

static void loose_uniforms_share_one_layout(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_VERT,
               V450 "uniform float gain = 0.5; uniform mat3 turn; uniform vec4 idle; void main() { gl_Position = "
                    "vec4(turn[0], gain); }");
    add_shader(f, STAGE_FRAG,
               V450 "struct Light { bool on; vec2 range[2]; }; uniform Light lights[2]; uniform float gain; out vec4 c;"
                    "void main() { c = lights[1].on ? lights[0].range[1].xyxy : vec4(gain); }");
    const json_t *reply = translated(f), *loose = at(reply, "reflection/constant_buffers/@$default");
    expect_fields(loose, "", "{'register': 0, 'size': 160, 'stages': ['vert', 'frag']}");
    expect_fields(loose, "members/@gain", "{'offset': 0, 'initial': [0.5]}");
    expect_fields(loose, "members/@turn", "{'offset': 16, 'matrix_stride': 16, 'row_major': false}");
    expect_fields(loose, "members/@lights[1].on", "{'offset': 112, 'type': 'bool'}");
    expect_fields(loose, "members/@lights[1].range", "{'offset': 128, 'array_size': 2, 'array_stride': 16}");
    assert_null(at(loose, "members/@idle"));
    expect_contains(hlsl_of(reply, "frag"), "Light lights[2] : packoffset(c4);");
}

static void blocks_keep_their_offsets(void **state)
{
    Fixture *f = *state;
    add_shader(
        f, STAGE_FRAG,
        V450 "struct Lamp { float power; vec3 tint; }; out vec4 c;"
             "layout(std140, binding = 3) uniform Scene { bool dark; Lamp lamp; layout(row_major) mat2x3 m; } scene[2];"
             "void main() { c = scene[1].lamp.tint.xyzz; }");
    const json_t *reply = translated(f), *second = at(reply, "reflection/constant_buffers/@Scene[1]");
    expect_fields(second, "", "{'register': 4, 'binding': 4, 'size': 96}");
    expect_fields(second, "members/@Scene.dark", "{'offset': 0, 'type': 'bool'}");
    expect_fields(second, "members/@Scene.lamp.tint", "{'offset': 32}");
    expect_fields(second, "members/@Scene.m", "{'offset': 48, 'row_major': true}");
    expect_contains(hlsl_of(reply, "frag"), "float padding_2;\n    float3 tint;");
}

static void samplers_in_structs_are_flattened(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_FRAG,
               V450
               "struct Layer { sampler2D maps[3]; float weight; }; uniform Layer layers[2]; out vec4 c;"
               "vec4 get(Layer l) { return texture(l.maps[2], vec2(l.weight)); } void main() { c = get(layers[1]); }");
    const json_t *reply = translated(f);
    expect_fields(reply, "reflection/textures/@layers[1].maps",
                  "{'register': 3, 'sampler_register': 3, 'array_size': 3}");
    expect_fields(reply, "reflection/constant_buffers/0/members/@layers[1].weight", "{'offset': 16, 'type': 'float'}");
    expect_contains(hlsl_of(reply, "frag"), "maps[5].Sample(");
}

static const char TWO_SETS[] =
    V450 "layout(set = 0, binding = 1) uniform sampler2D a; layout(set = 2, binding = 1) uniform sampler2D b;"
         "layout(location = 0) out vec4 c; void main() { c = texture(a, vec2(0)) + texture(b, vec2(0)); }";

static void sets_are_spaces_or_free_registers(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_FRAG, TWO_SETS);
    const json_t *reply = translated(f);
    expect_fields(reply, "reflection/textures/@a", "{'register': 1}");
    expect_fields(reply, "reflection/textures/@b", "{'register': 0, 'set': 2, 'binding': 1}");
    f->request.options.model = 51;
    expect_fields(translated(f), "reflection/textures/@b", "{'register': 1, 'space': 2}");
}

static void overrides_win_unless_they_clash(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_FRAG, TWO_SETS);
    PUSH(&f->arena, f->request.options.registers, (RegisterOverride){"b", 1, 7, UNSET});
    const json_t *reply = translated(f);
    expect_fields(reply, "reflection/textures/@b", "{'register': 1, 'sampler_register': 7}");
    expect_fields(reply, "reflection/textures/@a", "{'register': 0, 'sampler_register': 1}");
    PUSH(&f->arena, f->request.options.registers, (RegisterOverride){"a", 1, UNSET, UNSET});
    expect_unsupported(f, "both a and b at t1");
}

static void stages_share_registers_only_past_a_limit(void **state)
{
    Fixture *f = *state;
    for (int count = 6; count <= 7; count++) {
        fixture_reset(f);
        add_shader(f, STAGE_VERT,
                   V450 "uniform sampler2D v[10]; void main() { gl_Position = texture(v[9], vec2(0)); }");
        add_shader(f, STAGE_FRAG,
                   arena_printf(&f->arena,
                                V450 "uniform sampler2D p[%d]; out vec4 c; void main() { c = texture(p[0], vec2(0)); }",
                                count));
        expect_fields(translated(f), "reflection/textures/@p",
                      count == 6 ? "{'register': 10, 'sampler_register': 10}"
                                 : "{'register': 10, 'sampler_register': 0}");
    }
}

static void fetched_textures_give_up_their_samplers(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_FRAG,
               V450 "uniform usampler2D ids[12]; uniform sampler2D maps[12]; out vec4 c;"
                    "void main() { c = texelFetch(ids[1], ivec2(texture(maps[1], vec2(0))), 0); }");
    const json_t *reply = translated(f);
    expect_fields(reply, "reflection/textures/@maps", "{'register': 12, 'sampler_register': 0}");
    assert_null(at(reply, "reflection/textures/@ids/sampler_register"));
}

static void only_written_buffers_are_uavs(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_FRAG,
               V450 "layout(std430, binding = 0) buffer In { vec4 given[]; }; layout(std430, binding = 1) buffer Out { "
                    "uint count; };"
                    "layout(std430, binding = 1) buffer Alias { int signed_count; }; layout(location = 2) out vec4 c;"
                    "void main() { c = given[atomicAdd(count, 1u) + uint(signed_count)]; }");
    const json_t *reply = translated(f);
    expect_fields(reply, "reflection/storage_buffers/@In", "{'view': 'srv', 'register': 0}");
    expect_fields(reply, "reflection/storage_buffers/@Out", "{'view': 'uav', 'register': 3}");
    expect_fields(reply, "reflection/storage_buffers/@Alias", "{'view': 'uav', 'register': 3}");
    expect_fields(reply, "reflection", "{'needs': []}");
}

static void model_3_gives_each_value_a_register(void **state)
{
    Fixture *f = *state;
    f->request.options.model = 30;
    add_shader(f, STAGE_FRAG,
               "#version 120\nuniform float a; uniform int n; void main() { gl_FragColor = vec4(a * float(n)); }");
    const json_t *reply = translated(f);
    expect_fields(reply, "reflection/constant_buffers/0/members/@n", "{'offset': 16, 'type': 'int'}");
    expect_contains(hlsl_of(reply, "frag"), "uniform float4 n[1] : register(c1);");
}

static void limits_are_named(void **state)
{
    Fixture *f = *state;
    add_shader(f, STAGE_FRAG, V450 "uniform vec4 big[4097]; out vec4 c; void main() { c = big[0]; }");
    expect_unsupported(f, "65536 bytes");
    fixture_reset(f);
    add_shader(f, STAGE_COMP,
               V450 "layout(local_size_x = 1) in;\nshared vec4 big[2049]; void main() { big[0] = vec4(1); }");
    expect_unsupported(f, "32768 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(loose_uniforms_share_one_layout),
        FIXTURE_TEST(blocks_keep_their_offsets),
        FIXTURE_TEST(samplers_in_structs_are_flattened),
        FIXTURE_TEST(sets_are_spaces_or_free_registers),
        FIXTURE_TEST(overrides_win_unless_they_clash),
        FIXTURE_TEST(stages_share_registers_only_past_a_limit),
        FIXTURE_TEST(only_written_buffers_are_uavs),
        FIXTURE_TEST(model_3_gives_each_value_a_register),
        FIXTURE_TEST(limits_are_named),
        FIXTURE_TEST(fetched_textures_give_up_their_samplers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
