"""Parquet tables."""

from pyarrow.parquet import ParquetFile

from gaia_agent.readers.input_file import InputFile, Parsed, counted
from gaia_agent.readers.sheets.records import records
from gaia_agent.readers.tables import load_line


def read(source: InputFile) -> Parsed:
    with ParquetFile(source.path) as file:  # type: ignore[no-untyped-call, unused-ignore]
        types = ", ".join(f"{field.name} ({field.type})" for field in file.schema_arrow)
        total = counted(file.metadata.num_rows, "row")
        about = f"{total} in the file. Columns: {types}\n{load_line(source.name)}"
        rows = (
            row
            for batch in file.iter_batches(10_000)
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
        )
        table = records(source, "", file.schema_arrow.names, rows, about)
    return Parsed([table], overview=table.summary)
