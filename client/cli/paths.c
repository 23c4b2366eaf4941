#include "client/cli/paths.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "client/refract.h"
#include "common/text.h"

char *replace_all(Arena *arena, const char *text, char old, char new)
{
    char *copy = arena_strdup(arena, text);
    for (char *at = copy; (at = strchr(at, old));)
        *at++ = new;
    return copy;
}

const char *join_path(Arena *arena, const char *directory, const char *path)
{
    if (path[0] == '/' || !directory[0])
        return path;
    return arena_printf(arena, "%s%s%s", directory, directory[strlen(directory) - 1] == '/' ? "" : "/", path);
}

const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *directory_of(Arena *arena, const char *path)
{
    size_t length = (size_t)(file_name_of(path) - path);
    return arena_strndup(arena, path, length > 1 ? length - 1 : length);
}

const char *normal_path(Arena *arena, const char *path)
{
    Strings parts = {0};
    char *rest = arena_strdup(arena, path);
    for (const char *part; (part = strsep(&rest, "/"));) {
        bool is_up = strcmp(part, "..") == 0;
        if (is_up && parts.count > 0 && strcmp(parts.items[parts.count - 1], "..") != 0)
            parts.count--;
        else if (part[0] && strcmp(part, ".") != 0 && !(is_up && path[0] == '/'))
            PUSH(arena, parts, part);
    }
    Text normal = {.arena = arena};
    text_add(&normal, path[0] == '/' ? "/" : "");
    FOR_EACH (part, parts)
        text_printf(&normal, "%s%s", INDEX_OF(part) ? "/" : "", part);
    return text_string(&normal);
}

const char *common_directory(Arena *arena, const char *first, const char *second)
{
    for (size_t length; (length = strlen(first)) > 1; first = directory_of(arena, first))
        if (strncmp(first, second, length) == 0 && (second[length] == '/' || second[length] == '\0'))
            break;
    return first;
}

static const char *extension_of(const char *path)
{
    const char *dot = strrchr(file_name_of(path), '.');
    return dot ? dot + 1 : NULL;
}

const char *without_extension(Arena *arena, const char *path)
{
    const char *extension = extension_of(path);
    return extension ? arena_strndup(arena, path, (size_t)(extension - 1 - path)) : path;
}

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_same_file(const char *first, const char *second)
{
    struct stat one, other;
    return stat(first, &one) == 0 && S_ISREG(one.st_mode) && stat(second, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

int stage_named(const char *word)
{
    static const char *const WORDS[REFRACT_STAGE_COUNT][6] = {
        [REFRACT_VERT] = {"vert", "vs", "vsh", "glslv", "vertex"},
        [REFRACT_TESC] = {"tesc", "tcs"},
        [REFRACT_TESE] = {"tese", "tes"},
        [REFRACT_GEOM] = {"geom", "gs", "gsh", "geometry"},
        [REFRACT_FRAG] = {"frag", "fs", "fsh", "glslf", "fragment"},
        [REFRACT_COMP] = {"comp", "cs", "csh", "compute"},
    };
    for (int stage = 0; stage < REFRACT_STAGE_COUNT; stage++)
        for (const char *const *known = WORDS[stage]; *known; known++)
            if (strcasecmp(word, *known) == 0)
                return stage;
    return REFRACT_NONE;
}

static const char *without_glsl(Arena *arena, const char *path)
{
    const char *extension = extension_of(path);
    return extension && strcasecmp(extension, "glsl") == 0 ? without_extension(arena, path) : path;
}

int stage_of_path(Arena *arena, const char *path)
{
    const char *extension = extension_of(without_glsl(arena, path));
    return extension ? stage_named(extension) : REFRACT_NONE;
}

const char *shader_stem(Arena *arena, const char *path)
{
    const char *stem = without_glsl(arena, path);
    return stage_of_path(arena, path) == REFRACT_NONE ? stem : without_extension(arena, stem);
}
