#pragma once

#include <json.h>

/* A JSON string from users' text, without the bytes that are not UTF-8. */
struct json_object *cli_json_text(const char *text);
