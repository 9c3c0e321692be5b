"""The three places that settings come from, and which of them wins."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from runner.settings.config_file import parse_config_file
from runner.settings.env_file import parse_env_file
from runner.settings.setting import Setting, SettingsError
from shared_scoring.text.encoding import UnreadableText, decode_text

ENV_FILE = ".env"
CONFIG_FILE = "balatro.config.json"


@dataclass(frozen=True, repr=False)
class Sources:
    environment: Mapping[str, Setting]
    env_file: Mapping[str, Setting]
    config: Mapping[str, Setting]

    def layers(self) -> tuple["Sources", ...]:
        """Each place by itself, the strongest first."""
        return Sources(self.environment, {}, {}), Sources({}, self.env_file, {}), Sources({}, {}, self.config)

    def find(self, variable: str | None, config_key: str | None = None) -> Setting | None:
        """The setting that wins. A blank one counts as unset."""
        candidates = [
            self.environment.get(variable) if variable else None,
            _in_file(self.env_file, variable),
            _in_file(self.config, config_key),
        ]
        return next((setting for setting in candidates if setting and not setting.is_blank), None)


def load_sources(environ: Mapping[str, str] = os.environ, folder: Path = Path()) -> Sources:
    """Read the files in `folder`. Nothing is copied into the process's environment, where children would see it."""
    environment = environment_of(environ)
    env_path = folder / ENV_FILE
    # A folder called `.env` is somebody's virtual environment.
    env_file = {} if os.path.isdir(env_path) else parse_env_file(_read(env_path), str(env_path))  # noqa: PTH112
    config_path = folder / CONFIG_FILE
    if moved := Sources(environment, env_file, {}).find("BALATRO_CONFIG"):
        config_path = folder / os.path.expanduser(moved.as_text())  # noqa: PTH111 (this form never raises)
        if not os.path.isfile(config_path):  # noqa: PTH113 (nor does this)
            raise moved.error(f"there is no file {config_path}")
    return Sources(environment, env_file, parse_config_file(_read(config_path), str(config_path)))


def environment_of(environ: Mapping[str, str]) -> dict[str, Setting]:
    return {name: Setting(name, value, "the environment") for name, value in environ.items()}


def _in_file(settings: Mapping[str, Setting], name: str | None) -> Setting | None:
    """Case is forgiven, so that `submit=false` is never passed over in silence."""
    if name is None:
        return None
    return settings.get(name) or {key.strip().lower(): setting for key, setting in settings.items()}.get(name.lower())


def _read(path: Path) -> str:
    try:
        return decode_text(path.read_bytes())
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SettingsError(f"{path}: cannot be read: {error.strerror}") from None
    except UnreadableText as error:
        raise SettingsError(f"{path}, {error}") from None
