#include "analysis/parse/names.h"

#include <ctype.h>

#include "common/map.h"
#include "common/text.h"

enum { LONGEST_BUILTIN = 64 };

/* Whether glslang must see the word as it is, if only to refuse it as a name. */
static bool keeps_spelling(const Unit *unit, Language language, const char *word)
{
    size_t length = strlen(word);
    bool may_be_swizzle = length <= 4 && strspn(word, "xyzwrgbastpq") == length;
    if (may_be_swizzle || length > LONGEST_BUILTIN || strncmp(word, "gl_", 3) == 0 || strcmp(word, "main") == 0)
        return true;
    return is_builtin_function(language, word) || is_keyword(unit->language, unit->dialect == DIALECT_VULKAN, word);
}

typedef struct Renaming {
    Arena *arena;
    Map names;
} Renaming;

static void claim(Renaming *renaming, const Unit *unit, Language language, const Token *name)
{
    if (name && !keeps_spelling(unit, language, name->text))
        map_put(renaming->arena, &renaming->names, name->text, name);
}

/* Where an extension may be the one that brings a function, the author's can be an overload of it. */
static bool may_overload_extension(const Unit *unit, const Declaration *declaration)
{
    if (declaration->kind != DECLARES_FUNCTION)
        return false;
    const char *name = declaration->name->text;
    FOR_EACH (extension, unit->enabled_extensions) {
        if (strstr(extension, "subgroup") && strncmp(name, "subgroup", 8) == 0)
            return true;
        if (strstr(extension, "standard_derivatives") && word_in(name, "dFdx dFdy fwidth"))
            return true;
    }
    return false;
}

static void claim_globals(Renaming *renaming, const Unit *unit, int version)
{
    Language language = unit->language;
    language.version = version > language.version ? version : language.version;
    FOR_EACH (declaration, unit->declarations) {
        if (may_overload_extension(unit, declaration))
            continue;
        claim(renaming, unit, declaration->kind == DECLARES_FUNCTION ? language : unit->language, declaration->name);
        claim(renaming, unit, unit->language, declaration->instance);
        if (declaration->kind == DECLARES_BLOCK && !declaration->instance)
            FOR_EACH (member, declaration->members)
                claim(renaming, unit, unit->language, member->name);
    }
}

/* A qualifier of a later version, such as `sample`, is a name where no word follows it. */
static bool is_later_qualifier_as_name(const Unit *unit, const Token *token)
{
    return token[1].kind != TOKEN_WORD &&
           word_in(token->text, "centroid invariant flat smooth noperspective patch sample subroutine precise coherent "
                                "volatile restrict readonly writeonly buffer shared") &&
           !is_keyword(unit->language, false, token->text);
}

static void mark_unit(const Renaming *renaming, Unit *unit, int version)
{
    for (Token *token = unit->tokens.items; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_WORD)
            token->renamed = map_get(&renaming->names, token->text) || strstr(token->text, RENAMED_SUFFIX) ||
                             (version > unit->language.version && is_later_qualifier_as_name(unit, token));
    FOR_EACH (declaration, unit->declarations) {
        FOR_EACH (name, declaration->layout)
            name->renamed = false;
        FOR_EACH (member, declaration->members)
            FOR_EACH (name, member->layout)
                name->renamed = false;
    }
}

void mark_renamed_words(Arena *arena, UnitList units, int version)
{
    Renaming renaming = {.arena = arena};
    FOR_EACH (unit, units)
        claim_globals(&renaming, unit, version);
    FOR_EACH (unit, units)
        mark_unit(&renaming, unit, version);
}

const char *without_renaming(Arena *arena, const char *text)
{
    Text plain = {.arena = arena};
    for (const char *suffix; (suffix = strstr(text, RENAMED_SUFFIX));) {
        const char *after = suffix + strlen(RENAMED_SUFFIX);
        bool ends_word = !isalnum((unsigned char)*after) && *after != '_';
        text_append(&plain, text, (ends_word ? suffix : after) - text);
        text = after;
    }
    text_add(&plain, text);
    return text_string(&plain);
}
