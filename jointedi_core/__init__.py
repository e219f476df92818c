"""Text in, flags out."""

import os

# Libraries read these as they start, and child processes inherit them. So every other package imports this one first.
# The second also holds for transformers and hf_xet.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
