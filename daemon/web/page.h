/* The page served at /: one HTML document, which assemble.sh builds from the files in this folder. Link libweb.a. */
#ifndef REFRACT_DAEMON_WEB_PAGE_H
#define REFRACT_DAEMON_WEB_PAGE_H

#include <stddef.h>

extern const unsigned char web_page[];
extern const size_t web_page_size;

#endif
