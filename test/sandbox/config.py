"""Writes a sandbox's slurm.conf and the files beside it."""

import os
import pwd
import shutil

from . import nodes
from .process import LOOPBACK

DEFAULT_PARTITION = "PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP"
REPEATABLE = ("partitionname", "nodeset", "downnodes", "include")


def user_name():
    return pwd.getpwuid(os.getuid()).pw_name


def key_of(line):
    return line.replace("=", " ").split()[0].lower()


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))


def base_settings(root, host, ports):
    return {
        "ClusterName": "sandbox",
        "SlurmctldHost": f"{host}({LOOPBACK})",
        "SlurmctldPort": ports.reserve(),
        "SlurmdPort": ports.reserve(),
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "SlurmUser": user_name(),
        "SlurmdUser": user_name(),
        "AuthType": "auth/munge",
        "AuthInfo": f"socket={root}/run/munge.socket",
        "StateSaveLocation": f"{root}/state",
        "SlurmctldPidFile": f"{root}/run/slurmctld.pid",
        "SlurmctldLogFile": f"{root}/log/slurmctld.log",
        "SlurmdSpoolDir": f"{root}/nodes/%n/spool",
        "SlurmdPidFile": f"{root}/run/slurmd-%n.pid",
        "SlurmdLogFile": f"{root}/log/slurmd-%n.log",
        "PlugStackConfig": f"{root}/etc/plugstack.conf",
        "SlurmdParameters": "config_overrides",
        "ProctrackType": "proctrack/pgid",
        "TaskPlugin": "task/none",
        "MpiDefault": "none",
        "MailProg": "/bin/true",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "DefMemPerCPU": 100,
        "SchedulerParameters": "sched_interval=1,bf_interval=1,batch_sched_delay=0",
        "PriorityType": "priority/basic",
        "ReturnToService": 1,
        "KillWait": 2,
        "MinJobAge": 3600,
    }


def merge(settings, lines):
    """Applies Key=value (replace), Key+=value (add to the list) and Key= (remove) lines."""
    merged = {key.lower(): f"{key}={value}" for key, value in settings.items()}
    for line in lines:
        key, _, value = line.partition("=")
        name = key.removesuffix("+")
        if not value:
            merged.pop(name.lower(), None)
        elif key != name and name.lower() in merged:
            merged[name.lower()] += f",{value}"
        else:
            merged[name.lower()] = f"{name}={value}"
    return list(merged.values())


def write_nodes(root, node_lines):
    for node_line in filter(lambda line: line.slurmd, node_lines):
        for name in node_line.names:
            (root / "nodes" / name / "spool").mkdir(parents=True)
            node_line.write_topology(root / "nodes" / name / "hwloc.xml")
    gres = [line for node_line in node_lines for line in node_line.gres_lines(root / "dev")]
    write_lines(root / "etc/gres.conf", gres)


def write(root, spec, host, ports, settings, version):
    """Writes etc/ and nodes/, and returns the names of the nodes that get a slurmd."""
    lines = [line.strip() for text in spec.conf for line in text.splitlines()]
    lines = [line.replace("@SANDBOX@", str(root)) for line in lines if line and line[0] != "#"]
    given = [line for line in lines if key_of(line) == "nodename"]
    node_lines = [nodes.NodeLine(line, spec.slurmd) for line in given or nodes.DEFAULT_LINES]
    listed = [line for line in lines if key_of(line) in REPEATABLE]
    if "partitionname" not in map(key_of, listed):
        listed.append(DEFAULT_PARTITION)

    settings = base_settings(root, host, ports) | settings
    kinds = {"gpu"} | {name for line in node_lines for name, _, _ in line.gres()}
    settings["GresTypes"] = ",".join(sorted(kinds))
    if not all(line.slurmd for line in node_lines):
        settings["SlurmdTimeout"] = 0
    conf = merge(
        settings, [line for line in lines if key_of(line) not in (*REPEATABLE, "nodename")]
    )
    conf += [line for node_line in node_lines for line in node_line.conf_lines(ports)]
    write_lines(root / "etc/slurm.conf", conf + listed)
    write_nodes(root, node_lines)
    if version >= (23, 2):
        write_lines(root / "etc/cgroup.conf", ["CgroupPlugin=disabled"])
    for path in spec.files:
        shutil.copy(path, root / "etc")
    return [name for line in node_lines if line.slurmd for name in line.names]
