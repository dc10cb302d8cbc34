#!/usr/bin/env bats
# Limits of a QOS, which will-run does not always see.
load helpers

teardown() { stop_cluster; }

@test "a whole-node job under a CPU limit runs on a node that the limit allows" {
  start_cluster --accounting --plugin-args grace=2 AccountingStorageEnforce=limits,qos \
    'NodeName=n1 CPUs=4 Features=pp_a' 'NodeName=n2 CPUs=16 Features=pp_b'
  sacctmgr -i add account tests
  sacctmgr -i add user "$(id -un)" account=tests
  sacctmgr -i modify qos normal set MaxTRESPerJob=cpu=8
  wait_until bash -c 'scontrol show assoc_mgr flags=qos | grep -q MaxTRESPJ=cpu=8'
  assert_equal "$(job_nodes "$(submit --prefer-power --exclusive -A tests)")" n1
  cancel_all
  assert_equal "$(srun_nodes --prefer-power --exclusive -A tests)" n1
  sacctmgr -i modify qos normal set Flags=DenyOnLimit
  assert_equal "$(job_nodes "$(submit --prefer-power --exclusive -A tests)")" n1
}
