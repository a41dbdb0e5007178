"""A Harbor environment without a container: a temporary folder, which bubblewrap shows to each command as `/`."""

import asyncio
import os
import shutil
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc"]


class LocalEnvironment(BaseEnvironment):
    def __init__(self, *args, root, borrowed="", **kwargs):
        self.root = Path(root)
        self.borrowed = SYSTEM + [path for path in borrowed.split(":") if path]
        super().__init__(*args, **kwargs)

    @staticmethod
    def type():
        return "local"

    @property
    def capabilities(self):
        return EnvironmentCapabilities()

    def _validate_definition(self):
        pass

    def _outside(self, path):
        return self.root / str(path).lstrip("/")

    async def start(self, force_build):
        for folder in ["app", "tmp", "root", "logs/agent", "logs/verifier", "logs/artifacts"]:
            self._outside(folder).mkdir(parents=True, exist_ok=True)

    async def stop(self, delete):
        pass

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self._outside(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self._outside(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(self._outside(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self._outside(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        with (self.root.parent / "commands.log").open("a") as log:
            print(command, env, file=log)
        mounts = [word for path in self.borrowed for word in ("--ro-bind-try", path, path)]
        process = await asyncio.create_subprocess_exec(
            *[shutil.which("bwrap"), "--bind", self.root, "/", *mounts, "--dev", "/dev", "--bind", "/proc", "/proc"],
            *["--chdir", cwd or "/app", "bash", "-c", command],
            env={"PATH": os.defpath, "HOME": "/root", **(self._merge_env(env) or {})},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        stdout, stderr = await process.communicate()
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)
