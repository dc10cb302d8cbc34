# What `doctor` says when it cannot get through to the controller.
# shellcheck disable=SC2154,SC2030,SC2031 # `run` sets output; each test has its own environment

load helpers
load doctor

setup_file() { start_cluster --no-slurmd 'NodeName=a1 CPUs=4'; }
teardown_file() { stop_cluster; }

teardown() {
  kill -CONT "$(cat "$SANDBOX/run/slurmctld.pid")"
  [[ -z ${other_munged:-} ]] || { kill "$other_munged" && wait "$other_munged"; }
}

@test "a missing or malformed slurm.conf is named" {
  SLURM_CONF=$BATS_TEST_TMPDIR/none doctor 1
  assert_finding broken slurm-conf "$BATS_TEST_TMPDIR/none" "No such file"
  use_changed_conf '1i NoSuchKey=1'
  doctor 1 --json
  python3 -m json.tool <<<"$output"
  assert_contains "$output" '"id": "slurm-conf"'
  assert_contains "$output" "NoSuchKey"
}

@test "munge being down is named, and the plugin is still checked" {
  use_changed_conf "s|^AuthInfo=.*|AuthInfo=socket=$BATS_TEST_TMPDIR/stopped|"
  doctor 1
  assert_finding broken munge-down "$BATS_TEST_TMPDIR/stopped"
  assert_finding ok plugin
}

@test "another munge key is named" {
  own=$SANDBOX/run/other
  mungekey --create --keyfile="$own.key"
  munged --foreground --force --key-file="$own.key" --socket="$own.socket" \
    --pid-file="$own.pid" --seed-file="$own.seed" &>/dev/null 3>&- &
  other_munged=$!
  wait_until test -S "$own.socket"
  use_changed_conf "s|^AuthInfo=.*|AuthInfo=socket=$own.socket|"
  doctor 1
  assert_finding broken authentication "same munge key"
}

@test "a controller that is down is named" {
  sandbox down controller
  run timeout 100 prefer-power doctor
  sandbox up controller
  assert_equal "$status" 1
  assert_finding broken controller-down "start slurmctld"
}

@test "a controller that hangs is named, however long MessageTimeout is" {
  use_changed_conf '/^MessageTimeout/d; 1i MessageTimeout=100'
  kill -STOP "$(cat "$SANDBOX/run/slurmctld.pid")"
  doctor 1
  assert_finding broken controller-down "no answer in 15 s"
}

@test "PrivateData=nodes is advice" {
  use_changed_conf '1i PrivateData=nodes'
  doctor 0
  assert_finding advice private-data "the flag does nothing"
}
