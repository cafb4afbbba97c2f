"""A site plan as JSON holds it, within a saved result."""

from typing import Any, get_args

from quaysim.kernel.errors import ModelError
from quaysim.scene.images import ADDRESS_START, Backdrop
from quaysim.scene.live import XY, Details
from quaysim.scene.marks import Mark, SiteImage, SitePosition
from quaysim.scene.site import Road, SitePlan

_KINDS = {kind.__name__: kind for kind in get_args(Mark) if kind not in (SiteImage, SitePosition)}


def site_as_dict(plan: SitePlan) -> dict[str, Any]:
    return vars(plan) | {"marks": list(map(_mark_as_dict, plan.marks))}


def read_site(saved: Any) -> SitePlan:
    """Raises ValueError if it is damaged."""
    try:
        return SitePlan(
            SitePlan.of(map(_read_mark, saved["marks"])).marks,
            tuple(_backdrop(*each) for each in saved["backdrops"]),
            tuple(map(_pair, saved["road_corners"])),
            tuple(Road(str(first), str(last), _pair(start), _pair(end)) for first, last, start, end in saved["roads"]),
        )
    except (ModelError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise ValueError(f"the site plan: {error}") from None


def _mark_as_dict(mark: Any) -> dict[str, Any]:
    fields = {"mark": type(mark).__name__, **mark._asdict()}
    if "details" in fields:
        fields["details"] = mark.details._asdict()
    if "depths" in fields:
        fields["depths"] = list(mark.depths.items())
    return fields


def _read_mark(saved: Any) -> Any:
    fields = dict(saved)
    if "details" in fields:
        fields["details"] = Details(**fields["details"])
    return _KINDS[fields.pop("mark")](**fields)


def _pair(values: Any) -> XY:
    x, y = map(float, values)
    return x, y


def _backdrop(address: str, at: Any, width: Any, height: Any) -> Backdrop:
    if not address.startswith(ADDRESS_START):
        raise ValueError("an image of the site plan is not in the file")
    return Backdrop(address, _pair(at), *_pair((width, height)))
