/* A game that asks for a shader and goes on drawing frames until it comes.
 *
 *     cc game_loop.c -o game_loop $(pkg-config --cflags --libs refract)
 *     ./game_loop "$(refract start)"
 *
 * With no argument it uses the daemon at 127.0.0.1:7420. */
#include <stdio.h>
#include <threads.h>

#include <refract.h>

static const char VERTEX[] = "#version 300 es\n"
                             "uniform mat4 transform;\n"
                             "in vec3 position;\n"
                             "out vec2 uv;\n"
                             "void main() { uv = position.xy; gl_Position = transform * vec4(position, 1.0); }\n";

static const char FRAGMENT[] = "#version 300 es\n"
                               "precision mediump float;\n"
                               "uniform sampler2D albedo;\n"
                               "uniform vec4 tint;\n"
                               "in vec2 uv;\n"
                               "out vec4 color;\n"
                               "void main() { color = GAIN * tint * texture(albedo, uv); }\n";

static RefractReply *ask_for_material(RefractClient *client)
{
    RefractRequest *request = refract_request_new();
    refract_add_shader(request, REFRACT_VERT, "sprite.vert", VERTEX, sizeof VERTEX - 1);
    refract_add_shader(request, REFRACT_FRAG, "sprite.frag", FRAGMENT, sizeof FRAGMENT - 1);
    refract_define(request, "GAIN", "1.5");
    refract_set_string(request, "model", "5.0");
    RefractReply *reply = refract_submit(client, request);
    refract_request_free(request);
    return reply;
}

/* Stands for the game's own work, with a placeholder material. */
static void draw_frame(void)
{
    thrd_sleep(&(struct timespec){.tv_nsec = 1000000000 / 60}, NULL);
}

/* A real game passes each stage to D3DCompile, and builds its input layout and bindings from these. */
static void create_material(const RefractReply *reply)
{
    for (RefractStage stage = REFRACT_VERT; stage <= REFRACT_COMP; stage++)
        if (refract_hlsl(reply, stage))
            printf("compile %s() as %s\n", refract_entry_point(reply, stage), refract_profile(reply, stage));

    const RefractVariable *attribute;
    for (size_t i = 0; (attribute = refract_attribute(reply, i)); i++)
        printf("feed %s as %s%d\n", attribute->name, attribute->semantic, attribute->semantic_index);

    const RefractResource *albedo = refract_find_resource(reply, "albedo");
    if (albedo)
        printf("bind albedo to t%d and s%d\n", albedo->slot, albedo->sampler_slot);

    const RefractMember *tint = refract_find_member(reply, "tint");
    if (tint)
        printf("write tint at byte %d of b%d\n", tint->offset, tint->buffer->slot);
}

static void report_failure(const RefractReply *reply)
{
    fprintf(stderr, "no material: %s\n", refract_message(reply));
    const RefractDiagnostic *diagnostic;
    for (size_t i = 0; (diagnostic = refract_diagnostic(reply, i)); i++)
        fprintf(stderr, "%s:%d: %s\n", diagnostic->file, diagnostic->line, diagnostic->message);
    if (refract_status(reply) == REFRACT_UNREACHABLE)
        fputs("start refractd, or run: ./game_loop \"$(refract start)\"\n", stderr);
}

int main(int argc, char **argv)
{
    RefractClient *client = refract_client_new(argc > 1 ? argv[1] : NULL);
    RefractReply *reply = ask_for_material(client);

    int frames = 0;
    for (; refract_status(reply) == REFRACT_PENDING; frames++) {
        draw_frame();
        refract_poll(client);
    }

    bool succeeded = refract_status(reply) == REFRACT_OK;
    if (succeeded) {
        printf("ready in frame %d, %s\n", frames, refract_was_cached(reply) ? "from the cache" : "newly translated");
        create_material(reply);
    } else {
        report_failure(reply);
    }
    refract_reply_free(reply);
    refract_client_free(client);
    return succeeded ? 0 : 1;
}
