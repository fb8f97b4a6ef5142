"""The order of play: a Master who adapts must see all of one stage before choosing for the next."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

import pyarrow as pa

from .choosing import chosen
from .manifest import Manifest, shards_of
from .plan import Plan
from .shards import Job, Shard
from .store import Store


def waves(plan: Plan, manifest: Manifest, store: Store, missing: list[Shard]) -> Iterator[Iterator[Job]]:
    """The jobs for the missing shards. Each wave must be stored before the next is asked for."""
    read = cache(store.read)

    def history(cell: int, before: int) -> list[pa.Table]:
        own = (shard for shard in shards_of(manifest, before) if shard.cell == cell)
        return [read(shard) for shard in own]

    by_stage: dict[int, list[Shard]] = defaultdict(list)
    for shard in missing:
        stage = plan.cells[shard.cell].stage
        by_stage[shard.start // stage if stage else 0].append(shard)
    for number, shards in sorted(by_stage.items()):
        cells = {cell: plan.cells[cell] for cell in dict.fromkeys(shard.cell for shard in shards)}
        for cell in list(cells.values()):
            if cell.stage:
                first = number * cell.stage
                cells[cell.number] = chosen(cell, first, partial(history, cell.number, first))
        yield (Job.of(shard, cells[shard.cell], plan.log) for shard in shards)
