"""The list of commands."""

from cyclopts import App, Parameter

from quaysim.cli.commands.designs import workbook
from quaysim.cli.commands.examples import examples
from quaysim.cli.commands.questions import limit, validate, what_if
from quaysim.cli.commands.report import report
from quaysim.cli.commands.run import run
from quaysim.cli.commands.solve import solve
from quaysim.cli.commands.sweep import sweep
from quaysim.cli.commands.view import view
from quaysim.kernel.compilation import compiled
from quaysim.version import __version__

app = App(
    name="quaysim",
    help="Simulate ports and logistics. To begin, try `quaysim run terminal`.",
    version=f"quaysim {__version__} ({'compiled' if compiled else 'uncompiled'} engine)",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
app.command(run)
app.command(view)
app.command(sweep)
app.command(what_if)
app.command(limit)
app.command(validate)
app.command(workbook)
app.command(report)
app.command(solve)
app.command(examples)
