#include "analysis/parse/source_checks.h"

#include "analysis/parse/source_limits.h"
#include "common/map.h"

void check_tokens(Context *context, const Unit *unit)
{
    unsigned depth = 0, operators = 0;
    unsigned operators_outside[MAX_NESTING + 1] = {0};
    for (const Token *token = unit->tokens.items; token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_PUNCTUATOR)
            continue;
        if (token_opens(token)) {
            if (++depth > MAX_NESTING)
                fail(context, FAILURE_LIMIT, token->location, "brackets nest more than %d deep", MAX_NESTING);
            operators_outside[depth] = operators += token_is(token, "[");
        } else if (token_closes(token) || token_is(token, ",") || token_is(token, ";")) {
            operators = operators_outside[depth];
            depth -= depth && token_closes(token);
        } else if (!token_is(token, ".") && !token_is(token, ":")) {
            operators++;
        }
        if (operators > MAX_OPERATORS)
            fail(context, FAILURE_LIMIT, token->location, "an expression chains more than %d operators", MAX_OPERATORS);
    }
}

void check_block_names(Context *context, const Unit *unit)
{
    Map functions = {0};
    FOR_EACH (declaration, unit->declarations) {
        const Token *name = declaration->name;
        if (declaration->kind == DECLARES_FUNCTION)
            map_put(context->arena, &functions, name->text, name);
        else if (declaration->kind == DECLARES_BLOCK && name && map_get(&functions, name->text))
            fail(context, FAILURE_INVALID, name->location, "'%s' is already the name of a function", name->text);
    }
}

void check_versions_agree(Context *context, const UnitList stages[STAGE_COUNT])
{
    const Unit *first = NULL;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        FOR_EACH (unit, stages[stage]) {
            first = first ? first : unit;
            Language a = first->language, b = unit->language;
            if (unit->dialect == DIALECT_OPENGL && (a.es != b.es || (a.version == 100) != (b.version == 100)))
                fail(context, FAILURE_INVALID, unit->version_at,
                     "version %d%s cannot be linked with version %d%s of %s", b.version, b.es ? " es" : "", a.version,
                     a.es ? " es" : "", first->version_at.file);
        }
    }
}

/* On one line, a directive or a // comment swallows the code after it. */
static bool lost_line_breaks(const Source *source)
{
    if (strpbrk(source->text, "\r\n"))
        return false;
    const char *hash = strchr(source->text, '#'), *comment = strstr(source->text, "//");
    return (hash && strchr(hash, ';')) || (comment && strchr(comment, '}'));
}

void check_line_breaks_survived(Context *context, const Request *request)
{
    FOR_EACH (source, request->shaders)
        if (lost_line_breaks(&source))
            fail(context, FAILURE_INVALID, (Location){source.name, 1},
                 "the shader has lost its line breaks; `curl -d` removes newlines, so use `curl --data-binary`");
}
