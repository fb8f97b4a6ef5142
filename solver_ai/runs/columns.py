"""One set of columns for an agent's own table, whose shards each have only what their rows showed."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.parquet as pq

# It has no rows and sorts before the shards: Parquet readers take a folder's columns from its first file.
COLUMNS_FILE = "columns.parquet"


def widest(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """The columns of all, each of a type that holds all its values."""
    types: dict[str, pa.DataType] = {}
    for schema in schemas:
        for field in schema:
            types[field.name] = _wider(types.get(field.name, pa.null()), field.type)
    return pa.schema(types)


def _wider(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    kinds = {one, other} - {pa.null()} or {pa.null()}
    if len(kinds) == 1:
        return kinds.pop()
    return pa.float64() if kinds == {pa.int64(), pa.float64()} else pa.string()


def widened(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """A shard's table with all those columns."""
    columns = [
        table[field.name] if field.name in table.column_names else pa.nulls(len(table)) for field in schema
    ]
    return pa.table(columns, schema.names).cast(schema, safe=False)


def columns_file(schema: pa.Schema) -> bytes:
    """The content of `COLUMNS_FILE`."""
    sink = pa.BufferOutputStream()
    pq.write_table(schema.empty_table(), sink, store_schema=False)
    return sink.getvalue().to_pybytes()
