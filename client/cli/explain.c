/* refract explain: a reply's analysis, in words. */
#include <string.h>

#include "client/cli/diagnostics.h"
#include "client/cli/files.h"
#include "client/cli/session.h"

typedef struct Explanation {
    Text text;
    const Sources *sources;
    const char *gradients; /* the option, as resolved */
} Explanation;

static const char *word(const json_t *object, const char *name)
{
    const char *value = json_string_value(json_object_get(object, name));
    return value ? value : "";
}

static bool holds(const json_t *object, const char *name)
{
    return json_is_true(json_object_get(object, name));
}

static Place place_of(const json_t *object)
{
    return (Place){word(object, "file"), (int)json_integer_value(json_object_get(object, "line"))};
}

static void say(Explanation *explanation, const char *sentence)
{
    add_styled(&explanation->text, STYLE_PLAIN, "  %s", sentence);
    text_add(&explanation->text, "\n");
}

static void remark(Explanation *explanation, const json_t *subject, const char *label, const char *message)
{
    add_remark(&explanation->text, explanation->sources, place_of(subject), STYLE_NOTE, label, message);
}

static void explain_divergence(Explanation *explanation, const json_t *loop)
{
    const json_t *cause = json_object_get(loop, "cause");
    const char *exit = word(cause, "exit");
    Arena *arena = explanation->text.arena;
    const char *what = strcmp(exit, "condition") == 0 ? "its condition" : arena_printf(arena, "this '%s'", exit);
    if (cause)
        remark(explanation, cause, "because",
               arena_printf(arena, "%s depends on '%s', which differs from one fragment to the next", what,
                            word(cause, "source")));
    say(explanation, "Neighbouring fragments can be on different turns, so GLSL leaves derivatives undefined there.");
    if (holds(loop, "lod0"))
        say(explanation, "To choose the mip level, take dFdx and dFdy before the loop and use textureGrad.");
    else
        say(explanation, "The gradients stay because of --gradients keep; the mip level may be wrong near edges.");
}

static void explain_loop(Explanation *explanation, const char *function, const json_t *loop)
{
    const char *verdict = holds(loop, "lod0") ? "samples at level 0" : "keeps its gradients";
    remark(explanation, loop, "loop", arena_printf(explanation->text.arena, "in '%s', %s", function, verdict));
    if (holds(loop, "divergent") && (holds(loop, "lod0") || strcmp(explanation->gradients, "keep") == 0)) {
        explain_divergence(explanation, loop);
    } else if (holds(loop, "divergent")) {
        say(explanation,
            "It is divergent, but --gradients lod0 changes only loops that a jump can leave or cut short.");
    } else if (!holds(loop, "lod0")) {
        say(explanation, "Nothing that differs between neighbouring fragments decides how many turns it takes.");
    } else if (strcmp(explanation->gradients, "lod0") == 0) {
        say(explanation,
            "--gradients lod0 does this in and under every loop with a break, continue, return or discard.");
        say(explanation, "This loop is not divergent itself; --gradients auto changes only those that are.");
    } else {
        say(explanation, "It is not divergent itself, but it runs inside a loop that is.");
    }
    text_add(&explanation->text, "\n");
}

static void explain_timing(Explanation *explanation, const json_t *finding)
{
    static const char *const EFFECTS[][2] = {
        {"branch", "decides a branch"},
        {"loop", "decides how long a loop runs"},
        {"logical", "decides whether the right side of && or || runs"},
        {"coordinate", "decides where another lookup reads"},
        {"level", "decides the mip level of another lookup"},
        {"vertex_sampler", "is read in a vertex shader"},
    };
    const char *effect = word(finding, "rule");
    for (size_t i = 0; i < COUNT_OF(EFFECTS); i++)
        if (strcmp(word(finding, "rule"), EFFECTS[i][0]) == 0)
            effect = EFFECTS[i][1];
    remark(explanation, finding, "timing",
           arena_printf(explanation->text.arena, "what '%s' holds %s, so it can change the run time",
                        word(finding, "sampler"), effect));
}

static void explain_loops(Explanation *explanation, const json_t *stage)
{
    size_t i, j;
    json_t *function, *loop;
    json_array_foreach (json_object_get(stage, "functions"), i, function)
        json_array_foreach (json_object_get(function, "loops"), j, loop)
            if (holds(loop, "gradient"))
                explain_loop(explanation, word(function, "name"), loop);
}

static const char *explain_reply(const Sources *sources, const RefractReply *reply)
{
    json_t *json = json_loads(refract_json(reply), JSON_ALLOW_NUL, NULL);
    Explanation explanation = {{.arena = sources->arena}, sources, word(json_object_get(json, "options"), "gradients")};
    const char *name;
    json_t *stage, *finding;
    size_t i;
    json_object_foreach (json_object_get(json, "analysis"), name, stage)
        explain_loops(&explanation, stage);
    if (explanation.text.length == 0)
        text_add(&explanation.text, "No loop needs gradients, so none was given level 0.\n");
    json_object_foreach (json_object_get(json, "analysis"), name, stage)
        json_array_foreach (json_object_get(stage, "timing"), i, finding)
            explain_timing(&explanation, finding);
    json_decref(json);
    return text_string(&explanation.text);
}

ExitCode run_explain(Session *session)
{
    Arguments *arguments = &session->arguments;
    arguments->no_warnings = true;
    Sources sources;
    RefractReply *reply;
    ExitCode code = translate_operands(session, &sources, &reply);
    choose_color(arguments->color, stdout);
    code = code ? code : write_file(session->arena, "-", explain_reply(&sources, reply));
    refract_reply_free(reply);
    return code;
}
