"""The `herzberg` command, which hands each job to its module and reports every error."""

import atexit
import gc
import logging
import signal
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from herzberg.cli.console import Messages, draw_progress
from herzberg.runtime import progress
from herzberg.runtime.errors import InputError
from herzberg.runtime.version import __version__

COMMANDS = ("diatomic", "isotope", "orbital", "reproduce", "fetch")


class _Commands(TyperGroup):
    """Imports only the command that is run, because the imports are most of a short run."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        commands = import_module(f"herzberg.cli.{cmd_name}").app
        commands._add_completion = False
        command = typer.main.get_command(commands)
        command.name = cmd_name
        for each in (command, *getattr(command, "commands", {}).values()):
            _hide_types(each)
        return command

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types(self)
        super().format_help(ctx, formatter)

    def invoke(self, ctx: Any) -> Any:
        logger, messages = logging.getLogger("herzberg"), Messages()
        level = logger.level
        logger.setLevel(logging.INFO)
        logger.addHandler(messages)
        drawing = progress.display.set(draw_progress if sys.stderr.isatty() else None)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # the reader of the output has gone, and Typer leaves quietly
        except InputError as error:
            logger.error("%s", error)
        except OSError as error:
            message = f"{error.strerror or error}; check the disk's space and your permissions"
            logger.error("%s", InputError(error.filename, None, message))
        except MemoryError:
            logger.error("out of memory; give a smaller input, or fewer --jobs")
        finally:
            progress.display.reset(drawing)
            logger.removeHandler(messages)
            logger.setLevel(level)
        raise typer.Exit(2)


def _hide_types(command: Any) -> None:
    """Where Typer's help would name a Python type, show a word for the value, or nothing."""
    context = typer.Context(command)
    for param in command.get_params(context):
        shown = param.display_type_rich(context) if hasattr(param, "display_type_rich") else None
        if not (shown and shown.startswith("<")) or "|" in shown:
            continue
        if param.param_type_name == "argument" or param.is_flag:
            param.display_type_rich = lambda ctx: None
        else:
            param.metavar = "N" if "<int" in shown else param.name.upper()


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"herzberg {__version__}")
        raise typer.Exit


@app.callback(epilog="Example: herzberg diatomic predict CaF")
def _herzberg(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version)
    ] = False,
) -> None:
    """Predict molecular energies where nobody has measured them, with error bars."""


def main() -> None:
    """Run the command line."""
    # A batch system's SIGTERM then unwinds like Ctrl-C, which removes unfinished outputs.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Collecting garbage among the imports, and again at exit, would slow every short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    app(prog_name="herzberg")
