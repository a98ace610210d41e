"""The ``oncosift`` command: picks a subcommand and shows users' faults without a traceback."""

import argparse
import io
import sys
from importlib import import_module

from oncosift.cli.parser import COMMANDS, Parser
from oncosift.errors import InputError
from oncosift.version import __version__

_OVERVIEW = "\n".join(["commands:", *(f"  {name:<10}{purpose}" for name, purpose in COMMANDS.items())])
_HINTS = (
    "Try: oncosift run -profile test --outdir results\n`oncosift COMMAND --help` lists a command's options."
)
_HELP_FILES = {"--help_full": "help_full.txt", **dict.fromkeys(("--help", "-h", "-help"), "help.txt")}


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    first, *words = (sys.argv[1:] if argv is None else argv) or ["--help"]
    try:
        _call(_command(first), words)
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{error.filename}: {error.strerror}." if error.filename else error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except SystemExit as stop:  # how the parser ends after help or a mistake
        return int(stop.code or 0)
    return 0


def _command(word: str) -> str:
    parser = Parser(
        usage="oncosift COMMAND [options]",
        description=_OVERVIEW,
        epilog=_HINTS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=f"oncosift {__version__}")
    return str(parser.parse_args([word]).command)


def _call(command: str, words: list[str]) -> None:
    """Help on the pipeline's parameters is the file that Nextflow shows, so it imports no library."""
    asked = [name for option, name in _HELP_FILES.items() if option in (words or ["--help"])]
    if asked and command in ("run", "check"):
        from oncosift.cli.engine import pipeline_folder

        print((pipeline_folder() / "assets" / asked[0]).read_text(encoding="utf-8"), end="")
        return
    if command != "nextflow":
        from oncosift.request import repeated_options

        repeated_options("--output" if word == "-o" else word for word in words).raise_any()
    import_module(f"oncosift.cli.{command}").main(words)
