/* Changed bytes seldom get past glslang, so most mutations swap words, copy statements or add options. */
#include <ctype.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

static const char *const OPTIONS[] = {"&model=3.0",        "&model=4.0",      "&model=5.1",
                                      "&model=6.6",        "&flip_y=false",   "&gradients=lod0",
                                      "&gradients=keep",   "&dialect=vulkan", "&line_directives=true",
                                      "&split_loops=true", "&timing=enforce", "&draw_buffers=3",
                                      "&last_stage=false"};

static const char *const WORDS[] = {
    "float",   "int",   "uint",     "bool", "vec2", "vec4",       "ivec3",   "bvec2",     "mat2",
    "mat3x4",  "dvec2", "const",    "in",   "out",  "inout",      "uniform", "precise",   "flat",
    "shared",  "if",    "while",    "mod",  "mix",  "dFdx",       "texture", "sampler2D", "samplerCubeShadow",
    "image3D", "main",  "register", "0",    "1e39", "2147483647", "1000000", "true",      "gl_FragCoord"};

static const char *const STATEMENTS[] = {
    "break;",       "continue;",  "return;", "discard;", "default:",  "case 1:", "for (int n = 0; n < 300; n++)",
    "while (true)", "if (false)", "else",    "{}",       "barrier();"};

typedef struct Input {
    char *text;
    size_t size, room;
    unsigned seed;
} Input;

static size_t pick(Input *input, size_t count)
{
    return (size_t)rand_r(&input->seed) % count;
}

#define PICK_FROM(input, list) bytes_of_string((list)[pick(input, COUNT_OF(list))])

static int is_in_word(int character)
{
    return isalnum(character) || character == '_';
}

static int is_in_line(int character)
{
    return character != '\n';
}

/* A run of such characters around a random place; it may be empty. */
static Bytes pick_run(Input *input, int (*belongs)(int))
{
    size_t start = pick(input, input->size), end = start;
    while (start && belongs((unsigned char)input->text[start - 1]))
        start--;
    while (end < input->size && belongs((unsigned char)input->text[end]))
        end++;
    return (Bytes){input->text + start, end - start};
}

static size_t replace(Input *input, Bytes old, Bytes new)
{
    char copy[500];
    if (new.size > sizeof copy || input->size - old.size + new.size > input->room)
        return input->size;
    memcpy(copy, new.data, new.size);
    char *at = input->text + (old.data - input->text);
    memmove(at + new.size, at + old.size, input->size - (size_t)(at - input->text) - old.size);
    memcpy(at, copy, new.size);
    return input->size - old.size + new.size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    Input input = {(char *)data, size, room, seed};
    const char *query_end = memchr(data, '\n', size);
    if (!query_end)
        return LLVMFuzzerMutate(data, size, room);
    Bytes word = pick_run(&input, is_in_word), line = pick_run(&input, is_in_line), line_start = {line.data, 0};
    switch (pick(&input, 8)) {
    case 0:
        return replace(&input, (Bytes){query_end, 0}, PICK_FROM(&input, OPTIONS));
    case 1:
        return replace(&input, word, PICK_FROM(&input, WORDS));
    case 2:
    case 3:
        return replace(&input, word, pick_run(&input, is_in_word));
    case 4:
        return replace(&input, line_start, PICK_FROM(&input, STATEMENTS));
    case 5:
        return replace(&input, line_start, pick_run(&input, is_in_line));
    case 6:
        return replace(&input, line, (Bytes){"", 0});
    default:
        return LLVMFuzzerMutate(data, size, room);
    }
}
