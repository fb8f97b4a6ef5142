"""A contract for `lint-imports`: no file comes back to itself through any chain of imports."""

from graphlib import CycleError, TopologicalSorter

from importlinter import Contract, ContractCheck, fields, output
from importlinter.application.contract_utils import AlertLevel, remove_ignored_imports


class NoCircles(Contract):
    ignored_imports = fields.SetField(subfield=fields.ImportExpressionField(), required=False)

    def check(self, graph, verbose):
        remove_ignored_imports(graph, self.ignored_imports, AlertLevel.NONE)
        importers = {file: graph.find_modules_that_directly_import(file) for file in sorted(graph.modules)}
        circles = []
        while circle := one_circle(importers):
            circles.append(circle)
            importers[circle[1]].remove(circle[0])  # so that the next one shows
        return ContractCheck(kept=not circles, metadata={"circles": circles})

    def render_broken_contract(self, check):
        for circle in check.metadata["circles"]:
            output.print_error(" -> ".join(circle))


def one_circle(importers):
    try:
        TopologicalSorter(importers).prepare()
    except CycleError as error:
        return error.args[1]
    return None
