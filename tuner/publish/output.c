#include "tuner/publish/output.h"

#include "src/core/memory.h"
#include "src/core/units.h"

#include <math.h>
#include <string.h>

enum { MAX_COLUMNS = 16 };

static int int_of(const cJSON *row, const char *key)
{
    const cJSON *item = cJSON_GetObjectItem(row, key);
    return item ? item->valueint : 0;
}

static ct_words cell(const cJSON *row, const ct_column *column)
{
    const cJSON *item = cJSON_GetObjectItem(row, column->key);
    ct_words words = {""};
    if (!item)
        return words;
    double number = item->valuedouble;
    switch (column->style) {
    case CT_AS_CHOICE: {
        colltune_choice choice = ct_choice_named(item->valuestring);
        choice.segment_bytes = int_of(row, "segment");
        choice.fanout = int_of(row, "fanout");
        choice.radix = int_of(row, "radix");
        return ct_say_choice(&choice);
    }
    case CT_AS_BYTES:
        return ct_say_bytes(number);
    case CT_AS_MICROSECONDS:
        return ct_say_time(number / 1e6);
    case CT_AS_PERCENT:
        snprintf(words.text, sizeof words.text, "%.1f%%", 100 * number);
        return words;
    case CT_AS_FACTOR:
        snprintf(words.text, sizeof words.text, "%.2fx", number);
        return words;
    case CT_AS_NUMBER:
        snprintf(words.text, sizeof words.text, number < 1000 ? "%.3g" : "%.0f", number);
        return words;
    default:
        snprintf(words.text, sizeof words.text, "%s", item->valuestring);
        return words;
    }
}

/* The headings if `row` is NULL. Words go to the left, numbers to the right. */
static void print_row(const cJSON *row, const ct_column *columns, const int *widths)
{
    int owed = 0;
    for (int i = 0; columns[i].key; i++) {
        ct_words words = cell(row, &columns[i]);
        const char *text = row ? words.text : columns[i].heading;
        if (widths[i] == 0)
            continue;
        int padding = widths[i] - (int)strlen(text);
        bool left = columns[i].style <= CT_AS_CHOICE;
        owed += 2 + (left ? 0 : padding);
        if (*text) {
            printf("%*s%s", owed, "", text);
            owed = 0;
        }
        owed += left ? padding : 0;
    }
    putchar('\n');
}

void ct_print_table(const char *title, const cJSON *rows, const ct_column *columns)
{
    if (!rows || !rows->child)
        return;
    int widths[MAX_COLUMNS] = {0};
    for (int i = 0; columns[i].key; i++) {
        for (const cJSON *row = rows->child; row; row = row->next)
            widths[i] = (int)fmax(widths[i], (double)strlen(cell(row, &columns[i]).text));
        if (widths[i] > 0)
            widths[i] = (int)fmax(widths[i], (double)strlen(columns[i].heading));
    }
    printf("\n%s\n", title);
    print_row(NULL, columns, widths);
    for (const cJSON *row = rows->child; row; row = row->next)
        print_row(row, columns, widths);
}

void ct_print_json(const cJSON *document)
{
    char *text = cJSON_Print(document);
    puts(text);
    cJSON_free(text);
}

void ct_json_add_figure(cJSON *object, const char *key, double value)
{
    ct_words rounded;
    snprintf(rounded.text, sizeof rounded.text, "%.6g", value);
    if (isfinite(value))
        cJSON_AddNumberToObject(object, key, strtod(rounded.text, NULL));
}

cJSON *ct_json_time_us(double time_s)
{
    ct_words rounded;
    snprintf(rounded.text, sizeof rounded.text, "%.4g", 1e6 * time_s);
    return isfinite(1e6 * time_s) ? cJSON_CreateNumber(strtod(rounded.text, NULL))
                                  : cJSON_CreateNull();
}

void ct_json_add_text(cJSON *object, const char *key, char *text)
{
    cJSON_AddStringToObject(object, key, text);
    free(text);
}

void ct_json_add_sizes(cJSON *object, const char *key, const ct_sizes *sizes)
{
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; i < sizes->count; i++)
        ct_json_append_number(list, (double)sizes->items[i]);
}

void ct_json_add_place(cJSON *object, colltune_layout layout, uint64_t bytes)
{
    cJSON_AddNumberToObject(object, "nodes", layout.nodes);
    cJSON_AddNumberToObject(object, "ppn", layout.ppn);
    cJSON_AddNumberToObject(object, "bytes", (double)bytes);
}

void ct_json_add_call(cJSON *object, const colltune_call *call)
{
    cJSON_AddStringToObject(object, "collective", ct_collectives[call->collective].name);
    ct_json_add_place(object, call->layout, call->bytes);
}

void ct_json_add_moment(cJSON *object, const char *key, time_t moment)
{
    char text[32];
    strftime(text, sizeof text, "%FT%TZ", gmtime(&moment));
    cJSON_AddStringToObject(object, key, text);
}
