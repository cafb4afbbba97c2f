"""What a scenario says about one of its parameters."""

from dataclasses import dataclass

from quaysim.kernel.checks import check_kind


@dataclass(frozen=True)
class Parameter:
    """Tells a client what a parameter means. Workbooks and reports show it.

    It goes in the annotation: `per_hour: Annotated[float, qs.Parameter("Trucks that arrive", unit="trucks/h")] = 45`.
    """

    description: str = ""
    unit: str = ""

    def __post_init__(self) -> None:
        check_kind("A parameter's description", self.description, str, "text")
        check_kind("A parameter's unit", self.unit, str, "text")
