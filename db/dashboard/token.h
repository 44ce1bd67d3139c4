/* Bearer tokens. No message ever quotes one. */
#ifndef CT_TOKEN_H
#define CT_TOKEN_H

#include "src/core/status.h"

enum { CT_TOKEN_SIZE = 4096 };

typedef struct {
    char text[CT_TOKEN_SIZE]; /* filled up with NULs */
} ct_token;

/* Takes the one word of a text; `origin` names the text in messages. */
colltune_status ct_token_parse(const char *text, const char *origin, ct_token *token,
                               colltune_error *error);

colltune_status ct_token_read(const char *path, ct_token *token, colltune_error *error);

/* Reads a server's token, after making a random one if the file is not there. */
colltune_status ct_token_provide(const char *directory, const char *name, ct_token *token,
                                 bool *made, colltune_error *error);

/* Its time does not tell how much of the token was right. */
bool ct_token_matches(const ct_token *token, const char *offered);

#endif
