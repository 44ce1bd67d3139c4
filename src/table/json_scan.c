#include "src/table/json_scan.h"

#include "src/core/file.h"

#include <math.h>
#include <string.h>

enum { END = -1, DEEPEST = 1000 };

static int move_window(ct_json_file *json)
{
    json->start = json->at;
    json->filled = 0;
    if (json->status == COLLTUNE_OK)
        json->status = ct_file_read_part(json->file, json->at, json->window, sizeof json->window,
                                         &json->filled, &json->error);
    return json->filled > 0 ? json->window[0] : END;
}

static inline int peek(ct_json_file *json)
{
    size_t index = json->at - json->start;
    return index < json->filled ? json->window[index] : move_window(json);
}

static inline bool take(ct_json_file *json, int wanted)
{
    bool found = peek(json) == wanted;
    json->at += found;
    return found;
}

static inline int skip_space(ct_json_file *json)
{
    int c = peek(json);
    for (; c == ' ' || c == '\t' || c == '\n' || c == '\r'; c = peek(json))
        json->at++;
    return c;
}

static void refuse(ct_json_file *json)
{
    size_t stop = json->at;
    size_t line_start = 0;
    int line = 1;
    for (json->at = 0; json->status == COLLTUNE_OK && json->at < stop; json->at++) {
        if (peek(json) == '\n') {
            line++;
            line_start = json->at + 1;
        }
    }
    if (json->status == COLLTUNE_OK)
        json->status = ct_refuse_json_at(line, stop - line_start + 1, &json->error);
    json->filled = 0;
}

static void expect(ct_json_file *json, int wanted)
{
    skip_space(json);
    if (!take(json, wanted))
        refuse(json);
}

/* Appends at least one digit to *number, and returns how many. */
static double read_digits(ct_json_file *json, double *number)
{
    size_t first = json->at;
    for (int c = peek(json); c >= '0' && c <= '9'; json->at++, c = peek(json))
        *number = 10 * *number + (c - '0');
    if (json->at == first)
        refuse(json);
    return (double)(json->at - first);
}

/* strtod would follow the program's locale. Whole numbers below 2^53 come out exactly. */
static double read_number(ct_json_file *json)
{
    double sign = take(json, '-') ? -1 : 1;
    double digits = 0;
    read_digits(json, &digits);
    double power = take(json, '.') ? -read_digits(json, &digits) : 0;
    if (take(json, 'e') || take(json, 'E')) {
        bool negative = !take(json, '+') && take(json, '-');
        double exponent = 0;
        read_digits(json, &exponent);
        power += negative ? -exponent : exponent;
    }
    if (power == 0)
        return sign * digits;
    return sign * (power < 0 ? digits / pow(10, -power) : digits * pow(10, power));
}

/* What follows a backslash. Names are plain ASCII, so any other character becomes a '?'. */
static int read_escape(ct_json_file *json)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    static const char hex[] = "0123456789abcdef0123456789ABCDEF";
    for (int i = 0; letters[i]; i++)
        if (take(json, letters[i]))
            return meanings[i];
    if (!take(json, 'u'))
        return END;
    int code = 0;
    for (int i = 0; i < 4; i++, json->at++) {
        const char *digit = memchr(hex, peek(json), sizeof hex - 1);
        if (!digit)
            return END;
        code = 16 * code + (int)(digit - hex) % 16;
    }
    return code > 0 && code < 128 ? code : '?';
}

static void read_string(ct_json_file *json, char text[CT_JSON_TEXT_SIZE])
{
    size_t length = 0;
    expect(json, '"');
    for (int c = peek(json); c != '"' && c != END; c = peek(json)) {
        json->at++;
        if (c == '\\' && (c = read_escape(json)) == END)
            refuse(json);
        if (length + 1 < CT_JSON_TEXT_SIZE)
            text[length++] = (char)c;
    }
    text[length] = '\0';
    expect(json, '"');
}

static ct_json_kind read_word(ct_json_file *json, const char *word, ct_json_kind kind)
{
    while (*word && take(json, *word))
        word++;
    if (*word)
        refuse(json);
    return kind;
}

/* Where a member's value goes, or NULL if it is not wanted. */
static ct_json_value *place_of(ct_json_members members, const char *key)
{
    for (size_t i = 0; members.keys && members.keys[i]; i++)
        if (members.values[i].kind == CT_JSON_ABSENT && strcmp(members.keys[i], key) == 0)
            return &members.values[i];
    return NULL;
}

static void read_key(ct_json_file *json, char key[CT_JSON_TEXT_SIZE])
{
    read_string(json, key);
    expect(json, ':');
}

static void read_value(ct_json_file *json, ct_json_value *value, ct_json_members members,
                       int depth);

/* Returns the number of items. */
static size_t read_container(ct_json_file *json, bool has_keys, ct_json_members members, int depth)
{
    int closer = has_keys ? '}' : ']';
    size_t count = 0;
    if (depth == DEEPEST)
        refuse(json);
    json->at++;
    for (bool more = skip_space(json) != closer; more; more = take(json, ','), count++) {
        char key[CT_JSON_TEXT_SIZE];
        if (has_keys)
            read_key(json, key);
        read_value(json, has_keys ? place_of(members, key) : NULL, (ct_json_members){0}, depth + 1);
        skip_space(json);
    }
    expect(json, closer);
    return count;
}

static void read_value(ct_json_file *json, ct_json_value *value, ct_json_members members, int depth)
{
    ct_json_value unwanted;
    value = value ? value : &unwanted;
    for (size_t i = 0; members.keys && members.keys[i]; i++)
        members.values[i] = (ct_json_value){.kind = CT_JSON_ABSENT};
    int c = skip_space(json);
    value->start = json->at;
    value->text[0] = '\0';
    if (c == '{' || c == '[') {
        value->kind = c == '{' ? CT_JSON_OBJECT : CT_JSON_ARRAY;
        value->count = read_container(json, c == '{', members, depth);
    } else if (c == '"') {
        value->kind = CT_JSON_STRING;
        read_string(json, value->text);
    } else if (c == 't' || c == 'f' || c == 'n') {
        value->kind = c == 't'   ? read_word(json, "true", CT_JSON_TRUE)
                      : c == 'f' ? read_word(json, "false", CT_JSON_FALSE)
                                 : read_word(json, "null", CT_JSON_NULL);
    } else {
        value->kind = CT_JSON_NUMBER;
        value->number = read_number(json);
    }
    if (json->status != COLLTUNE_OK)
        value->kind = CT_JSON_ABSENT;
}

void ct_json_scan(ct_json_file *json, ct_json_members members)
{
    json->at = 0;
    /* Some editors begin a file with a byte order mark. */
    if (peek(json) == 0xEF && json->filled >= 3 && memcmp(json->window, "\xEF\xBB\xBF", 3) == 0)
        json->at = 3;
    read_value(json, NULL, members, 0);
    if (skip_space(json) != END)
        refuse(json);
}

void ct_json_reread(ct_json_file *json, const ct_json_value *value, ct_json_members members)
{
    json->at = value->start;
    read_value(json, NULL, members, 0);
}

ct_json_cursor ct_json_enter(const ct_json_value *container)
{
    return (ct_json_cursor){container->start, container->count, container->kind == CT_JSON_OBJECT,
                            ""};
}

bool ct_json_next(ct_json_file *json, ct_json_cursor *cursor, ct_json_value *item,
                  ct_json_members members)
{
    if (cursor->left == 0)
        return false;
    cursor->left--;
    /* The cursor rests on the opening bracket, or on a comma. */
    json->at = cursor->at + 1;
    if (cursor->has_keys)
        read_key(json, cursor->key);
    read_value(json, item, members, 0);
    skip_space(json);
    cursor->at = json->at;
    return json->status == COLLTUNE_OK;
}
