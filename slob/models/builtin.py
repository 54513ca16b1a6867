"""The models that come with slob."""

from slob.models.arma import Arma
from slob.models.flob.model import Flob
from slob.models.lob import Lob
from slob.models.protocol import Model
from slob.models.slob import Slob
from slob.models.svlob import Svlob

BUILT_IN: dict[str, Model] = {
    model.name: model for model in (Lob(), Slob(), Svlob(), Flob(), Arma())
}
