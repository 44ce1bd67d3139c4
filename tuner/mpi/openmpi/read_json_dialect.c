#include "tuner/mpi/openmpi/read_json_dialect.h"

#include "src/core/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n"
#define REFUSED "?"

/* An unknown escape stands for its letter. Each of these returns what follows its token. */
static const char *respell_string(const char *in, FILE *out)
{
    fputc(*in++, out);
    for (; *in && *in != '"'; in++) {
        bool is_escape = in[0] == '\\' && in[1];
        if (is_escape && strchr("\"\\/bfnrtu", in[1]))
            fputc('\\', out);
        in += is_escape;
        fputc(*in, out);
    }
    if (*in)
        fputc(*in++, out);
    return in;
}

/* 010 and 1. are refused. 1e3 and 4096.0 are not integers, though cJSON cannot tell them from one.
 */
static const char *respell_number(const char *in, FILE *out)
{
    const char *digits = in + (*in == '-');
    const char *whole_end = digits + strspn(digits, DIGITS);
    const char *end = whole_end + strspn(whole_end, DIGITS ".eE+-");
    char *parsed_end = NULL;
    (void)strtod(in, &parsed_end);
    if ((*digits == '0' && whole_end > digits + 1) || whole_end == digits || parsed_end != end ||
        (*whole_end == '.' && !isdigit((unsigned char)whole_end[1])))
        fputs(REFUSED, out);
    else if (end > whole_end)
        fputs("0.5", out);
    else
        fwrite(in, 1, (size_t)(end - in), out);
    return end;
}

char *ct_respell_openmpi_json(const char *text)
{
    char *respelt = NULL;
    FILE *out = ct_text_stream(&respelt);
    char before = '['; /* the last letter outside spaces */
    for (const char *in = text; *in;) {
        char letter = *in;
        if (letter == '"') {
            in = respell_string(in, out);
        } else if (letter == '-' || isdigit((unsigned char)letter)) {
            in = respell_number(in, out);
        } else {
            in++;
            bool is_last_comma = letter == ',' && !strchr("[{,:", before) &&
                                 strspn(in + strspn(in, SPACES), "]}") > 0;
            bool is_odd_space = iscntrl((unsigned char)letter) && !strchr(SPACES, letter);
            fputc(is_last_comma ? ' ' : is_odd_space ? *REFUSED : letter, out);
        }
        before = (char)(strchr(SPACES, letter) ? before : letter);
    }
    fclose(out);
    return respelt;
}
