/* Readers of a single value. */
#include "db/dashboard/address.h"
#include "db/dashboard/token.h"
#include "src/core/measurement.h"
#include "src/core/units.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/mpi/openmpi/release.h"
#include "tuner/mpi/ucc/site_rule.h"

void ct_fuzz(char *text)
{
    ct_token token;
    if (ct_token_parse(text, "f", &token, NULL) == COLLTUNE_OK)
        REQUIRE(!strpbrk(token.text, " \t\r\n") && ct_token_matches(&token, token.text));
    if (ct_host_is_loopback(text))
        REQUIRE(strlen(text) <= sizeof "[0000:0000:0000:0000:0000:0000:255.255.255.255]");
    ct_release release;
    if (ct_release_named(text, &release, NULL) == COLLTUNE_OK) {
        REQUIRE(release.catalog.count > 0);
        ct_release_free(&release);
    }
    ct_ucc_site_rule rule;
    if (ct_ucc_site_rule_read(text, &rule, NULL) == COLLTUNE_OK)
        REQUIRE(!strpbrk(text, "; \t\r\n") && rule.sizes.count > 0 && rule.ranks.count > 0);
    ct_ucc_site_rule_free(&rule);
    ct_factors factors;
    if (ct_factors_parse(text, &factors)) {
        int64_t elements[CT_MAX_FACTORS];
        REQUIRE(ct_factors_apply(&factors, CT_MAX_FACTORS, 100, elements) >= 100);
    }
    uint64_t bytes = 0;
    if (ct_parse_bytes(text, &bytes, NULL) == COLLTUNE_OK)
        REQUIRE(bytes <= CT_MAX_BYTES);
    double seconds = 0;
    if (ct_parse_duration(text, &seconds, NULL) == COLLTUNE_OK)
        REQUIRE(seconds > 0);
}
