"""A private cluster of real Slurm daemons on loopback. docs/testing.md shows how to use it."""

from .cluster import Cluster, Spec
from .process import SandboxError, wait_until

__all__ = ["Cluster", "SandboxError", "Spec", "wait_until"]
