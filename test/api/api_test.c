/* The public functions that need no cluster: above all, how sbatch's options are read. */
#include "unit.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "api/api.h"
#include "base/macros.h"

/* Sets each of "NAME=VALUE NAME ...", and stops at a failure. */
static int set_all(pp_query *query, const char *options)
{
    char copy[256], *rest = copy;
    snprintf(copy, sizeof copy, "%s", options);
    for (char *value; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        if (pp_query_set(query, name, value))
            return -1;
    }
    return 0;
}

/* The request as `explain` shows it, or the error. */
static const char *read_back(const char *options)
{
    static char text[512];
    struct pp_request request = {0};
    pp_query *query = pp_query_create();
    FILE *out = fmemopen(text, sizeof text, "w");
    if (set_all(query, options) || pp_query_read(query, &request, pp_api_error())) {
        fprintf(out, " %s", pp_last_error());
    } else {
        fprintf(out, "%s", request.waits ? " (waits)" : "");
        if (request.minutes)
            fprintf(out, " (%u minutes)", request.minutes);
        pp_request_describe(&request, out);
    }
    fclose(out);
    pp_request_clear(&request);
    pp_query_destroy(query);
    return text + 1;
}

static void check(const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_string_equal(read_back(cases[i][0]), cases[i][1]);
}

TEST(values_are_read_as_sbatch_reads_them)
{
    static const char *const cases[][2] = {
        {"--nodes=2-4", "--nodes=2-4"},
        {"ntasks=3 ntasks=5", "--ntasks=5"},
        {"mincpus=4 ntasks-per-core=1", "--ntasks-per-core=1 --mincpus=4"},
        {"mem=500", "--mem=500M"},
        {"mem=0", "--mem=0M"},
        {"mem=16gb", "--mem=16384M"},
        {"mem-per-cpu=1025K", "--mem-per-cpu=2M"},
        {"tmp=2T", "--tmp=2097152M"},
        {"gpus=a100:2 mem-per-gpu=1G", "gpu:a100:2/job --mem-per-gpu=1024M"},
        {"gpus-per-node=3090:1,t4:2 gres=fast:1k", "gpu:3090:1/node gpu:t4:2/node fast:1024/node"},
        {"gres=gpu", "gpu:1/node"},
        {"exclusive", "--exclusive"},
        {"exclusive=user", "--exclusive=user"},
        {"partition=a,b constraint=x&y prefer=z reservation=r",
         "--partition=a,b --constraint=x&y --prefer=z --reservation=r"},
        {"exclude=n[1-4],N7", "(5 excluded)"},
        {"array=1-9:2,20", "(array, 6 at once)"},
        {"array=0-99%8", "(array, 8 at once)"},
        {"time=1-2 hold", "(waits) (1560 minutes)"},
        {"time=1:30", "(2 minutes)"},
        {"time=UNLIMITED", "(525600 minutes)"},
    };
    check(cases, PP_COUNT(cases));
}

TEST(implied_counts_are_filled_in)
{
    static const char *const cases[][2] = {
        {"nodes=2 ntasks-per-node=3", "--nodes=2 --ntasks=6 --ntasks-per-node=3"},
        {"nodes=2-3 ntasks-per-node=3", "--nodes=2-3 --ntasks-per-node=3"},
        {"nodes=4 ntasks=2", "--nodes=2 --ntasks=2"},
        {"nodes=1-8 gpus=2", "--nodes=1-2 gpu:2/job"},
        {"gpus=4 gpus-per-node=2", "--nodes=2 gpu:4/job gpu:2/node"},
        {"gpus=4 gpus-per-task=2", "--ntasks=2 gpu:4/job gpu:2/task"},
        {"nodes=2 gpus-per-task=1", "--nodes=2 --ntasks=2 gpu:1/task"},
        {"ntasks=1 gpus-per-task=2 cpus-per-gpu=3",
         "--ntasks=1 --cpus-per-task=6 gpu:2/task --cpus-per-gpu=3"},
    };
    check(cases, PP_COUNT(cases));
}

TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"ntasks", "--ntasks: it needs a value"},
        {"hold=yes", "--hold: it takes no value"},
        {"ntasks=0", "--ntasks: '0' is not a whole number from 1 to 2147483647"},
        {"ntasks=4294967297", "--ntasks: '4294967297' is not a whole number from 1 to 2147483647"},
        {"cpus-per-task=-1", "--cpus-per-task: '-1' is not a whole number from 1 to 65533"},
        {"mincpus=65534", "--mincpus: '65534' is not a whole number from 1 to 65533"},
        {"nodes=4-2", "--nodes: '4-2' is not a count such as 2 or a range such as 2-4"},
        {"mem=1.5G", "--mem: '1.5G' is not a size such as 500M or 16G"},
        {"mem=G", "--mem: 'G' is not a size such as 500M or 16G"},
        {"mem=1\n%s", "--mem: '1?%s' is not a size such as 500M or 16G"},
        {"gpus=a100", "--gpus: 'a100' is not a count of GPUs such as 2 or a100:2"},
        {"gpus=1,", "--gpus: '1,' is not a count of GPUs such as 2 or a100:2"},
        {"gres=gpu:a:b:c", "--gres: cannot read the GRES 'gpu:a:b:c'"},
        {"exclusive=all", "--exclusive: 'all' is neither user nor mcs"},
        {"exclude=n[1-", "--exclude: 'n[1-' is not a host list such as n[1-4,7], or is too large"},
        {"exclude=a[1-9999]b[1-9999]",
         "--exclude: 'a[1-9999]b[1-9999]' is not a host list such as n[1-4,7], or is too large"},
        {"array=5-1", "--array: '5-1' is not a list of indexes such as 1-100%8"},
        {"array=1-5:0", "--array: '1-5:0' is not a list of indexes such as 1-100%8"},
        {"time=soon", "--time: 'soon' is not a time such as 90, 1:30:00 or 2-12"},
        {"mem=1 mem-per-cpu=1", "--mem, --mem-per-cpu and --mem-per-gpu exclude each other"},
        {"cpus-per-gpu=1 cpus-per-task=1", "--cpus-per-gpu and --cpus-per-task exclude each other"},
        {"mem-per-gpu=1G", "--mem-per-gpu needs a GPU"},
        {"gpus-per-task=1", "--gpus-per-task needs --gpus or --ntasks"},
        {"gpus=3 gpus-per-node=2", "--gpus is not the GPUs per node times the nodes"},
        {"gpus=4 gpus-per-task=1 ntasks=3", "--gpus is not --gpus-per-task times the tasks"},
        {"gpus=1 nodes=2", "--gpus is less than --nodes"},
    };
    check(cases, PP_COUNT(cases));
    assert_contains(read_back("constraint=a&"), "--constraint: ");
    assert_contains(read_back("ntask=1"), "unknown option 'ntask' (did you mean ntasks?); valid: ");
    assert_contains(read_back("an-option-with-a-name-that-is-longer-than-any"), "time, tmp");
}

TEST(a_refused_value_leaves_the_query_as_it_was)
{
    static char vast[65538];
    memset(vast, 'a', sizeof vast - 1);
    pp_query *query = pp_query_create();
    assert_int_equal(set_all(query, "partition=a nodes=2 nodes=3-x"), -1);
    assert_int_equal(pp_query_set(query, NULL, NULL), -1);
    assert_int_equal(pp_query_set(query, "partition", vast), -1);
    assert_string_equal(pp_last_error(), "--partition: the value is over 65536 bytes long");

    struct pp_request request;
    assert_int_equal(pp_query_read(query, &request, NULL), 0);
    assert_int_equal(request.min_nodes, 2);
    assert_string_equal(request.partitions, "a");
    pp_request_clear(&request);
    pp_query_destroy(query);
}

TEST(any_value_gives_a_request_or_names_its_option)
{
    static const char *const options[] = {"array", "exclude", "gpus", "gres", "mem", "nodes"};
    static const char letters[] = "01999-:,%[]Gn";
    uint64_t seed = 1;
    unsigned accepted = 0;
    for (int round = 0; round < 5000; round++) {
        const char *option = options[random_below(&seed, PP_COUNT(options))];
        char value[13] = "";
        for (uint32_t i = random_below(&seed, sizeof value); i > 0; i--)
            value[i - 1] = letters[random_below(&seed, sizeof letters - 1)];
        pp_query *query = pp_query_create();
        struct pp_request request = {0};
        if (pp_query_set(query, option, value) == 0) {
            assert_int_equal(pp_query_read(query, &request, NULL), 0);
            accepted++;
        } else {
            assert_contains(pp_last_error(), option);
        }
        pp_request_clear(&request);
        pp_query_destroy(query);
    }
    assert_in_range(accepted, 200, 4800);
}

TEST(a_machine_is_probed_and_later_keys_are_refused)
{
    pp_machine *machine = pp_machine_probe(NULL, NULL);
    assert_non_null(machine);
    double cores = pp_machine_number(machine, PP_MACHINE_CORES);
    assert_true(cores >= 1 && pp_machine_number(machine, PP_MACHINE_WEIGHT) >= cores);
    assert_true(isnan(pp_machine_number(machine, (enum pp_machine_number_key)99)));
    assert_contains(pp_last_error(), "has no key 99");
    assert_null(pp_machine_text(machine, (enum pp_machine_text_key)99));
    pp_machine_destroy(machine);

    assert_null(pp_machine_probe("/nonexistent.xml", NULL));
    assert_contains(pp_last_error(), "cannot read /nonexistent.xml");
}

TEST(a_slurm_conf_that_would_end_the_process_is_an_error)
{
    static const char *const paths[] = {"/nonexistent/slurm.conf", "/dev/null", "/", ""};
    for (size_t i = 0; i < PP_COUNT(paths); i++) {
        setenv("SLURM_CONF", paths[i], 1);
        assert_null(pp_cluster_load());
        assert_contains(pp_last_error(), "is missing, empty or not a readable file");
    }
}

static void *fail_elsewhere(void *unused)
{
    (void)unused;
    return pp_machine_probe("/other.xml", NULL);
}

TEST(each_thread_has_its_own_error)
{
    pthread_t thread;
    assert_null(pp_machine_probe("/mine.xml", NULL));
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, NULL), 0);
    pthread_join(thread, NULL);
    assert_contains(pp_last_error(), "/mine.xml");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_as_sbatch_reads_them),
        cmocka_unit_test(implied_counts_are_filled_in),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_refused_value_leaves_the_query_as_it_was),
        cmocka_unit_test(any_value_gives_a_request_or_names_its_option),
        cmocka_unit_test(a_machine_is_probed_and_later_keys_are_refused),
        cmocka_unit_test(a_slurm_conf_that_would_end_the_process_is_an_error),
        cmocka_unit_test(each_thread_has_its_own_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
