# Shared by test/run and demo.

# Prints the folder to build in: $PP_BUILD_DIR, else NAME in the checkout, else one in SCRATCH
# when those belong to another user.
build_folder() { # CHECKOUT NAME SCRATCH
  local folder=${PP_BUILD_DIR:-$1/$2}
  if mkdir -p "$folder" 2>/dev/null && [[ -w $folder ]]; then
    realpath "$folder"
  else
    echo "$3/$2"
  fi
}

# Configures and builds, and shows the output only of a build that fails.
build() { # CHECKOUT FOLDER CMAKE-OPTION...
  local checkout=$1 folder=$2
  shift 2
  echo "Building in $folder"
  mkdir -p "$folder"
  {
    cmake -S "$checkout" -B "$folder" -DSLURM_ROOT="$(slurm_root)" "$@" &&
      cmake --build "$folder" --parallel "$(nproc)"
  } &>"$folder/build.log" || { tail -n 60 "$folder/build.log" >&2 && return 1; }
}

# The sandbox runs the Slurm on PATH, so the plugin must be built for that one.
slurm_root() {
  local sbatch
  if [[ -n ${SLURM_ROOT:-} ]]; then
    echo "$SLURM_ROOT"
  elif sbatch=$(type -P sbatch) && sbatch=$(realpath "$sbatch") && [[ $sbatch != /usr/bin/* ]]; then
    echo "${sbatch%/bin/*}"
  fi
}
