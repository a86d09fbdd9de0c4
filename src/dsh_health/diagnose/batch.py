"""One batch of logs to summaries. Every way to a diagnosis ends here."""

from typing import NamedTuple

from dsh_health.base.language import speaking
from dsh_health.base.settings import Settings
from dsh_health.detectors.context import Context
from dsh_health.diagnose.summaries import summaries_of
from dsh_health.pricing.bill import Bill
from dsh_health.stores import Log
from dsh_health.stores.decoding import Decoded, decode
from dsh_health.stores.refusals import unreadable_in
from dsh_health.summary import Diagnosed
from dsh_health.tables import Tables


class Diagnosis(NamedTuple):
    results: dict[Log, Diagnosed]
    tables: Tables
    bill: Bill


def summarise(logs: list[Log], settings: Settings) -> list[Diagnosed]:
    """One result for each log, in order. Nothing in it depends on the present time."""
    with speaking(settings.language):
        results = diagnose(decode(logs), settings).results
    return [results[log] for log in logs]


def diagnose(decoded: Decoded, settings: Settings) -> Diagnosis:
    with speaking(settings.language):
        context = Context(Tables(decoded.columns), settings)
        summaries = summaries_of(context, decoded.logs, settings)
        results = dict(zip(decoded.logs, summaries, strict=True)) | unreadable_in(decoded)
        return Diagnosis(results, context.tables, context.bill)
