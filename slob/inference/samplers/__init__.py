"""Ways to find the parameters that suit the data, by simulations or by the likelihood."""

from slob.errors import require_known
from slob.inference.samplers.base import Sampler
from slob.inference.samplers.nelder_mead import NelderMeadSampler
from slob.inference.samplers.pmc import PmcSampler
from slob.inference.samplers.rejection import RejectionSampler
from slob.inference.samplers.tempering import TemperingSampler

SAMPLERS: dict[str, type[Sampler]] = {
    "pmc": PmcSampler,
    "rejection": RejectionSampler,
    "nelder-mead": NelderMeadSampler,
    "tempering": TemperingSampler,
}


def find_sampler(method: str) -> type[Sampler]:
    """Look up a sampler by the name that users give its method."""
    require_known("method", method, SAMPLERS)
    return SAMPLERS[method]
