from .errors import InputError as InputError
from .errors import Interrupted as Interrupted
from .models.user import model as model
from .priors import LogUniform as LogUniform
from .priors import Uniform as Uniform
from .results.load import load as load
from .results.run import Run as Run
from .workflows.book_moves import book_moves as book_moves
from .workflows.calibrate import calibrate as calibrate
from .workflows.check import check as check
from .workflows.cost import cost as cost
from .workflows.doctor import doctor as doctor
from .workflows.impact import impact as impact
from .workflows.inspect import inspect as inspect
from .workflows.prepare import prepare as prepare
from .workflows.read_prices import read_prices as read_prices
from .workflows.report import report as report
from .workflows.show import show as show
from .workflows.simulate import simulate as simulate
from .workflows.summaries import summaries as summaries
from .workflows.surface import surface as surface
from .workflows.trace import trace as trace

__version__: str
