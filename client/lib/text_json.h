#ifndef REFRACT_CLIENT_LIB_TEXT_JSON_H
#define REFRACT_CLIENT_LIB_TEXT_JSON_H

#include <jansson.h>

/* Comments and file names may hold any bytes, and JSON only UTF-8. So each run of other bytes goes as Latin-1. */
json_t *text_json(const char *text, size_t size);

#endif
