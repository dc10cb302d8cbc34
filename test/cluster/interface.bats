# What the build shows the world: man pages, completion and the plugin's symbols.

load helpers

setup() {
  PATH=$PP_BUILD_DIR/bin:$PATH
}

teardown() { stop_cluster; }

commands() {
  prefer-power --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p'
}

options() { # [COMMAND]
  prefer-power "$@" --help | sed -n '/^Options:/,/^$/s/^  \(--[a-z0-9-]*\).*/\1/p'
}

# A built page's source, with bold text as <text> and no other font changes.
page() {
  sed -E 's/\\fB([^\\]*(\\[^f][^\\]*)*)\\f[RP]/<\1>/g; s/\\f[A-Z]|\\&//g; s/\\-/-/g' \
    "$PP_BUILD_DIR/docs/$1"
}

# Prints the words that the last `run` listed as valid.
valid_words() {
  grep -m1 -oP 'valid[^:]*: \K[a-z0-9_, -]+' <<<"$output" | tr -d , | grep . ||
    fail "no list of valid words in: $output"
}

complete_line() { # WORD...
  COMP_WORDS=("$@")
  COMP_CWORD=$(($# - 1))
  _prefer_power "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

@test "every command has a man entry with each of its options" {
  assert_equal "$(commands)" "$(cd "$PP_SOURCE_DIR/cli" && dirname -- */command.c)"
  for option in $(options); do
    assert_contains "$(page prefer-power.1)" "<$option>"
  done
  for command in $(commands); do
    entry=$(page prefer-power.1 | sed -n "/^\.SS \"\?$command\"\?$/,/^\.S[SH] /p")
    [[ -n $entry ]] || fail "no entry for $command"
    for option in $(options "$command" | grep -vx -- --help); do
      grep -qE -- "<${option}[>= ]" <<<"$entry" || fail "$command $option is not in the man page"
    done
  done
}

@test "every settings key and every word of the flag is in a man page" {
  start_cluster --no-slurmd NodeName=a
  manual=$(page prefer-power.conf.5)
  for section in "" "[weight]" "[gpu x]" "[nodes a]" "[profile x]" "[unknown]"; do
    printf '%s\nunknown = 1\n' "$section" >"$SANDBOX/etc/prefer-power.conf"
    run prefer-power nodes
    words=$(valid_words)
    for word in $words; do
      grep -qE "[<[]${word}[]> ]" <<<"$manual" || fail "$section $word is not in the man page"
    done
  done

  rm "$SANDBOX/etc/prefer-power.conf"
  run ! sbatch --prefer-power=unknown --wrap=true
  words=$(valid_words)
  for word in $words; do
    assert_contains "$(page prefer_power.8)" "<$word>"
  done

  set_plugin_args unknown=1
  run prefer-power nodes
  words=$(valid_words)
  for word in $words; do
    assert_contains "$manual" "<$word>"
  done
}

@test "a mistyped command or option gets a suggestion" {
  run -2 prefer-power nodse
  assert_contains "$output" "did you mean 'nodes'?"
  run -2 prefer-power nodes --profil3=cpu
  assert_contains "$output" "did you mean '--profile'?"
  run -2 prefer-power nodes --zzzzzzzzzz
  assert_contains "$output" "see 'prefer-power nodes --help'"
  run -2 prefer-power nodes --json=yes
  assert_contains "$output" "--json takes no value"
  run -2 prefer-power nodes --help=x
  assert_contains "$output" "--help takes no value"
}

@test "a SLURM_CONF that names no file is refused at once" {
  for path in "$BATS_TEST_TMPDIR" "$BATS_TEST_TMPDIR/none"; do
    SLURM_CONF=$path run -1 prefer-power nodes
    assert_contains "$output" "cannot read $path, which SLURM_CONF names"
  done
}

@test "bash completes commands and options, but not values or the user's command" {
  # shellcheck source=cli/packaging/completion.bash
  source "$PP_SOURCE_DIR/cli/packaging/completion.bash"
  assert_equal "$(complete_line prefer-power "")" "$(commands | xargs) --help --version"
  assert_equal "$(complete_line prefer-power no)" nodes
  assert_equal "$(complete_line prefer-power nodes --j)" --json
  assert_equal "$(complete_line prefer-power farm --inputs "")" ""
  assert_equal "$(complete_line prefer-power farm -- tool --)" ""
  assert_equal "$(complete_line prefer-power unknown --)" ""
}

@test "the plugin exports only SPANK's symbols, and brings neither libslurm nor hwloc" {
  plugin=$(find "$PP_BUILD_DIR"/lib* -name prefer_power.so)
  symbols=$(nm --dynamic --defined-only --format=just-symbols "$plugin")
  assert_contains "$symbols" slurm_spank_init
  assert_equal "$(sed -E '/^(slurm_spank_\w+|plugin_(name|type|version)|spank_plugin_version)$/d' \
    <<<"$symbols")" ""
  # An epilog hook costs a process after every job, and an RPC from it drains the node.
  refute_contains "$symbols" slurm_spank_job_epilog
  needed=$(readelf --dynamic "$plugin" | grep NEEDED)
  refute_contains "$needed" slurm
  refute_contains "$needed" hwloc
}

# libc, json-c and libsmartcols give their symbols versions, and Slurm does not. A variable of
# libslurm's shows in a program as a copy of its own.
slurm_symbols() {
  nm --dynamic "$PP_BUILD_DIR"/bin/prefer-power{,-publisher} "$PP_BUILD_DIR"/lib*/libpreferpower.so \
    "$PP_BUILD_DIR"/lib*/slurm/prefer_power.so | grep -oP ' [UB] \K(?!hwloc_|json_)\w+$'
  grep -oP '\{"\K\w+(?=", &host\.)' "$PP_SOURCE_DIR/plugin/spank/options.c"
}

@test "every Slurm symbol in use is in Slurm's headers or on the security page" {
  symbols=$(slurm_symbols | sort -u)
  for known in slurm_load_node slurm_conf slurm_option_set; do
    grep -qx "$known" <<<"$symbols" || fail "$known was not found among: $symbols"
  done
  {
    printf '#include <slurm/%s.h>\n' slurm slurm_errno slurmdb spank
    for symbol in $symbols; do
      grep -qF "\`$symbol\`" "$PP_SOURCE_DIR/docs/security.md" || echo "void *use_$symbol = &$symbol;"
    done
  } >"$BATS_TEST_TMPDIR/published.c"
  headers=$(sed -n 's/^SLURM_INCLUDE_DIR:PATH=//p' "$PP_BUILD_DIR/CMakeCache.txt")
  run -0 cc -fsyntax-only -I"$headers" "$BATS_TEST_TMPDIR/published.c"
}
