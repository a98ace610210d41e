"""``oncosift run``: ``nextflow run`` on the pipeline inside the package."""

from oncosift import engine


def main(arguments: list[str]) -> None:
    pipeline = engine.pipeline_folder()
    if not arguments or {"--help", "-h", "-help"} & set(arguments):
        print((pipeline / "assets" / "help.txt").read_text(encoding="utf-8"), end="")
    else:
        engine.launch(["run", str(pipeline / "main.nf"), *arguments])
