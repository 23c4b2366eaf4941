#include "client/cli/plan.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void free_plan(Plan *plan)
{
    FOR_EACH (target, plan->targets)
        json_decref(target.recipe.options);
}

/* The programs of one directory, in the order in which their first shaders were met. */
typedef struct Programs {
    LIST(Target *) list;
    Map by_name;
} Programs;

/* Shaders with one stem are linked, but a compute shader is always a program of its own. */
static void add_shader(Plan *plan, Programs *programs, const char *path, const char *relative_path, int stage)
{
    const char *name = shader_stem(plan->arena, relative_path);
    const char *key = arena_printf(plan->arena, "%d %s", stage == REFRACT_COMP, name);
    Target *target = map_get(&programs->by_name, key);
    if (!target) {
        target = NEW(plan->arena, Target);
        *target = (Target){name, {.include_dirs = plan->arguments->include_dirs}};
        map_put(plan->arena, &programs->by_name, key, target);
        PUSH(plan->arena, programs->list, target);
    }
    PUSH(plan->arena, target->recipe.shaders, (Operand){path, stage});
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Links to directories are not followed, so there are no cycles. */
static ExitCode find_programs(Plan *plan, Programs *programs, const char *top, const char *under)
{
    const char *directory = join_path(plan->arena, top, under);
    struct dirent **entries;
    int count = scandir(directory, &entries, is_visible, alphasort);
    if (count < 0)
        return complain_of_file("read", directory);
    ExitCode code = EXIT_OK;
    for (int i = 0; i < count; i++) {
        const char *relative_path = join_path(plan->arena, under, arena_strdup(plan->arena, entries[i]->d_name));
        const char *path = join_path(plan->arena, top, relative_path);
        int stage = stage_of_path(plan->arena, path);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            code = code ? code : find_programs(plan, programs, top, relative_path);
        else if (stage != REFRACT_NONE)
            add_shader(plan, programs, path, relative_path, stage);
        free(entries[i]);
    }
    free(entries);
    return code;
}

ExitCode plan_directory(Plan *plan, const char *directory)
{
    Programs programs = {0};
    ExitCode code = find_programs(plan, &programs, directory, "");
    if (code == EXIT_OK && programs.list.count == 0)
        return complain(EXIT_USAGE, "no file in %s is named as a shader is (a.frag, a.frag.glsl, a.fs, ...)",
                        directory);
    FOR_EACH (target, programs.list) {
        target->recipe.options = json_incref(plan->arguments->options);
        PUSH(plan->arena, plan->targets, *target);
    }
    return code;
}
