"""What the subcommands share: settings as options, and messages on standard error."""

import argparse
import sys
from collections.abc import Iterable

from ..base.problems import Notice
from ..settings import PARAMETERS, Settings


def add_settings(parser: argparse.ArgumentParser, names: Iterable[str] = PARAMETERS) -> None:
    group = parser.add_argument_group("settings")
    for name in names:
        parameter = PARAMETERS[name]
        kind, flag = type(parameter.default), "--" + name.replace("_", "-")
        default = ",".join(parameter.default) if kind is tuple else parameter.default
        choices = f" From: {', '.join(parameter.choices)}." if parameter.choices else ""
        explanation = f"{parameter.help}{choices} Default: {default}.".replace("%", "%%")
        if kind is bool:
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=explanation)
        else:
            shape = {int: "N", float: "X", str: "NAME", tuple: "A,B"}[kind]
            group.add_argument(flag, type=str if kind is tuple else kind, metavar=shape, help=explanation)


def settings_from(options: argparse.Namespace) -> Settings:
    chosen = {name: getattr(options, name, None) for name in PARAMETERS}
    return Settings(**{name: value for name, value in chosen.items() if value is not None})


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def say_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        say(f"{'Warning' if notice.warning else 'Note'}: {notice.text}")
