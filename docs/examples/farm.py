"""Factor numbers on the cluster, one job each: python3 farm.py 91 1001"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def farm(command: list[str], inputs: list[str], state: str) -> list[dict[str, Any]]:
    """Return one result for each input, in order. Calling it again resumes the farm."""
    done = subprocess.run(
        ["prefer-power", "farm", "--inputs=-", f"--state={state}", "--resume", "--json"]
        + ["--", *command],
        input="\n".join(inputs),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=False,
    )
    if not done.stdout:  # the farm itself failed, and said why on stderr
        done.check_returncode()
    tasks: list[dict[str, Any]] = json.loads(done.stdout)["tasks"]
    return tasks


if __name__ == "__main__":
    results = farm(["factor"], sys.argv[1:], state="factors.farm")
    for task in results:
        if task["outcome"] == "succeeded":
            print(Path(task["log"]).read_text(), end="")
        else:
            print(f"{task['input']}: {task['outcome']}, see {task['log']}")
    sys.exit(any(task["outcome"] != "succeeded" for task in results))
