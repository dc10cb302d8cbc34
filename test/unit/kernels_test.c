#include <sched.h>
#include <stdlib.h>

#include "hardware/kernels.h"
#include "hardware/measure.h"
#include "unit.h"

static void check_multiply_add(const struct pp_kernels *kernels)
{
    double one_round = kernels->multiply_add(1);
    assert_true(one_round >= 24);
    assert_true(kernels->multiply_add(1001) == 1001 * one_round);
}

static void check_triad(const struct pp_kernels *kernels, size_t count)
{
    enum {
        LENGTH = 4 * PP_TRIAD_STEP
    };
    _Alignas(PP_KERNEL_ALIGNMENT) double a[LENGTH], b[LENGTH], c[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) {
        a[i] = -1;
        b[i] = (double)i;
        c[i] = (double)(i * i);
    }
    kernels->triad(a, b, c, 3, count);
    for (size_t i = 0; i < LENGTH; i++)
        assert_true(a[i] == (i < count ? (double)(i + 3 * i * i) : -1));
}

TEST(each_kernel_that_runs_here_does_the_work_that_is_counted)
{
    assert_true(pp_kernels[pp_kernel_count - 1].runs_here());
    for (size_t i = 0; i < pp_kernel_count; i++) {
        if (!pp_kernels[i].runs_here())
            continue;
        print_message("%s\n", pp_kernels[i].name);
        check_multiply_add(&pp_kernels[i]);
        check_triad(&pp_kernels[i], PP_TRIAD_STEP);
        check_triad(&pp_kernels[i], (size_t)3 * PP_TRIAD_STEP);
    }
}

TEST(a_measurement_keeps_to_the_usable_cores_of_the_real_machine)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    setenv("HWLOC_XMLFILE", "/nonexistent.xml", 1);

    struct pp_measurement measurement;
    struct pp_error error;
    assert_int_equal(pp_measure(&measurement, &error), 0);
    assert_int_equal(measurement.cores, 1);
    assert_true(measurement.core_gflops > 0 && measurement.bandwidth_gbs > 0);
    assert_string_equal(getenv("HWLOC_XMLFILE"), "/nonexistent.xml");
}

TEST(a_simulated_machine_is_not_measured)
{
    struct pp_measurement measurement;
    struct pp_error error;
    setenv("HWLOC_SYNTHETIC", "core:4 pu:1", 1);
    assert_int_equal(pp_measure(&measurement, &error), -1);
    unsetenv("HWLOC_SYNTHETIC");
    assert_contains(error.text, "describes another machine");
}

TEST(running_and_completing_jobs_forbid_a_measurement)
{
    struct pp_error error;
    struct pp_node node = {.name = "n1", .state = PP_NODE_DRAINED};
    assert_int_equal(pp_measure_check_idle(&node, &error), 0);
    node.used_cpus = 1;
    assert_int_equal(pp_measure_check_idle(&node, &error), -1);
    node = (struct pp_node){.name = "n1", .state = PP_NODE_COMPLETING};
    assert_int_equal(pp_measure_check_idle(&node, &error), -1);
    assert_contains(error.text, "n1 has jobs");
    assert_contains(error.text, "--force");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kernel_that_runs_here_does_the_work_that_is_counted),
        cmocka_unit_test(a_measurement_keeps_to_the_usable_cores_of_the_real_machine),
        cmocka_unit_test(a_simulated_machine_is_not_measured),
        cmocka_unit_test(running_and_completing_jobs_forbid_a_measurement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
