"""``oncosift nextflow``: the engine itself."""

from oncosift.cli import engine


def main(arguments: list[str]) -> None:
    engine.launch(arguments)
