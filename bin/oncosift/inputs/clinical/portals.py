"""Clinical tables as the portals lay them out, put into one row for each patient."""

from dataclasses import replace

from oncosift.formatting import counted
from oncosift.inputs.tables.headings import YES, key
from oncosift.inputs.tables.table import Row, Table
from oncosift.settings.inputs import CohortFiles


def from_linkedomics(table: Table, files: CohortFiles) -> tuple[Table, CohortFiles]:
    """LinkedOmics has a column for each patient, and calls the follow-up time ``overall_survival``."""
    if table.header[0] != "attrib_name" or not (names := table.cells(0)):
        return table, files
    columns = list(zip(table.header, *(row.cells for row in table.rows), strict=True))[1:]
    rows = [Row(table.line, list(cells)) for cells in columns if any(cells)]
    if "overall_survival" in names and not (files.time_column or files.start_column):
        files = files.model_copy(update={"time_column": "overall_survival"})
    notes = [*table.notes, f"{table.name}: the columns are read as samples, as LinkedOmics writes them."]
    return replace(table, header=["sample", *names], rows=rows, notes=notes), files


def primary_diagnoses(table: Table, sample: int) -> Table:
    """The GDC also has rows for a patient's earlier and later cancers, without the follow-up."""
    if (flag := table.find("diagnoses.diagnosis_is_primary_disease", "diagnosis_is_primary_disease")) is None:
        return table
    known = {row.cells[sample] for row in table.rows if key(row.cells[flag]) in YES}
    rows = [row for row in table.rows if key(row.cells[flag]) in YES or row.cells[sample] not in known]
    others = len(table.rows) - len(rows)
    notes = [f"{table.name}: passed over {counted(others, 'row')} of other diagnoses."] * bool(others)
    return replace(table, rows=rows, notes=table.notes + notes)
