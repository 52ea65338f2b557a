"""Parquet tables."""

from pyarrow.parquet import ParquetFile

from gaia_agent.readers.sheets.records import records
from gaia_agent.readers.source import Parsed, Source


def read(source: Source) -> Parsed:
    with ParquetFile(source.path) as file:  # type: ignore[no-untyped-call, unused-ignore]
        types = ", ".join(f"{field.name} ({field.type})" for field in file.schema_arrow)
        about = (
            f"Columns: {types}\nLoad all {file.metadata.num_rows:,} rows with: "
            f"import pandas as pd; df = pd.read_parquet({source.name!r})"
        )
        rows = (
            row
            for batch in file.iter_batches(10_000)
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
        )
        whole, summary = records(source, "", file.schema_arrow.names, rows, about)
    return Parsed([whole], overview=summary.text)
