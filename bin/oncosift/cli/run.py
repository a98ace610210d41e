"""``oncosift run``: ``nextflow run`` on the pipeline inside the package."""

from oncosift.cli import engine


def main(arguments: list[str]) -> None:
    engine.launch(["run", str(engine.pipeline_folder() / "main.nf"), *arguments])
