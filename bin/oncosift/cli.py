"""The ``oncosift`` command: picks a subcommand and shows users' faults without a traceback."""

import io
import sys
from importlib import import_module

from oncosift import __version__
from oncosift.commands import COMMANDS
from oncosift.errors import InputError

USAGE = "\n".join(
    [
        "Usage: oncosift COMMAND [options]",
        "",
        *(f"  {name:<10}{purpose}" for name, purpose in COMMANDS.items()),
        "",
        "Try: oncosift run -profile test --outdir results",
        "`oncosift COMMAND --help` lists a command's options; `oncosift --version` prints the version.",
    ]
)


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    command, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if command in ("--help", "-h", "--version"):
        print(f"oncosift {__version__}" if command == "--version" else USAGE)
        return 0
    if command not in COMMANDS:
        print(f'"{command}" is not a command.\n\n{USAGE}', file=sys.stderr)
        return 2
    try:
        import_module(f"oncosift.commands.{command}").main(arguments)
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{error.filename}: {error.strerror}." if error.filename else error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
