#!/usr/bin/env bats
# A site with enforced limits and multifactor priority, and an ordinary user.
load helpers
load pins
load site

add_qos() { # NAME LIMIT
  sacctmgr -i add qos "$1" "$2"
}

add_account() { # NAME [LIMIT]
  sacctmgr -i add account "$1"
  sacctmgr -i add user "$(ordinary_user)" account="$1" "${@:2}"
}

knows_last_account() {
  scontrol show assoc_mgr flags=assoc | grep -q "Account=last UserName=$(ordinary_user)"
}

setup_file() {
  start_cluster --accounting AccountingStorageEnforce=associations,limits,qos \
    AccountingStorageTRES=gres/gpu,gres/gpu:a100 PriorityType=priority/multifactor \
    PriorityWeightFairshare=1000 PriorityWeightAge=100 PriorityWeightJobSize=100 \
    'NodeName=n1 CPUs=4' 'NodeName=n2 CPUs=8' 'NodeName=n3 CPUs=12' 'NodeName=n4 CPUs=16' \
    'NodeName=g1 CPUs=4 Gres=gpu:p100:2' 'NodeName=g2 CPUs=4 Gres=gpu:v100:2' \
    'NodeName=g3 CPUs=4 Gres=gpu:a100:2' 'PartitionName=main Nodes=n[1-4] Default=YES' \
    'PartitionName=gpu Nodes=g[1-3]' 'PartitionName=small Nodes=n1' 'PartitionName=large Nodes=n4' \
    'NodeName=x1 CPUs=32' 'PartitionName=owners Nodes=x1 AllowAccounts=root'
  add_qos per-job MaxTRESPerJob=cpu=8
  add_qos per-node MaxTRESPerNode=cpu=12
  add_qos per-user MaxTRESPerUser=cpu=16
  add_qos one-a100 MaxTRESPerJob=gres/gpu:a100=1
  add_qos two-nodes MaxTRESPerUser=node=2
  add_account free qos=normal,per-job,per-node,per-user,one-a100,two-nodes
  add_account per-job MaxTRES=cpu=8
  add_account per-node MaxTRESPerNode=cpu=12
  add_account per-user GrpTRES=cpu=16
  add_account last
  wait_until knows_last_account
}
teardown_file() { stop_cluster; }
setup() { set_plugin_args grace=600; }
teardown() { reset_cluster; }

is_pinned_straight_to() { # NODE SBATCH-OPTION...
  local job
  job=$(user_submit --prefer-power --account=free "${@:2}")
  assert_pinned "$job" "$1"
  assert_starts_pinned "$job" "$1"
}

# Uses 4 CPUs of the user's share.
run_on_weakest() { # SBATCH-OPTION...
  wait_for_state "$(user_submit --account=free --nodelist=n1 --exclusive "$@")" RUNNING
}

@test "a job that is within its limits gets the strongest node" {
  is_pinned_straight_to n4 --qos=per-job -c8
  cancel_all
  is_pinned_straight_to n4 --exclusive
}

@test "a QOS's limit per job: the strongest whole node that it allows" {
  is_pinned_straight_to n2 --exclusive --qos=per-job
}

@test "a QOS's limit per node" {
  is_pinned_straight_to n3 --exclusive --qos=per-node
}

@test "a QOS's limit per user, less what the user's other jobs hold" {
  run_on_weakest --qos=per-user
  is_pinned_straight_to n3 --exclusive --qos=per-user
}

@test "an array gets no pool on which its first tasks would use up the limit" {
  job=$(user_submit --prefer-power -A free --qos=per-user --exclusive --array=1-2)
  assert_equal "$(job_field "$job" ExcNodeList | sort -u)" "(null)"
  assert_equal "$(job_nodes "$job")" n1,n2
  cancel_all
  job=$(user_submit --prefer-power -A free --qos=per-user -c4 --array=1-2)
  assert_equal "$(job_nodes "$job")" n4,n4
}

# Over a limit in the first partition, a job would get the second only from backfill.
@test "a whole-node job is not held up in a partition whose nodes are over its limit" {
  job=$(user_submit --prefer-power -A free --qos=per-job --exclusive -p small,large --hold)
  assert_equal "$(job_field "$job" Partition)" small,large
  job=$(user_submit --prefer-power -A free --qos=per-job -p small,large --hold)
  assert_equal "$(job_field "$job" Partition)" large,small
}

@test "an association's limit per job" {
  is_pinned_straight_to n2 --exclusive --account=per-job
}

@test "an association's limit per node" {
  is_pinned_straight_to n3 --exclusive --account=per-node
}

@test "an association's limit on all of its jobs" {
  run_on_weakest --account=per-user
  is_pinned_straight_to n3 --exclusive --account=per-user
}

@test "a limit on one type of GPU" {
  is_pinned_straight_to g2 --partition=gpu --gres=gpu:2 --qos=one-a100
  cancel_all
  is_pinned_straight_to g3 --partition=gpu --gres=gpu:1 --qos=one-a100
}

@test "explain names no partition that is closed to the job's account" {
  run -0 as_user sbatch --test-only --prefer-power=explain -A free -p small -c1 --wrap=true
  assert_contains "$(grep stronger: <<<"$output")" main
  refute_contains "$output" owners
}

is_held_by_node_limit() { # JOB
  [[ $(job_field "$1" Reason) == QOSMaxNodePerUserLimit ]]
}

# Slurm exempts a job from node limits once an operator has set its node count (_update_job).
@test "a release by root leaves the job under its limit on nodes" {
  job=$(user_submit --prefer-power=weight --account=free --qos=two-nodes -n20)
  assert_equal "$(job_nodes "$job")" n3,n4
  wait_until prints "" helper_pids
  scontrol update NodeName=n4 State=DRAIN Reason=test
  scontrol requeue "$job"
  wait_for_state "$job" PENDING
  run_on_weakest --qos=two-nodes --job-name=other
  set_plugin_args grace=0
  assert_contains "$(prefer-power release)" "released job $job"
  scontrol update JobId="$job" StartTime=now
  wait_until is_held_by_node_limit "$job"
  scancel --name=other
  wait_for_state "$job" RUNNING
}
