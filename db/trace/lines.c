#include "db/trace/lines.h"

#include "db/trace/chains.h"
#include "src/core/lines.h"
#include "src/core/memory.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

struct ct_trace {
    CT_LIST(ct_stream) ranks;
    ct_chain_file sorted; /* where a line starts with its number in place of the rank */
    ct_line_buffer joined;
};

/* Takes a number and the space after it from the line, or gives -1. Old traces write "p3". */
static long take_number(char **line)
{
    char *end = *line + (**line == 'p');
    if (!isdigit((unsigned char)*end))
        return -1;
    long number = strtol(end, &end, 10);
    if (*end != ' ' && *end != '\t')
        return -1;
    *line = end + strspn(end, " \t");
    return number;
}

static colltune_status take_rank(const ct_stream *s, char **line, int *rank, colltune_error *error)
{
    long number = take_number(line);
    if (number < 0)
        return BAD(error, "%s:%zu: a line must start with a rank and an action", s->path, s->line);
    if (number >= CT_MAX_TRACE_RANKS)
        return BAD(error, "%s:%zu: more than the limit of %d ranks", s->path, s->line,
                   CT_MAX_TRACE_RANKS);
    *rank = (int)number;
    return COLLTUNE_OK;
}

/* A rank has no buffer until it has been met, so that a stray large number costs little. */
static ct_stream *slot_for(ct_trace *trace, int rank)
{
    while (trace->ranks.count <= (size_t)rank)
        CT_APPEND(trace->ranks, (ct_stream){0});
    return &trace->ranks.items[rank];
}

static colltune_status sort_line(ct_trace *trace, const ct_stream *whole, char *line,
                                 colltune_error *error)
{
    int rank = 0;
    CT_TRY(take_rank(whole, &line, &rank, error));
    ct_stream *s = slot_for(trace, rank);
    if (!s->held)
        *s = ct_chain_begin(&trace->sorted, whole->path);
    char label[32];
    char *start = label + sizeof label;
    *--start = ' ';
    for (size_t number = whole->line; number > 0; number /= 10)
        *--start = (char)('0' + number % 10);
    CT_TRY(
        ct_chain_append(&trace->sorted, s, start, (size_t)(label + sizeof label - start), error));
    CT_TRY(ct_chain_append(&trace->sorted, s, line, strlen(line), error));
    return ct_chain_append(&trace->sorted, s, "\n", 1, error);
}

static colltune_status sort_by_rank(ct_trace *trace, ct_stream *whole, colltune_error *error)
{
    CT_TRY(ct_chain_file_create(&trace->sorted, error));
    for (char *line = NULL;;) {
        CT_TRY(ct_stream_next(whole, &trace->joined, &line, error));
        if (!line)
            break;
        CT_TRY(sort_line(trace, whole, line, error));
    }
    for (size_t i = 0; i < trace->ranks.count; i++)
        if (trace->ranks.items[i].held)
            CT_TRY(ct_chain_end(&trace->ranks.items[i], error));
    return COLLTUNE_OK;
}

/* SimGrid lists paths from where it ran, which may not be where the list is, then or now. */
static char *find_listed(const char *list, const char *entry)
{
    int folder = (int)(basename(list) - list);
    const char *tail = basename(entry);
    for (tail -= tail > entry; tail > entry && tail[-1] != '/';)
        tail--;
    char *tries[] = {ct_format("%.*s%s", *entry == '/' ? 0 : folder, list, entry),
                     ct_format("%.*s%s", folder, list, tail), ct_format("%s", entry)};
    char *found = NULL;
    for (size_t i = 0; i < CT_LENGTH(tries); i++) {
        if (!found && access(tries[i], F_OK) == 0)
            found = tries[i];
        else
            free(tries[i]);
    }
    return found;
}

static colltune_status add_listed(ct_trace *trace, const char *path, colltune_error *error)
{
    ct_stream s = ct_stream_of(path);
    char *line = NULL;
    int rank = 0;
    colltune_status status = ct_stream_next(&s, &trace->joined, &line, error);
    if (status == COLLTUNE_OK)
        status = line ? take_rank(&s, &line, &rank, error) : BAD(error, "%s is empty", path);
    ct_stream *slot = status == COLLTUNE_OK ? slot_for(trace, rank) : NULL;
    if (slot && slot->path && strcmp(slot->path, path) != 0)
        status = BAD(error, "%s and %s are both of rank %d", slot->path, path, rank);
    if (slot && !slot->path)
        *slot = s;
    else
        ct_stream_free(&s);
    return status;
}

static colltune_status read_list(ct_trace *trace, ct_stream *list, colltune_error *error)
{
    for (char *line = NULL;;) {
        CT_TRY(ct_stream_next(list, &trace->joined, &line, error));
        if (!line)
            return COLLTUNE_OK;
        char *path = find_listed(list->path, ct_trim(line));
        if (!path)
            return BAD(error,
                       "%s:%zu: \"%.200s\" is neither a rank's action nor a file that exists",
                       list->path, list->line, line);
        colltune_status status = add_listed(trace, path, error);
        free(path);
        CT_TRY(status);
    }
}

static bool is_action_line(char *line)
{
    return line && take_number(&line) >= 0 && isalpha((unsigned char)*line);
}

static colltune_status find_ranks(ct_trace *trace, ct_stream *given, colltune_error *error)
{
    char *line = NULL;
    CT_TRY(ct_stream_next(given, &trace->joined, &line, error));
    if (!line)
        return BAD(error, "%s is empty", given->path);
    bool is_list = !is_action_line(line);
    ct_stream_rewind(given);
    if (is_list)
        CT_TRY(read_list(trace, given, error));
    /* A list may name a single file, with the lines of all ranks. */
    if (is_list && trace->ranks.count == 1) {
        ct_stream_free(given);
        *given = trace->ranks.items[--trace->ranks.count];
        ct_stream_rewind(given);
        is_list = false;
    }
    if (!is_list)
        CT_TRY(sort_by_rank(trace, given, error));
    for (size_t i = 0; i < trace->ranks.count; i++)
        if (!trace->ranks.items[i].held)
            return BAD(error, "%s has rank %zu but no rank %zu", given->path,
                       trace->ranks.count - 1, i);
    return COLLTUNE_OK;
}

colltune_status ct_trace_open(const char *path, ct_trace **trace, colltune_error *error)
{
    ct_trace *opened = ct_allocate(1, sizeof *opened);
    opened->sorted.descriptor = -1;
    ct_stream given = ct_stream_of(path);
    colltune_status status = find_ranks(opened, &given, error);
    ct_stream_free(&given);
    if (status != COLLTUNE_OK) {
        ct_trace_close(opened);
        return status;
    }
    ct_trace_rewind(opened);
    *trace = opened;
    return COLLTUNE_OK;
}

void ct_trace_close(ct_trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->ranks.count; i++)
        ct_stream_free(&trace->ranks.items[i]);
    if (trace->sorted.descriptor >= 0)
        close(trace->sorted.descriptor);
    free(trace->ranks.items);
    free(trace->joined.text);
    free(trace);
}

int ct_trace_ranks(const ct_trace *trace)
{
    return (int)trace->ranks.count;
}

void ct_trace_rewind(ct_trace *trace)
{
    for (size_t i = 0; i < trace->ranks.count; i++)
        ct_stream_rewind(&trace->ranks.items[i]);
}

const char *ct_trace_file(const ct_trace *trace, int rank)
{
    return trace->ranks.items[rank].path;
}

colltune_status ct_trace_next_line(ct_trace *trace, int rank, char **text, size_t *number,
                                   colltune_error *error)
{
    ct_stream *s = &trace->ranks.items[rank];
    CT_TRY(ct_stream_next(s, &trace->joined, text, error));
    if (!*text)
        return COLLTUNE_OK;
    if (s->chain_file >= 0) {
        *number = (size_t)take_number(text);
        return COLLTUNE_OK;
    }
    int stated = 0;
    CT_TRY(take_rank(s, text, &stated, error));
    *number = s->line;
    return stated == rank ? COLLTUNE_OK
                          : BAD(error, "%s:%zu: a line of rank %d in the file of rank %d", s->path,
                                s->line, stated, rank);
}

static bool starts_like_trace(const char *path, bool may_be_list)
{
    ct_stream s = ct_stream_of(path);
    char *line = NULL;
    ct_line_buffer joined = {0};
    bool readable = ct_stream_next(&s, &joined, &line, NULL) == COLLTUNE_OK && line;
    bool like = readable && is_action_line(line);
    char *listed = readable && !like && may_be_list ? find_listed(path, ct_trim(line)) : NULL;
    like = like || (listed && starts_like_trace(listed, false));
    free(listed);
    free(joined.text);
    ct_stream_free(&s);
    return like;
}

bool ct_looks_like_trace(const char *path)
{
    return starts_like_trace(path, true);
}
