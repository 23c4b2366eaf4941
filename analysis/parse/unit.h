/* One shader source on its way to glslang. */
#ifndef REFRACT_PARSE_UNIT_H
#define REFRACT_PARSE_UNIT_H

#include "analysis/parse/declarations.h"
#include "analysis/parse/language.h"
#include "common/request.h"

typedef struct Unit {
    Stage stage;
    Dialect dialect;
    Language language;
    Location version_at; /* the line is 0 where there is no #version */
    TokenList tokens;    /* preprocessed */
    LIST(const char *) enabled_extensions;
    bool all_invariant;
    DeclarationList declarations;
} Unit;

typedef LIST(Unit *) UnitList;

#endif
