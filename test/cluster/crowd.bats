#!/usr/bin/env bats
# Two users cannot see each other's claims, so here only the release keeps the promise.
load helpers

teardown() { stop_cluster; }

@test "200 small jobs from two users all start, on a cluster that just holds them" {
  require_root
  start_cluster 'NodeName=n1 CPUs=20' 'NodeName=n2 CPUs=30' 'NodeName=n3 CPUs=40' \
    'NodeName=n4 CPUs=50' 'NodeName=n5 CPUs=60' DefMemPerCPU=10 --plugin-args grace=3
  burst='for i in {1..100}; do sbatch -Q --prefer-power -o /dev/null --wrap="exec sleep 600"; done'
  as_other_user bash -c "$burst" 2>other.err 3>&- &
  bash -c "$burst" 2>own.err
  wait $!
  assert_equal "$(cat own.err other.err)" ""

  # No job ends, so one that stayed pinned to a full node would wait for good.
  wait_until prints "" squeue --noheader --states=PENDING
  assert_equal "$(squeue --noheader --states=RUNNING | wc -l)" 200
  SLURM_TIME_FORMAT=%s squeue --noheader --Format=SubmitTime,StartTime |
    awk '$2 - $1 > most { most = $2 - $1 } END { print "# longest wait: " most + 0 " s" }' >&3
}
