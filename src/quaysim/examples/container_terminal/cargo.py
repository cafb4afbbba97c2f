"""What flows through the terminal."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Box:
    number: str
    block: int
    crane: int = 0


@dataclass(slots=True)
class Truck:
    """It brings the box with this number to a block, or comes to collect it there."""

    number: str
    block: int
    is_collecting: bool


@dataclass(slots=True)
class Ship:
    name: str
    metres: float
    draught: float
    cranes_wanted: int
    imports: int
    cranes: list[int] = field(default_factory=list)
