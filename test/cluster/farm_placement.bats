# Where a farm's jobs run, how often it asks the controller, and sites with limits or faults.

load helpers
load farm

teardown() {
  [[ -n ${BATS_TEST_COMPLETED:-} ]] || show_cluster
  stop_cluster
}

# Slurm alone would fill them in the order of their names.
start_graded_cluster() { # [features]
  local lines=() i
  for i in 1 2 3 4 5; do
    lines+=("NodeName=n$i CPUs=$((4 * i)) Model=skylake ${1:+Features=pp_$i}")
  done
  start_cluster "${lines[@]}"
  enter_farm_folder
}

check_strongest_first() {
  seq 3 >three
  touch gate
  start_farm --inputs three --sbatch=--exclusive -- ./work
  wait_until has_lines started 3
  rm gate
  wait_for_farm 0
  assert_equal "$(column_of started 2)" n3,n4,n5
  assert_equal "$(grep -oE '^[0-9]+c' out | paste -sd,)" 20c,16c,12c

  : >started
  seq 8 >eight
  run -0 farm --inputs eight --jobs 2 --sbatch=--exclusive -- ./work
  assert_equal "$(cut -d' ' -f2 started | sort -u | paste -sd,)" n4,n5
}

@test "tasks take the strongest nodes, from first to last, without features" {
  start_graded_cluster
  check_strongest_first
}

@test "tasks take the strongest nodes, from first to last, with features" {
  start_graded_cluster features
  check_strongest_first
}

@test "the user's own words for the plugin win" {
  start_graded_cluster
  run -0 farm --inputs - --state flag --sbatch='--exclusive --prefer-power=off' -- ./work <<<a
  PREFER_POWER=off run -0 farm --inputs - --state variable --sbatch=--exclusive -- ./work <<<b
  assert_equal "$(column_of started 2)" n1,n1
}

@test "a poll costs the same, however many inputs and jobs there are" {
  start_cluster --no-plugin --no-slurmd 'NodeName=a'
  enter_farm_folder
  seq 100000 >list
  sdiag --reset
  began=$SECONDS
  start_farm --inputs list --sbatch=--hold -- ./work
  polled() { (($(rpc_count REQUEST_JOB_USER_INFO) >= 4)); }
  wait_until polled
  signal_farm TERM
  assert_contains "$(<err)" "0/100000 succeeded, 0 failed, 0 running, 16 waiting (JobHeldUser)"
  (($(rpc_count REQUEST_JOB_USER_INFO) <= SECONDS - began + 2))
  assert_equal "$(rpc_counts | cut -d' ' -f1 | paste -sd,)" \
    REQUEST_FED_INFO,REQUEST_JOB_USER_INFO,REQUEST_SUBMIT_BATCH_JOB
  assert_equal "$(rpc_count REQUEST_SUBMIT_BATCH_JOB)" 16
}

@test "a submit limit slows the farm and fails no input" {
  start_cluster --no-plugin --accounting 'NodeName=a CPUs=8' AccountingStorageEnforce=limits,qos
  enter_farm_folder
  # Only root has an association from the start.
  ((EUID == 0)) || sacctmgr --immediate add user "$(id -un)" Account=root
  sacctmgr --immediate modify qos normal set MaxSubmitJobsPerUser=2
  seq 5 >list
  touch gate
  start_farm --inputs list --retries 0 --json -- ./work
  wait_until grep -q 'takes no more jobs for now' err
  rm gate
  wait_for_farm 0
  assert_equal "$(grep -c QOSMaxSubmitJobPerUserLimit err)" 1
  assert_equal "$(task_fields attempts <out | paste -sd,)" 1,1,1,1,1
}

@test "a node whose prolog fails costs the input no retry" {
  start_cluster --no-plugin 'NodeName=broken Weight=1' 'NodeName=sound Weight=2' \
    Prolog=@SANDBOX@/prolog
  cat >"$SANDBOX/prolog" <<'END'
#!/bin/sh
[ "$SLURMD_NODENAME" = sound ]
END
  chmod +x "$SANDBOX/prolog"
  enter_farm_folder
  run -0 --separate-stderr farm --inputs - --retries 0 --json -- ./work <<<x
  assert_equal "$(task_fields node attempts <<<"$output")" "sound 2"
}
