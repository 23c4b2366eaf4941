#include "client/cli/diagnostics.h"

#include <string.h>

enum { LONGEST_EXCERPT = 200 };

const char *place_text(const Sources *sources, Place place)
{
    const SourceFile *file = file_named(sources, place.name);
    const char *path = !file ? place.name : is_standard_input(file) ? "<stdin>" : file->path;
    if (!path[0])
        return "refract";
    return place.line > 0 ? arena_printf(sources->arena, "%s:%d", path, place.line) : path;
}

static const char *find_line(const SourceFile *file, int line)
{
    const char *at = start_of_text(text_string(&file->text));
    for (; line > 1 && *at; line--) {
        at += strcspn(at, "\r\n");
        at += at[0] == '\r';
        at += at[0] == '\n';
    }
    return at;
}

static void add_excerpt(Text *text, const Sources *sources, Place place)
{
    const SourceFile *file = file_named(sources, place.name);
    /* After #line the numbers are not the file's, and with NUL bytes it is not text that we can show. */
    if (!file || place.line <= 0 || file->directives.renumbers_lines ||
        strlen(text_string(&file->text)) != file->text.length)
        return;
    const char *line = find_line(file, place.line);
    size_t length = strcspn(line, "\r\n");
    if (length == 0)
        return;
    bool is_cut = length > LONGEST_EXCERPT;
    add_styled(text, STYLE_PLAIN, "%5d | %.*s%s", place.line, is_cut ? LONGEST_EXCERPT : (int)length, line,
               is_cut ? "..." : "");
    text_add(text, "\n");
}

void add_remark(Text *text, const Sources *sources, Place place, Style style, const char *label, const char *message)
{
    add_styled(text, STYLE_BOLD, "%s: ", place_text(sources, place));
    add_styled(text, style, "%s: ", label);
    add_styled(text, STYLE_PLAIN, "%s", message);
    text_add(text, "\n");
    add_excerpt(text, sources, place);
}

/* The daemon speaks of a request's includes, where our user thinks of files and -I. */
static const char *message_for_user(const Sources *sources, const RefractDiagnostic *diagnostic)
{
    const SourceFile *file = file_named(sources, diagnostic->file);
    if (!file)
        return diagnostic->message;
    FOR_EACH (name, file->missing) {
        const char *opening = arena_printf(sources->arena, "cannot include '%s':", name);
        if (strncmp(diagnostic->message, opening, strlen(opening)) == 0)
            return arena_printf(sources->arena, "%s no such file beside this one or in a -I directory", opening);
    }
    return diagnostic->message;
}

ExitCode describe_reply(Text *text, const Sources *sources, const RefractReply *reply, const Arguments *arguments)
{
    ExitCode code = exit_code_of(reply);
    if (code != EXIT_OK && code != EXIT_BAD_SHADER)
        return check_reply(reply);
    bool has_error = false;
    const RefractDiagnostic *diagnostic;
    for (size_t i = 0; (diagnostic = refract_diagnostic(reply, i)); i++) {
        if (!diagnostic->is_error && arguments->no_warnings)
            continue;
        bool is_error = diagnostic->is_error || arguments->warnings_are_errors;
        has_error |= is_error;
        add_remark(text, sources, (Place){diagnostic->file, diagnostic->line}, is_error ? STYLE_ERROR : STYLE_WARNING,
                   is_error ? "error" : "warning", message_for_user(sources, diagnostic));
    }
    if (code == EXIT_BAD_SHADER && !has_error)
        add_remark(text, sources, (Place){sources->files.items[0]->name, 0}, STYLE_ERROR, "error",
                   refract_message(reply));
    return has_error ? EXIT_BAD_SHADER : code;
}
