#include "db/dashboard/token.h"

#include "src/core/atomic.h"
#include "src/core/file.h"
#include "src/core/lines.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { RANDOM_BYTES = 24, FEWEST_LETTERS = 16, MAX_FILE_BYTES = 1 << 20 };

colltune_status ct_token_parse(const char *text, const char *origin, ct_token *token,
                               colltune_error *error)
{
    char *copy = ct_format("%s", text);
    const char *word = ct_trim(copy + ct_mark_length(copy));
    size_t length = strlen(word);
    bool sound = length > 0 && length < CT_TOKEN_SIZE;
    for (size_t i = 0; i < length; i++)
        sound &= word[i] > ' ' && word[i] <= '~';
    *token = (ct_token){""};
    if (sound)
        memcpy(token->text, word, length);
    free(copy);
    return sound
               ? COLLTUNE_OK
               : CT_FAIL(
                     error, COLLTUNE_ERR_INPUT,
                     "%s must hold a token, which is one word of ASCII, of up to %d letters, and nothing else",
                     origin, CT_TOKEN_SIZE - 1);
}

colltune_status ct_token_read(const char *path, ct_token *token, colltune_error *error)
{
    char *text = NULL;
    CT_TRY(ct_file_read(path, MAX_FILE_BYTES, &text, error));
    colltune_status status = ct_token_parse(text, path, token, error);
    free(text);
    return status;
}

static colltune_status make(const char *path, colltune_error *error)
{
    unsigned char secret[RANDOM_BYTES];
    if (getentropy(secret, sizeof secret) != 0)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot make a token: %s", strerror(errno));
    char text[2 * RANDOM_BYTES + 2];
    for (size_t i = 0; i < sizeof secret; i++)
        snprintf(text + 2 * i, sizeof text - 2 * i, "%02x\n", secret[i]);
    return ct_create_private_file(path, text, error);
}

colltune_status ct_token_provide(const char *directory, const char *name, ct_token *token,
                                 bool *made, colltune_error *error)
{
    char *path = ct_format("%s/%s", directory, name);
    *made = access(path, F_OK) != 0;
    colltune_status status = *made ? make(path, error) : COLLTUNE_OK;
    if (status == COLLTUNE_OK)
        status = ct_token_read(path, token, error);
    if (status == COLLTUNE_OK && strlen(token->text) < FEWEST_LETTERS)
        status =
            CT_FAIL(error, COLLTUNE_ERR_INPUT,
                    "the token in %s is shorter than %d letters; delete the file to get a new one",
                    path, FEWEST_LETTERS);
    free(path);
    return status;
}

bool ct_token_matches(const ct_token *token, const char *offered)
{
    ct_token other = {""};
    if (snprintf(other.text, sizeof other.text, "%s", offered) >= CT_TOKEN_SIZE)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < CT_TOKEN_SIZE; i++)
        difference |= token->text[i] ^ other.text[i];
    return difference == 0;
}
