"""The base of everything that sends and receives messages."""

from quaysim.comm.engine.device import Device


class CommUser:
    """An entity with a `device`, which has `send`, `broadcast` and `read`. The simulator sets it at registration.

    `range` and `reliability`, as attributes of the class or the instance, replace the model's defaults. They are read
    when the device is made; after that, set them on the device.

    Ranges are measured from `position`. A road user has one. Any other user may have a `position` attribute or
    property, which is a point, an (x, y) pair or None.
    """

    # There is no `__init__` and no `position` here, as they would hide those of a base that is listed after this one.
    _needs_model = "a communication model, qs.Comm()"

    range: float | None = None
    reliability: float | None = None
    device: Device
