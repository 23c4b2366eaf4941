/* A geometry shader's streams are parameters, so every function on the way to an EmitVertex() gets them. */
#include "backend_hlsl/native.h"
#include "backend_hlsl/stages.h"

enum { MAX_STREAMS = 4, MAX_INVOCATIONS = 32 };

typedef struct Streams {
    Shader *shader;
    unsigned count;
    Map passing; /* the functions that take the streams, as their last parameters */
    Function *append;
} Streams;

static bool uses_stream(const Expr *expr)
{
    return expr_is_op(expr, OP_EMIT_VERTEX) || expr_is_op(expr, OP_END_PRIMITIVE);
}

static void count_streams(Walker *walker, Expr *expr)
{
    Streams *streams = walker->state;
    if (!uses_stream(expr) || expr->args[0]->values[0].i < streams->count)
        return;
    require_model(streams->shader, 50, expr->location, "a second vertex stream");
    if (expr->args[0]->values[0].i >= MAX_STREAMS ||
        streams->shader->module->layout.output_primitive != PRIMITIVE_POINTS)
        unsupported(streams->shader, expr->location, "Direct3D has %d vertex streams, and several for points only",
                    MAX_STREAMS);
    streams->count = (unsigned)expr->args[0]->values[0].i + 1;
}

static Variable *add_stream(Shader *shader, Function *function)
{
    Primitive primitive = shader->module->layout.output_primitive;
    Variable *stream = add_parameter(shader->module, function, "stream", shader->outputs->type, DIRECTION_INOUT);
    set_spelling(shader, stream,
                 (Spelling){.wrapper = primitive == PRIMITIVE_POINTS  ? "PointStream"
                                       : primitive == PRIMITIVE_LINES ? "LineStream"
                                                                      : "TriangleStream"});
    return stream;
}

static Variable **streams_of(Streams *streams, Function *function)
{
    if (!map_get_pointer(&streams->passing, function)) {
        for (unsigned i = 0; i < streams->count; i++)
            add_stream(streams->shader, function);
        map_put_pointer(streams->shader->arena, &streams->passing, function, function);
    }
    return function->parameters.items + function->parameters.count - streams->count;
}

static void pass_streams(Walker *walker, Expr *expr)
{
    Streams *streams = walker->state;
    const Builder *b = &walker->builder;
    if (uses_stream(expr)) {
        Expr *stream = make_variable(b, streams_of(streams, walker->function)[expr->args[0]->values[0].i]);
        Expr *effect = expr->op == OP_EMIT_VERTEX
                           ? make_call(b, streams->append, &stream)
                           : make_native(streams->shader, b, type_void(), "$0.RestartStrip()", ARGS(stream));
        effect->op = OP_NATIVE_EFFECT;
        replace_expr(expr, effect);
    } else if (expr->kind == EXPR_CALL && map_get_pointer(&streams->passing, expr->callee)) {
        unsigned own = expr->callee->parameters.count - streams->count;
        Expr **args = NEW_ARRAY(b->arena, Expr *, expr->callee->parameters.count);
        for (unsigned i = 0; i < expr->callee->parameters.count; i++)
            args[i] = i < own ? expr->args[i] : make_variable(b, streams_of(streams, walker->function)[i - own]);
        replace_expr(expr, make_call(b, expr->callee, args));
    }
}

static Function *build_append(Shader *shader)
{
    Function *append = new_function(shader->module, "emit_vertex", type_void());
    append->has_effects = true;
    Variable *stream = add_stream(shader, append);
    Builder b = builder_at_end(shader->module, &append->body);
    Variable *record = emit_output_record(shader, &b, NULL);
    emit_native(shader, &b, "$0.Append($1)", ARGS(make_variable(&b, stream), make_variable(&b, record)));
    return append;
}

static const char *attributes(const Shader *shader, Location location)
{
    const StageLayout *layout = &shader->module->layout;
    const char *text =
        arena_printf(shader->arena, "[maxvertexcount(%u)]\n", layout->output_vertices ? layout->output_vertices : 1);
    unsigned components = 0;
    FOR_EACH (member, shader->outputs->type->members)
        components += member.type->rows;
    if ((uint64_t)components * layout->output_vertices > 1024)
        unsupported(shader, location, "%u vertices of %u components are past Direct3D's 1024", layout->output_vertices,
                    components);
    if (layout->invocations <= 1)
        return text;
    require_model(shader, 50, location, "a geometry shader with several invocations");
    if (layout->invocations > MAX_INVOCATIONS)
        unsupported(shader, location, "Direct3D runs at most %d invocations of a geometry shader", MAX_INVOCATIONS);
    return arena_printf(shader->arena, "%s[instance(%u)]\n", text, layout->invocations);
}

void build_geometry_entry(Shader *shader, Function *entry, Function *body)
{
    static const struct {
        const char *name;
        unsigned vertices;
    } inputs[] = {[PRIMITIVE_POINTS] = {"point", 1},
                  [PRIMITIVE_LINES] = {"line", 2},
                  [PRIMITIVE_LINES_ADJACENCY] = {"lineadj", 4},
                  [PRIMITIVE_TRIANGLES] = {"triangle", 3},
                  [PRIMITIVE_TRIANGLES_ADJACENCY] = {"triangleadj", 6}};
    Module *module = shader->module;
    Builder b = builder_at_end(module, &entry->body);
    unsigned vertices = inputs[module->layout.input_primitive].vertices;
    Variable *records =
        add_parameter(module, entry, "input", type_array(b.arena, shader->inputs->type, vertices), DIRECTION_IN);
    set_spelling(shader, records, (Spelling){.before = inputs[module->layout.input_primitive].name});
    set_spelling(shader, entry, (Spelling){.before = attributes(shader, entry->location)});
    emit_unpack_vertices(shader, &b, records, vertices);
    emit_system_inputs(shader, &b, entry);
    emit_call(&b, body);

    Streams streams = {.shader = shader, .count = 1, .append = build_append(shader)};
    visit_exprs(module, count_streams, &streams);
    visit_exprs(module, pass_streams, &streams);
    streams_of(&streams, entry);
    walk_function(&(Walker){.state = &streams, .leave_expr = pass_streams}, module, entry);
    insert_function(module, streams.append, module->functions.items[0]);
}
