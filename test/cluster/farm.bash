# What the tests of `prefer-power farm` share: `load farm`.

# Gives the test a folder of its own, with a command in it. `./work INPUT` notes each start in
# `started` and each end in `finished`. While a file `gate` or `gate.INPUT` exists, it waits.
enter_farm_folder() {
  mkdir "$SANDBOX/work/$BATS_TEST_NUMBER"
  cd "$SANDBOX/work/$BATS_TEST_NUMBER" || return
  cat >work <<'END'
#!/bin/sh
echo "$1 $SLURMD_NODENAME" >>started
while [ -e gate ] || [ -e "gate.$1" ]; do sleep 0.3; done
echo "$1" >>finished
END
  chmod +x work
  touch started finished
}

farm() {
  timeout "${FARM_SECONDS:-180}" prefer-power farm "$@" 3>&-
}

# Starts a farm in the background, with its output in `out` and `err`.
start_farm() {
  prefer-power farm "$@" >out 2>err 3>&- &
  farm_pid=$!
}

farm_has_ended() {
  ! kill -0 "$farm_pid" 2>/dev/null
}

wait_for_farm() { # STATUS
  local status=0
  wait_until farm_has_ended || fail "$(cat err)" || return
  wait "$farm_pid" || status=$?
  ((status == $1)) || fail "the farm ended with $status, not $1: $(cat out err)"
}

signal_farm() { # SIGNAL
  kill -"$1" "$farm_pid"
  wait_for_farm $((128 + $(kill -l "$1")))
}

has_lines() { # FILE COUNT
  (($(wc -l <"$1") >= $2))
}

# Prints one column of a file, sorted and joined by commas.
column_of() { # FILE [COLUMN]
  cut -d' ' -f"${2:-1}" "$1" | sort --version-sort | paste -sd,
}

# Prints these keys of each task in the JSON on stdin, a task a line.
task_fields() { # KEY...
  python3 -c 'import json, sys
for task in json.load(sys.stdin)["tasks"]:
    print(*(task[key] for key in sys.argv[1:]))' "$@"
}
