import re
import sys
from pathlib import Path

from runs import ROOT, call, read_table

from oncosift.settings.parameters import Settings

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def test_the_examples_of_the_manual_run_as_written(tmp_path):
    blocks = re.findall(r"```bash\n(.*?)```", (ROOT / "docs" / "usage.md").read_text(), re.DOTALL)
    done = call("bash", "-euc", "".join(blocks), cwd=tmp_path, path=Path(sys.executable).parent)
    assert done.returncode == 0, done.stdout
    assert set(read_table(tmp_path / "results/subtype/assignments.tsv")["set"]) == {"discovery", "validation"}
    assert len(read_table(tmp_path / "scores.tsv")) == 12
    assert len(read_table(tmp_path / "subtypes.tsv")) == 150
    assert read_table(tmp_path / "sample.airr.tsv")["junction"].nunique() > 100


def test_every_documented_run_uses_real_parameters():
    commands = [
        command
        for page in PAGES
        for command in re.findall(
            r"(?:oncosift|nextflow) (?:run|check) [^`\n]*", page.read_text().replace("\\\n", "")
        )
    ]
    used = {name for command in commands for name in re.findall(r" --(\w+)", re.sub("'.*'", "", command))}
    assert len(used) > 10
    assert used <= {*Settings.model_fields, "help", "help_full", "json"}


def test_links_between_pages_lead_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
