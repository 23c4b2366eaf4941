#include "client/cli/files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/paths.h"

FILE *open_input(const char *path)
{
    return strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
}

void close_input(FILE *stream)
{
    int cause = errno;
    if (stream != stdin)
        fclose(stream);
    errno = cause;
}

bool read_file(const char *path, Text *contents)
{
    FILE *stream = open_input(path);
    if (!stream)
        return false;
    char block[16 * 1024];
    for (size_t size; contents->length <= MAX_INPUT_BYTES && (size = fread(block, 1, sizeof block, stream)) > 0;)
        text_append(contents, block, size);
    if (contents->length > MAX_INPUT_BYTES)
        errno = EFBIG;
    bool complete = contents->length <= MAX_INPUT_BYTES && !ferror(stream);
    close_input(stream);
    return complete;
}

static const char *volatile unfinished_file;

static void remove_unfinished_file(int signal_number)
{
    if (unfinished_file)
        unlink(unfinished_file);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void remove_when_interrupted(const char *path)
{
    static const int SIGNALS[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    unfinished_file = path;
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        if (signal(SIGNALS[i], remove_unfinished_file) == SIG_IGN)
            signal(SIGNALS[i], SIG_IGN);
}

/* Failure shows when a file is made there. */
static void make_directories(Arena *arena, const char *path)
{
    if (!path[0] || is_directory(path))
        return;
    make_directories(arena, directory_of(arena, path));
    mkdir(path, 0777);
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static void open_temporary(Arena *arena, Output *output, mode_t mode)
{
    /* A symbolic link stays one: it is the file behind it that is replaced. */
    char *resolved = realpath(output->path, NULL);
    if (resolved)
        output->path = arena_strdup(arena, resolved);
    free(resolved);
    const char *directory = directory_of(arena, output->path);
    make_directories(arena, directory);
    char *temporary = arena_strdup(arena, join_path(arena, directory, ".refract-XXXXXX"));
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return;
    remove_when_interrupted(temporary);
    fchmod(descriptor, mode);
    output->temporary = temporary;
    output->stream = fdopen(descriptor, "wb");
}

ExitCode open_output(Arena *arena, const char *path, Output *output)
{
    struct stat status;
    *output = (Output){.path = path};
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        *output = (Output){.stream = stdout, .path = "standard output"};
    else if (stat(path, &status) != 0)
        open_temporary(arena, output, new_file_mode());
    else if (S_ISREG(status.st_mode))
        open_temporary(arena, output, status.st_mode & 0777);
    else
        output->stream = fopen(path, "wbe");
    return output->stream ? EXIT_OK : complain_of_file("write", path);
}

ExitCode close_output(Output *output, ExitCode code)
{
    bool written = !ferror(output->stream);
    written &= (output->stream == stdout ? fflush(stdout) : fclose(output->stream)) == 0;
    if (code == EXIT_OK && (!written || (output->temporary && rename(output->temporary, output->path) != 0)))
        code = complain_of_file("write", output->path);
    if (code != EXIT_OK && output->temporary)
        unlink(output->temporary);
    unfinished_file = NULL;
    return code;
}

ExitCode write_file(Arena *arena, const char *path, const char *text)
{
    Output output;
    ExitCode code = open_output(arena, path, &output);
    if (code != EXIT_OK)
        return code;
    fputs(text, output.stream);
    return close_output(&output, EXIT_OK);
}
