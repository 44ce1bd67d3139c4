/* A result that the dashboard takes in is still one as it hands it out. */
#include "db/result/result.h"
#include "tests/fuzz/fuzz.h"

void ct_fuzz(char *text)
{
    cJSON *result = NULL;
    colltune_error error = {""};
    if (!ct_accepted(ct_result_parse(text, strlen(text), &result, &error), &error))
        return;
    char *written = ct_json_line(result);
    cJSON_Delete(result);
    REQUIRE(ct_result_parse(written, strlen(written), &result, &error) == COLLTUNE_OK);
    cJSON_Delete(result);
    free(written);
}
