#!/usr/bin/env bats
# prefer-power shrink on real jobs.
# shellcheck disable=SC2016,SC2154 # job scripts expand later; bats sets $stderr

load helpers
load shrink

setup_file() {
  # Every job then has an extern step on all its nodes.
  start_shrink_cluster PrologFlags=Contain
}

has_waiting_step() { # JOB
  scontrol show step "$1" | grep -q State=PENDING
}

@test "one run keeps the batch host, busy nodes and --keep, and corrects the task count" {
  job=$(start_job --ntasks=6 <<'END'
hold n4 &
until [ -e go ]; do sleep 0.2; done
prefer-power shrink --keep n2 >shrink.out
touch end.n4
wait
prefer-power shrink --env --json >env.out
eval "$(prefer-power shrink --env)"
eval "$(prefer-power shrink --env)"
srun printenv SLURMD_NODENAME | sort >later.out
END
  )
  wait_until test -e began.n4
  run -0 prefer-power shrink --dry-run --json "$job"
  assert_equal "$(jq -c '[.job, .returned, .kept, .dry_run]' <<<"$output")" \
    "[$job,\"n[2-3]\",\"n[1,4]\",true]"
  assert_equal "$(job_field "$job" NodeList)" 'n[1-4]'

  touch go
  wait_for_state "$job" COMPLETED
  assert_equal "$(cat shrink.out)" "job $job returned n3 and keeps n[1-2,4]"
  assert_contains "$(cat job.out)" 'eval "$(prefer-power shrink --env)"'
  assert_equal "$(jq -c '[.SLURM_NTASKS, .SLURM_TASKS_PER_NODE, .SLURM_NNODES]' env.out)" \
    '["5","2(x2),1","3"]'
  assert_equal "$(wc -l <later.out) $(uniq later.out | paste -sd,)" "5 n1,n2,n4"
  [[ -e finished.n4 && ! -e killed.n4 ]]
}

@test "a step that waits for nodes stops the shrink" {
  job=$(start_job --ntasks=4 --cpus-per-task=2 <<'END'
hold n2 &
until [ -e began.n2 ]; do sleep 0.2; done
srun -N4 -n4 true
END
  )
  wait_until has_waiting_step "$job"
  run -0 prefer-power shrink "$job"
  assert_equal "$output" "job $job keeps n[1-4]: a step is waiting for nodes"
  touch end.n2
  wait_for_state "$job" COMPLETED
}

@test "a watch from outside keeps nodes that no step has reached, and ends with the job" {
  job=$(start_job --array=5 <<'END'
hold n2
exec sleep 600
END
  )
  prefer-power shrink --watch "${job}_5" >watch.out 2>&1 3>&- &
  watcher=$!
  wait_until_seen n2
  touch end.n2
  wait_until grep -q returned watch.out
  assert_equal "$(job_field "$job" NodeList)" 'n[1,3-4]'
  scancel "$job"
  wait "$watcher"
}

@test "it changes nothing when it cannot be sure, and says why" {
  job=$(sbatch --parsable --output=/dev/null -N2 : -N1 --wrap='exec sleep 600')
  wait_until has_started "$job"
  run -1 prefer-power shrink "$job"
  assert_contains "$output" "is heterogeneous"
  cancel_all

  job=$(submit --nodes=2)
  wait_for_state "$job" RUNNING
  run -1 prefer-power shrink --keep n9 "$job"
  assert_contains "$output" "cannot keep n9"
  run -2 prefer-power shrink --env "$job"
  assert_contains "$output" "only inside job $job"
  scontrol suspend "$job"
  run -1 prefer-power shrink "$job"
  assert_contains "$output" "is suspended"
  assert_equal "$(job_field "$job" NumNodes)" 2

  run -1 prefer-power shrink "$(submit --hold)"
  assert_contains "$output" "has not started"
  run -1 prefer-power shrink 999999
  assert_contains "$output" "there is no job 999999"
  run -2 prefer-power shrink
  assert_contains "$output" "not inside a job"
  run -2 prefer-power shrink 12x
  assert_contains "$output" "not '12x'"
}

@test "an salloc shrinks too" {
  run -0 --separate-stderr timeout 60 salloc --quiet --nodes=3 --ntasks-per-node=2 bash -ec '
    prefer-power shrink --keep n3 >&2
    eval "$(prefer-power shrink --env)"
    srun printenv SLURMD_NODENAME | sort | paste -sd,'
  assert_equal "$output" n1,n1,n3,n3
}

@test "a second shrink that Slurm refuses does not end the job's steps" {
  job=$(start_job --ntasks=4 <<'END'
for node in n1 n2 n3; do hold $node & done
exec prefer-power shrink --watch --keep n4
END
  )
  wait_until_seen n1 n2 n3
  touch end.n2
  wait_until prints 'n[1,3-4]' job_field "$job" NodeList
  touch end.n3
  if slurm_since 24.11; then
    wait_until prints 'n[1,4]' job_field "$job" NodeList
  else
    wait_until grep -q "without slurmdbd, this version of Slurm shrinks a job only once" job.out
  fi
  touch end.n1
  wait_for_idle
  [[ -e finished.n1 ]]
}

@test "a cluster that forbids shrinking is named" {
  sed -i 's/^SchedulerParameters=.*/&,disable_job_shrink/' "$SLURM_CONF"
  sandbox restart controller
  job=$(submit --nodes=2)
  wait_for_state "$job" RUNNING
  run -1 prefer-power shrink "$job"
  assert_contains "$output" disable_job_shrink
}
