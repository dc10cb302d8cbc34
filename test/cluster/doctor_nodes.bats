# What `doctor` says of nodes. None of it makes the install broken.
# shellcheck disable=SC2154 # `run` sets output

load helpers
load doctor

setup_file() {
  start_cluster 'NodeName=a[1-4] CPUs=4' 'NodeName=g1 CPUs=8 Gres=gpu:house:1'
  usual=$(node_extra a1)
  export usual
}
teardown_file() { stop_cluster; }

teardown() {
  rm -f "$SANDBOX/etc/prefer-power.conf"
  set_plugin_args
  set_extra 'a[1-4]' "$usual"
}

set_extra() { # NODES TEXT
  scontrol update NodeName="$1" Extra="$2"
}

add_to_record() { # NODES JSON-MEMBERS
  set_extra "$1" "${usual%\}},$2}"
}

@test "nodes with no record are named, until slurmd restarts with the plugin" {
  set_extra a2 ""
  set_extra a3 '{"rack":4}'
  doctor 0
  assert_finding advice no-record $'nodes: a[2-3]\n' "restart slurmd"
  sandbox restart a2 a3
  sandbox wait-records a2 a3
  doctor 0
  refute_finding no-record
}

@test "a foreign Extra, a corrupt record and a later one are told apart" {
  set_extra a1 'rack 4'
  set_extra a2 '{"pp_v":1,"pp_weight":"heavy"}'
  set_extra a3 '{"pp_v":99}'
  doctor 0
  assert_finding advice foreign-extra $'nodes: a1\n'
  assert_finding advice corrupt-record $'nodes: a2\n'
  assert_finding advice future-record $'nodes: a3\n'
  refute_finding no-record
}

@test "an unknown GPU type is named, until the settings say what it is" {
  doctor 0
  assert_finding advice unknown-gpu gpu:house $'nodes: g1\n' "[gpu TYPE]"
  printf '[gpu house]\nmodel = a100\n' >"$SANDBOX/etc/prefer-power.conf"
  doctor 0
  refute_finding unknown-gpu
}

@test "GPUs that hwloc sees and GRES lacks are named" {
  card='<object type="PCIDev" pci_busid="0000:3b:00.0" pci_type="0302 [10de:1eb8] [10de:12a2] a1"/>'
  sed -zi "s|\(.*\)</object>|\1$card</object>|" "$SANDBOX/nodes/a4/hwloc.xml"
  set_extra a4 ""
  sandbox restart a4
  sandbox wait-records a4
  doctor 0
  assert_finding advice gpu-not-in-gres "hwloc sees 1 GPU (T4) but GRES has 0" $'nodes: a4\n'
}

@test "nodes slower than their peers are named, and noise is not" {
  add_to_record 'a[1-2]' '"pp_m_bw":100,"pp_link":200'
  add_to_record a3 '"pp_m_bw":96,"pp_link":200'
  add_to_record a4 '"pp_m_bw":50,"pp_link":100'
  doctor 0
  assert_finding advice slow-node memory,link $'nodes: a4\n'
  refute_contains "$output" "a3"
}
