#include "db/trace/lines.h"

#include "db/lines.h"
#include "src/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

enum { CHUNK_BYTES = 8192, NO_CHUNK = -1 };

/* In the temporary file, each rank's text is a chain of these. */
typedef struct {
    off_t next;
    size_t size;
    char text[CHUNK_BYTES + 1];
} chunk;

/* No file stays open, since a trace can have more than a process may hold. */
typedef struct {
    char *path; /* NULL for a chain, whose lines start with their number in place of the rank */
    off_t first;
    off_t offset; /* of what is read or written next */
    chunk *held;
    size_t used;
    size_t line;
    bool after_return;
} stream;

struct ct_trace {
    char *path;
    CT_LIST(stream) ranks;
    int sorted; /* the temporary file, or -1 */
    off_t sorted_bytes;
    char *joined; /* a line that spans chunks */
    size_t joined_room;
};

static stream stream_of(const char *path)
{
    return (stream){ct_format("%s", path), .held = ct_allocate(1, sizeof(chunk))};
}

static void free_stream(stream *s)
{
    free(s->path);
    free(s->held);
}

static void rewind_stream(stream *s)
{
    *s = (stream){s->path, s->first, s->first, .held = s->held};
    s->held->size = 0;
}

/* At the end, it leaves an empty chunk. */
static colltune_status refill(const ct_trace *trace, stream *s, colltune_error *error)
{
    chunk *c = s->held;
    c->size = s->used = 0;
    if (!s->path) {
        if (s->offset != NO_CHUNK && pread(trace->sorted, c, sizeof *c, s->offset) != sizeof *c)
            return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot read a temporary file");
        s->offset = c->next;
        return COLLTUNE_OK;
    }
    int file = open(s->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = file < 0 ? -1 : pread(file, c->text, CHUNK_BYTES, s->offset);
    int cause = errno;
    if (file >= 0)
        close(file);
    if (size < 0)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot read %s: %s", s->path,
                       cause == ESPIPE ? "not a regular file" : strerror(cause));
    c->size = (size_t)size;
    c->text[size] = '\0';
    if (strlen(c->text) != c->size)
        return BAD(error, "%s holds NUL bytes; it must be UTF-8 text", s->path);
    s->used = s->offset == 0 && strncmp(c->text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    s->offset += size;
    return COLLTUNE_OK;
}

static void join(ct_trace *trace, size_t at, const char *text, size_t length)
{
    for (; trace->joined_room <= at + length; trace->joined_room *= 2)
        trace->joined = ct_grow(trace->joined, trace->joined_room, 1);
    memcpy(trace->joined + at, text, length + 1);
}

/* A line ends in LF, CRLF or CR. */
static colltune_status read_line(ct_trace *trace, stream *s, char **line, colltune_error *error)
{
    for (size_t joined = 0;;) {
        if (s->used == s->held->size)
            CT_TRY(refill(trace, s, error));
        if (s->held->size == 0) {
            *line = joined ? trace->joined : NULL;
            break;
        }
        s->used += s->after_return && s->held->text[s->used] == '\n';
        char *start = s->held->text + s->used;
        size_t length = strcspn(start, "\r\n");
        bool ends = start[length] != '\0';
        s->after_return = start[length] == '\r';
        s->used += length + ends;
        start[length] = '\0';
        if (joined + length > CT_MAX_TRACE_LINE)
            return BAD(error, "%s:%zu: longer than the limit of %d MiB",
                       s->path ? s->path : trace->path, s->line + 1, CT_MAX_TRACE_LINE >> 20);
        if (joined || !ends)
            join(trace, joined, start, length);
        *line = joined ? trace->joined : start;
        joined += length;
        if (ends)
            break;
    }
    s->line++;
    return COLLTUNE_OK;
}

/* The next line that is neither blank nor a comment. */
static colltune_status read_content(ct_trace *trace, stream *s, char **line, colltune_error *error)
{
    do {
        CT_TRY(read_line(trace, s, line, error));
        while (*line && (**line == ' ' || **line == '\t'))
            ++*line;
    } while (*line && (**line == '\0' || **line == '#'));
    return COLLTUNE_OK;
}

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

static colltune_status take_rank(const stream *s, char **line, int *rank, colltune_error *error)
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

static off_t reserve_chunk(ct_trace *trace)
{
    trace->sorted_bytes += (off_t)sizeof(chunk);
    return trace->sorted_bytes - (off_t)sizeof(chunk);
}

static colltune_status write_chunk(const ct_trace *trace, stream *s, off_t next,
                                   colltune_error *error)
{
    s->held->next = next;
    s->held->text[s->held->size] = '\0';
    errno = ENOSPC;
    if (pwrite(trace->sorted, s->held, sizeof(chunk), s->offset) != sizeof(chunk))
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot write a temporary file in TMPDIR: %s",
                       strerror(errno));
    s->offset = next;
    s->held->size = 0;
    return COLLTUNE_OK;
}

static colltune_status append(ct_trace *trace, stream *s, const char *text, size_t length,
                              colltune_error *error)
{
    while (length > 0) {
        if (s->held->size == CHUNK_BYTES)
            CT_TRY(write_chunk(trace, s, reserve_chunk(trace), error));
        size_t room = CHUNK_BYTES - s->held->size;
        size_t part = length < room ? length : room;
        memcpy(s->held->text + s->held->size, text, part);
        s->held->size += part;
        text += part;
        length -= part;
    }
    return COLLTUNE_OK;
}

/* A rank has no buffer until it has been met, so that a stray large number costs little. */
static stream *slot_for(ct_trace *trace, int rank)
{
    while (trace->ranks.count <= (size_t)rank)
        CT_APPEND(trace->ranks, (stream){0});
    return &trace->ranks.items[rank];
}

static colltune_status sort_line(ct_trace *trace, const stream *whole, char *line,
                                 colltune_error *error)
{
    int rank = 0;
    CT_TRY(take_rank(whole, &line, &rank, error));
    stream *s = slot_for(trace, rank);
    if (!s->held) {
        s->held = ct_allocate(1, sizeof(chunk));
        s->first = s->offset = reserve_chunk(trace);
    }
    char label[32];
    char *start = label + sizeof label;
    *--start = ' ';
    for (size_t number = whole->line; number > 0; number /= 10)
        *--start = (char)('0' + number % 10);
    CT_TRY(append(trace, s, start, (size_t)(label + sizeof label - start), error));
    CT_TRY(append(trace, s, line, strlen(line), error));
    return append(trace, s, "\n", 1, error);
}

static colltune_status sort_by_rank(ct_trace *trace, stream *whole, colltune_error *error)
{
    const char *folder = getenv("TMPDIR");
    char *name = ct_format("%s/colltune-XXXXXX", folder && *folder ? folder : "/tmp");
    trace->sorted = mkostemp(name, O_CLOEXEC);
    if (trace->sorted < 0)
        ct_error_set(error, "cannot create %s: %s", name, strerror(errno));
    else
        unlink(name);
    free(name);
    if (trace->sorted < 0)
        return COLLTUNE_ERR_IO;
    for (char *line = NULL;;) {
        CT_TRY(read_content(trace, whole, &line, error));
        if (!line)
            break;
        CT_TRY(sort_line(trace, whole, line, error));
    }
    for (size_t i = 0; i < trace->ranks.count; i++)
        if (trace->ranks.items[i].held)
            CT_TRY(write_chunk(trace, &trace->ranks.items[i], NO_CHUNK, error));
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
    stream s = stream_of(path);
    char *line = NULL;
    int rank = 0;
    colltune_status status = read_content(trace, &s, &line, error);
    if (status == COLLTUNE_OK)
        status = line ? take_rank(&s, &line, &rank, error) : BAD(error, "%s is empty", path);
    stream *slot = status == COLLTUNE_OK ? slot_for(trace, rank) : NULL;
    if (slot && slot->path && strcmp(slot->path, path) != 0)
        status = BAD(error, "%s and %s are both of rank %d", slot->path, path, rank);
    if (slot && !slot->path)
        *slot = s;
    else
        free_stream(&s);
    return status;
}

static colltune_status read_list(ct_trace *trace, stream *list, colltune_error *error)
{
    for (char *line = NULL;;) {
        CT_TRY(read_content(trace, list, &line, error));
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

static colltune_status find_ranks(ct_trace *trace, stream *given, colltune_error *error)
{
    char *line = NULL;
    CT_TRY(read_content(trace, given, &line, error));
    if (!line)
        return BAD(error, "%s is empty", given->path);
    bool is_list = !is_action_line(line);
    rewind_stream(given);
    if (is_list)
        CT_TRY(read_list(trace, given, error));
    /* A list may name a single file, with the lines of all ranks. */
    if (is_list && trace->ranks.count == 1) {
        free_stream(given);
        *given = trace->ranks.items[--trace->ranks.count];
        rewind_stream(given);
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

static ct_trace *new_trace(void)
{
    ct_trace *trace = ct_allocate(1, sizeof *trace);
    trace->sorted = -1;
    trace->joined = ct_grow(NULL, 0, 1);
    trace->joined_room = 1;
    return trace;
}

colltune_status ct_trace_open(const char *path, ct_trace **trace, colltune_error *error)
{
    ct_trace *opened = new_trace();
    stream given = stream_of(path);
    colltune_status status = find_ranks(opened, &given, error);
    opened->path = ct_format("%s", given.path);
    free_stream(&given);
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
        free_stream(&trace->ranks.items[i]);
    if (trace->sorted >= 0)
        close(trace->sorted);
    free(trace->ranks.items);
    free(trace->joined);
    free(trace->path);
    free(trace);
}

int ct_trace_ranks(const ct_trace *trace)
{
    return (int)trace->ranks.count;
}

void ct_trace_rewind(ct_trace *trace)
{
    for (size_t i = 0; i < trace->ranks.count; i++)
        rewind_stream(&trace->ranks.items[i]);
}

const char *ct_trace_file(const ct_trace *trace, int rank)
{
    return trace->ranks.items[rank].path ? trace->ranks.items[rank].path : trace->path;
}

colltune_status ct_trace_next_line(ct_trace *trace, int rank, char **text, size_t *number,
                                   colltune_error *error)
{
    stream *s = &trace->ranks.items[rank];
    CT_TRY(read_content(trace, s, text, error));
    if (!*text)
        return COLLTUNE_OK;
    if (!s->path) {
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

static bool starts_like_trace(ct_trace *trace, const char *path, bool may_be_list)
{
    stream s = stream_of(path);
    char *line = NULL;
    bool readable = read_content(trace, &s, &line, NULL) == COLLTUNE_OK && line;
    bool like = readable && is_action_line(line);
    char *listed = readable && !like && may_be_list ? find_listed(path, ct_trim(line)) : NULL;
    like = like || (listed && starts_like_trace(trace, listed, false));
    free(listed);
    free_stream(&s);
    return like;
}

bool ct_looks_like_trace(const char *path)
{
    ct_trace *trace = new_trace();
    bool like = starts_like_trace(trace, path, true);
    ct_trace_close(trace);
    return like;
}
