#include "db/result/page.h"

#include "src/core/lines.h"
#include "src/core/memory.h"

#include <string.h>

const char *ct_asset_text(const char *name)
{
    for (const ct_asset *asset = ct_assets; asset->name; asset++)
        if (strcmp(asset->name, name) == 0)
            return asset->text;
    return NULL;
}

bool ct_page_has_charts(void)
{
    return *ct_asset_text("chart.js") != '\0';
}

/* In JSON a "<" can stand only inside a string, where its escape means the same. Without one, no
 * name can end the script element. */
static void write_result(FILE *out, const char *json)
{
    fputs("<script id=\"result\" type=\"application/json\">", out);
    while (*json) {
        size_t plain = strcspn(json, "<");
        fwrite(json, 1, plain, out);
        json += plain;
        for (; *json == '<'; json++)
            fputs("\\u003c", out);
    }
    fputs("</script>\n", out);
}

char *ct_report_page(const char *result)
{
    char *page = NULL;
    FILE *out = ct_text_stream(&page);
    char *frame = ct_format("%s", ct_asset_text(CT_REPORT_FILE));
    ct_lines lines = ct_lines_of(CT_REPORT_FILE, frame);
    for (char *line; (line = ct_lines_next(&lines));) {
        char name[32];
        if (sscanf(line, " <script src=\"%31[^\"]", name) == 1)
            fprintf(out, "<script>\n%s\n</script>\n", ct_asset_text(name));
        else if (sscanf(line, " <link rel=\"stylesheet\" href=\"%31[^\"]", name) == 1)
            fprintf(out, "<style>\n%s</style>\n", ct_asset_text(name));
        else if (strstr(line, "<script id=\"result\""))
            write_result(out, result);
        else
            fprintf(out, "%s\n", line);
    }
    fclose(out);
    free(frame);
    return page;
}
