# Helpers for the tests of `prefer-power doctor`: `load doctor`.
# shellcheck disable=SC2154 # `run` sets status and output

# Runs it, and checks its exit code.
doctor() { # STATUS [ARGUMENT...]
  run timeout 100 prefer-power doctor "${@:2}"
  ((status == $1)) || fail "expected exit code $1, got $status: $output"
}

# Checks that findings with this heading, with their "nodes:" and "fix:" lines, have each part.
assert_finding() { # LEVEL ID PART...
  local text part
  text=$(awk -v level="$1" -v id="$2:" '/^[a-z]/ { on = $1 == level && $2 == id } on' <<<"$output")
  [[ -n $text ]] || fail "no '$1 $2' in: $output" || return
  [[ $1 == ok ]] || assert_contains "$text" "fix: " || return
  for part in "${@:3}"; do
    assert_contains "$text"$'\n' "$part" || return
  done
}

refute_finding() { # ID
  refute_contains "$output" " $1: "
}

# Points this test's clients at a copy of slurm.conf, changed by a sed script.
use_changed_conf() { # SCRIPT
  sed "$1" "$SLURM_CONF" >"$BATS_TEST_TMPDIR/slurm.conf"
  export SLURM_CONF=$BATS_TEST_TMPDIR/slurm.conf
}

# For wait_until: whether Slurm's reason for a waiting job matches a glob.
reason_is() { # JOB GLOB
  # shellcheck disable=SC2053 # it is meant as a glob
  [[ $(squeue --noheader --jobs="$1" --states=PENDING --format=%r) == $2 ]]
}
