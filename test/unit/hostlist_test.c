#include "unit.h"

#include <stdlib.h>

#include "base/macros.h"
#include "slurm/hostlist.h"

TEST(expanding_and_folding_give_the_list_back)
{
    static const char *const lists[] = {"", "v", "n1", "big", "a,b", "n[1-3,10]", "gpu[01-02],x"};
    for (size_t i = 0; i < PP_COUNT(lists); i++) {
        struct pp_hosts hosts;
        assert_int_equal(pp_hosts_expand(lists[i], &hosts, NULL), 0);
        for (size_t j = 0; j < hosts.count; j++)
            assert_true(pp_hosts_has(&hosts, hosts.names[j]));
        assert_false(pp_hosts_has(&hosts, "n4"));
        char *folded = pp_hosts_fold((const char *const *)hosts.names, hosts.count);
        assert_non_null(folded);
        assert_string_equal(folded, lists[i]);
        free(folded);
        pp_hosts_clear(&hosts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(expanding_and_folding_give_the_list_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
