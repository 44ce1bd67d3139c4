#include "db/store/columns.h"

#include <stdio.h>

void ct_put_text(ct_cursor *c, const char *text)
{
    sqlite3_bind_text(c->statement, ++c->column, text, -1, SQLITE_TRANSIENT);
}

void ct_put_int(ct_cursor *c, sqlite3_int64 value)
{
    sqlite3_bind_int64(c->statement, ++c->column, value);
}

void ct_put_real(ct_cursor *c, double value)
{
    sqlite3_bind_double(c->statement, ++c->column, value);
}

void ct_put_place(ct_cursor *c, const char *name, colltune_layout layout, uint64_t bytes)
{
    ct_put_text(c, name);
    ct_put_int(c, layout.nodes);
    ct_put_int(c, layout.ppn);
    ct_put_int(c, (sqlite3_int64)bytes);
}

void ct_put_call(ct_cursor *c, const void *item)
{
    const colltune_call *call = item;
    ct_put_place(c, ct_collectives[call->collective].name, call->layout, call->bytes);
}

void ct_put_choice(ct_cursor *c, const colltune_choice *choice)
{
    ct_put_text(c, choice->algorithm);
    ct_put_int(c, choice->segment_bytes);
    ct_put_int(c, choice->fanout);
    ct_put_int(c, choice->radix);
}

const char *ct_get_text(ct_cursor *c)
{
    return ct_sql_text(c->statement, c->column++);
}

bool ct_get_int(ct_cursor *c, int least, int *value)
{
    sqlite3_int64 stored = sqlite3_column_int64(c->statement, c->column++);
    *value = (int)stored;
    return stored >= least && stored <= INT32_MAX;
}

bool ct_get_real(ct_cursor *c, double least, double *value)
{
    *value = sqlite3_column_double(c->statement, c->column++);
    return *value >= least && *value < 1e12;
}

bool ct_get_name(ct_cursor *c, char name[COLLTUNE_NAME_SIZE])
{
    const char *text = ct_get_text(c);
    snprintf(name, COLLTUNE_NAME_SIZE, "%s", text);
    return ct_name_is_plain(text);
}

bool ct_get_place(ct_cursor *c, colltune_layout *layout, uint64_t *bytes)
{
    if (!ct_get_int(c, 1, &layout->nodes) || !ct_get_int(c, 1, &layout->ppn))
        return false;
    *bytes = (uint64_t)sqlite3_column_int64(c->statement, c->column++);
    return (int64_t)layout->nodes * layout->ppn <= CT_MAX_RANKS && *bytes <= CT_MAX_BYTES;
}

bool ct_get_call(ct_cursor *c, colltune_call *call)
{
    return colltune_collective_find(ct_get_text(c), &call->collective) &&
           ct_get_place(c, &call->layout, &call->bytes);
}

bool ct_get_choice(ct_cursor *c, colltune_choice *choice)
{
    return ct_get_name(c, choice->algorithm) && ct_get_int(c, 0, &choice->segment_bytes) &&
           ct_get_int(c, 0, &choice->fanout) && ct_get_int(c, 0, &choice->radix);
}
