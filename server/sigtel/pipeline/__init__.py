"""The one path from received frames to stored records and replies."""

from sigtel.pipeline.ingest import BATCH_SIZE, Pipeline
from sigtel.pipeline.results import Report, Result, Verdict

__all__ = ["BATCH_SIZE", "Pipeline", "Report", "Result", "Verdict"]
