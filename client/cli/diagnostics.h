/* Diagnostics as a compiler prints them: file:line:, the message, and the source line beneath. */
#ifndef REFRACT_CLIENT_CLI_DIAGNOSTICS_H
#define REFRACT_CLIENT_CLI_DIAGNOSTICS_H

#include "client/cli/sources.h"

/* `name` is the daemon's for the file; "" or a line of 0 where it is not known. */
typedef struct Place {
    const char *name;
    int line;
} Place;

/* "fx/water.frag:12", with the path as the user would write it. */
const char *place_text(const Sources *sources, Place place);
/* `label` is "error" or the like. */
void add_remark(Text *text, const Sources *sources, Place place, Style style, const char *label, const char *message);

/* Appends all that there is to say of a reply, and returns the exit code that it earns. */
ExitCode describe_reply(Text *text, const Sources *sources, const RefractReply *reply, const Arguments *arguments);

#endif
