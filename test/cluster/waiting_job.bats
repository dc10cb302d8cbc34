#!/usr/bin/env bats
# Behind a waiting job, where only backfill starts jobs and is slower than the main scheduler.
load helpers
load pins
load site

setup_file() {
  start_cluster SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=4 \
    MaxArraySize=5000 'NodeName=n1 CPUs=4 Features=wanted' 'NodeName=n2 CPUs=8' \
    'NodeName=n3 CPUs=12' 'NodeName=n4 CPUs=16' 'NodeName=n5 CPUs=20 Features=wanted'
  # The strongest node, n5, stays idle, and is planned for a job that starts in 50 minutes.
  take n1 --job-name=ahead
  submit -C wanted -N2 --exclusive -t50 --job-name=ahead
}
teardown_file() { stop_cluster; }

setup() {
  set_plugin_args_with_rival
  wait_until is_planned n5
}

other_jobs() {
  squeue --noheader --format='%F %j' | awk '$2 != "ahead" { print $1 }' | sort -u
}

# Keeps the two jobs ahead.
teardown() {
  [[ -n ${BATS_TEST_COMPLETED:-} ]] || show_cluster
  other_jobs | xargs --no-run-if-empty scancel --quiet
  wait_until prints "" other_jobs
  end_background_clients
  [[ $(node_field n4 State) != *DRAIN* ]] || scontrol update NodeName=n4 State=RESUME
}

@test "a job that ends before the plan begins takes the planned node" {
  assert_starts_pinned "$(submit --prefer-power -t5)" n5
}

@test "a job that would outlast the plan takes the best other node" {
  job=$(submit --prefer-power -t120)
  plain=$(submit -t120)
  assert_starts_pinned "$job" n4
  assert_starts_no_later "$job" "$plain"
}

@test "two users who submit one after the other get different nodes in the same cycle" {
  require_root
  first=$(submit --prefer-power --exclusive -t5)
  second=$(user_submit --prefer-power --exclusive -t5)
  plain=$(submit --exclusive -t5)
  assert_starts_pinned "$first" n5
  assert_starts_pinned "$second" n4
  assert_starts_no_later "$second" "$plain"
}

# The rival's job is short, so that backfill lets it pass the waiting one.
@test "sbatch: a pin on a node that is taken is released long before the grace period ends" {
  set_plugin_args_with_rival grace=600
  job=$(RIVAL='salloc --quiet --no-shell --exclusive -t5 -w n4' \
    submit --prefer-power=explain -t120 2>explained)
  assert_contains "$(<explained)" "nodelist n4"
  [[ $(job_nodes "$job") == n[23] ]]
}

@test "srun: so is a pin on a node that is drained" {
  set_plugin_args_with_rival grace=600
  nodes=$(while_draining n4 srun_nodes --prefer-power=explain -t120 2>explained)
  assert_contains "$(<explained)" "nodelist n4"
  [[ $nodes == n[23] ]]
}

@test "with a huge queue, a job is left alone and not pinned to a weaker node" {
  array=$(submit --hold --array=0-4000)
  scontrol update JobId="${array}_[1-4000]" Comment=split
  assert_unedited "$(submit --prefer-power -t5)"
}

@test "so it is where PrivateData hides the waiting job" {
  require_root
  echo PrivateData=jobs >>"$SANDBOX/etc/slurm.conf"
  restart_controller
  wait_until is_planned n5
  job=$(user_submit --prefer-power -t5)
  assert_unedited "$job"
  wait_for_state "$job" RUNNING
}
