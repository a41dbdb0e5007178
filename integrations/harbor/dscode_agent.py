"""dscode as an agent of Harbor. See README.md."""

import json
import shlex
import tempfile
from pathlib import Path
from typing import Annotated, Literal, override

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent, with_prompt_template
from harbor.agents.options import Cli, InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.trajectories import Trajectory
from pydantic import Field, field_validator

INSTALLED = "/installed-agent/dscode"
DSCODE = f"{INSTALLED}/bin/dscode"
RECORDS = "dscode.jsonl"
TRAJECTORY = "trajectory.json"

# Out of output tokens, or stopped by a limit: the model's own result, for the task's tests to judge.
GAVE_UP = "2|3"

# Every other connection reads its name in capitals, then _API_KEY.
KEY_NAMES = {
    "azure": ["AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"],
    "kimi": ["MOONSHOT_API_KEY"],
    "vllm": ["HOSTED_VLLM_API_KEY"],
    "zhipu": ["ZAI_API_KEY"],
}


def is_url(archive: str) -> bool:
    return archive.startswith(("https://", "http://"))


class DscodeOptions(InstalledAgentOptions):
    archive: str = Field(description="The path or URL of the archive that `npm run pack:portable` makes.")
    reasoning_effort: Annotated[Literal["off", "low", "medium", "high", "max", "ultra"] | None, Cli("--effort")] = None
    flags: str = Field(default="", description="More flags for `dscode exec`, quoted as in a shell.")

    @field_validator("archive")
    @classmethod
    def archive_exists(cls, archive: str) -> str:
        if not is_url(archive) and not Path(archive).expanduser().is_file():
            raise ValueError(f"there is no file {archive}. Make one with `npm run pack:portable`")
        return archive


class Dscode(BaseInstalledAgent):
    capabilities = AgentCapabilities(atif=True, reasoning_effort=True)
    options_model = DscodeOptions
    options: DscodeOptions

    @staticmethod
    @override
    def name() -> str:
        return "dscode"

    @override
    def get_version_command(self) -> str:
        return f"{DSCODE} --version"

    @override
    async def install(self, environment: BaseEnvironment) -> None:
        source, archive = self.options.archive, f"{INSTALLED}.tar.gz"
        await self.ensure_system_dependencies(environment, ("bash", "git", "tar"))
        if is_url(source):
            await self.ensure_system_dependencies(environment, ("curl",))
            await self.exec_as_root(environment, shlex.join(["curl", "-fsSL", "--retry", "3", "-o", archive, source]))
        else:
            await environment.upload_file(Path(source).expanduser(), archive)
        unpack = f"tar -xzf {archive} -C {INSTALLED} --strip-components=1 --no-same-owner"
        await self.exec_as_root(environment, f"mkdir -p {INSTALLED} && {unpack} && rm {archive}")
        # An image whose C library is too old fails here, as a fault of the set-up and not as a wrong answer.
        probe = f'home=$(mktemp -d) && DSCODE_HOME="$home" {DSCODE} session list && rm -r "$home"'
        await self.exec_as_agent(environment, probe)

    @override
    @with_prompt_template
    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        folder = (await self.exec_as_agent(environment, "mktemp -d")).stdout.splitlines()[-1]
        # As files, since Harbor logs each command, and gives its variables to `docker` as arguments.
        await self._upload(environment, instruction, f"{folder}/instruction")
        await self._upload(environment, self._connection_exports(), f"{folder}/keys")
        variables = {"DSCODE_HOME": f"{folder}/home"}
        try:
            await self.exec_as_agent(environment, self._exec_script(shlex.quote(folder)), env=variables)
        finally:
            await environment.exec(self._export_script(shlex.quote(folder)), env=variables, timeout_sec=60)

    @override
    def populate_context_post_run(self, context: AgentContext) -> None:
        file = self.logs_dir / TRAJECTORY
        if not file.exists():
            self.logger.warning("dscode left no trajectory. See %s.", self.logs_dir / RECORDS)
            return
        totals = Trajectory.model_validate(json.loads(file.read_bytes())).final_metrics
        if totals:
            context.n_input_tokens = totals.total_prompt_tokens
            context.n_cache_tokens = totals.total_cached_tokens
            context.n_output_tokens = totals.total_completion_tokens
            context.cost_usd = totals.total_cost_usd

    async def _upload(self, environment: BaseEnvironment, text: str, target: str) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "text")
            file.write_text(text, encoding="utf-8")
            # Root may own the copy. The folders on both sides are private.
            file.chmod(0o644)
            await environment.upload_file(file, target)

    def _connection_exports(self) -> str:
        """Only the chosen connection's variables enter the task's environment."""
        connection, slash, _ = (self.model_name or "").partition("/")
        connection = connection if slash else "deepseek"
        prefix = connection.upper()
        names = KEY_NAMES.get(connection, [f"{prefix}_API_KEY", f"{prefix}_BASE_URL"])
        return "".join(f"export {shlex.quote(f'{name}={value}')}\n" for name in names if (value := self._get_env(name)))

    def _log(self, name: str) -> str:
        return shlex.quote(str(self.environment_logs_dir / name))

    def _exec_script(self, folder: str) -> str:
        words = [DSCODE, "exec", "--json", "--trust", "--approve-all", "--sandbox", "external"]
        if self.model_name:
            words.append(f"--model={self.model_name}")
        command = f"{shlex.join(words + shlex.split(self.options.flags))} {self.build_cli_flags()}"
        # Harbor tells the kind of a failure from the output, so that is the last record and no tool's result.
        return f"""
            . {folder}/keys; rm -f {folder}/keys
            {command} <{folder}/instruction >{self._log(RECORDS)} &
            echo $! >{folder}/pid
            wait $!; code=$?
            rm {folder}/pid
            case $code in 0|{GAVE_UP}) ;; *) tail -n 1 {self._log(RECORDS)}; exit $code ;; esac
        """

    def _export_script(self, folder: str) -> str:
        """At a task's time limit Harbor only stops waiting, so dscode may still be at work."""
        return f"""
            if [ -e {folder}/pid ] && kill "$(cat {folder}/pid)"; then
                for _ in $(seq 100); do kill -0 "$(cat {folder}/pid)" && sleep 0.1 || break; done
            fi 2>/dev/null
            id=$(sed -n '1s/.*"sessionId":"\\([^"]*\\)".*/\\1/p' {self._log(RECORDS)})
            {DSCODE} session export "$id" --format atif >{folder}/atif && cp {folder}/atif {self._log(TRAJECTORY)}
        """
