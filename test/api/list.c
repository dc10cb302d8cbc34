/*
 * Prints all that the library says of a ranking or a machine. It is both C and C++.
 * usage: list nodes FLAGS [PROFILE [PARTITIONS]], or: list machine XML
 */
#include <prefer_power.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int list_nodes(const pp_cluster *cluster, char **arguments)
{
    unsigned flags = (unsigned)strtoul(arguments[0], NULL, 10);
    pp_ranking *ranking =
        pp_ranking_create(cluster, arguments[1], arguments[1] ? arguments[2] : NULL, flags);
    if (!ranking)
        return 1;
    size_t count = pp_ranking_count(ranking);
    for (size_t i = 0; i < count; i++)
        printf("%s %s %s %.0f %.0f %g %g\n", pp_ranking_text(ranking, i, PP_RANKING_NAME),
               pp_ranking_text(ranking, i, PP_RANKING_STATE),
               pp_ranking_text(ranking, i, PP_RANKING_CPU),
               pp_ranking_number(ranking, i, PP_RANKING_SCORE),
               pp_ranking_number(ranking, i, PP_RANKING_WEIGHT),
               pp_ranking_number(ranking, i, PP_RANKING_CORES),
               pp_ranking_number(ranking, i, PP_RANKING_GPUS));
    int past_the_end = pp_ranking_text(ranking, count, PP_RANKING_NAME) != NULL;
    pp_ranking_destroy(ranking);
    return past_the_end;
}

static int list_machine(const pp_cluster *cluster, const char *xml)
{
    pp_machine *machine = pp_machine_probe(xml, cluster);
    if (!machine)
        return 1;
    printf("%s %g %g\n", pp_machine_text(machine, PP_MACHINE_CPU),
           pp_machine_number(machine, PP_MACHINE_CORES),
           pp_machine_number(machine, PP_MACHINE_WEIGHT));
    pp_machine_destroy(machine);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    pp_cluster *cluster = pp_cluster_load();
    int failed = !cluster || (strcmp(argv[1], "nodes") == 0 ? list_nodes(cluster, argv + 2)
                                                            : list_machine(cluster, argv[2]));
    if (failed)
        fprintf(stderr, "%s\n", pp_last_error());
    pp_cluster_destroy(cluster);
    return failed;
}
