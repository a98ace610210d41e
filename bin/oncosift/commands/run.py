"""``oncosift run``: ``nextflow run`` on the pipeline inside the package."""

from oncosift import engine
from oncosift.steps.request import repeated_options


def main(arguments: list[str]) -> None:
    pipeline = engine.pipeline_folder()
    if not arguments or {"--help", "-h", "-help"} & set(arguments):
        print((pipeline / "assets" / "help.txt").read_text(encoding="utf-8"), end="")
    else:
        repeated_options(arguments).raise_any()
        engine.launch(["run", str(pipeline / "main.nf"), *arguments])
