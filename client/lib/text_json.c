#include "client/lib/text_json.h"

#include <stdlib.h>

json_t *text_json(const char *text, size_t size)
{
    json_t *json = json_stringn(text, size);
    char *wide = json ? NULL : malloc(2 * size + 1);
    if (!wide)
        return json;
    size_t length = 0;
    for (size_t start = 0, end = 0; start < size; start = end) {
        while (end < size && (text[end] & 0x80) == (text[start] & 0x80))
            end++;
        json_t *valid = json_stringn(text + start, end - start);
        for (size_t i = start; i < end; i++) {
            if (!valid)
                wide[length++] = (char)(0xC0 | (unsigned char)text[i] >> 6);
            wide[length++] = (char)(valid ? text[i] : text[i] & 0xBF);
        }
        json_decref(valid);
    }
    json = json_stringn(wide, length);
    free(wide);
    return json;
}
