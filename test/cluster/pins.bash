# For the tests of placement: `load pins` after `load helpers`.

# Six nodes without GPUs, each stronger than the last in every profile that the tests use.
six_nodes() { # [EXTRA-FOR-EACH-LINE, in which @ is the node's number]
  local i
  for i in 1 2 3 4 5 6; do
    echo "NodeName=n$i CPUs=$((i * 4)) ${1//@/$i}"
  done
}

start_six_nodes() { # EXTRA-FOR-EACH-LINE [SANDBOX-ARGUMENT...]
  local lines
  mapfile -t lines < <(six_nodes "$1")
  start_cluster "${lines[@]}" "${@:2}"
}

# What the flag would do with a job: the lines of `explain`, from a dry run.
explained() { # SBATCH-OPTION...
  sbatch --test-only --prefer-power=explain,weight --wrap=true "$@" 2>&1
}

# Prints the pids of the helpers that hold a file in this sandbox's ledger folder.
helper_pids() {
  find /proc/[0-9]*/fd -maxdepth 1 -lname "$PREFER_POWER_TMPDIR/*.helper" 2>/dev/null |
    cut -d/ -f3 | sort -u
}

# Prints the id of the one pending job.
pending_job() {
  local id
  id=$(squeue --noheader --states=PENDING --format=%i)
  [[ -n $id ]] && echo "$id"
}
