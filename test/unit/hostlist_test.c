#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

TEST(a_vast_list_is_refused_before_it_is_expanded)
{
    static const char *const lists[] = {"r[1-60000]n[1-60000]", "r[1-50000]n[1-2]",
                                        "a+b r[1-999]n[1-999]"};
    for (size_t i = 0; i < PP_COUNT(lists); i++) {
        struct pp_hosts hosts;
        struct pp_error error;
        assert_int_equal(pp_hosts_expand(lists[i], &hosts, &error), -1);
        assert_non_null(strstr(error.text, "is too large"));
    }
}

TEST(a_list_with_an_open_bracket_is_refused)
{
    static const char *const lists[] = {"n[", "n[1", "n[1-", "a[1-2],b[3"};
    for (size_t i = 0; i < PP_COUNT(lists); i++) {
        struct pp_hosts hosts;
        struct pp_error error;
        assert_int_equal(pp_hosts_expand(lists[i], &hosts, &error), -1);
        assert_non_null(strstr(error.text, "is not a host list"));
    }
}

TEST(many_names_written_out_are_not_vast)
{
    char list[2000 * sizeof "r2000n[0-1]"], *end = list;
    for (int rack = 0; rack < 2000; rack++)
        end += sprintf(end, "r%dn[0-1] ", rack);
    struct pp_hosts hosts;
    assert_int_equal(pp_hosts_expand(list, &hosts, NULL), 0);
    assert_int_equal(hosts.count, 4000);
    pp_hosts_clear(&hosts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expanding_and_folding_give_the_list_back),
        cmocka_unit_test(a_vast_list_is_refused_before_it_is_expanded),
        cmocka_unit_test(a_list_with_an_open_bracket_is_refused),
        cmocka_unit_test(many_names_written_out_are_not_vast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
